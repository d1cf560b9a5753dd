"""Writing a surface as a self-contained material file: it has no parent, and a custom shader is copied with it."""

from __future__ import annotations

import os
import zlib
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeAlias

from horsemat._base.files import absolute
from horsemat._base.floats import round_to_float32
from horsemat._formats.bake import NO_FACTOR_LIMIT, PackedTexture, bake, pack, pack_normal, pack_scalar
from horsemat._formats.export_context import ExportContext
from horsemat._formats.filenames import safe_filename
from horsemat._formats.notes import Note
from horsemat._formats.options import ConvertOptions
from horsemat._formats.source_image import SourceImage
from horsemat._formats.surface import BoundImages, Surface
from horsemat._formats.texture_use import Opacity, TextureUse
from horsemat._formats.value import Channel, Sample, Value
from horsemat._model.binding import CHANNELS, Sampling
from horsemat._model.document import Document, format_json, parameter_entry
from horsemat._model.shader_info import Constant, Parameter, ShaderInfo

from .unreal_names import texture_name

ReferToImage: TypeAlias = Callable[[SourceImage, TextureUse], Any]
"""Returns what to store in a texture entry's "value" for an image."""

_ORM = ("ao", "roughness", "metallic")


def _texture_entry(reference: Any, sampling: Sampling, **options: Any) -> Document:
    """Write a texture. An option that is None is left out."""
    given = {key: value for key, value in options.items() if value is not None}
    return {"type": "texture", "value": reference, **given, **sampling.to_json()}


def _undo_inversion(value: Value) -> tuple[Value, bool]:
    """If every colour channel is f * (1 - texel), return f * texel and True. Otherwise return the value and False."""

    def is_inverted(channel: Channel) -> bool:
        return (
            isinstance(channel, Sample)
            and channel.bias != 0
            and round_to_float32(channel.bias + channel.scale) == 0
        )

    colors = [each for each in value.channels[:3] if each != 0]
    if not colors or not all(map(is_inverted, colors)):
        return value, False
    plain = (
        replace(each, scale=each.bias, bias=0) if isinstance(each, Sample) else each
        for each in value.channels[:3]
    )
    return Value(*plain, value[3:]), True


def _scalar_options(parameter: Parameter, sample: Sample) -> tuple[bool, float] | None:
    """Return the "invert" and "factor" options that reproduce a sample, or None if no options can."""
    if parameter.is_occlusion:
        fits = round_to_float32(sample.bias + max(sample.scale, 0)) == 1
        return (sample.scale < 0, round_to_float32(abs(sample.scale))) if fits else None
    value, invert = _undo_inversion(Value(sample))
    plain = value.samples[0]
    return None if round_to_float32(plain.bias) else (invert, round_to_float32(plain.scale))


