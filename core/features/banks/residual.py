"""PMFs of the linear-prediction residual. Frame by frame they keep only its shape, not its level."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import scipy.fft

from spoofmap.core import audio
from spoofmap.core.corpus import Corpus
from spoofmap.core.dsp.pitch import VOICED
from spoofmap.core.features.bank import Axis, Bank, BankSpec, ClipReader, Measure, Shape
from spoofmap.core.features.clip import Clip
from spoofmap.core.features.excitation import BANDS, EDGE, FRAME, HOP, RATE, Excitation, excitation_of, rms
from spoofmap.core.support import Floats, Ints, Samples, saved
from spoofmap.core.work import Work

BINS = 24
CHANNELS = ("waveform", "residual", "0-1 kHz", "1-2.5 kHz", "2.5-5 kHz", "5-7 kHz")
MEASURES = {
    "amplitude": Measure("All frames", "The square roots of the PMF over all frames of speech", BINS),
    "voiced": Measure("Voiced frames", "The same over frames in which the vocal folds pulse", BINS),
    "unvoiced": Measure("Unvoiced frames", "The same over the others, such as s and f", BINS),
}
_BINS_PER_UNIT = 4
EDGES = np.sinh((np.arange(BINS + 1) - BINS // 2) / _BINS_PER_UNIT)
"""In standard deviations. The outermost bins also take whatever lies beyond."""

_HERTZ = np.fft.rfftfreq(FRAME, 1 / RATE)
_PASSBANDS = [((low <= _HERTZ) & (high > _HERTZ)).astype(np.float32) for low, high in BANDS]


@saved("ResidualPmfs")
@dataclass(frozen=True)
class ResidualPmfs(ClipReader):
    """Square roots of the PMFs, between which Euclidean distance is Hellinger distance. Nothing is trained."""

    shape = Shape(len(CHANNELS), len(MEASURES) * BINS)
    portable = True

    def read(self, clips: Sequence[Clip], channels: range) -> Floats:
        return np.sqrt([pmfs(clip.once(excitation_of)).reshape(1, -1) for clip in clips])


class ResidualBank(Bank):
    title = "Residual"
    about = "What is left when the vocal tract is filtered out, whole and in four bands. Blind to level and silence."
    size, measures = len(CHANNELS), MEASURES
    about_measures = "The features are the PMF of the channel's amplitudes itself, with each frame at unit variance."
    axis = Axis.between("Amplitude, in standard deviations", EDGES, logarithmic=True)

    def channels(self, size: int) -> list[str]:
        return list(CHANNELS)

    def fit(self, corpus: Corpus, spec: BankSpec, work: Work, seed: int = 0) -> ResidualPmfs:
        return ResidualPmfs()

    def profiles(self, clip: Clip, spec: BankSpec) -> Floats:
        return pmfs(clip.once(excitation_of))[:, 0]

    def sound(self, clip: Clip, spec: BankSpec, channel: int) -> Samples:
        excitation = clip.once(excitation_of)
        frames = _frames(excitation, channel)
        shaped = frames / rms(frames) * np.hanning(FRAME) * 10 ** (excitation.levels[excitation.positions, None] / 20)
        where = (excitation.positions[:, None] * HOP + np.arange(FRAME)).ravel()
        return audio.resample(np.bincount(where, shaped.ravel()).astype(np.float32), RATE, audio.RATE)


def pmfs(excitation: Excitation) -> Floats:
    """(channels, MEASURES, BINS): of all frames, the voiced ones and the others. Without such frames, all zero."""
    unvoiced = BINS * (excitation.voicing <= VOICED).astype(np.uint8)[:, None]
    levels = (_levels(_frames(excitation, channel)) + unvoiced for channel in range(1, len(CHANNELS) + 1))
    apart = np.array([np.bincount(level.ravel(), minlength=2 * BINS) for level in levels]).reshape(-1, 2, BINS)
    counts = np.concatenate([apart.sum(axis=1, keepdims=True), apart], axis=1)
    return np.asarray(counts / np.maximum(counts.sum(axis=2, keepdims=True), 1))


def _frames(excitation: Excitation, channel: int) -> Samples:
    if channel == 2:
        return excitation.residual
    spectra = excitation.spectra if channel == 1 else excitation.residual_spectra * _PASSBANDS[channel - 3]
    return np.asarray(scipy.fft.irfft(spectra))


def _levels(frames: Samples) -> Ints:
    middle = frames[:, EDGE:-EDGE]
    scaled = middle / rms(middle)
    # asinh, written out because NumPy vectorises the logarithm alone.
    compressed = np.copysign(np.log(np.abs(scaled) + np.sqrt(scaled * scaled + 1)), scaled)
    return np.asarray(np.clip(compressed * _BINS_PER_UNIT + BINS // 2, 0, BINS - 1), dtype=np.uint8)
