"""Diagnostics, and reports of them."""

from __future__ import annotations

import os
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal

Severity = Literal["error", "warning", "info"]

_JSON_KEYS = ("code", "severity", "message", "file", "line", "column", "pointer", "hint")


@dataclass(frozen=True, kw_only=True)
class Diagnostic:
    """One problem in a file. `code` is stable, `line` and `column` count from 1, and `pointer` is a JSON Pointer.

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
    _replacement: str | None = field(default=None, compare=False, repr=False)

    @property
    def _place(self) -> str:
        return ":".join(str(part) for part in (self.file, self.line, self.column) if part)

    def _to_dict(self) -> dict[str, Any]:
        return {key: getattr(self, key) for key in _JSON_KEYS}

    def __str__(self) -> str:
        lines = [f"{self._place}{': ' if self._place else ''}{self.severity} {self.code}: {self.message}"]
        if self.source_line:
            lines.append(f"{self.line:5} | {self.source_line.replace(chr(9), ' ')}")
            lines += [f"      | {'^':>{self.column}}"] if self.column else []
        if self.hint:
            lines.append(f"  hint: {self.hint}")
        return "\n".join(map(printable, lines))


def printable(text: str) -> str:
    """Text from users' files, with what could steer a terminal spelt out."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in text)


def plural(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"


@dataclass(frozen=True, repr=False, kw_only=True)
class Report:
    """What a run over many files found, the `outputs` that it wrote, and those that were `up_to_date`.

    `stages` names the checks that a validation ran. It shows as a table in Jupyter.

    >>> report = hm.validate("materials/")
    >>> if not report.ok:
    ...     print(report)
    """

    file_count: int
    diagnostics: tuple[Diagnostic, ...] = ()
    outputs: tuple[Path, ...] = ()
    up_to_date: tuple[Path, ...] = ()
    stages: tuple[str, ...] = ()
    strict: bool = False

    @property
    def errors(self) -> tuple[Diagnostic, ...]:
        return tuple(each for each in self.diagnostics if each.severity == "error")

    @property
    def warnings(self) -> tuple[Diagnostic, ...]:
        return tuple(each for each in self.diagnostics if each.severity == "warning")

    @property
    def ok(self) -> bool:
        """Whether there is no error and, if the report is `strict`, no warning."""
        return not self.errors and not (self.strict and self.warnings)

    def to_dict(self) -> dict[str, Any]:
        """What `--format json` prints."""
        return {
            "version": 1,
            "summary": {"files": self.file_count, "errors": len(self.errors), "warnings": len(self.warnings)},
            **({"stages": list(self.stages)} if self.stages else {}),
            "diagnostics": [each._to_dict() for each in self.diagnostics],
        }

    def to_sarif(self) -> dict[str, Any]:
        """What `--format sarif` prints: a SARIF 2.1.0 log."""
        from ._report_formats import sarif

        return sarif(self)

    def _summary(self) -> str:
        notes = len(self.diagnostics) - len(self.errors) - len(self.warnings)
        counts = [plural(len(self.errors), "error"), plural(len(self.warnings), "warning")]
        counts[1] += " (strict)" if self.strict and self.warnings else ""
        return (
            f"{plural(self.file_count, 'file')}: {', '.join(counts + [plural(notes, 'note')] * bool(notes))}"
        )

    def __str__(self) -> str:
        from ._report_formats import text

        return text(self)

    def _repr_html_(self) -> str:
        from ._report_formats import table

        return table(self)

    def __repr__(self) -> str:
        return f"<Report of {self._summary()}>"


def as_shown(diagnostics: Iterable[Diagnostic]) -> list[Diagnostic]:
    """Workers are given absolute paths. This makes those under the working folder relative again."""
    here = os.path.join(Path.cwd(), "")  # noqa: PTH118 (with the last slash)
    return [
        replace(
            each,
            file=each.file.removeprefix(here),
            message=each.message.replace(here, "") if here[1:] else each.message,
        )
        for each in diagnostics
    ]


def in_reading_order(diagnostics: Iterable[Diagnostic]) -> tuple[Diagnostic, ...]:
    """By file and place, each once."""
    return tuple(
        sorted(
            dict.fromkeys(diagnostics), key=lambda d: (d.file, d.line or 0, d.column or 0, d.code, d.message)
        )
    )
