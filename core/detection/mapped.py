"""The clips in view, with their places on the map, their scores and their error rates."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from spoofmap.core.corpus import BONAFIDE, POOLED, seen_attacks
from spoofmap.core.detection.applied import AppliedModel
from spoofmap.core.detection.evaluation import Evaluation
from spoofmap.core.errors import SpoofmapError
from spoofmap.core.support import Floats, Ints

RIGHT, MISSED, ACCEPTED = "right", "real, called spoof", "spoof, called real"
SCORED = ("score", "outcome")
MAX_DRAWN = 20_000
_CHECKED_CLIPS, _FEWEST_TO_COLLAPSE = 300, 10


@dataclass(frozen=True, eq=False)
class PlacedClips:
    """Enough to draw the map. On a large corpus the scores take seconds more."""

    applied: AppliedModel
    split: str | None
    clips: pd.DataFrame
    """Indexed by row of the corpus, with its columns."""
    seen: frozenset[str]
    fitted_here: bool
    """False under a loaded detector, or another system's scores."""

    @staticmethod
    def of(applied: AppliedModel, split: str | None, seen: frozenset[str] | None = None) -> PlacedClips:
        rows, corpus = applied.rows(split), applied.features.corpus
        if not len(rows):
            which = " ".join(word for word in (applied.gender, split) if word and word != POOLED)
            raise SpoofmapError(f"{corpus.name} has no {which} clips. Choose another gender or split.")
        clips = applied.clips.iloc[rows].rename(columns={name: f"{name} (corpus)" for name in SCORED})
        placed = PlacedClips(
            applied, split, clips, frozenset(seen_attacks(corpus)) if seen is None else seen, seen is None
        )
        placed.drawn_coordinates()
        return placed

    def scored(self) -> MappedClips:
        evaluation = Evaluation.of([self.applied], split=self.split, seen=self.seen)
        scores = evaluation.scores[self.clips.index]
        clips = self.clips.assign(score=scores, outcome=outcomes(self.clips, scores, self.applied.model.threshold))
        tables = evaluation.breakdown(None), evaluation.attack_table(None)
        return MappedClips(self.applied, self.split, clips, self.seen, self.fitted_here, evaluation, *tables)

    @property
    def coordinates(self) -> Floats:
        return self.applied.coordinates(self.clips.index.to_numpy())

    @property
    def unseen(self) -> set[str]:
        return set(self.clips.attack.unique()) - self.seen - {BONAFIDE}

    def drawn(self) -> Ints:
        """Positions of the clips to draw: all, or a seeded sample."""
        return np.sort(np.random.default_rng(0).permutation(len(self.clips))[:MAX_DRAWN])

    def drawn_coordinates(self) -> Floats:
        return self.applied.coordinates(self.clips.index.to_numpy()[self.drawn()])


