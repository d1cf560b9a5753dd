"""Evaluating a network of UsdPreviewSurface, UsdUVTexture, UsdTransform2d and primvar readers."""

from __future__ import annotations

import math
import posixpath
import zipfile
from pathlib import Path
from typing import Any

from horsemat._base.extras import require_extra
from horsemat._formats.import_context import MAX_BINARY_SIZE, ImportContext
from horsemat._formats.shading_models import Inputs, Unsupported, uv_set_named
from horsemat._formats.source_image import SourceImage
from horsemat._formats.value import Value
from horsemat._model.binding import Sampling, UVTransform

from .layers import require_inside

_DEFAULTS = {
    "diffuseColor": Value(0.18, 0.18, 0.18),
    "roughness": Value(0.5),
    "clearcoatRoughness": Value(0.01),
    "opacity": Value(1),
    "ior": Value(1.5),
    "normal": Value(0, 0, 1),
    "occlusion": Value(1),
}
_OUTPUTS = {"r": slice(0, 1), "g": slice(1, 2), "b": slice(2, 3), "a": slice(3, 4), "rgb": slice(0, 3)}
_WRAPS = {"clamp": "clamp", "black": "clamp", "mirror": "mirror"}


def find_producer(port: Any) -> tuple[Any, Any]:
    """Find the attribute that gives an input its value, through any interfaces, and its shader if it is an output."""
    found = port.GetValueProducingAttributes() if port else []
    if not found:
        return None, None
    is_output = found[0].GetName().startswith("outputs:")
    return found[0], require_extra("pxr.UsdShade").Shader(found[0].GetPrim()) if is_output else None


def shader_id(shader: Any) -> str:
    return str(shader.GetShaderId() or "custom")


def first_value(attribute: Any) -> Any:
    """Return an attribute's value, or its first if it is animated."""
    return attribute.Get(require_extra("pxr.Usd").TimeCode.EarliestTime())


def _setting(shader: Any, name: str, default: Any) -> Any:
    """Return the constant value of a shader's input."""
    attribute, upstream = find_producer(shader.GetInput(name))
    value = first_value(attribute) if attribute and not upstream else None
    return default if value is None else value


def _numbers(given: Any) -> Value:
    try:
        value = Value(*(given if hasattr(given, "__len__") else [given]))
    except (TypeError, ValueError):
        raise Unsupported(f'"{str(given)[:40]}", which is no number') from None
    if not value.channels or not all(map(math.isfinite, value.numbers)):
        raise Unsupported("a number that is not finite")
    return value


def asset_path(attribute: Any) -> str:
    """Resolve an asset attribute against the layer that wrote it, even if the file is missing."""
    asset = first_value(attribute)
    written = str(getattr(asset, "path", asset) or "").replace("\\", "/")
    resolved = str(getattr(asset, "resolvedPath", ""))
    if resolved or not written:
        return resolved
    layer = attribute.GetPropertyStack(require_extra("pxr.Usd").TimeCode.EarliestTime())[0].layer
    if "://" in written or written[1:2] == ":":
        return written
    package, inner = require_extra("pxr.Ar").SplitPackageRelativePathOuter(layer.realPath)
    if inner or package.lower().endswith(".usdz"):
        return f"{package}[{posixpath.normpath(posixpath.join(posixpath.dirname(inner), written))}]"
    return str(Path(package).parent / written)


def open_image(path: str, context: ImportContext) -> SourceImage:
    """Open the image at a resolved path, which may lie in a package."""
    package, inner = require_extra("pxr.Ar").SplitPackageRelativePathOuter(path)
    if not inner:
        return context.image(path)

    require_inside(path, Path(package).name, context)
    try:
        with zipfile.ZipFile(package) as archive:
            inner = context.fill_in_tile(inner, archive.namelist().__contains__)
            if inner not in archive.namelist():
                return context.image(f"{package}/{inner}")
            if archive.getinfo(inner).compress_type != zipfile.ZIP_STORED:
                raise zipfile.BadZipFile("it is compressed, which usdz does not allow")
            with archive.open(inner) as file:
                return context.embedded(
                    (package, inner), Path(inner).name, lambda: file.read(MAX_BINARY_SIZE)
                )
    except (OSError, EOFError, zipfile.BadZipFile) as error:
        raise context.error(f'cannot read "{inner}" from the package: {error}') from None


