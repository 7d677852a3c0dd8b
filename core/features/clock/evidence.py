"""The evidence for a clock at one frame rate. In real speech the bands around its harmonics are unrelated."""

import functools
import math
from typing import NamedTuple

import numpy as np
import scipy.fft

from spoofmap.core.audio import RATE
from spoofmap.core.features.clock.bands import cut
from spoofmap.core.features.clock.whitening import TINY
from spoofmap.core.support import Floats, Spectra
from spoofmap.core.support.jit import kernel

LOWEST_LINE = 300.0
# No one line, pair or distance between bands may count for more: a whine or a poor resampler makes a few strong ones.
LINE_CAP, _PAIR_CAP, _DISTANCE_CAP = 6.0, 8.0, 3.0

_MAINS = (50, 60)
_SUBFRAMES = (200,)  # Speech codecs work in steps of 5 ms.
_NEAREST = 3  # Closer bands are tied together by any frame-wise processing, such as a denoiser's.
_COPY = 0.1  # The squared coherence above which a band is only the image of another.
_FULL = 0.95  # A signal that fills less of its frames than this has gaps or clicks, which spill.
_MOST_SPILL = 20.0  # More comes not from pulses but from a clock so strong that its frames repeat.
_BESIDE = np.r_[0, 2:14, -13:-1]
_POOL = 4  # Frames.


class Evidence(NamedTuple):
    """By chance the first three are standard normal, and `stages` is at most about 3."""

    lines: float  # The same waveform is added to every frame.
    pattern: float  # Bands far apart keep a fixed phase to each other, as if each frame mixed the same few shapes.
    flutter: float  # Loudness beats at the frame rate, as when an inverse STFT overlaps frames that disagree.
    stages: float  # The spectrum is mirrored about the rates of upsampling stages.


def weigh(spectrum: Spectra, rate: float, *, loud: bool) -> Evidence:
    """`loud` says that the spectrum is of the loud cells only, which are free of hum but mostly voiced."""
    parts, power, means, live = cut(spectrum, rate)
    count, frames = power.shape
    counted = _counted(rate, 2 * count + 1, _SUBFRAMES if loud else _MAINS)
    products = parts @ parts.T
    _drop_images(products, live, round(RATE / 2 / rate), _COPY * frames**2)

    heard = live * counted[1 : count + 1]
    heard[: int(LOWEST_LINE / rate)] = 0
    lines = (np.minimum(means, LINE_CAP) - 1) @ heard / math.sqrt(heard @ heard + 1)

    # Each band has lost two degrees of freedom: its mean and its edge.
    excess, pairs = _by_distance(products, power @ power.T, live, np.float32(frames / (frames - 2)))
    weights = np.sqrt(pairs) * counted
    scores = excess * counted / np.maximum(weights, 1)
    total = math.sqrt(weights @ weights + 1)
    pattern = np.minimum(scores, _DISTANCE_CAP) @ weights / total
    level = power.sum(axis=0)
    if loud or level.sum() ** 2 < _FULL * frames * (level @ level):
        pattern -= np.minimum(total * _spill(parts, power) / (level @ level + TINY), _MOST_SPILL)
    # One strong distance could be an accident; two are not.
    stages = sorted(scores[::8].tolist())[-2]

    beats = _beats(parts, _POOL if frames >= 2 * _POOL * len(_BESIDE) else 1)
    return Evidence(float(lines), float(pattern), _flutter(scipy.fft.fft(beats, overwrite_x=True)), stages)


@functools.lru_cache(maxsize=32)
def _counted(rate: float, count: int, ignored: tuple[int, ...]) -> Floats:
    """0 for each harmonic within 1 Hz of a multiple of one of `ignored`, else 1."""
    return np.asarray(((rate * np.arange(count)[:, None] + 1) % ignored > 2).all(axis=1), np.float32)


