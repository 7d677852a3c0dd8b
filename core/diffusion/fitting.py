"""Diffusion maps (Coifman and Lafon 2006), as equations 2-7 of Karo et al. define them."""

from functools import partial

import numpy as np
import scipy.linalg
from scipy.sparse.linalg import ArpackNoConvergence, LinearOperator, eigsh

from spoofmap.core.diffusion.nystrom import Nystrom
from spoofmap.core.errors import SpoofmapError
from spoofmap.core.learn.kernels import gaussian_triangle, squared_distances
from spoofmap.core.support import Floats, Samples
from spoofmap.core.work import one_blas_thread

_MEDIAN_POINTS = 2000
_DENSE_POINTS = 200
# Smaller eigenvalues are float32 rounding, and their eigenvectors noise.
_SMALLEST_EIGENVALUE = 1e-6


def fit_nystrom(rows: Floats, count: int, *, t: float, epsilon_factor: float, standardise: bool, seed: int) -> Nystrom:
    """The map of `count` coordinates for two or more finite rows. `DiffusionMap` explains the other arguments."""
    rows, random = np.asarray(rows, np.float64), np.random.default_rng(seed)
    spread = rows.std(axis=0) if standardise else np.ones(rows.shape[1])
    mean, scale = rows.mean(axis=0), np.where(spread > 1e-12, spread, 1)
    anchors = ((rows - mean) / scale).astype(np.float32)
    # BLAS's threads gain little on products with one vector, and wait long for each other on a busy machine.
    with one_blas_thread():
        epsilon = epsilon_factor * _median_squared_distance(anchors, random)
        eigenvalues, vectors = _markov_eigenpairs(gaussian_triangle(anchors, gamma=1 / epsilon), count, random)
    return Nystrom(mean, scale, anchors, epsilon, eigenvalues, vectors, t)


def _median_squared_distance(points: Samples, random: np.random.Generator) -> float:
    sample = random.permutation(points)[:_MEDIAN_POINTS]
    distances = squared_distances(sample, sample)[np.tri(len(sample), k=-1, dtype=bool)]
    # If most points coincide, the median is rounding error.
    floor = 1e-4 * float(distances.mean())
    return max(float(np.median(distances)), floor) or 1.0


def _markov_eigenpairs(kernel: Floats, count: int, random: np.random.Generator) -> tuple[Floats, Samples]:
    """The leading right eigenpairs of P = D⁻¹K after the constant one, by way of the symmetric D^-½ K D^-½."""
    size = len(kernel)
    times_kernel = partial(scipy.linalg.blas.ssymv, 1, kernel.T)  # It reads only the lower triangle, as `eigh` does.
    root_degree = np.sqrt(times_kernel(np.ones(size)), dtype=np.float64)
    constant = root_degree / np.linalg.norm(root_degree)
    found = min(count, size - 1)

    # Removing the constant eigenvector by hand keeps it out even when the graph falls apart and λ = 1 repeats.
    def multiply(vector: Floats) -> Floats:
        spread = times_kernel(vector / root_degree)
        return np.asarray(spread / root_degree - constant * (constant @ vector))

    if size <= max(_DENSE_POINTS, 2 * count + 1):
        symmetric = kernel / np.outer(root_degree, root_degree) - np.outer(constant, constant)
        values, vectors = scipy.linalg.eigh(symmetric, subset_by_index=(size - found, size - 1))
    else:
        operator = LinearOperator((size, size), matvec=multiply, dtype=np.float64)
        try:
            values, vectors = eigsh(operator, found, which="LA", v0=random.standard_normal(size), tol=1e-6, maxiter=200)
        except ArpackNoConvergence:
            raise SpoofmapError("The map falls apart into single points at this ε. Raise the ε factor.") from None

    eigenvalues, eigenvectors = np.zeros(count), np.zeros((size, count), np.float32)
    for k, index in enumerate(np.argsort(-values)):
        if values[index] > _SMALLEST_EIGENVALUE:
            psi = vectors[:, index] / constant
            eigenvalues[k], eigenvectors[:, k] = values[index], psi * np.sign(psi[np.abs(psi).argmax()])
    return eigenvalues, eigenvectors
