"""Writing for the built-in pipeline and for URP, whose Lit shader descends from Standard."""

from __future__ import annotations

from horsemat._formats.export_context import ExportContext
from horsemat._formats.value import Value
from horsemat._model.binding import UVTransform

from . import read_urp, shaders
from .material_builder import AssetVersion, MaterialBuilder
from .packing import MapGroup, RemappedChannel, TrackedSurface, solid_texel

_URP_VERSION = AssetVersion("d0353a89b1f911e48b9e16bdc9f2e058", 7)
_MAIN_MAPS = (
    "albedo",
    "opacity",
    "normal",
    "metallic",
    "roughness",
    "ao",
    "emissive",
    "emissive_strength",
    "height",
)
_MODES = {"opaque": 0, "mask": 1, "alpha": 2, "additive": 4, "multiply": 6}  # the last two are for particles

# The values of UnityEngine.Rendering.BlendMode, for the source and the destination.
_BLEND_FACTORS = {
    "opaque": (1, 0),
    "mask": (1, 0),
    "alpha": (5, 10),
    "premultiplied": (1, 10),
    "additive": (5, 1),
    "multiply": (2, 0),
}


def _write_blending(out: MaterialBuilder, source: TrackedSurface, mode: str) -> None:
    out.numbers["_SrcBlend"], out.numbers["_DstBlend"] = _BLEND_FACTORS[mode]
    out.numbers["_ZWrite"] = mode in ("opaque", "mask")
    out.numbers["_Cutoff"] = source.constant("alpha_cutoff")
    if mode == "mask":
        out.keywords.add("_ALPHATEST_ON")
        out.queue, out.render_type = 2450, "TransparentCutout"
    elif mode != "opaque":
        out.queue, out.render_type = 3000, "Transparent"
    if mode == "multiply":
        out.keywords.add("_ALPHAMODULATE_ON")


def _write_metallic_map(out: MaterialBuilder, maps: MapGroup, source: TrackedSurface, keyword: str) -> float:
    """Pack the metalness and the smoothness if either has a map, and return the smoothness's factor."""
    metallic, smoothness = source["metallic"], RemappedChannel.scaled(1 - source["roughness"])
    if metallic.samples or smoothness.channel is not None:
        maps.data(
            "_MetallicGlossMap", [metallic.channels[0], None, None, smoothness.channel], "metallic_smoothness"
        )
        out.keywords.add(keyword)
    return smoothness.most


def _write_occlusion(out: MaterialBuilder, maps: MapGroup, value: Value) -> None:
    channel, least, most = RemappedChannel.of(value)
    if channel is None:
        channel = solid_texel("black", 0, maps.sampling).channels[1]
    elif most != 1:
        channel, least = value.channels[0], 0
    maps.data("_OcclusionMap", [None, channel, None], "occlusion")
    out.numbers["_OcclusionStrength"] = 1 - least


def _write_shared_maps(
    out: MaterialBuilder, maps: MapGroup, source: TrackedSurface, context: ExportContext, *, is_urp: bool
) -> None:
    if source.has_map("normal"):
        out.numbers["_BumpScale"] = maps.normal("_BumpMap", source["normal"], "normal")
        out.keywords.add("_NORMALMAP")
    if "ao" in source:
        _write_occlusion(out, maps, source["ao"])
        if is_urp:
            out.keywords.add("_OCCLUSIONMAP")
    emission = maps.color("_EmissionMap", source.emission(), "emission", is_hdr=True)
    out.set_color("_EmissionColor", emission, is_hdr=is_urp)
    if any(emission):
        out.keywords.add("_EMISSION")
    if source.has_map("height"):
        maps.data("_ParallaxMap", [None, source["height"].channels[0], None], "height")
        out.numbers["_Parallax"] = source.constant("height_scale") * sum(map(abs, maps.transform.scale)) / 2
        out.keywords.add("_PARALLAXMAP")
        context.note("approximated", "Unity's parallax takes one step, and tilts no normals")


def _relative(detail: UVTransform, base: UVTransform) -> UVTransform:
    """Find the tiling that gives `detail` when it is applied after `base`."""
    scale = [own / (other or 1) for own, other in zip(detail.scale, base.scale, strict=True)]
    moves = zip(detail.v_up_translation, base.v_up_translation, scale, strict=True)
    return UVTransform.from_v_up(scale, 0, [own - other * factor for own, other, factor in moves])


def _write_detail(
    out: MaterialBuilder, main: MapGroup, source: TrackedSurface, context: ExportContext, *, is_urp: bool
) -> None:
    names = [name for name in ("detail_albedo", "detail_normal") if source.has_map(name)]
    if not names:
        return
    maps = MapGroup(out, context, source.peek(*names), has_uv_sets=not is_urp)
    out.keywords.add("_DETAIL_MULX2")
    out.tilings["_DetailAlbedoMap"] = _relative(maps.transform, main.transform) if is_urp else maps.transform
    if not is_urp:
        out.numbers["_UVSec"] = maps.uv_set
    if "detail_albedo" in names:
        albedo = source["detail_albedo"] / (1 if is_urp else shaders.DETAIL_GAIN)
        maps.data("_DetailAlbedoMap", albedo.channels, "detail_albedo", srgb=not is_urp)
    if "detail_normal" in names:
        strength = maps.normal("_DetailNormalMap", source["detail_normal"], "detail_normal")
        out.numbers["_DetailNormalMapScale"] = strength
    if "detail_mask" in source:
        mask = source["detail_mask"]
        white = None if mask.samples else solid_texel("white", 255, main.sampling).channels[0]
        main.data("_DetailMask", [white, None, None, mask.channels[0]], "detail_mask")


