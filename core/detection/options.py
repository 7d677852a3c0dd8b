"""Settings as a few words of text: the same ones serve as command-line options and in the dashboard's address."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from spoofmap.core.detection.brought import NOTHING, Brought
from spoofmap.core.detection.presets import DEFAULT_PRESET, PRESETS, preset, suited_to
from spoofmap.core.detection.scorers.own import OWN
from spoofmap.core.detection.settings import SCALARS, Selection, Settings
from spoofmap.core.errors import SpoofmapError, require_choice

_NAMES = {field.name.replace("_", "-"): field for field in SCALARS}
_TRUTH = {"yes": True, "true": True, "no": False, "false": False}


class Options(NamedTuple):
    preset: str
    bank: list[str]
    set: list[str]

    def words(self) -> list[str]:
        words = ["--preset", self.preset]
        for option, values in (("--bank", self.bank), ("--set", self.set)):
            words += [word for value in values for word in (option, value)]
        return words


def from_options(
    name: str | None, banks: Sequence[str] = (), assignments: Sequence[str] = (), brought: Brought = NOTHING
) -> Settings:
    """A preset, with its banks replaced if any are given, and `name=value` changes."""
    settings = preset(name or DEFAULT_PRESET)
    changes: dict[str, Any] = {}
    if banks:
        changes["selections"] = tuple(Selection.parse(text, brought.all_banks) for text in banks)
        changes |= suited_to([chosen.bank for chosen in changes["selections"]], settings.classifier)
    for assignment in assignments:
        key, _, text = assignment.lower().replace("_", "-").partition("=")
        require_choice(key, _NAMES, "setting")
        kind: type = type(_NAMES[key].default)
        try:
            changes[_NAMES[key].name] = _TRUTH[text] if kind is bool else kind(text)
        except KeyError, ValueError:
            wanted = {bool: "yes or no", int: "a whole number", float: "a number"}[kind]
            raise SpoofmapError(f"{key} must be {wanted}, not {text!r}.") from None
    return replace(settings, **changes, system=brought.system)


def using(
    brought: Brought, name: str | None = None, banks: Sequence[str] = (), assignments: Sequence[str] = ()
) -> Settings:
    """`from_options`, where what was brought is used without being asked for."""
    own = [f"{bank.name}::{bank.usual_channels}" for bank in brought.banks]
    if brought.system:
        # Scores alone draw no map, and these features need no training.
        own, assignments = own or ([] if name else ["lfcc"]), [f"classifier={OWN}", *assignments]
    return from_options(name, banks or own, assignments, brought)


def to_options(settings: Settings) -> Options:
    """The shortest description: the nearest preset, and what differs from it."""

    def against(name: str) -> Options:
        banks = [] if PRESETS[name].selections == settings.selections else list(map(str, settings.selections))
        base = from_options(name, banks, brought=Brought.of(settings))
        values = {key: getattr(settings, field.name) for key, field in _NAMES.items()}
        changed = [key for key, field in _NAMES.items() if getattr(base, field.name) != values[key]]
        return Options(name, banks, [f"{key}={values[key]}".lower() for key in changed])

    # With other banks nothing would be left of a preset that is named after its banks' own scorer.
    own = {name for name, known in PRESETS.items() if known.scorer.banks and known.scorer is not settings.scorer}
    bases = [name for name in PRESETS if name == DEFAULT_PRESET or name not in own]
    return min(map(against, bases), key=lambda options: len(options.bank) + len(options.set))
