"""What a task may ask of the worker that it runs in. Anywhere else, these do nothing."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from horsemat._base.errors import InputError


@dataclass
class WorkerContext:
    number: int = 0
    """The index of this worker among those that run together."""
    announce: Callable[[str], None] | None = None
    fatal_steps: Mapping[str, str] = field(default_factory=dict)


this_worker = WorkerContext()


class WorkerLost(InputError):
    """The step has already crashed a worker, or hung it."""


def checkpoint(step: str) -> None:
    """Name the step that starts now, and restart the time limit.

    If the worker is lost in that step, the task runs again in another worker, where this raises WorkerLost.
    """
    if step in this_worker.fatal_steps:
        raise WorkerLost(this_worker.fatal_steps[step])
    if this_worker.announce:
        this_worker.announce(step)
