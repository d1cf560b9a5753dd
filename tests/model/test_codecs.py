"""The image files that other libraries decode. Each is written by its own library, or by its specification."""

import io
import struct
import sys
import zlib
from pathlib import Path

import alktx2
import imagecodecs
import numpy as np
import OpenEXR
import PIL.Image
import pytest
import tifffile

import horsemat as hm
from helpers import cli, document, middle, script, texel, to_srgb, write
from horsemat import _native

Y, X = np.mgrid[:40, :48] / 48
SMOOTH = np.dstack([0.1 + 0.8 * X, 0.1 + 0.8 * Y, 0.5 + 0.3 * np.sin(3 * X + Y), 0.3 + 0.7 * X * Y])
BYTES = np.rint(SMOOTH * 255).astype(np.uint8)
SHORTS = np.rint(SMOOTH * 65535).astype(np.uint16)


def opened(path):
    return np.asarray(hm.Image.open(path))


def exr(path, channels, compression="DWAA", **header):
    kind = {"compression": getattr(OpenEXR, f"{compression}_COMPRESSION"), "type": OpenEXR.scanlineimage}
    planes = {name: np.ascontiguousarray(each, np.float16) for name, each in channels.items()}
    Path(path).parent.mkdir(exist_ok=True)
    OpenEXR.File(kind | header, planes).write(path)
    return path


def without(monkeypatch, *modules):
    for each in modules:
        monkeypatch.setitem(sys.modules, each, None)


# ---- EXR


def tiled(width, height):
    tiles = OpenEXR.TileDescription()
    tiles.xSize, tiles.ySize = width, height
    return {"type": OpenEXR.tiledimage, "tiles": tiles}


@pytest.mark.parametrize("compression", ["NO", "ZIP", "PIZ"])
@pytest.mark.parametrize(
    ("order", "is_tiled"), [("DECREASING_Y", False), ("DECREASING_Y", True), ("RANDOM_Y", True)]
)
def test_the_order_of_an_exrs_chunks_does_not_change_its_pixels(compression, order, is_tiled):
    pixels = SMOOTH.astype(np.float16)
    tiles = tiled(7, 5) if is_tiled else {}
    exr("a.exr", {"RGBA": pixels}, compression, lineOrder=getattr(OpenEXR, order), **tiles)
    assert np.array_equal(opened("a.exr"), pixels)


@pytest.mark.parametrize("is_tiled", [False, True])
@pytest.mark.parametrize(
    "compression", ["NO", "RLE", "ZIPS", "ZIP", "PIZ", "PXR24", "B44", "B44A", "DWAA", "DWAB"]
)
def test_exr_in_every_compression(compression, is_tiled):
    tiles = tiled(32, 32) if is_tiled else {}
    exr("a.exr", {"RGBA": SMOOTH}, compression, **tiles)
    assert np.array_equal(opened("a.exr"), OpenEXR.File("a.exr").channels()["RGBA"].pixels)
    assert np.abs(opened("a.exr") - SMOOTH).max() < 0.03


@pytest.mark.parametrize(
    ("names", "sources"),
    [
        ("Y", [0, 0, 0]),
        ("Y A", [0, 0, 0, 1]),
        ("X Y Z", [0, 1, 2]),
        ("layer.Combined.R layer.Combined.G layer.Combined.B layer.Depth.Z", [0, 1, 2]),
    ],
)
def test_exr_channels_of_other_names(names, sources):
    exr("a.exr", dict(zip(names.split(), SMOOTH.transpose(2, 0, 1), strict=False)), "ZIP")
    assert np.abs(opened("a.exr")[..., : len(sources)] - SMOOTH[..., sources]).max() < 1e-3


def test_a_dwa_sky_lights_a_picture():
    sky = exr("sky.exr", {"RGB": np.full((32, 64, 3), (0.5, 0.25, 0.125))}, "DWAB")
    mirror = hm.Material(metallic=1, roughness=0, albedo=(1, 1, 1))
    assert np.abs(middle(mirror, environment=sky)[:3] - 255 * to_srgb([0.5, 0.25, 0.125])).max() < 2


