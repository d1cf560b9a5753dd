"""The layers and the arithmetic that several shading models share."""

from __future__ import annotations

import functools
from dataclasses import replace

import numpy as np

from horsemat._formats.surface import Surface
from horsemat._formats.value import Channel, Sample, Value, apply, mix

from .inputs import Inputs

SOLID_THICKNESS = 1.0
"""The thickness that is assumed for a closed object, since the true one depends on its mesh."""

ABBE_NUMBER = 20
"""The Abbe number of a dispersion of 1. The two are inversely proportional."""

AVERAGE = Value(1, 1, 1) / 3

NITS = 1000
"""The luminance that becomes an emissive strength of 1."""


def _from_red(channel: Channel) -> Channel:
    """Replace the green or blue channel of a grey image with its red one. A missing image is assumed to be grey."""
    if not isinstance(channel, Sample) or channel.channel in (0, 3):
        return channel
    if not channel.image.is_missing:
        pixels = channel.image.pixels()
        if pixels.shape[2] >= 3 and not np.array_equal(pixels[..., 0], pixels[..., channel.channel]):
            return channel
    return replace(channel, channel=0)


def grey(color: Value, weights: Value = AVERAGE) -> Value:
    """Return a weighted mean of a colour's channels. For a grey image, the result is still one plain channel."""
    color = Value(*map(_from_red, color.resized(3).channels))
    return color[0] if len(set(color.channels)) == 1 else (color * weights).total()


def maximum(*values: Value) -> Value:
    return functools.reduce(functools.partial(apply, np.maximum), values)


def reflectance(ior: Value) -> Value:
    """Return a dielectric's reflectance at normal incidence (F0)."""
    contrast = (ior - 1) / (ior + 1)
    return contrast * contrast


def scale_specular(surface: Surface, factor: Value) -> None:
    """Scale a dielectric's F0. PBR's specular is at most 1, so any excess goes into specular_color."""
    surface["specular"] = factor.clamped()
    if surface["specular"] != factor:
        surface["specular_color"] *= apply(np.maximum, factor, 1)


def set_specular_level(surface: Surface, level: Value) -> None:
    """Set a dielectric's F0 to 0.08 times `level`, whatever its index of refraction."""
    scale_specular(surface, level * (Value(0.08) / reflectance(surface["ior"]).clamped(1e-6)).clamped(0, 1e3))


def report_edge_tint(surface: Surface, inputs: Inputs) -> None:
    if not surface["metallic"].equals(0) and not inputs.is_default("specular_color"):
        inputs.note("approximated", "specular_color does not tint the edges of metal")


def add_subsurface(surface: Surface, inputs: Inputs, weight: Value, color: Value, radius: str) -> None:
    """Add subsurface scattering. `radius` names the input that has the scattering distance of each colour channel."""
    surface["subsurface"] = weight
    if color != surface["albedo"]:
        surface["albedo"] = mix(surface["albedo"], color, weight * (1 - surface["metallic"]))
    distances = inputs[radius]
    is_usable = not distances.samples and not distances.clamped().equals(0)
    if is_usable:
        surface["subsurface_color"] = distances / maximum(*distances.resized(3)).clamped(1e-20, 1e30)
    kept = f"only the hue of {radius} is kept" if is_usable else f"{radius} is ignored"
    inputs.note(
        "approximated", f"subsurface scattering is approximated by diffusion over a sphere, and {kept}"
    )


def add_transmission(surface: Surface, inputs: Inputs, weight: Value, is_thin: Value) -> None:
    tint, depth = inputs["transmission_color"], inputs["transmission_depth"]
    surface.set_all(transmission=weight, thickness=(1 - is_thin) * SOLID_THICKNESS)
    if not depth.equals(0):
        surface.set_all(attenuation_color=tint, attenuation_distance=depth)
    surface["albedo"] = mix(
        surface["albedo"], tint if depth.equals(0) else 1, weight * (1 - surface["metallic"])
    )


def add_dispersion(surface: Surface, abbe_number: Value, scale: Value | float = 1) -> None:
    """Add dispersion. An Abbe number of 0 means that there is none."""
    is_enabled = apply(np.sign, abbe_number.clamped())
    surface["dispersion"] = is_enabled * scale * ABBE_NUMBER / abbe_number.clamped(1e-6, 1e30)


def add_coat(surface: Surface, inputs: Inputs, weight: Value, normal: str) -> None:
    """Add a coat, which tints the albedo and the emission that the surface already has."""
    color = inputs["coat_color"]
    if not color.equals(1):
        tint = mix(1, color, weight)
        surface.set_all(albedo=surface["albedo"] * tint, emissive=surface["emissive"] * tint)
    surface["clearcoat"] = weight
    inputs.copy(surface, clearcoat_roughness="coat_roughness", clearcoat_normal=normal)


def add_sheen(surface: Surface, color: Value, alpha: Value) -> None:
    """Add MaterialX's sheen. Its roughness is the lobe's alpha, whereas PBR's is the square root of that."""
    surface.set_all(sheen_color=color, sheen_roughness=apply(np.sqrt, alpha.clamped()))


def add_luminance(surface: Surface, inputs: Inputs, color: Value, nits: Value) -> None:
    surface.set_all(emissive=color, emissive_strength=nits / NITS)
    inputs.note("approximated", f"{NITS} nits of emission become a strength of 1")


def add_anisotropy(surface: Surface, along: Value, across: Value) -> None:
    """Set the roughness and the anisotropy from the GGX alphas along and across the tangent.

    PBR's roughness gives the alpha across the tangent, and its anisotropy raises the alpha along it.
    """
    surface["anisotropy"] = apply(np.sqrt, ((along - across) / (1 - across).clamped(1e-6)).clamped())
    surface["roughness"] = apply(np.sqrt, across)


def stretched_alphas(roughness: Value, anisotropy: Value) -> Value:
    """Return the GGX alphas along and across the tangent, as MaterialX's roughness_anisotropy node does."""
    alpha = roughness * roughness
    aspect = apply(np.sqrt, 1 - anisotropy.clamped(0, 0.98))
    return Value((alpha / aspect).clamped(), alpha * aspect)


def stretch_roughness(surface: Surface, anisotropy: Value) -> None:
    add_anisotropy(surface, *stretched_alphas(surface["roughness"], anisotropy))
