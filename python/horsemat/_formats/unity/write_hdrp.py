"""Writing for the High Definition Render Pipeline."""

from __future__ import annotations

import math

from horsemat._formats.export_context import ExportContext
from horsemat._formats.value import Value, mix

from . import read_hdrp, shaders
from .material_builder import AssetVersion, MaterialBuilder
from .packing import MapGroup, RemappedChannel, TrackedSurface, solid_texel

_VERSION = AssetVersion("da692e001514ec24dbc4cca1949ff7e8", 12)
_BASE_MAPS = (
    *("albedo", "opacity", "normal", "metallic", "roughness", "ao", "height", "detail_mask", "clearcoat"),
    *("anisotropy", "iridescence", "iridescence_thickness", "iridescence_thickness_mix"),
    *("transmission", "thickness", "attenuation_color"),
)
_DETAIL_MAPS = ("detail_albedo", "detail_normal", "detail_roughness")
_BLEND_MODES = {name: number for number, name in read_hdrp.BLEND_MODES.items()}


def _set_uv_set(out: MaterialBuilder, name: str, mask: str, maps: MapGroup) -> None:
    out.numbers[name] = maps.uv_set
    out.vectors[mask] = tuple(float(index == maps.uv_set) for index in range(4))


def _write_states(
    out: MaterialBuilder, source: TrackedSurface, context: ExportContext, *, refracts: bool
) -> None:
    mode, cull = source.state("blend_mode"), source.state("cull_mode")
    if mode == "multiply":
        context.note("approximated", "HDRP cannot blend as multiply, so it fades by its alpha")
    is_blended = refracts or mode not in ("opaque", "mask")
    faces = shaders.CULL_MODES.index(cull)
    out.numbers |= {
        "_SurfaceType": is_blended,
        "_BlendMode": _BLEND_MODES.get(mode, 0),
        "_EnableBlendModePreserveSpecularLighting": refracts,
        "_SrcBlend": 1,
        "_DstBlend": (1 if mode == "additive" else 10) if is_blended else 0,
        "_ZWrite": not is_blended,
        "_ZTestDepthEqualForOpaque": 4 if is_blended else 3,
        "_AlphaCutoffEnable": mode == "mask",
        "_AlphaCutoff": source.constant("alpha_cutoff"),
        "_DoubleSidedEnable": cull == "none",
        **dict.fromkeys(("_CullMode", "_CullModeForward"), faces),
        **dict.fromkeys(("_OpaqueCullMode", "_TransparentCullMode"), faces or 2),
    }
    switches = {
        "_SURFACE_TYPE_TRANSPARENT": is_blended,
        "_ALPHATEST_ON": mode == "mask",
        "_DOUBLESIDED_ON": not faces,
    }
    out.keywords.update(name for name, is_on in switches.items() if is_on)
    out.queue = 3000 if is_blended else 2475 if mode == "mask" else 2225
    out.render_type = "Transparent" if is_blended else "TransparentCutout" if mode == "mask" else ""


def _write_mask(out: MaterialBuilder, maps: MapGroup, source: TrackedSurface, *, has_detail: bool) -> None:
    values = {"_Metallic": source["metallic"], "_AO": source["ao"], "_Smoothness": 1 - source["roughness"]}
    ranges = {name: RemappedChannel.of(value) for name, value in values.items()}
    out.numbers |= {name: ranges[name].most for name in ("_Metallic", "_Smoothness")}
    detail = source["detail_mask"] if has_detail and "detail_mask" in source else None
    is_mapped = any(each.samples for each in (*values.values(), detail or Value()))
    if not is_mapped and not detail and "ao" not in source:
        return
    red, green, alpha = (each.channel for each in ranges.values())
    blue = detail.channels[0] if detail else 1.0 if has_detail else None
    maps.data(
        "_MaskMap",
        [red if is_mapped else solid_texel("white", 255, maps.sampling).channels[0], green, blue, alpha],
        "mask",
    )
    out.keywords.add("_MASKMAP")
    for name, each in ranges.items():
        out.numbers |= {f"{name}RemapMin": each.least, f"{name}RemapMax": each.most}


