"""A bank's pictures of whole classes, and the sound of its channels."""

import numpy as np
import pandas as pd

from spoofmap.core.audio import normalise_peak
from spoofmap.core.corpus import BONAFIDE, SPOOF, Corpus
from spoofmap.core.detection import THIS_CLIP
from spoofmap.core.errors import SpoofmapError
from spoofmap.core.features import Axis, BankSpec, Clip, Features, bank_of
from spoofmap.core.features.bank import pmfs_between
from spoofmap.core.features.sampling import read_each, sample_classes, training_key
from spoofmap.core.learn.normalisation import fit_mean_variance
from spoofmap.core.support import Floats, Samples, cache
from spoofmap.core.work import Work

PROFILE_CLIPS = 40
_PROJECTED_CLIPS = 500
_EDGES = np.linspace(-4, 4, 25)


def attack_profiles(clips: pd.DataFrame, spec: BankSpec, work: Work) -> dict[str, Floats]:
    """The mean profiles of a sample of each attack's clips and of bona fide speech."""
    sample, bank = clips.iloc[sample_classes(clips, each=PROFILE_CLIPS)], bank_of(spec)

    def measure() -> dict[str, Floats]:
        read, found = read_each(sample, lambda samples, _: bank.profiles(Clip(samples), spec), "Reading clips", work)
        if not found:
            raise SpoofmapError("No clip could be read; the Corpus page says why.")
        return {
            str(attack): np.array(found)[rows].mean(axis=0) for attack, rows in read.groupby("attack").indices.items()
        }

    return cache.remember(training_key(f"profiles of {spec}", sample), measure)


def projections(
    features: Features, spec: BankSpec, channel: int, row: int | None = None
) -> tuple[Axis, dict[str, Floats]]:
    """For a bank without a picture of its own: each class along the line from the mean spoof to the mean real clip.

    With a `row`, that clip's place is given too.
    """
    width, usable = features.readers[spec].shape.columns, np.flatnonzero(features.usable)
    rows = usable[sample_classes(features.corpus.clips[["attack"]].iloc[usable], each=_PROJECTED_CLIPS)]
    attacks = np.append(features.corpus.clips.attack.iloc[rows].to_numpy(), [] if row is None else [THIS_CLIP])
    numbers = features.values[spec][
        rows if row is None else np.append(rows, row), 0, (channel - 1) * width : channel * width
    ]
    scaled, real = fit_mean_variance(numbers).apply(numbers), attacks == BONAFIDE
    along = scaled @ (real @ scaled)
    axis = Axis.between("From the mean spoof towards the mean real clip, in standard deviations", _EDGES)
    places = along[:, None] / (along.std() or 1)
    return axis, {str(name): pmfs_between(_EDGES, places[attacks == name])[0] for name in dict.fromkeys(attacks)}


def by_label(profiles: dict[str, Floats]) -> dict[str, Floats]:
    """With the attacks averaged into `spoof`."""
    real = {name: rows for name, rows in profiles.items() if name == BONAFIDE}
    attacks = [rows for name, rows in profiles.items() if name != BONAFIDE]
    return real | ({SPOOF: np.mean(attacks, axis=0)} if attacks else {})


def first_real_clip(corpus: Corpus) -> pd.Series[str]:
    return corpus.clips.iloc[int((corpus.clips.label == BONAFIDE).argmax())]


def channel_sound(samples: Samples, spec: BankSpec, channel: int) -> Samples | None:
    heard = bank_of(spec).sound(Clip(samples), spec, channel)
    return None if heard is None else normalise_peak(heard)
