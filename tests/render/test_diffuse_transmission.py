"""Diffuse transmission, against the formulas of KHR_materials_diffuse_transmission."""

import numpy as np
import pytest

import horsemat as hm
from helpers import FLAT_ON, middle, pixels, unit

ALBEDO, TINT = np.array([0.8, 0.5, 0.2]), np.array([0.3, 0.9, 0.6])
LEAF = {"albedo": ALBEDO, "specular": 0, "diffuse_transmission": 0.75, "diffuse_transmission_color": TINT}


def light_from(toward, **options):
    """Return a light under which a white Lambert surface that faces it shows 1."""
    return [hm.DirectionalLight(-unit(toward), intensity=np.pi, **options)]


@pytest.mark.parametrize("cast_shadows", [False, True])
@pytest.mark.parametrize(("z", "expected"), [(0.8, 0.25 * ALBEDO), (-0.8, 0.75 * TINT)])
def test_a_sheet_splits_diffuse_light_between_its_sides(z, expected, cast_shadows):
    lights = light_from((0.6, 0, z), cast_shadows=cast_shadows)
    shown = middle(hm.Material(**LEAF), lights=lights, hdr=True)
    assert shown[:3] == pytest.approx(0.8 * expected, rel=0.01)


def test_the_sky_behind_shows_through():
    sky = np.ones((32, 64, 3))
    sky[:, :32] = 3  # toward -Z
    shown = middle(hm.Material(**LEAF), environment=sky, hdr=True)
    assert shown[:3] == pytest.approx(0.25 * ALBEDO + 3 * 0.75 * TINT, rel=0.02)


@pytest.mark.parametrize(
    ("more", "share"),
    [
        ({"metallic": 0.6}, 0.4),
        ({"transmission": 0.5, "roughness": 0}, 0.5),
        ({"thickness": 1, "attenuation_color": (0.5, 1, 0.8), "attenuation_distance": 0.5}, (0.25, 1, 0.64)),
    ],
)
def test_metal_glass_and_the_volume_take_their_shares(more, share):
    material = hm.Material(**LEAF, **more)
    shown = middle(material, lights=light_from((0.6, 0, -0.8)), hdr=True, background="black")
    assert shown[:3] == pytest.approx(0.8 * 0.75 * TINT * share, rel=0.01)


@pytest.mark.parametrize(("thickness", "reaching"), [(0, 0.5 * 0.75 * TINT), (2.1, 1)])
def test_a_balls_own_shadow_does_not_black_it_out(thickness, reaching):
    options = {
        "lights": light_from((0, 0, -1), cast_shadows=True),
        "camera": FLAT_ON,
        "size": 33,
        "hdr": True,
    }
    shown = pixels(hm.Material(**LEAF, thickness=thickness), **options)[16, 16, :3]
    assert shown == pytest.approx(0.75 * TINT * reaching, rel=0.01)
