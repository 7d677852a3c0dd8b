"""How much of a result comes from the recordings rather than the voices, and how much survives handling."""

import hashlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from spoofmap.core.audio import MIN_SECONDS, RATE, degrade, shortcuts, telephone
from spoofmap.core.corpus import BONAFIDE, GENDERS, SPLITS, SPOOF, UNKNOWN, Corpus
from spoofmap.core.detection import Detector
from spoofmap.core.detection.judgement import UNFAMILIAR
from spoofmap.core.errors import AudioError, SpoofmapError
from spoofmap.core.features.extraction import seconds_apart
from spoofmap.core.features.sampling import read_each, sample_classes, training_key
from spoofmap.core.insight.shortcuts import MIN_CLIPS, find_shortcuts, is_large_enough
from spoofmap.core.metrics.intervals import eer_interval
from spoofmap.core.support import Floats, Samples, cache
from spoofmap.core.work import Work

NOTHING_FOUND = "No shortcut or leak was found."
CLIPS_PER_CLASS = 100


def _trimmed(samples: Samples, seed: int) -> Samples:
    speech = shortcuts.trim(samples)
    return speech if len(speech) >= MIN_SECONDS * RATE else samples


CONDITIONS: dict[str, Callable[[Samples, int], Samples]] = {
    "as recorded": lambda samples, seed: samples,
    "silence trimmed": _trimmed,
    "20 dB quieter, 16 bits": lambda samples, seed: np.asarray(np.round(samples * 3276.8) / 32768, np.float32),
    "white noise at 20 dB SNR": lambda samples, seed: degrade.add_noise(
        samples, np.random.default_rng(seed), snr_db=20
    ),
    "MP3, 32 kbit/s": lambda samples, seed: degrade.code(samples, "mp3", kilobits=32),
    "Opus, 16 kbit/s": lambda samples, seed: degrade.code(samples, "opus", kilobits=16),
    "telephone line": lambda samples, seed: telephone.through_line(samples, seed=seed),
}


@dataclass(frozen=True, eq=False)
class CorpusAudit:
    split: str
    """The last split with both classes."""
    shortcuts: pd.DataFrame
    """`shortcut`; its `eer` on `split`, with `low` and `high`; its EER on the other splits; if it is `suspicious`."""
    shared_speakers: pd.DataFrame
    identical_clips: pd.DataFrame
    """Clips whose decoded samples are the same, in more than one split."""
    left_out: int
    findings: tuple[str, ...]
    unchecked: tuple[str, ...]
    """What could be wrong without being found."""

    @property
    def conclusion(self) -> str:
        """For when there are no findings."""
        return "Nothing was found, but not everything could be checked." if self.unchecked else NOTHING_FOUND


def audit_corpus(corpus: Corpus, work: Work | None = None) -> CorpusAudit:
    def measure() -> tuple[pd.Index, list[tuple[Floats, bytes]]]:
        read, results = read_each(corpus.clips, _measure, "Measuring the recordings", work or Work())
        return read.index, results

    rows, results = cache.remember(training_key("audit", corpus.clips), measure)
    clips, sounds = corpus.clips.loc[rows], pd.Series([sound for _, sound in results], index=rows)
    split = _test_split(corpus, clips)
    known = corpus.clips[corpus.clips.speaker != UNKNOWN]
    speakers = _across_splits(known, known.speaker).rename_axis("speaker").reset_index().drop(columns="paths")
    identical = _across_splits(clips, sounds).reset_index(drop=True)
    table, findings = find_shortcuts(clips, np.array([values for values, _ in results]), split)
    leaks = {
        "Speakers in more than one split": len(speakers),
        "Recordings in more than one split": len(identical),
        "Recordings that are labelled both real and spoofed": int((clips.label.groupby(sounds).nunique() > 1).sum()),
    }
    findings += [f"{what}: {count}." for what, count in leaks.items() if count]
    left_out = len(corpus.clips) - len(clips)
    return CorpusAudit(split, table, speakers, identical, left_out, tuple(findings), tuple(_unchecked(corpus, clips)))


