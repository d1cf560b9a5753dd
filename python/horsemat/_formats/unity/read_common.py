"""Reading the properties that several pipelines' shaders have in common."""

from __future__ import annotations

from horsemat._formats.surface import Surface, from_specular
from horsemat._formats.value import Value
from horsemat._model.shader import built_in_shader

from .inputs import ShaderInputs, Tiling
from .shaders import CULL_MODES


def unlit_surface() -> Surface:
    return Surface(built_in_shader("Unlit"))


def set_blend_mode(surface: Surface, mode: str, cutoff: float) -> None:
    if mode != "opaque":
        surface.states["blend_mode"] = mode
    if mode == "mask":
        surface["alpha_cutoff"] = cutoff


def read_cull_mode(surface: Surface, inputs: ShaderInputs, name: str) -> None:
    if (mode := int(inputs.number(name, 2))) in (0, 1):
        surface.states["cull_mode"] = CULL_MODES[mode]


def note_kept_specular(surface: Surface, inputs: ShaderInputs, name: str) -> None:
    if surface.kind == "PBR":
        inputs.note(
            name, "approximated", "its highlights fade with its opacity, where Unity keeps them whole"
        )


def note_blended_cutout(inputs: ShaderInputs, name: str) -> None:
    inputs.note(name, "dropped-feature", "it is blended, so its alpha clipping is left out")


def read_base(
    surface: Surface, inputs: ShaderInputs, slot: str, tint: Value, uv: Tiling, *, has_coverage: bool = True
) -> None:
    """Read the albedo and opacity. The blend mode must be set first. `has_coverage` says that alpha is opacity."""
    surface["albedo"] = inputs.sample(slot, "rgb", uv, "color") * tint[:3]
    if surface.blend_mode != "opaque":
        surface["opacity"] = tint[3] * (inputs.sample(slot, "a", uv) if has_coverage else 1)


def read_emission(inputs: ShaderInputs, color: Value, uv: Tiling) -> Value:
    """Read the emission of the built-in pipeline or of URP, which a checkbox turns on."""
    if "_EMISSION" not in inputs.material.keywords or color.equals(0, 0, 0):
        return Value(0, 0, 0)
    return inputs.sample("_EmissionMap", "rgb", uv, "color") * color


def set_specular_color(surface: Surface, inputs: ShaderInputs, specular: Value) -> None:
    surface["albedo"], surface["metallic"] = from_specular(surface["albedo"], specular)
    inputs.material.shader.note("approximated", "its specular colour becomes a metalness")


def read_parallax_and_detail(surface: Surface, inputs: ShaderInputs, uv: Tiling, detail_uv: Tiling) -> None:
    """Read the parallax map, detail normal and detail mask, which are the same in Standard and in URP's Lit."""
    if inputs.is_enabled("_ParallaxMap", "_PARALLAXMAP"):
        surface["height"] = inputs.sample("_ParallaxMap", "g", uv)
        surface["height_scale"] = inputs.number("_Parallax", 0.02) / uv.repeats
        inputs.note("_ParallaxMap", "approximated", "parallax is traced, where Unity takes one step")
    if inputs.is_enabled("_DetailNormalMap", "_DETAIL_MULX2", "_DETAIL_SCALED"):
        surface["detail_normal"] = inputs.normal("_DetailNormalMap", "_DetailNormalMapScale", detail_uv)
    if surface.values.keys() & {"detail_albedo", "detail_normal"}:
        surface["detail_mask"] = inputs.sample("_DetailMask", "a", uv)


def read_occlusion(surface: Surface, inputs: ShaderInputs, uv: Tiling) -> None:
    surface["ao"] = (inputs.sample("_OcclusionMap", "g", uv) - 1) * inputs.number("_OcclusionStrength", 1) + 1


def read_reflection_switches(surface: Surface, inputs: ShaderInputs, reflections: str) -> None:
    off = [name for name in ("_SpecularHighlights", reflections) if inputs.number(name, 1) == 0]
    if len(off) == 2:
        surface["specular"] = 0
    elif off:
        inputs.note(
            off[0], "dropped-feature", f"{off[0]} is off, but lights and the environment both reflect"
        )
