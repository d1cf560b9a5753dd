"""Adding nodes to a MaterialX document: constants, images, and the arithmetic around them."""

from __future__ import annotations

import math
from typing import Any

from horsemat._base.floats import round_to_float32
from horsemat._formats.bake import pack, pack_normal, pack_scalar
from horsemat._formats.export_context import ExportContext
from horsemat._formats.source_image import SourceImage
from horsemat._formats.texture_use import TextureUse
from horsemat._formats.value import Value
from horsemat._model.binding import Sampling

from .coordinates import to_mesh_frame
from .library import new_document

_ADDRESS_MODES = {"repeat": "periodic", "clamp": "clamp", "mirror": "mirror"}


class NodeBuilder:
    """Builds the MaterialX document that a surface is exported to."""

    def __init__(self, context: ExportContext) -> None:
        self.context = context
        self.document = new_document()
        self.document.setColorSpace("lin_rec709")
        self._colors: dict[Value, Any] = {}

    def node(self, category: str, name: str, kind: str, **inputs: Any) -> Any:
        """Add a node of type `kind`. Each keyword is an input, without its trailing underscore."""
        node = self.document.addNode(category, self.document.createValidChildName(name), kind)
        for key, value in inputs.items():
            self.connect(node, key.rstrip("_"), value)
        return node

    def connect(self, node: Any, name: str, value: Any) -> None:
        """Set a node's input to another node, or to a tuple of a type name and its numbers or text."""
        if isinstance(value, tuple):
            kind, *parts = value
            text = ", ".join(
                each if isinstance(each, str) else f"{round_to_float32(each):.7g}" for each in parts
            )
            node.addInput(name, kind).setValueString(text)
        else:
            node.addInput(name, value.getType()).setConnectedNode(value)

    def image(self, name: str, kind: str, source: SourceImage, sampling: Sampling, use: TextureUse) -> Any:
        """Add an image node, with the nodes that transform its UVs."""
        image = self.node("image", f"{name}_image", kind, file=("filename", self.context.image(source, use)))
        if self.context.is_srgb(source, use):
            image.getInput("file").setColorSpace("srgb_texture")
        for axis, wrap in zip("uv", sampling.wrap, strict=True):
            if wrap != "repeat":
                self.connect(image, f"{axis}addressmode", ("string", _ADDRESS_MODES[wrap]))
        if sampling.filter == "nearest":
            self.connect(image, "filtertype", ("string", "closest"))
        transform = sampling.transform
        if sampling.uv_set or not transform.is_identity:
            uv = self.node("texcoord", f"{name}_uv", "vector2", index=("integer", sampling.uv_set))
            uv = self.node("multiply", f"{name}_scale", "vector2", in1=uv, in2=("vector2", *transform.scale))
            if transform.rotation:  # rotate2d rotates clockwise
                amount = ("float", -math.degrees(transform.rotation))
                uv = self.node("rotate2d", f"{name}_turn", "vector2", in_=uv, amount=amount)
            shift = ("vector2", *transform.v_up_translation)
            self.connect(image, "texcoord", self.node("add", f"{name}_shift", "vector2", in1=uv, in2=shift))
        return image

    def value(self, name: str, kind: str, value: Value, *, is_opacity: bool = False) -> Any:
        """Convert a value to an argument for `connect`, adding any nodes that it needs.

        A vector3 is treated as a normal.
        """
        if kind == "vector3":
            return self.direction(name, to_mesh_frame(value))
        if not value.samples and kind == "boolean":
            return kind, "true" if value.numbers[0] else "false"
        if not value.samples:
            return kind, *value.numbers
        if kind != "color3":
            return self._number(name, value, is_opacity)
        if value not in self._colors:
            self._colors[value] = self._color(name, value)
        return self._colors[value]

    def direction(self, name: str, vector: Value) -> Any:
        """Add the nodes that transform a unit vector from the mesh's tangent space to world space."""
        if not vector.samples:
            return self.node("normalmap", name, "vector3", in_=("vector3", *(vector * 0.5 + 0.5).numbers))
        packed = pack_normal(vector, name, self.context.note)
        image = self.image(name, "vector3", packed.image, packed.sampling, TextureUse(is_normal=True))
        return self.node("normalmap", name, "vector3", in_=image, scale=("float", *packed.factors))

    def _color(self, name: str, value: Value) -> Any:
        packed = pack(value.channels, True, name, self.context.note, math.inf)
        use = self.context.opacity.of_color(TextureUse(srgb=True), packed.sampling)
        image = self.image(name, "color3", packed.image, packed.sampling, use)
        return self._scaled(name, image, packed.factors)

    def _number(self, name: str, value: Value, is_opacity: bool) -> Any:
        sample = pack_scalar(value, name, self.context.note, lambda each: not each.srgb, math.inf)
        kind = {0: "float", 3: "vector4"}.get(sample.channel, "vector3")
        use = self.context.opacity.of_number(sample, is_opacity)
        node = self.image(name, kind, sample.image, sample.sampling, use)
        if sample.channel:
            node = self.node(
                "extract", f"{name}_channel", "float", in_=node, index=("integer", sample.channel)
            )
        node = self._scaled(name, node, [sample.scale])
        if sample.bias:
            node = self.node("add", f"{name}_bias", "float", in1=node, in2=("float", sample.bias))
        return node

    def _scaled(self, name: str, node: Any, factors: list[float]) -> Any:
        if set(factors) == {1}:
            return node
        kind = node.getType()
        return self.node("multiply", f"{name}_factor", kind, in1=node, in2=(kind, *factors))

    def set_input(self, shader: Any, name: str, value: Value, *, is_opacity: bool = False) -> None:
        """Set a shader's input, with the type that the shader's definition declares for it."""
        kind = shader.getNodeDef().getActiveInput(name).getType()
        self.connect(shader, name, self.value(name, kind, value, is_opacity=is_opacity))
