"""Which variants of which shaders to compile, and under what names."""

from __future__ import annotations

import hashlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from .._codes import diagnostic
from .._errors import InputError, UsageError
from .._files import StrPath, as_path, as_several, files_under, is_folder
from .._library import Sources, scan
from .._report import Diagnostic
from .._shader import SUFFIX, Shader
from .._variants import Usage, Variant, usages


@dataclass(frozen=True)
class Unit:
    """One variant of one shader. Names are relative to the output folder, and have no suffix."""

    shader: Shader
    source: str
    shader_name: str
    name: str
    variant: Variant
    materials: list[str]


@dataclass
class Plan:
    units: list[Unit] = field(default_factory=list)
    inputs: list[Path] = field(default_factory=list)
    files: int = 0


def _shader_files(sources: list[StrPath], diagnostics: list[Diagnostic]) -> Iterator[tuple[Path, Path]]:
    """Each, with the folder under the output that mirrors its own."""
    for source in map(as_path, sources):
        if not is_folder(source):
            yield source, Path()
            continue
        found = files_under(source, [SUFFIX])
        if not found:
            diagnostics.append(diagnostic("missing-source", source, f"this folder holds no {SUFFIX} file"))
        yield from ((path, path.parent.relative_to(source)) for path in found)


def _variant_name(name: str, shader: Shader, variant: Variant) -> str:
    """Keywords spelt out would soon be too long for a file's name."""
    if variant == Variant((), shader._facts["variant"]["blend_mode"]):
        return name
    return f"{name}-{hashlib.sha256(repr((sorted(variant.keywords), variant.blend_mode)).encode()).hexdigest()[:8]}"


def _used_variants(
    materials: Sources,
    root: StrPath | None,
    include_paths: list[StrPath],
    plan: Plan,
    diagnostics: list[Diagnostic],
) -> dict[str, Usage]:
    entries, found = scan(materials, root, include_paths)
    diagnostics += [each for each in found if each.severity == "error"]
    keys: dict[str, Path] = {}
    for entry in (entry for entry in entries if keys.setdefault(entry.key, entry.path) != entry.path):
        message = f"this file has the same key as {keys[entry.key]}"
        diagnostics.append(diagnostic("duplicate-path", entry.path, message))
    used = usages((entry for entry in entries if keys[entry.key] == entry.path), diagnostics)
    plan.inputs += (Path(file) for usage in used.values() for file in usage.documents)
    return used


def plan_units(
    shaders: StrPath | Iterable[StrPath],
    keywords: tuple[str, ...],
    blend_mode: str | None,
    materials: Sources | None,
    root: StrPath | None,
    include_paths: list[StrPath],
    diagnostics: list[Diagnostic],
) -> Plan:
    plan, owners = Plan(), dict[str, str]()
    sources = as_several(shaders)
    if not sources and materials is None:
        raise UsageError("give some shaders, or the materials whose shaders to compile")
    used = {} if materials is None else _used_variants(materials, root, include_paths, plan, diagnostics)
    for path, folder in _shader_files(sources or list(used), diagnostics):
        plan.files += 1
        try:
            shader = Shader(path, include_paths=include_paths)
        except InputError as error:
            diagnostics += error.diagnostics
            continue
        name, reference = (folder / shader.name).as_posix(), shader._facts["shader"]
        if name in owners:
            if owners[name] != reference:
                message = f"its files, {name}.*, would also be those of {owners[name]}"
                diagnostics.append(diagnostic("duplicate-path", path, message))
            continue
        owners[name] = reference
        plan.inputs += shader.files
        if reference in used:
            for variant, keys in used[reference].variants.items():
                plan.units.append(
                    Unit(shader, str(path), name, _variant_name(name, shader, variant), variant, keys)
                )
        else:
            plan.units.append(Unit(shader, str(path), name, name, Variant(keywords, blend_mode), []))
    return plan
