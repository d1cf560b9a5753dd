"""UsdPreviewSurface, in USD and in MaterialX."""

from __future__ import annotations

from horsemat._formats.surface import Surface, from_specular
from horsemat._formats.value import Sample, Value, mix

from . import layers
from .displacement import add_displacement
from .inputs import Inputs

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
"""The UsdPreviewSurface input for each PBR parameter."""

OPACITY_MODES = ("transparent", "presence")


def _is_opaque(opacity: Value) -> bool:
    """Tell whether an opacity is 1 everywhere. That includes the alpha of an image with no alpha channel."""
    sample = opacity.channels[0]
    if isinstance(sample, Sample) and sample.channel == 3 and not sample.image.is_missing:
        return sample.scale + sample.bias >= 1 and not sample.image.has_alpha
    return opacity.clamped().equals(1)


def _add_glass(surface: Surface, opacity: Value) -> None:
    """Convert opacity to untinted transmission, which replaces diffuse light and leaves reflections at full strength.

    PBR's albedo tints both diffuse and transmitted light. So the albedo becomes their sum, and transmission becomes
    the transmitted fraction of that sum.
    """
    clear = 1 - opacity.clamped()
    total = mix(surface["albedo"], 1, clear)
    surface.set_all(
        albedo=mix(surface["albedo"], 1, clear * (1 - surface["metallic"])),
        transmission=(clear / (total * layers.AVERAGE).total().clamped(1e-6)).clamped(),
        thickness=layers.SOLID_THICKNESS
        if opacity.is_constant
        else 0,  # a map usually marks windows, which are thin
        opacity=1,
    )


def _add_opacity(surface: Surface, inputs: Inputs) -> None:
    threshold, mode = inputs["opacityThreshold"], inputs["opacityMode"]
    if not threshold.equals(0):
        if "opacity" in surface.values:
            surface["alpha_cutoff"], surface.states["blend_mode"] = threshold, "mask"
    elif mode.equals(OPACITY_MODES.index("presence")):
        surface.blend_if_transparent()
    elif _is_opaque(surface["opacity"]):
        surface["opacity"] = 1
    else:
        _add_glass(surface, surface["opacity"])


def usd_preview_surface(inputs: Inputs) -> Surface:
    surface = Surface()
    inputs.copy(surface, **PREVIEW_INPUTS)
    if inputs.is_enabled("useSpecularWorkflow", "specularColor"):
        albedo, metallic = from_specular(surface["albedo"], inputs["specularColor"])
        surface.set_all(albedo=albedo, metallic=metallic)
        inputs.note("approximated", "the specular workflow becomes the metallic one")
    if inputs.is_enabled("clearcoat"):
        surface["clearcoat_normal"] = surface["normal"]
        if not inputs.is_default("ior"):
            inputs.note("approximated", "the clearcoat's reflection uses an ior of 1.5")
    _add_opacity(surface, inputs)
    add_displacement(surface, inputs["displacement"], inputs.note)
    return surface
