"""The shading models that MaterialX and USD networks end in, each as the nearest PBR surface."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from horsemat._base.floats import round_to_float32
from horsemat._model.shader import built_in_shader

from .notes import Note
from .surface import Surface, from_specular
from .value import Sample, Value, apply, mix

_DEEPEST_PARALLAX = 0.5
_SOLID = 1.0  # the thickness of a closed object, which only its mesh could tell


def uv_set_named(name: object) -> int:
    """Tell which UV set a primvar's name usually stands for."""
    return int(str(name) in ("st1", "st_1", "uv1", "UV1", "UVMap_001", "map2"))


class Unsupported(Exception):
    """A part of a network has no equivalent. The message names that part."""


class Inputs:
    """A shader's inputs. It tracks which are read, so that those that are `given` and then dropped can be reported."""

    def __init__(
        self,
        given: Iterable[str],
        evaluate: Callable[[str], Value],
        default: Callable[[str], Value],
        note: Note,
    ) -> None:
        self._unread = dict.fromkeys(given)
        self._given = set(self._unread)
        self._evaluate = evaluate
        self._default = default
        self.note = note

    def __contains__(self, name: str) -> bool:
        return name in self._given

    def __getitem__(self, name: str) -> Value:
        self._unread.pop(name, None)
        try:
            return self._evaluate(name) if name in self else self._default(name)
        except Unsupported as what:
            self.note(
                "dropped-feature",
                f"{name} comes from {what}, and is left at its default",
                "bake it to a texture",
            )
            return self._default(name)

    def copy(self, surface: Surface, **names: str) -> None:
        """Set a surface's parameters from inputs, given as parameter=input."""
        surface.set_all(**{parameter: self[name] for parameter, name in names.items()})

    def is_on(self, switch: str, *prefixes: str) -> bool:
        """Tell whether a layer's weight is other than zero. The inputs of a layer that is off count as read."""
        if self[switch].equals(0):
            self._unread = {name: None for name in self._unread if not name.startswith(prefixes or switch)}
        return not self[switch].equals(0)

    def dropped(self) -> list[str]:
        """List the inputs that were never read, and differ from their defaults."""

        def matters(name: str) -> bool:
            try:
                return not self._evaluate(name).equals(*self._default(name).numbers)
            except Unsupported:
                return True

        return list(filter(matters, self._unread))


def _grey(color: Value) -> Value:
    """Average a colour. The channels of an image are taken to be equal, as they are in an opacity map."""
    return color[0] if color.samples else color.total() / len(color)


def _add_subsurface(surface: Surface, inputs: Inputs, weight: Value, reach: Value) -> None:
    surface.set_all(subsurface=weight, albedo=mix(surface["albedo"], inputs["subsurface_color"], weight))
    if not reach.samples and max(reach.numbers) > 0:
        surface["subsurface_color"] = reach / max(reach.numbers)
    inputs.note("approximated", "subsurface scattering becomes wrapped light")


def _add_transmission(surface: Surface, inputs: Inputs, weight: Value, is_thin: Value) -> None:
    tint, depth = inputs["transmission_color"], inputs["transmission_depth"]
    surface.set_all(transmission=weight, thickness=(1 - is_thin) * _SOLID)
    if not depth.equals(0):
        surface.set_all(attenuation_color=tint, attenuation_distance=depth)
    surface["albedo"] = mix(
        surface["albedo"], tint if depth.equals(0) else 1, weight * (1 - surface["metallic"])
    )


def _add_coat(surface: Surface, inputs: Inputs, weight: Value, normal: str) -> None:
    surface.set_all(clearcoat=weight, albedo=surface["albedo"] * mix(1, inputs["coat_color"], weight))
    inputs.copy(surface, clearcoat_roughness="coat_roughness", clearcoat_normal=normal)


def _add_anisotropy(surface: Surface, along: Value, across: Value) -> None:
    """Set anisotropy from two GGX alphas. PBR's roughness is the one across, and its anisotropy raises the other."""
    surface["anisotropy"] = apply(np.sqrt, ((along - across) / (1 - across).clamped(1e-6)).clamped())
    surface["roughness"] = apply(np.sqrt, across)


