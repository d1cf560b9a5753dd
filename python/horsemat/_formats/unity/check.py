"""Checking a .mat file, and the import settings of the textures that its shader reads."""

from __future__ import annotations

from horsemat._base.location import Location
from horsemat._formats.checker import UNIT, Checker
from horsemat._formats.notes import LOSS_CODES

from .inputs import ShaderInputs, Texture
from .material_file import read_material, why_not_unity
from .read import known_shader, read_surface
from .read_custom import identify
from .yaml_nodes import Node

_SLIDERS = (
    *("_Metallic", "_Glossiness", "_GlossMapScale", "_Smoothness", "_OcclusionStrength"),
    *("_ClearCoatMask", "_ClearCoatSmoothness", "_CoatMask", "_IridescenceMask", "_SubsurfaceMask"),
)


def _at(checker: Checker, node: Node) -> Location:
    return checker.at(node.place, node.file.path)


def _check_import(checker: Checker, slot: str, texture: Texture, role: str | None) -> None:
    where, settings = _at(checker, texture.reference), texture.settings
    subject = f'"{texture.image.name}", its {slot},'
    is_float = texture.image.name.lower().endswith((".exr", ".hdr"))
    if role == "normal" and not settings.is_normal:
        message = f"{subject} is imported as {'colour' if settings.srgb else 'data'}, and not as a normal map"
        hint = "set its Texture Type to Normal map"
        checker.report("wrong-color-space", where, message, hint, "error" if settings.srgb else None)
    elif role == "color" and settings.is_normal:
        message = f"{subject} is imported as a normal map"
        checker.report("normal-map-misplaced", where, message, "set its Texture Type to Default")
    elif role == "color" and not settings.srgb and not is_float:
        message = f"{subject} is a colour that is imported as linear"
        checker.report("wrong-color-space", where, message, "turn on sRGB, unless it really is stored so")
    elif role == "data" and settings.srgb and not is_float:
        message = f"{subject} is data that is imported as sRGB"
        checker.report("wrong-color-space", where, message, "turn off sRGB, unless it really is stored so")


def check(checker: Checker) -> None:
    """Check a material. It is converted, without baking, to learn which properties its shader uses."""
    context = checker.context
    if why_not_unity(context):
        return
    material, name = read_material(context), context.path.stem
    checker.materials[name] = _at(checker, material.node["m_Name"])
    inputs = ShaderInputs(context, material)
    with context.captured() as found:
        read_surface(inputs)
    checker.diagnostics += (each for each in found if each.code not in LOSS_CODES)
    if known_shader(material):
        for each in filter(inputs.numbers.__contains__, _SLIDERS):
            where = _at(checker, material.numbers[each])
            checker.check_range(where, each, [inputs.numbers[each]], [UNIT], "warning")
    else:
        checker.skip(_at(checker, material.shader), identify(inputs).label, "horsemat does not run it")
    for slot, keyword in inputs.switched_off.items():
        message = f"{slot} has a texture, but the keyword {keyword} is off, so Unity ignores it"
        hint = "select the material in the editor, which sets its keywords"
        checker.report("suspect-value", _at(checker, material.textures[slot]), message, hint)
    for slot, texture in inputs.textures.items():
        if texture and texture.has_meta:
            _check_import(checker, slot, texture, inputs.roles.get(slot))
        if texture and not texture.image.is_missing:
            checker.use([texture.image], _at(checker, texture.reference), slot, name)
