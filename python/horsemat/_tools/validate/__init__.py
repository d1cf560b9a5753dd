"""Validating materials, textures and shaders. No graphics device is needed."""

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
_MAX_FIX_ROUNDS = 40  # more than the longest allowed chain of parents


def _discover(sources: list[Source]) -> Discovery:
    """Find the materials and shaders, and collect the C library's diagnostics for them."""
    found = discover(sources, with_shaders=True)
    for entry in found.entries:
        if isinstance(entry, ObjectEntry):
            problems = check_document(document_of(entry.material), definition_of(entry.material).options)
            found.diagnostics += (replace(each, file=each.file or entry.file) for each in problems)
    if len(sources) > 1:
        found.diagnostics += find_repeated_names(found.entries)
    return found


def _fix(found: Discovery, configs: Configs, fixed: list[Path], failures: list[Diagnostic]) -> Discovery:
    """Apply the automatic fixes, and return the sources as they are afterwards.

    Fixing the path of a parent or a shader can reveal more paths to fix, so this repeats until nothing changes.
    """
    from .fix import apply_fixes, files_within

    folders = list(map(str, paths_of(found.sources)))
    for _ in range(_MAX_FIX_ROUNDS):
        fixable = files_within((entry.file for entry in found.entries), folders)
        changed = apply_fixes(apply_severities(found.diagnostics, configs), fixable, failures)
        if not changed:
            break
        fixed += changed
        found = _discover(list(found.sources))
    return found


def _standalone_shaders(found: Discovery) -> list[Path]:
    """List the shader files to check separately: those that the user named, and those that no material uses."""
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
    """Check materials, their textures and their shaders, and report each problem with its file and line.

    No graphics device is needed.

    Args:
        sources: The materials to check, as for `convert`, and `.matershader` files.
        root: The library's root folder, as for `load`.
        include_paths: Folders to search for the files that shaders `#include`.
        allow: Folders outside the sources that they may refer to. A reference to any other file is an error.
        encoding: The text encoding of MTL and OBJ files and of file names in zip archives, such as `"cp1252"`. The
            default is UTF-8.
        fast: Check only the syntax, the values and the paths. Skip schemas, image contents, shader compilation and
            the studio's own rules.
        strict: Treat warnings as errors, as `strict = true` in the rules does.
        fix: First correct the letter case and the slashes of paths in `.material.json` files, in place. The report's
            `outputs` lists the files that changed.
        schema: The path of a JSON Schema that every `.material.json` file must also satisfy.
        config: A TOML file of validation rules. The default is the `horsemat.toml` or `pyproject.toml` nearest to each
            material.
        jobs: The number of parallel jobs. The default is the number of CPU cores.
        executor: A `concurrent.futures.Executor` to run the work on, such as a Dask cluster's. Its processes must be
            spawned, not forked, and must see the files at the same paths.
        progress: A function that is called with the number of files done and the total.

    Returns:
        A report of every error, warning and note. Problems in the sources are reported there, and not raised.

    Raises:
        UsageError: An argument is invalid.

    Example:
        ```python
        report = hm.validate("materials/")
        if not report.ok:
            print(report)
        ```
    """
    if fast and schema is not None:
        raise UsageError("a fast check skips schemas; pass only one of fast and schema")
    options = LoadOptions.from_arguments(root, include_paths, encoding=encoding)
    parallel = ParallelMap(executor, jobs, progress_or_notebook_bar(progress, "Checking"))
    configs = Configs(config, strict=strict)
    found = _discover(confine(as_sources(sources, options), allow))
    fixed: list[Path] = []
    diagnostics: list[Diagnostic] = []
    if fix:
        found = _fix(found, configs, fixed, diagnostics)
    diagnostics += found.diagnostics
    shaders = _standalone_shaders(found)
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
