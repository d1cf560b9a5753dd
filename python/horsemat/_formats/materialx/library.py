"""MaterialX's own node definitions."""

from __future__ import annotations

import functools
from pathlib import Path
from typing import Any

from horsemat._base.extras import require_extra


@functools.cache
def _definitions() -> Any:
    mx = require_extra("MaterialX")
    library = mx.createDocument()
    mx.loadLibraries(mx.getDefaultDataLibraryFolders(), mx.getDefaultDataSearchPath(), library)
    return library


def is_standard_file(name: str) -> bool:
    """Tell whether a file of this name is among MaterialX's own libraries, which every program has."""
    return any(Path(each).name == name for each in _definitions().getReferencedSourceUris())


def new_document() -> Any:
    """Make an empty document that knows the standard nodes."""
    document = require_extra("MaterialX").createDocument()
    document.setDataLibrary(_definitions())
    return document
