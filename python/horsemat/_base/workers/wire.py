"""Pickled messages over a socket."""

from __future__ import annotations

import pickle
import socket
from collections.abc import Iterator
from typing import Any

IDLE_SECONDS = 120
"""A worker exits if no run has used it for this long."""

_READ_SIZE = 64 << 10


def connect_pair() -> tuple[socket.socket, socket.socket]:
    pair = socket.socketpair()
    for each in pair:
        if each.family == socket.AF_INET:  # Windows uses TCP, which would delay small messages
            each.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return pair


def send(link: socket.socket, *message: Any) -> None:
    data = pickle.dumps(message, pickle.HIGHEST_PROTOCOL)
    link.sendall(len(data).to_bytes(8, "little") + data)


def _read(link: socket.socket) -> bytes:
    data = link.recv(_READ_SIZE)
    if not data:
        raise ConnectionError
    return data


def receive(link: socket.socket) -> Iterator[bytearray]:
    """Wait for a message, and yield it along with any others that have arrived. They are still pickled.

    Raises OSError once the other side has disconnected.
    """
    data = bytearray(_read(link))
    while data:
        end = 8 + int.from_bytes(data[:8], "little")
        if len(data) < end:
            data += _read(link)
        else:
            yield data[8:end]
            del data[:end]
