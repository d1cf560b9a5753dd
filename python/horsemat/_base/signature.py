"""The signature that marks a thumbnail as horsemat's, and holds a digest of everything that it was drawn from.

A thumbnail is redrawn only when that digest changes. The signature also keeps thumbnails from being mistaken for
textures. A checksum beside it shows whether the file has been edited. Thumbnails from version 1.0 have no checksum.
"""

from __future__ import annotations

import os
import struct
import zlib
from pathlib import Path

from .errors import InputError
from .files import StrPath, read_ends, write_atomically

_MARK, _DIGITS = b"Software\0horsemat ", 16
_CHECKSUM_MARK = b"Comment\0horsemat checksum 1 "
_PNG_HEADER_SIZE = 33
_PNG_END = b"IEND\xaeB`\x82"


def _text_chunk(text: bytes) -> bytes:
    return struct.pack(">I4s", len(text), b"tEXt") + text + struct.pack(">I", zlib.crc32(b"tEXt" + text))


def _signed(image: bytes, digest: str, is_png: bool) -> bytes:
    import hashlib  # loading OpenSSL is slow, and reading signatures does not need it

    text = _MARK + digest.encode("latin-1").ljust(_DIGITS, b"0")
    checksum = _CHECKSUM_MARK + hashlib.blake2b(image, digest_size=_DIGITS // 2).hexdigest().encode()
    if is_png:
        return image[:_PNG_HEADER_SIZE] + _text_chunk(text) + _text_chunk(checksum) + image[_PNG_HEADER_SIZE:]
    return image + checksum + text  # readers of the other formats stop where the image ends


def write_signed(path: StrPath, image: bytes, digest: str = "") -> None:
    """Write an encoded image with a signature."""
    write_atomically(path, _signed(image, digest, os.fspath(path).endswith(".png")))


def is_unedited(path: Path) -> bool:
    """Tell whether a file is byte for byte a thumbnail as horsemat wrote it."""
    digest = read_signature(str(path))
    if not digest:
        return False
    try:
        data = path.read_bytes()
    except OSError:
        return False
    is_png = path.suffix == ".png"
    added = len(_signed(b"", digest, is_png))
    image = data[:_PNG_HEADER_SIZE] + data[_PNG_HEADER_SIZE + added :] if is_png else data[:-added]
    return _signed(image, digest, is_png) == data


def read_signature(path: str) -> str | None:
    """Return a thumbnail's digest, or "" if the file is truncated. Return None for any other file, or for no file."""
    head, tail = read_ends(path, _PNG_HEADER_SIZE + 8, len(_MARK) + _DIGITS)
    text = head if path.endswith(".png") else tail
    if not text.startswith(_MARK):
        return None
    is_whole = text is tail or tail.endswith(_PNG_END)
    return text[len(_MARK) :].decode("latin-1") if is_whole else ""


def require_replaceable(path: StrPath) -> None:
    """Raise InputError if there is a file here that horsemat did not draw."""
    if os.path.exists(path) and read_signature(str(path)) is None:  # noqa: PTH110 (never raises)
        raise InputError(f"{path} exists, and horsemat did not draw it; use --force to overwrite it")
