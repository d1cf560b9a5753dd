"""What a shader declares: its parameters, keywords, states, stages and includes."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

SHADER_SUFFIX = ".matershader"

Constant: TypeAlias = float | int | bool | tuple[float, ...]
"""The value of a parameter that has no texture. A colour whose alpha is 1 has three numbers."""

_FLOAT_COUNTS = {"Float": 1, "Vector2": 2, "Vector3": 3, "Vector4": 4, "Color": 4, "Matrix": 16}


@dataclass(frozen=True, kw_only=True)
class Parameter:
    """One of a shader's properties. `offset` and `size` are bytes in its std140 block; a texture has none.

    >>> hm.Shader("PBR").parameters["ao"].is_occlusion
    True
    """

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
    is_srgb: bool = False
    """Its texture is colour, unless the material says otherwise."""
    is_normal: bool = False
    """Its texture is a tangent-space normal map."""
    is_occlusion: bool = False
    """Its texture's factor fades toward 1, not toward 0."""
    is_hdr: bool = False
    """It is a colour that may be brighter than 1."""
    keywords: tuple[str, ...] = ()
    """The keywords that it turns on by itself, when it gets a texture or leaves its default."""

    @property
    def is_texture(self) -> bool:
        """Whether it takes only a texture, and no constant."""
        return self.offset is None


def float_count(parameter: Parameter) -> int:
    """Count the floats in a parameter's constant. An Int, a Bool and a texture have none."""
    return _FLOAT_COUNTS.get(parameter.type, 0)


class ShaderInfo(NamedTuple):
    """A shader's reflection. It holds no handle, so it can go to another process."""

    name: str
    reference: str
    """What a material's "shader" says: a built-in name, or an absolute path."""
    parameters: Mapping[str, Parameter]
    keywords: tuple[str, ...]
    states: Mapping[str, Any]
    stages: tuple[str, ...]
    includes: tuple[Path, ...]
    """Every file that it includes, directly or not, other than the built-in ones."""

    @classmethod
    def from_reflection(cls, reflection: Mapping[str, Any]) -> ShaderInfo:
        return cls(
            name=reflection["name"],
            reference=reflection["shader"],
            parameters={each["name"]: _parameter(each) for each in reflection["parameters"]},
            keywords=tuple(reflection["keywords"]),
            states=reflection["states"],
            stages=tuple(reflection["stages"]),
            includes=tuple(dict.fromkeys(Path(edge["file"]) for edge in reflection["includes"])),
        )

    @property
    def is_built_in(self) -> bool:
        return not self.reference.lower().endswith(SHADER_SUFFIX)

    @property
    def files(self) -> tuple[Path, ...]:
        """Its own file, and then its includes. A built-in shader has none."""
        return () if self.is_built_in else tuple(dict.fromkeys([Path(self.reference), *self.includes]))


def _parameter(reflected: Mapping[str, Any]) -> Parameter:
    default = reflected["default"]
    return Parameter(
        name=reflected["name"],
        type=reflected["type"],
        default=tuple(default) if isinstance(default, list) else default,
        range=(reflected.get("min"), reflected.get("max")),
        offset=reflected.get("offset"),
        size=reflected.get("size"),
        takes_texture="sampler" in reflected,
        label=reflected.get("label"),
        group=reflected.get("group"),
        help=reflected.get("help"),
        is_srgb=reflected.get("srgb", False),
        is_normal=reflected.get("normal", False),
        is_occlusion=reflected.get("occlusion", False),
        is_hdr=reflected.get("hdr", False),
        keywords=tuple(reflected[key] for key in ("keyword", "switch") if key in reflected),
    )
