"""The record of one source's conversion. Its paths are relative to the output folder, so both can be moved."""

from __future__ import annotations

import functools
import json
import posixpath
import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from pathlib import PurePath
from typing import Any, NamedTuple

from horsemat._base.digests import digest_of
from horsemat._base.files import forward_slashes
from horsemat._formats.filenames import safe_filename
from horsemat._model.document import Document

VERSION = 1


class NewerRecordError(Exception):
    """A record was written by a later version of horsemat."""


class Output(NamedTuple):
    """One output file as it was last generated. If the file on disk differs from this, the user has edited it."""

    sha256: str = ""
    """The file's hash, or "" for a texture that is missing from the source."""
    origin: str = ""
    """For a texture, its source image and how it was re-encoded. Sources with the same origin share the file."""
    material: str | None = None
    """For a material, its name within its source."""
    uses: tuple[str, ...] = ()
    document: Document | None = None
    """For a .material.json file, its contents, which are the base of the three-way merge."""
    is_stale: bool = False
    """Whether this is a material that its source no longer holds."""
    import_settings: dict[str, str] | None = None
    """For a sidecar, its import settings, which are the base for merging with an editor's version."""

    @property
    def source_image(self) -> str:
        """The path in `origin`, without the " as ENCODING" that may follow its suffix."""
        match = re.fullmatch(r"(.*\.\w+) as [^/]*", self.origin)
        return match[1] if match else self.origin


@dataclass
class Record:
    """One source's conversion to one format."""

    source: str
    """The source file; "FOLDER/NAME*" for a texture set; or "" for an in-memory Material."""
    key: str
    format: str
    is_one_material: bool
    settings: str = ""
    """A hash of the options and of horsemat's version. It is "" if the next run must convert the source again."""
    inputs: dict[str, str] = field(default_factory=dict)
    """The hash of each file that was read."""
    searches: list[tuple[str, str, str | None]] = field(default_factory=list)
    """Each path that did not name a file exactly: the folder it is relative to, its text, and the file found."""
    notes: list[dict[str, Any]] = field(default_factory=list)
    """The diagnostics about what was dropped, approximated or guessed, which every later run repeats."""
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

    def name_of(self, key: str) -> str:
        """Return a material's name within this source, given its key."""
        return key[len(self.key) :].lstrip("/.")

    def materials(self) -> dict[str, Output]:
        return {relpath: each for relpath, each in self.outputs.items() if each.material is not None}

    def only_for(self, materials: Collection[str]) -> set[str]:
        """Return some of its materials, with the files that none of its other materials uses."""
        others = (each for relpath, each in self.materials().items() if relpath not in materials)
        used = {file for relpath in materials for file in self.outputs[relpath].uses}
        return {*materials, *used.difference(*(each.uses for each in others))}

    def to_bytes(self) -> bytes:
        outputs = {relpath: _without_defaults(each) for relpath, each in sorted(self.outputs.items())}
        return json.dumps({"version": VERSION, **vars(self), "outputs": outputs}, indent=1).encode() + b"\n"

    @classmethod
    def from_bytes(cls, data: bytes) -> Record:
        """Read a record. Raises ValueError if it is damaged, or names a file outside its folder."""
        try:
            members = json.loads(data)
            if members.pop("version") > VERSION:
                raise NewerRecordError
            record = cls(**members)
            record.searches = [(folder, written, found) for folder, written, found in record.searches]
            record.outputs = {relpath: _read_output(each) for relpath, each in members["outputs"].items()}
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


def shader_folder_of(relpath: str) -> str | None:
    """Return the folder that a shader shares with its includes, or None for an output of another kind."""
    return "/".join(relpath.split("/")[:2]) if relpath.startswith("shaders/") else None


@functools.lru_cache(maxsize=1 << 16)
def _file_name(identity: tuple[str, bool, str]) -> str:
    digest = digest_of(json.dumps(identity).encode())[:12]
    return f"{safe_filename(posixpath.basename(identity[2]))}-{digest}.json"


def _without_defaults(output: Output) -> dict[str, Any]:
    return {name: value for name, value in output._asdict().items() if value != getattr(Output(), name)}


def _read_output(members: Mapping[str, Any]) -> Output:
    return Output(**{**members, "uses": tuple(members.get("uses", ()))})


def _is_inside(relpath: str) -> bool:
    steps = forward_slashes(relpath).split("/")
    return (
        {"", ".", "..", ".horsemat"}.isdisjoint(steps) and "\0" not in relpath and not PurePath(relpath).drive
    )
