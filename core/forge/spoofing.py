"""One attack on one clip."""

from dataclasses import dataclass
from numbers import Integral

import numpy as np

from spoofmap.core import audio
from spoofmap.core.errors import SpoofmapError
from spoofmap.core.forge.attacks import Attack, Synthesiser, find, require
from spoofmap.core.forge.command import Command
from spoofmap.core.forge.matching import Original
from spoofmap.core.forge.script import write_script, write_utterance
from spoofmap.core.forge.synthesisers import Line, SynthesisError
from spoofmap.core.support.arrays import Floats, Samples

FULL_SCALE = 32767 / 32768
GENDERS = ("female", "male", "unknown")


def spoof(
    samples: Samples, attack: str, *, seed: int = 0, text: str = "", gender: str = "unknown", matching: bool = True
) -> Samples:
    """A spoof of mono 16 kHz speech, 0.5 to 120 s long and shaped (samples,).

    With `matching` it has the source's length, level, silence, bandwidth and noise floor; without, it is as the attack
    made it. Text-to-speech attacks say `text`, or built-in sentences, in a voice of `gender`.

    Raises SpoofmapError if an argument cannot be used or the attack's tool is missing.
    """
    if not isinstance(seed, Integral) or seed < 0:
        raise SpoofmapError(f"seed must be a whole number, 0 or more, not {seed!r}.")
    if gender not in GENDERS:
        raise SpoofmapError(f"gender must be one of {', '.join(GENDERS)}, not {gender!r}.")
    if not isinstance(text, str):
        raise SpoofmapError(f"text must be a string, not {text!r}.")
    samples = np.asarray(samples)
    if samples.ndim != 1 or samples.dtype.kind not in "fiu":
        raise SpoofmapError(f"samples must be one row of real numbers, not {samples.dtype} of shape {samples.shape}.")
    target = Target(Original(audio.prepare(samples, audio.RATE)), text, gender, matching)
    require([entry := find(attack)])
    return target.spoof(entry, np.random.default_rng(seed))


@dataclass(frozen=True)
class Target:
    """A source clip, and how its spoofs are to be made."""

    original: Original
    text: str
    gender: str
    matching: bool
    in_eval: bool = False

    def spoof(self, attack: Attack, rng: np.random.Generator) -> Samples:
        method, original = attack.method, self.original
        if isinstance(method, Synthesiser):
            [spoken] = method.speak([self.line(method, rng)])
            return self.with_spoken(spoken, rng)
        if isinstance(method, Command):
            made = method.run(original.samples)
            return original.with_converted(made, rng) if self.matching else as_made(made)
        if self.matching:
            return original.with_vocoded(method(original.in_context, rng), rng)
        return as_made(method(original.samples, rng))

    def line(self, synthesiser: Synthesiser, rng: np.random.Generator) -> Line:
        voices = synthesiser.eval_voices if self.in_eval and synthesiser.eval_voices else synthesiser.voices
        gender = self.gender if self.gender in voices else str(rng.choice(list(voices)))
        voice = rng.choice(voices[gender])
        text, stretch = (write_script if self.matching else write_utterance)(self.text, self.original.seconds, rng)
        if synthesiser.slow_to_start:
            stretch = round(stretch, 1)  # It restarts for each stretch.
        return Line(text, str(voice), stretch, int(rng.integers(2**31)))

    def with_spoken(self, spoken: Samples, rng: np.random.Generator) -> Samples:
        if len(spoken) < audio.RATE // 20 or np.abs(spoken).max() < 0.01:
            raise SynthesisError("The voice cannot pronounce the text.")
        return self.original.with_spoken(spoken, rng) if self.matching else as_made(spoken)


def as_made(samples: Floats) -> Samples:
    """Changed only as far as a corpus needs: turned down if 16 bits would clip, and padded if too short to load."""
    padded = np.pad(samples, (0, max(int(audio.MIN_SECONDS * audio.RATE) - len(samples), 0)))
    return np.asarray(padded / max(np.abs(padded).max() / FULL_SCALE, 1), dtype=np.float32)
