"""Who is enrolled, who calls claiming to be whom, and whose speech is the background."""

import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import repeat

import numpy as np
import pandas as pd

from spoofmap.core import audio
from spoofmap.core.audio import telephone
from spoofmap.core.corpus import BONAFIDE, UNKNOWN, Corpus
from spoofmap.core.corpus.survey import survey
from spoofmap.core.errors import SpoofmapError
from spoofmap.core.support import Samples, cache, counted
from spoofmap.core.work import Work

MATCHED, MISMATCHED = CONDITIONS = ("matched", "mismatched")
ENROLMENT_HANDSET = "electret"
TEST_HANDSETS = ("electret", "carbon")
SENTENCES = 10
"""At most this many recordings enrol a speaker, and as many test on each handset."""
IMPOSTOR_CLAIMS = 11
"""At most this many other speakers are claimed with each test recording."""
MAX_BACKGROUND_CALLS = 1200
_MIN_BACKGROUND = 2
_MIN_GENDER_BACKGROUND = 4
_MIN_TUNING_SPEAKERS = 2  # of a gender: one has no impostor


@dataclass(frozen=True)
class Call:
    """One recording over one handset. Without a seed it is real telephone speech, and no line is simulated."""

    file: str
    speaker: str
    gender: str
    handset: str
    seed: int | None

    def source(self) -> Samples:
        """The recording before any simulated line, at 8 kHz."""
        return audio.resample(audio.load(self.file), audio.RATE, telephone.LINE_RATE)

    def hear(self) -> Samples:
        """What the verifier receives, at 8 kHz."""
        if self.seed is None:
            return self.source()
        return telephone.call(self.source(), self.handset, seed=self.seed, rate=telephone.LINE_RATE)


@dataclass(frozen=True)
class Enrolment:
    speaker: str
    gender: str
    calls: tuple[Call, ...]

    def condition(self, call: Call) -> str:
        return MATCHED if any(call.handset == own.handset for own in self.calls) else MISMATCHED


@dataclass(frozen=True)
class Trial:
    claimed: str
    call: Call
    condition: str
    target: bool


@dataclass(frozen=True)
class Protocol:
    """Trials of enrolled speakers, against background speakers who appear in none of them."""

    background: tuple[Call, ...]
    enrolments: tuple[Enrolment, ...]
    trials: tuple[Trial, ...]

    @property
    def calls(self) -> list[Call]:
        enrolling = [call for enrolment in self.enrolments for call in enrolment.calls]
        return list(dict.fromkeys([*self.background, *enrolling, *(trial.call for trial in self.trials)]))

    @property
    def simulated(self) -> bool:
        return self.enrolments[0].calls[0].seed is not None

    def background_for(self, gender: str) -> tuple[Call, ...]:
        """That gender's background, or everybody's where it has too few speakers."""
        own = tuple(call for call in self.background if call.gender == gender)
        return own if len({call.speaker for call in own}) >= _MIN_GENDER_BACKGROUND else self.background

    @cached_property
    def digest(self) -> str:
        return cache.digest(self, cache.stamps(call.file for call in self.calls))

    @cached_property
    def table(self) -> pd.DataFrame:
        """One row for each trial: claimed, caller, file, condition, target."""
        rows = [(t.claimed, t.call.speaker, t.call.file, t.condition, t.target) for t in self.trials]
        return pd.DataFrame(rows, columns=["claimed", "caller", "file", "condition", "target"])


@dataclass(frozen=True)
class Plan:
    """The trials that are reported, and those of other speakers, if there are enough, on which choices are made."""

    trial: Protocol
    tuning: Protocol | None
    notes: tuple[str, ...] = ()

    def speakers(self) -> dict[str, int]:
        return {
            "trial": len(self.trial.enrolments),
            "tuning": len(self.tuning.enrolments) if self.tuning else 0,
            "background": len({call.speaker for call in self.trial.background}),
        }

    def trial_counts(self) -> dict[str, dict[str, int]]:
        table = self.trial.table
        targets = {condition: table.target[table.condition == condition] for condition in CONDITIONS}
        return {name: {"target": int(t.sum()), "impostor": int((~t).sum())} for name, t in targets.items()}

    def describe(self) -> str:
        speakers = ", ".join(f"{count} {role}" for role, count in self.speakers().items())
        trials = "; ".join(
            f"{name}, {counts['target']:,} target and {counts['impostor']:,} impostor"
            for name, counts in self.trial_counts().items()
        )
        return f"Speakers: {speakers}. Trials: {trials}."


