"""spoofmap's own verifier: GMM supervectors, channel compensation, a linear model and score normalisation."""

import math
import time
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.linalg import eigh

from spoofmap.core import audio
from spoofmap.core.audio import telephone
from spoofmap.core.learn import mixture
from spoofmap.core.learn.mixture import Mixture
from spoofmap.core.speakers.protocol import Call, Enrolment, Protocol
from spoofmap.core.speakers.trial_scores import TrialScores
from spoofmap.core.speakers.voice_features import ASPECTS, Aspect, voice_frames
from spoofmap.core.support import Floats, Ints, Samples
from spoofmap.core.work import Work

# All chosen by three-fold rotation of speechocean762's tuning and background speakers.
_RELEVANCE = 4.0
_NUISANCE_RANK = 50
_RIDGE = 1.0
_CONSISTENCY_SHARE = 0.4
_CARBON_SHARE = 0.35
_OTHER_VOICES = (8640, 7400)
"""Speech that is resampled to these rates and taken for 8 kHz is that of a larger person, and of a smaller one."""
_NEAREST_SHARE, _MOST_RIVALS = 1 / 12, 144

_PIECE_FRAMES = 600
_BACKGROUND_PIECES, _BACKGROUND_PIECE_SAMPLES = 600, 8 * telephone.LINE_RATE
_MIXTURE_FRAMES = 60_000


@dataclass(frozen=True, eq=False)
class _Background:
    """A universal background model that sorts frames by some columns, and knows the means of others."""

    aspect: Aspect
    mixture: Mixture
    means: Samples
    scales: Samples

    @classmethod
    def fit(cls, frames: Samples, aspect: Aspect) -> _Background:
        fitted = mixture.fit(frames[:, aspect.sorted_by], aspect.kinds, max_steps=3)
        posteriors = fitted.posteriors(frames[:, aspect.sorted_by]).astype(np.float64)
        shares, values = (posteriors / posteriors.sum(axis=0)).T, frames[:, aspect.modelled].astype(np.float64)
        means = shares @ values
        variances = shares @ values**2 - means**2 + 0.01 * values.var(axis=0) + 1e-6
        scales = np.sqrt(fitted.weights[:, None] / variances)
        return cls(aspect, fitted, means.astype(np.float32), scales.astype(np.float32))

    def supervector(self, frames: Samples) -> Floats:
        """How far MAP adaptation to these frames moves every mean."""
        posteriors = self.mixture.posteriors(frames[:, self.aspect.sorted_by])
        counts = posteriors.sum(axis=0)[:, None]
        shifts = (posteriors.T @ frames[:, self.aspect.modelled] - counts * self.means) / (counts + _RELEVANCE)
        return np.asarray(shifts * self.scales).ravel()


