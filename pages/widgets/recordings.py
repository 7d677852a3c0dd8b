"""A visitor's own recordings. They live in that visitor's session and nowhere else."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from itertools import count
from uuid import uuid4

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from spoofmap.core import audio
from spoofmap.core.detection import Detector, Judgement, Span, sound_of
from spoofmap.core.support import Floats, Samples
from spoofmap.core.work import Work
from spoofmap.pages.runtime.jobs import Job, Jobs

MAX_RECORDINGS = 24
MAX_TOTAL_MB = 500
LIMITS = (
    f"Any common format, from {audio.MIN_SECONDS} s to {audio.MAX_STREAMED_SECONDS // 3600} hours, "
    f"up to {audio.MAX_BYTES // 2**20} MB. It stays in this tab's session: no one else sees it, and it is never saved."
)


@dataclass(eq=False)
class Recording:
    name: str
    source: audio.Source | audio.Array
    """Kept as it came, which is how `score` would read it, and smaller than its samples."""
    file_name: str = ""
    origin: Recording | None = None
    """The recording that it is a spoof of."""
    removed: bool = False
    """It can be brought back until the next is added."""
    spoofing: Job[dict[str, Samples]] | None = None
    key: str = field(default_factory=lambda: uuid4().hex)
    _jobs: Jobs = field(default_factory=lambda: Jobs(keep=8), repr=False)

    def judge(self, detector: Detector, gender: str) -> Job[Judgement]:
        """It goes on while the visitor does something else."""
        return self._jobs.start(
            (detector, detector.model(gender)),
            lambda report: detector.judge(self.source, gender, name=self._called, work=Work(progress=report)),
        )

    def place(self, detector: Detector, gender: str, stretch: Span) -> Floats:
        """One detector may place a recording, and another give its verdict."""
        key = detector, detector.model(gender), stretch
        return self._jobs.start(key, lambda _: detector.place(self.sound(stretch), gender)).result()

    def sound(self, stretch: Span) -> Samples:
        return sound_of(self.source, stretch, self._called)

    @cached_property
    def samples(self) -> Samples:
        return audio.load(self.source, name=self._called)

    @property
    def _called(self) -> str:
        return self.file_name or self.name

    @property
    def gone(self) -> bool:
        return self.removed or bool(self.origin and self.origin.removed)


def _all() -> list[Recording]:
    recordings: list[Recording] = st.session_state.setdefault("recordings", [])
    return recordings


def kept() -> list[Recording]:
    return [recording for recording in _all() if not recording.gone]


def newest_first() -> list[Recording]:
    """Each followed by its spoofs. One that was removed keeps its place, so that a second click removes no other."""
    shown = [known for known in _all() if not (known.origin and known.origin.removed)]
    return [known for original in reversed(shown) for known in shown if (known.origin or known) is original]


def complaints() -> list[str]:
    """Why files of the latest upload were refused."""
    sentences: list[str] = st.session_state.setdefault("recording_complaints", [])
    return sentences


def add(recordings: Iterable[Recording]) -> None:
    complaints().clear()
    _all()[:] = kept()
    for recording in recordings:
        size = sum(len(known.source) for known in [*_all(), recording] if isinstance(known.source, bytes))
        if len(_all()) >= MAX_RECORDINGS or size > MAX_TOTAL_MB * 2**20:
            limit = f"{MAX_RECORDINGS} recordings or {MAX_TOTAL_MB} MB"
            complaints().append(f"{recording.name} was not added: the page holds {limit}. Remove one first.")
            continue
        taken, numbered = {known.name for known in _all()}, (f"{recording.name} ({k})" for k in count(2))
        if recording.name in taken:
            recording.name = next(name for name in numbered if name not in taken)
        _all().append(recording)


def refuse(recording: Recording, complaint: str) -> None:
    _all().remove(recording)
    complaints().append(complaint)


def uploaded(file: UploadedFile, name: str | None = None) -> Recording:
    return Recording(name or file.name, file.getvalue(), name or file.name)
