"""Classifiers: fitted by scikit-learn with the classes balanced, then kept as plain arrays."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from spoofmap.core.learn.kernels import gaussian_sums
from spoofmap.core.learn.normalisation import fit_mean_variance
from spoofmap.core.support import LATE_IMPORT, Floats, Ints, Mask, saved

# An SVM's training time grows with the square of this.
_SVM_CLIPS = 2000
_WIDE = 700
_FOLDS, _PROBE_CLIPS = 5, 3000


@saved("Linear")
@dataclass(frozen=True, eq=False)
class Linear:
    weights: Floats
    bias: float

    def __call__(self, rows: Floats) -> Floats:
        return np.asarray(rows @ self.weights + self.bias)


@saved("KernelMachine")
@dataclass(frozen=True, eq=False)
class KernelMachine:
    vectors: Floats
    weights: Floats
    gamma: float
    bias: float

    def __call__(self, rows: Floats) -> Floats:
        return gaussian_sums(rows.astype(np.float64), self.vectors, self.weights, gamma=self.gamma) + self.bias


@saved("Gaussian")
@dataclass(frozen=True, eq=False)
class Gaussian:
    mean: Floats
    whitening: Floats

    def __call__(self, rows: Floats) -> Floats:
        """The logarithm tames the long tail of the Mahalanobis distance, which helps calibration."""
        return np.asarray(-np.log1p(np.square((rows - self.mean) @ self.whitening).sum(axis=1)))


type Classifier = Callable[[Floats], Floats]


def fit_logistic(rows: Floats, is_bonafide: Mask) -> Linear:
    with LATE_IMPORT:
        from sklearn.linear_model import LogisticRegression

    # Each of Newton's steps costs the square of the width, and half as much in single precision.
    precision = np.float32 if rows.shape[1] > _WIDE else np.float64
    model = LogisticRegression(class_weight="balanced", solver="newton-cholesky").fit(
        rows.astype(precision), is_bonafide
    )
    return Linear(model.coef_[0].astype(float), float(model.intercept_[0]))


def cross_validated(rows: Floats, is_bonafide: Mask, groups: Ints) -> Floats:
    """Each row's score from a logistic regression that saw no row of its group; NaN if that lacked a class."""
    random, scores = np.random.default_rng(0), np.full(len(rows), np.nan)
    folds = random.permutation(groups.max() + 1)[groups] % _FOLDS
    for fold in np.unique(folds):
        sides = [np.flatnonzero((folds != fold) & side) for side in (is_bonafide, ~is_bonafide)]
        if all(map(len, sides)):
            sample = np.concatenate([random.permutation(side)[:_PROBE_CLIPS] for side in sides])
            scaler = fit_mean_variance(rows[sample])
            scores[folds == fold] = fit_logistic(scaler.apply(rows[sample]), is_bonafide[sample])(
                scaler.apply(rows[folds == fold])
            )
    return scores


def fit_svm(rows: Floats, is_bonafide: Mask, seed: int = 0) -> KernelMachine:
    with LATE_IMPORT:
        from sklearn.svm import SVC

    random = np.random.default_rng(seed)
    sample = np.concatenate(
        [random.permutation(np.flatnonzero(side))[:_SVM_CLIPS] for side in (is_bonafide, ~is_bonafide)]
    )
    gamma = 1 / (float(rows.var(axis=0).sum()) or 1)
    model = SVC(gamma=gamma, class_weight="balanced").fit(rows[sample], is_bonafide[sample])
    return KernelMachine(model.support_vectors_, model.dual_coef_[0], gamma, float(model.intercept_[0]))


def fit_gaussian(rows: Floats, is_bonafide: Mask) -> Gaussian:
    """Of the bona fide rows alone, so that no attack is more familiar to it than another."""
    with LATE_IMPORT:
        from sklearn.covariance import ledoit_wolf

    bonafide = rows[is_bonafide].astype(np.float64)
    variances, axes = np.linalg.eigh(ledoit_wolf(bonafide)[0] if len(bonafide) > 2 else np.eye(rows.shape[1]))
    return Gaussian(bonafide.mean(axis=0), axes / np.sqrt(np.maximum(variances, 1e-6 * variances.max() + 1e-12)))


def fit_calibration(scores: Floats, is_bonafide: Mask) -> Linear:
    """Platt's scaling to log-likelihood ratios. Its softened targets keep the slope finite when no clip is wrong."""
    with LATE_IMPORT:
        from sklearn.linear_model import LogisticRegression

    counts = np.where(is_bonafide, is_bonafide.sum(), (~is_bonafide).sum())
    doubt, balance = 1 / (counts + 2), len(scores) / (2 * counts)
    centre, spread = float(scores.mean()), float(scores.std()) or 1.0
    model = LogisticRegression(alpha=1e-4).fit(
        np.tile((scores - centre) / spread, 2)[:, None],
        np.concatenate([is_bonafide, ~is_bonafide]),
        sample_weight=np.concatenate([balance * (1 - doubt), balance * doubt]),
    )
    # A classifier that does worse than chance on dev is not turned round: that would be fitting it on dev.
    slope = max(float(model.coef_[0, 0]), 1e-3) / spread
    return Linear(np.array([slope]), float(model.intercept_[0]) - slope * centre)
