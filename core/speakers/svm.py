"""The paper's verifier: MFCC frames, a normalisation, and one SVM for each speaker against the background."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import TYPE_CHECKING

import numpy as np

from spoofmap.core.dsp.cepstra import TELEPHONE_MFCC, cepstra, speech_frames
from spoofmap.core.learn.kernels import blocks, gaussian_sums
from spoofmap.core.learn.normalisation import equalise, normalise, scale_to_unit
from spoofmap.core.speakers.protocol import Call, Enrolment, Protocol
from spoofmap.core.speakers.trial_scores import TrialScores
from spoofmap.core.support import LATE_IMPORT, Floats, Samples, cache
from spoofmap.core.work import Work

if TYPE_CHECKING:
    from sklearn.svm import SVC

# Training time grows with the square of these.
MAX_SPEAKER_FRAMES = 3000
MAX_BACKGROUND_FRAMES = 4000
_FRAMES_PER_BACKGROUND_SPEAKER = 400
SEGMENT_FRAMES = 100
COEFFICIENTS = TELEPHONE_MFCC.coefficients
_REFERENCE_CALLS, _REFERENCE_FRAMES = 100, 1000

NORMALISERS: dict[str, Callable[[Floats, Floats], Floats]] = {
    "none": lambda frames, clean: frames,
    "cmn": lambda frames, clean: normalise(frames, "cmn"),
    "mvn": lambda frames, clean: normalise(frames, "mvn"),
    "heq": lambda frames, clean: equalise(frames, reference=clean),
    "heq-gaussian": lambda frames, clean: equalise(frames),
    "heq-segments": lambda frames, clean: equalise(frames, segment=SEGMENT_FRAMES),
}
"""One utterance's frames, and frames of clean training speech, to normalised frames."""


@dataclass(frozen=True)
class Kernel:
    shape_name: str
    shapes: tuple[float, ...]
    """The values that tuning may try, in order."""
    arguments: Callable[[float], dict[str, float | str]]
    sums: Callable[[Floats, Floats, Floats, float], Floats]
    """(frames, support vectors, weights, shape) to each frame's weighted sum of kernels."""


def _dot_product_sums(
    curve: Callable[[Floats, float], Floats], frames: Floats, vectors: Floats, weights: Floats, shape: float
) -> Floats:
    return np.concatenate([curve(frames[b] @ vectors.T, shape) @ weights for b in blocks(len(frames), len(vectors))])


def _polynomial(products: Floats, degree: float) -> Floats:
    products += 1
    power = products.copy()
    for _ in range(int(degree) - 1):  # np.power is ten times slower.
        power *= products
    return power


_SIGMOID_OFFSET = 1.0
KERNELS = {
    "rbf": Kernel(
        "σ",
        (0.25, 0.35, 0.5, 0.7, 1.0, 1.4, 2.0, 2.8),
        lambda sigma: {"kernel": "rbf", "gamma": 0.5 / sigma**2},
        lambda frames, vectors, weights, sigma: gaussian_sums(frames, vectors, weights, gamma=0.5 / sigma**2),
    ),
    "polynomial": Kernel(
        "p",
        (2, 3, 4, 5),
        lambda degree: {"kernel": "poly", "degree": int(degree), "gamma": 1.0, "coef0": 1.0},
        partial(_dot_product_sums, _polynomial),
    ),
    "sigmoid": Kernel(
        "λ",
        (0.025, 0.05, 0.1, 0.2, 0.4),
        lambda slope: {"kernel": "sigmoid", "gamma": slope, "coef0": -_SIGMOID_OFFSET},
        partial(_dot_product_sums, lambda products, slope: np.tanh(slope * products - _SIGMOID_OFFSET)),
    ),
}


@dataclass(frozen=True)
class SvmSettings:
    normalisation: str
    kernel: str
    cost: float
    """C."""
    shape: float
    """The kernel's σ, p or λ."""

    def parameters(self) -> str:
        return f"C = {self.cost:g}, {KERNELS[self.kernel].shape_name} = {self.shape:g}"

    def describe(self) -> str:
        return f"{self.normalisation}, {self.kernel}, {self.parameters()}"


@dataclass(frozen=True, eq=False)
class SpeakerSvm:
    settings: SvmSettings
    vectors: Samples
    weights: Samples
    bias: float

    @classmethod
    def of(cls, machine: SVC, settings: SvmSettings) -> SpeakerSvm:
        vectors, weights = machine.support_vectors_.astype(np.float32), machine.dual_coef_[0].astype(np.float32)
        return cls(settings, vectors, weights, float(machine.intercept_[0]))

    @property
    def size(self) -> int:
        """In bytes."""
        return self.vectors.nbytes + self.weights.nbytes

    def score(self, utterances: Sequence[Floats]) -> Floats:
        """Each utterance's mean decision value."""
        lengths = np.array([len(frames) for frames in utterances])
        sums = KERNELS[self.settings.kernel].sums
        values = sums(np.concatenate(utterances), self.vectors, self.weights, self.settings.shape)
        return np.asarray(np.add.reduceat(values, lengths.cumsum() - lengths, dtype=np.float64) / lengths + self.bias)


