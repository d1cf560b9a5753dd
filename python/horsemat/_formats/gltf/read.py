"""Converting a glTF material to a surface."""

from __future__ import annotations

import functools
from collections.abc import Container, Iterator
from pathlib import Path

from horsemat._base.errors import Error, InputError
from horsemat._formats.import_context import ImportContext, PendingMaterial
from horsemat._formats.native.read import set_parameters
from horsemat._formats.source_image import SourceImage
from horsemat._formats.surface import Surface, from_specular
from horsemat._formats.value import Value, as_normal
from horsemat._model.binding import Layer, Sampling
from horsemat._model.load_options import LoadOptions
from horsemat._model.material import material_from_document, resolve_material
from horsemat._model.shader import built_in_shader
from horsemat._model.shader_info import SHADER_SUFFIX

from . import slots
from .extensions import refuse_unknown_extensions
from .file import GltfFile, JsonObject
from .quantization import dequantization, own_transform


def _report_unknown(node: JsonObject, known: Container[str]) -> None:
    for name in node.child("extensions").members:
        if name not in known:
            node.file.context.note(
                "dropped-feature", f"the extension {name} is left out", **node.place("extensions", name)
            )


def _sampling(info: JsonObject, sampler: JsonObject) -> Sampling:
    transform = info.child("extensions", slots.TRANSFORM)
    uv_set = transform.get("texCoord", int, info.get("texCoord", int, 0))
    if uv_set > 1:
        info.file.context.note(
            "dropped-feature", f"UV set {uv_set} becomes 1, since horsemat has only two", **info.place()
        )
    return Sampling(
        uv_set=min(uv_set, 1),
        transform=own_transform(info),
        wrap=tuple(sampler.choice(key, slots.WRAPS, slots.REPEAT) for key in ("wrapS", "wrapT")),
        filter="nearest" if sampler.get("magFilter", int, slots.LINEAR) == slots.NEAREST else "linear",
    )


def _texel(owner: JsonObject, key: str, srgb: bool = False) -> Value:
    """Return the texel of the textureInfo at `key`, or white if there is no texture."""
    if key not in owner:
        return Value(1, 1, 1, 1)
    info = owner.child(key)
    texture = info.follow("index", "textures")
    holders = (texture, *(texture.child("extensions", each) for each in slots.IMAGE_EXTENSIONS))
    holder = next((each for each in holders if "source" in each), None)
    _report_unknown(info, [slots.TRANSFORM])
    if holder is None:
        owner.file.context.note("dropped-feature", f"{key} has no image, and is left out", **info.place())
        return Value(1, 1, 1, 1)
    sampler = texture.follow("sampler", "samplers") if "sampler" in texture else JsonObject(owner.file, {})
    return Value.texel(owner.file.image(holder.follow("source", "images")), srgb, _sampling(info, sampler))


def _color(owner: JsonObject, key: str, *default: float) -> Value:
    """Read a colour's factor times its texture."""
    factor = Value(*owner.numbers(f"{key}Factor", *default))
    return _texel(owner, f"{key}Texture", srgb=True)[: len(default)] * factor


def _owner(material: JsonObject, path: tuple[str, ...]) -> JsonObject:
    return material.child(*path) if path else material


def _read_layers(material: JsonObject, surface: Surface, table: list[slots.Slot]) -> None:
    for slot in table:
        owner = _owner(material, slot.owner)
        texel = _texel(owner, slot.texture, slot.srgb)
        for part in slot.parts:
            value = Value(*(texel[index] for index in part.indices))
            surface.explicit_channels.add(part.parameter)
            if part.factor:
                surface[part.parameter] = value * Value(
                    *owner.numbers(part.factor, *[part.default] * len(value))
                )
            elif texel.samples:
                surface[part.parameter] = value
    for name, (path, key) in slots.NORMALS.items():
        owner = _owner(material, path)
        if (texel := _texel(owner, key)).samples:
            surface[name] = as_normal(texel, owner.child(key).numbers("scale", 1)[0])
    for name, (path, key) in slots.CONSTANTS.items():
        surface[name] = Value(*_owner(material, path).numbers(key, *surface.default(name).numbers))
    strength = material.child("occlusionTexture").numbers("strength", 1)[0]
    surface["ao"] = (_texel(material, "occlusionTexture")[0] - 1) * strength + 1
    surface["emissive"] = _color(material, "emissive", 0, 0, 0)
    surface["emissive_strength"] = material.child(*slots.EMISSIVE_STRENGTH).numbers("emissiveStrength", 1)[0]


