"""The ASVspoof baseline: a Gaussian mixture of linear-frequency cepstra for each class."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import product
from types import MappingProxyType
from typing import cast

import numpy as np

from spoofmap.core.corpus import BONAFIDE, Corpus
from spoofmap.core.detection.scorers.scorer import THIS_CLIP, Readers, Reason, Scorer, Why
from spoofmap.core.features import Clip
from spoofmap.core.features.bank import Axis, ClipReader, Shape, pmfs_between
from spoofmap.core.features.banks.lfcc import lfccs_of
from spoofmap.core.features.sampling import read_each, require_both_classes, sample_split, training_key
from spoofmap.core.learn import mixture
from spoofmap.core.metrics.eer import eer
from spoofmap.core.support import Floats, Mask, Samples, cache, saved
from spoofmap.core.work import Work

_COMPONENTS = (32, 128, 512)
_FRAMES_PER_COMPONENT = 50
_MOST_FRAMES = 200_000
_CLIP_FRAMES = 1000
_DRAWN_EDGES = np.linspace(-30, 30, 41)

type Frames = tuple[Samples, Mask]


@saved("LfccGmm")
@dataclass(frozen=True, eq=False)
class LfccGmm(ClipReader):
    bonafide: mixture.Mixture
    spoof: mixture.Mixture
    speech_only: bool

    shape = Shape(1, 1)

    def ratios(self, rows: Samples) -> Floats:
        return self.bonafide.log_likelihood(rows) - self.spoof.log_likelihood(rows)

    def score(self, frames: Frames) -> float:
        return float(self.ratios(_kept(frames, self.speech_only)).mean(dtype=np.float64))

    def read(self, clips: Sequence[Clip], channels: range) -> Floats:
        return np.array([[[self.score(clip.once(lfccs_of))]] for clip in clips])


def _kept(frames: Frames, speech_only: bool) -> Samples:
    return frames[0][frames[1]] if speech_only else frames[0]


def _training_frames(samples: Samples, position: int) -> Frames:
    rows, is_speech = lfccs_of(Clip(samples))
    start = int(is_speech.argmax()) if len(rows) > _CLIP_FRAMES else 0
    return rows[start : start + _CLIP_FRAMES].copy(), is_speech[start : start + _CLIP_FRAMES]


def fit_lfcc_gmm(corpus: Corpus, work: Work, seed: int = 0) -> LfccGmm:
    """Fit on train to convergence; the dev EER chooses the number of components and whether silence is kept."""
    train, dev = sample_split(corpus, "train", each=1000, seed=seed), sample_split(corpus, "dev", each=500)

    def fit() -> LfccGmm:
        read, train_frames = read_each(train, _training_frames, "Reading train clips for LFCC-GMM", work)
        require_both_classes(corpus, read.label)
        candidates = _candidates(train_frames, (read.label == BONAFIDE).to_numpy(), replace(work, scheduler=None), seed)
        read, dev_frames = read_each(dev, _training_frames, "Reading dev clips for LFCC-GMM", work)
        if read.label.nunique() < 2:
            return candidates[-1]
        return min(candidates, key=lambda model: _dev_loss(model, dev_frames, (read.label == BONAFIDE).to_numpy()))

    return cache.remember(training_key(f"lfcc-gmm {seed}", train, dev), fit)


def _candidates(clips: list[Frames], is_bonafide: Mask, work: Work, seed: int) -> list[LfccGmm]:
    def pool(speech_only: bool, bonafide: bool) -> Samples:
        rows = np.concatenate([_kept(clips[k], speech_only) for k in np.flatnonzero(is_bonafide == bonafide)])
        return rows[np.random.default_rng(seed).permutation(len(rows))[:_MOST_FRAMES]]

    pools = {key: pool(*key) for key in product((False, True), repeat=2)}
    fewest = min(map(len, pools.values()))
    sizes = [size for size in _COMPONENTS if size * _FRAMES_PER_COMPONENT <= fewest] or [8]
    grid = list(product(sizes, (False, True), (True, False)))

    fitted = work.each(
        "Fitting Gaussian mixtures", lambda at: mixture.fit(pools[at[1:]], at[0], seed=seed, max_steps=300), grid
    )
    return [LfccGmm(fitted[k], fitted[k + 1], grid[k][1]) for k in range(0, len(grid), 2)]


def _dev_loss(model: LfccGmm, clips: list[Frames], is_bonafide: Mask) -> tuple[float, float]:
    """The EER; between equals, the wider gap between the classes wins."""
    scores = np.array([model.score(frames) for frames in clips])
    bonafide, spoof = scores[is_bonafide], scores[~is_bonafide]
    return eer(bonafide, spoof), (spoof.mean() - bonafide.mean()) / (bonafide.std() + spoof.std() + 1e-12)


class LfccGmmScorer(Scorer):
    title, banks = "Gaussian mixtures of LFCCs", ("lfcc",)
    listeners = MappingProxyType({"lfcc-gmm": fit_lfcc_gmm})

    def why(self, clip: Clip, readers: Readers) -> Why:
        model, (rows, is_speech) = cast(LfccGmm, readers["lfcc-gmm"]), clip.once(lfccs_of)
        ratios, axis = model.ratios(rows), Axis.between("Each frame's evidence for real speech", _DRAWN_EDGES)
        parts = {"Speech": ratios[is_speech]} | ({} if model.speech_only else {"Pauses": ratios[~is_speech]})
        frames = sum(map(len, parts.values()))
        reasons = [
            Reason(name, float(part.sum() / frames), axis, {THIS_CLIP: pmfs_between(_DRAWN_EDGES, part[:, None])[0]})
            for name, part in parts.items()
            if len(part)
        ]
        return Why("Each frame fits one class's mixture better. Before calibration, the score is their mean.", reasons)
