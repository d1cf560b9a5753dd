"""Checking that each texture's contents suit the parameter that it is bound to."""

from __future__ import annotations

import json
import math
from collections.abc import Container, Iterator
from typing import Any, TypeAlias

import numpy as np

from horsemat._base.color import to_linear
from horsemat._base.diagnostic import Diagnostic
from horsemat._formats.surface import value_range
from horsemat._model.binding import Layer, TextureBinding
from horsemat._model.image_stats import Array, ImageStats
from horsemat._model.resolved import ResolvedMaterial
from horsemat._report.codes import Code

from .findings import StatsByFile, at_texture, input_name, is_imported, origin_of, quoted_name

Finding: TypeAlias = tuple[Code, str, str]
"""A code, a message and a hint."""

_CONSTANT_SPREAD = 6.5 / 255  # the noise that JPEG adds to a flat colour
_MAX_TILT = math.sin(math.radians(5))
_ASPECT_TOLERANCE = 1.02


def is_constant(stats: ImageStats) -> bool:
    return bool(np.all(stats.most - stats.least <= _CONSTANT_SPREAD))


def evaluate_texels(binding: TextureBinding, stats: ImageStats, texels: Array) -> Array:
    """Return the values that a shader gets from an image's RGBA texels. A scalar keeps a last axis of length 1."""

    def read(channel: int, srgb: bool) -> Array:
        stored = texels[..., channel].astype(np.float32)
        return np.asarray(to_linear(stored) if srgb and not stats.is_float else stored)

    return np.stack(binding.evaluate(read), axis=-1)


def _median_texel(stats: ImageStats) -> str:
    """Format the median texel in 8 bits."""
    return str(tuple(round(255 * float(each)) for each in np.median(stats.sample[..., :3], axis=(0, 1))))


def _check_normal_map(stats: ImageStats, name: str, material: ResolvedMaterial) -> Finding | None:
    normals = stats.as_normals
    typical = f"its typical texel is {_median_texel(stats)}, where flat is (128, 128, 255)"
    if stats.colored < 0.01:
        return (
            "not-a-normal-map",
            f"{name} is grey, so it is not a normal map",
            "if it is a height map, make a normal map from it"
            if is_imported(material)
            else 'a height map belongs in "height"',
        )
    if normals.outward < 0.5:
        evidence = f"{normals.outward:.0%} of its texels point out of the surface, and {typical}"
        hint = "rebuild its blue channel" if stats.most[2] < 0.02 else "check that this is the right file"
        return "not-a-normal-map", f"{name} is not a tangent-space normal map: {evidence}", hint
    if math.hypot(*normals.lean) > _MAX_TILT:
        angle = math.degrees(math.asin(min(math.hypot(*normals.lean) / normals.length, 1)))
        looks_srgb_encoded = (
            abs(normals.lean[0] - normals.lean[1]) < 0.1 and 0.4 < abs(normals.lean[0]) < 0.65
        )
        hint = (
            "it went through an sRGB curve; export it as data"
            if looks_srgb_encoded
            else "bake or export it again"
        )
        return "normal-skewed", f"{name} tilts the whole surface by {angle:.0f} degrees: {typical}", hint
    if normals.unit < 0.7:
        evidence = f"{1 - normals.unit:.0%} are off by over a tenth, and the median is {normals.length:.2f}"
        return "normal-not-unit", f"the vectors of {name} are not of length 1: {evidence}", "normalise it"
    return None


def _check_green_convention(
    binding: TextureBinding, stats: ImageStats, name: str, material: ResolvedMaterial
) -> Finding | None:
    normals, given = stats.as_normals, binding.convention
    if normals.convention in (None, given) or normals.agreement is None or binding.invert:
        return None
    message = (
        f"{name} is read as {given}, but its slopes form a surface only as {normals.convention}:"
        f" {(1 + abs(normals.agreement)) / 2:.0%} of its curved texels agree"
    )
    hint = (
        "invert its green channel" if is_imported(material) else f'set "convention": "{normals.convention}"'
    )
    return "normal-green-flipped", message, hint


def _check_parameter_fit(
    binding: TextureBinding, stats: ImageStats, name: str, material: ResolvedMaterial
) -> Finding | None:
    slot, origin = input_name(material, binding), origin_of(material, binding)
    if binding.channel == 3 and stats.channels % 2:
        return (
            "missing-channel",
            f'"{slot}" reads the alpha of {name}, which has none',
            "a missing alpha is read as 1",
        )
    if binding.parameter.type not in ("Color", "Float"):
        return None
    # In a material file, an explicit channel shows that the author knows the image. Other formats fix the channel.
    may_be_swapped = binding.name != "anisotropy" if origin else binding.channel is None
    if may_be_swapped and stats.as_normals.is_normal_map:
        evidence = f"{stats.as_normals.unit:.0%} of its texels are unit vectors around {_median_texel(stats)}"
        message = f'{name} is given to "{slot}", but looks like a normal map: {evidence}'
        return "normal-map-misplaced", message, "check that two paths are not swapped"
    if binding.channel is not None or (origin and origin.selects_channel):
        return None
    is_packed = any(each.image == binding.image and each.channel is not None for each in material.textures)
    if (
        binding.parameter.type == "Float"
        and stats.colored > 0.25
        and not (is_packed and (binding.parameter.is_occlusion or origin))
    ):
        message = f'"{slot}" reads only the red of {name}, which is {stats.colored:.0%} in colour'
        hint = "check that this is the right file" if origin else 'if it is a packed map, name its "channel"'
        return "color-in-grey-map", message, hint
    return None


