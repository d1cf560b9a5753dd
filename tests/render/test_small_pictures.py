"""Tests that a small image looks like a large one that has been averaged down."""

import numpy as np
import pytest

import horsemat as hm
from helpers import FLAT_ON, flat, pixels, to_linear, unit, write

SIDE = 1024
GREEN = (40, 160, 40)
MASK = {"blend_mode": "mask"}


def net(width=3, side=SIDE):
    """Return the mask of a net, with threads of this width every 16 texels."""
    y, x = np.indices((side, side))
    return (x % 16 < width) | (y % 16 < width)


def grey(shows, solid=255, clear=0):
    return np.where(shows, solid, clear).astype(np.uint8)


def green_on_white(shows):
    return np.where(shows[..., None], GREEN, 255).astype(np.uint8)


def covered(subject, **options):
    return flat(subject, **options)[..., 3] / 255


def as_scene(material, mesh=None):
    scene = hm.Scene()
    scene.add(mesh or hm.Mesh.shape("plane"), material)
    return scene


def psnr(first, second):
    return 10 * np.log10(255**2 / np.mean((first.astype(float) - second) ** 2 + 1e-9))


@pytest.mark.parametrize("width", [1, 3, 11])
@pytest.mark.parametrize(("cutoff", "factor"), [(0.5, 1), (0.05, 1), (1, 1), (0.2, 0.3)])
def test_a_fine_cutout_keeps_its_coverage(width, cutoff, factor):
    albedo = np.dstack([green_on_white(net(width)), grey(net(width))])
    material = hm.Material("Unlit", albedo=albedo, opacity=factor, alpha_cutoff=cutoff, states=MASK)
    for subject in (material, as_scene(material)):
        picture = flat(subject)
        assert picture[..., 3] / 255 == pytest.approx(net(width).mean(), abs=0.01)
        assert np.abs(picture[..., :3] - np.array(GREEN)).max() <= 1


@pytest.mark.parametrize("cutoff", [0.2, 0.5, 0.9])
@pytest.mark.parametrize("dtype", [np.uint8, np.uint16, np.float32])
def test_soft_opacity_is_tested_before_it_is_averaged(cutoff, dtype):
    values = np.random.default_rng(0).random((SIDE, SIDE))
    stored = values if dtype == np.float32 else np.rint(values * np.iinfo(dtype).max)
    material = hm.Material("Unlit", opacity=stored.astype(dtype), alpha_cutoff=cutoff, states=MASK)
    assert covered(material).mean() == pytest.approx(1 - cutoff, abs=0.01)


