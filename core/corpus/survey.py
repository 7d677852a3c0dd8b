"""What a corpus holds and what is wrong with its files, found before the long run."""

import hashlib
import os
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from spoofmap.core import audio
from spoofmap.core.corpus.table import BONAFIDE, SPLITS, SPOOF, Corpus, natural_order
from spoofmap.core.errors import AudioError, require_type
from spoofmap.core.work import Progress, Work, silent

MISSING, UNREADABLE, DUPLICATE = PROBLEMS = ("missing", "unreadable", "duplicate")
_BATCH = 500
_GLANCE_BYTES = 4096
DECODED_UP_TO = 300 * 10**6
"""Bytes. A corpus this small is decoded whole in seconds."""
# Speech is never packed as tightly as constant audio is.
_LEAST_BYTES_A_SECOND = 1000


@dataclass(frozen=True, eq=False)
class Survey:
    problems: pd.DataFrame
    """`problem` (one of PROBLEMS), `path`, `split`, `label` and `detail`, indexed by the clip's row."""
    seconds: pd.Series
    """Each clip's length; NaN if it is missing or unreadable."""
    decoded: bool
    """Every sample was read."""

    @property
    def all_clear(self) -> str:
        """What can be said when there are no problems."""
        if self.decoded:
            return "Every file is there and readable, and none is a duplicate"
        return "Every file is there with a sound header, and none is a duplicate (`corpus --decode` reads every sample)"

    def count(self, problem: str) -> int:
        return int((self.problems.problem == problem).sum())


def counts(corpus: Corpus, by: str) -> pd.DataFrame:
    """For each value of a column: its `bonafide` and `spoof` clips, then its clips in each split."""
    clips = corpus.clips
    sides = [("label", [BONAFIDE, SPOOF])] + ([("split", list(SPLITS))] if by != "split" and "split" in clips else [])
    parts = [
        clips.groupby([clips[by].rename("value"), column])
        .size()
        .unstack(fill_value=0)
        .reindex(columns=names, fill_value=0)
        for column, names in sides
    ]
    table = pd.concat(parts, axis=1)
    first = [value for value in (*SPLITS, BONAFIDE) if value in table.index]
    rest = sorted(table.index.difference(first), key=lambda value: natural_order(str(value)))
    return table.loc[[*first, *rest]].rename_axis(index=by, columns=None).reset_index()


def survey(corpus: Corpus, *, decode: bool = False, jobs: int | None = None, progress: Progress = silent) -> Survey:
    """Find every missing, unreadable and duplicate file.

    A small corpus is decoded whole, and so is any with `decode`. Otherwise only files that look silent are: of the
    others, headers and last frames are read, which misses damage within.
    """
    require_type(corpus, Corpus, "The corpus", "what open_corpus gives")
    clips = corpus.clips
    files: list[str] = clips.file.tolist()
    sizes = Work(1, progress=progress).each("Finding files", _size, files, largest=_BATCH)
    found = [(row, MISSING, "is missing.") for row, size in enumerate(sizes) if size is None]
    present = [row for row, size in enumerate(sizes) if size is not None]
    decode = decode or sum(size or 0 for size in sizes) <= DECODED_UP_TO

    def length(file: str) -> float | str:
        try:
            if decode or _looks_silent(file, seconds := audio.duration(file)):
                return len(audio.load_clip(file)) / audio.RATE
            return seconds
        except AudioError as error:
            return error.cause

    stage = "Decoding" if decode else "Reading headers"
    measured = Work(jobs, progress=progress).each(stage, length, [files[row] for row in present], largest=_BATCH)
    lengths = dict(zip(present, measured, strict=True))
    found += [(row, UNREADABLE, cause) for row, cause in lengths.items() if isinstance(cause, str)]
    seconds = {row: value for row, value in lengths.items() if not isinstance(value, str)}

    readable = list(seconds)
    for group in identical_files([files[row] for row in readable], progress=progress):
        first, *copies = (readable[position] for position in group)
        found += [(row, DUPLICATE, _duplicate_detail(clips, row, first)) for row in copies]
    table = pd.DataFrame(found, columns=["row", "problem", "detail"]).set_index("row").rename_axis(None)
    table = table.join(clips.reindex(columns=["path", "split", "label"]))
    return Survey(
        table[["problem", "path", "split", "label", "detail"]], pd.Series(seconds, clips.index, float), decode
    )


def identical_files(files: Sequence[str], *, progress: Progress = silent) -> list[list[int]]:
    """Positions of files with the same bytes, in groups of two or more. Missing and empty files are in none.

    Only files of equal size are opened, and only those that also agree in the middle are read through.
    """
    groups = [list(range(len(files)))]
    steps: dict[str, Callable[[str], Hashable]] = {
        "Comparing sizes": _size,
        "Comparing files of equal size": _glance,
        "Confirming duplicates": _digest,
    }
    for stage, fingerprint in steps.items():
        members = [(number, position) for number, group in enumerate(groups) for position in group]
        marks = Work(1, progress=progress).each(stage, fingerprint, [files[k] for _, k in members], largest=_BATCH)
        alike: dict[tuple[int, Hashable], list[int]] = {}
        for (number, position), mark in zip(members, marks, strict=True):
            if mark:
                alike.setdefault((number, mark), []).append(position)
        groups = [group for group in alike.values() if len(group) > 1]
    return sorted(groups)


def _duplicate_detail(clips: pd.DataFrame, row: int, first: int) -> str:
    what = "is listed twice" if clips.file[row] == clips.file[first] else f"is identical to {clips.path[first]}"
    clashes = [
        f", with {column} {clips[column][first]}"
        for column in ("split", "label")
        if column in clips and clips[column][row] != clips[column][first]
    ]
    return f"{what}{''.join(clashes)}."


def _looks_silent(file: str, seconds: float) -> bool:
    return (_size(file) or 0) < _LEAST_BYTES_A_SECOND * seconds + 2 * _GLANCE_BYTES or len(set(_middle(file))) <= 8


def _size(file: str) -> int | None:
    try:
        return os.stat(file).st_size  # noqa: PTH116 - a Path for each of a million files costs seconds
    except PermissionError, UnicodeEncodeError:
        return 0  # It may well be there: opening it gives the cause.
    except OSError, ValueError:
        return None


def _middle(file: str) -> bytes:
    try:
        with Path(file).open("rb", buffering=0) as opened:
            opened.seek(opened.seek(0, os.SEEK_END) // 2)
            return opened.read(_GLANCE_BYTES)
    except OSError:
        return b""


def _glance(file: str) -> bytes | None:
    return hashlib.sha256(middle).digest() if (middle := _middle(file)) else None


def _digest(file: str) -> bytes | None:
    try:
        with Path(file).open("rb") as opened:
            return hashlib.file_digest(opened, "sha256").digest()
    except OSError:
        return None
