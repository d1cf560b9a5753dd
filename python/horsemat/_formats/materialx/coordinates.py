"""Texture coordinates in a MaterialX graph, and how their transforms affect normal maps."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from horsemat._formats.bake import baked_sampling
from horsemat._formats.shading_models.inputs import NeedsShader
from horsemat._formats.source_image import SourceImage
from horsemat._formats.value import Channel, Formula, Sample, Value
from horsemat._model.binding import Sampling, UVTransform

# A UV coordinate is represented as a sample of this placeholder image, so that Value's arithmetic works on it.
_UV = SourceImage("the UVs")


def coordinates(uv_set: int) -> Value:
    """Return one of the mesh's UV sets as a value."""
    return Value.texel(_UV, False, Sampling(uv_set))[:2]


def depends_only_on_uvs(value: Value) -> bool:
    """Tell whether a value depends only on UVs and constants, and on no image."""
    return all(sample.image is _UV for sample in value.samples)


def _affine(channel: Channel, known: dict[Formula, Any]) -> Any:
    """Return (a, b, c) such that a channel equals a * u + b * v + c. Raise NeedsShader if it is not affine."""
    if isinstance(channel, Sample):
        return np.array([*np.eye(2)[channel.channel] * channel.scale, channel.bias])
    if not isinstance(channel, Formula):
        return np.array([0, 0, channel])
    if channel not in known:
        is_scaling = channel.function is np.multiply and isinstance(channel.operands[1], float)
        if not is_scaling and channel.function is not np.add:
            raise NeedsShader
        first, second = (_affine(each, known) for each in channel.operands)
        known[channel] = first * second[2] if is_scaling else first + second
    return known[channel]


def sampling_at(uv: Value) -> Sampling:
    """Decompose texture coordinates into a scale, a rotation and an offset. Raise NeedsShader for anything else."""
    if not depends_only_on_uvs(uv) or len({sample.sampling.uv_set for sample in uv.samples}) > 1:
        raise NeedsShader
    along, up, origin = np.array([_affine(each, {}) for each in uv.resized(2).channels]).T
    if not abs(along @ up) <= 1e-5 * np.linalg.norm(along) * np.linalg.norm(up):
        raise NeedsShader
    is_mirrored = along[0] < 0 < up[1]
    turn = math.atan2(*(-along if is_mirrored else along)[::-1])
    scale = along @ [math.cos(turn), math.sin(turn)], up @ [-math.sin(turn), math.cos(turn)]
    uv_set = max((sample.sampling.uv_set for sample in uv.samples), default=0)
    return Sampling(uv_set, UVTransform.from_v_up(map(float, scale), turn, map(float, origin)))


def require_no_raw_uvs(value: Value) -> Value:
    """Return the value. Raise NeedsShader if it uses the UVs for anything but sampling an image."""
    if any(sample.image is _UV for sample in value.samples):
        raise NeedsShader
    return value


def _rotate_with_map(normal: Value, is_inverse: bool) -> Value:
    if not normal.samples:
        return normal
    transform = baked_sampling(normal.samples).transform
    cosine, sine = math.cos(transform.rotation), math.sin(transform.rotation)
    matrix = (np.diag(np.copysign(1, transform.scale)) @ [[cosine, sine], [-sine, cosine]]).round(6)
    rows = matrix.T if is_inverse else matrix
    return Value(*((normal[:2] * Value(*row)).total() for row in rows), normal[2])


def to_mesh_frame(normal: Value) -> Value:
    """Rotate and mirror a normal by its map's UV transform.

    PBR does this when it draws, but MaterialX's normalmap does not.
    """
    return _rotate_with_map(normal, is_inverse=False)


def from_mesh_frame(normal: Value) -> Value:
    """Undo `to_mesh_frame`."""
    return _rotate_with_map(normal, is_inverse=True)
