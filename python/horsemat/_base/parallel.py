"""Running a function over many items: on threads, on worker processes, or on the caller's executor."""

from __future__ import annotations

import functools
import itertools
import os
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, Literal, TypeAlias, TypeVar

from .errors import UsageError

if TYPE_CHECKING:
    from concurrent.futures import Executor, Future

Progress: TypeAlias = Callable[[int, int], None]
OnLost: TypeAlias = Callable[[Any, str], Any]
Where: TypeAlias = Literal["here", "threads", "workers"]
"""Where work runs: in this thread, on a thread pool, or on worker processes."""

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")

# Enough to keep a cluster busy, and few enough that memory does not grow with the work.
_MAX_PENDING = 1024
_SECONDS_PER_MEGAPIXEL = 60
_COST_OF_HIGH_QUALITY = 64


def worker_count(jobs: int | None) -> int:
    """Check the `jobs` argument, and return it. It defaults to the number of cores that this process may use."""
    if jobs is not None and (not isinstance(jobs, int) or jobs < 1):
        raise UsageError(f"jobs must be at least 1, not {jobs!r}")
    return jobs or (len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1)


def default_time_limit(pixels: int, quality: object = "fast") -> float:
    """Return the seconds that one image of this many pixels may take."""
    work = pixels * _COST_OF_HIGH_QUALITY if quality == "high" else pixels
    return _SECONDS_PER_MEGAPIXEL * max(work >> 20, 1)


@functools.lru_cache(maxsize=2)
def _unpickled(data: bytes) -> Any:
    import pickle

    return pickle.loads(data)


def _call_pickled(function: bytes, item: Any) -> Any:
    """Call a pickled function. Each process unpickles it once, since it may hold large meshes and environments."""
    return _unpickled(function)(item)


class ParallelMap:
    """A parallel `map` that yields results in order. Progress accumulates over successive calls.

    `ahead` limits how many finished results are buffered for each core.
    """

    def __init__(
        self,
        executor: Executor | None,
        jobs: int | None,
        progress: Progress | None,
        *,
        time_limit: float | None = None,
        ahead: int = _MAX_PENDING,
    ) -> None:
        self.executor, self.jobs = executor, worker_count(jobs)
        self._progress, self._time_limit, self._ahead = progress, time_limit, ahead
        self._done = 0

    def _map_on_workers(
        self, function: Callable[[Any], Any], items: Sequence[Any], on_lost: OnLost
    ) -> Iterator[Any]:
        from horsemat._base.workers.pool import WorkerPool

        count = min(self.jobs, len(items))
        cores_each = worker_count(None) // count
        # Limit the threads of Mesa and NumPy, which would only compete for cores that the workers already use.
        settings = {"LP_NUM_THREADS": str(cores_each if cores_each > 1 else 0), "OPENBLAS_NUM_THREADS": "1"}
        return WorkerPool(function, items, on_lost, self._time_limit, settings | dict(os.environ)).run(
            count, count * self._ahead
        )

    def _map_on_executor(
        self, pool: Executor, function: Callable[[Any], Any], items: Sequence[Any], on_lost: OnLost
    ) -> Iterator[Any]:
        from concurrent.futures import BrokenExecutor, Future

        def submit(item: Any) -> Future[Any]:
            try:
                return pool.submit(function, item)
            except BrokenExecutor as error:
                failed = Future[Any]()
                failed.set_exception(error)
                return failed

        window = min(64 * self._ahead, _MAX_PENDING)
        waiting = iter(items)
        pending = deque["Future[Any]"]()
        try:
            for item in items:
                pending += map(submit, itertools.islice(waiting, window - len(pending)))
                # Dask's executor gives a TypeError for a job whose worker dies just as its result arrives.
                if isinstance(pending[0].exception(), TypeError):
                    pending[0] = submit(item)
                error = pending[0].exception()
                # KilledWorker is matched by name, since Dask may not be installed.
                if isinstance(error, BrokenExecutor) or type(error).__name__ == "KilledWorker":
                    yield on_lost(item, f"its worker died ({type(error).__name__})")
                else:
                    yield pending[0].result()
                pending.popleft()
        finally:
            for future in pending:
                future.cancel()

    def _results(
        self, function: Callable[[Any], Any], items: Sequence[Any], on_lost: OnLost, where: Where
    ) -> Iterator[Any]:
        if self.executor:
            import pickle

            yield from self._map_on_executor(
                self.executor, functools.partial(_call_pickled, pickle.dumps(function)), items, on_lost
            )
        elif where == "workers":
            yield from self._map_on_workers(function, items, on_lost)
        elif where == "threads" and min(len(items), self.jobs) > 1:
            from concurrent.futures import ThreadPoolExecutor

            with ThreadPoolExecutor(self.jobs) as pool:
                yield from self._map_on_executor(pool, function, items, on_lost)
        else:
            yield from map(function, items)

    def __call__(
        self,
        function: Callable[[_Item], _Result],
        items: Sequence[_Item],
        on_lost: Callable[[_Item, str], _Result],
        where: Where,
    ) -> Iterator[_Result]:
        """Map `function` over `items`. `where` is ignored if there is an executor.

        If an item's worker dies or hangs, `on_lost(item, cause)` supplies the result.
        """
        total = self._done + len(items)
        if not items:
            return
        for result in self._results(function, items, on_lost, where):
            self._done += 1
            if self._progress:
                self._progress(self._done, total)
            yield result