@dataclass(frozen=True)
class SvmTrials:
    """Runs any number of SVM systems on one protocol, hearing its calls once."""

    protocol: Protocol
    work: Work

    @cached_property
    def _mfccs(self) -> dict[Call, Samples]:
        calls = self.protocol.calls
        return dict(zip(calls, self.work.each("Placing calls", _heard_mfccs, calls, largest=8), strict=True))

    @cached_property
    def _clean(self) -> Floats:
        return clean_reference(self.protocol)

    def inputs(self, normalisation: str) -> dict[Call, Floats]:
        return {call: svm_input(mfccs, normalisation, self._clean) for call, mfccs in self._mfccs.items()}

    def background(self, inputs: dict[Call, Floats], gender: str) -> Floats:
        calls = self.protocol.background_for(gender)
        limit = min(MAX_BACKGROUND_FRAMES, _FRAMES_PER_BACKGROUND_SPEAKER * len({call.speaker for call in calls}))
        return sample_frames([inputs[call] for call in calls], limit)

    def run(self, settings: SvmSettings) -> TrialScores:
        key = cache.digest("speaker trials", self.protocol.digest, settings)
        return cache.remember(key, lambda: self._run(settings))

    def _run(self, settings: SvmSettings) -> TrialScores:
        protocol, inputs = self.protocol, self.inputs(settings.normalisation)
        backgrounds = {gender: self.background(inputs, gender) for gender in {e.gender for e in protocol.enrolments}}
        claims = protocol.table.groupby("claimed").indices

        def try_speaker(enrolment: Enrolment) -> tuple[Floats, tuple[float, float, float]]:
            start = time.thread_time()
            machine = fit_machine([inputs[call] for call in enrolment.calls], backgrounds[enrolment.gender], settings)
            model, seconds = SpeakerSvm.of(machine, settings), time.thread_time() - start
            tests = [inputs[protocol.trials[row].call] for row in claims[enrolment.speaker]]
            return model.score(tests), (model.size, len(model.vectors), seconds)

        scores, costs = zip(
            *self.work.each(f"SVMs: {settings.describe()}", try_speaker, protocol.enrolments), strict=True
        )
        rows = np.concatenate([claims[enrolment.speaker] for enrolment in protocol.enrolments])
        return TrialScores(np.concatenate(scores)[np.argsort(rows)], *np.mean(costs, axis=0).tolist())


def clean_reference(protocol: Protocol) -> Floats:
    """The frames whose histograms HEQ aims at: background speech before any simulated line."""
    calls = protocol.background[:: 1 + len(protocol.background) // _REFERENCE_CALLS]
    return sample_frames([speech_mfccs(call.source()) for call in calls], _REFERENCE_FRAMES)


def _heard_mfccs(call: Call) -> Samples:
    return speech_mfccs(call.hear())


def speech_mfccs(samples: Samples) -> Samples:
    """The MFCCs of 8 kHz speech, without the quietest 35% of frames or any that are near silence."""
    speech = speech_frames(samples, TELEPHONE_MFCC, within_db=40, drop_at_least=0.35)
    return cepstra(samples, TELEPHONE_MFCC)[speech]


def svm_input(mfccs: Floats, normalisation: str, clean: Floats) -> Floats:
    return scale_to_unit(NORMALISERS[normalisation](mfccs, clean))


def fit_machine(own: Sequence[Floats], background: Floats, settings: SvmSettings) -> SVC:
    """Train on the speaker's utterances against background frames, the two weighing the same."""
    with LATE_IMPORT:
        from sklearn.svm import SVC

    frames = sample_frames(own, MAX_SPEAKER_FRAMES)
    machine = SVC(C=settings.cost, class_weight="balanced", **KERNELS[settings.kernel].arguments(settings.shape))
    return machine.fit(np.concatenate([frames, background]), np.repeat([1, 0], [len(frames), len(background)]))


def sample_frames(utterances: Sequence[Floats], limit: int) -> Floats:
    """At most `limit` frames, evenly spaced through the utterances."""
    frames = np.concatenate(utterances)
    return np.asarray(frames[np.linspace(0, len(frames) - 1, min(limit, len(frames))).astype(int)])
