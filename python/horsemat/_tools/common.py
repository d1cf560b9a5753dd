"""Argument checks, error handling and file helpers that several batch commands share."""

from __future__ import annotations

import contextlib
import json
import os
import stat
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from horsemat._base.diagnostic import Diagnostic
from horsemat._base.errors import InputError, UsageError
from horsemat._base.files import StrPath, is_folder
from horsemat._report.catalog import diagnostic
from horsemat._report.codes import Code

if TYPE_CHECKING:
    from horsemat._sources.entries import Entry

INCOMPLETE_LISTING_CODES = ("missing-source", "unreadable-file", "outside-sources", "limit-exceeded")
"""After one of these errors, a source may hold materials that the run did not find."""


_MAX_RECORD_SIZE = 256 << 20


def read_limited(path: StrPath) -> bytes:
    """Read a record or a document from an output folder. Raises ValueError if it is too large or not a regular file."""
    info = os.stat(path)  # noqa: PTH116 (called for each file)
    if not stat.S_ISREG(info.st_mode) or info.st_size > _MAX_RECORD_SIZE:
        raise ValueError("it is too large, or not a regular file")
    with open(path, "rb") as file:  # noqa: PTH123 (called for each file)
        return file.read()


def read_json(path: StrPath) -> Any:
    """Read a JSON file from an output folder. Raises OSError if it is unreadable, and ValueError if it is damaged."""
    try:
        return json.loads(read_limited(path))
    except RecursionError:
        raise ValueError("it is nested too deeply") from None


def check_time_limit(time_limit: float | None) -> None:
    if time_limit is not None and not (isinstance(time_limit, int | float) and time_limit > 0):
        raise UsageError(f"time_limit must be a positive number of seconds, not {time_limit!r}")


def require_output_folder(folder: Path, sources: Iterable[Path], suggestion: str) -> None:
    """Raise UsageError if the output is a file, or is one of the sources. `suggestion` names a subfolder to use."""
    if os.path.lexists(folder) and not is_folder(folder):
        raise UsageError(f"the output {folder} is not a folder")
    if os.path.realpath(folder) in map(os.path.realpath, sources):
        raise UsageError(
            f"the output {folder} is a source too; give it a folder of its own, such as {folder / suggestion}"
        )


@contextlib.contextmanager
def collect_errors(code: Code, file: str, diagnostics: list[Diagnostic]) -> Iterator[None]:
    """Catch an InputError and add it to `diagnostics`, so that the run continues.

    An error that carries no diagnostics is reported with `code`, at `file`.
    """
    try:
        yield
    except InputError as error:
        diagnostics += error.diagnostics or [diagnostic(code, file, str(error))]


def without_duplicate_keys(
    entries: Iterable[Entry], diagnostics: list[Diagnostic], *, ignore_case: bool = False
) -> list[Entry]:
    """Return the first entry with each key, and report every later one as an error."""
    by_key: dict[str, Entry] = {}
    for entry in entries:
        first = by_key.setdefault(entry.key.casefold() if ignore_case else entry.key, entry)
        if first is not entry:
            message = f'a material in {first.file} has the same key, "{entry.key}"'
            diagnostics.append(diagnostic("duplicate-path", entry.file, message))
    return list(by_key.values())


def remove_empty_parents(file: Path, top: Path) -> None:
    """Remove the empty folders between a deleted file and `top`, which stays."""
    with contextlib.suppress(OSError):  # rmdir fails at the first folder that is not empty
        for folder in file.relative_to(top).parents[:-1]:
            (top / folder).rmdir()