def test_a_converted_library_needs_no_python_to_load():
    exr("in/rock_rough.exr", {"Y": SMOOTH[..., 0]})
    exr("in/rock_diff.exr", {"RGB": SMOOTH[..., :3]}, "ZIP")
    report = hm.convert("in", "out")
    colour, rough = (path for path in report.outputs if path.suffix == ".exr")
    assert colour.read_bytes() == Path("in/rock_diff.exr").read_bytes()
    before = _native.decoded_in_python()
    pixels = opened(rough)
    assert _native.decoded_in_python() == before and np.array_equal(pixels, opened("in/rock_rough.exr"))
    assert [(name, each.pixels.dtype) for name, each in OpenEXR.File(str(rough)).channels().items()] == [
        ("Y", np.float16)
    ]


# ---- TIFF


@pytest.mark.parametrize(
    "pixels",
    [SHORTS, SHORTS[..., :3], SHORTS[..., 0], SMOOTH.astype("f2"), SMOOTH.astype("f4"), BYTES],
    ids=lambda each: f"{each.dtype}{each.shape[2:]}",
)
@pytest.mark.parametrize(
    "options",
    [
        {},
        {"compression": "lzw", "predictor": True},
        {"compression": "zlib", "tile": (16, 16)},
        {"bigtiff": True},
        {"byteorder": ">"},
        {"planarconfig": "separate"},
    ],
    ids=str,
)
def test_tiff_at_its_full_depth(pixels, options):
    is_planar = "planarconfig" in options and pixels.ndim == 3
    stored = pixels.transpose(2, 0, 1) if is_planar else pixels
    tifffile.imwrite("a.tif", stored, photometric="rgb" if pixels.ndim == 3 else "minisblack", **options)
    assert np.array_equal(opened("a.tif"), np.atleast_3d(pixels))


