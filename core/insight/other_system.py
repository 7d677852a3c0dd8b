"""Another system's scores on a corpus, ready for tables, for colouring the map and for listening to its mistakes."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from spoofmap.core.corpus import BONAFIDE
from spoofmap.core.detection import Evaluation, Study, worst_mistakes
from spoofmap.core.detection.mapped import outcomes
from spoofmap.core.metrics.eer import eer_threshold
from spoofmap.core.scores.join import join_scores
from spoofmap.core.scores.read import ScoreFile

_SCORE, _RIGHT = "other system's score", "other system right or wrong"


@dataclass(frozen=True, eq=False)
class OtherSystem:
    name: str
    evaluation: Evaluation
    """Of the study's gender and split. A score file carries no threshold, so it is the one that gives their EER."""
    notes: tuple[str, ...]

    @classmethod
    def of(cls, study: Study, file: ScoreFile) -> OtherSystem:
        joined = join_scores(study.corpus, file)
        whole = Evaluation(study.corpus, joined.scores, np.zeros(len(joined.scores)), {}, frozenset())
        rows = np.intersect1d(whole.rows(), study.rows())
        scores, real = np.full(len(whole.scores), np.nan), (study.corpus.clips.label == BONAFIDE).to_numpy()[rows]
        scores[rows] = shown = whole.scores[rows]
        threshold = eer_threshold(shown[real], shown[~real]) if 0 < real.sum() < len(rows) else 0.0
        return cls(
            file.table.name, replace(whole, scores=scores, thresholds=whole.thresholds + threshold), joined.notes
        )

    @property
    def colourings(self) -> dict[str, pd.Series[Any]]:
        """Its score and whether it is right, for each clip of the corpus."""
        result = self.evaluation
        right = outcomes(result.corpus.clips, result.scores, result.thresholds[0])
        return {_SCORE: pd.Series(result.scores, name=_SCORE), _RIGHT: right.rename(_RIGHT)}

    def mistakes(self, count: int) -> pd.DataFrame:
        result = self.evaluation
        return worst_mistakes(
            result.corpus.clips.assign(score=result.scores), result.scores, result.thresholds[0], count
        )
