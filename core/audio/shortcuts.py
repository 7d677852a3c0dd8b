"""Properties of a recording, not of the voice in it, that can give a clip's class away."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from spoofmap.core.audio import RATE
from spoofmap.core.support import Floats, Samples

UNITS = {
    "duration": "s",
    "leading silence": "s",
    "trailing silence": "s",
    "RMS level": "dB",
    "peak level": "dB",
    "bandwidth": "Hz",
    "noise floor": "dB",
}
SHORTCUTS = tuple(UNITS)

HOP = RATE // 100
SILENCE_DB = 30
"""A frame this far below the loudest one is silence."""
FLOOR_PERCENTILE = 5
BANDWIDTH_SHARE = 0.999
_SPECTRUM_SIZE = 512
_TINY_POWER = 1e-12


def measure(samples: Floats) -> Floats:
    """One value for each of SHORTCUTS, in UNITS; decibels are relative to full scale."""
    levels = frame_levels(samples)
    start, stop = _loud_part(levels, len(samples))
    return np.array(
        [
            len(samples) / RATE,
            start / RATE,
            (len(samples) - stop) / RATE,
            decibels(np.square(samples).mean()),
            decibels(np.square(samples).max()),
            bandwidth(samples),
            np.percentile(levels, FLOOR_PERCENTILE),
        ]
    )


def trim(samples: Samples) -> Samples:
    """The clip without its leading and trailing silence."""
    start, stop = _loud_part(frame_levels(samples), len(samples))
    return samples[start:stop]


def frame_levels(samples: Floats) -> Floats:
    """The level in dB of each 10 ms, with any DC offset removed. Digital silence never had that offset."""
    frames = samples[: len(samples) // HOP * HOP].reshape(-1, HOP)
    return decibels(np.square(frames - samples.mean()).mean(axis=1) * frames.any(axis=1))


def bandwidth(samples: Floats) -> float:
    """The frequency in Hz below which 99.9% of the power lies."""
    padded = np.pad(samples - samples.mean(), (0, max(_SPECTRUM_SIZE - len(samples), 0)))
    frames = sliding_window_view(padded, _SPECTRUM_SIZE)[:: _SPECTRUM_SIZE // 2]
    spectra = np.fft.rfft(frames * np.hanning(_SPECTRUM_SIZE).astype(np.float32))
    below = np.cumsum(np.square(np.abs(spectra)).mean(axis=0), dtype=np.float64)
    return float(np.interp(BANDWIDTH_SHARE * below[-1], below, np.fft.rfftfreq(_SPECTRUM_SIZE, 1 / RATE)))


def decibels(power: Floats | np.floating) -> Floats:
    return np.asarray(10 * np.log10(power + _TINY_POWER))


def _loud_part(levels: Floats, length: int) -> tuple[int, int]:
    loud = np.flatnonzero(levels > levels.max() - SILENCE_DB)
    return int(loud[0]) * HOP, length if loud[-1] == len(levels) - 1 else int(loud[-1] + 1) * HOP
