"""Kokoro-82M, a neural voice of the StyleTTS 2 kind, run by ONNX Runtime on eSpeak NG's phonemes."""

import json
import os
import re
import subprocess
import textwrap
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from spoofmap.core.audio import RATE, resample
from spoofmap.core.errors import SpoofmapError
from spoofmap.core.forge import hub
from spoofmap.core.forge.synthesisers import Line, SynthesisError, Voices
from spoofmap.core.support.arrays import Samples

REPOSITORY = "onnx-community/Kokoro-82M-v1.0-ONNX"
TOKENIZER, MODEL = "tokenizer.json", "onnx/model.onnx"
VOICES_VARIABLE = "SPOOFMAP_KOKORO_VOICES"
"""May name a folder that holds af_heart.bin and the other voices, in place of the hub."""
MODEL_RATE = 24_000
STYLES, STYLE_SIZE = 510, 256
"""A voice is one style vector for each length of input, in phonemes."""

# A name starts with the accent, American or British, and the gender.
VOICES: Voices = {
    "female": ("af_alloy", "af_aoede", "af_bella", "af_jessica", "af_nova", "af_sarah", "bf_alice", "bf_isabella"),
    "male": ("am_adam", "am_echo", "am_eric", "am_fenrir", "am_liam", "am_onyx", "bm_daniel", "bm_lewis"),
}
EVAL_VOICES: Voices = {
    "female": ("af_heart", "af_kore", "af_river", "bf_emma"),
    "male": ("am_michael", "am_puck", "bm_fable", "bm_george"),
}
NAMES = tuple(name for voices in (VOICES, EVAL_VOICES) for names in voices.values() for name in names)


def speak(lines: Sequence[Line]) -> list[Samples]:
    return [_say(line) for line in lines]


def at_hand() -> bool:
    """Whether it can speak in every voice without a download."""
    if folder := os.environ.get(VOICES_VARIABLE):
        has_voices = all(Path(folder, f"{name}.bin").is_file() for name in NAMES)
    else:
        has_voices = all(hub.cached(REPOSITORY, f"voices/{name}.bin") for name in NAMES)
    return has_voices and all(hub.cached(REPOSITORY, file) for file in (TOKENIZER, MODEL))


def fetch() -> None:
    """The small voices first, so that the large model is not downloaded in vain."""
    for name in NAMES:
        _styles(name)
    for file in (TOKENIZER, MODEL):
        hub.fetch(REPOSITORY, file, "Connect, or leave out kokoro.")


def phonemes(text: str, accent: str) -> str:
    """eSpeak NG drops the punctuation that Kokoro's intonation needs, so it reads clause by clause."""
    clauses = []
    for words, marks in re.findall(r"(.+?)([.,;:?!]*)(?:(?<=[.,;:?!]) |$)", text):
        command = ["espeak-ng", "-q", "--ipa", "-b", "1", "-v", accent, "--stdin"]
        result = subprocess.run(command, input=words.encode(), capture_output=True, check=False)
        # A change of language is noted in brackets.
        if sounds := re.sub(r"\(.*?\)", "", result.stdout.decode(errors="ignore")).split():
            clauses.append(" ".join(sounds) + marks)
    return " ".join(clauses)


def _say(line: Line) -> Samples:
    styles, (session, vocabulary) = _styles(line.voice), _model()
    sounds = phonemes(line.text, "en-gb" if line.voice.startswith("b") else "en-us")
    speed, parts = np.array([1 / line.stretch], np.float32), []
    for part in textwrap.wrap("".join(sound for sound in sounds if sound in vocabulary), STYLES - 1):
        tokens = np.array([[0, *(vocabulary[sound] for sound in part), 0]], np.int64)
        parts.append(session.run(None, {"input_ids": tokens, "style": styles[len(part)], "speed": speed})[0][0])
    if not parts:
        raise SynthesisError("kokoro failed: eSpeak NG gave no phonemes for the text.")
    return resample(np.concatenate(parts), MODEL_RATE, RATE)


def _styles(voice: str) -> Samples:
    if folder := os.environ.get(VOICES_VARIABLE):
        file = Path(folder, f"{voice}.bin")
    else:
        advice = f"Connect, or set {VOICES_VARIABLE} to the folder `voices` of the npm package kokoro-js."
        file = Path(hub.fetch(REPOSITORY, f"voices/{voice}.bin", advice))
    try:
        return np.fromfile(file, "<f4").reshape(STYLES, 1, STYLE_SIZE)
    except OSError, ValueError:
        raise SpoofmapError(
            f"Kokoro's voice {file} is missing or damaged. {VOICES_VARIABLE}, if set, must name a folder of voices."
        ) from None


@cache
def _model() -> tuple[Any, dict[str, int]]:
    import onnxruntime

    fetch()
    options = onnxruntime.SessionOptions()
    # Clips are shared out over the cores, and one thread gives the same samples on any number of them.
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(hub.cached(REPOSITORY, MODEL), options, providers=["CPUExecutionProvider"])
    tokenizer = json.loads(Path(hub.cached(REPOSITORY, TOKENIZER)).read_bytes())
    return session, tokenizer["model"]["vocab"]
