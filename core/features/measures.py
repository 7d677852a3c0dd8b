"""The paper's eight distances between a clip's PMF p and a class PMF q.

A clip occupies a few thousand of the 65,536 bins. Sums run over those alone; the bins that only the class occupies
are added in closed form, from sums over the class that are worked out once.
"""

import math
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from spoofmap.core.errors import SpoofmapError
from spoofmap.core.features.pmf import BINS, Histograms
from spoofmap.core.support import Floats, Ints, Samples
from spoofmap.core.support.jit import kernel

FORMULAS = {
    "chi": ("Quadratic chi", "Σ (p − q)² / (p + q)"),
    "correlation": ("Normalised cross-correlation", "1 − Pearson(p, q)"),
    "hellinger": ("Hellinger", "√(1 − Σ √(pq))"),
    "intersection": ("Histogram intersection", "1 − Σ min(p, q)"),
    "js": ("Jensen-Shannon", "(KL(p, m) + KL(q, m)) / 2, with m = (p + q) / 2"),
    "symkl": ("Symmetrised Kullback-Leibler", "KL(p, q) + KL(q, p)"),
    "kl": ("Kullback-Leibler", "Σ p ln(p / q)"),
    "mks": ("Modified Kolmogorov-Smirnov", "Σ |p − q|, which is exactly twice the intersection measure"),
}
MEASURES = tuple(FORMULAS)
_LN2 = math.log(2)


class References(NamedTuple):
    """Class PMFs, (classes, channels, bins), with their sums over occupied bins."""

    pmfs: Floats
    sums: Floats

    @classmethod
    def from_counts(cls, counts: Floats) -> Self:
        pmfs = counts / counts.sum(axis=2, keepdims=True)
        occupied = (pmf[pmf > 0] for channels in pmfs for pmf in channels)
        sums = [(len(q), q.min(), q @ q, np.log(q).sum(), q @ np.log(q), (1 / q).sum()) for q in occupied]
        return cls(pmfs, np.reshape(sums, (*pmfs.shape[:2], -1)))


def distances(clip: Histograms, references: References, classes: Ints, first_channel: int = 0) -> Floats:
    """(classes, channels, measures), in the order of MEASURES, to the references at the positions `classes`."""
    if first_channel + len(clip.starts) - 1 > references.pmfs.shape[1]:  # The compiled loop checks no index.
        raise ValueError("The clip has channels that the classes lack.")
    return _distances(clip.starts, clip.bins, clip.counts, *references, classes, first_channel)


def compare(p: Floats, q: Floats) -> dict[str, float]:
    """Every measure between two PMFs, or two lists of counts, over the same bins."""
    try:
        pair = np.array([p, q], float)
    except TypeError, ValueError:
        raise SpoofmapError("compare takes two lists of numbers with the same length.") from None
    if not (pair.ndim == 2 and pair.shape[1] <= BINS and np.isfinite(pair).all() and (pair >= 0).all()):
        raise SpoofmapError(f"A PMF is a flat list of up to {BINS:,} finite numbers, none of them negative.")
    if not pair.any(axis=1).all():
        raise SpoofmapError("A PMF cannot be empty or all zeros.")
    values = distances(Histograms.from_dense(pair[:1]), References.from_counts(pair[None, 1:]), np.zeros(1, int))
    return dict(zip(MEASURES, values[0, 0].tolist(), strict=True))


@kernel
def _log(x: np.float32) -> np.float32:
    """ln x in single precision. Unlike the C library's it vectorises, which is several times as fast."""
    single = np.float32
    bits = single(x).view(np.int32)
    exponent = np.int32(np.int32(bits - np.int32(0x3F3504F3)) >> np.int32(23))  # for a mantissa from 1/√2 to √2
    mantissa = np.int32(bits - np.int32(exponent << np.int32(23))).view(np.float32)
    s = (mantissa - single(1)) / (mantissa + single(1))
    z = s * s
    series = single(2) + z * (single(2 / 3) + z * (single(2 / 5) + z * single(2 / 7)))
    return single(single(exponent) * single(_LN2) + s * series)


