"""Placing points on a fitted diffusion map."""

from dataclasses import dataclass

import numpy as np

from spoofmap.core.learn.kernels import blocks, gaussian_sums, squared_distances
from spoofmap.core.support import Floats, Samples, saved

# Below this total weight, float32 kernel values are about to underflow.
_FAINT = 1e-20


@saved("Nystrom")
@dataclass(frozen=True, eq=False)
class Nystrom:
    """The paper's equation 7: a point's coordinates are a kernel-weighted mean over the fitted points."""

    mean: Floats
    scale: Floats
    anchors: Samples
    """The fitted points, standardised: (points, features)."""
    epsilon: float
    eigenvalues: Floats
    """λ1, λ2, … without the constant λ0 = 1."""
    eigenvectors: Samples
    """ψ1, ψ2, …: (points, coordinates)."""
    t: float

    @property
    def radius(self) -> float:
        """The root mean square distance of the fitted points from their centre."""
        return float(np.sqrt(self.anchors.var(axis=0).sum()))

    @property
    def embedding(self) -> Floats:
        """The fitted points' own coordinates."""
        return np.asarray(self.eigenvectors * self.eigenvalues**self.t)

    def standardise(self, rows: Floats) -> Samples:
        # The limit keeps squares finite in float32; nothing that far away moves on the map.
        return np.asarray(np.clip((rows - self.mean) / self.scale, -1e6, 1e6), dtype=np.float32)

    def place(self, rows: Floats) -> Floats:
        """Diffusion coordinates, (rows, coordinates)."""
        points = self.standardise(rows)
        weights = np.column_stack([self.eigenvectors, np.ones(len(self.anchors), np.float32)])
        sums = gaussian_sums(points, self.anchors, weights, gamma=1 / self.epsilon)
        far = np.flatnonzero(~(sums[:, -1] > _FAINT))
        for block in blocks(len(far), len(self.anchors)):
            # Out here float32's rounding would outweigh ε, and a point's place would depend on its batch.
            distances = squared_distances(points[far[block]].astype(float), self.anchors.astype(float))
            sums[far[block]] = np.exp((distances.min(axis=1, keepdims=True) - distances) / self.epsilon) @ weights
        gains = np.power(self.eigenvalues, self.t - 1, where=self.eigenvalues > 0, out=np.zeros_like(self.eigenvalues))
        return np.asarray(sums[:, :-1] / sums[:, -1:] * gains)

    def distance(self, rows: Floats) -> Floats:
        """To the nearest fitted point, in standardised units. `place` puts even the farthest point inside the cloud."""
        points = self.standardise(rows)
        nearest = np.empty(len(points))
        for block in blocks(len(points), len(self.anchors)):
            nearest[block] = squared_distances(points[block], self.anchors).min(axis=1)
        return np.sqrt(nearest)
