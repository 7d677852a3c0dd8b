"""A trained detector: all that is needed to score a recording and to place it on the map."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from spoofmap.core import audio
from spoofmap.core.audio.decoding import Coding, Stream
from spoofmap.core.audio.reading import Array, Limits, Source, name_of, read
from spoofmap.core.corpus import BONAFIDE, GENDERS, POOLED, SPOOF, UNKNOWN, seen_attacks
from spoofmap.core.detection.applied import AppliedModel
from spoofmap.core.detection.familiarity import Familiarity, fit_familiarity
from spoofmap.core.detection.judgement import UNFAMILIAR, Judgement, Span, Verdict, clock_time
from spoofmap.core.detection.model import GenderModel, select
from spoofmap.core.detection.scorers.scorer import Case, Why
from spoofmap.core.detection.settings import Settings
from spoofmap.core.detection.spans import conclude
from spoofmap.core.detection.windows import Walk, walk
from spoofmap.core.errors import AudioError, require_choice
from spoofmap.core.features import Clip, ClipReader, Key
from spoofmap.core.features.extraction import NOT_FINITE
from spoofmap.core.features.quality import Quality, quality_of
from spoofmap.core.features.sampling import sample_classes
from spoofmap.core.support import Floats, Ints, Samples, saved
from spoofmap.core.work import Work

_ONLY_ROW = np.zeros(1, int)
_REACH_CLIPS_PER_CLASS = 200
_SURPRISE_OF_CLIPPING = 5
"""Hard clipping moves formants, and can make a real voice look this much like a voice changer's."""


@saved("Detector")
@dataclass(frozen=True, eq=False)
class Detector:
    settings: Settings
    readers: dict[Key, ClipReader]
    models: dict[str, GenderModel]
    """By gender, or `pooled`."""
    reach: dict[str, float]
    """For each model, how far from the map's clips the corpus's held-out clips lie at most."""
    familiarity: Familiarity
    trained_on: str
    seen: tuple[str, ...]
    """The attacks in its training."""
    left_out: int
    """How many of its corpus's clips could not be used."""
    stands_for: str = ""
    """For the shipped one, the `contents` of the demo that it was trained on."""

    @classmethod
    def of(cls, all_applied: Sequence[AppliedModel], work: Work | None = None) -> Detector:
        """The detector behind models that were fitted on one corpus with the same settings."""
        features, settings = all_applied[0].features, all_applied[0].settings
        return cls(
            settings,
            {key: features.readers[key] for key in settings.keys},
            {applied.map.gender: applied.model for applied in all_applied},
            {applied.map.gender: _reach(applied) for applied in all_applied},
            fit_familiarity(features.corpus, work or Work()) if settings.takes_audio else Familiarity(-np.inf, np.inf),
            features.corpus.name,
            tuple(sorted(seen_attacks(features.corpus))),
            len(features.left_out),
        )

    @property
    def scope(self) -> str:
        return f"The detector looked for {self.settings.scorer.looks_for}. A spoof that leaves no such trace passes."

    def why(self, samples: Samples) -> Why | None:
        """The scorer's own evidence, if it has any."""
        return self.settings.scorer.why(Clip(samples), self.readers)

    def model(self, gender: str = UNKNOWN) -> GenderModel:
        return self.models.get(gender) or self.models.get(POOLED) or next(iter(self.models.values()))

    def judge(
        self,
        recording: Source | Array | Samples,
        gender: str = UNKNOWN,
        *,
        rate: int = audio.RATE,
        name: str | None = None,
        work: Work | None = None,
    ) -> Judgement:
        """Judge a recording of up to two hours: all of it, and each channel that has its own speech.

        Args:
            recording: A path, a file's bytes, or samples shaped (frames,) or (frames, channels).
            gender: `female` or `male`, for a detector that has a model for each.
            rate: The sample rate of an array, in Hz.
            name: For error messages. Bytes without a header need one that ends as `.ulaw` does.
            work: How many cores to use, and who hears of the progress.

        Example:
            >>> spoofmap.load().judge(numpy.random.default_rng(0).normal(size=8000), rate=8000).verdict
            'unfamiliar'
        """
        require_choice(gender, (*GENDERS, UNKNOWN, POOLED), "gender")
        self.settings.require_audio()
        source = Array(recording, rate) if isinstance(recording, np.ndarray) else recording
        name = name or name_of(source)

        def walk_through(stream: Stream) -> Walk:
            return walk(stream, partial(self._judge_stretch, self.model(gender), stream.coding), work or Work())

        judgement = conclude(read(source, name, Limits(audio.MAX_STREAMED_SECONDS), walk_through))
        if judgement is None:
            raise AudioError(name, "is silent, but for a few clicks.")
        return judgement

    def place(self, samples: Samples, gender: str = UNKNOWN) -> Floats:
        """Where mono samples at 16 kHz lie on the map, in one piece."""
        return self._judge_stretch(self.model(gender), Coding(), samples, Span(1, 0, 0, 0)).coordinates

    def verdict(self, model: GenderModel, case: Case, quality: Quality, coding: Coding) -> Verdict:
        scorer = self.settings.scorer
        reason = self.familiarity.objection(quality, hears_telephone=scorer.hears_telephone(self.readers))
        doubt = scorer.doubt(case)
        if not (reason or doubt or case.score > case.threshold):
            surprise = float(scorer.surprise(case)) * model.odds_per_unit
            if surprise > _SURPRISE_OF_CLIPPING or not self.familiarity.is_clipped(quality):
                return Verdict(SPOOF, resembles=scorer.resembles(case), surprise=surprise)
        reason = reason or self.familiarity.blindness(quality, coding) or doubt
        return Verdict(UNFAMILIAR if reason else BONAFIDE, reason)

    def _judge_stretch(self, model: GenderModel, coding: Coding, samples: Samples, stretch: Span) -> Judgement:
        clip = Clip(samples, model.map.gender)
        values = {
            key: reader.read_up_to([clip], self.settings.channels.get(key)).astype(np.float32)
            for key, reader in self.readers.items()
        }
        if not all(np.isfinite(rows).all() for rows in values.values()):
            raise AudioError(f"The stretch at {clock_time(stretch.start)} of a recording", NOT_FINITE)
        measured = select(values, self.settings.feature_columns, model.map.gender, _ONLY_ROW)
        features = model.map.scaler.apply(measured)
        coordinates = model.map.nystrom.place(features)
        score = float(model.score(model.map.classifier_input(values, _ONLY_ROW, lambda _: coordinates))[0])
        distance = float(model.map.nystrom.distance(features)[0]) / self.reach[model.map.gender]

        case = Case({key: rows[0, 0] for key, rows in values.items()}, self.readers, score, model.threshold, distance)
        quality, stretch = clip.once(quality_of), stretch._replace(score=score)
        verdict = self.verdict(model, case, quality, coding)
        place = coordinates[0], distance, features[0], measured[0]
        margin = (score - model.threshold) * model.odds_per_unit
        return Judgement(score, model.threshold, *verdict, *place, stretch, margin, quality.narrow)


def _reach(applied: AppliedModel) -> float:
    rows: Ints = applied.features.rows(applied.map.gender, applied.model.tuned_on)
    rows = rows[sample_classes(applied.clips[["attack"]].iloc[rows], each=_REACH_CLIPS_PER_CLASS)]
    nystrom = applied.map.nystrom
    distances = nystrom.distance(applied.map.features(applied.features.values, rows))
    # Without a dev split these clips are the map's own, at distance zero; the cloud's radius stands in.
    return max(float(distances.max(initial=0)), nystrom.radius, 1e-9)
