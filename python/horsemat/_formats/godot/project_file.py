"""The names of a Godot project's files. Every batch command imports this module, so it must stay light."""

import re

PROJECT_FILE = "project.godot"
"""This file marks the folder that res:// paths start from."""
IMPORT_SUFFIX = ".import"
"""An asset's import settings are in a file with the asset's name and this suffix."""

BINARY_SUFFIXES = (".material", ".res", ".scn")
BINARY_SIGNATURES = (b"RSRC", b"RSCC")
"""A binary resource starts with one of these. The second marks a compressed one."""
BINARY_ADVICE = "in the Godot editor, save it as text: .tres for a resource, or .tscn for a scene"

_SETTING = re.compile(r"(?m)^([\w/]+)[ \t]*=[ \t]*([^\r\n]*)")


def find_import_settings(text: str) -> dict[str, slice]:
    """Return the span of each setting's value in the text of a .import file."""
    return {
        line[1]: slice(line.start(2), line.start(2) + len(line[2].rstrip()))
        for line in _SETTING.finditer(text)
    }