class _ParameterWriter:
    """Builds a document's "parameters" object from a surface's values."""

    def __init__(self, surface: Surface, refer: ReferToImage, options: ConvertOptions, note: Note) -> None:
        self._surface = surface
        self._refer = refer
        self._options = options
        self._note = note
        self._opacity = Opacity(surface)

    def _normal_entry(self, parameter: Parameter, value: Value) -> Document:
        packed = pack_normal(value, parameter.name, self._note, convention=self._options.normals)
        return _texture_entry(
            self._refer(packed.image, TextureUse(is_normal=True)),
            packed.sampling,
            factor=None if packed.factors[0] == 1 else packed.factors[0],
            convention="directx" if packed.is_directx else None,
        )

    def _channel_name(self, parameter: Parameter, sample: Sample) -> str | None:
        """Return a scalar map's "channel". Red is the default, and is written only to mark the image as packed."""
        if sample.channel:
            return CHANNELS[sample.channel]
        if sample.image not in {each.image for each in self._surface[parameter.name].samples}:
            return None  # it was baked
        scalars = Value(*(each for each in self._surface.values.values() if len(each) == 1))
        if any(each.image is sample.image and each.channel for each in scalars.samples):
            return None if parameter.is_occlusion else "r"  # occlusion in red is the usual ORM layout
        return "r" if parameter.name in self._surface.explicit_channels else None

    def _scalar_entry(self, parameter: Parameter, value: Value) -> Document:
        def accepts(sample: Sample) -> bool:
            if _scalar_options(parameter, sample) is None:
                return False
            must_unpack = self._options.channels == "separate" and not sample.image.is_missing
            return not must_unpack or (sample.channel == 0 and sample.image.is_grey)

        sample = pack_scalar(
            value, parameter.name, self._note, accepts, 0 if parameter.is_occlusion else NO_FACTOR_LIMIT
        )
        invert, factor = _scalar_options(parameter, sample) or (False, 1)
        return _texture_entry(
            self._refer(sample.image, self._opacity.of_number(sample, parameter.name == "opacity")),
            sample.sampling,
            channel=self._channel_name(parameter, sample),
            srgb=None if sample.srgb == parameter.is_srgb else sample.srgb,
            invert=invert or None,
            factor=None if factor == 1 else factor,
        )

    def _vector_entry(self, parameter: Parameter, given: Value) -> Document:
        """Write a colour or a vector."""
        value, invert = _undo_inversion(given)
        first = value.samples[0]
        colors = [each for each in value.channels[:3] if each != 0]
        samples = [each for each in colors if isinstance(each, Sample)]
        is_plain = len(samples) == len(colors)
        srgb = first.srgb if is_plain else parameter.is_srgb
        is_grey = is_plain and all(each == replace(first, scale=each.scale, bias=0) for each in samples)
        if is_grey and len(colors) > 1 and not value[3:].samples:
            scales = (each.scale if isinstance(each, Sample) else each for each in value.channels)
            packed = PackedTexture(first.image, first.sampling, Value(*scales).numbers)
            channel = CHANNELS[first.channel]
            use = TextureUse(frozenset([first.channel]), srgb)
        else:
            is_bounded = parameter.type == "Color" and not parameter.is_hdr
            max_factor = max([1 if is_bounded else NO_FACTOR_LIMIT, *(each.scale for each in samples)])
            channels = [*value.channels, None][: max(len(value), 3)]
            packed = pack(channels, srgb, parameter.name, self._note, max_factor)
            channel = None
            is_cutout = parameter.name == "albedo" and bool(value[3:].samples)
            use = TextureUse(frozenset(range(len(value))), srgb, is_cutout=is_cutout)
            if is_cutout and self._surface.shader.is_built_in:  # the opacity parameter keeps the factor
                use = self._opacity.held_in(
                    use, 3, self._surface["opacity"].samples[0].scale * packed.factors[3]
                )
        has_plain_alpha = parameter.type == "Color" and packed.factors[3:] == [1]
        factors = packed.factors[: 3 if has_plain_alpha else len(value)]
        return _texture_entry(
            self._refer(packed.image, self._opacity.of_color(use, packed.sampling)),
            packed.sampling,
            factor=None if set(factors) == {1} else factors,
            channel=channel,
            invert=invert or None,
            srgb=None if srgb == parameter.is_srgb else srgb,
        )

    def _value_entry(self, parameter: Parameter, value: Value) -> Document:
        if not value.samples:
            return parameter_entry(parameter, value.numbers if len(value) > 1 else value.numbers[0])
        if parameter.is_normal:
            return self._normal_entry(parameter, value)
        return (
            self._scalar_entry(parameter, value) if len(value) == 1 else self._vector_entry(parameter, value)
        )

    def _non_value_entry(self, parameter: Parameter, value: Constant | BoundImages) -> Document:
        if not isinstance(value, BoundImages):
            return parameter_entry(parameter, value)
        use = TextureUse(frozenset(range(4)), value.binding.srgb, parameter.is_normal)
        files = [self._refer(image, use) for image in value.images]
        return {
            "type": "texture",
            "value": files if len(files) > 1 else files[0],
            **value.binding.given_options(),
        }

    def _packed_orm(self) -> dict[str, Value]:
        """Pack occlusion, roughness and metalness into one map, and return the values that then read from it.

        Constants are packed too, so that an engine can read all three. A map with another UV mapping stays separate.
        """
        surface = self._surface
        samples = Value(*(surface[name] for name in reversed(_ORM))).samples
        if not samples or any(sample.image.is_missing for sample in samples):
            return {}
        fitting = [
            name
            for name in _ORM
            if all(each.sampling == samples[0].sampling for each in surface[name].samples)
        ]
        mapped = [name for name in fitting if surface[name].samples]
        if not mapped:
            return {}
        channels = [surface[name].channels[0] if name in fitting else None for name in _ORM]
        packed = pack(channels, False, "orm", self._note, 0)
        texel = Value.texel(packed.image, False, packed.sampling)
        return {name: texel[_ORM.index(name)] for name in mapped}

    def _set_albedo_alpha(self, values: dict[str, Value]) -> None:
        """Make a textured albedo's alpha either the opacity or 1, since the shader always multiplies opacity by it."""
        alpha = replace(values["albedo"].samples[0], channel=3, srgb=False, scale=1, bias=0)
        opacity = self._surface["opacity"].channels[0]
        if not isinstance(opacity, Sample) or opacity != replace(alpha, scale=opacity.scale):
            values["albedo"] = Value(values["albedo"], 1)
            return
        values["albedo"] = Value(values["albedo"], alpha)
        values["opacity"] = Value(opacity.scale)
        if opacity.scale == 1:
            del values["opacity"]

    def write(self) -> Document:
        surface = self._surface
        parameters = surface.shader.parameters
        values = dict(surface.values)
        if self._options.channels == "orm" and surface.kind == "PBR":
            values |= self._packed_orm()
        if (
            surface.shader.is_built_in
            and surface.blend_mode != "opaque"
            and values.get("albedo", Value()).samples
        ):
            self._set_albedo_alpha(values)
        entries = {name: self._value_entry(parameters[name], value) for name, value in values.items()}
        entries |= {
            name: self._non_value_entry(parameters[name], value) for name, value in surface.others.items()
        }
        return {name: entries[name] for name in parameters if name in entries}


