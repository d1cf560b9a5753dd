"""From a glTF material to a surface."""

from __future__ import annotations

import functools
from collections.abc import Container, Iterator
from pathlib import Path

from ...._errors import Error, InputError
from ...._material import Material
from ...._origin import Origin
from ...._shader import SUFFIX as SHADER_SUFFIX
from ...._shader import built_in
from ...picture import Picture
from ...reading import Pending, Reading
from ...surface import Surface, from_specular
from ...value import Placement, Value, as_normal, tidy
from .. import native
from . import slots
from .file import File, Node

_TRANSFORM, _WEBP, _DDS = "KHR_texture_transform", "EXT_texture_webp", "MSFT_texture_dds"


def _report_unknown(node: Node, known: Container[str]) -> None:
    for name in node.child("extensions").members:
        if name not in known:
            node.file.reading.note(
                "dropped-feature", f"the extension {name} is left out", **node.place("extensions", name)
            )


def _placement(info: Node, sampler: Node) -> Placement:
    transform = info.child("extensions", _TRANSFORM)
    uv_set = transform.get("texCoord", int, info.get("texCoord", int, 0))
    if uv_set > 1:
        info.file.reading.note(
            "dropped-feature", f"UV set {uv_set} becomes 1, the last there is", **info.place()
        )
    return Placement(
        uv_set=min(uv_set, 1),
        offset=tuple(map(tidy, transform.numbers("offset", 0, 0))),
        rotation=tidy(*transform.numbers("rotation", 0)),
        scale=tuple(map(tidy, transform.numbers("scale", 1, 1))),
        wrap=tuple(sampler.choice(key, slots.WRAPS, 10497) for key in ("wrapS", "wrapT")),
        filter="nearest" if sampler.get("magFilter", int, slots.LINEAR) == slots.NEAREST else "linear",
    )


def _texel(owner: Node, key: str, srgb: bool = False) -> Value:
    """White where there is no texture."""
    if key not in owner:
        return Value(1, 1, 1, 1)
    info = owner.child(key)
    texture = info.follow("index", "textures")
    holders = (texture, texture.child("extensions", _WEBP), texture.child("extensions", _DDS))
    holder = next((each for each in holders if "source" in each), None)
    _report_unknown(info, [_TRANSFORM])
    if holder is None:
        cause = (
            "is Basis Universal" if "KHR_texture_basisu" in texture.child("extensions") else "has no image"
        )
        owner.file.reading.note("dropped-feature", f"{key} {cause}, and is left out", **info.place())
        return Value(1, 1, 1, 1)
    sampler = texture.follow("sampler", "samplers") if "sampler" in texture else Node(owner.file, {})
    return Value.texel(owner.file.picture(holder.follow("source", "images")), srgb, _placement(info, sampler))


def _colored(owner: Node, key: str, *default: float) -> Value:
    factor = Value(*owner.numbers(f"{key}Factor", *default))
    return _texel(owner, f"{key}Texture", srgb=True)[: len(default)] * factor


def _owner(material: Node, path: tuple[str, ...]) -> Node:
    return material.child(*path) if path else material


def _read_layers(material: Node, surface: Surface, table: list[slots.Slot]) -> None:
    for slot in table:
        owner = _owner(material, slot.owner)
        texel = _texel(owner, slot.texture, slot.srgb)
        for part in slot.parts:
            value = Value(*(texel[index] for index in part.indices))
            if part.factor:
                surface[part.parameter] = value * Value(
                    *owner.numbers(part.factor, *[part.default] * len(value))
                )
            elif texel.taps:
                surface[part.parameter] = value
    for name, (path, key) in slots.NORMALS.items():
        owner = _owner(material, path)
        if (texel := _texel(owner, key)).taps:
            surface[name] = as_normal(texel, owner.child(key).numbers("scale", 1)[0])
    for name, (path, key) in slots.CONSTANTS.items():
        surface[name] = Value(*_owner(material, path).numbers(key, *surface.default(name).numbers))
    strength = material.child("occlusionTexture").numbers("strength", 1)[0]
    surface["ao"] = (_texel(material, "occlusionTexture")[0] - 1) * strength + 1
    surface["emissive"] = _colored(material, "emissive", 0, 0, 0)
    surface["emissive_strength"] = material.child(*slots.EMISSIVE_STRENGTH).numbers("emissiveStrength", 1)[0]


