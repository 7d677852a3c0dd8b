"""Delimited text as people save it, read by one function and written by another."""

import csv
import io
import re
import unicodedata
from collections.abc import Callable
from itertools import product
from pathlib import Path
from types import SimpleNamespace
from typing import NamedTuple

import numpy as np
import pandas as pd

from spoofmap.core.errors import SpoofmapError

MAX_TABLE_BYTES = 200 * 2**20
type Recogniser = Callable[[list[str]], bool]

# Spaces come before commas, which may be decimal commas.
_SEPARATORS = "\t;| ,"
_HEAD_BYTES = 2**16
_HEAD_LINES = 50
_NUMBER = r"(?i)[-+−]?(?:(?:[0-9]+(?:[.,][0-9]*)?|[.,][0-9]+)(?:e[-+]?[0-9]+)?|inf(?:inity)?|nan)"
_THOUSANDS = r"[-+]?[1-9]\d{0,2},\d{3}"
_FORMULA_START = r"\s*[-=+@]"


class Table(NamedTuple):
    name: str
    cells: pd.DataFrame
    """Stripped text without empty rows, indexed by line number. Without a header, columns are numbered from 0."""
    has_header: bool
    skipped: int
    """Lines of text above the table."""

    def error(self, line: object, problem: str) -> SpoofmapError:
        return SpoofmapError(f"{self.name}, line {line}: {problem}")

    def refuse(self, rows: pd.Series, problem: str, cells: pd.Series | None = None) -> None:
        """Raise for the first of these rows, if there is any. `{}` in the problem stands for its entry in `cells`."""
        if rows.any():
            cell = "" if cells is None else repr(cells[rows].iloc[0][:40])
            raise self.error(rows.idxmax(), problem.replace("{}", cell))


class _Start(NamedTuple):
    line: int
    separator: str
    cells: list[str]
    is_header: bool


def _never(cells: list[str]) -> bool:
    return False


def read_table(
    source: Path | bytes, *, name: str | None = None, header: Recogniser = _never, row: Recogniser = _never, needs: str
) -> Table:
    """Read from the first line that some separator splits into a `header` or a `row`.

    `needs` completes "It needs ..." in the message for a file without such a line.
    """
    name = name or ("The file" if isinstance(source, bytes) else str(source))
    text = read_text(source, name=name)
    head = text[:_HEAD_BYTES].split("\n")[:_HEAD_LINES]
    if not text.strip():
        raise SpoofmapError(f"{name} is empty.")
    start = _find_start(head, header, row)
    if start is None:
        first = next((line for line in head if line.strip()), "")
        raise SpoofmapError(f"{name} starts with {first[:80]!r}. It needs {needs}.")

    cells = _parse(text, start, name)
    table = Table(name, cells, start.is_header, sum(bool(line.strip()) for line in head[: start.line]))
    table.refuse(cells.iloc[:, -1] != "", _too_many_cells(start))
    cells = cells.iloc[:, :-1]
    if start.is_header:
        cells = cells.iloc[1:].set_axis(start.cells, axis=1)
        cells = cells.loc[:, [bool(column) for column in start.cells]]
    else:
        cells = cells.iloc[:, : len(_without_padding(start.cells))]
    if cells.empty:
        raise SpoofmapError(f"{name} has a header but no rows.")
    return table._replace(cells=cells)


def first_row(source: Path | bytes, row: Recogniser, *, name: str | None = None) -> list[str] | None:
    """The first line near the top that is such a row, without reading the whole file."""
    start = _find_start(first_lines(source, name=name), _never, row)
    return _without_padding(start.cells) if start else None


def find_header(source: Path | bytes, header: Recogniser, *, name: str) -> tuple[int, str] | None:
    """How many lines lie above it, and its separator."""
    start = _find_start(first_lines(source, name=name), header, _never)
    return (start.line, start.separator) if start else None


