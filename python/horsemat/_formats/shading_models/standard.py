"""Autodesk Standard Surface, as MaterialX's graph of standard_surface defines it."""

from __future__ import annotations

import math

import numpy as np

from horsemat._formats.surface import Surface
from horsemat._formats.value import Value, apply, mix

from . import layers
from .inputs import Inputs

_LUMINANCE = Value(0.2722287, 0.6740818, 0.0536895)  # the default weights of MaterialX's luminance node


def _under_coat(color: Value, inputs: Inputs) -> Value:
    """Saturate and darken a diffuse colour by coat_affect_color."""
    if inputs["coat"].equals(0) or inputs["coat_affect_color"].equals(0):
        return color
    exponent = inputs["coat"].clamped() * inputs["coat_affect_color"] + 1
    return apply(np.power, apply(np.maximum, color, 0), exponent)


def _add_base(surface: Surface, inputs: Inputs) -> None:
    inputs.copy(surface, metallic="metalness", normal="normal")
    color = inputs["base_color"]
    if (diffuse := _under_coat(color, inputs)) != color:
        color = mix(diffuse, color, surface["metallic"])
    surface["albedo"] = color * inputs["base"]
    if inputs.is_enabled("subsurface"):
        scattered = _under_coat(inputs["subsurface_color"], inputs)
        if inputs["thin_walled"].equals(1):
            surface.set_all(diffuse_transmission=inputs["subsurface"], diffuse_transmission_color=scattered)
            inputs.ignore("subsurface")
        else:
            layers.add_subsurface(surface, inputs, inputs["subsurface"], scattered, "subsurface_radius")
    if inputs.is_enabled("transmission"):
        layers.add_transmission(surface, inputs, inputs["transmission"], inputs["thin_walled"])
        layers.add_dispersion(surface, inputs["transmission_dispersion"])


def _add_specular(surface: Surface, inputs: Inputs) -> None:
    inputs.copy(surface, roughness="specular_roughness", ior="specular_IOR", specular_color="specular_color")
    surface["specular"] = inputs["specular"]
    layers.report_edge_tint(surface, inputs)
    if inputs.is_enabled("coat"):
        share = inputs["coat_affect_roughness"] * inputs["coat"] * inputs["coat_roughness"]
        surface["roughness"] = mix(surface["roughness"], 1, share)
    if inputs.is_enabled("specular_anisotropy", "specular_rotation"):
        layers.stretch_roughness(surface, inputs["specular_anisotropy"])
        surface["anisotropy_rotation"] = inputs["specular_rotation"] * (
            -2 * math.pi
        )  # it is in clockwise turns
    if inputs.is_enabled("thin_film_thickness", "thin_film"):
        surface["iridescence"] = 1
        inputs.copy(surface, iridescence_thickness="thin_film_thickness", iridescence_ior="thin_film_IOR")


def standard_surface(inputs: Inputs) -> Surface:
    surface = Surface()
    _add_base(surface, inputs)
    _add_specular(surface, inputs)
    if inputs.is_enabled("sheen"):
        layers.add_sheen(surface, inputs["sheen_color"] * inputs["sheen"], inputs["sheen_roughness"])
    if inputs.is_enabled("emission"):
        inputs.copy(surface, emissive="emission_color", emissive_strength="emission")
    if inputs.is_enabled("coat"):
        layers.add_coat(surface, inputs, inputs["coat"], "coat_normal")
    surface["opacity"] = layers.grey(inputs["opacity"], _LUMINANCE)
    surface.blend_if_transparent()
    return surface
