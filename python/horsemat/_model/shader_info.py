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
    """A parameter that a shader declares in its `Properties` block. `Shader.parameters` holds them.

    Attributes:
        name: The name that materials use.
        type: The property's type, such as `"Float"`, `"Color"` or `"Texture2D"`.
        default: The value that holds if a material sets none. For a texture property, this is the name of a plain
            texture, such as `"white"`.
        range: The minimum and the maximum. Each is None if there is no limit.
        offset: The offset in the std140 uniform block, in bytes. It is None for a texture property.
        size: The size in that block, in bytes. It is None for a texture property.
        takes_texture: Whether a material can give it a texture.
        label: The name for an editor to show, if the shader gives one.
        group: The heading for an editor to list it under, if the shader gives one.
        help: A description, if the shader gives one.
        is_srgb: Whether its texture is decoded from sRGB, unless the material says otherwise.
        is_normal: Whether its texture is a tangent-space normal map.
        is_occlusion: Whether its texture is ambient occlusion, which a factor below 1 fades toward white.
        is_hdr: Whether it is a colour that may be brighter than 1.
        keywords: The keywords that turn on automatically when it gets a texture or differs from its default.

    Example:
        ```python
        import horsemat as hm

        for parameter in hm.Shader("Unlit").parameters.values():
            print(parameter.name, parameter.type, parameter.default)
        ```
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
    is_normal: bool = False
    is_occlusion: bool = False
    is_hdr: bool = False
    keywords: tuple[str, ...] = ()

    @property
    def is_texture(self) -> bool:
        """Whether this is a texture property, which accepts only a texture and never a constant."""
        return self.offset is None


def float_count(parameter: Parameter) -> int:
    """Count the floats in a parameter's constant. An Int, a Bool and a texture have none."""
    return _FLOAT_COUNTS.get(parameter.type, 0)


class ShaderInfo(NamedTuple):
    """A shader's reflection data. It holds no handle, so it can be sent to another process."""

    name: str
    reference: str
    """The value of a material's "shader" key: a built-in name, or an absolute path."""
    parameters: Mapping[str, Parameter]
    keywords: tuple[str, ...]
    states: Mapping[str, Any]
    stages: tuple[str, ...]
    includes: tuple[Path, ...]
    """Every file that the shader includes, directly or indirectly. Built-in files are left out."""

    @classmethod
    def from_reflection(cls, reflection: Mapping[str, Any]) -> ShaderInfo:
        return cls(
            name=reflection["name"],
            reference=reflection["shader"],
            parameters={each["name"]: _parameter_from_reflection(each) for each in reflection["parameters"]},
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
        """The shader's file, followed by its includes. A built-in shader has no files."""
        return () if self.is_built_in else tuple(dict.fromkeys([Path(self.reference), *self.includes]))


def _parameter_from_reflection(reflected: Mapping[str, Any]) -> Parameter:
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
