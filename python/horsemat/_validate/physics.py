"""Whether a PBR material's albedo and metalness, laid over each other, are those of anything real."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from pathlib import Path

import numpy as np

from .._color import luminance, to_linear, to_srgb
from .._pixels import SAMPLE_SIDE, Array, Facts
from .._report import Diagnostic
from .._resolved import Map
from .maps import shaded_values
from .subject import Subject

# In sRGB, with room to spare: charcoal is about 40, fresh snow 240, and the dullest clean metals 170.
_DARKEST, _BRIGHTEST, _DARKEST_METAL = 30, 247, 130

_NOTABLE_SHARE = 0.3
_PADDING = to_linear(3 / 255)


def _sample(subject: Subject, name: str, facts: Mapping[str, Facts], over: Map) -> Array | None:
    """A parameter on the grid of another map; None where that cannot be known."""
    value = subject.values[name]
    if not isinstance(value, Map):
        return np.full((SAMPLE_SIDE, SAMPLE_SIDE, np.size(value)), value, np.float32)
    if value.file not in facts or value.mapping != over.mapping or facts[value.file].directions.is_normal_map:
        return None
    return shaded_values(value, facts[value.file].sample)


def _visible(subject: Subject, facts: Mapping[str, Facts], albedo: Array, over: Map) -> Array:
    """Without an atlas's black padding, and without what glows or is seen through, whose albedo may be anything."""
    visible = albedo[..., :3].max(2) > _PADDING
    visible |= not visible.any()
    for name in ("transmission", "emissive"):
        values = _sample(subject, name, facts, over)
        visible &= values is not None and values[..., :3].max(2) < 0.05
    if subject.blend_mode != "opaque":
        opacity = _sample(subject, "opacity", facts, over)
        visible &= opacity is not None and opacity[..., 0] * albedo[..., 3] > 0.9
    return np.asarray(visible)


def _in_srgb(values: Array) -> str:
    return f"{255 * to_srgb(float(np.median(values))):.0f}"


def check_physics(subject: Subject, facts: Mapping[str, Facts]) -> Iterator[Diagnostic]:
    maps = [subject.values[name] for name in ("albedo", "metallic") if subject.shader == "PBR"]
    maps = [each for each in maps if isinstance(each, Map)]
    if not maps:
        return
    albedo, metallic = (_sample(subject, name, facts, maps[0]) for name in ("albedo", "metallic"))
    if albedo is None or metallic is None:
        return
    visible = _visible(subject, facts, albedo, maps[0])
    if visible.mean() < 0.05:
        return
    albedo, metallic = albedo[visible], metallic[visible][:, 0]
    peak, light, name = albedo[:, :3].max(1), luminance(albedo), f'"{Path(maps[0].file).name}"'
    darkest, brightest, darkest_metal = to_linear(np.array([_DARKEST, _BRIGHTEST, _DARKEST_METAL]) / 255)
    extremes = [
        ("albedo-implausible", (metallic < 0.5) & (peak < darkest), peak, "darker than charcoal"),
        ("albedo-implausible", (metallic < 0.5) & (light > brightest), light, "brighter than snow"),
        ("metal-too-dark", (metallic > 0.9) & (peak < darkest_metal), peak, "darker than any clean metal"),
    ]
    for code, where, values, what in extremes:
        if where.mean() > _NOTABLE_SHARE:
            evidence = f"albedo is about {_in_srgb(values[where])} there, in sRGB"
            yield subject.about(
                maps[0], code, f"with {name}, {where.mean():.0%} of the surface is {what}: {evidence}"
            )
    between = (metallic > 0.15) & (metallic < 0.85)
    if maps[-1].name == "metallic" and between.mean() > 0.5:
        evidence = (
            f"{between.mean():.0%} of it is from 0.15 to 0.85, around {np.median(metallic[between]):.2f}"
        )
        message = f'the metalness of "{Path(maps[-1].file).name}" is mostly neither 0 nor 1: {evidence}'
        yield subject.about(
            maps[-1], "metallic-in-between", message, "check that it is the right map and channel"
        )
