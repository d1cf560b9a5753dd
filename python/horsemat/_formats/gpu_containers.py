"""Writing DDS and KTX2 files, and reading their headers back."""

from __future__ import annotations

import struct
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from horsemat._base.extras import require_extra
from horsemat._model.image_stats import Array

from .bc4 import encode_channels

TextureKind: TypeAlias = Literal["2d", "array", "cube"]

CUBE_FACES = 6
_ALPHA, _LINEAR, _SIGNED_FLOAT = 15, 0x10, 0xC0  # in a KTX2 sample's channel byte
_FLOAT_RANGE = struct.unpack("<2I", struct.pack("<2f", -1, 1))
_KTX2_SIGNATURE = b"\xabKTX 20\xbb\r\n\x1a\n"


@dataclass(frozen=True)
class TexelEncoding:
    """A GPU texture format. `dxgi` and `vulkan` are its linear and sRGB format numbers in those APIs.

    `size` is the bytes in a texel, or in a compressed block. `samples` are the channel ids of KTX2's descriptor.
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

    @property
    def is_float(self) -> bool:
        return self.name.endswith("f")

    def encode(self, rgba: Array) -> bytes:
        if not self.is_compressed:
            return rgba.tobytes()
        padded = np.pad(rgba, [(0, -rgba.shape[0] % 4), (0, -rgba.shape[1] % 4), (0, 0)], "edge")
        if self.name in ("bc4", "bc5"):
            return encode_channels(padded[..., : len(self.samples)])
        return bytes(
            getattr(require_extra("etcpak"), f"compress_{self.name}")(padded.tobytes(), *padded.shape[1::-1])
        )


ENCODINGS = {
    each.name: each
    for each in (
        TexelEncoding("rgba8", 4, (28, 29), (37, 43), 1, (0, 1, 2, _ALPHA)),
        TexelEncoding("rgba16f", 8, (10, 10), (97, 97), 1, (0, 1, 2, _ALPHA)),
        TexelEncoding("bc1", 8, (71, 72), (131, 132), 128, (0,)),
        TexelEncoding("bc3", 16, (77, 78), (137, 138), 130, (_ALPHA, 0)),
        TexelEncoding("bc4", 8, (80, 80), (139, 139), 131, (0,)),
        TexelEncoding("bc5", 16, (83, 83), (141, 141), 132, (0, 1)),
        TexelEncoding("bc7", 16, (98, 99), (145, 146), 134, (0,)),
    )
}

# These linear formats are written with the legacy DDS header, which every reader understands.
_FOURCCS = {71: b"DXT1", 77: b"DXT5", 80: b"ATI1", 83: b"ATI2"}


def write_dds(
    levels: Sequence[bytes],
    width: int,
    height: int,
    encoding: TexelEncoding,
    srgb: bool,
    kind: TextureKind = "2d",
    layers: int = 1,
) -> bytes:
    """Return a DDS file. Each of `levels` holds all the layers or faces of one mip level."""
    has_mips = len(levels) > 1
    dxgi = encoding.dxgi[srgb]
    flags = 0x1007 | (0x80000 if encoding.is_compressed else 0x8) | (0x20000 if has_mips else 0)
    pitch = len(levels[0]) // layers if encoding.is_compressed else width * encoding.size
    header = struct.pack("<4s7I44x", b"DDS ", 124, flags, height, width, pitch, 0, len(levels))
    fourcc = _FOURCCS.get(dxgi, b"DX10") if kind == "2d" else b"DX10"
    is_cube = kind == "cube"
    caps = 0x1000 | (0x400008 if has_mips else 0) | (0x8 if is_cube else 0)
    header += struct.pack("<2I4s20x2I12x", 32, 0x4, fourcc, caps, 0xFE00 if is_cube else 0)
    if fourcc == b"DX10":
        header += struct.pack("<5I", dxgi, 3, 0x4 if is_cube else 0, 1 if is_cube else layers, 0)
    parts = (
        level[layer * len(level) // layers : (layer + 1) * len(level) // layers]
        for layer in range(layers)
        for level in levels
    )
    return b"".join([header, *parts])


def _data_format_descriptor(encoding: TexelEncoding, srgb: bool) -> bytes:
    bits = 8 * encoding.size // len(encoding.samples)
    block_extent = 3 if encoding.is_compressed else 0  # KTX2 stores a block's side minus one
    flags = _SIGNED_FLOAT if encoding.is_float else 0
    limits = _FLOAT_RANGE if encoding.is_float else (0, 0xFFFFFFFF if encoding.is_compressed else 255)
    samples = b"".join(
        struct.pack(
            "<H2B4x2I",
            index * bits,
            bits - 1,
            channel | _LINEAR if srgb and channel == _ALPHA else channel | flags,
            *limits,
        )
        for index, channel in enumerate(encoding.samples)
    )
    size = 24 + len(samples)
    head = struct.pack("<2I2H", 4 + size, 0, 2, size)
    return (
        head
        + struct.pack(
            "<3Bx2B2xB7x",
            encoding.color_model,
            1,
            2 if srgb else 1,
            block_extent,
            block_extent,
            encoding.size,
        )
        + samples
    )


def write_ktx2(
    levels: Sequence[bytes],
    width: int,
    height: int,
    encoding: TexelEncoding,
    srgb: bool,
    kind: TextureKind = "2d",
    layers: int = 1,
) -> bytes:
    """Return a KTX2 file. Each of `levels` holds all the layers or faces of one mip level."""
    descriptor, writer = _data_format_descriptor(encoding, srgb), b"KTXwriter\0horsemat\0"
    pairs = struct.pack("<I", len(writer)) + writer + bytes(-len(writer) % 4)
    start = 80 + 24 * len(levels)
    body, index = bytearray(descriptor + pairs), b""
    for level in reversed(levels):  # the smallest is stored first, and listed last
        body += bytes(-(start + len(body)) % encoding.size)
        index = struct.pack("<3Q", start + len(body), len(level), len(level)) + index
        body += level
    shape = width, height, 0, layers if kind == "array" else 0, layers if kind == "cube" else 1
    header = struct.pack("<9I", encoding.vulkan[srgb], 2 if encoding.is_float else 1, *shape, len(levels), 0)
    places = struct.pack("<4I16x", start, len(descriptor), start + len(descriptor), len(pairs))
    return _KTX2_SIGNATURE + header + places + index + body


class ContainerHeader(NamedTuple):
    encoding: TexelEncoding
    srgb: bool
    width: int
    height: int
    layers: int
    """The number of array layers, or of cube faces."""
    levels: int


def read_header(head: bytes) -> ContainerHeader:
    """Describe a file that this module wrote, from its first 148 bytes."""
    if head.startswith(_KTX2_SIGNATURE):
        number, _, width, height, _, layers, faces, levels = struct.unpack_from("<8I", head, 12)
        numbers = {each.vulkan: each for each in ENCODINGS.values()}
    else:
        height, width, _, _, levels = struct.unpack_from("<5I", head, 12)
        if head[84:88] == b"DX10":
            number, _, flags, layers = struct.unpack_from("<4I", head, 128)
            faces = CUBE_FACES if flags else 1
        else:
            number = next(dxgi for dxgi, fourcc in _FOURCCS.items() if fourcc == head[84:88])
            layers = faces = 1
        numbers = {each.dxgi: each for each in ENCODINGS.values()}
    pair = next(each for each in numbers if number in each)
    return ContainerHeader(numbers[pair], number != pair[0], width, height, max(layers, 1) * faces, levels)
