"""Converting an MTL material to a surface, following the conventions of the programs that write MTL."""

from __future__ import annotations

import functools
import re
from collections.abc import Iterator

import numpy as np

from horsemat._formats.guesses import bind_bump
from horsemat._formats.import_context import ImportContext, PendingMaterial
from horsemat._formats.surface import Surface, roughness_of
from horsemat._formats.value import Value, apply, as_normal
from horsemat._model.shader import built_in_shader

from .libraries import find_libraries
from .opacity import read_opacity
from .statements import HEADER, PBR_NUMBERS, MtlMaterial, Statement, statements_in
from .text import library_text, model_text

_ALIASES = {
    "bump": "map_bump",
    "map_disp": "disp",
    "map_norm": "norm",
    "map_kn": "norm",
    "map_normal": "norm",
    "refl": "map_refl",
    "map_opacity": "map_d",
    "map_tr": "map_d",
    "kt": "tf",
    "map_emissive": "map_ke",
}
_WITHOUT_HIGHLIGHT = (0, 1)  # values of illum
_PACKED = {"map_orm": ("ao", "roughness", "metallic"), "map_rma": ("roughness", "metallic", "ao")}


def _read_normal_and_height(material: MtlMaterial, surface: Surface) -> None:
    context = material.context
    normal = material.map("norm")
    bump = material.map("map_bump")
    if bump and not (normal and normal.image is bump.image):
        bumped = Surface()
        bind_bump(bumped, bump.image, bump.sampling, bump.numbers("bm", 1)[0], context.note)
        if bumped.values.keys() <= surface.shader.parameters.keys() and not (
            normal and "normal" in bumped.values
        ):
            surface.values |= bumped.values
        else:
            context.note("dropped-feature", f'the bump map "{bump.image.name}" is left out')
    if normal:
        surface["normal"] = as_normal(normal.texel(), normal.numbers("bm", 1)[0])
    if surface.kind == "PBR" and "height" not in surface.values and (height := material.map("disp")):
        surface["height"] = Value.texel(height.image, False, height.sampling)[0]
        context.note("approximated", "displacement becomes parallax")


def _read_highlight(material: MtlMaterial, surface: Surface, has_highlight: bool) -> None:
    note = material.context.note
    roughness = material.mapped("Pr")
    exponent = material.value("Ns")
    if roughness is None and (map_ := material.map("map_Ns")):
        roughness = map_.number() if material.is_blender else 1 - map_.number()
        note("guessed", f"map_Ns is {'roughness, as Blender writes it' if material.is_blender else 'gloss'}")
    elif roughness is None and exponent is not None and material.is_blender:
        roughness = 1 - apply(np.sqrt, (exponent / 1000).clamped())
    elif roughness is None and exponent is not None:
        roughness = roughness_of(exponent)
        note("approximated", f"Ns {exponent} becomes roughness {roughness}")
    surface["roughness"] = 0.5 if roughness is None else roughness
    is_physical = material.is_blender or "Pm" in material or "map_Pm" in material
    specular = material.mapped("Ks", 3)
    if specular is not None and specular.samples:
        surface["specular_color"] = specular.clamped()
    elif specular is not None and material.is_blender:
        surface["specular"] = (specular.total() * (2 / 3)).clamped()
    elif not is_physical and (not has_highlight or (specular is not None and specular.equals(0))):
        surface["specular"] = 0
    elif specular is not None and not specular.equals(0):
        note("approximated", f"Ks {specular} becomes the reflection of a usual non-metal")


