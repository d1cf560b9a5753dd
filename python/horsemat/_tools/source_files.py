"""The files that a run's sources are made of, which no output may replace."""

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
    """Identify a file, whatever link or hard link leads to it."""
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
    """Report that an output of `file` would replace a source."""
    message = f"its output would replace {display_path(output)}, which is one of the sources"
    return diagnostic("output-exists", file, message, "choose another place for the output")


def _paths_written_in(file: Path) -> Iterator[str]:
    """Yield whatever looks like a path in a file of any format, which need not parse."""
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
    """Tells whether a file is a source. It reads nothing until it is first asked."""

    files: list[StrPath] = field(default_factory=list)
    """Those that are known to be read."""
    entries: list[Entry] = field(default_factory=list)
    documents: list[StrPath] = field(default_factory=list)
    """Files that may name more than was read, such as a texture of a dropped feature."""
    broken: list[StrPath] = field(default_factory=list)
    """Files that did not load, so that what they use is known only from their text."""
    folders: list[Path] = field(default_factory=list)
    """Where paths may start from, besides the folder of the file that has them."""
    boundaries: list[Boundary] = field(default_factory=list)

    def _mentions(self, files: Iterable[StrPath]) -> tuple[set[FileId], set[str]]:
        """Find the files that these name, directly or through others. Also give all the names, in lower case."""
        waiting = [Path(each) for each in set(files)]
        found, names = file_ids(waiting), set()
        while waiting:
            file = waiting.pop()
            if suffix_of(file.name) in IMAGE_SUFFIXES or not os.path.isfile(file):  # noqa: PTH113 (never raises)
                continue
            if not any(each.allows(file) for each in self.boundaries):
                continue
            for written in set(_paths_written_in(file)):
                names.add(written.rpartition("/")[2].lower())
                if all(each.is_foreign(written) for each in self.boundaries):
                    continue
                for path in (folder / written for folder in (file.parent, *self.folders)):
                    if (identity := file_id(path)) and identity not in found:
                        found.add(identity)
                        waiting.append(path)
        return found, names

    @functools.cached_property
    def _of_broken(self) -> tuple[set[FileId], set[str]]:
        return self._mentions(self.broken)

    @functools.cached_property
    def _known(self) -> set[FileId]:
        return file_ids(self.files) | self._of_broken[0]

    @functools.cached_property
    def _indirect(self) -> set[FileId]:
        return file_ids(files_of_entries(self.entries)) | self._mentions(self.documents)[0]

    def includes(self, path: Path, *, is_our_output: bool) -> bool:
        """Tell whether the file at a path is a source.

        An earlier output is one only if something is known to use it. Any other file is sought more widely, and
        counts if a broken file so much as has its name.
        """
        identity = file_id(path)
        if identity is None:
            return False
        if identity in self._known:
            return True
        return not is_our_output and (path.name.lower() in self._of_broken[1] or identity in self._indirect)
