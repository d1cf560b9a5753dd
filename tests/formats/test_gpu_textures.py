"""DDS and KTX2: reading them, and making textures for engines."""

import struct
from pathlib import Path

import numpy as np
import PIL.Image
import pytest

import horsemat as hm
from helpers import bumps, flat, middle, texel, to_linear, unit, write


def dds(blocks, dxgi, width, height, levels=1, layers=1):
    header = struct.pack("<4s7I44x", b"DDS ", 124, 0x1007, height, width, 0, 0, levels)
    return header + struct.pack("<2I4s20xI16x5I", 32, 4, b"DX10", 0x1000, dxgi, 3, 0, layers, 0) + blocks


def opened(path):
    return np.asarray(hm.Image.open(path)).astype(int)


def by_pillow(path):
    with PIL.Image.open(path) as file:
        return np.atleast_3d(file).astype(int)


def gradient(side=32, channels=3):
    y, x = np.indices((side, side)) * (255 / side)
    return np.dstack([x, 0.5 * x + 40, 0.75 * x, y][:channels]).astype(np.uint8)


def converted(suffix="dds", states=None, **given):
    options = {key: given.pop(key) for key in list(given) if key in hm.convert.__kwdefaults__}
    maps = {
        name: write(f"in/{name}.png", each) if isinstance(each, np.ndarray) else each
        for name, each in given.items()
    }
    hm.Material(states=states, **maps).save("in/m.material.json")
    report = hm.convert("in", "out", **{"texture_format": suffix, **options})
    assert report.ok, report
    return hm.load("out/m.material.json")


@pytest.mark.parametrize(("dxgi", "size"), [(71, 8), (74, 16), (77, 16), (80, 8), (83, 16), (98, 16)])
def test_random_blocks_decode_as_in_pillow(dxgi, size):
    blocks = np.random.default_rng(dxgi).integers(0, 256, (64 * 64, size), np.uint8)
    if dxgi == 98:  # each mode as often as the next
        modes = np.arange(len(blocks)) % 8
        blocks[:, 0] = (blocks[:, 0].astype(int) * 2 + 1) << modes & 255
    path = write("a.dds", dds(blocks.tobytes(), dxgi, 254, 255))
    assert np.abs(opened(path) - by_pillow(path)).max() <= (dxgi in (77, 80, 83))  # Pillow rounds those down


@pytest.mark.parametrize("mode", ["L", "LA", "RGB", "RGBA"])
def test_plain_dds_files_that_pillow_writes(mode):
    picture = PIL.Image.fromarray(gradient(9, 4)).convert(mode)
    picture.save("a.dds")
    assert np.array_equal(opened("a.dds"), np.atleast_3d(picture))


def test_the_corpus_containers(shared):
    for path in (shared / "corpus/images/dds").glob("*.dds"):
        ours, theirs = opened(path), by_pillow(path)
        assert np.abs(ours - theirs)[..., : 2 if "bc5" in path.name else 4].max() <= 1 + (
            "snorm" in path.name
        ), path
    folder = shared / "corpus/images/ktx2"
    stored = np.frombuffer((folder / "orient-up-metadata-u.ktx2").read_bytes()[-128 * 128 * 3 :], np.uint8)
    assert np.array_equal(opened(folder / "orient-up-metadata-u.ktx2"), stored.reshape(128, 128, 3)[::-1])
    assert opened(folder / "rgb-mipmap-reference-u.ktx2").shape == (64, 64, 3)
    assert not opened(folder / "rg_reference_u.ktx2")[..., 2].any()
    assert np.abs(opened(folder / "cyan_rgb_reference_uastc.ktx2")[..., :3] - [0, 255, 255]).max() <= 1
    assert opened(folder / "color_grid_basis.ktx2").std() > 30
    with pytest.raises(hm.InputError, match="array"):
        hm.Image.open(next(folder.glob("arraytex*.ktx2")))


def test_our_ktx2_data_format_is_that_of_khronos_tools(shared):
    def described(data):
        start, length = struct.unpack_from("<2I", data, 48)
        return data[start : start + length]

    ours = converted("ktx2", albedo=gradient(), compression="none")["albedo"].source.read_bytes()
    assert described(ours) == described((shared / "corpus/images/ktx2/rgba-reference-u.ktx2").read_bytes())


@pytest.mark.parametrize(
    ("dxgi", "layers", "cause"), [(95, 1, "BC6H"), (71, 6, "array"), (24, 1, "DXGI format 24")]
)
def test_what_a_dds_holds_that_is_not_read_is_named(dxgi, layers, cause):
    with pytest.raises(hm.InputError, match=cause):
        hm.Image.open(write("a.dds", dds(bytes(256), dxgi, 4, 4, layers=layers)))


@pytest.mark.parametrize("suffix", ["dds", "ktx2"])
def test_a_container_that_is_cut_short_is_refused(suffix):
    whole = converted(suffix, albedo=gradient(8), mips=False)["albedo"].source.read_bytes()
    for length in range(len(whole)):
        with pytest.raises(hm.InputError):
            hm.Image.open(write("cut", whole[:length]))


