"""Tests textures that stay compressed on the device, and images that several maps share."""

import struct
import zlib

import numpy as np
import pytest

import horsemat as hm
from helpers import DRIVER, FLAT_ON, bumps, document, mottled, to_srgb, write

BC1, BC2, BC3, BC4, BC4_SIGNED, BC5, BC7 = 71, 74, 77, 80, 81, 83, 98
VULKAN_BC1_OPAQUE, VULKAN_BC7 = 131, 145
pytestmark = pytest.mark.filterwarnings("ignore:.*is marked as linear")

PLANE = {"shape": "plane", "camera": FLAT_ON, "tone_map": "none"}


def renderer_with(**variables):
    with pytest.MonkeyPatch.context() as patch:
        for name, value in variables.items():
            patch.setenv(f"HORSEMAT_{name}", value)
        return hm.Renderer(DRIVER)


@pytest.fixture(scope="module")
def keeping():
    with renderer_with(COMPRESSED_TEXTURES="1", TEXTURE_UNITS="16") as renderer:
        yield renderer


@pytest.fixture(scope="module")
def decoding():
    with renderer_with(COMPRESSED_TEXTURES="0") as renderer:
        yield renderer


def draw(renderer, material, **options):
    """Return the pixels, and the number of texture bytes that were uploaded to draw them."""
    renderer.render(material, **options)
    renderer.trim()
    first, second = (renderer.render(material, **options) for _ in range(2))
    return np.asarray(first, int), first.stats.bytes_uploaded - second.stats.bytes_uploaded


