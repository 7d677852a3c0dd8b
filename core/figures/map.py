"""The diffusion map as a scatter in two or three dimensions."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from spoofmap.core.corpus import BONAFIDE, Corpus
from spoofmap.core.corpus.table import natural_order
from spoofmap.core.detection import MAX_DRAWN, VERDICTS, MappedClips, PlacedClips, Screening
from spoofmap.core.detection.mapped import ACCEPTED, MISSED, RIGHT
from spoofmap.core.figures.framing import frame
from spoofmap.core.figures.style import (
    ACCENT,
    GRID,
    INK,
    MUTED,
    PALETTE,
    UNSEEN_MARK,
    VERDICT_COLOURS,
    class_name,
    colours,
    figure,
    text,
    verdict_name,
)
from spoofmap.core.support import Floats, cache, while_alive

_GRID_SQUARES = 7
_CROWD = 5000
_MOST_CATEGORIES = 40
_BACKDROP_POINTS = 5000
_LABEL_HALF = 14
_OTHERS = "all others"
_OUTCOME_COLOURS = {RIGHT: MUTED, MISSED: PALETTE[1], ACCEPTED: PALETTE[0]}
_SCORE_SCALE = [[0, PALETTE[0]], [0.5, "#c9c4b8"], [1, PALETTE[1]]]


@dataclass(frozen=True, eq=False)
class Marker:
    """A recording that is not in the corpus. Clicking the k-th reports row -1 - k."""

    name: str
    coordinates: Floats
    origin: Floats | None = None
    """Where the recording that it was made from lies."""


@while_alive
def column_colours(corpus: Corpus, column: str = "attack", /) -> dict[str, str]:
    return colours(sorted(corpus.clips[column].dropna().astype(str).unique(), key=natural_order))


def map_figure(
    mapped: PlacedClips,
    *,
    colour: str | pd.Series[Any] = "attack",
    axes: tuple[int, ...] = (0, 1, 2),
    highlight: Sequence[str] | None = None,
    markers: Sequence[Marker] = (),
    boundary: bool = False,
) -> go.Figure:
    """`colour` is a column of the clips, or values indexed like it. Values outside `highlight` are greyed out."""
    drawn = mapped.drawn()
    coordinates = mapped.drawn_coordinates()
    axes = _axes_within(coordinates, axes)
    points = coordinates[:, axes].astype(np.float32)
    values = (mapped.clips[colour] if isinstance(colour, str) else colour.reindex(mapped.clips.index)).iloc[drawn]
    dot = _dot(points)
    if pd.api.types.is_float_dtype(values) or (pd.api.types.is_numeric_dtype(values) and values.nunique() > 20):
        traces = [_shaded(points, values, dot)]
    else:
        traces = _by_category(mapped, points, values.astype(str).fillna("(blank)"), dot, highlight)
    if boundary and isinstance(mapped, MappedClips) and mapped.has_boundary(axes):
        traces.append(_boundary(*mapped.boundary(axes)))
    traces += _marker_traces(markers, axes)
    labels = [_label(marker.name, marker.coordinates[list(axes)]) for marker in markers]
    shown = np.vstack([points, *(marker.coordinates[list(axes)] for marker in markers)])
    # Plotly keeps a visitor's zoom for as long as the revision stays the same.
    return figure(traces, uirevision=cache.content_digest(points), showlegend=True, **_layout(axes, shown, labels))


def screening_figure(screening: Screening, chosen: int | None = None) -> go.Figure:
    """Recordings by verdict, among the faint points of the clips that the detector's map was fitted on."""
    nystrom = screening.detector.model(screening.gender).map.nystrom
    axes, rows = _axes_within(screening.coordinates, (0, 1, 2)), np.array(list(screening.judgements), np.int32)
    points = screening.coordinates[:, axes].astype(np.float32)
    fitted = nystrom.embedding[:_BACKDROP_POINTS, axes].astype(np.float32)
    faint = {"size": 2.2, "symbol": _dot(fitted).symbol, "color": MUTED, "opacity": 0.3}
    traces = [_scatter(fitted, name="the detector's train clips", marker=faint, hoverinfo="skip", legendrank=2000)]
    verdicts = np.array([judgement.verdict for judgement in screening.judgements.values()])
    size, symbol = _dot(points)
    for verdict in VERDICTS:
        own = np.flatnonzero(verdicts == verdict)[:MAX_DRAWN]
        marker = {"size": size + 0.8, "symbol": symbol, "color": VERDICT_COLOURS[verdict], "opacity": 0.9}
        about = {
            "text": list(map(text, screening.corpus.clips.id[rows[own]])),
            "hovertemplate": "%{text}<extra></extra>",
        }
        traces.append(_scatter(points[own], name=verdict_name(verdict), customdata=rows[own], marker=marker, **about))
    labels = [_label(screening.corpus.clips.id[row], points[rows == row][0]) for row in rows[rows == chosen]]
    layout = _layout(axes, np.vstack([points, fitted]), labels)
    return figure(traces, uirevision=cache.content_digest(points), showlegend=True, **layout)


