"""Unpacking a zip file into a temporary folder."""

from __future__ import annotations

import contextlib
import shutil
import struct
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path

from horsemat._formats.filenames import storable_name
from horsemat._formats.import_context import ImportContext, UnpackedArchive
from horsemat._formats.source_text import UNDECODED, describe_undecoded
from horsemat._model.document import MATERIAL_SUFFIX

from .discovery import is_importable

_MAX_FILES = 20_000
_MAX_DEPTH = 64
_MAX_BYTES = 16 << 30
_MAX_EXPANSION = 200
_ALWAYS_ALLOWED_BYTES = 1 << 30  # an uncompressed map of one colour expands far more than that ratio

_IS_ENCRYPTED = 1
_IS_UTF8 = 1 << 11
_UNICODE_PATH = 0x7075

_ENCODING_ADVICE = (
    "pass --encoding with the encoding of its file names, such as cp437, cp850, cp866, gbk or cp932"
)
_ADVICE = "unpack it yourself, and pass the folder"


def _unicode_path(member: zipfile.ZipInfo, stored: bytes) -> bytes | None:
    """Return the name in a member's Info-ZIP Unicode Path field, if it has one that is up to date."""
    extra, start = member.extra, struct.pack("<BI", 1, zlib.crc32(stored))
    while len(extra) >= 4:
        kind, size = struct.unpack_from("<HH", extra)
        data, extra = extra[4 : 4 + size], extra[4 + size :]
        if kind == _UNICODE_PATH and data.startswith(start):
            return data.removeprefix(start)
    return None


def _name_of(context: ImportContext, member: zipfile.ZipInfo) -> str:
    """Decode a member's name. Without a declared encoding, use the user's, or else UTF-8, which macOS writes."""
    if member.flag_bits & _IS_UTF8 or member.orig_filename.isascii():
        return member.filename
    stored = member.orig_filename.encode("cp437")  # which is how zipfile decoded it
    declared = _unicode_path(member, stored)
    encoding = None if declared else context.encoding
    name = (declared or stored).decode(encoding or "utf-8", "surrogateescape")
    if UNDECODED.search(name) and is_importable(Path(name)) and not name.startswith("__MACOSX"):
        shown = UNDECODED.sub("?", name)
        message = f'the name "{shown}" in it {describe_undecoded(name, encoding)}'
        raise context.error(message, _ENCODING_ADVICE, "invalid-encoding")
    return name


def _check_members(context: ImportContext, members: list[zipfile.ZipInfo]) -> None:
    """Refuse an archive that is too large, or of a kind that is not read, before any of it is unpacked."""
    limit = min(max(_MAX_EXPANSION * context.path.stat().st_size, _ALWAYS_ALLOWED_BYTES), _MAX_BYTES)
    if len(members) > _MAX_FILES or sum(each.file_size for each in members) > limit:
        message = f"it unpacks to more than {_MAX_FILES} files or {limit >> 20} MB"
        raise context.error(message, _ADVICE, "limit-exceeded")
    if any(each.flag_bits & _IS_ENCRYPTED for each in members):
        raise context.error("cannot unpack it: it needs a password")
    # With other methods, zipfile does not limit a member to its declared size.
    if any(each.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for each in members):
        raise context.error("it is compressed by a method other than Deflate", _ADVICE)
    if any(each.filename.lower().endswith(MATERIAL_SUFFIX) for each in members):
        raise context.error("it holds material files, which are not read from an archive", _ADVICE)


def _unpack(context: ImportContext, archive: zipfile.ZipFile, folder: Path) -> None:
    names = {each: _name_of(context, each) for each in archive.infolist()}
    members = [each for each, name in names.items() if not name.endswith(("/", "\\"))]
    _check_members(context, members)
    for member in members:
        steps = [step for step in names[member].replace("\\", "/").split("/") if step not in ("", ".")]
        if len(steps) > _MAX_DEPTH + 1:  # Python could not delete a much deeper tree afterwards
            raise context.error(f"its folders nest more than {_MAX_DEPTH} deep", code="limit-exceeded")
        if ".." in steps:
            context.note("unused-file", f'"{names[member]}" leads out of the archive, and is skipped')
        elif steps and steps[0] != "__MACOSX":
            target = folder.joinpath(*map(storable_name, steps))
            target.parent.mkdir(parents=True, exist_ok=True)
            with archive.open(member) as packed, target.open("wb") as file:
                shutil.copyfileobj(packed, file)


@contextlib.contextmanager
def unpacked(context: ImportContext) -> Iterator[UnpackedArchive]:
    """Unpack `context.path`. The folder is named after the archive, since a nameless texture set takes that name."""
    context.contents(limit=_MAX_BYTES, first=64)
    with tempfile.TemporaryDirectory(prefix="horsemat-") as scratch:
        folder = Path(scratch, context.path.stem.strip(".") or "archive")
        try:
            folder.mkdir()
            with zipfile.ZipFile(context.path) as archive:
                _unpack(context, archive, folder)
        except (OSError, EOFError, ValueError, RuntimeError, zipfile.BadZipFile, zlib.error) as error:
            cause = getattr(error, "strerror", None) or error
            raise context.error(f"cannot unpack it: {cause}") from None
        yield UnpackedArchive(context.path, folder)
