"""Reporting and pruning the thumbnails of materials that no longer exist."""

from __future__ import annotations

import os
import posixpath
from collections.abc import Iterator
from pathlib import Path

from horsemat._base.diagnostic import Diagnostic, errors_in
from horsemat._base.errors import InputError
from horsemat._base.files import absolute, files_under, is_inside, relative_path
from horsemat._base.image_files import THUMBNAIL_FORMATS
from horsemat._base.signature import is_unedited, read_signature
from horsemat._report.catalog import diagnostic
from horsemat._sources.arguments import paths_of
from horsemat._tools.common import INCOMPLETE_LISTING_CODES, remove_empty_parents

from .batch import BatchResult
from .record import IN_MEMORY, RECORD_FILE, Origin, read_record, source_id, write_record
from .run import ThumbnailRun


def _prefixes(name: str) -> Iterator[str]:
    """Yield a key or file name, and then each prefix of it that ends before a slash or a dot, down to ""."""
    yield name
    while name:
        name = name[: max(name.rfind("/"), name.rfind("."), 0)]
        yield name


class _StaleThumbnails:
    def __init__(self, run: ThumbnailRun, record: dict[str, Origin], prune: bool) -> None:
        self._run = run
        self._folder = run.batch.folder
        self._prune = prune
        self._ids = {
            path: source_id(path, self._folder, run.as_models) for path in paths_of(run.found.sources)
        }
        self._current_keys = {each.key for each in run.results}
        self.record = record
        self.removed: list[str] = []
        self.diagnostics: list[Diagnostic] = []

    def _id_of(self, result: BatchResult) -> str:
        return self._ids[result.source] if result.source else IN_MEMORY

    def record_run(self, sheets: list[BatchResult]) -> None:
        results = self._run.results
        for result in results:
            self.record.update(
                dict.fromkeys(result.names, Origin([result.key], [self._id_of(result)], False))
            )
        for sheet in sheets:
            sources = sorted(set(map(self._id_of, sheet.shown)))
            self.record.update(
                dict.fromkeys(sheet.names, Origin([each.key for each in sheet.shown], sources, True))
            )

    def _uncertain_keys(self) -> set[str]:
        """Return the key prefixes under which an error may have hidden a material."""
        keys = {job.key for job in self._run.failed_jobs}
        found = self._run.found
        unlisted = {
            absolute(each.file)
            for each in errors_in(found.diagnostics)
            if each.code in INCOMPLETE_LISTING_CODES
        }
        if unlisted:
            unlisted -= {absolute(each.file) for each in found.entries}
        for file in unlisted:
            for source in self._ids:
                if file == absolute(source) or is_inside(file, source):
                    keys.add(posixpath.dirname(relative_path(file, source)))
        return keys

    def _report(self, name: str, message: str, hint: str) -> None:
        self.diagnostics.append(diagnostic("stale-output", Path(self._folder, name), message, hint))

    def _remove(self, name: str) -> None:
        path = Path(self._folder, name)
        try:
            path.unlink(missing_ok=True)
        except OSError as error:
            self.diagnostics.append(diagnostic("write-failed", path, f"cannot remove it: {error.strerror}"))
            return
        self.removed.append(name)
        del self.record[name]
        remove_empty_parents(path, Path(self._folder))

    def _report_or_prune(self, name: str, cause: str) -> None:
        """Handle one stale file. `cause` says why it is stale."""
        path = Path(self._folder, name)
        is_direct = Path(os.path.realpath(path)) == Path(os.path.realpath(self._folder), name)
        if not os.path.lexists(path):
            del self.record[name]
        elif not is_direct or not is_unedited(path):
            self._report(
                name,
                f"{cause}, but this file was edited or is a link, so it stays",
                "delete it if you do not need it",
            )
        elif self._run.is_source(name):
            self._report(
                name, f"{cause}, but a source uses this file, so it stays", "move it among the sources"
            )
        elif self._prune:
            self._remove(name)
        else:
            self._report(name, cause, "--prune removes it")

    def check_recorded(self, sheets: list[BatchResult] | None) -> None:
        """Report or prune the stale thumbnails of this run's sources, and the contact sheets that are obsolete."""
        source_ids = set(self._ids.values())
        uncertain = self._uncertain_keys()
        current = {each.key for each in sheets or ()}
        for name, origin in list(self.record.items()):
            if name in current or not source_ids.issuperset(origin.sources):
                continue
            missing = [key for key in origin.keys if key not in self._current_keys]
            gone = [key for key in missing if uncertain.isdisjoint(_prefixes(key))]
            if gone:
                self._report_or_prune(name, f'the material "{gone[0]}" is gone')
            elif origin.is_sheet and sheets is not None and not missing:
                self._report_or_prune(name, "the materials now fit on fewer sheets")

    def report_unrecorded(self) -> None:
        """Report the thumbnails that have no record and no current material, such as those from horsemat 1.0."""
        folder = Path(self._folder)
        nested = {each.parent.parent for each in folder.glob(f"*/**/{RECORD_FILE}")}
        for path in files_under(folder, [f".{each}" for each in THUMBNAIL_FORMATS]):
            name = path.relative_to(folder).as_posix()
            if name in self.record or not self._current_keys.isdisjoint(_prefixes(name)):
                continue
            if read_signature(str(path)) is not None and nested.isdisjoint(path.parents):
                message = "this thumbnail is kept, since there is no record of its source"
                self._report(name, message, "delete it if its material is gone")


def update_record_and_prune(
    run: ThumbnailRun, sheets: list[BatchResult] | None, prune: bool
) -> tuple[list[str], list[Diagnostic]]:
    """Record a run's thumbnails, and report or prune the stale ones. Return the removed names and the diagnostics."""
    folder = run.batch.folder
    before = read_record(folder)
    if before is None:
        message = "this record is from a later version of horsemat, so nothing is recorded or pruned"
        return [], [diagnostic("stale-output", Path(folder, RECORD_FILE), message, "upgrade horsemat")]
    leftovers = _StaleThumbnails(run, dict(before), prune)
    leftovers.record_run(sheets or [])
    leftovers.check_recorded(sheets)
    if prune:
        leftovers.report_unrecorded()
    if leftovers.record != before:
        try:
            write_record(folder, leftovers.record)
        except InputError as error:
            leftovers.diagnostics.append(diagnostic("write-failed", Path(folder, RECORD_FILE), str(error)))
    return sorted(leftovers.removed), leftovers.diagnostics
