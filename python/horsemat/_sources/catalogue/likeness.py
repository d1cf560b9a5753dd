"""How similar two materials look. Each has a feature vector, and their distance is on the scale of CIELAB delta E.

The gallery's page is given the same vectors, and so finds the same distances.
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
"""The part of a feature vector that holds the material's mean colour, in CIELAB."""

# Weights: the distance between two materials that differ as much as possible in one feature.
_AXES = {"roughness": 50, "metallic": 40}
_OTHER_PARAMETER = 25
_OTHER_SHADER = 15
_PATTERN = 8
_CONTRAST = 50

_NOISE_CONTRAST = 0.002  # the contrast that rounding and compression alone can cause
_BLOCK = 256


@functools.lru_cache(maxsize=4096)
def _signs(name: str) -> Array:
    """Return a row of signs for each channel of a parameter. Those of different names are nearly orthogonal."""
    return random_signs(name, 16 * PATTERN_SIZE).reshape(16, PATTERN_SIZE)


def _direction(name: str) -> Array:
    return _signs(name) / math.sqrt(PATTERN_SIZE)


def color_parameter(material: ResolvedMaterial) -> str | None:
    """Return the name of the parameter that gives a material its colour: albedo, or else the shader's first colour."""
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


def _offset_from_default(parameter: Parameter, mean: tuple[float, ...]) -> Array:
    """Measure how far each channel lies from its default, from -1 to 1."""
    default = np.zeros(len(mean)) if parameter.is_texture else np.append(parameter.default, 1)[: len(mean)]
    return np.asarray(np.tanh((mean - default) / np.maximum(np.abs(default), 1)))


def material_features(
    material: ResolvedMaterial,
    shader_identity: str,
    means: Mapping[str, tuple[float, ...]],
    maps: Mapping[str, Array],
) -> Array:
    """Compute a material's feature vector: colour, roughness, metalness, strength of pattern, and a signature.

    `maps` has each texture's rows from `ImageSummary.evaluate`. The signature is a sum of nearly orthogonal vectors:
    one for each map's pattern, one for each other parameter, and one for the shader.
    """
    parameters = material.shader.parameters
    color_name = color_parameter(material)
    color = means.get(color_name or "", (0.5,))
    pattern = np.zeros(PATTERN_SIZE)
    color_contrast = 0.0
    for name, rows in maps.items():
        own = _map_pattern(parameters[name], rows)
        contrast = float(np.linalg.norm(own))
        pattern += own * contrast / (contrast**2 + _NOISE_CONTRAST**2)  # of unit length, unless it is faint
        if name == color_name:
            color_contrast = min(contrast, 1)
    pattern *= _PATTERN / max(float(np.linalg.norm(pattern)), 1)
    signature = pattern + _OTHER_SHADER / math.sqrt(2) * _direction(shader_identity)[0]
    axes = dict.fromkeys(_AXES, 0.0)
    for name, mean in means.items():
        if name in axes and len(mean) == 1:
            axes[name] = _AXES[name] * min(max(mean[0], 0), 1)
        elif name in material.given:
            offset = _offset_from_default(parameters[name], mean)
            if name == color_name:
                offset[:3] = 0  # the colour has its own features, so only alpha counts here
            signature += _OTHER_PARAMETER * offset @ _direction(name)[: len(mean)]
    lab = to_lab(np.resize(color, 3).clip(0))
    texture = [np.linalg.norm(pattern), _CONTRAST * color_contrast]
    return np.concatenate([lab, list(axes.values()), texture, signature]).round(2)


def group_near(points: Array, tolerance: float) -> list[list[int]]:
    """Group the indices of nearby points.

    Each point in turn collects the ungrouped points within `tolerance` of itself, so groups never form chains.
    """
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
