"""Writing DDS and KTX2 files."""

from __future__ import annotations

import struct
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from horsemat._base.extras import require_extra
from horsemat._model.image_stats import Array

_ALPHA, _LINEAR = 15, 0x10  # in a KTX2 sample's channel byte


@dataclass(frozen=True)
class TexelEncoding:
    """A layout of texels. `dxgi` and `vulkan` are its linear and sRGB numbers in those APIs.

    `samples` are the channel ids of a block's equal parts, for KTX2.
    """

    name: str
    size: int
    dxgi: tuple[int, int]
    vulkan: tuple[int, int]
    color_model: int
    samples: tuple[int, ...]

    @property
    def is_compressed(self) -> bool:
        return self.name.startswith("bc")

    def encode(self, rgba: Array) -> bytes:
        if not self.is_compressed:
            return rgba.tobytes()
        whole = np.pad(rgba, [(0, -rgba.shape[0] % 4), (0, -rgba.shape[1] % 4), (0, 0)], "edge")
        return bytes(
            getattr(require_extra("etcpak"), f"compress_{self.name}")(whole.tobytes(), *whole.shape[1::-1])
        )


ENCODINGS = {
    each.name: each
    for each in (
        TexelEncoding("rgba8", 4, (28, 29), (37, 43), 1, (0, 1, 2, _ALPHA)),
        TexelEncoding("bc1", 8, (71, 72), (131, 132), 128, (0,)),
        TexelEncoding("bc3", 16, (77, 78), (137, 138), 130, (_ALPHA, 0)),
        TexelEncoding("bc4", 8, (80, 80), (139, 139), 131, (0,)),
        TexelEncoding("bc5", 16, (83, 83), (141, 141), 132, (0, 1)),
        TexelEncoding("bc7", 16, (98, 99), (145, 146), 134, (0,)),
    )
}

# Linear formats that the old header can name get it, since every reader knows that one.
_FOURCCS = {71: b"DXT1", 77: b"DXT5", 80: b"ATI1", 83: b"ATI2"}


def write_dds(levels: Sequence[bytes], width: int, height: int, encoding: TexelEncoding, srgb: bool) -> bytes:
    has_mips = len(levels) > 1
    dxgi = encoding.dxgi[srgb]
    flags = 0x1007 | (0x80000 if encoding.is_compressed else 0x8) | (0x20000 if has_mips else 0)
    pitch = len(levels[0]) if encoding.is_compressed else width * encoding.size
    header = struct.pack("<4s7I44x", b"DDS ", 124, flags, height, width, pitch, 0, len(levels))
    header += struct.pack(
        "<2I4s20xI16x", 32, 0x4, _FOURCCS.get(dxgi, b"DX10"), 0x1000 | (0x400008 if has_mips else 0)
    )
    if dxgi not in _FOURCCS:
        header += struct.pack("<5I", dxgi, 3, 0, 1, 0)
    return b"".join([header, *levels])


def _data_format_descriptor(encoding: TexelEncoding, srgb: bool) -> bytes:
    bits = 8 * encoding.size // len(encoding.samples)
    reach = 3 if encoding.is_compressed else 0  # a block's side, less one
    samples = b"".join(
        struct.pack(
            "<H2B4x2I",
            index * bits,
            bits - 1,
            channel | _LINEAR if srgb and channel == _ALPHA else channel,
            0,
            0xFFFFFFFF if encoding.is_compressed else 255,
        )
        for index, channel in enumerate(encoding.samples)
    )
    size = 24 + len(samples)
    head = struct.pack("<2I2H", 4 + size, 0, 2, size)
    return (
        head
        + struct.pack("<3Bx2B2xB7x", encoding.color_model, 1, 2 if srgb else 1, reach, reach, encoding.size)
        + samples
    )


def write_ktx2(
    levels: Sequence[bytes], width: int, height: int, encoding: TexelEncoding, srgb: bool
) -> bytes:
    described, writer = _data_format_descriptor(encoding, srgb), b"KTXwriter\0horsemat\0"
    pairs = struct.pack("<I", len(writer)) + writer + bytes(-len(writer) % 4)
    start = 80 + 24 * len(levels)
    body, index = bytearray(described + pairs), b""
    for level in reversed(levels):  # the smallest is stored first, and listed last
        body += bytes(-(start + len(body)) % encoding.size)
        index = struct.pack("<3Q", start + len(body), len(level), len(level)) + index
        body += level
    header = struct.pack("<9I", encoding.vulkan[srgb], 1, width, height, 0, 0, 1, len(levels), 0)
    places = struct.pack("<4I16x", start, len(described), start + len(described), len(pairs))
    return b"\xabKTX 20\xbb\r\n\x1a\n" + header + places + index + body
