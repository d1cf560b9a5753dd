"""Converting a StandardMaterial3D or an ORMMaterial3D to a surface, following the shader that Godot generates."""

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


def _blend_mode(material: GodotMaterial) -> str:
    transparency = properties.TRANSPARENCIES[material["transparency"]]
    blend_mode = properties.BLEND_MODES[material["blend_mode"]]
    if blend_mode == "subtract":
        material.drop("blend_mode", "subtractive blending is left out")
    elif blend_mode != "alpha":
        return blend_mode
    if transparency in ("hash", "depth pre-pass"):
        material.approximate("transparency", f"transparency by {transparency} becomes alpha blending")
        return "alpha"
    return transparency


def _read_states(material: GodotMaterial, surface: Surface, blend_mode: str) -> None:
    is_sorted = blend_mode not in ("opaque", "mask") and material["render_priority"]
    priority = round(min(max(material["render_priority"], -128), 127))
    states = {
        "blend_mode": None if blend_mode == "opaque" else blend_mode,
        "cull_mode": properties.CULL_MODES[material["cull_mode"]] if material["cull_mode"] else None,
        "depth_write": properties.DEPTH_WRITES[material["depth_draw_mode"]],
        "depth_test": False if material["no_depth_test"] else None,
        "depth_func": "greater" if material["depth_test"] else None,
        "receive_shadows": False if material["disable_receive_shadows"] else None,
        "render_queue": properties.TRANSPARENT_QUEUE + priority if is_sorted else None,
    }
    surface.states = {key: value for key, value in states.items() if value is not None}


def _read_color(material: GodotMaterial) -> Value:
    texel = material.texel("albedo_texture")
    if material["albedo_texture_force_srgb"]:  # on top of the sampler's own decoding
        texel = Value(apply(to_linear, texel[:3]), texel[3])
    return material.color("albedo_color") * texel


def _read_reflection(material: GodotMaterial, surface: Surface) -> None:
    if material.is_orm:  # its shader has no factors, and no specular
        occlusion, roughness, metallic, _ = material.texel("orm_texture")
        surface.set_all(roughness=roughness, metallic=metallic, ao=occlusion if material["ao_enabled"] else 1)
    else:
        for name in ("metallic", "roughness"):
            surface[name] = material.number(f"{name}_texture") * material[name]
        if material["ao_enabled"]:
            surface["ao"] = material.number("ao_texture", material.sampling(int(material["ao_on_uv2"])))
        amplitude = properties.SPECULAR_UNIT * min(material["metallic_specular"], 2)
        if amplitude > 0:
            surface["ior"] = (1 + amplitude) / (1 - amplitude)
        else:
            surface["specular"] = 0
    if material["specular_mode"] == properties.SPECULAR_DISABLED:
        surface["specular"] = 0
    # Burley's and Lambert's diffuse are both physically based.
    for key, is_stylised in (
        ("diffuse_mode", material["diffuse_mode"] > 1),
        ("specular_mode", material["specular_mode"]),
    ):
        if is_stylised:
            material.approximate(key, f"{key} {material[key]} becomes physically based shading")


def _read_emission(material: GodotMaterial, surface: Surface) -> None:
    color = material.color("emission")[:3]
    texel = material.texel("emission_texture", _BLACK, material.sampling(int(material["emission_on_uv2"])))[
        :3
    ]
    is_product = material["emission_operator"] == properties.EMISSION_MULTIPLY
    surface["emissive"] = color * texel if is_product else color + texel
    surface["emissive_strength"] = material["emission_energy_multiplier"]


def _read_rim(material: GodotMaterial, surface: Surface) -> None:
    strength, tint = material.texel("rim_texture")[:2] * Value(material["rim"], material["rim_tint"])
    surface["sheen_color"] = (mix(1, surface["albedo"], tint) * strength).clamped()
    surface["sheen_roughness"] = surface["roughness"]
    material.approximate("rim_enabled", "the rim becomes sheen")


def _read_clearcoat(material: GodotMaterial, surface: Surface) -> None:
    texel = material.texel("clearcoat_texture")
    surface["clearcoat"] = texel[0] * material["clearcoat"]
    surface["clearcoat_roughness"] = texel[1] * material["clearcoat_roughness"]


def _read_anisotropy(material: GodotMaterial, surface: Surface) -> None:
    texel = material.texel("anisotropy_flowmap", _ALONG_TANGENT)
    surface["anisotropy"] = _alpha_of(texel) * abs(material["anisotropy"])
    surface["anisotropy_direction"] = texel[:2]
    surface["anisotropy_rotation"] = math.pi / 2 if material["anisotropy"] < 0 else 0
    material.approximate(
        "anisotropy_enabled", "anisotropy keeps its number, but stretches highlights by glTF's rule"
    )


def _read_height(material: GodotMaterial, surface: Surface) -> None:
    if material["uv1_triplanar"]:  # Godot turns parallax off under triplanar mapping
        return
    sampling = material.sampling()._replace(filter="linear")
    height = material.texel("heightmap_texture", _BLACK, sampling)[0]
    tiling = math.sqrt(abs(math.prod(sampling.transform.scale)))
    if height.samples and tiling:
        surface["height"] = 1 - height if material["heightmap_flip_texture"] else height
        surface["height_scale"] = material["heightmap_scale"] * properties.HEIGHT_UNIT / tiling


