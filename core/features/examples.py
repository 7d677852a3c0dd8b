"""What the detector learns from: clips, the same through other rooms and codecs, and distorted real speech."""

import math
from collections import defaultdict
from collections.abc import Iterable
from itertools import chain, groupby
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from spoofmap.core.audio import RATE, degrade
from spoofmap.core.corpus import BONAFIDE, SPOOF, Corpus
from spoofmap.core.errors import AudioError
from spoofmap.core.features.clip import Clip
from spoofmap.core.features.cues import cues_of
from spoofmap.core.features.distortions import DISTORTIONS
from spoofmap.core.features.quality import narrowed
from spoofmap.core.features.sampling import read_each, require_both_classes, sample_split, training_key
from spoofmap.core.support import Floats, Samples, cache
from spoofmap.core.support.jit import kernel
from spoofmap.core.work import Work

type Examples = dict[str, list[Floats]]
"""By class, bona fide first: the frame cues of each example, in half precision."""


class Bandwidths(NamedTuple):
    wide: Examples
    narrow: Examples
    """Every second one of those, over some telephone line."""


DISTORTED = "distorted by "
# Examples of all attacks together, and at most of one. They bound time and memory, whatever the corpus's size.
_TRAIN_EXAMPLES, _MOST_EXAMPLES = 4500, 1000
_SHARES = {"train": 1, "dev": 0.3}
_LONGEST_SECONDS = 6
_MOST_COPIES = 6
_VARIED_DISTORTIONS = 0.4

_Named = list[tuple[str, Floats]]


def example_clips(corpus: Corpus, split: str, seed: int) -> pd.DataFrame:
    """Half of the examples, at least, are to be varied copies of these."""
    return sample_split(corpus, split, each=_wanted(corpus, split) // 2, seed=seed)


def _wanted(corpus: Corpus, split: str) -> int:
    attacks = corpus.clips.attack[(corpus.clips.split == "train") & (corpus.clips.label == SPOOF)].nunique()
    return round(_SHARES[split] * max(min(_TRAIN_EXAMPLES // max(attacks, 1), _MOST_EXAMPLES), 10))


def make_examples(corpus: Corpus, split: str, work: Work, seed: int = 0) -> Bandwidths:
    """Of train or dev. Bona fide speech gets twice an attack's examples, and each distortion half."""
    clips, wanted = example_clips(corpus, split, seed), _wanted(corpus, split)
    if split == "train":
        require_both_classes(corpus, clips.label)
    attacks, sizes = clips.attack.tolist(), clips.attack.value_counts().to_dict()

    def copies(share: float, attack: str, random: np.random.Generator) -> int:
        return math.floor(min(share * wanted / sizes[attack], share * _MOST_COPIES) + random.random())

    def examples(samples: Samples, position: int) -> tuple[_Named, _Named]:
        attack, random = attacks[position], np.random.default_rng([list(_SHARES).index(split), position, seed])
        samples, real = _loudest_part(samples), attack == BONAFIDE
        made = [(attack, samples)]
        calls: _Named = []
        try:
            made += [(attack, degrade.vary(samples, random)) for _ in range(copies(1 + real, attack, random) - 1)]
            for name, distort in DISTORTIONS.items() if real else ():
                for _ in range(copies(0.5, attack, random)):
                    faulty = distort(samples, random)
                    varied = random.random() < _VARIED_DISTORTIONS
                    made.append((DISTORTED + name, degrade.vary(faulty, random) if varied else faulty))
            for _, same in groupby(made, key=lambda each: each[0]):
                for name, copy in list(same)[::2]:
                    calls.append((name, _cues(narrowed(Clip(degrade.phone(copy, random))))))
        except AudioError:
            pass  # A codec can reduce a click or a hum to silence; the copies made so far still serve.
        return [(name, _cues(Clip(copy))) for name, copy in made], calls

    stage, key = f"Making examples from {split}", _key(corpus, split, seed)
    read, results = read_each(clips, examples, stage, work, resume=key, seconds_each=0.1)
    if split == "train":
        require_both_classes(corpus, read.label)
    return Bandwidths(_by_class(wide for wide, _ in results), _by_class(calls for _, calls in results))


def forget_examples(corpus: Corpus, seed: int) -> None:
    """They take hundreds of megabytes, and are kept only so that training that is stopped can go on."""
    for split in _SHARES:
        cache.forget(_key(corpus, split, seed))


def _key(corpus: Corpus, split: str, seed: int) -> str:
    return training_key(f"examples {split} {seed} {_wanted(corpus, split)}", example_clips(corpus, split, seed))


def _cues(clip: Clip) -> Floats:
    return cues_of(clip).astype(np.float16)


def unpacked(cues: Floats) -> Samples:
    """An example's cues in single precision. NumPy's own conversion is several times as slow."""
    return _widened(cues.view(np.uint16).ravel()).reshape(cues.shape)


@kernel
def _widened(halves: NDArray[np.uint16]) -> Samples:
    """Finite ones. Their bits are moved into place, and the product makes up for the exponent's other bias."""
    singles = np.empty(len(halves), np.float32)
    for at in range(len(halves)):
        bits = np.uint32((halves[at] & 0x8000) << 16 | (halves[at] & 0x7FFF) << 13)
        singles[at] = bits.view(np.float32) * np.float32(2.0**112)
    return singles


def _by_class(made: Iterable[_Named]) -> Examples:
    found: Examples = defaultdict(list)
    for name, cues in chain.from_iterable(made):
        found[name].append(cues)
    return {name: found[name] for name in sorted(found, key=lambda name: (name != BONAFIDE, name))}


def _loudest_part(samples: Samples) -> Samples:
    length = _LONGEST_SECONDS * RATE
    start = max(min(int(np.abs(samples).argmax()) - length // 2, len(samples) - length), 0)
    return samples[start : start + length]
