"""Rendering the thumbnails of every material in a set of sources."""

from __future__ import annotations

import functools
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING

from horsemat._base.diagnostic import Diagnostic, errors_in
from horsemat._base.files import StrPath, absolute
from horsemat._base.parallel import ParallelMap, Where
from horsemat._base.signature import read_signature
from horsemat._base.workers import forking
from horsemat._report.catalog import diagnostic
from horsemat._sources.discovery import Discovery, ImportJob, PathSource
from horsemat._sources.entries import Entry, FileEntry
from horsemat._tools.source_files import SourceFiles, file_id

from .batch import BatchRenderer, BatchResult, lost_thumbnail

if TYPE_CHECKING:
    from horsemat._sources.importer import Outcome

# Below this many thumbnails of the default size, workers would take longer to start than they save.
_MIN_WORK_FOR_WORKERS = 12
_DEFAULT_PIXELS = 256 * 256
_LOSS_CODES = ("dropped-feature", "texture-stand-in")


def _is_reported(found: Diagnostic) -> bool:
    """Tell whether to report a diagnostic.

    Problems and unused files are reported, and other notes left to `convert`.
    """
    return found.code == "unused-file" or (found.severity != "info" and found.code != "duplicate-name")


@dataclass
class ThumbnailRun:
    """One run over the discovered sources. After `draw`, it has a result for each material, even if that failed."""

    found: Discovery
    batch: BatchRenderer
    parallel: ParallelMap
    as_models: bool
    has_time_limit: bool
    results: list[BatchResult] = field(default_factory=list)
    diagnostics: list[Diagnostic] = field(default_factory=list)
    """The diagnostics that belong to no result."""
    failed_jobs: list[ImportJob] = field(default_factory=list)
    """The documents and texture sets that had errors. They may hold materials that have no result."""
    _deferred_jobs: list[ImportJob] = field(default_factory=list)

    def _source_of(self, entry: Entry) -> Path | None:
        if isinstance(entry, FileEntry):
            return entry.source.path
        if entry in self._objects:
            return None
        paths = (each for each in self.found.sources if isinstance(each, PathSource))
        return next((each.path for each in paths if entry.key in each.edits), None)

    @functools.cached_property
    def _objects(self) -> set[Entry]:
        return {each for each in self.found.sources if isinstance(each, Entry)}

    def _drawable_entries(self) -> list[Entry]:
        """Return the entries that have no errors and a unique key. Each of the others gets an empty result."""
        by_key: dict[str, Entry] = {}
        for entry in self.found.entries:
            if entry.is_sound and by_key.setdefault(entry.key, entry) is entry:
                continue
            self.results.append(BatchResult(entry.key, entry.file, self._source_of(entry)))
            if entry.is_sound:
                name = entry.key + self.batch.specs[0].ending
                message = (
                    f"its thumbnail, {name}, would have the same name as that of {by_key[entry.key].file}"
                )
                self.diagnostics.append(
                    diagnostic("duplicate-path", entry.file, message, "pass the folder that holds both")
                )
        return list(by_key.values())

    def _draw_entries(self, entries: list[Entry], batch: BatchRenderer) -> Iterator[BatchResult]:
        outdated = []
        for entry in entries:
            if batch.is_up_to_date(entry):
                names = [entry.key + spec.ending for spec in batch.specs]
                yield BatchResult(entry.key, entry.file, self._source_of(entry), up_to_date=names)
            else:
                outdated.append(entry)
        work = len(outdated) * sum(
            spec.frames * max(spec.pixel_count / _DEFAULT_PIXELS, 1) for spec in batch.specs
        )
        # A custom shader may loop forever, and only a worker process can be stopped.
        must_isolate = self.has_time_limit or any(entry.has_own_shader for entry in outdated)
        where: Where = (
            "workers" if must_isolate or (work >= _MIN_WORK_FOR_WORKERS and len(outdated) > 1) else "threads"
        )
        if outdated and where == "workers" and not self.parallel.executor and forking.is_possible():
            batch.load_options()  # do it once here, and the forked workers inherit it
        drawn = self.parallel(
            batch.draw_material,
            [entry.portable() for entry in outdated],
            lambda entry, cause: lost_thumbnail(entry.key, entry.file, cause),
            where,
        )
        for result, entry in zip(drawn, outdated, strict=True):
            result.file = entry.file
            result.source = self._source_of(entry)
            yield result

    def _results_of(self, job: ImportJob, outcome: Outcome[BatchResult]) -> list[BatchResult]:
        """Return the results of an import job. Errors outside any material add a failed result with the job's key."""
        results = outcome.results
        problems = [*outcome.diagnostics, *(problem for each in results for problem in each.diagnostics)]
        errors = errors_in(problems)
        if errors:
            self.failed_jobs.append(job)
        has_file_error = not results or any(not each.material for each in errors_in(outcome.diagnostics))
        if errors and has_file_error and all(each.key != job.key for each in results):
            results = [*results, BatchResult(job.key, str(job.path))]
        if any(each.deferred for each in results):
            self._deferred_jobs.append(job)
        lossy = {each.material or job.key for each in problems if each.code in _LOSS_CODES}
        for result in results:
            result.source = job.source.path
            result.is_lossy = result.key in lossy
            result.diagnostics = list(filter(_is_reported, result.diagnostics))
        self.diagnostics += filter(_is_reported, outcome.diagnostics)
        return results

    def _draw_jobs(self, found: Discovery, batch: BatchRenderer) -> list[BatchResult]:
        """Render the sources that have to be imported: other formats, texture sets and whole models."""
        from horsemat._sources.importer import Importer, Outcome, where_to_read

        jobs = found.documents
        if self.as_models:
            drawn = self.parallel(
                batch.draw_model,
                jobs,
                lambda job, cause: lost_thumbnail(job.key, job.path, cause),
                where_to_read(jobs, draws=True),
            )
            outcomes = [Outcome([each]) for each in drawn]
        else:
            outcomes = list(Importer(batch.draw_material, draws=True).walk(found, self.parallel))
            jobs = [*jobs, *found.texture_sets()]
        pairs = zip(jobs, outcomes, strict=True)
        return [result for job, outcome in pairs for result in self._results_of(job, outcome)]

    @functools.cached_property
    def _sources(self) -> SourceFiles:
        found = self.found
        options = [file for spec in self.batch.specs for file in spec.files]
        files: list[StrPath] = [*found.used, *found.used_by_sets, *options]
        files += (file for folder in found.image_folders for file in folder.files)
        files += (file for each in self.results for file in each.used)
        broken: list[StrPath] = [each.file for each in found.entries if not each.is_sound]
        broken += (job.path for job in self.failed_jobs)
        return SourceFiles(
            files=files,
            entries=found.entries,
            documents=[*(job.path for job in found.documents), *options],
            broken=broken,
            folders=[Path(each) for each in {entry.root for entry in found.entries if not entry.is_sound}],
            boundaries=list(self.batch.guard.boundaries),
        )

    def is_source(self, name: str) -> bool:
        """Tell whether a file in the output folder is one of the sources. Call it only after the first pass."""
        path = Path(self.batch.folder, name)
        return file_id(path) in self.batch.guard.unbounded or self._sources.includes(
            path, is_our_output=read_signature(str(path)) is not None
        )

    def _draw_deferred(self, entries: list[Entry]) -> None:
        """Run the second pass, now that all the source files are known."""
        deferred = {each.key: each for each in self.results if each.deferred}
        refused = frozenset(
            name for each in deferred.values() for name in each.deferred if self.is_source(name)
        )
        guard = replace(self.batch.guard, second_pass=frozenset(deferred), refused=refused)
        batch = replace(self.batch, guard=guard)
        second_results = list(self._draw_entries([each for each in entries if each.key in deferred], batch))
        if self._deferred_jobs:
            jobs = Discovery(self.found.sources, self.found.patterns, documents=list(self._deferred_jobs))
            second_results += self._draw_jobs(jobs, batch)
        for result in second_results:
            if first := deferred.get(result.key):
                first.written += result.written
                first.up_to_date = result.up_to_date or first.up_to_date
                first.diagnostics += result.diagnostics

    def draw(self) -> None:
        found = self.found
        self.diagnostics += filter(_is_reported, found.diagnostics)
        entries = self._drawable_entries()
        self.results += self._draw_entries(entries, self.batch)
        if found.documents or found.image_folders:
            self.results += self._draw_jobs(found, self.batch)
        options = {str(file) for spec in self.batch.specs for file in spec.files}
        self.diagnostics += (each for each in found.unused_images() if absolute(each.file) not in options)
        if any(each.deferred for each in self.results):
            self._draw_deferred(entries)
        self.results.sort(key=lambda each: each.key)
