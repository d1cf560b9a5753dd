"""The properties of BaseMaterial3D. Files omit properties that have their defaults. A default also sets the type."""

from __future__ import annotations

import math
from typing import NamedTuple

from .syntax import Color, Reference, Variant, Vector3

MATERIAL_TYPES = ("StandardMaterial3D", "ORMMaterial3D")

METADATA_KEY = "metadata/horsemat"
"""The property that stores a material's metadata, as a string of the JSON {"version": 1, "metadata": ...}."""
METADATA_VERSION = 1

# The meanings of enumerations, in the order of their numbers.
TRANSPARENCIES = ("opaque", "alpha", "mask", "hash", "depth pre-pass")
BLEND_MODES = ("alpha", "additive", "subtract", "multiply", "premultiplied")
CULL_MODES = ("back", "front", "none")
DEPTH_WRITES = (None, True, False)
FILTERS = (("nearest", 1), ("linear", 1), ("nearest", 1), ("linear", 1), ("nearest", 4), ("linear", 4))
"""Each filter, with its anisotropy in a project that keeps the default level."""

UNSHADED = 0
SPECULAR_DISABLED = 2
GREY_CHANNEL = 4
EMISSION_MULTIPLY = 1
DETAIL_MULTIPLY = 3
TRANSPARENT_QUEUE = 3000

HEIGHT_UNIT = 0.01
"""The depth in UV of a heightmap_scale of 1."""
SPECULAR_UNIT = 0.4
"""A non-metal's reflectance at normal incidence is (SPECULAR_UNIT * metallic_specular) squared."""
THICKNESS_UNIT = 20
"""The thickness for a refraction_scale of 1. It is chosen so that Godot's default scale gives a thickness of 1."""


class Property(NamedTuple):
    default: Variant
    least: float = -math.inf
    most: float = math.inf
    is_enumeration: bool = False


def _choice(default: int, count: int) -> Property:
    return Property(default, 0, count - 1, is_enumeration=True)


def _unit(default: float) -> Property:
    return Property(default, 0, 1)


_OFF = Property(False)

TEXTURES = {
    "albedo_texture": None,
    "orm_texture": None,
    "metallic_texture": None,
    "roughness_texture": None,
    "emission_texture": "emission_enabled",
    "normal_texture": "normal_enabled",
    "bent_normal_texture": "bent_normal_enabled",
    "rim_texture": "rim_enabled",
    "clearcoat_texture": "clearcoat_enabled",
    "anisotropy_flowmap": "anisotropy_enabled",
    "ao_texture": "ao_enabled",
    "heightmap_texture": "heightmap_enabled",
    "subsurf_scatter_texture": "subsurf_scatter_enabled",
    "subsurf_scatter_transmittance_texture": "subsurf_scatter_transmittance_enabled",
    "backlight_texture": "backlight_enabled",
    "refraction_texture": "refraction_enabled",
    "detail_mask": "detail_enabled",
    "detail_albedo": "detail_enabled",
    "detail_normal": "detail_enabled",
}
"""Each texture property, and the boolean property that enables it, if it has one."""

NORMAL_TEXTURES = ("normal_texture", "bent_normal_texture", "detail_normal")
COLOR_TEXTURES = ("albedo_texture", "emission_texture", "detail_albedo")

UNSUPPORTED = {
    "next_pass": Property(None),
    "alpha_antialiasing_mode": _choice(0, 3),
    "ao_light_affect": _unit(0),
    "billboard_mode": _choice(0, 4),
    "distance_fade_mode": _choice(0, 4),
    "stencil_mode": _choice(0, 4),
    **dict.fromkeys(
        (
            *("albedo_texture_msdf", "backlight_enabled", "bent_normal_enabled", "disable_ambient_light"),
            *("fixed_size", "grow", "heightmap_flip_binormal", "heightmap_flip_tangent"),
            *("proximity_fade_enabled", "shadow_to_opacity", "subsurf_scatter_skin_mode", "use_fov_override"),
            *("use_particle_trails", "use_point_size", "use_z_clip_scale", "uv1_triplanar", "uv2_triplanar"),
        ),
        _OFF,
    ),
}
"""PBR cannot reproduce these properties, so each is reported if it differs from its default."""

