"""Converting the common stacks of MaterialX's BSDF nodes to the nearest PBR surface.

From the top down, PBR has a coat, a sheen, one glossy layer or a metal, and then diffuse or transmitted light.
Lobes that are mixed in the same layer are averaged by their weights.
"""

from __future__ import annotations

import functools
import operator
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from horsemat._formats.notes import Note
from horsemat._formats.surface import Surface
from horsemat._formats.value import Value, apply

from . import layers
from .inputs import Inputs

_DIFFUSE_LOBES = ("oren_nayar_diffuse_bsdf", "burley_diffuse_bsdf", "subsurface_bsdf", "translucent_bsdf")
LOBES = (*_DIFFUSE_LOBES, "dielectric_bsdf", "conductor_bsdf", "generalized_schlick_bsdf", "sheen_bsdf")
_EPSILON = 1e-6


class UnmappedStack(Exception):
    """PBR cannot represent this stack of lobes. The message says why."""


@dataclass(frozen=True, eq=False)
class Lobe:
    """One BSDF node, with the weight that the mix and multiply nodes above it give it."""

    kind: str
    weight: Value
    inputs: Inputs
    scatter_mode: str = "R"
    covers: tuple[Lobe, ...] = ()
    """The lobes that this one is layered over."""

    @property
    def is_metal(self) -> bool:
        is_schlick = self.kind == "generalized_schlick_bsdf"
        return self.kind == "conductor_bsdf" or (is_schlick and self.scatter_mode == "R" and not self.covers)

    @property
    def is_glossy(self) -> bool:
        """Whether the lobe is a dielectric's specular reflection."""
        return (
            self.kind not in (*_DIFFUSE_LOBES, "sheen_bsdf")
            and not self.is_metal
            and "R" in self.scatter_mode
        )

    @property
    def color(self) -> Value:
        """A metal's reflectance at normal incidence, or any other lobe's colour or tint."""
        if self.kind == "conductor_bsdf":
            ior, extinction = self.inputs["ior"], self.inputs["extinction"]
            absorbed = extinction * extinction
            denominator = ((ior + 1) * (ior + 1) + absorbed).clamped(_EPSILON, 1e30)
            return ((ior - 1) * (ior - 1) + absorbed) / denominator
        name = {"dielectric_bsdf": "tint", "generalized_schlick_bsdf": "color0"}.get(self.kind, "color")
        return self.inputs[name]


def _total(values: Sequence[Value]) -> Value:
    return functools.reduce(operator.add, values, Value(0))


def _total_weight(lobes: Sequence[Lobe]) -> Value:
    return _total([layers.grey(each.weight) for each in lobes])


def _mean(lobes: Sequence[Lobe], values: Sequence[Value]) -> Value:
    if len(set(values)) == 1:
        return values[0]
    weighted = [layers.grey(lobe.weight) * value for lobe, value in zip(lobes, values, strict=True)]
    return _total(weighted) / _total_weight(lobes).clamped(_EPSILON, 1e30)


def _mean_input(lobes: Sequence[Lobe], name: str) -> Value:
    return _mean(lobes, [each.inputs[name] for each in lobes])


def _add_glossy(surface: Surface, glossy: Sequence[Lobe], non_metal: Value) -> None:
    surface["specular"] = (_total_weight(glossy) / non_metal).clamped()
    if all(each.kind == "dielectric_bsdf" for each in glossy):
        surface.set_all(
            ior=_mean_input(glossy, "ior"), specular_color=_mean(glossy, [each.color for each in glossy])
        )
        return
    reflectances = [
        each.color * layers.reflectance(each.inputs["ior"]) if each.kind == "dielectric_bsdf" else each.color
        for each in glossy
    ]
    surface["specular_color"] = _mean(glossy, reflectances) / layers.reflectance(surface["ior"])


def _add_microfacets(surface: Surface, lobes: Sequence[Lobe]) -> None:
    """Set the base layer's roughness, anisotropy and thin film from its microfacet lobes."""
    along, across = _mean_input(lobes, "roughness").resized(2).clamped()
    surface["roughness"] = apply(np.sqrt, across)
    if along != across:
        layers.add_anisotropy(surface, along, across)
    filmed = [each for each in lobes if "thinfilm_thickness" in each.inputs]
    if filmed := [each for each in filmed if each.inputs.is_enabled("thinfilm_thickness", "thinfilm")]:
        surface["iridescence"] = 1
        filmed[0].inputs.copy(
            surface, iridescence_thickness="thinfilm_thickness", iridescence_ior="thinfilm_ior"
        )


