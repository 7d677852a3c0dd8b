"""Reading a table of embeddings: CSV, Parquet, NPZ or NPY. Nothing in one is ever unpickled."""

import io
import re
import unicodedata
import zipfile
from collections.abc import Collection, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from spoofmap.core.corpus import words
from spoofmap.core.errors import SpoofmapError
from spoofmap.core.support import Floats, Samples, delimited

MAX_NUMBERS = 10**9
MAX_WIDTH = 8192
_HEAD_BYTES, _BLOCK_ROWS = 2**21, 2048
_NEEDS = "a header with the column path or id, and a column for each number"
_PLURALS = {"ids": "id", "paths": "path", "files": "path", "filenames": "path", "name": "id", "names": "id"}
_PLURALS |= {"labels": "label", "y": "label", "target": "label", "isspoof": "label", "isfake": "label", "keys": "id"}
_ROW_NUMBERS = re.compile(r"|unnamed\d*|index|indexlevel0|row")

type Columns = Mapping[str, NDArray[Any]]


class EmbeddingTable(NamedTuple):
    names: pd.Series[str] | None
    """Indexed by row, from 1. None where the rows are in the corpus's order."""
    numbers: Samples
    scores: Floats | None
    notes: tuple[str, ...] = ()


def read_embeddings(source: Path | bytes, name: str, *, ignored: Collection[str] = ()) -> EmbeddingTable:
    """The format is told from the content. Columns that describe a clip, the `ignored` ones too, are no features."""
    head = source[:8] if isinstance(source, bytes) else delimited.read_bytes(source, 8)
    try:
        with io.BytesIO(source) if isinstance(source, bytes) else source.open("rb") as file:
            if head.startswith(b"\x93NUMPY"):
                return from_array(np.load(file, allow_pickle=False), name)
            if head.startswith(b"PK"):
                return from_columns(_archive(file, name), name, ignored)
            if head.startswith(b"PAR1"):
                return from_columns(_parquet(file, name), name, ignored)
            return from_columns(_plain_csv(source, file, name) or _any_text(source, name), name, ignored)
    except (OSError, ValueError, EOFError, MemoryError, zipfile.BadZipFile) as error:
        cause = "it holds Python objects; save numbers and plain strings" if "pickle" in str(error) else error
        raise SpoofmapError(f"{name} cannot be read as embeddings: {cause}.") from None


def from_array(numbers: NDArray[Any], name: str) -> EmbeddingTable:
    return EmbeddingTable(None, _checked([numbers], None, name), None)


def from_columns(columns: Columns, name: str, ignored: Collection[str] = ()) -> EmbeddingTable:
    meant: dict[str, NDArray[Any]] = {}
    parts, passed_over = [], []
    for title, column in columns.items():
        word = delimited.keyword(title)
        values = np.stack(list(column)) if column.dtype == object and len(column) and np.ndim(column[0]) else column
        if values.ndim < 2 and (meaning := _meaning(word)):
            meant.setdefault(meaning, values)
        elif (
            values.ndim
            and values.dtype.kind in "fiu"
            and not (_ROW_NUMBERS.fullmatch(word) or title.lower() in ignored)
        ):
            parts.append(values)
        elif not _ROW_NUMBERS.fullmatch(word):
            passed_over.append(title)
    given = meant.get("path", meant.get("id"))
    if given is None and len(parts) > 1 and all(part.ndim == 1 for part in parts) and isinstance(columns, _Archive):
        given, parts = np.array(list(columns)), [np.stack(parts)]  # An entry for each clip.
    if given is None or not parts:
        raise SpoofmapError(f"{name} has the columns {', '.join(list(columns)[:6])}. It needs {_NEEDS}.")
    texts = (each.decode(errors="replace") if isinstance(each, bytes) else str(each) for each in given.tolist())
    names = pd.Series([unicodedata.normalize("NFC", text).strip().replace("\\", "/") for text in texts])
    names = names.set_axis(names.index + 1)
    if not names.is_unique:
        raise SpoofmapError(
            f"{name} has several rows for {names[names.duplicated()].iloc[0]!r}. Keep one for each clip."
        )
    scores = np.asarray(meant["score"], float) if "score" in meant else None
    notes = [f"These columns of {name} are not taken as features: {', '.join(passed_over[:8])}."] if passed_over else []
    return EmbeddingTable(names, _checked(parts, names, name), scores, tuple(notes))


def _meaning(word: str) -> str | None:
    return _PLURALS.get(word) or words.COLUMN_WORDS.get(word)


