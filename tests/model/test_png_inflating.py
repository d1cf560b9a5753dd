"""The PNG decoder's inflater, against zlib."""

import struct
import zlib
from pathlib import Path

import numpy as np
import pytest

import horsemat as hm

WIDTH = 700


def texture():
    """Make rows with rare and common literals, and with matches of every short distance and of the longest."""
    random = np.random.default_rng(0)
    skewed = random.geometric(0.3, (200, WIDTH)) * random.choice([1, 37], (200, WIDTH), p=[0.99, 0.01])
    periodic = [np.resize(random.integers(0, 256, period), WIDTH) for period in range(1, 40)]
    noise = random.integers(0, 256, (46, WIDTH))
    return np.vstack([skewed, periodic, noise, noise, noise]).astype(np.uint8)


PIXELS = texture()
ROWS = np.pad(PIXELS, ((0, 0), (1, 0))).tobytes()


def chunk(kind, body):
    return struct.pack(">I", len(body)) + kind + body + struct.pack(">I", zlib.crc32(kind + body))


def load(stream, chunk_size=8192):
    header = chunk(b"IHDR", struct.pack(">IIBxxxx", WIDTH, len(PIXELS), 8))
    pieces = [chunk(b"IDAT", stream[at : at + chunk_size]) for at in range(0, len(stream), chunk_size)]
    pieces.insert(1, chunk(b"IDAT", b""))
    Path("a.png").write_bytes(b"\x89PNG\r\n\x1a\n" + header + b"".join(pieces) + chunk(b"IEND", b""))
    return np.asarray(hm.Image.open("a.png")).squeeze()


@pytest.mark.parametrize("chunk_size", [3, 8192, 1 << 20])
@pytest.mark.parametrize(
    "options",
    [{"level": level} for level in (0, 1, 9)]
    + [{"strategy": strategy} for strategy in (zlib.Z_FIXED, zlib.Z_HUFFMAN_ONLY, zlib.Z_RLE)],
)
def test_every_kind_of_block_is_read_across_chunks(options, chunk_size):
    deflater = zlib.compressobj(**options)
    stream = deflater.compress(ROWS[:999]) + deflater.flush(zlib.Z_SYNC_FLUSH)
    stream += deflater.compress(ROWS[999:]) + deflater.flush()
    assert np.array_equal(load(stream, chunk_size), PIXELS)


def with_dictionary():
    """Make a stream whose first match reaches back before its start."""
    deflater = zlib.compressobj(wbits=-15, zdict=ROWS[:100])
    return b"\x78\x01" + deflater.compress(ROWS) + deflater.flush() + struct.pack(">I", zlib.adler32(ROWS))


STREAM = zlib.compress(ROWS)
DAMAGED = {
    "wrong header": b"\x78\x02" + STREAM[2:],
    "wrong checksum": STREAM[:-1] + bytes([STREAM[-1] ^ 1]),
    "no checksum": STREAM[:-4],
    "cut short": STREAM[: len(STREAM) // 2],
    "too few bytes": zlib.compress(ROWS[:-1]),
    "too many bytes": zlib.compress(ROWS + b"\0"),
    "match before the start": with_dictionary(),
}


@pytest.mark.parametrize("name", DAMAGED)
def test_a_damaged_stream_is_refused(name):
    with pytest.raises(hm.InputError, match="do not decompress"):
        load(DAMAGED[name])
