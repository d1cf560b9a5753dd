"""From a surface to a MaterialX document. PBR has glTF's meaning, so it becomes gltf_pbr."""

from __future__ import annotations

import math
from typing import Any

from ...bake import pack, pack_normal, single
from ...bundle import Writing
from ...engine import Use
from ...extras import require
from ...names import identifier
from ...picture import Picture
from ...surface import Surface, as_standard, report_beyond
from ...value import Placement, Value, mix, tidy
from ..networks import ALPHA_MODES, GLTF_PBR_INPUTS
from .library import new_document

_ADDRESS_MODES = {"repeat": "periodic", "clamp": "clamp", "mirror": "mirror"}


class _Builder:
    def __init__(self, writing: Writing) -> None:
        self.writing, self.document = writing, new_document()
        self.document.setColorSpace("lin_rec709")

    def node(self, category: str, name: str, kind: str, **inputs: Any) -> Any:
        node = self.document.addNode(category, self.document.createValidChildName(name), kind)
        for key, value in inputs.items():
            self.connect(node, key.rstrip("_"), value)
        return node

    def connect(self, node: Any, name: str, value: Any) -> None:
        """To a node, or to a type and its numbers or text."""
        if isinstance(value, tuple):
            kind, *parts = value
            text = ", ".join(each if isinstance(each, str) else f"{tidy(each):.7g}" for each in parts)
            node.addInput(name, kind).setValueString(text)
        else:
            node.addInput(name, value.getType()).setConnectedNode(value)

    def image(self, name: str, kind: str, picture: Picture, placement: Placement, use: Use) -> Any:
        image = self.node(
            "image", f"{name}_image", kind, file=("filename", self.writing.picture(picture, use))
        )
        if self.writing.is_srgb(picture, use):
            image.getInput("file").setColorSpace("srgb_texture")
        for axis, wrap in zip("uv", placement.wrap, strict=True):
            if wrap != "repeat":
                self.connect(image, f"{axis}addressmode", ("string", _ADDRESS_MODES[wrap]))
        if placement.filter == "nearest":
            self.connect(image, "filtertype", ("string", "closest"))
        if placement.transform or placement.uv_set:
            uv = self.node("texcoord", f"{name}_uv", "vector2", index=("integer", placement.uv_set))
            uv = self.node("multiply", f"{name}_scale", "vector2", in1=uv, in2=("vector2", *placement.scale))
            if placement.rotation:  # rotate2d turns clockwise
                amount = ("float", -math.degrees(placement.rotation))
                uv = self.node("rotate2d", f"{name}_turn", "vector2", in_=uv, amount=amount)
            shift = ("vector2", *placement.v_up_translation)
            self.connect(image, "texcoord", self.node("add", f"{name}_shift", "vector2", in1=uv, in2=shift))
        return image

    def value(self, name: str, kind: str, value: Value) -> Any:
        note = self.writing.note
        if not value.taps:
            return kind, *value.numbers
        if kind == "vector3":
            packed = pack_normal(value, name, note)
            image = self.image(name, kind, packed.picture, packed.placement, Use(is_normal=True))
            return self.node("normalmap", name, kind, in_=image, scale=("float", *packed.factors))
        if kind == "color3":
            packed = pack(value.channels, True, name, note, math.inf)
            node, scale, bias = (
                self.image(name, kind, packed.picture, packed.placement, Use(srgb=True)),
                packed.factors,
                0.0,
            )
        else:
            tap = single(value, name, note, lambda each: not each.srgb, math.inf)
            read = {0: "float", 3: "vector4"}.get(tap.channel, "vector3")
            node = self.image(name, read, tap.picture, tap.placement, Use(frozenset([tap.channel])))
            if tap.channel:
                node = self.node("extract", f"{name}_channel", kind, in_=node, index=("integer", tap.channel))
            scale, bias = [tap.scale], tap.bias
        if set(scale) != {1}:
            node = self.node("multiply", f"{name}_factor", kind, in1=node, in2=(kind, *scale))
        return self.node("add", f"{name}_bias", kind, in1=node, in2=(kind, bias)) if bias else node


def _gltf_inputs(surface: Surface) -> dict[str, tuple[Value, list[str]]]:
    """Each input's value, and the parameters and states that are in it."""
    is_needed = {"albedo", "metallic", "roughness", *surface.values}
    inputs = {key: (surface[name], [name]) for name, key in GLTF_PBR_INPUTS.items() if name in is_needed}
    if surface["emissive_strength"].taps:
        inputs["emissive"] = (
            surface["emissive"] * inputs.pop("emissive_strength")[0],
            ["emissive", "emissive_strength"],
        )
    if "iridescence" in surface.values:
        names = ["iridescence_thickness_min", "iridescence_thickness", "iridescence_thickness_mix"]
        inputs["iridescence_thickness"] = mix(*(surface[name] for name in names)), names
    if surface.blend_mode != "opaque":
        is_held = surface.blend_mode in ALPHA_MODES
        inputs["alpha"] = surface["opacity"], ["opacity"]
        inputs["alpha_mode"] = (
            Value(ALPHA_MODES.index(surface.blend_mode if is_held else "alpha")),
            ["blend_mode"] * is_held,
        )
        inputs["alpha_cutoff"] = surface["alpha_cutoff"], ["alpha_cutoff"]
    return inputs


def write(surface: Surface, writing: Writing) -> bytes:
    surface, builder = as_standard(surface, writing.note, "Unlit"), _Builder(writing)
    model, inputs = "surface_unlit", {"emission_color": (surface["albedo"], ["albedo"])}
    if surface.kind == "PBR":
        model, inputs = "gltf_pbr", _gltf_inputs(surface)
    elif surface.blend_mode != "opaque":
        inputs["opacity"] = surface["opacity"], ["opacity"] + ["blend_mode"] * (surface.blend_mode == "alpha")
    material = builder.node("surfacematerial", identifier(surface.name), "material")
    shader, held = builder.node(model, f"{material.getName()}_shader", "surfaceshader"), []
    builder.connect(material, "surfaceshader", shader)
    ports = {port.getName(): port for port in shader.getNodeDef().getActiveInputs()}
    for name, (value, parts) in inputs.items():
        kind = ports[name].getType()
        if not (ports[name].getIsUniform() if value.taps else kind == "vector3"):
            builder.connect(shader, name, builder.value(name, kind, value))
            held += parts
    if surface.kind == "PBR" and surface["height"].taps:
        distance, scale = (
            builder.value("height", "float", surface["height"] - 1),
            surface["height_scale"].numbers,
        )
        node = builder.node(
            "displacement", "height", "displacementshader", displacement=distance, scale=("float", *scale)
        )
        builder.connect(material, "displacementshader", node)
        held += ["height", "height_scale"]
    report_beyond(surface, held, "MaterialX", writing.note)
    return str(require("MaterialX").writeToXmlString(builder.document)).encode()
