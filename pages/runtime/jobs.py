"""Work that outlives the page that asked for it, and is done once however many visitors ask."""

import math
import threading
import time
from collections import OrderedDict
from collections.abc import Callable, Hashable
from concurrent.futures import Future, wait
from typing import Any

from spoofmap.core.work import Progress, silent

_POLL_SECONDS = 0.2


class StoppedError(Exception):
    """Nobody wants the job any more. What it has put in the cache stays, and a new one goes on from there."""


class Job[T]:
    def __init__(self, work: Callable[[Progress], T]) -> None:
        self.status = ("Working", 0, 0)
        self._future: Future[T] = Future()
        self._waiting: set[int] = set()
        self._unwanted = False
        threading.Thread(target=self._run, args=(work,), daemon=True).start()

    def _run(self, work: Callable[[Progress], T]) -> None:
        try:
            self._future.set_result(work(self._report))
        except Exception as error:
            self._future.set_exception(error)

    def _report(self, stage: str, done: int, total: int) -> None:
        self.status = stage, done, total
        if self._unwanted and not self._waiting:
            raise StoppedError

    def stop(self) -> None:
        """At its next step, and with the jobs that it waits for; but not while another visitor waits for it."""
        self._unwanted = True

    @property
    def finished(self) -> bool:
        return self._future.done()

    @property
    def failed(self) -> bool:
        return self.finished and self._future.exception() is not None

    def wait(self, progress: Progress = silent, seconds: float = math.inf) -> bool:
        """Pass on the job's progress until it is finished. If `progress` raises, it goes on without this caller."""
        self._waiting.add(threading.get_ident())
        self._unwanted, end = False, time.monotonic() + seconds
        try:
            while time.monotonic() < end and not wait([self._future], _POLL_SECONDS).done:
                progress(*self.status)
        except StoppedError:
            self.stop()
            raise
        finally:
            self._waiting.discard(threading.get_ident())
        return self.finished

    def result(self, progress: Progress = silent) -> T:
        self.wait(progress)
        return self._future.result()


class Jobs:
    """Running jobs, and the `keep` finished ones that were asked for last."""

    def __init__(self, keep: int) -> None:
        self._keep = keep
        self._jobs: OrderedDict[Hashable, tuple[Job[Any], float]] = OrderedDict()
        self._lock = threading.Lock()

    def start[T](self, key: Hashable, work: Callable[[Progress], T]) -> Job[T]:
        """The job under `key`, started now unless it is running or has succeeded."""
        with self._lock:
            job, _ = self._jobs.pop(key, (None, 0))
            job = Job(work) if job is None or job.failed else job
            self._jobs[key] = job, time.monotonic()
            for old in [known for known, (other, _) in self._jobs.items() if other.finished][: -self._keep]:
                del self._jobs[old]
            return job

    def has(self, key: Hashable) -> bool:
        with self._lock:
            return key in self._jobs and not self._jobs[key][0].failed

    def forget(self, before: float, *, unless: Callable[[Any], bool] = lambda key: False) -> None:
        """The finished jobs that nobody has asked for since that moment of `time.monotonic`."""
        with self._lock:
            for key in [key for key, (job, asked) in self._jobs.items() if job.finished and asked < before]:
                if not unless(key):
                    del self._jobs[key]


class Stopwatch:
    """Estimates the time that a stage has left from the pace seen so far."""

    def __init__(self) -> None:
        self._starts: dict[str, tuple[float, int]] = {}

    def describe(self, stage: str, done: int, total: int) -> str:
        if not total:
            return f"{stage}…"
        since, first = self._starts.setdefault(stage, (time.monotonic(), done))
        text, elapsed = f"{stage}: {done:,} of {total:,}", time.monotonic() - since
        if done <= first or elapsed < 1:
            return text
        left = elapsed * (total - done) / (done - first)
        return f"{text}, about {left:.0f} s left" if left < 90 else f"{text}, about {left / 60:.0f} min left"
