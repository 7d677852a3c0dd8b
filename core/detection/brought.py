"""What users bring: embeddings, an encoder, a plugin, and their own system's scores."""

from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from spoofmap.core.corpus import BONAFIDE, UNKNOWN, Corpus
from spoofmap.core.detection.settings import Settings
from spoofmap.core.errors import SpoofmapError, require_type
from spoofmap.core.features import BANKS, Bank
from spoofmap.core.features.outside import embedding_files
from spoofmap.core.features.outside.encoder import Encoder
from spoofmap.core.features.outside.plugin import Function, open_plugin
from spoofmap.core.features.outside.reference import Outside, OutsideBank
from spoofmap.core.features.outside.tables import Embeddings, ScoreTable
from spoofmap.core.learn.classifiers import cross_validated
from spoofmap.core.metrics.summary import looks_inverted
from spoofmap.core.scores import read_scores
from spoofmap.core.scores.join import INVERTED, join_scores
from spoofmap.core.support import Floats, Ints, cache

_PROBE = "a cross-validated probe"
_NO_TRAIN = (
    "There are no train clips of both classes, so the scores come from logistic regressions that were each fitted on "
    "{}, with every attack among them. For your system's own error rates, give its scores too."
)


class Upload(NamedTuple):
    name: str
    data: bytes


class Wishes(NamedTuple):
    """As the user names them."""

    embeddings: Path | str | Upload | pd.DataFrame | Floats | None = None
    scores: Path | str | Upload | Floats | None = None
    higher_is_spoof: bool = False
    encoder: str | None = None
    plugin: str | Function | None = None


@dataclass(frozen=True)
class Brought:
    banks: tuple[OutsideBank, ...] = ()
    system: Outside | None = None
    notes: tuple[str, ...] = ()

    @classmethod
    def of(cls, settings: Settings) -> Brought:
        return cls(tuple(part for part in settings.outside if isinstance(part, OutsideBank)), settings.system)

    @property
    def all_banks(self) -> dict[str, Bank]:
        return {**{bank.name: bank for bank in self.banks}, **BANKS}

    @property
    def parts(self) -> list[Outside]:
        return [*self.banks, self.system] if self.system else [*self.banks]

    def beside(self, other: Brought) -> Brought:
        """Where both have a thing, this one's is taken."""
        banks = {bank.name: bank for bank in (*other.banks, *self.banks)}
        return Brought(tuple(banks.values()), self.system or other.system, (*other.notes, *self.notes))


NOTHING = Brought()


def bring(wishes: Wishes, corpus: Corpus | None = None) -> Brought:
    """Load or import all that was named. Embeddings and scores are joined to the corpus's clips."""
    brought = bring_models(wishes)
    if corpus and wishes.scores is not None:
        brought = _scores(wishes.scores, corpus, wishes.higher_is_spoof).beside(brought)
    if corpus and wishes.embeddings is not None:
        brought = brought.beside(_embeddings(wishes, corpus, scored=bool(brought.system)))
    if wishes.higher_is_spoof and not brought.system:
        raise SpoofmapError("--higher-is-spoof is about your own system's scores, and none are given.")
    return brought


def bring_models(wishes: Wishes) -> Brought:
    """Only what serves any corpus."""
    plugin, higher_is_spoof = wishes.plugin, wishes.higher_is_spoof
    features, system = open_plugin(plugin, higher_is_spoof=higher_is_spoof) if plugin else (None, None)
    banks = Encoder.named(str(wishes.encoder)) if wishes.encoder else None, features
    return Brought(tuple(bank for bank in banks if bank), system)


def _scores(given: Any, corpus: Corpus, higher_is_spoof: bool) -> Brought:
    flag = ("--higher-is-spoof",) if higher_is_spoof else ()
    if isinstance(given, Path | str | Upload):
        name, source = given if isinstance(given, Upload) else (str(given), given)
        joined = join_scores(corpus, read_scores(source, name=name, higher_is_spoof=higher_is_spoof))
        return Brought(
            (), ScoreTable.of(corpus, joined.scores, Path(name).name, ("--system-scores", name, *flag)), joined.notes
        )
    scores = np.asarray(given)
    if scores.shape != (len(corpus.clips),) or scores.dtype.kind not in "fiu" or np.isinf(scores).any():
        raise SpoofmapError(f"scores must be a file, or one finite number for each of the {len(corpus.clips):,} clips.")
    return _system(corpus, scores.astype(float), "your system", higher_is_spoof)


def _system(corpus: Corpus, scores: Floats, title: str, higher_is_spoof: bool) -> Brought:
    oriented, flag = (-scores, ("--higher-is-spoof",)) if higher_is_spoof else (scores, ())
    notes = (INVERTED,) if looks_inverted(corpus.clips, oriented) else ()
    return Brought((), ScoreTable.of(corpus, oriented, title, flag), notes)


def _embeddings(wishes: Wishes, corpus: Corpus, *, scored: bool) -> Brought:
    table, name = _table(wishes.embeddings, tuple(corpus.clips.columns))
    bank, positions, notes = Embeddings.joined(table, corpus, name)
    if table.scores is not None and not scored:
        scores = np.where(positions >= 0, table.scores[positions], np.nan)
        brought = _system(corpus, scores, Path(name).name, wishes.higher_is_spoof)
        return Brought(
            (bank,), brought.system, (*notes, "The error rates are those of the column score.", *brought.notes)
        )
    clips = corpus.clips[positions >= 0]
    if scored or clips.label[clips.split == "train"].nunique() == 2 or clips.label.nunique() < 2:
        return Brought((bank,), None, tuple(notes))
    return replace(_probe(corpus, table.numbers, positions), banks=(bank,)).beside(Brought(notes=tuple(notes)))


def _probe(corpus: Corpus, numbers: Floats, positions: Ints) -> Brought:
    clips, scores = corpus.clips[positions >= 0], np.full(len(positions), np.nan)
    apart = (clips.speaker != UNKNOWN).all() and clips.groupby("label").speaker.nunique().min() > 1
    groups = pd.factorize(clips.speaker if apart else clips.id)[0]
    scores[clips.index] = cross_validated(numbers[positions[clips.index]], (clips.label == BONAFIDE).to_numpy(), groups)
    note = _NO_TRAIN.format("the other speakers" if apart else "the other clips")
    return Brought((), ScoreTable.of(corpus, scores, _PROBE), (note,))


def _table(given: Any, ignored: tuple[str, ...]) -> tuple[embedding_files.EmbeddingTable, str]:
    name = "the embeddings"
    if isinstance(given, Upload):
        return embedding_files.read_embeddings(given.data, given.name, ignored=ignored), given.name
    if isinstance(given, Path | str):
        return _read(Path(given), int(cache.stamps([str(given)])[0]), ignored), str(given)
    if isinstance(given, pd.DataFrame):
        columns = {str(title): cells.to_numpy() for title, cells in given.reset_index().items()}
        return embedding_files.from_columns(columns, name, ignored), name
    require_type(given, np.ndarray, "embeddings", "a file, a data frame or a NumPy array")
    return embedding_files.from_array(given, name), name


@lru_cache(maxsize=1)
def _read(file: Path, stamp: int, ignored: tuple[str, ...]) -> embedding_files.EmbeddingTable:
    """`serve` checks a file before it listens, and its pages then ask for the same one."""
    return embedding_files.read_embeddings(file, str(file), ignored=ignored)
