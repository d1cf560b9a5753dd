"""NVIDIA's OmniPBR, an MDL material that is converted from its parameters alone. Each texture input is RGBA."""

from __future__ import annotations

from horsemat._formats.surface import Surface
from horsemat._formats.value import Value, as_normal, mix

from . import layers
from .inputs import Inputs

_ONE_BY_DEFAULT = """albedo_brightness diffuse_tint opacity_constant opacity_mode bump_factor flip_tangent_v
    texture_scale detail_texture_scale clearcoat_weight clearcoat_tint clearcoat_transparency clearcoat_flatten
    clearcoat_bump_factor clearcoat_texture_scale"""

OMNI_PBR_DEFAULTS = {
    **dict.fromkeys(_ONE_BY_DEFAULT.split(), Value(1)),
    "diffuse_color_constant": Value(0.2),
    "reflection_roughness_constant": Value(0.5),
    "specular_level": Value(0.5),
    "emissive_color": Value(1, 0.1, 0.1),
    "emissive_intensity": Value(40),
    "detail_bump_factor": Value(0.3),
    "clearcoat_ior": Value(1.56),
}
"""The defaults that are not 0."""

_LUMINANCE = Value(0.2126, 0.7152, 0.0722)


def _add_albedo(surface: Surface, inputs: Inputs) -> None:
    color = inputs["diffuse_color_constant"]
    if "diffuse_texture" in inputs:
        color = inputs["diffuse_texture"].resized(3) * inputs["albedo_brightness"] + inputs["albedo_add"]
        color = mix(color, (color * _LUMINANCE).total(), inputs["albedo_desaturation"])
    inputs.ignore("albedo_")
    surface["albedo"] = color * inputs["diffuse_tint"]


def _add_orm(surface: Surface, inputs: Inputs) -> None:
    """Set occlusion, roughness and metalness. Each is a mix of a constant and its own map, or the packed ORM map."""
    is_packed = inputs.is_enabled("enable_ORM_texture", "ORM_texture") and "ORM_texture" in inputs

    def mapped(constant: Value, texture: str, channel: int, influence: str) -> Value:
        inputs.ignore(texture)
        if inputs[influence].equals(0) or not (is_packed or texture in inputs):
            return constant
        texel = inputs["ORM_texture"].resized(3)[channel] if is_packed else layers.grey(inputs[texture])
        return mix(constant, texel, inputs[influence])

    inputs.ignore("ORM_texture")
    surface["albedo"] *= mapped(Value(1), "ao_texture", 0, "ao_to_diffuse")
    surface["roughness"] = mapped(
        inputs["reflection_roughness_constant"],
        "reflectionroughness_texture",
        1,
        "reflection_roughness_texture_influence",
    )
    surface["metallic"] = mapped(
        inputs["metallic_constant"], "metallic_texture", 2, "metallic_texture_influence"
    )


def _mono(texel: Value, mode: Value) -> Value:
    """Reduce a texel to one number, by MDL's mono_mode: alpha, average, luminance or maximum."""
    red, green, blue, alpha = texel.resized(4)
    if mode.equals(0):
        return alpha
    if mode.equals(3):
        return layers.maximum(red, green, blue)
    return layers.grey(texel, _LUMINANCE if mode.equals(2) else layers.AVERAGE)


def _add_opacity(surface: Surface, inputs: Inputs) -> None:
    surface["opacity"] = inputs["opacity_constant"]
    if inputs.is_enabled("enable_opacity_texture") and "opacity_texture" in inputs:
        surface["opacity"] = _mono(inputs["opacity_texture"], inputs["opacity_mode"])
    if inputs.is_enabled("opacity_threshold") and "opacity" in surface.values:
        surface["alpha_cutoff"], surface.states["blend_mode"] = inputs["opacity_threshold"], "mask"
    surface.blend_if_transparent()


def _add_emission(surface: Surface, inputs: Inputs) -> None:
    color = inputs["emissive_color"]
    if "emissive_color_texture" in inputs:
        color = inputs["emissive_color_texture"].resized(3)
    if "emissive_mask_texture" in inputs:
        color *= inputs["emissive_mask_texture"].resized(3)
    layers.add_luminance(surface, inputs, color, inputs["emissive_intensity"])


def _add_normal(surface: Surface, inputs: Inputs, parameter: str, prefix: str) -> None:
    flips = 1 - Value(inputs["flip_tangent_u"], inputs["flip_tangent_v"]) * 2
    strength = inputs[f"{prefix}bump_factor"]
    if f"{prefix}normalmap_texture" in inputs and (texel := inputs[f"{prefix}normalmap_texture"]).samples:
        surface[parameter] = as_normal(texel, flips * strength)


def omni_pbr(inputs: Inputs) -> Surface:
    surface = Surface()
    _add_albedo(surface, inputs)
    _add_orm(surface, inputs)
    layers.set_specular_level(surface, inputs["specular_level"])
    _add_normal(surface, inputs, "normal", "")
    _add_normal(surface, inputs, "detail_normal", "detail_")
    if inputs.is_enabled("enable_emission", "emissive_"):
        _add_emission(surface, inputs)
    if inputs.is_enabled("enable_opacity", "enable_opacity"):
        _add_opacity(surface, inputs)
    inputs.ignore("opacity_")
    if inputs.is_enabled("enable_clearcoat", "clearcoat_"):
        inputs.copy(
            surface, clearcoat="clearcoat_weight", clearcoat_roughness="clearcoat_reflection_roughness"
        )
        _add_normal(surface, inputs, "clearcoat_normal", "clearcoat_")
    return surface
