"""Finding the images that nothing uses."""

from __future__ import annotations

import os
from collections.abc import Iterator
from pathlib import Path

from horsemat._base.diagnostic import Diagnostic
from horsemat._base.files import is_folder
from horsemat._report.catalog import diagnostic
from horsemat._sources.arguments import paths_of
from horsemat._sources.discovery import Discovery


def find_unused(found: Discovery) -> Iterator[Diagnostic]:
    """Report the images that no material uses.

    In a library, they are reported only if all of its materials are being checked. Outside a library, an image that
    belongs to a texture set counts as used.
    """
    sources = set(map(os.path.realpath, paths_of(found.sources)))
    roots = {Path(os.path.realpath(root)) for root in {entry.root for entry in found.entries}}
    whole_roots = [root for root in roots if any(map(root.is_relative_to, sources))]
    yield from found.undecodable_images()
    for folder in found.image_folders:
        is_in_whole_root = any(map(Path(os.path.realpath(folder.path)).is_relative_to, whole_roots))
        for file in folder.files:
            if str(file) in found.used:
                continue
            shown_path = (
                folder.source.path / folder.key / file.name
                if is_folder(folder.source.path)
                else folder.source.path
            )
            is_in_set = str(file) in found.used_by_sets
            if is_in_whole_root and is_in_set:
                hint = "it is read as part of a texture set; convert that, or remove it"
                yield diagnostic("unused-texture", shown_path, "no material file uses this image", hint)
            elif is_in_whole_root:
                yield diagnostic("unused-texture", shown_path, "no material uses this image")
            elif not is_in_set and not folder.is_in_library:
                yield diagnostic("unused-file", shown_path, "no material uses it")
