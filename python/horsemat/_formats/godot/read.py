"""From a StandardMaterial3D or an ORMMaterial3D to a surface, by the arithmetic of the shader that Godot generates."""

from __future__ import annotations

import contextlib
import functools
import json
import math
from collections.abc import Iterator

from horsemat._base.color import to_linear
from horsemat._base.files import tidy_path
from horsemat._formats.import_context import ImportContext, PendingMaterial
from horsemat._formats.surface import Surface
from horsemat._formats.value import Sample, Value, apply, as_normal, mix
from horsemat._model.shader import built_in_shader

from . import properties
from .document import Document
from .material import WHITE, GodotMaterial
from .project_file import BINARY_ADVICE
from .syntax import Section

_BLACK = Value(0, 0, 0, 1)
_FLAT = Value(0.5, 0.5, 1, 1)
_ALONG_TANGENT = Value(1, 0.5, 0, 1)


def _alpha_of(texel: Value) -> Value:
    """Return a texel's alpha, as a constant if its image has none, so that nothing is baked for it."""
    alpha = texel.channels[3]
    if isinstance(alpha, Sample) and alpha.channel == 3 and not alpha.image.has_alpha:
        return Value(alpha.scale + alpha.bias)
    return texel[3]


def _blend_mode(given: GodotMaterial) -> str:
    transparency = properties.TRANSPARENCIES[given["transparency"]]
    blend_mode = properties.BLEND_MODES[given["blend_mode"]]
    if blend_mode == "subtract":
        given.drop("blend_mode", "subtractive blending is left out")
    elif blend_mode != "alpha":
        return blend_mode
    if transparency in ("hash", "depth pre-pass"):
        given.approximate("transparency", f"transparency by {transparency} becomes alpha blending")
        return "alpha"
    return transparency


def _read_states(given: GodotMaterial, surface: Surface, blend_mode: str) -> None:
    is_sorted = blend_mode not in ("opaque", "mask") and given["render_priority"]
    priority = round(min(max(given["render_priority"], -128), 127))
    states = {
        "blend_mode": None if blend_mode == "opaque" else blend_mode,
        "cull_mode": properties.CULL_MODES[given["cull_mode"]] if given["cull_mode"] else None,
        "depth_write": properties.DEPTH_WRITES[given["depth_draw_mode"]],
        "depth_test": False if given["no_depth_test"] else None,
        "depth_func": "greater" if given["depth_test"] else None,
        "receive_shadows": False if given["disable_receive_shadows"] else None,
        "render_queue": properties.TRANSPARENT_QUEUE + priority if is_sorted else None,
    }
    surface.states = {key: value for key, value in states.items() if value is not None}


def _read_color(given: GodotMaterial) -> Value:
    texel = given.texel("albedo_texture")
    if given["albedo_texture_force_srgb"]:  # on top of the sampler's own decoding
        texel = Value(apply(to_linear, texel[:3]), texel[3])
    return given.color("albedo_color") * texel


def _read_reflection(given: GodotMaterial, surface: Surface) -> None:
    if given.is_orm:  # its shader has no factors, and no specular
        occlusion, roughness, metallic, _ = given.texel("orm_texture")
        surface.set_all(roughness=roughness, metallic=metallic, ao=occlusion if given["ao_enabled"] else 1)
    else:
        for name in ("metallic", "roughness"):
            surface[name] = given.number(f"{name}_texture") * given[name]
        if given["ao_enabled"]:
            surface["ao"] = given.number("ao_texture", given.sampling(int(given["ao_on_uv2"])))
        amplitude = properties.SPECULAR_UNIT * min(given["metallic_specular"], 2)
        if amplitude > 0:
            surface["ior"] = (1 + amplitude) / (1 - amplitude)
        else:
            surface["specular"] = 0
    if given["specular_mode"] == properties.SPECULAR_DISABLED:
        surface["specular"] = 0
    # Burley's and Lambert's diffuse are both physically based.
    for key, is_stylised in (
        ("diffuse_mode", given["diffuse_mode"] > 1),
        ("specular_mode", given["specular_mode"]),
    ):
        if is_stylised:
            given.approximate(key, f"{key} {given[key]} becomes physically based shading")


