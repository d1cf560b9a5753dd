"""Building the boundary of what sources may read. It depends only on the arguments, never on a source's contents."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from horsemat._base.files import StrPath, folders_above, is_folder
from horsemat._formats.file_search import TEXTURE_FOLDERS, names_like
from horsemat._formats.godot.project_file import PROJECT_FILE
from horsemat._formats.unity.project import asset_folders_around
from horsemat._model.boundary import Boundary
from horsemat._model.definition import PRESETS_FOLDER
from horsemat._model.load_options import LoadOptions, allowed_paths

from .discovery import Discovery, PathSource, Source

_ROOT_MARKERS = ("horsemat.toml", PROJECT_FILE)


def _nearest_folder_with(folder: str, marker: str) -> str | None:
    candidates = (folder, *folders_above(folder))
    return next((each for each in candidates if os.path.isfile(Path(each, marker))), None)  # noqa: PTH113 (never raises)


def _texture_folders_beside(folder: Path) -> Iterator[Path]:
    """List the usual texture folders beside a folder. Links are not resolved, so they cannot widen the boundary."""
    outer = folder.parent
    yield from (outer / each for name in TEXTURE_FOLDERS for each in names_like(outer, name))
    for materials in (outer / each for each in names_like(outer, "materials")):
        yield from (materials / each for each in names_like(materials, "textures"))


def _shared_folders_of_library(folder: str) -> list[Path]:
    """List where the converted library around a folder keeps its shaders and textures. Links are not resolved."""
    way_up = [Path(each) for each in (folder, *folders_above(folder))]
    for count, root in enumerate(way_up, 1):
        if is_folder(root / ".horsemat/converted"):
            return [root / "shaders", *(each / "textures" for each in way_up[:count])]
    return []


def project_folders(folder: str) -> Iterator[str]:
    """Yield the folders of the library, Godot project or Unity project that contains a folder."""
    yield from filter(None, (_nearest_folder_with(folder, marker) for marker in _ROOT_MARKERS))
    yield from map(str, _shared_folders_of_library(folder))
    yield from asset_folders_around(folder)


def boundary_around(sources: Iterable[LoadOptions], allow: StrPath | Iterable[StrPath] = ()) -> Boundary:
    """Make a boundary that contains each source's folder, root and include paths, and the paths in `allow`."""
    given = set(allowed_paths(allow))
    folders = {os.path.realpath(PRESETS_FOLDER)}  # a saved copy of a preset refers to textures there
    file_folders = set()
    folders_without_root = set()
    for each in sources:
        assert each.path
        given.update(filter(None, (each.path, each.root, *each.include_paths, *each.allow)))
        is_file = not is_folder(each.path)
        folder = os.path.realpath(each.path.parent if is_file else each.path)
        folders.add(folder)
        if is_file:
            file_folders.add(folder)
        if not each.root:
            folders_without_root.add(folder)
    for folder in file_folders:
        folders.update(map(str, _texture_folders_beside(Path(folder))))
    for folder in folders_without_root:
        folders.update(project_folders(folder))
    inner = Boundary(folders)
    return Boundary([*folders, *(os.path.realpath(path) for path in given if not inner.allows(path))], given)


def confine(sources: Sequence[Source], allow: StrPath | Iterable[StrPath]) -> list[Source]:
    """Give the file and folder sources one shared boundary that contains them all."""
    return confine_to(
        sources, boundary_around((each.options for each in sources if isinstance(each, PathSource)), allow)
    )


def confine_to(sources: Sequence[Source], boundary: Boundary) -> list[Source]:
    """Give the file and folder sources a boundary. A source that already has one keeps it."""
    return [
        replace(each, options=replace(each.options, boundary=boundary))
        if isinstance(each, PathSource) and not each.options.boundary
        else each
        for each in sources
    ]


def confine_imports(found: Discovery) -> None:
    """Give a boundary to the documents and images of each source that has none.

    Files in other formats are usually downloads. The source's material files, which are loaded by now, stay free to
    name any file, as `Material.save` may have written them.
    """
    confined = {
        each.options: replace(each, options=replace(each.options, boundary=boundary_around([each.options])))
        for each in found.sources
        if isinstance(each, PathSource) and not each.options.boundary
    }
    found.documents = [
        job._replace(source=confined.get(job.source.options, job.source)) for job in found.documents
    ]
    for folder in found.image_folders:
        folder.source = confined.get(folder.source.options, folder.source)
