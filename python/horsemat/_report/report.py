"""The report that batch functions return."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from horsemat._base.diagnostic import Diagnostic
from horsemat._base.text import plural


class MaterialOutputs(NamedTuple):
    """The output files of one material. `Report.materials` holds these.

    Attributes:
        key: The material's key, which its outputs are named after.
        source: The file that the material came from.
        outputs: Its output files, whether they were just written or were already up to date.
    """

    key: str
    source: str
    outputs: tuple[Path, ...]

    def to_dict(self) -> dict[str, Any]:
        """Return the entry as it appears in a JSON report."""
        return {"key": self.key, "source": self.source, "outputs": [each.as_posix() for each in self.outputs]}


@dataclass(frozen=True, repr=False, kw_only=True)
class Report:
    """The result of a batch function, such as `validate`, `convert` or `thumbnails`.

    Printing a report gives the text that the command line shows. Jupyter displays it as a table.

    Attributes:
        file_count: The number of source files that were processed.
        diagnostics: Every error, warning and note.
        outputs: The files that were written.
        up_to_date: The output files that did not need to be written again.
        stages: The names of the checks that a validation ran.
        removed: The stale output files that were deleted.
        materials: For each material, its `key`, its `source` file and its `outputs`.

    Example:
        ```python
        import horsemat as hm

        report = hm.validate(hm.presets["gold"])
        if not report.ok:
            print(report)
        ```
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
        """The diagnostics that are errors."""
        return tuple(each for each in self.diagnostics if each.severity == "error")

    @property
    def warnings(self) -> tuple[Diagnostic, ...]:
        """The diagnostics that are warnings."""
        return tuple(each for each in self.diagnostics if each.severity == "warning")

    @property
    def ok(self) -> bool:
        """Whether there are no errors. Warnings do not count."""
        return not self.errors

    def to_dict(self) -> dict[str, Any]:
        """Return the report as the JSON data that `--format json` prints."""
        return {
            "version": 1,
            "summary": {"files": self.file_count, "errors": len(self.errors), "warnings": len(self.warnings)},
            **({"stages": list(self.stages)} if self.stages else {}),
            **({"materials": [each.to_dict() for each in self.materials]} if self.materials else {}),
            **({"outputs": [each.as_posix() for each in self.outputs]} if self.outputs else {}),
            **({"removed": [each.as_posix() for each in self.removed]} if self.removed else {}),
            "diagnostics": [each.to_dict() for each in self.diagnostics],
        }

    def to_sarif(self) -> dict[str, Any]:
        """Return the report as the SARIF 2.1.0 log that `--format sarif` prints."""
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
    """Return the closing lines of a report: the stages that ran, and the counts of files and diagnostics."""
    counts = [plural(len(report.errors), "error"), plural(len(report.warnings), "warning")]
    if notes := len(report.diagnostics) - len(report.errors) - len(report.warnings):
        counts.append(plural(notes, "note"))
    totals = f"{plural(report.file_count, 'file')}: {', '.join(counts)}"
    return [f"Checked: {', '.join(report.stages)}", totals] if report.stages else [totals]
