"""Finding the file and the line of a layer's opinion, for messages."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from horsemat._base.errors import InputError
from horsemat._base.extras import require_extra
from horsemat._formats.import_context import MAX_BINARY_SIZE, ImportContext
from horsemat._report.codes import Code

from .outline import Outline
from .prims import authored_spec


def file_of(layer: Any, context: ImportContext) -> Path:
    """Return the file that holds a layer, which may be a package."""
    file = require_extra("pxr.Ar").SplitPackageRelativePathOuter(layer.realPath)[0]
    return Path(file) if file else context.path


def read_outline(path: Path, context: ImportContext) -> Outline:
    """Read the positions in a text layer. A binary layer or a package gives an empty outline."""
    is_text = context.contents(path, MAX_BINARY_SIZE, first=5) == b"#usda"
    return Outline(context.text(context.contents(path, MAX_BINARY_SIZE)) if is_text else "")


def error_at(
    context: ImportContext, prim: Any, attribute: str, message: str, code: Code = "invalid-source"
) -> InputError:
    """Make an exception about a prim, located at the strongest opinion of an attribute, or else of the prim."""
    given = prim.GetProperty(attribute) if attribute else None
    specs = given.GetPropertyStack(require_extra("pxr.Usd").TimeCode.EarliestTime()) if given else []
    spec = specs[0] if specs else authored_spec(prim)
    path = file_of(spec.layer, context)
    place = read_outline(path, context).place(
        str(spec.path), str(spec.path.GetPrimOrPrimVariantSelectionPath())
    )
    place["pointer"] = str(spec.path)
    with context.inside(path):
        return context.error(f'"{prim.GetName()}": {message}', None, code, **place)
