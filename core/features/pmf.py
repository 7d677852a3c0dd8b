"""How often each 16-bit amplitude occurs in every channel of a filter bank."""

import math
from dataclasses import dataclass
from functools import lru_cache
from typing import Self

import numpy as np
import scipy.fft
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from spoofmap.core.features.filters import FILTER_BANKS, TAPS
from spoofmap.core.support import Floats, Ints, Samples, Spectra, saved
from spoofmap.core.support.jit import kernel

BINS = 65_536
_REACH = TAPS // 2
# Close together, so that little padding is transformed.
_BLOCK_SIZES = tuple(64 * k for k in (64, 96, 120, 144, 160, 180, 192, 200, 216, 225, 240, 256, 288, 320, 360, 384))
# SciPy transforms four short rows at once, and fewer up to twice as slowly.
_BATCH = 4
_STAGGER = 528  # Unused bins. Without them both channels' busiest bins would compete for the same places in the cache.


@saved("Histograms")
@dataclass(frozen=True, eq=False)
class Histograms:
    """The occupied bins of several channels; channel k's are `bins[starts[k]:starts[k + 1]]`, in rising order."""

    starts: Ints
    bins: NDArray[np.uint16]
    counts: NDArray[np.float64]

    @classmethod
    def from_dense(cls, counts: Floats) -> Self:
        channels, bins = np.divmod(np.flatnonzero(counts != 0), counts.shape[1])  # A quarter of `nonzero`'s time.
        starts = np.searchsorted(channels, np.arange(len(counts) + 1))
        return cls(starts, bins.astype(np.uint16), counts[channels, bins].astype(np.float64))

    def add_to(self, counts: Floats) -> None:
        # `at` is 20 times as slow with the copy of a dtype that a pickle gives.
        own = self.counts.astype(np.float64)
        for channel, row in enumerate(counts):
            span = slice(*self.starts[channel : channel + 2])
            np.add.at(row, self.bins[span], own[span])

    def dense(self, bins: int = BINS) -> Floats:
        counts = np.zeros((len(self.starts) - 1, bins))
        self.add_to(counts)
        return counts


def block_spectra(samples: Samples) -> Spectra:
    """The overlapping blocks of overlap-save filtering, transformed once for every channel of every bank."""
    count = _BATCH * math.ceil(len(samples) / (_BATCH * (_BLOCK_SIZES[-1] - 2 * _REACH)))
    step = next(size - 2 * _REACH for size in _BLOCK_SIZES if count * (size - 2 * _REACH) >= len(samples))
    padded = np.zeros(count * step + 2 * _REACH, np.float32)
    padded[_REACH : _REACH + len(samples)] = samples
    return np.asarray(scipy.fft.rfft(sliding_window_view(padded, step + 2 * _REACH)[::step]))


