"""A diffusion map as a scikit-learn transformer."""

from dataclasses import replace
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from spoofmap.core.diffusion.fitting import fit_nystrom
from spoofmap.core.support import Floats


class DiffusionMap(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Coordinates in which Euclidean distance is diffusion distance, extended to new points by Nyström's method.

    The kernel is exp(-d²/ε). After `fit`: `embedding_` (points, n_components), `eigenvalues_`, `epsilon_`, and
    `nystrom_`, the state as arrays.

    Args:
        n_components: How many coordinates. Those beyond the kernel's rank are zero.
        t: Steps of the random walk.
        epsilon_factor: ε as a multiple of the median squared distance between the fitted points.
        standardise: Whether to z-score the features first.
        random_state: Draws the 2,000 points for that median, if there are more.

    Example:
        >>> spoofmap.DiffusionMap(2).fit([[0, 0], [1, 0], [0, 2], [3, 3]]).transform([[1, 1]]).shape
        (1, 2)
    """

    def __init__(
        self,
        n_components: int = 4,
        *,
        t: float = 1,
        epsilon_factor: float = 1.0,
        standardise: bool = True,
        random_state: int = 0,
    ) -> None:
        self.n_components = n_components
        self.t = t
        self.epsilon_factor = epsilon_factor
        self.standardise = standardise
        self.random_state = random_state

    def fit(self, X: Any, y: object = None) -> Self:
        if self.n_components < 1 or self.t < 0 or self.epsilon_factor <= 0:
            raise ValueError("n_components must be at least 1, t at least 0, and epsilon_factor above 0.")
        rows = validate_data(self, X, dtype=np.float64, ensure_min_samples=2)
        self.nystrom_ = fit_nystrom(
            rows,
            self.n_components,
            t=self.t,
            epsilon_factor=self.epsilon_factor,
            standardise=self.standardise,
            seed=self.random_state,
        )
        self.epsilon_, self.eigenvalues_ = self.nystrom_.epsilon, self.nystrom_.eigenvalues
        self.embedding_ = self.nystrom_.embedding
        self._n_features_out = self.n_components
        return self

    def transform(self, X: Any) -> Floats:
        rows = self._checked(X)
        return replace(self.nystrom_, t=self.t).place(rows)

    def distance(self, X: Any) -> Floats:
        """Each point's distance to the nearest fitted one. The coordinates alone do not reveal an outlier."""
        rows = self._checked(X)
        return self.nystrom_.distance(rows)

    def _checked(self, X: Any) -> Floats:
        check_is_fitted(self)
        return np.asarray(validate_data(self, X, reset=False, dtype=(np.float64, np.float32)))
