"""The GUIDs by which Unity's assets refer to each other. An asset's own is in the .meta file beside it."""

from __future__ import annotations

import contextlib
import os
import re
from pathlib import Path

from horsemat._base.digests import digest_of

META_SUFFIX = ".meta"
HEAD_SIZE = 256
"""A .meta file has its GUID within this many bytes."""

_OWN_GUID = re.compile(rb"(?:^|[\r\n])guid:[ \t]*['\"]?([0-9a-fA-F]{32})\b")
# A .meta file's own GUID starts a line, and is no reference. A Shader Graph has its references in quoted JSON.
_REFERENCE = re.compile(r"""(?<=[ ,{"])guid\\?"?:\s*\\?"?([0-9a-f]{32})\b""")


def guid_in(head: bytes) -> str | None:
    """Find an asset's GUID at the start of its .meta file."""
    found = _OWN_GUID.search(head)
    return found[1].decode().lower() if found else None


def guids_mentioned(text: str) -> list[str]:
    """List the GUIDs that a document refers to, without parsing it."""
    return _REFERENCE.findall(text)


def existing_guid(asset: str) -> str | None:
    """Read the GUID of a file in an output folder, if it has one."""
    meta = Path(asset + META_SUFFIX)
    with contextlib.suppress(OSError):
        if meta.is_file():
            with meta.open("rb") as file:
                return guid_in(file.read(HEAD_SIZE))
    return None


def guid_for(folder: str, place: str) -> str:
    """Return the GUID for the file whose path in an output folder is `place`.

    An existing GUID is kept, since scenes refer to it. A new GUID is a hash of the file's path under Assets, or else
    of `place`. So it is the same on every machine, and two libraries in one project do not clash.
    """
    steps = Path(folder).parts[::-1]
    within = steps[: steps.index("Assets")][::-1] if "Assets" in steps else ()
    path = "/".join([*within, place])
    return existing_guid(f"{folder}/{place}") or digest_of(b"horsemat 1 " + os.fsencode(path))[:32]


def meta_text(guid: str, importer: bytes) -> bytes:
    return f"fileFormatVersion: 2\nguid: {guid}\n".encode() + importer
