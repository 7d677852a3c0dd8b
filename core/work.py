"""The one way that work is shared out: over threads, processes or a Dask cluster, with progress."""

import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import cache, partial
from numbers import Integral
from typing import cast

import joblib
from threadpoolctl import ThreadpoolController

from spoofmap.core.errors import SpoofmapError, require_type

type Progress = Callable[[str, int, int], None]
"""Called with what is being done, how many steps are finished, and how many there are."""

# Our hot loops release the GIL, but the NumPy calls between them queue for it. Processes are a quarter faster on two
# cores, and more on many, once they have spent a second or two on their imports.
_SECONDS_WORTH_PROCESSES = 15

_lock, _limit, _holders = threading.Lock(), ExitStack(), 0
_controller = cache(ThreadpoolController)


def silent(stage: str, done: int, total: int) -> None:
    """Report to nobody."""


@dataclass(frozen=True)
class Work:
    """Where long work runs and who hears of it. It never changes a result."""

    jobs: int | None = None
    """Cores to use; by default, all."""
    scheduler: str | None = None
    """The address of a Dask scheduler whose workers see the audio under the same paths."""
    progress: Progress = silent
    processes: bool = False
    """Whether long work may start processes. They are shared, and stopping one caller's work would stop another's."""

    def __post_init__(self) -> None:
        require_type(self.jobs, Integral | None, "jobs", "a whole number of cores")

    def each[Item, Result](
        self,
        stage: str,
        function: Callable[[Item], Result],
        items: Sequence[Item],
        *,
        largest: int = 1,
        seconds_each: float = 0,
    ) -> list[Result]:
        """`function` of every item. It may run on another machine, so it must return all that it makes."""
        batches = self.batches(stage, partial(_map, function), items, largest=largest, seconds_each=seconds_each)
        return [result for _, results in batches for result in results]

    def batches[Item, Result](
        self,
        stage: str,
        function: Callable[[Sequence[Item]], Result],
        items: Sequence[Item],
        *,
        largest: int = 256,
        seconds_each: float = 0,
    ) -> Iterator[tuple[int, Result]]:
        """Call `function` on runs of `items`; yield, in order, how many items are finished and the run's result.

        `seconds_each` is a rough guess, to be given only if the function is small enough to send to other processes.
        """
        if not items:
            return
        size = min(max(len(items) // 40, 4), largest)
        starts = range(0, len(items), size)
        self.progress(stage, 0, len(items))
        with one_blas_thread(), ExitStack() as stack:
            if self.scheduler:
                stack.enter_context(_cluster(self.scheduler))
            apart = self.processes and seconds_each * len(items) > _SECONDS_WORTH_PROCESSES
            backend = "dask" if self.scheduler else "loky" if apart else "threading"
            with joblib.parallel_config(backend, inner_max_num_threads=1 if backend == "loky" else None):
                pool = joblib.Parallel(self.jobs or -1, return_as="generator", batch_size=1, max_nbytes=None)
            results = pool(joblib.delayed(function)(items[start : start + size]) for start in starts)
            for start, result in zip(starts, results, strict=True):
                done = min(start + size, len(items))
                yield done, result
                self.progress(stage, done, len(items))

    def both[Result, Other](self, first: Callable[[], Result], second: Callable[[], Other]) -> tuple[Result, Other]:
        """Two unlike jobs side by side, in threads of this process."""
        one, other = Work(self.jobs).each("", lambda job: job(), [first, second])
        return cast(Result, one), cast(Other, other)

    def stream[Item, Result](
        self, stage: str, function: Callable[[Item], Result], items: Iterable[Item], expected: int
    ) -> Iterator[Result]:
        """`function` of items that are made only as threads come free, so that few are in memory at once.

        joblib would make them in its own threads, and might still be reading a file that an error has closed.
        """
        threads, waiting = joblib.effective_n_jobs(self.jobs or -1), deque[Future[Result]]()
        with one_blas_thread(), ThreadPoolExecutor(threads) as pool:
            for done, item in enumerate(items):
                waiting.append(pool.submit(function, item))
                if len(waiting) > threads:
                    yield waiting.popleft().result()
                    self.progress(stage, done + 1 - threads, max(done, expected) if expected else 0)
            yield from (future.result() for future in waiting)


def _map[Item, Result](function: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
    return [function(item) for item in items]


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """The limit is one setting for the whole process, so it is lifted only when the last visitor is done."""
    global _holders
    with _lock:
        if not _holders:
            _limit.enter_context(_controller().limit(limits=1, user_api="blas"))
        _holders += 1
    try:
        yield
    finally:
        with _lock:
            _holders -= 1
            if not _holders:
                _limit.close()


@contextmanager
def _cluster(address: str) -> Iterator[None]:
    try:
        from distributed import Client
    except ImportError:
        raise SpoofmapError("--scheduler needs Dask: install spoofmap with its `cluster` extra.") from None
    try:
        client = Client(address, timeout=10)  # type: ignore[no-untyped-call]
    except (OSError, ValueError) as error:
        raise SpoofmapError(f"No Dask scheduler answers at {address}: {error}") from None
    with client:
        yield
