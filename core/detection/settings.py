"""Everything that a user chooses about a detector, as one frozen value."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from functools import cached_property
from numbers import Integral, Real
from typing import Any

import numpy as np

from spoofmap.core.detection.scorers import SCORERS, scorers_for
from spoofmap.core.detection.scorers.own import OWN
from spoofmap.core.detection.scorers.scorer import Scorer
from spoofmap.core.errors import SpoofmapError, require_choice, require_type
from spoofmap.core.features import BANKS, MAX_CHANNELS, Bank, BankSpec, Key, bank_of
from spoofmap.core.features.outside.reference import Outside
from spoofmap.core.support import saved

CLASSIFIER_INPUTS = ("map", "features")
SCALINGS = {"mean-variance": "mvn", "mean": "cmn", "histogram": "heq"}
MAX_COORDINATES = 30
_KINDS: dict[type, Any] = {bool: Integral | np.bool_, int: Integral, float: Real, str: str}


@saved("Selection")
@dataclass(frozen=True)
class Selection:
    """Some channels (counted from 1) and measures of a bank of `size` channels."""

    bank: str
    size: int
    channels: tuple[int, ...]
    measures: tuple[str, ...]
    outside: Bank | None = None
    """The bank itself, if the user brought it."""

    def __post_init__(self) -> None:
        if not self.outside:
            require_choice(self.bank, BANKS, "bank")
        require_type(self.size, Integral, "size", "a whole number of channels")
        bank = self.kind
        if not (1 <= self.size <= MAX_CHANNELS if bank.resizable else self.size == bank.size):
            allowed = f"1 to {MAX_CHANNELS}" if bank.resizable else bank.size
            raise SpoofmapError(f"The {self.bank} bank has {allowed} channels, not {self.size}.")
        for channel in self.channels:
            require_choice(channel, range(1, self.size + 1), f"{self.bank} channel")
        for measure in self.measures:
            require_choice(measure, bank.measures, f"{self.bank} measure")
        # One order, so that the same choice made in another order is an equal value.
        object.__setattr__(self, "channels", tuple(sorted(set(self.channels))))
        object.__setattr__(self, "measures", tuple(name for name in bank.measures if name in self.measures))

    @property
    def kind(self) -> Bank:
        return self.outside or BANKS[self.bank]

    @classmethod
    def parse(cls, text: str, banks: Mapping[str, Bank] = BANKS) -> Selection:
        """From `BANK[:SIZE[:CHANNELS[:MEASURES]]]`, such as `gammatone:10:1-5,8:chi,js`. An empty part means all."""
        require_type(text, str, "A selection", "text such as gammatone:10:1-5")
        name, size, channels, measures = [*text.replace(" ", "").lower().split(":", 3), "", "", ""][:4]
        require_choice(name, banks, "bank")
        try:
            count = int(size or banks[name].size)
            spans = [[int(end) for end in span.split("-", 1)] for span in (channels or f"1-{count}").split(",")]
        except ValueError:
            raise SpoofmapError(f"{text!r} is not a selection such as gammatone:10:1-5,8:chi,js.") from None
        if any(span[0] > span[-1] for span in spans):
            raise SpoofmapError(f"{text!r} has a range of channels that runs backwards. Put the lower one first.")
        chosen = tuple(k for span in spans for k in range(span[0], span[-1] + 1)[: MAX_CHANNELS + 1])
        outside = None if name in BANKS else banks[name]
        return cls(name, count, chosen, tuple(measures.split(",") if measures else banks[name].measures), outside)

    def __str__(self) -> str:
        """The shortest text that `parse` reads back."""
        bank = self.kind
        size = "" if self.size == bank.size and len(self.channels) == self.size else str(self.size)
        channels = "" if len(self.channels) == self.size else ",".join(map(str, self.channels))
        measures = "" if len(self.measures) == len(bank.measures) else ",".join(self.measures)
        return f"{self.bank}:{size}:{channels}:{measures}".rstrip(":")

    @cached_property
    def columns(self) -> dict[str, int]:
        """The chosen features' names, and their positions among the whole bank's."""
        measures = self.kind.measures.items()
        parts = [(name, f"_{k + 1}" if one.columns > 1 else "") for name, one in measures for k in range(one.columns)]
        return {
            f"{self.bank}_{channel}_{name}{number}": (channel - 1) * len(parts) + position
            for channel in self.channels
            for position, (name, number) in enumerate(parts)
            if name in self.measures
        }


@saved("Settings")
@dataclass(frozen=True)
class Settings:
    selections: tuple[Selection, ...]
    normalise_level: bool = True
    scaling: str = "mean-variance"
    coordinates: int = 4
    t: int = 1
    epsilon_factor: float = 1.0
    classifier: str = "logistic"
    classify_on: str = "map"
    by_gender: bool = False
    """Fit each gender's own class PMFs, map, classifier and threshold."""
    calibrate: bool = True
    """Turn scores into log-likelihood ratios, on dev."""
    seed: int = 0
    """Of every random choice in training."""
    system: Outside | None = None
    """The user's own scores, for the classifier `own`."""

    def __post_init__(self) -> None:
        for field in SCALARS:
            require_type(getattr(self, field.name), _KINDS[type(field.default)], field.name, f"like {field.default!r}")
        require_type(self.selections, tuple | list, "selections", "a tuple of Selections")
        for selection in self.selections:
            require_type(selection, Selection, "Each selection", "a Selection, such as Selection.parse('mel')")
        require_choice(self.scaling, SCALINGS, "scaling")
        if self.classifier != OWN or not self.system:
            object.__setattr__(self, "system", None)
            require_choice(self.classifier, dict.fromkeys(scorer.name for scorer in SCORERS), "classifier")
        require_choice(self.classify_on, CLASSIFIER_INPUTS, "classifier input")
        if not (1 <= self.coordinates <= MAX_COORDINATES and 0 <= self.t <= 8 and 1e-3 <= self.epsilon_factor <= 1e3):
            raise SpoofmapError(f"Choose 1-{MAX_COORDINATES} coordinates, t of 0-8, and an ε factor of 0.001-1000.")
        if self.seed < 0:
            raise SpoofmapError("The seed cannot be negative.")
        if len({selection.bank for selection in self.selections}) < len(self.selections):
            raise SpoofmapError("Each bank can be chosen only once.")
        used = [selection for selection in self.selections if selection.channels and selection.measures]
        order = [*BANKS, *sorted(selection.bank for selection in used)]
        object.__setattr__(self, "selections", tuple(sorted(used, key=lambda used: order.index(used.bank))))
        if not used:
            raise SpoofmapError("No feature is chosen. Pick a filter bank with at least one channel and one measure.")
        if self.classifier not in scorers_for((selection.bank for selection in used), self.system):
            banks = "; ".join(" with ".join(scorer.banks) for scorer in SCORERS if scorer.name == self.classifier)
            raise SpoofmapError(
                f"The {self.classifier} classifier comes with these banks alone: {banks}. Pick another."
            )

    @property
    def scorer(self) -> Scorer:
        return scorers_for((selection.bank for selection in self.selections), self.system)[self.classifier]

    @property
    def outside(self) -> list[Outside]:
        """All that the user brought and that these settings use."""
        parts = *(selection.outside for selection in self.selections), self.system
        return [part for part in parts if isinstance(part, Outside)]

    @property
    def takes_audio(self) -> bool:
        """False if anything is only looked up in a table."""
        return all(part.needs_audio for part in self.outside)

    def require_audio(self) -> None:
        if not self.takes_audio:
            raise SpoofmapError(
                "Embeddings and score files cover only their corpus's clips, so these settings cannot take new audio. "
                "Choose another bank and classifier, or give the model itself as an encoder or a plugin."
            )

    @property
    def gives_odds(self) -> bool:
        return self.calibrate and not self.scorer.verbatim

    @property
    def scores_the_map(self) -> bool:
        return self.classify_on == "map" and not self.scorer.listeners

    def spec(self, selection: Selection) -> BankSpec:
        level = self.normalise_level or not selection.kind.hears_level
        return BankSpec(selection.bank, selection.size, level, selection.outside)

    def seed_of(self, key: Key) -> int:
        """0 for what no seed changes, so that a sweep shares it."""
        return self.seed if not isinstance(key, BankSpec) or bank_of(key).seeded else 0

    @property
    def keys(self) -> tuple[Key, ...]:
        """All that is extracted. Listeners come first, since training one may leave its bank in the cache."""
        return (*self.scorer.listeners, *map(self.spec, self.selections))

    @cached_property
    def channels(self) -> dict[Key, tuple[int, ...]]:
        """Those that are chosen of each bank, from 1."""
        return {self.spec(selection): selection.channels for selection in self.selections}

    @property
    def feature_columns(self) -> dict[Key, list[int]]:
        return {self.spec(selection): list(selection.columns.values()) for selection in self.selections}

    @property
    def feature_names(self) -> list[str]:
        return [name for selection in self.selections for name in selection.columns]


SCALARS = [field for field in fields(Settings) if field.name not in ("selections", "system")]