@kernel
def _log_sums(ps: Samples, qs: Samples) -> tuple[float, float, float, float, float]:
    """Σ p ln(p/q), Σ q ln(q/p), twice Jensen-Shannon's, Σ ln q and Σ q ln q."""
    kl = reverse_kl = js = log_qs = q_log_qs = np.float32(0)
    for i in range(len(ps)):
        p, q = ps[i], qs[i]
        # Logarithms of ratios, because the difference of two sums of logarithms would lose its digits.
        log_q, p_over_q, p_over_mean = _log(q), _log(p / q), _log((p + p) / (p + q))
        kl += p * p_over_q
        reverse_kl -= q * p_over_q
        js += p * p_over_mean + q * (p_over_mean - p_over_q)
        log_qs += log_q
        q_log_qs += q * log_q
    return float(kl), float(reverse_kl), float(js), float(log_qs), float(q_log_qs)


@kernel
def _distances(
    starts: Ints, bins: NDArray[np.uint16], counts: Floats, pmfs: Floats, sums: Floats, classes: Ints, first: int
) -> Floats:
    found = np.empty((len(classes), len(starts) - 1, len(MEASURES)))
    for channel in range(len(starts) - 1):
        own_bins, own = bins[starts[channel] : starts[channel + 1]], counts[starts[channel] : starts[channel + 1]]
        # Positive numbers are in the order of their bits, and only a minimum of integers vectorises.
        bits = own.view(np.int64)
        total, fewest = 0.0, bits[0]
        for i in range(len(own)):
            total += own[i]
            fewest = min(fewest, bits[i])
        own, least = own / total, np.int64(fewest).view(np.float64) / total
        for at, kind in enumerate(classes):
            _measure(own_bins, own, least, pmfs[kind, first + channel], sums[kind, first + channel], found[at, channel])
    return found


@kernel
def _measure(bins: NDArray[np.uint16], own: Floats, p_least: float, pmf: Floats, sums: Floats, out: Floats) -> None:
    """Between the shares `own` of a clip's occupied `bins`, and one class PMF."""
    gathered, ps, qs = np.empty(len(own)), np.empty(len(own), np.float32), np.empty(len(own), np.float32)
    shared = 0
    for i in range(len(own)):
        gathered[i] = pmf[bins[i]]
    for i in range(len(own)):
        shared += gathered[i] > 0
    q_bins, q_least, q_squares, q_logs, q_entropy, q_inverses = sums
    p_only, q_only = len(own) - shared, q_bins - shared

    # An empty bin gets `floor`, taken evenly from the PMF's other bins; never so much that one turns negative.
    floor = min(
        1e-3 * min(p_least, q_least),
        0.999 * min(p_least * len(own) / max(q_only, 1), q_least * q_bins / max(p_only, 1)),
    )
    p_cut, q_cut, log_floor = floor * q_only / len(own), floor * p_only / q_bins, math.log(floor)

    chi = p_squares = products = roots = overlap = q_seen = 0.0
    for i in range(len(own)):
        p, q = own[i], gathered[i]
        chi += (p - q) * (p - q) / (p + q)
        p_squares += p * p
        products += p * q
        roots += np.sqrt(p * q)
        overlap += min(p, q)
        q_seen += q
        ps[i], qs[i] = p - p_cut, q - q_cut if q > 0 else floor
    kl, reverse_kl, js, log_q_seen, q_log_q = _log_sums(ps, qs)

    # Sums over the bins that only q occupies: the whole class's, expanded in the tiny q_cut, less those seen.
    rest = 1 - q_seen - q_cut * q_only
    rest_logs = q_logs - q_cut * q_inverses - (log_q_seen - p_only * log_floor)
    rest_entropy = q_entropy - q_cut * (q_logs + q_bins - q_cut * q_inverses / 2)
    rest_entropy -= q_log_q - p_only * floor * log_floor
    if q_only:  # Otherwise those differences are only rounding, and could make a distance negative.
        kl += floor * (q_only * log_floor - rest_logs)
        reverse_kl += rest_entropy - rest * log_floor
        js += rest * _LN2 + floor * (q_only * (log_floor + _LN2 - 1) - rest_logs)

    mean_term = 1 / len(pmf)
    spread = np.sqrt(max((p_squares - mean_term) * (q_squares - mean_term), 1e-300))
    out[0] = chi + 1 - q_seen
    out[1] = 1 - (products - mean_term) / spread
    out[2] = np.sqrt(max(0.0, 1 - roots))
    out[3] = 1 - overlap
    out[4] = js / 2
    out[5] = kl + reverse_kl
    out[6] = kl
    out[7] = 2 * (1 - overlap)
