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
from spoofmap.core.features.measures import FORMULAS, References, compare, distances
from spoofmap.core.features.pmf import BINS, Histograms, block_spectra, count_amplitudes
from spoofmap.core.features.sampling import lacking_class
from spoofmap.core.support import Floats, Samples, Spectra, cache, saved
from spoofmap.core.work import Work

_CHECKPOINT_SECONDS = 10
# Whole 16-bit levels, single ones near zero and ever more outwards, so that one grid suits loud and faint channels.
_OUTWARDS = np.unique(np.rint(np.geomspace(1, BINS // 2, 64))).astype(int)
_DRAWN_EDGES = np.concatenate([1 - _OUTWARDS[::-1], _OUTWARDS])

type Group = tuple[str, str]
"""A gender and a label."""
_TrainClip = tuple[str, str, str]
"""A file, its gender and its label."""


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

    def fit(self, corpus: Corpus, spec: BankSpec, work: Work, seed: int = 0) -> ClassPmfs:
        return _fit(corpus, [spec], work)[spec]

    def fit_along(
        self, corpus: Corpus, spec: BankSpec, others: Sequence[BankSpec], work: Work, seed: int = 0
    ) -> dict[BankSpec, ClassPmfs]:
        return _fit(corpus, [spec, *(each for each in others if each.bank in FILTER_BANKS and not each.outside)], work)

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
    def references(self) -> References:
        """Spoof, then bona fide, for each gender in the order of `counts`."""
        classes = [each[label].dense() for each in self.counts.values() for label in (SPOOF, BONAFIDE)]
        return References.from_counts(np.array(classes))

    @property
    def shape(self) -> Shape:
        return Shape(self.spec.size, len(FORMULAS), planes=2)

    def span(self, wanted: range) -> range:
        return wanted

    def read(self, clips: Sequence[Clip], channels: range) -> Floats:
        return np.array([self._features(clip, channels) for clip in clips])

    def _features(self, clip: Clip, channels: range) -> Floats:
        genders = [POOLED, clip.gender] if clip.gender in GENDERS and clip.gender in self.counts else [POOLED]
        classes = np.array([2 * list(self.counts).index(gender) + label for gender in genders for label in (0, 1)])
        found = distances(histograms(clip, self.spec, channels), self.references, classes, channels.start)
        to_spoof, to_bonafide = found[::2], found[1::2]
        features = (to_spoof - to_bonafide).reshape(len(genders), -1)
        return np.stack([features[0], features[-1]])


@dataclass
class _Count:
    """How far counting has got; stored now and then, so that a killed run goes on from there."""

    done: int = 0
    totals: dict[Group, Histograms] = field(default_factory=dict)
    unreadable: list[str] = field(default_factory=list)


def _fit(corpus: Corpus, specs: Sequence[BankSpec], work: Work) -> dict[BankSpec, ClassPmfs]:
    train = corpus.clips[corpus.clips.split == "train"].sort_values(["gender", "label", "file"])
    clips, stamps = list(zip(train.file, train.gender, train.label, strict=True)), cache.stamps(train.file)
    keys = {spec: cache.digest("class counts", spec, stamps, clips) for spec in specs}
    counts = {spec: _recalled(key) for spec, key in keys.items()}
    for first in sorted({count.done for count in counts.values()} - {len(clips)}):
        _count_rest({spec: count for spec, count in counts.items() if count.done == first}, clips, first, work, keys)
    return {spec: ClassPmfs(spec, _by_gender(corpus, spec, count)) for spec, count in counts.items()}


def _recalled(key: str) -> _Count:
    count: _Count | None = cache.recall(key)
    # A file can become readable with no change to its size or time, as when its permissions are mended.
    return _Count() if count is None or any(map(_is_readable, count.unreadable)) else count


def _by_gender(corpus: Corpus, spec: BankSpec, count: _Count) -> dict[str, dict[str, Histograms]]:
    counts: dict[str, dict[str, Histograms]] = {gender: {} for gender in (POOLED, *GENDERS)}
    for label in (BONAFIDE, SPOOF):
        parts = {gender: total for (gender, found), total in count.totals.items() if found == label}
        if not parts:
            raise lacking_class(corpus, label)
        pooled = np.zeros((spec.size, BINS))
        for part in parts.values():
            part.add_to(pooled)
        counts[POOLED][label] = Histograms.from_dense(pooled)
        for gender in set(parts) & set(GENDERS):
            counts[gender][label] = parts[gender]
    return {gender: classes for gender, classes in counts.items() if len(classes) == 2}


def _count_rest(
    counts: dict[BankSpec, _Count], clips: list[_TrainClip], first: int, work: Work, keys: dict[BankSpec, str]
) -> None:
    totals = {
        spec: _tallies(spec) | {group: total.dense() for group, total in count.totals.items()}
        for spec, count in counts.items()
    }
    stage, saved = f"Counting class PMFs ({', '.join(spec.bank for spec in counts)})", time.monotonic()
    for done, (parts, unreadable) in work.batches(stage, partial(_count_batch, list(counts)), clips[first:]):
        for (spec, group), part in parts.items():
            part.add_to(totals[spec][group])
        for count in counts.values():
            count.done = first + done
            count.unreadable += unreadable
        if first + done == len(clips) or time.monotonic() - saved > _CHECKPOINT_SECONDS:
            for spec, count in counts.items():
                count.totals = {group: Histograms.from_dense(total) for group, total in totals[spec].items()}
                cache.store(keys[spec], count)
            saved = time.monotonic()


def _count_batch(
    specs: Sequence[BankSpec], clips: Sequence[_TrainClip]
) -> tuple[dict[tuple[BankSpec, Group], Histograms], list[str]]:
    totals = {spec: _tallies(spec) for spec in specs}
    unreadable = []
    for file, gender, label in clips:
        try:
            clip = Clip(audio.load(file))
        except AudioError:
            unreadable.append(file)
            continue
        for spec in specs:
            histograms(clip, spec).add_to(totals[spec][gender, label])
    parts = {(spec, group): Histograms.from_dense(total) for spec in specs for group, total in totals[spec].items()}
    return parts, unreadable


def _tallies(spec: BankSpec) -> defaultdict[Group, Floats]:
    return defaultdict(lambda: np.zeros((spec.size, BINS)))


def _is_readable(file: str) -> bool:
    try:
        audio.load(file)
    except AudioError:
        return False
    return True
