"""OpenPBR, as MaterialX's graph of open_pbr_surface defines it."""

from __future__ import annotations

import numpy as np

from horsemat._formats.surface import Surface
from horsemat._formats.value import Formula, Value, apply, mix

from . import layers
from .inputs import Inputs

FUZZ_EXPONENT = 2.5
"""Sheen's alpha is fuzz_roughness to this power, as in MaterialX's translation to standard_surface."""

OBJECT_DIAMETER = 2
"""The assumed size of the object. OpenPBR's subsurface_radius is a length, and PBR's is a fraction of this."""


def _add_subsurface(surface: Surface, inputs: Inputs) -> None:
    weight, color = inputs["subsurface_weight"], inputs["subsurface_color"]
    surface["subsurface"] = weight
    if color != surface["albedo"]:
        surface["albedo"] = mix(surface["albedo"], color, weight * (1 - surface["metallic"]))
    inputs.note("approximated", "subsurface scattering is approximated by diffusion over a sphere")
    surface["subsurface_color"] = inputs["subsurface_radius_scale"].clamped()
    surface["subsurface_radius"] = (inputs["subsurface_radius"] / OBJECT_DIAMETER).clamped()


def _add_thin_subsurface(surface: Surface, inputs: Inputs) -> None:
    """Add a thin wall's subsurface, which transmits (1 + anisotropy) / 2 of the light and reflects the rest."""
    weight, color = inputs["subsurface_weight"], inputs["subsurface_color"]
    through = weight * ((inputs["subsurface_scatter_anisotropy"] + 1) / 2).clamped()
    surface.set_all(diffuse_transmission=through, diffuse_transmission_color=color)
    if through != weight and color != surface["albedo"]:
        back = (weight - through) / (1 - through).clamped(1e-6)
        surface["albedo"] = mix(surface["albedo"], color, back * (1 - surface["metallic"]))
    inputs.ignore("subsurface_radius")


def _add_transmission(surface: Surface, inputs: Inputs) -> None:
    base, weight = surface["albedo"], inputs["transmission_weight"]
    layers.add_transmission(surface, inputs, weight, inputs["geometry_thin_walled"])
    if inputs.is_enabled("transmission_dispersion_scale", "transmission_dispersion"):
        scale = inputs["transmission_dispersion_scale"]
        layers.add_dispersion(surface, inputs["transmission_dispersion_abbe_number"], scale)
    share, depth = weight * (1 - surface["metallic"]), inputs["transmission_depth"]
    if not depth.equals(0) and not share.equals(1):
        # PBR's albedo tints both diffuse and transmitted light. So the albedo stays near the base colour, and the
        # volume absorbs only what the albedo does not.
        through = apply(
            np.power, inputs["transmission_color"], Value(layers.SOLID_THICKNESS) / depth.clamped(1e-6, 1e30)
        )
        surface["albedo"] = mix(base, apply(np.maximum, base, through), share)
        rest = (through / surface["albedo"].clamped(1e-6)).clamped()
        surface.set_all(attenuation_color=rest, attenuation_distance=layers.SOLID_THICKNESS)


def _add_base(surface: Surface, inputs: Inputs) -> None:
    inputs.copy(surface, metallic="base_metalness", normal="geometry_normal")
    surface["albedo"] = inputs["base_color"] * inputs["base_weight"]
    if not inputs.is_default("specular_weight"):  # it also scales a metal's whole reflection
        surface["albedo"] = (
            surface["albedo"] * mix(1, inputs["specular_weight"], surface["metallic"])
        ).clamped()
    if inputs.is_enabled("subsurface_weight", "subsurface"):
        # The exporter writes thin glass with subsurface as a thin wall with a radius. Read that back as subsurface.
        has_radius = "subsurface_radius_scale" in inputs
        is_glass_with_radius = has_radius and not inputs["transmission_weight"].equals(0)
        if inputs["geometry_thin_walled"].equals(1) and not is_glass_with_radius:
            _add_thin_subsurface(surface, inputs)
        else:
            _add_subsurface(surface, inputs)
    if inputs.is_enabled("transmission_weight", "transmission"):
        _add_transmission(surface, inputs)


