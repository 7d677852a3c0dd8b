"""Training the judge of source cues: its rules on train, their calibration on dev."""

from dataclasses import replace

import numpy as np

from spoofmap.core.corpus import BONAFIDE, Corpus
from spoofmap.core.detection.scorers.cue_judge import CueJudge, Rules, mixture_ratio
from spoofmap.core.detection.scorers.cue_network import FrameNetwork, fit_network
from spoofmap.core.features.banks.cue_discriminants import Discriminants, fit_discriminants
from spoofmap.core.features.examples import Examples, example_clips, forget_examples, make_examples, unpacked
from spoofmap.core.features.sampling import training_key
from spoofmap.core.learn.classifiers import Gaussian, Linear, fit_calibration, fit_gaussian
from spoofmap.core.support import Floats, cache
from spoofmap.core.work import Work, one_blas_thread, silent

# New voices and rooms are atypical too, and the one-class rule's objections to them would drown the subtler suspects.
_ONE_CLASS_HANDICAP = 2.0


def fit_cue_judge(corpus: Corpus, work: Work, seed: int = 0) -> CueJudge:
    def fit() -> CueJudge:
        examples, held_out = (make_examples(corpus, split, work, seed) for split in ("train", "dev"))

        def wide_network() -> FrameNetwork:
            return fit_network(list(examples.wide.values()), work.progress, seed)

        def all_the_rest() -> tuple[Discriminants, CueJudge]:
            network = fit_network(list(examples.narrow.values()), silent, seed)
            learnt = fit_discriminants(corpus, work, seed, examples)
            return learnt.wide, learn(examples.narrow, held_out.narrow, learnt.narrow, network)

        network, rest = work.both(wide_network, all_the_rest)
        discriminants, narrow = rest
        wide = learn(examples.wide, held_out.wide, discriminants, network)
        forget_examples(corpus, seed)
        return replace(wide, narrow=narrow)

    return cache.remember(
        training_key(f"cue judge {seed}", *(example_clips(corpus, split, seed) for split in ("train", "dev"))), fit
    )


def learn(examples: Examples, held_out: Examples, discriminants: Discriminants, network: FrameNetwork) -> CueJudge:
    """A class that `held_out` lacks is calibrated on its training examples."""
    with one_blas_thread():  # as fast at this size, and the result does not depend on the number of cores
        places = discriminants.places(examples)
        centres = np.array([each.mean(axis=0) for each in places])
        activity = np.array([network.read(unpacked(cues))[1] for cues in examples[BONAFIDE]])
        rules = Rules(network, discriminants, (centres[0] - centres[1:]).T, *map(_fit_typical, (activity, places[0])))
        return _calibrate(tuple(examples)[1:], rules, examples | held_out)


def _fit_typical(rows: Floats) -> Gaussian:
    # The floor keeps a unit that real speech hardly ever wakes from outweighing all the others.
    spread = rows.std(axis=0) + 0.02 * rows.std(axis=0).mean() + 1e-6
    scaled = fit_gaussian(rows / spread, np.ones(len(rows), bool))
    return Gaussian(scaled.mean * spread, (scaled.whitening / spread[:, None]).astype(np.float32))


def _calibrate(suspects: tuple[str, ...], rules: Rules, examples: Examples) -> CueJudge:
    raw, pmfs = {}, {}
    for name, clips in examples.items():
        readings = [rules.read(unpacked(cues)) for cues in clips]
        raw[name] = np.array([rules.raw_scores(reading) for reading in readings])
        pmfs[name] = np.mean([reading.evidence_pmfs() for reading in readings], axis=0)
    real = raw.pop(BONAFIDE)
    spoofed = np.vstack(list(raw.values()))
    calibrations = [_fuse(real[:, k], raw[name][:, k]) for k, name in enumerate(suspects)]
    # The two one-class opinions count alike: weights fitted to the known faults would serve the unknown ones worse.
    one_class = _line(real[:, -1].sum(axis=1), spoofed[:, -1].sum(axis=1))
    calibrations.append(Linear(np.repeat(one_class.weights, 2), one_class.bias + _ONE_CLASS_HANDICAP))
    own = [pmfs[name][k] for k, name in enumerate(suspects)]
    judge = CueJudge(suspects, rules, tuple(calibrations), Linear(np.ones(1), 0.0), np.array([pmfs[BONAFIDE], own]))
    mixtures = (np.array([mixture_ratio(judge.ratios(scores)) for scores in side]) for side in (real, spoofed))
    return replace(judge, final=_line(*mixtures))


def _fuse(real: Floats, spoofed: Floats) -> Linear:
    """Calibrate each column, then their sum."""
    lines = [_line(*columns) for columns in zip(real.T, spoofed.T, strict=True)]
    weights = np.concatenate([line.weights for line in lines])
    total = _line(real @ weights, spoofed @ weights)
    return Linear(total.weights * weights, total.bias)


def _line(real: Floats, spoofed: Floats) -> Linear:
    return fit_calibration(np.concatenate([real, spoofed]), np.arange(len(real) + len(spoofed)) < len(real))
