"""Column-wise normalisation: of one utterance's frames, or fitted on training rows and applied to new ones."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from spoofmap.core.support import Floats, saved


@saved("Standardiser")
@dataclass(frozen=True, eq=False)
class Standardiser:
    """(row - shift) / scale."""

    shift: Floats
    scale: Floats

    def apply(self, rows: Floats) -> Floats:
        return np.asarray((rows - self.shift) / self.scale, dtype=_precision(rows))


@saved("Equaliser")
@dataclass(frozen=True, eq=False)
class Equaliser:
    """A rising curve for each column through (values, targets), both (knots, columns), and flat beyond its ends."""

    values: Floats
    targets: Floats

    def apply(self, rows: Floats) -> Floats:
        equalised = np.empty(rows.shape, dtype=_precision(rows))
        for column in range(rows.shape[1]):
            equalised[:, column] = np.interp(rows[:, column], self.values[:, column], self.targets[:, column])
        return equalised


type Normaliser = Standardiser | Equaliser


def fit_identity(rows: Floats) -> Standardiser:
    return Standardiser(np.zeros(rows.shape[1]), np.ones(rows.shape[1]))


def fit_mean(rows: Floats) -> Standardiser:
    return Standardiser(rows.mean(axis=0, dtype=np.float64), np.ones(rows.shape[1]))


def fit_mean_variance(rows: Floats) -> Standardiser:
    """A constant column is only centred."""
    # Rounding can leave a constant column with a tiny deviation, so constancy is read from its range.
    deviation = np.where(np.ptp(rows, axis=0) > 0, rows.std(axis=0, dtype=np.float64), 0)
    return Standardiser(fit_mean(rows).shift, np.where(deviation > 0, deviation, 1.0))


def fit_histogram(rows: Floats, *, reference: Floats | None = None, knots: int = 1000) -> Equaliser:
    """Send the value of rank r among T rows to the (r - 0.5)/T quantile of N(0, 1), or of the `reference` rows.

    Tied values share their mean rank, so a constant column goes to the median.
    """
    from scipy.special import ndtri

    ordered = np.sort(rows.T, axis=1)
    values = ordered[:, np.linspace(0, len(rows) - 1, min(knots, len(rows))).round().astype(int)]
    below_and_up_to = [
        column.searchsorted(chosen) + column.searchsorted(chosen, "right")
        for column, chosen in zip(ordered, values, strict=True)
    ]
    shares = np.transpose(below_and_up_to) / (2 * len(rows))
    if reference is None:
        return Equaliser(values.T.copy(), ndtri(shares))
    reference_shares = np.broadcast_to((np.arange(len(reference))[:, None] + 0.5) / len(reference), reference.shape)
    return Equaliser(values.T.copy(), Equaliser(reference_shares, np.sort(reference, axis=0)).apply(shares))


NORMALISATIONS: dict[str, Callable[[Floats], Normaliser]] = {
    "none": fit_identity,
    "cmn": fit_mean,
    "mvn": fit_mean_variance,
    "heq": fit_histogram,
}
"""How to fit each kind on (rows, columns)."""


def normalise(rows: Floats, kind: str) -> Floats:
    """Normalise one utterance's frames by their own statistics."""
    return equalise(rows) if kind == "heq" else NORMALISATIONS[kind](rows).apply(rows)


def equalise(rows: Floats, *, reference: Floats | None = None, segment: int | None = None) -> Floats:
    """Exact histogram equalisation of one utterance, whole or in adjacent segments of about `segment` frames."""
    segments = np.array_split(rows, max(1, round(len(rows) / segment)) if segment else 1)
    return np.concatenate([fit_histogram(part, reference=reference, knots=len(part)).apply(part) for part in segments])


def scale_to_unit(rows: Floats) -> Floats:
    """Divide each column by its largest magnitude, which puts it in [-1, 1]."""
    largest = np.abs(rows).max(axis=0)
    return np.asarray(rows / np.where(largest > 0, largest, 1), dtype=_precision(rows))


def _precision(rows: Floats) -> np.dtype[np.floating]:
    return np.result_type(rows.dtype, np.float32)