def _unchecked(corpus: Corpus, read: pd.DataFrame) -> Iterator[str]:
    present = [split for split in SPLITS if (corpus.clips.split == split).any()]
    if small := [split for split in present if not is_large_enough(read[read.split == split])]:
        yield f"Shortcuts cannot be told from chance in {', '.join(small)}: that takes {MIN_CLIPS} clips of each class."
    unknown = int((corpus.clips.speaker == UNKNOWN).sum())
    if unknown == len(corpus.clips):
        yield "The corpus names no speakers, so a speaker leak would go unseen."
    elif unknown:
        yield f"A speaker leak would go unseen among the clips that name no speaker: {unknown:,}."
    if len(read) < len(corpus.clips):
        yield f"Clips left out as unreadable: {len(corpus.clips) - len(read):,}."


def _measure(samples: Samples, position: int) -> tuple[Floats, bytes]:
    return shortcuts.measure(samples), hashlib.blake2b(samples.tobytes(), digest_size=16).digest()


def _test_split(corpus: Corpus, clips: pd.DataFrame) -> str:
    for split in reversed(SPLITS):
        if clips.label[clips.split == split].nunique() == 2:
            return split
    raise SpoofmapError(f"No split of {corpus.name} has both real and spoofed clips that can be read.")


def _across_splits(clips: pd.DataFrame, keys: pd.Series[str] | pd.Series[bytes]) -> pd.DataFrame:
    shared = clips.split.groupby(keys).transform("nunique") > 1
    return (
        clips[shared]
        .groupby(keys[shared], sort=False)
        .agg(
            splits=("split", lambda splits: ", ".join(split for split in SPLITS if split in set(splits))),
            clips=("path", "size"),
            paths=("path", lambda paths: ", ".join(paths.head(5))),
        )
    )


def audit_detector(
    corpus: Corpus, detector: Detector, split: str, work: Work | None = None, gender: str | None = None
) -> pd.DataFrame:
    """For each of CONDITIONS, applied to both classes of a sample of a split: the EER, and verdicts in percent.

    Without a gender, each clip meets its own gender's model.
    """
    clips = corpus.clips[(corpus.clips.split == split) & (corpus.clips.gender == gender if gender in GENDERS else True)]
    if clips.label.nunique() < 2:
        raise SpoofmapError(f"{corpus.name} lacks real or spoofed {gender} clips in {split}. Choose another gender.")
    clips = clips.iloc[sample_classes(clips, each=CLIPS_PER_CLASS)]
    key = training_key(f"altered copies {gender} {cache.digest_of_saved(detector)}", clips)
    return cache.remember(key, lambda: _under_conditions(clips, detector, gender, work or Work()))


def _under_conditions(clips: pd.DataFrame, detector: Detector, gender: str | None, work: Work) -> pd.DataFrame:
    genders = clips.gender.tolist()

    def judge(samples: Samples, position: int) -> list[tuple[float, str]]:
        outcomes = []
        for change in CONDITIONS.values():
            try:
                judgement = detector.judge(change(samples, position), gender or genders[position])
                outcomes.append((judgement.score, judgement.verdict))
            except AudioError:  # A faint clip can round to silence.
                outcomes.append((np.nan, UNFAMILIAR))
        return outcomes

    seconds = len(CONDITIONS) * seconds_apart(detector.readers)
    read, results = read_each(clips, judge, "Scoring altered copies", work, seconds_each=seconds)
    real, rows = (read.label == BONAFIDE).to_numpy(), []
    for name, outcomes in zip(CONDITIONS, zip(*results, strict=True), strict=False):
        scores, verdicts = map(np.array, zip(*outcomes, strict=True))
        shares = np.mean(verdicts[real] == SPOOF), np.mean(verdicts[~real] == BONAFIDE), np.mean(verdicts == UNFAMILIAR)
        rows.append((name, len(read), *(100 * np.array([*eer_interval(read, scores)[:3], *shares]))))
    names = ["condition", "clips", "eer", "low", "high", "real_called_spoof", "spoof_called_real", "unfamiliar"]
    return pd.DataFrame(rows, columns=names)
