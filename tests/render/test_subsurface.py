"""Subsurface scattering, against its formulas and a random walk."""

import numpy as np
import pytest

import horsemat as hm
from helpers import middle, unit

ALBEDO, REACH = np.array([0.8, 0.5, 0.2]), np.array([0.9, 0.45, 0.09])
WAX = {"specular": 0, "subsurface": 1, "subsurface_color": (1, 0.5, 0.1), "subsurface_radius": 0.9}


def under_light(toward, **parameters):
    lights = [hm.DirectionalLight(-unit(toward), intensity=np.pi)]
    return middle(hm.Material(**WAX | parameters), lights=lights, hdr=True)[:3]


def diffused(cosine, length):
    spread = max(cosine, 0) + length / 2 * np.exp(-abs(cosine) / length)
    return spread / (1 + 2 * length**2 * (1 - np.exp(-1 / length)))


@pytest.mark.parametrize("cosine", [0.9, 0.2, 0, -0.2, -0.9])
def test_a_light_diffuses_past_the_terminator(cosine):
    root = (1 - ALBEDO) / (1 + 4 / 3 * ALBEDO)
    spread = 0.9 * diffused(cosine, 0.1 * REACH) + 0.1 * diffused(cosine, 0.6 * REACH)
    shown = under_light((np.sqrt(1 - cosine**2), 0, cosine), albedo=ALBEDO)
    assert shown == pytest.approx(spread * (1 - root) / (1 + 2 * root), rel=0.01, abs=1e-5)


def test_a_white_ball_returns_all_of_a_light():
    """Equal steps of the cosine are equal areas of a ball, whose mean irradiance is a quarter."""
    cosines = (np.arange(60) + 0.5) / 30 - 1
    mean = np.mean([under_light((np.sqrt(1 - each**2), 0, each), albedo=1) for each in cosines], axis=0)
    assert mean == pytest.approx(0.25, rel=0.003)


def test_a_sky_diffuses_as_its_lights_would():
    sky = np.zeros((64, 128, 3))
    sky[:, :64] = 1  # all that is behind the plane
    cosines = -(np.arange(200) + 0.5) / 200
    spread = [0.9 * diffused(each, 0.1 * REACH) + 0.1 * diffused(each, 0.6 * REACH) for each in cosines]
    shown = middle(hm.Material(albedo=1, **WAX), environment=sky, hdr=True)[:3]
    assert shown == pytest.approx(2 * np.mean(spread, axis=0), rel=0.03, abs=5e-4)


def walk(scattering, cosines, rng):
    """Return the fraction of photons that a deep medium scatters back out, when they enter at these cosines."""
    depth, share, count = np.zeros(len(cosines)), 0, len(cosines)
    for events in range(100):
        depth = depth + cosines * rng.exponential(size=len(depth))
        share += scattering**events * (depth < 0).sum() / count
        depth = depth[depth >= 0]
        cosines = rng.uniform(-1, 1, len(depth))
    return share


@pytest.mark.parametrize("scattering", [0.5, 0.8, 0.95])
def test_light_that_enters_head_on_is_absorbed_as_in_a_random_walk(scattering):
    rng, count = np.random.default_rng(1), 100_000
    albedo = walk(scattering, np.sqrt(rng.random(count)), rng)
    shown = under_light((0, 0, 1), albedo=albedo, subsurface_radius=0)
    assert shown == pytest.approx(walk(scattering, np.ones(count), rng), rel=0.04)