def _read_emission(given: GodotMaterial, surface: Surface) -> None:
    color = given.color("emission")[:3]
    texel = given.texel("emission_texture", _BLACK, given.sampling(int(given["emission_on_uv2"])))[:3]
    is_product = given["emission_operator"] == properties.EMISSION_MULTIPLY
    surface["emissive"] = color * texel if is_product else color + texel
    surface["emissive_strength"] = given["emission_energy_multiplier"]


def _read_rim(given: GodotMaterial, surface: Surface) -> None:
    strength, tint = given.texel("rim_texture")[:2] * Value(given["rim"], given["rim_tint"])
    surface["sheen_color"] = (mix(1, surface["albedo"], tint) * strength).clamped()
    surface["sheen_roughness"] = surface["roughness"]
    given.approximate("rim_enabled", "the rim becomes sheen")


def _read_clearcoat(given: GodotMaterial, surface: Surface) -> None:
    texel = given.texel("clearcoat_texture")
    surface["clearcoat"] = texel[0] * given["clearcoat"]
    surface["clearcoat_roughness"] = texel[1] * given["clearcoat_roughness"]


def _read_anisotropy(given: GodotMaterial, surface: Surface) -> None:
    texel = given.texel("anisotropy_flowmap", _ALONG_TANGENT)
    surface["anisotropy"] = _alpha_of(texel) * abs(given["anisotropy"])
    surface["anisotropy_direction"] = texel[:2]
    surface["anisotropy_rotation"] = math.pi / 2 if given["anisotropy"] < 0 else 0
    given.approximate(
        "anisotropy_enabled", "anisotropy keeps its number, but stretches highlights by glTF's rule"
    )


def _read_height(given: GodotMaterial, surface: Surface) -> None:
    if given["uv1_triplanar"]:  # with which Godot has no parallax
        return
    sampling = given.sampling()._replace(filter="linear")
    height = given.texel("heightmap_texture", _BLACK, sampling)[0]
    tiling = math.sqrt(abs(math.prod(sampling.transform.scale)))
    if height.samples and tiling:
        surface["height"] = 1 - height if given["heightmap_flip_texture"] else height
        surface["height_scale"] = given["heightmap_scale"] * properties.HEIGHT_UNIT / tiling


def _read_subsurface(given: GodotMaterial, surface: Surface) -> None:
    surface["subsurface"] = given.texel("subsurf_scatter_texture")[0] * given["subsurf_scatter_strength"]
    if given["subsurf_scatter_transmittance_enabled"]:
        texel = given.texel("subsurf_scatter_transmittance_texture")
        surface["subsurface_color"] = (given.color("subsurf_scatter_transmittance_color") * texel)[:3]
    given.approximate("subsurf_scatter_enabled", "scattering in screen space becomes wrapped diffuse light")


def _read_refraction(given: GodotMaterial, surface: Surface, alpha: Value) -> None:
    """Godot tints only the diffuse light. We tint what goes through too, so the tint is thinned to keep the sum."""
    surface["albedo"] = mix(1, surface["albedo"], alpha).clamped()
    surface["transmission"] = 1 - alpha
    offset = given.number("refraction_texture") * abs(given["refraction_scale"])
    surface["thickness"] = offset * properties.THICKNESS_UNIT
    given.approximate("refraction_enabled", "refraction in screen space becomes transmission")


def _read_detail(given: GodotMaterial, surface: Surface, normal: Value) -> Value:
    """Apply the detail layer to the albedo, and return the normal map's texel with it."""
    sampling = given.sampling(given["detail_uv_layer"])
    color = given.texel("detail_albedo", WHITE, sampling)
    weight = given.texel("detail_mask")[0] * _alpha_of(color)
    albedo, color, mode = surface["albedo"], color[:3], given["detail_blend_mode"]
    if mode == properties.DETAIL_MULTIPLY and color.samples and sampling.uv_set and surface.kind == "PBR":
        surface.set_all(detail_albedo=color * 0.5, detail_mask=weight)
    else:
        blended = (color, albedo + color, albedo - color, albedo * color)[mode]
        surface["albedo"] = albedo if blended == albedo else mix(albedo, blended, weight).clamped()
    if surface.kind != "PBR":
        return normal
    detail = given.texel("detail_normal", _FLAT, sampling)[:3]
    if not detail.samples or not sampling.uv_set or weight.equals(1):
        return normal if detail == normal else mix(normal, detail, weight)
    surface.set_all(detail_normal=as_normal(detail, given["normal_scale"]), detail_mask=weight)
    given.approximate("detail_normal", "the detail's normal is laid over the base's, and not mixed with it")
    return normal


