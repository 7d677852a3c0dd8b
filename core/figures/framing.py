"""A box and a camera that show every point of a 3D scatter, from the side on which they spread most."""

from typing import Any, NamedTuple

import numpy as np

from spoofmap.core.support import Floats

_HALF_VIEW = np.tan(np.pi / 8)  # Plotly's camera sees 45° from top to bottom.
_FILL = 0.86
_LONGEST_SIDE, _THINNEST = 1.6, 0.02
_SHAPES = (0.4, 0.6, 0.8, 1.0, 1.15, 1.3, 1.5, 1.75, 2.0)
# Never quite from above or level, where a box gives no sense of depth.
_ELEVATIONS, _AZIMUTHS = np.radians(np.arange(12, 73, 10)), np.radians(np.arange(-85, 275, 10))
_SAMPLE = 2000


class Frame(NamedTuple):
    ranges: Floats
    """(axes, 2). All axes have one scale, or distances on the map would not be diffusion distances."""
    sides: Floats
    cameras: list[tuple[float, dict[str, Any]]]
    """For plots that are at least so many times as wide as high."""


def frame(points: Floats) -> Frame:
    low, high = points.min(axis=0).astype(float), points.max(axis=0).astype(float)
    longest = max((high - low).max(), 1e-4 * np.abs(points).max(), 1e-12)
    sides = np.maximum(high - low, _THINNEST * longest) + 0.04 * longest
    ranges, scale = ((low + high) / 2)[:, None] + np.outer(sides, [-0.5, 0.5]), _LONGEST_SIDE / sides.max()
    placed = (points - ranges.mean(axis=1)) * scale
    covariance = np.cov(placed[:: 1 + len(placed) // _SAMPLE].T, ddof=0)
    sights = _sights()
    best = sights[_spread(sights[:, :2] @ covariance @ sights[:, :2].mT).argmax()]
    return Frame(ranges, sides * scale, [(shape, _camera(placed, best, shape)) for shape in _SHAPES])


def _sights() -> Floats:
    """Every way to look. The rows of each: the directions to the right, upwards and towards the viewer."""
    azimuth, elevation = (angles.ravel() for angles in np.meshgrid(_AZIMUTHS, _ELEVATIONS))
    level = np.cos(elevation)
    towards = np.column_stack([np.cos(azimuth) * level, np.sin(azimuth) * level, np.sin(elevation)])
    right = np.column_stack([-np.sin(azimuth), np.cos(azimuth), np.zeros_like(azimuth)])
    return np.stack([right, np.cross(towards, right), towards], axis=1)


def _spread(covariances: Floats) -> Floats:
    """The area that the points cover, with a slight liking for width, which screens have more of."""
    (across, both), (_, upwards) = covariances.T
    return np.asarray(np.sqrt(np.maximum(across * upwards - both**2, 0)) + 0.05 * across)


def _camera(placed: Floats, sight: Floats, shape: float) -> dict[str, Any]:
    seen = np.asfortranarray(placed @ sight.T)  # The extremes of columns are then quick to find.
    slopes = _FILL * _HALF_VIEW * np.array([shape, 1])
    # The tightest pyramid of sight round the points: each pair of its walls meets at some depth.
    depths = seen[:, 2:] * slopes
    upper, lower = (seen[:, :2] + depths).max(axis=0), (seen[:, :2] - depths).min(axis=0)
    distance = max(((upper - lower) / (2 * slopes)).max(), seen[:, 2].max() + 0.5)
    centre = (upper + lower) / 2 @ sight[:2]
    places = {"eye": centre + distance * sight[2], "center": centre, "up": np.array([0, 0, 1])}
    return {name: dict(zip("xyz", place.round(3).tolist(), strict=True)) for name, place in places.items()}
