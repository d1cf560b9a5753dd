"""Converting one material, shader or pattern to a surface, with a generated shader if its graph does not fold."""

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

from .closures import SurfaceReader, find_closure, input_closure, inputs_of
from .fold import FoldingEvaluator
from .generated import ShaderGenerator
from .images import OpenImage
from .network import CONNECTION_ATTRIBUTES, Connection, GraphError, Literal, NodeInstance, Scope, trace
from .stored_graph import store_graph


def _has_back_shader(material: NodeInstance) -> bool:
    """Tell whether a material's back faces have a different shader from its front faces."""
    back, front = (material.node.getActiveInput(name) for name in ("backsurfaceshader", "surfaceshader"))
    if not back or not any(map(back.getAttribute, CONNECTION_ATTRIBUTES)):
        return False
    return not front or any(
        back.getAttribute(key) != front.getAttribute(key) for key in CONNECTION_ATTRIBUTES
    )


def _shaders(root: Any, note: Note) -> tuple[NodeInstance | None, NodeInstance | None]:
    """Return a material's surface shader and displacement shader. A surface shader is returned as its own material."""
    instance = Scope().use(root)
    found = find_closure(Connection(instance, instance.output().getName(), instance.output().getType()))
    if found and found.category == "surfacematerial":
        if _has_back_shader(found):
            note("dropped-feature", "the back surface shader is left out")
        return input_closure(found, "surfaceshader"), input_closure(found, "displacementshader")
    return found, None


def _displace(
    surface: Surface, displacement: NodeInstance | None, folding: FoldingEvaluator, context: ImportContext
) -> None:
    if not displacement:
        return
    with contextlib.suppress(NeedsShader):
        if displacement.category == "displacement":
            inputs = inputs_of(displacement, folding, context.note)
            add_displacement(surface, inputs["displacement"] * inputs["scale"], context.note)
            return
    report_dropped_displacement(context.note)


def _with_shader(fields: Surface, generator: ShaderGenerator, root: Any, context: ImportContext) -> Surface:
    """Generate the shader for a surface of variables, and store the graph in the result's metadata."""
    surface = generator.finish(fields)
    ports = dict(generator.ports)
    if "height" in surface.values:
        ports["height"] = generator.folding.files[surface["height"].samples[0].image]
    surface.metadata = store_graph(root, ports, context).as_metadata()
    return surface


def pattern_surface(
    source: Connection | Literal, root: Any, context: ImportContext, open_image: OpenImage
) -> Surface:
    """Make an unlit surface of a pattern, as MaterialX does: a float is grey, and a vector is red, green and blue.

    A graph output feeds no shader, so an image without a colour space is not assumed to be sRGB for it.
    """
    kind = source.type
    fields, generator = Surface(built_in_shader("Unlit")), ShaderGenerator(context, open_image)
    if kind.startswith("matrix"):
        context.note("dropped-feature", f"a {kind} is not a colour, so it is shown as black")
        fields["albedo"] = 0
        return fields
    value = generator.output(source, "color", kind.startswith("color") and root.getCategory() != "output")
    fields["albedo"] = Value(value, 0) if len(value) == 2 else value
    return _with_shader(fields, generator, root, context)


def make_surface(root: Any, context: ImportContext, open_image: OpenImage) -> Surface:
    if root.getCategory() == "output":
        return pattern_surface(trace(root, Scope()), root, context, open_image)
    shader, displacement = _shaders(root, context.note)
    if not shader:
        raise GraphError(root, "the material has no surface shader")
    if shader.node.hasInheritString() and not shader.node.getInheritsFrom():
        context.note(
            "dropped-feature", f'it inherits from "{shader.node.getInheritString()}", which does not exist'
        )
    if not context.options.keeps_graphs:
        folding = FoldingEvaluator(context.note, open_image)
        start = len(context.diagnostics)
        try:
            surface = SurfaceReader(folding, context.note).surface(shader)
        except NeedsShader:
            del context.diagnostics[start:]
        else:
            _displace(surface, displacement, folding, context)
            return surface
    generator = ShaderGenerator(context, open_image, shader)
    fields = SurfaceReader(generator, context.note).surface(shader)
    _displace(fields, displacement, generator.folding, context)
    return _with_shader(fields, generator, root, context)
