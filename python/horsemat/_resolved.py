"""A material with its parents and its shader's defaults folded in: what checks, comparisons and exporters read."""

from __future__ import annotations

import functools
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ._material import Material
from ._shader import Shader, built_in

_OPTION_DEFAULTS = {
    "factor": 1,
    "channel": None,
    "invert": False,
    "convention": "opengl",
    "uv_set": 0,
    "layer": 0,
    "wrap": "repeat",
    "filter": "linear",
    "anisotropy": 1,
}
_TRANSFORM_DEFAULTS = {"offset": [0, 0], "rotation": 0, "scale": [1, 1]}


@dataclass(frozen=True)
class Map:
    """The texture that a parameter is given. `options` has them all, as the material file names them."""

    name: str
    type: str
    """The shader property's, such as "Color" or "Texture2D"."""
    is_normal: bool
    files: tuple[str, ...]
    options: Mapping[str, Any]

    @property
    def file(self) -> str:
        """The layer that is shown."""
        return self.files[int(self.options["layer"])]

    @property
    def mapping(self) -> tuple[Any, ...]:
        """Equal for maps that lie exactly over each other."""
        transform = self.options["transform"]
        return self.options["uv_set"], *transform["offset"], transform["rotation"], *transform["scale"]


def map_of(entry: dict[str, Any], facts: dict[str, Any]) -> Map:
    options = {key: entry.get(key, default) for key, default in _OPTION_DEFAULTS.items()}
    options["srgb"] = entry.get("srgb", facts["srgb"])
    options["transform"] = _TRANSFORM_DEFAULTS | entry.get("transform", {})
    if isinstance(options["wrap"], str):
        options["wrap"] = [options["wrap"]] * 2
    if not facts["normal"] and facts["type"] != "Float":
        given = entry.get("factor", [])
        options["factor"] = given + [1] * ({"Vector2": 2, "Vector3": 3}.get(facts["type"], 4) - len(given))
    files = entry["value"] if isinstance(entry["value"], list) else [entry["value"]]
    return Map(facts["name"], facts["type"], facts["normal"], tuple(files), options)


class Resolved:
    def __init__(self, material: Material) -> None:
        self.material = material
        self.document = material._resolved()
        reference: str = self.document["shader"]
        self.is_built_in = not Path(reference).is_absolute()
        self.shader: Shader = built_in(reference) if self.is_built_in else material._shader()

    @functools.cached_property
    def values(self) -> dict[str, Any]:
        """Every parameter's constant, or its Map."""
        values = {}
        for facts in self.shader._facts["parameters"]:
            entry = self.document["parameters"].get(facts["name"], {"type": None, "value": facts["default"]})
            values[facts["name"]] = map_of(entry, facts) if entry["type"] == "texture" else entry["value"]
        return values

    @functools.cached_property
    def maps(self) -> list[Map]:
        return [value for value in self.values.values() if isinstance(value, Map)]

    @functools.cached_property
    def states(self) -> dict[str, Any]:
        """Every state."""
        variant = self.material._variant()
        return {key: value for key, value in variant.items() if key != "keywords"}

    @functools.cached_property
    def ancestors(self) -> list[str]:
        """Absolute paths, the parent first."""
        return list(self.material._ancestors())
