"""A material under check, and diagnostics that point into it."""

from __future__ import annotations

import contextlib
import json
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from .. import _json_places
from .._codes import diagnostic
from .._errors import InputError
from .._files import shown
from .._library import Entry
from .._material import load_from
from .._report import Diagnostic
from .._resolved import Map, Resolved


def read_document(entry: Entry) -> Any:
    """None if it is not JSON, which the C library has reported."""
    with contextlib.suppress(OSError, ValueError, RecursionError):
        return json.loads(entry.path.read_bytes())
    return None


def has_textures(document: Mapping[str, Any]) -> bool:
    """Whether a sound document may have any."""
    entries = document.get("parameters", {}).values()
    return "parent" in document or any(entry["type"] == "texture" for entry in entries)


def at_value(code: str, file: str, pointer: str, message: str, hint: str | None = None) -> Diagnostic:
    return diagnostic(code, file, message, hint, **_json_places.place(file, pointer))


@dataclass(frozen=True)
class Subject:
    """It keeps no handle, so that a large library's materials are not all held at once."""

    file: str
    shader: str
    blend_mode: str
    values: Mapping[str, Any]
    maps: list[Map]
    ancestors: list[str]

    @classmethod
    def of(cls, entry: Entry, spellings: Mapping[str, str]) -> Subject | None:
        """None if it has errors other than missing textures. `spellings` are the library's for absolute paths."""
        try:
            resolved = Resolved(load_from(replace(entry.origin, missing_texture="magenta")))
        except InputError:
            return None
        ancestors = [spellings.get(path) or shown(path) for path in resolved.ancestors]
        shader, blend_mode = resolved.document["shader"], resolved.states["blend_mode"]
        return cls(entry.file, shader, blend_mode, resolved.values, resolved.maps, ancestors)

    def about(
        self, map_: Map, code: str, message: str, hint: str | None = None, file: str = ""
    ) -> Diagnostic:
        """Points at the path of a map, or of one of its layers, in whichever document wrote it."""
        layer = [map_.files.index(file or map_.file)] if len(map_.files) > 1 else []
        pointer = _json_places.pointer_of(["parameters", map_.name, "value", *layer])
        found = (at_value(code, each, pointer, message, hint) for each in [self.file, *self.ancestors])
        return next((each for each in found if each.line), diagnostic(code, self.file, message, hint))

    def under_rule(self, map_: Map, code: str, message: str, file: str) -> Diagnostic:
        """Rules go by this material's path, so the fault is its own, even where a parent gives the map."""
        found = self.about(map_, code, message, file=file)
        if found.file == self.file:
            return found
        return at_value(code, self.file, "/parent", message, f'"{map_.name}" comes from {found.file}')