def _write_emission(out: MaterialBuilder, source: TrackedSurface, context: ExportContext) -> None:
    emission = source.emission()
    maps = MapGroup(out, context, [emission], has_uv_sets=True)
    out.set_color(
        "_EmissiveColor", maps.color("_EmissiveColorMap", emission, "emission", is_hdr=True), is_hdr=True
    )
    out.numbers["_EmissiveExposureWeight"] = 0  # ignore exposure, or the colour would mean a few nits
    if emission.samples:
        out.tilings["_EmissiveColorMap"] = maps.transform
        _set_uv_set(out, "_UVEmissive", "_UVMappingMaskEmissive", maps)
        out.keywords.add("_EMISSIVE_COLOR_MAP")


def _write_thickness(out: MaterialBuilder, maps: MapGroup, name: str, value: Value, keyword: str) -> None:
    channel, least, most = RemappedChannel.of(value)
    out.numbers[name] = most
    if channel is not None:
        maps.data(f"{name}Map", [channel], "thickness")
        out.vectors[f"{name}Remap"] = (least, most - least, 0, 0)
        out.keywords.add(keyword)


def _write_anisotropy(out: MaterialBuilder, maps: MapGroup, source: TrackedSurface) -> None:
    """Write anisotropy. HDRP supports only quarter turns, so any other rotation stays unread, and is reported."""
    angle = 0 if source.has_map("anisotropy_rotation") else source.surface["anisotropy_rotation"].numbers[0]
    if abs(math.sin(2 * angle)) < 1e-4:
        source.constant("anisotropy_rotation")
    sign = 1 if math.cos(2 * angle) >= 0 else -1
    out.numbers["_Anisotropy"] = sign * maps.number("_AnisotropyMap", source["anisotropy"], "anisotropy")
    out.numbers["_MaterialID"] = read_hdrp.ANISOTROPY
    out.keywords.add("_MATERIAL_FEATURE_ANISOTROPY")
    if source.has_map("anisotropy"):
        out.keywords.add("_ANISOTROPYMAP")


def _write_iridescence(
    out: MaterialBuilder, maps: MapGroup, source: TrackedSurface, context: ExportContext
) -> None:
    nanometres = mix(
        source["iridescence_thickness_min"],
        source["iridescence_thickness"],
        source["iridescence_thickness_mix"],
    )
    path = nanometres * (2 * source.constant("iridescence_ior") / read_hdrp.FILM_PATH)
    _write_thickness(out, maps, "_IridescenceThickness", path.clamped(), "_IRIDESCENCE_THICKNESSMAP")
    out.numbers["_IridescenceMask"] = maps.number("_IridescenceMaskMap", source["iridescence"], "iridescence")
    out.numbers["_MaterialID"] = read_hdrp.IRIDESCENCE
    out.keywords.add("_MATERIAL_FEATURE_IRIDESCENCE")
    context.note("approximated", "its film keeps its optical path, but HDRP chooses the film's index")


def _write_refraction(out: MaterialBuilder, maps: MapGroup, source: TrackedSurface) -> None:
    out.numbers["_Ior"] = source.constant("ior")
    if "thickness" not in source:
        out.numbers["_RefractionModel"] = read_hdrp.THIN_REFRACTION
        out.keywords.add("_REFRACTION_THIN")
        return
    out.numbers["_RefractionModel"] = read_hdrp.SPHERE_REFRACTION
    out.keywords.add("_REFRACTION_SPHERE")
    _write_thickness(out, maps, "_Thickness", source["thickness"], "_THICKNESSMAP")
    if distance := source.constant("attenuation_distance"):
        out.numbers["_ATDistance"] = distance
        color = maps.color("_TransmittanceColorMap", source["attenuation_color"], "transmittance")
        out.set_color("_TransmittanceColor", color)
        if source.has_map("attenuation_color"):
            out.keywords.add("_TRANSMITTANCECOLORMAP")