def _read_specular_glossiness(extension: JsonObject, surface: Surface) -> Value:
    """Read KHR_materials_pbrSpecularGlossiness into the surface, and return the base colour."""
    diffuse, texel = (
        _color(extension, "diffuse", 1, 1, 1, 1),
        _texel(extension, "specularGlossinessTexture", True),
    )
    albedo, metallic = from_specular(
        diffuse, texel[:3] * Value(*extension.numbers("specularFactor", 1, 1, 1))
    )
    surface.set_all(metallic=metallic, roughness=1 - texel[3] * extension.numbers("glossinessFactor", 1)[0])
    extension.file.context.note(
        "approximated", "specular and glossiness become metallic and roughness", **extension.place()
    )
    return Value(albedo, diffuse[3])


def _read_states(material: JsonObject, surface: Surface, alpha: Value) -> None:
    mode = material.choice("alphaMode", slots.BLEND_MODES, "OPAQUE")
    if mode != "opaque":
        surface.states["blend_mode"] = mode
        surface["opacity"] = alpha
    if mode == "mask":
        surface["alpha_cutoff"] = cutoff = material.numbers("alphaCutoff", 0.5)[0]
        if cutoff > 1:  # glTF allows this, and the material is then invisible
            surface.set_all(opacity=0, alpha_cutoff=1)
    if material.get("doubleSided", bool, False):
        surface.states["cull_mode"] = "none"


def _apply_own_extras(surface: Surface, extras: JsonObject) -> Surface:
    """Apply extras.horsemat, which holds what glTF cannot. It refers to images by name, since editors keep names."""
    file = extras.file

    def find_image(layer: Layer, _parameter: str) -> SourceImage:
        name = Path(str(layer)).name
        image = next((each for each in file.root.items("images") if each.members.get("name") == name), None)
        return file.image(image) if image else file.context.image(name, **extras.place())

    document = {"shader": surface.kind, **extras.members}
    try:
        if "parent" in document or str(document["shader"]).lower().endswith(SHADER_SUFFIX):
            raise InputError("it names another material or a shader file")
        material = material_from_document(document, LoadOptions(Path("/extras"), missing_texture="magenta"))
    except Error as error:
        cause = error.diagnostics[0].message if error.diagnostics else error
        file.context.note("dropped-feature", f"extras.horsemat is left out: {cause}", **extras.place())
        return surface
    resolved = resolve_material(material)
    if resolved.shader.reference != surface.kind:
        surface = Surface(resolved.shader, states=surface.states)
    surface.states |= resolved.given_states
    surface.keywords = list(resolved.keywords)
    surface.metadata = document.get("metadata")
    set_parameters(surface, resolved.given, find_image)
    return surface


def read_surface(material: JsonObject) -> Surface:
    extensions = material.child("extensions")
    _report_unknown(material, slots.EXTENSIONS)
    if not dequantization(material.file, material.pointer).is_identity:
        material.file.context.note(
            "guessed", "its textures' common transform undoes quantised UVs, so it is applied to the mesh"
        )
    surface = Surface(built_in_shader("Unlit" if slots.UNLIT[1] in extensions else "PBR"))
    is_glossy = surface.kind == "PBR" and slots.SPECULAR_GLOSSINESS[1] in extensions
    if surface.kind == "PBR":
        _read_layers(
            material, surface, [each for each in slots.SLOTS if not (is_glossy and each.owner == slots.CORE)]
        )
    if is_glossy:
        color = _read_specular_glossiness(material.child(*slots.SPECULAR_GLOSSINESS), surface)
    else:
        color = _color(material.child(*slots.CORE), "baseColor", 1, 1, 1, 1)
    surface["albedo"] = color
    _read_states(material, surface, color[3])
    extras = material.members.get("extras")
    if isinstance(extras, dict) and isinstance(extras.get("horsemat"), dict):
        return _apply_own_extras(surface, material.child("extras", "horsemat"))
    surface.metadata = {"extras": extras} if extras else None
    return surface


def pending_materials(file: GltfFile) -> Iterator[PendingMaterial]:
    for index, material in enumerate(file.root.items("materials")):
        name = material.members.get("name")
        name = name if isinstance(name, str) and name.strip() else f"material_{index}"
        yield PendingMaterial(name, functools.partial(read_surface, material), material.place())


def read(context: ImportContext) -> Iterator[PendingMaterial]:
    file = GltfFile(context)
    refuse_unknown_extensions(file)
    return pending_materials(file)
