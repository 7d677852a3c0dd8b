"""Banks of features, and their cached extraction."""

from spoofmap.core.features.bank import Axis, Bank, BankSpec, ClipReader, Measure, Shape
from spoofmap.core.features.banks import BANKS, MAX_CHANNELS, bank_of, fit_banks
from spoofmap.core.features.clip import Clip
from spoofmap.core.features.extraction import Features, Key, extract

__all__ = [
    "BANKS", "MAX_CHANNELS", "Axis", "Bank", "BankSpec", "Clip", "ClipReader", "Features", "Key", "Measure", "Shape",
    "bank_of", "extract", "fit_banks",
]  # fmt: skip
