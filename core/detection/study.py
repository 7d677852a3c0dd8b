"""A corpus, settings, a gender and a split: all that a page or a command is asked about."""

import shlex
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from spoofmap.core.corpus import GENDERS, POOLED, Corpus, open_corpus
from spoofmap.core.detection.applied import AppliedModel, analyse, analyse_genders, model_gender
from spoofmap.core.detection.detector import Detector
from spoofmap.core.detection.evaluation import Evaluation
from spoofmap.core.detection.mapped import MappedClips, PlacedClips
from spoofmap.core.detection.options import to_options
from spoofmap.core.detection.presets import preset
from spoofmap.core.detection.saving import demo_detector
from spoofmap.core.detection.screening import Screening
from spoofmap.core.detection.settings import Settings
from spoofmap.core.errors import SpoofmapError, require_type
from spoofmap.core.features import BankSpec, ClipReader, Features, Key, extract, fit_banks
from spoofmap.core.features.sampling import sample_classes
from spoofmap.core.forge import ATTACKS
from spoofmap.core.support import Ints, cache
from spoofmap.core.support.demo import TRAINED
from spoofmap.core.work import Work

PREVIEW_CLIPS = 180


@dataclass(frozen=True)
class Study:
    """With a `detector`, its settings and models are used and nothing is fitted."""

    corpus: Corpus
    settings: Settings
    gender: str = POOLED
    split: str | None = None
    """None for all."""
    detector: Detector | None = None

    def __post_init__(self) -> None:
        require_type(self.corpus, Corpus, "The corpus", "what open_corpus gives")
        require_type(self.settings, Settings, "The settings", "Settings, such as preset('robust')")

    @property
    def whole(self) -> Study:
        return replace(self, gender=POOLED, split=None)

    @property
    def seen(self) -> frozenset[str] | None:
        """A loaded detector's train attacks. Another corpus's A01 need not be this one's; forge's names are fixed."""
        if self.settings.scorer.verbatim:
            return frozenset(self.corpus.clips.attack.unique())  # Nobody has said what it never saw.
        if self.detector is None:
            return None
        own = self.detector.trained_on == self.corpus.name
        return frozenset(name for name in self.detector.seen if own or name in ATTACKS)

    def require_labels(self) -> None:
        if not self.corpus.labelled:
            raise SpoofmapError(
                f"{self.corpus.name} has no labels, so it has no error rates, only verdicts on the map."
            )

    def screen(self, work: Work) -> Screening:
        """The verdict on every recording, by default the shipped detector's."""
        return Screening.of(self.corpus, self.detector or demo_detector(), self.gender, work)

    def extract(self, work: Work, keys: Sequence[Key] | None = None) -> Features:
        """What the settings need; or, given `keys`, those whole banks, so that any choice among them is at hand."""
        self.require_labels()
        settings, corpus = self.settings, self.corpus
        wanted = keys or settings.keys
        unseeded = [key for key in wanted if not settings.seed_of(key)]
        ready = dict(self.detector.readers if self.detector else _shipped_readers(corpus, unseeded))
        for key in wanted:
            if key not in ready and not isinstance(key, BankSpec):
                ready[key] = settings.scorer.listeners[key](corpus, work, settings.seed)
        specs = [key for key in wanted if key not in ready and isinstance(key, BankSpec)]
        ready.update(fit_banks(corpus, specs, work, settings.seed).items())
        readers = {key: ready[key] for key in wanted}
        return extract(corpus, readers, work, None if keys else settings.channels)

    def analyse(self, features: Features) -> AppliedModel:
        """One map, for the study's gender."""
        if self.detector:
            return AppliedModel(features, self.gender, self.detector.model(self.gender))
        return analyse(features, self.settings, self.gender)

    def placed(self, applied: AppliedModel) -> PlacedClips:
        return PlacedClips.of(applied, self.split, self.seen)

    def mapped(self, applied: AppliedModel) -> MappedClips:
        return self.placed(applied).scored()

    def preview(self, work: Work) -> MappedClips:
        """A sample of the clips in view under the shipped detector, which takes seconds on any corpus."""
        clips, detector = self.corpus.clips.iloc[self.rows()], demo_detector()
        sample = clips.iloc[sample_classes(clips, each=max(PREVIEW_CLIPS // max(clips.attack.nunique(), 1), 1))]
        sample = sample.sample(min(len(sample), PREVIEW_CLIPS), random_state=0).reset_index(drop=True)
        study = Study(replace(self.corpus, clips=sample), detector.settings, self.gender, self.split, detector)
        return study.mapped(study.analyse(study.extract(work)))

    def rows(self) -> Ints:
        """The clips of its gender and split, whether or not they can be scored."""
        clips, chosen = self.corpus.clips, np.ones(len(self.corpus.clips), bool)
        if self.split:
            chosen &= (clips.split == self.split).to_numpy(bool)
        if self.gender != POOLED:
            chosen &= (clips.gender == self.gender).to_numpy(bool)
        return np.flatnonzero(chosen)

    def evaluate(self, features: Features) -> Evaluation:
        """Every split under the model of the study's map, so that all its figures agree with that map's."""
        result = Evaluation.of([self.analyse(features)], seen=self.seen)
        if self.gender == POOLED and self.settings.by_gender:
            return replace(result, own_models=self.evaluate_by_gender(features))
        return result

    def evaluate_by_gender(self, features: Features) -> Evaluation:
        """As in the paper: every clip under its own gender's model, whatever the study's gender."""
        models = self.detector.models if self.detector else None
        return Evaluation.of(analyse_genders(features, self.settings, models), seen=self.seen)

    def command(self, name: str, *extra: str) -> str:
        """The command line that works on the same clips with the same settings."""
        corpus = [self.corpus.name if self.corpus.is_demo else str(self.corpus.source)]
        corpus += ["--bonafide-label", self.corpus.bonafide_label] if self.corpus.bonafide_label else []
        extra = ("--gender", self.gender, "--split", self.split or "all", *extra)
        settings = to_options(self.settings).words() if self.corpus.labelled else []
        settings = ["--model", "detector.spoofmap"] if self.detector else settings
        if parts := self.settings.outside:
            settings += [word for words in dict.fromkeys(part.words for part in parts) for word in words]
            settings += [] if self.detector else ["--set", f"classifier={self.settings.classifier}"]
        return shlex.join(["spoofmap", name, *corpus, *settings, *extra])


def default_split(corpus: Corpus, system: Settings | Detector | None = None) -> str | None:
    """Eval, or None for all clips."""
    return "eval" if (corpus.clips.split == "eval").any() and not _splits_are_idle(corpus, system) else None


def to_score(corpus: Corpus, system: Settings | Detector) -> Study:
    """Without splits that mean nothing to the system."""
    corpus = corpus.as_one_split() if _splits_are_idle(corpus, system) else corpus
    if isinstance(system, Detector):
        return Study(corpus, system.settings, split=default_split(corpus), detector=system)
    return Study(corpus, system, split=default_split(corpus))


def _splits_are_idle(corpus: Corpus, system: Settings | Detector | None) -> bool:
    """Those that were made up are, for what was trained elsewhere."""
    if isinstance(system, Detector):
        return corpus.made_splits and system.trained_on != corpus.name
    return bool(corpus.made_splits and system and system.scorer.verbatim)


def evaluate(
    corpus: Corpus | Path | str, system: Settings | Detector | str | None = None, work: Work | None = None
) -> Evaluation:
    """Score every split: with a trained detector, or with settings or a preset that are first fitted on this corpus."""
    study = to_score(_opened(corpus), system if isinstance(system, Detector) else _settings(system))
    return study.evaluate_by_gender(study.extract(work or Work()))


def _opened(corpus: Corpus | Path | str) -> Corpus:
    return corpus if isinstance(corpus, Corpus) else open_corpus(corpus)


def _settings(given: Settings | str | None) -> Settings:
    require_type(given, Settings | str | None, "The settings", "Settings, or the name of a preset")
    return given if isinstance(given, Settings) else preset(given) if given else preset()


def train(corpus: Corpus | Path | str, settings: Settings | str | None = None, work: Work | None = None) -> Detector:
    """Fit on the train split, and set the calibration and threshold on dev. The eval split is never read."""
    corpus = _opened(corpus)
    study = Study(corpus, _settings(settings))
    for shipped in _shipped(corpus, study.settings.keys):
        if shipped.settings == study.settings:
            return shipped
    fitting = replace(corpus, clips=corpus.clips[corpus.clips.split != "eval"].reset_index(drop=True))
    features = replace(study, corpus=fitting).extract(work or Work())
    genders = dict.fromkeys(model_gender(features, study.settings, gender) for gender in (POOLED, *GENDERS))
    return Detector.of([analyse(features, study.settings, gender) for gender in genders], work)


def contents(corpus: Corpus) -> str:
    """A digest of train and dev that, unlike a cache key, stays the same when the files are copied elsewhere."""
    clips = corpus.clips[corpus.clips.split != "eval"]
    sizes = [Path(file).stat().st_size if Path(file).is_file() else 0 for file in clips.file]
    return cache.content_digest(clips.path.tolist(), clips.attack.tolist(), clips.split.tolist(), sizes)


def _shipped(corpus: Corpus, keys: Sequence[Key]) -> list[Detector]:
    """The demos come ready trained, so that the first map of every preset takes seconds."""
    files = TRAINED[corpus.name] if corpus.is_demo else {}
    found = [demo_detector(file) for name, file in files.items() if set(keys) & set(preset(name).keys)]
    return [detector for detector in found if detector.stands_for == contents(corpus)]


def _shipped_readers(corpus: Corpus, keys: Sequence[Key]) -> dict[Key, ClipReader]:
    return {key: each.readers[key] for each in _shipped(corpus, keys) for key in each.readers if key in keys}
