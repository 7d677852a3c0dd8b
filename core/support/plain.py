"""Nested dataclasses as JSON and a list of arrays, and back. Only classes marked `saved` are ever built."""

from collections.abc import Callable, Sequence
from dataclasses import fields, is_dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

_TAGS: dict[type, str] = {}


def saved[T: type](tag: str) -> Callable[[T], T]:
    """Let a dataclass into detector files. Its name may change; its tag and fields only with a migration.

    Fields that take no part in comparing it are not saved.
    """

    def register(kind: T) -> T:
        if tag in _TAGS.values():
            raise ValueError(f"The tag {tag} is taken.")
        _TAGS[kind] = tag
        return kind

    return register


def flatten(value: object) -> tuple[Any, list[NDArray[Any]]]:
    arrays: list[NDArray[Any]] = []

    def describe(item: Any) -> Any:
        if isinstance(item, np.ndarray):
            arrays.append(item)
            return {"array": len(arrays) - 1}
        if is_dataclass(item):
            values = {field.name: describe(getattr(item, field.name)) for field in fields(item) if field.compare}
            return {"class": _TAGS[type(item)], "fields": values}
        if isinstance(item, dict):
            return {"pairs": [[describe(key), describe(entry)] for key, entry in item.items()]}
        if isinstance(item, tuple):
            return [describe(entry) for entry in item]
        return item.item() if isinstance(item, np.generic) else item

    return describe(value), arrays


def rebuild(
    description: Any, arrays: Sequence[NDArray[Any]], revive: Callable[[Any], Any] = lambda built: built
) -> Any:
    """`revive` may put another object in the place of each one that is built."""
    allowed = {tag: kind for kind, tag in _TAGS.items()}

    def build(item: Any) -> Any:
        match item:
            case {"array": index}:
                return arrays[index]
            case {"class": name, "fields": values}:
                return revive(allowed[name](**{key: build(entry) for key, entry in values.items()}))
            case {"pairs": pairs}:
                return {build(key): build(entry) for key, entry in pairs}
            case list():
                return tuple(map(build, item))
        return item

    return build(description)
