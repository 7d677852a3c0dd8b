"""The directions, in a clip's summary of source cues, in which speakers and rooms vary little and faults much."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from spoofmap.core.corpus import Corpus
from spoofmap.core.features.bank import Axis, Bank, BankSpec, ClipReader, Measure, Shape, pmfs_between
from spoofmap.core.features.clip import Clip
from spoofmap.core.features.cues import TOGETHER, cues_of, summarise
from spoofmap.core.features.examples import (
    Bandwidths,
    Examples,
    example_clips,
    forget_examples,
    make_examples,
    unpacked,
)
from spoofmap.core.features.quality import is_narrow, narrowed
from spoofmap.core.features.sampling import training_key
from spoofmap.core.support import LATE_IMPORT, Floats, cache, saved
from spoofmap.core.work import Work, one_blas_thread

COLUMNS = 12
"""There is one discriminant for each fault in training; the columns beyond are zero."""
MEASURES = {"discriminant": Measure("Discriminants", "The mixes of cues that best tell train's faults apart", COLUMNS)}
_SHRINKAGE = 0.1
_EDGES = np.linspace(-0.2, 0.9, 34)


@saved("Discriminants")
@dataclass(frozen=True, eq=False)
class Discriminants(ClipReader):
    centre: Floats
    projection: Floats
    narrow: Discriminants | None = None
    """Places telephone speech where the same speech would lie at full bandwidth."""

    shape = Shape(1, COLUMNS)
    portable = True

    def of(self, cues: Floats) -> Floats:
        return np.asarray((summarise(cues) - self.centre) @ self.projection)

    def places(self, examples: Examples) -> list[Floats]:
        return [np.array([self.of(unpacked(cues)) for cues in each]) for each in examples.values()]

    def read(self, clips: Sequence[Clip], channels: range) -> Floats:
        return np.array([[np.pad(self._place(clip), (0, COLUMNS))[:COLUMNS]] for clip in clips])

    def _place(self, clip: Clip) -> Floats:
        if self.narrow and is_narrow(clip):
            return self.narrow.of(clip.once(narrowed).once(cues_of))
        return self.of(clip.once(cues_of))


class CueBank(Bank):
    title = "Source cues"
    about = (
        "One pair of vocal folds drives every frequency at once, with small faults that all bands share. Synthesis "
        "makes the bands too independent or the cycles too alike. The cues measure that in what is left of the voice "
        "once the vocal tract is filtered out. They work together, as one channel."
    )
    size, measures, learns, seeded = 1, MEASURES, True, True
    about_measures = (
        "Each frame gives 238 cues of its pulses, harmonics and ripples, and a clip the mean and spread of each."
    )
    axis = Axis.between("One cue: how alike six bands' pulses are, as a correlation", _EDGES)

    def channels(self, size: int) -> list[str]:
        return ["all cues"]

    def fit(self, corpus: Corpus, spec: BankSpec, work: Work, seed: int = 0) -> Discriminants:
        learnt = fit_discriminants(corpus, work, seed)
        forget_examples(corpus, seed)
        return replace(learnt.wide, narrow=replace(learnt.narrow, projection=learnt.narrow.projection @ learnt.onto))

    def profiles(self, clip: Clip, spec: BankSpec) -> Floats:
        return pmfs_between(_EDGES, clip.once(cues_of)[:, TOGETHER].mean(axis=1, keepdims=True))


class Learnt(NamedTuple):
    wide: Discriminants
    narrow: Discriminants
    onto: Floats
    """From places in the narrow ones to those that the same class has in the wide ones."""


def fit_discriminants(corpus: Corpus, work: Work, seed: int, examples: Bandwidths | None = None) -> Learnt:
    """Making train's examples takes minutes, so whoever has them already passes them in."""
    key = training_key(f"both discriminants {seed}", example_clips(corpus, "train", seed))
    return cache.remember(key, lambda: _learn_both(examples or make_examples(corpus, "train", work, seed)))


def _learn_both(examples: Bandwidths) -> Learnt:
    wide, narrow = map(learn_discriminants, examples)
    centres = dict(zip(examples.wide, (each.mean(axis=0) for each in wide.places(examples.wide)), strict=True))
    wanted = [centres[name] for name, each in examples.narrow.items() for _ in each]
    return Learnt(wide, narrow, np.linalg.lstsq(np.vstack(narrow.places(examples.narrow)), np.array(wanted))[0])


def learn_discriminants(examples: Examples) -> Discriminants:
    with LATE_IMPORT:
        from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

    rows = np.array([summarise(unpacked(cues)) for each in examples.values() for cues in each], float)
    labels = np.repeat(np.arange(len(examples)), list(map(len, examples.values())))
    centre, spread = rows.mean(axis=0), rows.std(axis=0) + 0.01
    with one_blas_thread():  # so that the result does not depend on the number of cores
        fitted = LinearDiscriminantAnalysis(solver="eigen", shrinkage=_SHRINKAGE).fit((rows - centre) / spread, labels)
    return Discriminants(centre, fitted.scalings_[:, : len(examples) - 1] / spread[:, None])
