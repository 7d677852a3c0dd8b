"""Results that are remembered for as long as the object that they describe is in use, and no longer."""

from collections.abc import Callable
from functools import wraps
from typing import Any, cast
from weakref import WeakKeyDictionary


def while_alive[F: Callable[..., Any]](function: F) -> F:
    """Remember by the first argument, which the result must not refer to. `lru_cache` would keep it in memory."""
    known: WeakKeyDictionary[object, dict[tuple[object, ...], object]] = WeakKeyDictionary()

    @wraps(function)
    def remembering(owner: object, *rest: object) -> object:
        results = known.setdefault(owner, {})
        if rest not in results:
            results[rest] = function(owner, *rest)
        return results[rest]

    return cast(F, remembering)
