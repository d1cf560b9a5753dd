"""Writing DDS and KTX2 files."""

from __future__ import annotations

import struct
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from .._pixels import Array
from .extras import require

_ALPHA, _LINEAR = 15, 0x10  # in a KTX2 sample's channel byte


@dataclass(frozen=True)
class Coding:
    """Numbers come as linear and sRGB. `samples` are the channel ids of a block's equal parts, for KTX2."""

    name: str
    size: int
    dxgi: tuple[int, int]
    vulkan: tuple[int, int]
    color_model: int
    samples: tuple[int, ...]

    @property
    def is_blocked(self) -> bool:
        return self.name.startswith("bc")

    def encode(self, rgba: Array) -> bytes:
        if not self.is_blocked:
            return rgba.tobytes()
        whole = np.pad(rgba, [(0, -rgba.shape[0] % 4), (0, -rgba.shape[1] % 4), (0, 0)], "edge")
        return bytes(
            getattr(require("etcpak"), f"compress_{self.name}")(whole.tobytes(), *whole.shape[1::-1])
        )


CODINGS = {
    each.name: each
    for each in (
        Coding("rgba8", 4, (28, 29), (37, 43), 1, (0, 1, 2, _ALPHA)),
        Coding("bc1", 8, (71, 72), (131, 132), 128, (0,)),
        Coding("bc3", 16, (77, 78), (137, 138), 130, (_ALPHA, 0)),
        Coding("bc4", 8, (80, 80), (139, 139), 131, (0,)),
        Coding("bc5", 16, (83, 83), (141, 141), 132, (0, 1)),
        Coding("bc7", 16, (98, 99), (145, 146), 134, (0,)),
    )
}

# Linear formats that the old header can name get it, since every reader knows that one.
_FOURCCS = {71: b"DXT1", 77: b"DXT5", 80: b"ATI1", 83: b"ATI2"}


def dds(levels: Sequence[bytes], width: int, height: int, coding: Coding, srgb: bool) -> bytes:
    has_mips, dxgi = len(levels) > 1, coding.dxgi[srgb]
    if dxgi in (72, 78):  # and so do BC1 and BC3 colour, whose sRGB numbers many readers refuse
        dxgi -= 1
    flags = 0x1007 | (0x80000 if coding.is_blocked else 0x8) | 0x20000 * has_mips
    pitch = len(levels[0]) if coding.is_blocked else width * coding.size
    header = struct.pack("<4s7I44x", b"DDS ", 124, flags, height, width, pitch, 0, len(levels))
    header += struct.pack("<2I4s20xI16x", 32, 0x4, _FOURCCS.get(dxgi, b"DX10"), 0x1000 | 0x400008 * has_mips)
    if dxgi not in _FOURCCS:
        header += struct.pack("<5I", dxgi, 3, 0, 1, 0)
    return b"".join([header, *levels])


def _data_format(coding: Coding, srgb: bool) -> bytes:
    bits, reach = 8 * coding.size // len(coding.samples), 3 * coding.is_blocked
    samples = b"".join(
        struct.pack(
            "<H2B4x2I",
            index * bits,
            bits - 1,
            channel | _LINEAR * (srgb and channel == _ALPHA),
            0,
            0xFFFFFFFF if coding.is_blocked else 255,
        )
        for index, channel in enumerate(coding.samples)
    )
    size = 24 + len(samples)
    head = struct.pack("<2I2H", 4 + size, 0, 2, size)
    return (
        head
        + struct.pack("<3Bx2B2xB7x", coding.color_model, 1, 1 + srgb, reach, reach, coding.size)
        + samples
    )


def ktx2(levels: Sequence[bytes], width: int, height: int, coding: Coding, srgb: bool) -> bytes:
    described, writer = _data_format(coding, srgb), b"KTXwriter\0horsemat\0"
    pairs = struct.pack("<I", len(writer)) + writer + bytes(-len(writer) % 4)
    start = 80 + 24 * len(levels)
    body, index = bytearray(described + pairs), b""
    for level in reversed(levels):  # the smallest is stored first, and listed last
        body += bytes(-(start + len(body)) % coding.size)
        index = struct.pack("<3Q", start + len(body), len(level), len(level)) + index
        body += level
    header = struct.pack("<9I", coding.vulkan[srgb], 1, width, height, 0, 0, 1, len(levels), 0)
    places = struct.pack("<4I16x", start, len(described), start + len(described), len(pairs))
    return b"\xabKTX 20\xbb\r\n\x1a\n" + header + places + index + body
