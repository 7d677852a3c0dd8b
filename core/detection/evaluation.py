"""Scores of a corpus, and the tables made from them. Rates are in percent."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from spoofmap.core.corpus import BONAFIDE, GENDERS, SPLITS, UNKNOWN, Corpus, seen_attacks
from spoofmap.core.detection.applied import AppliedModel
from spoofmap.core.errors import SpoofmapError, require_choice
from spoofmap.core.metrics import Asv, summary_by
from spoofmap.core.metrics.breakdown import ALL, breakdown, errors_at_eer_threshold
from spoofmap.core.scores.verifier import read_asv
from spoofmap.core.support import Floats, Ints, while_alive

TRAIN_FLATTERS = "Train figures flatter: those clips are inside the class PMFs and the classifier."


@dataclass(frozen=True, eq=False)
class Evaluation:
    corpus: Corpus
    scores: Floats
    """One for each clip of the corpus; NaN for a clip that was left out or not asked for."""
    thresholds: Floats
    """The threshold of the model that scored each clip."""
    left_out: dict[int, str]
    seen: frozenset[str]
    """The attacks that the detector was trained on."""
    own_models: Evaluation | None = None
    """Beside a pooled model's scores, those of each gender's own, which the paper's tables give for that gender."""
    applied: tuple[AppliedModel, ...] = ()
    """What gave the scores, unless they are another system's."""

    @classmethod
    def of(
        cls, all_applied: Sequence[AppliedModel], *, split: str | None = None, seen: frozenset[str] | None = None
    ) -> Evaluation:
        if not any(len(applied.rows()) for applied in all_applied):
            raise SpoofmapError("No clip could be scored: there is none, or none can be read. See `spoofmap corpus`.")
        features = all_applied[0].features
        scores, thresholds = np.full((2, len(features.usable)), np.nan)
        for applied in all_applied:
            rows = applied.rows(split)
            scores[rows], thresholds[rows] = applied.scores(rows), applied.model.threshold
        seen = frozenset(seen_attacks(features.corpus)) if seen is None else seen
        return cls(features.corpus, scores, thresholds, features.left_out, seen, applied=tuple(all_applied))

    def rows(self, split: str | None = None, gender: str | None = None, *, official: bool = True) -> Ints:
        """The scored clips; by default, only those that official figures count."""
        require_choice(split or SPLITS[0], SPLITS, "split")
        require_choice(gender or UNKNOWN, (*GENDERS, UNKNOWN), "gender")
        clips, chosen = self.corpus.clips, ~np.isnan(self.scores) & (self.corpus.official | (not official))
        for column, value in (("split", split), ("gender", gender)):
            chosen &= (clips[column] == value).to_numpy() if value else True
        return np.flatnonzero(chosen)

    def breakdown(self, by: str | None, split: str | None = None, gender: str | None = None) -> pd.DataFrame:
        """The EER with its interval for each value of a column; without a column, overall."""
        rows = self.rows(split, gender)
        return breakdown(self.corpus.clips.iloc[rows], self.scores[rows], by)

    def metrics(self, by: str | None, split: str | None = None, gender: str | None = None) -> pd.DataFrame:
        """`breakdown` with the costs; the t-DCF where the corpus has the split's speaker verification scores."""
        rows = self.rows(split, gender)
        return summary_by(self.corpus.clips.iloc[rows], self.scores[rows], by, asv=self.asv(split))

    def asv(self, split: str | None) -> Asv | None:
        return _asv(self.corpus, split)

    @property
    def splits(self) -> list[str]:
        return [split for split in SPLITS if len(self.rows(split))]

    def _for(self, gender: str | None) -> Evaluation:
        return self.own_models if self.own_models and gender in GENDERS else self

    def paper_tables(self) -> tuple[pd.DataFrame, pd.DataFrame]:
        """`eer_table` and `error_table`, without `all` where that only repeats one gender."""
        rates, errors = self.eer_table(), self.error_table()
        if any(len(self.rows(gender=gender)) == len(self.rows()) for gender in GENDERS):
            return rates[rates.gender != ALL], errors.drop(columns=ALL)
        return rates, errors

    def eer_table(self) -> pd.DataFrame:
        """The paper's Table 2, with intervals: a row for each split, for all clips and for each gender."""
        genders = [None, *(gender for gender in GENDERS if len(self.rows(gender=gender)))]
        parts = [
            self._for(g).breakdown(None, s, g).assign(split=s, gender=g or ALL) for g in genders for s in self.splits
        ]
        return pd.concat(parts, ignore_index=True)[["gender", "split", *parts[0].columns[1:-2]]]

    def attack_table(self, split: str | None, gender: str | None = None) -> pd.DataFrame:
        """For each attack: its own `eer` with interval, `error` at the EER threshold of the whole split (the paper's
        Table 1), and `error_at_dev`, at the detector's threshold. The first row is bona fide speech.
        """
        rows = self.rows(split, gender)
        clips, scores = self.corpus.clips.iloc[rows], self.scores[rows]
        wrong = (scores > self.thresholds[rows]) != (clips.label == BONAFIDE).to_numpy()
        table = pd.Series(100.0 * wrong).groupby(clips.attack.to_numpy()).agg(clips="size", error_at_dev="mean")
        own = breakdown(clips, scores, "attack").set_index("value")[["eer", "low", "high"]]
        shared = errors_at_eer_threshold(clips.assign(split="eval"), scores).set_index("attack").error
        order = [name for name in dict.fromkeys([BONAFIDE, *own.index, *table.index]) if name in table.index]
        table = table.join(own).join(shared).loc[order].rename_axis("attack").reset_index()
        table["seen"] = table.attack.isin(self.seen) | (table.attack == BONAFIDE)
        return pd.DataFrame(table, columns=["attack", "seen", "clips", "eer", "low", "high", "error", "error_at_dev"])

    def error_table(self) -> pd.DataFrame:
        """The paper's Table 1: each attack's error at the EER threshold of its split, a column for each gender."""
        groups = {gender: self.rows(gender=gender) for gender in GENDERS} | {ALL: self.rows()}
        errors = {
            name: errors_at_eer_threshold(self.corpus.clips.iloc[rows], self._for(name).scores[rows])
            for name, rows in groups.items()
            if len(rows)
        }
        columns = {name: table.set_index(["split", "attack"]).error for name, table in errors.items()}
        return pd.DataFrame(columns, index=columns[ALL].index).reset_index()

    def called_spoof(self, split: str | None, by: str = "attack") -> pd.DataFrame:
        """The share at or below the detector's threshold, which needs only one class."""
        rows = self.rows(split)
        below = pd.Series(100.0 * (self.scores[rows] <= self.thresholds[rows]))
        groups = below.groupby(self.corpus.clips[by].iloc[rows].to_numpy())
        return groups.agg(clips="size", called_spoof="mean").rename_axis(by).reset_index()

    def threshold_errors(self, split: str | None) -> dict[str, float]:
        """At the detector's threshold: real clips called spoof, and spoofs called bona fide."""
        rows = self.rows(split)
        accepted = pd.Series(self.scores[rows] > self.thresholds[rows])
        is_bonafide = (self.corpus.clips.label.iloc[rows] == BONAFIDE).to_numpy()
        return {"miss": 100 * (~accepted[is_bonafide]).mean(), "false_accept": 100 * accepted[~is_bonafide].mean()}

    def seen_and_unseen(self, split: str | None) -> pd.DataFrame:
        """The EER of the attacks that training held, and of those that it did not."""
        rows = self.rows(split)
        clips = self.corpus.clips.iloc[rows]
        kind = np.where(clips.label == BONAFIDE, BONAFIDE, np.where(clips.attack.isin(self.seen), "seen", "unseen"))
        return breakdown(clips.assign(kind=kind), self.scores[rows], "kind")


@while_alive
def _asv(corpus: Corpus, split: str | None) -> Asv | None:
    return read_asv(corpus.asv_scores[split]) if split and split in corpus.asv_scores else None
