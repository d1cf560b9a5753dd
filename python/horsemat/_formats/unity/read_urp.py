"""Reading the Universal Render Pipeline's shaders, following LitInput.hlsl."""

from __future__ import annotations

from horsemat._formats.surface import Surface
from horsemat._formats.value import Value

from . import read_common as common
from . import shaders
from .inputs import ShaderInputs, Tiling
from .shaders import Shader

BLEND_MODES = ("alpha", "premultiplied", "additive", "multiply")
"""The blend modes, indexed by the value of _Blend."""


def _read_states(surface: Surface, inputs: ShaderInputs) -> None:
    is_clipped = inputs.number("_AlphaClip", 0) != 0
    mode = "mask" if is_clipped else "opaque"
    if inputs.number("_Surface", 0) != 0:
        mode = dict(enumerate(BLEND_MODES)).get(int(inputs.number("_Blend", 0)), "alpha")
        # With this keyword, the shader premultiplies the diffuse light itself, and keeps the highlights whole.
        keeps_specular = inputs.number("_BlendModePreserveSpecular", float(mode == "premultiplied")) != 0
        if inputs.has_keyword("_ALPHAPREMULTIPLY_ON", implied=keeps_specular):
            mode = "alpha" if mode == "premultiplied" else mode
            common.note_kept_specular(surface, inputs, "_Blend")
        if is_clipped:
            common.note_blended_cutout(inputs, "_AlphaClip")
    common.set_blend_mode(surface, mode, inputs.number("_Cutoff", 0.5))
    common.read_cull_mode(surface, inputs, "_Cull")


def _read_reflectance(surface: Surface, inputs: ShaderInputs, uv: Tiling, *, is_specular: bool) -> str | None:
    """Read the metalness or the specular colour, and return the slot of its map, if it has one."""
    slot = "_SpecGlossMap" if is_specular else "_MetallicGlossMap"
    has_map = inputs.is_enabled(slot, "_METALLICSPECGLOSSMAP", "_METALLICGLOSSMAP")
    if not is_specular:
        surface["metallic"] = inputs.sample(slot, "r", uv) if has_map else inputs.number("_Metallic", 0)
    elif has_map:
        common.set_specular_color(surface, inputs, inputs.sample(slot, "rgb", uv, "color"))
    else:
        common.set_specular_color(surface, inputs, inputs.color("_SpecColor", 0.2, 0.2, 0.2))
    return slot if has_map else None


def _read_layers(surface: Surface, inputs: ShaderInputs, uv: Tiling) -> None:
    if inputs.is_enabled("_OcclusionMap", "_OCCLUSIONMAP"):
        common.read_occlusion(surface, inputs, uv)
    common.read_reflection_switches(surface, inputs, "_EnvironmentReflections")
    detail_uv = inputs.tiling("_DetailAlbedoMap").after(uv)
    has_detail = inputs.is_enabled("_DetailAlbedoMap", "_DETAIL_MULX2", "_DETAIL_SCALED")
    if has_detail and inputs.texture("_DetailAlbedoMap"):
        detail = inputs.sample("_DetailAlbedoMap", "rgb", detail_uv, "detail")
        surface["detail_albedo"] = (detail - 0.5) * inputs.number("_DetailAlbedoMapScale", 1) + 0.5
    common.read_parallax_and_detail(surface, inputs, uv, detail_uv)


def read_lit(inputs: ShaderInputs, shader: Shader) -> Surface:
    surface, uv = Surface(), inputs.tiling("_BaseMap")
    is_particle = shader == shaders.URP_PARTICLES_LIT
    _read_states(surface, inputs)
    if inputs.number("_ReceiveShadows", 1) == 0 and not is_particle:
        surface.states["receive_shadows"] = False
    is_smoothness_in_albedo = not is_particle and inputs.has_keyword(
        "_SMOOTHNESS_TEXTURE_ALBEDO_CHANNEL_A",
        implied=inputs.number("_SmoothnessTextureChannel", 0) == 1 and inputs.number("_Surface", 0) == 0,
    )
    tint = inputs.color("_BaseColor", 1, 1, 1, 1)
    common.read_base(surface, inputs, "_BaseMap", tint, uv, has_coverage=not is_smoothness_in_albedo)
    is_specular = not is_particle and inputs.number("_WorkflowMode", 1) == 0
    own_slot = _read_reflectance(surface, inputs, uv, is_specular=is_specular)
    slot = "_BaseMap" if is_smoothness_in_albedo else own_slot
    smoothness = inputs.sample(slot, "a", uv) if slot else Value(1)
    surface["roughness"] = 1 - smoothness * inputs.number("_Smoothness", 0.5)
    if inputs.is_enabled("_BumpMap", "_NORMALMAP"):
        surface["normal"] = inputs.normal("_BumpMap", "_BumpScale", uv)
    surface["emissive"] = common.read_emission(inputs, inputs.vector("_EmissionColor", 0, 0, 0), uv)
    if not is_particle:
        _read_layers(surface, inputs, uv)
    if shader == shaders.URP_COMPLEX_LIT and inputs.number("_ClearCoat", 0) != 0:
        mask, smoothness = inputs.sample("_ClearCoatMap", "rg", uv)
        surface["clearcoat"] = mask * inputs.number("_ClearCoatMask", 0)
        surface["clearcoat_roughness"] = 1 - smoothness * inputs.number("_ClearCoatSmoothness", 1)
    return surface


def read_unlit(inputs: ShaderInputs, shader: Shader) -> Surface:
    surface, uv = common.unlit_surface(), inputs.tiling("_BaseMap")
    _read_states(surface, inputs)
    common.read_base(surface, inputs, "_BaseMap", inputs.color("_BaseColor", 1, 1, 1, 1), uv)
    if shader == shaders.URP_PARTICLES_UNLIT:
        surface["albedo"] += common.read_emission(inputs, inputs.vector("_EmissionColor", 0, 0, 0), uv)
    return surface
