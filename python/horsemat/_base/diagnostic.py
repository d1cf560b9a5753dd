"""One problem in a file."""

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
    """One problem in a file. `code` is stable, `line` and `column` count from 1, and `pointer` is a JSON Pointer.

    `file` has forward slashes on every system.

    >>> print(report.diagnostics[0])
    iron.material.json:9:5: error unknown-parameter: PBR has no parameter "roughnes"
        9 |     "roughnes": {"type": "scalar", "value": 0.5}
          |     ^
      hint: did you mean "roughness"?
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
    """The right text for the string at `pointer`, where there is exactly one."""
    material: str | None = field(default=None, compare=False, repr=False)
    """The key of the material that it is about, where the file may hold several."""

    if os.sep != "/":

        def __post_init__(self) -> None:
            object.__setattr__(self, "file", self.file.replace(os.sep, "/"))

    @property
    def location(self) -> str:
        """The file, line and column as editors read them, such as "iron.material.json:9:5"."""
        return ":".join(str(part) for part in (self.file, self.line, self.column) if part)

    def to_dict(self) -> dict[str, Any]:
        """Return it as it stands in a JSON report."""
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
    """Make the paths under the working folder relative again, since workers are given absolute ones."""
    here = os.path.join(Path.cwd(), "")  # noqa: PTH118 (with the last slash)
    spellings = "|".join(map(re.escape, {here, here.replace(os.sep, "/")}))
    # Only the start of a path counts: in the folder /data, "/mnt/data/a.png" and "x/data/a.png" stay as they are.
    prefix = re.compile(rf"""(?<![^\s"'(<@=])(?:{spellings})""")

    def shortened(text: str) -> str:
        return text if here == "/" else prefix.sub("", text)

    return [
        replace(
            each,
            file=each.file.removeprefix(here.replace(os.sep, "/")),
            message=shortened(each.message),
            hint=each.hint and shortened(each.hint),
        )
        for each in diagnostics
    ]


def sort_diagnostics(diagnostics: Iterable[Diagnostic]) -> tuple[Diagnostic, ...]:
    """Sort by file and place, and drop repeats."""

    def order(each: Diagnostic) -> tuple[str, int, int, str, str]:
        return each.file, each.line or 0, each.column or 0, each.code, each.message

    return tuple(sorted(dict.fromkeys(diagnostics), key=order))


def at_archive(found: Diagnostic) -> Diagnostic:
    """Move a diagnostic of a file inside an archive to the archive, for tools that know only a repository's files."""
    archive = next((each for each in Path(found.file).parents if os.path.isfile(each)), None)  # noqa: PTH113 (never raises)
    if archive is None:
        return found
    inner = replace(found, file=Path(found.file).relative_to(archive).as_posix()).location
    return replace(found, file=str(archive), line=None, column=None, message=f"{inner}: {found.message}")
