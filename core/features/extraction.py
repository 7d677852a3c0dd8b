"""Every clip of a corpus through its readers: streamed, on all cores, and cached clip by clip."""

import tempfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np
import pandas as pd

from spoofmap.core import audio
from spoofmap.core.corpus import POOLED, Corpus
from spoofmap.core.errors import AudioError
from spoofmap.core.features.bank import BankSpec, ClipReader
from spoofmap.core.features.clip import Clip
from spoofmap.core.support import Floats, Ints, Mask, cache
from spoofmap.core.work import Work

WHOLE_BANKS_UP_TO = 5000
"""Clips. Beyond it, channels that nobody has asked for would cost minutes."""
NOT_FINITE = "gets features or a score that are infinite or NaN."
_SAMPLES_AT_ONCE = 20 * audio.RATE

_MOST_NUMBERS_IN_MEMORY = 2**28

type Key = BankSpec | str | ClipReader
"""A bank, the name of a scorer's listener, or a listener that the user brought."""
type Values = Mapping[Key, Floats]
"""Whole banks of some clips, each (clips, planes, columns)."""


@dataclass(frozen=True, eq=False)
class Features:
    corpus: Corpus
    readers: dict[Key, ClipReader]
    values: dict[Key, Floats]
    """NaN for a clip that was left out."""
    left_out: dict[int, str]
    """Why each row that has no features has none."""

    @classmethod
    def joined(cls, parts: Mapping[Key, Features]) -> Features:
        """Each key's features from the part that is given for it."""
        return cls(
            next(iter(parts.values())).corpus,
            {key: part.readers[key] for key, part in parts.items()},
            {key: part.values[key] for key, part in parts.items()},
            {row: cause for part in parts.values() for row, cause in part.left_out.items()},
        )

    @cached_property
    def usable(self) -> Mask:
        usable = np.ones(len(self.corpus.clips), bool)
        usable[list(self.left_out)] = False
        return usable

    def rows(self, gender: str, split: str | None = None) -> Ints:
        """The usable clips of a gender (`pooled` for all) and, if given, a split."""
        clips, chosen = self.corpus.clips, self.usable
        if gender != POOLED:
            chosen = chosen & (clips.gender == gender).to_numpy()
        return np.flatnonzero(chosen & (clips.split == split).to_numpy() if split else chosen)

    def take(self, rows: Ints) -> Features:
        """Some usable clips, as if they were the whole corpus."""
        corpus = replace(self.corpus, clips=self.corpus.clips.iloc[rows].reset_index(drop=True))
        return Features(corpus, self.readers, {key: values[rows] for key, values in self.values.items()}, {})


class _Order(NamedTuple):
    row: int
    file: str
    gender: str
    id: str
    keys: list[Key]
    """What the clip still lacks."""


def extract(
    corpus: Corpus, readers: dict[Key, ClipReader], work: Work, needed: Mapping[Key, Sequence[int]] | None = None
) -> Features:
    """Audio is read only for what the cache lacks.

    In a large corpus, channels outside those `needed`, which count from 1, may be left as NaN.
    """
    heard = {key: reader for key, reader in readers.items() if reader.needs_audio}
    values, left_out = _hear(corpus, heard, work, needed or {}) if heard else ({}, {})
    for key in readers.keys() - heard.keys():
        values[key] = readers[key].look_up(corpus.clips.id.tolist())
        # A clip without a score can still be on the map.
        if isinstance(key, BankSpec):
            left_out |= dict.fromkeys(np.flatnonzero(np.isnan(values[key][:, 0, 0])).tolist(), "has no embedding.")
    return Features(corpus, readers, values, left_out)


def seconds_apart(readers: Mapping[Key, ClipReader]) -> float:
    """`Work`'s `seconds_each` for a clip through these readers."""
    return 0.01 if all(reader.portable for reader in readers.values()) else 0


