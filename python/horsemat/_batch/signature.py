"""Pictures that horsemat draws say so, so that it replaces its own and never a user's.

Without this, `horsemat render materials -o materials` would put brick's thumbnail over the texture brick.png.
"""

from __future__ import annotations

import struct
import zlib
from pathlib import Path

from .._errors import InputError
from .._files import write_atomically

_TEXT = b"tEXtSoftware\0horsemat"
_CHUNK = struct.pack(">I", len(_TEXT) - 4) + _TEXT + struct.pack(">I", zlib.crc32(_TEXT))
_AFTER_HEADER = 33

# Readers of EXR, JPEG and WebP stop where the picture ends, so there the signature comes after it.
_TRAILER = b"Software\0horsemat"


def write_signed(path: Path, picture: bytes) -> None:
    if path.suffix == ".png":
        write_atomically(path, picture[:_AFTER_HEADER] + _CHUNK + picture[_AFTER_HEADER:])
    else:
        write_atomically(path, picture + _TRAILER)


def is_signed(path: Path) -> bool:
    with path.open("rb") as file:
        if path.suffix == ".png":
            return file.read(_AFTER_HEADER + len(_CHUNK))[_AFTER_HEADER:] == _CHUNK
        file.seek(max(path.stat().st_size - len(_TRAILER), 0))
        return file.read() == _TRAILER


def require_replaceable(path: Path) -> None:
    try:
        if path.exists() and not (path.is_file() and is_signed(path)):
            raise InputError(f"{path} exists, and horsemat did not draw it; use --force to overwrite it")
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
