"""The main calls. Each does what the command of its name does."""

import os
import re
import sys
import time
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import fields, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from spoofmap.core import detection
from spoofmap.core.corpus import GENDERS, POOLED, UNKNOWN, Corpus
from spoofmap.core.detection import Brought, Detector, Settings, Wishes, bring, to_score, using
from spoofmap.core.detection.batch import judge_files, outcome_of
from spoofmap.core.detection.verdict_files import verdict_table
from spoofmap.core.errors import SpoofmapError, require_choice, require_type
from spoofmap.core.features.outside.plugin import Function
from spoofmap.core.metrics import summary_by
from spoofmap.core.notebook.inputs import as_a_corpus, as_recording, is_pair, recordings_in
from spoofmap.core.notebook.result import Result
from spoofmap.core.scores import read_scores
from spoofmap.core.scores.assess import assess
from spoofmap.core.support.delimited import to_csv
from spoofmap.core.work import Work

_QUIET_SECONDS = 3
type Corpora = Corpus | pd.DataFrame | Path | str | None


def open_corpus(corpus: Corpora = None, *, bonafide_label: object = None, rate: int | None = None) -> Corpus:
    """Open a labelled corpus. Its `clips` is a data frame with a row for each clip.

    Args:
        corpus: A folder, a manifest, `demo:studio` or `demo:voices` (the default); or a data frame with `label`, and
            `path` or `audio` (arrays), and perhaps `attack`, `speaker`, `gender`, `split` and `id`.
        bonafide_label: The label that means real speech, where labels are such as 0 and 1.
        rate: The sample rate of a frame's arrays, in Hz, unless it has a column `rate`.

    Example:
        >>> spoofmap.open_corpus("demo:studio").clips.gender.unique().tolist()
        ['female', 'male']
    """
    return as_a_corpus(corpus, bonafide_label, rate)


def evaluate(
    corpus: Corpora = None,
    settings: Settings | Detector | Path | str | None = None,
    *,
    banks: Sequence[str] | str = (),
    gender: str | None = None,
    embeddings: Any = None,
    scores: Any = None,
    encoder: str | None = None,
    plugin: str | Function | None = None,
    higher_is_spoof: bool = False,
    bonafide_label: object = None,
    rate: int | None = None,
    jobs: int | None = None,
    **changes: object,
) -> Result:
    """Fit on the train split, or take a trained detector, and score and map every clip.

    Args:
        corpus: As `open_corpus` takes it.
        settings: A preset's name (by default `robust`), `Settings`, a `Detector`, or a detector's file.
        banks: Features in place of the preset's, as in `gammatone:10:1-5:chi,js` or `encoder::3:mean`.
        gender: `female` or `male` for those clips alone, or `pooled` for one model even where each has its own.
        embeddings: Your own numbers for each clip: a file, a data frame with `path` or `id`, an array shaped
            (clips, numbers) in the corpus's order, or the name of a frame's column of arrays.
        scores: Your own system's: a file, an array in the corpus's order, or the name of a frame's column.
        encoder: A wav2vec2, WavLM, HuBERT, XLS-R or Whisper model on the Hugging Face hub, or its folder.
        plugin: A function from mono samples at 16 kHz to features or a score, or its `module:function`.
        higher_is_spoof: Negate your own system's scores first.
        bonafide_label: As `open_corpus` takes it.
        rate: As `open_corpus` takes it.
        jobs: Cores to use; by default, all.
        **changes: Any other setting, as in `classifier="svm"` or `seed=1`.

    Example:
        >>> result = spoofmap.evaluate("demo:studio", "paper-reduced", gender="male", coordinates=5)
        >>> result.frame().filter(like="coordinate").shape[1]
        5
    """
    opened = as_a_corpus(corpus, bonafide_label, rate)
    wishes = Wishes(_column(corpus, embeddings), _column(corpus, scores), higher_is_spoof, encoder, plugin)
    brought = bring(wishes, opened)
    require_choice(gender, (None, *GENDERS, POOLED), "gender")
    study = replace(to_score(opened, _system(settings, brought, banks, changes)), gender=gender or POOLED)
    features = study.extract(_work(jobs))
    found = study.evaluate(features) if gender else study.evaluate_by_gender(features)
    lost = [f"{opened.clips.path[row]} {cause}" for row, cause in found.left_out.items()]
    faults = [
        *brought.notes,
        *([f"{len(lost):,} of {len(opened.clips):,} clips were left out: {lost[0]}"] if lost else []),
    ]
    for note in faults:
        warnings.warn(note, stacklevel=2)
    known = {field.name: getattr(found, field.name) for field in fields(found)}
    return Result(**known, study=study, notes=(*study.corpus.notes, *faults))


