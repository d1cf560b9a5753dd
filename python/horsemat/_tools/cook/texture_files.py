"""Encoding one texture: resizing, mipmaps and compression. This code runs on the workers."""

from __future__ import annotations

import functools
import operator
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from horsemat._base.errors import InputError
from horsemat._base.extras import MissingDecoder, MissingExtra
from horsemat._formats.gpu_containers import (
    CUBE_FACES,
    ENCODINGS,
    TexelEncoding,
    TextureKind,
    write_dds,
    write_ktx2,
)
from horsemat._formats.native.read import set_parameters
from horsemat._formats.source_image import SourceImage
from horsemat._formats.surface import Surface
from horsemat._formats.texture_encode import choose_encoding
from horsemat._formats.texture_levels import make_levels, mip_sizes
from horsemat._formats.texture_use import Opacity, TextureUse
from horsemat._formats.value import Sample
from horsemat._model.binding import Layer
from horsemat._model.image import Image, cube_face, shrink_image
from horsemat._model.image_stats import Array
from horsemat._report.codes import Code

from .texture_plan import Cutout, TextureJob, layer_name

MAX_HALF = 65504
_MAX_PIXELS = 16384**2  # summed over a texture's layers
_MIN_FACE, _MAX_FACE = 16, 1024  # as in render/texture_pixels.c
_MIN_RESAMPLED = 64  # a smaller image would lose too much if it were resized to whole blocks
_WRITERS = {"ktx2": write_ktx2, "dds": write_dds}


class TextureResult(NamedTuple):
    contents: bytes | None
    notes: tuple[tuple[Code, str], ...] = ()
    """The code and message of each diagnostic. If `contents` is None, one of them is an error."""


def _source_image(layer: Layer) -> SourceImage:
    if isinstance(layer, Path):
        return SourceImage(layer.name, path=layer)
    return SourceImage.from_memory(layer, layer_name(layer))


def _with_opacity(use: TextureUse, cutout: Cutout) -> TextureUse:
    """Add the material's opacity to `use`, so that mipmaps keep a cut-out's coverage and ignore hidden colours."""
    find_image = functools.cache(_source_image)
    surface = Surface(cutout.material.shader, states=dict(cutout.material.states))
    set_parameters(surface, cutout.material.given, lambda layer, _name: find_image(layer))
    opacity = Opacity(surface)
    uses = [
        opacity.of_color(use, each.sampling) if each.parameter.type == "Color" else use
        for each in cutout.bindings
        if each.channel != 3
    ]
    use = functools.reduce(operator.or_, uses) if uses else use
    sample = surface["opacity"].channels[0] if "opacity" in surface.shader.parameters else None
    if isinstance(sample, Sample) and sample.image is find_image(cutout.bindings[0].image):
        return opacity.held_in(use, sample.channel, sample.scale, sample.bias)
    return use


def _faces_of_panorama(panorama: Image, srgb: bool) -> list[Image]:
    side = _MIN_FACE
    while side < min(_MAX_FACE, panorama.width // 3):
        side *= 2
    width = min(panorama.width, 4 * _MAX_FACE)
    size = width, max(panorama.height * width // panorama.width, 1)
    linear = shrink_image(panorama, size, "color" if srgb else "data", "f4")
    return [cube_face(linear, face, side) for face in range(CUBE_FACES)]


def _decode(job: TextureJob) -> list[Image]:
    first, name = _source_image(job.layers[0]).decode(), layer_name(job.layers[0])
    if job.kind == "cube" and len(job.layers) == 1:
        return _faces_of_panorama(first, job.use.srgb)
    if job.kind == "cube" and first.width != first.height:
        raise InputError(f'"{name}" is the face of a cube, and must be square')
    if first.width * first.height * len(job.layers) > _MAX_PIXELS:
        raise InputError(f'"{name}" and its other layers exceed the limit of {_MAX_PIXELS} pixels')
    images = [first]
    for layer in job.layers[1:]:
        image = _source_image(layer).decode()
        if image.size != first.size or np.asarray(image).dtype != np.asarray(first).dtype:
            raise InputError(f'"{name}" and its other layers must have the same size and bit depth')
        images.append(image)
    return images


def _size_and_compression(job: TextureJob, image: Image) -> tuple[tuple[int, int], str]:
    """Choose the size and the compression. Direct3D 11 and WebGPU need compressed sizes to be multiples of 4."""
    ratio = min((job.options.max_size or max(image.size)) / max(image.size), 1)
    width, height = (max(round(side * ratio), 1) for side in image.size)
    is_whole_blocks = width % 4 == 0 and height % 4 == 0
    is_float = np.asarray(image).dtype.kind == "f"
    is_too_small = not is_whole_blocks and min(width, height) < _MIN_RESAMPLED
    if is_float or is_too_small or job.is_unfiltered or job.options.compression == "none":
        return (width, height), "none"
    return (width // 4 * 4, height // 4 * 4), job.options.compression


def write_container(
    container: str,
    layers: Sequence[Sequence[Array]],
    encoding: TexelEncoding,
    srgb: bool = False,
    kind: TextureKind = "2d",
) -> bytes:
    """Return a KTX2 or DDS file. `layers` holds each layer's mip levels as RGBA arrays."""

    def encode(texels: Array) -> bytes:
        if encoding.is_float:
            return np.nan_to_num(texels).clip(-MAX_HALF, MAX_HALF).astype("<f2").tobytes()
        return encoding.encode(texels)

    levels = [b"".join(map(encode, level)) for level in zip(*layers, strict=True)]
    height, width = layers[0][0].shape[:2]
    return _WRITERS[container](levels, width, height, encoding, srgb, kind, len(layers))


def _encode(job: TextureJob) -> TextureResult:
    images, name = _decode(job), layer_name(job.layers[0])
    size, compression = _size_and_compression(job, images[0])
    use = _with_opacity(job.use, job.cutout) if job.cutout else job.use
    depth = np.asarray(images[0]).dtype
    is_float = depth.kind == "f"
    if is_float:
        use = replace(use, srgb=False)
    layers = [list(make_levels(each, mip_sizes(size), use, "f4" if is_float else "u1")) for each in images]
    has_alpha = 3 in use.channels and any(levels[0][..., 3].min() < 255 for levels in layers)
    if not is_float and not has_alpha:  # or the encoder would waste bits on an unused alpha channel
        opaque = np.array([0, 0, 0, 255], np.uint8)
        layers = [[texels | opaque for texels in levels] for levels in layers]
    encoding = ENCODINGS["rgba16f" if is_float else choose_encoding(use, has_alpha, compression)]
    contents = write_container(job.options.container, layers, encoding, use.srgb, job.kind)
    if depth == np.uint16:
        return TextureResult(contents, (("approximated", f'"{name}" is reduced to 8 bits'),))
    return TextureResult(contents)


def make_texture(job: TextureJob) -> TextureResult:
    try:
        return _encode(job)
    except MissingExtra as error:
        advice = f'{error}; or pass --compression none (compression="none")'
        return TextureResult(None, (("missing-extra", advice),))
    except InputError as error:
        code: Code = "missing-extra" if isinstance(error, MissingDecoder) else "unreadable-image"
        return TextureResult(None, ((code, str(error)),))


def lost_texture(job: TextureJob, cause: str) -> TextureResult:
    return TextureResult(None, (("worker-lost", f'"{layer_name(job.layers[0])}" was not cooked: {cause}'),))
