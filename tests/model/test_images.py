"""Decoding, checked against other decoders; shrinking; encoding."""

import io
import itertools
import struct
import zlib
from pathlib import Path

import numpy as np
import OpenEXR
import PIL.Image
import png
import pytest

import horsemat as hm
from helpers import flat, middle, to_linear, write

RNG = np.random.default_rng(0)
NOISE = RNG.integers(0, 256, (13, 21, 4), np.uint8)


def rgba(image):
    """On a scale of 0 to 1."""
    array = np.asarray(image)
    array = array / (np.iinfo(array.dtype).max if array.dtype.kind == "u" else 1)
    color = array[..., [0, 1, 2] if array.shape[2] >= 3 else [0, 0, 0]]
    return np.dstack([color, np.ones_like(array[..., 0]) if array.shape[2] % 2 else array[..., -1]])


def by_pypng(path):
    reader = png.Reader(bytes=path.read_bytes())
    reader.preamble()
    reader.sbit = None  # significant bits are advice, and would rescale the samples
    width, height, rows, info = reader.asRGBA()
    return np.array(list(rows)).reshape(height, width, 4) / (2 ** info["bitdepth"] - 1)


def by_pillow(path):
    with PIL.Image.open(path) as image:
        return np.asarray(image.convert("RGBA")) / 255


def encoded(array, form, mode, **options):
    file = io.BytesIO()
    PIL.Image.fromarray(array).convert(mode).save(file, form, **options)
    return file.getvalue()


def radiance(rgbe, run_length):
    height, width, _ = rgbe.shape
    rows = [row.tobytes() for row in rgbe]
    if run_length:
        planes = [[bytes([width - 2, *plane[:-2], 130, plane[-1]]) for plane in row.T] for row in rgbe]
        rows = [bytes([2, 2, 0, width]) + b"".join(row) for row in planes]
    return b"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y %d +X %d\n" % (height, width) + b"".join(rows)


def test_every_image_of_the_corpus_equals_another_decoders(shared):
    paths = [p for p in (shared / "corpus/images").rglob("*") if p.suffix in (".png", ".jpg", ".tga", ".bmp")]
    assert {path.suffix for path in paths} == {".png", ".jpg", ".tga", ".bmp"}
    for path in paths:
        expected = by_pypng(path) if path.suffix == ".png" else by_pillow(path)
        # Decoders round 5- and 6-bit channels, and CMYK, each in their own way.
        tolerance = 1.01 / 255 if "R5_G6_B5" in path.name or "cmyk" in path.name else 1e-9
        assert np.abs(rgba(hm.Image.open(path)) - expected).max() <= tolerance, path


def test_the_corpus_exr_equals_openexrs(shared):
    (path,) = (shared / "corpus/images").rglob("*.exr")
    (expected,) = (channel.pixels for channel in OpenEXR.File(str(path)).channels().values())
    assert np.array_equal(np.asarray(hm.Image.open(path))[..., : expected.shape[2]], expected)


@pytest.mark.parametrize(
    ("planes", "depth", "interlace"),
    [*itertools.product([1, 2, 3, 4], [8, 16], [False, True]), (1, 1, False), (1, 2, True), (1, 4, False)],
)
def test_every_kind_of_png(planes, depth, interlace, tmp_path):
    samples = RNG.integers(0, 2**depth, (7, 3 * planes))
    with (tmp_path / "a.png").open("wb") as file:
        png.Writer(
            3, 7, greyscale=planes < 3, alpha=planes % 2 == 0, bitdepth=depth, interlace=interlace
        ).write(file, samples.tolist())
    assert np.allclose(rgba(hm.Image.open("a.png")), by_pypng(tmp_path / "a.png"), atol=1e-9)


def png_file(width, height, depth, color_type, rows, ancillary=()):
    def chunk(body):
        return struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib.crc32(body))

    header = struct.pack(">IIBBBBB", width, height, depth, color_type, 0, 0, 0)
    chunks = [b"IHDR" + header, *ancillary, b"IDAT" + zlib.compress(rows), b"IEND"]
    return png.signature + b"".join(map(chunk, chunks))


def empty_rle_bmp(side):
    """Return an RLE8 bitmap with a black palette, which ends before its first pixel."""
    return struct.pack("<2sI4xIIiiHHI24x", b"BM", 60, 58, 40, side, side, 1, 8, 1) + b"\0\1"


def huge_zstd_ktx2():
    """Return a file that claims 4 GB of RGBA floats in 4 bytes."""
    header = struct.pack("<9I32x3Q", 109, 4, 16384, 16384, 0, 0, 1, 1, 2, 104, 4, 1 << 32)
    return b"\xabKTX 20\xbb\r\n\x1a\n" + header + bytes(4)


