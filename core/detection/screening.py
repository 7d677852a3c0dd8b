"""Recordings without labels before a detector: each one's verdict and place, as `score` would give them."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from spoofmap.core.corpus import Corpus
from spoofmap.core.detection.batch import Outcome, judge_in_batches
from spoofmap.core.detection.detector import Detector
from spoofmap.core.detection.judgement import Judgement
from spoofmap.core.detection.verdict_files import verdict_table
from spoofmap.core.errors import AudioError, SpoofmapError
from spoofmap.core.support import Floats, cache
from spoofmap.core.work import Work


@dataclass(frozen=True, eq=False)
class Screening:
    corpus: Corpus
    detector: Detector
    gender: str
    judgements: dict[int, Judgement]
    """By row of the corpus."""
    left_out: dict[int, str]

    @classmethod
    def of(cls, corpus: Corpus, detector: Detector, gender: str, work: Work) -> Screening:
        key = cache.digest("screening", gender, cache.digest_of_saved(detector))
        stamps = cache.stamps(corpus.clips.file).tolist()
        stored = {stamp: judgement for chunk in cache.chunks(key) for stamp, judgement in chunk.items()}
        outcomes: dict[int, Outcome] = {row: stored[stamp] for row, stamp in enumerate(stamps) if stamp in stored}
        lacking = [row for row in range(len(stamps)) if row not in outcomes]
        for batch in judge_in_batches(detector, [Path(corpus.clips.file[row]) for row in lacking], gender, work):
            found = {lacking[position]: outcome for position, outcome in batch.items()}
            cache.add_chunk(key, {stamps[row]: each for row, each in found.items() if isinstance(each, Judgement)})
            outcomes |= found
        judgements = {row: each for row, each in sorted(outcomes.items()) if isinstance(each, Judgement)}
        left_out = {row: each.cause for row, each in outcomes.items() if isinstance(each, AudioError)}
        if not judgements:
            raise SpoofmapError(f"No recording of {corpus.name} can be read: {corpus.clips.path[0]} {left_out[0]}")
        return cls(corpus, detector, gender, judgements, left_out)

    @property
    def coordinates(self) -> Floats:
        return np.array([judgement.coordinates for judgement in self.judgements.values()])

    def table(self) -> pd.DataFrame:
        """Indexed by row of the corpus, with the lowest score first."""
        paths = self.corpus.clips.path[list(self.judgements)]
        table = verdict_table(zip(paths, self.judgements.values(), strict=True)).set_axis(paths.index)
        return table.drop(columns="error").sort_values("score", kind="stable")

    def feature_table(self) -> pd.DataFrame:
        """`path`, the features, the coordinates, the score and the verdict."""
        rows = list(self.judgements)
        features = np.array([judgement.measured for judgement in self.judgements.values()])
        places = pd.DataFrame(self.coordinates, rows).rename(columns=lambda k: f"coordinate_{k + 1}")
        parts = pd.DataFrame(features, rows, self.detector.settings.feature_names), places
        return pd.concat([self.corpus.clips.path[rows], *parts, self.table()[["score", "verdict"]]], axis=1)
