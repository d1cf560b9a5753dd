"""Undo and redo."""

from __future__ import annotations

from collections.abc import Callable
from typing import Generic, TypeVar

_State = TypeVar("_State")


class History(Generic[_State]):
    """A history of whole states.

    `apply` is called with a state before it becomes current. If it raises, the history is unchanged.
    """

    def __init__(self, first: _State, apply: Callable[[_State], None]) -> None:
        self.now = first
        self._apply = apply
        self._past: list[_State] = []
        self._future: list[_State] = []
        self._gesture: str | None = None

    @property
    def can_undo(self) -> bool:
        return bool(self._past)

    @property
    def can_redo(self) -> bool:
        return bool(self._future)

    def step(self, state: _State, gesture: str | None = None) -> None:
        """Apply a state as an undoable step. Consecutive changes of one gesture, such as a drag, make one step."""
        if state != self.now:
            self._apply(state)
            self.record(state, gesture)

    def record(self, state: _State, gesture: str | None = None) -> None:
        """Record a state that has already been applied."""
        if gesture is None or gesture != self._gesture:
            self._past.append(self.now)
        self.now = state
        self._gesture = gesture
        self._future = []

    def end_gesture(self) -> None:
        self._gesture = None

    def _move(self, source: list[_State], other: list[_State]) -> None:
        if source:
            self._gesture = None
            self._apply(source[-1])
            other.append(self.now)
            self.now = source.pop()

    def undo(self) -> None:
        self._move(self._past, self._future)

    def redo(self) -> None:
        self._move(self._future, self._past)
