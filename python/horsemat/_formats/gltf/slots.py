"""Where glTF keeps PBR's parameters. The reader and the writer share these tables."""

from __future__ import annotations

from dataclasses import dataclass

TRANSFORM = "KHR_texture_transform"

REPEAT = 10497
WRAPS = {REPEAT: "repeat", 33071: "clamp", 33648: "mirror"}
BLEND_MODES = {"OPAQUE": "opaque", "MASK": "mask", "BLEND": "alpha"}
NEAREST, LINEAR, NEAREST_MIPMAP_NEAREST, LINEAR_MIPMAP_LINEAR = 9728, 9729, 9984, 9987

IMAGE_EXTENSIONS = ("EXT_texture_webp", "EXT_texture_avif", "MSFT_texture_dds", "KHR_texture_basisu")
"""The extensions that give a texture an alternative image. Basis is last, since it needs an optional package."""

CORE = ("pbrMetallicRoughness",)


def extension(name: str) -> tuple[str, str]:
    return "extensions", f"KHR_materials_{name}"


@dataclass(frozen=True)
class Part:
    """A parameter that is a factor times some channels of a texture. Some parameters have no factor."""

    parameter: str
    channels: str
    factor: str | None = None
    default: float = 0
    max_factor: float = 1

    @property
    def indices(self) -> list[int]:
        return ["rgba".index(each) for each in self.channels]


@dataclass(frozen=True)
class Slot:
    """A texture in the object at the path `owner`, and the parameters that read it."""

    owner: tuple[str, ...]
    texture: str
    parts: tuple[Part, ...]
    srgb: bool = False


def _single_part_slot(
    owner: str, key: str, parameter: str, channels: str, default: float = 0, max_factor: float = 1
) -> Slot:
    part = Part(parameter, channels, f"{key}Factor", default, max_factor)
    return Slot(extension(owner), f"{key}Texture", (part,), srgb=channels == "rgb")


_NO_LIMIT = 1e30

# The base colour, emission and occlusion are not listed, since each is handled by its own code.
SLOTS = (
    Slot(
        CORE,
        "metallicRoughnessTexture",
        (Part("roughness", "g", "roughnessFactor", 1), Part("metallic", "b", "metallicFactor", 1)),
    ),
    _single_part_slot("specular", "specular", "specular", "a", 1),
    _single_part_slot("specular", "specularColor", "specular_color", "rgb", 1, _NO_LIMIT),
    _single_part_slot("clearcoat", "clearcoat", "clearcoat", "r"),
    _single_part_slot("clearcoat", "clearcoatRoughness", "clearcoat_roughness", "g"),
    _single_part_slot("sheen", "sheenColor", "sheen_color", "rgb"),
    _single_part_slot("sheen", "sheenRoughness", "sheen_roughness", "a"),
    _single_part_slot("transmission", "transmission", "transmission", "r"),
    _single_part_slot("diffuse_transmission", "diffuseTransmission", "diffuse_transmission", "a"),
    _single_part_slot(
        "diffuse_transmission", "diffuseTransmissionColor", "diffuse_transmission_color", "rgb", 1
    ),
    _single_part_slot("volume", "thickness", "thickness", "g", 0, _NO_LIMIT),
    _single_part_slot("iridescence", "iridescence", "iridescence", "r"),
    Slot(extension("iridescence"), "iridescenceThicknessTexture", (Part("iridescence_thickness_mix", "g"),)),
    Slot(
        extension("anisotropy"),
        "anisotropyTexture",
        (Part("anisotropy_direction", "rg"), Part("anisotropy", "b", "anisotropyStrength")),
    ),
)

# The parameters in these two tables have the same defaults as in glTF.
NORMALS = {
    "normal": ((), "normalTexture"),
    "clearcoat_normal": (extension("clearcoat"), "clearcoatNormalTexture"),
}
CONSTANTS = {
    "ior": (extension("ior"), "ior"),
    "attenuation_color": (extension("volume"), "attenuationColor"),
    "attenuation_distance": (extension("volume"), "attenuationDistance"),
    "dispersion": (extension("dispersion"), "dispersion"),
    "anisotropy_rotation": (extension("anisotropy"), "anisotropyRotation"),
    "iridescence_ior": (extension("iridescence"), "iridescenceIor"),
    "iridescence_thickness": (extension("iridescence"), "iridescenceThicknessMaximum"),
    "iridescence_thickness_min": (extension("iridescence"), "iridescenceThicknessMinimum"),
}

EMISSIVE_STRENGTH = extension("emissive_strength")
SPECULAR_GLOSSINESS = extension("pbrSpecularGlossiness")
UNLIT = extension("unlit")

_OWNERS = (*(slot.owner for slot in SLOTS), *(owner for owner, _ in CONSTANTS.values()))
EXTENSIONS = {owner[-1] for owner in (*_OWNERS, EMISSIVE_STRENGTH, SPECULAR_GLOSSINESS, UNLIT)} - set(CORE)
