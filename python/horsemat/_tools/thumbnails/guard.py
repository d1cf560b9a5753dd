"""Keeping thumbnails off the sources.

Which files are sources is known only once every document is read, and that happens on the workers, between
thumbnails. So the first pass defers each material that would replace a file which may be a source. A second pass
draws those, and is told which files to refuse.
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
    """The sources that may lie outside the boundaries: the options' files, and those of Materials in memory."""
    second_pass: frozenset[str] | None = None
    """The keys that were deferred. None in the first pass."""
    refused: frozenset[str] = frozenset()
    """The names under the output folder that are sources."""

    @classmethod
    def around(cls, found: Discovery, specs: list[ThumbnailSpec]) -> OverwriteGuard:
        paths = [each for each in found.sources if isinstance(each, PathSource)]
        objects = [each for each in found.sources if isinstance(each, ObjectEntry)]
        objects += (ObjectEntry.of(*edit) for each in paths for edit in each.edits.items())
        files = [*files_of_entries(objects), *(file for spec in specs for file in spec.files)]
        boundaries = {each.options.boundary for each in paths if each.options.boundary}
        return cls(tuple(boundaries), frozenset(file_ids(files)))

    def wants(self, key: str) -> bool:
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
