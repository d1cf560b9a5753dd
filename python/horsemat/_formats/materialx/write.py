"""Writing a surface as a MaterialX document, with the shading model that suits it."""

from __future__ import annotations

from typing import Any

from horsemat._base.extras import require_extra
from horsemat._formats.export_context import ExportContext
from horsemat._formats.filenames import identifier
from horsemat._formats.surface import Surface, report_unwritten, to_pbr

from .builder import NodeBuilder
from .write_gltf_pbr import write_gltf_pbr
from .write_graph import graph_of, write_graph
from .write_open_pbr import write_open_pbr


def _write_unlit(surface: Surface, builder: NodeBuilder, shader: Any) -> list[str]:
    builder.set_input(shader, "emission_color", surface["albedo"])
    if surface.blend_mode == "opaque":
        return ["albedo"]
    builder.set_input(shader, "opacity", surface["opacity"])
    return ["albedo", "opacity", "blend_mode"] if surface.blend_mode == "alpha" else ["albedo", "opacity"]


# Each writer sets the inputs of its shader node, and returns the parameters and states that it has written.
_WRITERS = {"gltf_pbr": write_gltf_pbr, "open_pbr_surface": write_open_pbr, "surface_unlit": _write_unlit}


def _shader_category(surface: Surface, shading_model: str) -> str:
    if surface.kind == "Unlit":
        return "surface_unlit"
    scatters = not (surface["subsurface"].equals(0) and surface["diffuse_transmission"].equals(0))
    if shading_model == "open_pbr" or (shading_model == "auto" and scatters):
        return "open_pbr_surface"
    return "gltf_pbr"


def _write_displacement(surface: Surface, builder: NodeBuilder, material: Any) -> list[str]:
    distance = builder.value("height", "float", surface["height"] - 1)
    scale = ("float", *surface["height_scale"].numbers)
    node = builder.node("displacement", "height", "displacementshader", displacement=distance, scale=scale)
    builder.connect(material, "displacementshader", node)
    return ["height", "height_scale"]


def write(surface: Surface, context: ExportContext) -> bytes:
    if graph := graph_of(surface):
        return write_graph(surface, graph, context)
    surface = to_pbr(surface, context.note, "Unlit")
    builder = NodeBuilder(context)
    category = _shader_category(surface, context.options.shading_model)
    material = builder.node("surfacematerial", identifier(surface.name), "material")
    shader = builder.node(category, f"{material.getName()}_shader", "surfaceshader")
    builder.connect(material, "surfaceshader", shader)
    written = _WRITERS[category](surface, builder, shader)
    if surface.kind == "PBR" and surface["height"].samples:
        written += _write_displacement(surface, builder, material)
    report_unwritten(
        surface, written, "OpenPBR" if category == "open_pbr_surface" else "MaterialX", context.note
    )
    return str(require_extra("MaterialX").writeToXmlString(builder.document)).encode()
