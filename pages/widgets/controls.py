"""The controls for a detector's settings. Their state lives in the session under `settings.*`."""

from dataclasses import replace
from typing import Any

import streamlit as st

from spoofmap.core.detection import (
    CLASSIFIER_INPUTS,
    DESCRIPTIONS,
    MAX_COORDINATES,
    OWN,
    PRESETS,
    SCALARS,
    SCALINGS,
    Selection,
    Settings,
    preset_name,
    scorers_for,
    suited_to,
)
from spoofmap.core.errors import SpoofmapError
from spoofmap.core.features import MAX_CHANNELS, Bank
from spoofmap.pages.widgets.state import brought

CUSTOM = "custom"
_SCALARS = [field.name for field in SCALARS]
_EPSILON_FACTORS = {0.02, 0.05, 0.1, 0.2, 0.5, 1.0, 2.0, 5.0, 10.0}
_WORDS = {
    "mean-variance": "Mean and variance",
    "mean": "Mean",
    "histogram": "Histogram equalisation",
    "map": "Map",
    "features": "Features",
}


def _banks() -> dict[str, Bank]:
    return brought().all_banks


def adopt(settings: Settings) -> None:
    """Set every control. Call it from a callback, before the controls are drawn."""
    state, banks = st.session_state, _banks()
    state["settings.banks"] = [selection.bank for selection in settings.selections]
    for selection in (*(Selection.parse(name, banks) for name in banks), *settings.selections):
        state[f"settings.{selection.bank}.size"] = selection.size
        state[f"settings.{selection.bank}.channels.{selection.size}"] = list(selection.channels)
        state[f"settings.{selection.bank}.measures"] = list(selection.measures)
    for name in _SCALARS:
        state[f"settings.{name}"] = getattr(settings, name)


def current() -> Settings:
    state, banks = st.session_state, _banks()
    selections = []
    for name in state["settings.banks"]:
        whole = Selection.parse(name, banks)
        size = state.setdefault(f"settings.{name}.size", whole.size)
        channels = state.setdefault(f"settings.{name}.channels.{size}", list(range(1, size + 1)))
        measures = state.setdefault(f"settings.{name}.measures", list(whole.measures))
        selections.append(replace(whole, size=size, channels=tuple(channels), measures=tuple(measures)))
    return Settings(
        tuple(selections), **{name: state[f"settings.{name}"] for name in _SCALARS}, system=brought().system
    )


def available() -> bool:
    """False once the corpus has changed under settings that use its embeddings or scores."""
    scorers = scorers_for(st.session_state["settings.banks"], brought().system)
    return set(st.session_state["settings.banks"]) <= set(_banks()) and (
        st.session_state["settings.classifier"] != OWN or OWN in scorers
    )


def _follow_banks() -> None:
    state = st.session_state
    for name, value in suited_to(state["settings.banks"], state["settings.classifier"]).items():
        state[f"settings.{name}"] = value


def _keyed(name: str, hint: str) -> dict[str, Any]:
    return {"key": f"settings.{name}", "help": hint, "persist_state": "session"}


def draw_preset() -> None:
    try:
        name = preset_name(current()) or CUSTOM
    except SpoofmapError:
        name = CUSTOM
    st.session_state.preset = name
    st.selectbox(
        "Preset",
        [*PRESETS, CUSTOM] if name == CUSTOM else list(PRESETS),
        key="preset",
        on_change=lambda: adopt(PRESETS[st.session_state.preset]) if st.session_state.preset in PRESETS else None,
        filter_mode=None,
        help="Sets every control below.\n\n" + "\n".join(f"- **{key}**: {text}" for key, text in DESCRIPTIONS.items()),
    )