_LAYERS = {
    "emission_enabled": _read_emission,
    "rim_enabled": _read_rim,
    "clearcoat_enabled": _read_clearcoat,
    "anisotropy_enabled": _read_anisotropy,
    "heightmap_enabled": _read_height,
    "subsurf_scatter_enabled": _read_subsurface,
}


def _read_shading(given: GodotMaterial, surface: Surface) -> None:
    _read_reflection(given, surface)
    normal = (given.texel("normal_texture", _FLAT) if given["normal_enabled"] else _FLAT)[:3]
    if given["detail_enabled"]:
        normal = _read_detail(given, surface, normal)
    if normal.samples:
        surface["normal"] = as_normal(normal, given["normal_scale"] if given["normal_enabled"] else 1)
    for switch, read_layer in _LAYERS.items():
        if given[switch]:
            read_layer(given, surface)


def _read_metadata(given: GodotMaterial) -> object:
    text = given.section.get(properties.METADATA_KEY)
    if text is None:
        return None
    with contextlib.suppress(ValueError):
        stored = json.loads(text) if isinstance(text, str) else None
        if isinstance(stored, dict) and stored.get("version") == properties.METADATA_VERSION:
            return stored.get("metadata")
    given.drop(properties.METADATA_KEY, f"{properties.METADATA_KEY} is not in a form that this release reads")
    return None


def _report_unread(given: GodotMaterial, surface: Surface) -> None:
    unread = [
        key
        for key in given.section.properties
        if not properties.is_known(key)
        or (key in properties.UNSUPPORTED and given[key] != properties.UNSUPPORTED[key].default)
    ]
    if unread:
        given.drop(unread[0], f"{surface.kind} has no place for {', '.join(key[:40] for key in unread[:12])}")


def _build(document: Document, section: Section) -> Surface:
    given = GodotMaterial(document, section)
    is_shaded = given["shading_mode"] != properties.UNSHADED
    surface = Surface(built_in_shader("PBR" if is_shaded else "Unlit"), metadata=_read_metadata(given))
    color = _read_color(given)
    surface["albedo"] = color[:3]
    if is_shaded:
        _read_shading(given, surface)
    elif given["detail_enabled"]:
        _read_detail(given, surface, _FLAT)
    is_glass = is_shaded and given["refraction_enabled"]
    if is_glass:
        _read_refraction(given, surface, _alpha_of(color))
    elif given["transparency"]:
        surface["opacity"] = _alpha_of(color)
    _read_states(given, surface, "opaque" if is_glass else _blend_mode(given))
    if surface.blend_mode == "mask":
        surface["alpha_cutoff"] = given["alpha_scissor_threshold"]
    if is_shaded:
        surface.drop_disabled_layers()
    _report_unread(given, surface)
    return surface


def read(context: ImportContext) -> Iterator[PendingMaterial]:
    """List the materials that a resource or a scene holds. Most of a project's files hold none."""
    document = Document(context)
    context.expects_materials = False
    for image in document.images():  # a sprite, or a custom shader's map, is no texture set either
        if file := document.project.existing(document.path_of(image)):
            context.used.add(tidy_path(file))
    for section, reason in document.unread_materials():
        message = f"{document.describe(section)} is left out: {reason}"
        context.note("dropped-feature", message, **document.place(section))
    for section in document.binary_materials():
        message = f"{document.describe(section)} is left out: it is in Godot's binary format"
        context.note("dropped-feature", message, BINARY_ADVICE, **document.place(section))
    for section in document.materials():
        build = functools.partial(_build, document, section)
        yield PendingMaterial(document.name_of(section), build, document.place(section))
