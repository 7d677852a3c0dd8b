"""What every scorer offers. Nothing outside a scorer knows which one it has."""

from collections.abc import Callable, Mapping
from types import MappingProxyType
from typing import NamedTuple

import numpy as np

from spoofmap.core.corpus import Corpus
from spoofmap.core.features import Axis, Clip, ClipReader, Key
from spoofmap.core.learn.classifiers import Classifier, Linear
from spoofmap.core.support import Floats, Mask
from spoofmap.core.work import Work

THIS_CLIP = "this clip"
type Readers = Mapping[Key, ClipReader]
type Training = Callable[[Corpus, Work, int], ClipReader]
"""The number is the seed."""


class Reason(NamedTuple):
    title: str
    weight: float | None
    """Positive where it speaks for bona fide; None for another picture of the reason before."""
    axis: Axis
    curves: dict[str, Floats]
    """Of THIS_CLIP, and of whatever it is to be compared with."""


class Why(NamedTuple):
    meaning: str
    reasons: list[Reason]


class Case(NamedTuple):
    """One clip before a detector."""

    rows: Mapping[Key, Floats]
    """What each of the detector's readers made of it."""
    readers: Readers
    score: float
    threshold: float
    distance: float
    """From the map's clips, as a multiple of the farthest that held-out clips lie."""


class Scorer:
    """Scores a clip's features or coordinates or, if it has `listeners`, what those make of its audio."""

    name = "built-in"
    """The value of the setting `classifier`. Scorers that come with different banks can share one."""
    title: str
    banks: tuple[str, ...] = ()
    """It comes with exactly these, which draw its map; without any, it takes every bank."""
    scaling = "mean-variance"
    """What suits those banks."""
    listeners: Mapping[Key, Training] = MappingProxyType({})
    """Its parts that are trained on audio. Their rows, which start with a score, are cached as a bank's are."""
    looks_for = "likeness to the attacks that it was trained on"
    calibrated = False
    """Its scores are log-likelihood ratios already."""
    verbatim = False
    """Its scores are somebody else's: they are never changed, and owe nothing to this corpus's train split."""

    def fit(self, inputs: Floats, is_bonafide: Mask, seed: int) -> Classifier:
        """From the train clips' inputs to a saved dataclass that scores such rows; by default, by their sum."""
        return Linear(np.ones(inputs.shape[1]), 0.0)

    def hears_telephone(self, readers: Readers) -> bool:
        """Whether it has learnt narrowband speech even from a corpus that has none."""
        return False

    def doubt(self, case: Case) -> str:
        """Why it abstains; empty if it does not."""
        return ""

    def surprise(self, case: Case) -> float:
        """Of a score below the threshold: a stretch of real speech goes as far about once in e to this power."""
        return case.threshold - case.score

    def resembles(self, case: Case) -> str | None:
        """The kind of spoof that its evidence points to, if any."""
        return None

    def why(self, clip: Clip, readers: Readers) -> Why | None:
        """Its own evidence. None where it sees only features, whose channels can be weighed from outside."""
        return None
