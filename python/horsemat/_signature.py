"""Each picture that horsemat draws says so, with a digest of all that it was drawn from.

So it is redrawn only when that changes. And `horsemat render materials -o materials` does not put brick's thumbnail
over the texture brick.png.
"""

from __future__ import annotations

import os
import struct
import zlib
from pathlib import Path

from ._errors import InputError
from ._files import read_ends, write_atomically

_MARK, _DIGITS = b"Software\0horsemat ", 16
_AFTER_HEADER = 33
_PNG_END = b"IEND\xaeB`\x82"


def write_signed(path: Path, picture: bytes, digest: str = "") -> None:
    text = _MARK + digest.encode().ljust(_DIGITS, b"0")
    if path.suffix == ".png":
        chunk = struct.pack(">I4s", len(text), b"tEXt") + text + struct.pack(">I", zlib.crc32(b"tEXt" + text))
        write_atomically(path, picture[:_AFTER_HEADER] + chunk + picture[_AFTER_HEADER:])
    else:  # readers of the other formats stop where the picture ends
        write_atomically(path, picture + text)


def recorded(path: str) -> str | None:
    """The digest; "" for a picture of ours that is cut short; None for any other file, or for none."""
    head, tail = read_ends(path, _AFTER_HEADER + 8, len(_MARK) + _DIGITS)
    text = head if path.endswith(".png") else tail
    if not text.startswith(_MARK):
        return None
    return text[len(_MARK) :].decode("latin-1") if text is tail or tail.endswith(_PNG_END) else ""


def require_replaceable(path: Path) -> None:
    if recorded(str(path)) is None and os.path.exists(path):  # noqa: PTH110 (never raises)
        raise InputError(f"{path} exists, and horsemat did not draw it; use --force to overwrite it")
