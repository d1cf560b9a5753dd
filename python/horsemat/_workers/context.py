"""What a task may ask of the worker that it runs in. Anywhere else, these do nothing."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from .._errors import InputError


@dataclass
class Context:
    number: int = 0
    """Of this worker, among those that run together."""
    announce: Callable[[str], None] | None = None
    fatal: Mapping[str, str] = field(default_factory=dict)


current = Context()


class Lost(InputError):
    """The step has already crashed a worker, or hung it."""


def checkpoint(step: str) -> None:
    """Names the step that starts now, and restarts the time limit.

    If the worker is lost in it, the task runs again in another, and this raises Lost there.
    """
    if step in current.fatal:
        raise Lost(current.fatal[step])
    if current.announce:
        current.announce(step)
