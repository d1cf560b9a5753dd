"""Texture coordinates in a MaterialX graph, and the tangent frame that they do not turn."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from horsemat._formats.bake import baked_sampling
from horsemat._formats.shading_models.inputs import Unsupported
from horsemat._formats.source_image import SourceImage
from horsemat._formats.value import Formula, Sample, Value
from horsemat._model.binding import Sampling, UVTransform

# A UV coordinate is a sample of this image, so that arithmetic works on it too.
_UV = SourceImage("the UVs")


def coordinates(uv_set: int) -> Value:
    """Make the value of one of the mesh's UV sets."""
    return Value.texel(_UV, False, Sampling(uv_set))[:2]


def _evaluate_at(channel: Any, uv: tuple[float, float], known: dict[Formula, float]) -> float:
    if isinstance(channel, Formula):
        if channel not in known:
            known[channel] = float(
                channel.function(*(_evaluate_at(each, uv, known) for each in channel.operands))
            )
        return known[channel]
    return float(
        uv[channel.channel] * channel.scale + channel.bias if isinstance(channel, Sample) else channel
    )


def sampling_at(uv: Value) -> Sampling:
    """Recover the scale, rotation and offset of texture coordinates, by evaluating them at a few points."""
    if any(sample.image is not _UV for sample in uv.samples):
        raise Unsupported("UVs that a texture distorts")
    probes = ((0, 0), (1, 0), (0, 1), (0.37, -1.73))
    with np.errstate(all="ignore"):
        origin, along, up, other = np.array(
            [[_evaluate_at(each, at, {}) for each in uv.resized(2).channels] for at in probes]
        )
        along, up = along - origin, up - origin
        is_square = abs(along @ up) <= 1e-5 * np.linalg.norm(along) * np.linalg.norm(up)
        if not is_square or not np.allclose(origin + 0.37 * along - 1.73 * up, other, atol=1e-5):
            raise Unsupported("UVs that are sheared or bent")
    is_mirrored = along[0] < 0 < up[1]
    turn = math.atan2(*(-along if is_mirrored else along)[::-1])
    scale = along @ [math.cos(turn), math.sin(turn)], up @ [-math.sin(turn), math.cos(turn)]
    uv_set = max((sample.sampling.uv_set for sample in uv.samples), default=0)
    return Sampling(uv_set, UVTransform.from_v_up(map(float, scale), turn, map(float, origin)))


def require_no_pattern(value: Value) -> Value:
    """Return a value, unless it depends on the UVs other than through an image."""
    if any(sample.image is _UV for sample in value.samples):
        raise Unsupported("a procedural pattern")
    return value


def _turned(normal: Value, is_inverse: bool) -> Value:
    if not normal.samples:
        return normal
    transform = baked_sampling(normal.samples).transform
    cosine, sine = math.cos(transform.rotation), math.sin(transform.rotation)
    matrix = (np.diag(np.copysign(1, transform.scale)) @ [[cosine, sine], [-sine, cosine]]).round(6)
    rows = matrix.T if is_inverse else matrix
    return Value(*((normal[:2] * Value(*row)).total() for row in rows), normal[2])


def to_mesh_frame(normal: Value) -> Value:
    """Turn and mirror a normal with its map, as PBR does when it draws, and MaterialX's normalmap does not."""
    return _turned(normal, is_inverse=False)


def from_mesh_frame(normal: Value) -> Value:
    """Undo `to_mesh_frame`."""
    return _turned(normal, is_inverse=True)
