"""Text-to-speech programs. Text reaches them in a file, never as an argument."""

import subprocess
import sys
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import soundfile

from spoofmap.core.audio import RATE, resample
from spoofmap.core.errors import SpoofmapError
from spoofmap.core.forge import hub
from spoofmap.core.support.arrays import Samples

type Voices = Mapping[str, tuple[str, ...]]

FLITE_VOICES: Voices = {"female": ("slt",), "male": ("awb", "rms", "kal16")}
ESPEAK_VOICES: Voices = {
    gender: tuple(f"{accent}+{variant}" for accent in ("en-us", "en", "en-gb-x-rp") for variant in variants)
    for gender, variants in {"female": ("f1", "f2", "f3", "f4"), "male": ("m1", "m2", "m3", "m4")}.items()
}
# The large voice takes five times as long, so it speaks one female clip in four.
PIPER_VOICES: Voices = {
    "female": (*3 * ["en_US-ljspeech-medium"], "en_GB-cori-high"),
    "male": ("en_US-john-medium",),
}

# Piper is GPL, so it runs as a program of its own. It has no option for a seed or for the number of threads.
_RUN_PIPER = """
import onnxruntime, runpy, sys
onnxruntime.set_seed(int(sys.argv.pop(1)))
options = onnxruntime.SessionOptions()
options.intra_op_num_threads = 1
onnxruntime.SessionOptions = lambda: options
runpy.run_module("piper", run_name="__main__")
"""


class SynthesisError(SpoofmapError):
    """A program gave no speech for one text or recording."""


@dataclass(frozen=True)
class Line:
    """Something for a voice to say."""

    text: str
    voice: str
    stretch: float
    seed: int


def flite(lines: Sequence[Line]) -> list[Samples]:
    def say(line: Line) -> list[Samples]:
        pitch = np.random.default_rng(line.seed).uniform(0.85, 1.1)
        settings = ["--setf", f"duration_stretch={line.stretch}", "--setf", f"f0_shift={pitch:.3f}"]
        return _run("flite", ["flite", "-voice", line.voice, *settings, "-f", "text.txt", "-o", "0.wav"], [line])

    return [speech for line in lines for speech in say(line)]


def espeak(lines: Sequence[Line]) -> list[Samples]:
    def say(line: Line) -> list[Samples]:
        pitch = np.random.default_rng(line.seed).integers(35, 61)
        # At its usual amplitude of 100 some voices clip.
        settings = ["-s", f"{175 / line.stretch:.0f}", "-p", str(pitch), "-a", "60", "-b", "1"]
        return _run("espeak-ng", ["espeak-ng", "-v", line.voice, *settings, "-f", "text.txt", "-w", "0.wav"], [line])

    return [speech for line in lines for speech in say(line)]


def piper(lines: Sequence[Line]) -> list[Samples]:
    """Lines that share a voice and a stretch, in one run, because loading a voice takes seconds."""
    first = lines[0]
    settings = ["--model", piper_model(first.voice), "--length-scale", str(first.stretch), "--volume", "0.9"]
    files = ["--input-file", "text.txt", "--output-dir", "."]
    return _run("piper", [sys.executable, "-c", _RUN_PIPER, str(first.seed), *settings, *files], lines)


def piper_model(voice: str) -> str:
    """The voice's file, downloaded on first use with its settings."""
    locale, name, quality = voice.split("-")
    model = f"{locale[:2]}/{locale}/{name}/{quality}/{voice}.onnx"
    fetch = partial(hub.fetch, "rhasspy/piper-voices", advice="Connect, or leave out piper.")
    fetch(f"{model}.json")
    return fetch(model)


def fetch_piper() -> None:
    for voices in PIPER_VOICES.values():
        for voice in voices:
            piper_model(voice)


def _run(name: str, command: list[str], lines: Sequence[Line]) -> list[Samples]:
    """Run a program in a scratch folder, where it reads text.txt and writes a rising-numbered WAV file a line."""
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch, "text.txt").write_text("".join(f"{line.text}\n" for line in lines), encoding="utf-8")
        result = subprocess.run(command, cwd=scratch, stdin=subprocess.DEVNULL, capture_output=True, check=False)
        files = sorted(Path(scratch).glob("*.wav"), key=lambda file: int(file.stem))
        if result.returncode or len(files) != len(lines):
            said = result.stderr.decode(errors="replace").strip().splitlines() or ["it wrote no speech"]
            raise SynthesisError(f"{name} failed: {said[-1]}")
        recordings = [soundfile.read(file, dtype="float32") for file in files]
    return [resample(samples, rate, RATE) for samples, rate in recordings]
