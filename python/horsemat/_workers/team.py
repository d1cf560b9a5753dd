"""One function over many items, on workers that are replaced when they are lost."""

from __future__ import annotations

import contextlib
import os
import pickle
import selectors
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from .._errors import Error
from . import process, wire

_MOST_FALSE_STARTS = 4


@dataclass
class _Task:
    index: int
    fatal: dict[str, str] = field(default_factory=dict)
    """Why each step that lost a worker did."""


@dataclass
class _Member:
    number: int
    process: process.Process
    tasks: deque[_Task] = field(default_factory=deque)
    is_ready: bool = False
    step: str | None = None
    heard: float = 0


class Team:
    """`lost` gives the result of an item that lost its worker outside any step, from the item and the cause."""

    def __init__(
        self,
        function: Callable[[Any], Any],
        items: Sequence[Any],
        lost: Callable[[Any, str], Any],
        time_limit: float | None,
        environment: dict[str, str],
    ) -> None:
        self._function, self._items, self._lost = pickle.dumps(function), items, lost
        self._time_limit, self._environment = time_limit, environment
        self._waiting = deque(map(_Task, range(len(items))))
        self._members: dict[int, _Member] = {}
        self._results: dict[int, Any] = {}
        self._selector = selectors.DefaultSelector()
        self._false_starts = 0

    def _hire(self, number: int) -> None:
        member = self._members[number] = _Member(number, process.take(self._environment))
        self._selector.register(member.process.link, selectors.EVENT_READ, member)
        self._send(member, "function", number, os.getcwd(), self._function)  # noqa: PTH109

    def _send(self, member: _Member, *message: Any) -> None:
        with contextlib.suppress(OSError):  # if it has died, that shows when it is next read
            wire.send(member.process.link, *message)

    def _hand_out(self, horizon: int) -> None:
        """Each has a second task at hand, but not near the end, where that would leave others idle."""
        for member in self._members.values():
            depth = 1 + (len(self._waiting) > 2 * len(self._members))
            while (
                member.is_ready
                and len(member.tasks) < depth
                and self._waiting
                and self._waiting[0].index < horizon
            ):
                member.heard = member.heard if member.tasks else time.monotonic()
                member.tasks.append(task := self._waiting.popleft())
                self._send(member, "item", self._items[task.index], task.fatal)

    def _replace(self, member: _Member, cause: str | None = None) -> None:
        self._selector.unregister(member.process.link)
        del self._members[member.number]
        member.process.hang_up()
        ending = member.process.reap()
        cause = cause or f"its worker process died ({ending})"
        self._false_starts += not member.is_ready
        if self._false_starts > _MOST_FALSE_STARTS:
            raise Error(f"worker processes do not start ({ending})")
        if member.tasks and member.step is not None:
            member.tasks[0].fatal[member.step] = cause
        elif member.tasks:
            index = member.tasks.popleft().index
            self._results[index] = self._lost(self._items[index], cause)
        self._waiting = deque(sorted([*member.tasks, *self._waiting], key=lambda task: task.index))
        if self._waiting:
            self._hire(member.number)

    def _hear(self, member: _Member) -> None:
        try:
            kind, content = pickle.loads(wire.receive(member.process.link))
        except OSError:
            self._replace(member)
            return
        member.heard, member.step = time.monotonic(), content if kind == "step" else None
        if kind == "raised":
            raise content
        if kind == "ready":
            member.is_ready, self._false_starts = True, 0
        if kind == "done":
            self._results[member.tasks.popleft().index] = content

    def _wait(self) -> None:
        """A worker counts as hung only when nothing is waiting to be read from it."""
        busy = [member for member in self._members.values() if member.tasks]
        limit = self._time_limit or float("inf")
        seconds = min((member.heard + limit - time.monotonic() for member in busy), default=limit)
        talking = [key.data for key, _ in self._selector.select(min(max(seconds, 0), 3600))]
        for member in busy:
            if member not in talking and time.monotonic() > member.heard + limit:
                self._replace(member, f"it was stopped at the time limit of {limit:g} s")
        for member in talking:
            self._hear(member)

    def run(self, count: int, ahead: int) -> Iterator[Any]:
        """The results in order. At most `ahead` of them are held."""
        try:
            for number in range(count):
                self._hire(number)
            for index in range(len(self._items)):
                while index not in self._results:
                    self._hand_out(index + ahead)
                    self._wait()
                self._hand_out(index + 1 + ahead)
                yield self._results.pop(index)
        finally:
            self._selector.close()
            is_free = {number: each.is_ready and not each.tasks for number, each in self._members.items()}
            process.stop(each.process for number, each in self._members.items() if not is_free[number])
            for number in sorted(filter(is_free.get, is_free)):
                process.keep(self._members[number].process)
