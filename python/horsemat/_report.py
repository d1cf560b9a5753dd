"""Diagnostics, and reports of them."""

from __future__ import annotations

from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Literal

Severity = Literal["error", "warning", "info"]


@dataclass(frozen=True)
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

    def __str__(self) -> str:
        place = ":".join(str(part) for part in (self.file, self.line, self.column) if part)
        lines = [f"{place}{': ' if place else ''}{self.severity} {self.code}: {self.message}"]
        if self.source_line:
            lines.append(f"{self.line:5} | {self.source_line.replace(chr(9), ' ')}")
            lines += [f"      | {'^':>{self.column}}"] if self.column else []
        if self.hint:
            lines.append(f"  hint: {self.hint}")
        return "\n".join(map(printable, lines))


def printable(text: str) -> str:
    """Text from users' files, with what could steer a terminal spelt out."""
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in text)


def plural(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"


@dataclass(frozen=True, repr=False)
class Report:
    """What a run over many files found, the `outputs` that it wrote, and those that were `up_to_date`.

    >>> report = hm.validate("materials/")
    >>> if not report.ok:
    ...     print(report)
    """

    files: int
    diagnostics: tuple[Diagnostic, ...] = ()
    outputs: tuple[Path, ...] = ()
    up_to_date: tuple[Path, ...] = ()

    @property
    def errors(self) -> tuple[Diagnostic, ...]:
        return tuple(each for each in self.diagnostics if each.severity == "error")

    @property
    def warnings(self) -> tuple[Diagnostic, ...]:
        return tuple(each for each in self.diagnostics if each.severity == "warning")

    @property
    def ok(self) -> bool:
        """Whether there is no error. Warnings do not count."""
        return not self.errors

    def to_dict(self) -> dict[str, Any]:
        """What `--format json` prints."""
        return {
            "version": 1,
            "summary": {"files": self.files, "errors": len(self.errors), "warnings": len(self.warnings)},
            "diagnostics": [
                {key: value for key, value in asdict(each).items() if key != "source_line"}
                for each in self.diagnostics
            ],
        }

    def _summary(self) -> str:
        counts = plural(len(self.errors), "error"), plural(len(self.warnings), "warning")
        return f"{plural(self.files, 'file')}: {', '.join(counts)}"

    def __str__(self) -> str:
        return "\n".join([*map(str, self.diagnostics), self._summary()])

    def __repr__(self) -> str:
        return f"<Report of {self._summary()}>"


def in_reading_order(diagnostics: list[Diagnostic]) -> tuple[Diagnostic, ...]:
    """By file and place, each once."""
    return tuple(sorted(dict.fromkeys(diagnostics), key=lambda d: (d.file, d.line or 0, d.column or 0)))