def first_lines(source: Path | bytes, *, name: str | None = None) -> list[str]:
    name = name or ("The file" if isinstance(source, bytes) else str(source))
    head = source[:_HEAD_BYTES] if isinstance(source, bytes) else read_bytes(source, _HEAD_BYTES)
    end = len(head)
    # The cut must not fall inside a character. After two bytes below 128 it does not, in any of the encodings.
    while len(head) == _HEAD_BYTES and not head[end - 2 : end].isascii():
        end -= 2
    return read_text(head[:end], name=name).split("\n")[:_HEAD_LINES]


def read_bytes(file: Path, most: int = MAX_TABLE_BYTES + 1) -> bytes:
    try:
        if file.exists() and not (file.is_file() or file.is_fifo()):
            raise SpoofmapError(f"{file} is not a file.")
        with file.open("rb") as opened:
            return opened.read(most)
    except OSError as error:
        raise SpoofmapError(f"{file} cannot be opened: {error.strerror}.") from None


def read_text(source: Path | bytes, *, name: str) -> str:
    """UTF-8, UTF-16 or Windows-1252, with composed accents and Unix line ends."""
    import charset_normalizer

    data = source if isinstance(source, bytes) else read_bytes(source)
    if len(data) > MAX_TABLE_BYTES:
        raise SpoofmapError(f"{name} is too large: the limit for a table is {MAX_TABLE_BYTES // 2**20} MB.")
    # Too small a sample to judge by looks, which takes UTF-8 rich in symbols for Windows-1252: validity decides.
    decoded = charset_normalizer.from_bytes(
        data, steps=1, chunk_size=1, cp_isolation=["utf_8", "utf_16", "cp1252"], preemptive_behaviour=False
    ).best()
    if decoded is None or "\0" in str(decoded):
        raise SpoofmapError(f"{name} is not plain text. Unpack an archive first; save a workbook as CSV UTF-8.")
    return unicodedata.normalize("NFC", io.StringIO(str(decoded), newline=None).read())


def keyword(text: str) -> str:
    """What `Bona-Fide`, `BONAFIDE` and `bona fide` have in common."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", text).casefold())


def is_number(cell: str) -> bool:
    return re.fullmatch(_NUMBER, cell, re.ASCII) is not None


def mostly(column: pd.Series, test: Callable[[str], bool]) -> bool:
    """Whether over half of an even sample of the cells pass."""
    sample = column.iloc[:: max(len(column) // 200, 1)]
    return 2 * sum(map(test, sample)) > len(sample)


def numbers(table: Table, column: pd.Series) -> pd.Series:
    """Cells as floats, with a decimal point or a decimal comma throughout. Anything else is refused by its line."""
    table.refuse(~column.str.fullmatch(_NUMBER), "{} is not a number. Write it like -1234.5.", column)
    commas = column.str.contains(",", regex=False)
    if commas.any() and column.str.contains(".", regex=False).any():
        table.refuse(commas, "{} has a comma where other lines have a decimal point. Write it like -1234.5.", column)
    if not commas.all() and column[commas].str.fullmatch(_THOUSANDS).all():
        table.refuse(commas, "{} may have a decimal comma or a thousands comma. Write it like 1.234 or 1234.", column)
    return column.str.replace(",", ".").str.replace("−", "-").astype(np.float64)


def finite_numbers(table: Table, column: pd.Series) -> pd.Series:
    """`numbers` that are scores: none may be blank, infinite or NaN."""
    table.refuse(column == "", "there is no score. Fill it in, or remove the line.")
    scores = numbers(table, column)
    table.refuse(~scores.abs().lt(np.inf), "the score is {}. Correct it, or remove the line.", column)
    return scores


def to_csv(table: pd.DataFrame) -> str:
    """CSV without the index. Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    safe = table.set_axis(range(table.shape[1]), axis=1)
    for position in safe:
        if not pd.api.types.is_numeric_dtype(safe[position]):
            safe[position] = safe[position].astype(object).map(_as_text)
    return safe.to_csv(index=False, header=[str(_as_text(str(name))) for name in table], lineterminator="\n")


