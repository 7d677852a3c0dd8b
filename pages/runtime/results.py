"""What a running dashboard holds in memory for all its visitors. No recording of theirs is ever here."""

import time
from collections.abc import Callable, Hashable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from spoofmap.core.corpus import Corpus, open_recordings
from spoofmap.core.detection import (
    AppliedModel,
    Detector,
    Evaluation,
    MappedClips,
    PlacedClips,
    Study,
    demo_detector,
    train,
)
from spoofmap.core.features import Features, Key
from spoofmap.core.support import cache
from spoofmap.core.work import Progress, Work
from spoofmap.pages.runtime.jobs import Job, Jobs, StoppedError

_Opening = tuple[Path | str, str | None, tuple[Path, ...] | None]
IDLE_SECONDS = 20 * 60
# Looking for changed files may take this share of the time: at once on the demo, every minute or so on ASVspoof.
_CHECKING_SHARE = 0.02
_UNNOTICED_SECONDS = 0.15


@dataclass
class _Edition:
    corpus: Corpus
    version: str
    cost: float
    checked: float
    asked: float
    check: Job[Corpus] | None = None


class _Extraction(NamedTuple):
    corpus: Corpus
    detector: Detector | None
    seeds: tuple[tuple[Key, int], ...]
    """What is extracted in one pass, each with its seed."""


class SharedResults:
    """Results under a loaded detector are keyed by that very object, which only its own visitor holds."""

    def __init__(self) -> None:
        self._editions: dict[_Opening, _Edition] = {}
        self._banks = Jobs(keep=16)
        self._results = Jobs(keep=48)

    def open(
        self, source: Path | str, *, bonafide_label: str | None = None, roots: tuple[Path, ...] | None = None
    ) -> Corpus:
        """The same object for as long as the labels and audio stay the same, so that it can key results."""
        key, now = (source, bonafide_label, roots), time.monotonic()
        known = self._editions.get(key)
        if known is None or (known.check and known.check.failed):
            return self._look(key)
        known.asked = now
        if now < known.checked + known.cost / _CHECKING_SHARE:
            return known.corpus
        if known.cost < _UNNOTICED_SECONDS:
            return self._look(key)
        # No click waits for a hundred thousand files. A change shows at the click after this one.
        known.check = known.check or Job(lambda _: self._look(key))
        return known.corpus

    def _look(self, key: _Opening) -> Corpus:
        (source, bonafide_label, roots), started = key, time.monotonic()
        corpus = open_recordings(source, bonafide_label=bonafide_label, roots=roots)
        version = cache.digest(pd.util.hash_pandas_object(corpus.clips).to_numpy(), cache.stamps(corpus.clips.file))
        known = self._editions.get(key)
        corpus = known.corpus if known and known.version == version else corpus
        self._editions[key] = _Edition(corpus, version, time.monotonic() - started, started, started)
        return corpus

    def let_go(self, idle_seconds: float = IDLE_SECONDS) -> None:
        """Of all that nobody has asked for in that time. The cache on disk brings it back."""
        before = time.monotonic() - idle_seconds
        self._results.forget(before)
        self._editions = {key: edition for key, edition in self._editions.copy().items() if edition.asked >= before}
        # Banks are asked for only when the sidebar changes, so they stay for as long as their corpus is in use.
        in_use = [edition.corpus for edition in self._editions.values()]
        self._banks.forget(before, unless=lambda name: name.corpus in in_use)

    def run[T](self, key: Hashable, work: Callable[[Work], T]) -> Job[T]:
        """Any other long work on corpora, shared in the same way."""
        return self._results.start(key, lambda progress: work(Work(progress=progress)))

    def has(self, key: Hashable) -> bool:
        return self._results.has(key)

    def features(self, study: Study, progress: Progress) -> Features:
        """Banks are kept one by one, so that any choice is at hand; those that are lacking share one pass."""

        def name(*keys: Key) -> _Extraction:
            return _Extraction(study.corpus, study.detector, tuple((key, study.settings.seed_of(key)) for key in keys))

        def start(*keys: Key) -> Job[Features]:
            return self._banks.start(name(*keys), lambda report: study.extract(Work(progress=report), keys))

        lacking = [key for key in study.settings.keys if not self._banks.has(name(key))]

        def job_for(key: Key) -> Job[Features]:
            if key in lacking and len(lacking) > 1:
                return self._banks.start(name(key), lambda report: start(*lacking).result(report))
            return start(key)

        jobs = {key: job_for(key) for key in study.settings.keys}
        try:
            return Features.joined({key: job.result(progress) for key, job in jobs.items()})
        except StoppedError:
            for job in jobs.values():
                job.stop()
            raise

    def applied(self, study: Study) -> Job[AppliedModel]:
        def work(progress: Progress) -> AppliedModel:
            features = self.features(study, progress)
            progress("Fitting the map", 0, 0)
            return study.analyse(features)

        return self._results.start(("applied", replace(study, split=None)), work)

    def placed(self, study: Study) -> Job[PlacedClips]:
        return self._results.start(("placed", study), lambda report: study.placed(self.applied(study).result(report)))

    def mapped(self, study: Study) -> Job[MappedClips]:
        def work(progress: Progress) -> MappedClips:
            placed = self.placed(study).result(progress)
            progress("Scoring", 0, 0)
            return placed.scored()

        return self._results.start(("mapped", study), work)

    def evaluation(self, study: Study, *, by_gender: bool = False) -> Job[Evaluation]:
        def work(progress: Progress) -> Evaluation:
            features = self.features(study, progress)
            progress("Scoring every split", 0, 0)
            return study.evaluate_by_gender(features) if by_gender else study.evaluate(features)

        return self._results.start(("evaluation", replace(study, split=None), by_gender), work)

    def detector(self, study: Study) -> Job[Detector]:
        """The detector behind the study's map."""

        def work(progress: Progress) -> Detector:
            return study.detector or Detector.of([self.applied(study).result(progress)], Work(progress=progress))

        return self._results.start(("detector", replace(study, split=None)), work)

    def judge(self, study: Study) -> Job[Detector]:
        """What gives a recording its verdict. A model of a demo's own is too narrow for anybody else's speech."""
        if study.corpus.is_demo and not (study.detector or study.settings.system):
            return self.run("demo detector", lambda _: demo_detector())
        return self.detector(study)

    def whole_detector(self, study: Study) -> Job[Detector]:
        """With a model for every gender, as `spoofmap train` saves it."""
        return self.run(
            ("whole detector", study.whole), lambda work: study.detector or train(study.corpus, study.settings, work)
        )
