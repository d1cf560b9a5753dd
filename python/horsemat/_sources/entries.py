"""Entries: the materials found in sources. Every command works on entries, whatever format they came from."""

from __future__ import annotations

import contextlib
import json
import os
from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from horsemat import _native
from horsemat._base.errors import InputError
from horsemat._base.files import absolute, display_path, forward_slashes
from horsemat._model.boundary import Boundary
from horsemat._model.document import Document
from horsemat._model.handle import MaterialHandle
from horsemat._model.image import EncodedImage, Image
from horsemat._model.load_options import LoadOptions
from horsemat._model.material import (
    Material,
    definition_of,
    document_of,
    handle_of,
    material_from_file,
    resolve_material,
)
from horsemat._model.resolved import ResolvedMaterial
from horsemat._model.shader_info import SHADER_SUFFIX

if TYPE_CHECKING:
    from typing_extensions import Self


def _make_absolute(path: str) -> str:
    """Make a path absolute as Path.absolute does, but faster."""
    if os.name == "nt":  # there, a path may lack only its drive, and ".." never follows a link
        return forward_slashes(absolute(path))
    if path.startswith("/"):
        return path
    return os.getcwd() if path == "." else os.path.join(os.getcwd(), path)  # noqa: PTH109, PTH118 (called for each file)


class Snapshot(NamedTuple):
    """A material's resolved values, and its own document, which has the metadata."""

    material: ResolvedMaterial
    document: Document


@dataclass(eq=False)
class Entry(ABC):
    """One material in a source. The material is loaded only on demand.

    Entries are never modified. The class is not frozen only because that would make it three times slower to create.
    """

    key: str
    """The material's path relative to its source, without a suffix. Output files are named after it."""
    file: str
    """The file to name in messages about the material."""
    root: str
    """The root folder of the material's library."""
    name: str | None
    shader: str | None
    """A built-in name or an absolute path. This and `name` are None if the material has errors."""

    @property
    def is_sound(self) -> bool:
        """Whether the material loaded without errors."""
        return self.shader is not None

    @property
    def has_own_shader(self) -> bool:
        return (self.shader or "").lower().endswith(SHADER_SUFFIX)

    @property
    def include_paths(self) -> tuple[Path, ...]:
        """The folders in which to look for the shader's includes."""
        return ()

    @property
    def boundary(self) -> Boundary | None:
        """The files that the material may read, if a batch command found it."""
        return None

    @abstractmethod
    def load(self) -> Material:
        """Load the material, or raise InputError with all its errors."""

    def handle(self) -> MaterialHandle:
        """Load only what is needed to draw the material."""
        return handle_of(self.load())

    def resolve(self) -> ResolvedMaterial:
        return resolve_material(self.load())

    def snapshot(self) -> Snapshot:
        material = self.load()
        return Snapshot(resolve_material(material, self.file), document_of(material))

    def lenient(self) -> Self:
        """Return an entry that loads even if a texture is missing."""
        return self

    def portable(self) -> Entry:
        """Return an entry that can be sent to another process, which may have another working folder."""
        return ObjectEntry(self.key, self.file, self.root, self.name, self.shader, self.load())

    def image_label(self, image: Image, parameter: str) -> str:
        """Make up a path for one of the material's in-memory images, to use in messages."""
        return f"{self.file}/{image.name if isinstance(image, EncodedImage) else parameter}"


@dataclass(eq=False)
class FileEntry(Entry):
    """A material file."""

    source: LoadOptions
    """The options of the source in which the file was found."""
    library: _native.Handle | None = None
    """The C library's handle for that source, which avoids reading the file again."""

    @property
    def include_paths(self) -> tuple[Path, ...]:
        return self.source.include_paths

    @property
    def boundary(self) -> Boundary | None:
        return self.source.boundary

    def load(self) -> Material:
        return material_from_file(replace(self.source, path=Path(self.file), root=Path(self.root)))

    def handle(self) -> MaterialHandle:
        if self.library and self.is_sound:
            definition = _native.Handle("material")
            with contextlib.suppress(InputError):  # another file has the same key
                _native.call("library_find", self.library, self.key, definition.out, None)
                return MaterialHandle(definition)
        return MaterialHandle.load(self.source, self.file, self.root)

    def resolve(self) -> ResolvedMaterial:
        return self.handle().resolve(self.file)

    def snapshot(self) -> Snapshot:
        material = self.resolve()
        try:
            return Snapshot(material, json.loads(Path(self.file).read_bytes()))
        except (OSError, ValueError) as error:
            raise InputError(f"{self.file} changed while it was being read: {error}") from None

    def lenient(self) -> FileEntry:
        return replace(self, source=self.source.lenient())

    def portable(self) -> FileEntry:
        file, root = _make_absolute(self.file), _make_absolute(self.root)
        return FileEntry(self.key, file, root, self.name, self.shader, self.source)


@dataclass(eq=False)
class ObjectEntry(Entry):
    """A Material object, including any unsaved edits."""

    material: Material

    @classmethod
    def of(cls, key: str, material: Material) -> ObjectEntry:
        options = definition_of(material).options
        file = display_path(options.path) if options.path else f"<{key}>"
        root = options.root or (options.path.parent if options.path else Path.cwd())
        return cls(key, file, str(root), material.name, material.shader, material)

    @property
    def include_paths(self) -> tuple[Path, ...]:
        return definition_of(self.material).options.include_paths

    def load(self) -> Material:
        return self.material

    def resolve(self) -> ResolvedMaterial:
        return resolve_material(self.material, self.file)
