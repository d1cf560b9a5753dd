"""Checking the shaders on a USD stage. A fault is reported in the layer that authored it."""

from __future__ import annotations

import contextlib
import functools
import itertools
import re
import zipfile
from collections import defaultdict
from pathlib import Path
from typing import Any

from horsemat._base.diagnostic import Severity
from horsemat._base.errors import nearest_name
from horsemat._base.extras import MissingExtra, require_extra
from horsemat._base.location import Location
from horsemat._formats.checker import Checker, suggestion
from horsemat._formats.materialx import definitions as materialx
from horsemat._formats.materialx.check import check as check_materialx
from horsemat._formats.materialx.library import new_document
from horsemat._formats.network import find_loop, upstream_of
from horsemat._formats.source_image import SourceImage

from .attributes import find_producer, first_value, strongest_spec, value_spec
from .expressions import is_expression
from .images import asset_path, open_packaged_image
from .locations import file_of, read_outline
from .outline import Outline
from .prims import authored_path, authored_spec
from .read import open_source, using_usd
from .shader_definitions import DEFINITIONS, Definition, Input
from .variants import Choice, Variants, unread_sets

_SHADING_TYPES = ("Material", "NodeGraph", "Shader", "")  # an "over" has no type
_MISSPELT_ID = 0.85  # a strict threshold, since renderers' own shaders have names close to the standard ones
_FROM_MATERIALX = {
    "boolean": "bool",
    "integer": "int",
    "float": "float",
    "vector2": "float2",
    "vector3": "float3",
    "vector4": "float4",
    "color3": "color3f",
    "color4": "color4f",
    "matrix33": "matrix3d",
    "matrix44": "matrix4d",
    "string": "string",
    "filename": "asset",
}


def _shader_type(type_name: str) -> str:
    """Reduce a type name to the type that a shader sees. For example, color3f is float3, and token is string."""
    if found := re.fullmatch(r"(matrix)?[a-zA-Z]*?([234])[dfh]?", type_name):
        return f"{found[1] or 'float'}{found[2]}"
    return "float" if type_name in ("double", "half", "int", "bool") else type_name.replace("token", "string")


def _describe_attribute(attribute: Any) -> str:
    return f"{attribute.GetName()} of {attribute.GetPrim().GetPath()}"


def _materialx_definition(declared: Any) -> Definition:
    """Convert a MaterialX node definition to USD's types. A type that USD lacks, such as BSDF, becomes ""."""
    return Definition(
        {
            each.getName(): Input(_FROM_MATERIALX.get(each.getType(), ""))
            for each in declared.getActiveInputs()
        },
        {each.getName(): _FROM_MATERIALX.get(each.getType(), "") for each in declared.getActiveOutputs()},
    )


