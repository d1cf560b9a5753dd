"""The widgets for Jupyter: the editor, and the library browser."""

from __future__ import annotations

import os
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from horsemat._base.errors import UsageError
from horsemat._base.files import StrPath, as_list, as_path
from horsemat._model.material import Material
from horsemat._sources.library import Library
from horsemat._sources.load import as_material

if TYPE_CHECKING:
    from .browser import Browser
    from .editor import Editor


def _require_widgets() -> None:
    try:
        import anywidget  # noqa: F401
    except ImportError:
        raise UsageError("this needs optional packages: pip install 'horsemat[notebook]'") from None


def edit(
    material: Material | StrPath,
    *,
    name: str | None = None,
    environments: Iterable[StrPath] = (),
    **options: Any,
) -> Editor:
    """Open an inspector in Jupyter, with a live preview. It changes the material in place, or a copy of an instance.

    A .mtlx file opens with its graph, and is saved as itself. `name` chooses among its materials, as a menu does too.
    `environments` are files to choose among. The other arguments are options of `render`. The widget has
    `material`, `undo()`, `redo()`, `save(path)` and `close()`.

    >>> hm.edit(hm.load("copper.material.json"), shape="shaderball")
    >>> hm.edit("marble.mtlx")
    """
    _require_widgets()
    from .editor import Editor
    from .graph_session import GraphSession
    from .session import EditSession

    if isinstance(material, str | os.PathLike) and as_path(material).suffix.lower() == ".mtlx":
        return Editor(GraphSession(as_path(material), name), as_list(environments), options)
    if name is not None:
        raise UsageError(
            "name chooses among the materials of a .mtlx file; for others, pass hm.Library(...)[name]"
        )
    return Editor(EditSession(as_material(material)), as_list(environments), options)


def browse(source: Library | StrPath, *, environments: Iterable[StrPath] = (), **options: Any) -> Browser:
    """Open a grid in Jupyter, to search by text, colour or likeness, or for near-duplicates.

    A click opens a material as `edit` does, with these arguments.

    >>> hm.browse("materials/")
    """
    _require_widgets()
    from .browser import Browser

    return Browser(source if isinstance(source, Library) else Library(source), as_list(environments), options)
