"""What `convert` shrinks keeps a cut-out's coverage, and keeps hidden colour out."""

import struct
from pathlib import Path

import numpy as np
import pytest

import horsemat as hm
from helpers import write

GREEN = (40, 160, 40)
Y, X = np.indices((256, 256))
NET = (X % 16 < 3) | (Y % 16 < 3)
COLOR = np.where(NET[..., None], GREEN, 255).astype(np.uint8)
ALPHA = NET * np.uint8(255)


def convert(mode="mask", options=None, **parameters):
    hm.Material(states={"blend_mode": mode}, **parameters).save("in/m.material.json")
    report = hm.convert("in", "out", **(options or {"texture_format": "dds", "compression": "none"}))
    assert report.ok, report


def levels(name):
    """Each level of a texture of the converted material, down to 4 x 4, decoded as a file of its own."""
    data = hm.load("out/m.material.json")[name].source.read_bytes()
    start = 148 if data[84:88] == b"DX10" else 128
    header, (side, _, size) = bytearray(data[:start]), struct.unpack_from("<3I", data, 12)
    size *= 1 if data[10] & 8 else side
    while side >= 4:
        struct.pack_into("<5I", header, 12, side, side, 0, 0, 1)
        yield np.asarray(
            hm.Image.open(write("level.dds", bytes(header) + data[start : start + size]))
        ).astype(int)
        start, side, size = start + size, side // 2, size // 4


def assert_share(shows, share, slack=0):
    assert shows.mean() == pytest.approx(share, abs=0.5 / shows.size + slack)


@pytest.mark.parametrize("compression", ["none", "bc1", "bc7"])
@pytest.mark.parametrize(("cutoff", "factor"), [(0.5, 1), (0.1, 1), (0.9, 1), (0.3, 0.5)])
def test_every_mip_keeps_the_share_that_passes(compression, cutoff, factor):
    options = {"texture_format": "dds", "compression": compression}
    albedo = write("in/c.png", np.dstack([COLOR, ALPHA]))
    convert(options=options, albedo=albedo, opacity=factor, alpha_cutoff=cutoff)
    for level in levels("albedo"):
        assert_share(level[..., 3] / 255 * factor >= cutoff, NET.mean(), 0 if compression == "none" else 0.01)


@pytest.mark.parametrize("mode", ["mask", "alpha"])
def test_a_separate_opacity_map_keeps_hidden_colour_out_of_mips(mode):
    opacity = hm.Texture(write("in/o.png", np.dstack([ALPHA, ~ALPHA, ALPHA])), channel="g", invert=True)
    convert(mode, albedo=write("in/c.png", COLOR), opacity=opacity)
    first, *rest = levels("albedo")
    assert np.array_equal(first[..., :3], COLOR)
    assert all(np.abs(level[..., :3] - GREEN).max() <= 1 for level in rest)
    for level in levels("opacity"):
        shown = 1 - level[..., 1] / 255
        assert_share(shown >= 0.5 if mode == "mask" else shown, NET.mean(), 0 if mode == "mask" else 0.01)


@pytest.mark.parametrize("to", ["horsemat", "gltf", "usd", "materialx", "mtl"])
def test_max_size_keeps_coverage_and_colour_in_every_format(to):
    convert(
        options={"to": to, "max_size": 16}, albedo=write("in/c.png", COLOR), opacity=write("in/o.png", ALPHA)
    )
    images = sorted((np.asarray(hm.Image.open(path)) for path in Path("out").rglob("*.png")), key=np.size)
    assert np.abs(images[-1][..., :3] - np.array(GREEN)).max() <= 1
    assert_share(images[0][..., -1] >= 128, NET.mean())


def test_each_region_keeps_its_own_share():
    shows = np.where(X < 128, NET, X % 16 < 2)
    convert(options={"max_size": 16}, opacity=write("in/o.png", shows * np.uint8(255)))
    shrunk = np.asarray(hm.Image.open(hm.load("out/m.material.json")["opacity"].source)) >= 128
    assert [shrunk[:, :8].mean(), shrunk[:, 8:].mean()] == pytest.approx([NET.mean(), 2 / 16], abs=0.03)


def test_a_large_shape_keeps_a_clean_edge():
    convert(
        options={"max_size": 32},
        opacity=write("in/o.png", (np.hypot(X - 127.5, Y - 127.5) < 100) * np.uint8(255)),
    )
    shrunk = np.asarray(hm.Image.open(hm.load("out/m.material.json")["opacity"].source))[..., 0] >= 128
    radius = np.hypot(*(np.indices((32, 32)) - 15.5))
    assert shrunk[radius < 12.3].all() and not shrunk[radius > 12.7].any()


def test_materials_that_share_an_image_each_keep_their_own_cutoff():
    path = write("in/o.png", np.random.default_rng(0).integers(0, 256, (256, 256), np.uint8))
    hm.Material(opacity=path, alpha_cutoff=0.8, states={"blend_mode": "mask"}).save("in/n.material.json")
    convert(options={"max_size": 32}, opacity=path, alpha_cutoff=0.3)
    for name, cutoff in [("m", 0.3), ("n", 0.8)]:
        shrunk = np.asarray(hm.Image.open(hm.load(f"out/{name}.material.json")["opacity"].source))
        assert_share(shrunk / 255 >= cutoff, 1 - cutoff, 0.01)
