"""Reading the materials on a USD stage as surfaces. Networks of MaterialX nodes go to the MaterialX reader."""

from __future__ import annotations

import contextlib
import functools
import os
import re
import zipfile
from collections.abc import Iterator
from typing import Any

from horsemat._base.extras import MissingExtra, require_extra
from horsemat._formats.filenames import identifier
from horsemat._formats.import_context import MAX_BINARY_SIZE, ImportContext, PendingMaterial
from horsemat._formats.materialx.library import new_document
from horsemat._formats.materialx.read import (
    load_document,
    material_nodes,
    surface_of,
    translating_errors,
)
from horsemat._formats.materialx.read import read as read_materialx
from horsemat._formats.shading_models import surface_for_model
from horsemat._formats.surface import Surface

from .attributes import shader_id, terminal
from .images import open_image
from .layers import open_stage, report_composition_errors
from .limits import check_nesting
from .lock import USD_LOCK
from .material_finder import MaterialFinder
from .materialx_files import DocumentMaterial, MaterialXFiles
from .materialx_nodes import NodeCopier, apply_overrides
from .mdl import mdl_model, omni_pbr_inputs
from .preview import PreviewNetwork
from .prims import all_prims, authored_path
from .primvars import PrimvarUse
from .variants import Variants

RENDER_CONTEXTS = ("", "mtlx", "mdl")


@contextlib.contextmanager
def _translating_errors(context: ImportContext) -> Iterator[None]:
    """Turn USD's exceptions into diagnostics."""
    try:
        try:
            yield
        except require_extra("pxr.Tf").ErrorException as error:
            cause = " ".join(str(error).rpartition(" : ")[2].strip("'\n\t ").split())[:300]
            line = re.search(r"(?:line |\.usda?:)(\d+)", cause)
            raise context.error(f"USD cannot read it: {cause}", line=int(line[1]) if line else None) from None
    except UnicodeError:
        raise context.error("its name or its text is not UTF-8", None, "invalid-encoding") from None


def open_source(context: ImportContext) -> Any:
    """Open the source file as a stage."""
    head = context.contents(limit=MAX_BINARY_SIZE, first=64)
    if head.startswith((b"\xef\xbb\xbf", b"\xff\xfe", b"\xfe\xff")):
        raise context.error(
            "USD does not allow a byte order mark", "save it as UTF-8 without one", "invalid-encoding"
        )
    if head.startswith(b"PK") and not zipfile.is_zipfile(context.path):
        raise context.error("the package is cut short")
    check_nesting(context.path, context)
    layer = require_extra("pxr.Sdf").Layer.FindOrOpen(os.fsencode(context.path.absolute()).decode())
    if not layer:
        raise context.error("USD cannot read it")
    return open_stage(layer, context)


def _from_materialx(material: Any, context: ImportContext) -> Surface:
    return surface_of(material, context, lambda path, folder: open_image(path, context, folder))


def _displacement_shader(prim: Any, surface: Any, context: ImportContext) -> Any:
    """Find a material's MaterialX displacement shader. Report a displacement shader that cannot be read."""
    is_materialx = shader_id(surface).startswith("ND_")
    shader = terminal(prim, "displacement", *(("mtlx", "") if is_materialx else ("",)))
    if not shader or shader.GetPath() == surface.GetPath():  # a UsdPreviewSurface is both
        return None
    if is_materialx and shader_id(shader).startswith("ND_"):
        return shader
    context.note("dropped-feature", f'the displacement shader "{shader.GetPrim().GetName()}" is left out')
    return None


def _copy_material(name: str, surface: Any, displacement: Any, document: Any) -> Any:
    """Copy a network of MaterialX nodes into a document, and return its material."""
    copier = NodeCopier(document)
    material = document.addNode("surfacematerial", identifier(name), "material")
    for port, shader in (("surfaceshader", surface), ("displacementshader", displacement)):
        if shader:
            material.addInput(port, port).setNodeName(copier.node(shader).getName())
    return material


def find_in_document(source: DocumentMaterial, context: ImportContext) -> tuple[Any, Any]:
    """Read a MaterialX document. Return it with one of its materials, which is only valid while the document lives."""
    with context.inside(source.path):
        document = load_document(context)
    return document, next(each for each in material_nodes(document) if each.getName() == source.name)


def _build_overridden(prim: Any, source: DocumentMaterial, context: ImportContext) -> Surface:
    _document, material = find_in_document(source, context)
    with translating_errors(context):
        if prim:
            apply_overrides(prim, material, context.note)
        return _from_materialx(material, context)


def build_material(
    prim: Any, source: DocumentMaterial | None, context: ImportContext, use: PrimvarUse | None = None
) -> Surface:
    """Convert a material to a surface. `use` has the primvars of the mesh that it is bound to, if there is one."""
    if source:
        return _build_overridden(prim, source, context)
    shader = terminal(prim, "surface", *RENDER_CONTEXTS)
    if not shader:
        context.note(
            "dropped-feature",
            "it has no UsdPreviewSurface, MaterialX or OmniPBR shader, and gets the default values",
        )
        return Surface()
    displacement = _displacement_shader(prim, shader, context)
    if shader_id(shader).startswith("ND_"):
        document = new_document()  # keep a reference, since its elements do not keep it alive
        return _from_materialx(_copy_material(prim.GetName(), shader, displacement, document), context)
    model = mdl_model(shader) if shader.GetSourceAsset("mdl") else shader_id(shader)
    with context.gathering_tiles():
        inputs = (
            omni_pbr_inputs(shader, context)
            if model == "OmniPBR"
            else PreviewNetwork(context, use).inputs(shader)
        )
        return surface_for_model(model, inputs)


def _list_materials(context: ImportContext) -> Iterator[PendingMaterial]:
    stage = open_source(context)
    documents, variants = MaterialXFiles(stage, context), Variants(stage, context)
    report_composition_errors(stage, context)
    finder = MaterialFinder(documents, context)
    for choice, prims in variants.walk():
        for prim in prims:
            finder.add(prim, choice)
    order = {prim.GetPath(): index for index, prim in enumerate(all_prims(stage))}
    for path in sorted(finder.versions, key=lambda each: order.get(each, len(order))):
        versions = finder.versions[path].values()
        common = set.intersection(*(set(each.choice) for each in versions))
        for choice, source in versions:
            suffixes = [each.variant for each in choice if each not in common]
            with variants.choosing(
                choice
            ) as chosen:  # the caller builds each material before taking the next
                prim = chosen.GetPrimAtPath(path)
                build = functools.partial(_translating_errors(context)(build_material), prim, source, context)
                yield PendingMaterial(
                    ".".join([path.name, *suffixes]), build, {"pointer": authored_path(prim)}
                )
    replaced = finder.replaced
    for file in documents.paths:
        with context.inside(file):
            try:
                yield from (each for each in read_materialx(context) if (file, each.name) not in replaced)
            except MissingExtra as error:
                context.note("missing-extra", str(error))


@contextlib.contextmanager
def using_usd(context: ImportContext) -> Iterator[None]:
    """Take the lock, silence USD's warnings, and turn its exceptions into diagnostics."""
    with USD_LOCK, _translating_errors(context):
        quiet = require_extra("pxr.UsdUtils").CoalescingDiagnosticDelegate()
        try:
            yield
        finally:
            del quiet


def read(context: ImportContext) -> Iterator[PendingMaterial]:
    with using_usd(context):
        yield from _list_materials(context)
