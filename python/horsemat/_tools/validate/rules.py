"""Checking a studio's own rules: names, allowed shaders, texture sizes and memory budgets."""

from __future__ import annotations

import math
import os
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from horsemat._base.diagnostic import Diagnostic
from horsemat._base.files import absolute, display_path
from horsemat._base.location import Location, place_in_file
from horsemat._model.binding import Layer, TextureBinding
from horsemat._model.resolved import ResolvedMaterial
from horsemat._report.catalog import diagnostic, diagnostic_at
from horsemat._report.codes import Code
from horsemat._sources.config import Config, Configs, matches_path
from horsemat._sources.entries import Entry, FileEntry

from .findings import StatsByFile, at_pointer, at_texture, file_of, is_imported, quoted_name

_MEGABYTE = 1 << 20


def find_repeated_names(entries: Iterable[Entry]) -> Iterator[Diagnostic]:
    """Report a name that is used in two sources of one library. The C library reports those within one source."""
    groups: defaultdict[tuple[str, str], list[FileEntry]] = defaultdict(list)
    for entry in entries:
        if isinstance(entry, FileEntry) and entry.name is not None:
            groups[absolute(entry.root), entry.name].append(entry)
    for (_, name), group in groups.items():
        if len({each.source for each in group}) == 1:
            continue
        named = [each for each in group if "line" in place_in_file(each.file, "/name")]
        for entry in named[1:]:
            if entry.source != named[0].source:
                yield at_pointer(
                    "duplicate-name",
                    entry.file,
                    "/name",
                    f'the name "{name}" is also that of {named[0].file}',
                )


def check_naming(
    file: str, name: str, shader: str, config: Config, locate: Callable[[str], Location]
) -> Iterator[Diagnostic]:
    """Check a material's name and shader against the rules. `locate` returns the location of "name" or "shader"."""
    if not config.table:
        return
    rules = config.settings(file)
    source = display_path(config.file)
    if "name_pattern" in rules and not re.fullmatch(rules["name_pattern"], name):
        hint = f"name_pattern in {source} is {rules['name_pattern']}"
        yield diagnostic_at("name-not-allowed", locate("name"), f'the name "{name}" is not allowed', hint)
    if Path(shader).is_absolute():
        shader = config.relative(shader)
    if "allowed_shaders" in rules and not any(
        matches_path(shader, each) for each in rules["allowed_shaders"]
    ):
        hint = f"allowed_shaders in {source} has {', '.join(rules['allowed_shaders']) or 'none'}"
        yield diagnostic_at(
            "shader-not-allowed", locate("shader"), f'the shader "{shader}" is not allowed', hint
        )


def _rule_violation(
    material: ResolvedMaterial, binding: TextureBinding, code: Code, message: str, hint: str, layer: Layer
) -> Diagnostic:
    """Return a diagnostic in the material's own file, even for an inherited texture, since rules apply by path."""
    found = at_texture(material, binding, code, message, hint, layer)
    file = material.provenance.file
    if found.file == file or is_imported(material):
        return found
    return at_pointer(
        code, file, "/parent", message, f'"{binding.name}" comes from {display_path(found.file)}'
    )


def _nearest_powers_of_two(sides: tuple[int, int], limit: float) -> list[int]:
    powers = [2 ** round(math.log2(side)) for side in sides]
    while max(powers) > max(limit, 1):
        powers = [max(each // 2, 1) for each in powers]
    return powers


def _check_sizes(
    material: ResolvedMaterial, stats: StatsByFile, rules: Mapping[str, Any]
) -> Iterator[Diagnostic]:
    limit = rules.get("max_texture_size", math.inf)
    for binding in material.textures:
        for layer in stats.keys() & binding.layers:
            sides = stats[layer].width, stats[layer].height
            size = f"{quoted_name(layer)} is {sides[0]} x {sides[1]}"
            if max(sides) > limit:
                message = f"{size}, and max_texture_size is {limit}"
                hint = f"shrink it, or convert with --max-size {limit}"
                yield _rule_violation(material, binding, "texture-too-large", message, hint, layer)
            if rules.get("power_of_two") and any(side & (side - 1) for side in sides):
                message = f"{size}, and power_of_two is on"
                hint = "resize it to {} x {}".format(*_nearest_powers_of_two(sides, limit))
                yield _rule_violation(material, binding, "not-power-of-two", message, hint, layer)


def _check_budget(
    file: str, whose: str, sizes: Mapping[str, int], rule: str, budget: float
) -> Iterator[Diagnostic]:
    total = sum(sizes.values()) / _MEGABYTE
    if total > budget:
        largest = max(sorted(sizes), key=sizes.__getitem__)
        message = f"{whose} textures take {total:.4g} MB, and {rule} is {budget}"
        hint = f'the largest is "{display_path(largest)}", at {sizes[largest] / _MEGABYTE:.4g} MB with mips'
        yield diagnostic("over-memory-budget", file, message, hint)


def check_texture_rules(
    materials: Iterable[tuple[ResolvedMaterial, StatsByFile]], configs: Configs
) -> Iterator[Diagnostic]:
    """Check textures' sizes, and the memory budgets of each material and of each library."""
    totals: defaultdict[Config, dict[str, int]] = defaultdict(dict)
    for material, stats in materials:
        file = material.provenance.file
        config = configs.of(file)
        if not config.table:
            continue
        rules = config.settings(file)
        yield from _check_sizes(material, stats, rules)
        sizes = {os.path.realpath(file_of(layer)): each.memory for layer, each in stats.items()}
        totals[config] |= sizes
        if budget := rules.get("max_material_mb"):
            yield from _check_budget(file, "its", sizes, "max_material_mb", budget)
    for config, sizes in totals.items():
        if budget := config.table.get("max_library_mb"):
            yield from _check_budget(
                display_path(config.file), "the library's", sizes, "max_library_mb", budget
            )
