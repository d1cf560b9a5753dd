"""Compares sheen under an environment with the integral of its lobe over the sky."""

import numpy as np
import pytest

import formulas
import horsemat as hm
from helpers import flat, unit

HEIGHT = 64
DOWN, AROUND = np.meshgrid(
    (np.arange(HEIGHT) + 0.5) / HEIGHT * np.pi,
    ((np.arange(2 * HEIGHT) + 0.5) / HEIGHT - 1) * np.pi,
    indexing="ij",
)
DIRECTIONS = np.dstack([np.sin(DOWN) * np.cos(AROUND), np.cos(DOWN), np.sin(DOWN) * np.sin(AROUND)])
AREAS = np.sin(DOWN) * (np.pi / HEIGHT) ** 2


def assert_sheen_is_the_lobes_sum(sky, view, roughness, quality, **tolerance):
    above = DIRECTIONS[..., 2] > 0
    weights = formulas.sheen_lobe(DIRECTIONS[above], view, roughness) * AREAS[above]
    material = hm.Material(albedo=0, specular=0, sheen_color=1, sheen_roughness=roughness)
    camera = hm.Camera(9 * view, fov=0.5)
    shown = flat(material, camera=camera, environment=sky, quality=quality, hdr=True, size=8)
    expected = weights @ sky[above] / weights.sum()
    assert shown[..., 0].mean() / weights.sum() == pytest.approx(expected, **tolerance)


@pytest.mark.parametrize(("quality", "tolerance"), [("fast", 0.2), ("high", 0.04)])
@pytest.mark.parametrize("seed", range(3))
def test_sheen_under_a_soft_sky(seed, quality, tolerance):
    """The sky's radiance runs from 0.1 to 1.9."""
    rng = np.random.default_rng(seed)
    sky = 1 + 0.9 * DIRECTIONS @ unit(rng.normal(size=3))
    for roughness in (0.3, 0.5, 0.9):
        view = unit((*unit(rng.normal(size=2)), rng.uniform(0.3, 0.8)))
        assert_sheen_is_the_lobes_sum(sky, view, roughness, quality, abs=tolerance)


@pytest.mark.parametrize(("quality", "tolerance"), [("fast", 0.12), ("high", 0.06)])
@pytest.mark.parametrize("light", [(1, 0.4, 0.4), (-1, 0, 0.6), (1, 0, -0.2)], ids=["near", "far", "set"])
def test_sheen_under_a_small_bright_light(light, quality, tolerance):
    sky = 0.5 + 300 * (DIRECTIONS @ unit(light) > 0.997)
    assert_sheen_is_the_lobes_sum(sky, unit((1, 0.1, 0.6)), 0.5, quality, rel=tolerance)
