"""Which materials differ, and in what."""

from __future__ import annotations

import hashlib
import itertools
import os
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from horsemat._base.errors import InputError
from horsemat._base.files import StrPath, absolute, content_hash
from horsemat._model.binding import TextureBinding
from horsemat._model.document import Document
from horsemat._model.image import Image, image_hash
from horsemat._model.material import document_of, resolve_material
from horsemat._model.resolved import ResolvedMaterial
from horsemat._sources.entries import Entry

from .result import Change, Detail


@dataclass(frozen=True)
class _File:
    """A file that a material depends on, with its path under the library's root."""

    path: str
    digest: str


@dataclass(frozen=True)
class _Texture:
    files: tuple[_File, ...]
    options: dict[str, Any]


def _hash_file(path: str, is_text: bool) -> str:
    """Hash a file. Text is hashed without its byte order mark and its kind of line ends."""
    try:
        if is_text:
            return hashlib.sha256(Path(path).read_text("utf-8-sig").encode()).hexdigest()
        return content_hash(path)
    except (OSError, ValueError, InputError):
        return "unreadable"


def _json_value(value: Any) -> Any:
    return list(value) if isinstance(value, tuple) else value


class Version:
    """One side's material, as a flat table of all that is not a built-in default.

    The table's keys are such as "shader", "parameters.albedo" and "states.cull_mode".
    """

    def __init__(self, key: str, entry: Entry, digests: dict[str, str]) -> None:
        """Load a material. `digests` keeps the hashes of the files that materials share."""
        self.key = key
        self.entry = entry
        self._digests = digests
        self._resolved: ResolvedMaterial | None = None
        try:
            material = entry.load()
        except InputError:
            self.table: dict[str, Any] = {"errors": self._file(absolute(entry.file), is_text=True).digest}
        else:
            self._resolved = resolve_material(material, entry.file)
            self.table = self._tabulate(self._resolved, document_of(material))

    def _relative(self, path: StrPath) -> str:
        """Spell a path from the root. The way to a file beyond the root differs between copies, and is left out."""
        relative = os.path.relpath(path, self.entry.root)
        return f".../{Path(path).name}" if relative.startswith("../") else relative

    def _file(self, path: StrPath, is_text: bool = False) -> _File:
        path = os.fspath(path)
        if path not in self._digests:
            self._digests[path] = _hash_file(path, is_text)
        return _File(self._relative(path), self._digests[path])

    def _texture(self, binding: TextureBinding) -> _Texture:
        files = (
            _File(Path(self.entry.image_label(layer, binding.name)).name, image_hash(layer))
            if isinstance(layer, Image)
            else self._file(layer)
            for layer in binding.layers
        )
        return _Texture(tuple(files), binding.options())

    def _tabulate(self, material: ResolvedMaterial, document: Document) -> dict[str, Any]:
        shader = material.shader
        table: dict[str, Any] = {key: document[key] for key in ("name", "metadata") if key in document}
        table["shader"] = shader.name if shader.is_built_in else self._file(shader.reference, is_text=True)
        seen = Counter[str]()
        for path in shader.files[1:]:  # includes are paired by name, so that moving one changes nothing
            table[f"include.{path.name}.{seen[path.name]}"] = self._file(path, is_text=True)
            seen[path.name] += 1
        table["keywords"] = list(material.keywords)
        table |= {f"states.{key}": value for key, value in material.states.items()}
        for name in material.given if shader.is_built_in else shader.parameters:
            value = material[name]
            table[f"parameters.{name}"] = (
                self._texture(value) if isinstance(value, TextureBinding) else _json_value(value)
            )
        return table

    @property
    def is_sound(self) -> bool:
        return self._resolved is not None

    def default(self, key: str) -> Any:
        """Return what a key's value is where the table has none."""
        group, _, name = key.partition(".")
        if self._resolved and group == "parameters" and name in self._resolved.shader.parameters:
            return _json_value(self._resolved.shader.parameters[name].default)
        return self.key.rpartition("/")[2] if key == "name" else None

    def get(self, key: str) -> Any:
        return self.table[key] if key in self.table else self.default(key)

    def written_in(self, key: str) -> str | None:
        """Return the ancestor that gives a key's value; "" if the material gives it itself; None if nothing does."""
        steps = key.split(".", 1)
        if not self._resolved or steps[0] not in ("shader", "keywords", "parameters", "states"):
            return None
        location = self._resolved.provenance.locate(*steps)
        if location is None:
            return None
        return "" if location.file == self.entry.file else self._relative(location.file)

    def fingerprint(self) -> str:
        """Return text that is equal for two materials which differ only in their files' names."""
        changed = {key: _contents(value) for key, value in self.table.items() if value != self.default(key)}
        return repr(sorted(changed.items()))