def plan_trials(
    speech: Corpus, *, background: Corpus | None = None, simulate: bool = True, seed: int = 0, work: Work | None = None
) -> Plan:
    """Deal each gender's speakers into trial, tuning and background speakers, 2:1:2.

    With a `background` corpus the speakers are dealt 2:1 instead. A `handset` column turns the simulated line off.
    """
    if (speech.clips.speaker == UNKNOWN).all():
        raise SpoofmapError(f"{speech.source} does not say who speaks: add a `speaker` column to its manifest.")
    clips, notes = usable_clips(speech, work)
    simulate = simulate and not has_handsets(clips)
    trial, tuning = _deal(clips, keep_background=background is None, seed=seed)
    if not trial:
        need = f"trials need two of one gender with two recordings each, and the background {_MIN_BACKGROUND} more"
        raise SpoofmapError(" ".join([f"{speech.source} has too few speakers: {need}.", *notes]))
    others, more_notes = (clips, []) if background is None else usable_clips(background, work)
    calls = background_calls(others[~others.speaker.isin(trial + tuning)], simulate=simulate)
    if (clips.gender == UNKNOWN).any():
        notes.append("Speakers of unknown gender are each other's impostors, which makes their trials easier.")
    return Plan(
        _protocol(clips[clips.speaker.isin(trial)], calls, simulate),
        _protocol(clips[clips.speaker.isin(tuning)], calls, simulate) if tuning else None,
        (*notes, *more_notes),
    )


def usable_clips(speech: Corpus, work: Work | None = None) -> tuple[pd.DataFrame, list[str]]:
    """The bona fide clips of named speakers that can be read and copy no other, and notes on the rest."""
    work, real = work or Work(), speech.clips[speech.clips.label == BONAFIDE]
    clips = real[real.speaker != UNKNOWN].reset_index(drop=True)
    problems = cache.remember(
        cache.digest("speech problems", clips.path.tolist(), cache.stamps(clips.file)),
        lambda: survey(replace(speech, clips=clips), decode=True, jobs=work.jobs, progress=work.progress).problems,
    )
    notes = [f"Left out for want of a speaker: {counted(len(real) - len(clips), 'recording')}."] * (
        len(clips) < len(real)
    )
    if len(problems):
        first = f"{problems.path.iloc[0]} {problems.detail.iloc[0]}"
        notes.append(f"Left out as unusable: {len(problems):,} of {len(clips):,} recordings. The first: {first}")
    return clips.drop(problems.index), notes


def has_handsets(clips: pd.DataFrame) -> bool:
    return bool((_handsets(clips) != UNKNOWN).any())


def calls_of(clips: pd.DataFrame, handset: str | None = None) -> list[Call]:
    """Each clip as it is, or over a simulated handset of its own, of the given type."""
    if handset is None:
        return list(map(Call, clips.file, clips.speaker, clips.gender, _handsets(clips), repeat(None)))
    # Seeded by name, so that a call stays the same when the corpus is moved, sorted or added to.
    seeds = [zlib.crc32(f"{speaker}/{name}".encode()) for speaker, name in zip(clips.speaker, clips.id, strict=True)]
    return list(map(Call, clips.file, clips.speaker, clips.gender, repeat(handset), seeds))


def background_calls(clips: pd.DataFrame, *, simulate: bool) -> tuple[Call, ...]:
    """Up to MAX_BACKGROUND_CALLS, spread evenly over the named speakers.

    Simulated calls use the enrolments' handset type, or an SVM would learn to tell handsets apart, not voices.
    """
    clips = _in_order(clips[(clips.label == BONAFIDE) & (clips.speaker != UNKNOWN)])
    if (speakers := clips.speaker.nunique()) < _MIN_BACKGROUND:
        raise SpoofmapError(
            f"The background needs at least {_MIN_BACKGROUND} named speakers who are in no trial, and there "
            f"are {speakers}. Add speakers, or give other speech as the background."
        )
    turns = clips.groupby("speaker").cumcount().to_numpy()
    chosen = np.sort(np.argsort(turns, kind="stable")[:MAX_BACKGROUND_CALLS])
    return tuple(calls_of(clips.iloc[chosen], ENROLMENT_HANDSET if simulate and not has_handsets(clips) else None))


