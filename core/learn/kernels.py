"""Weighted sums of Gaussian kernels, which diffusion maps and RBF SVMs both come down to."""

from collections.abc import Callable

import numpy as np

from spoofmap.core.support import Floats
from spoofmap.core.work import Work

_FEWEST_SHARED_BLOCKS = 8
_ANCHORS_AT_ONCE = 1024


def squared_distances(points: Floats, anchors: Floats) -> Floats:
    """(points, anchors), from one matrix product, in the inputs' precision."""
    distances = lift_points(points) @ lift_anchors(anchors).T
    return np.asarray(np.maximum(distances, 0, out=distances))


def lift_points(points: Floats) -> Floats:
    """Rows whose dot products with `lift_anchors` rows are squared distances."""
    return np.column_stack([points, np.square(points).sum(axis=1), np.ones(len(points), points.dtype)])


def lift_anchors(anchors: Floats) -> Floats:
    return np.column_stack([-2 * anchors, np.ones(len(anchors), anchors.dtype), np.square(anchors).sum(axis=1)])


def gaussian_sums(points: Floats, anchors: Floats, weights: Floats, *, gamma: float) -> Floats:
    """Σ weights[j]·exp(-gamma·|point - anchors[j]|²) for every point; weights may have several columns."""
    lifted, scaled = lift_points(points), (-gamma * lift_anchors(anchors)).T
    sums = np.zeros((len(points), *weights.shape[1:]), dtype=lifted.dtype)

    def fill(rows: slice) -> None:
        for first in range(0, len(anchors), _ANCHORS_AT_ONCE):
            some = slice(first, first + _ANCHORS_AT_ONCE)
            kernel = lifted[rows] @ scaled[:, some]
            sums[rows] += np.exp(kernel, out=kernel) @ weights[some]

    _on_all_cores(fill, blocks(len(points), len(anchors)))
    return sums


def gaussian_triangle(points: Floats, *, gamma: float) -> Floats:
    """exp(-gamma·d²) between pairs of points, in the lower triangle. What lies above it is not to be read."""
    lifted, scaled = lift_points(points), (-gamma * lift_anchors(points)).T
    kernel = np.zeros((len(points), len(points)), dtype=lifted.dtype)

    def fill(rows: slice) -> None:
        np.exp(lifted[rows] @ scaled[:, : rows.stop], out=kernel[rows, : rows.stop])

    _on_all_cores(fill, blocks(len(points), len(points)))
    return kernel


def blocks(rows: int, columns: int) -> list[slice]:
    """Row ranges whose kernel stays in the processor's cache, yet tall enough for an efficient matrix product."""
    step = max(192, 2**19 // max(columns, 1))
    return [slice(start, start + step) for start in range(0, rows, step)]


def _on_all_cores(fill: Callable[[slice], None], rows: list[slice]) -> None:
    """BLAS would share out only the matrix products, and leave the element-wise steps to one core."""
    if len(rows) >= _FEWEST_SHARED_BLOCKS:
        Work().each("Kernels", fill, rows, largest=4)
        return
    for block in rows:
        fill(block)
