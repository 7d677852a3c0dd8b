"""The paper's features: how much farther a clip's PMFs lie from the spoof PMFs than from the bona fide ones."""

import time
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from types import MappingProxyType
from typing import cast

import numpy as np

from spoofmap.core import audio
from spoofmap.core.corpus import BONAFIDE, GENDERS, POOLED, SPOOF, Corpus
from spoofmap.core.dsp.filtering import convolve
from spoofmap.core.errors import AudioError
from spoofmap.core.features.bank import Axis, Bank, BankSpec, ClipReader, Measure, Shape
from spoofmap.core.features.clip import Clip
from spoofmap.core.features.filters import FILTER_BANKS, TAPS
from spoofmap.core.features.measures import FORMULAS, Reference, compare, distances
from spoofmap.core.features.pmf import BINS, Histograms, block_spectra, count_amplitudes
from spoofmap.core.features.sampling import lacking_class
from spoofmap.core.support import Floats, Samples, Spectra, cache, saved
from spoofmap.core.work import Work

_CHECKPOINT_SECONDS = 10
# Whole 16-bit levels, single ones near zero and ever more outwards, so that one grid suits loud and faint channels.
_OUTWARDS = np.unique(np.rint(np.geomspace(1, BINS // 2, 64))).astype(int)
_DRAWN_EDGES = np.concatenate([1 - _OUTWARDS[::-1], _OUTWARDS])

Group = tuple[str, str]
"""A gender and a label."""


class PmfBank(Bank):
    measures = MappingProxyType({name: Measure(*words) for name, words in FORMULAS.items()})
    about_measures = "A feature is a clip's distance to the spoofs' PMF less its distance to real speech's."
    axis = Axis.between("Amplitude, of full scale", (_DRAWN_EDGES - 0.5) / (BINS // 2), logarithmic=True)
    hears_level = learns = True

    def __init__(self, filters: str, title: str, about: str, size: int = 10) -> None:
        self._filters, self.title, self.about = FILTER_BANKS[filters], title, about
        self.size, self.resizable = size, size > 1

    def channels(self, size: int) -> list[str]:
        return [f"{abs(centre):.0f} Hz" for centre in self._filters.centres(size)] if self.resizable else ["unfiltered"]

    def fit(self, corpus: Corpus, spec: BankSpec, work: Work, seed: int = 0) -> "ClassPmfs":
        return _fit(corpus, spec, work)

    def profiles(self, clip: Clip, spec: BankSpec) -> Floats:
        return _coarse(histograms(clip, spec))

    def class_profiles(self, fitted: ClipReader, gender: str) -> dict[str, Floats]:
        return {label: _coarse(counts) for label, counts in cast(ClassPmfs, fitted).counts[gender].items()}

    def between(self, first: Floats, second: Floats) -> dict[str, float]:
        return compare(first, second)

    def taps(self, size: int) -> Floats:
        return self._filters.taps(size)

    def sound(self, clip: Clip, spec: BankSpec, channel: int) -> Samples:
        return convolve(clip.samples, self.taps(spec.size)[channel - 1], delay=TAPS // 2)


def histograms(clip: Clip, spec: BankSpec, channels: range | None = None) -> Histograms:
    spectra = clip.once(_spectra, spec.normalise_level)
    return count_amplitudes(spectra, len(clip.samples), spec.bank, spec.size, channels)


def _spectra(clip: Clip, normalise_level: bool) -> Spectra:
    return block_spectra(audio.normalise_peak(clip.samples) if normalise_level else clip.samples)


def _coarse(counts: Histograms) -> Floats:
    summed = np.add.reduceat(counts.dense(), BINS // 2 + _DRAWN_EDGES[:-1], axis=1)
    return np.asarray(summed / np.maximum(summed.sum(axis=1, keepdims=True), 1))


@saved("ClassPmfs")
@dataclass(frozen=True, eq=False)
class ClassPmfs(ClipReader):
    """Amplitude counts of the train clips by label: `pooled`, and for each gender that has both labels."""

    spec: BankSpec
    counts: dict[str, dict[str, Histograms]]

    @cached_property
    def references(self) -> dict[str, dict[str, Reference]]:
        return {
            gender: {label: Reference.from_counts(counts.dense()) for label, counts in classes.items()}
            for gender, classes in self.counts.items()
        }

    @property
    def shape(self) -> Shape:
        return Shape(self.spec.size, len(FORMULAS), planes=2)

    def span(self, wanted: range) -> range:
        return wanted

    def read(self, clips: Sequence[Clip], channels: range) -> Floats:
        return np.array([self._features(clip, channels) for clip in clips])

    def _features(self, clip: Clip, channels: range) -> Floats:
        own = histograms(clip, self.spec, channels)

        def features(gender: str) -> Floats:
            spoof, bonafide = (self.references[gender][label].of(channels) for label in (SPOOF, BONAFIDE))
            return (distances(own, spoof) - distances(own, bonafide)).ravel()

        pooled = features(POOLED)
        return np.stack([pooled, features(clip.gender) if clip.gender in self.counts else pooled])


@dataclass
class _Count:
    """How far counting has got; stored now and then, so that a killed run goes on from there."""

    done: int = 0
    totals: dict[Group, Histograms] = field(default_factory=dict)
    unreadable: list[str] = field(default_factory=list)


def _fit(corpus: Corpus, spec: BankSpec, work: Work) -> ClassPmfs:
    train = corpus.clips[corpus.clips.split == "train"].sort_values(["gender", "label", "file"])
    clips = list(zip(train.file, train.gender, train.label, strict=True))
    key = cache.digest("class counts", spec, cache.stamps(train.file), clips)
    count: _Count | None = cache.recall(key)
    # A file can become readable with no change to its size or time, as when its permissions are mended.
    if count is None or any(map(_is_readable, count.unreadable)):
        count = _Count()
    if count.done < len(clips):
        _count_rest(count, clips, spec, work, key)

    counts: dict[str, dict[str, Histograms]] = {gender: {} for gender in (POOLED, *GENDERS)}
    for label in (BONAFIDE, SPOOF):
        parts = {gender: total for (gender, found), total in count.totals.items() if found == label}
        if not parts:
            raise lacking_class(corpus, label)
        counts[POOLED][label] = Histograms.from_dense(np.sum([part.dense() for part in parts.values()], axis=0))
        for gender in set(parts) & set(GENDERS):
            counts[gender][label] = parts[gender]
    return ClassPmfs(spec, {gender: classes for gender, classes in counts.items() if len(classes) == 2})


def _count_rest(count: _Count, clips: list[tuple[str, str, str]], spec: BankSpec, work: Work, key: str) -> None:
    totals = _tallies(spec) | {group: total.dense() for group, total in count.totals.items()}
    first, saved = count.done, time.monotonic()
    stage = f"Counting class PMFs ({spec.bank})"
    for done, (parts, unreadable) in work.batches(stage, partial(_count_batch, spec), clips[first:]):
        for group, part in parts.items():
            part.add_to(totals[group])
        count.done = first + done
        count.unreadable += unreadable
        if count.done == len(clips) or time.monotonic() - saved > _CHECKPOINT_SECONDS:
            count.totals = {group: Histograms.from_dense(total) for group, total in totals.items()}
            cache.store(key, count)
            saved = time.monotonic()


def _count_batch(spec: BankSpec, clips: Sequence[tuple[str, str, str]]) -> tuple[dict[Group, Histograms], list[str]]:
    totals = _tallies(spec)
    unreadable = []
    for file, gender, label in clips:
        try:
            own = histograms(Clip(audio.load(file)), spec)
        except AudioError:
            unreadable.append(file)
            continue
        own.add_to(totals[gender, label])
    return {group: Histograms.from_dense(total) for group, total in totals.items()}, unreadable


def _tallies(spec: BankSpec) -> defaultdict[Group, Floats]:
    return defaultdict(lambda: np.zeros((spec.size, BINS)))


def _is_readable(file: str) -> bool:
    try:
        audio.load(file)
    except AudioError:
        return False
    return True
