"""Locating the import settings in a .meta file's text, so that one can be changed without rewriting the rest."""

from __future__ import annotations

import re

_LINE = re.compile(r"(?m)^([ -]*)(\w+):[ \t]*([^\r\n]*)")

# The editor changes these by itself. The maxTextureSize that takes effect is the one under platformSettings.
_EDITOR_MANAGED = ("guid", "fileFormatVersion", "serializedVersion", "TextureImporter.maxTextureSize")


def find_settings(text: str) -> dict[str, slice]:
    """Return the span of each value by its dotted path. In a list, such as the platforms, the first item is used."""
    found: dict[str, slice] = {}
    parents: list[tuple[int, str]] = []
    for line in _LINE.finditer(text):
        depth, key, value = len(line[1]), line[2], line[3].rstrip()
        while parents and parents[-1][0] >= depth:
            parents.pop()
        path = ".".join([*(name for _, name in parents[-3:]), key])
        if key not in _EDITOR_MANAGED and path not in _EDITOR_MANAGED:
            found.setdefault(path, slice(line.start(3), line.start(3) + len(value)))
        parents.append((depth, key))
    return found
