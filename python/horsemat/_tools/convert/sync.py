"""Running a conversion. Workers convert the sources that have changed, and this process writes their files."""

from __future__ import annotations

import contextlib
import functools
import os
import posixpath
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from horsemat._base.diagnostic import Diagnostic, errors_in, sort_diagnostics, with_display_paths
from horsemat._base.files import absolute, display_path, is_folder, is_inside
from horsemat._base.folder_lock import locked
from horsemat._base.parallel import ParallelMap
from horsemat._formats.options import ConvertOptions
from horsemat._formats.registry import TARGETS, WRITERS
from horsemat._report.catalog import diagnostic
from horsemat._report.report import MaterialOutputs, Report
from horsemat._sources.arguments import paths_of
from horsemat._sources.discovery import Discovery
from horsemat._sources.imported import ImportedEntry
from horsemat._sources.importer import Importer, job_for
from horsemat._tools.common import INCOMPLETE_LISTING_CODES

from .baking import BakeStep, needs_baking
from .plan import Plan
from .prune import Pruner
from .record import Record
from .references import Children
from .store import Store

if TYPE_CHECKING:
    from horsemat._formats.export_context import ExportedMaterial

    from .placement import PlacedFile, Placer
    from .update import Winner


def _export(options: ConvertOptions, baking: BakeStep, entry: ImportedEntry) -> ExportedMaterial:
    from horsemat._formats.export_context import ExportContext

    surface = baking.apply(options, entry) if needs_baking(options, entry.surface) else entry.surface
    context = ExportContext(options, TARGETS[options.to], entry.context.note, surface)
    if options.to == "horsemat" and surface.name == posixpath.basename(entry.key):
        surface.name = ""  # the file name implies it, and an explicit name could clash with another source's
    return context.finish(entry.key, entry.group, WRITERS[options.to].write(surface, context))


class _Change(NamedTuple):
    """The newly converted files of one source. `is_complete` is false if the source had errors."""

    record: Record
    files: dict[str, PlacedFile]
    is_complete: bool


class _Inputs:
    """The real paths of all the source files. Use it only after every source has been read."""

    def __init__(self, found: Discovery) -> None:
        self._found = found

    @functools.cached_property
    def _paths(self) -> set[str]:
        found = self._found
        files = [*found.used, *found.used_by_sets, *(entry.file for entry in found.entries)]
        files += (str(job.path) for job in found.documents)
        files += (str(file) for each in found.image_folders for file in each.files)
        return set(map(os.path.realpath, files))

    def __contains__(self, path: object) -> bool:
        return path in self._paths


