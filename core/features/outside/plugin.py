"""The user's own function from samples to features, a score, or both."""

import inspect
import sys
import threading
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from importlib import import_module
from operator import attrgetter
from pathlib import Path
from typing import Any, Self

import numpy as np

from spoofmap.core.audio import RATE
from spoofmap.core.errors import SpoofmapError
from spoofmap.core.features.bank import Measure, Shape
from spoofmap.core.features.clip import Clip
from spoofmap.core.features.outside.embedding_files import MAX_WIDTH
from spoofmap.core.features.outside.reference import Outside, OutsideBank
from spoofmap.core.support import Floats, cache, saved

type Function = Callable[..., Any]
_WANTED = "a number (a score, higher for real speech), a row of numbers (features), or a dict of `score` and `features`"
_PROBED_NUMBERS = 16
_one_at_a_time = threading.Lock()  # Nobody promised that it can run in two threads.


@saved("Plugin")
@dataclass(frozen=True)
class Plugin:
    name: str
    version: str
    source: str
    """A digest of its code."""
    probed: tuple[float, ...]
    """What it made of a fixed sound. That also changes with its weights, and with code that it calls."""
    function: Function | None = field(default=None, compare=False, repr=False)

    def __call__(self, clip: Clip) -> dict[str, Floats]:
        assert self.function
        return _call(self.function, self.name, clip)

    def stands_for(self, saved: Self) -> bool:
        same = self.version == saved.version and len(self.probed) == len(saved.probed)
        return same and bool(np.allclose(self.probed, saved.probed, rtol=1e-2, atol=1e-3))

    def rows(self, clips: Sequence[Clip], part: str, width: int) -> Floats:
        found = [clip.once(self).get(part, np.empty(0)) for clip in clips]
        for clip, row in zip(clips, found, strict=True):
            if len(row) != width:
                raise SpoofmapError(
                    f"The plugin {self.name} gave {len(row):,} numbers for {clip.id or 'a recording'} and {width:,} "
                    "for another. It must give as many for every clip: average over time."
                )
        return np.array(found)[:, None]


@saved("PluginFeatures")
@dataclass(frozen=True)
class PluginFeatures(OutsideBank):
    plugin: Plugin
    width: int

    name, title, size = "plugin", "Your plugin", 1
    about = "Numbers that your own function gives for each clip's samples."
    about_measures = "All of a clip's numbers are used, as the function gives them."

    @cached_property
    def measures(self) -> dict[str, Measure]:  # type: ignore[override]
        return {"value": Measure("Values", f"The {self.width:,} numbers from {self.plugin.name}", self.width)}

    @property
    def words(self) -> tuple[str, ...]:
        return "--plugin", self.plugin.name

    def stands_for(self, saved: Self) -> bool:
        return self.width == saved.width and self.plugin.stands_for(saved.plugin)

    def read(self, clips: Sequence[Clip], channels: range) -> Floats:
        return self.plugin.rows(clips, "features", self.width)


@saved("PluginScores")
@dataclass(frozen=True)
class PluginScores(Outside):
    plugin: Plugin
    title: str
    sign: int = 1

    shape = Shape(1, 1)

    @property
    def words(self) -> tuple[str, ...]:
        return ("--plugin", self.plugin.name, *(["--higher-is-spoof"] if self.sign < 0 else []))

    def stands_for(self, saved: Self) -> bool:
        return self.sign == saved.sign and self.plugin.stands_for(saved.plugin)

    def read(self, clips: Sequence[Clip], channels: range) -> Floats:
        return self.sign * self.plugin.rows(clips, "score", 1)


def open_plugin(
    target: str | Function, *, higher_is_spoof: bool = False
) -> tuple[PluginFeatures | None, PluginScores | None]:
    """From `module:function`, `folder/file.py:function` or the function itself. One call shows what it gives."""
    function = _imported(target) if isinstance(target, str) else target
    if not callable(function):
        raise SpoofmapError(f"The plugin {target} is not a function.")
    name = target if isinstance(target, str) else getattr(function, "__name__", type(function).__name__)
    time = np.arange(2 * RATE) / RATE
    sound = 0.2 * np.sin(900 * time + 40 * np.sin(9 * time)) ** 3 + np.random.default_rng(0).normal(0, 0.01, len(time))
    found = _call(function, name, Clip(sound.astype(np.float32), id="a test sound"))
    probed = np.nan_to_num(np.concatenate([row[:_PROBED_NUMBERS] for row in found.values()]))
    version = getattr(function, "version", getattr(inspect.getmodule(function), "__version__", ""))
    plugin = Plugin(name, str(version), _source(function), tuple(float(f"{each:.5g}") for each in probed), function)
    features = PluginFeatures(plugin, len(found["features"])) if "features" in found else None
    return features, PluginScores(plugin, name, -1 if higher_is_spoof else 1) if "score" in found else None


def _imported(target: str) -> Any:
    module, _, attribute = target.rpartition(":")
    if not (module and attribute):
        raise SpoofmapError(f"A plugin is named as module:function or file.py:function, not {target!r}.")
    folder, module = (Path(module).parent, Path(module).stem) if module.endswith(".py") else (Path(), module)
    # As `python` does for a script, so that the plugin finds the modules beside it.
    if str(folder.resolve()) not in sys.path:
        sys.path.append(str(folder.resolve()))
    try:
        return attrgetter(attribute)(import_module(module))
    except Exception as error:  # The user's module can raise anything.
        raise SpoofmapError(f"The plugin {target} cannot be loaded: {type(error).__name__}: {error}") from error


def _source(function: Function) -> str:
    """Its whole file, where it has one, since it may call its neighbours."""
    texts = []
    for owner in (function, type(function), inspect.getmodule(function)):
        with suppress(OSError, TypeError):
            texts.append(inspect.getsource(owner))  # type: ignore[arg-type]
    code = getattr(function, "__code__", None)
    return cache.content_digest(texts or (code and (code.co_code, code.co_consts)))


def _call(function: Function, name: str, clip: Clip) -> dict[str, Floats]:
    try:
        with _one_at_a_time:
            given = function(clip.samples.copy(), *([RATE] if _wants_rate(function) else []))
    except Exception as error:
        problem = f"{type(error).__name__}: {error}"
        raise SpoofmapError(f"The plugin {name} failed on {clip.id or 'a recording'}: {problem}") from error
    with suppress(TypeError, ValueError):
        parts = {key: _numbers(value) for key, value in given.items()} if isinstance(given, Mapping) else {}
        if not parts and given is not None:
            parts = {"score" if len(row := _numbers(given)) == 1 else "features": row}
        if parts and set(parts) <= {"score", "features"}:
            return parts
    shown = f"{type(given).__name__} shaped {tuple(given.shape)}" if hasattr(given, "shape") else repr(given)[:60]
    raise SpoofmapError(f"The plugin {name} gave {shown}. It must give {_WANTED}, of up to {MAX_WIDTH:,} numbers.")


def _numbers(value: Any) -> Floats:
    row = np.atleast_1d(np.squeeze(np.array(value.tolist() if hasattr(value, "tolist") else value, float)))
    if row.ndim > 1 or not 0 < len(row) <= MAX_WIDTH:
        raise ValueError(row.shape)
    return row


def _wants_rate(function: Function) -> bool:
    try:
        inspect.signature(function).bind(None)
    except TypeError:
        return True
    except ValueError:  # A built-in need not tell.
        pass
    return False
