"""Finding the MTL files of an OBJ file."""

from __future__ import annotations

import re
from pathlib import Path

from horsemat._formats.import_context import ImportContext


def library_names(text: str) -> dict[str, int]:
    """List the MTL files that an OBJ file names, with their offsets. A line may have several, or one with spaces."""
    names: dict[str, int] = {}
    for found in re.finditer(r"(?m)(?:^|\r)[ \t]*mtllib[ \t]+([^\r\n]+)", text):
        for name in re.split(r"(?i)(?<=\.mtl)\s+", re.sub(r'"|\s#.*', "", found[1]).strip()):
            names.setdefault(name, found.start(1))
    return names


def renamed_library(context: ImportContext, text: str) -> tuple[str, Path] | None:
    """Find the MTL file with the OBJ file's own name, if that stands in for a library that is not there.

    The name that it stands in for comes with it, and is empty if the OBJ file uses materials but names no library.
    """
    found = {name: context.search(name) for name in library_names(text)}
    lost = [name for name, path in found.items() if not path]
    if not lost and (found or "usemtl" not in text):
        return None
    own = context.search(f"{context.path.stem}.mtl")
    if not own or own.parent != context.path.parent or own in found.values() or not context.may_read(own):
        return None
    context.find(own.name)
    return (lost[0] if lost else ""), own


def find_libraries(context: ImportContext, text: str) -> list[Path]:
    """Find the MTL files of the OBJ file that is being read."""
    lost, own = renamed_library(context, text) or (None, None)
    paths = []
    if own:
        subject = f'"{lost}"' if lost else "its material library"
        context.note("path-guessed", f'{subject} is taken to be "{own.name}"')
        paths.append(own)
    for name in library_names(text):
        if path := context.find(name):
            paths.append(path)
        elif name != lost:
            context.note("missing-source", f'cannot find the material library "{name}"')
    return list(dict.fromkeys(paths))
