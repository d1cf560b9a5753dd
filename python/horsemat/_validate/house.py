"""A studio's own rules."""

from __future__ import annotations

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from .._codes import diagnostic
from .._config import Config, Configs, matches
from .._files import absolute, shown
from .._json_places import place
from .._library import Entry
from .._report import Diagnostic
from .subject import Subject, at_value

if TYPE_CHECKING:
    from .._pixels import Facts

_MEGABYTE = 1 << 20


def regrade(diagnostics: Iterable[Diagnostic], configs: Configs) -> Iterator[Diagnostic]:
    for each in diagnostics:
        grade = configs.settings(each.file)["severity"].get(each.code, each.severity)
        if grade == "warning" and configs.of(each.file).table.get("strict"):
            grade = "error"
        if grade != "ignore":
            yield each if grade == each.severity else replace(each, severity=grade)


def find_repeated_names(entries: Iterable[Entry]) -> Iterator[Diagnostic]:
    """Between sources of one library. Within a source the C library finds them."""
    groups: defaultdict[tuple[str, str | None], list[Entry]] = defaultdict(list)
    for entry in entries:
        groups[absolute(entry.root), entry.name].append(entry)
    for (_, name), group in groups.items():
        if name is not None and len({each.source for each in group}) > 1:
            first, *rest = [each for each in group if place(each.file, "/name").get("line")] or group[:1]
            for entry in (each for each in rest if each.source != first.source):
                yield at_value(
                    "duplicate-name", entry.file, "/name", f'the name "{name}" is also that of {first.file}'
                )


def check_naming(entry: Entry, config: Config) -> Iterator[Diagnostic]:
    """Its own name, and its shader's."""
    if not config.table or entry.name is None or entry.shader is None:
        return
    rules, source = config.settings(entry.file), shown(config.file)
    if not re.fullmatch(rules.get("name_pattern", "(?s).*"), entry.name):
        hint = f"name_pattern in {source} is {rules['name_pattern']}"
        yield at_value(
            "name-not-allowed", entry.file, "/name", f'the name "{entry.name}" is not allowed', hint
        )
    shader = config.relative(entry.shader) if Path(entry.shader).is_absolute() else entry.shader
    if not any(matches(shader, pattern) for pattern in rules.get("allowed_shaders", "*")):
        hint = f"allowed_shaders in {source} has {', '.join(rules['allowed_shaders']) or 'none'}"
        yield at_value(
            "shader-not-allowed", entry.file, "/shader", f'the shader "{shader}" is not allowed', hint
        )


def _over_budget(
    file: str, whose: str, sizes: Mapping[str, int], rule: str, budget: float
) -> Iterator[Diagnostic]:
    if sum(sizes.values()) / _MEGABYTE > budget:
        largest = max(sorted(sizes), key=sizes.__getitem__)
        message = f"{whose} textures take {sum(sizes.values()) / _MEGABYTE:.4g} MB, and {rule} is {budget}"
        hint = f'the largest is "{shown(largest)}", at {sizes[largest] / _MEGABYTE:.4g} MB with mips'
        yield diagnostic("over-memory-budget", file, message, hint)


def _check_sizes(subject: Subject, facts: Mapping[str, Facts], config: Config) -> Iterator[Diagnostic]:
    rules = config.settings(subject.file)
    for map_ in subject.maps:
        for file in facts.keys() & map_.files:
            sides = facts[file].width, facts[file].height
            size = f'"{Path(file).name}" is {sides[0]} x {sides[1]}'
            if max(sides) > rules.get("max_texture_size", max(sides)):
                message = f"{size}, and max_texture_size is {rules['max_texture_size']}"
                yield subject.under_rule(map_, "texture-too-large", message, file)
            if rules.get("power_of_two") and any(side & (side - 1) for side in sides):
                yield subject.under_rule(map_, "not-power-of-two", f"{size}, and power_of_two is on", file)


def check_budgets(
    subjects: Iterable[Subject], facts: Mapping[str, Facts], configs: Configs
) -> Iterator[Diagnostic]:
    totals: defaultdict[Config, dict[str, int]] = defaultdict(dict)
    for subject in subjects:
        config = configs.of(subject.file)
        yield from _check_sizes(subject, facts, config)
        files = {file for each in subject.maps for file in each.files if file in facts}
        sizes = {os.path.realpath(file): facts[file].memory for file in files}
        totals[config] |= sizes
        if budget := config.settings(subject.file).get("max_material_mb"):
            yield from _over_budget(subject.file, "its", sizes, "max_material_mb", budget)
    for config, sizes in totals.items():
        if budget := config.table.get("max_library_mb"):
            yield from _over_budget(shown(config.file), "the library's", sizes, "max_library_mb", budget)
