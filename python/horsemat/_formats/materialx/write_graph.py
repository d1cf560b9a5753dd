"""Writing a material's stored graph back to MaterialX, with the material's current values and images."""

from __future__ import annotations

import zlib
from pathlib import Path
from typing import Any

from horsemat._base.extras import require_extra
from horsemat._formats.export_context import ExportContext
from horsemat._formats.filenames import identifier
from horsemat._formats.import_context import SourceError
from horsemat._formats.shader_text import FIRST_LINE
from horsemat._formats.shading_models.displacement import PARALLAX_PARAMETERS
from horsemat._formats.shading_models.inputs import Unsupported
from horsemat._formats.source_image import SourceImage
from horsemat._formats.surface import BoundImages, Surface, report_unwritten
from horsemat._formats.texture_use import TextureUse

from .network import port_at
from .source_code import functions_in, move_to_file
from .stored_graph import METADATA_KEY, StoredGraph
from .values import value_text


def graph_of(surface: Surface) -> StoredGraph | None:
    """Return a surface's stored graph, or None if it has none that still matches its shader and its values."""
    graph = StoredGraph.from_metadata(surface.metadata)
    if not graph or surface.shader.is_built_in or not graph.ports.keys() <= surface.shader.parameters.keys():
        return None
    if any(value.samples for name, value in surface.values.items() if name not in PARALLAX_PARAMETERS):
        return None
    with Path(surface.kind).open("rb") as shader:
        return graph if shader.readline().strip() == FIRST_LINE.encode() else None


def _image_of(surface: Surface, name: str) -> tuple[SourceImage, bool] | None:
    if isinstance(bound := surface.others.get(name), BoundImages):
        return bound.images[0], bound.binding.srgb
    samples = surface[name].samples if surface.width(name) else ()
    return (samples[0].image, samples[0].srgb) if samples else None


def _set_port(port: Any, surface: Surface, name: str, context: ExportContext) -> None:
    if port.getType() == "filename":
        image = _image_of(surface, name)
        port.setValueString(
            context.image(image[0], TextureUse(frozenset(range(4)), image[1])) if image else ""
        )
        return
    value: Any = tuple(surface[name].numbers) if surface.width(name) else surface.others.get(name)
    port.setValueString(value_text(port, surface.shader.parameters[name].default if value is None else value))


def _write(surface: Surface, graph: StoredGraph, context: ExportContext) -> bytes:
    document = graph.parse()
    for code in functions_in(document):
        text = code.getAttribute("sourcecode").encode()
        move_to_file(
            code, context.file(f"shaders/{identifier(code.getFunction())}-{zlib.crc32(text):08x}.glsl", text)
        )
    for port in (each for each in document.traverseTree() if each.getAttribute("type") == "filename"):
        if port.getAttribute("value") and port.getNamePath() not in graph.ports.values():
            if port.getParent().getCategory() != "nodedef":
                context.note(
                    "dropped-feature", f'the image "{port.getValueString()}" is not drawn, and is left out'
                )
            port.setValueString("")
    for name, path in graph.ports.items():
        _set_port(port_at(document, path), surface, name, context)
    others = {key: value for key, value in surface.metadata.items() if key != METADATA_KEY}
    unwritten = Surface(surface.shader, states=surface.states, metadata=others or None)
    report_unwritten(unwritten, ["blend_mode"], "MaterialX", context.note)
    return str(require_extra("MaterialX").writeToXmlString(document)).encode()


def write_graph(surface: Surface, graph: StoredGraph, context: ExportContext) -> bytes:
    mx = require_extra("MaterialX")
    try:
        return _write(surface, graph, context)
    except (mx.Exception, mx.ExceptionParseError, LookupError, Unsupported) as error:
        raise SourceError(
            f"the graph in its metadata is damaged: {error}; remove it, to bake the shader"
        ) from None
