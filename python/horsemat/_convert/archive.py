"""Unpacking a downloaded zip file into a folder that lasts while it is read."""

from __future__ import annotations

import contextlib
import shutil
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path

from .._document import SUFFIX
from .reading import Reading

_MOST_FILES, _MOST_BYTES = 20_000, 16 << 30
_MOST_EXPANSION, _SMALL = 200, 1 << 30  # uncompressed maps of one colour shrink a thousandfold, but are small
_ADVICE = "unpack it yourself, and pass the folder"


def _unpack(reading: Reading, archive: zipfile.ZipFile, folder: Path) -> None:
    members = [each for each in archive.infolist() if not each.filename.endswith(("/", "\\"))]
    most = min(max(_MOST_EXPANSION * reading.path.stat().st_size, _SMALL), _MOST_BYTES)
    if len(members) > _MOST_FILES or sum(each.file_size for each in members) > most:
        message = f"it unpacks to more than {_MOST_FILES} files or {most >> 20} MB"
        raise reading.error(message, _ADVICE, "limit-exceeded")
    # zipfile holds the other methods to no size.
    if any(each.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for each in members):
        raise reading.error("it is compressed by a method other than Deflate", _ADVICE)
    if any(each.filename.lower().endswith(SUFFIX) for each in members):
        raise reading.error("it holds material files, which are not read from an archive", _ADVICE)
    for member in members:
        steps = [step for step in member.filename.replace("\\", "/").split("/") if step not in ("", ".")]
        if ".." in steps:
            reading.note("unused-file", f'"{member.filename}" leads out of the archive, and is passed over')
        elif steps and steps[0] != "__MACOSX":
            target = folder.joinpath(*steps)
            target.parent.mkdir(parents=True, exist_ok=True)
            with archive.open(member) as packed, target.open("wb") as file:
                shutil.copyfileobj(packed, file)


@contextlib.contextmanager
def unpacked(reading: Reading) -> Iterator[Path]:
    """The folder is named as the archive is, since a set whose files have no name takes its folder's."""
    reading.contents(most=_MOST_BYTES, first=64)
    with tempfile.TemporaryDirectory(prefix="horsemat-") as scratch:
        folder = Path(scratch, reading.path.stem.strip(".") or "archive")
        try:
            folder.mkdir()
            with zipfile.ZipFile(reading.path) as archive:
                _unpack(reading, archive, folder)
        except (OSError, EOFError, ValueError, RuntimeError, zipfile.BadZipFile, zlib.error) as error:
            cause = (
                "it needs a password"
                if "password" in str(error)
                else getattr(error, "strerror", None) or error
            )
            raise reading.error(f"cannot unpack it: {cause}") from None
        yield folder
