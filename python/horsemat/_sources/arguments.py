"""Reading the `sources` argument that every batch function takes."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import TypeAlias

from horsemat._base.errors import UsageError
from horsemat._base.files import StrPath, as_path
from horsemat._formats.filenames import UniqueNames, safe_filename
from horsemat._model.load_options import LoadOptions
from horsemat._model.material import Material

from .discovery import PathSource, Source
from .entries import ObjectEntry
from .library import Library, source_of
from .load import as_material

_OneSource: TypeAlias = StrPath | Material | Mapping[str, Material] | Source

Sources: TypeAlias = _OneSource | Iterable[_OneSource]
"""A file, a folder, a Material, a Library or any other mapping from keys to Materials; or a list of those."""


def as_sources(given: Sources, options: LoadOptions) -> list[Source]:
    """Check the argument, and return it as a list of sources. `options` apply to paths; a Library keeps its own.

    A Material's key is its name, or its key in a mapping. Keys are made safe to use as file names.
    """
    listed = [given] if isinstance(given, str | os.PathLike | Mapping) else given
    if not isinstance(listed, Iterable):
        raise UsageError(f"expected one or more files, folders or materials, not {given!r}")
    sources: list[Source] = []
    keys = UniqueNames()
    for each in listed:
        if isinstance(each, Library | PathSource):
            own = source_of(each) if isinstance(each, Library) else each
            sources.append(
                replace(own, options=own.options.lenient()) if options.missing_texture == "magenta" else own
            )
        elif isinstance(each, ObjectEntry):
            sources.append(each)
        elif isinstance(each, Material):
            sources.append(ObjectEntry.of(keys.claim(safe_filename(each.name)), each))
        elif isinstance(each, Mapping):
            for key, material in each.items():
                safe_key = "/".join(map(safe_filename, str(key).split("/")))
                sources.append(ObjectEntry.of(keys.claim(safe_key), as_material(material)))
        else:
            sources.append(PathSource(options.at(as_path(each))))
    if not sources:
        raise UsageError(f"expected one or more files, folders or materials, not {given!r}")
    return sources


def paths_of(sources: Iterable[Source]) -> list[Path]:
    """List the files and folders among some sources."""
    return [each.path for each in sources if isinstance(each, PathSource)]
