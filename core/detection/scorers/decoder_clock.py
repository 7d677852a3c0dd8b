"""The scorer that comes with the clock bank. Nothing in it is fitted."""

from collections.abc import Sequence
from dataclasses import dataclass
from types import MappingProxyType

import numpy as np

from spoofmap.core.detection.scorers.scorer import THIS_CLIP, Case, Readers, Reason, Scorer, Why
from spoofmap.core.features import Axis, Clip, ClipReader, Shape
from spoofmap.core.features.banks.decoder_clock import clock_of
from spoofmap.core.features.clock import finding
from spoofmap.core.support import Floats, saved

_VISIBLE_LINES = 1.3
_SLOPE = 1.5
"""From strength to log odds. Of 1 to 2.5, this gave the lowest EER beside the source cues on dev speakers."""
_TAIL, _SEARCHED = 0.5, 3.0
"""How fast real speech's scores thin out, and what a rate owes to being the best of thousands."""


def clock_score(clip: Clip) -> float:
    return _SLOPE * (finding.THRESHOLD - clip.once(clock_of).strength)


@saved("ClockJudge")
@dataclass(frozen=True)
class ClockJudge(ClipReader):
    shape = Shape(1, 2)
    portable = True

    def read(self, clips: Sequence[Clip], channels: range) -> Floats:
        return np.array([[[clock_score(clip), clip.once(clock_of).rate]] for clip in clips])


class ClockScorer(Scorer):
    title, banks, scaling, calibrated = "The clock's strength", ("clock",), "mean", True
    listeners = MappingProxyType({"clock": lambda corpus, work, seed: ClockJudge()})
    looks_for = "the clock of a neural decoder"

    def surprise(self, case: Case) -> float:
        score, rate = case.rows["clock"]
        return float(case.threshold - score - (0 if finding.family(rate) else _SEARCHED)) / _TAIL

    def resembles(self, case: Case) -> str | None:
        score, rate = case.rows["clock"]
        named, family = f"a neural decoder at {rate:.4g} frames a second", finding.family(rate)
        return (f"{named}, {family}" if family else named) if score < 0 else None

    def why(self, clip: Clip, readers: Readers) -> Why:
        clock, weight = clip.once(clock_of), clock_score(clip)
        found = finding.curves(clip.samples, clock.rate)
        near = Axis("Frames a second", found.near_rates, "Strength")
        needle = {THIS_CLIP: found.strength, "limit": np.full(len(found.strength), finding.THRESHOLD)}
        if not clock.found:
            meaning = "No frame rate stands out as a neural decoder's would."
            return Why(meaning, [Reason(f"A clock at {clock.rate:.4g} Hz, the likeliest?", weight, near, needle)])
        rates, hertz = Axis("Frames a second", found.rates, "Lines"), Axis("Hz", found.hertz, "Times its neighbours")
        reasons = [Reason(f"A clock at {clock.rate:.4g} Hz", weight, near, needle)]
        # An inverse STFT leaves its clock in the phases alone, and its spectrum would show nothing.
        if clock.features[:, 0].max() > _VISIBLE_LINES:
            reasons.append(Reason("Its lines in the flattened spectrum", None, hertz, {THIS_CLIP: found.power}))
            reasons.append(Reason("Lines at every other rate", None, rates, {THIS_CLIP: found.lines}))
        return Why(
            "Something in it repeats at one exact rate, as a neural decoder's frames do and no voice does.", reasons
        )
