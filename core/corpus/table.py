"""The one table that every corpus becomes, whatever its layout on disk."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from spoofmap.core.errors import SpoofmapError, require_choice
from spoofmap.core.support import Mask

BONAFIDE, SPOOF = "bonafide", "spoof"
SPLITS = ("train", "dev", "eval")
GENDERS = ("female", "male")
UNKNOWN = "unknown"
POOLED = "pooled"
"""In place of a gender: all clips together."""
COLUMNS = ("id", "path", "file", "label", "attack", "speaker", "gender", "split")
ASVSPOOF_2021 = "ASVspoof 2021"
"""How the names of its layouts start."""


class AsvFiles(NamedTuple):
    """A speaker verifier's scores. ASVspoof 2021 says what each trial is in a key of its own, with subsets."""

    scores: Path
    key: Path | None = None
    subset: str | None = None


@dataclass(frozen=True, eq=False)
class Corpus:
    """Clips and what is known about them.

    `clips` has a RangeIndex and these text columns, none with missing values, then any of the corpus's own,
    which are text, or numbers with NaN for blanks:

    id       a short unique name, which score files use
    path     as the manifest or protocol gives it
    file     the absolute path
    label    `bonafide` or `spoof`
    attack   `bonafide` for real speech, `spoof` for an attack without a name
    speaker  `unknown` where the corpus does not say
    gender   `female`, `male` or `unknown`
    split    `train`, `dev` or `eval`
    """

    name: str
    source: Path
    layout: str
    clips: pd.DataFrame
    notes: tuple[str, ...] = ()
    """What a reader of the results must know, such as that the splits were made up."""
    made_splits: bool = False
    """The corpus has no splits of its own."""
    asv_scores: Mapping[str, AsvFiles] = field(default_factory=dict)
    """The organisers' speaker verification scores for each split that has them, which the t-DCF needs."""
    is_demo: bool = False
    """Its name is then one of DEMOS."""
    bonafide_label: str | None = None
    """As it was given on opening."""
    split_notes: tuple[str, ...] = ()
    """Those of the notes that are about its splits."""
    subset: str | None = None
    """The part of ASVspoof 2021 that figures count, if not its `eval` subset."""

    @property
    def folder(self) -> Path:
        return self.source if self.source.is_dir() else self.source.parent

    def with_subset(self, subset: str | None) -> Corpus:
        """The same clips, with figures that count this subset of ASVspoof 2021."""
        official_rows(self.layout, self.clips, subset)
        asv_scores = {split: files._replace(subset=subset) for split, files in self.asv_scores.items()}
        return replace(self, subset=subset, asv_scores=asv_scores)

    def as_one_split(self) -> Corpus:
        """Without the splits that were made up for it: all its clips are eval clips."""
        notes = tuple(note for note in self.notes if note not in self.split_notes)
        return replace(self, clips=self.clips.assign(split="eval"), notes=notes, made_splits=False, split_notes=())

    @property
    def labelled(self) -> bool:
        return not len(self.clips) or self.clips.label.iloc[0] != UNKNOWN

    @property
    def official(self) -> Mask:
        """The clips that published figures count: for ASVspoof 2021 one subset, otherwise all."""
        if self.subset:
            return (self.clips.subset == self.subset).to_numpy(bool)
        return official_rows(self.layout, self.clips)


def official_rows(layout: str, clips: pd.DataFrame, subset: str | None = None) -> Mask:
    """The rows of that subset of ASVspoof 2021; without one, those of `eval` if there is such a subset, or else all."""
    has_subsets = layout.startswith(ASVSPOOF_2021)
    if subset and not has_subsets:
        raise SpoofmapError(f"Only ASVspoof 2021 has subsets such as {subset!r} to choose from.")
    if subset:
        require_choice(subset, sorted(clips.subset.unique()), "subset")
    if has_subsets and (chosen := (clips.subset == (subset or "eval")).to_numpy(bool)).any():
        return chosen
    return np.ones(len(clips), dtype=bool)


def seen_attacks(corpus: Corpus) -> set[str]:
    """The attacks whose algorithm is in the train split. In ASVspoof 2019 LA, A16 and A19 repeat A04 and A06."""
    train = corpus.clips[(corpus.clips.split == "train") & (corpus.clips.label == SPOOF)]
    seen = set(train.attack.unique())
    if train.id.str.startswith("LA_T_").any():
        seen |= {repeat for repeat, original in {"A16": "A04", "A19": "A06"}.items() if original in seen}
    return seen


def natural_order(name: str) -> tuple[str, int, str]:
    """A sort key that orders a final number by its size."""
    stem = name.rstrip("0123456789")
    return stem, len(name), name
