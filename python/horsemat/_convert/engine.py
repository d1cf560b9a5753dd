"""Making a picture into the file that is wanted: its size, its format, and its mips, by what it is used for."""

from __future__ import annotations

from collections.abc import Container, Iterator
from dataclasses import dataclass

import numpy as np
import PIL.Image

from .._color import to_linear, to_srgb
from .._image import Image
from .._pixels import Array, as_rgba, full_scale, rebuilt_z
from . import containers
from .options import Options
from .picture import Picture
from .reading import Note

_LEAST_COVERAGE = 1 / 1024  # so that an area of nothing but clear texels keeps its colour


@dataclass(frozen=True)
class Use:
    """How a material reads a picture."""

    channels: frozenset[int] = frozenset(range(3))
    srgb: bool = False
    is_normal: bool = False
    is_cutout: bool = False

    def __or__(self, other: Use) -> Use:
        return Use(
            self.channels | other.channels,
            self.srgb or other.srgb,
            self.is_normal and other.is_normal,
            self.is_cutout or other.is_cutout,
        )


def _linear(pixels: Array, use: Use) -> Array:
    """RGBA floats that can be averaged."""
    texels = as_rgba(pixels)
    if use.srgb and pixels.dtype.kind == "u":
        texels[..., :3] = to_linear(np.linspace(0, 1, full_scale(pixels) + 1)).astype(np.float32)[
            pixels[..., : 3 if pixels.shape[2] >= 3 else 1]
        ]
    if use.is_normal and not texels[..., 2].any():
        texels[..., 2] = 0.5 + 0.5 * rebuilt_z(2 * texels[..., 0] - 1, 2 * texels[..., 1] - 1)
    return texels


def _shrunk(texels: Array, size: tuple[int, int], use: Use) -> Array:
    def average(plane: Array) -> Array:
        return np.asarray(PIL.Image.fromarray(plane).resize(size, PIL.Image.Resampling.BOX))

    if size == texels.shape[1::-1]:
        return texels
    weight = texels[..., 3] + np.float32(_LEAST_COVERAGE) if use.is_cutout else np.float32(1)
    result = np.dstack([*(average(texels[..., c] * weight) for c in range(3)), average(texels[..., 3])])
    if use.is_cutout:
        result[..., :3] /= result[..., 3:] + _LEAST_COVERAGE
    if use.is_normal:
        vectors = 2 * result[..., :3] - 1
        result[..., :3] = 0.5 + 0.5 * vectors / np.linalg.norm(vectors, axis=2, keepdims=True).clip(1e-6)
    return result


def _stored(texels: Array, use: Use, dtype: np.dtype[np.generic]) -> Array:
    if dtype.kind == "f":
        return texels
    encoded = np.nan_to_num(texels).clip(0, 1)
    if use.srgb:
        encoded[..., :3] = to_srgb(encoded[..., :3])
    return np.asarray(np.rint(encoded * np.iinfo(dtype.str).max), dtype)


def _mips(texels: Array, use: Use) -> Iterator[Array]:
    yield texels
    while max(texels.shape[:2]) > 1:
        texels = _shrunk(texels, (max(texels.shape[1] // 2, 1), max(texels.shape[0] // 2, 1)), use)
        yield texels


def _coding(use: Use, has_alpha: bool, compression: str) -> str:
    if compression == "none":
        return "rgba8"
    if use.is_normal:
        return "bc5"
    if use.channels == {0} and not use.srgb:
        return "bc4"
    return "bc3" if compression == "bc1" and has_alpha else compression


def _for_gpu(texels: Array, use: Use, options: Options) -> bytes:
    has_alpha = 3 in use.channels and bool(texels[..., 3].min() < 1)
    texels[..., 3] = texels[..., 3] if has_alpha else 1
    coding = containers.CODINGS[_coding(use, has_alpha, options.compression)]
    levels = _mips(texels, use) if options.mips else [texels]
    encoded = [coding.encode(_stored(each, use, np.dtype(np.uint8))) for each in levels]
    write = containers.dds if options.texture_format == "dds" else containers.ktx2
    return write(encoded, texels.shape[1], texels.shape[0], coding, use.srgb)


def prepare(
    picture: Picture, use: Use, options: Options, takes: Container[str], note: Note
) -> tuple[str, bytes | None]:
    """A suffix, and the contents if they are not the picture's own. The output's format `takes` some suffixes."""
    own = picture.suffix or ""
    suffix = f".{options.texture_format}" if options.texture_format != "keep" else own if own in takes else ""
    if suffix == own and not options.max_size and not options.is_for_gpu:
        return own, None
    pixels = picture.pixels()
    height, width, count = pixels.shape
    ratio = min((options.max_size or np.inf) / max(width, height), 1)
    size = max(round(width * ratio), 1), max(round(height * ratio), 1)
    if suffix == own and ratio == 1 and not options.is_for_gpu:
        return own, None
    is_float = pixels.dtype.kind == "f"
    if not options.is_for_gpu and suffix not in (".png", ".jpg"):
        suffix = ".exr" if is_float and ".exr" in takes else ".png"
    dtype = pixels.dtype if suffix == ".exr" or not is_float else np.dtype(np.uint16)
    if is_float and suffix != ".exr" and (pixels.min() < 0 or pixels.max() > 1):
        note("approximated", f'"{picture.name}" is clipped to the range from 0 to 1')
    if options.is_for_gpu:
        if pixels.dtype != np.uint8:
            note("approximated", f'"{picture.name}" is reduced to 8 bits')
        if options.compression != "none" and ratio < 1:  # to whole blocks, since it is resampled anyway
            size = max(size[0] // 4 * 4, 4), max(size[1] // 4 * 4, 4)
        elif options.compression != "none" and (width % 4 or height % 4):
            note(
                "approximated",
                f'"{picture.name}" is {width} x {height}, so its last blocks are padded',
                "Direct3D 11 and WebGPU take only multiples of 4",
            )
        return suffix, _for_gpu(_shrunk(_linear(pixels, use), size, use), use, options)
    if ratio < 1 or is_float or use.is_normal:
        kept = [[0], [0, 3], [0, 1, 2], [0, 1, 2, 3]][count - 1]
        pixels = _stored(_shrunk(_linear(pixels, use), size, use), use, dtype)[..., kept]
    return suffix, Image(pixels)._encode(suffix)
