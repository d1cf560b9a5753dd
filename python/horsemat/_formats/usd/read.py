"""From the materials on a USD stage to surfaces. A network of MaterialX nodes goes to the MaterialX reader."""

from __future__ import annotations

import contextlib
import functools
import os
import re
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from horsemat._base.extras import MissingExtra, require_extra
from horsemat._formats.import_context import MAX_BINARY_SIZE, ImportContext, PendingMaterial
from horsemat._formats.materialx.library import new_document
from horsemat._formats.materialx.read import read as read_materialx
from horsemat._formats.materialx.read import surface_from_nodes
from horsemat._formats.shading_models import surface_for_model
from horsemat._formats.surface import Surface
from horsemat._formats.value import Value, as_normal

from .layers import open_stage, require_clips_inside
from .lock import USD_LOCK
from .preview import Network, asset_path, find_producer, first_value, shader_id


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
    head = context.contents(limit=MAX_BINARY_SIZE, first=64)
    if head.startswith((b"\xef\xbb\xbf", b"\xff\xfe", b"\xfe\xff")):
        raise context.error(
            "USD does not allow a byte order mark", "save it as UTF-8 without one", "invalid-encoding"
        )
    if head.startswith(b"PK") and not zipfile.is_zipfile(context.path):
        raise context.error("the package is cut short")
    layer = require_extra("pxr.Sdf").Layer.FindOrOpen(os.fsencode(context.path.absolute()).decode())
    if not layer:
        raise context.error("USD cannot read it")
    return open_stage(layer, context)


def _as_materialx(shader: Any, document: Any, nodes: dict[Any, Any]) -> Any:
    """Copy a shader, and all that feeds it, into a MaterialX document."""
    if shader.GetPath() in nodes:
        return nodes[shader.GetPath()]
    definition = document.getNodeDef(shader_id(shader))
    name = f"node{len(nodes)}"
    node = (
        document.addNodeInstance(definition, name)
        if definition
        else document.addNode(shader_id(shader), name)
    )
    nodes[shader.GetPath()] = node
    for port in shader.GetInputs() if definition else ():
        (attribute, upstream), known = find_producer(port), definition.getActiveInput(port.GetBaseName())
        if not attribute or not known:
            continue
        copy = node.addInput(known.getName(), known.getType())
        if upstream:
            copy.setNodeName(_as_materialx(upstream, document, nodes).getName())
            copy.setOutputString(attribute.GetBaseName())
        elif known.getType() == "filename":
            copy.setValueString(asset_path(attribute))
        else:
            value = first_value(attribute)
            is_list = hasattr(value, "__len__") and not isinstance(value, str)
            copy.setValueString(
                ", ".join(map(str, value))
                if is_list
                else str(value + 0 if isinstance(value, bool) else value)
            )
        if space := attribute.GetColorSpace():
            copy.setColorSpace(space)
    return node


def _terminal(material: Any, name: str, *contexts: str) -> Any:
    """Find the shader behind a material's output, in the first of these render contexts that has one."""
    ports = (material.GetOutput(f"{context}:{name}".lstrip(":")) for context in contexts)
    return next(filter(None, (find_producer(port)[1] for port in ports)), None)


def _decode_bare_normal(surface: Surface, context: ImportContext) -> None:
    """Give a normal map the scale and the bias that it needs, which many exporters leave out."""
    samples = surface["normal"].samples
    if (
        len(samples) == 3
        and all((sample.scale, sample.bias) == (1, 0) for sample in samples)
        and samples[0].image.suffix != ".exr"
    ):
        surface["normal"] = as_normal(Value.texel(samples[0].image, False, samples[0].sampling))
        context.note("guessed", "the normal map has no scale and bias, and is given the usual ones")


def _build(material: Any, context: ImportContext) -> Surface:
    shader = _terminal(material, "surface", "", "mtlx")
    if not shader:
        context.note(
            "dropped-feature", "it has no UsdPreviewSurface or MaterialX shader, and gets the default values"
        )
        return Surface()
    if shader_id(shader).startswith("ND_"):
        document = new_document()
        nodes: dict[Any, Any] = {}
        displacement = _terminal(material, "displacement", "mtlx")
        shaders = (each and _as_materialx(each, document, nodes) for each in (shader, displacement))
        return surface_from_nodes(next(shaders), next(shaders), context)
    surface = surface_for_model(shader_id(shader), Network(context).inputs(shader))
    _decode_bare_normal(surface, context)
    return surface


def _referenced_documents(stage: Any, context: ImportContext) -> Iterator[Path]:
    """Find the MaterialX files that a stage refers to. usd-core has no plug-in for them, so they are not on it."""
    for layer in sorted(stage.GetUsedLayers(), key=lambda each: each.realPath):
        for written in sorted(layer.GetCompositionAssetDependencies()):
            found = layer.ComputeAbsolutePath(written)
            if written.lower().endswith(".mtlx") and (path := context.find(found)):
                yield path
            elif written.lower().endswith(".mtlx"):
                context.note("dropped-feature", f'cannot open the document "{written}"')
    for error in map(str, stage.GetCompositionErrors()):
        if ".mtlx" not in error.lower():
            context.note("dropped-feature", f"USD leaves out part of it: {' '.join(error.split())[:300]}")


def _first_instance(prototype: Any) -> str:
    """Return the first path at which a prototype is used. That orders them, as USD numbers them anew in each run."""

    def place(prim: Any) -> str:
        if not prim.IsInPrototype():
            return str(prim.GetPath())
        outer = prim.GetPath().GetPrefixes()[0]
        return _first_instance(prim.GetStage().GetPrimAtPath(outer)) + str(prim.GetPath())[len(str(outer)) :]

    return min(map(place, prototype.GetInstances()))


def all_prims(stage: Any) -> list[Any]:
    """List a stage's prims, and then those of its prototypes."""
    usd = require_extra("pxr.Usd")
    prototypes = sorted(stage.GetPrototypes(), key=_first_instance)
    return [*stage.TraverseAll(), *(prim for each in prototypes for prim in usd.PrimRange(each))]


def authored_path(prim: Any) -> str:
    """Return a prim's path in its strongest layer. Unlike a prototype's path on the stage, that is stable."""
    return str(prim.GetPrimStack()[0].path)


def _list(context: ImportContext) -> Iterator[PendingMaterial]:
    shade = require_extra("pxr.UsdShade")
    stage = open_source(context)
    documents = list(dict.fromkeys(_referenced_documents(stage, context)))
    for prim in all_prims(stage):
        require_clips_inside(prim, context)
        material, sets = shade.Material(prim), prim.GetVariantSets()
        for name in sets.GetNames():
            if len(sets.GetVariantSet(name).GetVariantNames()) > 1:
                context.note(
                    "dropped-feature",
                    f'of the variants of "{name}" on "{prim.GetName()}", only the selected one is read',
                )
        if material and prim.IsActive() and (not documents or _terminal(material, "surface", "", "mtlx")):
            build = functools.partial(_translating_errors(context)(_build), material, context)
            yield PendingMaterial(prim.GetName(), build, {"pointer": authored_path(prim)})
    for path in documents:
        with context.inside(path):
            try:
                yield from read_materialx(context)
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
        yield from _list(context)
