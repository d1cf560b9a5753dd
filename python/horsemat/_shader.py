"""Shaders, as far as they can be known without a GPU."""

from __future__ import annotations

import functools
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from types import MappingProxyType
from typing import Any

from . import _native
from ._files import StrPath, as_path


@dataclass(frozen=True)
class Parameter:
    """One of a shader's properties. `offset` and `size` are bytes in its std140 block; a texture has none."""

    name: str
    type: str
    default: Any
    range: tuple[float | None, float | None]
    offset: int | None
    size: int | None
    takes_texture: bool
    label: str | None
    group: str | None
    help: str | None


def _parameter(facts: dict[str, Any]) -> Parameter:
    default = facts["default"]
    return Parameter(
        default=tuple(default) if isinstance(default, list) else default,
        range=(facts.get("min"), facts.get("max")),
        takes_texture="sampler" in facts,
        **{key: facts.get(key) for key in ("name", "type", "offset", "size", "label", "group", "help")},  # type: ignore[arg-type]
    )


class Shader:
    """A built-in shader such as "PBR", or a .matershader file.

    >>> hm.Shader("PBR").parameters["roughness"].range
    (0, 1)
    """

    def __init__(self, source: StrPath, *, include_paths: Iterable[StrPath] = ()) -> None:
        self._include_paths = [as_path(each).absolute() for each in include_paths]
        with _native.reporting([]) as report:
            desc = _native.Struct(
                "load_desc",
                path=as_path(source),
                include_paths=self._include_paths,
                include_path_count=len(self._include_paths),
                report=report,
            )
            self._handle = _native.create("shader", "shader_load", desc)

    @classmethod
    def _of(cls, material: _native.Handle) -> Shader:
        shader = cls.__new__(cls)
        shader._include_paths, shader._handle = [], _native.create("shader", "material_shader", material)
        return shader

    def reflection(self) -> dict[str, Any]:
        """All that is known of it, ready for `json.dump`."""
        return dict(_native.call_for_json("shader_reflect", self._handle))

    def schema(self) -> dict[str, Any]:
        """The JSON Schema of its materials."""
        return dict(_native.call_for_json("shader_schema", self._handle))

    @functools.cached_property
    def _facts(self) -> dict[str, Any]:
        return self.reflection()

    @property
    def name(self) -> str:
        return str(self._facts["name"])

    @functools.cached_property
    def parameters(self) -> Mapping[str, Parameter]:
        """By name, in the order of the Properties block."""
        return MappingProxyType({facts["name"]: _parameter(facts) for facts in self._facts["parameters"]})

    @property
    def keywords(self) -> tuple[str, ...]:
        return tuple(self._facts["keywords"])

    def __repr__(self) -> str:
        return f"Shader({self._facts['shader']!r})"


def base_schema() -> dict[str, Any]:
    """The JSON Schema of all materials."""
    return dict(_native.call_for_json("shader_schema", {"id": 0}))