class _StageCheck:
    def __init__(self, checker: Checker) -> None:
        self._checker = checker
        self._shade = require_extra("pxr.UsdShade")
        self._stage = open_source(checker.context)
        self._outlines: dict[Path, Outline] = {}
        self._edges: defaultdict[str, list[str]] = defaultdict(list)
        self._assets: dict[str, Any] = {}
        """The attributes that name an image, by their paths."""
        self._documents: dict[Path, None] = {}
        """The MaterialX files that the stage refers to. usd-core cannot compose their prims."""

    def _in_layer(self, layer: Any, *keys: str) -> Location:
        """Return a location in a layer. In a binary layer or a package, it has a prim or property path, but no line."""
        context = self._checker.context
        path = file_of(layer, context)
        if path not in self._outlines:
            self._outlines[path] = read_outline(path, context)
        place = self._outlines[path].place(*keys)
        if keys[0].startswith("/"):
            place["pointer"] = keys[0].removesuffix(".connect")
        return self._checker.at(place, path)

    def _at(self, attribute: Any) -> Location:
        spec = value_spec(attribute)
        return self._in_layer(spec.layer, str(spec.path), f"{spec.path}.connect")

    def _at_connection(self, attribute: Any) -> Location:
        spec = strongest_spec(attribute, "connectionPaths")
        return self._in_layer(spec.layer, f"{spec.path}.connect", str(spec.path))

    def _check_layers(self) -> None:
        checker = self._checker
        for layer in sorted(self._stage.GetUsedLayers(), key=lambda each: each.realPath):
            for written in sorted(filter(None, layer.GetCompositionAssetDependencies())):
                if is_expression(written):  # the stage reports one that leads to no layer
                    continue
                path = require_extra("pxr.Sdf").Layer.SplitIdentifier(written)[0]
                is_found = require_extra("pxr.Ar").GetResolver().Resolve(layer.ComputeAbsolutePath(path))
                is_document = path.lower().endswith(".mtlx")
                if is_found and not is_document:
                    continue
                where = self._in_layer(layer, f"@{written}@")
                if is_found and "[" in str(is_found):
                    checker.skip(where, f'"{path}"', "horsemat reads no MaterialX inside a package")
                    continue
                found = checker.file(path, Path(layer.realPath).parent, where, "the layer")
                if found and is_document:
                    self._documents[found] = None
        for error in self._stage.GetCompositionErrors():
            if not re.search(r"(?i)\.mtlx|could not (open asset|load sublayer)", str(error)):
                cause = " ".join(str(error).replace(f"{checker.context.path.absolute().parent}/", "").split())
                checker.report("invalid-source", checker.at({}), f"USD leaves out part of it: {cause[:300]}")

    @functools.cached_property
    def _materialx(self) -> Any:
        return new_document()

    def _shader_id(self, prim: Any) -> str:
        return str(self._shade.Shader(prim).GetShaderId() or "") if prim.GetTypeName() == "Shader" else ""

    def _definition(self, name: str) -> Definition | None:
        if name.startswith("ND_") and (declared := self._materialx.getNodeDef(name)):
            return _materialx_definition(declared)
        return DEFINITIONS.get(name)

    def _report_unknown_shader(self, prim: Any, name: str) -> None:
        spec = authored_spec(prim)
        where = self._at(prim.GetAttribute("info:id")) if name else self._in_layer(spec.layer, str(spec.path))
        known = (
            [each.getName() for each in self._materialx.getNodeDefs()]
            if name.startswith("ND_")
            else DEFINITIONS
        )
        if nearest := nearest_name(name, known, _MISSPELT_ID):
            # MaterialX renames definitions between its versions, and studios add their own.
            severity: Severity = "warning" if name.startswith("ND_") else "error"
            message = f'{prim.GetPath()} has the unknown id "{name}"'
            self._checker.report("unknown-value", where, message, f'did you mean "{nearest}"?', severity)
        else:
            self._checker.skip(
                where, f"the shader {name or prim.GetPath()}", "horsemat has no definition of it"
            )

    def _check_connection(self, attribute: Any, target: Any) -> None:
        prim = attribute.GetStage().GetPrimAtPath(target.GetPrimPath())
        definition = self._definition(self._shader_id(prim)) if prim else None
        name = target.name.removeprefix("outputs:")
        where, subject = self._at_connection(attribute), _describe_attribute(attribute)
        is_output = target.name.startswith("outputs:")
        if is_output and prim and prim.GetTypeName() == "Shader":
            self._edges[str(target)].append(str(target.GetPrimPath()))
        self._edges[str(attribute.GetPath())].append(str(target))
        if definition and is_output and name in definition.outputs:
            given, wanted = _shader_type(definition.outputs[name]), _shader_type(str(attribute.GetTypeName()))
            if given and given != wanted:
                message = f"{subject} is a {attribute.GetTypeName()}, but {target} gives a {definition.outputs[name]}"
                self._checker.report("wrong-type", where, message, severity="warning")
        elif definition and is_output and len(definition.outputs) > 1:
            message = (
                f'{subject} is connected to "{target.name}", which {self._shader_id(prim)} does not have'
            )
            self._checker.report("invalid-source", where, message, suggestion(name, definition.outputs))
        elif not (prim and prim.HasAttribute(target.name)) and not self._documents:
            self._checker.report(
                "invalid-source", where, f"{subject} is connected to {target}, which does not exist"
            )

    def _check_value(self, port: Any, shader_id: str, rule: Input) -> None:
        attribute, upstream = find_producer(port)
        value = first_value(attribute) if attribute and not upstream else None
        if value is None or _shader_type(str(attribute.GetTypeName())) != _shader_type(rule.type):
            return
        checker, where, subject = self._checker, self._at(attribute), _describe_attribute(port.GetAttr())
        declared = shader_id.startswith("ND_") and self._materialx.getNodeDef(shader_id).getActiveInput(
            port.GetBaseName()
        )
        if rule.choices:
            checker.check_choice(where, subject, value, rule.choices)
        elif declared and isinstance(value, str):
            materialx.check_text(checker, where, subject, value, declared)
        elif _shader_type(rule.type).startswith("float"):
            numbers = list(value) if hasattr(value, "__len__") else [value]
            if declared:
                materialx.check_numbers(checker, where, subject, numbers, declared)
            else:
                checker.check_range(where, subject, numbers, itertools.repeat(rule.limits))

    def _check_shader(self, prim: Any) -> None:
        shader_id = self._shader_id(prim)
        if not (definition := self._definition(shader_id)):
            self._report_unknown_shader(prim, shader_id)
            return
        for port in self._shade.Shader(prim).GetInputs():
            name, attribute = port.GetBaseName(), port.GetAttr()
            rule = definition.inputs.get(name)
            if rule is None:
                message = f'{prim.GetPath()} is a {shader_id}, which has no input "{name}"'
                self._checker.unknown_name(
                    "unknown-parameter", self._at(attribute), message, name, definition.inputs
                )
            elif rule.type and _shader_type(str(port.GetTypeName())) != _shader_type(rule.type):
                message = (
                    f"{_describe_attribute(attribute)} must be a {rule.type}, not a {port.GetTypeName()}"
                )
                severity: Severity = "warning" if attribute.HasAuthoredConnections() else "error"
                self._checker.report("wrong-type", self._at(attribute), message, severity=severity)
            else:
                self._check_value(port, shader_id, rule)

    def _check_prim(self, prim: Any) -> None:
        is_shader = prim.GetTypeName() == "Shader"
        for attribute in prim.GetAuthoredAttributes():
            if not attribute.GetName().startswith(("inputs:", "outputs:")):
                continue
            path = str(attribute.GetPath())
            if is_shader and attribute.GetName().startswith("inputs:"):
                self._edges[str(prim.GetPath())].append(path)
            if attribute.GetTypeName() == "asset" and getattr(first_value(attribute), "path", ""):
                self._assets[path] = attribute
            for target in attribute.GetConnections() if prim.IsDefined() else ():
                self._check_connection(attribute, target)
        if is_shader and prim.IsDefined():
            self._check_shader(prim)

    def _packaged_images(self, attribute: Any, where: Location, what: str) -> list[SourceImage]:
        context, path = self._checker.context, asset_path(attribute)
        package, inner = require_extra("pxr.Ar").SplitPackageRelativePathOuter(path)
        with zipfile.ZipFile(package) as archive:
            names = archive.namelist()
        images: list[SourceImage] = []
        for tile in context.tiles_of(inner, set(names).__contains__):
            if tile in names:
                opener = functools.partial(open_packaged_image, package, tile, context)
                images += filter(None, [self._checker.image(opener, where)])
            elif right := next((each for each in names if each.casefold() == tile.casefold()), None):
                message = f'"{tile}" differs from the file in letter case'
                self._checker.report("path-case", where, message, f'write "{right}"')
            else:
                self._checker.report("missing-texture", where, f'the package lacks {what} "{tile}"')
        return images

    def _images(self, attribute: Any, where: Location, owner: str) -> list[SourceImage]:
        package, inner = require_extra("pxr.Ar").SplitPackageRelativePathOuter(asset_path(attribute))
        if (
            inner
            and self._checker.context.may_read(package)
            and Path(package).is_file()
            and zipfile.is_zipfile(package)
        ):
            return self._packaged_images(attribute, where, f"the {owner} image" if owner else "the image")
        folder = Path(value_spec(attribute).layer.realPath).parent
        return self._checker.images(first_value(attribute).path, folder, where, owner)

    def _check_textures(self, materials: list[Any]) -> None:
        uses = defaultdict(list)
        for material in materials:
            spec = authored_spec(material)
            self._checker.materials[authored_path(material)] = self._in_layer(spec.layer, str(spec.path))
            shaders = filter(
                None, (find_producer(port)[1] for port in self._shade.Material(material).GetOutputs())
            )
            for port in (port for shader in shaders for port in shader.GetInputs()):
                for path in self._assets.keys() & upstream_of(str(port.GetAttr().GetPath()), self._edges):
                    uses[path].append((port.GetBaseName(), authored_path(material)))
        for path, attribute in self._assets.items():
            where = self._at(attribute)
            images = self._images(attribute, where, uses[path][0][0] if uses[path] else "")
            for name, material in uses[path] or [(attribute.GetBaseName(), "")]:
                self._checker.use(images, where, name, material)

    def _check_prims(self, prims: list[Any], choice: Choice) -> None:
        """Check the prims that exist under one choice of variants."""
        checker = self._checker
        self._edges.clear()
        self._assets.clear()
        chosen = {(each.path, each.variant_set) for each in choice}
        materials = []
        for prim in prims:
            if not prim.IsActive():
                continue
            for name, _ in unread_sets(prim):
                if (prim.GetPath(), name) not in chosen:
                    spec = authored_spec(prim)
                    what = f'every variant of "{name}" on {spec.path} but the selected one'
                    checker.skip(self._in_layer(spec.layer, str(spec.path)), what, "it is not on the stage")
            if prim.GetTypeName() in _SHADING_TYPES:
                self._check_prim(prim)
            if prim.GetTypeName() == "Material":
                materials.append(prim)
        if loop := [each for each in find_loop(self._edges) if ".inputs:" in each]:
            attribute = prims[0].GetStage().GetAttributeAtPath(min(loop))
            checker.report(
                "invalid-source",
                self._at_connection(attribute),
                f"{_describe_attribute(attribute)} is fed by itself",
            )
        self._check_textures(materials)

    def run(self) -> None:
        checker = self._checker
        self._check_layers()
        for choice, prims in Variants(self._stage, checker.context).walk():
            self._check_prims(prims, choice)
        checker.diagnostics[:] = dict.fromkeys(checker.diagnostics)  # remove faults that variants repeat
        for path in self._documents:
            with (
                checker.context.inside(path),
                contextlib.suppress(MissingExtra),
            ):  # the reader reports a missing package
                check_materialx(checker)


def check(checker: Checker) -> None:
    """Report the faults of the checker's USD stage."""
    with using_usd(checker.context):
        _StageCheck(checker).run()
