"""One version of a material, flattened so that it can be compared."""

from __future__ import annotations

import hashlib
import os
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from horsemat._base.errors import InputError
from horsemat._base.files import StrPath, absolute, content_hash, relative_path, suffix_of
from horsemat._formats.registry import ARCHIVE_SUFFIX
from horsemat._model.binding import TextureBinding
from horsemat._model.document import Document
from horsemat._model.image import Image, image_hash
from horsemat._model.resolved import ResolvedMaterial
from horsemat._sources.entries import Entry


def plain_name(name: str) -> str:
    """Reduce a name to its letters and digits in lower case, which every format preserves."""
    return "".join(filter(str.isalnum, name)).casefold() or name


@dataclass(frozen=True)
class SourceFile:
    """A file that a material depends on. `path` is relative to the library's root, and only `digest` is compared."""

    path: str = field(compare=False)
    digest: str


@dataclass(frozen=True)
class TextureFiles:
    files: tuple[SourceFile, ...]
    options: dict[str, Any]
    binding: TextureBinding = field(compare=False)


def _hash_file(path: str, is_text: bool) -> str:
    """Hash a file. For text, a byte order mark and the style of line endings are ignored."""
    try:
        if is_text:
            return hashlib.sha256(Path(path).read_text("utf-8-sig").encode()).hexdigest()
        return content_hash(path)
    except (OSError, ValueError, InputError):
        return "unreadable"


def _json_value(value: Any) -> Any:
    return list(value) if isinstance(value, tuple) else value


class Version:
    """One version of a material, as a flat table of its values without the built-in defaults.

    The table has keys such as "shader", "parameters.albedo" and "states.cull_mode".
    """

    def __init__(
        self, key: str, entry: Entry, digests: dict[str, str], *, is_whole_file: bool, is_alone: bool
    ) -> None:
        """Load a material. `digests` is a cache of file hashes that the materials share.

        `is_whole_file` is true if this side of the diff is a single file, whose name is then left out of the key.
        `is_alone` is true if the material's file holds no other material.
        """
        self.key = key
        self.entry = entry
        self.is_alone = is_alone
        self.container = (suffix_of(entry.file), f"{ARCHIVE_SUFFIX}/" in entry.file.lower(), is_whole_file)
        """The kind of file that it is in. If this differs, the same material may have another key and name."""
        self._digests = digests
        self._resolved: ResolvedMaterial | None = None
        try:
            snapshot = entry.snapshot()
        except InputError:
            self.table: dict[str, Any] = {"errors": self._file(absolute(entry.file), is_text=True).digest}
        else:
            self._resolved = snapshot.material
            self.table = self._tabulate(*snapshot)

    def _relative(self, path: StrPath) -> str:
        """Return a path relative to the root. Outside the root only the name is kept, since the rest varies."""
        relative = relative_path(path, self.entry.root)
        return (
            f".../{Path(path).name}"
            if relative.startswith("../") or Path(relative).is_absolute()
            else relative
        )

    def _file(self, path: StrPath, is_text: bool = False) -> SourceFile:
        path = os.fspath(path)
        if path not in self._digests:
            self._digests[path] = _hash_file(path, is_text)
        return SourceFile(self._relative(path), self._digests[path])

    def _texture(self, binding: TextureBinding) -> TextureFiles:
        files = (
            SourceFile(Path(self.entry.image_label(layer, binding.name)).name, image_hash(layer))
            if isinstance(layer, Image)
            else self._file(layer)
            for layer in binding.layers
        )
        return TextureFiles(tuple(files), binding.options(), binding)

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

    @property
    def sound_entry(self) -> Entry | None:
        return self.entry if self.is_sound else None

    @property
    def shader_files(self) -> list[str]:
        return list(map(str, self._resolved.shader.files)) if self._resolved else []

    def default(self, key: str) -> Any:
        """Return the value of a key that is not in the table."""
        group, _, name = key.partition(".")
        if self._resolved and group == "parameters" and name in self._resolved.shader.parameters:
            return _json_value(self._resolved.shader.parameters[name].default)
        return self.key.rpartition("/")[2] if key == "name" else None

    def get(self, key: str) -> Any:
        return self.table[key] if key in self.table else self.default(key)

    def written_in(self, key: str) -> str | None:
        """Return the ancestor that sets a key: "" if the material sets it itself, and None if nothing does."""
        steps = key.split(".", 1)
        if not self._resolved or steps[0] not in ("shader", "keywords", "parameters", "states"):
            return None
        location = self._resolved.provenance.locate(*steps)
        if location is None:
            return None
        return "" if location.file == self.entry.file else self._relative(location.file)

    def _fingerprint(self, of_texture: Callable[[TextureFiles], object]) -> str:
        def contents(value: Any) -> Any:
            if isinstance(value, TextureFiles):
                return of_texture(value)
            return value.digest if isinstance(value, SourceFile) else value

        keys = (key for key, value in self.table.items() if key != "name" and value != self.default(key))
        return repr([(key, contents(self.table[key])) for key in sorted(keys)])

    def outline(self) -> str:
        """Return a fingerprint that ignores the material's name and its textures."""
        return self._fingerprint(lambda _: "texture")

    def file_fingerprint(self) -> str:
        """Return a fingerprint that ignores the names of the material and of its files."""
        return self._fingerprint(lambda texture: ([each.digest for each in texture.files], texture.options))

    def pixel_fingerprint(self) -> str:
        """Return a fingerprint of the material's values and its textures' pixels. This decodes the images."""
        from .pixels import rough_values

        return self._fingerprint(lambda texture: rough_values(texture.binding))
