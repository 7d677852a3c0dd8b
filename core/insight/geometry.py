"""The shape of a map: its eigenvalues, what ε does to them, and which attacks lie close together."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from spoofmap.core.corpus import BONAFIDE, UNKNOWN
from spoofmap.core.detection import MappedClips
from spoofmap.core.diffusion.fitting import fit_nystrom
from spoofmap.core.diffusion.nystrom import Nystrom
from spoofmap.core.features.sampling import sample_classes
from spoofmap.core.learn.kernels import blocks, squared_distances
from spoofmap.core.support import Floats

SPECTRUM_CLIPS = 600
CONFUSION_CLIPS, NEIGHBOURS = 500, 5
_FACTORS = (0.1, 0.3, 1.0, 3.0, 10.0)
_EIGENVALUES = 12


def spectra(fitted: Nystrom, own_factor: float) -> dict[float, Floats]:
    """The leading eigenvalues at several ε factors, on a sample of the map's clips."""
    points = np.random.default_rng(0).permutation(fitted.anchors)[:SPECTRUM_CLIPS]
    return {
        factor: fit_nystrom(points, _EIGENVALUES, t=1, epsilon_factor=factor, standardise=False, seed=0).eigenvalues
        for factor in sorted({*_FACTORS, own_factor})
    }


def attack_distances(mapped: MappedClips) -> pd.DataFrame:
    """Diffusion distance between each two classes' centres, in units of their clips' spread about those centres."""
    groups = pd.DataFrame(mapped.coordinates).groupby(mapped.clips.attack.to_numpy())
    names = mapped.attacks.attack.tolist()
    centres, spreads = groups.mean().loc[names].to_numpy(), groups.var(ddof=0).loc[names].sum(axis=1).to_numpy()
    ratios = squared_distances(centres, centres) / np.maximum((spreads + spreads[:, None]) / 2, 1e-30)
    np.fill_diagonal(ratios, 0)
    return pd.DataFrame(np.sqrt(ratios), index=names, columns=names)


class Confusion(NamedTuple):
    shares: pd.DataFrame
    """For each class (rows), the percentage of its clips' nearest neighbours that belong to each class (columns)."""
    apart: str
    """What a clip's neighbours were kept from sharing with it."""


def neighbour_confusion(mapped: MappedClips) -> Confusion:
    """In diffusion distance, among up to `CONFUSION_CLIPS` of each class. Neighbours are of other speakers."""
    rows = sample_classes(mapped.clips, each=CONFUSION_CLIPS)
    clips, points = mapped.clips.iloc[rows], mapped.coordinates[rows]
    speakers = clips.speaker.where(clips.speaker != UNKNOWN, "\0" + clips.id)
    choices = {"speaker": speakers} if (clips.speaker != UNKNOWN).any() else {}
    choices |= {"source recording": clips.source} if "source" in clips else {}
    apart, groups = next(((name, own) for name, own in choices.items() if own.nunique() > 1), ("", clips.id))
    codes, names = pd.factorize(groups)[0], mapped.clips.attack.drop_duplicates().sort_values(key=_real_first).tolist()
    classes, counts = pd.Index(names).get_indexer(pd.Index(clips.attack)), np.zeros((len(names), len(names)))
    for block in blocks(len(points), len(points)):
        distances = np.where(codes[block, None] == codes, np.inf, squared_distances(points[block], points))
        nearest = np.argpartition(distances, min(NEIGHBOURS, len(points)) - 1, axis=1)[:, :NEIGHBOURS]
        np.add.at(
            counts, (classes[block, None], classes[nearest]), np.isfinite(np.take_along_axis(distances, nearest, 1))
        )
    shares = 100 * counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    return Confusion(pd.DataFrame(shares, index=names, columns=names), apart)


def _real_first(names: pd.Series[str]) -> pd.Series[str]:
    return names.where(names != BONAFIDE, "")