def train(
    corpus: Corpora = None,
    settings: Settings | str | None = None,
    *,
    banks: Sequence[str] | str = (),
    encoder: str | None = None,
    plugin: str | Function | None = None,
    higher_is_spoof: bool = False,
    bonafide_label: object = None,
    rate: int | None = None,
    jobs: int | None = None,
    **changes: object,
) -> Detector:
    """Fit a detector on the train split, and set its threshold on dev. The eval split is never read.

    Args:
        corpus: As `open_corpus` takes it.
        settings: A preset's name, or `Settings`.
        banks, encoder, plugin, higher_is_spoof, bonafide_label, rate, jobs, **changes: As `evaluate` takes them.

    Example:
        >>> spoofmap.save(spoofmap.train("demo:studio", "paper-reduced"), "paper.spoofmap")
        >>> sorted(spoofmap.load("paper.spoofmap").models)
        ['female', 'male', 'pooled']
    """
    system = _system(settings, bring(Wishes(None, None, higher_is_spoof, encoder, plugin)), banks, changes)
    require_type(system, Settings, "The settings", "Settings, or the name of a preset")
    assert isinstance(system, Settings)
    return detection.train(as_a_corpus(corpus, bonafide_label, rate), system, _work(jobs))


def load(
    file: Path | str | None = None,
    *,
    encoder: str | None = None,
    plugin: str | Function | None = None,
    higher_is_spoof: bool = False,
) -> Detector:
    """Open a saved detector. Its `judge` gives one recording's verdict, spans and timeline.

    Args:
        file: By default, the shipped detector.
        encoder, plugin, higher_is_spoof: Those that it was trained with. The file never loads them by itself.

    Example:
        >>> spoofmap.load().trained_on
        'demo:voices'
    """
    if file is None:
        return detection.demo_detector()
    return detection.load(file, brought=bring(Wishes(None, None, higher_is_spoof, encoder, plugin)))


def score(
    recordings: Any,
    detector: Detector | Path | str | None = None,
    *,
    rate: int | None = None,
    gender: str = UNKNOWN,
    jobs: int | None = None,
) -> pd.DataFrame:
    """A row for each recording: `verdict`, `score`, `spans`, `resembles`, `reason`, or the `error` that it gave.

    Args:
        recordings: A file, a folder, samples shaped (frames,) or (frames, channels), or `(samples, rate)`; a list of
            those; or a data frame with `path` or `audio`.
        detector: A `Detector` or its file; by default, the shipped one.
        rate: The sample rate of arrays, in Hz.
        gender: `female` or `male`, for a detector that has a model for each.
        jobs: Cores to use; by default, all.

    Example:
        >>> clips = spoofmap.open_corpus("demo:studio").clips
        >>> spoofmap.score(clips[clips.attack == "lpc"].head(2)).verdict.tolist()
        ['spoof', 'spoof']
    """
    judge = detector if isinstance(detector, Detector) else load(detector)
    if isinstance(recordings, pd.DataFrame):
        sources = recordings_in(recordings, rate)
    else:
        several = isinstance(recordings, list | tuple | pd.Series) and not is_pair(recordings)
        sources = [as_recording(each, rate) for each in (recordings if several else [recordings])]
    if all(isinstance(source, str | Path) for source in sources):
        return verdict_table(judge_files(judge, map(Path, sources), gender=gender, work=_work(jobs)))  # type: ignore[arg-type]

    judged = partial(outcome_of, judge, gender=gender, work=Work(jobs if len(sources) == 1 else 1))
    names = [str(source) if isinstance(source, str | Path) else "" for source in sources]
    return verdict_table(zip(names, _work(jobs).each("Scoring", judged, sources), strict=True))


