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

from ...extras import MissingExtra, require
from ...reading import LARGEST_BINARY, Pending, Reading
from ...surface import Surface
from ...value import Value, as_normal
from .. import materialx
from ..materialx.library import new_document
from ..materialx.read import surface_from
from ..networks import surface_of
from .lock import USD_LOCK
from .preview import Network, asset_path, first_value, kind_of, producer


@contextlib.contextmanager
def _translating_errors(reading: Reading) -> Iterator[None]:
    try:
        try:
            yield
        except require("pxr.Tf").ErrorException as error:
            cause = " ".join(str(error).rpartition(" : ")[2].strip("'\n\t ").split())[:300]
            line = re.search(r"(?:line |\.usda?:)(\d+)", cause)
            raise reading.error(f"USD cannot read it: {cause}", line=line and int(line[1])) from None
    except UnicodeError:
        raise reading.error("its name or its text is not UTF-8", None, "invalid-encoding") from None


def _open(reading: Reading) -> Any:
    head = reading.contents(most=LARGEST_BINARY, first=64)
    if head.startswith((b"\xef\xbb\xbf", b"\xff\xfe", b"\xfe\xff")):
        raise reading.error(
            "USD does not allow a byte order mark", "save it as UTF-8 without one", "invalid-encoding"
        )
    if head.startswith(b"PK") and not zipfile.is_zipfile(reading.path):
        raise reading.error("the package is cut short")
    layer = require("pxr.Sdf").Layer.FindOrOpen(os.fsencode(reading.path.absolute()).decode())
    if not layer:
        raise reading.error("USD cannot read it")
    if not layer.dirty:  # or it has the caller's unsaved edits
        layer.Reload()  # USD's cache may hold an earlier state of the file
    return require("pxr.Usd").Stage.Open(layer)


def _as_materialx(shader: Any, document: Any, nodes: dict[Any, Any]) -> Any:
    """Copies a shader, and all that feeds it, into a MaterialX document."""
    if shader.GetPath() in nodes:
        return nodes[shader.GetPath()]
    definition = document.getNodeDef(kind_of(shader))
    name = f"node{len(nodes)}"
    node = (
        document.addNodeInstance(definition, name) if definition else document.addNode(kind_of(shader), name)
    )
    nodes[shader.GetPath()] = node
    for port in shader.GetInputs() if definition else ():
        (attribute, upstream), known = producer(port), definition.getActiveInput(port.GetBaseName())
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
    ports = (material.GetOutput(f"{context}:{name}".lstrip(":")) for context in contexts)
    return next(filter(None, (producer(port)[1] for port in ports)), None)


def _decode_bare_normal(surface: Surface, reading: Reading) -> None:
    """Many exporters leave out the scale and the bias that a normal map needs."""
    taps = surface["normal"].taps
    if (
        len(taps) == 3
        and all((tap.scale, tap.bias) == (1, 0) for tap in taps)
        and taps[0].picture.suffix != ".exr"
    ):
        surface["normal"] = as_normal(Value.texel(taps[0].picture, False, taps[0].placement))
        reading.note("guessed", "the normal map has no scale and bias, and is given the usual ones")


def _build(material: Any, reading: Reading) -> Surface:
    shader = _terminal(material, "surface", "", "mtlx")
    if not shader:
        reading.note(
            "dropped-feature", "it has no UsdPreviewSurface or MaterialX shader, and gets the default values"
        )
        return Surface()
    if kind_of(shader).startswith("ND_"):
        document, nodes = new_document(), dict[Any, Any]()
        displacement = _terminal(material, "displacement", "mtlx")
        shaders = (each and _as_materialx(each, document, nodes) for each in (shader, displacement))
        return surface_from(next(shaders), next(shaders), reading)
    surface = surface_of(kind_of(shader), Network(reading).inputs(shader))
    _decode_bare_normal(surface, reading)
    return surface


def _referenced_documents(stage: Any, reading: Reading) -> Iterator[Path]:
    """usd-core has no plug-in for MaterialX files, so they are not on the stage."""
    for layer in sorted(stage.GetUsedLayers(), key=lambda each: each.realPath):
        for written in sorted(layer.GetCompositionAssetDependencies()):
            found = layer.ComputeAbsolutePath(written)
            if written.lower().endswith(".mtlx") and (path := reading.find(found)):
                yield path
            elif written.lower().endswith(".mtlx"):
                reading.note("dropped-feature", f'cannot open the document "{written}"')
    for error in (str(each) for each in stage.GetCompositionErrors() if ".mtlx" not in str(each).lower()):
        reading.note("dropped-feature", f"USD leaves out part of it: {' '.join(error.split())[:300]}")


def _first_instance(prototype: Any) -> str:
    """USD numbers prototypes differently in each run, so they are ordered by where they are used."""

    def place(prim: Any) -> str:
        if not prim.IsInPrototype():
            return str(prim.GetPath())
        outer = prim.GetPath().GetPrefixes()[0]
        return _first_instance(prim.GetStage().GetPrimAtPath(outer)) + str(prim.GetPath())[len(str(outer)) :]

    return min(map(place, prototype.GetInstances()))


def _list(reading: Reading) -> Iterator[Pending]:
    usd, shade = require("pxr.Usd"), require("pxr.UsdShade")
    stage = _open(reading)
    documents = list(dict.fromkeys(_referenced_documents(stage, reading)))
    reading.used.update(layer.realPath for layer in stage.GetUsedLayers())
    prototypes = sorted(stage.GetPrototypes(), key=_first_instance)
    for prim in (*stage.TraverseAll(), *(prim for each in prototypes for prim in usd.PrimRange(each))):
        material, sets = shade.Material(prim), prim.GetVariantSets()
        for name in (name for name in sets.GetNames() if sets.GetVariantSet(name).GetVariantNames()[1:]):
            reading.note(
                "dropped-feature",
                f'of the variants of "{name}" on "{prim.GetName()}", only the selected one is read',
            )
        if material and prim.IsActive() and (not documents or _terminal(material, "surface", "", "mtlx")):
            yield Pending(
                prim.GetName(), functools.partial(_translating_errors(reading)(_build), material, reading)
            )
    for path in documents:
        with reading.inside(path):
            try:
                yield from materialx.read(reading)
            except MissingExtra as error:
                reading.note("missing-extra", str(error))


def read(reading: Reading) -> Iterator[Pending]:
    with USD_LOCK, _translating_errors(reading):
        quiet = require("pxr.UsdUtils").CoalescingDiagnosticDelegate()  # or USD prints its warnings
        try:
            yield from _list(reading)
        finally:
            del quiet