def _handsets(clips: pd.DataFrame) -> pd.Series[str]:
    if "handset" not in clips:
        return pd.Series(UNKNOWN, index=clips.index)
    return clips.handset.fillna("").astype(str).str.strip().str.lower().replace("", UNKNOWN)


def _in_order(clips: pd.DataFrame) -> pd.DataFrame:
    return clips.sort_values(["speaker", "id"], kind="stable")


def _deal(clips: pd.DataFrame, *, keep_background: bool, seed: int) -> tuple[list[str], list[str]]:
    """The trial speakers and the tuning speakers."""
    speakers = clips.groupby("speaker").agg(gender=("gender", "first"), recordings=("file", "size"))
    trial, tuning = [], []
    for _, group in speakers[speakers.recordings >= 2].groupby("gender"):
        names = np.random.default_rng(seed).permutation(group.index).tolist()
        for_tuning = len(names) // (5 if keep_background else 3)
        if for_tuning >= _MIN_TUNING_SPEAKERS:
            for_trial = 2 * for_tuning if keep_background else len(names) - for_tuning
        else:
            for_tuning, for_trial = 0, max(2, (len(names) + 1) // 2) if keep_background else len(names)
        if len(names) >= 2:
            trial += names[:for_trial]
            tuning += names[for_trial : for_trial + for_tuning]
    return trial, tuning


def _protocol(clips: pd.DataFrame, background: tuple[Call, ...], simulate: bool) -> Protocol:
    enrolments, tests = [], {}
    for speaker, own in _in_order(clips).groupby("speaker"):
        enrolling, tests[str(speaker)] = _simulated_calls(own) if simulate else _real_calls(own)
        enrolments.append(Enrolment(str(speaker), own.gender.iloc[0], tuple(enrolling)))
    return Protocol(background, tuple(enrolments), cross_trials(enrolments, tests))


def cross_trials(enrolments: Sequence[Enrolment], tests: Mapping[str, Sequence[Call]]) -> tuple[Trial, ...]:
    """Each speaker's test calls, claiming their own identity and those of others of their gender."""
    return tuple(
        Trial(claimed.speaker, call, claimed.condition(call), claimed is caller)
        for caller in enrolments
        for claimed in _claims(caller, enrolments)
        for call in tests[caller.speaker]
    )


def _simulated_calls(own: pd.DataFrame) -> tuple[list[Call], list[Call]]:
    enrolling = min(SENTENCES, (len(own) + 1) // 2)
    testing = own.iloc[enrolling : enrolling + SENTENCES]
    tests = [call for handset in TEST_HANDSETS for call in calls_of(testing, handset)]
    return calls_of(own.iloc[:enrolling], ENROLMENT_HANDSET), tests


def _real_calls(own: pd.DataFrame) -> tuple[list[Call], list[Call]]:
    """Enrol on electret as the paper does, or else on the speaker's commonest handset; test on all of them."""
    by_handset: dict[str, list[Call]] = {}
    for call in calls_of(own):
        by_handset.setdefault(call.handset, []).append(call)
    usual = by_handset.get(ENROLMENT_HANDSET) or max(by_handset.values(), key=len)
    enrolling = usual[: min(SENTENCES, (len(usual) + 1) // 2)]
    unused = [[call for call in calls if call not in enrolling] for calls in by_handset.values()]
    return enrolling, [call for calls in unused for call in calls[:SENTENCES]]


def _claims(caller: Enrolment, enrolments: Sequence[Enrolment]) -> list[Enrolment]:
    """The caller's own identity, then those of the next speakers of the same gender."""
    peers = [enrolment for enrolment in enrolments if enrolment.gender == caller.gender]
    place = peers.index(caller)
    return (peers[place:] + peers[:place])[: 1 + IMPOSTOR_CLAIMS]
