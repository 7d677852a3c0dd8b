"""The decoders. They go by a file's content, and hand over samples a block at a time."""

import io
import math
import os
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from itertools import chain, groupby, pairwise
from pathlib import PurePath
from typing import TYPE_CHECKING, Any, BinaryIO, NamedTuple

import numpy as np
import soundfile
import soxr

from spoofmap.core.audio import headers
from spoofmap.core.support import Samples

if TYPE_CHECKING:
    import av

HEADERLESS = {
    **dict.fromkeys((".ulaw", ".ul", ".mulaw", ".pcmu"), ("ULAW", 8000)),
    **dict.fromkeys((".alaw", ".al", ".pcma"), ("ALAW", 8000)),
    **dict.fromkeys((".sln", ".slin"), ("PCM_16", 8000)),
    **{f".sln{rate // 1000}": ("PCM_16", rate) for rate in (12_000, 16_000, 24_000, 32_000, 44_100, 48_000)},
}
"""Telephone systems' bare mono samples, whose coding and rate only the name can tell."""

_BLOCK_SAMPLES = 2**20
_MIN_SHARE_PRESENT = 0.9
# Only containers that hold their own audio: playlists and concat scripts would have FFmpeg open what they name.
_FFMPEG_OPTIONS = {
    "format_whitelist": "aac,ac3,aiff,amr,ape,asf,au,avi,caf,flac,gsm,matroska,mov,mp3,nistsphere,ogg,w64,wav,wv",
    "protocol_whitelist": "none",
}
_LENGTH_GUESSED_FROM_BIT_RATE = {"aac", "ac3", "amr", "asf", "mp3", "wav"}
_GSM_FRAME_BYTES = 33


class UndecodableError(Exception):
    """This decoder cannot read the file; another may."""


class CutOffError(Exception):
    """Much of the audio that the header promises is not there."""


class Coding(NamedTuple):
    codec: str = ""
    kilobits: float = math.inf
    """A second, with the container's own."""


class Stream(NamedTuple):
    rate: int
    seconds: float | None
    """The length that the header states, if it can be trusted."""
    blocks: Iterator[Samples]
    """Each shaped (frames, channels)."""
    coding: Coding = Coding()


type Decoder = Callable[[float], AbstractContextManager[Stream]]
"""Opens its file, to be read from so many seconds on."""


def decoders(file: BinaryIO, name: str) -> list[Decoder]:
    """In the order to try them."""
    if (bare := HEADERLESS.get(PurePath(name).suffix.lower())) and not headers.has_signature(file):
        layout: dict[str, Any] = {
            "format": "RAW",
            "subtype": bare[0],
            "samplerate": bare[1],
            "channels": 1,
            "endian": "LITTLE",
        }
        return [partial(libsndfile, file, **layout)]
    if _size(file) < _MIN_SHARE_PRESENT * headers.stated_bytes(file):
        raise CutOffError
    if len(links := headers.ogg_links(file)) > 1:
        return [partial(_chained, file, links)]
    return [partial(libsndfile, file), partial(ffmpeg, file)]


@contextmanager
def libsndfile(file: BinaryIO, start: float = 0, **layout: Any) -> Iterator[Stream]:
    size = _size(file)
    file.seek(0)
    try:
        # A descriptor is read without calls back into Python. libsndfile closes it, also when it fails.
        with soundfile.SoundFile(file if isinstance(file, io.BytesIO) else os.dup(file.fileno()), **layout) as sound:
            # libsndfile guesses the length of some MP3 streams, and stops there.
            if sound.subtype.startswith("MPEG") or not 0 < sound.frames < 2**62:
                raise UndecodableError
            seconds = sound.frames / sound.samplerate
            first = int(min(start * sound.samplerate, sound.frames - 1))
            coding = Coding(sound.subtype.lower(), size / 125 / seconds)
            yield Stream(sound.samplerate, seconds, _read(sound, first), coding)
    except soundfile.LibsndfileError as error:
        raise UndecodableError from error


