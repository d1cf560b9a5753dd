"""Reading the High Definition Render Pipeline's shaders, following LitDataIndividualLayer.hlsl.

HDRP derives every keyword from the properties, so keywords are not read.
"""

from __future__ import annotations

import math

import numpy as np

from horsemat._formats.surface import Surface
from horsemat._formats.value import Value, apply

from . import read_common as common
from .inputs import ShaderInputs, Tiling
from .shaders import Shader

BLEND_MODES = {0: "alpha", 1: "additive", 4: "premultiplied"}
SUBSURFACE, STANDARD, ANISOTROPY, IRIDESCENCE, SPECULAR_COLOR, TRANSLUCENT = range(6)  # _MaterialID
SPHERE_REFRACTION, THIN_REFRACTION = 2, 3
PIXEL_DISPLACEMENT = 2
FILM_PATH = 3000
"""The optical path in nanometres, there and back, of a film whose _IridescenceThickness is 1."""

_SAME_AS_BASE = 6
_FILM_IOR = 1.5


def _uv_set(inputs: ShaderInputs, name: str) -> int:
    mapping = int(inputs.number(name, 0))
    if mapping in (0, 1):
        return mapping
    what = {4: "planar mapping", 5: "triplanar mapping"}.get(mapping, f"UV set {mapping}")
    inputs.note(name, "approximated", f"{what} becomes the first UV set")
    return 0


def _remapped(inputs: ShaderInputs, name: str, value: Value, most: float = 1) -> Value:
    least = inputs.number(f"{name}RemapMin", 0)
    return value * (inputs.number(f"{name}RemapMax", most) - least) + least


def _masked(inputs: ShaderInputs, name: str, uv: Tiling, default: float) -> Value:
    """Read a number times the red channel of its map."""
    return inputs.sample(f"{name}Map", "r", uv) * inputs.number(name, default)


def _thickness(inputs: ShaderInputs, name: str, uv: Tiling) -> Value:
    """Read a thickness: either a constant, or a map that is remapped by an offset and a scale."""
    if not inputs.texture(f"{name}Map"):
        return Value(inputs.number(name, 1))
    start, length = inputs.vector(f"{name}Remap", 0, 1)
    return inputs.sample(f"{name}Map", "r", uv) * length + start


def _read_states(surface: Surface, inputs: ShaderInputs) -> None:
    is_clipped = inputs.number("_AlphaCutoffEnable", 0) != 0
    is_blended = inputs.number("_SurfaceType", 0) != 0
    mode = "mask" if is_clipped else "opaque"
    if is_blended:
        mode = BLEND_MODES.get(int(inputs.number("_BlendMode", 0)), "alpha")
        if is_clipped:
            common.note_blended_cutout(inputs, "_AlphaCutoffEnable")
    common.set_blend_mode(surface, mode, inputs.number("_AlphaCutoff", 0.5))
    if inputs.number("_DoubleSidedEnable", 0) != 0:
        surface.states["cull_mode"] = "none"
    else:
        common.read_cull_mode(surface, inputs, "_TransparentCullMode" if is_blended else "_OpaqueCullMode")


def _read_emission(inputs: ShaderInputs, base: Tiling | None) -> Value:
    color = inputs.vector("_EmissiveColor", 0, 0, 0)
    if color.equals(0, 0, 0) or not inputs.is_assigned("_EmissiveColorMap"):
        return color
    if base and inputs.number("_UVEmissive", 0) == _SAME_AS_BASE:
        uv = base
    else:
        uv = inputs.tiling("_EmissiveColorMap", _uv_set(inputs, "_UVEmissive") if base else 0)
    return inputs.sample("_EmissiveColorMap", "rgb", uv, "color") * color


def _read_mask(surface: Surface, inputs: ShaderInputs, uv: Tiling) -> None:
    if not inputs.texture("_MaskMap"):
        surface["metallic"] = inputs.number("_Metallic", 0)
        surface["roughness"] = 1 - inputs.number("_Smoothness", 0.5)
        return
    metallic, occlusion, smoothness = inputs.sample("_MaskMap", "rga", uv)
    # Older materials have no remap range for metalness, and use _Metallic as a factor.
    surface["metallic"] = _remapped(inputs, "_Metallic", metallic, inputs.number("_Metallic", 1))
    surface["ao"] = _remapped(inputs, "_AO", occlusion)
    surface["roughness"] = 1 - _remapped(inputs, "_Smoothness", smoothness)


def _read_material_type(surface: Surface, inputs: ShaderInputs, uv: Tiling) -> None:
    kind = int(inputs.number("_MaterialID", STANDARD))
    if kind in (SUBSURFACE, TRANSLUCENT):
        surface["metallic"] = 0
        surface["subsurface"] = _masked(inputs, "_SubsurfaceMask", uv, 1)
        inputs.note(
            "_MaterialID", "approximated", "its diffusion profile is not read, so scattering is white"
        )
    elif kind == ANISOTROPY:
        amount = inputs.number("_Anisotropy", 0)
        surface["anisotropy"] = inputs.sample("_AnisotropyMap", "r", uv) * abs(amount)
        surface["anisotropy_rotation"] = math.pi / 2 if amount < 0 else 0
        if inputs.texture("_TangentMap"):
            surface["anisotropy_direction"] = inputs.sample("_TangentMap", "rg", uv)
    elif kind == IRIDESCENCE:
        surface["iridescence"] = _masked(inputs, "_IridescenceMask", uv, 1)
        surface["iridescence_ior"] = _FILM_IOR
        path = _thickness(inputs, "_IridescenceThickness", uv) * FILM_PATH
        surface["iridescence_thickness"] = path / (2 * _FILM_IOR)
        inputs.note("_MaterialID", "approximated", "its film keeps its optical path, with an index of 1.5")
    elif kind == SPECULAR_COLOR:
        specular = inputs.sample("_SpecularColorMap", "rgb", uv, "color")
        common.set_specular_color(surface, inputs, specular * inputs.color("_SpecularColor", 1, 1, 1))


