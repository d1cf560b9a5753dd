"""Drawing the boundary of a batch command. It comes from the command's arguments, and never from inside a source."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from horsemat._base.errors import UsageError
from horsemat._base.files import StrPath, as_list, as_path, folders_above, is_folder
from horsemat._formats.file_search import TEXTURE_FOLDERS, names_like
from horsemat._formats.godot.project_file import PROJECT_FILE
from horsemat._formats.unity.project import asset_folders_around
from horsemat._model.boundary import Boundary
from horsemat._model.definition import PRESETS_FOLDER
from horsemat._model.load_options import LoadOptions

from .discovery import PathSource, Source

_ROOT_MARKER = "horsemat.toml"


def _marked_root(folder: str, marker: str = _ROOT_MARKER) -> str | None:
    candidates = (folder, *folders_above(folder))
    return next((each for each in candidates if os.path.isfile(Path(each, marker))), None)  # noqa: PTH113 (never raises)


def _texture_folders_beside(folder: Path) -> Iterator[Path]:
    """List them without resolving them, so that one which is a link leads nowhere new."""
    outer = folder.parent
    yield from (outer / each for name in TEXTURE_FOLDERS for each in names_like(outer, name))
    for materials in (outer / each for each in names_like(outer, "materials")):
        yield from (materials / each for each in names_like(materials, "textures"))


def _shaders_of_library(folder: str) -> Path | None:
    """Find where `convert` put the shaders of the library that a folder is in. A link there leads nowhere new."""
    roots = (Path(each) for each in (folder, *folders_above(folder)))
    return next((each / "shaders" for each in roots if is_folder(each / ".horsemat/converted")), None)


def boundary_around(sources: Iterable[LoadOptions], allow: StrPath | Iterable[StrPath]) -> Boundary:
    """Enclose each source's path, its root and its include paths, and whatever is allowed besides."""
    given = set(map(as_path, as_list(allow)))
    for path in given:
        if not os.path.exists(path):  # noqa: PTH110 (never raises)
            raise UsageError(f"cannot allow {path}: there is no such folder")
    folders = {
        os.path.realpath(PRESETS_FOLDER)
    }  # a saved copy of a bundled material names its textures there
    of_files, unrooted = set(), set()
    for each in sources:
        assert each.path
        given.update(filter(None, (each.path, each.root, *each.include_paths)))
        is_file = not is_folder(each.path)
        folder = os.path.realpath(each.path.parent if is_file else each.path)
        folders.add(folder)
        if is_file:
            of_files.add(folder)
        if not each.root:
            unrooted.add(folder)
    folders.update(str(beside) for each in of_files for beside in _texture_folders_beside(Path(each)))
    folders.update(filter(None, map(_marked_root, unrooted)))
    folders.update(filter(None, (_marked_root(each, PROJECT_FILE) for each in unrooted)))
    folders.update(map(str, filter(None, map(_shaders_of_library, unrooted))))
    folders.update(assets for each in unrooted for assets in asset_folders_around(each))
    inner = Boundary(folders)
    return Boundary([*folders, *(os.path.realpath(path) for path in given if not inner.allows(path))], given)


def confine(sources: Sequence[Source], allow: StrPath | Iterable[StrPath]) -> list[Source]:
    """Put the files and folders among some sources inside one boundary around them all."""
    return confine_to(
        sources, boundary_around((each.options for each in sources if isinstance(each, PathSource)), allow)
    )


def confine_to(sources: Sequence[Source], boundary: Boundary) -> list[Source]:
    """Give the files and folders among some sources a boundary. Those that already have one keep it."""
    return [
        replace(each, options=replace(each.options, boundary=boundary))
        if isinstance(each, PathSource) and not each.options.boundary
        else each
        for each in sources
    ]