def _standard_surface(inputs: Inputs) -> Surface:
    surface = Surface()
    surface.set_all(albedo=inputs["base_color"] * inputs["base"], opacity=_grey(inputs["opacity"]))
    inputs.copy(
        surface, metallic="metalness", roughness="specular_roughness", normal="normal", ior="specular_IOR"
    )
    inputs.copy(surface, specular="specular", specular_color="specular_color")
    if inputs.is_on("specular_anisotropy", "specular_rotation"):
        alpha = surface["roughness"] * surface["roughness"]
        aspect = apply(np.sqrt, 1 - inputs["specular_anisotropy"].clamped(0, 0.98))
        _add_anisotropy(surface, (alpha / aspect).clamped(), alpha * aspect)
        surface["anisotropy_rotation"] = inputs["specular_rotation"] * (-2 * math.pi)  # it turns clockwise
    if inputs.is_on("subsurface"):
        _add_subsurface(surface, inputs, inputs["subsurface"], inputs["subsurface_radius"])
    if inputs.is_on("transmission"):
        _add_transmission(surface, inputs, inputs["transmission"], inputs["thin_walled"])
    if inputs.is_on("sheen"):
        surface.set_all(
            sheen_color=inputs["sheen_color"] * inputs["sheen"], sheen_roughness=inputs["sheen_roughness"]
        )
    if inputs.is_on("coat"):
        _add_coat(surface, inputs, inputs["coat"], "coat_normal")
    if inputs.is_on("thin_film_thickness", "thin_film"):
        surface["iridescence"] = 1
        inputs.copy(surface, iridescence_thickness="thin_film_thickness", iridescence_ior="thin_film_IOR")
    if inputs.is_on("emission"):
        inputs.copy(surface, emissive="emission_color", emissive_strength="emission")
    surface.blend_if_transparent()
    return surface


def _open_pbr_surface(inputs: Inputs) -> Surface:
    surface, weight = Surface(), inputs["specular_weight"]
    surface.set_all(albedo=inputs["base_color"] * inputs["base_weight"], specular=weight.clamped())
    inputs.copy(surface, metallic="base_metalness", roughness="specular_roughness", ior="specular_ior")
    inputs.copy(
        surface, specular_color="specular_color", normal="geometry_normal", opacity="geometry_opacity"
    )
    if inputs.is_on("specular_roughness_anisotropy"):
        ratio = 1 - inputs["specular_roughness_anisotropy"]
        along = surface["roughness"] * surface["roughness"] / apply(np.sqrt, (ratio * ratio + 1) / 2)
        _add_anisotropy(surface, along.clamped(), along * ratio)
    if inputs.is_on("subsurface_weight", "subsurface"):
        _add_subsurface(surface, inputs, inputs["subsurface_weight"], inputs["subsurface_radius_scale"])
    if inputs.is_on("transmission_weight", "transmission"):
        _add_transmission(surface, inputs, inputs["transmission_weight"], inputs["geometry_thin_walled"])
    if inputs.is_on("fuzz_weight", "fuzz"):
        surface.set_all(
            sheen_color=inputs["fuzz_color"] * inputs["fuzz_weight"], sheen_roughness=inputs["fuzz_roughness"]
        )
    if inputs.is_on("coat_weight", "coat", "geometry_coat"):
        _add_coat(surface, inputs, inputs["coat_weight"], "geometry_coat_normal")
    if inputs.is_on("thin_film_weight", "thin_film"):
        inputs.copy(surface, iridescence="thin_film_weight", iridescence_ior="thin_film_ior")
        surface["iridescence_thickness"] = inputs["thin_film_thickness"] * 1000
    if inputs.is_on("emission_luminance", "emission"):
        surface.set_all(
            emissive=inputs["emission_color"], emissive_strength=inputs["emission_luminance"] / 1000
        )
        inputs.note("approximated", "1000 nits of emission become a strength of 1")
    surface.blend_if_transparent()
    return surface


_NAMED_ALIKE = """
    metallic roughness normal ior specular specular_color emissive emissive_strength clearcoat clearcoat_roughness
    clearcoat_normal sheen_color sheen_roughness transmission thickness attenuation_color attenuation_distance
    anisotropy_rotation iridescence iridescence_ior iridescence_thickness
"""

GLTF_PBR_INPUTS = {
    "albedo": "base_color",
    "ao": "occlusion",
    "anisotropy": "anisotropy_strength",
    **{name: name for name in _NAMED_ALIKE.split()},
}
"""The inputs of gltf_pbr, by PBR's names for them."""

ALPHA_MODES = ("opaque", "mask", "alpha")


