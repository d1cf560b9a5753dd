"""From a surface to a MaterialX document. PBR has glTF's meaning, so it becomes gltf_pbr."""

from __future__ import annotations

import math
from typing import Any

from horsemat._base.extras import require_extra
from horsemat._base.floats import round_to_float32
from horsemat._formats.bake import pack, pack_normal, pack_scalar
from horsemat._formats.export_context import ExportContext
from horsemat._formats.filenames import identifier
from horsemat._formats.shading_models.gltf import ALPHA_MODES, GLTF_PBR_INPUTS
from horsemat._formats.source_image import SourceImage
from horsemat._formats.surface import Surface, report_unwritten, to_pbr
from horsemat._formats.texture_use import TextureUse
from horsemat._formats.value import Value, mix
from horsemat._model.binding import Sampling

from .coordinates import to_mesh_frame
from .library import new_document

_ADDRESS_MODES = {"repeat": "periodic", "clamp": "clamp", "mirror": "mirror"}


class _Builder:
    def __init__(self, context: ExportContext) -> None:
        self.context = context
        self.document = new_document()
        self.document.setColorSpace("lin_rec709")

    def node(self, category: str, name: str, kind: str, **inputs: Any) -> Any:
        node = self.document.addNode(category, self.document.createValidChildName(name), kind)
        for key, value in inputs.items():
            self.connect(node, key.rstrip("_"), value)
        return node

    def connect(self, node: Any, name: str, value: Any) -> None:
        """Give a node an input: another node, or a tuple of a type and its numbers or text."""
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
            if transform.rotation:  # rotate2d turns clockwise
                amount = ("float", -math.degrees(transform.rotation))
                uv = self.node("rotate2d", f"{name}_turn", "vector2", in_=uv, amount=amount)
            shift = ("vector2", *transform.v_up_translation)
            self.connect(image, "texcoord", self.node("add", f"{name}_shift", "vector2", in1=uv, in2=shift))
        return image

    def value(self, name: str, kind: str, value: Value) -> Any:
        """Return what `connect` takes for a value, adding the nodes that it needs."""
        note = self.context.note
        if not value.samples:
            return kind, *value.numbers
        if kind == "vector3":
            packed = pack_normal(to_mesh_frame(value), name, note)
            image = self.image(name, kind, packed.image, packed.sampling, TextureUse(is_normal=True))
            return self.node("normalmap", name, kind, in_=image, scale=("float", *packed.factors))
        if kind == "color3":
            packed = pack(value.channels, True, name, note, math.inf)
            use = self.context.opacity.of_color(TextureUse(srgb=True), packed.sampling)
            node = self.image(name, kind, packed.image, packed.sampling, use)
            scale, bias = packed.factors, 0.0
        else:
            sample = pack_scalar(value, name, note, lambda each: not each.srgb, math.inf)
            read = {0: "float", 3: "vector4"}.get(sample.channel, "vector3")
            use = self.context.opacity.of_number(sample, name == "alpha")
            node = self.image(name, read, sample.image, sample.sampling, use)
            if sample.channel:
                node = self.node(
                    "extract", f"{name}_channel", kind, in_=node, index=("integer", sample.channel)
                )
            scale, bias = [sample.scale], sample.bias
        if set(scale) != {1}:
            node = self.node("multiply", f"{name}_factor", kind, in1=node, in2=(kind, *scale))
        return self.node("add", f"{name}_bias", kind, in1=node, in2=(kind, bias)) if bias else node


def _gltf_inputs(surface: Surface) -> dict[str, tuple[Value, list[str]]]:
    """Return the value of each input of gltf_pbr, with the parameters and states that went into it."""
    is_needed = {"albedo", "metallic", "roughness", *surface.values}
    inputs = {key: (surface[name], [name]) for name, key in GLTF_PBR_INPUTS.items() if name in is_needed}
    if surface["emissive_strength"].samples:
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
            ["blend_mode"] if is_held else [],
        )
        inputs["alpha_cutoff"] = surface["alpha_cutoff"], ["alpha_cutoff"]
    return inputs


def write(surface: Surface, context: ExportContext) -> bytes:
    surface = to_pbr(surface, context.note, "Unlit")
    builder = _Builder(context)
    model, inputs = "surface_unlit", {"emission_color": (surface["albedo"], ["albedo"])}
    if surface.kind == "PBR":
        model, inputs = "gltf_pbr", _gltf_inputs(surface)
    elif surface.blend_mode != "opaque":
        inputs["opacity"] = (
            surface["opacity"],
            ["opacity", "blend_mode"] if surface.blend_mode == "alpha" else ["opacity"],
        )
    material = builder.node("surfacematerial", identifier(surface.name), "material")
    shader = builder.node(model, f"{material.getName()}_shader", "surfaceshader")
    written = []
    builder.connect(material, "surfaceshader", shader)
    ports = {port.getName(): port for port in shader.getNodeDef().getActiveInputs()}
    for name, (value, parts) in inputs.items():
        kind = ports[name].getType()
        if not (ports[name].getIsUniform() if value.samples else kind == "vector3"):
            builder.connect(shader, name, builder.value(name, kind, value))
            written += parts
    if surface.kind == "PBR" and surface["height"].samples:
        distance = builder.value("height", "float", surface["height"] - 1)
        scale = surface["height_scale"].numbers
        node = builder.node(
            "displacement", "height", "displacementshader", displacement=distance, scale=("float", *scale)
        )
        builder.connect(material, "displacementshader", node)
        written += ["height", "height_scale"]
    report_unwritten(surface, written, "MaterialX", context.note)
    return str(require_extra("MaterialX").writeToXmlString(builder.document)).encode()
