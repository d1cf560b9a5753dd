"""Small test bakes, which are compared to find out what a shader depends on.

Reading the shader's code would not do, since it may use the time in a branch that this material never takes.
"""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from horsemat._model.mesh import Mesh
from horsemat._render.surface_sampler import Floats, Numbers, SurfaceSampler, default_fields, group_fields

_SIZE = (128, 128)  # so that no sample lands on a round UV fraction, where patterns have edges
_VISIBLE_CHANGE = 1e-3

# When the geometry differs, rounding shifts edges and changes hashes. So only a larger change, in at least this
# fraction of the texels, counts.
_CLEAR_CHANGE = 0.01
_CLEAR_FRACTION = 0.002

_VIEWS = ((1.4, 0.5, 0.2), (-0.15, -0.2, 0.2))
_LIGHTS = (((0.8, 0.3, 0.3), (0.2, 0.5, 3.0)), ((-0.3, -0.6, -0.5), (0.05, 0.02, 0.01)))
_TIME_OFFSETS = (0.37, 7.3, 1013.0)

_CORNERS = np.array([(0, 0), (0, 1), (1, 1), (1, 0)], float)
_ROTATION = np.array([(2, -1, 2), (2, 2, -1), (-1, 2, 2)]) / 3


def _plane(uv_origin: Numbers, *, is_moved: bool = False) -> Mesh:
    """Make the unit UV square at `uv_origin`, on the infinite plane that extends the shape "plane"."""
    uvs = _CORNERS + uv_origin
    positions = np.column_stack([2 * uvs[:, 0] - 1, 1 - 2 * uvs[:, 1], np.zeros(len(uvs))])
    if is_moved:
        positions = positions @ _ROTATION + (0.31, -0.17, 0.43)
    return Mesh(positions, [(0, 1, 2), (0, 2, 3)], uvs=uvs, uvs1=uvs)


class Probe:
    """A low-resolution bake of every field of a surface."""

    def __init__(self, sampler: SurfaceSampler) -> None:
        self._sampler = replace(sampler, size=_SIZE, samples=1)
        defaults = default_fields()
        self._fields: dict[str, Floats] = {
            name: np.broadcast_to(np.array(numbers, np.float32), (*_SIZE, len(numbers)))
            for name, numbers in defaults.items()
        }
        differing = self._sampler.survey(defaults).differing
        for group in group_fields([name for name in defaults if name in differing]) or [[]]:
            fields, self._covered = self._sampler.sample(group)
            self._fields |= fields

    def reference(self) -> dict[str, Numbers]:
        """Return every field's value at one point. That is the value of each field that is constant."""
        if not self._covered.any():
            return default_fields()
        point = np.unravel_index(self._covered.argmax(), _SIZE)
        return {name: tuple(values[point].tolist()) for name, values in self._fields.items()}

    def _differences(self, other: Probe, change: float, fraction: float) -> set[str]:
        both = self._covered & other._covered
        differing = {"opacity"} if (self._covered != other._covered).mean() > fraction else set()
        for name, values in self._fields.items():
            is_changed = np.abs(values - other._fields[name]) > change * np.maximum(np.abs(values), 1)
            if (is_changed.any(axis=2) & both).mean() > fraction:
                differing.add(name)
        return differing

    def _changed_by(
        self, samplers: Iterable[SurfaceSampler], change: float = _VISIBLE_CHANGE, fraction: float = 0
    ) -> list[str]:
        differing = set().union(*(self._differences(Probe(each), change, fraction) for each in samplers))
        return [name for name in self._fields if name in differing]

    def view_dependent(self) -> list[str]:
        return self._changed_by(replace(self._sampler, view_direction=each) for each in _VIEWS)

    def light_dependent(self) -> list[str]:
        return self._changed_by(
            replace(self._sampler, light_direction=direction, light_color=color)
            for direction, color in _LIGHTS
        )

    def time_dependent(self) -> list[str]:
        return self._changed_by(
            replace(self._sampler, time=self._sampler.time + each) for each in _TIME_OFFSETS
        )

    # ---- Only for a bake with no mesh

    def geometry_dependent(self) -> list[str]:
        """List the fields that change when the plane is moved and rotated."""
        moved = replace(self._sampler, mesh=_plane((0, 0), is_moved=True))
        return self._changed_by([moved], _CLEAR_CHANGE, _CLEAR_FRACTION)

    def wrap_along(self, axis: int) -> str:
        """Find the wrap mode that continues the pattern along U or V.

        If none does, return "mirror", which has no seam.
        """
        origin = (1 - axis, axis)
        beyond = Probe(replace(self._sampler, mesh=_plane(origin), uv_origin=origin))
        if not self._differences(beyond, _CLEAR_CHANGE, _CLEAR_FRACTION):
            return "repeat"
        is_level = all(
            np.ptp(each, axis=1 - axis).max() < _VISIBLE_CHANGE for each in beyond._fields.values()
        )
        return "clamp" if is_level else "mirror"