def surface_document(surface: Surface, refer: ReferToImage, options: ConvertOptions, note: Note) -> Document:
    """Build a material file's document from a surface."""
    members = {
        "name": surface.name,
        "shader": surface.kind,
        "parameters": _ParameterWriter(surface, refer, options, note).write(),
        "keywords": surface.keywords,
        "states": surface.states,
    }
    document = {key: value for key, value in members.items() if value}
    return document if surface.metadata is None else {**document, "metadata": surface.metadata}


def _copy_shader(shader: ShaderInfo, context: ExportContext) -> str:
    """Attach a shader and its includes, keeping their layout, in a folder named by their checksum. Return its token."""
    files = {Path(absolute(each)): each.read_bytes().replace(b"\r\n", b"\n") for each in shader.files}
    top = os.path.commonpath([each.parent for each in files])
    digest = f"{zlib.crc32(b''.join(files.values())):08x}"
    folder = f"shaders/{safe_filename(shader.name.removesuffix(f'_{digest}'))}-{digest}"
    copies = [
        context.file(f"{folder}/{each.relative_to(top).as_posix()}", text) for each, text in files.items()
    ]
    return copies[0]


def _name_for_unreal(document: Document, context: ExportContext) -> None:
    readers: dict[str, list[str]] = {}
    parameters = document.get("parameters", {})
    for name, entry in parameters.items():
        if entry["type"] == "texture" and isinstance(entry["value"], str):
            readers.setdefault(entry["value"], []).append(name)
    for token, names in readers.items():
        is_packed = context.options.channels == "orm" and all(
            name in _ORM and parameters[name].get("channel", "r") == CHANNELS[_ORM.index(name)]
            for name in names
        )
        context.rename(token, texture_name(context.material_name, "orm" if is_packed else names[0]))


def _with_linear_detail(surface: Surface, note: Note) -> Surface:
    """Bake an sRGB detail map to the linear map that PBR expects, in 16 bits so that dark tones survive."""
    detail = surface.values.get("detail_albedo")
    if surface.kind != "PBR" or not detail:
        return surface
    if not any(each.srgb for each in detail.samples) or any(each.image.is_missing for each in detail.samples):
        return surface
    packed = bake(detail.channels, False, "linear", note, NO_FACTOR_LIMIT, deep=True)
    linear = Value.texel(packed.image, False, packed.sampling)[:3] * Value(*packed.factors)
    return replace(surface, values=surface.values | {"detail_albedo": linear})


def write(surface: Surface, context: ExportContext) -> bytes:
    surface = _with_linear_detail(surface, context.note)
    document = surface_document(surface, context.image, context.options, context.note)
    if context.options.texture_names == "unreal":
        _name_for_unreal(document, context)
    if not surface.shader.is_built_in:
        document["shader"] = _copy_shader(surface.shader, context)
    return format_json(document).encode(errors="surrogateescape")