def _write_detail(out: MaterialBuilder, source: TrackedSurface, context: ExportContext) -> None:
    maps = MapGroup(out, context, source.peek(*_DETAIL_MAPS), has_uv_sets=True)
    x, y, _ = source["detail_normal"].normalized() * 0.5 + 0.5
    packed = Value(source["detail_albedo"].total() / 3, y, 1 - source["detail_roughness"], x)
    if not packed.samples:  # a normal map of strength 0 leaves only constants
        packed *= solid_texel("white", 255, maps.sampling)[0]
    maps.data("_DetailMap", packed.channels, "detail")
    out.tilings["_DetailMap"] = maps.transform
    out.numbers["_LinkDetailsWithBase"] = 0
    _set_uv_set(out, "_UVDetail", "_UVDetailsMappingMask", maps)
    out.keywords |= {"_DETAIL_MAP", "_NORMALMAP"}
    context.note("approximated", "HDRP's detail is grey, and is overlaid")


def _write_height(out: MaterialBuilder, maps: MapGroup, source: TrackedSurface) -> None:
    maps.data("_HeightMap", source["height"].channels, "height")
    depth = source.constant("height_scale")
    out.numbers |= {
        "_DisplacementMode": read_hdrp.PIXEL_DISPLACEMENT,
        "_DisplacementLockObjectScale": 0,
        "_DisplacementLockTilingScale": 0,
        "_HeightAmplitude": depth,
        "_HeightPoMAmplitude": depth * 100,  # in centimetres; the editor derives _HeightAmplitude from it
        "_HeightCenter": 1,
    }
    out.keywords |= {"_HEIGHTMAP", "_PIXEL_DISPLACEMENT"}


def _write_layers(
    out: MaterialBuilder, maps: MapGroup, source: TrackedSurface, context: ExportContext
) -> None:
    if source.has_map("normal"):
        out.numbers["_NormalScale"] = maps.normal("_NormalMap", source["normal"], "normal")
        out.keywords.add("_NORMALMAP")
    if "clearcoat" in source:
        out.numbers["_CoatMask"] = maps.number("_CoatMaskMap", source["clearcoat"], "coat")
        out.keywords.add("_MATERIAL_FEATURE_CLEAR_COAT")
    out.numbers["_MaterialID"] = read_hdrp.STANDARD
    if "anisotropy" in source:
        _write_anisotropy(out, maps, source)
    elif "iridescence" in source:
        _write_iridescence(out, maps, source, context)
    if source.has_map("height"):
        _write_height(out, maps, source)


def write_hdrp(source: TrackedSurface, context: ExportContext) -> MaterialBuilder:
    if source.surface.kind == "Unlit":
        out = MaterialBuilder(context, shaders.HDRP_UNLIT, _VERSION)
        maps = MapGroup(out, context, source.peek("albedo", "opacity"))
        out.tilings["_UnlitColorMap"] = maps.transform
        out.set_color("_UnlitColor", maps.color("_UnlitColorMap", source.base_color(), "albedo", is_hdr=True))
        _write_states(out, source, context, refracts=False)
        return out
    out = MaterialBuilder(context, shaders.HDRP_LIT, _VERSION)
    out.keywords |= {"_NORMALMAP_TANGENT_SPACE", "_DISABLE_SSR_TRANSPARENT"}
    maps = MapGroup(out, context, source.peek(*_BASE_MAPS), has_uv_sets=True)
    out.tilings["_BaseColorMap"] = maps.transform
    _set_uv_set(out, "_UVBase", "_UVMappingMask", maps)
    refracts = "transmission" in source and source.surface.blend_mode == "opaque"  # both need the alpha
    color = source.base_color()
    if refracts:
        color = Value(color[:3], 1 - source["transmission"])
        _write_refraction(out, maps, source)
    out.set_color("_BaseColor", maps.color("_BaseColorMap", color, "albedo"))
    _write_states(out, source, context, refracts=refracts)
    has_detail = any(map(source.has_map, _DETAIL_MAPS))
    if has_detail:
        _write_detail(out, source, context)
    _write_mask(out, maps, source, has_detail=has_detail)
    _write_emission(out, source, context)
    _write_layers(out, maps, source, context)
    return out