def _contents(value: Any) -> Any:
    """Strip a value of its files' paths."""
    if isinstance(value, _Texture):
        return [each.digest for each in value.files], value.options
    return value.digest if isinstance(value, _File) else value


def _shown(value: Any) -> Any:
    """Return a value as a report shows it. A file or a texture is its path."""
    if isinstance(value, _Texture):
        paths = [each.path for each in value.files]
        return paths if len(paths) > 1 else paths[0]
    return value.path if isinstance(value, _File) else value


def _details(key: str, old: Any, new: Any, through: str | None) -> Iterator[Detail]:
    what = "include" if key.startswith("include.") else key
    if _shown(old) != _shown(new):
        yield Detail(what=what, old=_shown(old), new=_shown(new), through=through)
    elif isinstance(old, _File) and isinstance(new, _File):
        yield Detail(what=what, old=new.path, new=new.path, through=new.path)
    if isinstance(old, _Texture) and isinstance(new, _Texture):
        for before, after in zip(old.files, new.files, strict=False):
            if before.path == after.path and before != after:
                yield Detail(what=what, old=after.path, new=after.path, through=after.path)
        for option, value in old.options.items():
            if value != new.options[option]:
                yield Detail(what=f"{what}.{option}", old=value, new=new.options[option], through=through)


@dataclass(frozen=True)
class Pair:
    """A change, with the two materials to draw for it. Either may be absent."""

    change: Change
    old: Entry | None
    new: Entry | None


def compare_versions(old: Version, new: Version) -> Iterator[Pair]:
    """Yield the change between two versions of one material, if there is any."""
    old_key = None if old.key == new.key else old.key
    if not old.is_sound or not new.is_sound:
        if old.table != new.table:
            sides = [each.entry if each.is_sound else None for each in (old, new)]
            yield Pair(
                Change(key=new.key, kind="mended" if new.is_sound else "broken", old_key=old_key), *sides
            )
        return
    details: list[Detail] = []
    for key in new.table | old.table:
        if old.get(key) != new.get(key):
            # Where a material no longer gives a value itself, the change is its own, whoever gives it now.
            before, after = old.written_in(key), new.written_in(key)
            through = None if "" in (before, after) else after or before
            details += _details(key, old.get(key), new.get(key), through)
    if details:
        yield Pair(
            Change(key=new.key, kind="changed", details=tuple(details), old_key=old_key), old.entry, new.entry
        )


def pair_up(before: Mapping[str, Version], after: Mapping[str, Version]) -> Iterator[Pair]:
    """Match two sides' materials by key, or else by their contents, and yield each change."""
    gone: dict[str, list[Version]] = {}
    for key in sorted(before.keys() - after.keys(), reverse=True):
        gone.setdefault(before[key].fingerprint(), []).append(before[key])
    for key, new in after.items():
        if key in before:
            yield from compare_versions(before[key], new)
        elif not new.is_sound:
            yield Pair(Change(key=key, kind="broken"), None, None)
        elif twins := gone.get(new.fingerprint()):
            yield Pair(Change(key=key, kind="renamed", old_key=twins.pop().key), None, None)
        else:
            yield Pair(Change(key=key, kind="added"), None, new.entry)
    for old in itertools.chain.from_iterable(gone.values()):
        yield Pair(Change(key=old.key, kind="removed"), old.entry if old.is_sound else None, None)
