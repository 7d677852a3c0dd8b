"""Judging a clip by its source cues.

Two-class rules fail on attacks that they never saw, and one-class rules on others, so both are used. Each is calibrated
to a log-likelihood ratio against its own idea of a spoof, and the score is the ratio against a mixture of them all.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from spoofmap.core.detection.scorers.cue_network import FrameNetwork
from spoofmap.core.features import Clip, ClipReader, Shape
from spoofmap.core.features.bank import pmfs_between
from spoofmap.core.features.banks.cue_discriminants import Discriminants
from spoofmap.core.features.cues import cues_of
from spoofmap.core.features.quality import is_narrow, narrowed
from spoofmap.core.learn.classifiers import Gaussian, Linear
from spoofmap.core.support import Floats, Samples, saved

EVIDENCE_EDGES = np.linspace(-16, 24, 41)


class Reading(NamedTuple):
    """What the rules make of a clip, before calibration."""

    evidence: Samples
    """(frames, suspects): the network's log odds of bona fide against each."""
    activity: Floats
    discriminants: Floats

    def evidence_pmfs(self) -> Floats:
        """(suspects, bins), between EVIDENCE_EDGES."""
        return pmfs_between(EVIDENCE_EDGES, self.evidence)


class Opinion(NamedTuple):
    """A judge's row for one clip."""

    score: float
    by_named_faults: float
    """The score without the help of the one-class rule."""
    by_likeliest: float
    """The score if there were no suspect but the likeliest."""
    likeliest: float
    """That suspect's position."""
    narrow: float
    """1 if the judge of telephone speech gave it."""


@saved("Rules")
@dataclass(frozen=True, eq=False)
class Rules:
    """What is fitted on train."""

    network: FrameNetwork
    discriminants: Discriminants
    contrasts: Floats
    """(discriminants, suspects): the direction from each suspect's centre to bona fide speech's."""
    typical_activity: Gaussian
    typical_discriminants: Gaussian

    def read(self, cues: Floats) -> Reading:
        return Reading(*self.network.read(cues), self.discriminants.of(cues))

    def raw_scores(self, reading: Reading) -> Floats:
        """(suspects + 1, 2): two opinions on each suspect, then two on how typical of real speech the clip is."""
        opinions = reading.evidence.mean(axis=0, dtype=np.float64), reading.discriminants @ self.contrasts
        typical = self.typical_activity(reading.activity[None]), self.typical_discriminants(reading.discriminants[None])
        return np.vstack([np.column_stack(opinions), np.column_stack(typical)])


@saved("CueJudge")
@dataclass(frozen=True, eq=False)
class CueJudge(ClipReader):
    suspects: tuple[str, ...]
    """The train attacks, and real speech with each distortion."""
    rules: Rules
    calibrations: tuple[Linear, ...]
    """For each row of the raw scores."""
    final: Linear
    evidence_pmfs: Floats
    """(2, suspects, bins): the frames' evidence in bona fide clips, and in the suspect's own."""
    narrow: CueJudge | None = None
    """Its like for telephone speech."""

    shape = Shape(1, len(Opinion._fields))
    portable = True

    def chosen_for(self, clip: Clip) -> tuple[CueJudge, Clip]:
        """The judge of the clip's bandwidth, and the clip as that one hears it."""
        return (self.narrow, clip.once(narrowed)) if self.narrow and is_narrow(clip) else (self, clip)

    def ratios(self, raw_scores: Floats) -> Floats:
        """The log-likelihood ratio of bona fide against each suspect, then against anything else."""
        return np.array([calibration(raw) for calibration, raw in zip(self.calibrations, raw_scores, strict=True)])

    def score(self, ratios: Floats) -> float:
        return float(self.final(np.array([mixture_ratio(ratios)])))

    def ratios_of(self, clip: Clip) -> Floats:
        return self.ratios(self.rules.raw_scores(self.rules.read(clip.once(cues_of))))

    def opinion(self, clip: Clip) -> Opinion:
        judge, heard = self.chosen_for(clip)
        ratios = heard.once(judge.ratios_of)
        likeliest = int(ratios[:-1].argmin())
        named, alone = np.append(ratios[:-1], np.inf), np.where(np.arange(len(ratios)) == likeliest, ratios, np.inf)
        return Opinion(judge.score(ratios), judge.score(named), judge.score(alone), likeliest, judge is not self)

    def read(self, clips: Sequence[Clip], channels: range) -> Floats:
        return np.array([[self.opinion(clip)] for clip in clips])


def mixture_ratio(ratios: Floats) -> float:
    """Against a spoof that is any one of the suspects half of the time, and otherwise something else."""
    priors = np.append(np.full(len(ratios) - 1, 0.5 / (len(ratios) - 1)), 0.5)
    return -float(np.logaddexp.reduce(np.log(priors) - ratios))