@pytest.mark.parametrize(
    ("role", "source", "options", "code", "error"),
    [
        ("albedo", gradient(), {}, 99, 2),
        ("albedo", gradient(), {"compression": "bc1"}, 72, 4),
        ("albedo", gradient(32, 4), {"compression": "bc1", "states": {"blend_mode": "alpha"}}, 78, 4),
        ("albedo", gradient(30), {"compression": "none"}, 29, 0),
        ("roughness", gradient(30, 1), {}, b"ATI1", 2),
        ("normal", bumps(), {}, b"ATI2", 4),
    ],
)
def test_each_role_gets_its_compression_and_pillow_reads_it(role, source, options, code, error):
    path = converted(**{role: source}, **options)[role].source
    data = path.read_bytes()
    assert (
        code in (data[84:88], data[128]) and struct.unpack_from("<I", data, 28)[0] == len(source).bit_length()
    )
    if code in (72, 78):  # Pillow knows only the linear twins of these, which have the same blocks
        path = write("linear.dds", data[:128] + bytes([code - 1]) + data[129:])
    count = 2 if role == "normal" else source.shape[2]
    assert np.abs(by_pillow(path)[..., :count] - source[..., :count]).mean() <= error
    pixels = opened(path)
    twin = converted("ktx2", **{role: source}, **options)[role].source
    assert np.array_equal(opened(twin)[..., :count], pixels[..., :count])


def test_a_bc5_normal_map_gets_its_z_back():
    material = converted(normal=texel(128, 204, 230))
    assert not opened(material["normal"].source)[..., 2].any()
    assert middle(material, view="normal", hdr=True)[:3] * 2 - 1 == pytest.approx([0, 0.6, 0.8], abs=0.02)
    hm.convert("out", "again", to="gltf")
    assert np.abs(by_pillow(next(Path("again").rglob("*.png"))) - [128, 204, 230]).max() <= 2
    assert "not-a-normal-map" not in str(hm.validate(converted(normal=bumps(), force=True).path))


def test_mips_average_colour_in_linear_light_and_keep_normals_unit():
    checks = (np.indices((4, 4)).sum(0) % 2)[..., None]
    normal = np.where(checks, (204, 128, 230), (51, 128, 230)).astype(np.uint8)
    material = converted(albedo=(checks * [255] * 1).astype(np.uint8), normal=normal, compression="none")
    assert list(material["albedo"].source.read_bytes()[-4:]) == [188, 188, 188, 255]
    assert material["normal"].source.read_bytes()[-2] == 255


def test_a_small_picture_reads_a_stored_mip():
    levels = b"".join(
        bytes([200 if side > 256 else 100]) * side * side for side in (2048, 1024, 512, 256, 128)
    )
    material = hm.Material(roughness=write("a.dds", dds(levels, 61, 2048, 2048, levels=5)))
    assert middle(material, view="roughness")[0] == 100 and opened("a.dds").min() == 200


def test_max_size_keeps_the_shape_and_hides_no_colour_under_clear_texels():
    source = np.where(np.indices((8, 16, 1))[1] % 2, (255, 0, 0, 255), (0, 255, 0, 0)).astype(np.uint8)
    material = converted("keep", albedo=source, max_size=4, states={"blend_mode": "alpha"})
    shrunk = opened(material["albedo"].source)
    assert shrunk.shape == (2, 4, 4) and np.abs(shrunk - [255, 0, 0, 128]).max() <= 3


def test_channels_are_packed_and_unpacked():
    packed = converted("keep", ao=texel(10), roughness=texel(20), metallic=0.2, channels="orm")
    assert packed["ao"].source == packed["roughness"].source and packed["roughness"].channel == "g"
    assert opened(packed["ao"].source)[0, 0].tolist() == [10, 20, 51]
    hm.convert("out", "apart", channels="separate")
    apart = hm.load("apart/m.material.json")
    assert [opened(apart[name].source)[0, 0].tolist() for name in ("ao", "roughness")] == [[10], [20]]


@pytest.mark.parametrize(("given", "wanted"), [("opengl", "directx"), ("directx", "opengl")])
def test_green_is_flipped_and_the_picture_stays(given, wanted):
    normal = hm.Texture(write("in/n.png", bumps()), convention=given)
    material = converted("keep", normal=normal, normals=wanted)
    assert np.array_equal(opened(material["normal"].source)[..., 1], 255 - bumps()[..., 1])
    assert (
        np.abs(
            flat(material, view="normal").astype(int) - flat(hm.Material(normal=normal), view="normal")
        ).max()
        <= 1
    )


def test_a_height_map_alone_tilts_the_normal():
    slope = np.tile((np.arange(256) + 0.5) / 256, (2, 1))
    for height, expected in [(slope, (-0.5, 0, 1)), (slope.T, (0, 0.5, 1))]:
        seen = middle(hm.Material(height=height, height_scale=0.5), view="normal", hdr=True, size=9)
        assert seen[:3] * 2 - 1 == pytest.approx(unit(expected), abs=0.01)


def test_deep_and_float_maps_keep_their_meaning():
    hm.Image(np.full((4, 4, 3), 0.25, np.float32)).save("in/a.exr")
    material = converted("png", albedo="in/a.exr", roughness=texel(32896, dtype=np.uint16))
    assert to_linear(opened(material["albedo"].source)[0, 0, 0] / 65535) == pytest.approx(0.25, abs=1e-4)
    assert opened(material["roughness"].source)[0, 0, 0] == 32896


def test_a_shrunk_texture_is_whole_blocks():
    material = converted(albedo=np.zeros((200, 300, 3), np.uint8), max_size=256)
    assert opened(material["albedo"].source).shape[:2] == (168, 256)


@pytest.mark.parametrize(
    ("entry", "said"), [(b"KTXswizzle\0bgra\0", "swizzle"), (b"KTXorientation\0ld\0", "left")]
)
def test_a_ktx2_key_that_would_change_the_picture_is_not_passed_over(entry, said):
    data = bytearray(converted("ktx2", albedo=gradient(), compression="none")["albedo"].source.read_bytes())
    struct.pack_into("<2I", data, 56, len(data), 4 + len(entry))
    with pytest.raises(hm.InputError, match=said):
        hm.Image.open(write("a.ktx2", bytes(data) + struct.pack("<I", len(entry)) + entry))