def count_amplitudes(spectra: Spectra, length: int, bank: str, size: int, channels: range | None = None) -> Histograms:
    """Filter a clip of `length` samples, given as `block_spectra`, and count the amplitudes of `channels` (from 0)."""
    block, channels = 2 * (spectra.shape[1] - 1), channels or range(size)
    pairs = _paired_responses(bank, size, block)[channels.start // 2 : (channels.stop + 1) // 2]
    tally = np.zeros((2, BINS + _STAGGER), np.int32)
    filtered = np.empty((_BATCH, block), np.complex64)
    starts = np.zeros(2 * len(pairs) + 1, np.int64)
    bins = np.empty(2 * len(pairs) * min(length, BINS) + 1, np.uint16)
    counts = np.empty(len(bins))
    for pair, response in enumerate(pairs):
        extent = np.array([BINS, 0], np.int32)
        for first in range(0, len(spectra), _BATCH):
            _multiply(spectra[first : first + _BATCH].view(np.float32), response, filtered.view(np.float32))
            outputs = scipy.fft.ifft(filtered, norm="forward", overwrite_x=True)
            _tally(outputs.view(np.float32), length - first * (block - 2 * _REACH), tally, extent)
        _collect(tally, extent, starts[2 * pair :], bins, counts)
    starts = starts[channels.start % 2 :][: len(channels) + 1]
    return Histograms(starts, bins[: starts[-1]], counts[: starts[-1]])


@lru_cache(maxsize=64)
def _paired_responses(bank: str, size: int, block: int) -> Samples:
    """(pairs, 2, frequencies): the filters' gains, scaled to give outputs in bins."""
    taps = np.zeros((size + size % 2, block))
    taps[:size, :TAPS] = FILTER_BANKS[bank].taps(size)
    gains = scipy.fft.rfft(np.roll(taps, -_REACH, axis=1)).real * (BINS / 2 / block)
    return np.asarray(gains, dtype=np.float32).reshape(len(taps) // 2, 2, -1)


@kernel
def _multiply(spectra: Samples, gains: Samples, products: Samples) -> None:
    """Two real filters act as one complex one, which halves the inverse FFTs. Rows hold real and imaginary parts."""
    first, second, half = gains[0], gains[1], gains.shape[1] - 1
    for block in range(len(spectra)):
        spectrum, positive, negative = spectra[block], products[block], products[block, 2 * half :]
        for k in range(half):
            real, imaginary = spectrum[2 * k], spectrum[2 * k + 1]
            positive[2 * k] = real * first[k] - imaginary * second[k]
            positive[2 * k + 1] = real * second[k] + imaginary * first[k]
        for k in range(half):
            mirror = np.uint64(half - k)
            real, imaginary = spectrum[np.uint64(2) * mirror], spectrum[np.uint64(2) * mirror + np.uint64(1)]
            negative[2 * k] = real * first[mirror] + imaginary * second[mirror]
            negative[2 * k + 1] = real * second[mirror] - imaginary * first[mirror]


@kernel
def _tally(outputs: Samples, remaining: int, tally: NDArray[np.int32], extent: NDArray[np.int32]) -> None:
    """Count two interleaved channels, and widen `extent` to the bins that they reach."""
    step = outputs.shape[1] // 2 - 2 * _REACH
    levels = np.empty(2 * step, np.uint16)
    first, second = tally[0], tally[1]
    lowest, highest = np.uint16(BINS - 1), np.uint16(0)
    for block in range(len(outputs)):
        valid = min(step, remaining - block * step)
        values = outputs[block, 2 * _REACH :]
        # Rounding has a loop of its own because it vectorises and counting does not.
        for i in range(2 * valid):
            clipped = min(max(values[i], np.float32(-BINS // 2)), np.float32(BINS // 2 - 1))
            level = np.uint16(np.int32(np.rint(clipped)) + np.int32(BINS // 2))
            levels[i] = level
            lowest, highest = min(lowest, level), max(highest, level)
        for both in levels.view(np.uint32)[: max(valid, 0)]:
            first[np.uint16(both)] += 1
            second[np.uint16(both >> 16)] += 1
    extent[0], extent[1] = min(extent[0], np.int32(lowest)), max(extent[1], np.int32(highest))


@kernel
def _collect(
    tally: NDArray[np.int32], extent: NDArray[np.int32], starts: Ints, bins: NDArray[np.uint16], counts: Floats
) -> None:
    """Move a pair's occupied bins to the sparse arrays, leaving the tally empty."""
    for channel in range(2):
        first = end = np.uint64(starts[channel])
        row = tally[channel]
        for level in range(np.uint64(extent[0]), np.uint64(extent[1] + 1)):
            # Always writing, and advancing only past occupied bins, avoids a branch that cannot be predicted.
            bins[end] = level
            end += np.uint64(row[level] != 0)
        for at in range(first, end):
            counts[at] = row[bins[at]]
        row[extent[0] : extent[1] + 1] = 0
        starts[channel + 1] = end
