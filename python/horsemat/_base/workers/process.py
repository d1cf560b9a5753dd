"""Starting, keeping and stopping workers."""

from __future__ import annotations

import atexit
import contextlib
import os
import signal
import socket
import subprocess
import sys
import time
from collections import deque
from collections.abc import Iterable

from horsemat._base.errors import Error

from . import wire

_PROGRAM = """
import sys
sys.path[:] = sys.argv[2:]
from horsemat._base.workers.serve import main
main(int(sys.argv[1]))
"""
_SECONDS_TO_LEAVE = 1


class Process:
    """A worker process, and the socket that leads to it."""

    def __init__(self, environment: dict[str, str]) -> None:
        self.environment = environment
        self.parent = os.getpid()
        self.idle_since = 0.0
        self.link, theirs = socket.socketpair()
        with theirs:
            command = [sys.executable, "-c", _PROGRAM, str(theirs.fileno()), *map(os.path.abspath, sys.path)]
            try:  # in a session of its own, so that Ctrl-C reaches only the parent
                self._child = subprocess.Popen(
                    command,
                    env=environment,
                    stdin=subprocess.DEVNULL,
                    pass_fds=[theirs.fileno()],
                    start_new_session=True,
                )
            except OSError as error:
                self.link.close()
                raise Error(f"cannot start a worker process: {error.strerror}") from None

    @property
    def is_fresh(self) -> bool:
        return self._child.poll() is None and time.monotonic() - self.idle_since < wire.IDLE_SECONDS / 2

    def hang_up(self) -> None:
        with contextlib.suppress(OSError):
            self.link.shutdown(socket.SHUT_RDWR)  # a forked child may hold a copy
        self.link.close()

    def reap(self) -> str:
        """Wait for it to end, or kill it, and say how it ended."""
        try:
            status = self._child.wait(_SECONDS_TO_LEAVE)
        except subprocess.TimeoutExpired:
            self._child.kill()
            status = self._child.wait()
        return signal.strsignal(-status) or "" if status < 0 else f"exit status {status}"


_idle: deque[Process] = deque()


def stop(processes: Iterable[Process]) -> None:
    own = [each for each in processes if each.parent == os.getpid()]
    for each in own:
        each.hang_up()
    for each in own:
        each.reap()


def take(environment: dict[str, str]) -> Process:
    """Return an idle worker that has this environment, or start one."""
    with contextlib.suppress(IndexError):
        while True:
            process = _idle.popleft()
            if process.parent == os.getpid() and process.environment == environment and process.is_fresh:
                return process
            stop([process])
    return Process(environment)


def keep(process: Process) -> None:
    """Leave a worker idle, for the next run to take."""
    process.idle_since = time.monotonic()
    _idle.append(process)


atexit.register(stop, _idle)
