"""Checking sources in other formats: first against that format's rules, and then as imported materials."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from horsemat._base.diagnostic import Diagnostic, errors_in
from horsemat._base.errors import InputError
from horsemat._formats.checker import Checker
from horsemat._formats.format import Checkable, Reader
from horsemat._formats.import_context import ImportContext, PendingMaterial
from horsemat._formats.notes import LOSS_CODES
from horsemat._sources.discovery import ImportJob
from horsemat._sources.imported import ImportedEntry
from horsemat._sources.importer import Importer, Outcome, describe_failure

from .source_textures import SourceTextures
from .textures import Inspected

# The reader's diagnostics with these codes are dropped, since the format's own check reports the underlying problem.
_SUPERSEDED = {
    *LOSS_CODES,
    "suspect-value",
    "path-guessed",
    "missing-texture",
    "missing-source",
    "unreadable-image",
}


def _position(each: Diagnostic) -> tuple[str, str | int | None]:
    return each.file, each.pointer or each.line


class _CheckingReader:
    """Runs a format's check before its reader, with the same context."""

    def __init__(self, reader: Reader, fast: bool) -> None:
        self._reader = reader
        self._fast = fast

    def read_materials(self, context: ImportContext) -> Iterator[PendingMaterial]:
        self._checker = Checker(context)
        self._textures = SourceTextures(self._checker)
        try:
            if isinstance(self._reader, Checkable):
                self._reader.check(self._checker)
        except Exception as error:
            self._checker.diagnostics += describe_failure(error, context)
        return self._reader.read_materials(context)

    def inspect(self, entry: ImportedEntry) -> Inspected | None:
        """Collect what the later stages need from a material. This runs in the process that read it."""
        if self._fast:
            return None
        try:
            return self._textures.inspect(entry)
        except InputError as error:
            cause = error.diagnostics[0].message if error.diagnostics else str(error)
            self._checker.skip(
                entry.location, f'the rest of "{entry.name}"', f"horsemat cannot load it: {cause}"
            )
            return None

    def merge(self, reader_diagnostics: list[Diagnostic]) -> list[Diagnostic]:
        """Return the check's diagnostics, followed by the reader's diagnostics that do not repeat them."""
        if not self._fast:
            self._textures.check_leftovers()
        check_diagnostics = self._checker.diagnostics
        positions = set(map(_position, errors_in(check_diagnostics)))
        covered = _SUPERSEDED | (
            {each.code for each in check_diagnostics} & {"outside-sources", "lfs-pointer"}
        )
        if positions:
            covered.add("unused-file")
        return check_diagnostics + [
            each
            for each in reader_diagnostics
            if each.code not in covered and _position(each) not in positions
        ]


def _no_action(_entry: ImportedEntry) -> None:
    """A placeholder. `CheckingImporter.run` sets the real action for each job."""


@dataclass(frozen=True)
class CheckingImporter(Importer[Inspected | None]):
    """An importer that checks each source, and returns its materials for the later stages."""

    action: Callable[[ImportedEntry], Inspected | None] = _no_action
    fast: bool = False

    def run(self, job: ImportJob) -> Outcome[Inspected | None]:
        if job.reader is None:  # an archive; `run` is called again for each file in it
            return super().run(job)
        reader = _CheckingReader(job.reader, self.fast)
        outcome = Importer.run(replace(self, action=reader.inspect), job._replace(reader=reader))
        outcome.diagnostics = reader.merge(outcome.diagnostics)
        return outcome
