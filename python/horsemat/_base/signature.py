"""The signature in each thumbnail, which says that horsemat drew it, and holds a digest of all that it was drawn from.

A thumbnail is redrawn only when that digest changes. It is never mistaken for a texture, nor a texture for it.
"""

from __future__ import annotations

import os
import struct
import zlib
from pathlib import Path

from .errors import InputError
from .files import read_ends, write_atomically

_MARK, _DIGITS = b"Software\0horsemat ", 16
_AFTER_HEADER = 33
_PNG_END = b"IEND\xaeB`\x82"


def write_signed(path: Path, image: bytes, digest: str = "") -> None:
    """Write an encoded image with a signature."""
    text = _MARK + digest.encode().ljust(_DIGITS, b"0")
    if path.suffix == ".png":
        chunk = struct.pack(">I4s", len(text), b"tEXt") + text + struct.pack(">I", zlib.crc32(b"tEXt" + text))
        write_atomically(path, image[:_AFTER_HEADER] + chunk + image[_AFTER_HEADER:])
    else:  # readers of the other formats stop where the image ends
        write_atomically(path, image + text)


def read_signature(path: str) -> str | None:
    """Return a thumbnail's digest; "" if it is cut short; None for any other file, or for no file."""
    head, tail = read_ends(path, _AFTER_HEADER + 8, len(_MARK) + _DIGITS)
    text = head if path.endswith(".png") else tail
    if not text.startswith(_MARK):
        return None
    is_whole = text is tail or tail.endswith(_PNG_END)
    return text[len(_MARK) :].decode("latin-1") if is_whole else ""


def require_replaceable(path: Path) -> None:
    """Raise InputError if there is a file here that horsemat did not draw."""
    if read_signature(str(path)) is None and os.path.exists(path):  # noqa: PTH110 (never raises)
        raise InputError(f"{path} exists, and horsemat did not draw it; use --force to overwrite it")