@dataclass(frozen=True, eq=False)
class _Compensation:
    """Nuisance attribute projection: drops the directions in which one speaker's calls differ most."""

    centre: Floats
    nuisance: Floats

    @classmethod
    def fit(cls, supervectors: Floats, speakers: Ints) -> _Compensation:
        centre = supervectors.mean(axis=0)
        residuals = _unit(supervectors - centre)
        for speaker in np.unique(speakers):
            residuals[speakers == speaker] -= residuals[speakers == speaker].mean(axis=0)
        rank = min(_NUISANCE_RANK, len(residuals) // 8 + 1)
        _, mixes = eigh(residuals @ residuals.T, subset_by_index=[len(residuals) - rank, len(residuals) - 1])
        return cls(centre, _unit(mixes.T @ residuals))

    def apply(self, supervectors: Floats) -> Floats:
        centred = supervectors - self.centre
        centred -= (centred @ self.nuisance.T) @ self.nuisance
        return _unit(centred) / math.sqrt(len(ASPECTS))


class Utterance(NamedTuple):
    embedding: Floats
    commonness: float
    """Its mean score as the background voices that it is most like. Some speech suits everybody's model."""


@dataclass(frozen=True, eq=False)
class Voice:
    """An enrolled speaker."""

    weights: Floats
    offset: float

    def score(self, utterance: Utterance) -> float:
        return float(self.weights @ utterance.embedding) - self.offset - utterance.commonness


@dataclass(frozen=True, eq=False)
class Verifier:
    """All samples are at 8 kHz."""

    backgrounds: list[_Background]
    compensations: list[_Compensation]
    cohort: Floats
    """The background speech's embeddings."""
    cohort_inverse: Floats
    rivals: Floats
    """The weights of some background voices, each against all the others."""
    augment: bool
    """Whether training speech is also heard over a simulated carbon handset."""

    @classmethod
    def train(cls, calls: Sequence[Call], *, augment: bool, work: Work) -> Verifier:
        pieces, voices, sample = _hear_background(calls, augment, work)

        def fit(aspect: Aspect) -> tuple[_Background, _Compensation, Floats]:
            background = _Background.fit(sample, aspect)
            supervectors = np.stack([background.supervector(piece) for piece in pieces])
            compensation = _Compensation.fit(supervectors, voices)
            return background, compensation, compensation.apply(supervectors)

        backgrounds, compensations, parts = zip(*work.each("Fitting mixtures", fit, ASPECTS), strict=True)
        cohort = np.hstack(parts)
        inverse = np.linalg.inv(cohort @ cohort.T + _RIDGE * np.eye(len(cohort))).astype(np.float32)
        named = np.unique(voices)
        own = (voices == np.random.default_rng(0).permutation(named)[:_MOST_RIVALS, None]).astype(np.float32)
        mixes = own @ inverse
        rivals = mixes / np.sqrt((mixes * own).sum(axis=1, keepdims=True)) @ cohort
        return cls(list(backgrounds), list(compensations), cohort, inverse, rivals, augment)

    def embed(self, samples: Samples) -> Utterance:
        """Long speech is taken in pieces, so that scores have the same scale at any length."""
        frames = voice_frames(samples)
        embedding = self._embed(np.array_split(frames, math.ceil(len(frames) / _PIECE_FRAMES))).mean(axis=0)
        nearest = np.sort(self.rivals @ embedding)[-math.ceil(_NEAREST_SHARE * len(self.rivals)) :]
        return Utterance(embedding, float(nearest.mean()))

    def enrol(self, recordings: Sequence[Samples]) -> Voice:
        """Ridge regression of the speaker's mean embedding against the cohort.

        A speaker whose pieces agree well with each other scores high, and so do their near impostors. A share of that
        agreement, measured by leaving each piece out in turn, is therefore taken off every score.
        """
        sums, shares = [], np.array([1 - _CARBON_SHARE, _CARBON_SHARE] if self.augment else [1], np.float32)
        for samples in recordings:
            views = _views(samples, self.augment)
            count = max(math.ceil(len(views[0]) / _PIECE_FRAMES), 2 if len(recordings) == 1 else 1)
            pieces = [piece for view in views for piece in np.array_split(view, count)]
            sums.append(np.tensordot(shares, self._embed(pieces).reshape(len(views), count, -1), 1))
        own = np.concatenate(sums)
        whitened = own - (own @ self.cohort.T) @ self.cohort_inverse @ self.cohort
        products, others = (whitened @ own.T).astype(np.float64), 1 - np.eye(len(own))
        agreement = (others * products).sum(axis=1) / np.sqrt(((others @ products) * others).sum(axis=1) + 1e-12)
        weights = whitened.sum(axis=0) / math.sqrt(products.sum() + 1e-12)
        return Voice(weights, _CONSISTENCY_SHARE * float(agreement.mean()))

    def _embed(self, pieces: Sequence[Samples]) -> Floats:
        return np.hstack(
            [
                compensation.apply(np.stack([background.supervector(piece) for piece in pieces]))
                for background, compensation in zip(self.backgrounds, self.compensations, strict=True)
            ]
        )

    def run(self, protocol: Protocol, work: Work) -> TrialScores:
        def enrol(enrolment: Enrolment) -> tuple[Voice, float]:
            recordings = [call.hear() for call in enrolment.calls]
            start = time.thread_time()
            return self.enrol(recordings), time.thread_time() - start

        enrolled, seconds = zip(*work.each("Enrolling voices", enrol, protocol.enrolments), strict=True)
        voices = {enrolment.speaker: voice for enrolment, voice in zip(protocol.enrolments, enrolled, strict=True)}
        claims: dict[Call, list[str]] = {}
        for trial in protocol.trials:
            claims.setdefault(trial.call, []).append(trial.claimed)

        def test(call: Call) -> dict[str, float]:
            utterance = self.embed(call.hear())
            return {speaker: voices[speaker].score(utterance) for speaker in claims[call]}

        tested = dict(zip(claims, work.each("Verifying calls", test, list(claims), largest=8), strict=True))
        scores = np.array([tested[trial.call][trial.claimed] for trial in protocol.trials])
        return TrialScores(scores, enrolled[0].weights.nbytes, math.nan, float(np.mean(seconds)))


def train_for(protocol: Protocol, work: Work) -> Verifier:
    """Real telephone speech meets no simulation, not even in training."""
    return Verifier.train(protocol.background, augment=protocol.simulated, work=work)


def _hear_background(calls: Sequence[Call], augment: bool, work: Work) -> tuple[list[Samples], Ints, Samples]:
    """The frames of each piece of speech, whose voice each is, and a sample of the real voices' frames."""
    calls = calls[:: math.ceil(len(calls) / _BACKGROUND_PIECES)]
    speakers = pd.factorize(pd.Series(call.speaker for call in calls))[0]
    versions = 1 + len(_OTHER_VOICES)

    def hear(position: int) -> list[tuple[Samples, int]]:
        samples, voice = calls[position].hear(), versions * speakers[position]
        pieces, heard = np.array_split(samples, math.ceil(len(samples) / _BACKGROUND_PIECE_SAMPLES)), []
        for piece in pieces[: _BACKGROUND_PIECES // len(calls)]:
            heard += [(view, voice) for view in _views(piece, augment)]
            for other, rate in enumerate(_OTHER_VOICES, voice + 1):
                heard.append((voice_frames(audio.resample(piece, telephone.LINE_RATE, rate)), other))
        return heard

    heard = list(chain.from_iterable(work.each("Hearing the background", hear, range(len(calls)), largest=8)))
    real = [frames for frames, voice in heard if voice % versions == 0]
    step = math.ceil(sum(map(len, real)) / _MIXTURE_FRAMES)
    pieces, voices = zip(*heard, strict=True)
    return list(pieces), np.array(voices), np.concatenate([frames[::step] for frames in real])


def _views(samples: Samples, augment: bool) -> list[Samples]:
    """The frames of a call as it was received, and of that sent on over a carbon handset that no trial uses."""
    versions = [samples]
    if augment:
        seed = 2**32 + zlib.crc32(samples.tobytes())  # The calls' own seeds lie below 2³².
        versions.append(telephone.call(samples, "carbon", seed=seed, rate=telephone.LINE_RATE))
    return [voice_frames(version) for version in versions]


def _unit(rows: Floats) -> Floats:
    return np.asarray(rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-12))
