"""A material being edited: its changes, their history, and its file. It knows nothing of widgets."""

from __future__ import annotations

import copy
import os
from pathlib import Path
from typing import Any

from .. import _document
from .._errors import InputError
from .._files import StrPath, as_path, is_inside, stamp_of
from .._image import Image
from .._library import presets
from .._material import Material, load_from
from .._texture import Texture

Document = dict[str, Any]

# A texture's options that say where it lies, and so suit a new picture too. The rest describe the old one.
_PLACEMENT = ("factor", "transform", "uv_set", "wrap", "filter", "anisotropy")


class Draft:
    """Each step of its history is a whole document, which is never changed again."""

    def __init__(self, material: Material) -> None:
        self.material = material if material._overrides is None else copy.copy(material)
        self._now: Document = dict(self.material._document)
        self._past: list[Document] = []
        self._future: list[Document] = []
        self._gesture: str | None = None
        self._stamps, own = self.material._stamps, self.material.path
        if own and is_inside(own, presets.path):
            self._stamps.pop(own, None)
        self.path = next(reversed(self._stamps), Path(own.name if own else f"new{_document.SUFFIX}"))

    @property
    def can_undo(self) -> bool:
        return bool(self._past)

    @property
    def can_redo(self) -> bool:
        return bool(self._future)

    @property
    def is_saved(self) -> bool:
        return self._now == self.material._stored

    def sets(self, name: str) -> bool:
        return name in self._now.get("parameters", {})

    def _become(self, document: Document) -> None:
        self.material._rewrite(document)
        self._now = document

    def _step(self, document: Document, gesture: str | None = None) -> None:
        """Steps in one gesture, such as a drag, are one."""
        if (before := self._now) == document:
            return
        self._become(document)
        if gesture is None or gesture != self._gesture:
            self._past.append(before)
        self._gesture, self._future = gesture, []

    def end_gesture(self) -> None:
        self._gesture = None

    def _travel(self, source: list[Document], other: list[Document]) -> None:
        if source:
            before, self._gesture = self._now, None
            self._become(source[-1])
            source.pop()
            other.append(before)

    def undo(self) -> None:
        self._travel(self._past, self._future)

    def redo(self) -> None:
        self._travel(self._future, self._past)

    def _put(self, name: str, entry: Document, gesture: str | None = None) -> None:
        self._step({**self._now, "parameters": {**self._now.get("parameters", {}), name: entry}}, gesture)

    def _entry(self, name: str, value: Any) -> Document:
        return _document.to_entry(name, value, self.material._shader().parameters[name].type)

    def set_value(self, name: str, value: Any) -> None:
        """Where there is a texture, this is its factor."""
        if isinstance(texture := self.material[name], Texture):
            entry = self._now["parameters"][name] if self.sets(name) else self._entry(name, texture)
            self._put(name, {**entry, "factor": value}, name)
        else:
            self._put(name, self._entry(name, value), name)

    def set_texture(self, name: str, files: list[bytes]) -> None:
        """Several files are the layers of an array, or the faces of a cube."""
        images, old = list(map(Image._from_bytes, files)), self.material[name]
        kept = {key: getattr(old, key) for key in _PLACEMENT} if isinstance(old, Texture) else {}
        self._put(name, self._entry(name, Texture(images if len(images) > 1 else images[0], **kept)))

    def reset(self, name: str) -> None:
        """To the parent's value, or the shader's."""
        if self.sets(name):
            rest = {key: entry for key, entry in self._now["parameters"].items() if key != name}
            self._step({**self._now, "parameters": rest})

    def set_keyword(self, keyword: str, is_on: bool) -> None:
        others = [each for each in self.material.keywords if each != keyword]
        self._step({**self._now, "keywords": others + [keyword] * is_on})

    def set_state(self, name: str, value: Any) -> None:
        self._step({**self._now, "states": {**self._now.get("states", {}), name: value}})

    def save(self, path: StrPath) -> None:
        """It replaces only the material's own file, and those that it has saved before."""
        path = as_path(path).absolute()
        if path not in self._stamps and os.path.lexists(path):
            raise InputError(f"{path} exists, and is not this material's file; choose another name")
        if stamp_of(path) not in ((), self._stamps.get(path)):
            self._stamps[path] = stamp_of(path)
            raise InputError(f"{path} has changed on disk; save again to overwrite it")
        self.material.save(path)
        self.path, self._gesture = path, None

    def follow_code(self) -> bool:
        """Takes in a change from code or another editor, as a step that can be undone. Says whether there was one."""
        if (found := dict(self.material._document)) == self._now:
            return False
        self._past.append(self._now)
        self._now, self._gesture, self._future = found, None, []
        return True

    def follow_file(self) -> bool:
        """Likewise for the file that it was loaded from, unless it has since been saved as another."""
        path = self.path
        if path != self.material.path or path not in self._stamps or stamp_of(path) == self._stamps[path]:
            return False
        fresh = load_from(self.material._origin)
        self._step(dict(fresh._document))
        self._stamps[path], self.material._stored = fresh._stamps[path], self._now
        return True
