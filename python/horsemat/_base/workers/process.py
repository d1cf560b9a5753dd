"""Starting, reusing and stopping worker processes."""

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
_EXIT_TIMEOUT = 1

_parent_links = weakref.WeakSet[socket.socket]()


class Child(Protocol):
    def poll(self) -> int | None: ...
    def kill(self) -> None: ...


def _arguments(descriptor: int) -> list[str]:
    return ["-c", _PROGRAM, str(descriptor), *map(os.path.abspath, sys.path)]


# Each _spawn starts a worker that owns one end of a socket, and does not receive the terminal's Ctrl-C.
if sys.platform == "win32":

    def _spawn(link: socket.socket, environment: dict[str, str]) -> Child:
        import subprocess

        # A socket is shared with one process id, so this bypasses a virtual environment's launcher, as
        # multiprocessing does. The console window is hidden, in case the caller is a GUI program.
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


def _fork(child_link: socket.socket, environment: dict[str, str]) -> Child:
    def run() -> None:
        for link in _parent_links:
            link.close()  # otherwise the workers would not notice if the parent died
        serve.main(child_link.detach())

    if sys.platform != "win32":
        from .fork import Fork

        return Fork(run, environment)
    raise AssertionError("Windows cannot fork")


class Process:
    """A worker process, and the socket that connects to it."""

    def __init__(self, environment: dict[str, str]) -> None:
        self.environment = environment
        self.parent = os.getpid()
        self.idle_since = 0.0
        self.link, child_link = wire.connect_pair()
        _parent_links.add(self.link)
        start = _fork if forking.is_possible() else _spawn
        with child_link:
            try:
                self._child = start(child_link, environment)
            except OSError as error:
                self.link.close()
                raise Error(f"cannot start a worker process: {error.strerror}") from None

    @property
    def is_reusable(self) -> bool:
        """Whether the worker is still running, and is not close to its idle timeout."""
        return self._child.poll() is None and time.monotonic() - self.idle_since < wire.IDLE_SECONDS / 2

    def disconnect(self) -> None:
        with contextlib.suppress(OSError):
            self.link.shutdown(socket.SHUT_RDWR)  # a forked child may hold a copy
        self.link.close()

    def reap(self) -> str:
        """Wait for the process to exit, killing it if that takes too long. Return a description of how it ended."""
        deadline = time.monotonic() + _EXIT_TIMEOUT
        while (status := self._child.poll()) is None:
            if time.monotonic() > deadline:
                self._child.kill()
            time.sleep(0.0005)
        if status < 0:
            return signal.strsignal(-status) or ""
        return f"exit status {status}" if status < 256 else f"exit status 0x{status:X}"  # a crash on Windows


_idle: deque[Process] = deque()


def stop(processes: Iterable[Process]) -> None:
    """Stop workers, except those that were inherited from another process through a fork."""
    own = [each for each in processes if each.parent == os.getpid()]
    for each in own:
        each.disconnect()
    for each in own:
        each.reap()


def take(environment: dict[str, str]) -> Process:
    """Return an idle worker that has this environment, or start one."""
    with contextlib.suppress(IndexError):
        while True:
            process = _idle.popleft()
            if process.parent == os.getpid() and process.environment == environment and process.is_reusable:
                return process
            stop([process])
    return Process(environment)


def keep(process: Process) -> None:
    """Leave a worker idle, so that the next run can reuse it."""
    with contextlib.suppress(OSError):
        wire.send(process.link, "rest")
    process.idle_since = time.monotonic()
    _idle.append(process)


atexit.register(stop, _idle)
