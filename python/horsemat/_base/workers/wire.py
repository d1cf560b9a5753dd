"""Pickled messages over a socket."""

from __future__ import annotations

import pickle
import socket
from typing import Any

IDLE_SECONDS = 120
"""A worker that has had no work for this long leaves."""


def send(link: socket.socket, *message: Any) -> None:
    data = pickle.dumps(message, pickle.HIGHEST_PROTOCOL)
    link.sendall(len(data).to_bytes(8, "little") + data)


def _read(link: socket.socket, size: int) -> bytearray:
    data, done = bytearray(size), 0
    while done < size:
        if not (count := link.recv_into(memoryview(data)[done:])):
            raise ConnectionError
        done += count
    return data


def receive(link: socket.socket) -> bytearray:
    """Return the next message, still pickled. Raises OSError once the other side has gone."""
    return _read(link, int.from_bytes(_read(link, 8), "little"))