class _Sync:
    def __init__(
        self, found: Discovery, options: ConvertOptions, baking: BakeStep, store: Store, winner: Winner
    ) -> None:
        self._found = found
        self._options = options
        self._baking = baking
        self._store = store
        self._winner = winner
        self._plan = Plan(store, found, options, force=winner == "source")
        self._inputs = _Inputs(found)
        self._children = Children(store)
        self._written: set[str] = set()
        self._done: list[str] = []
        self._diagnostics: list[Diagnostic] = []

    @functools.cached_property
    def _placer(self) -> Placer:
        from .placement import Placer

        return Placer(self._store, TARGETS[self._options.to])

    def _apply(self, change: _Change, *, knows_all_inputs: bool) -> None:
        from .update import Update

        inputs = self._inputs if knows_all_inputs else ()
        update = Update(self._store, change.record, change.files, self._winner, inputs, self._children)
        if update.run(is_complete=change.is_complete):
            self._written.update(update.writes)
            self._done.append(change.record.file_name)
        self._diagnostics += update.diagnostics

    def _would_overwrite(self, change: _Change) -> bool:
        """Tell whether a change would overwrite an existing file that has different contents."""
        paths = (
            (self._store.path(relpath), each)
            for relpath, each in change.files.items()
            if each.contents is not None
        )
        return any(
            os.path.lexists(path) and self._store.digests.get(path) != each.output.sha256
            for path, each in paths
        )

    def _had_materials(self, record: Record) -> bool:
        earlier = self._store.records.get(record.file_name)
        return bool(earlier and earlier.materials())

    def _changes(self, parallel: ParallelMap) -> Iterator[_Change]:
        export = functools.partial(_export, self._options, self._baking)
        importer = Importer(export, self._options, allows_stand_ins=False)
        native_jobs = [job_for(entry) for entry in self._found.entries if entry.is_sound]
        for job, outcome in importer.walk_jobs(
            self._found, parallel, first=native_jobs, select=self._plan.select
        ):
            outcome.diagnostics = with_display_paths(outcome.diagnostics)
            self._diagnostics += outcome.diagnostics
            record = self._plan.record_of(job, outcome)
            is_complete = not errors_in(outcome.diagnostics)
            if record and is_complete and not outcome.results and self._had_materials(record):
                message = "it no longer holds any material, so its earlier ones are kept"
                hint = "download it again, or delete it and pass --prune"
                self._diagnostics.append(diagnostic("no-materials", display_path(job.path), message, hint))
            elif record and (outcome.results or is_complete):
                keys = (each.key for each in outcome.results)
                self._plan.take_over_materials(record, keys, self._placer.target.suffix)
                yield _Change(record, self._placer.lay_out(record, outcome.results), is_complete)

    def convert(self, parallel: ParallelMap) -> None:
        """Convert the changed sources, and write their files.

        New files are written at once. A change that would overwrite a file is deferred, since that file may belong to
        a source that has not been read yet.
        """
        deferred = []
        with contextlib.ExitStack() as stack:
            scratch = functools.cache(lambda: _scratch_folder(stack))
            for change in self._changes(parallel):
                if self._would_overwrite(change):
                    _spill(change, scratch())
                    deferred.append(change)
                else:
                    self._apply(change, knows_all_inputs=False)
            for change in deferred:
                self._apply(change, knows_all_inputs=True)

    def _gone(self) -> set[str]:
        """Return the names of the records whose sources no longer exist, as opposed to not being given in this run."""
        if any(each.code == "missing-source" for each in self._found.diagnostics):
            return set()  # it may be on a drive that is not mounted
        absent = [
            each
            for name, each in self._store.records.items()
            if name not in self._plan.present and each.source and each.format == self._options.to
        ]
        is_listing_complete = not any(
            each.code in INCOMPLETE_LISTING_CODES for each in self._found.diagnostics
        )
        folders = [
            absolute(each)
            for each in paths_of(self._found.sources)
            if absent and is_listing_complete and is_folder(each)
        ]

        def is_regrouped(record: Record) -> bool:
            """Tell whether a texture set's folder was scanned, and its images no longer form that set."""
            return record.is_texture_set and any(
                is_inside(self._store.path(record.source), each) for each in folders
            )

        return {each.file_name for each in absent if not self._plan.source_exists(each) or is_regrouped(each)}

    def _materials(self, records: list[Record]) -> Iterator[tuple[str, str, list[str]]]:
        """Yield the key, the source and the output paths of each current material."""
        suffix = TARGETS[self._options.to].suffix
        for record in records:
            source = display_path(self._store.path(record.source)) if record.source else f"<{record.key}>"
            for relpath, each in record.materials().items():
                if not each.is_stale:
                    yield (
                        relpath.removesuffix(suffix),
                        source,
                        [relpath, *(used for used in each.uses if record.outputs[used].sha256)],
                    )

    def finish(self, prune: bool) -> Report:
        """Report or prune the stale outputs, and build the report."""
        store, found = self._store, self._found
        gone = self._gone()
        pruner = Pruner(store, gone, self._inputs, prune=prune)
        for name in sorted((gone | self._plan.present) & store.records.keys()):
            pruner.sweep(store.records[name])
        names = [*self._done, *(each.file_name for each in self._plan.unchanged)]
        materials = sorted(self._materials([store.records[name] for name in names]))
        paths = {
            relpath: store.folder / relpath
            for relpath in sorted({*self._written, *(relpath for each in materials for relpath in each[2])})
        }
        discovery_problems = [
            each
            for each in found.diagnostics
            if each.severity == "error" or each.code in ("unused-file", "missing-extra")
        ]
        diagnostics = (
            discovery_problems,
            found.unused_images(),
            store.diagnostics,
            self._plan.diagnostics,
            self._diagnostics,
            pruner.diagnostics,
        )
        return Report(
            file_count=found.file_count,
            diagnostics=sort_diagnostics(each for group in diagnostics for each in group),
            outputs=tuple(path for relpath, path in paths.items() if relpath in self._written),
            up_to_date=tuple(path for relpath, path in paths.items() if relpath not in self._written),
            removed=tuple(store.folder / relpath for relpath in sorted(pruner.removed)),
            materials=tuple(
                MaterialOutputs(key, source, tuple(map(paths.__getitem__, relpaths)))
                for key, source, relpaths in materials
            ),
        )


def _scratch_folder(stack: contextlib.ExitStack) -> Path:
    import tempfile

    return Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="horsemat-")))


def _spill(change: _Change, scratch: Path) -> None:
    """Move a deferred change's contents into temporary files, since a whole library may be deferred."""
    for relpath, each in change.files.items():
        if isinstance(each.contents, bytes):
            (scratch / each.output.sha256).write_bytes(each.contents)
            change.files[relpath] = each._replace(contents=scratch / each.output.sha256)


def sync(
    found: Discovery,
    options: ConvertOptions,
    folder: Path,
    parallel: ParallelMap,
    *,
    baking: BakeStep,
    winner: Winner,
    prune: bool,
    dry_run: bool,
) -> Report:
    """Update an output folder from the discovered sources."""
    if not dry_run and (found.entries or found.documents or found.image_folders):
        with contextlib.suppress(OSError):  # if this fails, each source reports its own write error
            folder.mkdir(parents=True, exist_ok=True)
    with locked(folder), contextlib.closing(Store(folder, dry_run=dry_run)) as store:
        run = _Sync(found, options, baking, store, winner)
        run.convert(parallel)
        return run.finish(prune)