@kernel
def _flutter(spectra: Spectra) -> float:
    """Measured against rates just beside the frame rate, since a voice's pitch beats at all of them."""
    totals, power = np.zeros(len(_BESIDE)), np.empty(len(_BESIDE))
    for spectrum in spectra:
        for at, place in enumerate(_BESIDE):
            power[at] = spectrum[place].real ** 2 + spectrum[place].imag ** 2
        power /= power.mean() + TINY
        totals += power
    return float((totals[0] - totals[1:].mean()) / math.sqrt((totals[1:].var() + len(spectra)) / 2))


@kernel
def _beats(parts: Floats, pool: int) -> Spectra:
    """Each band times the conjugate of the one below, summed over `pool` frames at a time."""
    count, frames = len(parts) // 2, parts.shape[1]
    beats = np.zeros((count - 1, frames // pool), np.complex64)
    for band in range(count - 1):
        a, b, c, d = parts[band + 1], parts[count + band + 1], parts[band], parts[count + band]
        for at in range(frames // pool):
            real = imaginary = np.float32(0)
            for t in range(at * pool, at * pool + pool):
                real, imaginary = real + a[t] * c[t] + b[t] * d[t], imaginary + b[t] * c[t] - a[t] * d[t]
            beats[band, at] = complex(real, imaginary)
    return beats


@kernel
def _drop_images(products: Floats, live: Floats, distance: int, limit: float) -> None:
    """Telephone speech is often mirrored about 4 kHz. Its image would count every chance correlation twice."""
    count = len(live)
    for low in range(distance // 2 - 1):
        high = min(distance - low - 2, count - 1)
        real = products[low, high] - products[count + low, count + high]
        imaginary = products[count + low, high] + products[low, count + high]
        if real**2 + imaginary**2 > limit:
            live[high] = 0


@kernel
def _spill(parts: Floats, power: Floats) -> float:
    """The excess of all pairs of bands that comes from pulses and edges, which spill into the next two frames."""
    count, frames = power.shape
    excess = 0.0
    for lag in (1, 2):
        real, imaginary = np.zeros(frames - lag, np.float32), np.zeros(frames - lag, np.float32)
        for band in range(count):
            a, b, c, d = parts[band, lag:], parts[count + band, lag:], parts[band], parts[count + band]
            later, earlier, chance = power[band, lag:], power[band], np.float32(0)
            for at in range(frames - lag):
                real[at] += a[at] * c[at] + b[at] * d[at]
                imaginary[at] += b[at] * c[at] - a[at] * d[at]
                chance += later[at] * earlier[at]
            excess -= float(chance)
        excess += (real**2 + imaginary**2).sum()
    return float(2 * excess)


@kernel
def _by_distance(products: Floats, chance: Floats, live: Floats, scale: np.float32) -> tuple[Floats, Floats]:
    """How much more than by chance pairs of bands are correlated, and how many pairs, by harmonics between them.

    A band also pairs with another's mirror image at negative frequencies, where the distance is the sum of the two.
    """
    count = len(live)
    excess, pairs = np.zeros(2 * count + 1, np.float32), np.zeros(2 * count + 1, np.float32)
    cap, one = np.float32(_PAIR_CAP), np.float32(1)
    for low in range(count - _NEAREST):
        high = low + _NEAREST
        real, imaginary = products[low, high:count], products[count + low, count + high :]
        mixed, reverse = products[count + low, high:count], products[low, count + high :]
        expected, weights = chance[low, high:], live[high:] * live[low]
        for sign, distance in ((one, _NEAREST), (-one, low + high + 2)):
            sums, counts = excess[distance:], pairs[distance:]
            for at in range(len(weights)):
                power = (real[at] + sign * imaginary[at]) ** 2 + (mixed[at] - sign * reverse[at]) ** 2
                sums[at] += weights[at] * (min(power / (scale * expected[at] + TINY), cap) - one)
                counts[at] += weights[at]
    return excess, pairs
