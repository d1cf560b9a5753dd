"""Lights and environments."""

import itertools
import runpy
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

import formulas
import horsemat as hm
from helpers import FLAT_ON, flat, middle, pixels, plane_points, unit, write

LAMBERT = {"albedo": (1, 1, 1), "specular": 0}
MIRROR = {"albedo": (1, 1, 1), "metallic": 1, "roughness": 0}


def directions(height):
    """Return the direction and the solid angle of each texel of a panorama."""
    down, around = np.meshgrid(
        (np.arange(height) + 0.5) / height, (np.arange(2 * height) + 0.5) / height - 1, indexing="ij"
    )
    down, around = np.pi * down, np.pi * around
    return np.dstack([np.sin(down) * np.cos(around), np.cos(down), np.sin(down) * np.sin(around)]), np.sin(
        down
    ) * (np.pi / height) ** 2


def test_a_white_lambert_surface_shows_intensity_over_pi():
    light = hm.DirectionalLight(direction=(0, -3, -4), color=(1, 0.5, 0), intensity=3)
    expected = 3 * 0.8 / np.pi * np.array([1, 0.5, 0])
    assert middle(hm.Material(**LAMBERT), lights=[light], hdr=True)[:3] == pytest.approx(expected, abs=1e-5)


def test_a_light_from_behind_gives_nothing():
    assert not flat(hm.Material(), lights=[hm.DirectionalLight(direction=(0, 0, 1))], hdr=True)[..., :3].any()


@pytest.mark.parametrize("roughness", [0.1, 0.2])
def test_a_highlight_is_ggx_smith_schlick(roughness):
    """Multiple scattering is negligible on a surface this smooth."""
    f0, light, alpha = np.array([1, 0.7, 0.3]), unit((0.1, 0.05, 1)), roughness**2
    view = unit(FLAT_ON.position - plane_points(65))
    half = unit(view + light)
    ggx = alpha**2 / (np.pi * (half[..., 2] ** 2 * (alpha**2 - 1) + 1) ** 2)
    masking = [(np.sqrt(1 + alpha**2 * (1 / z**2 - 1)) - 1) / 2 for z in (view[..., 2], light[2])]
    fresnel = f0 + (1 - f0) * (1 - (view * half).sum(-1, keepdims=True)) ** 5
    expected = fresnel * (ggx / (1 + masking[0] + masking[1]) / (4 * view[..., 2]))[..., None]
    material = hm.Material(albedo=f0, metallic=1, roughness=roughness)
    shown = flat(material, lights=[hm.DirectionalLight(-light)], hdr=True, size=65)[..., :3]
    assert np.allclose(shown, expected, rtol=0.01, atol=1e-3)


@pytest.mark.parametrize(
    "sky", [(0.5, 0.5, 0.5), hm.Image(np.full((8, 16, 3), 0.5))], ids=["colour", "image"]
)
@pytest.mark.parametrize("quality", ["fast", "high"])
def test_white_vanishes_in_a_uniform_sky(sky, quality):
    for roughness, metallic, coat in itertools.product(np.linspace(0, 1, 7), (0, 0.3, 0.6, 1), (0, 1)):
        shown = pixels(
            hm.Material(
                albedo=1,
                roughness=roughness,
                metallic=metallic,
                clearcoat=coat,
                clearcoat_roughness=1 - roughness,
            ),
            quality=quality,
            environment=sky,
            hdr=True,
        )
        assert np.abs(shown[shown[..., 3] > 0][:, :3] / 0.5 - 1).max() < 0.02


@pytest.mark.parametrize("roughness", [0.5, 1])
def test_a_rough_white_metal_returns_all_the_energy_of_a_light(roughness):
    """By reciprocity, lights from all directions add up to the uniform sky."""
    toward, area = directions(24)
    lights = [
        hm.DirectionalLight(-d, intensity=a)
        for d, a in zip(toward.reshape(-1, 3), area.flat, strict=True)
        if d[2] > 0
    ]
    material = hm.Material(albedo=1, metallic=1, roughness=roughness)
    total = sum(middle(material, lights=lights[i : i + 32], hdr=True)[0] for i in range(0, len(lights), 32))
    assert total == pytest.approx(1, abs=0.02)


@pytest.mark.parametrize("toward", [(1, 0, 0), (-1, 0, 0), (0, 1, 0), (0, -1, 0), (1, 2, 3), (-2, -1, -3)])
def test_the_environment_is_mapped_as_the_convention_says(toward):
    sky, camera = hm.Image(1 + directions(256)[0]), hm.Camera(position=4 * unit(toward), fov=2)
    shown = pixels(hm.Material(**MIRROR), environment=sky, camera=camera, hdr=True, size=9)[4, 4, :3]
    assert shown == pytest.approx(1 + unit(toward), abs=0.02)


