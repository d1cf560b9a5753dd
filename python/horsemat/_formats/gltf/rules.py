"""What glTF 2.0 and its ratified extensions allow in materials, textures, samplers and images."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple, TypeAlias

from horsemat._formats.checker import ANY, NOT_NEGATIVE, UNIT, Range

from . import slots


class Numbers(NamedTuple):
    """One number, or a list of them."""

    limits: Range = UNIT
    length: int = 1
    allows_zero: bool | None = None
    """Whether 0 is allowed, where that differs from what `limits` says."""


class Choice(NamedTuple):
    values: tuple[object, ...]


class Index(NamedTuple):
    collection: str


@dataclass(frozen=True)
class Object:
    """An object, which may also have "extras" and "extensions"."""

    members: Mapping[str, Rule]
    extensions: Mapping[str, Object] = field(default_factory=dict)
    required: tuple[str, ...] = ()


Rule: TypeAlias = "Numbers | Choice | Index | Object | type"


def _texture_info(**more: Numbers) -> Object:
    pair = Numbers(ANY, 2)
    transform = Object({"offset": pair, "rotation": Numbers(ANY), "scale": pair, "texCoord": int})
    members: dict[str, Rule] = {"index": Index("textures"), "texCoord": int, **more}
    return Object(members, {slots.TRANSFORM: transform}, ("index",))


_INFO = _texture_info()
_NORMAL_INFO = _texture_info(scale=Numbers(ANY))
_SHARE, _AMOUNT, _RGB, _RGBA = Numbers(), Numbers(NOT_NEGATIVE), Numbers(UNIT, 3), Numbers(UNIT, 4)


def _mapped(**factors: Numbers) -> dict[str, Rule]:
    """Make the members NAMEFactor and NAMETexture for each name."""
    members: dict[str, Rule] = {}
    for name, rule in factors.items():
        members |= {f"{name}Factor": rule, f"{name}Texture": _INFO}
    return members


_MATERIAL_EXTENSIONS: dict[str, dict[str, Rule]] = {
    "anisotropy": {
        "anisotropyStrength": _SHARE,
        "anisotropyRotation": Numbers(ANY),
        "anisotropyTexture": _INFO,
    },
    "clearcoat": {
        **_mapped(clearcoat=_SHARE, clearcoatRoughness=_SHARE),
        "clearcoatNormalTexture": _NORMAL_INFO,
    },
    "diffuse_transmission": _mapped(diffuseTransmission=_SHARE, diffuseTransmissionColor=_RGB),
    "dispersion": {"dispersion": _AMOUNT},
    "emissive_strength": {"emissiveStrength": _AMOUNT},
    "ior": {"ior": Numbers(Range(1), allows_zero=True)},
    "iridescence": {
        **_mapped(iridescence=_SHARE),
        "iridescenceIor": Numbers(Range(1)),
        "iridescenceThicknessMinimum": _AMOUNT,
        "iridescenceThicknessMaximum": _AMOUNT,
        "iridescenceThicknessTexture": _INFO,
    },
    "pbrSpecularGlossiness": {
        **_mapped(diffuse=_RGBA),
        "specularFactor": _RGB,
        "glossinessFactor": _SHARE,
        "specularGlossinessTexture": _INFO,
    },
    "sheen": _mapped(sheenColor=_RGB, sheenRoughness=_SHARE),
    "specular": _mapped(specular=_SHARE, specularColor=Numbers(NOT_NEGATIVE, 3)),
    "transmission": _mapped(transmission=_SHARE),
    "unlit": {},
    "volume": {
        **_mapped(thickness=_AMOUNT),
        "attenuationDistance": Numbers(NOT_NEGATIVE, allows_zero=False),
        "attenuationColor": _RGB,
    },
}

_CORE = Object(
    {
        **_mapped(baseColor=_RGBA),
        "metallicFactor": _SHARE,
        "roughnessFactor": _SHARE,
        "metallicRoughnessTexture": _INFO,
    }
)

MATERIAL = Object(
    {
        "name": str,
        "pbrMetallicRoughness": _CORE,
        "normalTexture": _NORMAL_INFO,
        "occlusionTexture": _texture_info(strength=_SHARE),
        **_mapped(emissive=_RGB),
        "alphaMode": Choice(tuple(slots.BLEND_MODES)),
        "alphaCutoff": _AMOUNT,
        "doubleSided": bool,
    },
    {f"KHR_materials_{name}": Object(members) for name, members in _MATERIAL_EXTENSIONS.items()},
)

HOMES = {
    key: home
    for home, rule in {
        **MATERIAL.extensions,
        "pbrMetallicRoughness": _CORE,
        "the material itself": MATERIAL,
    }.items()
    for key in rule.members
}
"""The object that each property of a material belongs in."""

EXTENSION_HOMES = {
    **dict.fromkeys(MATERIAL.extensions, "a material"),
    **dict.fromkeys(_INFO.extensions, "a textureInfo, such as baseColorTexture"),
    **dict.fromkeys(slots.IMAGE_EXTENSIONS, "a texture"),
}

_WRAP = Choice(tuple(slots.WRAPS))

COLLECTIONS = {
    "samplers": Object(
        {
            "name": str,
            "magFilter": Choice((slots.NEAREST, slots.LINEAR)),
            "minFilter": Choice((slots.NEAREST, slots.LINEAR, 9984, 9985, 9986, 9987)),
            "wrapS": _WRAP,
            "wrapT": _WRAP,
        }
    ),
    "images": Object({"name": str, "uri": str, "mimeType": str, "bufferView": Index("bufferViews")}),
    "textures": Object(
        {"name": str, "sampler": Index("samplers"), "source": Index("images")},
        dict.fromkeys(slots.IMAGE_EXTENSIONS, Object({"source": Index("images")})),
    ),
    "materials": MATERIAL,
}

_GEOMETRY = (
    "accessors",
    "animations",
    "buffers",
    "bufferViews",
    "cameras",
    "meshes",
    "nodes",
    "scenes",
    "skins",
)
ROOT_KEYS = (
    *COLLECTIONS,
    *_GEOMETRY,
    *("asset", "scene", "extensionsUsed", "extensionsRequired", "extensions", "extras"),
)
