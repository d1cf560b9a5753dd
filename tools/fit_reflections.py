"""Fit the constants of the fast method in shaders/Library/Reflections.glsl, and print them.

Each trial is one point of a metal or a plastic, with its own roughness, view and random sky of glowing discs. The fit
minimises the mean absolute difference from the true GGX lobe, after Reinhard and sRGB. It takes under a minute.
The normal is +Z, and the view lies in the XZ plane.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
Indices = NDArray[np.int64]

TRIALS = 40_000
RADII = np.radians([2.5, 5, 12, 25, 50, 90])  # of the discs
KEY_LIGHTS, FILL_LIGHTS = 3, 3  # in each sky; only the first kind is corrected
FADE = 0.15  # PREFILTER_FADE
DISTANCES = 512
IRRADIANCE_TILE = 9
UP = np.array([0.0, 0.0, 1.0])

# A tile's kernel is summed over these angles from its axis, which are dense where it is narrow.
ANGLES = np.pi / 2 * ((np.arange(1500) + 0.5) / 1500) ** 2
RINGS = 2 * np.pi * np.sin(ANGLES) * np.gradient(ANGLES)


class Constants(NamedTuple):
    """Holds the numbers to fit, whose defaults are the first guess."""

    lean_grazing: float = 0
    lean_head_on: float = 0
    lean_rough: float = 0
    width_grazing: float = 0.3
    width_head_on: float = 1
    matte: float = 3
    matte_rough: float = 2
    matte_head_on: float = -1
    core_radius: float = 0.2
    core_alpha: float = 0.3
    dusk: float = 0.3
    least_kept: float = 0.1


def dot(a: Array, b: Array) -> Array:
    return np.einsum("...i,...i", a, b)[..., None]


def unit(vector: Array) -> Array:
    return vector / np.sqrt(dot(vector, vector))


def mix(start: Array | float, end: Array | float, amount: Array) -> Array:
    return start + (end - start) * amount


def display(linear: Array) -> Array:
    linear = np.maximum(linear, 1e-4)
    return 255 * (1.055 * (linear / (1 + linear)) ** (1 / 2.4) - 0.055)


def spiral(lowest: Array, count: int = 64) -> Array:
    """Spread directions evenly over the cap around +Z that reaches down to `lowest`."""
    index = np.arange(count)[:, None]
    z = mix(1, lowest, (index + 0.5) / count)
    ring, around = np.sqrt(1 - z * z), index * np.pi * (3 - np.sqrt(5))
    return np.concatenate([ring * np.cos(around), ring * np.sin(around), z], -1)


@dataclass(frozen=True)
class Trials:
    """Holds arrays whose axes are the trial, the disc or the sample, and the coordinate."""

    alpha: Array
    f0: Array
    diffuse: Array
    view: Array
    centers: Array
    sizes: Indices  # indices into RADII
    powers: Array  # radiance times solid angle
    ambient: Array
    is_found: NDArray[np.bool_]  # for each key light, since a real sky has more than are corrected

    @property
    def areas(self) -> Array:
        return 2 * np.pi * (1 - np.cos(RADII[self.sizes]))


def make_trials(random: np.random.Generator) -> Trials:
    """Draw views as a sphere shows them, and skies whose key lights have 1% to 99% of the power."""
    one, keys, fills = (TRIALS, 1, 1), (TRIALS, KEY_LIGHTS, 1), (TRIALS, FILL_LIGHTS, 1)
    n_dot_v = np.sqrt(random.uniform(0.02, 1, one))
    key_share = 1 / (1 + 10 ** random.uniform(-2, 2, one))
    key, fill = random.lognormal(size=keys), random.lognormal(size=fills)
    shares = [
        key_share * key / key.sum(1, keepdims=True),
        (1 - key_share) * fill / fill.sum(1, keepdims=True),
    ]
    mean_radiance = random.lognormal(0, 0.8, one)
    is_metal = random.uniform(size=one) < 0.25
    return Trials(
        alpha=random.uniform(0.05, 1, one) ** 2,
        f0=np.where(is_metal, random.uniform(0.3, 1, one), 0.04),
        diffuse=np.where(is_metal, 0, random.uniform(0.1, 0.8, one) ** 2),
        view=np.concatenate([np.sqrt(1 - n_dot_v**2), np.zeros(one), n_dot_v], -1),
        centers=unit(random.normal(size=(TRIALS, KEY_LIGHTS + FILL_LIGHTS, 3))),
        sizes=np.concatenate([random.integers(0, 4, keys), random.integers(3, 6, fills)], 1),
        powers=4 * np.pi * mean_radiance * np.concatenate(shares, 1),
        ambient=0.002 * mean_radiance,
        is_found=random.uniform(size=keys) < 0.8,
    )


def true_lobe(trials: Trials, light: Array) -> tuple[Array, Array]:
    """Return D * V * (n.l), and the density with which sampling visible normals gives `light`."""
    squared, n_dot_v, n_dot_l = trials.alpha**2, trials.view[..., 2:], np.maximum(light[..., 2:], 0)
    d = squared / (np.pi * mix(1, squared, unit(light + trials.view)[..., 2:] ** 2) ** 2)
    view_root, light_root = np.sqrt(mix(squared, 1, n_dot_v**2)), np.sqrt(mix(squared, 1, n_dot_l**2))
    return 0.5 * d * n_dot_l / (n_dot_l * view_root + n_dot_v * light_root), 0.5 * d / (n_dot_v + view_root)


def fresnel(trials: Trials, light: Array) -> Array:
    return mix(trials.f0, 1, (1 - dot(unit(light + trials.view), trials.view)) ** 5)


def integrate(trials: Trials) -> tuple[Array, Array, Array]:
    """Return the lobe's albedo without Fresnel's term and with it, and the light that it reflects.

    Samples of the lobe and of each disc are joined by the power heuristic.
    """
    stretch = np.concatenate([trials.alpha, trials.alpha, np.ones_like(trials.alpha)], -1)
    stretched = unit(trials.view * stretch)
    half = unit((stretched + spiral(-stretched[..., 2:])) * stretch)
    bounced = 2 * dot(half, trials.view) * half - trials.view
    value, density = true_lobe(trials, bounced)
    albedo = (value / density).mean(1, keepdims=True)
    value *= fresnel(trials, bounced)
    glossy = (value / density).mean(1, keepdims=True)
    reflected = glossy * trials.ambient
    for disc in range(KEY_LIGHTS + FILL_LIGHTS):
        center, area, power = (each[:, [disc]] for each in (trials.centers, trials.areas, trials.powers))
        rim = 1 - area / (2 * np.pi)
        tangent = unit(np.cross(center, UP))
        on_disc = spiral(rim) @ np.concatenate([tangent, np.cross(center, tangent), center], 1)
        disc_value, disc_density = true_lobe(trials, on_disc)
        from_disc = disc_value * fresnel(trials, on_disc) / area / (disc_density**2 + area**-2)
        from_lobe = (dot(bounced, center) > rim) * value * density / (density**2 + area**-2)
        reflected = reflected + power / area * (from_disc + from_lobe).mean(1, keepdims=True)
    return albedo, glossy, reflected


def window(cosine: Array) -> Array:
    cosine = np.maximum(cosine, 0)
    return ((1 + FADE) * cosine / (cosine + FADE)) ** 2


def tile_kernel(alpha: float) -> Array:
    """Follow `weigh` in src/render/prefilter.c, scaled so that a narrow kernel sums to 1."""
    cosine = np.cos(ANGLES)
    d = alpha**2 / (np.pi * mix(1, alpha**2, (1 + cosine) / 2) ** 2)
    return d / 4 * window(cosine)


def fit_tile_scale() -> Array:
    """Fit the quadratic in alpha that normalises a tile's kernel, lowest power first."""
    alphas = np.linspace(0.02, 1, 50)
    albedos = np.array([tile_kernel(alpha) @ RINGS for alpha in alphas])
    terms = alphas[:, None] ** np.arange(3) * albedos[:, None]
    return np.linalg.lstsq(terms, np.ones_like(alphas), rcond=None)[0]