def v8u8_dds():
    """Return one flat texel of a signed normal map."""
    header = struct.pack("<4s7I44x", b"DDS ", 124, 0x1007, 1, 1, 0, 0, 0)
    return header + struct.pack("<8I20x", 32, 0x80000, 0, 16, 0xFF, 0xFF00, 0, 0) + bytes(2)


@pytest.mark.parametrize(("color_type", "pixel"), [(4, b"ab"), (6, b"abcd")])
def test_a_colour_key_is_ignored_in_a_png_that_has_alpha(color_type, pixel):
    key = b"tRNS" + bytes(2 * (len(pixel) - 1))
    path = write("a.png", png_file(1, 1, 8, color_type, b"\0" + pixel, [key]))
    assert np.array_equal(rgba(hm.Image.open(path)), by_pillow(path))


def test_a_small_rle_bmp_may_skip_its_pixels():
    assert np.array_equal(hm.Image.open(write("a.bmp", empty_rle_bmp(64))), np.zeros((64, 64, 3)))


@pytest.mark.parametrize("depth", [8, 16])
@pytest.mark.parametrize(("color_type", "planes"), [(0, 1), (4, 2), (2, 3), (6, 4)])
def test_every_png_filter(color_type, planes, depth):
    rows = b"".join(bytes([4 - y % 5]) + RNG.bytes(101 * planes * depth // 8) for y in range(20))
    path = write("a.png", png_file(101, 20, depth, color_type, rows))
    assert np.array_equal(rgba(hm.Image.open(path)), by_pypng(path))


def run_length_bmp(depth, runs):
    header = struct.pack("<IiiHHIIiiII", 40, 6, 2, 1, depth, {8: 1, 4: 2}[depth], len(runs), 0, 0, 16, 0)
    return b"BM" + struct.pack("<III", 118 + len(runs), 0, 118) + header + NOISE.tobytes()[:64] + runs


SAMPLES = {
    "png": encoded(NOISE, "PNG", "RGB"),
    "png palette with tRNS": encoded(NOISE, "PNG", "P"),
    "jpeg": encoded(NOISE, "JPEG", "RGB"),
    "jpeg progressive": encoded(NOISE, "JPEG", "RGB", progressive=True),
    "jpeg grey": encoded(NOISE, "JPEG", "L"),
    "jpeg CMYK": encoded(NOISE, "JPEG", "CMYK"),
    "tga": encoded(NOISE, "TGA", "RGBA"),
    "tga run-length": encoded(NOISE, "TGA", "RGB", compression="tga_rle"),
    "bmp": encoded(NOISE, "BMP", "RGB"),
    "bmp run-length": run_length_bmp(8, bytes([3, 1, 0, 3, 2, 3, 4, 0, 0, 0, 6, 9, 0, 0, 0, 1])),
    "bmp run-length 4": run_length_bmp(4, bytes([2, 0x12, 0, 4, 0x34, 0x56, 0, 0, 6, 0x9A, 0, 0, 0, 1])),
    "bmp one bit": encoded(NOISE, "BMP", "1"),
    "bmp palette": encoded(NOISE[..., :3], "BMP", "P"),
}


@pytest.mark.parametrize("kind", SAMPLES)
def test_formats_equal_pillows_whatever_the_file_is_named(kind):
    path = write("image.dat", SAMPLES[kind])
    assert np.abs(rgba(hm.Image.open(path)) - by_pillow(path)).max() <= ("CMYK" in kind) * 1.01 / 255


@pytest.mark.parametrize("run_length", [False, True])
def test_radiance_files(run_length):
    rgbe = RNG.integers(100, 150, (5, 12, 4), np.uint8)
    rgbe[:, -2] = rgbe[:, -1]
    expected = rgbe[..., :3] * 2.0 ** (rgbe[..., 3:] - 136.0)
    assert np.array_equal(
        np.asarray(hm.Image.open(write("a.hdr", radiance(rgbe, run_length))))[..., :3], expected
    )


def exr_sample():
    header = {"compression": OpenEXR.PIZ_COMPRESSION, "type": OpenEXR.scanlineimage}
    OpenEXR.File(header, {"RGB": NOISE[..., :3].astype(np.float16)}).write("sample.exr")
    return Path("sample.exr").read_bytes()


def test_the_order_that_pixels_are_stored_in_changes_nothing():
    header = {"lineOrder": OpenEXR.DECREASING_Y, "compression": OpenEXR.ZIPS_COMPRESSION}
    OpenEXR.File(header, {"RGB": NOISE[..., :3].astype(np.float32)}).write("a.exr")
    assert np.array_equal(np.asarray(hm.Image.open("a.exr"))[..., :3], NOISE[..., :3])
    path = write("a.tga", SAMPLES["tga"][:17] + bytes([SAMPLES["tga"][17] | 0x10]) + SAMPLES["tga"][18:])
    assert np.array_equal(hm.Image.open(path), NOISE[:, ::-1])


def test_exr_in_and_out():
    image = hm.Image.open(write("a.exr", exr_sample()))
    assert np.array_equal(np.asarray(image)[..., :3], NOISE[..., :3])
    image.save("b.exr")
    assert np.array_equal(OpenEXR.File("b.exr").channels()["RGBA"].pixels, np.asarray(image))


@pytest.mark.parametrize("kind", [*SAMPLES, "hdr", "exr"])
def test_a_truncated_file_is_an_error_or_whole(kind):
    data = exr_sample() if kind == "exr" else SAMPLES.get(kind) or radiance(NOISE, True)
    whole = np.asarray(hm.Image.open(write("whole", data)))
    for length in [*range(0, len(data), 7), *range(len(data) - 30, len(data))]:
        try:
            assert np.array_equal(np.asarray(hm.Image.open(write("cut", data[:length]))), whole), length
        except hm.InputError as error:
            assert str(error).startswith("cut: ")


@pytest.mark.parametrize(
    ("data", "said"),
    [
        (b"version https://git-lfs.github.com/spec/v1\n", "git lfs pull"),
        (b"\xabKTX 11\xbb", "KTX 1"),
        (b"hello, world, hello again", "not a PNG"),
        (SAMPLES["png"][:60] + b"X" + SAMPLES["png"][61:], "checksum"),
        (png_file(100_000, 100_000, 8, 2, b"0"), "past the limit"),
        (png_file(1, 1, 1, 0, bytes(10**7)), "do not decompress"),
        (png_file(16_000, 16_000, 8, 2, b"0"), "too little data"),
        (empty_rle_bmp(16384), "BMP file has too little data"),
        (huge_zstd_ktx2(), "KTX2 file has too little data"),
        (v8u8_dds(), "signed"),
        (SAMPLES["jpeg"].replace(struct.pack(">HH", 13, 21), struct.pack(">HH", 16_000, 16_000)), "JPEG"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_image_names_its_cause(data, said):
    with pytest.raises(hm.InputError, match=said):
        hm.render(hm.Material(albedo=write("bad.png", data)))


@pytest.mark.parametrize("array", [NOISE, NOISE[..., :3], NOISE[..., :2] * np.uint16(251), NOISE[..., 0]])
def test_saved_pngs_read_back_in_another_decoder(array, tmp_path):
    hm.Image(array).save("a.png")
    _, _, rows, _ = png.Reader(bytes=(tmp_path / "a.png").read_bytes()).read()
    assert np.array_equal(np.array(list(rows)).reshape(array.shape), array)


@pytest.mark.parametrize("suffix", [".png", ".jpg"])
@pytest.mark.parametrize("side", [64, 1024, 1000])
def test_colour_is_averaged_in_linear_light(side, suffix):
    """Small maps go through mips, and large ones are shrunk first."""
    stripes = np.tile(np.array([0, 255], np.uint8), (side, side // 2))
    path = write(f"stripes{suffix}", stripes)
    assert middle(hm.Material("Unlit", albedo=path))[0] == pytest.approx(188, abs=1)
    assert middle(hm.Material(roughness=path), view="roughness")[0] == pytest.approx(127.5, abs=1)


@pytest.mark.parametrize(
    ("channels", "dtype"), list(itertools.product([1, 2, 3, 4], [np.uint8, np.uint16, np.float32]))
)
def test_shrinking_is_an_exact_box_filter(channels, dtype):
    scale = 1 if dtype == np.float32 else np.iinfo(dtype).max
    array = (RNG.random((384, 512, channels)) * scale).astype(dtype)
    linear = array / scale if dtype == np.float32 else to_linear(array / scale)
    expected = linear.repeat(2, 0).reshape(256, 3, 256, 2, channels).mean((1, 3))[..., 0]
    # The camera is a hair further than usual, so that 256 texels are just enough.
    shown = flat(
        hm.Material("Unlit", albedo=hm.Texture(array)), size=256, hdr=True, camera=hm.Camera((0, 0, 3.73206))
    )
    assert np.abs(shown[1:-1, 1:-1, 0] - expected[1:-1, 1:-1]).max() < 0.02


def test_hidden_texels_do_not_darken_a_cutout():
    array = np.zeros((512, 512, 4), np.uint8)
    array[:, ::2] = 255
    material = hm.Material("Unlit", albedo=hm.Texture(array), states={"blend_mode": "alpha"})
    assert middle(material) == pytest.approx([255, 255, 255, 128], abs=1)