def _checked(parts: list[NDArray[Any]], names: pd.Series[str] | None, name: str) -> Samples:
    for part in parts:
        fits = part.ndim == 2 if names is None else part.ndim <= 2 and len(part) == len(names)
        if not (fits and part.size and part.dtype.kind in "fiu"):
            raise SpoofmapError(
                f"{name} holds {part.dtype} shaped {part.shape}. It needs a row of numbers for each clip."
            )
    width = sum(part[:1].size for part in parts)
    if width > MAX_WIDTH:
        raise SpoofmapError(f"{name} has {width:,} numbers for each clip, and the limit is {MAX_WIDTH:,}.")
    numbers = np.asarray(parts[0].reshape(len(parts[0]), -1), np.float32, order="C")
    if parts[1:]:
        numbers = np.empty((len(numbers), width), np.float32)
        # In blocks that stay in the processor's cache.
        for rows in (slice(start, start + _BLOCK_ROWS) for start in range(0, len(numbers), _BLOCK_ROWS)):
            numbers[rows] = np.vstack([part[rows].T for part in parts]).T
    if len(faulty := np.flatnonzero(~np.isfinite(numbers).all(axis=1))):
        which = f"row {faulty[0] + 1}" if names is None else names.iloc[faulty[0]]
        raise SpoofmapError(f"{name} has a number that is blank, infinite or NaN for {which}. Mend or remove that row.")
    return numbers


class _Archive(dict[str, NDArray[Any]]):
    pass


def _archive(file: BinaryIO, name: str) -> Columns:
    with zipfile.ZipFile(file) as listed:
        entries = listed.infolist()
    if not all(entry.filename.endswith(".npy") for entry in entries):
        raise SpoofmapError(f"{name} is an archive, but no NPZ. Save a workbook as CSV, and tensors with numpy.savez.")
    _check_size(sum(entry.file_size for entry in entries) // 4, name)
    file.seek(0)
    with np.load(file, allow_pickle=False) as arrays:
        return _Archive(arrays)


def _parquet(file: BinaryIO, name: str) -> Columns:
    from pyarrow import parquet

    opened = parquet.ParquetFile(file)
    groups = map(opened.metadata.row_group, range(opened.metadata.num_row_groups))
    _check_size(sum(group.column(k).num_values for group in groups for k in range(group.num_columns)), name)
    return _arrow_columns(opened.read())


def _plain_csv(source: Path | bytes, file: BinaryIO, name: str) -> Columns | None:
    """A program's own output, of any size and at Arrow's speed. None for one that a person has handled."""
    import pyarrow
    from pyarrow import csv

    _check_size(file.seek(0, io.SEEK_END) // 4, name)
    start = delimited.find_header(source, _is_header, name=name)
    if start is None:
        return None
    file.seek(0)
    titles = delimited.first_row(source, _is_header, name=name) or []
    types = {title: pyarrow.string() for title in titles if _meaning(delimited.keyword(title)) in ("path", "id")}
    layout = csv.ReadOptions(skip_rows=start[0], block_size=2**24), csv.ParseOptions(delimiter=start[1])
    with suppress(pyarrow.ArrowInvalid, UnicodeError):
        # The first lines tell which columns are numbers, so that the rest can go straight into single precision.
        head = file.read(_HEAD_BYTES)
        sample = csv.read_csv(io.BytesIO(head[: head.rfind(b"\n") + 1] if file.read(1) else head), *layout)
        for column in sample.schema:
            if _meaning(delimited.keyword(column.name)) or sample.column_names.count(column.name) > 1:
                continue
            if pyarrow.types.is_integer(column.type) or pyarrow.types.is_floating(column.type):
                types[column.name] = pyarrow.float32()
            elif delimited.mostly(pd.Series(map(str, sample[column.name].to_pylist())), delimited.is_number):
                return None
        file.seek(0)
        table = csv.read_csv(file, *layout, csv.ConvertOptions(column_types=types))
        gaps = any(column.null_count or column.type == pyarrow.null() for column in table.columns)
        if len(set(table.column_names)) == table.num_columns and set(types) <= set(table.column_names) and not gaps:
            return _arrow_columns(table)
    return None


def _any_text(source: Path | bytes, name: str) -> Columns:
    table = delimited.read_table(source, name=name, header=_is_header, needs=_NEEDS)
    if not table.cells.columns.is_unique:
        raise SpoofmapError(
            f"{name} has two columns named {table.cells.columns[table.cells.columns.duplicated()][0]!r}."
        )
    columns = {}
    for title, cells in table.cells.items():
        numeric = _meaning(delimited.keyword(str(title))) in (None, "score") and delimited.mostly(
            cells, delimited.is_number
        )
        columns[str(title)] = (delimited.numbers(table, cells) if numeric else cells).to_numpy()
    return columns


def _arrow_columns(table: Any) -> Columns:
    return {title: column.to_numpy() for title, column in zip(table.column_names, table.columns, strict=True)}


def _is_header(cells: list[str]) -> bool:
    return (
        len(cells) > 1
        and any(_meaning(delimited.keyword(cell)) in ("path", "id") for cell in cells)
        and not cells[0].endswith(":")
    )


def _check_size(numbers: int, name: str) -> None:
    if numbers > MAX_NUMBERS:
        raise SpoofmapError(f"{name} is too large: the limit is {4 * MAX_NUMBERS // 10**9} GB.")
