"""The one pitch tracker: peaks of the autocorrelation, after Boersma (1993)."""

import numpy as np

from spoofmap.core.support import Floats, Samples
from spoofmap.core.support.jit import kernel

VOICED = 0.6
"""The voicing above which a frame counts as voiced."""


def window_likeness(window: Samples) -> Samples:
    """The window's own autocorrelation, which is the most that a periodic frame can show at each lag."""
    return np.asarray(np.correlate(window, window, "full")[len(window) - 1 :] / (window @ window))


def track(correlations: Floats, ceiling: Floats, periods: range) -> tuple[Samples, Samples]:
    """One speaker's period in samples for each frame, and its voicing: near 1 where the frame repeats itself.

    `correlations` is (frames, lags), best of flattened spectra, where no strong formant passes for the fundamental.
    `ceiling` is the `window_likeness`.
    """
    likeness = correlations[:, : periods.stop + 1] / (correlations[:, :1] + 1e-20) / ceiling[: periods.stop + 1]
    before, at, after = (likeness[:, periods.start + step : periods.stop + step] for step in (-1, 0, 1))
    octaves, rows = np.log2(np.array(periods) / periods.start, dtype=np.float32), np.arange(len(at))
    peaks = _peaks(likeness, periods.start, 1 - 0.07 * octaves)
    best = peaks.argmax(axis=1)
    clear = at[rows, best] > VOICED
    # A second choice, drawn towards the speaker's usual pitch, removes most octave errors.
    usual = np.median(octaves[best[clear]] if clear.any() else octaves)
    best = (peaks - 0.2 * np.abs(octaves - usual)).argmax(axis=1)
    before, at, after = before[rows, best], at[rows, best], after[rows, best]
    offset = np.clip(0.5 * (before - after) / np.minimum(before - 2 * at + after, -1e-6), -0.5, 0.5)
    return (periods.start + best + offset).astype(np.float32), at


@kernel
def _peaks(likeness: Floats, first: int, weights: Samples) -> Floats:
    """The weighted likeness at each lag from `first` on where it peaks, and elsewhere -1."""
    peaks = np.empty((len(likeness), len(weights)), likeness.dtype)
    for frame in range(len(likeness)):
        row = likeness[frame, first - 1 :]
        for at in range(len(weights)):
            highest = (row[at + 1] >= row[at]) & (row[at + 1] >= row[at + 2])
            peaks[frame, at] = row[at + 1] * weights[at] if highest else np.float32(-1)
    return peaks
