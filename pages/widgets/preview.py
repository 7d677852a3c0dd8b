"""A first map of a new corpus, while its own is worked out."""

from contextlib import suppress

import streamlit as st

from spoofmap.core.detection import MappedClips, PlacedClips, Study
from spoofmap.core.errors import SpoofmapError
from spoofmap.core.figures import captions, column_colours, map_figure
from spoofmap.pages.runtime.server import RESULTS
from spoofmap.pages.widgets import inspector, page
from spoofmap.pages.widgets.chart import chart

_PATIENCE_SECONDS = 2
session = st.session_state


def wait(study: Study) -> PlacedClips:
    """A visitor who has seen a map of this corpus keeps that one in view instead."""
    job, key = RESULTS.placed(study), ("preview", study.corpus, study.gender, study.split)
    new = session.get("mapped_source") != study.corpus.source and not study.corpus.is_demo
    progress, first = st.container(), st.container()
    if new and study.settings.takes_audio:
        with progress:
            finished = page.wait_a_little(job, 0 if RESULTS.has(key) else _PATIENCE_SECONDS)
        if not finished:
            with first, suppress(SpoofmapError):  # The corpus's own map will say what is wrong.
                _draw(page.wait(RESULTS.run(key, study.preview)), study)
            with progress:
                page.wait(job)
            st.rerun()
    with progress:
        placed = page.wait(job)
    session.mapped_source = study.corpus.source
    return placed


def _draw(sample: MappedClips, study: Study) -> None:
    page.notice(
        f"A first look, not your settings: {len(sample.clips):,} of the {len(study.rows()):,} clips in view, on the "
        "shipped detector's map and by its scores. Your own map takes its place when it is ready.",
        "warning",
    )
    left, right = st.columns([13, 6], gap="medium")
    with left:
        height = "max(340px, calc(100vh - 300px))"
        chart(
            map_figure(sample),
            "preview",
            height=height,
            view="preview",
            on_click=lambda row: session.update(previewed=row),
        )
        if (row := session.pop("previewed", None)) in sample.clips.index:
            inspector.player_bar(sample, row, autoplay=True)
    with right:
        page.headline(*captions.headline(study, sample.overall, "Shipped detector, this sample"))
        columns = ["attack", "clips", "eer", "low", "high"]
        page.table(sample.attacks[columns], colours=column_colours(sample.evaluation.corpus))
