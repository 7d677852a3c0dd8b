"""The clips that a bank learns from."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
import pandas as pd

from spoofmap.core import audio
from spoofmap.core.corpus import BONAFIDE, SPOOF, Corpus
from spoofmap.core.errors import AudioError, SpoofmapError
from spoofmap.core.support import Ints, Samples, cache
from spoofmap.core.work import Work

_FAILURES = cache.digest("clips that could not be read")


def lacking_class(corpus: Corpus, label: str) -> SpoofmapError:
    kind = "bona fide" if label == BONAFIDE else "spoofed"
    if (corpus.clips.label[corpus.clips.split == "train"] == label).any():
        return SpoofmapError(f"None of {corpus.name}'s {kind} train clips can be read; `spoofmap corpus` says why.")
    return SpoofmapError(
        f"{corpus.name} has no {kind} clips in its train split, so nothing can be fitted on it. "
        "Score it with a detector from another corpus: `spoofmap evaluate --model FILE`."
    )


def require_both_classes(corpus: Corpus, labels: pd.Series[str]) -> None:
    for label in (BONAFIDE, SPOOF):
        if not (labels == label).any():
            raise lacking_class(corpus, label)


def sample_classes(clips: pd.DataFrame, *, each: int, seed: int = 0) -> Ints:
    """The positions of up to `each` clips of bona fide speech and of every attack."""
    shuffled = np.random.default_rng(seed).permutation(len(clips))
    attacks = clips.attack.iloc[shuffled]
    return np.sort(shuffled[attacks.groupby(attacks).cumcount().to_numpy() < each])


def sample_split(corpus: Corpus, split: str, *, each: int, seed: int = 0) -> pd.DataFrame:
    clips = corpus.clips[corpus.clips.split == split].sort_values("path")
    return clips.iloc[sample_classes(clips, each=each, seed=seed)]


def training_key(name: str, *tables: pd.DataFrame) -> str:
    """Changes with these clips' audio and labels, and when one that `read_each` had to leave out can be read."""
    failed = _failed_stamps()
    parts: list[object] = []
    for table in tables:
        stamps = cache.stamps(table.file)
        mended = [file for file in table.file[np.isin(stamps, failed)] if _read(lambda *_: None, (0, file))]
        parts += [stamps, table.attack.tolist(), table.speaker.tolist(), table.gender.tolist(), mended]
    return cache.digest(name, *parts)


def read_each[T](
    clips: pd.DataFrame,
    function: Callable[[Samples, int], T],
    stage: str,
    work: Work,
    *,
    resume: str | None = None,
    seconds_each: float = 0,
) -> tuple[pd.DataFrame, list[T]]:
    """The clips that can be read, and `function` of each one's samples and position.

    Under a key to `resume` by, results are kept in the cache as they come, until `cache.forget` is called with it.
    """
    known: dict[int, list[T]] = dict(pair for chunk in cache.chunks(resume) for pair in chunk) if resume else {}
    lacking = [numbered for numbered in enumerate(clips.file) if not known.get(numbered[0])]
    # Progress is shown, and Stop obeyed, only between batches, and a clip's examples can take a third of a second.
    for _, batch in work.batches(stage, partial(_read_batch, function), lacking, largest=8, seconds_each=seconds_each):
        known.update(batch)
        if resume:
            cache.add_chunk(resume, batch)
    results = [known[position] for position in range(len(clips))]
    read = np.array(list(map(bool, results)), bool)
    # A disk or a network can fail and recover with no change to the file's stamp.
    if len(new := np.setdiff1d(cache.stamps(clips.file[~read]), _failed_stamps())):
        cache.add_chunk(_FAILURES, new)
    return clips[read], [found for result in results for found in result]


def _read_batch[T](
    function: Callable[[Samples, int], T], batch: Sequence[tuple[int, str]]
) -> list[tuple[int, list[T]]]:
    return [(numbered[0], _read(function, numbered)) for numbered in batch]


def _failed_stamps() -> cache.Stamps:
    return np.concatenate([np.empty(0, np.uint64), *cache.chunks(_FAILURES)])


def _read[T](function: Callable[[Samples, int], T], numbered: tuple[int, str]) -> list[T]:
    try:
        return [function(audio.load(numbered[1]), numbered[0])]
    except AudioError:
        return []  # Extraction meets the same file, and reports it.
