"""Finding an asset by its GUID. A process reads the start of each .meta file once for all the materials of a run."""

from __future__ import annotations

import functools
import os
import time
from collections.abc import Iterable, Iterator
from pathlib import Path

from horsemat._base.errors import InputError
from horsemat._base.files import folders_above, suffix_of
from horsemat._base.image_files import IMAGE_SUFFIXES, UNDECODABLE_SUFFIXES
from horsemat._formats.import_context import MAX_BINARY_SIZE, ImportContext
from horsemat._model.boundary import Boundary

from .guids import HEAD_SIZE, META_SUFFIX, guid_in
from .project import GENERATED_FOLDERS, is_project

_INDEXED_SUFFIXES = {
    *IMAGE_SUFFIXES,
    *UNDECODABLE_SUFFIXES,
    *(".mat", ".shader", ".shadergraph", ".asset", ".rendertexture", ".cubemap", ".fbx"),
}
_RESCAN_PAUSE = 20  # in multiples of a scan's duration, which bounds the time spent looking for absent assets


def _meta_files(root: str) -> Iterator[str]:
    """List the .meta files that a material may need. Skip the folders that Unity ignores, and links to folders."""
    for here, folders, names in os.walk(root):
        folders[:] = [name for name in folders if not name.startswith(".") and not name.endswith("~")]
        if "ProjectSettings" in folders and is_project(here):
            folders[:] = [name for name in folders if name not in GENERATED_FOLDERS]
            if not os.path.islink(f"{here}/Library"):  # noqa: PTH114 (never raises)
                folders.append("Library/PackageCache")
        for name in names:
            if (
                name.lower().endswith(META_SUFFIX)
                and suffix_of(name[: -len(META_SUFFIX)]) in _INDEXED_SUFFIXES
            ):
                yield f"{here}/{name}"


def _guid_of(context: ImportContext, meta: str) -> str | None:
    if not context.may_read(meta):
        return None
    try:
        return guid_in(context.contents(Path(meta), MAX_BINARY_SIZE, first=HEAD_SIZE))
    except InputError:
        return None


def _nearest(context: ImportContext, metas: list[str]) -> str:
    """Choose the .meta file nearest to the source, where copies of a project or a pack share a GUID."""
    own = os.path.realpath(context.path) if len(metas) > 1 else metas[0]
    return min(metas, key=lambda each: (-len(os.path.commonpath([own, each])), each))


class _Index:
    """The .meta files under some folders, by GUID."""

    def __init__(self, roots: Iterable[str]) -> None:
        given = set(roots)
        self._roots = sorted(each for each in given if given.isdisjoint(folders_above(each)))
        self._metas: dict[str, list[str]] = {}
        self._fresh_until = -1.0

    def _scan(self, context: ImportContext) -> None:
        start = time.monotonic()
        metas: dict[str, list[str]] = {}
        for root in filter(context.may_read, self._roots):
            for meta in _meta_files(root):
                if guid := _guid_of(context, meta):
                    metas.setdefault(guid, []).append(meta)
        end = time.monotonic()
        self._metas, self._fresh_until = metas, end + (end - start) * _RESCAN_PAUSE

    def find(self, context: ImportContext, guid: str) -> list[str]:
        """List the .meta files that have a GUID. The index may be stale, so the nearest file is checked again."""
        known = self._metas.get(guid, [])
        if known and _guid_of(context, _nearest(context, known)) == guid:
            return known
        if known or time.monotonic() > self._fresh_until:
            self._scan(context)
        return self._metas.get(guid, [])


@functools.lru_cache(maxsize=4)
def _index_of(boundary: Boundary) -> _Index:
    return _Index(boundary.paths)


def find_asset(context: ImportContext, guid: str) -> Path | None:
    """Find the .meta file that has a GUID."""
    assert context.boundary
    metas = _index_of(context.boundary).find(context, guid)
    if not metas:
        return None
    meta = _nearest(context, metas)
    context.used.add(meta)
    return Path(meta)
