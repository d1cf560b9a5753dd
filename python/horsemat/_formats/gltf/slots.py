"""Where glTF keeps PBR's parameters. The reader and the writer share these tables."""

from __future__ import annotations

from dataclasses import dataclass

TRANSFORM = "KHR_texture_transform"

REPEAT = 10497
WRAPS = {REPEAT: "repeat", 33071: "clamp", 33648: "mirror"}
BLEND_MODES = {"OPAQUE": "opaque", "MASK": "mask", "BLEND": "alpha"}
NEAREST, LINEAR, NEAREST_MIPMAP_NEAREST, LINEAR_MIPMAP_LINEAR = 9728, 9729, 9984, 9987

IMAGE_EXTENSIONS = ("EXT_texture_webp", "EXT_texture_avif", "MSFT_texture_dds", "KHR_texture_basisu")
"""Each gives a texture a further image. The one that needs an optional package comes last."""

CORE = ("pbrMetallicRoughness",)


def extension(name: str) -> tuple[str, str]:
    return "extensions", f"KHR_materials_{name}"


@dataclass(frozen=True)
class Part:
    """A parameter that is a factor times some channels of a texture. Not all have a factor."""

    parameter: str
    channels: str
    factor: str | None = None
    default: float = 0
    ceiling: float = 1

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


def _simple(
    owner: str, key: str, parameter: str, channels: str, default: float = 0, ceiling: float = 1
) -> Slot:
    part = Part(parameter, channels, f"{key}Factor", default, ceiling)
    return Slot(extension(owner), f"{key}Texture", (part,), srgb=channels == "rgb")


_ANY = 1e30

# The base colour, emission and occlusion each have a rule of their own.
SLOTS = (
    Slot(
        CORE,
        "metallicRoughnessTexture",
        (Part("roughness", "g", "roughnessFactor", 1), Part("metallic", "b", "metallicFactor", 1)),
    ),
    _simple("specular", "specular", "specular", "a", 1),
    _simple("specular", "specularColor", "specular_color", "rgb", 1, _ANY),
    _simple("clearcoat", "clearcoat", "clearcoat", "r"),
    _simple("clearcoat", "clearcoatRoughness", "clearcoat_roughness", "g"),
    _simple("sheen", "sheenColor", "sheen_color", "rgb"),
    _simple("sheen", "sheenRoughness", "sheen_roughness", "a"),
    _simple("transmission", "transmission", "transmission", "r"),
    _simple("diffuse_transmission", "diffuseTransmission", "diffuse_transmission", "a"),
    _simple("diffuse_transmission", "diffuseTransmissionColor", "diffuse_transmission_color", "rgb", 1),
    _simple("volume", "thickness", "thickness", "g", 0, _ANY),
    _simple("iridescence", "iridescence", "iridescence", "r"),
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
