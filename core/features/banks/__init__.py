"""Every bank of features that a user can choose. A new one is a file here and an entry below."""

from collections.abc import Sequence

from spoofmap.core.corpus import Corpus
from spoofmap.core.features.bank import Bank, BankSpec, ClipReader
from spoofmap.core.features.banks.class_pmfs import PmfBank
from spoofmap.core.features.banks.cue_discriminants import CueBank
from spoofmap.core.features.banks.decoder_clock import ClockBank
from spoofmap.core.features.banks.lfcc import LfccBank
from spoofmap.core.features.banks.residual import ResidualBank
from spoofmap.core.work import Work

MAX_CHANNELS = 64
BANKS: dict[str, Bank] = {
    "cues": CueBank(),
    "clock": ClockBank(),
    "residual": ResidualBank(),
    "gammatone": PmfBank("gammatone", "Gammatone", "Filters shaped like the ear's: narrow at low frequencies."),
    "inverse-gammatone": PmfBank(
        "inverse-gammatone", "Inverse gammatone", "The gammatone bank mirrored: narrow at high frequencies."
    ),
    "mel": PmfBank("mel", "Mel", "Triangular filters, evenly spaced in perceived pitch."),
    "waveform": PmfBank("waveform", "Waveform", "The samples, unfiltered.", size=1),
    "lfcc": LfccBank(),
}


def bank_of(spec: BankSpec) -> Bank:
    return spec.outside or BANKS[spec.bank]


def fit_banks(corpus: Corpus, specs: Sequence[BankSpec], work: Work, seed: int = 0) -> dict[BankSpec, ClipReader]:
    fitted: dict[BankSpec, ClipReader] = {}
    for position, spec in enumerate(specs):
        if spec not in fitted:
            fitted |= bank_of(spec).fit_along(corpus, spec, specs[position + 1 :], work, seed)
    return {spec: fitted[spec] for spec in specs}
