"""Disney's principled BSDF, as MaterialX's graph of disney_principled defines it."""

from __future__ import annotations

from horsemat._formats.surface import Surface
from horsemat._formats.value import Value, mix

from . import layers
from .inputs import Inputs

_SHEEN_ALPHA = Value(0.3)  # the default of sheen_bsdf


def disney_principled(inputs: Inputs) -> Surface:
    surface, color = Surface(), inputs["baseColor"]
    inputs.copy(surface, albedo="baseColor", metallic="metallic", roughness="roughness")
    if inputs.is_enabled(
        "specTrans", "ior"
    ):  # in this model, the index of refraction only affects transmission
        surface.set_all(transmission=inputs["specTrans"], ior=inputs["ior"], thickness=layers.SOLID_THICKNESS)
    surface["specular_color"] = mix(1, color, inputs["specularTint"])
    layers.set_specular_level(surface, inputs["specular"])
    if inputs.is_enabled("anisotropic"):
        layers.stretch_roughness(surface, inputs["anisotropic"])
    if inputs.is_enabled("subsurface"):
        layers.add_subsurface(surface, inputs, inputs["subsurface"], color, "subsurfaceDistance")
    if inputs.is_enabled("sheen"):
        layers.add_sheen(surface, mix(1, color, inputs["sheenTint"]) * inputs["sheen"], _SHEEN_ALPHA)
    if inputs.is_enabled("clearcoat"):
        surface.set_all(clearcoat=inputs["clearcoat"], clearcoat_roughness=1 - inputs["clearcoatGloss"])
    return surface
