"""Checking that a PBR material's albedo and metalness, taken together, are physically plausible."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from horsemat._base.color import luminance, to_linear, to_srgb
from horsemat._base.diagnostic import Diagnostic
from horsemat._base.location import Location
from horsemat._model.binding import TextureBinding
from horsemat._model.image_stats import SAMPLE_SIDE, Array
from horsemat._model.resolved import ResolvedMaterial
from horsemat._report.catalog import diagnostic_at
from horsemat._report.codes import Code

from .findings import StatsByFile, at_texture, locate_texture, quoted_name
from .maps import evaluate_texels

# These limits are in 8-bit sRGB, with a margin. Charcoal is about 40, fresh snow 240, and the darkest clean metal
# 170.
_DARKEST = 30
_BRIGHTEST = 247
_DARKEST_METAL = 130

_MIN_REPORTED_FRACTION = 0.3
_PADDING = to_linear(3 / 255)

_HINTS = {
    "albedo-implausible": f"keep a non-metal's albedo from {_DARKEST} to {_BRIGHTEST}, and free of lighting",
    "metal-too-dark": "brighten it, or mark dirt, rust and paint as non-metal",
}


def _sample(
    material: ResolvedMaterial, name: str, stats: StatsByFile, reference: TextureBinding
) -> Array | None:
    """Sample a parameter on the texel grid of `reference`. Return None if the two cannot be lined up."""
    value = material[name]
    if not isinstance(value, TextureBinding):
        numbers = (*value, 1)[:4] if isinstance(value, tuple) else (value,)
        return np.full((SAMPLE_SIDE, SAMPLE_SIDE, len(numbers)), numbers, np.float32)
    if (
        value.image not in stats
        or not value.sampling.overlays(reference.sampling)
        or stats[value.image].as_normals.is_normal_map
    ):
        return None
    return evaluate_texels(value, stats[value.image], stats[value.image].sample)


def _checkable_texels(
    material: ResolvedMaterial, stats: StatsByFile, albedo: Array, reference: TextureBinding
) -> Array:
    """Return a mask without an atlas's black padding, or emissive and transparent texels, whose albedo is free."""
    visible = albedo[..., :3].max(2) > _PADDING
    visible |= not visible.any()
    for name in ("transmission", "emissive"):
        values = _sample(material, name, stats, reference)
        visible &= values is not None and values[..., :3].max(2) < 0.05
    if material.blend_mode != "opaque":
        opacity = _sample(material, "opacity", stats, reference)
        visible &= opacity is not None and opacity[..., 0] * albedo[..., 3] > 0.9
    return np.asarray(visible)


def _in_srgb(values: Array) -> str:
    return f"{255 * to_srgb(float(np.median(values))):.0f}"


def _locate_cause(material: ResolvedMaterial, binding: TextureBinding) -> Location:
    """Locate a map. If it is inherited, prefer the material's own albedo or metalness, which changes its effect."""
    texture = locate_texture(material, binding)
    values = (material.provenance.locate("parameters", name) for name in ("albedo", "metallic"))
    return next(
        (each for each in (texture, *values) if each and each.file == material.provenance.file), texture
    )


def check_physics(material: ResolvedMaterial, stats: StatsByFile) -> Iterator[Diagnostic]:
    maps = [each for each in material.textures if each.name in ("albedo", "metallic")]
    if material.shader.reference != "PBR" or not maps:
        return
    albedo, metallic = (_sample(material, name, stats, maps[0]) for name in ("albedo", "metallic"))
    if albedo is None or metallic is None:
        return
    visible = _checkable_texels(material, stats, albedo, maps[0])
    if visible.mean() < 0.05:
        return
    albedo, metallic = albedo[visible], metallic[visible][:, 0]
    peak = albedo[:, :3].max(1)
    brightness = luminance(albedo)
    name = quoted_name(maps[0].image)
    darkest, brightest, darkest_metal = to_linear(np.array([_DARKEST, _BRIGHTEST, _DARKEST_METAL]) / 255)
    extremes: list[tuple[Code, Array, Array, str]] = [
        ("albedo-implausible", (metallic < 0.5) & (peak < darkest), peak, "darker than charcoal"),
        ("albedo-implausible", (metallic < 0.5) & (brightness > brightest), brightness, "brighter than snow"),
        ("metal-too-dark", (metallic > 0.9) & (peak < darkest_metal), peak, "darker than any clean metal"),
    ]
    for code, where, values, what in extremes:
        if where.mean() > _MIN_REPORTED_FRACTION:
            evidence = f"albedo is about {_in_srgb(values[where])} there, in sRGB"
            message = f"with {name}, {where.mean():.0%} of the surface is {what}: {evidence}"
            yield diagnostic_at(code, _locate_cause(material, maps[0]), message, _HINTS[code])
    between = (metallic > 0.15) & (metallic < 0.85)
    if maps[-1].name == "metallic" and between.mean() > 0.5:
        evidence = (
            f"{between.mean():.0%} of it is from 0.15 to 0.85, around {np.median(metallic[between]):.2f}"
        )
        message = f"the metalness of {quoted_name(maps[-1].image)} is mostly neither 0 nor 1: {evidence}"
        yield at_texture(
            material, maps[-1], "metallic-in-between", message, "check that it is the right map and channel"
        )
