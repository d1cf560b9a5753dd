"""Evaluating a network of UsdPreviewSurface, UsdUVTexture, UsdTransform2d and primvar readers."""

from __future__ import annotations

import math
from typing import Any

from horsemat._formats.import_context import ImportContext
from horsemat._formats.shading_models.inputs import Inputs, Unsupported
from horsemat._formats.value import Value, as_normal
from horsemat._model.binding import Sampling, UVTransform

from .attributes import constant, find_producer, numbers, setting, shader_id
from .images import asset_path, image_color_space, open_image
from .primvars import PrimvarUse, color_reader

_DEFAULTS = {
    "diffuseColor": Value(0.18, 0.18, 0.18),
    "roughness": Value(0.5),
    "clearcoatRoughness": Value(0.01),
    "opacity": Value(1),
    "ior": Value(1.5),
    "normal": Value(0, 0, 1),
    "occlusion": Value(1),
    "specular": Value(0.5),  # it is not in the specification, but Blender always writes it
}
_OUTPUTS = {"r": slice(0, 1), "g": slice(1, 2), "b": slice(2, 3), "a": slice(3, 4), "rgb": slice(0, 3)}
_WRAPS = {"clamp": "clamp", "black": "clamp", "mirror": "mirror"}


class PreviewNetwork:
    """Evaluates the inputs of one UsdPreviewSurface."""

    def __init__(self, context: ImportContext, use: PrimvarUse | None = None) -> None:
        self._context = context
        self._use = use or PrimvarUse()

    def inputs(self, shader: Any) -> Inputs:
        given = [
            port.GetBaseName()
            for port in shader.GetInputs()
            if find_producer(port)[0] or port.GetAttr().HasAuthoredConnections()
        ]

        def evaluate(name: str) -> Value:
            if name == "opacityMode":
                return Value(setting(shader, name, "") == "presence")
            if name == "diffuseColor" and self._use.color and color_reader(shader):
                return Value(1, 1, 1)  # the vertex colours multiply it
            role = "color" if name.endswith("Color") else "normal" if name == "normal" else "data"
            value = self._value(shader.GetInput(name), role)
            return self._add_normal_scale_and_bias(value) if role == "normal" else value

        return Inputs(given, evaluate, lambda name: _DEFAULTS.get(name, Value(0)), self._context.note)

    def _add_normal_scale_and_bias(self, normal: Value) -> Value:
        """Give a normal map the scale and the bias that it needs, which many exporters leave out."""
        samples = normal[:3].samples
        is_bare = len(samples) == 3 and all((sample.scale, sample.bias) == (1, 0) for sample in samples)
        if not is_bare or samples[0].image.suffix == ".exr":
            return normal
        self._context.note("guessed", "the normal map has no scale and bias, and is given the usual ones")
        return as_normal(Value.texel(samples[0].image, False, samples[0].sampling))

    def _value(self, port: Any, role: str) -> Value:
        attribute, shader = find_producer(port)
        if not attribute:
            raise Unsupported("a shader that does not exist")
        if not shader:
            return constant(attribute, self._context.note, is_color=role == "color")
        kind = shader_id(shader)
        if kind == "UsdUVTexture":
            output = attribute.GetBaseName()
            texel = self._texel(shader, "alpha" if output == "a" else role)
            scale, bias = (numbers(setting(shader, *each)).resized(4) for each in (("scale", 1), ("bias", 0)))
            if role == "normal" and texel[:3].equals(0):  # the default value of `fallback`
                return _DEFAULTS["normal"]
            return (texel * scale + bias)[_OUTPUTS.get(output, slice(None))]
        if kind.startswith("UsdPrimvarReader"):
            raise Unsupported(f'the mesh\'s "{setting(shader, "varname", "")}"')
        raise Unsupported(f"a {kind} shader")

    def _sampling(self, port: Any, depth: int = 0) -> Sampling:
        shader = find_producer(port)[1]
        kind = shader_id(shader) if shader else "UsdPrimvarReader"
        if kind.startswith("UsdPrimvarReader"):
            return Sampling(self._use.uv_set(shader and setting(shader, "varname", "")))
        if kind != "UsdTransform2d":
            raise Unsupported(f"UVs from a {kind} shader")
        if depth or not (inner := self._sampling(shader.GetInput("in"), 1)).transform.is_identity:
            raise Unsupported("several UV transforms")
        scale, turn, shift = (
            numbers(setting(shader, name, default)).resized(2).numbers
            for name, default in (("scale", 1), ("rotation", 0), ("translation", 0))
        )
        return Sampling(inner.uv_set, UVTransform.from_v_up(scale, math.radians(turn[0]), shift))

    def _texel(self, shader: Any, role: str) -> Value:
        """Read a UsdUVTexture, before its scale and its bias."""
        attribute = find_producer(shader.GetInput("file"))[0]
        fallback = numbers(setting(shader, "fallback", (0, 0, 0, 1))).resized(4)
        if not attribute or not (path := asset_path(attribute)):
            self._context.note(
                "guessed", f'"{shader.GetPrim().GetName()}" names no file, so its fallback is used'
            )
            return fallback
        modes = [str(setting(shader, name, "repeat")) for name in ("wrapS", "wrapT")]
        if "black" in modes:
            self._context.note("approximated", "a black border around an image becomes its clamped edge")
        sampling = self._sampling(shader.GetInput("st"))._replace(
            wrap=tuple(_WRAPS.get(m, "repeat") for m in modes)
        )
        if not (image := open_image(path, self._context)):
            return fallback
        source_space = str(setting(shader, "sourceColorSpace", "auto"))
        return image_color_space(attribute, image, source_space, role, self._context.note).texel(
            image, sampling
        )
