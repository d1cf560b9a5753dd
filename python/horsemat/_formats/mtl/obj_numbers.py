"""Parsing many OBJ statements at once. On any unusual syntax, these raise ValueError to ask for the slow parser."""

from __future__ import annotations

import numpy as np

from horsemat._model.image_stats import Array

_MAX_INDEX_LENGTH = 9  # characters, so that an index fits in 32 bits


def parse_rows(rows: list[str], fewest: int) -> Array:
    """Parse rows that all have the same count of finite numbers, which is at least `fewest`."""
    if not rows[0].strip():
        raise ValueError
    if "," in rows[0]:
        rows = [row.replace(",", ".") for row in rows]
    table = np.loadtxt(rows, comments=None, ndmin=2)
    if len(table) < len(rows) or table.shape[1] < fewest or not np.abs(table).max() < 1e29 / table.shape[1]:
        raise ValueError
    return table


def parse_faces(rows: list[str]) -> tuple[Array, Array]:
    """Return each corner's three indices as written, with 0 for an absent one, and each face's count of corners."""
    text = "\n".join(["", *rows, ""]).encode("ascii").replace(b"//", b"/0/")
    if text.translate(None, b"0123456789-/ \t\n"):
        raise ValueError
    characters = np.frombuffer(text, np.uint8)
    is_digit, is_slash = characters >= ord("0"), characters == ord("/")
    is_minus = characters == ord("-")
    in_number = is_digit | is_minus
    edges = np.flatnonzero(in_number[1:] != in_number[:-1]) + 1
    starts, ends = edges[::2], edges[1::2]
    if (
        (is_minus[1:-1] & (in_number[:-2] | ~is_digit[2:])).any()
        or (is_slash[1:-1] & ~(in_number[:-2] & in_number[2:])).any()
        or (ends - starts).max() > _MAX_INDEX_LENGTH
    ):
        raise ValueError
    numbers = np.fromstring(text.replace(b"/", b" "), np.int32, sep=" ")
    firsts = np.flatnonzero(~is_slash[starts - 1])
    counts = np.diff(firsts, append=len(numbers))
    corners = np.stack([numbers.take(firsts + i, mode="clip") * (counts > i) for i in range(3)], 1)
    sizes = np.diff(np.searchsorted(starts[firsts], np.flatnonzero(characters == ord("\n"))))
    if sizes.min() < 3:
        raise ValueError
    return corners, sizes
