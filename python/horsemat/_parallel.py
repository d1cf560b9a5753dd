"""Spreading work over an executor."""

from __future__ import annotations

import itertools
import os
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, TypeAlias, TypeVar

from ._errors import UsageError

if TYPE_CHECKING:
    from concurrent.futures import Executor, Future

Progress: TypeAlias = Callable[[int, int], None]

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")

# Enough to keep a cluster busy, and few enough that memory does not grow with the work.
_MOST_PENDING = 1024


def worker_count(jobs: int | None) -> int:
    """`jobs`, or else the cores that this process may use."""
    if jobs is not None and (not isinstance(jobs, int) or jobs < 1):
        raise UsageError(f"jobs must be at least 1, not {jobs!r}")
    return jobs or (len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1)


class InOrder:
    """As `map`, over an executor. Results may be large, so few are held at once. Progress adds up over its calls."""

    def __init__(self, executor: Executor | None, jobs: int | None, progress: Progress | None) -> None:
        self._executor, self._jobs, self._progress = executor, worker_count(jobs), progress
        self._done = 0

    def __call__(self, function: Callable[[_Item], _Result], items: Sequence[_Item]) -> Iterator[_Result]:
        from concurrent.futures import ThreadPoolExecutor

        pool, total = self._executor or ThreadPoolExecutor(self._jobs), self._done + len(items)
        ahead = 4 * self._jobs if self._executor is None else _MOST_PENDING // 4
        waiting, pending = iter(items), deque["Future[_Result]"]()
        try:
            while self._done < total:
                pending += (
                    pool.submit(function, each) for each in itertools.islice(waiting, ahead - len(pending))
                )
                yield pending.popleft().result()
                self._done += 1
                if self._progress:
                    self._progress(self._done, total)
        finally:
            for future in pending:
                future.cancel()
            if self._executor is None:
                pool.shutdown()


def run_all(
    function: Callable[[_Item], _Result],
    items: Sequence[_Item],
    executor: Executor | None = None,
    jobs: int | None = None,
    progress: Progress | None = None,
) -> Iterator[tuple[_Item, _Result]]:
    """Each item with its result, as they finish. With no executor, the work goes to `jobs` threads."""
    if not items:
        return
    from concurrent.futures import ThreadPoolExecutor
    from queue import SimpleQueue

    pool = executor or ThreadPoolExecutor(worker_count(jobs))
    waiting = iter(items)
    pending: dict[Future[_Result], _Item] = {}
    finished: SimpleQueue[Future[_Result]] = SimpleQueue()
    try:
        for done in range(1, len(items) + 1):
            for item in itertools.islice(waiting, _MOST_PENDING - len(pending)):
                future = pool.submit(function, item)
                pending[future] = item
                future.add_done_callback(finished.put)
            future = finished.get()
            yield pending.pop(future), future.result()
            if progress:
                progress(done, len(items))
    finally:
        for future in pending:
            future.cancel()
        if executor is None:
            pool.shutdown()
