"""From one material, shader or pattern of a document to a surface: plain where it folds, and else with a shader."""

from __future__ import annotations

import contextlib
from typing import Any

from horsemat._formats.import_context import ImportContext
from horsemat._formats.notes import Note
from horsemat._formats.shading_models.displacement import add_displacement, report_dropped_displacement
from horsemat._formats.shading_models.inputs import NeedsShader
from horsemat._formats.surface import Surface
from horsemat._formats.value import Value
from horsemat._model.shader import built_in_shader

from .closures import SurfaceReader, closure_at, closure_behind, inputs_of
from .fold import Folder
from .generated import ShaderMaker
from .images import OpenImage
from .network import CONNECTION_ATTRIBUTES, Connection, GraphError, Literal, Scope, Use, trace
from .stored_graph import store_graph


def _has_back_shader(material: Use) -> bool:
    """Tell whether a material's back faces have a different shader from its front faces."""
    back, front = (material.node.getActiveInput(name) for name in ("backsurfaceshader", "surfaceshader"))
    if not back or not any(map(back.getAttribute, CONNECTION_ATTRIBUTES)):
        return False
    return not front or any(
        back.getAttribute(key) != front.getAttribute(key) for key in CONNECTION_ATTRIBUTES
    )


def _shaders(root: Any, note: Note) -> tuple[Use | None, Use | None]:
    """Find the surface shader and the displacement of a material. A surface shader stands for itself."""
    use = Scope().use(root)
    found = closure_behind(Connection(use, use.output().getName(), use.output().getType()))
    if found and found.category == "surfacematerial":
        if _has_back_shader(found):
            note("dropped-feature", "the back surface shader is left out")
        return closure_at(found, "surfaceshader"), closure_at(found, "displacementshader")
    return found, None


def _displace(surface: Surface, displacement: Use | None, folder: Folder, context: ImportContext) -> None:
    if not displacement:
        return
    with contextlib.suppress(NeedsShader):
        if displacement.category == "displacement":
            inputs = inputs_of(displacement, folder, context.note)
            add_displacement(surface, inputs["displacement"] * inputs["scale"], context.note)
            return
    report_dropped_displacement(context.note)


def _with_shader(fields: Surface, maker: ShaderMaker, root: Any, context: ImportContext) -> Surface:
    surface = maker.finish(fields)
    ports = dict(maker.ports)
    if "height" in surface.values:
        ports["height"] = maker.folder.files[surface["height"].samples[0].image]
    surface.metadata = store_graph(root, ports, context).as_metadata()
    return surface


def pattern_surface(
    source: Connection | Literal, root: Any, context: ImportContext, open_image: OpenImage
) -> Surface:
    """Show a pattern unlit, as MaterialX does: a number as a grey, and a vector as red, green and blue.

    An output feeds no shader, so an image with no colour space is not taken as sRGB for it.
    """
    kind = source.type
    fields, maker = Surface(built_in_shader("Unlit")), ShaderMaker(context, open_image)
    if kind.startswith("matrix"):
        context.note("dropped-feature", f"a {kind} is no colour, and is shown as black")
        fields["albedo"] = 0
        return fields
    value = maker.output(source, "color", kind.startswith("color") and root.getCategory() != "output")
    fields["albedo"] = Value(value, 0) if len(value) == 2 else value
    return _with_shader(fields, maker, root, context)


def make_surface(root: Any, context: ImportContext, open_image: OpenImage) -> Surface:
    if root.getCategory() == "output":
        return pattern_surface(trace(root, Scope()), root, context, open_image)
    shader, displacement = _shaders(root, context.note)
    if not shader:
        raise GraphError(root, "it has no surface shader")
    if shader.node.hasInheritString() and not shader.node.getInheritsFrom():
        context.note(
            "dropped-feature", f'it inherits from "{shader.node.getInheritString()}", which does not exist'
        )
    if not context.options.keeps_graphs:
        folder = Folder(context.note, open_image)
        start = len(context.diagnostics)
        try:
            surface = SurfaceReader(folder, context.note).surface(shader)
        except NeedsShader:
            del context.diagnostics[start:]
        else:
            _displace(surface, displacement, folder, context)
            return surface
    maker = ShaderMaker(context, open_image, shader)
    fields = SurfaceReader(maker, context.note).surface(shader)
    _displace(fields, displacement, maker.folder, context)
    return _with_shader(fields, maker, root, context)