class Network:
    """Evaluates the inputs of one UsdPreviewSurface."""

    def __init__(self, context: ImportContext) -> None:
        self._context = context

    def inputs(self, shader: Any) -> Inputs:
        given = [
            port.GetBaseName()
            for port in shader.GetInputs()
            if find_producer(port)[0] or port.GetAttr().HasAuthoredConnections()
        ]

        def evaluate(name: str) -> Value:
            return self._value(shader.GetInput(name), name.endswith("Color"))

        return Inputs(
            (name for name in given if name != "opacityMode"),
            evaluate,
            lambda name: _DEFAULTS.get(name, Value(0)),
            self._context.note,
        )

    def _value(self, port: Any, is_color: bool) -> Value:
        attribute, shader = find_producer(port)
        if not attribute:
            raise Unsupported("a shader that does not exist")
        if not shader:
            return _numbers(first_value(attribute))
        kind = shader_id(shader)
        if kind == "UsdUVTexture":
            return self._texture(shader, is_color)[_OUTPUTS.get(attribute.GetBaseName(), slice(None))]
        if kind.startswith("UsdPrimvarReader"):
            raise Unsupported(f'the mesh\'s "{_setting(shader, "varname", "")}"')
        raise Unsupported(f"a {kind} shader")

    def _sampling(self, port: Any, depth: int = 0) -> Sampling:
        shader = find_producer(port)[1]
        kind = shader_id(shader) if shader else "UsdPrimvarReader"
        if kind.startswith("UsdPrimvarReader"):
            return Sampling(uv_set_named(shader and _setting(shader, "varname", "")))
        if (
            kind != "UsdTransform2d"
            or depth
            or not (inner := self._sampling(shader.GetInput("in"), 1)).transform.is_identity
        ):
            raise Unsupported(
                f"UVs from a {kind} shader" if kind != "UsdTransform2d" else "several UV transforms"
            )
        scale, turn, shift = (
            _numbers(_setting(shader, name, default)).resized(2).numbers
            for name, default in (("scale", 1), ("rotation", 0), ("translation", 0))
        )
        return Sampling(inner.uv_set, UVTransform.from_v_up(scale, math.radians(turn[0]), shift))

    def _texture(self, shader: Any, is_color: bool) -> Value:
        attribute = find_producer(shader.GetInput("file"))[0]
        if not attribute or not (path := asset_path(attribute)):
            self._context.note(
                "guessed", f'"{shader.GetPrim().GetName()}" names no file, and gives its fallback'
            )
            return _numbers(_setting(shader, "fallback", (0, 0, 0, 1))).resized(4)
        modes = [str(_setting(shader, name, "repeat")) for name in ("wrapS", "wrapT")]
        if "black" in modes:
            self._context.note("approximated", "a black border around an image becomes its clamped edge")
        sampling = self._sampling(shader.GetInput("st"))._replace(
            wrap=tuple(_WRAPS.get(m, "repeat") for m in modes)
        )
        image, space = (
            open_image(path, self._context),
            str(_setting(shader, "sourceColorSpace", "auto")).lower(),
        )
        if space not in ("raw", "srgb"):
            space = "srgb" if is_color else "raw"
            if not is_color:
                self._context.note("guessed", f'"{image.name}" has no colour space, and is taken as data')
        scale, bias = (
            _numbers(_setting(shader, name, d)).resized(4) for name, d in (("scale", 1), ("bias", 0))
        )
        return Value.texel(image, space == "srgb", sampling) * scale + bias