def flag(mapped: MappedClips, row: int, axes: tuple[int, ...] = (0, 1, 2)) -> dict[str, Any]:
    """A label for one clip, which the chart script adds without redrawing the map."""
    place = mapped.place(row)
    return _label(mapped.clips.id[row], place[list(_axes_within(place, axes))])


def _label(name: str, point: Floats) -> dict[str, Any]:
    """The chart script moves labels apart, since only it knows where they fall on the screen."""
    short = name if len(name) <= 2 * _LABEL_HALF else f"{name[: _LABEL_HALF - 3]}…{name[-_LABEL_HALF - 2 :]}"
    arrow = {"ax": 43, "ay": -55, "arrowcolor": INK, "arrowwidth": 1.2, "arrowhead": 0}
    box = {"bgcolor": ACCENT, "borderpad": 3, "font": {"color": "black"}}
    return {"text": text(short), **dict(zip("xyz", point.tolist(), strict=False)), **arrow, **box}


def _axes_within(coordinates: Floats, axes: tuple[int, ...]) -> tuple[int, ...]:
    """The axes that the map has; a map of one coordinate is drawn along the diagonal."""
    count = coordinates.shape[-1]
    return axes if max(axes) < count else (tuple(range(count)) if count > 1 else (0, 0))[: len(axes)]


class _Dot(NamedTuple):
    size: float
    symbol: str


def _dot(points: Floats) -> _Dot:
    size = float(np.interp(np.log10(len(points)), [2.5, 4.3], [4.2, 1.8]))
    if points.shape[1] == 2:
        return _Dot(1.7 * size, "circle")
    # Plotly draws a circle as 23 triangles and a square as 6. A crowd of specks looks much the same either way.
    return _Dot(0.85 * size, "square") if len(points) >= _CROWD else _Dot(size, "circle")


def _scatter(points: Floats, **style: Any) -> dict[str, Any]:
    kind = "scatter3d" if points.shape[1] == 3 else "scattergl"
    return {"type": kind, "mode": "markers", **dict(zip("xyz", points.T, strict=False)), **style}


def _shaded(points: Floats, values: pd.Series[Any], dot: _Dot) -> dict[str, Any]:
    shades = values.to_numpy(np.float32, na_value=np.nan)
    known = shades[np.isfinite(shades)]
    low, high = np.percentile(known, [2, 98]) if len(known) else (0, 1)
    bar = {"title": {"text": text(values.name)}, "thickness": 10, "len": 0.6, "outlinewidth": 0}
    marker = dot._asdict() | {"color": shades, "colorscale": _SCORE_SCALE, "cmin": low, "cmax": high, "colorbar": bar}
    rows = values.index.to_numpy(np.int32)
    return _scatter(
        points, customdata=rows, marker=marker, showlegend=False, hovertemplate="%{marker.color:.2f}<extra></extra>"
    )