@pytest.mark.parametrize(
    "layer",
    [
        {"sheen_color": 1, "sheen_roughness": 0.5},
        {"transmission": 1, "thickness": 1},
        {"anisotropy": 1, "metallic": 1},
        {"subsurface": 1},
        {"diffuse_transmission": 0.6},
        {"iridescence": 1, "metallic": 1},
    ],
    ids=lambda layer: next(iter(layer)),
)
def test_no_layer_makes_or_loses_light(layer):
    shown = pixels(hm.Material(albedo=1, **layer), environment=(0.5, 0.5, 0.5), hdr=True)
    assert np.abs(shown[shown[..., 3] > 0][:, :3] / 0.5 - 1).max() < 0.02


@pytest.mark.parametrize(("roughness", "anisotropy"), [(0.3, 0), (0.6, 0), (0.3, 0.6)])
def test_high_quality_is_the_lobe_integrated_over_the_sky(roughness, anisotropy):
    toward, area = directions(128)
    sky = 0.05 + 60 * (toward @ unit((-1, 0.5, 1)) > 0.97) + 4 * (toward[..., 1] < -0.6)
    view, alpha = unit((1, 0.2, 0.7)), (roughness**2 + (1 - roughness**2) * anisotropy**2, roughness**2)
    lobe = formulas.ggx_lobe(toward, view, alpha) * area
    lambert = np.maximum(toward[..., 2], 0) * area / np.pi
    expected = (lobe * sky).sum() + (1 - lobe.sum()) * (lambert * sky).sum()
    material = hm.Material(albedo=1, metallic=1, roughness=roughness, anisotropy=anisotropy)
    options = {
        "camera": hm.Camera(9 * view, fov=0.5),
        "environment": sky,
        "quality": "high",
        "hdr": True,
        "size": 8,
    }
    assert flat(material, **options)[..., 0].mean() == pytest.approx(expected, rel=0.04)