@dataclass(frozen=True, eq=False)
class MappedClips(PlacedClips):
    """Its `clips` also have `score`, and `outcome` at the detector's threshold."""

    evaluation: Evaluation
    overall: pd.DataFrame
    attacks: pd.DataFrame

    @cached_property
    def far_share(self) -> float:
        """Of clips whose nearest fitted clip is farther off than the fitted cloud is wide, from a seeded sample."""
        fitted, rows = self.applied.map, _sample(self.clips.index.to_numpy())
        features, radius = fitted.features(self.applied.features.values, rows), fitted.nystrom.radius
        # In hundreds of dimensions every clip is that far from every other, so it must be off centre as well.
        off_centre = np.linalg.norm(fitted.nystrom.standardise(features), axis=1) > 1.5 * radius
        return float(np.mean(off_centre & (fitted.nystrom.distance(features) > radius)))

    @cached_property
    def collapsed(self) -> bool:
        """Whether four fifths of the scores lie within a hundredth of the span of the train clips'."""
        train = _sample(self.applied.features.rows(self.applied.map.gender, "train"))
        if not len(train) or len(self.clips) < _FEWEST_TO_COLLAPSE or self.applied.settings.scorer.verbatim:
            return False
        ordered, most = np.sort(self.clips.score), round(0.8 * len(self.clips)) - 1
        return bool((ordered[most:] - ordered[:-most]).min() <= 0.01 * np.ptp(self.applied.scores(train)))

    def row_of(self, clip_id: str | None) -> int | None:
        found = self.clips.index[self.clips.id == clip_id]
        return int(found[0]) if len(found) else None

    def place(self, row: int) -> Floats:
        return np.asarray(self.applied.coordinates(np.array([row]))[0])

    def nearest(self, point: Floats, count: int, *, without: int | None = None) -> pd.DataFrame:
        """The clips closest to a point in diffusion distance, which uses every coordinate."""
        distances = np.linalg.norm(self.coordinates - point, axis=1)
        closest = np.argsort(distances, kind="stable")[: count + 1]
        found = self.clips.iloc[closest].assign(distance=distances[closest])
        return found[found.index != without].head(count)

    def find(self, text: str, count: int) -> pd.DataFrame:
        return self.clips[self.clips.path.str.contains(text.strip(), case=False, regex=False)].head(count)

    def examples(self) -> pd.DataFrame:
        """The clip of median score in each class: typical, rather than the best case."""
        ranked = self.clips.sort_values("score").groupby("attack").groups
        return self.clips.loc[[ranked[name][len(ranked[name]) // 2] for name in self.attacks.attack]]

    def sample_pair(self, attack: str) -> list[pd.Series[Any]]:
        """An attack's example, then real speech to compare: the clip that it was made from, if that is known."""
        examples = self.examples()
        example = examples[examples.attack == attack].iloc[0]
        real = self.clips[self.clips.label == BONAFIDE]
        own = real[real.speaker == example.speaker]
        matches = [own[own.source == example.source] if "source" in own else own, own, real]
        partner = [match.iloc[0] for match in matches if len(match)][:1]
        return [example] if attack == BONAFIDE else [example, *partner]

    def table(self, rows: Ints | None = None) -> pd.DataFrame:
        """Clips with their scores and coordinates, for export."""
        places = {f"coordinate_{k + 1}": column for k, column in enumerate(self.coordinates.T)}
        table = self.clips.drop(columns="file").assign(**places)
        return table if rows is None else table[table.index.isin(rows)]

    def has_boundary(self, axes: tuple[int, ...]) -> bool:
        """Only if the classifier sees exactly these coordinates; otherwise clips would lie on the wrong side."""
        settings = self.applied.settings
        return settings.scores_the_map and sorted(axes) == list(range(settings.coordinates))

    def boundary(self, axes: tuple[int, ...]) -> tuple[Floats, Floats]:
        """A grid over the plotted coordinates, (points, axes), and the score less the threshold at each point."""
        settings, model = self.applied.settings, self.applied.model
        plotted = self.coordinates[:, axes]
        ticks = np.linspace(plotted.min(axis=0), plotted.max(axis=0), 20 if len(axes) == 3 else 80).T
        grid = np.stack(np.meshgrid(*ticks, indexing="ij"), axis=-1).reshape(-1, len(axes))
        inputs = np.empty((len(grid), settings.coordinates))
        inputs[:, axes] = grid
        return grid, model.score(inputs) - model.threshold


def _sample(rows: Ints) -> Ints:
    return np.random.default_rng(0).permutation(rows)[:_CHECKED_CLIPS]


def outcomes(clips: pd.DataFrame, scores: Floats, threshold: float | Floats) -> pd.Series[str]:
    is_bonafide = (clips.label == BONAFIDE).to_numpy()
    codes = np.where((scores > threshold) == is_bonafide, 0, np.where(is_bonafide, 1, 2))
    names = pd.Series([RIGHT, MISSED, ACCEPTED]).iloc[codes].set_axis(clips.index)
    return names.where(~np.isnan(scores), "no score")


def worst_mistakes(clips: pd.DataFrame, scores: Floats, threshold: float, count: int) -> pd.DataFrame:
    """The wrongly judged clips that lie farthest from the threshold, with that distance as `margin`."""
    margins = np.where(clips.label == BONAFIDE, threshold - scores, scores - threshold)
    return clips.assign(margin=margins)[margins > 0].nlargest(count, "margin")
