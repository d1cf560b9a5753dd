"""The main loop of a worker process."""

from __future__ import annotations

import _thread
import os
import pickle
import queue
import signal
import socket
import sys
import threading
import time
from typing import Any, NoReturn

from . import wire
from .context import this_worker

_CLEANUP_SECONDS = 0.25


def _listen(link: socket.socket, inbox: queue.SimpleQueue[bytearray]) -> NoReturn:
    """Queue the parent's messages, and end the process once the parent disconnects or dies.

    The main thread gets a moment to clean up a partly written file. A hung driver is not waited for.
    """
    try:
        while True:
            for message in wire.receive(link):
                inbox.put(message)
    except OSError:
        _thread.interrupt_main(signal.SIGTERM)
        inbox.put(bytearray(pickle.dumps(["rest"])))  # wakes the main thread, so that it sees the signal
        time.sleep(_CLEANUP_SECONDS)
        os._exit(1)


def _run_tasks(link: socket.socket, function: Any, tasks: list[tuple[Any, dict[str, str]]]) -> None:
    """Send each result at once, so that the parent knows which task a crash belongs to."""
    for item, fatal_steps in tasks:
        this_worker.fatal_steps = fatal_steps
        wire.send(link, "done", function(item))


def _work(link: socket.socket, inbox: queue.SimpleQueue[bytearray]) -> None:
    """Handle the parent's messages. Raises queue.Empty after a long wait between runs, which ends the worker."""
    function: Any = None
    kind = None
    while True:
        # During a run there is no timeout: the parent may be busy or suspended, and still counts on this worker.
        kind, *rest = pickle.loads(inbox.get(timeout=wire.IDLE_SECONDS if kind == "rest" else None))
        try:
            if kind == "function":
                this_worker.number, folder, pickled = rest
                os.chdir(folder)
                function = pickle.loads(pickled)
                wire.send(link, "ready", None)
            elif kind == "rest":
                os.chdir(os.sep)  # Windows cannot delete a process's working folder
            else:
                _run_tasks(link, function, *rest)
        except Exception as error:
            wire.send(link, "raised", error)


def _keep_freed_memory() -> None:
    """Stop glibc from returning each decoded texture's memory to the system, only to fault it in again for the next.

    glibc keeps freed blocks up to the size of the largest that it has freed so far, within 32 MB. So this allocates
    and frees one such block, without touching it.
    """
    bytes(31 << 20)


def main(descriptor: int) -> NoReturn:
    """Serve tasks on a socket. On Windows, `descriptor` is a pipe through which the parent shares the socket."""
    if sys.platform == "win32":
        with os.fdopen(descriptor, "rb", closefd=False) as pipe:
            link = socket.fromshare(pipe.read())
    else:
        link = socket.socket(fileno=descriptor)
    inbox = queue.SimpleQueue[bytearray]()
    this_worker.announce = lambda step: wire.send(link, "step", step)
    _keep_freed_memory()
    try:
        signal.signal(signal.SIGTERM, lambda *_: sys.exit())
        threading.Thread(target=_listen, args=(link, inbox), daemon=True).start()
        _work(link, inbox)
    finally:
        os._exit(0)  # tearing a driver down takes time, and gains nothing
