"""The layout of a Unity project."""

from __future__ import annotations

import os
from pathlib import Path

from horsemat._base.files import folders_above

_MARKER = "ProjectSettings/ProjectVersion.txt"
_ASSET_FOLDERS = ("Assets", "Packages")

GENERATED_FOLDERS = ("Library", "Temp", "Logs", "obj")
"""The editor makes these in a project's root."""


def is_project(folder: str) -> bool:
    return os.path.isfile(f"{folder}/{_MARKER}")  # noqa: PTH113 (never raises)


def asset_folders_around(folder: str) -> list[str]:
    """List the folders of assets of the project that an absolute path is an asset of, if it is one."""
    for each in (folder, *folders_above(folder)):
        root, name = os.path.split(each)
        if name in _ASSET_FOLDERS and is_project(root):
            return [str(Path(root, own)) for own in _ASSET_FOLDERS]
    return []


def without_generated(paths: list[str]) -> list[str]:
    """Drop what the editor generates from a folder's relative paths. It has the materials of every package."""
    roots = [each.removesuffix(_MARKER) for each in paths if f"/{each}".endswith(f"/{_MARKER}")]
    generated = tuple(f"{root}{name}/" for root in roots for name in GENERATED_FOLDERS)
    return [each for each in paths if not each.startswith(generated)] if generated else paths
