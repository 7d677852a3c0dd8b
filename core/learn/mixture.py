"""Gaussian mixtures with diagonal covariances.

Both halves of an EM step are one float32 matrix product over a block of frames, so memory does not grow with
frames × components as it does in scikit-learn.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from spoofmap.core.learn.kernels import blocks
from spoofmap.core.support import LATE_IMPORT, Floats, Samples, saved
from spoofmap.core.work import Progress, silent

_VARIANCE_FLOOR = 1e-3  # of each column's overall variance
# Smaller posteriors change nothing, and as denormal numbers they would slow the matrix products.
_LOG_POSTERIOR_FLOOR = -40.0
_WARM_UP_FRAMES = 100  # for each component
_WARM_UP_STEPS = 15


class Statistics(NamedTuple):
    """Sums over frames, weighted by each component's posterior, and the frames' mean log-likelihood."""

    counts: Floats
    sums: Floats
    squares: Floats
    log_likelihood: float


@saved("Mixture")
@dataclass(frozen=True, eq=False)
class Mixture:
    """Weights shaped (components,); means and variances shaped (components, dimensions)."""

    weights: Floats
    means: Floats
    variances: Floats

    def log_likelihood(self, frames: Floats) -> Samples:
        """The natural logarithm of the density at each frame."""
        result = np.empty(len(frames), dtype=np.float32)
        for rows, _, densities, peak in self._densities(frames):
            result[rows] = np.log(densities.sum(axis=0)) + peak
        return result

    def posteriors(self, frames: Floats) -> Samples:
        """(frames, components); each row sums to 1."""
        result = np.empty((len(frames), len(self.weights)), dtype=np.float32)
        for rows, _, densities, _ in self._densities(frames):
            result[rows] = (densities / densities.sum(axis=0)).T
        return result

    def statistics(self, frames: Floats) -> Statistics:
        dimensions = self.means.shape[1]
        totals, log_likelihood = np.zeros((len(self.weights), 2 * dimensions + 1)), 0.0
        for _, lifted, densities, peak in self._densities(frames):
            density = densities.sum(axis=0)
            totals += densities @ (lifted / density[:, None])
            log_likelihood += float((np.log(density) + peak).sum(dtype=np.float64))
        sums, squares, counts = np.hsplit(totals, [dimensions, 2 * dimensions])
        centre = self._centre
        squares = squares + 2 * centre * sums + counts * centre**2
        return Statistics(counts[:, 0], sums + counts * centre, squares, log_likelihood / len(frames))

    @property
    def _centre(self) -> Floats:
        """Frames are measured from here, or float32 would lose their squares' small differences."""
        return np.asarray(self.weights @ self.means, dtype=np.float64)

    def _densities(self, frames: Floats) -> Iterator[tuple[slice, Samples, Samples, Samples]]:
        """Block by block: the rows, [x, x², 1], (components, frames) densities over their peak, and the log peak."""
        centre = self._centre
        means, precisions = self.means - centre, 1 / self.variances
        constants = np.log(self.weights) - (means**2 * precisions + np.log(2 * np.pi * self.variances)).sum(axis=1) / 2
        coefficients = np.column_stack([means * precisions, -precisions / 2, constants]).astype(np.float32)
        for rows in blocks(len(frames), max(coefficients.shape)):
            centred = (frames[rows] - centre).astype(np.float32)
            lifted = np.column_stack([centred, np.square(centred), np.ones(len(centred), np.float32)])
            logs = coefficients @ lifted.T
            peak = logs.max(axis=0)
            logs -= peak
            yield rows, lifted, np.exp(np.maximum(logs, _LOG_POSTERIOR_FLOOR, out=logs), out=logs), peak


def fit(
    frames: Floats,
    components: int,
    *,
    seed: int = 0,
    tolerance: float = 1e-3,
    max_steps: int = 100,
    progress: Progress = silent,
) -> Mixture:
    """EM from k-means++ seeds, until a step adds less than `tolerance` to the mean log-likelihood.

    With fewer frames than `components`, there is one component for each frame.
    """
    with LATE_IMPORT:
        from sklearn.cluster import kmeans_plusplus

    components = min(components, len(frames))
    # The first steps move far and need no precision, so a sample of the frames serves.
    sample = frames[np.random.default_rng(seed).permutation(len(frames))[: _WARM_UP_FRAMES * components]]
    spread = np.maximum(sample.var(axis=0, dtype=np.float64), 1e-8)
    standardised = ((sample - sample.mean(axis=0)) / np.sqrt(spread))[: 20 * components]
    _, seeds = kmeans_plusplus(standardised, components, random_state=seed)
    mixture = Mixture(
        np.full(components, 1 / components), sample[seeds].astype(np.float64), np.tile(spread, (components, 1))
    )
    floor = _VARIANCE_FLOOR * spread
    for _ in range(_WARM_UP_STEPS):
        mixture = _maximise(mixture.statistics(sample), floor)

    stage, previous = "Fitting a Gaussian mixture", -np.inf
    for step in range(max_steps):
        progress(stage, step, max_steps)
        statistics = mixture.statistics(frames)
        mixture = _maximise(statistics, floor)
        if statistics.log_likelihood - previous < tolerance:
            break
        previous = statistics.log_likelihood
    progress(stage, max_steps, max_steps)
    return mixture


def _maximise(statistics: Statistics, variance_floor: Floats) -> Mixture:
    counts = statistics.counts[:, None]
    means = statistics.sums / counts
    variances = np.maximum(statistics.squares / counts - means**2, variance_floor)
    return Mixture(statistics.counts / counts.sum(), means, variances)
