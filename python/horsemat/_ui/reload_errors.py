"""Filtering the errors of a hot reload before they are shown."""

from __future__ import annotations

from horsemat._base.diagnostic import Diagnostic
from horsemat._base.errors import InputError
from horsemat._model.image import Image
from horsemat._model.watcher import Reloaded


def _is_image_readable_now(error: Diagnostic) -> bool:
    if error.code != "unreadable-image":
        return False
    try:
        Image.open(error.file)
    except InputError:
        return False
    return True


def standing_errors(reloaded: Reloaded) -> str:
    """Format the errors of a reload, leaving out images that failed only because they were still being written."""
    return "\n".join(
        str(each) for each in reloaded.errors if not (each.file and _is_image_readable_now(each))
    )
