"""Fitting a diffusion map, and placing points on it."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from spoofmap.core.diffusion.estimator import DiffusionMap

__all__ = ["DiffusionMap"]


def __getattr__(name: str) -> type[DiffusionMap]:
    # Importing scikit-learn would add half a second to every start.
    if name != "DiffusionMap":
        raise AttributeError(name)
    from spoofmap.core.diffusion.estimator import DiffusionMap

    return DiffusionMap
