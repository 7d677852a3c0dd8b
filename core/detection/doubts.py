"""How many of a corpus's clips a detector would call unfamiliar, and why. Its error rates count them all the same."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from spoofmap.core import audio
from spoofmap.core.detection.applied import AppliedModel
from spoofmap.core.detection.detector import Detector
from spoofmap.core.detection.evaluation import Evaluation
from spoofmap.core.detection.scorers.scorer import Case
from spoofmap.core.features import extract
from spoofmap.core.features.quality import Quality, QualityMeter
from spoofmap.core.support import Ints, counted
from spoofmap.core.work import Work

MOST_CHECKED = 2000


@dataclass(frozen=True)
class Doubts:
    clips: int
    checked: int
    """All of those, or a seeded sample."""
    reasons: dict[str, int]
    """Among the clips that were checked, the commonest first."""
    narrow: int
    """How many of them are telephone speech."""

    @classmethod
    def of(cls, evaluation: Evaluation, detector: Detector | None, split: str | None, work: Work) -> Doubts | None:
        """Of the `detector` that gave the scores, or of the one that was fitted for them. None if it hears no audio."""
        if not evaluation.applied[0].settings.takes_audio:
            return None
        rows, detector = evaluation.rows(split), detector or Detector.of(evaluation.applied, work)
        sample = np.random.default_rng(0).permutation(rows)[:MOST_CHECKED]
        own = [(applied, np.intersect1d(sample, applied.rows())) for applied in evaluation.applied]
        found = [each for applied, some in own if len(some) for each in _check(applied, some, detector, work)]
        reasons = Counter(reason for reason, _ in found if reason)
        return cls(len(rows), len(found), dict(reasons.most_common()), sum(narrow for _, narrow in found))

    @property
    def unfamiliar(self) -> int:
        return sum(self.reasons.values())

    def summary(self) -> dict[str, object]:
        return {"clips": self.unfamiliar, "checked": self.checked, "reasons": self.reasons, "telephone": self.narrow}

    def sentences(self) -> list[str]:
        among = counted(self.checked, "clip") if self.checked == self.clips else f"a sample of {self.checked:,} clips"
        lines = [f"Unfamiliar: {self.unfamiliar:,} of {among}. They get no verdict, but count in the error rates."]
        lines += [f"{count:,}: {reason}" for reason, count in self.reasons.items()]
        return [*lines, f"Telephone speech: {self.narrow:,} of {among}."] if self.narrow else lines


def _check(applied: AppliedModel, rows: Ints, detector: Detector, work: Work) -> list[tuple[str, bool]]:
    features, fitted = applied.features.take(rows), applied.map
    measured = extract(features.corpus, {"quality": QualityMeter()}, work)
    distances = fitted.nystrom.distance(fitted.features(applied.features.values, rows)) / detector.reach[fitted.gender]
    scores, found = applied.scores(rows), []
    for at in np.flatnonzero(measured.usable):
        heard = {key: values[at, 0] for key, values in features.values.items()}
        case = Case(heard, detector.readers, scores[at], applied.model.threshold, distances[at])
        quality, coding = (
            Quality(*measured.values["quality"][at, 0].tolist()),
            audio.header(features.corpus.clips.file[at]).coding,
        )
        found.append((detector.verdict(applied.model, case, quality, coding).reason, quality.narrow))
    return found
