"""Checking libraries. It needs no GPU."""

from __future__ import annotations

from collections.abc import Iterable

from .._files import StrPath
from .._library import Sources, scan
from .._report import Report, in_reading_order
from .schemas import check_schema


def validate(
    sources: Sources,
    *,
    root: StrPath | None = None,
    include_paths: Iterable[StrPath] = (),
    fast: bool = False,
) -> Report:
    """Checks material files, and folders of them, and reports every problem with its place.

    It checks each document, what it means to its shader, and that its files exist. Unless `fast`, it then holds
    each to the published JSON Schema. `root` and `include_paths` are as for `load`.

    >>> report = hm.validate("materials/")
    >>> report.ok
    True
    """
    entries, diagnostics = scan(sources, root, include_paths)
    if not fast:
        # The schema would only repeat what is known of a file with errors.
        diagnostics += check_schema(entry.path for entry in entries if entry.is_sound)
    return Report(len(entries), in_reading_order(diagnostics))
