"""The errors of a hot reload that are worth showing."""

from __future__ import annotations

from horsemat._base.diagnostic import Diagnostic
from horsemat._base.errors import InputError
from horsemat._model.image import Image
from horsemat._model.watcher import Reloaded


def _is_fixed(error: Diagnostic) -> bool:
    if error.code != "unreadable-image":
        return False
    try:
        Image.open(error.file)
    except InputError:
        return False
    return True


def standing_errors(news: Reloaded) -> str:
    """List a reload's errors, but for those of an image that was only caught while it was being written."""
    return "\n".join(str(each) for each in news.errors if not (each.file and _is_fixed(each)))
