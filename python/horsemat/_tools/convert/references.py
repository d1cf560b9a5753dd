"""Finding which outputs the user's own documents refer to, anywhere in the project around an output folder."""

from __future__ import annotations

import contextlib
import functools
import json
import os
import posixpath
import re
from collections.abc import Container, Iterator
from pathlib import Path
from urllib.parse import unquote

from horsemat._base.files import files_under, folders_above, forward_slashes, is_inside, suffix_of
from horsemat._formats.registry import MATERIAL_READERS
from horsemat._formats.unity.guids import guids_mentioned
from horsemat._model.document import Document
from horsemat._model.shader_info import SHADER_SUFFIX
from horsemat._sources.confine import project_folders
from horsemat._tools.common import read_limited

from . import merge
from .store import Store

# Unity's assets refer to each other only by GUID.
_GUID_SUFFIXES = {
    ".mat",
    ".meta",
    ".prefab",
    ".unity",
    ".asset",
    ".anim",
    ".terrainlayer",
    ".shadergraph",
    ".vfx",
}
_UNSEARCHED_SUFFIXES = {".glb", ".usdc", ".usdz", ".obj"}  # these are binary, or name no texture
_PATH_SUFFIXES = {".json", ".gd", SHADER_SUFFIX, *MATERIAL_READERS} - _UNSEARCHED_SUFFIXES - _GUID_SUFFIXES


def _words_in(text: str) -> Iterator[str]:
    """Yield every piece of text that may be a path, in a document of any format, valid or not."""
    for quoted in re.findall(r'"(?:[^"\\\n]|\\.)*"', text):
        with contextlib.suppress(ValueError):
            yield json.loads(quoted)
    yield from re.split(r"""["'@<>\r\n]""", text)
    yield from text.split()


def _paths_in(text: str, document: str, names: Container[str]) -> Iterator[str]:
    """Yield the case-folded paths that a document may mean, of those that end in one of these file names."""
    candidates = (
        each.replace("\\", "/").removeprefix("res://")
        for word in _words_in(text)
        if "." in word
        for each in (word, unquote(word))
    )
    for word in {each for each in candidates if each.rpartition("/")[2].casefold() in names}:
        # A path may also be relative to the library's root, which can be any folder above.
        for folder in folders_above(document):
            yield os.path.normpath(posixpath.join(folder, word)).casefold()


def _users_documents(store: Store) -> Iterator[Path]:
    """Yield the documents in the output folder and its project, except for outputs that nobody has edited."""
    top = store.path(".")
    folders = {top, *project_folders(top)}
    for folder in sorted(folders):
        if any(other != folder and is_inside(folder, other) for other in folders):
            continue
        for file in files_under(Path(folder), _GUID_SUFFIXES | _PATH_SUFFIXES):
            relpath = store.relative(str(file))
            output = store.output(relpath)
            if file.is_file() and (not output or store.is_edited(relpath, output)):
                yield file


def _users_texts(store: Store) -> Iterator[tuple[str, str, bytes]]:
    """Yield each of the user's documents and backups: its path, the path that it is written for, and its contents."""
    for backup, relpath, file in store.backups():
        if suffix_of(relpath) in _GUID_SUFFIXES | _PATH_SUFFIXES:
            with contextlib.suppress(OSError, ValueError):
                yield store.path(backup), store.path(relpath), read_limited(file)
    for path in map(str, _users_documents(store)):
        with contextlib.suppress(OSError):
            yield path, path, store.read(store.relative(path))


def find_references(store: Store) -> dict[str, str]:
    """Map each GUID, and each case-folded path of an output, to a file of the user's that refers to it."""
    names = {
        posixpath.basename(relpath).casefold()
        for record in store.records.values()
        for relpath in record.outputs
    }
    references: dict[str, str] = {}
    for file, place, contents in _users_texts(store):
        text = contents.decode(errors="surrogateescape").replace("\0", "")
        found = guids_mentioned(text) if suffix_of(place) in _GUID_SUFFIXES else _paths_in(text, place, names)
        references |= dict.fromkeys(found, file)
    return references


class Children:
    """The user's material files, by the parent that they name. The project is searched when it is first needed."""

    def __init__(self, store: Store) -> None:
        self._store = store

    @functools.cached_property
    def _by_parent(self) -> dict[str, dict[str, Document]]:
        found: dict[str, dict[str, Document]] = {}
        for file in map(str, _users_documents(self._store)):
            with contextlib.suppress(OSError, ValueError):
                document = merge.parse(read_limited(file)) if file.endswith(".json") else None
                if document and isinstance(parent := document.get("parent"), str):
                    paths = (Path(each, forward_slashes(parent)) for each in folders_above(file))
                    if path := next(filter(os.path.isfile, paths), None):
                        found.setdefault(os.path.normpath(path), {})[file] = document
        return found

    def with_shader_of(self, relpath: str) -> dict[str, Document]:
        """Return the materials that inherit their shader from an output, directly or not, by their paths."""
        heirs: dict[str, Document] = {}
        parents = [self._store.path(relpath)]
        for parent in parents:
            for file, document in self._by_parent.get(parent, {}).items():
                if file not in heirs and "shader" not in document:
                    heirs[file] = document
                    parents.append(file)
        return heirs
