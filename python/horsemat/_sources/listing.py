"""Listing all the materials of some sources at once, for callers that need random access."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from horsemat._base.diagnostic import Diagnostic, sort_diagnostics
from horsemat._base.errors import InputError, input_error
from horsemat._base.files import is_folder

from .discovery import PathSource, Source, discover
from .entries import Entry, FileEntry, ObjectEntry


class Listing(NamedTuple):
    entries: list[Entry]
    """The material files first, by key, and then the imported materials, in the order of their sources."""
    diagnostics: tuple[Diagnostic, ...]
    is_one_file: bool
    """Whether the source is one file or one Material, and not a folder or a list."""
    referred: frozenset[str]
    """The imported documents, and all the files that materials refer to."""

    def short_key(self, entry: Entry) -> str:
        """Return an entry's key within its source. If the source is one file, that file's name is left out."""
        is_inside_file = (
            self.is_one_file and not isinstance(entry, FileEntry | ObjectEntry) and "/" in entry.key
        )
        return entry.key.partition("/")[2] if is_inside_file else entry.key

    def source_files(self) -> set[str]:
        """Return the real path of every file that the materials are made from."""
        files = {*self.referred, *(entry.file for entry in self.entries)}
        for entry in self.entries:
            if isinstance(entry, FileEntry | ObjectEntry):
                with contextlib.suppress(InputError):
                    material = entry.resolve()
                    layers = (layer for each in material.textures for layer in each.layers)
                    files.update(str(layer) for layer in layers if isinstance(layer, os.PathLike))
                    files.update(material.ancestors, map(str, material.shader.files))
        return set(map(os.path.realpath, files))


def list_materials(sources: Sequence[Source], output: Path | None = None) -> Listing:
    """Discover and import everything, in this process. Raises InputError if there are no materials.

    `output` is a folder to skip if it lies inside a source.
    """
    found = discover(sources, output=output)
    entries = list(found.entries)
    diagnostics = list(found.diagnostics)
    if found.documents or found.image_folders:
        from .confine import confine_imports
        from .importer import Importer

        confine_imports(found)
        for outcome in Importer(lambda entry: entry).walk(found, None):
            entries += outcome.results
            diagnostics += outcome.diagnostics
    diagnostics += found.unused_images()
    if not entries:
        raise input_error(sort_diagnostics(diagnostics))
    is_one_folder = isinstance(sources[0], PathSource) and is_folder(sources[0].path)
    referred = frozenset([*found.used, *found.used_by_sets, *(str(job.path) for job in found.documents)])
    return Listing(entries, sort_diagnostics(diagnostics), len(sources) == 1 and not is_one_folder, referred)
