"""Checking the sources of other formats: first by their own rules, and then as horsemat reads them."""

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

# A reader says these of what it made of a source. The format's check says what is wrong with the source itself.
_SUPERSEDED = {
    *LOSS_CODES,
    "suspect-value",
    "path-guessed",
    "missing-texture",
    "missing-source",
    "unreadable-image",
}


def _place(each: Diagnostic) -> tuple[str, str | int | None]:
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
        """Gather what the later stages need of a material, in the process that read it."""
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

    def merge(self, of_reader: list[Diagnostic]) -> list[Diagnostic]:
        """Return the check's diagnostics, and those of the reader's that add to them."""
        if not self._fast:
            self._textures.check_leftovers()
        own = self._checker.diagnostics
        places = set(map(_place, errors_in(own)))
        covered = _SUPERSEDED | ({each.code for each in own} & {"outside-sources", "lfs-pointer"})
        if places:
            covered.add("unused-file")
        return own + [each for each in of_reader if each.code not in covered and _place(each) not in places]


def _no_action(_entry: ImportedEntry) -> None:
    """Stand in for the action, which each job gets anew."""


@dataclass(frozen=True)
class CheckingImporter(Importer[Inspected | None]):
    """Checks each source, and gives each material that the later stages can take."""

    action: Callable[[ImportedEntry], Inspected | None] = _no_action
    fast: bool = False

    def run(self, job: ImportJob) -> Outcome[Inspected | None]:
        if job.reader is None:  # an archive, whose files come back here
            return super().run(job)
        reader = _CheckingReader(job.reader, self.fast)
        outcome = Importer.run(replace(self, action=reader.inspect), job._replace(reader=reader))
        outcome.diagnostics = reader.merge(outcome.diagnostics)
        return outcome
