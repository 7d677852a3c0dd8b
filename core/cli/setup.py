"""From a command's options to the corpus and settings that it works on."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from spoofmap.core.cli.options import StudyOptions
from spoofmap.core.cli.output import progress_bars, warn
from spoofmap.core.corpus import Corpus, open_corpus, open_recordings
from spoofmap.core.detection import Brought, Detector, Study, Wishes, bring, load, to_score, using
from spoofmap.core.errors import SpoofmapError
from spoofmap.core.work import Work

_NAMED_CLIPS = 10


def open_study(
    given: StudyOptions, model: Path | None = None, *, split: str | None = None, labels: bool = True
) -> Study:
    """Without `labels`, recordings that have none are taken too."""
    if model and (given.preset or given.bank or given.set):
        raise SpoofmapError("A saved detector has its own settings: give --model without --preset, --bank or --set.")
    corpus = (open_corpus if labels else open_recordings)(given.corpus, bonafide_label=given.bonafide_label)
    brought = bring(
        Wishes(given.embeddings, given.system_scores, given.higher_is_spoof, given.encoder, given.plugin), corpus
    )
    if not (corpus.labelled or model) and (given.preset or given.bank or given.set or brought.parts):
        raise SpoofmapError(f"{corpus.name} has no labels to fit those settings on. Give a detector with --model FILE.")
    system = open_detector(model, brought) if model else using(brought, given.preset, given.bank or (), given.set or ())
    study = to_score(corpus, system)
    if split:
        study = replace(study, split=None) if split == "all" else replace(study, corpus=corpus, split=split)
    for note in (*study.corpus.notes, *brought.notes):
        warn(note)
    return study


def open_detector(model: Path, brought: Brought) -> Detector:
    detector = load(model, brought=brought)
    if any(
        part.words not in [used.words for used in detector.settings.outside] for part in brought.parts if part.words
    ):
        raise SpoofmapError(f"{model} was trained without all that is named beside it. Leave out one or the other.")
    return detector


@contextmanager
def working(jobs: int | None, scheduler: str | None = None) -> Iterator[Work]:
    with progress_bars() as progress:
        yield Work(jobs, scheduler, progress, processes=True)


def warn_left_out(corpus: Corpus, left_out: dict[int, str]) -> None:
    for row in sorted(left_out)[:_NAMED_CLIPS]:
        warn(f"{corpus.clips.path[row]} {left_out[row]}")
    if left_out:
        warn(f"{len(left_out):,} of {len(corpus.clips):,} clips were left out; `spoofmap corpus` lists the problems.")
