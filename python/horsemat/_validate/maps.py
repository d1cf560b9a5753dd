"""Whether each map's pixels suit the parameter that it is given to."""

from __future__ import annotations

import json
import math
from collections.abc import Container, Iterator, Mapping
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

from .._color import to_linear
from .._pixels import Array, Facts
from .._report import Diagnostic
from .._resolved import Map
from .subject import Subject

Finding: TypeAlias = tuple[str, str, str]
"""A code, a message and a hint."""

_CONSTANT_SPREAD = 6.5 / 255  # JPEG's noise on a plain colour
_SKEWED = math.sin(math.radians(5))
_ASPECT_SLACK = 1.02


def is_constant(facts: Facts) -> bool:
    return bool(np.all(facts.most - facts.least <= _CONSTANT_SPREAD))


def shaded_values(map_: Map, texels: Array) -> Array:
    """What a shader reads of RGBA texels: decoded, picked, inverted and scaled. A number keeps a last axis of 1."""
    options, values = map_.options, texels.astype(np.float32)
    if options["srgb"]:
        values[..., :3] = to_linear(values[..., :3])
    if options["channel"] or map_.type == "Float":
        values = values[..., ["rgba".index(options["channel"] or "r")] * 4]
        values[..., 3] = 1
    if options["invert"]:
        values[..., :3] = 1 - values[..., :3]
    factor = np.atleast_1d(options["factor"])
    values = values[..., : len(factor)]
    return np.asarray(1 + factor * (values - 1) if map_.name == "ao" else factor * values)


def _typical(facts: Facts) -> str:
    return str(tuple(round(255 * float(each)) for each in np.median(facts.sample[..., :3], axis=(0, 1))))


def _judge_normal(map_: Map, facts: Facts, name: str) -> Finding | None:
    seen, typical = facts.directions, f"its typical texel is {_typical(facts)}, where flat is (128, 128, 255)"
    if facts.colored < 0.01:
        return (
            "not-a-normal-map",
            f"{name} is grey, so it is no normal map",
            'a height map belongs in "height"',
        )
    if seen.outward < 0.5:
        evidence = f"{seen.outward:.0%} of its texels point out of the surface, and {typical}"
        hint = "rebuild its blue channel" if facts.most[2] < 0.02 else "check that this is the right file"
        return "not-a-normal-map", f"{name} is no tangent-space normal map: {evidence}", hint
    if math.hypot(*seen.lean) > _SKEWED:
        angle = math.degrees(math.asin(min(math.hypot(*seen.lean) / seen.length, 1)))
        has_curve = abs(seen.lean[0] - seen.lean[1]) < 0.1 and 0.4 < abs(seen.lean[0]) < 0.65
        hint = "it went through an sRGB curve; export it as data" if has_curve else "bake or export it again"
        return "normal-skewed", f"{name} tilts the whole surface by {angle:.0f} degrees: {typical}", hint
    if seen.unit < 0.7:
        evidence = f"{1 - seen.unit:.0%} are off by over a tenth, and the median is {seen.length:.2f}"
        return "normal-not-unit", f"the vectors of {name} are not of length 1: {evidence}", "normalise it"
    return None


def _judge_green(map_: Map, facts: Facts, name: str) -> Finding | None:
    seen, given = facts.directions, map_.options["convention"]
    if seen.convention in (None, given) or seen.agreement is None or map_.options["invert"]:
        return None
    message = (
        f"{name} is read as {given}, but its slopes form a surface only as {seen.convention}:"
        f" {(1 + abs(seen.agreement)) / 2:.0%} of its curved texels say so"
    )
    return "normal-green-flipped", message, f'set "convention": "{seen.convention}"'


