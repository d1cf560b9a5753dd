"""Managing a gallery's image files: protecting the sources, and removing images that the page no longer shows."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Container, Iterable
from pathlib import Path

from horsemat._base.errors import InputError
from horsemat._base.signature import read_signature
from horsemat._tools.thumbnails.record import RECORD_FILE

SUFFIX = ".webp"


def require_no_source(images: Iterable[Path], sources: Container[str]) -> None:
    """Raise InputError if writing one of these images would overwrite a source. `sources` holds real paths."""
    for path in images:
        if os.path.lexists(path) and os.path.realpath(path) in sources:
            raise InputError(f"{path} is one of the sources, and is never overwritten; choose another output")


def remove_unused(folder: Path, used: Container[Path], sources: Container[str]) -> tuple[Path, ...]:
    """Remove the images that horsemat signed and that are not in `used`, and any folders left empty.

    Symbolic links and sources are never removed.
    """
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
        with contextlib.suppress(OSError):  # the folder is not empty
            parent.rmdir()
    return tuple(sorted(removed))
