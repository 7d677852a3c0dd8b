"""The evidence for a neural decoder's clock, at each frame rate. Nothing is trained."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from spoofmap.core.corpus import Corpus
from spoofmap.core.features.bank import Axis, Bank, BankSpec, ClipReader, Measure, Shape
from spoofmap.core.features.clip import Clip
from spoofmap.core.features.clock import finding
from spoofmap.core.support import Floats, saved
from spoofmap.core.work import Work

CHANNELS = ("strongest", *finding.CHANNELS)
MEASURES = {
    "lines": Measure("Lines", "Narrow lines at the rate's harmonics: the same waveform is added to every frame"),
    "pattern": Measure("Pattern", "Bands far apart keep a fixed phase to each other, frame after frame"),
    "flutter": Measure("Flutter", "Loudness beats at the rate, as when an inverse STFT overlaps frames that disagree"),
    "strength": Measure("Strength", "The three together, as the detector weighs them"),
}
# Real speech then spreads about as much as in the source cues' discriminants, with which these share a map.
_SCALE = 4
_STEEPNESS, _TURNING_POINT = 6, 1.1


def clock_of(clip: Clip) -> finding.Clock:
    return finding.measure(clip.samples)


@saved("ClockFeatures")
@dataclass(frozen=True)
class ClockFeatures(ClipReader):
    shape = Shape(len(CHANNELS), len(MEASURES))
    portable = True

    def read(self, clips: Sequence[Clip], channels: range) -> Floats:
        return np.array([_SCALE * _table(clip).reshape(1, -1) for clip in clips])


class ClockBank(Bank):
    title = "Decoder clock"
    about = (
        "A neural decoder builds every frame with the same weights, so its speech carries a faint pattern at the frame "
        "rate. A voice has none. The channels are the known decoders' rates, any other, and the strongest of all."
    )
    size, measures = len(CHANNELS), MEASURES
    about_measures = (
        "Every part of the clip is first made equally loud. Each measure says how far it then is from chance."
    )
    axis = Axis("Measure", np.array(list(MEASURES)), "Evidence for a clock")

    def channels(self, size: int) -> list[str]:
        return list(CHANNELS)

    def fit(self, corpus: Corpus, spec: BankSpec, work: Work, seed: int = 0) -> ClockFeatures:
        return ClockFeatures()

    def profiles(self, clip: Clip, spec: BankSpec) -> Floats:
        return _SCALE * _table(clip)


def _table(clip: Clip) -> Floats:
    features = clip.once(clock_of).features
    # Levelled off, so that neural speech gathers in one place on the map however loud its clock is.
    strongest = 2 / (1 + np.exp(-_STEEPNESS * (features[features[:, -1].argmax()] - _TURNING_POINT)))
    return np.vstack([strongest, features])
