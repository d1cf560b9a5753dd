"""Where the import settings stand in the text of a .meta file, so that one can change and the rest stay as they are."""

from __future__ import annotations

import re

_LINE = re.compile(r"(?m)^([ -]*)(\w+):[ \t]*([^\r\n]*)")

# The editor changes these by itself. The size that counts is that of the platform's settings.
_EDITORS_OWN = ("guid", "fileFormatVersion", "serializedVersion", "TextureImporter.maxTextureSize")


def find_settings(text: str) -> dict[str, slice]:
    """Find each value by its dotted path. Of a list, such as the platforms, the first item counts."""
    found: dict[str, slice] = {}
    parents: list[tuple[int, str]] = []
    for line in _LINE.finditer(text):
        depth, key, value = len(line[1]), line[2], line[3].rstrip()
        while parents and parents[-1][0] >= depth:
            parents.pop()
        path = ".".join([*(name for _, name in parents[-3:]), key])
        if key not in _EDITORS_OWN and path not in _EDITORS_OWN:
            found.setdefault(path, slice(line.start(3), line.start(3) + len(value)))
        parents.append((depth, key))
    return found
