"""A pool of worker processes that replaces any worker which crashes or hangs."""

from __future__ import annotations

import contextlib
import math
import os
import pickle
import selectors
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from horsemat._base.errors import Error

from . import process, wire

_MAX_FAILED_STARTS = 4
_LONGEST_WAIT = 0.2  # in seconds, since Ctrl-C does not interrupt a wait on Windows

# Quick tasks are sent in batches. A worker's queue holds about this many seconds of work.
_QUEUED_SECONDS = 0.03
_MAX_QUEUED = 64
_MIN_QUEUE_TO_BATCH = 6


@dataclass
class _Task:
    index: int
    fatal_steps: dict[str, str] = field(default_factory=dict)
    """The steps that have crashed or hung a worker, each with the cause."""


@dataclass
class _Worker:
    number: int
    process: process.Process
    tasks: deque[_Task] = field(default_factory=deque)
    is_ready: bool = False
    step: str | None = None
    last_message_time: float = 0
    ready_since: float = 0
    done_count: int = 0

    @property
    def seconds_per_task(self) -> float:
        return (self.last_message_time - self.ready_since) / self.done_count if self.done_count else math.inf


class WorkerPool:
    """Runs one function over many items.

    If an item's worker crashes or hangs outside any named step, `on_lost(item, cause)` supplies the result.
    """

    def __init__(
        self,
        function: Callable[[Any], Any],
        items: Sequence[Any],
        on_lost: Callable[[Any, str], Any],
        time_limit: float | None,
        environment: dict[str, str],
    ) -> None:
        self._function, self._items, self._on_lost = pickle.dumps(function), items, on_lost
        self._time_limit, self._environment = time_limit, environment
        self._waiting = deque(map(_Task, range(len(items))))
        self._workers: dict[int, _Worker] = {}
        self._results: dict[int, Any] = {}
        self._selector = selectors.DefaultSelector()
        self._failed_starts = 0

    def _start_worker(self, number: int) -> None:
        worker = self._workers[number] = _Worker(number, process.take(self._environment))
        self._selector.register(worker.process.link, selectors.EVENT_READ, worker)
        self._send(worker, "function", number, os.getcwd(), self._function)  # noqa: PTH109

    def _send(self, worker: _Worker, *message: Any) -> None:
        with contextlib.suppress(OSError):  # a dead worker is noticed at the next read
            wire.send(worker.process.link, *message)

    def _queue_length(self, worker: _Worker) -> int:
        """Choose how many tasks to queue on a worker. Queues shrink near the end, so that no worker is left idle."""
        share = len(self._waiting) // (2 * len(self._workers))
        quick = int(_QUEUED_SECONDS / max(worker.seconds_per_task, _QUEUED_SECONDS / _MAX_QUEUED))
        return min(max(quick, 2), share + 1)

    def _assign_tasks(self, end_index: int) -> None:
        """Refill each worker's queue that is half empty, with tasks whose index is below `end_index`."""
        for worker in self._workers.values():
            length = self._queue_length(worker)
            if not worker.is_ready or len(worker.tasks) > length // 2:
                continue
            if not worker.tasks:
                worker.last_message_time = time.monotonic()
            added = []
            while len(worker.tasks) < length and self._waiting and self._waiting[0].index < end_index:
                worker.tasks.append(task := self._waiting.popleft())
                added.append((self._items[task.index], task.fatal_steps))
            if added:
                self._send(worker, "items", added)

    def _replace(self, worker: _Worker, cause: str | None = None) -> None:
        """Stop a crashed or hung worker, record the cause for its current task, and give the rest to a new worker."""
        self._selector.unregister(worker.process.link)
        del self._workers[worker.number]
        worker.process.disconnect()
        how_it_ended = worker.process.reap()
        cause = cause or f"its worker process died ({how_it_ended})"
        if not worker.is_ready:
            self._failed_starts += 1
        if self._failed_starts > _MAX_FAILED_STARTS:
            raise Error(f"worker processes do not start ({how_it_ended})")
        if worker.tasks and worker.step is not None:
            worker.tasks[0].fatal_steps[worker.step] = cause
        elif worker.tasks:
            index = worker.tasks.popleft().index
            self._results[index] = self._on_lost(self._items[index], cause)
        self._waiting = deque(sorted([*worker.tasks, *self._waiting], key=lambda task: task.index))
        if self._waiting:
            self._start_worker(worker.number)

    def _receive(self, worker: _Worker) -> None:
        messages = wire.receive(worker.process.link)
        while True:
            try:
                message = next(messages, None)
            except OSError:
                self._replace(worker)
                return
            if message is None:
                return
            self._handle(worker, *pickle.loads(message))

    def _handle(self, worker: _Worker, kind: str, content: Any) -> None:
        worker.last_message_time = time.monotonic()
        worker.step = content if kind == "step" else None
        if kind == "raised":
            raise content
        if kind == "ready":
            worker.is_ready, self._failed_starts = True, 0
            worker.ready_since = worker.last_message_time
        if kind == "done":
            self._results[worker.tasks.popleft().index] = content
            worker.done_count += 1

    def _wait_for_batch(self) -> None:
        """Sleep while quick tasks finish, since waking for each result would cost as much as the task itself."""
        workers = self._workers.values()
        if all(len(each.tasks) >= _MIN_QUEUE_TO_BATCH for each in workers):
            seconds = min((len(each.tasks) * each.seconds_per_task for each in workers), default=0)
            time.sleep(min(seconds, _QUEUED_SECONDS) / 3)

    def _wait(self) -> None:
        """Wait for messages and handle them. A worker past its time limit is replaced, unless it has sent something."""
        busy = [worker for worker in self._workers.values() if worker.tasks]
        limit = self._time_limit or float("inf")
        seconds = min((worker.last_message_time + limit - time.monotonic() for worker in busy), default=limit)
        readable = [key.data for key, _ in self._selector.select(min(max(seconds, 0), _LONGEST_WAIT))]
        for worker in busy:
            if worker not in readable and time.monotonic() > worker.last_message_time + limit:
                self._replace(worker, f"it was stopped at the time limit of {limit:g} s")
        for worker in readable:
            self._receive(worker)

    def run(self, count: int, ahead: int) -> Iterator[Any]:
        """Yield the results in order, using `count` workers. At most `ahead` results are buffered."""
        try:
            for number in range(count):
                self._start_worker(number)
            for index in range(len(self._items)):
                while index not in self._results:
                    self._assign_tasks(index + ahead)
                    self._wait_for_batch()
                    self._wait()
                self._assign_tasks(index + 1 + ahead)
                yield self._results.pop(index)
        finally:
            self._selector.close()
            is_free = {number: each.is_ready and not each.tasks for number, each in self._workers.items()}
            process.stop(each.process for number, each in self._workers.items() if not is_free[number])
            for number in sorted(filter(is_free.get, is_free)):
                process.keep(self._workers[number].process)
