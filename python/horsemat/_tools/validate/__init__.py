"""Checking libraries. It needs no GPU."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from horsemat._base.diagnostic import Diagnostic, sort_diagnostics, with_display_paths
from horsemat._base.errors import UsageError
from horsemat._base.files import StrPath, absolute, as_path, forward_slashes
from horsemat._base.parallel import ParallelMap, Progress
from horsemat._base.progress import progress_or_notebook_bar
from horsemat._model.definition import check_document
from horsemat._model.load_options import LoadOptions
from horsemat._model.material import definition_of, document_of
from horsemat._report.report import Report
from horsemat._sources.arguments import Sources, as_sources, paths_of
from horsemat._sources.config import Configs, apply_severities
from horsemat._sources.confine import confine
from horsemat._sources.discovery import Discovery, Source, discover
from horsemat._sources.entries import ObjectEntry

from .overrides import find_unmatched_overrides
from .rules import find_repeated_names
from .shaders import check_shader_file

if TYPE_CHECKING:
    from concurrent.futures import Executor

    from .textures import Inspected

_FAST_STAGES = ("documents", "meaning", "paths")
_LATER_STAGES = ("schema", "images", "pixels", "shaders")
_MAX_FIX_ROUNDS = 40  # more than a material has ancestors


def _discover(sources: list[Source]) -> Discovery:
    """Find the materials and the shaders, with all that the C library has to say of them."""
    found = discover(sources, with_shaders=True)
    for entry in found.entries:
        if isinstance(entry, ObjectEntry):
            problems = check_document(document_of(entry.material), definition_of(entry.material).options)
            found.diagnostics += (replace(each, file=each.file or entry.file) for each in problems)
    if len(sources) > 1:
        found.diagnostics += find_repeated_names(found.entries)
    return found


def _fix(found: Discovery, configs: Configs, fixed: list[Path], failures: list[Diagnostic]) -> Discovery:
    """Repair what can be, and return what the sources hold afterwards.

    A parent or a shader that is found at last may show more to repair, so it takes rounds.
    """
    from .fix import apply_fixes, files_within

    folders = list(map(str, paths_of(found.sources)))
    for _ in range(_MAX_FIX_ROUNDS):
        own = files_within((entry.file for entry in found.entries), folders)
        changed = apply_fixes(apply_severities(found.diagnostics, configs), own, failures)
        if not changed:
            break
        fixed += changed
        found = _discover(list(found.sources))
    return found


def _unused_shaders(found: Discovery) -> list[Path]:
    """List the shader files to check on their own: those that were named, and those that no material uses."""
    named = set(paths_of(found.sources))
    used = {entry.shader for entry in found.entries}
    return [each for each in found.shaders if each in named or forward_slashes(absolute(each)) not in used]


def _check_imports(
    found: Discovery, parallel: ParallelMap, diagnostics: list[Diagnostic], *, fast: bool
) -> list[Inspected]:
    """Check the sources of other formats. Unless `fast`, return their materials for the later stages."""
    if not found.documents and not found.image_folders:
        return []
    from .imports import CheckingImporter

    materials: list[Inspected] = []
    for outcome in CheckingImporter(fast=fast).walk(found, parallel):
        materials += filter(None, outcome.results)
        diagnostics += with_display_paths(outcome.diagnostics)
    return materials


def validate(
    sources: Sources,
    *,
    root: StrPath | None = None,
    include_paths: Iterable[StrPath] = (),
    allow: StrPath | Iterable[StrPath] = (),
    encoding: str | None = None,
    fast: bool = False,
    strict: bool = False,
    fix: bool = False,
    schema: StrPath | None = None,
    config: StrPath | None = None,
    jobs: int | None = None,
    executor: Executor | None = None,
    progress: Progress | None = None,
) -> Report:
    """Check materials of any format, folders of them, Materials and shader files, and report each problem's place.

    fast      check only documents, their meaning and their paths; not schemas, images, pixels, shaders or budgets
    strict    makes every warning an error, as `strict = true` in the house rules does
    fix       first repair paths' letter case and slashes in material files, which become the report's `outputs`
    schema    a JSON Schema of your own, which every document must satisfy as well
    config    a file of house rules, in place of the nearest horsemat.toml or pyproject.toml
    root, include_paths, encoding      as for `load`
    allow, jobs, executor, progress    as for `thumbnails`

    >>> report = hm.validate("materials/")
    >>> report.ok
    True
    """
    if fast and schema is not None:
        raise UsageError("a fast check runs no schema; leave out one of the two")
    options = LoadOptions.from_arguments(root, include_paths, encoding=encoding)
    parallel = ParallelMap(executor, jobs, progress_or_notebook_bar(progress, "Checking"))
    configs = Configs(config, strict=strict)
    found = _discover(confine(as_sources(sources, options), allow))
    fixed: list[Path] = []
    diagnostics: list[Diagnostic] = []
    if fix:
        found = _fix(found, configs, fixed, diagnostics)
    diagnostics += found.diagnostics
    shaders = _unused_shaders(found)
    for path in shaders:
        check_shader_file(replace(options, path=path, boundary=found.boundary), fast, diagnostics)
    stages: tuple[str, ...] = _FAST_STAGES
    if fast:
        _check_imports(found, parallel, diagnostics, fast=True)
    else:
        from .full import FullCheck

        check = FullCheck(configs, found.boundary, None if schema is None else str(as_path(schema)))
        for entry in found.entries:
            check.add_entry(entry)
        for inspected in _check_imports(found, parallel, diagnostics, fast=False):
            check.add_imported(inspected)
        diagnostics += check.finish(found, parallel)
        stages += _LATER_STAGES
        if schema is not None or configs.has_rules:
            stages += ("house-rules",)
    diagnostics += find_unmatched_overrides(found, configs)
    file_count = found.file_count + len(shaders)
    return Report(
        file_count=file_count,
        diagnostics=sort_diagnostics([*apply_severities(diagnostics, configs), *configs.diagnostics]),
        outputs=tuple(sorted(set(fixed))),
        stages=stages if file_count else (),
    )
