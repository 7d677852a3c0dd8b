"""Plumbing that knows nothing of speech: the cache, files, delimited text, serialising and compiling."""

from spoofmap.core.support import cache, plain
from spoofmap.core.support.arrays import Floats, Ints, Mask, Samples, Spectra
from spoofmap.core.support.demo import DEMOS, STUDIO, VOICES
from spoofmap.core.support.files import write_atomically, write_text
from spoofmap.core.support.imports import LATE_IMPORT
from spoofmap.core.support.memo import while_alive
from spoofmap.core.support.plain import saved
from spoofmap.core.support.words import counted

__all__ = [
    "DEMOS", "LATE_IMPORT", "STUDIO", "VOICES", "Floats", "Ints", "Mask", "Samples", "Spectra", "cache", "counted",
    "plain", "saved", "while_alive", "write_atomically", "write_text",
]  # fmt: skip
