"""What every bank of features offers. Nothing outside a bank knows which one it has."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

import numpy as np

from spoofmap.core.corpus import Corpus
from spoofmap.core.features.clip import Clip
from spoofmap.core.support import Floats, Samples, cache, plain
from spoofmap.core.work import Work


@plain.saved("Source")
@dataclass(frozen=True)
class BankSpec:
    """A whole bank, as it is extracted. Choosing channels and measures only selects its columns."""

    bank: str
    size: int
    normalise_level: bool = True
    outside: Bank | None = None
    """The bank itself, if the user brought it."""


class Measure(NamedTuple):
    title: str
    definition: str
    columns: int = 1
    """In each channel."""


class Shape(NamedTuple):
    channels: int
    columns: int
    """In each channel."""
    planes: int = 1
    """2 where a clip's pooled features are followed by those against its own gender's train clips."""


class Axis(NamedTuple):
    """What a curve is drawn over. With `edges` it is a PMF, and is drawn as a density."""

    title: str
    centres: Floats
    quantity: str
    edges: Floats | None = None
    logarithmic: bool = False

    @classmethod
    def between(cls, title: str, edges: Floats, *, logarithmic: bool = False) -> Axis:
        return cls(title, (edges[1:] + edges[:-1]) / 2, "Density", edges, logarithmic)


def pmfs_between(edges: Floats, values: Floats) -> Floats:
    """(columns, bins) of (frames, columns). The outermost bins also take whatever lies beyond."""
    return np.array([np.histogram(np.clip(column, edges[0], edges[-1]), edges)[0] / len(column) for column in values.T])


class ClipReader(ABC):
    """Clips in, rows of numbers out: a fitted bank, or the part of a scorer that listens. Each is a saved dataclass."""

    needs_audio: ClassVar[bool] = True
    """False for one that can only `look_up` a corpus's clips, and so cannot take a new recording."""
    stops_early: ClassVar[bool] = False
    """True where channels cost so much that only those which are needed should ever be read."""
    portable: ClassVar[bool] = False
    """True for one that is small enough to send to other processes with every batch of clips."""

    @property
    @abstractmethod
    def shape(self) -> Shape: ...

    @abstractmethod
    def read(self, clips: Sequence[Clip], channels: range) -> Floats:
        """(clips, planes, columns) for channels that `span` gave. No clip's row depends on the others."""

    def read_up_to(self, clips: Sequence[Clip], chosen: Sequence[int] | None) -> Floats:
        """From the first channel to the last of those chosen, which count from 1, so that columns keep their places."""
        return self.read(clips, self.span(range(max(chosen or [1]))))

    def look_up(self, ids: Sequence[str]) -> Floats:
        """(clips, planes, columns) of one that needs no audio; NaN for a clip that it lacks."""
        return self.read([Clip(np.empty(0, np.float32), id=name) for name in ids], self.span(range(1)))

    def span(self, wanted: range) -> range:
        """The channels, from 0, that must be read to get those wanted."""
        return range(self.shape.channels)

    def fingerprint(self) -> str:
        """Changes whenever the rows would."""
        return cache.digest_of_saved(self)


class Bank(ABC):
    title: str
    about: str
    size: int
    """The number of channels, or its default if the bank is `resizable`."""
    channel_word = "channel"
    measures: Mapping[str, Measure]
    about_measures: str
    axis: Axis | None = None
    """Of its `profiles`, if it has a picture of its own."""
    resizable = False
    hears_level = False
    learns = False
    """Whether its fit reads the train clips."""
    seeded = False
    """Whether its fit depends on the seed."""

    @abstractmethod
    def channels(self, size: int) -> list[str]:
        """A label for each."""

    @abstractmethod
    def fit(self, corpus: Corpus, spec: BankSpec, work: Work, seed: int = 0) -> ClipReader:
        """On the train split. Raises SpoofmapError, saying what to install, if the bank lacks something."""

    def fit_along(
        self, corpus: Corpus, spec: BankSpec, others: Sequence[BankSpec], work: Work, seed: int = 0
    ) -> Mapping[BankSpec, ClipReader]:
        """`fit`, and in the same pass over the clips those of `others` that can share it."""
        return {spec: self.fit(corpus, spec, work, seed)}

    def profiles(self, clip: Clip, spec: BankSpec) -> Floats:
        """(channels, points of `axis`): a picture of what each channel finds in a clip."""
        return np.empty((spec.size, 0))

    def class_profiles(self, fitted: ClipReader, gender: str) -> dict[str, Floats] | None:
        """The two classes' `profiles`, if the fitted bank holds them."""
        return None

    def between(self, first: Floats, second: Floats) -> dict[str, float]:
        """Each measure between two profiles, if its measures are distances."""
        return {}

    def taps(self, size: int) -> Floats | None:
        """(channels, taps), if the channels are filters."""
        return None

    def sound(self, clip: Clip, spec: BankSpec, channel: int) -> Samples | None:
        """What a channel, counted from 1, hears, if that is a sound."""
        return None
