"""Finding the MTL files of an OBJ file."""

from __future__ import annotations

import re
from pathlib import Path

from horsemat._formats.import_context import ImportContext


def library_names(text: str) -> dict[str, int]:
    """List the MTL files that an OBJ file names, with their offsets. A line may name several, with spaces."""
    names: dict[str, int] = {}
    for found in re.finditer(r"(?m)(?:^|\r)[ \t]*mtllib[ \t]+([^\r\n]+)", text):
        for name in re.split(r"(?i)(?<=\.mtl)\s+", re.sub(r'"|\s#.*', "", found[1]).strip()):
            names.setdefault(name, found.start(1))
    return names


def renamed_library(context: ImportContext, text: str) -> tuple[str, Path] | None:
    """Find an MTL file with the OBJ file's own name, to use in place of a missing library.

    Return the missing library's name and that file. The name is empty if the OBJ file has materials but no mtllib.
    """
    found = {name: context.search(name) for name in library_names(text)}
    missing = [name for name, path in found.items() if not path]
    if not missing and (found or "usemtl" not in text):
        return None
    own = context.search(f"{context.path.stem}.mtl")
    if not own or own.parent != context.path.parent or own in found.values() or not context.may_read(own):
        return None
    context.find(own.name)
    return (missing[0] if missing else ""), own


def find_libraries(context: ImportContext, text: str) -> list[Path]:
    """Find the MTL files of the OBJ file that is being read."""
    missing, own = renamed_library(context, text) or (None, None)
    paths = []
    if own:
        subject = f'"{missing}"' if missing else "its material library"
        context.note("path-guessed", f'{subject} is taken to be "{own.name}"')
        paths.append(own)
    for name in library_names(text):
        if path := context.find(name):
            paths.append(path)
        elif name != missing:
            context.note("missing-source", f'cannot find the material library "{name}"')
    return list(dict.fromkeys(paths))