def _gltf_pbr(inputs: Inputs) -> Surface:
    surface = Surface()
    alpha, cutoff = inputs["alpha"], inputs["alpha_cutoff"]
    inputs.copy(surface, **GLTF_PBR_INPUTS)
    for code, mode in enumerate(ALPHA_MODES):
        if code and inputs["alpha_mode"].equals(code):
            surface.states["blend_mode"] = mode
            surface.set_all(opacity=alpha, alpha_cutoff=cutoff if mode == "mask" else 0.5)
    return surface


def _disney_principled(inputs: Inputs) -> Surface:
    surface = Surface()
    inputs.copy(surface, albedo="baseColor", metallic="metallic", roughness="roughness", ior="ior")
    inputs.copy(surface, anisotropy="anisotropic", transmission="specTrans", subsurface="subsurface")
    surface.set_all(specular=(inputs["specular"] * 2).clamped(), thickness=_SOLID, sheen_roughness=0.5)
    surface["sheen_color"] = mix(1, surface["albedo"], inputs["sheenTint"]) * inputs["sheen"]
    surface.set_all(clearcoat=inputs["clearcoat"], clearcoat_roughness=(1 - inputs["clearcoatGloss"]) * 0.3)
    return surface


def _surface_unlit(inputs: Inputs) -> Surface:
    surface = Surface(built_in_shader("Unlit"))
    surface.set_all(albedo=inputs["emission_color"] * inputs["emission"], opacity=inputs["opacity"])
    surface.blend_if_transparent()
    return surface


PREVIEW_INPUTS = {
    "albedo": "diffuseColor",
    "emissive": "emissiveColor",
    "metallic": "metallic",
    "roughness": "roughness",
    "clearcoat": "clearcoat",
    "clearcoat_roughness": "clearcoatRoughness",
    "ior": "ior",
    "normal": "normal",
    "ao": "occlusion",
    "opacity": "opacity",
}


def _usd_preview_surface(inputs: Inputs) -> Surface:
    surface = Surface()
    inputs.copy(surface, **PREVIEW_INPUTS)
    if inputs.is_on("useSpecularWorkflow", "specularColor"):
        albedo, metallic = from_specular(surface["albedo"], inputs["specularColor"])
        surface.set_all(albedo=albedo, metallic=metallic)
        inputs.note("approximated", "the specular workflow becomes the metallic one")
    if inputs.is_on("opacityThreshold") and "opacity" in surface.values:
        surface["alpha_cutoff"], surface.states["blend_mode"] = inputs["opacityThreshold"], "mask"
    surface.blend_if_transparent()
    add_displacement(surface, inputs["displacement"], inputs.note)
    return surface


def add_displacement(surface: Surface, distance: Value, note: Note) -> None:
    """Turn a displacement that is one plain map into parallax."""
    sample = distance.channels[0]
    if isinstance(sample, Sample) and len(distance) == 1 and surface.kind == "PBR":
        surface["height"] = (distance - min(sample.bias, sample.bias + sample.scale)) / abs(sample.scale)
        if abs(sample.scale) <= _DEEPEST_PARALLAX:  # else it is in the mesh's units, which UVs do not share
            surface["height_scale"] = round_to_float32(abs(sample.scale))
        note(
            "approximated",
            f"displacement by {abs(sample.scale):g} becomes parallax by {surface['height_scale']}",
        )
    elif not distance.equals(0):
        note("dropped-feature", "displacement that is not one plain map is left out")


_MODELS: dict[str, Callable[[Inputs], Surface]] = {
    "standard_surface": _standard_surface,
    "open_pbr_surface": _open_pbr_surface,
    "gltf_pbr": _gltf_pbr,
    "disney_principled": _disney_principled,
    "surface_unlit": _surface_unlit,
    "UsdPreviewSurface": _usd_preview_surface,
}


def surface_for_model(model: Any, inputs: Inputs) -> Surface:
    """Make the PBR or Unlit surface that is nearest to a shading model's, and report what is left out."""
    if model not in _MODELS:
        inputs.note(
            "dropped-feature", f"the shading model {model} has no equivalent, and gets the default values"
        )
        return Surface()
    surface = _MODELS[model](inputs)
    if surface.kind == "PBR":
        surface.drop_disabled_layers()
    if dropped := inputs.dropped():
        inputs.note("dropped-feature", f"{surface.kind} has no place for {', '.join(dropped)}")
    return surface
