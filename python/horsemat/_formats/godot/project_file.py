"""What every batch command needs to know of a project's own files. It stands apart, to be quick to import."""

import re

PROJECT_FILE = "project.godot"
"""It lies in the folder that res:// paths start from."""
IMPORT_SUFFIX = ".import"
"""What the file of an asset's import settings adds to its name."""

BINARY_SUFFIXES = (".material", ".res", ".scn")
BINARY_SIGNATURES = (b"RSRC", b"RSCC")
"""A binary resource starts with one of these. The second marks a compressed one."""
BINARY_ADVICE = "in the Godot editor, save it as text: .tres for a resource, or .tscn for a scene"

_SETTING = re.compile(r"(?m)^([\w/]+)[ \t]*=[ \t]*([^\r\n]*)")


def find_import_settings(text: str) -> dict[str, slice]:
    """Find where each value stands in the text of a .import file."""
    return {
        line[1]: slice(line.start(2), line.start(2) + len(line[2].rstrip()))
        for line in _SETTING.finditer(text)
    }
