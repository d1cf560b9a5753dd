"""Checking libraries. It needs no GPU."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path

from .._files import StrPath, is_folder
from .._library import Library, Sources, as_list, scan
from .._report import Report, in_reading_order
from .._shader import SUFFIX, files_under
from .schemas import check_schema
from .shaders import check_file, check_used_variants


def validate(
    sources: Sources,
    *,
    root: StrPath | None = None,
    include_paths: Iterable[StrPath] = (),
    fast: bool = False,
) -> Report:
    """Checks material files, folders of them and shader files, and reports every problem with its place.

    It checks each document, what it means to its shader, and that its files exist. Unless `fast`, it then holds
    each to the published JSON Schema, and compiles each variant of a custom shader that is in use. `root` and
    `include_paths` are as for `load`.

    >>> report = hm.validate("materials/")
    >>> report.ok
    True
    """
    listed, include_paths = as_list(sources), list(include_paths)
    shaders = [
        each for each in listed if not isinstance(each, Library) and str(each).lower().endswith(SUFFIX)
    ]
    others = [each for each in listed if isinstance(each, Library) or each not in shaders]
    entries, diagnostics = scan(others, root, include_paths) if others else ([], [])
    for empty in [each for each in diagnostics if each.code == "no-materials" and is_folder(each.file)]:
        if found := files_under(Path(empty.file)):  # a folder of shaders alone
            diagnostics.remove(empty)
            shaders += found
    for path in shaders:
        check_file(path, include_paths, fast, diagnostics)
    if not fast:
        # The schema would only repeat what is known of a file with errors.
        diagnostics += check_schema(entry.path for entry in entries if entry.is_sound)
        check_used_variants(entries, diagnostics)
    return Report(len(entries) + len(shaders), in_reading_order(diagnostics))
