"""What an output folder remembers of one source. Its paths are relative to that folder, so both can be moved."""

from __future__ import annotations

import functools
import json
import posixpath
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import PurePath
from typing import Any, NamedTuple

from horsemat._base.digests import digest_of
from horsemat._base.files import forward_slashes
from horsemat._formats.filenames import safe_filename
from horsemat._model.document import Document

VERSION = 1


class LaterVersion(Exception):
    """A record was written by a later horsemat."""


class Output(NamedTuple):
    """One file in the output folder, as its source last gave it. Whatever differs from this is an edit."""

    sha256: str = ""
    """It is empty for a texture that the source lacks."""
    origin: str = ""
    """For a texture, the image that it was made from, and how. Sources that use the same image share it."""
    material: str | None = None
    """For a material, its name within its source."""
    uses: tuple[str, ...] = ()
    document: Document | None = None
    """For a material file, its contents, against which edits are merged."""
    is_stale: bool = False
    """Whether it is a material that its source no longer holds."""
    import_settings: dict[str, str] | None = None
    """For a sidecar, what it says, against which an editor's version is compared and merged."""


@dataclass
class Record:
    """One source's conversion to one format."""

    source: str
    """Its file, or for a texture set its folder and its name with a star. It is empty for a Material in memory."""
    key: str
    format: str
    is_one_material: bool
    settings: str = ""
    """A hash of the options and horsemat's version. It is empty if the source must be read again in any case."""
    inputs: dict[str, str] = field(default_factory=dict)
    """The hash of each file that was read."""
    searches: list[tuple[str, str, str | None]] = field(default_factory=list)
    """Each path that named no file as it stood: its folder, its text, and what was found."""
    notes: list[dict[str, Any]] = field(default_factory=list)
    """What was dropped, approximated or guessed."""
    outputs: dict[str, Output] = field(default_factory=dict)

    @property
    def identity(self) -> tuple[str, bool, str]:
        return self.format, self.is_one_material, self.key.casefold()

    @property
    def file_name(self) -> str:
        return _file_name(self.identity)

    @property
    def is_texture_set(self) -> bool:
        return self.source.endswith("*")

    def materials(self) -> dict[str, Output]:
        return {place: each for place, each in self.outputs.items() if each.material is not None}

    def to_bytes(self) -> bytes:
        outputs = {place: _without_defaults(each) for place, each in sorted(self.outputs.items())}
        return json.dumps({"version": VERSION, **vars(self), "outputs": outputs}, indent=1).encode() + b"\n"

    @classmethod
    def from_bytes(cls, data: bytes) -> Record:
        """Read a record. Raises ValueError if it is damaged, or names a file outside its folder."""
        try:
            members = json.loads(data)
            if members.pop("version") > VERSION:
                raise LaterVersion
            record = cls(**members)
            record.searches = [(folder, written, found) for folder, written, found in record.searches]
            record.outputs = {place: _read_output(each) for place, each in members["outputs"].items()}
            if not record._is_valid():
                raise ValueError("it is not a horsemat record")
        except (TypeError, LookupError, AttributeError, RecursionError) as error:
            raise ValueError(error) from None
        return record

    def _is_valid(self) -> bool:
        texts = [self.source, self.key, self.format, *self.inputs.values()]
        for folder, written, found in self.searches:
            texts += folder, written, found or ""
        for output in self.outputs.values():
            texts += output.sha256, output.origin, output.material or ""
            texts += (output.import_settings or {}).values()
        return (
            all(isinstance(each, str) for each in texts)
            and isinstance(self.notes, list)
            and all(map(_is_inside, self.outputs))
            and all(isinstance(each.document, dict | None) for each in self.outputs.values())
            and all(used in self.outputs for each in self.outputs.values() for used in each.uses)
        )


@functools.lru_cache(maxsize=1 << 16)
def _file_name(identity: tuple[str, bool, str]) -> str:
    digest = digest_of(json.dumps(identity).encode())[:12]
    return f"{safe_filename(posixpath.basename(identity[2]))}-{digest}.json"


def _without_defaults(output: Output) -> dict[str, Any]:
    return {name: value for name, value in output._asdict().items() if value != getattr(Output(), name)}


def _read_output(members: Mapping[str, Any]) -> Output:
    return Output(**{**members, "uses": tuple(members.get("uses", ()))})


def _is_inside(place: str) -> bool:
    steps = forward_slashes(place).split("/")
    return {"", ".", "..", ".horsemat"}.isdisjoint(steps) and "\0" not in place and not PurePath(place).drive
