"""Finding and removing outputs that belong to another variant of a shader, or to an older version of it."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from horsemat._base.errors import InputError
from horsemat._tools.common import read_json
from horsemat._tools.variants import Variant

from .plan import CompileUnit, variant_name
from .steps import INDEX_FILE, REFLECTION_SUFFIX, SHADER_TARGETS, reflection_step, target_step
from .store import Step, StepStore

_GLSL_VERSIONS = (None, 330, *range(400, 470, 10))


def _is_stale(store: StepStore, step: Step, alternatives: Iterator[Step]) -> bool:
    """Tell whether a step's files were made from different shader source.

    A version 1 record has only a key, which also covers the settings. So it is compared with the key of each of the
    `alternatives`, the same step with every possible setting.
    """
    record = store.record(step.name)
    if not record.files:
        return False
    try:
        if record.source is not None:
            return record.source != step.source_digest()
        return all(record.key != each.key() for each in alternatives)
    except InputError:  # the shader no longer has this variant
        return True


def _stale_steps(store: StepStore, unit: CompileUnit, targets: list[str]) -> Iterator[str]:
    for target in targets:
        step = target_step(unit, target, None)
        if _is_stale(store, step, (target_step(unit, target, each) for each in _GLSL_VERSIONS)):
            yield step.name


def _other_variants(store: StepStore, unit: CompileUnit) -> Iterator[CompileUnit]:
    """Yield the shader's other variants in the output folder, as their reflection files describe them."""
    pattern = re.compile(f"({re.escape(unit.shader_name)}(-[0-9a-f]{{8}})?){re.escape(REFLECTION_SUFFIX)}")
    for match in map(pattern.fullmatch, store.earlier_steps(unit.shader_name)):
        if not match or match[1] == unit.name:
            continue
        try:
            described = read_json(store.folder / match[0])["variant"]
            variant = Variant(tuple(map(str, described["keywords"])), str(described["blend_mode"]))
        except (OSError, ValueError, LookupError, TypeError):
            continue
        if not match[2] or match[1] == variant_name(unit.shader_name, unit.shader, variant):
            yield replace(unit, name=match[1], variant=variant)


def edited_stale_files(store: StepStore, unit: CompileUnit, targets: list[str]) -> list[Path]:
    """List the other targets' files that would be out of date after this run, but that the user has edited."""
    others = [each for each in SHADER_TARGETS if each not in targets]
    return [path for name in _stale_steps(store, unit, others) for path in store.edited_files(name)]


def remove_stale_steps(store: StepStore, unit: CompileUnit) -> None:
    """Remove the files that have this variant's name but were made from different shader source."""
    with store.locked():
        for name in _stale_steps(store, unit, list(SHADER_TARGETS)):
            store.remove_step(name)


def remove_stale_variants(store: StepStore, unit: CompileUnit, current: set[str]) -> None:
    """Remove the outdated files of the shader's variants whose names are not in `current`."""
    for other in _other_variants(store, unit):
        if other.name not in current:
            reflection = reflection_step(other)
            with store.locked():
                stale = list(_stale_steps(store, other, list(SHADER_TARGETS)))
                if stale or _is_stale(store, reflection, iter([reflection])):
                    stale.append(reflection.name)
                for name in stale:
                    store.remove_step(name)


def remove_stale_index(store: StepStore, units: list[CompileUnit]) -> None:
    """Remove variants.json if it names a variant that was removed, or replaced by a different one."""
    try:
        names = set(read_json(store.folder / INDEX_FILE)["materials"].values())
    except (OSError, ValueError, LookupError, TypeError, AttributeError):
        return
    replaced = {
        unit.name
        for unit in units
        if store.folder / f"{unit.name}{REFLECTION_SUFFIX}" in store.written
        and unit.name != variant_name(unit.name, unit.shader, unit.variant)
    }
    if any(name in replaced or not store.record(f"{name}{REFLECTION_SUFFIX}").files for name in names):
        store.remove_step(INDEX_FILE)
