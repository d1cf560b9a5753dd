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
_FRACTION, _NON_NEGATIVE, _RGB, _RGBA = Numbers(), Numbers(NOT_NEGATIVE), Numbers(UNIT, 3), Numbers(UNIT, 4)


def _factors_and_textures(**factors: Numbers) -> dict[str, Rule]:
    """Make the members NAMEFactor and NAMETexture for each name."""
    members: dict[str, Rule] = {}
    for name, rule in factors.items():
        members |= {f"{name}Factor": rule, f"{name}Texture": _INFO}
    return members


_MATERIAL_EXTENSIONS: dict[str, dict[str, Rule]] = {
    "anisotropy": {
        "anisotropyStrength": _FRACTION,
        "anisotropyRotation": Numbers(ANY),
        "anisotropyTexture": _INFO,
    },
    "clearcoat": {
        **_factors_and_textures(clearcoat=_FRACTION, clearcoatRoughness=_FRACTION),
        "clearcoatNormalTexture": _NORMAL_INFO,
    },
    "diffuse_transmission": _factors_and_textures(
        diffuseTransmission=_FRACTION, diffuseTransmissionColor=_RGB
    ),
    "dispersion": {"dispersion": _NON_NEGATIVE},
    "emissive_strength": {"emissiveStrength": _NON_NEGATIVE},
    "ior": {"ior": Numbers(Range(1), allows_zero=True)},
    "iridescence": {
        **_factors_and_textures(iridescence=_FRACTION),
        "iridescenceIor": Numbers(Range(1)),
        "iridescenceThicknessMinimum": _NON_NEGATIVE,
        "iridescenceThicknessMaximum": _NON_NEGATIVE,
        "iridescenceThicknessTexture": _INFO,
    },
    "pbrSpecularGlossiness": {
        **_factors_and_textures(diffuse=_RGBA),
        "specularFactor": _RGB,
        "glossinessFactor": _FRACTION,
        "specularGlossinessTexture": _INFO,
    },
    "sheen": _factors_and_textures(sheenColor=_RGB, sheenRoughness=_FRACTION),
    "specular": _factors_and_textures(specular=_FRACTION, specularColor=Numbers(NOT_NEGATIVE, 3)),
    "transmission": _factors_and_textures(transmission=_FRACTION),
    "unlit": {},
    "volume": {
        **_factors_and_textures(thickness=_NON_NEGATIVE),
        "attenuationDistance": Numbers(NOT_NEGATIVE, allows_zero=False),
        "attenuationColor": _RGB,
    },
}

_CORE = Object(
    {
        **_factors_and_textures(baseColor=_RGBA),
        "metallicFactor": _FRACTION,
        "roughnessFactor": _FRACTION,
        "metallicRoughnessTexture": _INFO,
    }
)

MATERIAL = Object(
    {
        "name": str,
        "pbrMetallicRoughness": _CORE,
        "normalTexture": _NORMAL_INFO,
        "occlusionTexture": _texture_info(strength=_FRACTION),
        **_factors_and_textures(emissive=_RGB),
        "alphaMode": Choice(tuple(slots.BLEND_MODES)),
        "alphaCutoff": _NON_NEGATIVE,
        "doubleSided": bool,
    },
    {f"KHR_materials_{name}": Object(members) for name, members in _MATERIAL_EXTENSIONS.items()},
)

PROPERTY_OWNERS = {
    key: owner
    for owner, rule in {
        **MATERIAL.extensions,
        "pbrMetallicRoughness": _CORE,
        "the material itself": MATERIAL,
    }.items()
    for key in rule.members
}
"""The object that each property of a material belongs in."""

EXTENSION_OWNERS = {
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
