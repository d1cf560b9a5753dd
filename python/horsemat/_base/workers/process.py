"""Starting, keeping and stopping workers."""

from __future__ import annotations

import atexit
import contextlib
import os
import signal
import socket
import sys
import time
import weakref
from collections import deque
from collections.abc import Iterable
from typing import Protocol

from horsemat._base.errors import Error

from . import forking, serve, wire

_PROGRAM = """
import sys
sys.path[:] = sys.argv[2:]
from horsemat._base.workers.serve import main
main(int(sys.argv[1]))
"""
_SECONDS_TO_LEAVE = 1

_links = weakref.WeakSet[socket.socket]()


class Child(Protocol):
    def poll(self) -> int | None: ...
    def kill(self) -> None: ...


def _arguments(descriptor: int) -> list[str]:
    return ["-c", _PROGRAM, str(descriptor), *map(os.path.abspath, sys.path)]


# Each of these starts a worker that has one end of a socket, and that Ctrl-C does not reach.
if sys.platform == "win32":

    def _spawn(link: socket.socket, environment: dict[str, str]) -> Child:
        import subprocess

        # A socket is shared with one process, so this goes past the launcher of a virtual environment, as
        # multiprocessing does. The window is hidden for the sake of a program that has no console.
        child = subprocess.Popen(
            [getattr(sys, "_base_executable", sys.executable), *_arguments(0)],
            env=environment | {"__PYVENV_LAUNCHER__": sys.executable},
            stdin=subprocess.PIPE,
            startupinfo=subprocess.STARTUPINFO(dwFlags=subprocess.STARTF_USESHOWWINDOW),
            creationflags=subprocess.CREATE_NEW_PROCESS_GROUP,
        )
        assert child.stdin
        with child.stdin:
            child.stdin.write(link.share(child.pid))
        return child

else:

    def _spawn(link: socket.socket, environment: dict[str, str]) -> Child:
        import subprocess

        return subprocess.Popen(
            [sys.executable, *_arguments(link.fileno())],
            env=environment,
            stdin=subprocess.DEVNULL,
            pass_fds=[link.fileno()],
            start_new_session=True,
        )


def _fork(theirs: socket.socket, environment: dict[str, str]) -> Child:
    assert sys.platform != "win32"
    from .fork import Fork

    def run() -> None:
        for link in _links:
            link.close()  # or no worker would see the parent die
        serve.main(theirs.detach())

    return Fork(run, environment)


class Process:
    """A worker process, and the socket that leads to it."""

    def __init__(self, environment: dict[str, str]) -> None:
        self.environment = environment
        self.parent = os.getpid()
        self.idle_since = 0.0
        self.link, theirs = wire.connect_pair()
        _links.add(self.link)
        start = _fork if forking.is_possible() else _spawn
        with theirs:
            try:
                self._child = start(theirs, environment)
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
        deadline = time.monotonic() + _SECONDS_TO_LEAVE
        while (status := self._child.poll()) is None:
            if time.monotonic() > deadline:
                self._child.kill()
            time.sleep(0.0005)
        if status < 0:
            return signal.strsignal(-status) or ""
        return f"exit status {status}" if status < 256 else f"exit status 0x{status:X}"  # a crash on Windows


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
    with contextlib.suppress(OSError):
        wire.send(process.link, "rest")
    process.idle_since = time.monotonic()
    _idle.append(process)


atexit.register(stop, _idle)
