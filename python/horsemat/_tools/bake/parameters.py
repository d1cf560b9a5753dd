"""Converting a surface's baked fields to the parameters of PBR or Unlit."""

from __future__ import annotations

import math
from collections.abc import Collection, Mapping
from typing import Any

import numpy as np

from horsemat._formats.surface import LAYERS, hidden_by_layers
from horsemat._model.shader import built_in_shader
from horsemat._model.texture import Texture
from horsemat._render.surface_sampler import (
    Floats,
    Numbers,
    Sampled,
    SurfaceSampler,
    default_fields,
    group_fields,
)

from .maps import Encoding, needs_16_bits, quantize, value_bounds

# Each of these fields is baked into another. It is sampled only so that a constant keeps the value that the shader
# gave it.
FOLDED_FIELDS = {"emissive_strength": "emissive", "anisotropy_rotation": "anisotropy_direction"}

_ROUGHNESS_OF = {"normal": "roughness", "clearcoat_normal": "clearcoat_roughness"}
# From this roughness on, reflections are too blurred to show the steps of an 8-bit normal map.
_MIN_MATTE_ROUGHNESS = 0.3
_TOLERANCE = 2e-5  # as in Library/BakeMain.glsl


def _is_close(numbers: Any, others: Any) -> bool:
    return bool(np.allclose(numbers, others, rtol=_TOLERANCE, atol=_TOLERANCE))


def _rounded(number: float) -> float:
    """Drop the digits that only come from float32's rounding."""
    return float(f"{number:.6g}") if abs(number) > 1e-7 else 0.0


def _hidden_fields(constants: Mapping[str, Numbers], varying: Collection[str], blend_mode: str) -> set[str]:
    """Return the fields that have no visible effect, such as those of a layer whose weight is zero everywhere."""
    defaults = default_fields()
    unchanged = {
        name
        for name in (*LAYERS, "height")
        if name not in varying and _is_close(constants[name], defaults[name])
    }
    hidden = hidden_by_layers(defaults, unchanged)
    if "height" in unchanged:
        hidden.add("height_scale")
    if blend_mode != "mask":
        hidden.add("alpha_cutoff")
    return hidden


class ParameterBaker:
    """Bakes the fields that vary, one pass at a time, so that only one pass's floats are in memory."""

    def __init__(
        self,
        sampler: SurfaceSampler,
        shader: str,
        reference: Mapping[str, Numbers],
        sampling: Mapping[str, Any],
    ) -> None:
        """`sampling` has the options of every baked texture. `reference` has each constant field's value."""
        self._sampler = sampler
        self._shader = shader
        self._sampling = sampling
        self._constants = dict(reference)
        self._least = {name: min(numbers) for name, numbers in reference.items()}
        self._parameters: dict[str, Any] = {}
        self.averaged: list[str] = []
        """The fields that vary but were averaged, because their parameters take no texture."""

    def _add_map(
        self, name: str, values: Floats, encoding: Encoding, *, is_16_bit: bool, factor: float = 1
    ) -> None:
        image = quantize(values, encoding, is_16_bit=is_16_bit)
        self._parameters[name] = Texture(image, factor=None if factor == 1 else factor, **self._sampling)

    def _add_field(self, name: str, sampled: Sampled) -> None:
        values, parameter = sampled.fields[name], built_in_shader(self._shader).parameters[name]
        least, most = value_bounds(values)
        self._least[name] = float(least.min())
        if _is_close(least, most):
            self._constants[name] = tuple(most.tolist())
            return
        if not parameter.takes_texture:
            self._constants[name] = (float(values[sampled.covered].mean()),)
            self.averaged.append(name)
            return

        peak = _rounded(most.max())
        is_unbounded = parameter.type == "Float" and parameter.range[1] is None
        factor = peak if is_unbounded or peak > 1 + _TOLERANCE else 1
        encoding = Encoding(0, factor, parameter.is_srgb, parameter.is_normal)
        must_be_exact = factor > 1 or name == "height"
        if parameter.is_normal:
            must_be_exact = self._least[_ROUGHNESS_OF[name]] < _MIN_MATTE_ROUGHNESS
        elif name == "iridescence_thickness":  # stored as a range and a mix, as in glTF
            encoding = Encoding(_rounded(least[0]), peak)
            self._parameters |= {"iridescence_thickness_min": encoding.low, name: peak}
            name, factor = "iridescence_thickness_mix", 1
        elif name == "emissive":
            self._constants["emissive_strength"], factor = (factor,), 1
        is_16_bit = needs_16_bits(values, sampled.covered, encoding, must_be_exact=must_be_exact)
        self._add_map(name, values, encoding, is_16_bit=is_16_bit, factor=factor)

    def _add_pass(self, names: list[str], *, counts_discarded: bool = False) -> None:
        sampled = self._sampler.sample(names, counts_discarded=counts_discarded)
        for name in names:
            self._add_field(name, sampled)

    def _unfold_constants(self, varying: Collection[str]) -> None:
        """Separate the emissive strength and the anisotropy rotation again, where their fields are constant."""
        constants = self._constants
        if "emissive" not in self._parameters:
            (strength,) = constants["emissive_strength"]
            if "emissive_strength" in varying or strength <= 0:
                strength = 1
            constants["emissive"] = tuple(each / strength for each in constants["emissive"])
            constants["emissive_strength"] = (strength,)
        angle = 0.0
        if "anisotropy_direction" not in self._parameters:
            (written,), (x, y) = constants["anisotropy_rotation"], constants["anisotropy_direction"]
            turn = math.remainder(math.atan2(y - 0.5, x - 0.5) - written, math.tau)
            angle = written if abs(turn) < 1e-3 else written + turn  # a GPU's sines are not exact
        constants["anisotropy_rotation"] = (angle,)
        constants["anisotropy_direction"] = default_fields()["anisotropy_direction"]

    def bake(self, varying: Collection[str], blend_mode: str, *, has_cutouts: bool) -> dict[str, Any]:
        """Return the parameters that differ from the shader's defaults, in the shader's order."""
        defaults = default_fields(self._shader)
        hidden = _hidden_fields(self._constants, varying, blend_mode)
        names = [name for name in defaults if name in varying and name not in {*hidden, *FOLDED_FIELDS}]
        if has_cutouts:
            self._add_pass(["opacity"], counts_discarded=True)
            names = [name for name in names if name != "opacity"]
            # PBR would cut nothing out at a cutoff of 0.
            self._constants["alpha_cutoff"] = (max(*self._constants["alpha_cutoff"], 1 / 255),)
        # Scalars are baked first: they pack best together, and the roughness decides the bit depth of the normal
        # maps.
        for group in group_fields(sorted(names, key=lambda name: len(defaults[name]))):
            self._add_pass(group)
        if "height" in self._parameters and "normal" not in self._parameters:
            # With no normal map, PBR would tilt the normal by the height's slope, which the shader did not.
            normals = np.full((4, 4, 3), self._constants["normal"], np.float32)
            self._add_map("normal", normals, Encoding(is_normal=True), is_16_bit=True)

        self._unfold_constants(varying)
        for name in defaults.keys() - hidden - self._parameters.keys():
            numbers = tuple(map(_rounded, self._constants[name]))
            if not _is_close(numbers, defaults[name]):
                self._parameters[name] = numbers if len(numbers) > 1 else numbers[0]
        order = built_in_shader(self._shader).parameters
        return {name: self._parameters[name] for name in order if name in self._parameters}
