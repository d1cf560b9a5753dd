"""The editing session for a material: its changes, their history, and saving. It does not depend on widgets."""

from __future__ import annotations

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from horsemat._base.errors import InputError
from horsemat._base.files import Stamp, StrPath, as_path, file_stamp
from horsemat._model.definition import Definition
from horsemat._model.document import MATERIAL_SUFFIX, Document, parameter_entry
from horsemat._model.image import decode_image
from horsemat._model.material import Material, definition_of, document_of, handle_of, is_instance
from horsemat._model.shader_info import Parameter, ShaderInfo
from horsemat._model.texture import Texture

from .history import History

# The texture options that are kept when the image is replaced. The others describe the old image.
_KEPT_OPTIONS = ("factor", "transform", "uv_set", "wrap", "filter", "anisotropy")


class EditSession:
    """Edits a material in place, or a copy of an instance. Each step of its history is a whole document."""

    def __init__(self, material: Material) -> None:
        self.material = material.copy() if is_instance(material) else material
        self._definition = definition_of(self.material)
        self.history = History(document_of(self.material), self._definition.replace)
        self._warned: dict[Path, Stamp] = {}  # the changes on disk that the user has been warned about
        own = self.material.path
        self.path = next(
            reversed(self._definition.stored), Path(own.name if own else f"new{MATERIAL_SUFFIX}")
        )

    @property
    def shader(self) -> ShaderInfo:
        return handle_of(self.material).shader()

    @property
    def parameters(self) -> Mapping[str, Parameter]:
        return self.shader.parameters

    @property
    def _now(self) -> Document:
        return self.history.now

    @property
    def is_saved(self) -> bool:
        stored = self._definition.stored.get(self.path)
        return stored is not None and stored.document == self._now

    @property
    def state(self) -> str:
        return "" if self.is_saved else "Not saved"

    def is_set(self, name: str) -> bool:
        """Tell whether the material's own document sets a parameter."""
        return name in self._now.get("parameters", {})

    def _put(self, name: str, entry: Document, gesture: str | None = None) -> None:
        self.history.step(
            {**self._now, "parameters": {**self._now.get("parameters", {}), name: entry}}, gesture
        )

    def _entry(self, name: str, value: Any) -> Document:
        return parameter_entry(self.shader.parameters[name], value)

    def set_value(self, name: str, value: Any) -> None:
        """Set a parameter's constant or, where it has a texture, its factor."""
        if isinstance(texture := self.material[name], Texture):
            entry = self._now["parameters"][name] if self.is_set(name) else self._entry(name, texture)
            self._put(name, {**entry, "factor": value}, name)
        else:
            self._put(name, self._entry(name, value), name)

    def set_texture(self, name: str, files: list[bytes]) -> None:
        """Give a parameter a new image. Several files are the layers of an array, or the faces of a cube."""
        images = list(map(decode_image, files))
        old = self.material[name]
        kept = {key: getattr(old, key) for key in _KEPT_OPTIONS} if isinstance(old, Texture) else {}
        self._put(name, self._entry(name, Texture(images if len(images) > 1 else images[0], **kept)))

    def reset(self, name: str) -> None:
        """Reset a parameter to its parent's value, or to the shader's default."""
        if self.is_set(name):
            rest = {key: entry for key, entry in self._now["parameters"].items() if key != name}
            self.history.step({**self._now, "parameters": rest})

    def set_keyword(self, keyword: str, is_on: bool) -> None:
        others = [each for each in self.material.keywords if each != keyword]
        self.history.step({**self._now, "keywords": [*others, keyword] if is_on else others})

    def set_state(self, name: str, value: Any) -> None:
        self.history.step({**self._now, "states": {**self._now.get("states", {}), name: value}})

    def save(self, path: StrPath) -> None:
        """Save the material. It only overwrites its own file, or a file that it has been saved to before."""
        path = as_path(path).absolute()
        stored = self._definition.stored.get(path)
        if stored is None and os.path.lexists(path):
            raise InputError(f"{path} exists, and is not this material's file; choose another name")
        stamp = file_stamp(path)
        if stored and stamp not in ((), stored.stamp, self._warned.get(path)):
            self._warned[path] = stamp
            raise InputError(f"{path} has changed on disk; save again to overwrite it")
        self.material.save(path)
        self.path = path
        self.history.end_gesture()

    def sync_from_code(self) -> bool:
        """Record a change from Python code or another editor, as an undoable step. Return whether there was one."""
        found = document_of(self.material)
        if found == self._now:
            return False
        self.history.record(found)
        return True

    def sync_from_file(self) -> bool:
        """Reload the material if its file has changed, unless it has since been saved under another name.

        Return whether it was reloaded.
        """
        stored = self._definition.stored.get(self.path)
        if self.path != self.material.path or stored is None:
            return False
        if file_stamp(self.path) in (stored.stamp, self._warned.get(self.path)):
            return False
        fresh = Definition.from_file(self._definition.options)
        self.history.step(fresh.document)
        self._definition.mark_stored(self.path, fresh.stored[self.path].stamp)
        return True
