"""Preventing thumbnails from overwriting source files.

The full set of source files is known only after every document is read, and the workers read them as they render. So
the first pass defers each material whose thumbnail would replace a possible source. A second pass renders those, with
a list of the files that it must not replace.
"""

from __future__ import annotations

import os
from dataclasses import dataclass

from horsemat._base.signature import read_signature
from horsemat._model.boundary import Boundary
from horsemat._sources.discovery import Discovery, PathSource
from horsemat._sources.entries import ObjectEntry
from horsemat._tools.source_files import FileId, file_ids, files_of_entries

from .specs import ThumbnailSpec


@dataclass(frozen=True)
class OverwriteGuard:
    boundaries: tuple[Boundary, ...] = ()
    unbounded: frozenset[FileId] = frozenset()
    """Source files that may be outside the boundaries: the environment, the shape, and in-memory Materials' files."""
    second_pass: frozenset[str] | None = None
    """The keys of the materials that were deferred, or None in the first pass."""
    refused: frozenset[str] = frozenset()
    """The files in the output folder that are sources, as relative paths."""

    @classmethod
    def around(cls, found: Discovery, specs: list[ThumbnailSpec]) -> OverwriteGuard:
        paths = [each for each in found.sources if isinstance(each, PathSource)]
        objects = [each for each in found.sources if isinstance(each, ObjectEntry)]
        objects += (ObjectEntry.of(*edit) for each in paths for edit in each.edits.items())
        files = [*files_of_entries(objects), *(file for spec in specs for file in spec.files)]
        boundaries = {each.options.boundary for each in paths if each.options.boundary}
        return cls(tuple(boundaries), frozenset(file_ids(files)))

    def wants(self, key: str) -> bool:
        """Tell whether a material is rendered in this pass."""
        return self.second_pass is None or key in self.second_pass

    def must_defer(self, path: str) -> bool:
        """Tell whether a file that a thumbnail would replace may be a source."""
        if self.second_pass is not None:
            return False
        try:
            info = os.stat(path)  # noqa: PTH116 (called for each file)
        except OSError:
            return False
        return (
            info.st_nlink > 1
            or (info.st_dev, info.st_ino) in self.unbounded
            or read_signature(path) is None
            or any(each.allows(path) for each in self.boundaries)
        )
