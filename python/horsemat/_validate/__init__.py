"""Checking libraries. It needs no GPU."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from .._config import Configs
from .._errors import UsageError
from .._files import StrPath, absolute, as_path, as_several, files_under, is_folder
from .._library import Entry, Library, Sources, as_list, path_of, scan
from .._parallel import Progress, Spreader, worker_count
from .._progress import or_notebook_bar
from .._report import Diagnostic, Report, in_reading_order
from .._shader import SUFFIX
from .fix import apply_fixes, files_within
from .house import find_repeated_names, regrade
from .shaders import check_file

if TYPE_CHECKING:
    from concurrent.futures import Executor

_FAST_STAGES = ("documents", "meaning", "paths")
_LATER_STAGES = ("schema", "images", "pixels", "shaders")
_MOST_FIX_ROUNDS = 40  # more than a material has ancestors


def _gather(
    sources: Sources, root: StrPath | None, include_paths: list[StrPath]
) -> tuple[list[Entry], list[StrPath], list[Diagnostic]]:
    """The materials, the shader files that are sources in their own right, and what the C library finds."""
    shaders: list[StrPath] = []
    others: list[StrPath | Library] = []
    for each in as_list(sources):
        if not isinstance(each, Library) and str(each).lower().endswith(SUFFIX):
            shaders.append(each)
        else:
            others.append(each)
    entries, diagnostics = scan(others, root, include_paths) if others else ([], [])
    used = {entry.shader for entry in entries}
    for folder in filter(is_folder, map(str, map(path_of, others))):
        if found := [each for each in files_under(Path(folder), [SUFFIX]) if absolute(each) not in used]:
            diagnostics = [each for each in diagnostics if (each.code, each.file) != ("no-materials", folder)]
            shaders += found
    if len(others) > 1:
        diagnostics += find_repeated_names(entries)
    return entries, shaders, diagnostics


def validate(
    sources: Sources,
    *,
    root: StrPath | None = None,
    include_paths: Iterable[StrPath] = (),
    fast: bool = False,
    strict: bool = False,
    fix: bool = False,
    schema: StrPath | None = None,
    config: StrPath | None = None,
    jobs: int | None = None,
    executor: Executor | None = None,
    progress: Progress | None = None,
) -> Report:
    """Checks material files, folders of them and shader files, and reports every problem with its place.

    fast      check only documents, their meaning and their paths; not schemas, images, pixels, shaders or budgets
    strict    warnings too make the report not `ok`
    fix       first repair paths' letter case and slashes; the report's `outputs` are the files that changed
    schema    a JSON Schema of your own, which every document must satisfy as well
    config    a file of house rules, in place of the nearest horsemat.toml or pyproject.toml
    root, include_paths         as for `load`
    jobs, executor, progress    as for `thumbnails`; they serve to decode images

    >>> report = hm.validate("materials/")
    >>> report.ok
    True
    """
    if fast and schema is not None:
        raise UsageError("a fast check runs no schema; leave out one of the two")
    sources, include_paths, jobs = as_list(sources), as_several(include_paths), worker_count(jobs)
    configs, fixed, failures = Configs(config), list[Path](), list[Diagnostic]()
    entries, shaders, found = _gather(sources, root, include_paths)
    # A parent or shader that is found at last may show more to repair.
    for _ in range(_MOST_FIX_ROUNDS * fix):
        own = files_within((entry.file for entry in entries), map(str, map(path_of, sources)))
        if not (changed := apply_fixes(regrade(found, configs), own, failures)):
            break
        fixed += changed
        entries, shaders, found = _gather(sources, root, include_paths)
    for path in shaders:
        check_file(path, include_paths, fast, found)
    rules = {configs.of(entry.file) for entry in entries}
    stages: tuple[str, ...] = _FAST_STAGES if entries or shaders else ()
    if stages and not fast:
        from .full import check_fully

        spread = Spreader(executor, jobs, or_notebook_bar(progress, "Checking"))
        own_schema = None if schema is None else str(as_path(schema))
        found += check_fully(entries, map(str, map(path_of, sources)), configs, own_schema, spread)
        stages += _LATER_STAGES + ("house-rules",) * (schema is not None or any(each.table for each in rules))
    return Report(
        file_count=len(entries) + len(shaders),
        diagnostics=in_reading_order([*regrade(found + failures, configs), *configs.diagnostics]),
        outputs=tuple(sorted(set(fixed))),
        stages=stages,
        strict=strict,
    )
