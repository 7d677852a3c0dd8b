"""Cut a spectrum into a band around each harmonic of a frame rate, with one complex value a band and frame."""

from typing import NamedTuple

import numpy as np
import scipy.fft

from spoofmap.core.audio import RATE
from spoofmap.core.features.clock.whitening import TINY
from spoofmap.core.support import Floats, Spectra
from spoofmap.core.support.jit import kernel

_EMPTY = 0.03  # Of the mean power of a band.
_ROUNDING = 1e-6  # A full band has a power of about 2.
_FEWEST = 12  # Frames over which a band's power must be spread.
_FRACTIONS = 16  # Of a bin, to which a harmonic is placed.


class Bands(NamedTuple):
    parts: Floats  # A row for each band's real part, then one for each imaginary part: mean 0 and power 1.
    power: Floats
    lines: Floats  # The power of the mean that was taken out: about 1 by chance.
    live: Floats  # 1 for a band that holds anything, else 0.


def cut(spectrum: Spectra, rate: float) -> Bands:
    spacing = rate * 2 * (len(spectrum) - 1) / RATE
    frames = scipy.fft.prev_fast_len(int(spacing))
    edges = spacing * np.arange(1, int(RATE / 2 / rate - 0.5) + 1) - frames / 2
    series = scipy.fft.ifft(_gather(spectrum, edges, frames), overwrite_x=True)
    return Bands(*_centre(series, edges))


@kernel
def _gather(spectrum: Spectra, edges: Floats, frames: int) -> Spectra:
    bands = np.empty((len(edges), frames), np.complex64)
    for band in range(len(edges)):
        source = spectrum[int(edges[band]) :]
        for at in range(frames):
            bands[band, at] = source[at]
        bands[band, 0] = 0  # A line on the edge would pair with its own mirror image.
    return bands


@kernel
def _centre(series: Spectra, edges: Floats) -> tuple[Floats, Floats, Floats, Floats]:
    """Shift each band's harmonic to 0 Hz, scale the band to unit power, and take out its mean."""
    count, frames = series.shape
    shifts = np.empty((_FRACTIONS + 1, frames), np.complex64)
    for fraction in range(_FRACTIONS + 1):
        phase, step = 1 + 0j, -np.exp(-2j * np.pi * fraction / _FRACTIONS / frames)
        for at in range(frames):
            shifts[fraction, at] = phase
            phase *= step
    parts, power = np.empty((2 * count, frames), np.float32), np.empty((count, frames), np.float32)
    energy, means = np.empty(count, np.float32), np.empty(count, np.complex64)
    for band in range(count):
        shift = shifts[round(edges[band] % 1 * _FRACTIONS)]
        real = imaginary = total = np.float32(0)
        for at in range(frames):
            value = series[band, at] * shift[at]
            parts[band, at], parts[count + band, at] = value.real, value.imag
            real, imaginary, total = real + value.real, imaginary + value.imag, total + value.real**2 + value.imag**2
        means[band], energy[band] = complex(real, imaginary) / frames, total / frames
    live = (energy > np.maximum(_EMPTY * energy.mean(), _ROUNDING)).astype(np.float32)
    scales = live / np.sqrt(energy + TINY)
    for band in range(count):
        reals, imaginaries, mean, scale = parts[band], parts[count + band], means[band], scales[band]
        total = peaked = np.float32(0)
        for at in range(frames):
            reals[at] = (reals[at] - mean.real) * scale
            imaginaries[at] = (imaginaries[at] - mean.imag) * scale
            power[band, at] = reals[at] ** 2 + imaginaries[at] ** 2
            total, peaked = total + power[band, at], peaked + power[band, at] ** 2
        # A click or two is not a pattern, though it ties every band to every other.
        if total**2 <= _FEWEST * peaked:
            live[band] = 0
            reals[:] = imaginaries[:] = power[band] = 0
    return parts, power, frames * np.abs(means * scales) ** 2, live
