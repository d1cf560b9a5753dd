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
    """If an absolute path is inside a project's Assets or Packages folder, return both folders."""
    for each in (folder, *folders_above(folder)):
        root, name = os.path.split(each)
        if name in _ASSET_FOLDERS and is_project(root):
            return [str(Path(root, own)) for own in _ASSET_FOLDERS]
    return []


def without_generated(paths: list[str]) -> list[str]:
    """Remove the paths in the editor's generated folders, which hold the materials of every installed package."""
    roots = [each.removesuffix(_MARKER) for each in paths if f"/{each}".endswith(f"/{_MARKER}")]
    generated = tuple(f"{root}{name}/" for root in roots for name in GENERATED_FOLDERS)
    return [each for each in paths if not each.startswith(generated)] if generated else paths
