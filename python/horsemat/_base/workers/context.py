"""How a task reports its progress to the worker that runs it. Outside a worker, these calls do nothing."""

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
    """The steps of the current task that have crashed or hung a worker, each with the cause."""


this_worker = WorkerContext()


class WorkerLost(InputError):
    """This step crashed or hung a worker on an earlier attempt."""


def checkpoint(step: str) -> None:
    """Name the step that starts now, and restart the time limit.

    If the worker crashes or hangs in that step, the task runs again in another worker, where this raises WorkerLost.
    """
    if step in this_worker.fatal_steps:
        raise WorkerLost(this_worker.fatal_steps[step])
    if this_worker.announce:
        this_worker.announce(step)
