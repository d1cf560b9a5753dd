"""The folder of a gallery's pictures: keeping sources out of harm's way, and removing what the page no longer shows."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Container, Iterable
from pathlib import Path

from horsemat._base.errors import InputError
from horsemat._base.signature import read_signature
from horsemat._tools.thumbnails.record import RECORD_FILE

SUFFIX = ".webp"


def require_no_source(pictures: Iterable[Path], sources: Container[str]) -> None:
    """Raise InputError if drawing one of these pictures would overwrite a source, which is given by its real path."""
    for path in pictures:
        if os.path.lexists(path) and os.path.realpath(path) in sources:
            raise InputError(f"{path} is one of the sources, and is never overwritten; choose another output")


def remove_unused(folder: Path, used: Container[Path], sources: Container[str]) -> tuple[Path, ...]:
    """Remove the signed pictures that are not `used`, and the folders that this empties. Links are left alone."""
    # The page is the gallery's record. The record of the thumbnails would go on listing removed materials.
    with contextlib.suppress(OSError):
        (folder / RECORD_FILE).unlink()
        (folder / RECORD_FILE).parent.rmdir()
    removed = []
    for here, _, names in os.walk(folder):
        for name in names:
            path = Path(here, name)
            if not name.endswith(SUFFIX) or path in used or path.is_symlink():
                continue
            if read_signature(str(path)) is not None and os.path.realpath(path) not in sources:
                try:
                    path.unlink(missing_ok=True)
                except OSError as error:
                    raise InputError(f"cannot remove {path}: {error.strerror}") from None
                removed.append(path)
    above = {parent for path in removed for parent in path.parents if parent.is_relative_to(folder)}
    for parent in sorted(above, reverse=True):
        with contextlib.suppress(OSError):  # it still holds something
            parent.rmdir()
    return tuple(sorted(removed))
