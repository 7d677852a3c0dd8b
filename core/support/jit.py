"""The one way that hot loops are compiled."""

from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from typing import Any, cast

from spoofmap.core.support.imports import LATE_IMPORT


def kernel[F: Callable[..., Any]](function: F) -> F:
    """Compile without the GIL, since each visitor has a thread, and keep the machine code on disk."""
    return cast(F, _Kernel(function))


class _Kernel:
    """Imports Numba only when it is called: results from the cache need no kernel, and should not wait for one."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function

    def __call__(self, *arguments: Any) -> Any:
        return self._compiled(*arguments)

    @property
    def _numba_type_(self) -> Any:
        """What Numba asks for when one kernel calls another."""
        return self._compiled._numba_type_

    @cached_property
    def _compiled(self) -> Any:
        with LATE_IMPORT:
            import numba

        compiled = numba.njit(nogil=True, fastmath=True, error_model="numpy")(self._function)
        with suppress(RuntimeError):  # Neither the install nor the home folder can be written.
            compiled.enable_caching()
        return compiled