def random_levels(code, width, height):
    rng, size = np.random.default_rng(code), 8 if code in (BC1, BC4, BC4_SIGNED) else 16
    sides = [(max(width >> i, 1), max(height >> i, 1)) for i in range(max(width, height).bit_length())]
    levels = [rng.integers(0, 256, ((w + 3) // 4 * ((h + 3) // 4), size), np.uint8) for w, h in sides]
    if code == BC7:  # a first byte of 0 is reserved
        for level in levels:
            level[:, 0] |= 0x80
    return [level.tobytes() for level in levels]


def dds(code, width, height, levels, name="a.dds"):
    header = struct.pack("<4s7I44x", b"DDS ", 124, 0x21007, height, width, 0, 0, len(levels))
    header += struct.pack("<2I4s20xI16x5I", 32, 4, b"DX10", 0x401008, code, 3, 0, 1, 0)
    return write(name, header + b"".join(levels))


def ktx2(code, side, levels, *, is_deflated=False, orientation=b"rd"):
    stored = [zlib.compress(level) if is_deflated else level for level in levels]
    keys = struct.pack("<I", 18) + b"KTXorientation\0" + orientation + bytes(3)
    keys_at = 80 + 24 * len(levels)
    header = b"\xabKTX 20\xbb\r\n\x1a\n" + struct.pack(
        "<13I16x", code, 1, side, side, 0, 0, 1, len(levels), 3 * is_deflated, 0, 0, keys_at, len(keys)
    )
    at = keys_at + len(keys) + sum(map(len, stored))
    for level, packed in zip(levels, stored, strict=True):  # the smallest comes first in the file
        at -= len(packed)
        header += struct.pack("<3Q", at, len(packed), len(level))
    return write("a.ktx2", header + keys + b"".join(reversed(stored)))


def compare(keeping, decoding, material, **options):
    """Return the largest difference between the two renderers' pixels, and the bytes that each uploaded."""
    (kept, kept_bytes), (decoded, decoded_bytes) = (
        draw(each, material, **options) for each in (keeping, decoding)
    )
    assert decoded[..., :3].std() > 5
    return np.abs(kept - decoded).max(), kept_bytes, decoded_bytes


def test_a_compressed_material_gives_the_decoded_image_from_a_quarter_of_the_bytes(keeping, decoding):
    y, x = np.indices((256, 256)) / 256 * 2 * np.pi
    waves = (128 + 90 * np.dstack([np.sin(x), np.sin(y), np.cos(x + y)])).astype(np.uint8)
    maps = {"albedo": waves, "normal": bumps(256), "roughness": waves[..., :1] // 3 + 128}
    material = hm.Material(**{name: write(f"in/{name}.png", each) for name, each in maps.items()})
    material.save("in/m.material.json")
    assert hm.convert("in", "out", texture_format="ktx2", compression="bc1").ok
    material = hm.load("out/m.material.json")
    (kept, kept_bytes), (decoded, decoded_bytes) = (
        draw(each, material, size=128) for each in (keeping, decoding)
    )
    assert kept_bytes <= decoded_bytes / 4
    assert np.abs(kept - decoded).mean() < 1


@pytest.mark.parametrize(
    ("code", "srgb"),
    [(code, srgb) for code in (BC1, BC2, BC3, BC7) for srgb in (False, True)] + [(BC4, False), (BC5, False)],
)
def test_each_format_samples_as_it_decodes(keeping, decoding, code, srgb):
    """The texture is magnified, so only level 0 shows. Its size is not a multiple of 4, if the device allows that."""
    size = (20, 12) if DRIVER == "d3d12" else (22, 13)
    levels = random_levels(code, *size)
    path = dds(code, *size, levels)
    for channel in ({}, {"channel": "a"}) if code not in (BC4, BC5) else ({},):
        material = hm.Material("Unlit", albedo=hm.Texture(path, srgb=srgb, filter="nearest", **channel))
        kept, decoded = (
            np.asarray(each.render(material, size=44, hdr=True, **PLANE)) for each in (keeping, decoding)
        )
        if srgb and not channel:
            kept, decoded = to_srgb(kept), to_srgb(decoded)
        assert np.abs(kept - decoded).max() <= 2.01 / 255 and decoded[..., 0].std() > 0.05
    assert draw(keeping, material, size=44, **PLANE)[1] == sum(map(len, levels))


@pytest.mark.parametrize("is_deflated", [False, True])
def test_ktx2_levels_are_kept_and_bc1_without_alpha_is_opaque(keeping, decoding, is_deflated):
    levels = random_levels(BC1, 16, 16)
    path = ktx2(VULKAN_BC1_OPAQUE, 16, levels, is_deflated=is_deflated)
    error, kept, _ = compare(keeping, decoding, hm.Material("Unlit", albedo=path), size=32, **PLANE)
    assert error <= 2 and kept == sum(map(len, levels))
    alpha = hm.Material("Unlit", albedo=hm.Texture(path, channel="a"))
    assert draw(keeping, alpha, size=32, **PLANE)[0].min() == 255


def test_the_files_own_mips_show_from_the_level_that_a_small_picture_needs(keeping):
    levels = [bytes([20 * i] * 2 + [0] * 6) * max(256 >> i, 1) ** 2 for i in range(11)]
    material = hm.Material(roughness=dds(BC4, 1024, 1024, levels))
    pixels, uploaded = draw(keeping, material, size=32, view="roughness", **PLANE)
    assert uploaded == sum(map(len, levels[2:]))  # from 256 texels a side
    assert min(abs(pixels[16, 16, 0] - 20 * level) for level in (4, 5)) <= 1  # as it is supersampled or not


def cut_short(path):
    return write(path, path.read_bytes()[:-1])


def damaged_in_its_last_mip(path):
    data = bytearray(path.read_bytes())
    data[80 + 24 * 5 + 24] ^= 0xFF
    return write(path, bytes(data))


SMALL = random_levels(BC7, 16, 16)
DECODED = {
    "no mips": lambda: {"albedo": dds(BC7, 16, 16, SMALL[:1])},
    "few mips": lambda: {"albedo": dds(BC7, 16, 16, SMALL[:3])},
    "mips cut short": lambda: {"albedo": cut_short(dds(BC7, 16, 16, SMALL))},
    "a damaged mip": lambda: {
        "albedo": damaged_in_its_last_mip(ktx2(VULKAN_BC7, 16, SMALL, is_deflated=True))
    },
    "bottom up": lambda: {"albedo": ktx2(VULKAN_BC7, 16, SMALL, orientation=b"ru")},
    "no mip of the size": lambda: {"albedo": dds(BC1, 600, 8, random_levels(BC1, 600, 8))},
    "signed": lambda: {
        "albedo": hm.Texture(dds(BC4_SIGNED, 16, 16, random_levels(BC4_SIGNED, 16, 16)), srgb=False)
    },
    "grey sRGB": lambda: {"albedo": dds(BC4, 16, 16, random_levels(BC4, 16, 16))},
    "mask": lambda: {"albedo": dds(BC7, 16, 16, SMALL), "states": {"blend_mode": "mask"}},
    "blend": lambda: {"albedo": dds(BC7, 16, 16, SMALL), "states": {"blend_mode": "alpha"}},
}


@pytest.mark.parametrize("case", DECODED)
def test_a_texture_is_decoded_if_staying_compressed_would_change_the_image(keeping, decoding, case):
    error, kept, decoded = compare(
        keeping, decoding, hm.Material("Unlit", **DECODED[case]()), size=16, **PLANE
    )
    assert error == 0 and kept == decoded > 0


def test_a_software_driver_decodes_unless_it_is_told_not_to(decoding):
    material = hm.Material("Unlit", albedo=dds(BC7, 16, 16, SMALL))
    with renderer_with(COMPRESSED_TEXTURES="") as plain:
        if not plain.device.software:
            pytest.skip("this device is hardware")
        assert draw(plain, material, size=16, **PLANE)[1] == 4 * (256 + 64 + 16 + 4 + 1)


def test_a_compressed_roughness_map_decides_whether_normals_may_stay_compressed(keeping):
    normals = random_levels(BC5, 16, 16)
    maps = {"albedo": dds(BC7, 16, 16, SMALL), "normal": dds(BC5, 16, 16, normals, "n.dds")}
    for value, normal_bytes in [(200, sum(map(len, normals))), (10, 8 * 341)]:
        levels = [bytes([value] * 2 + [0] * 6) * count for count in (16, 4, 1, 1, 1)]
        material = hm.Material(roughness=dds(BC4, 16, 16, levels, f"{value}.dds"), **maps)
        assert draw(keeping, material, size=16)[1] == sum(map(len, levels + SMALL)) + normal_bytes


def test_lists_stay_compressed_only_in_one_format(keeping, decoding):
    write(
        "s.matershader",
        """Properties { layers (Texture2DArray) = "white" }
        FragmentShader { outputColor = vec4(texture(layers, vec3(v_uv, v_uv.x)).rgb, 1.0); }""",
    )
    dds(BC7, 16, 16, SMALL), dds(BC7, 16, 16, [level[::-1] for level in SMALL], "b.dds")
    dds(BC3, 16, 16, random_levels(BC3, 16, 16), "c.dds")
    for second, expected in [("b.dds", sum(map(len, SMALL))), ("c.dds", 4 * 341)]:
        entry = {"type": "texture", "value": ["a.dds", second]}
        material = hm.load(write("m.material.json", document("s.matershader", layers=entry)))
        error, kept, _ = compare(keeping, decoding, material, size=32, **PLANE)
        assert error <= 2 and kept == 2 * expected


def test_compressed_materials_are_batched_as_an_array(keeping):
    scene = hm.Scene()
    plane = hm.Mesh.shape("plane")
    for index, levels in enumerate([SMALL, [level[::-1] for level in SMALL]]):
        moved = np.eye(4)
        moved[0, 3] = 2 * index - 1
        scene.add(plane, hm.Material("Unlit", albedo=dds(BC7, 16, 16, levels, f"{index}.dds")), moved)
    together, apart = (keeping.render(scene, size=48, batching=each) for each in ("arrays", "none"))
    assert (together.stats.draw_calls, apart.stats.draw_calls) == (1, 2)
    assert np.abs(np.asarray(together, int) - apart).max() <= 1 and np.asarray(apart)[..., :3].std() > 5


# Each image, and the parameters that it feeds with their channels, as glTF's extensions pack them.
LAYERED = {
    "base": {"albedo": None},
    "orm": {"ao": "r", "roughness": "g", "metallic": "b"},
    "normal": {"normal": None},
    "glow": {"emissive": None},
    "coat": {"clearcoat": "r", "clearcoat_roughness": "g"},
    "coat_normal": {"clearcoat_normal": None},
    "sheen": {"sheen_color": None, "sheen_roughness": "a"},
    "specular": {"specular_color": None, "specular": "a"},
}


def layered(*, is_shared, **options):
    """Return a material with all the LAYERED maps. Unless they are shared, each parameter gets its own file."""
    maps = {}
    for seed, (image, uses) in enumerate(LAYERED.items()):
        noise = np.random.default_rng(seed).integers(20, 60 if image == "glow" else 230, (8, 8, 4), np.uint8)
        pixels = bumps(16, seed) if "normal" in image else noise
        for name, channel in uses.items():
            path = write(f"{image if is_shared else name + '_copy'}.png", pixels)
            maps[name] = hm.Texture(
                path, **({"channel": channel} if channel else {}), **options.get(name, {})
            )
    return hm.Material(**maps)


def test_thirteen_maps_from_eight_images_fit_in_sixteen_units(keeping, decoding):
    assert (len(LAYERED), sum(map(len, LAYERED.values()))) == (8, 13)
    with pytest.raises(hm.Error, match="12 textures on this device"):
        keeping.render(layered(is_shared=False), size=48)
    shared, apart = (
        keeping.render(layered(is_shared=True), size=48),
        decoding.render(layered(is_shared=False), size=48),
    )
    assert np.abs(np.asarray(shared, int) - apart).max() <= 1
    assert shared.stats.textures_loaded == 8


def test_maps_of_one_image_keep_their_own_options(decoding):
    write(
        "s.matershader",
        """Properties { [Map] a (Float) = 1 [Map] b (Float) = 1 [Map] c (Float) = 1 }
        FragmentShader { outputColor = vec4(get_a(), get_b(), get_c(), 1.0); }""",
    )
    pixels = np.random.default_rng(0).integers(0, 256, (8, 8, 3), np.uint8)
    moved = {"transform": {"offset": [0.3, 0.6], "rotation": 1}}
    for options in [
        [{"invert": True}, {"channel": "g", "factor": 0.5}, {"channel": "b"}],
        [{}, moved, {**moved, "channel": "g", "invert": True}],
        [{**moved, "wrap": "clamp"}, moved, {"srgb": True}],
    ]:
        pictures = []
        for files in ("aaa", "abc"):
            entries = {
                name: {"type": "texture", "value": write(f"{file}.png", pixels).name, **each}
                for name, file, each in zip("abc", files, options, strict=True)
            }
            material = hm.load(write("m.material.json", document("s.matershader", **entries)))
            pictures.append(np.asarray(decoding.render(material, size=16, **PLANE)))
        assert np.array_equal(*pictures), options


def packed(path, **channels):
    return hm.Material(**{name: hm.Texture(path, channel=each) for name, each in channels.items()})


def test_one_program_serves_any_packing_and_a_warm_up_finds_it(keeping):
    orm = packed(write("orm.png", mottled(200, 100, 50)), ao="r", roughness="g", metallic="b")
    mask = packed(write("mask.png", mottled(9, 99, 199, 50)), ao="g", roughness="a", metallic="r")
    assert keeping.warm_up([orm]) >= 1
    assert [keeping.render(each, size=16).stats.programs_compiled for each in (orm, mask)] == [0, 0]


def test_each_map_of_a_shared_image_has_its_own_placeholder(keeping):
    for name in "early.png", "late.png":  # the first makes the placeholders, while the loader may finish
        material = packed(write(name, mottled(200, 30, 220)), ao="r", roughness="g", metallic="b")
        waiting = keeping.render(material, size=9, view="roughness", loading="background", **PLANE)
    assert waiting.stats.textures_pending == 1 and np.asarray(waiting)[4, 4, 0] == 128
