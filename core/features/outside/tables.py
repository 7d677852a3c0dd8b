"""Embeddings and scores that were worked out elsewhere, joined to a corpus's clips. They need no audio."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from spoofmap.core.corpus import Corpus
from spoofmap.core.corpus.matching import match_names
from spoofmap.core.errors import SpoofmapError
from spoofmap.core.features.bank import Measure, Shape
from spoofmap.core.features.clip import Clip
from spoofmap.core.features.outside.embedding_files import EmbeddingTable
from spoofmap.core.features.outside.reference import Outside, OutsideBank
from spoofmap.core.support import Floats, Ints, cache, saved


@dataclass(frozen=True, eq=False)
class Rows:
    ids: pd.Index[str]
    positions: Ints
    """Of each id's row in `numbers`; negative for none."""
    numbers: Floats

    def of(self, ids: Sequence[str]) -> Floats:
        """(clips, 1, columns)."""
        known = self.ids.get_indexer(pd.Index(ids))
        positions = np.where(known >= 0, self.positions[known], -1)
        found = self.numbers[np.maximum(positions, 0)]
        found[positions < 0] = np.nan
        return found[:, None]

    @property
    def digest(self) -> str:
        numbers = hashlib.sha256(np.ascontiguousarray(self.numbers).data).digest()
        return cache.content_digest(pd.util.hash_array(self.ids.to_numpy(object)), self.positions, numbers)


class _Table(Outside):
    rows: Rows | None
    needs_audio = False

    def look_up(self, ids: Sequence[str]) -> Floats:
        assert self.rows
        return self.rows.of(ids)

    def read(self, clips: Sequence[Clip], channels: range) -> Floats:
        return self.look_up([clip.id for clip in clips])


@saved("Embeddings")
@dataclass(frozen=True)
class Embeddings(_Table, OutsideBank):
    width: int
    digest: str
    file: str = field(default="FILE", compare=False)
    rows: Rows | None = field(default=None, compare=False, repr=False)

    name, title, size = "embeddings", "Your embeddings", 1
    about = "Numbers that your own model gave for each clip. They are looked up by the clip's name, not measured."
    about_measures = "All of a clip's numbers are used, as they are in the file."

    @classmethod
    def joined(cls, table: EmbeddingTable, corpus: Corpus, file: str) -> tuple[Self, Ints, list[str]]:
        """With each clip's row of the table, and sentences on what did not match."""
        clips, count = corpus.clips, len(table.numbers)
        if table.names is None and count != len(clips):
            raise SpoofmapError(
                f"{file} has {count:,} rows and no names, so it needs one for each of {corpus.name}'s {len(clips):,} "
                "clips, in the corpus's order. Or give a table with the column path or id."
            )
        positions, notes = np.arange(count), list(table.notes)
        if table.names is not None:
            own, positions = match_names(clips, table.names, file), np.full(len(clips), -1)
            positions[own[own >= 0]] = np.flatnonzero(own >= 0)
            if (own < 0).all():
                examples = f"its rows name clips like {table.names.iloc[0]!r}, the corpus like {clips.id.iloc[0]!r}"
                raise SpoofmapError(f"No clip in {file} is in {corpus.name}: {examples}.")
            if len(strays := table.names[own < 0]):
                notes.append(f"Rows of {file} for no clip of the corpus: {len(strays):,}, such as {strays.iloc[0]}.")
        if len(lacking := clips.id[positions < 0]):
            notes.append(f"{len(lacking):,} of {len(clips):,} clips have no row in {file}, such as {lacking.iloc[0]}.")
        rows = Rows(pd.Index(clips.id), positions, table.numbers)
        return cls(table.numbers.shape[1], rows.digest, file, rows), positions, notes

    @cached_property
    def measures(self) -> dict[str, Measure]:  # type: ignore[override]
        return {"value": Measure("Values", f"The {self.width:,} numbers of each row", self.width)}

    @property
    def words(self) -> tuple[str, ...]:
        return "--embeddings", self.file

    def stands_for(self, saved: Self) -> bool:
        return self.width == saved.width


@saved("ScoreTable")
@dataclass(frozen=True)
class ScoreTable(_Table):
    title: str
    digest: str
    options: tuple[str, ...] = field(default=("--system-scores", "FILE"), compare=False)
    rows: Rows | None = field(default=None, compare=False, repr=False)

    shape = Shape(1, 1)

    @classmethod
    def of(cls, corpus: Corpus, scores: Floats, title: str, options: tuple[str, ...] = ()) -> Self:
        """`scores` has one for each clip, or NaN."""
        rows = Rows(pd.Index(corpus.clips.id), np.arange(len(scores)), scores[:, None])
        return cls(title, rows.digest, options, rows)

    @property
    def words(self) -> tuple[str, ...]:
        return self.options

    def stands_for(self, saved: Self) -> bool:
        return True
