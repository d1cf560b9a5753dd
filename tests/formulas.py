"""Reflection models in NumPy, from their specifications. The normal is +Z and the tangent +X.

A lobe is the BRDF times the cosine toward the light.
"""

import numpy as np

from helpers import unit


def dot(a, b):
    return (a * b).sum(-1)


def schlick(f0, cosine, f90=1):
    return f0 + (f90 - np.asarray(f0)) * (1 - np.abs(cosine)[..., None]) ** 5


def ggx(half, alpha):
    x, y = np.broadcast_to(alpha, 2)
    return 1 / (np.pi * x * y * ((half[..., 0] / x) ** 2 + (half[..., 1] / y) ** 2 + half[..., 2] ** 2) ** 2)


def ggx_lobe(light, view, alpha):
    x, y = np.broadcast_to(alpha, 2)
    hidden = [
        (np.sqrt(1 + ((x * d[..., 0]) ** 2 + (y * d[..., 1]) ** 2) / d[..., 2] ** 2) - 1) / 2
        for d in (light, view)
    ]
    return (
        (light[..., 2] > 0)
        * ggx(unit(light + view), alpha)
        / (1 + hidden[0] + hidden[1])
        / (4 * view[..., 2])
    )


def hemisphere(steps=300):
    z, around = np.meshgrid((np.arange(steps) + 0.5) / steps, (np.arange(steps) + 0.5) / steps * 2 * np.pi)
    ring = np.sqrt(1 - z * z)
    return np.dstack([ring * np.cos(around), ring * np.sin(around), z]), 2 * np.pi / steps**2


def microfacets(light, view, roughness, f0, f90=1.0, alpha=None):
    """For one light and one view: the lobe with its energy compensation, and all that the surface reflects."""
    directions, area = hemisphere()
    weights = ggx_lobe(directions, view, roughness**2) * area
    once = (weights[..., None] * schlick(f0, dot(unit(directions + view), view), f90)).sum((0, 1))
    lost, mean = 1 - weights.sum(), f0 + (f90 - np.asarray(f0)) / 21
    again = once * mean * lost / (1 - mean * lost)
    lobe = schlick(f0, dot(unit(light + view), view), f90) * ggx_lobe(light, view, alpha or roughness**2)
    return lobe + again * max(light[2], 0) / np.pi, once + again


def sheen_lobe(light, view, roughness):
    alpha = roughness**2
    rough, smooth = np.array(
        [[21.5473, 3.82987, 0.19823, -1.97760, -4.32054], [25.3245, 3.32435, 0.16801, -1.27393, -4.85967]]
    )
    a, b, c, d, e = rough + (smooth - rough) * (1 - alpha) ** 2

    def fit(x):
        return a / (1 + b * x**c) + d * x + e

    hidden = [
        np.exp(np.where(z < 0.5, fit(z), 2 * fit(0.5) - fit(1 - z))) for z in (light[..., 2], view[..., 2])
    ]
    spread = (2 + 1 / alpha) * (1 - unit(light + view)[..., 2] ** 2) ** (0.5 / alpha) / (2 * np.pi)
    return spread / (1 + hidden[0] + hidden[1]) / (4 * view[..., 2])


def film_sensitivity(path, shift):
    phase = 2 * np.pi * path * 1e-9
    height = np.array([5.4856e-13, 4.4201e-13, 5.2481e-13, 9.7470e-14])
    center = np.array([1.6810e6, 1.7953e6, 2.2084e6, 2.2399e6])
    variance = np.array([4.3278e9, 9.3046e9, 6.6121e9, 4.5282e9])
    x, y, z, more_x = (
        height
        * np.sqrt(2 * np.pi * variance)
        * np.cos(center * phase + shift[[0, 1, 2, 0]])
        * np.exp(-variance * phase**2)
    )
    to_rgb = np.array(
        [
            [3.2404542, -1.5371385, -0.4985314],
            [-0.9692660, 1.8760108, 0.0415560],
            [0.0556434, -0.2040259, 1.0572252],
        ]
    )
    return to_rgb @ [x + more_x, y, z] / 1.0685e-7


def thin_film(base_f0, ior, thickness, cosine):
    """KHR_materials_iridescence."""
    inside = np.sqrt(1 - (1 - cosine**2) / ior**2)
    root = np.sqrt(np.asarray(base_f0) + 1e-4)
    base_ior = (1 + root) / (1 - root)
    r12, r23 = (
        schlick(((ior - 1) / (ior + 1)) ** 2, cosine),
        schlick(((base_ior - ior) / (base_ior + ior)) ** 2, inside),
    )
    r123 = np.clip(r12 * r23, 1e-5, 0.9999)
    rs = (1 - r12) ** 2 * r23 / (1 - r123)
    shift = np.pi + np.pi * (base_ior < ior)
    orders = [
        (rs - (1 - r12)) * r123 ** (m / 2) * 2 * film_sensitivity(m * 2 * ior * thickness * inside, m * shift)
        for m in (1, 2)
    ]
    return np.maximum(r12 + rs + sum(orders), 0)