def _read_specular_glossiness(given: Node, surface: Surface) -> Value:
    """Returns the base colour."""
    diffuse, texel = _colored(given, "diffuse", 1, 1, 1, 1), _texel(given, "specularGlossinessTexture", True)
    albedo, metallic = from_specular(diffuse, texel[:3] * Value(*given.numbers("specularFactor", 1, 1, 1)))
    surface.set_all(metallic=metallic, roughness=1 - texel[3] * given.numbers("glossinessFactor", 1)[0])
    given.file.reading.note(
        "approximated", "specular and glossiness become metallic and roughness", **given.place()
    )
    return Value(albedo, diffuse[3])


def _with_own_extras(surface: Surface, own: Node) -> Surface:
    """What horsemat wrote where glTF has no place for it. Its pictures go by name, which editors keep."""
    file = own.file

    def find(name: str) -> Picture:
        image = next((each for each in file.root.items("images") if each.members.get("name") == name), None)
        return file.picture(image) if image else file.reading.picture(name, **own.place())

    document = {"shader": surface.kind, **own.members}
    try:
        if "parent" in document or str(document["shader"]).lower().endswith(SHADER_SUFFIX):
            raise InputError("it names another material or a shader file")
        judged = Material._of(document, Origin(Path("/extras"), missing_texture="magenta"))
    except Error as error:
        cause = error.diagnostics[0].message if error.diagnostics else error
        file.reading.note("dropped-feature", f"extras.horsemat is left out: {cause}", **own.place())
        return surface
    if judged.shader != surface.kind:
        surface = Surface(judged._shader(), states=surface.states)
    given = judged._resolved()
    surface.states, surface.keywords, surface.metadata = (
        surface.states | given["states"],
        given["keywords"],
        judged.metadata,
    )
    native.set_entries(surface, given["parameters"], lambda path: find(Path(path).name))
    return surface


def surface_of(material: Node) -> Surface:
    extensions = material.child("extensions")
    _report_unknown(material, slots.EXTENSIONS)
    surface = Surface(built_in("Unlit" if slots.UNLIT[1] in extensions else "PBR"))
    is_glossy = surface.kind == "PBR" and slots.SPECULAR_GLOSSINESS[1] in extensions
    if surface.kind == "PBR":
        _read_layers(
            material, surface, [each for each in slots.SLOTS if not (is_glossy and each.owner == slots.CORE)]
        )
    if is_glossy:
        color = _read_specular_glossiness(material.child(*slots.SPECULAR_GLOSSINESS), surface)
    else:
        color = _colored(material.child(*slots.CORE), "baseColor", 1, 1, 1, 1)
    surface["albedo"] = color
    if (mode := material.choice("alphaMode", slots.BLEND_MODES, "OPAQUE")) != "opaque":
        surface.states["blend_mode"], surface["opacity"] = mode, color[3]
    if mode == "mask":
        surface["alpha_cutoff"] = material.numbers("alphaCutoff", 0.5)[0]
    if material.get("doubleSided", bool, False):
        surface.states["cull_mode"] = "none"
    extras = material.members.get("extras")
    if isinstance(extras, dict) and isinstance(extras.get("horsemat"), dict):
        return _with_own_extras(surface, material.child("extras", "horsemat"))
    surface.metadata = {"extras": extras} if extras else None
    return surface


def materials_of(file: File) -> Iterator[Pending]:
    for index, material in enumerate(file.root.items("materials")):
        name = material.members.get("name")
        name = name if isinstance(name, str) and name.strip() else f"material_{index}"
        yield Pending(name, functools.partial(surface_of, material), material.place())


def read(reading: Reading) -> Iterator[Pending]:
    return materials_of(File(reading))