def _check_constant(
    binding: TextureBinding, stats: ImageStats, name: str, material: ResolvedMaterial
) -> Finding | None:
    if (
        not is_constant(stats)
        or binding.parameter.type not in ("Color", "Float", "Vector3")
        or len(binding.layers) > 1
    ):
        return None
    if binding.parameter.is_normal:
        return "constant-map", f"{name} is {_median_texel(stats)} all over", "it has no relief, so remove it"
    if is_imported(material):
        return (
            "constant-map",
            f"{name} is {_median_texel(stats)} all over",
            "a plain value would save its memory",
        )
    least, most = value_range(binding.parameter)
    value: Any = [
        min(max(round(float(each), 3), least), most)
        for each in evaluate_texels(binding, stats, np.median(stats.sample, axis=(0, 1)))
    ]
    kind = {"Color": "color", "Float": "scalar", "Vector3": "vec3"}[binding.parameter.type]
    entry = json.dumps({"type": kind, "value": value[0] if kind == "scalar" else value})
    return "constant-map", f"{name} is {_median_texel(stats)} all over", f"write {entry}"


def reads_alpha(binding: TextureBinding, material: ResolvedMaterial) -> bool:
    """Tell whether the shader reads a texture's alpha. A custom shader may read anything."""
    is_shown = binding.name == "albedo" and material.blend_mode != "opaque" and binding.channel is None
    return is_shown or binding.channel == 3 or binding.parameter.is_texture or not material.shader.is_built_in


def _check_alpha(
    binding: TextureBinding,
    stats: ImageStats,
    name: str,
    alpha_read: Container[Layer],
    material: ResolvedMaterial,
) -> Finding | None:
    if stats.channels % 2 or stats.is_float:
        return None
    if stats.least[3] == 1:
        return "unused-alpha", f"the alpha of {name} is opaque all over", "save it without alpha"
    if binding.image in alpha_read:
        return None
    evidence = f"runs from {255 * stats.least[3]:.0f} to {255 * stats.most[3]:.0f}"
    hint = (
        'to show it, set "blend_mode" to "mask" or "alpha"'
        if binding.name == "albedo" and not is_imported(material)
        else "save it without alpha"
    )
    return "unused-alpha", f"the alpha of {name} {evidence}, but no material reads it", hint


def _check_aspect_ratio(
    binding: TextureBinding,
    stats: StatsByFile,
    name: str,
    bindings: list[TextureBinding],
    material: ResolvedMaterial,
) -> Finding | None:
    comparable = (
        each
        for each in bindings
        if each.sampling.overlays(binding.sampling) and not is_constant(stats[each.image])
    )
    first = next(comparable, binding)
    own, other = stats[binding.image], stats[first.image]
    ratio = own.width * other.height / (own.height * other.width)
    if is_constant(own) or max(ratio, 1 / ratio) < _ASPECT_TOLERANCE:
        return None
    slot = input_name(material, first)
    message = f'{name} is {own.width} x {own.height}, but "{slot}" is {other.width} x {other.height}'
    return "aspect-mismatch", message, "check that both belong to the same set"


def check_maps(
    material: ResolvedMaterial, stats: StatsByFile, alpha_read: Container[Layer]
) -> Iterator[Diagnostic]:
    """Check each texture of a material. `alpha_read` holds the images whose alpha channel some material reads."""
    bindings = [
        each for each in material.textures if each.image in stats and each.parameter.type != "TextureCube"
    ]
    # A plain texture parameter may be a lookup table, whose aspect ratio need not match the other maps.
    overlaid = [each for each in bindings if not each.parameter.type.startswith("Texture")]
    for binding in bindings:
        own, name = stats[binding.image], quoted_name(binding.image)
        mismatch = (
            _check_normal_map(own, name, material)
            if binding.parameter.is_normal
            else _check_parameter_fit(binding, own, name, material)
        )
        is_normal_map = binding.parameter.is_normal and (not mismatch or mismatch[0] != "not-a-normal-map")
        findings = (
            mismatch or _check_constant(binding, own, name, material),
            _check_green_convention(binding, own, name, material) if is_normal_map else None,
            _check_alpha(binding, own, name, alpha_read, material),
            _check_aspect_ratio(binding, stats, name, overlaid, material) if binding in overlaid else None,
        )
        yield from (at_texture(material, binding, *each) for each in findings if each)
