"""The PNG encoder, against zlib and Pillow."""

import struct
import zlib
from pathlib import Path

import numpy as np
import PIL.Image
import pytest

import horsemat as hm

RANDOM = np.random.default_rng(0)
UP, PAETH = 2, 4


def noise(height, width):
    return RANDOM.integers(0, 256, (height, width, 4), np.uint8)


def gradient(side):
    y, x = np.indices((side, side)) / side
    dither = RANDOM.random((side, side, 4)) * [2, 2, 2, 0]
    return (np.stack([x * y, np.sin(3 * x), y * y, 1 + 0 * x], 2) * 253 + dither).astype(np.uint8)


def skewed():
    """Make a row whose steps are as frequent as Fibonacci's numbers, which gives the deepest Huffman tree."""
    counts = np.rint(1.618 ** np.arange(22)).astype(int)
    steps = RANDOM.permutation(np.arange(22).repeat(counts))
    return steps[: len(steps) // 4 * 4].reshape(1, -1, 4).cumsum(1).astype(np.uint8)


def saved_stream(pixels):
    hm.Image(pixels).save("a.png")
    assert np.array_equal(np.asarray(PIL.Image.open("a.png")), pixels)
    data = Path("a.png").read_bytes()
    size, kind = struct.unpack_from(">I4s", data, 33)
    assert kind == b"IDAT" and struct.unpack_from(">I", data, 41 + size) == (
        zlib.crc32(data[37 : 41 + size]),
    )
    return data[41 : 41 + size]


IMAGES = {
    **{
        f"noise {height} x {width}": noise(height, width)
        for height, width in [(8192, 1), (4096, 2), (2000, 5), (2100, 4), (99, 101)]
    },
    "few values": noise(128, 128) // 128,
    "gradient": gradient(200),
    "tiles": np.tile(gradient(70), (2, 3, 1)),
    "long runs": np.hstack([noise(19, 200), noise(19, 1).repeat(333, 1)]),
    "repeats within the window": np.tile(noise(1, 8192), (1, 3, 1)),
    "repeats past the window": np.tile(noise(1, 8193), (1, 3, 1)),
    "skewed": skewed(),
    "a literal in a row that is not counted": np.vstack([noise(1, 64), noise(199, 64) // 64]),
}


@pytest.mark.parametrize("name", IMAGES)
def test_colourful_rgba_reads_back_in_other_decoders(name):
    pixels = IMAGES[name]
    rows = zlib.decompress(saved_stream(pixels))
    assert len(rows) == pixels.size + len(pixels) and rows[0] == PAETH


@pytest.mark.parametrize(
    "pixels",
    [
        noise(1, 1).repeat(128, 0).repeat(128, 1),
        noise(128, 128)[..., [0, 0, 0, 3]] | np.uint8([0, 0, 0, 255]),
        noise(64, 64),
    ],
)
def test_flat_grey_and_small_images_are_left_to_the_general_compressor(pixels):
    assert zlib.decompress(saved_stream(pixels))[0] == UP


@pytest.mark.parametrize("name", ["gradient", "tiles", "long runs", "noise 99 x 101"])
def test_the_size_is_near_that_of_zlibs_fastest_level(name):
    rows = np.diff(IMAGES[name], axis=0, prepend=np.uint8(0))
    assert len(saved_stream(IMAGES[name])) < 1.1 * len(zlib.compress(rows.tobytes(), 1))
