"""Reading the built-in pipeline's shaders, following UnityStandardInput.cginc."""

from __future__ import annotations

from horsemat._formats.surface import Surface
from horsemat._formats.value import Value

from . import read_common as common
from . import shaders
from .inputs import ShaderInputs, Tiling
from .shaders import Shader, gamma_to_linear

_MODES = {0: "opaque", 1: "mask", 2: "alpha", 3: "alpha", 4: "additive", 6: "multiply"}
_TRANSPARENT_MODE = 3  # unlike Fade, it keeps the highlights at full strength
_UNLIT_MODES = {shaders.UNLIT_TRANSPARENT: "alpha", shaders.UNLIT_CUTOUT: "mask"}


def _read_mode(surface: Surface, inputs: ShaderInputs) -> None:
    mode = int(inputs.number("_Mode", 0))
    if mode not in _MODES:
        inputs.note("_Mode", "approximated", f"the rendering mode {mode} becomes alpha blending")
    if mode == _TRANSPARENT_MODE:
        common.note_kept_specular(surface, inputs, "_Mode")
    common.set_blend_mode(surface, _MODES.get(mode, "alpha"), inputs.number("_Cutoff", 0.5))


def _read_metallic(surface: Surface, inputs: ShaderInputs, uv: Tiling) -> bool:
    """Read the metalness, and tell whether it has a map. The number is marked [Gamma], and a map replaces it."""
    if inputs.is_enabled("_MetallicGlossMap", "_METALLICGLOSSMAP"):
        surface["metallic"] = inputs.sample("_MetallicGlossMap", "r", uv)
        return True
    surface["metallic"] = gamma_to_linear(inputs.number("_Metallic", 0))
    return False


def _read_specular(surface: Surface, inputs: ShaderInputs, uv: Tiling) -> bool:
    has_map = inputs.is_enabled("_SpecGlossMap", "_SPECGLOSSMAP")
    if has_map:
        specular = inputs.sample("_SpecGlossMap", "rgb", uv, "color")
    else:
        specular = inputs.color("_SpecColor", 0.2, 0.2, 0.2)
    common.set_specular_color(surface, inputs, specular)
    return has_map


def _read_normal_and_emission(surface: Surface, inputs: ShaderInputs, uv: Tiling) -> None:
    if inputs.is_enabled("_BumpMap", "_NORMALMAP"):
        surface["normal"] = inputs.normal("_BumpMap", "_BumpScale", uv)
    surface["emissive"] = common.read_emission(inputs, inputs.color("_EmissionColor", 0, 0, 0), uv)


def read_standard(inputs: ShaderInputs, shader: Shader) -> Surface:
    surface, uv = Surface(), inputs.tiling("_MainTex")
    is_smoothness_in_albedo = shader != shaders.AUTODESK and inputs.has_keyword(
        "_SMOOTHNESS_TEXTURE_ALBEDO_CHANNEL_A", implied=inputs.number("_SmoothnessTextureChannel", 0) == 1
    )
    _read_mode(surface, inputs)
    tint = inputs.color("_Color", 1, 1, 1, 1)
    common.read_base(surface, inputs, "_MainTex", tint, uv, has_coverage=not is_smoothness_in_albedo)
    if shader == shaders.STANDARD_SPECULAR:
        slot, has_map = "_SpecGlossMap", _read_specular(surface, inputs, uv)
    else:
        slot, has_map = "_MetallicGlossMap", _read_metallic(surface, inputs, uv)
    if shader == shaders.AUTODESK:  # this shader stores roughness in the glossiness properties
        if inputs.is_enabled("_SpecGlossMap", "_SPECGLOSSMAP"):
            surface["roughness"] = inputs.sample("_SpecGlossMap", "r", uv)
        else:
            surface["roughness"] = inputs.number("_Glossiness", 0.5)
    elif has_map or is_smoothness_in_albedo:
        smoothness = inputs.sample("_MainTex" if is_smoothness_in_albedo else slot, "a", uv)
        surface["roughness"] = 1 - smoothness * inputs.number("_GlossMapScale", 1)
    else:
        surface["roughness"] = 1 - inputs.number("_Glossiness", 0.5)
    _read_normal_and_emission(surface, inputs, uv)
    common.read_occlusion(surface, inputs, uv)
    common.read_reflection_switches(surface, inputs, "_GlossyReflections")
    detail_uv = inputs.tiling("_DetailAlbedoMap", int(inputs.number("_UVSec", 0) != 0))
    if inputs.is_enabled("_DetailAlbedoMap", "_DETAIL_MULX2") and inputs.texture("_DetailAlbedoMap"):
        detail = inputs.sample("_DetailAlbedoMap", "rgb", detail_uv, "detail")
        surface["detail_albedo"] = detail * shaders.DETAIL_GAIN
    common.read_parallax_and_detail(surface, inputs, uv, detail_uv)
    return surface


def read_particles(inputs: ShaderInputs, shader: Shader) -> Surface:
    """Read a particle shader. Projects also use these for double-sided meshes, and for tinted unlit textures."""
    surface = common.unlit_surface() if shader == shaders.PARTICLES_UNLIT else Surface()
    uv = inputs.tiling("_MainTex")
    _read_mode(surface, inputs)
    common.read_cull_mode(surface, inputs, "_Cull")
    common.read_base(surface, inputs, "_MainTex", inputs.color("_Color", 1, 1, 1, 1), uv)
    if surface.kind == "Unlit":
        surface["albedo"] += common.read_emission(inputs, inputs.color("_EmissionColor", 0, 0, 0), uv)
        return surface
    has_map = _read_metallic(surface, inputs, uv)
    smoothness = inputs.sample("_MetallicGlossMap", "a", uv) if has_map else Value(1)
    surface["roughness"] = 1 - smoothness * inputs.number("_Glossiness", 0.5)
    _read_normal_and_emission(surface, inputs, uv)
    return surface


def read_unlit(inputs: ShaderInputs, shader: Shader) -> Surface:
    """Read one of the Unlit shaders, each of which has a colour or a texture, and never both."""
    surface = common.unlit_surface()
    if shader == shaders.UNLIT_COLOR:
        surface["albedo"] = inputs.color("_Color", 1, 1, 1)
        return surface
    common.set_blend_mode(surface, _UNLIT_MODES.get(shader, "opaque"), inputs.number("_Cutoff", 0.5))
    common.read_base(surface, inputs, "_MainTex", Value(1, 1, 1, 1), inputs.tiling("_MainTex"))
    return surface
