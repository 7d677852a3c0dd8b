"""Walking through a recording of any length: each channel that has its own speech, a few seconds at a time."""

import math
from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain
from typing import NamedTuple

import numpy as np

from spoofmap.core import audio
from spoofmap.core.audio import RATE
from spoofmap.core.audio.decoding import Stream, resampled
from spoofmap.core.audio.reading import Array, Source
from spoofmap.core.detection.judgement import Judgement, Span
from spoofmap.core.support import Floats, Samples
from spoofmap.core.work import Work

WINDOW_SECONDS = 3
WHOLE_SECONDS = 30
"""Up to this length a recording is also judged in one piece, as it would be in a corpus."""

_WINDOW, _BLOCK, _STEP = WINDOW_SECONDS * RATE, 60 * RATE, RATE // 20
_SAME_SOUND = 0.8  # The correlation of two channels.
_SILENT_DB, _AS_LOUD_DB, _SPEECH_RANGE_DB = 50, 6, 30
_LEAST_STEPS = 10  # Of sound in a window.
_CLOSE_CALL = 1.5

type Judge = Callable[[Samples, Span], Judgement]
"""Of mono samples, which are that stretch of the recording."""


class Heard(NamedTuple):
    judgement: Judgement
    level: float
    """Of its loudest half second, in dB."""
    scrap: bool = False
    """It holds under a second of sound, as at the start of a turn. Such scores stray far."""


class Walk(NamedTuple):
    wholes: list[Heard]
    """Each channel of a short recording in one piece."""
    windows: list[Heard]
    peaks: Floats
    seconds: float


class _Block(NamedTuple):
    first: int
    frames: Samples
    last: bool


def walk(stream: Stream, judge: Judge, work: Work) -> Walk:
    blocks, count = _blocks(stream), math.ceil((stream.seconds or 0) * RATE / _BLOCK)
    opening = next(blocks)
    if opening.last:
        return _walk_block(judge, opening)
    parts = list(work.stream("Minutes judged", partial(_walk_block, judge), chain([opening], blocks), count))
    windows = [window for part in parts for window in part.windows]
    return Walk([], windows, np.concatenate([part.peaks for part in parts]), parts[-1].seconds)


def voices(frames: Samples) -> dict[int, Samples]:
    """By channel, from 1. Channels that hold one sound are mixed, and go by the first that is among the loudest."""
    if frames.shape[1] == 1:
        return {1: frames[:, 0]}
    centred = frames - frames.mean(axis=0)
    products = (centred.T @ centred).astype(np.float64)
    energies = np.diagonal(products)
    groups: dict[int, list[int]] = {}
    for channel in np.argsort(-energies, kind="stable").tolist():
        silent = energies[channel] <= energies.max() * 10 ** (-_SILENT_DB / 10)
        alike = products[channel] ** 2 > _SAME_SOUND**2 * energies[channel] * energies
        groups.setdefault(next((loud for loud in groups if silent or alike[loud]), channel), []).append(channel)
    loud_enough = {loud: energies >= energies[loud] * 10 ** (-_AS_LOUD_DB / 10) for loud in groups}
    names = {loud: 1 + min(each for each in group if loud_enough[loud][each]) for loud, group in groups.items()}
    return dict(sorted((names[loud], audio.mix(frames[:, sorted(group)])) for loud, group in groups.items()))


def sound_of(source: Source | Array, stretch: Span, name: str | None = None) -> Samples:
    """A stretch as it was judged."""
    frames = audio.excerpt(source, stretch.start, stretch.end - stretch.start, name=name)
    return voices(frames).get(stretch.channel, frames[:, stretch.channel - 1])


def _blocks(stream: Stream) -> Iterator[_Block]:
    """Each reaches half a window into the next, and the last is at least a window long."""
    first, waiting = 0, []
    for piece in resampled(stream, RATE):
        waiting.append(piece)
        while sum(map(len, waiting)) >= _BLOCK + _WINDOW:
            frames = np.concatenate(waiting)
            yield _Block(first, frames[: _BLOCK + _WINDOW // 2], False)
            first, waiting = first + _BLOCK, [frames[_BLOCK:]]
    yield _Block(first, np.concatenate(waiting), True)


def _walk_block(judge: Judge, block: _Block) -> Walk:
    length = len(block.frames)

    def hear(start: int, end: int, *, always: bool = False) -> list[Heard]:
        heard = []
        for channel, samples in voices(block.frames[start:end]).items():
            level, steps = _loudness(samples)
            if always or steps >= _LEAST_STEPS:
                stretch = Span(channel, (block.first + start) / RATE, (block.first + end) / RATE, math.nan)
                heard.append(Heard(judge(np.ascontiguousarray(samples), stretch), level, steps < 2 * _LEAST_STEPS))
        return heard

    own = block.frames if block.last else block.frames[:_BLOCK]
    peaks = np.maximum.reduceat(np.abs(own), np.arange(0, len(own), _STEP))
    short = not block.first and length <= WHOLE_SECONDS * RATE
    wholes = hear(0, length, always=True) if short else []
    if short and length <= 2 * _WINDOW:
        return Walk(wholes, [], peaks, length / RATE)

    found = {start: hear(start, start + _WINDOW) for start in range(0, length - _WINDOW + 1, _WINDOW)}
    # Windows overlap by half, but only where that can tell more than the two beside it.
    for start in range(_WINDOW // 2, length - _WINDOW + 1, _WINDOW):
        before, after = (found.get(start + step) for step in (-_WINDOW // 2, _WINDOW // 2))
        if before is None or after is None or not _settled(before, after):
            found[start] = hear(start, start + _WINDOW)
    if length - _WINDOW - max(found) > _WINDOW // 8:
        found[length - _WINDOW] = hear(length - _WINDOW, length)
    windows = [window for start in sorted(found) for window in found[start]]
    return Walk(wholes, windows, peaks, (block.first + length) / RATE)


def _settled(before: list[Heard], after: list[Heard]) -> bool:
    """Whether the same channels speak in both, and each is clearly real in both, or as clearly spoofed."""
    if [each.judgement.stretch.channel for each in before] != [each.judgement.stretch.channel for each in after]:
        return False
    margins = np.array([[each.judgement.margin for each in side] for side in (before, after)])
    low, high = margins.min(axis=0), margins.max(axis=0)
    return bool(np.all((low > _CLOSE_CALL) | (high < np.minimum(low / 2, -_CLOSE_CALL))))


def _loudness(samples: Samples) -> tuple[float, int]:
    """The level, and how many steps hold sound."""
    powers = np.sort(samples[: len(samples) // _STEP * _STEP].reshape(-1, _STEP).var(axis=1))
    sounding = int(np.count_nonzero(powers > powers[-1] * 10 ** (-_SPEECH_RANGE_DB / 10) + 1e-20))
    return float(10 * np.log10(powers[-_LEAST_STEPS:].mean() + 1e-20)), sounding