def _add_translucent(surface: Surface, lobes: Sequence[Lobe], non_metal: Value) -> None:
    """Add diffuse transmission.

    PBR subtracts its weight from the diffuse reflection. The other lobes' weights have done so already, so the
    albedo is scaled back up.
    """
    share = _total_weight(lobes).clamped()
    diffuse = (non_metal * (1 - surface["transmission"])).clamped(_EPSILON)
    surface.set_all(
        albedo=(surface["albedo"] / (1 - share).clamped(_EPSILON)).clamped(),
        diffuse_transmission=(share / diffuse).clamped(),
        diffuse_transmission_color=_total([each.weight * each.color for each in lobes])
        / share.clamped(_EPSILON),
    )


def _add_base(surface: Surface, lobes: Sequence[Lobe]) -> None:
    metals = [each for each in lobes if each.is_metal]
    diffuse_lobes = [each for each in lobes if each.kind in _DIFFUSE_LOBES]
    clear = [each for each in lobes if "T" in each.scatter_mode]
    glossy = [each for each in lobes if each.is_glossy]
    tints = [each.color if each.kind == "dielectric_bsdf" else Value(1) for each in clear]
    translucent = [each for each in diffuse_lobes if each.kind == "translucent_bsdf"]
    opaque = [each for each in (*metals, *diffuse_lobes) if each not in translucent]
    colors = [*(each.color for each in opaque), *tints]
    surface["albedo"] = _total(
        [each.weight * color for each, color in zip((*opaque, *clear), colors, strict=True)]
    )
    is_all_metal = metals and not (diffuse_lobes or clear or glossy)
    surface["metallic"] = 1 if is_all_metal else _total_weight(metals).clamped()
    non_metal = (1 - surface["metallic"]).clamped(_EPSILON)
    if glossy:
        _add_glossy(surface, glossy, non_metal)
    elif not is_all_metal:
        surface.set_all(specular=0, roughness=1)
    if microfacet := list(dict.fromkeys([*metals, *glossy, *clear])):
        _add_microfacets(surface, microfacet)
    if clear:
        surface.set_all(
            transmission=(_total_weight(clear) / non_metal).clamped(), thickness=layers.SOLID_THICKNESS
        )
        if clear[0].kind == "dielectric_bsdf" and not glossy:
            surface["ior"] = clear[0].inputs["ior"]
    if translucent:
        _add_translucent(surface, translucent, non_metal)
    for each in diffuse_lobes:
        if each.kind == "subsurface_bsdf":
            weight = (_total_weight([each]) / non_metal).clamped()
            layers.add_subsurface(surface, each.inputs, weight, surface["albedo"], "radius")
    if with_normals := [
        each for each in (*microfacet, *diffuse_lobes) if not each.inputs.is_default("normal")
    ]:
        surface["normal"] = _mean_input(with_normals, "normal")


def _is_coat(lobe: Lobe) -> bool:
    """Tell whether a lobe is a clear coat: a glossy layer over another glossy layer, or over nothing but metal."""
    if not lobe.is_glossy:
        return False
    covers_diffuse = any(each.kind in _DIFFUSE_LOBES for each in lobe.covers)
    return any(each.is_glossy or (each.is_metal and not covers_diffuse) for each in lobe.covers)


def surface_from_lobes(lobes: Sequence[Lobe], note: Note) -> Surface:
    """Convert a stack of lobes to a PBR surface, or raise UnmappedStack."""
    surface = Surface()
    coats = list(filter(_is_coat, lobes))
    sheens = [each for each in lobes if each.kind == "sheen_bsdf"]
    if any(_is_coat(under) for each in coats for under in each.covers):
        raise UnmappedStack("it has more than two glossy layers")
    _add_base(surface, [each for each in lobes if each not in coats and each not in sheens])
    if coats:
        if any(each.kind == "dielectric_bsdf" and not each.inputs["ior"].equals(1.5) for each in coats):
            note("approximated", "the coat's reflection uses an ior of 1.5")
        surface.set_all(
            clearcoat=_total_weight(coats).clamped(),
            clearcoat_roughness=apply(np.sqrt, _mean_input(coats, "roughness")[0].clamped()),
            clearcoat_normal=_mean_input(coats, "normal"),
        )
    if sheens:
        color = _total([each.weight * each.color for each in sheens])
        layers.add_sheen(surface, color, _mean_input(sheens, "roughness"))
    for each in lobes:
        each.inputs.ignore("scatter_mode", "distribution", "mode", "energy_compensation")
        if dropped := each.inputs.dropped():
            note("dropped-feature", f"PBR has no place for {', '.join(dropped)} of {each.kind}")
    return surface