def _hear(
    corpus: Corpus, readers: dict[Key, ClipReader], work: Work, needed: Mapping[Key, Sequence[int]]
) -> tuple[dict[Key, Floats], dict[int, str]]:
    files, genders, ids = (corpus.clips[column].tolist() for column in ("file", "gender", "id"))
    stamps = cache.stamps(files) ^ pd.util.hash_array(np.array(genders, dtype=object))
    large = len(files) > WHOLE_BANKS_UP_TO
    stores = {
        key: _Store(corpus, reader, stamps, needed.get(key) if large or reader.stops_early else None)
        for key, reader in readers.items()
    }
    orders = [
        _Order(row, files[row], genders[row], ids[row], [key for key, store in stores.items() if store.lacking[row]])
        for row in np.flatnonzero(np.any([store.lacking for store in stores.values()], axis=0)).tolist()
    ]
    left_out: dict[int, str] = {}
    batch = partial(_extract_batch, {key: (readers[key], store.channels) for key, store in stores.items()})
    for _, (found, failed) in work.batches("Extracting features", batch, orders, seconds_each=seconds_apart(readers)):
        left_out |= failed
        for key, rows in found.items():
            stores[key].add(np.array(list(rows)), np.array(list(rows.values()), dtype=np.float32))
    return {key: store.values for key, store in stores.items()}, left_out


class _Store:
    """One reader's rows, as far as the cache has them. Each chunk names its clips, so adding clips spoils none."""

    def __init__(self, corpus: Corpus, reader: ClipReader, stamps: cache.Stamps, needed: Sequence[int] | None) -> None:
        folder, shape = corpus.source if corpus.source.is_dir() else corpus.source.parent, reader.shape
        self.key, self.stamps = cache.digest("features", str(folder), reader.fingerprint()), stamps
        self.values = _blank((len(stamps), shape.planes, shape.channels * shape.columns))
        self.width, self.present = shape.columns, np.zeros((len(stamps), shape.channels), bool)
        rows_by_stamp = pd.Index(stamps)
        for stored, first, values in cache.chunks(self.key):
            # A manifest may list one file twice.
            rows = rows_by_stamp.get_indexer_for(stored)
            rows = rows[rows >= 0]
            order = np.argsort(stored)
            self._fill(rows, first, values[order[np.searchsorted(stored, stamps[rows], sorter=order)]])

        channels = np.array(needed) - 1 if needed else np.arange(shape.channels)
        absent = ~self.present[:, channels]
        self.lacking, channels = np.asarray(absent.any(axis=1)), channels[absent.any(axis=0)]
        self.channels = reader.span(range(min(channels, default=0), max(channels, default=0) + 1))
        self.first = self.channels.start * shape.columns

    def add(self, rows: Ints, values: Floats) -> None:
        self._fill(rows, self.first, values)
        cache.add_chunk(self.key, (self.stamps[rows], self.first, values))

    def _fill(self, rows: Ints, first: int, values: Floats) -> None:
        self.values[rows, :, first : first + values.shape[2]] = values
        self.present[rows, first // self.width : (first + values.shape[2]) // self.width] = True


def _blank(shape: tuple[int, int, int]) -> Floats:
    """All layers of an encoder can outgrow the memory. On disk, only those that are filled take room."""
    if np.prod(shape) <= _MOST_NUMBERS_IN_MEMORY:
        return np.full(shape, np.nan, np.float32)
    with tempfile.TemporaryFile() as file:
        return np.asarray(np.memmap(file, np.float32, "w+", shape=shape))


def _extract_batch(
    readers: Mapping[Key, tuple[ClipReader, range]], orders: Sequence[_Order]
) -> tuple[dict[Key, dict[int, Floats]], dict[int, str]]:
    found: dict[Key, dict[int, Floats]] = {}
    failed: dict[int, str] = {}
    for group in _loaded(orders, failed):
        for key, (reader, channels) in readers.items():
            clips = {order.row: clip for order, clip in group if key in order.keys}
            for row, values in zip(clips, reader.read(list(clips.values()), channels) if clips else (), strict=True):
                if np.isfinite(values).all():
                    found.setdefault(key, {})[row] = values
                else:
                    failed[row] = NOT_FINITE
    return found, failed


def _loaded(orders: Iterable[_Order], failed: dict[int, str]) -> Iterator[list[tuple[_Order, Clip]]]:
    """In groups that bound memory. The causes of clips that cannot be read go into `failed`."""
    group: list[tuple[_Order, Clip]] = []
    for order in orders:
        try:
            group.append((order, Clip(audio.load_clip(order.file), order.gender, order.id)))
        except AudioError as error:
            failed[order.row] = error.cause
        if sum(len(clip.samples) for _, clip in group) > _SAMPLES_AT_ONCE:
            yield group
            group = []
    yield group