def blur_discs() -> Array:
    """Tabulate each disc of radiance 1 as each tile blurs it: by size, by root of the distance, and by tile."""
    kernels = np.array([*(tile_kernel(max((tile / 8) ** 2, 1e-4)) for tile in range(9)), np.cos(ANGLES)])
    apart = np.pi * np.linspace(1e-3, 1, DISTANCES)[:, None] ** 2
    edge = (np.cos(RADII)[:, None, None] - np.cos(apart) * np.cos(ANGLES)) / (np.sin(apart) * np.sin(ANGLES))
    weights = kernels * RINGS / (kernels @ RINGS)[:, None]
    return np.arccos(np.clip(edge, -1, 1)) / np.pi @ weights.T


def read_tile(trials: Trials, blurred: Array, tile: Indices, direction: Array) -> Array:
    place = np.sqrt(np.arccos(dot(trials.centers, direction)) / np.pi) * (DISTANCES - 1)
    near = place.astype(int)
    discs = mix(blurred[trials.sizes, near, tile], blurred[trials.sizes, near + 1, tile], place - near)
    return trials.ambient + (discs * trials.powers / trials.areas).sum(1, keepdims=True)


@dataclass(frozen=True)
class Lookup:
    direction: Array
    alpha: Array
    matte: Array  # the share of irradiance
    tail: Array  # the mean alpha squared of the two tiles
    radiance: Array


