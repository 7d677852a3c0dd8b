"""The map, its error rates, and the clip that was clicked."""

import numpy as np
import streamlit as st

from spoofmap.core.detection import MAX_DRAWN, SCORED, MappedClips, PlacedClips, Study, worst_mistakes
from spoofmap.core.figures import captions, column_colours, flag, map_figure, to_csv
from spoofmap.core.insight import OtherSystem
from spoofmap.core.support import counted
from spoofmap.pages.runtime.server import RESULTS
from spoofmap.pages.widgets import inspector, map_options, page, preview, screened, state
from spoofmap.pages.widgets.chart import MAP_HEIGHT, chart
from spoofmap.pages.widgets.map_options import MapOptions

LISTED = 8


def choose(row: int) -> None:
    st.query_params["clip"] = state.study().corpus.clips.id[row]
    st.session_state.autoplay = True


def lasso(rows: list[int]) -> None:
    st.session_state.lasso = state.study().corpus, np.array(rows, dtype=int)


def draw_rates(mapped: MappedClips, study: Study, other: OtherSystem | None) -> None:
    columns, colours = ["attack", "eer", "low", "high", "error"], column_colours(study.corpus)
    if other:
        page.headline(*captions.headline(study, other.evaluation.breakdown(None), other.name))
        if len(other.evaluation.rows()):
            page.table(other.evaluation.attack_table(None)[columns], colours=colours)
        page.note("These figures and the colours are the other system's; the places are the sidebar's.")
        return
    page.headline(*captions.headline(study, mapped.overall))
    for sentence in captions.alarms(mapped):
        page.notice(sentence, "warning")
    page.table(mapped.attacks[columns], colours=colours, unseen=mapped.unseen)
    page.note(" ".join([*captions.caveats(mapped), *(state.brought().notes if study.settings.outside else ())]))


def draw_selection(mapped: MappedClips) -> None:
    corpus, rows = st.session_state.get("lasso", (None, None))
    chosen = mapped.table(rows) if corpus is mapped.evaluation.corpus else mapped.clips.head(0)
    if not len(chosen):
        return
    st.subheader(f"Selection: {counted(len(chosen), 'clip')}")
    if len(mapped.clips) > MAX_DRAWN:
        page.note("A lasso takes only the clips that are drawn.")
    counts, sounds = st.columns([1, 2], gap="large")
    with counts:
        page.table(chosen.attack.value_counts().reset_index(name="clips"), colours=column_colours(corpus))
        page.download("Selection", "selection.csv", lambda: to_csv(chosen), "The selected clips, as CSV.")
    with sounds:
        inspector.playlist(mapped.clips.loc[chosen.index[:4]], "selected", choose=choose)


def draw_lists(mapped: MappedClips) -> None:
    find, mistakes = st.columns(2, gap="large")
    with find:
        text = st.text_input("Find a clip", placeholder="Part of its name", help="Searches the clips in view.")
        if text.strip():
            found = mapped.find(text, LISTED)
            inspector.playlist(found, "found", choose=choose)
            if found.empty:
                page.note("No clip in view has that in its name. Try the split All.")
    with mistakes:
        if st.toggle("Worst mistakes", help="The wrongly judged clips that lie farthest from the threshold."):
            worst = worst_mistakes(mapped.clips, mapped.clips.score.to_numpy(), mapped.applied.model.threshold, LISTED)
            inspector.playlist(worst, "mistake", choose=choose)
            if worst.empty:
                page.note("Every clip in view is judged rightly.")


def draw_map(mapped: PlacedClips, options: MapOptions, row: int | None) -> None:
    figure = map_figure(mapped, colour=options.colour, axes=options.axes, boundary=options.boundary)
    chosen = flag(mapped, row, options.axes) if row is not None and isinstance(mapped, MappedClips) else None
    chart(figure, "map", height=MAP_HEIGHT, view="map", chosen=chosen, on_click=choose, on_lasso=lasso)


@st.fragment
def explore(placed: PlacedClips, study: Study) -> None:
    left, right = st.columns([13, 6], gap="medium")
    with left:
        options = map_options.draw(placed, study)
        picture, bar = st.container(), st.container()
    plain = not (
        options.boundary or "clip" in st.query_params or (isinstance(options.colour, str) and options.colour in SCORED)
    )
    if plain:
        with picture:
            draw_map(placed, options, None)
    with bar, st.container():
        mapped = page.wait(RESULTS.mapped(study))
    row = mapped.row_of(st.query_params.get("clip"))
    # The player goes out first, so that a click is heard before anything is drawn.
    with bar:
        samples = None if row is None else inspector.player_bar(mapped, row, autoplay="autoplay" in st.session_state)
        if row is None:
            drag = "drag to turn the map" if len(options.axes) == 3 else "draw round points to select them"
            page.note(f"Click a point to hear it, or a name to grey it out; {drag}. {captions.drawn(mapped)}")
        if options.boundary and not mapped.has_boundary(options.axes):
            page.notice(captions.no_boundary(len(options.axes)))
    if not plain:
        with picture:
            draw_map(mapped, options, row)
    with right:
        draw_rates(mapped, study, options.other)
        if row is not None:
            page.note(captions.drawn(mapped))
    with st.container():
        draw_selection(mapped)
    with st.container():
        if row is not None:
            inspector.details(mapped, row, samples, choose)
    st.divider()
    draw_lists(mapped)


st.session_state.pop("autoplay", None)
if state.chosen().corpus.labelled:
    explore(preview.wait(state.study()), state.study())
else:
    screened.draw(state.chosen())
