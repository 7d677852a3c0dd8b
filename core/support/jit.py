"""The one way that hot loops are compiled."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, cast

import numba


def kernel[F: Callable[..., Any]](function: F) -> F:
    """Compile without the GIL, since each visitor has a thread, and keep the machine code on disk."""
    compiled = numba.njit(nogil=True, fastmath=True, error_model="numpy")(function)
    with suppress(RuntimeError):  # Neither the install nor the home folder can be written.
        compiled.enable_caching()
    return cast(F, compiled)
