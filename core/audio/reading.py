"""Opening a recording, and checking it while it is read."""

import io
import stat
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from os import PathLike
from pathlib import Path
from typing import BinaryIO, NamedTuple

import numpy as np

from spoofmap.core.audio import decoding
from spoofmap.core.audio.decoding import Stream
from spoofmap.core.errors import AudioError, require_type
from spoofmap.core.support import Floats, Samples

type Source = Path | str | bytes

MIN_SECONDS = 0.5
MAX_BYTES = 200 * 2**20
"""The limit on an upload. A file on disk is streamed, so only its length is limited."""
MIN_RATE, MAX_RATE = 1_000, 768_000
_ARRAY_BLOCK = 2**20


class Array(NamedTuple):
    """Samples that are in memory already."""

    frames: Floats
    rate: int


class Limits(NamedTuple):
    """On a recording's length, in seconds."""

    most: float
    least: float = MIN_SECONDS

    def check(self, seconds: float, name: str, *, so_far: bool = False) -> None:
        if seconds > self.most:
            limit = f"{self.most / 3600:g} hours" if self.most > 3600 else f"{self.most / 60:.0f} minutes"
            raise AudioError(name, f"is too long: the limit is {limit}.")
        if not (so_far or seconds):
            raise AudioError(name, "is empty.")
        if not so_far and seconds < self.least:
            shown = min(seconds, self.least - 0.01)
            raise AudioError(name, f"is too short: {shown:.2f} s, and at least {self.least} s is needed.")


def name_of(source: Source | Array) -> str:
    return "The recording" if isinstance(source, bytes | Array) else str(source)


def read[T](
    source: Source | Array, name: str, limits: Limits, consume: Callable[[Stream], T], *, start: float = 0
) -> T:
    """`consume` of the recording, whose blocks raise AudioError as soon as a fault shows.

    If one decoder fails on the way, `consume` starts afresh with the next.
    """
    with _decoders(source, name) as decoders:
        for decoder in decoders:
            with suppress(decoding.UndecodableError), decoder(start) as stream:
                if not MIN_RATE <= stream.rate <= MAX_RATE:
                    rates = f"{MIN_RATE:,} to {MAX_RATE:,} Hz can be read"
                    raise AudioError(name, f"has a sample rate of {stream.rate:,} Hz; {rates}.")
                limits.check(stream.seconds or 0, name, so_far=True)
                return consume(stream if start else stream._replace(blocks=_checked(stream, name, limits)))
    raise AudioError(name, "is not audio in a format that can be read, or is damaged.")


def _checked(stream: Stream, name: str, limits: Limits) -> Iterator[Samples]:
    frames, first, varies = 0, None, False
    for block in stream.blocks:
        frames += len(block)
        limits.check(frames / stream.rate, name, so_far=True)
        if not (np.isfinite(block.min()) and np.isfinite(block.max())):
            raise AudioError(name, "is damaged: some samples are infinite or not numbers.")
        first = block[0] if first is None else first
        varies = varies or bool((block != first).any())
        yield block
    limits.check(frames / stream.rate, name)
    if not varies:
        raise AudioError(name, "is silent: every sample has the same value.")


@contextmanager
def _decoders(source: Source | Array, name: str) -> Iterator[list[decoding.Decoder]]:
    if isinstance(source, Array):
        yield [lambda start: nullcontext(_stream_of(source, name, start))]
        return
    require_type(source, str | PathLike | bytes, "A recording", "a path, a file's bytes or a NumPy array")
    with _opened(source, name) as file:
        if not file.read(1):
            raise AudioError(name, "is empty.")
        try:
            yield decoding.decoders(file, name if isinstance(source, bytes) else str(source))
        except decoding.CutOffError:
            raise AudioError(name, "is cut off or damaged: it holds much less audio than its header states.") from None


def _stream_of(array: Array, name: str, start: float) -> Stream:
    frames, rate = array
    if frames.dtype.kind not in "fiu" or frames.ndim not in (1, 2) or len(frames) < frames[:1].size:
        given = f"{frames.dtype} shaped {frames.shape}"
        raise AudioError(name, f"is an array of {given}; give real numbers shaped (frames,) or (frames, channels).")
    rows = frames[:, None] if frames.ndim == 1 else frames
    starts = range(int(start * rate), len(rows) if rows.size else 0, _ARRAY_BLOCK)
    blocks = (np.asarray(rows[at : at + _ARRAY_BLOCK], dtype=np.float32) for at in starts)
    return Stream(rate, len(rows) / rate if rate else None, blocks)


def _opened(source: Source, name: str) -> BinaryIO:
    if isinstance(source, bytes):
        if len(source) > MAX_BYTES:
            raise AudioError(name, f"is too large: the limit is {MAX_BYTES // 2**20} MB.")
        return io.BytesIO(source)
    try:
        if not stat.S_ISREG(Path(source).stat().st_mode):
            raise AudioError(name, "is not a file.")
        return io.FileIO(source)
    except UnicodeEncodeError:
        raise AudioError(name, "has a name that this locale cannot spell. Use a UTF-8 locale.") from None
    except FileNotFoundError, NotADirectoryError, ValueError:
        raise AudioError(name, "is missing.") from None
    except OSError as error:
        raise AudioError(name, f"cannot be opened: {error.strerror}.") from None
