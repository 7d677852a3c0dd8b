"""The one cache on disk, shared by the dashboard and the commands. Uploads never enter it."""

import hashlib
import logging
import os
import shutil
import time
import uuid
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, cast

import joblib
import numpy as np
import platformdirs
from numpy.typing import NDArray

from spoofmap.core.errors import SpoofmapError
from spoofmap.core.support import plain
from spoofmap.core.support.files import SCRATCH_SUFFIX, write_atomically

# joblib cannot see that a called function has changed: raise this whenever cached values would differ.
ALGORITHM_VERSION = 6

# No entry takes this long to write, so an older scratch file is what a killed run left.
_WRITING_SECONDS = 3600

type Stamps = NDArray[np.uint64]


def folder() -> Path:
    return Path(os.environ.get("SPOOFMAP_CACHE") or platformdirs.user_cache_dir("spoofmap"))


def digest(*parts: object) -> str:
    """A key for whatever this version of the algorithms makes of the parts."""
    return content_digest(ALGORITHM_VERSION, *parts)


def content_digest(*parts: object) -> str:
    """A name for settings and arrays that is the same in every process."""
    hashed = hashlib.blake2b(digest_size=16)
    for part in parts:
        # A pickle would also record which equal strings are one object, so equal settings could differ.
        hashed.update(part.tobytes() if isinstance(part, np.ndarray) else repr(part).encode())
        hashed.update(b"\0")
    return hashed.hexdigest()


def digest_of_saved(value: object) -> str:
    """A `digest` of all that a detector file would hold of it."""
    description, arrays = plain.flatten(value)
    return digest(description, *arrays)


def stamps(files: Iterable[str]) -> Stamps:
    """One number for each file, which changes when it is written, replaced, or made readable.

    Programs that copy files keep their size and modification time, but cannot keep the inode's number and change time.
    """
    return np.frombuffer(b"".join(map(_stamp, files)), dtype=np.uint64)


def _stamp(file: str) -> bytes:
    try:
        status = os.stat(file)  # noqa: PTH116 - a Path for each of a million files costs seconds
        state = f"{status.st_size}:{status.st_mtime_ns}:{status.st_ctime_ns}:{status.st_ino}"
    except OSError, ValueError:
        state = "missing"
    return hashlib.blake2b(os.fsencode(f"{file}:{state}"), digest_size=8).digest()


def remember[T](key: str, compute: Callable[[], T]) -> T:
    """The value stored under a `digest`, computed and stored first if it is absent or damaged."""
    value = recall(key)
    if value is None:
        value = compute()
        store(key, value)
    return cast(T, value)


def recall(key: str) -> Any:
    """The value stored under `key`, or None."""
    return _read(_entries() / f"{key}.joblib")


def store(key: str, value: object) -> None:
    _write(_entries() / f"{key}.joblib", value)


def add_chunk(key: str, chunk: object) -> None:
    """Store one more piece of a result that grows, beside the pieces already under `key`."""
    _write(_entries() / key / f"{uuid.uuid4().hex}.joblib", chunk)


def chunks(key: str) -> Iterator[Any]:
    """Every intact piece stored under `key`, in no particular order."""
    stored = (_read(file) for file in _files(_entries() / key) if file.suffix == ".joblib")
    return (chunk for chunk in stored if chunk is not None)


def forget(key: str) -> None:
    """Delete the pieces under `key`."""
    shutil.rmtree(_entries() / key, ignore_errors=True)


def size() -> int:
    """Bytes on disk."""
    return sum(size for _, size, _ in _usage())


def shrink(limit: float = 0) -> None:
    """Delete the entries that were used longest ago until at most `limit` bytes are left, or are being written."""
    kept = 0
    for used, size, file in sorted(_usage(), reverse=True):
        kept += size
        being_written = file.suffix == SCRATCH_SUFFIX and time.time() - used < _WRITING_SECONDS
        if kept > limit and not being_written:
            try:
                file.unlink(missing_ok=True)
            except OSError as error:
                raise SpoofmapError(f"The cache in {folder()} cannot be shrunk: {error.strerror}.") from None


def _usage() -> Iterator[tuple[float, int, Path]]:
    for file in _files(_entries()):
        with suppress(OSError):
            status = file.stat()
            yield status.st_mtime, status.st_size, file


def _files(top: Path) -> Iterator[Path]:
    """None from a folder that cannot be listed."""
    return (parent / name for parent, _, names in top.walk() for name in names)


def _entries() -> Path:
    # A subfolder, so that clearing the cache cannot touch a user's own files in SPOOFMAP_CACHE.
    return folder() / "spoofmap-entries"


def _read(file: Path) -> Any:
    try:
        value = joblib.load(file)
    except Exception:  # A cut-off pickle can raise almost anything.
        with suppress(OSError):
            file.unlink()
        return None
    with suppress(OSError):
        os.utime(file)  # for `shrink`
    return value


def _write(file: Path, value: object) -> None:
    try:
        write_atomically(file, lambda scratch: joblib.dump(value, scratch))
    except SpoofmapError as error:
        cause = cast(OSError, error.__cause__).strerror
        _warn_once(f"Nothing is cached: {folder()} cannot be written ({cause}). Set SPOOFMAP_CACHE.")


_warn_once = cache(logging.getLogger("spoofmap").warning)