def draw_banks() -> None:
    banks = _banks()
    hint = "What is measured in each clip.\n\n" + "\n".join(
        f"- **{bank.title}**: {bank.about}" for bank in banks.values()
    )
    chosen = st.pills(
        "Filter banks",
        list(banks),
        selection_mode="multi",
        format_func=lambda name: banks[name].title,
        on_change=_follow_banks,
        **_keyed("banks", hint),
    )
    for name, bank in banks.items():
        if name in chosen and bank.size * len(bank.measures) > 1:
            with st.container(key=f"bank-{name}", gap="xxsmall"):
                _draw_bank(name)


def _draw_bank(name: str) -> None:
    bank, size = _banks()[name], st.session_state[f"settings.{name}.size"]
    labels = {k: label.removeprefix(f"{bank.channel_word} ") for k, label in enumerate(bank.channels(size), 1)}
    title = f"{bank.title}: {bank.channel_word}s"
    if all(label.endswith(" Hz") for label in labels.values()):
        labels, title = {k: label.removesuffix(" Hz") for k, label in labels.items()}, f"{title}, in Hz,"
    hint = "".join(f"\n- **{key}**: {measure.title}. {measure.definition}" for key, measure in bank.measures.items())
    keyed = _keyed(f"{name}.channels.{size}", f"{bank.about} {bank.about_measures}\n{hint}")
    st.pills(f"{title} and measures", list(labels), selection_mode="multi", format_func=labels.__getitem__, **keyed)
    keyed = _keyed(f"{name}.measures", bank.about_measures)
    st.pills(
        f"{bank.title}: measures", list(bank.measures), selection_mode="multi", label_visibility="collapsed", **keyed
    )


def _draw_size(name: str) -> None:
    hint = "How many filters span 0-8 kHz. A new number reads the audio again."
    # In a form, or every step on the way to a number would start an extraction of its own.
    with st.form(f"size-{name}", border=False), st.container(horizontal=True, vertical_alignment="bottom", wrap=False):
        st.number_input(f"{_banks()[name].title} channels", 1, MAX_CHANNELS, **_keyed(f"{name}.size", hint))
        st.form_submit_button("Set", help="Use this number of channels.")


def draw_advanced() -> None:
    state = st.session_state
    for name in state["settings.banks"]:
        if _banks()[name].resizable:
            _draw_size(name)
    hint = "How many diffusion coordinates are kept. The map shows three; a classifier on the map uses all."
    st.slider("Coordinates", 1, MAX_COORDINATES, **_keyed("coordinates", hint))
    hint = "Steps of the random walk. More steps shrink the later coordinates; scores do not change."
    st.slider("Diffusion time t", 0, 8, **_keyed("t", hint))
    hint = "The kernel's width, times the median squared distance. Small values show local detail."
    st.select_slider(
        "ε factor", sorted(_EPSILON_FACTORS | {state["settings.epsilon_factor"]}), **_keyed("epsilon_factor", hint)
    )
    hint = "How each feature is scaled before the map and the classifier. Fitted on train."
    st.selectbox("Scaling", list(SCALINGS), format_func=_WORDS.__getitem__, **_keyed("scaling", hint))

    scorers = scorers_for(state["settings.banks"], brought().system)
    hint = "What gives the score. Some banks, chosen without others, bring a detector of their own."
    name = st.selectbox(
        "Classifier", list(scorers), format_func=lambda n: scorers[n].title, **_keyed("classifier", hint)
    )
    st.segmented_control(
        "Classifier input",
        CLASSIFIER_INPUTS,
        format_func=_WORDS.__getitem__,
        required=True,
        disabled=bool(scorers[name].listeners),
        **_keyed("classify_on", "The diffusion coordinates, as in the paper, or the features themselves."),
    )
    hint = "As in the paper: class PMFs, map, classifier and threshold for each gender. Any uses a pooled model."
    st.toggle("A model for each gender", **_keyed("by_gender", hint))
    st.toggle("Calibrate scores", **_keyed("calibrate", "Turn scores into log-likelihood ratios, fitted on dev."))
    hint = "Divide each clip by its peak before counting amplitudes. Without it, a quieter copy lands elsewhere."
    st.toggle("Normalise level", **_keyed("normalise_level", hint))
