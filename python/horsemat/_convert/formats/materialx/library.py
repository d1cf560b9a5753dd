"""MaterialX's own node definitions."""

from __future__ import annotations

import functools
from typing import Any

from ...extras import require


@functools.cache
def _definitions() -> Any:
    mx = require("MaterialX")
    library = mx.createDocument()
    mx.loadLibraries(mx.getDefaultDataLibraryFolders(), mx.getDefaultDataSearchPath(), library)
    return library


def new_document() -> Any:
    document = require("MaterialX").createDocument()
    document.setDataLibrary(_definitions())
    return document
