"""Evaluating a material's Surface block in UV space, on a device."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from horsemat import _native
from horsemat._base.cache import cache_folder
from horsemat._base.workers.context import checkpoint
from horsemat._model.image import adopt_pixels, image_struct
from horsemat._model.material import Material, handle_of
from horsemat._model.mesh import Mesh, mesh_handle
from horsemat._model.shader import built_in_shader

from .renderer import Renderer, device_handle

Numbers: TypeAlias = tuple[float, ...]
Floats: TypeAlias = NDArray[np.float32]

_FLOATS_PER_PASS = 3


def default_fields(shader: str = "PBR") -> dict[str, Numbers]:
    """Return a built-in shader's defaults for the fields that can be baked. PBR has every such field."""
    parameters = built_in_shader(shader).parameters
    return {
        name: tuple(np.atleast_1d(parameters[name].default)[:3].astype(float).tolist())
        for name in _native.choices("surface_field")
        if name in parameters
    }


def group_fields(names: Sequence[str]) -> list[list[str]]:
    """Pack fields into as few passes as their order allows."""
    widths = {name: len(numbers) for name, numbers in default_fields().items()}
    groups: list[list[str]] = []
    for name in names:
        if not groups or sum(widths[each] for each in (*groups[-1], name)) > _FLOATS_PER_PASS:
            groups.append([])
        groups[-1].append(name)
    return groups


class Survey(NamedTuple):
    """A summary of all the samples of a bake. The integers count samples, as in hm_bake_stats."""

    differing: frozenset[str]
    covered: int
    overlapped: int
    discarded: int
    not_finite: int
    uv_min: Numbers
    uv_max: Numbers


class Sampled(NamedTuple):
    """The result of one pass."""

    fields: dict[str, Floats]
    """H x W x channels for each field. These are views of one array."""
    covered: NDArray[np.bool_]
    """Whether a triangle covers each texel. Other texels are padding."""


@dataclass(frozen=True)
class SurfaceSampler:
    """A material, and the settings for baking it. Most members after `size` are fields of hm_bake_desc."""

    renderer: Renderer
    material: Material
    size: tuple[int, int]
    mesh: Mesh | None = None
    samples: int = 1
    time: float = 0
    uv_origin: Numbers = (0, 0)
    uv_extent: Numbers = (1, 1)
    view_direction: Numbers | None = None
    light_direction: Numbers | None = None
    light_color: Numbers | None = None
    passes: Iterator[int] = field(default_factory=itertools.count)
    """A counter that copies of the sampler share. Each pass is a checkpoint, and so restarts the time limit."""

    def _call(self, name: str, *arguments: Any, counts_discarded: bool = False) -> None:
        checkpoint(f"baking pass {next(self.passes)}")
        with _native.reporting([]) as report:
            desc = _native.Struct(
                "bake_desc",
                cache_folder=cache_folder(),
                report=report,
                instance=handle_of(self.material).instance,
                mesh=self.mesh and mesh_handle(self.mesh),
                uv_origin=self.uv_origin,
                uv_extent=self.uv_extent,
                samples=self.samples,
                time=self.time,
                view_direction=self.view_direction,
                light_direction=self.light_direction,
                light_color=self.light_color,
                counts_discarded=counts_discarded,
            )
            _native.call(name, desc, *arguments, device=device_handle(self.renderer))

    def survey(self, reference: Mapping[str, Numbers]) -> Survey:
        """Find, in one pass, the fields that differ anywhere from `reference`, which has a value for every field."""
        indices = _native.choices("surface_field")
        table = np.zeros((len(indices), 3), np.float32)
        for name, index in indices.items():
            table[index, : len(reference[name])] = reference[name]
        stats = _native.Struct("bake_stats")
        self._call("bake_find_varying", *self.size, _native.view(table, "float"), len(table), stats)
        found = stats.pointer
        return Survey(
            frozenset(name for name, index in indices.items() if found.varying_fields >> index & 1),
            found.covered,
            found.overlapped,
            found.discarded,
            found.not_finite,
            tuple(found.uv_min),
            tuple(found.uv_max),
        )

    def sample(self, names: Sequence[str], *, counts_discarded: bool = False) -> Sampled:
        """Bake one of the groups that `group_fields` gives."""
        texels = np.empty((self.size[1], self.size[0], 4), np.float32)
        indices = [_native.choice("surface_field", name) for name in names]
        target = image_struct(adopt_pixels(texels))
        self._call("bake", indices, len(indices), target, counts_discarded=counts_discarded)
        defaults, fields, first = default_fields(), {}, 0
        for name in names:
            fields[name] = texels[..., first : first + len(defaults[name])]
            first += len(defaults[name])
        return Sampled(fields, texels[..., 3] > 0)


class ShaderTraits(NamedTuple):
    """What a shader's code says about baking it."""

    error: str | None
    """Why the shader cannot be baked, or None if it can."""
    unlit: bool
    dropped: list[str]
    """The shader's blocks whose effect cannot be stored in a texture."""


def shader_traits(material: Material) -> ShaderTraits:
    return ShaderTraits(**_native.call_for_json("bake_describe", handle_of(material).instance))