def _by_category(
    mapped: PlacedClips, points: Floats, values: pd.Series[str], dot: _Dot, highlight: Sequence[str] | None
) -> list[dict[str, Any]]:
    corpus, column = mapped.applied.features.corpus, str(values.name)
    counts = values.value_counts()
    palette = colours(sorted(counts.index)) | _OUTCOME_COLOURS if column.endswith("(corpus)") else _OUTCOME_COLOURS
    if column in corpus.clips and column != "outcome":
        palette = column_colours(corpus, column)
    names = sorted(counts.index[:_MOST_CATEGORIES], key=lambda name: (name != BONAFIDE, natural_order(name)))
    if len(counts) > len(names):
        values, names = values.where(values.isin(names), _OTHERS), [*names, _OTHERS]
    unseen = mapped.unseen if column == "attack" else set()
    traces = []
    for rank, name in reversed(list(enumerate(names))):  # Bona fide speech is drawn last, on top.
        chosen = (values == name).to_numpy()
        faded = highlight is not None and name not in highlight
        marker = {
            "size": dot.size * (0.6 if faded else 0.85 if name == BONAFIDE else 1),
            "color": MUTED if faded else palette.get(name, MUTED),
            "symbol": "diamond" if name == BONAFIDE else dot.symbol,
            "opacity": 0.3 if faded else 0.9,
        }
        traces.append(
            _scatter(
                points[chosen],
                name=text(class_name(name)) + (f" {UNSEEN_MARK}" if name in unseen else ""),
                customdata=values.index[chosen].to_numpy(np.int32),
                marker=marker,
                legendrank=rank + 1,
                hovertemplate="%{fullData.name}<extra></extra>",
            )
        )
    return traces


def _boundary(grid: Floats, margin: Floats) -> dict[str, Any]:
    shared = {"name": "decision boundary", "showscale": False, "hoverinfo": "skip", "showlegend": False}
    shared |= {"colorscale": [[0, ACCENT], [1, ACCENT]], **dict(zip("xyz", grid.T.astype(np.float32), strict=False))}
    if grid.shape[1] == 2:
        return {"type": "contour", "z": margin, "contours": {"start": 0, "end": 0, "coloring": "lines"}, **shared}
    caps = {axis: {"show": False} for axis in "xyz"}
    level = {"isomin": 0, "isomax": 0, "surface": {"count": 1}}
    return {"type": "isosurface", "value": margin, "opacity": 0.25, "caps": caps, **level, **shared}


def _marker_traces(markers: Sequence[Marker], axes: tuple[int, ...]) -> list[dict[str, Any]]:
    if not markers:
        return []
    line = {"mode": "lines", "line": {"color": ACCENT, "width": 3}, "hoverinfo": "skip", "showlegend": False}
    links = [np.stack([one.origin, one.coordinates])[:, axes] for one in markers if one.origin is not None]
    flags = _scatter(
        np.array([marker.coordinates for marker in markers])[:, axes],
        name="your recordings",
        text=[text(marker.name) for marker in markers],
        customdata=-1 - np.arange(len(markers), dtype=np.int32),
        marker={
            "size": 7 if len(axes) == 3 else 13,
            "color": ACCENT,
            "symbol": "square",
            "line": {"color": INK, "width": 2},
        },
        hovertemplate="%{text}<extra></extra>",
    )
    return [*(_scatter(link, **line) for link in links), flags]


def _layout(axes: tuple[int, ...], points: Floats, labels: list[dict[str, Any]]) -> dict[str, Any]:
    titled: dict[str, Any] = {
        f"{name}axis": {"title": {"text": f"ψ{k + 1}"}} for name, k in zip("xyz", axes, strict=False)
    }
    if len(axes) == 2:
        titled["yaxis"] |= {"scaleanchor": "x"}
        return {**titled, "annotations": labels, "dragmode": "lasso", "hovermode": "closest"}
    box = frame(points)
    quiet = dict.fromkeys(("showticklabels", "showspikes", "showbackground", "zeroline"), False) | {"gridcolor": GRID}
    step = float(np.ptp(box.ranges, axis=1).max()) / _GRID_SQUARES
    scene = {
        name: axis | quiet | {"range": ends.tolist()} | _grid_lines(ends, step)
        for (name, axis), ends in zip(titled.items(), box.ranges, strict=True)
    }
    scene |= {"aspectmode": "manual", "aspectratio": dict(zip("xyz", box.sides.tolist(), strict=True))}
    scene |= {"annotations": labels, "camera": dict(box.cameras)[1.0], "dragmode": "turntable"}
    return {"scene": scene, "margin": {"l": 0, "r": 0, "t": 28, "b": 0}, "meta": {"cameras": box.cameras}}


def _grid_lines(ends: Floats, step: float) -> dict[str, Any]:
    """Plotly turns each tick's text into triangles even if it is hidden, which is slow."""
    places = np.arange(np.ceil(ends[0] / step), ends[1] / step) * step
    return {"tickvals": places.tolist(), "ticktext": [""] * len(places)}
