"""Walking a user's folders."""

import os
from collections import deque
from collections.abc import Callable, Iterator
from pathlib import Path

type Check = Callable[[Path], None]
"""Raises SpoofmapError for a path that must not be opened."""


def allow(path: Path) -> None:
    """Refuse nothing."""


def walk(root: Path, *, check: Check = allow) -> Iterator[tuple[Path, list[str], list[str]]]:
    """Each folder with the sorted names of its subfolders and files, shallowest first.

    Remove a subfolder's name to keep out of it. Links are followed, unless they lead back up. Hidden entries, the
    litter in macOS archives and folders that cannot be listed are passed over.
    """
    queue: deque[tuple[Path, tuple[Path, ...]]] = deque([(root, ())])
    while queue:
        folder, above = queue.popleft()
        real = Path(os.path.realpath(folder))
        if any(ancestor.is_relative_to(real) for ancestor in above):
            continue
        check(folder)
        _, subfolders, files = next(os.walk(folder), ("", [], []))
        subfolders, files = _visible(subfolders), _visible(files)
        yield folder, subfolders, files
        queue.extend((folder / name, (*above, real)) for name in subfolders)


def _visible(names: list[str]) -> list[str]:
    return sorted(name for name in names if not name.startswith(".") and name != "__MACOSX")
