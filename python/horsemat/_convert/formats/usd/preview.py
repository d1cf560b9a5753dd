"""Evaluating a network of UsdPreviewSurface, UsdUVTexture, UsdTransform2d and primvar readers."""

from __future__ import annotations

import math
import posixpath
import zipfile
from dataclasses import replace
from pathlib import Path
from typing import Any

from ...extras import require
from ...picture import Picture
from ...reading import LARGEST_BINARY, Reading
from ...value import Placement, Value
from ..networks import Inputs, Unsupported, uv_set_named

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


def producer(port: Any) -> tuple[Any, Any]:
    """The attribute that gives an input its value, through any interfaces; and its shader, if it is an output."""
    found = port.GetValueProducingAttributes() if port else []
    if not found:
        return None, None
    is_output = found[0].GetName().startswith("outputs:")
    return found[0], require("pxr.UsdShade").Shader(found[0].GetPrim()) if is_output else None


def kind_of(shader: Any) -> str:
    return str(shader.GetShaderId() or "custom")


def first_value(attribute: Any) -> Any:
    return attribute.Get(require("pxr.Usd").TimeCode.EarliestTime())


def _setting(shader: Any, name: str, default: Any) -> Any:
    attribute, upstream = producer(shader.GetInput(name))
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
    """As the layer that says it means it."""
    asset = first_value(attribute)
    written = str(getattr(asset, "path", asset) or "").replace("\\", "/")
    resolved = str(getattr(asset, "resolvedPath", ""))
    if resolved or not written:
        return resolved
    layer = attribute.GetPropertyStack(require("pxr.Usd").TimeCode.EarliestTime())[0].layer
    if "://" in written or written[1:2] == ":":
        return written
    package, inner = require("pxr.Ar").SplitPackageRelativePathOuter(layer.realPath)
    if inner or package.lower().endswith(".usdz"):
        return f"{package}[{posixpath.normpath(posixpath.join(posixpath.dirname(inner), written))}]"
    return str(Path(package).parent / written)


class Network:
    def __init__(self, reading: Reading) -> None:
        self._reading = reading

    def inputs(self, shader: Any) -> Inputs:
        given = [
            port.GetBaseName()
            for port in shader.GetInputs()
            if producer(port)[0] or port.GetAttr().HasAuthoredConnections()
        ]

        def evaluate(name: str) -> Value:
            return self._value(shader.GetInput(name), name.endswith("Color"))

        return Inputs(
            (name for name in given if name != "opacityMode"),
            evaluate,
            lambda name: _DEFAULTS.get(name, Value(0)),
            self._reading.note,
        )

    def _value(self, port: Any, is_color: bool) -> Value:
        attribute, shader = producer(port)
        if not attribute:
            raise Unsupported("a shader that does not exist")
        if not shader:
            return _numbers(first_value(attribute))
        kind = kind_of(shader)
        if kind == "UsdUVTexture":
            return self._texture(shader, is_color)[_OUTPUTS.get(attribute.GetBaseName(), slice(None))]
        if kind.startswith("UsdPrimvarReader"):
            raise Unsupported(f'the mesh\'s "{_setting(shader, "varname", "")}"')
        raise Unsupported(f"a {kind} shader")

    def _placement(self, port: Any, depth: int = 0) -> Placement:
        shader = producer(port)[1]
        kind = kind_of(shader) if shader else "UsdPrimvarReader"
        if kind.startswith("UsdPrimvarReader"):
            return Placement(uv_set_named(shader and _setting(shader, "varname", "")))
        if (
            kind != "UsdTransform2d"
            or depth
            or (inner := self._placement(shader.GetInput("in"), 1)).transform
        ):
            raise Unsupported(
                f"UVs from a {kind} shader" if kind != "UsdTransform2d" else "several UV transforms"
            )
        scale, turn, shift = (
            _numbers(_setting(shader, name, default)).widened(2).numbers
            for name, default in (("scale", 1), ("rotation", 0), ("translation", 0))
        )
        return Placement.from_v_up(scale, math.radians(turn[0]), shift, uv_set=inner.uv_set)

    def _picture(self, path: str) -> Picture:
        package, inner = require("pxr.Ar").SplitPackageRelativePathOuter(path)
        if not inner:
            return self._reading.picture(path)

        try:
            with zipfile.ZipFile(package) as archive:
                inner = self._reading.one_tile(inner, archive.namelist().__contains__)
                if inner not in archive.namelist():
                    return self._reading.picture(f"{package}/{inner}")
                if archive.getinfo(inner).compress_type != zipfile.ZIP_STORED:
                    raise zipfile.BadZipFile("it is compressed, which usdz does not allow")
                with archive.open(inner) as file:
                    return self._reading.embedded(
                        (package, inner), Path(inner).name, lambda: file.read(LARGEST_BINARY)
                    )
        except (OSError, EOFError, zipfile.BadZipFile) as error:
            raise self._reading.error(f'cannot read "{inner}" from the package: {error}') from None

    def _texture(self, shader: Any, is_color: bool) -> Value:
        attribute = producer(shader.GetInput("file"))[0]
        if not attribute or not (path := asset_path(attribute)):
            self._reading.note(
                "guessed", f'"{shader.GetPrim().GetName()}" names no file, and gives its fallback'
            )
            return _numbers(_setting(shader, "fallback", (0, 0, 0, 1))).widened(4)
        modes = [str(_setting(shader, name, "repeat")) for name in ("wrapS", "wrapT")]
        if "black" in modes:
            self._reading.note("approximated", "a black border around an image becomes its clamped edge")
        placement = replace(
            self._placement(shader.GetInput("st")), wrap=tuple(_WRAPS.get(m, "repeat") for m in modes)
        )
        picture, space = self._picture(path), str(_setting(shader, "sourceColorSpace", "auto")).lower()
        if space not in ("raw", "srgb"):
            space = "srgb" if is_color else "raw"
            if not is_color:
                self._reading.note("guessed", f'"{picture.name}" has no colour space, and is taken as data')
        scale, bias = (
            _numbers(_setting(shader, name, d)).widened(4) for name, d in (("scale", 1), ("bias", 0))
        )
        return Value.texel(picture, space == "srgb", placement) * scale + bias