def _judge_slot(map_: Map, facts: Facts, name: str, subject: Subject) -> Finding | None:
    if map_.options["channel"] == "a" and facts.channels % 2:
        return "missing-channel", f'"{map_.name}" reads the alpha of {name}, which has none', "it counts as 1"
    if map_.options["channel"] or map_.type not in ("Color", "Float"):
        return None
    if facts.directions.is_normal_map:
        evidence = f"{facts.directions.unit:.0%} of its texels are unit vectors around {_typical(facts)}"
        message = f'{name} is given to "{map_.name}", but looks like a normal map: {evidence}'
        return "normal-map-misplaced", message, "check that two paths are not swapped"
    is_packed = any(each.file == map_.file and each.options["channel"] for each in subject.maps)
    if map_.type == "Float" and facts.colored > 0.25 and not (map_.name == "ao" and is_packed):
        message = f'"{map_.name}" reads only the red of {name}, which is {facts.colored:.0%} in colour'
        return "color-in-grey-map", message, 'if it is a packed map, name its "channel"'
    return None


def _judge_constant(map_: Map, facts: Facts, name: str) -> Finding | None:
    if not is_constant(facts) or map_.type not in ("Color", "Float", "Vector3") or len(map_.files) > 1:
        return None
    if map_.is_normal:
        return "constant-map", f"{name} is {_typical(facts)} all over", "it has no relief, so remove it"
    value: Any = [round(float(each), 3) for each in shaded_values(map_, np.median(facts.sample, axis=(0, 1)))]
    kind = {"Color": "color", "Float": "scalar", "Vector3": "vec3"}[map_.type]
    entry = json.dumps({"type": kind, "value": value[0] if kind == "scalar" else value})
    return "constant-map", f"{name} is {_typical(facts)} all over", f"write {entry}"


def reads_alpha(map_: Map, subject: Subject) -> bool:
    """A custom shader may read anything."""
    is_shown = map_.name == "albedo" and subject.blend_mode != "opaque" and not map_.options["channel"]
    return is_shown or map_.options["channel"] == "a" or Path(subject.shader).is_absolute()


def _judge_alpha(map_: Map, facts: Facts, name: str, alpha_read: Container[str]) -> Finding | None:
    if facts.channels % 2 or facts.sample_size == 4:
        return None
    if facts.least[3] == 1:
        return "unused-alpha", f"the alpha of {name} is opaque all over", "save it without alpha"
    if map_.file in alpha_read:
        return None
    evidence = f"runs from {255 * facts.least[3]:.0f} to {255 * facts.most[3]:.0f}"
    hint = (
        'to show it, set "blend_mode" to "mask" or "alpha"'
        if map_.name == "albedo"
        else "save it without alpha"
    )
    return "unused-alpha", f"the alpha of {name} {evidence}, but no material reads it", hint


def _judge_aspect(map_: Map, facts: Mapping[str, Facts], name: str, maps: list[Map]) -> Finding | None:
    alike = (each for each in maps if each.mapping == map_.mapping and not is_constant(facts[each.file]))
    first = next(alike, map_)
    own, other = facts[map_.file], facts[first.file]
    ratio = own.width * other.height / (own.height * other.width)
    if is_constant(own) or max(ratio, 1 / ratio) < _ASPECT_SLACK:
        return None
    message = f'{name} is {own.width} x {own.height}, but "{first.name}" is {other.width} x {other.height}'
    return "aspect-mismatch", message, "check that both belong to the same set"


def check_maps(
    subject: Subject, facts: Mapping[str, Facts], alpha_read: Container[str]
) -> Iterator[Diagnostic]:
    """`alpha_read` has the files whose alpha some material reads."""
    maps = [each for each in subject.maps if each.file in facts and each.type != "TextureCube"]
    overlaid = [each for each in maps if not each.type.startswith("Texture")]  # else it may be a lookup table
    for map_ in maps:
        own, name = facts[map_.file], f'"{Path(map_.file).name}"'
        misfit = _judge_normal(map_, own, name) if map_.is_normal else _judge_slot(map_, own, name, subject)
        is_normal_map = map_.is_normal and (not misfit or misfit[0] != "not-a-normal-map")
        findings = (
            misfit or _judge_constant(map_, own, name),
            _judge_green(map_, own, name) if is_normal_map else None,
            _judge_alpha(map_, own, name, alpha_read),
            _judge_aspect(map_, facts, name, overlaid) if map_ in overlaid else None,
        )
        yield from (subject.about(map_, *each) for each in findings if each)
