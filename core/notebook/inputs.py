"""From what a notebook has at hand to corpora and recordings."""

import os
import tempfile
from collections.abc import Mapping
from dataclasses import replace
from functools import cache
from numbers import Integral
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import soundfile

from spoofmap.core import audio, support
from spoofmap.core.corpus import Corpus, open_corpus, words
from spoofmap.core.corpus.assemble import Listing, as_corpus
from spoofmap.core.corpus.manifest import describe_clips
from spoofmap.core.errors import SpoofmapError
from spoofmap.core.support.records import as_table

_FRAME = "The data frame"
_RATE_COLUMNS = ("rate", "sample_rate", "sampling_rate")


def as_recording(given: Any, rate: int | None) -> audio.Source | audio.Array:
    """A path, bytes, samples, `(samples, rate)`, or a Hugging Face dict of `array` and `sampling_rate`."""
    if isinstance(given, str | bytes):
        return given
    if isinstance(given, os.PathLike):
        return Path(given)
    if isinstance(given, Mapping) and "array" in given:
        given, rate = given["array"], given.get("sampling_rate", rate)
    elif is_pair(given):
        given, rate = given
    if not isinstance(rate, Integral):
        raise SpoofmapError("Samples need their sample rate as a whole number of Hz, as in rate=16000.")
    samples = np.asarray(given)
    # As scipy.io.wavfile and sound cards give them.
    scaled = samples / np.float32(2 ** (8 * samples.itemsize - 1)) if samples.dtype in (np.int16, np.int32) else samples
    return audio.Array(scaled, int(rate))


def is_pair(given: Any) -> bool:
    return isinstance(given, tuple) and len(given) == 2 and isinstance(given[1], Integral)


def as_a_corpus(given: Any, bonafide_label: object = None, rate: int | None = None) -> Corpus:
    label = None if bonafide_label is None else str(bonafide_label)
    if isinstance(given, pd.DataFrame):
        return _from_frame(given.rename(columns=str), label, rate)
    return given if isinstance(given, Corpus) else open_corpus(given, bonafide_label=label)


def recordings_in(frame: pd.DataFrame, rate: int | None) -> list[audio.Source | audio.Array]:
    column = next((name for name in ("audio", "file", "path") if name in frame), None)
    if column is None:
        raise SpoofmapError(f"{_FRAME} needs a column named path, or audio with the samples.")
    rates = next((frame[name].tolist() for name in _RATE_COLUMNS if name in frame), [rate] * len(frame))
    return [as_recording(*pair) for pair in zip(frame[column], rates, strict=True)]


def _from_frame(frame: pd.DataFrame, bonafide_label: str | None, rate: int | None) -> Corpus:
    records = frame[
        [
            name
            for name in frame
            if frame.empty
            or pd.api.types.is_scalar(frame[name].iloc[0])
            or isinstance(frame[name].iloc[0], os.PathLike)
        ]
    ]
    if not words.column_meanings(records.columns) & {"path", "id"}:
        records = records.assign(id=frame.index)
    if "audio" in frame and "audio" not in records:
        records = records.assign(path=[_as_file(each) for each in recordings_in(frame, rate)])
    elif "file" in frame and "path" in frame:  # As in a corpus's own table, whose paths start from its folder.
        records = records.assign(path=frame.file).drop(columns="file")
    table = as_table(records.set_axis(range(1, len(records) + 1)), _FRAME)
    try:
        clips, notes = describe_clips(table, words.name_columns(table), bonafide_label)
    except SpoofmapError as error:
        raise SpoofmapError(
            str(error).replace("--bonafide-label VALUE", "bonafide_label=").replace(", line ", ", row ")
        ) from None
    if "label" not in clips:
        raise SpoofmapError(f"{_FRAME} needs a column named label, which holds bonafide or spoof.")
    corpus = as_corpus(Listing("data frame", Path.cwd(), clips, notes, name="the data frame"), Path.cwd())
    return replace(corpus, bonafide_label=bonafide_label)


def _as_file(recording: audio.Source | audio.Array) -> str:
    """Corpora are read from files. These last as long as the process, and are named after their samples."""
    if isinstance(recording, str | Path):
        return str(recording)
    samples = audio.load(recording, shortest=0)
    file = Path(_scratch().name) / f"{support.cache.content_digest(samples)}.wav"
    if not file.exists():
        soundfile.write(file, samples, audio.RATE, "FLOAT")
    return str(file)


@cache
def _scratch() -> tempfile.TemporaryDirectory[str]:
    return tempfile.TemporaryDirectory(prefix="spoofmap-")
