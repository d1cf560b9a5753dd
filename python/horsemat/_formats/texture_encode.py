"""Encoding a source image as an output texture, with the size, format and mips that suit its use."""

from __future__ import annotations

import io
import itertools
import math
from collections.abc import Container

import numpy as np

from horsemat._base.color import to_linear
from horsemat._model.image import Image, SampleType, adopt_pixels, encode_image, to_pillow
from horsemat._model.image_stats import Array

from .gpu_containers import ENCODINGS, write_dds, write_ktx2
from .notes import Note
from .options import ConvertOptions
from .source_image import SourceImage
from .texture_levels import make_levels, mip_sizes
from .texture_use import TextureUse

_WEBP_QUALITY = 90
_MAX_WEBP_ERROR = 2 / 255  # on average, in linear light
_MAX_WEBP_SIDE = 16383
_CHANNELS_KEPT = ([0], [0, 3], [0, 1, 2], [0, 1, 2, 3])  # of RGBA, for an image of 1 to 4 channels


def choose_encoding(use: TextureUse, has_alpha: bool, compression: str) -> str:
    if compression == "none":
        return "rgba8"
    if use.is_normal:
        return "bc5"
    if use.channels == {0} and not use.srgb:
        return "bc4"
    return "bc3" if compression == "bc1" and has_alpha else compression


def _at_least_one_block(image: Image) -> Image:
    """Stretch any side that is shorter than a compressed block."""
    repeats = [1 if side >= 4 else 4 for side in image.size]
    if repeats == [1, 1]:
        return image
    return Image(np.asarray(image).repeat(repeats[0], axis=1).repeat(repeats[1], axis=0))


def _encode_for_gpu(
    image: Image, name: str, size: tuple[int, int], use: TextureUse, options: ConvertOptions, note: Note
) -> bytes:
    if np.asarray(image).dtype != np.uint8:
        note("approximated", f'"{name}" is reduced to 8 bits')
    if options.compression != "none" and size != image.size:
        # The image is resampled anyway, so round its size to whole blocks.
        size = max(size[0] // 4 * 4, 4), max(size[1] // 4 * 4, 4)
        image = _at_least_one_block(image)
    elif options.compression != "none" and (image.width % 4 or image.height % 4):
        message = f'"{name}" is {image.width} x {image.height}, so its last blocks are padded'
        note("approximated", message, "Direct3D 11 and WebGPU take only multiples of 4")
    chain = make_levels(image, mip_sizes(size) if options.mips else [size], use, "u1")
    base = next(chain)
    has_alpha = 3 in use.channels and bool(base[..., 3].min() < 255)
    encoding = ENCODINGS[choose_encoding(use, has_alpha, options.compression)]
    levels = []
    for texels in itertools.chain([base], chain):
        is_kept = has_alpha or texels[..., 3].min() == 255
        levels.append(encoding.encode(texels if is_kept else texels | np.array([0, 0, 0, 255], np.uint8)))
    write = write_dds if options.texture_format == "dds" else write_ktx2
    return write(levels, *size, encoding, use.srgb)


def _needed_channels(rgba: Array) -> Array:
    """Drop an opaque alpha and repeated grey channels from a float image, which is always decoded as RGBA."""
    opaque = 1 if rgba.dtype.kind == "f" else np.iinfo(rgba.dtype).max
    if (rgba[..., 3] != opaque).any():
        return rgba
    return rgba[..., :1] if (rgba[..., 1:3] == rgba[..., :1]).all() else rgba[..., :3]


def _encode_webp(image: Image, use: TextureUse) -> bytes:
    """Encode an image as WebP: lossy if it is colour or grey and the error is small, and otherwise lossless.

    Lossy WebP subsamples chroma, which would mix the channels of normal maps and packed maps.
    """
    import PIL.Image

    def encode(**settings: bool | int) -> bytes:
        file = io.BytesIO()
        pillow.save(file, "WEBP", exact=True, **settings)  # `exact` keeps the colour under a zero alpha
        return file.getvalue()

    pillow = to_pillow(image)
    if use.srgb or (pillow.mode == "L" and not use.cutoff):
        lossy = encode(quality=_WEBP_QUALITY)
        levels = np.linspace(0, 1, 256, dtype=np.float32)
        decoded = to_linear(levels).astype(np.float32) if use.srgb else levels
        before, after = (
            np.asarray(each.convert("RGB")) for each in (pillow, PIL.Image.open(io.BytesIO(lossy)))
        )
        row_errors = [np.abs(decoded[a] - decoded[b]).mean() for a, b in zip(before, after, strict=True)]
        if np.mean(row_errors) <= _MAX_WEBP_ERROR:
            return lossy
    return encode(lossless=True, quality=50)  # here the quality is the effort


def _encode_as_image(image: Image, size: tuple[int, int], use: TextureUse, suffix: str) -> bytes:
    pixels = np.asarray(image)
    is_float = pixels.dtype.kind == "f"
    if size != image.size or is_float or use.is_normal:
        sample_type: SampleType = "f4" if suffix == ".exr" else "u1" if pixels.dtype == np.uint8 else "u2"
        (rgba,) = make_levels(image, [size], use, sample_type)
        kept = _needed_channels(rgba) if is_float else rgba.take(_CHANNELS_KEPT[pixels.shape[2] - 1], axis=2)
        image = adopt_pixels(np.ascontiguousarray(kept))
        del rgba, kept  # they may be large, and encoding takes as much again
    return _encode_webp(image, use) if suffix == ".webp" else encode_image(image, suffix)


def encode_texture(
    source: SourceImage,
    use: TextureUse,
    options: ConvertOptions,
    allowed_suffixes: Container[str],
    note: Note,
) -> tuple[str, bytes | None]:
    """Return the suffix and the contents of the file to write. The contents are None to copy the source."""
    own_suffix = source.suffix or ""
    wanted = own_suffix if options.texture_format == "keep" else f".{options.texture_format}"
    is_allowed = own_suffix in allowed_suffixes or options.texture_format == "webp"
    is_same_format = wanted == own_suffix and is_allowed and not options.is_for_gpu
    # is_native decodes the file, so only valid images are copied. A native library's images must also load in C.
    if is_same_format and not source.is_native():
        is_same_format = options.to != "horsemat"
    if is_same_format and not options.max_size:
        return own_suffix, None
    image = source.decode()
    ratio = min((options.max_size or math.inf) / max(image.size), 1)
    if is_same_format and ratio == 1:
        return own_suffix, None
    size = max(round(image.width * ratio), 1), max(round(image.height * ratio), 1)
    pixels = np.asarray(image)
    is_float = pixels.dtype.kind == "f"
    is_webp = options.texture_format == "webp" and max(size) <= _MAX_WEBP_SIDE
    if not options.is_for_gpu and not is_webp and wanted not in (".png", ".jpg"):
        wanted = ".exr" if is_float and ".exr" in allowed_suffixes else ".png"
    if is_float and wanted != ".exr" and (pixels.min() < 0 or pixels.max() > 1):
        note("approximated", f'"{source.name}" is clipped to the range from 0 to 1')
    if options.is_for_gpu:
        return wanted, _encode_for_gpu(image, source.name, size, use, options, note)
    contents = _encode_as_image(image, size, use, wanted)
    if is_webp and own_suffix == ".jpg":  # a lossless copy of a JPEG is often larger, and never better
        jpeg = None if ratio == 1 else _encode_as_image(image, size, use, own_suffix)
        if len(jpeg or source.contents()) <= len(contents):
            return own_suffix, jpeg
    return wanted, contents
