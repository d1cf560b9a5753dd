"""Unpacking a downloaded zip file into a folder that lasts while it is read."""

from __future__ import annotations

import contextlib
import shutil
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path

from horsemat._formats.import_context import ImportContext, UnpackedArchive
from horsemat._model.document import MATERIAL_SUFFIX

_MAX_FILES, _MAX_BYTES = 20_000, 16 << 30
_MAX_EXPANSION, _SMALL = 200, 1 << 30  # uncompressed maps of one colour shrink a thousandfold, but are small
_IS_ENCRYPTED = 1
_ADVICE = "unpack it yourself, and pass the folder"


def _unpack(context: ImportContext, archive: zipfile.ZipFile, folder: Path) -> None:
    members = [each for each in archive.infolist() if not each.filename.endswith(("/", "\\"))]
    most = min(max(_MAX_EXPANSION * context.path.stat().st_size, _SMALL), _MAX_BYTES)
    if len(members) > _MAX_FILES or sum(each.file_size for each in members) > most:
        message = f"it unpacks to more than {_MAX_FILES} files or {most >> 20} MB"
        raise context.error(message, _ADVICE, "limit-exceeded")
    if any(each.flag_bits & _IS_ENCRYPTED for each in members):
        raise context.error("cannot unpack it: it needs a password")
    # With the other methods, zipfile does not hold a member to the size that it claims.
    if any(each.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for each in members):
        raise context.error("it is compressed by a method other than Deflate", _ADVICE)
    if any(each.filename.lower().endswith(MATERIAL_SUFFIX) for each in members):
        raise context.error("it holds material files, which are not read from an archive", _ADVICE)
    for member in members:
        steps = [step for step in member.filename.replace("\\", "/").split("/") if step not in ("", ".")]
        if ".." in steps:
            context.note("unused-file", f'"{member.filename}" leads out of the archive, and is passed over')
        elif steps and steps[0] != "__MACOSX":
            target = folder.joinpath(*steps)
            target.parent.mkdir(parents=True, exist_ok=True)
            with archive.open(member) as packed, target.open("wb") as file:
                shutil.copyfileobj(packed, file)


@contextlib.contextmanager
def unpacked(context: ImportContext) -> Iterator[UnpackedArchive]:
    """Unpack `context.path`. The folder is named as the archive is, since a set with no name takes its folder's."""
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
