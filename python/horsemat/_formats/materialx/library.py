"""MaterialX's standard library of node definitions."""

from __future__ import annotations

import functools
import re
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
    """Tell whether MaterialX's standard library has a file of this name. Including one needs no copy of it."""
    return any(Path(each).name == name for each in _definitions().getReferencedSourceUris())


def new_document() -> Any:
    """Make an empty document that knows the standard nodes."""
    document = require_extra("MaterialX").createDocument()
    document.setDataLibrary(_definitions())
    return document


def is_standard_definition(definition: Any) -> bool:
    """Tell whether a node definition is in the standard library. A document's copy of such a definition counts too."""
    return bool(_definitions().getChild(definition.getName()))


def standard_source(name: str) -> str | None:
    """Find a GLSL file of the standard library, by any trailing part of its path."""
    tail = "/" + re.sub(r"^(.*\.\./|\./)", "", name.replace("\\", "/"))
    if tail.endswith("/$fileTransformUv"):
        return "libraries/stdlib/genglsl/lib/$fileTransformUv"
    return next((each for each in _standard_sources() if f"/{each}".endswith(tail)), None)


@functools.cache
def _standard_sources() -> list[str]:
    top = Path(require_extra("MaterialX").getDefaultDataSearchPath().find("libraries").asString())
    return sorted(each.relative_to(top.parent).as_posix() for each in top.glob("*/genglsl/**/*.glsl"))
