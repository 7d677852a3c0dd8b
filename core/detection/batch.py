"""Scoring files and folders, where one bad file does not stop the rest."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from spoofmap.core import audio
from spoofmap.core.corpus import UNKNOWN
from spoofmap.core.detection.detector import Detector
from spoofmap.core.detection.judgement import Judgement, Timeline
from spoofmap.core.errors import AudioError
from spoofmap.core.features.extraction import seconds_apart
from spoofmap.core.work import Work

type Outcome = Judgement | AudioError
_SHORT_FILE_BYTES, _LONG_SECONDS = 2**20, 180


class _Order(NamedTuple):
    position: int
    file: Path
    name: str


def judge_files(
    detector: Detector, paths: Iterable[Path], *, gender: str = UNKNOWN, work: Work | None = None
) -> list[tuple[Path, Outcome]]:
    """A folder stands for every audio file below it."""
    files = [file for path in paths for file in (path.is_dir() and audio.audio_files(path)) or [path]]
    judged = dict(pair for batch in judge_in_batches(detector, files, gender, work or Work()) for pair in batch.items())
    return [(file, judged[position]) for position, file in enumerate(files)]


def judge_in_batches(
    detector: Detector, files: Sequence[Path], gender: str, work: Work
) -> Iterator[dict[int, Outcome]]:
    """By position. Short files share the cores, and a long one takes them all in its turn."""
    judge = partial(_judge_each, detector, gender)
    # Other processes do not follow this one from folder to folder.
    orders = [_Order(position, file.absolute(), str(file)) for position, file in enumerate(files)]
    if len(files) == 1:
        yield judge(work, orders)
        return
    large = list(map(_is_large, files))
    long, short = ([order for order in orders if large[order.position] == wanted] for wanted in (True, False))
    seconds = seconds_apart(detector.readers)
    for _, batch in work.batches("Scoring", partial(judge, Work(1)), short, largest=64, seconds_each=seconds):
        yield batch
    for done, order in enumerate(long):
        work.progress("Scoring long recordings", done, len(long))
        yield judge(Work(work.jobs), [order])


def _judge_each(detector: Detector, gender: str, work: Work, orders: Sequence[_Order]) -> dict[int, Outcome]:
    return {position: outcome_of(detector, file, gender, work, name) for position, file, name in orders}


def _is_large(file: Path) -> bool:
    try:
        return file.stat().st_size > _SHORT_FILE_BYTES and (audio.header(file).seconds or math.inf) > _LONG_SECONDS
    except OSError, ValueError, AudioError:
        return False  # Judging it gives the cause.


def outcome_of(
    detector: Detector, source: audio.Source | audio.Array, gender: str, work: Work, name: str | None = None
) -> Outcome:
    if isinstance(source, Path) and source.is_dir():
        return AudioError(name or str(source), "holds no audio files.")
    try:
        judgement = detector.judge(source, gender, name=name, work=work)
    except AudioError as error:
        return error
    # Thousands of timelines would fill the memory.
    return replace(judgement, timeline=Timeline(judgement.timeline.seconds, judgement.timeline.channels))
