"""Writing a surface as a .mat file."""

from __future__ import annotations

from horsemat._formats.export_context import ExportContext
from horsemat._formats.surface import Surface, report_unwritten, to_pbr

from .packing import TrackedSurface
from .write_hdrp import write_hdrp
from .write_standard import write_built_in, write_urp

_WRITERS = {"built-in": write_built_in, "urp": write_urp, "hdrp": write_hdrp}


def write(surface: Surface, context: ExportContext) -> bytes:
    source = TrackedSurface(to_pbr(surface, context.note, "Unlit"))
    material = _WRITERS[context.options.pipeline](source, context)
    report_unwritten(source.surface, source.taken, material.shader.name, context.note)
    return material.to_yaml(surface.name)