def _write_built_in_mode(out: MaterialBuilder, source: TrackedSurface, context: ExportContext) -> None:
    mode = source.state("blend_mode")
    if mode not in _MODES or (out.shader == shaders.STANDARD and mode in ("additive", "multiply")):
        context.note("approximated", f"{out.shader.name} cannot blend as {mode}, so it fades by its alpha")
        mode = "alpha"
    _write_blending(out, source, mode)
    out.numbers["_Mode"] = _MODES[mode]
    if mode in ("alpha", "additive"):
        out.keywords.add("_ALPHABLEND_ON")


def _write_built_in_unlit(
    out: MaterialBuilder, source: TrackedSurface, tint: list[float], context: ExportContext
) -> None:
    """Choose the simplest unlit shader that fits. Only the particle shader has a tint, a texture and states."""
    surface, cull = source.surface, source.state("cull_mode")
    textured = {
        "opaque": shaders.UNLIT_TEXTURE,
        "mask": shaders.UNLIT_CUTOUT,
        "alpha": shaders.UNLIT_TRANSPARENT,
    }
    if cull == "back" and surface.blend_mode == "opaque" and not source.has_map("albedo"):
        out.shader = shaders.UNLIT_COLOR
    elif cull == "back" and surface.blend_mode in textured and set(tint) == {1}:
        out.shader = textured[source.state("blend_mode")]
        out.numbers["_Cutoff"] = source.constant("alpha_cutoff")
    else:
        out.shader = shaders.PARTICLES_UNLIT
        out.numbers["_Cull"] = shaders.CULL_MODES.index(cull)
        _write_built_in_mode(out, source, context)


def write_built_in(source: TrackedSurface, context: ExportContext) -> MaterialBuilder:
    out = MaterialBuilder(context, shaders.STANDARD)
    is_unlit = source.surface.kind == "Unlit"
    maps = MapGroup(out, context, source.peek(*_MAIN_MAPS, "detail_mask"))
    out.tilings["_MainTex"] = maps.transform
    tint = maps.color("_MainTex", source.base_color(), "albedo", is_hdr=is_unlit)
    out.set_color("_Color", tint)
    if is_unlit:
        _write_built_in_unlit(out, source, tint, context)
        return out
    _write_built_in_mode(out, source, context)
    smoothness = _write_metallic_map(out, maps, source, "_METALLICGLOSSMAP")
    out.numbers["_Glossiness"] = out.numbers["_GlossMapScale"] = smoothness
    out.numbers["_Metallic"] = shaders.linear_to_gamma(RemappedChannel.of(source["metallic"]).most)
    _write_shared_maps(out, maps, source, context, is_urp=False)
    _write_detail(out, maps, source, context, is_urp=False)
    return out


def _write_urp_states(out: MaterialBuilder, source: TrackedSurface) -> None:
    mode = source.state("blend_mode")
    is_blended = mode in read_urp.BLEND_MODES
    _write_blending(out, source, mode)
    out.numbers |= {
        "_Surface": is_blended,
        "_Blend": read_urp.BLEND_MODES.index(mode) if is_blended else 0,
        "_BlendModePreserveSpecular": 0,
        "_AlphaClip": mode == "mask",
        "_Cull": shaders.CULL_MODES.index(source.state("cull_mode")),
    }
    if is_blended:
        out.keywords.add("_SURFACE_TYPE_TRANSPARENT")


def _write_clearcoat(out: MaterialBuilder, maps: MapGroup, source: TrackedSurface) -> None:
    mask = RemappedChannel.scaled(source["clearcoat"])
    smoothness = RemappedChannel.scaled(1 - source["clearcoat_roughness"])
    out.shader = shaders.URP_COMPLEX_LIT
    out.numbers |= {"_ClearCoat": 1, "_ClearCoatMask": mask.most, "_ClearCoatSmoothness": smoothness.most}
    if mask.channel is None and smoothness.channel is None:
        out.keywords.add("_CLEARCOAT")
        return
    channels = [1.0 if each.channel is None else each.channel for each in (mask, smoothness)]
    maps.data("_ClearCoatMap", [*channels, None], "clearcoat")
    out.keywords.add("_CLEARCOATMAP")


def write_urp(source: TrackedSurface, context: ExportContext) -> MaterialBuilder:
    is_unlit = source.surface.kind == "Unlit"
    out = MaterialBuilder(context, shaders.URP_UNLIT if is_unlit else shaders.URP_LIT, _URP_VERSION)
    maps = MapGroup(out, context, source.peek(*_MAIN_MAPS, "detail_mask", "clearcoat", "clearcoat_roughness"))
    out.tilings["_BaseMap"] = maps.transform
    out.set_color("_BaseColor", maps.color("_BaseMap", source.base_color(), "albedo", is_hdr=is_unlit))
    _write_urp_states(out, source)
    if is_unlit:
        return out
    out.numbers["_WorkflowMode"] = 1
    out.numbers["_Smoothness"] = _write_metallic_map(out, maps, source, "_METALLICSPECGLOSSMAP")
    out.numbers["_Metallic"] = RemappedChannel.of(source["metallic"]).most
    if not source.state("receive_shadows"):
        out.numbers["_ReceiveShadows"] = 0
        out.keywords.add("_RECEIVE_SHADOWS_OFF")
    _write_shared_maps(out, maps, source, context, is_urp=True)
    _write_detail(out, maps, source, context, is_urp=True)
    if "clearcoat" in source:
        _write_clearcoat(out, maps, source)
    return out
