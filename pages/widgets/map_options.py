"""The controls above the map: colour, dimensions, axes and sharing."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import streamlit as st

from spoofmap.core.detection import MappedClips, PlacedClips, Study, feature_table
from spoofmap.core.figures import features_csv, report_page, tables, to_csv
from spoofmap.core.insight import OtherSystem
from spoofmap.pages.runtime.server import RESULTS
from spoofmap.pages.widgets import other_system, page

_FIRST = ("attack", "label", "speaker", "score", "outcome")
_NOT_COLOURS = ("id", "path", "file")


class MapOptions(NamedTuple):
    colour: str | pd.Series[Any]
    axes: tuple[int, ...]
    boundary: bool
    other: OtherSystem | None
    """The system whose scores the colours show, if it is not the sidebar's."""


def draw(mapped: PlacedClips, study: Study) -> MapOptions:
    other = other_system.usable(study)
    outside = other.colourings if other else {}
    columns = [*_FIRST, *(name for name in mapped.clips.columns if name not in (*_FIRST, *_NOT_COLOURS)), *outside]
    with st.container(horizontal=True, vertical_alignment="center", gap="small"):
        colour = st.selectbox(
            "Colour by",
            columns,
            format_func=lambda name: "Colour: right or wrong" if name == "outcome" else f"Colour: {name}",
            label_visibility="collapsed",
            width=200,
            **page.in_address("colour", "What the colours show. Click a name in the legend to grey it out."),
        )
        flat = st.segmented_control(
            "View",
            ["3D", "2D"],
            default="3D",
            required=True,
            label_visibility="collapsed",
            **page.in_address("view_as", "In 2D, draw round points to select them."),
        )
        with st.popover("Axes", help="Which coordinates are drawn, and the decision boundary."):
            axes = _draw_axes(study.settings.coordinates, 2 if flat == "2D" else 3)
            hint = "Where the score crosses the threshold."
            boundary = st.toggle("Decision boundary", **page.in_address("boundary", hint))
        with st.popover("Share", help="The link, the command and downloads for this view."):
            _draw_share(mapped, study)
    return MapOptions(outside.get(colour, colour), axes, boundary, other if colour in outside else None)


def _draw_axes(coordinates: int, count: int) -> tuple[int, ...]:
    numbers = list(range(1, coordinates + 1))
    hint = "Coordinates come in order of how much of the clips' spread they hold."
    chosen = (
        st.selectbox(f"{name.upper()} axis", numbers, min(k, coordinates - 1), **page.in_address(name, hint))
        for k, name in enumerate("xyz"[: min(count, max(coordinates, 2))])
    )
    return tuple(number - 1 for number in chosen)


def _draw_share(mapped: PlacedClips, study: Study) -> None:
    page.note("The address in your browser restores this view, camera included. This command gives its numbers:")
    st.code(study.command("evaluate"), language="bash", wrap_lines=True)
    applied, rows = mapped.applied, np.asarray(mapped.clips.index)

    def scored() -> MappedClips:
        return RESULTS.mapped(study).result()

    def features() -> str:
        return features_csv(
            feature_table(applied.features, study.settings, rows, own_gender=applied.map.gender != "pooled")
        )

    with st.container(horizontal=True):
        page.download(
            "Coordinates and scores", "map.csv", lambda: to_csv(scored().table()), "Every clip in view, as CSV."
        )
        page.download("Features", "features.csv", features, "The chosen features of every clip in view, as CSV.")
        page.download("Table", "attacks.tex", lambda: tables.to_latex(scored().attacks), "The attack table, as LaTeX.")
        page.download(
            "Report",
            "report.html",
            lambda: report_page(study, scored(), RESULTS.evaluation(study).result()),
            "The map and tables as one file that works offline.",
        )
    page.note("The camera button on any figure saves it as an image.")
