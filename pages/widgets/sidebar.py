"""The sidebar that every page shares, and the part of the address that mirrors it."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any
from urllib.parse import parse_qs

import streamlit as st

from spoofmap.core.corpus import GENDERS, POOLED, SPLITS, Corpus
from spoofmap.core.detection import (
    DEFAULT_PRESET,
    Detector,
    Settings,
    Study,
    default_split,
    demo_detector,
    from_options,
    preset,
    to_options,
    using,
)
from spoofmap.core.errors import SpoofmapError
from spoofmap.core.figures import captions
from spoofmap.core.support import DEMOS, STUDIO, VOICES
from spoofmap.pages.runtime import given
from spoofmap.pages.widgets import controls, page, startup, state

_ALL = "all"
_OPENINGS = {STUDIO: ("paper-reduced", "female")}
"""The preset and gender that a corpus is first shown with; for any other, the default preset and all genders."""
_history = st.components.v2.component("spoofmap_history", js=Path(__file__).with_name("history.js").read_text("utf-8"))
session = st.session_state


def draw() -> None:
    """Leaves a Study in the session, or the sentence that says why there is none."""
    if "study" not in session:
        state.use_detector(*given.detector())
        _read_address({name: st.query_params.get_all(name) for name in st.query_params})
    st.logo(startup.LOGO, icon_image=startup.ICON, size="large")
    with st.sidebar:
        with st.container(key="unseen-history"):
            _history(key="history", on_returned_change=_return)
        if complaint := session.pop("link_complaint", None):
            page.notice(f"The settings in this link were not used. {complaint}", "warning")
        try:
            corpus = state.corpus()
            _draw_corpus(corpus)
            session.study = _draw_study(corpus)
        except SpoofmapError as error:
            session.study = str(error)
            page.note("There is nothing to show with this corpus and these settings.")


def adopt(study: Study) -> None:
    """Set the sidebar to a study of a demo. Call it from a callback."""
    session.update(corpus_source=study.corpus.name, bonafide_label="", loaded_detector=None)
    session.update({"view.gender": study.gender, "view.split": study.split or _ALL})
    controls.adopt(study.settings)


def _switch_demo() -> None:
    """Settings that the visitor has chosen go along; untouched ones give way to those that suit the other demo."""
    old = session.study
    untouched = not isinstance(old, Study) or (old.settings, old.gender) == _opening(old.corpus.name)
    session.corpus_source = session.demo
    if untouched:
        settings, session["view.gender"] = _opening(session.demo)
        controls.adopt(settings)


def _opening(corpus: str) -> tuple[Settings, str]:
    if state.brought().parts:
        return using(state.brought()), POOLED
    name, gender = _OPENINGS.get(corpus, (DEFAULT_PRESET, POOLED))
    return preset(name), gender


def _draw_corpus(corpus: Corpus) -> None:
    if corpus.is_demo:
        session.demo = corpus.name
        hint = "Studio is the paper's setting. Voices is a fair test: other speakers, and no shortcuts."
        labels = {STUDIO: "Studio", VOICES: "Voices"}
        keyed: dict[str, Any] = {"key": "demo", "on_change": _switch_demo, "help": hint}
        st.segmented_control(
            "Demo", list(DEMOS), format_func=labels.__getitem__, required=True, width="stretch", **keyed
        )
    page.note(captions.corpus(corpus))


def _draw_study(corpus: Corpus) -> Study:
    loaded: Detector | None = session.loaded_detector
    if loaded:
        page.notice(f"Scored by a loaded detector: {state.detector_in_use()}.")
        st.button("Unload it", on_click=state.use_detector, args=(None,), help="Go back to the sidebar's settings.")
    if not corpus.labelled:
        page.note("Explore shows their verdicts. Error rates, and fitting a map of their own, need labels.")
        study = Study(corpus, (loaded or demo_detector()).settings, detector=loaded)
        _write_address(study)
        return study
    if not controls.available():
        controls.adopt(_opening(corpus.name)[0])
    if not loaded:
        controls.draw_preset()
    if session.get("view.gender") is None:  # Streamlit drops it after a run in which the corpus could not be opened.
        session["view.gender"] = POOLED
    if session.get("view.split") is None:
        session.pop("view.split", None)
    st.segmented_control(
        "Gender",
        [POOLED, *GENDERS],
        format_func=lambda name: "Any" if name == POOLED else name.title(),
        required=True,
        width="stretch",
        key="view.gender",
        persist_state="session",
        help="Which clips are shown. The paper's presets have a map for each gender, and a pooled one for Any.",
    )
    session.setdefault("view.split", default_split(corpus, loaded or _opening(corpus.name)[0]) or _ALL)
    st.segmented_control(
        "Split",
        [*SPLITS, _ALL],
        format_func=str.title,
        required=True,
        width="stretch",
        key="view.split",
        persist_state="session",
        help="Models learn from train, and thresholds are set on dev. Only eval is a fair test.",
    )
    if not loaded:
        controls.draw_banks()
        # Controls that are folded away would still cost the browser time at every change.
        with st.expander("Map and classifier", key="advanced", on_change="rerun") as advanced:
            if advanced.open:
                controls.draw_advanced()
    gender, split = session["view.gender"], session["view.split"]
    study = Study(
        corpus, loaded.settings if loaded else controls.current(), gender, None if split == _ALL else split, loaded
    )
    _write_address(study)
    return study


def _return() -> None:
    if event := session.history.get("returned"):
        _read_address(parse_qs(event["query"].lstrip("?")))
        session.returned = True


def _read_address(query: Mapping[str, list[str]]) -> None:
    last = {name: values[-1] for name, values in query.items() if values}
    session.update(corpus_source=last.get("corpus", ""), bonafide_label=last.get("bonafide", ""))
    try:
        settings, gender = _opening(state.corpus().name)
    except SpoofmapError:  # The sidebar says why.
        settings, gender = _opening("")
    session["view.gender"] = last["gender"] if last.get("gender") in (POOLED, *GENDERS) else gender
    session.pop("view.split", None)
    if last.get("split") in (*SPLITS, _ALL):
        session["view.split"] = last["split"]
    try:
        if last.keys() & {"preset", "bank", "set"}:
            settings = from_options(last.get("preset"), query.get("bank", ()), query.get("set", ()), state.brought())
    except SpoofmapError as error:
        session.link_complaint = str(error)
    controls.adopt(settings)


def _write_address(study: Study) -> None:
    """In full, so that a link means the same whatever a corpus opens with."""
    # A run that Back itself started may have written the old state over the address since this one read it.
    options, returned = to_options(study.settings), session.pop("returned", False)
    source = study.corpus.name if study.corpus.is_demo else session.corpus_source
    wanted = {"corpus": [source], "bonafide": [session.bonafide_label], **options._asdict(), "preset": [options.preset]}
    for name, words in (wanted | {"gender": [study.gender], "split": [study.split or _ALL]}).items():
        values = [value for value in words if value]
        if values and (returned or values != st.query_params.get_all(name)):
            st.query_params[name] = values
        elif not values and name in st.query_params:
            del st.query_params[name]