@pytest.mark.parametrize("suffix", ["png", "jpg"])
@pytest.mark.parametrize("mode", ["mask", "alpha"])
@pytest.mark.parametrize("side", [SIDE // 2, SIDE])
def test_colour_under_a_separate_opacity_map_stays_hidden(suffix, mode, side):
    shows = net(4, side)
    fine = shows.repeat(SIDE // side, 0).repeat(SIDE // side, 1)
    packed = np.dstack([grey(~fine)] * 3)
    opacity = hm.Texture(write(f"o.{suffix}", packed), channel="b", invert=True)
    albedo = write("c.png", green_on_white(shows))
    picture = flat(hm.Material("Unlit", albedo=albedo, opacity=opacity, states={"blend_mode": mode}))
    assert picture[..., 3] / 255 == pytest.approx(shows.mean(), abs=0.02)
    if (suffix, mode) != ("jpg", "alpha"):  # there the JPEG's ringing lets some white show
        assert np.abs(picture[..., :3] - np.array(GREEN)).max() <= 1


@pytest.mark.parametrize("mode", ["mask", "alpha"])
def test_alpha_and_an_opacity_map_multiply_texel_by_texel(mode):
    albedo = np.dstack([green_on_white(net(3)), grey(net(8))])
    material = hm.Material("Unlit", albedo=albedo, opacity=grey(net(3)), states={"blend_mode": mode})
    assert covered(material) == pytest.approx(net(3).mean(), abs=0.01)


def test_maps_with_different_uv_mappings_each_keep_their_coverage():
    noise = np.random.default_rng(0).random((256, 256)) < 0.4
    opacity = hm.Texture(grey(noise), transform={"scale": (3, 3)})
    material = hm.Material("Unlit", albedo=np.dstack([grey(net())] * 4), opacity=opacity, states=MASK)
    assert covered(material).mean() == pytest.approx(0.4 * net().mean(), abs=0.01)


def test_a_cutoff_may_be_a_map():
    material = hm.Material("Unlit", opacity=0.5, alpha_cutoff=grey(net(), 0, 255), states=MASK)
    assert covered(material) == pytest.approx(net().mean(), abs=0.01)


def test_a_magnified_cutout_is_crisp_and_cut_where_its_opacity_crosses():
    ramp = hm.Texture(np.float32([[0, 1]]), wrap="clamp")
    row = covered(hm.Material("Unlit", opacity=ramp, alpha_cutoff=0.25, states=MASK), size=64)[32]
    assert row == pytest.approx(1.0 * (np.arange(64) >= 24), abs=0.01)


def test_two_layers_of_a_net_cover_more_than_one():
    material = hm.Material("Unlit", opacity=grey(net()), states=MASK | {"cull_mode": "none"})
    seen = pixels(material, shape="cube", camera=hm.Camera((0, 0, 6)))[14:18, 14:18, 3] / 255
    assert seen == pytest.approx(1 - (1 - net().mean()) ** 2, abs=0.02)


def test_a_fine_cutout_casts_a_shadow_as_dense_as_itself():
    fine = hm.Texture(grey(net(3, 256)), transform={"scale": (64, 64)})
    scene = as_scene(hm.Material(albedo=(1, 1, 1), specular=0))
    options = {"hdr": True, "lights": [hm.DirectionalLight((0, 0, -1), cast_shadows=True)]}
    lit = flat(scene, **options)[8:24, 8:24, 0].mean()
    behind_the_camera = np.eye(4)
    behind_the_camera[2, 3] = FLAT_ON.position[2] + 1
    scene.add(hm.Mesh.shape("plane"), hm.Material(opacity=fine, states=MASK), behind_the_camera)
    assert flat(scene, **options)[8:24, 8:24, 0].mean() / lit == pytest.approx(1 - net().mean(), abs=0.03)


def test_the_disk_cache_tells_cutoffs_and_opacity_maps_apart():
    values = np.random.default_rng(0).integers(0, 256, (512, 512), np.uint8)
    albedo = write("c.png", np.dstack([values] * 3))
    for name, opacity in [("a.png", values), ("b.png", 255 - values)] * 2:
        for cutoff in (0.25, 0.75):
            material = hm.Material(
                "Unlit", albedo=albedo, opacity=write(name, opacity), alpha_cutoff=cutoff, states=MASK
            )
            picture = np.asarray(
                hm.Renderer().render(material, shape="plane", camera=FLAT_ON, size=8, hdr=True)
            )
            shows = opacity / 255 >= cutoff
            assert picture[..., 3].mean() == pytest.approx(shows.mean(), abs=0.01)
            assert picture[..., 0].mean() == pytest.approx(to_linear(values[shows] / 255).mean(), abs=0.01)


@pytest.mark.parametrize(
    ("side", "suffix", "roughness"),
    [
        (1024, "png", 0),
        (900, "png", 0),
        (1024, "jpg", 0),
        (1024, "jpg", 0.3),
        (1024, "jpg", hm.Texture(np.uint8([[255, 255, 255, 0]]), invert=True)),
    ],
)
def test_a_mirror_is_the_same_from_a_shrunk_normal_map(side, suffix, roughness):
    y, x = np.indices((side, side)) / side
    slopes = 0.8 * np.dstack([np.sin(40 * x), np.cos(40 * y)]) + np.random.default_rng(0).random(
        (side, side, 2)
    )
    normal = np.dstack([np.rint(127 + slopes), np.full_like(x, 255)]).astype(np.uint8)
    material = hm.Material(metallic=1, roughness=roughness, normal=write(f"n.{suffix}", normal))
    sky, sphere = (np.indices((64, 128, 3))[:2] // 4).sum(0) % 2, hm.Mesh.shape("sphere")
    options = {"size": 96, "camera": hm.Camera((0, 0, 4.2)), "environment": sky.astype(np.float32)}
    shrunk, full = pixels(material, shape=sphere, **options), pixels(as_scene(material, sphere), **options)
    assert psnr(shrunk, full) > 45


def test_a_shrunk_normal_map_keeps_slopes_under_one_step():
    normal = np.dstack([grey(net(), 131, 130), grey(net(), 128, 128), grey(net(), 255, 255)])
    expected = unit(normal.mean((0, 1)) / 127.5 - 1)
    seen = flat(hm.Material(normal=normal), view="normal", hdr=True)[16, 16, :3] * 2 - 1
    assert seen == pytest.approx(expected, abs=2e-4)
