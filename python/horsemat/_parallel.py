"""Spreading work over threads, workers of our own, or an executor."""

from __future__ import annotations

import functools
import itertools
import os
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, Literal, TypeAlias, TypeVar

from ._errors import UsageError

if TYPE_CHECKING:
    from concurrent.futures import Executor, Future

Progress: TypeAlias = Callable[[int, int], None]
Lost: TypeAlias = Callable[[Any, str], Any]
Where: TypeAlias = Literal["here", "threads", "workers"]

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")

# Enough to keep a cluster busy, and few enough that memory does not grow with the work.
_MOST_PENDING = 1024
_SECONDS_A_MEGAPIXEL = 60


def worker_count(jobs: int | None) -> int:
    """`jobs`, or else the cores that this process may use."""
    if jobs is not None and (not isinstance(jobs, int) or jobs < 1):
        raise UsageError(f"jobs must be at least 1, not {jobs!r}")
    return jobs or (len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1)


def usual_time_limit(pixels: int) -> float:
    """In seconds, for one picture."""
    return _SECONDS_A_MEGAPIXEL * max(pixels >> 20, 1)


@functools.lru_cache(maxsize=2)
def _unpickled(data: bytes) -> Any:
    import pickle

    return pickle.loads(data)


def _call_pickled(function: bytes, item: Any) -> Any:
    """The function is made once in each process, and so are the meshes and environments that it holds."""
    return _unpickled(function)(item)


class Spreader:
    """As `map`, in parallel. Progress adds up over its calls. `ahead` bounds the results held for each core."""

    def __init__(
        self,
        executor: Executor | None,
        jobs: int | None,
        progress: Progress | None,
        *,
        time_limit: float | None = None,
        ahead: int = _MOST_PENDING,
    ) -> None:
        self.executor, self.jobs = executor, worker_count(jobs)
        self._progress, self._time_limit, self._ahead = progress, time_limit, ahead
        self._done = 0

    def _on_workers(self, function: Callable[[Any], Any], items: Sequence[Any], lost: Lost) -> Iterator[Any]:
        from ._workers.team import Team

        count = min(self.jobs, len(items))
        share = worker_count(None) // count
        # Mesa's threads, and NumPy's, would only fight over cores that are all busy already.
        threads = {"LP_NUM_THREADS": str(share if share > 1 else 0), "OPENBLAS_NUM_THREADS": "1"}
        # Or glibc would hand each decoded map's memory back, and fault it in again for the next.
        threads |= {"MALLOC_MMAP_THRESHOLD_": str(32 << 20), "MALLOC_TRIM_THRESHOLD_": str(64 << 20)}
        return Team(function, items, lost, self._time_limit, threads | dict(os.environ)).run(
            count, count * self._ahead
        )

    def _on_executor(
        self, pool: Executor, function: Callable[[Any], Any], items: Sequence[Any], lost: Lost
    ) -> Iterator[Any]:
        from concurrent.futures import BrokenExecutor, Future

        def submit(item: Any) -> Future[Any]:
            try:
                return pool.submit(function, item)
            except BrokenExecutor as error:
                failed = Future[Any]()
                failed.set_exception(error)
                return failed

        waiting, pending = iter(items), deque["Future[Any]"]()
        try:
            for item in items:
                pending += map(
                    submit, itertools.islice(waiting, min(64 * self._ahead, _MOST_PENDING) - len(pending))
                )
                error = pending[0].exception()
                is_lost = (
                    isinstance(error, BrokenExecutor) or type(error).__name__ == "KilledWorker"
                )  # Dask's
                yield (
                    lost(item, f"its worker died ({type(error).__name__})")
                    if is_lost
                    else pending[0].result()
                )
                pending.popleft()
        finally:
            for future in pending:
                future.cancel()

    def _results(
        self, function: Callable[[Any], Any], items: Sequence[Any], lost: Lost, where: Where
    ) -> Iterator[Any]:
        if self.executor:
            import pickle

            yield from self._on_executor(
                self.executor, functools.partial(_call_pickled, pickle.dumps(function)), items, lost
            )
        elif where == "workers":
            yield from self._on_workers(function, items, lost)
        elif where == "threads" and min(len(items), self.jobs) > 1:
            from concurrent.futures import ThreadPoolExecutor

            with ThreadPoolExecutor(self.jobs) as pool:
                yield from self._on_executor(pool, function, items, lost)
        else:
            yield from map(function, items)

    def __call__(
        self,
        function: Callable[[_Item], _Result],
        items: Sequence[_Item],
        lost: Callable[[_Item, str], _Result],
        where: Where,
    ) -> Iterator[_Result]:
        """`lost` gives the result of an item whose worker died or hung. `where` counts if there is no executor."""
        total = self._done + len(items)
        for result in self._results(function, items, lost, where) if items else ():
            self._done += 1
            if self._progress:
                self._progress(self._done, total)
            yield result
