"""A small network that judges each frame's cues: real speech, or which of the faults that it was shown."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from spoofmap.core.features.examples import unpacked
from spoofmap.core.learn.normalisation import Standardiser, fit_mean_variance
from spoofmap.core.support import LATE_IMPORT, Floats, Ints, Samples, saved
from spoofmap.core.work import Progress

_LAYERS = (128, 48)
_CUE_LIMIT = 5
_FRAMES_PER_EXAMPLE = 50
_EPOCHS, _AVERAGED_EPOCHS = 8, 4
_STEPS_PER_EPOCH = 4
_CACHED_FRAMES = 256  # So many stay in the processor's cache from one operation to the next.


@saved("FrameNetwork")
@dataclass(frozen=True, eq=False)
class FrameNetwork:
    scaler: Standardiser
    weights: tuple[Samples, ...]
    biases: tuple[Samples, ...]

    def read(self, cues: Floats) -> tuple[Samples, Floats]:
        """Each frame's log odds of the first class against each other one, and the last hidden layer's mean."""
        hidden = _scaled(self.scaler, cues)
        for weights, biases in zip(self.weights[:-1], self.biases[:-1], strict=True):
            hidden = np.maximum(hidden @ weights + biases, 0)
        outputs = hidden @ self.weights[-1] + self.biases[-1]
        return outputs[:, :1] - outputs[:, 1:], hidden.mean(axis=0)


def fit_network(classes: Sequence[Sequence[Floats]], progress: Progress, seed: int) -> FrameNetwork:
    """Each class is its examples' frame cues; bona fide speech comes first."""
    with LATE_IMPORT:
        from sklearn.neural_network import MLPClassifier

    random = np.random.default_rng(seed)
    # Bona fide speech is the most varied class, and gets twice the frames.
    counts = [2 * _FRAMES_PER_EXAMPLE, *[_FRAMES_PER_EXAMPLE] * (len(classes) - 1)]

    def draw(part: int) -> tuple[Samples, Ints]:
        chosen = [
            (cues.take(random.integers(len(cues), size=count), axis=0), label)
            for label, (examples, count) in enumerate(zip(classes, counts, strict=True))
            for cues in examples[part::_STEPS_PER_EPOCH] or examples
        ]
        frames, labels = zip(*chosen, strict=True)
        return unpacked(np.concatenate(frames)), np.repeat(labels, list(map(len, frames)))

    scaler = fit_mean_variance(draw(0)[0])
    shuffling = np.random.RandomState(seed % 2**32)
    model = MLPClassifier(
        _LAYERS, alpha=1e-3, batch_size=min(512, sum(counts)), learning_rate_init=2e-3, random_state=shuffling
    )
    steps, kept = _EPOCHS * _STEPS_PER_EPOCH, []
    for step in range(steps):
        frames, labels = draw(step % _STEPS_PER_EPOCH)
        model.partial_fit(_scaled(scaler, frames), labels, classes=range(len(classes)))
        kept.append([array.copy() for array in (*model.coefs_, *model.intercepts_)])
        progress("Training the network", step + 1, steps)
    # Stochastic gradients leave the weights jittering, so those of the last epochs are averaged.
    means = [np.mean(arrays, axis=0) for arrays in zip(*kept[-_AVERAGED_EPOCHS * _STEPS_PER_EPOCH :], strict=True)]
    return FrameNetwork(scaler, tuple(means[: len(_LAYERS) + 1]), tuple(means[len(_LAYERS) + 1 :]))


def _scaled(scaler: Standardiser, cues: Floats) -> Samples:
    shift, scale = scaler.shift.astype(np.float32), scaler.scale.astype(np.float32)
    scaled = np.empty(cues.shape, np.float32)
    for start in range(0, len(cues), _CACHED_FRAMES):
        some = np.subtract(cues[start : start + _CACHED_FRAMES], shift, out=scaled[start : start + _CACHED_FRAMES])
        some /= scale
        some.clip(-_CUE_LIMIT, _CUE_LIMIT, out=some)
    return scaled