@pytest.mark.parametrize("orientation", range(1, 9))
def test_a_deep_tiff_is_turned_as_pillow_turns_one_of_8_bits(orientation):
    for name, pixels in ("a.tif", BYTES[..., :3]), ("b.tif", BYTES[..., :3] * np.uint16(257)):
        tifffile.imwrite(
            name, pixels, photometric="rgb", extratags=[(274, "H", 1, orientation)], compression="zlib"
        )
    assert np.array_equal(opened("a.tif"), opened("b.tif") // 257)


def test_tiff_that_is_inverted_premultiplied_or_of_32_bit_integers():
    tifffile.imwrite("a.tif", 65535 - SHORTS[..., 0], photometric="miniswhite")
    tifffile.imwrite("b.tif", SHORTS[..., 0] * np.uint32(65537))
    assert np.array_equal(opened("a.tif"), SHORTS[..., :1]) and np.array_equal(
        opened("b.tif"), SHORTS[..., :1]
    )
    weighted = np.dstack([SMOOTH[..., :3] * SMOOTH[..., 3:], SMOOTH[..., 3]]).astype("f4")
    tifffile.imwrite("c.tif", weighted, photometric="rgb", extrasamples=["assocalpha"])
    assert np.allclose(opened("c.tif"), SMOOTH)


def test_a_16_bit_tiff_becomes_a_16_bit_png():
    Path("in").mkdir()
    tifffile.imwrite("in/rock_color.tif", SHORTS[..., :3], photometric="rgb")
    (texture,) = (path for path in hm.convert("in", "out").outputs if path.suffix == ".png")
    assert np.array_equal(opened(texture), SHORTS[..., :3])


# ---- Photoshop


def psd(pixels, resources=b"", layers=b""):
    height, width, channels = pixels.shape
    header = struct.pack(
        ">4sH6xHIIHH", b"8BPS", 1, channels, height, width, 8 * pixels.itemsize, 3 if channels > 2 else 1
    )
    sections = b"".join(struct.pack(">I", len(each)) + each for each in (b"", resources, layers))
    return write(
        "a.psd",
        header
        + sections
        + b"\0\0"
        + pixels.transpose(2, 0, 1).astype(pixels.dtype.newbyteorder(">")).tobytes(),
    )


@pytest.mark.parametrize(
    "pixels",
    [BYTES, BYTES[..., :3], BYTES[..., :1], SHORTS[..., :3], SHORTS[..., :1]],
    ids=lambda each: f"{each.dtype}{each.shape[2:]}",
)
def test_a_photoshop_document_gives_its_merged_image(pixels):
    assert np.array_equal(opened(psd(pixels)), pixels)


def test_the_white_under_a_transparent_document_is_taken_out():
    matted = np.rint(
        255 * np.dstack([SMOOTH[..., :3] * SMOOTH[..., 3:] + 1 - SMOOTH[..., 3:], SMOOTH[..., 3]])
    )
    file = psd(matted.astype(np.uint8), layers=struct.pack(">Ih", 2, -1))  # a negative count says so
    assert np.abs(opened(file) - 255 * SMOOTH).max() < 4


def test_a_document_with_no_merged_image_is_not_taken_for_white():
    file = psd(texel(255, 255, 255), b"8BIM" + struct.pack(">HHIIB", 1057, 0, 18, 1, 0) + bytes(13))
    with pytest.raises(hm.InputError, match="Maximize Compatibility"):
        opened(file)


# ---- The web's formats, and KTX2


def basis(codec, pixels=BYTES, **options):
    file = io.BytesIO()
    PIL.Image.fromarray(pixels).save(file, "PNG")
    # With more threads, this encoder has hung under Wine.
    return alktx2.encode_bytes_to_ktx2(
        file.getvalue(), mime="image/png", codec=codec, quality=100, threads=1, **options
    )


@pytest.mark.parametrize("codec", ["etc1s", "uastc"])
@pytest.mark.parametrize("channels", [3, 4])
def test_basis_universal(codec, channels):
    pixels = opened(write("a.ktx2", basis(codec, BYTES[..., :channels], mipmaps=True)))
    assert np.abs(pixels.astype(int) - BYTES[..., :channels]).mean() < 5


@pytest.mark.parametrize(("scheme", "compress"), [(2, imagecodecs.zstd_encode), (3, zlib.compress)])
def test_supercompressed_ktx2(scheme, compress):
    packed = compress(BYTES.tobytes())
    header = struct.pack("<9I32x3Q", 43, 1, 48, 40, 0, 0, 1, 1, scheme, 104, len(packed), BYTES.size)
    whole = b"\xabKTX 20\xbb\r\n\x1a\n" + header + packed
    assert np.array_equal(opened(write("a.ktx2", whole)), BYTES)
    with pytest.raises(hm.InputError, match="damaged"):
        opened(write("a.ktx2", whole[:120] + bytes(len(whole) - 120)))


@pytest.mark.parametrize("suffix", ["webp", "avif", "tif", "psd", "ktx2"])
def test_any_material_may_use_them(suffix):
    path, red = Path(f"in/a_color.{suffix}"), np.full((8, 8, 3), (200, 40, 40), np.uint8)
    write(
        path, psd(red).read_bytes() if suffix == "psd" else basis("uastc", red) if suffix == "ktx2" else red
    )
    own = write("a.material.json", document(albedo=str(path)))
    assert hm.validate(own).ok and hm.convert("in", "out").ok
    assert [each.suffix for each in Path("out/textures/a").iterdir()] == [".png"]
    for material in own, path, "out/a.material.json":
        assert np.abs(middle(hm.load(material), view="albedo")[:3] - [200, 40, 40]).max() <= 3


# ---- What cannot be read


def test_a_missing_extra_is_an_error_with_its_install_command(monkeypatch):
    write("in/a_color.ktx2", basis("etc1s"))
    write("in/b_color.psd", psd(SHORTS[..., :3]).read_bytes())
    tifffile.imwrite("in/c_color.tif", SHORTS[..., :3], photometric="rgb", compression="lzw")
    tifffile.imwrite("in/d_color.tif", SHORTS[..., 0], compression="lzw")
    without(monkeypatch, "opengl_basisu", "psd_tools", "imagecodecs")
    for report in hm.convert("in", "out", jobs=1), hm.thumbnails("in", "thumbs", jobs=1, size=8):
        assert [each.code for each in report.errors] == ["missing-extra"] * 3
        assert all("pip install 'horsemat[codecs]'" in each.message for each in report.errors)
        assert {path.stem[0] for path in report.outputs} == {"d"}


@pytest.mark.parametrize("suffix", ["exr", "tif", "psd", "ktx2", "avif", "webp"])
def test_a_file_that_is_cut_short_is_an_error_in_a_report_that_is_still_json(suffix):
    path = Path(f"in/a_color.{suffix}")
    if suffix == "exr":
        exr(str(path), {"RGB": SMOOTH[..., :3]})
    elif suffix == "tif":
        path.parent.mkdir()
        tifffile.imwrite(path, SHORTS, photometric="rgb")
    else:
        write(
            path,
            psd(BYTES).read_bytes() if suffix == "psd" else basis("etc1s") if suffix == "ktx2" else BYTES,
        )
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 3 // 4])
    result = cli("convert", "in", "-o", "out", "--format", "json")
    assert result.stdout.startswith("{") and '"unreadable-image"' in result.stdout


def deep_tiff(**options):
    tifffile.imwrite(file := io.BytesIO(), SHORTS, photometric="rgb", **options)
    return file.getvalue()


SAMPLES = {
    "exr": lambda: Path(exr("a.exr", {"RGB": SMOOTH[..., :3]})).read_bytes(),
    "tif in strips": lambda: deep_tiff(rowsperstrip=8),
    "tif in tiles": lambda: deep_tiff(tile=(16, 16), compression="lzw"),
    "psd of 8 bits": lambda: psd(BYTES).read_bytes(),
    "psd of 16 bits": lambda: psd(SHORTS[..., :3]).read_bytes(),
    "etc1s": lambda: basis("etc1s"),
    "uastc": lambda: basis("uastc"),
    "avif": lambda: write("a.avif", BYTES).read_bytes(),
}


@pytest.mark.parametrize("kind", SAMPLES)
def test_a_file_that_is_cut_at_any_length_is_refused_or_whole(kind):
    data = SAMPLES[kind]()
    whole = opened(write("whole", data))
    for length in {*range(0, 200, 9), *range(0, len(data), len(data) // 30), *range(len(data))[-4:]}:
        try:
            assert np.array_equal(opened(write("cut", data[:length])), whole), length
        except hm.InputError as error:
            assert str(error).startswith("cut: ")


def test_a_huge_image_is_refused_before_it_is_decoded():
    data = bytearray(psd(BYTES).read_bytes())
    struct.pack_into(">II", data, 14, 30000, 30000)
    with pytest.raises(hm.InputError, match="past the limit"):
        opened(write("a.psd", bytes(data)))


def test_the_loading_thread_decodes_them_too():
    write("a.webp", texel(200, 40, 40))
    code = """
        import time
        material = hm.Material(albedo="a.webp")
        while (image := hm.render(material, size=9, view="albedo", loading="background")).stats.textures_pending:
            time.sleep(0.01)
        print(image.__array__()[4, 4, 0] // 10)
    """
    assert script(code) in ("19\n", "20\n")


def test_damage_anywhere_is_an_error_or_a_picture():
    tifffile.imwrite("a.tif", SHORTS, photometric="rgb", compression="lzw")
    files = [
        Path(each).read_bytes() for each in (exr("a.exr", {"RGB": SMOOTH[..., :3]}), "a.tif", psd(BYTES))
    ]
    rng, refused = np.random.default_rng(0), 0
    for data in [*files, basis("etc1s")] * 60:
        damaged = bytearray(data)
        damaged[rng.integers(min(len(data), 400))] = rng.choice([0, 128, 255])
        try:
            assert opened(write("damaged", bytes(damaged))).size
        except hm.InputError:
            refused += 1
    assert refused > 40


@pytest.mark.parametrize(
    ("marker", "skipped", "number", "said"),
    [
        (b"tiledesc\0", 4, 0, "tiles have no size"),
        (b"tiledesc\0", 4, 1 << 22, "far larger than its image"),
        (struct.pack("<4i", 1, 1, 0, 0), -16, -1, "out of place"),
        (struct.pack("<4i", 1, 1, 0, 0), -16, 0, "out of place"),
    ],
    ids=["empty", "huge", "outside", "repeated"],
)
def test_an_exr_with_impossible_tiles_is_an_error(marker, skipped, number, said):
    data = bytearray(Path(exr("a.exr", {"RGB": SMOOTH[..., :3]}, "ZIP", **tiled(8, 8))).read_bytes())
    struct.pack_into("<i", data, data.rindex(marker) + len(marker) + skipped, number)
    with pytest.raises(hm.InputError, match=said):
        opened(write("a.exr", bytes(data)))


def test_an_exr_is_refused_before_its_decoder_allocates_a_huge_tile():
    data = bytearray(Path(exr("a.exr", {"RGB": SMOOTH[..., :3]}, "DWAA", **tiled(32, 32))).read_bytes())
    struct.pack_into("<i", data, data.rindex(b"tiledesc\0") + 17, 1 << 26)
    with pytest.raises(hm.InputError, match="past the limit"):
        opened(write("a.exr", bytes(data)))


def test_an_exr_whose_bitmap_overruns_its_chunk_is_an_error():
    data = bytearray(Path(exr("a.exr", {"Y": np.ones((8, 64))}, "PIZ")).read_bytes())
    bitmap_range = struct.pack("<2H", 0x3C00 // 8, 0x3C00 // 8)  # the byte of the half 1.0, and no other
    struct.pack_into("<2H", data, data.rindex(bitmap_range), 0, 8191)
    with pytest.raises(hm.InputError, match="do not decompress"):
        opened(write("a.exr", bytes(data)))


def test_an_exr_of_an_unknown_type_is_an_error():
    data = Path(exr("a.exr", {"RGB": SMOOTH[..., :3]}, "ZIP")).read_bytes()
    with pytest.raises(hm.InputError, match="type is wrong"):
        opened(write("a.exr", data.replace(b"scanlineimage", b"scanlineIMAGE")))


def test_a_grey_images_key_color_is_transparent():
    ramp = np.arange(256, dtype=np.uint8).reshape(16, 16)
    for name in ("a.gif", "a.png"):
        PIL.Image.fromarray(ramp).save(name, transparency=7, optimize=False)
        with PIL.Image.open(name) as file:
            images = hm.Image.open(name), hm.Image(file)
        for pixels in map(np.asarray, images):
            assert np.array_equal(pixels[..., 0], ramp)
            assert np.array_equal(pixels[..., -1], np.where(ramp == 7, 0, 255))


def empty_tiff(side, samples, bits, tile=0):
    tags = {256: side, 257: side, 258: bits, 259: 8, 262: 2, 277: samples}
    tags |= {322: tile, 323: tile, 324: 8, 325: 1} if tile else {273: 8, 278: side, 279: 1}
    entries = b"".join(struct.pack("<HHII", tag, 4, 1, value) for tag, value in sorted(tags.items()))
    return b"II*\0" + struct.pack("<IH", 8, len(tags)) + entries + bytes(4)


OVERSIZED = {
    "channels.tif": empty_tiff(16384, 8, 64),
    "deep tile.tif": empty_tiff(16, 3, 16, tile=65536),
    "tile.tif": empty_tiff(16, 3, 8, tile=16384),
    "channels.psd": struct.pack(">4sH6xHIIHH", b"8BPS", 1, 56, 16384, 16384, 32, 3) + bytes(14),
    "canvas.gif": struct.pack("<6s2H3xc4Hx", b"GIF89a", 65535, 65535, b",", 0, 0, 65535, 65535) + b"\2\0;",
}


@pytest.mark.parametrize("tag", [256, 257, 277, 322, 323])
def test_a_tiff_with_several_numbers_for_one_size_is_damaged(tag):
    """Python would repeat the list of them once for each pixel."""
    entry = struct.pack("<HHI", tag, 4, 1)
    data = empty_tiff(16384, 3, 16, tile=256)
    at = data.index(entry)
    data = data[:at] + struct.pack("<HHII", tag, 4, 3, 8) + data[at + 12 :]
    with pytest.raises(hm.InputError, match="damaged") as raised:
        hm.Image.open(write("a.tif", data))
    assert "MemoryError" not in str(raised.value)


@pytest.mark.parametrize("name", OVERSIZED)
def test_a_small_file_that_claims_gigabytes_is_past_the_limit(name):
    with pytest.raises(hm.InputError, match="past the limit"):
        hm.Image.open(write(name, OVERSIZED[name]))
