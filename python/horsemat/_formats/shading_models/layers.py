"""The layers and the arithmetic that several shading models share."""

from __future__ import annotations

import functools
from dataclasses import replace

import numpy as np

from horsemat._formats.surface import Surface
from horsemat._formats.value import Channel, Sample, Value, apply, mix

from .inputs import Inputs

SOLID = 1.0
"""The thickness of a closed object, which only its mesh could tell."""

ABBE_NUMBER = 20
"""The Abbe number of a dispersion of 1. The two are inversely proportional."""

AVERAGE = Value(1, 1, 1) / 3

NITS = 1000
"""The luminance that becomes an emissive strength of 1."""


def _from_red(channel: Channel) -> Channel:
    """Read a grey image's green or blue from its red. A missing image is taken to be grey."""
    if not isinstance(channel, Sample) or channel.channel in (0, 3):
        return channel
    if not channel.image.is_missing:
        pixels = channel.image.pixels()
        if pixels.shape[2] >= 3 and not np.array_equal(pixels[..., 0], pixels[..., channel.channel]):
            return channel
    return replace(channel, channel=0)


def grey(color: Value, weights: Value = AVERAGE) -> Value:
    """Take a weighted mean of a colour's channels. That of a grey image stays one plain channel."""
    color = Value(*map(_from_red, color.resized(3).channels))
    return color[0] if len(set(color.channels)) == 1 else (color * weights).total()


def maximum(*values: Value) -> Value:
    return functools.reduce(functools.partial(apply, np.maximum), values)


def reflectance(ior: Value) -> Value:
    """Return the share of light that a dielectric reflects head-on."""
    contrast = (ior - 1) / (ior + 1)
    return contrast * contrast


def scale_specular(surface: Surface, factor: Value) -> None:
    """Scale what a non-metal reflects head-on. PBR's specular ends at 1, so its colour takes the rest."""
    surface["specular"] = factor.clamped()
    if surface["specular"] != factor:
        surface["specular_color"] *= apply(np.maximum, factor, 1)


def set_specular_level(surface: Surface, level: Value) -> None:
    """Make a non-metal reflect 8% of `level` head-on, whatever its index of refraction."""
    scale_specular(surface, level * (Value(0.08) / reflectance(surface["ior"]).clamped(1e-6)).clamped(0, 1e3))


def report_edge_tint(surface: Surface, inputs: Inputs) -> None:
    if not surface["metallic"].equals(0) and not inputs.is_default("specular_color"):
        inputs.note("approximated", "specular_color does not tint the edges of metal")


def add_subsurface(surface: Surface, inputs: Inputs, weight: Value, color: Value, radius: str) -> None:
    """Add scattering under a non-metal's surface. `radius` names the input that says how far each colour goes."""
    surface["subsurface"] = weight
    if color != surface["albedo"]:
        surface["albedo"] = mix(surface["albedo"], color, weight * (1 - surface["metallic"]))
    reach = inputs[radius]
    is_usable = not reach.samples and not reach.clamped().equals(0)
    if is_usable:
        surface["subsurface_color"] = reach / maximum(*reach.resized(3)).clamped(1e-20, 1e30)
    kept = "only the hue" if is_usable else "nothing"
    inputs.note(
        "approximated", f"subsurface scattering becomes diffusion over a ball, with {kept} of {radius}"
    )


def add_transmission(surface: Surface, inputs: Inputs, weight: Value, is_thin: Value) -> None:
    tint, depth = inputs["transmission_color"], inputs["transmission_depth"]
    surface.set_all(transmission=weight, thickness=(1 - is_thin) * SOLID)
    if not depth.equals(0):
        surface.set_all(attenuation_color=tint, attenuation_distance=depth)
    surface["albedo"] = mix(
        surface["albedo"], tint if depth.equals(0) else 1, weight * (1 - surface["metallic"])
    )


def add_dispersion(surface: Surface, abbe_number: Value, scale: Value | float = 1) -> None:
    """An Abbe number of 0 stands for no dispersion."""
    is_on = apply(np.sign, abbe_number.clamped())
    surface["dispersion"] = is_on * scale * ABBE_NUMBER / abbe_number.clamped(1e-6, 1e30)


def add_coat(surface: Surface, inputs: Inputs, weight: Value, normal: str) -> None:
    """Add a coat, which tints the albedo and the emission that the surface already has."""
    color = inputs["coat_color"]
    if not color.equals(1):
        tint = mix(1, color, weight)
        surface.set_all(albedo=surface["albedo"] * tint, emissive=surface["emissive"] * tint)
    surface["clearcoat"] = weight
    inputs.copy(surface, clearcoat_roughness="coat_roughness", clearcoat_normal=normal)


def add_sheen(surface: Surface, color: Value, alpha: Value) -> None:
    """Add MaterialX's sheen, whose roughness is the lobe's alpha, where PBR's is the root of that."""
    surface.set_all(sheen_color=color, sheen_roughness=apply(np.sqrt, alpha.clamped()))


def add_luminance(surface: Surface, inputs: Inputs, color: Value, nits: Value) -> None:
    surface.set_all(emissive=color, emissive_strength=nits / NITS)
    inputs.note("approximated", f"{NITS} nits of emission become a strength of 1")


def add_anisotropy(surface: Surface, along: Value, across: Value) -> None:
    """Set anisotropy from two GGX alphas. PBR's roughness is the one across, and its anisotropy raises the other."""
    surface["anisotropy"] = apply(np.sqrt, ((along - across) / (1 - across).clamped(1e-6)).clamped())
    surface["roughness"] = apply(np.sqrt, across)


def stretched_alphas(roughness: Value, anisotropy: Value) -> Value:
    """Return the GGX alphas along and across, as MaterialX's roughness_anisotropy node does."""
    alpha = roughness * roughness
    aspect = apply(np.sqrt, 1 - anisotropy.clamped(0, 0.98))
    return Value((alpha / aspect).clamped(), alpha * aspect)


def stretch_roughness(surface: Surface, anisotropy: Value) -> None:
    add_anisotropy(surface, *stretched_alphas(surface["roughness"], anisotropy))