IGNORED = (
    *("alpha_antialiasing_edge", "alpha_hash_scale", "backlight", "billboard_keep_scale", "disable_fog"),
    *("disable_specular_occlusion", "distance_fade_max_distance", "distance_fade_min_distance"),
    *("emission_intensity", "fov_override", "grow_amount", "heightmap_deep_parallax", "heightmap_max_layers"),
    *("heightmap_min_layers", "msdf_outline_size", "msdf_pixel_range", "particles_anim_h_frames"),
    *("particles_anim_loop", "particles_anim_v_frames", "point_size", "proximity_fade_distance"),
    *("resource_local_to_scene", "resource_path", "script"),
    *("stencil_color", "stencil_compare", "stencil_flags"),
    *("stencil_outline_thickness", "stencil_reference", "subsurf_scatter_transmittance_boost"),
    *("subsurf_scatter_transmittance_depth", "uv1_triplanar_sharpness", "uv1_world_triplanar"),
    *("uv2_triplanar_sharpness", "uv2_world_triplanar", "vertex_color_is_srgb", "vertex_color_use_as_albedo"),
    "z_clip_scale",
)
"""These are not reported. Each tunes the engine's quality, or a feature that is reported under another name."""

PROPERTIES = {
    "resource_name": Property(""),
    "render_priority": Property(0, -128, 127),
    "transparency": _choice(0, len(TRANSPARENCIES)),
    "alpha_scissor_threshold": _unit(0.5),
    "blend_mode": _choice(0, len(BLEND_MODES)),
    "cull_mode": _choice(0, len(CULL_MODES)),
    "depth_draw_mode": _choice(0, len(DEPTH_WRITES)),
    "no_depth_test": _OFF,
    "depth_test": _choice(0, 2),
    "shading_mode": _choice(1, 3),
    "diffuse_mode": _choice(0, 4),
    "specular_mode": _choice(0, 3),
    "albedo_color": Property(Color(1, 1, 1), 0),
    "albedo_texture_force_srgb": _OFF,
    "metallic": _unit(0),
    "metallic_specular": _unit(0.5),
    "metallic_texture_channel": _choice(0, 5),
    "roughness": _unit(1),
    "roughness_texture_channel": _choice(0, 5),
    "emission": Property(Color(0, 0, 0), 0),
    "emission_energy_multiplier": Property(1, 0),
    "emission_operator": _choice(0, 2),
    "emission_on_uv2": _OFF,
    "normal_scale": Property(1, -16, 16),
    "rim": _unit(1),
    "rim_tint": _unit(0.5),
    "clearcoat": _unit(1),
    "clearcoat_roughness": _unit(0.5),
    "anisotropy": Property(0, -1, 1),
    "ao_on_uv2": _OFF,
    "ao_texture_channel": _choice(0, 5),
    "heightmap_scale": Property(5, -16, 16),
    "heightmap_flip_texture": _OFF,
    "subsurf_scatter_strength": _unit(0),
    "subsurf_scatter_transmittance_color": Property(Color(1, 1, 1), 0),
    "refraction_scale": Property(0.05, -1, 1),
    "refraction_texture_channel": _choice(0, 5),
    "detail_blend_mode": _choice(0, 4),
    "detail_uv_layer": _choice(0, 2),
    "uv1_scale": Property(Vector3(1, 1, 1)),
    "uv1_offset": Property(Vector3(0, 0, 0)),
    "uv2_scale": Property(Vector3(1, 1, 1)),
    "uv2_offset": Property(Vector3(0, 0, 0)),
    "texture_filter": _choice(3, len(FILTERS)),
    "texture_repeat": Property(True),
    "disable_receive_shadows": _OFF,
    **dict.fromkeys(filter(None, TEXTURES.values()), _OFF),
    **dict.fromkeys(TEXTURES, Property(None)),
    **UNSUPPORTED,
}


def is_known(key: str) -> bool:
    return key in PROPERTIES or key in IGNORED or key.startswith("metadata/")


def _is_finite(value: Variant) -> bool:
    numbers = value if isinstance(value, Color | Vector3) else [value] if isinstance(value, float) else []
    return all(abs(each) < 1e15 for each in numbers)  # it must stay a 32-bit float when it is decoded


def expected_type(key: str, value: Variant) -> str | None:
    """Describe the type that a property needs, or return None if the value has that type."""
    known = PROPERTIES[key]
    is_number = isinstance(value, float) and _is_finite(value)
    if known.default is None:
        return None if value is None or isinstance(value, Reference) else "an ExtResource or a SubResource"
    if isinstance(known.default, bool):
        return None if value in (True, False) else "true or false"
    if known.is_enumeration:
        is_listed = is_number and value in range(int(known.most) + 1)
        return None if is_listed else f"a whole number from 0 to {known.most}"
    if isinstance(known.default, int | float):
        return None if is_number else "a number"
    wanted = {str: "a string", Color: "Color(r, g, b, a)", Vector3: "Vector3(x, y, z)"}[type(known.default)]
    return None if type(value) is type(known.default) and _is_finite(value) else wanted
