"""Making a Material from any element of a parsed MaterialX document: a material, a node or a graph input."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple

from horsemat._base.diagnostic import Diagnostic, errors_in
from horsemat._base.errors import Error, input_error
from horsemat._formats.import_context import HasUdimTiles, ImportContext, PendingMaterial
from horsemat._formats.materialx.images import OpenImage
from horsemat._formats.materialx.network import Connection, Scope, trace
from horsemat._formats.materialx.read import surface_of, translating_errors
from horsemat._formats.materialx.surfaces import pattern_surface
from horsemat._formats.surface import Surface
from horsemat._model.load_options import LoadOptions
from horsemat._model.material import Material

from .importer import build_entry, describe_failure, with_stand_ins


class Built(NamedTuple):
    material: Material
    warnings: list[Diagnostic]


def _build(name: str, make_surface: Callable[[], Surface], context: ImportContext) -> Built:
    """Build a material in which missing textures are magenta. If it has UDIM tiles, only the first is used."""
    options, pending = LoadOptions(context.path).lenient(), PendingMaterial(name, make_surface)
    with context.captured() as found:
        try:
            try:
                entry = build_entry(pending, context, name, options)
            except HasUdimTiles as udim:
                found.clear()
                context.tile = udim.tiles[0]
                entry = build_entry(pending, context, name, options)
            diagnostics = with_stand_ins(found, options)
            if errors_in(diagnostics):
                raise input_error(diagnostics)
            shown = [each for each in diagnostics if each.code in ("texture-stand-in", "dropped-feature")]
            return Built(entry.load(), shown)
        except Error:
            raise
        except Exception as error:
            raise input_error(describe_failure(error, context)) from None
        finally:
            context.material = context.tile = None


def root_material(name: str, root: Any, context: ImportContext) -> Built:
    """Make the material of one of a document's `roots`."""
    return _build(name, lambda: surface_of(root, context), context)


def node_material(
    element: Any, output: str, context: ImportContext, open_image: OpenImage | None = None
) -> Material:
    """Make a material that previews a node's output or a graph input. Anything but a surface shader is unlit."""

    def make_surface() -> Surface:
        if element.getType() == "surfaceshader":
            return surface_of(element, context, open_image)
        with translating_errors(context), context.gathering_tiles():
            if element.getCategory() in ("input", "output"):
                source = trace(element, Scope())
            else:
                use = Scope().use(element)
                source = Connection(use, use.output(output).getName(), use.output(output).getType())
            return pattern_surface(source, element, context, open_image or context.sparse_image)

    return _build(element.getName(), make_surface, context).material