def look_up(trials: Trials, blurred: Array, irradiance: Array, constants: Constants) -> Lookup:
    """Follow hm_round_lobe, hm_matte_share, hm_tile_tail and hm_radiance."""
    alpha, n_dot_v = trials.alpha, trials.view[..., 2:]
    slope = mix(constants.lean_grazing, constants.lean_head_on, n_dot_v) + constants.lean_rough * alpha
    lean = (1 - alpha) * (1 + alpha * slope)
    direction = unit(mix(UP, trials.view * [-1, -1, 1], lean))
    matte = constants.matte + constants.matte_rough * alpha + constants.matte_head_on * n_dot_v
    matte *= alpha**2 * (1 - alpha)
    width = mix(constants.width_grazing, constants.width_head_on, n_dot_v)
    alpha = np.minimum(alpha * mix(width, 1, alpha**4), 1)
    tile = np.minimum(8 * np.sqrt(alpha), 7).astype(int)
    blend = (64 * alpha - tile**2) / (2 * tile + 1)
    sharper, rougher = (read_tile(trials, blurred, each, direction) for each in (tile, tile + 1))
    tail = mix((tile / 8) ** 4, ((tile + 1) / 8) ** 4, blend)
    return Lookup(direction, alpha, matte, tail, mix(mix(sharper, rougher, blend), irradiance, matte))


def correct(trials: Trials, albedo: Array, lookup: Lookup, tile_scale: Array, constants: Constants) -> Array:
    """Follow hm_correct_key_lights."""
    light, radius = trials.centers[:, :KEY_LIGHTS], RADII[trials.sizes[:, :KEY_LIGHTS]]
    power = trials.powers[:, :KEY_LIGHTS] * trials.is_found
    n_dot_l, n_dot_v, cosine = light[..., 2:], trials.view[..., 2:], dot(light, lookup.direction)
    core = constants.core_radius * radius**2 + constants.core_alpha * lookup.tail

    def flattened_ggx(alpha_squared: Array, half_squared: Array) -> Array:
        return alpha_squared / (np.pi * (mix(1, alpha_squared, half_squared) ** 2 + core**2))

    dusk = constants.dusk * radius
    height = np.maximum(n_dot_l + dusk, 0)
    masking = height * mix(2 * n_dot_v, 1, trials.alpha) + n_dot_v * (trials.alpha + dusk)
    d = flattened_ggx(trials.alpha**2, (n_dot_l + n_dot_v) ** 2 / (2 + 2 * dot(light, trials.view)))
    added = (power * d * 0.5 * height / masking).sum(1, keepdims=True) / albedo
    kernel = flattened_ggx(lookup.tail, (1 + cosine) / 2) / 4 * window(cosine)
    kernel *= np.polyval(tile_scale[::-1], lookup.alpha)
    removed = (power * mix(kernel, np.maximum(n_dot_l, 0) / np.pi, lookup.matte)).sum(1, keepdims=True)
    return np.maximum(lookup.radiance - removed, constants.least_kept * lookup.radiance) + added


def minimize(errors: Callable[[Array], Array], guess: Array) -> Array:
    """Minimise the mean absolute error, by reweighted Gauss-Newton steps."""
    for _ in range(30):
        now = errors(guess)
        slopes = np.array([(errors(guess + step) - now) / 1e-4 for step in 1e-4 * np.eye(len(guess))])
        weighted = slopes / np.maximum(np.abs(now), 1)
        guess = guess - np.linalg.solve(weighted @ slopes.T, weighted @ now)
    return guess


def main() -> None:
    trials = make_trials(np.random.default_rng(0))
    albedo, glossy, reflected = integrate(trials)
    blurred, tile_scale = blur_discs(), fit_tile_scale()
    lost = trials.f0 * (1 - albedo)
    matte = glossy * lost / (1 - lost) + trials.diffuse * (1 - glossy)
    irradiance = read_tile(trials, blurred, np.array(IRRADIANCE_TILE), UP)
    scattered = matte * irradiance
    expected = display(reflected + scattered)

    def errors(numbers: Array) -> Array:
        constants = Constants(*numbers)
        lookup = look_up(trials, blurred, irradiance, constants)
        radiance = correct(trials, albedo, lookup, tile_scale, constants)
        return (display(glossy * radiance + scattered) - expected).ravel()

    fitted = minimize(errors, np.array(Constants()))
    print("TILE_SCALE =", tile_scale.round(2))
    for name, value in zip(Constants._fields, fitted, strict=True):
        print(f"{name.upper()} = {value:.2f}")
    print(f"The mean error is {np.abs(errors(fitted)).mean():.2f} out of 255.")


if __name__ == "__main__":
    main()