def _darkening(inputs: Inputs) -> Value:
    """Return the fraction of the base's light that survives internal reflections under the coat."""
    ior, color = inputs["coat_ior"], inputs["base_color"]
    trapped = 1 - (1 - layers.reflectance(ior)) / (ior * ior)
    dielectric = mix(color, inputs["subsurface_color"], inputs["subsurface_weight"])
    base = mix(dielectric, color * inputs["specular_weight"], inputs["base_metalness"])
    left = (1 - trapped) / (1 - base.clamped() * trapped)
    return mix(1, left, inputs["coat_weight"] * inputs["coat_darkening"])


def _add_coat(surface: Surface, inputs: Inputs) -> None:
    """Add the coat, which also darkens and roughens the base, and weakens its reflection."""
    weight, ior = inputs["coat_weight"], surface["ior"]
    surface["albedo"] *= _darkening(inputs)
    if not inputs["coat_roughness"].equals(0):
        summed = apply(np.power, surface["roughness"], 4) + apply(np.power, inputs["coat_roughness"], 4) * 2
        rougher = apply(np.power, apply(np.minimum, summed, 1), 0.25)
        surface["roughness"] = mix(surface["roughness"], rougher, weight)
    relative = apply(np.maximum, ior / inputs["coat_ior"], inputs["coat_ior"] / ior)
    surface["ior"] = mix(ior, relative, weight)  # the graph's eta_s, which both reflects and refracts
    if not inputs.is_default("coat_ior") and not inputs["coat_ior"].equals(1.5):
        inputs.note(
            "approximated", "coat_ior affects the base, but the coat's own reflection uses an ior of 1.5"
        )
    layers.add_coat(surface, inputs, weight, "geometry_coat_normal")


def _set_opacity(surface: Surface, opacity: Value) -> None:
    """Set the opacity. A threshold test on a map becomes the mask blend mode."""
    match opacity.channels[0]:
        case Formula(function=np.where, operands=(Formula(function=np.greater_equal) as test, 1.0, 0.0)):
            surface.set_all(opacity=Value(test.operands[0]), alpha_cutoff=Value(test.operands[1]))
            surface.states["blend_mode"] = "mask"
        case _:
            surface["opacity"] = opacity
            surface.blend_if_transparent()


def open_pbr_surface(inputs: Inputs) -> Surface:
    surface = Surface()
    _add_base(surface, inputs)
    inputs.copy(surface, roughness="specular_roughness", ior="specular_ior", specular_color="specular_color")
    layers.scale_specular(surface, inputs["specular_weight"])
    layers.report_edge_tint(surface, inputs)
    if inputs.is_enabled("emission_luminance", "emission"):
        layers.add_luminance(surface, inputs, inputs["emission_color"], inputs["emission_luminance"])
    if inputs.is_enabled("coat_weight", "coat", "geometry_coat"):
        _add_coat(surface, inputs)
    if inputs.is_enabled("specular_roughness_anisotropy"):
        ratio = 1 - inputs["specular_roughness_anisotropy"]
        along = surface["roughness"] * surface["roughness"] / apply(np.sqrt, (ratio * ratio + 1) / 2)
        layers.add_anisotropy(surface, along.clamped(), along * ratio)
        x, y, _ = inputs["geometry_tangent"].resized(3)
        if not Value(x, y).is_constant:
            surface["anisotropy_direction"] = Value(x, y) * 0.5 + 0.5
        else:
            surface["anisotropy_rotation"] = apply(np.arctan2, y, x)
    if inputs.is_enabled("fuzz_weight", "fuzz"):
        alpha = apply(np.power, inputs["fuzz_roughness"], FUZZ_EXPONENT)
        layers.add_sheen(surface, inputs["fuzz_color"] * inputs["fuzz_weight"], alpha)
    if inputs.is_enabled("thin_film_weight", "thin_film"):
        inputs.copy(surface, iridescence="thin_film_weight", iridescence_ior="thin_film_ior")
        surface["iridescence_thickness"] = inputs["thin_film_thickness"] * 1000
    _set_opacity(surface, inputs["geometry_opacity"])
    return surface
