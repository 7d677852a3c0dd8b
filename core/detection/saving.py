"""Detector files: a NumPy archive of plain arrays with a JSON description. Nothing in one is ever unpickled."""

import io
import json
import shlex
import zipfile
from functools import cache, partial
from os import PathLike
from pathlib import Path

import numpy as np

from spoofmap.core.audio import RATE
from spoofmap.core.detection.brought import NOTHING, Brought
from spoofmap.core.detection.detector import Detector
from spoofmap.core.detection.migrations import MIGRATIONS
from spoofmap.core.errors import SpoofmapError, require_type
from spoofmap.core.features.outside.reference import Outside
from spoofmap.core.support import plain, write_atomically
from spoofmap.core.support.demo import DEMO_DETECTOR

FORMAT, VERSION = "spoofmap detector", 2
MAX_UNPACKED_BYTES = 1_000_000_000


def to_bytes(detector: Detector) -> bytes:
    """Refuses a detector that `load` would."""
    require_type(detector, Detector, "The detector", "what train gives")
    description, arrays = plain.flatten(detector)
    header = json.dumps({"format": FORMAT, "version": VERSION, "arrays": len(arrays), "detector": description})
    file = io.BytesIO()
    np.savez_compressed(file, *arrays, header=np.frombuffer(header.encode(), np.uint8), allow_pickle=False)
    load(file.getvalue(), name="Nothing was saved: the result", brought=Brought.of(detector.settings))
    return file.getvalue()


def save(detector: Detector, file: Path | str) -> None:
    """Write a detector as one file, which holds no audio and no code.

    Args:
        detector: What `train` gives.
        file: Where to write it.

    Example:
        >>> spoofmap.save(spoofmap.load(), "copy.spoofmap")
    """
    require_type(file, str | PathLike, "The file", "a path")
    write_atomically(Path(file), lambda scratch: scratch.write_bytes(to_bytes(detector)))


def load(
    source: Path | str | bytes = DEMO_DETECTOR, *, name: str | None = None, brought: Brought = NOTHING
) -> Detector:
    """Open a saved detector; by default, the demo's. A model or table that it refers to must be `brought`."""
    require_type(source, str | PathLike | bytes, "The detector file", "a path or its bytes")
    name = name or ("The file" if isinstance(source, bytes) else str(source))
    try:
        with io.BytesIO(source) if isinstance(source, bytes) else Path(source).open("rb") as file:
            return _read(np.lib.npyio.NpzFile(file), name, brought)
    except OSError as error:
        raise SpoofmapError(f"{name} cannot be read: {error.strerror or error}.") from None
    except _Refusal:
        raise
    except zipfile.BadZipFile:
        raise SpoofmapError(f"{name} is not a spoofmap detector, or is cut short.") from None
    except Exception as error:  # A damaged description can fail in any constructor.
        raise SpoofmapError(f"{name} is not a spoofmap detector, or is damaged.") from error


@cache
def demo_detector(file: Path = DEMO_DETECTOR) -> Detector:
    """One that is shipped, opened once."""
    return load(file)


class _Refusal(SpoofmapError):
    pass


def _revive(brought: Brought, name: str, built: object) -> object:
    if not isinstance(built, Outside):
        return built
    offered = [part for part in brought.parts if type(part) is type(built)]
    if offered and offered[0].stands_for(built):
        return offered[0]
    problem = "and the one that is given is not the same" if offered else "which a detector file never loads by itself"
    raise _Refusal(f"{name} was trained with {shlex.join(built.words)}, {problem}. Name it again, if you trust it.")


def _read(archive: np.lib.npyio.NpzFile[np.generic], name: str, brought: Brought) -> Detector:
    if archive.zip and sum(entry.file_size for entry in archive.zip.infolist()) > MAX_UNPACKED_BYTES:
        raise _Refusal(f"{name} unpacks to more than the limit of {MAX_UNPACKED_BYTES // 10**6} MB.")
    header = json.loads(archive["header"].tobytes())
    if header["format"] != FORMAT:
        raise ValueError(header["format"])
    if header["version"] > VERSION:
        raise _Refusal(f"{name} was saved in format {header['version']} by a newer spoofmap. Upgrade to open it.")
    arrays = [archive[f"arr_{index}"] for index in range(header["arrays"])]
    for version in range(header["version"], VERSION):
        MIGRATIONS[version](header["detector"], arrays)
    detector: Detector = plain.rebuild(header["detector"], arrays, partial(_revive, brought, name))
    # Parts that do not fit together should fail here, under the file's name, rather than at the first recording.
    probe = np.random.default_rng(0).standard_normal(RATE // 2, dtype=np.float32)
    if not detector.settings.outside and not all(
        np.isfinite(detector.judge(probe, key).score) for key in detector.models
    ):
        raise ValueError("no finite score")
    return detector
