"""Finding the files that a run's sources consist of, so that no output overwrites one."""

from __future__ import annotations

import contextlib
import functools
import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeAlias

from horsemat._base.diagnostic import Diagnostic
from horsemat._base.errors import InputError
from horsemat._base.files import StrPath, display_path, suffix_of
from horsemat._base.image_files import IMAGE_SUFFIXES
from horsemat._model.boundary import Boundary
from horsemat._model.resolved import ResolvedMaterial
from horsemat._report.catalog import diagnostic
from horsemat._sources.entries import Entry

FileId: TypeAlias = tuple[int, int]

_MAX_SCANNED = 16 << 20
_MAX_PATH = 1024
_ENDS_IN_SUFFIX = re.compile(r"\.[A-Za-z]\w*$")


def file_id(path: StrPath) -> FileId | None:
    """Return a file's device and inode, which are the same through any link, or None if there is no file."""
    try:
        info = Path(path).stat()
    except (OSError, ValueError):
        return None
    return info.st_dev, info.st_ino


def file_ids(paths: Iterable[StrPath]) -> set[FileId]:
    return set(filter(None, map(file_id, paths)))


def files_of(material: ResolvedMaterial) -> list[StrPath]:
    """List a material's ancestors, its shader's files and its textures."""
    layers = (layer for binding in material.textures for layer in binding.layers)
    return [*material.ancestors, *material.shader.files, *(each for each in layers if isinstance(each, Path))]


def files_of_entries(entries: Iterable[Entry]) -> Iterator[StrPath]:
    for entry in entries:
        yield entry.file
        if entry.is_sound:
            with contextlib.suppress(InputError):
                yield from files_of(entry.resolve())


def source_refusal(file: StrPath, output: StrPath) -> Diagnostic:
    """Return the error for an output of `file` that would overwrite a source."""
    message = f"its output would replace {display_path(output)}, which is one of the sources"
    return diagnostic("output-exists", file, message, "choose another place for the output")


def _path_candidates_in(file: Path) -> Iterator[str]:
    """Yield every piece of text that looks like a path. The file may have any format, and need not be valid."""
    from urllib.parse import unquote

    try:
        with file.open("rb") as stream:
            text = stream.read(_MAX_SCANNED).replace(b"\0", b"").decode(errors="surrogateescape")
    except OSError:
        return
    for piece in map(str.strip, re.split(r'["<>@\r\n]', text)):
        if len(piece) <= _MAX_PATH and _ENDS_IN_SUFFIX.search(piece):
            words = piece.replace("\\", "/").split(" ")
            for start in range(len(words)):  # in MTL, options come before a path that may hold spaces
                path = " ".join(words[start:])
                yield from {path, unquote(path)}


@dataclass
class SourceFiles:
    """The input files of a run. Nothing is read from disk until the first call of `includes`."""

    files: list[StrPath] = field(default_factory=list)
    """The files that the run is known to read."""
    entries: list[Entry] = field(default_factory=list)
    documents: list[StrPath] = field(default_factory=list)
    """Files that may refer to more than the run read, such as the texture of an unsupported feature."""
    broken: list[StrPath] = field(default_factory=list)
    """Files that failed to load. Their references can only be guessed from their text."""
    folders: list[Path] = field(default_factory=list)
    """The folders that a relative path may start from, besides the folder of the file that holds it."""
    boundaries: list[Boundary] = field(default_factory=list)

    def _referenced_by(self, files: Iterable[StrPath]) -> tuple[set[FileId], set[str]]:
        """Return these files and all that they refer to, recursively, and the referenced file names in lower case."""
        pending = [Path(each) for each in set(files)]
        found, names = file_ids(pending), set()
        while pending:
            file = pending.pop()
            if suffix_of(file.name) in IMAGE_SUFFIXES or not os.path.isfile(file):  # noqa: PTH113 (never raises)
                continue
            if not any(each.allows(file) for each in self.boundaries):
                continue
            for written in set(_path_candidates_in(file)):
                names.add(written.rpartition("/")[2].lower())
                if all(each.is_foreign(written) for each in self.boundaries):
                    continue
                for path in (folder / written for folder in (file.parent, *self.folders)):
                    if (identity := file_id(path)) and identity not in found:
                        found.add(identity)
                        pending.append(path)
        return found, names

    @functools.cached_property
    def _referenced_by_broken(self) -> tuple[set[FileId], set[str]]:
        return self._referenced_by(self.broken)

    @functools.cached_property
    def _known_ids(self) -> set[FileId]:
        return file_ids(self.files) | self._referenced_by_broken[0]

    @functools.cached_property
    def _indirect_ids(self) -> set[FileId]:
        return file_ids(files_of_entries(self.entries)) | self._referenced_by(self.documents)[0]

    def includes(self, path: Path, *, is_our_output: bool) -> bool:
        """Tell whether the file at `path` is one of the sources.

        An earlier output of horsemat counts only if a source is known to use it. Any other file is the user's, so the
        search is wider: it counts even if a broken file only mentions its name.
        """
        identity = file_id(path)
        if identity is None:
            return False
        if identity in self._known_ids:
            return True
        return not is_our_output and (
            path.name.lower() in self._referenced_by_broken[1] or identity in self._indirect_ids
        )