def _read(sound: soundfile.SoundFile, first: int) -> Iterator[Samples]:
    position = sound.seek(first) if first and sound.seekable() else 0
    while position < sound.frames:
        wanted = min(sound.frames - position, _BLOCK_SAMPLES // sound.channels)
        block = sound.read(wanted, dtype="float32", always_2d=True)
        if not len(block):
            raise UndecodableError
        if position + len(block) > first:
            yield block[max(first - position, 0) :]
        position += len(block)


@contextmanager
def ffmpeg(file: BinaryIO, start: float = 0) -> Iterator[Stream]:
    import av

    known_format = "gsm" if _is_gsm(file) else None
    file.seek(0)
    try:
        with av.open(file, "r", known_format, container_options=_FFMPEG_OPTIONS) as container:
            track = next(iter(container.streams.audio), None)
            if track is None or track.cctx is None or not (rate := track.cctx.rate):
                raise UndecodableError
            trusted = container.format.name not in _LENGTH_GUESSED_FROM_BIT_RATE
            seconds = container.duration / av.time_base if container.duration and trusted else None
            bits = track.cctx.bit_rate or container.bit_rate or math.inf
            coding = Coding(track.cctx.codec.canonical_name, bits / 1000)
            yield Stream(rate, seconds, _convert(_decode(container, track, seconds, start), rate), coding)
    except (av.FFmpegError, OSError, ValueError) as error:
        raise UndecodableError from error


@contextmanager
def _chained(file: BinaryIO, starts: list[int], start: float) -> Iterator[Stream]:
    """Ogg files joined end to end. Both libraries stop at the first, or at one of another rate."""

    def links() -> Iterator[Stream]:
        for first, last in pairwise([*starts, _size(file)]):
            file.seek(first)
            with ffmpeg(io.BytesIO(file.read(last - first))) as link:
                yield link

    def blocks(rate: int) -> Iterator[Samples]:
        channels, skipped = 0, round(start * rate)
        for link in links():
            for block in resampled(link, rate):
                channels = channels or block.shape[1]
                if block.shape[1] != channels:
                    block = np.repeat(block.mean(axis=1, keepdims=True), channels, axis=1)
                if len(block) > skipped:
                    yield block[skipped:]
                skipped = max(skipped - len(block), 0)

    opening = next(links())
    yield Stream(opening.rate, None, blocks(opening.rate), opening.coding)


def resampled(stream: Stream, rate: int) -> Iterator[Samples]:
    first = next(stream.blocks, None)
    if first is None:
        return
    blocks = chain([first], stream.blocks)
    if stream.rate == rate:
        yield from blocks
        return
    resampler = soxr.ResampleStream(stream.rate, rate, first.shape[1])
    yield from map(resampler.resample_chunk, blocks)
    yield resampler.resample_chunk(first[:0], last=True)


def _size(file: BinaryIO) -> int:
    return file.seek(0, os.SEEK_END)


def _is_gsm(file: BinaryIO) -> bool:
    """GSM 06.10 has no header, but every frame starts with the same four bits."""
    file.seek(0)
    starts = file.read(64 * _GSM_FRAME_BYTES)[::_GSM_FRAME_BYTES]
    return len(starts) > 2 and all(byte >> 4 == 0xD for byte in starts)


def _decode(
    container: av.container.InputContainer, track: av.AudioStream, seconds: float | None, start: float
) -> Iterator[av.AudioFrame]:
    """Skip damaged packets, as players do, unless much of the recording is lost with them."""
    import av

    decoded, reached, damaged = 0.0, 0.0, False
    # A film's picture may outlast its sound, so every stream counts towards the stated length.
    for packet in container.demux():
        if packet.pts is not None:
            reached = max(reached, (packet.pts + (packet.duration or 0)) * float(packet.time_base or 0))
        if packet.stream_index != track.index or reached < start:
            continue
        try:
            frames = track.decode(packet)
        except av.FFmpegError:
            damaged = True
            continue
        decoded += sum(frame.samples / frame.sample_rate for frame in frames)
        yield from frames
    if damaged and not decoded:
        raise UndecodableError
    # Some FLAC encoders state a little more than they write.
    least = 0.75 if container.format.name == "flac" and not damaged else _MIN_SHARE_PRESENT
    if seconds and (start + decoded if damaged else max(reached, decoded)) < least * seconds - 0.1:
        raise CutOffError


def _convert(frames: Iterator[av.AudioFrame], rate: int) -> Iterator[Samples]:
    """Float samples at one rate and in the first frame's channels, even if the stream changes on the way."""
    import av

    layout = None
    for _, run in groupby(frames, lambda frame: (frame.format.name, frame.layout.name, frame.sample_rate)):
        first = next(run)
        layout = layout or first.layout
        converter = av.AudioResampler("flt", layout, rate, frame_size=2**15)
        for frame in chain([first], run, [None]):
            if frame is not None:
                frame.pts = None
            for block in converter.resample(frame):
                yield np.asarray(block.to_ndarray(), dtype=np.float32).reshape(block.samples, -1)