def metrics(
    scores: Any,
    key: Corpora = None,
    *,
    by: str | None = "attack",
    split: str | None = None,
    higher_is_spoof: bool = False,
    bonafide_label: object = None,
) -> pd.DataFrame:
    """Any system's EER in percent, with its 95% interval, and its costs: for all clips, then by a column.

    Args:
        scores: A score file, an array in the key's order, or the name of a frame's column.
        key: A corpus with the labels, as `open_corpus` takes it. A score file with labels needs none.
        by: Any column of the key, or None for the first row alone.
        split: `train`, `dev`, `eval` or `all`; by default, the last that has scores.
        higher_is_spoof: Negate the scores first.
        bonafide_label: As `open_corpus` takes it.

    Example:
        >>> trials = pandas.DataFrame({"label": ["real", "real", "fake", "fake"], "mine": [3, 1, 2, 0]})
        >>> spoofmap.metrics("mine", trials, by=None).eer.tolist()
        [50.0]
    """
    opened, given = None if key is None else as_a_corpus(key, bonafide_label), _column(key, scores)
    if not isinstance(given, str | os.PathLike):
        if opened is None or np.shape(given) != (len(opened.clips),):
            raise SpoofmapError("Scores in an array need a key with as many clips, in the same order.")
        given = to_csv(pd.DataFrame({"id": opened.clips.id, "score": given}).dropna()).encode()
    file = read_scores(given if isinstance(given, bytes) else Path(given), higher_is_spoof=higher_is_spoof)
    found = assess(file, opened, split=split, bonafide_label=None if bonafide_label is None else str(bonafide_label))
    for note in found.notes:
        warnings.warn(re.sub(r"--([\w-]+)", lambda option: f"{option[1].replace('-', '_')}=", note), stacklevel=2)
    parts = [summary_by(found.clips, found.scores, column, asv=found.asv) for column in dict.fromkeys([None, by])]
    return pd.concat(parts, ignore_index=True).dropna(axis=1, how="all").rename(columns={"value": by or "clips"})


def _column(corpus: Corpora, given: Any) -> Any:
    """A frame's column by its name; anything else that holds numbers as an array."""
    if isinstance(given, str) and isinstance(corpus, pd.DataFrame) and given in corpus:
        given = corpus[given]
    if given is None or isinstance(given, str | os.PathLike | pd.DataFrame):
        return given
    try:
        return np.asarray(given.tolist() if isinstance(given, pd.Series) else given)
    except (ValueError, TypeError, RuntimeError) as error:
        raise SpoofmapError(f"Each clip needs as many numbers as any other, in a NumPy array: {error}") from None


def _system(
    given: Settings | Detector | Path | str | None,
    brought: Brought,
    banks: Sequence[str] | str,
    changes: Mapping[str, object],
) -> Settings | Detector:
    require_type(
        given, Settings | Detector | os.PathLike | str | None, "The settings", "a preset's name, Settings or a detector"
    )
    selections, assignments = (
        [banks] if isinstance(banks, str) else banks,
        [f"{name}={value}" for name, value in changes.items()],
    )
    if isinstance(given, Path) or (isinstance(given, str) and given not in detection.PRESETS and Path(given).is_file()):
        given = detection.load(given, brought=brought)
    elif given is None or isinstance(given, str):
        return using(brought, given, selections, assignments)
    elif brought.parts:
        raise SpoofmapError(
            "Settings and detectors are complete. Beside your own model, give a preset's name or nothing."
        )
    if selections or assignments:
        raise SpoofmapError(
            "Settings and detectors are complete. Beside banks and other changes, give a preset's name."
        )
    return given


def _work(jobs: int | None) -> Work:
    """Work that takes over a few seconds shows its progress, on one line that notebooks and terminals write over."""
    next_line = time.monotonic() + _QUIET_SECONDS

    def report(stage: str, done: int, total: int) -> None:
        nonlocal next_line
        if time.monotonic() > next_line:
            print(f"{stage}: {done:,} of {total:,}".ljust(60), end="\r", file=sys.stderr, flush=True)
            next_line = time.monotonic() + 1

    return Work(jobs, progress=report, processes=True)