def features_csv(table: pd.DataFrame) -> str:
    """`to_csv` of a column of names and then many of numbers, which Arrow writes five times as fast."""
    import pyarrow.csv

    numbers, row = io.BytesIO(), csv.writer(SimpleNamespace(write=str), lineterminator="\n").writerow
    columns = pyarrow.Table.from_pandas(table.iloc[:, 1:], preserve_index=False)
    pyarrow.csv.write_csv(columns, numbers, pyarrow.csv.WriteOptions(include_header=False))
    lines = zip(table.iloc[:, 0], numbers.getvalue().decode().splitlines(), strict=True)
    return to_csv(table.head(0)) + "".join(f"{row([_as_text(name)])[:-1]},{line}\n" for name, line in lines)


def _as_text(cell: object) -> object:
    if not isinstance(cell, str):
        return cell
    # A bare carriage return is not quoted by every version of the csv module, and would start a row.
    cell = cell.replace("\r\n", "\n").replace("\r", "\n")
    return f"'{cell}" if re.match(_FORMULA_START, cell) and cell != "-" and not is_number(cell) else cell


def _find_start(lines: list[str], header: Recogniser, row: Recogniser) -> _Start | None:
    """The surest signs come first: a title such as `Audio set 2` can look like a row, or a header with spaces."""
    passes = ((header, _SEPARATORS.replace(" ", "")), (header, " "), (row, _SEPARATORS))
    tries = ((test, *pair) for test, separators in passes for pair in product(enumerate(lines), separators))
    for recognise, (number, line), separator in tries:
        cells = _split(line, separator)
        if not cells or not recognise(_without_padding(cells)):
            continue
        # Lines just above with the same shape and a digit are faulty rows, to be refused rather than passed over.
        while recognise is row and number and re.search(r"\d", above := lines[number - 1]):
            if len(_split(above, separator)) != len(cells) or (separator != " " and above.endswith(separator * 2)):
                break
            number -= 1
        return _Start(number, separator, cells, recognise is header)
    return None


def _split(line: str, separator: str) -> list[str]:
    """The line's cells, or none if this is plainly not its separator."""
    text = line.replace("\t", " ").strip() if separator == " " else line
    cells = [cell.strip() for cell in next(csv.reader([text], delimiter=separator, skipinitialspace=True))]
    if separator == " " and any("|" in cell or ("," in cell and not is_number(cell)) for cell in cells):
        return []
    return cells if len(cells) > 1 or not re.search(r"[\t;|, ]", line.strip()) else []


def _without_padding(cells: list[str]) -> list[str]:
    return cells[: max((count for count, cell in enumerate(cells, 1) if cell), default=1)]


def _parse(text: str, start: _Start, name: str) -> pd.DataFrame:
    """One column more than the first line has, to catch rows that spill over."""
    try:
        cells = pd.read_csv(
            io.BytesIO(text.split("\n", start.line)[-1].encode()),
            sep=r"\s+" if start.separator == " " else start.separator,
            names=range(len(start.cells) + 1),
            dtype=str,
            na_filter=False,
            skip_blank_lines=False,
            skipinitialspace=True,
        )
    except pd.errors.ParserError as error:
        if line := re.search(r"fields in line (\d+)", str(error)):
            raise SpoofmapError(f"{name}, line {int(line[1]) + start.line}: {_too_many_cells(start)}") from None
        raise SpoofmapError(f"{name} has a quotation mark that is never closed.") from None
    cells = cells.set_axis(cells.index + start.line + 1).apply(lambda column: column.str.strip())
    if "'" in text:
        cells = cells.apply(lambda column: column.str.replace(f"^'({_FORMULA_START})", r"\1", regex=True))
    return pd.DataFrame(cells[(cells != "").any(axis=1)])


def _too_many_cells(start: _Start) -> str:
    return f"there are more cells than in line {start.line + 1}. Put quotes around text that holds the separator."