def _read_subsurface(material: GodotMaterial, surface: Surface) -> None:
    surface["subsurface"] = (
        material.texel("subsurf_scatter_texture")[0] * material["subsurf_scatter_strength"]
    )
    if material["subsurf_scatter_transmittance_enabled"]:
        texel = material.texel("subsurf_scatter_transmittance_texture")
        surface["subsurface_color"] = (material.color("subsurf_scatter_transmittance_color") * texel)[:3]
    material.approximate(
        "subsurf_scatter_enabled", "scattering in screen space becomes wrapped diffuse light"
    )


def _read_refraction(material: GodotMaterial, surface: Surface, alpha: Value) -> None:
    """Convert refraction to transmission. PBR tints transmitted light and Godot does not, so the tint is weakened."""
    surface["albedo"] = mix(1, surface["albedo"], alpha).clamped()
    surface["transmission"] = 1 - alpha
    offset = material.number("refraction_texture") * abs(material["refraction_scale"])
    surface["thickness"] = offset * properties.THICKNESS_UNIT
    material.approximate("refraction_enabled", "refraction in screen space becomes transmission")


def _read_detail(material: GodotMaterial, surface: Surface, normal: Value) -> Value:
    """Apply the detail layer to the albedo, and return the normal map's texel with the detail mixed in."""
    sampling = material.sampling(material["detail_uv_layer"])
    color = material.texel("detail_albedo", WHITE, sampling)
    weight = material.texel("detail_mask")[0] * _alpha_of(color)
    albedo, color, mode = surface["albedo"], color[:3], material["detail_blend_mode"]
    if mode == properties.DETAIL_MULTIPLY and color.samples and sampling.uv_set and surface.kind == "PBR":
        surface.set_all(detail_albedo=color * 0.5, detail_mask=weight)
    else:
        blended = (color, albedo + color, albedo - color, albedo * color)[mode]
        surface["albedo"] = albedo if blended == albedo else mix(albedo, blended, weight).clamped()
    if surface.kind != "PBR":
        return normal
    detail = material.texel("detail_normal", _FLAT, sampling)[:3]
    if not detail.samples or not sampling.uv_set or weight.equals(1):
        return normal if detail == normal else mix(normal, detail, weight)
    surface.set_all(detail_normal=as_normal(detail, material["normal_scale"]), detail_mask=weight)
    material.approximate(
        "detail_normal", "the detail's normal is laid over the base's, and not mixed with it"
    )
    return normal


_LAYERS = {
    "emission_enabled": _read_emission,
    "rim_enabled": _read_rim,
    "clearcoat_enabled": _read_clearcoat,
    "anisotropy_enabled": _read_anisotropy,
    "heightmap_enabled": _read_height,
    "subsurf_scatter_enabled": _read_subsurface,
}


def _read_shading(material: GodotMaterial, surface: Surface) -> None:
    _read_reflection(material, surface)
    normal = (material.texel("normal_texture", _FLAT) if material["normal_enabled"] else _FLAT)[:3]
    if material["detail_enabled"]:
        normal = _read_detail(material, surface, normal)
    if normal.samples:
        surface["normal"] = as_normal(normal, material["normal_scale"] if material["normal_enabled"] else 1)
    for switch, read_layer in _LAYERS.items():
        if material[switch]:
            read_layer(material, surface)


def _read_metadata(material: GodotMaterial) -> object:
    text = material.section.get(properties.METADATA_KEY)
    if text is None:
        return None
    with contextlib.suppress(ValueError):
        stored = json.loads(text) if isinstance(text, str) else None
        if isinstance(stored, dict) and stored.get("version") == properties.METADATA_VERSION:
            return stored.get("metadata")
    material.drop(
        properties.METADATA_KEY, f"{properties.METADATA_KEY} is not in a form that this release reads"
    )
    return None


def _report_unread(material: GodotMaterial, surface: Surface) -> None:
    unread = [
        key
        for key in material.section.properties
        if not properties.is_known(key)
        or (key in properties.UNSUPPORTED and material[key] != properties.UNSUPPORTED[key].default)
    ]
    if unread:
        material.drop(
            unread[0], f"{surface.kind} has no place for {', '.join(key[:40] for key in unread[:12])}"
        )


def _build(document: Document, section: Section) -> Surface:
    material = GodotMaterial(document, section)
    is_shaded = material["shading_mode"] != properties.UNSHADED
    surface = Surface(built_in_shader("PBR" if is_shaded else "Unlit"), metadata=_read_metadata(material))
    color = _read_color(material)
    surface["albedo"] = color[:3]
    if is_shaded:
        _read_shading(material, surface)
    elif material["detail_enabled"]:
        _read_detail(material, surface, _FLAT)
    refracts = is_shaded and material["refraction_enabled"]
    if refracts:
        _read_refraction(material, surface, _alpha_of(color))
    elif material["transparency"]:
        surface["opacity"] = _alpha_of(color)
    _read_states(material, surface, "opaque" if refracts else _blend_mode(material))
    if surface.blend_mode == "mask":
        surface["alpha_cutoff"] = material["alpha_scissor_threshold"]
    if is_shaded:
        surface.drop_disabled_layers()
    _report_unread(material, surface)
    return surface


def read(context: ImportContext) -> Iterator[PendingMaterial]:
    """List the materials that a resource or a scene holds. Most of a project's files hold none."""
    document = Document(context)
    context.expects_materials = False
    for image in document.images():  # keep sprites and custom shaders' maps out of texture sets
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
