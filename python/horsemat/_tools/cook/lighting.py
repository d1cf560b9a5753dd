"""Cooking the lighting: the environment atlas, the BRDF table and the lights."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from horsemat._formats.gpu_containers import ENCODINGS
from horsemat._model.image_stats import Array
from horsemat._render.frame_resources import brdf_table, environment_atlas, studio_light
from horsemat._render.lights import DirectionalLight

from .texture_files import MAX_HALF, write_container


@dataclass(frozen=True)
class Lighting:
    """The encoded lighting textures and the lights. A renderer must multiply the environment by `intensity`."""

    brdf_table: bytes
    environment: bytes
    intensity: float
    lights: tuple[DirectionalLight, ...]


def _half_float_file(texels: Array, container: str) -> bytes:
    return write_container(container, [[texels]], ENCODINGS["rgba16f"])


def cook_lighting(environment: Any, container: str) -> Lighting:
    """Encode both textures as half floats, which every device can filter.

    If the environment is too bright for half floats, it is divided by a power of two.
    """
    atlas = np.asarray(environment_atlas(environment))
    brightest = float(np.nan_to_num(atlas[..., :3]).max())
    intensity = 2.0 ** math.ceil(math.log2(max(brightest / MAX_HALF, 1)))
    return Lighting(
        brdf_table=_half_float_file(np.asarray(brdf_table()), container),
        environment=_half_float_file(atlas / intensity, container),
        intensity=intensity,
        lights=(studio_light(),) if environment is None else (),
    )
