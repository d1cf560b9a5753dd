"""The one definition of likeness: each material is a point, and the distance between two is on the scale of delta E.

The gallery's page gets the same points as data.
"""

from __future__ import annotations

import functools
import math
from collections.abc import Mapping

import numpy as np

from horsemat._base.color import luminance
from horsemat._model.image_stats import Array, to_lab
from horsemat._model.resolved import ResolvedMaterial
from horsemat._model.shader_info import Parameter

from .image_summary import PATTERN_SIZE, random_signs

DUPLICATE_TOLERANCE = 3.0

LAB = slice(0, 3)
"""The part of a point that is the material's mean colour, in CIELAB."""

# The distance that the whole range of each of these makes.
_AXES = {"roughness": 50, "metallic": 40}
_OTHER_PARAMETER = 25
_OTHER_SHADER = 15
_PATTERN = 8
_CONTRAST = 50

_FAINT = 0.002  # a contrast that rounding and compression alone can give
_BLOCK = 256


@functools.lru_cache(maxsize=4096)
def _signs(name: str) -> Array:
    """Return a row of signs for each channel of a parameter. Those of different names are nearly orthogonal."""
    return random_signs(name, 16 * PATTERN_SIZE).reshape(16, PATTERN_SIZE)


def _direction(name: str) -> Array:
    return _signs(name) / math.sqrt(PATTERN_SIZE)


def color_parameter(material: ResolvedMaterial) -> str | None:
    """Name the parameter that gives a material its colour: albedo, or else its shader's first colour."""
    colors = [
        name for name, each in material.shader.parameters.items() if each.type == "Color" or each.is_srgb
    ]
    return "albedo" if "albedo" in colors else next(iter(colors), None)


def _map_pattern(parameter: Parameter, rows: Array) -> Array:
    """Return a texture's projections, as differences in lightness if it is a colour."""
    deviations = rows[1:] - rows[0]
    if parameter.is_srgb and rows.shape[1] >= 3:
        slope = 1.16 / 3 * max(luminance(rows[0]), 0.01) ** (-2 / 3)
        deviations = np.column_stack([slope * luminance(deviations), deviations[:, 3:]])
    return np.asarray((deviations.T * _signs(parameter.name)[: deviations.shape[1]]).sum(axis=0))


def _departure(parameter: Parameter, mean: tuple[float, ...]) -> Array:
    """Measure how far each channel lies from its default, from -1 to 1."""
    default = np.zeros(len(mean)) if parameter.is_texture else np.append(parameter.default, 1)[: len(mean)]
    return np.asarray(np.tanh((mean - default) / np.maximum(np.abs(default), 1)))


def material_features(
    material: ResolvedMaterial,
    shader_identity: str,
    means: Mapping[str, tuple[float, ...]],
    maps: Mapping[str, Array],
) -> Array:
    """Place a material: its colour, roughness and metalness, how patterned it is, and a signature of all the rest.

    `maps` has each texture's rows, as `ImageSummary.evaluate` gives them. In the signature, each map's pattern, each
    other parameter and the shader have a direction of their own.
    """
    parameters = material.shader.parameters
    colored = color_parameter(material)
    color = means.get(colored or "", (0.5,))
    pattern = np.zeros(PATTERN_SIZE)
    color_contrast = 0.0
    for name, rows in maps.items():
        own = _map_pattern(parameters[name], rows)
        contrast = float(np.linalg.norm(own))
        pattern += own * contrast / (contrast**2 + _FAINT**2)  # of unit length, unless it is faint
        if name == colored:
            color_contrast = min(contrast, 1)
    pattern *= _PATTERN / max(float(np.linalg.norm(pattern)), 1)
    signature = pattern + _OTHER_SHADER / math.sqrt(2) * _direction(shader_identity)[0]
    axes = dict.fromkeys(_AXES, 0.0)
    for name, mean in means.items():
        if name in axes and len(mean) == 1:
            axes[name] = _AXES[name] * min(max(mean[0], 0), 1)
        elif name in material.given:
            departure = _departure(parameters[name], mean)
            if name == colored:
                departure[:3] = 0  # leaving its alpha
            signature += _OTHER_PARAMETER * departure @ _direction(name)[: len(mean)]
    lab = to_lab(np.resize(color, 3).clip(0))
    texture = [np.linalg.norm(pattern), _CONTRAST * color_contrast]
    return np.concatenate([lab, list(axes.values()), texture, signature]).round(2)


def group_near(points: Array, tolerance: float) -> list[list[int]]:
    """Group points by index. Each in turn takes those within `tolerance` that no group has, so groups never chain."""
    squares = np.einsum("ij,ij->i", points, points)
    is_free = np.ones(len(points), bool)
    groups = []
    for start in range(0, len(points), _BLOCK):
        block = slice(start, start + _BLOCK)
        distances = squares[block, None] + squares[start:] - 2 * points[block] @ points[start:].T
        is_near = distances <= tolerance**2 + 1e-6
        for row in np.flatnonzero(is_near.sum(axis=1) > 1):
            if is_free[start + row]:
                members = start + np.flatnonzero(is_near[row] & is_free[start:])
                is_free[members] = False
                if len(members) > 1:
                    groups.append(members.tolist())
    return groups
