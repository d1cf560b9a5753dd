"""The record of which source each thumbnail in a folder came from.

It is a separate file, so that a thumbnail's bytes do not depend on where its source is. Deleting it is harmless: the
next run records every thumbnail that it renders or finds up to date.
"""

from __future__ import annotations

import hashlib
import json
import os
from pathlib import Path
from typing import NamedTuple

from horsemat._base.files import is_inside, relative_path, write_atomically
from horsemat._tools.common import read_json

RECORD_FILE = ".horsemat/thumbnails.json"
IN_MEMORY = "memory"
"""The source ID of an in-memory Material. It matches no source of a later run, so nothing is pruned for it."""

_VERSION = 1


class Origin(NamedTuple):
    """Where a thumbnail or a sheet came from."""

    keys: list[str]
    """The keys of the materials that it shows."""
    sources: list[str]
    is_sheet: bool


def source_id(source: Path, folder: str, as_models: bool) -> str:
    """Identify a source by a hash of its path relative to the output folder, so that both can be moved together."""
    path = relative_path(os.path.realpath(source), os.path.realpath(folder))
    return hashlib.blake2b(os.fsencode(path) + b"\0model" * as_models, digest_size=8).hexdigest()


def read_record(folder: str) -> dict[str, Origin] | None:
    """Return the origin of each file. A missing or damaged record is empty, and a newer version gives None."""
    try:
        record = read_json(Path(folder, RECORD_FILE))
        if record["version"] > _VERSION:
            return None
        return {
            name: Origin(list(map(str, each["keys"])), list(map(str, each["sources"])), each["is_sheet"])
            for name, each in record["files"].items()
            if "\0" not in name and is_inside(Path(folder, name), folder)
        }
    except (OSError, ValueError, LookupError, TypeError, AttributeError):
        return {}


def write_record(folder: str, origins: dict[str, Origin]) -> None:
    record = {"version": _VERSION, "files": {name: origins[name]._asdict() for name in sorted(origins)}}
    write_atomically(Path(folder, RECORD_FILE), f"{json.dumps(record)}\n".encode())