def _read_pbr_extension(material: MtlMaterial, surface: Surface) -> None:
    for key, name in (PBR_NUMBERS | {"Ps": "sheen_color"}).items():
        if (value := material.mapped(key)) is not None:
            surface[name] = value
    if "sheen_color" in surface.values:
        surface["sheen_roughness"] = 0.5
    surface["anisotropy_rotation"] = (material.number("anisor") or 0) * 2 * np.pi
    if (ior := material.number("Ni") or 0) > 1:  # many exporters write 0 or 1 to mean unset
        surface["ior"] = ior
    if material.is_blender and "metallic" not in surface.values and (map_ := material.map("map_refl")):
        surface["metallic"] = map_.number()
        material.context.note("guessed", "the reflection map is metalness, as Blender writes it")
    if map_ := material.map("map_ao"):
        surface["ao"] = map_.number()
    for key, names in _PACKED.items():
        if map_ := material.map(key):
            surface.set_all(**dict(zip(names, map_.texel(), strict=False)))
    surface.drop_disabled_layers()


def _read_phong(material: MtlMaterial, surface: Surface, has_highlight: bool) -> None:
    values = {
        "ambient": material.value("Ka", 3),
        "specular": material.mapped("Ks", 3),
        "shininess": material.value("Ns"),
    }
    for name, value in values.items():
        if value is not None:
            surface[name] = value[0] if value.samples else value.total() / len(value)
    if not has_highlight:
        surface["specular"] = 0


def _read_pbr(material: MtlMaterial, surface: Surface, illumination: float | None) -> None:
    ambient = material.value("Ka", 3)
    has_metalness = any(key in material for key in ("Pm", "map_Pm", "map_refl"))
    _read_highlight(material, surface, illumination not in _WITHOUT_HIGHLIGHT)
    _read_pbr_extension(material, surface)
    if ambient is None:
        return
    if material.is_blender and illumination in (3, 6) and not has_metalness:
        surface["metallic"] = ambient[0]
        material.context.note("guessed", "with illum 3 or 6, Ka is metalness, as Blender writes it")
    elif not material.is_blender and not ambient.equals(0):
        material.context.note(
            "approximated", f"Ka {ambient} is left out, since the environment gives the ambient light"
        )


def _build(statements: dict[str, Statement], context: ImportContext, header: str, shader: str) -> Surface:
    is_blender = bool(re.search(r"(?im)^#.*\b(blender|horsemat)", header))
    material = MtlMaterial(context, is_blender, dict(statements))
    surface = Surface(built_in_shader(shader))
    illumination = material.number("illum")
    for key, name in (("Kd", "albedo"), ("Ke", "emissive")):
        if (value := material.mapped(key, 3)) is not None:
            surface[name] = value
    if shader == "Phong":
        _read_phong(material, surface, illumination not in _WITHOUT_HIGHLIGHT)
    else:
        _read_pbr(material, surface, illumination)
    is_ours = header.startswith(HEADER)  # our writer always gives opacity as an explicit map_d
    read_opacity(material, surface, None if is_ours else material.maps.get("map_kd"))
    _read_normal_and_height(material, surface)
    if unread := list(material.statements.values()):
        names = ", ".join(each.keyword[:40] for each in unread[:12])
        context.note("dropped-feature", f"{shader} has no place for {names}", **unread[0].place)
    return surface


def read(context: ImportContext) -> Iterator[PendingMaterial]:
    """List the materials of an MTL file, or of those that an OBJ file names."""
    if context.path.suffix.lower() != ".obj":
        yield from read_library(context)
        return
    for path in find_libraries(context, model_text(context)):
        with context.inside(path):
            yield from read_library(context)


def read_library(context: ImportContext) -> Iterator[PendingMaterial]:
    text = library_text(context)
    materials: list[tuple[Statement, dict[str, Statement]]] = []
    for statement in statements_in(text):
        key = statement.keyword.lower()
        if key == "newmtl":
            materials.append((statement, {}))
        elif key.endswith("newmtl"):  # ignoring it would merge two materials
            message = f"there are stray characters before newmtl: {statement.keyword[:40]!a}"
            raise context.error(message, "remove them", **statement.place)
        elif materials:
            materials[-1][1][_ALIASES.get(key, key)] = statement
    for index, (head, statements) in enumerate(materials):
        build = functools.partial(
            context.gathering_tiles()(_build), statements, context, text[:1024], context.options.shader
        )
        yield PendingMaterial(head.rest or f"material_{index}", build, head.place)
