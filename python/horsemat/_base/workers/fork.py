"""Starting a worker by forking this process."""

from __future__ import annotations

import os
import signal
import sys
from collections.abc import Callable

assert sys.platform != "win32"


class Fork:
    """A forked child that runs one function in its own session. It has the `poll` and `kill` methods of Popen."""

    def __init__(self, run: Callable[[], object], environment: dict[str, str]) -> None:
        self._status: int | None = None
        self._id = os.fork()
        if self._id == 0:
            try:
                os.setsid()
                os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
                os.environ.update(environment)
                run()
            finally:
                os._exit(1)

    def poll(self) -> int | None:
        if self._status is None:
            try:
                ended, status = os.waitpid(self._id, os.WNOHANG)
            except ChildProcessError:  # SIGCHLD is ignored, so the status is lost
                ended, status = self._id, 0
            if ended:
                self._status = os.waitstatus_to_exitcode(status)
        return self._status

    def kill(self) -> None:
        if self.poll() is None:
            os.kill(self._id, signal.SIGKILL)
