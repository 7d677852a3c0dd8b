"""One recording, with the analyses that banks and scorers share, each done at most once."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import Any, cast

import numpy as np

from spoofmap.core.corpus import UNKNOWN
from spoofmap.core.support import Samples

# glibc hands freed memory back to the system until it has once seen a larger block freed. Without this, faulting the
# same pages in again for every clip takes a third of the time.
np.empty(30 * 2**20, np.uint8)


@dataclass(eq=False)
class Clip:
    samples: Samples
    gender: str = UNKNOWN
    id: str = ""
    """Its name in its corpus, if it is from one."""
    _known: dict[Hashable, Any] = field(default_factory=dict)

    def once[T](self, analyse: Callable[..., T], *options: Hashable) -> T:
        """`analyse(clip, *options)`, remembered for whoever else asks."""
        if (analyse, options) not in self._known:
            self._known[analyse, options] = analyse(self, *options)
        return cast(T, self._known[analyse, options])
