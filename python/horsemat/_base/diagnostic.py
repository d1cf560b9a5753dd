"""Diagnostics, and helpers that filter, sort and relocate them."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal

from .text import printable

Severity = Literal["error", "warning", "info"]

_JSON_KEYS = ("code", "severity", "message", "file", "line", "column", "pointer", "hint")


@dataclass(frozen=True, kw_only=True)
class Diagnostic:
    """One problem found in a file.

    Printing a diagnostic gives its location and message, the source line and the hint.

    Attributes:
        code: A stable identifier, such as `"unknown-parameter"`.
        severity: `"error"`, `"warning"` or `"info"`.
        message: What is wrong. The wording may change between releases.
        file: The file's path, with forward slashes on every system.
        line: The line number, counted from 1, if it is known.
        column: The column number, counted from 1, if it is known.
        pointer: The JSON Pointer of the value, if the file is JSON.
        hint: A suggestion for fixing the problem.
        source_line: The text of the line, unless it is very long.
        replacement: The corrected string for the value at `pointer`, if exactly one correction is possible.
        material: The key of the material that has the problem, if the file can hold several materials.

    Example:
        ```python
        from pathlib import Path

        import horsemat as hm

        Path("typo.material.json").write_text('{"shader": "PBT"}')
        for problem in hm.validate("typo.material.json").diagnostics:
            print(problem.location, problem.code, problem.hint)
        ```
    """

    code: str
    severity: Severity
    message: str
    file: str
    line: int | None = None
    column: int | None = None
    pointer: str | None = None
    hint: str | None = None
    source_line: str | None = field(default=None, compare=False, repr=False)
    replacement: str | None = field(default=None, compare=False, repr=False)
    material: str | None = field(default=None, compare=False, repr=False)

    if os.sep != "/":

        def __post_init__(self) -> None:
            object.__setattr__(self, "file", self.file.replace(os.sep, "/"))

    @property
    def location(self) -> str:
        """The file, line and column in the form that editors read, such as `"iron.material.json:9:5"`."""
        return ":".join(str(part) for part in (self.file, self.line, self.column) if part)

    def to_dict(self) -> dict[str, Any]:
        """Return the diagnostic as it appears in a JSON report."""
        return {key: getattr(self, key) for key in _JSON_KEYS}

    def __str__(self) -> str:
        prefix = f"{self.location}: " if self.location else ""
        lines = [f"{prefix}{self.severity} {self.code}: {self.message}"]
        if self.source_line:
            lines.append(f"{self.line:5} | {self.source_line.replace(chr(9), ' ')}")
        if self.source_line and self.column:
            lines.append(f"      | {'^':>{self.column}}")
        if self.hint:
            lines.append(f"  hint: {self.hint}")
        return "\n".join(map(printable, lines))


def errors_in(diagnostics: Iterable[Diagnostic]) -> list[Diagnostic]:
    return [each for each in diagnostics if each.severity == "error"]


def with_display_paths(diagnostics: Iterable[Diagnostic]) -> list[Diagnostic]:
    """Make paths under the working folder relative. Workers are given absolute paths, and so report those."""
    here = os.path.join(Path.cwd(), "")  # noqa: PTH118 (with the last slash)
    spellings = "|".join(map(re.escape, {here, here.replace(os.sep, "/")}))
    # Only the start of a path counts: in the folder /data, "/mnt/data/a.png" and "x/data/a.png" stay as they are.
    prefix = re.compile(rf"""(?<![^\s"'(<@=])(?:{spellings})""")

    def make_relative(text: str) -> str:
        return text if here == "/" else prefix.sub("", text)

    return [
        replace(
            each,
            file=each.file.removeprefix(here.replace(os.sep, "/")),
            message=make_relative(each.message),
            hint=each.hint and make_relative(each.hint),
        )
        for each in diagnostics
    ]


def sort_diagnostics(diagnostics: Iterable[Diagnostic]) -> tuple[Diagnostic, ...]:
    """Sort diagnostics by file and position, and drop duplicates."""

    def order(each: Diagnostic) -> tuple[str, int, int, str, str]:
        return each.file, each.line or 0, each.column or 0, each.code, each.message

    return tuple(sorted(dict.fromkeys(diagnostics), key=order))


def at_archive(found: Diagnostic) -> Diagnostic:
    """Point a diagnostic about a file inside an archive at the archive itself.

    Code review tools can annotate only files that exist in the repository.
    """
    archive = next((each for each in Path(found.file).parents if os.path.isfile(each)), None)  # noqa: PTH113 (never raises)
    if archive is None:
        return found
    inner = replace(found, file=Path(found.file).relative_to(archive).as_posix()).location
    return replace(found, file=str(archive), line=None, column=None, message=f"{inner}: {found.message}")
