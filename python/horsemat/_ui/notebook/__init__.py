"""The widgets for Jupyter: the editor, and the library browser."""

from __future__ import annotations

import os
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from horsemat._base.errors import UsageError
from horsemat._base.files import StrPath, as_list, as_path
from horsemat._model.load_options import allowed_paths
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
    allow: StrPath | Iterable[StrPath] = (),
    environments: Iterable[StrPath] = (),
    **options: Any,
) -> Editor:
    """Open a material editor in Jupyter, with a live preview.

    The editor changes a `Material` in place, except that an instance is copied first. A `.mtlx` file opens with a
    diagram of its graph, and saving writes the changed values back into that file. It needs the `notebook` extra.

    Args:
        material: The material, or the path of a file that `load` can read.
        name: The material to open first, in a `.mtlx` file that has several. A menu offers the others.
        allow: Folders outside its own that a `.mtlx` file may refer to.
        environments: Environment image files to add to the preview's menu.
        **options: The options of `render` for the preview, including `backend` and `device`.

    Returns:
        The editor widget. Its `material` is the edited material, and it has the methods `undo()`, `redo()`,
        `save(path)` and `close()`.

    Raises:
        InputError: The file cannot be read, or has errors.
        UsageError: An argument is not valid, or the `notebook` extra is not installed.

    Example:
        ```python
        editor = hm.edit("copper.material.json", shape="shaderball")
        editor  # as the last line of a cell, this displays it
        ```
    """
    _require_widgets()
    from .editor import Editor
    from .graph_session import GraphSession
    from .session import EditSession

    if isinstance(material, str | os.PathLike) and as_path(material).suffix.lower() == ".mtlx":
        return Editor(
            GraphSession(as_path(material), name, allowed_paths(allow)), as_list(environments), options
        )
    if name is not None:
        raise UsageError(
            "name chooses among the materials of a .mtlx file; for others, pass hm.Library(...)[name]"
        )
    return Editor(EditSession(as_material(material)), as_list(environments), options)


def browse(source: Library | StrPath, *, environments: Iterable[StrPath] = (), **options: Any) -> Browser:
    """Open a searchable grid of a library's materials in Jupyter.

    The grid can be searched by text, sorted by colour or by similarity to one material, and filtered to
    near-duplicates. Clicking a material's name opens it in an editor, as `edit` does. It needs the `notebook` extra.

    Args:
        source: A `Library`, or the path of a folder or file to open as one.
        environments: Environment image files to add to the editor's menu.
        **options: The options of `render` for the editor's preview, including `backend` and `device`.

    Returns:
        The browser widget. Its `editor` is the open editor or None, and `close()` removes it.

    Raises:
        InputError: The source cannot be read.
        UsageError: An option is not valid, or the `notebook` extra is not installed.

    Example:
        ```python
        hm.browse("materials/")
        ```
    """
    _require_widgets()
    from .browser import Browser

    return Browser(source if isinstance(source, Library) else Library(source), as_list(environments), options)
