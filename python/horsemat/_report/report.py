"""What a run over many files found."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from horsemat._base.diagnostic import Diagnostic
from horsemat._base.text import plural


class MaterialOutputs(NamedTuple):
    """The files that stand for one material in an output folder, whether just written or up to date."""

    key: str
    source: str
    outputs: tuple[Path, ...]

    def to_dict(self) -> dict[str, Any]:
        return {"key": self.key, "source": self.source, "outputs": [each.as_posix() for each in self.outputs]}


@dataclass(frozen=True, repr=False, kw_only=True)
class Report:
    """What a run over many files found, the `outputs` that it wrote, and those that were `up_to_date`.

    `materials` tells which files each source gave, `removed` what was pruned, and `stages` which checks a validation
    ran. It shows as a table in Jupyter.

    >>> report = hm.validate("materials/")
    >>> if not report.ok:
    ...     print(report)
    """

    file_count: int
    diagnostics: tuple[Diagnostic, ...] = ()
    outputs: tuple[Path, ...] = ()
    up_to_date: tuple[Path, ...] = ()
    stages: tuple[str, ...] = ()
    removed: tuple[Path, ...] = ()
    materials: tuple[MaterialOutputs, ...] = ()

    @property
    def errors(self) -> tuple[Diagnostic, ...]:
        return tuple(each for each in self.diagnostics if each.severity == "error")

    @property
    def warnings(self) -> tuple[Diagnostic, ...]:
        return tuple(each for each in self.diagnostics if each.severity == "warning")

    @property
    def ok(self) -> bool:
        """Whether there is no error."""
        return not self.errors

    def to_dict(self) -> dict[str, Any]:
        """Return what `--format json` prints."""
        return {
            "version": 1,
            "summary": {"files": self.file_count, "errors": len(self.errors), "warnings": len(self.warnings)},
            **({"stages": list(self.stages)} if self.stages else {}),
            **({"materials": [each.to_dict() for each in self.materials]} if self.materials else {}),
            **({"removed": [each.as_posix() for each in self.removed]} if self.removed else {}),
            "diagnostics": [each.to_dict() for each in self.diagnostics],
        }

    def to_sarif(self) -> dict[str, Any]:
        """Return what `--format sarif` prints: a SARIF 2.1.0 log."""
        from .sarif import sarif_log

        return sarif_log(self.diagnostics, self.file_count, self.stages)

    def __str__(self) -> str:
        from .text import text_lines

        return "\n".join([*text_lines(self.diagnostics), *summary_lines(self)])

    def _repr_html_(self) -> str:
        from .text import html_table

        return html_table(self.diagnostics, summary_lines(self))

    def __repr__(self) -> str:
        return f"<Report of {summary_lines(self)[-1]}>"


def summary_lines(report: Report) -> list[str]:
    """Say which stages ran, if any, and count the files and the diagnostics."""
    counts = [plural(len(report.errors), "error"), plural(len(report.warnings), "warning")]
    if notes := len(report.diagnostics) - len(report.errors) - len(report.warnings):
        counts.append(plural(notes, "note"))
    totals = f"{plural(report.file_count, 'file')}: {', '.join(counts)}"
    return [f"Checked: {', '.join(report.stages)}", totals] if report.stages else [totals]