def _read_refraction(surface: Surface, inputs: ShaderInputs, uv: Tiling) -> None:
    """Turn the opacity into transmission, as HDRP does."""
    surface["transmission"] = 1 - surface["opacity"]
    surface["opacity"] = 1
    del surface.states["blend_mode"]
    surface["ior"] = inputs.number("_Ior", 1.5)
    if inputs.number("_RefractionModel", 0) == THIN_REFRACTION:
        return
    surface["thickness"] = _thickness(inputs, "_Thickness", uv)
    color = inputs.sample("_TransmittanceColorMap", "rgb", uv, "color")
    surface["attenuation_color"] = color * inputs.color("_TransmittanceColor", 1, 1, 1)
    if "attenuation_color" in surface.values:
        surface["attenuation_distance"] = inputs.number("_ATDistance", 1)


def _read_detail(surface: Surface, inputs: ShaderInputs, base: Tiling) -> None:
    uv = inputs.tiling("_DetailMap", _uv_set(inputs, "_UVDetail"))
    if inputs.number("_LinkDetailsWithBase", 1) != 0:
        uv = base.after(uv)
    albedo, y, smoothness, x = inputs.sample("_DetailMap", "rgba", uv) - 0.5
    slope = Value(x, y) * (2 * inputs.number("_DetailNormalScale", 1))
    surface["detail_albedo"] = (albedo * inputs.number("_DetailAlbedoScale", 1) + 0.5).clamped()
    surface["detail_roughness"] = (0.5 - smoothness * inputs.number("_DetailSmoothnessScale", 1)).clamped()
    surface["detail_normal"] = Value(slope, apply(np.sqrt, (1 - (slope * slope).total()).clamped()))
    surface["detail_mask"] = inputs.sample("_MaskMap", "b", base)
    inputs.note("_DetailMap", "approximated", "its detail is multiplied and added, where HDRP overlays it")


def _read_height(surface: Surface, inputs: ShaderInputs, uv: Tiling) -> None:
    repeats = uv.repeats if inputs.number("_DisplacementLockTilingScale", 1) != 0 else 1
    surface["height"] = inputs.sample("_HeightMap", "r", uv)
    surface["height_scale"] = abs(inputs.number("_HeightAmplitude", 0.02)) / repeats
    if inputs.number("_DisplacementMode", 0) != PIXEL_DISPLACEMENT:
        inputs.note("_DisplacementMode", "approximated", "displacement of vertices becomes parallax")


def read_lit(inputs: ShaderInputs, _shader: Shader) -> Surface:
    surface, uv = Surface(), inputs.tiling("_BaseColorMap", _uv_set(inputs, "_UVBase"))
    _read_states(surface, inputs)
    common.read_base(surface, inputs, "_BaseColorMap", inputs.color("_BaseColor", 1, 1, 1, 1), uv)
    if surface.blend_mode != "opaque":
        surface["opacity"] = _remapped(inputs, "_Alpha", surface["opacity"])
    surface["emissive"] = _read_emission(inputs, uv)
    if inputs.number("_AlbedoAffectEmissive", 0) != 0:
        surface["emissive"] *= surface["albedo"]
    _read_mask(surface, inputs, uv)
    if inputs.number("_NormalMapSpace", 0) == 0:
        surface["normal"] = inputs.normal("_NormalMap", "_NormalScale", uv)
    elif inputs.is_assigned("_NormalMapOS"):
        inputs.note("_NormalMapOS", "dropped-feature", "its object-space normal map is left out")
    if inputs.is_assigned("_BentNormalMap"):
        inputs.note("_BentNormalMap", "dropped-feature", "its bent normal map is left out")
    _read_material_type(surface, inputs, uv)
    surface["clearcoat"] = _masked(inputs, "_CoatMask", uv, 0)
    if surface.blend_mode in BLEND_MODES.values():
        if inputs.number("_RefractionModel", 0) != 0:
            _read_refraction(surface, inputs, uv)
        elif inputs.number("_EnableBlendModePreserveSpecularLighting", 1) != 0:
            common.note_kept_specular(surface, inputs, "_EnableBlendModePreserveSpecularLighting")
    if inputs.texture("_DetailMap"):
        _read_detail(surface, inputs, uv)
    if inputs.number("_DisplacementMode", 0) != 0 and inputs.texture("_HeightMap"):
        _read_height(surface, inputs, uv)
    return surface


def read_unlit(inputs: ShaderInputs, _shader: Shader) -> Surface:
    surface, uv = common.unlit_surface(), inputs.tiling("_UnlitColorMap")
    _read_states(surface, inputs)
    common.read_base(surface, inputs, "_UnlitColorMap", inputs.color("_UnlitColor", 1, 1, 1, 1), uv)
    surface["albedo"] += _read_emission(inputs, None)
    return surface