def reflected_by_white_metal(sky, view, roughness):
    """Return the colour at fast quality, and the integral of the true lobe over the sky."""
    toward, area = directions(len(sky))
    lobe = formulas.ggx_lobe(toward, view, roughness**2) * area
    weights = lobe + (1 - lobe.sum()) * np.maximum(toward[..., 2], 0) * area / np.pi
    material = hm.Material(albedo=1, metallic=1, roughness=roughness)
    camera = hm.Camera(9 * view, fov=0.5)
    # A quarter turn undoes this roll, so the lights must turn with the sky.
    options = {"environment": np.roll(sky, len(sky) // 2, axis=1) / 2, "environment_rotation": 90}
    shown = flat(material, camera=camera, environment_intensity=2, hdr=True, size=8, **options)
    return shown[..., :3].mean((0, 1)), (weights[..., None] * sky).sum((0, 1))


def sky_with(*lights):
    """Return a dim sky with discs 7 degrees across, each given by its direction and its radiance."""
    toward, _ = directions(256)
    discs = [(toward @ unit(center) > 0.998)[..., None] * np.array(color) for center, color in lights]
    return 0.02 + sum(discs)


@pytest.mark.parametrize("roughness", [0.3, 0.5, 0.75])
def test_small_lights_are_reflected_by_the_stretched_lobe(roughness):
    # The mirror direction is (-1, 0, 0.5). One light is beside it, and two are in the plane of incidence.
    sky = sky_with(((-1, 0.8, 0.6), (900, 0, 0)), ((-0.3, 0, 1), (0, 900, 0)), ((0.7, 0, 1), (0, 0, 900)))
    shown, expected = reflected_by_white_metal(sky, unit((1, 0, 0.5)), roughness)
    assert shown == pytest.approx(expected, rel=0.25)


@pytest.mark.parametrize("roughness", [0.3, 0.5, 0.75])
def test_little_of_a_small_light_leaks_from_below_the_horizon(roughness):
    view = unit((1, 0, 0.8))
    shown, expected = reflected_by_white_metal(sky_with(((-1, 0, -0.2), (900, 900, 900))), view, roughness)
    _, risen = reflected_by_white_metal(sky_with(((-1, 0, 0.2), (900, 900, 900))), view, roughness)
    assert np.abs(shown - expected).max() < 0.03 * risen[0]


@pytest.mark.parametrize("quality", ["fast", "high"])
def test_the_environment_can_be_turned_and_scaled(quality):
    sky = np.random.default_rng(0).random((4, 8, 3)).repeat(16, 0).repeat(16, 1)
    options = {"background": "environment", "hdr": True, "quality": quality}
    turned = pixels(
        hm.Material(**MIRROR), environment=sky, environment_rotation=90, environment_intensity=2, **options
    )
    # A quarter turn counter-clockwise takes what lay at +Z to +X, where u is a quarter less.
    rolled = pixels(hm.Material(**MIRROR), environment=2 * np.roll(sky, -32, axis=1), **options)
    assert np.abs(turned - rolled).mean() < 0.005
    assert not middle(hm.Material(), environment=sky, environment_intensity=0, quality=quality)[:3].any()


def test_a_sun_of_100000_keeps_its_energy_and_makes_no_holes():
    toward, area = directions(256)
    sky = np.zeros((256, 512, 3))
    sky[100, 400] = 100_000
    hm.Image(sky).save("sun.exr")
    expected = 100_000 * area[100, 400] * toward[100, 400, 2] / np.pi
    assert middle(hm.Material(**LAMBERT), environment="sun.exr", hdr=True)[0] == pytest.approx(
        expected, rel=0.01
    )
    for roughness in (0, 0.1, 0.5):
        material = hm.Material(**{**MIRROR, "roughness": roughness})
        linear = pixels(material, environment="sun.exr", hdr=True, size=256)
        assert np.isfinite(linear).all() and linear.min() >= 0
        shown = pixels(material, environment="sun.exr", tone_map="neutral", size=256)
        assert shown.reshape(-1, 4)[linear[..., 0].argmax(), 0] >= 250


def test_an_unlit_texel_of_100000_is_white_and_not_black():
    material = hm.Material("Unlit", albedo=hm.Texture(np.full((2, 2, 3), 100_000.0)))
    assert middle(material, hdr=True)[0] == pytest.approx(100_000)
    assert middle(material, tone_map="neutral")[0] == 255


def test_ao_dims_the_environment_but_not_lights():
    material = hm.Material(ao=0.25, **LAMBERT)
    assert middle(material, environment=(1, 1, 1), hdr=True)[0] == pytest.approx(0.25)
    assert middle(material, lights=[hm.DirectionalLight(intensity=np.pi)], hdr=True)[0] == pytest.approx(1)


def test_lights_or_an_environment_replace_the_whole_studio():
    assert middle(hm.Material())[0] > 100
    for options in (
        {"lights": []},
        {"environment": (0, 0, 0)},
        {"lights": [hm.DirectionalLight(color=(0, 0, 0))]},
    ):
        assert middle(hm.Material(), **options)[0] == 0


def test_too_many_lights_is_an_error():
    with pytest.raises(hm.Error, match="64 lights"):
        hm.render(hm.Material(), lights=[hm.DirectionalLight()] * 65)


def test_the_disk_cache_is_used_and_survives_damage(monkeypatch):
    monkeypatch.setenv("HORSEMAT_CACHE_DIR", "cache/deep")
    sky = np.random.default_rng(0).random((8, 16, 3))
    fresh = pixels(hm.Material(), environment=sky, cache=False)
    assert not Path("cache").exists()
    assert np.array_equal(pixels(hm.Material(), environment=sky), fresh)
    (entry,) = Path("cache/deep").iterdir()
    stored, inode = entry.read_bytes(), entry.stat().st_ino
    assert np.array_equal(pixels(hm.Material(), environment=sky), fresh) and entry.stat().st_ino == inode
    write(entry, stored[:-100_000] + bytes(100_000))
    assert np.array_equal(pixels(hm.Material(), environment=sky), fresh) and entry.read_bytes() == stored


@pytest.mark.parametrize(
    ("name", "quality", "most"),
    [
        ("venice_sunset_1k", "fast", 1.65),
        ("studio_small_03_1k", "fast", 3.5),
        ("venice_sunset_1k", "high", 2),
        ("studio_small_03_1k", "high", 5),
    ],
)
def test_error_against_a_path_tracer(shared, name, quality, most):
    measure = SimpleNamespace(**runpy.run_path(str(shared / "reference/measure.py")))
    options = {
        "environment": shared / f"corpus/hdri/{name}.hdr",
        "camera": hm.Camera(**measure.CAMERA),
        "hdr": True,
    }
    errors = [
        measure.error(
            pixels(hm.Material(**parameters), size=measure.SIZE, quality=quality, **options), reference
        )
        for _, parameters, reference in measure.references(shared / f"reference/{name}.npz")
    ]
    assert np.mean(errors) <= most
