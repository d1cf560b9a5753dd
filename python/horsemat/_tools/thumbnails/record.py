"""The record of which source each thumbnail in a folder came from.

It is kept apart from the thumbnails, so that their bytes do not depend on where a source is. Losing it loses no work:
the next run records again each thumbnail that it draws or finds up to date.
"""

from __future__ import annotations

import hashlib
import json
import os
from pathlib import Path
from typing import NamedTuple

from horsemat._base.files import is_inside, relative_path, write_atomically

RECORD_FILE = ".horsemat/thumbnails.json"
IN_MEMORY = "memory"
"""Stands for the source of a Material in memory, which no later run can recognise."""

_VERSION = 1


class Origin(NamedTuple):
    """Where a thumbnail or a sheet came from."""

    keys: list[str]
    """Those of the materials that it shows."""
    sources: list[str]
    is_sheet: bool


def source_id(source: Path, folder: str, as_models: bool) -> str:
    """Name a source by a hash of its path from the output folder, so that the two can move together."""
    path = relative_path(os.path.realpath(source), os.path.realpath(folder))
    return hashlib.blake2b(os.fsencode(path) + b"\0model" * as_models, digest_size=8).hexdigest()


def read_record(folder: str) -> dict[str, Origin] | None:
    """Give each name's origin. A record that is absent or damaged is empty, and one of a later version is None."""
    try:
        record = json.loads(Path(folder, RECORD_FILE).read_bytes())
        if record["version"] > _VERSION:
            return None
        return {
            name: Origin(list(map(str, each["keys"])), list(map(str, each["sources"])), each["is_sheet"])
            for name, each in record["files"].items()
            if "\0" not in name and is_inside(Path(folder, name), folder)
        }
    except (OSError, ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return {}


def write_record(folder: str, origins: dict[str, Origin]) -> None:
    record = {"version": _VERSION, "files": {name: origins[name]._asdict() for name in sorted(origins)}}
    write_atomically(Path(folder, RECORD_FILE), f"{json.dumps(record)}\n".encode())
