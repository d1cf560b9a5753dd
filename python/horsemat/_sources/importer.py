"""Importing the documents and texture sets that discovery found, and acting on each material in the same process."""

from __future__ import annotations

import contextlib
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from horsemat._base.diagnostic import Diagnostic, errors_in
from horsemat._base.errors import Error, InputError
from horsemat._base.extras import MissingDecoder, MissingExtra
from horsemat._base.files import file_stamp, forward_slashes, is_folder
from horsemat._base.image_files import IMAGE_SUFFIXES
from horsemat._base.parallel import ParallelMap, Where
from horsemat._base.workers.context import WorkerLost, checkpoint
from horsemat._formats.file_search import Searches
from horsemat._formats.filenames import UniqueNames, safe_filename
from horsemat._formats.format import Format
from horsemat._formats.import_context import (
    HasUdimTiles,
    ImportContext,
    PendingMaterial,
    SourceError,
    UnpackedArchive,
)
from horsemat._formats.options import ConvertOptions
from horsemat._formats.registry import ARCHIVE_SUFFIX, FORMATS
from horsemat._model.load_options import LoadOptions
from horsemat._model.material import Material
from horsemat._report.catalog import diagnostic

from .discovery import Discovery, ImportJob, PathSource, discover
from .entries import Entry
from .imported import ImportedEntry

if TYPE_CHECKING:
    from horsemat._formats.surface import Surface

_Result = TypeVar("_Result")

# With less work than both of these, starting workers would take longer than it saves.
_MANY_JOBS = 24
_MANY_BYTES = 8 << 20


@dataclass
class Outcome(Generic[_Result]):
    """The result of importing one job."""

    results: list[_Result] = field(default_factory=list)
    diagnostics: list[Diagnostic] = field(default_factory=list)
    used: set[str] = field(default_factory=set)
    """The absolute paths of the files that the job refers to."""
    searches: Searches = field(default_factory=dict)
    awaited: set[str] = field(default_factory=set)
    """The image names in a document that could not be read without an extra or an encoding.

    These images belong to that document, so they are not imported as texture sets.
    """


@dataclass(frozen=True)
class EntryReader:
    """Reads a native material, so that it can be converted to another format."""

    entry: Entry

    def read_materials(self, context: ImportContext) -> Iterator[PendingMaterial]:
        from horsemat._formats.native.read import pending_material

        yield pending_material(self.entry.load(), context)


def job_for(entry: Entry) -> ImportJob:
    """Make the job that reads a material file or a Material into a surface."""
    source = PathSource(
        LoadOptions(Path(entry.root), include_paths=entry.include_paths, boundary=entry.boundary)
    )
    return ImportJob(entry.key, Path(entry.file).absolute(), EntryReader(entry), source, is_one_material=True)


def portable(job: ImportJob) -> ImportJob:
    """Return a job that can be sent to another process."""
    return (
        job._replace(reader=EntryReader(job.reader.entry.portable()))
        if isinstance(job.reader, EntryReader)
        else job
    )


def _may_have_custom_shader(job: ImportJob) -> bool:
    return job.reader is None or (isinstance(job.reader, Format) and job.reader.has_graphs)


def where_to_read(jobs: Sequence[ImportJob], *, draws: bool = False) -> Where:
    """Choose between this thread and workers. Threads would barely speed up Python code, and are unsafe with USD.

    A custom shader can hang, and only a worker can be stopped. So if the jobs will draw, and one may have a custom
    shader, they go to workers.
    """
    if len(jobs) >= _MANY_JOBS or (draws and any(map(_may_have_custom_shader, jobs))):
        return "workers"
    size = sum(sum(file_stamp(file)[:1]) for job in jobs for file in job.files or [job.path])
    return "workers" if size >= _MANY_BYTES and len(jobs) > 1 else "here"


def describe_failure(error: Exception, context: ImportContext) -> list[Diagnostic]:
    """Convert an exception to diagnostics about the source. An error that would fail every source is re-raised."""
    if isinstance(error, InputError) and error.diagnostics:
        return errors_in(error.diagnostics)
    if isinstance(error, RecursionError):
        failure = context.error("it nests too deeply", code="limit-exceeded")
    elif isinstance(error, MissingExtra | MissingDecoder):
        failure = context.error(str(error), code="missing-extra")
    elif isinstance(error, SourceError):
        failure = context.error(str(error))
    elif isinstance(error, WorkerLost):
        failure = context.error(str(error), code="worker-lost")
    elif isinstance(error, InputError):
        failure = context.error(str(error), code="unreadable-image")
    elif isinstance(error, Error):  # such as having no device
        raise error
    else:
        message = f"horsemat failed on it: {type(error).__name__}: {error}"
        failure = context.error(message, "this is a fault in horsemat, or in a package that it uses")
    return list(failure.diagnostics)


def with_stand_ins(diagnostics: Iterable[Diagnostic], options: LoadOptions) -> list[Diagnostic]:
    """Downgrade missing textures to warnings, if the options allow drawing them in magenta."""
    if options.missing_texture != "magenta":
        return list(diagnostics)
    return [
        replace(each, code="texture-stand-in", severity="warning", hint=None)
        if each.code in ("missing-texture", "lfs-pointer")
        else each
        for each in diagnostics
    ]


def _check_metadata(surface: Surface, context: ImportContext) -> None:
    """Drop metadata that a material file cannot hold. Other formats allow NaN, null characters and any depth."""
    try:
        if surface.metadata is not None:
            Material("Unlit", metadata=surface.metadata)
    except Error as error:
        cause = error.diagnostics[0].message if error.diagnostics else error
        context.note("dropped-feature", f"its extras are left out: {cause}")
        surface.metadata = None


def build_entry(
    pending: PendingMaterial, context: ImportContext, key: str, options: LoadOptions
) -> ImportedEntry:
    """Build one material's surface, clamp its values to their ranges, and return its entry."""
    start = len(context.diagnostics)
    context.material = pending
    context.image_places = {}
    surface = pending.build()
    surface.name = pending.name.encode(errors="replace").decode().replace("\0", "")
    if not pending.is_checked:
        surface.clamp_to_ranges(context.note)
        _check_metadata(surface, context)
    assert options.path
    return ImportedEntry(
        key=key,
        file=context.label(context.path),
        root=forward_slashes(options.path if is_folder(options.path) else options.path.parent),
        name=surface.name,
        shader=surface.kind,
        group=key,
        surface=surface,
        context=context,
        options=options,
        location=context.location({}),
        image_places=context.image_places,
        errors=errors_in(context.diagnostics[start:]),
    )


def _images_named_in(context: ImportContext) -> set[str]:
    """Guess the file names of the images in a document that could not be parsed."""
    with contextlib.suppress(InputError):
        text = context.contents().decode(errors="replace")
        names = re.split(r'["@/\\\r\n]', text)
        # In MTL a name follows the keyword, or else the options.
        names += [each.split(None, cuts)[-1] for each in names if each.strip() for cuts in (1, -1)]
        return {each for each in names if each.lower().endswith(IMAGE_SUFFIXES)}
    return set()


def _lost_job(job: ImportJob, cause: str) -> Outcome[Any]:
    return Outcome(diagnostics=[diagnostic("worker-lost", job.path, cause)])


@dataclass(frozen=True)
class Importer(Generic[_Result]):
    """Calls `action` on each imported material. An importer can be pickled if its action can."""

    action: Callable[[ImportedEntry], _Result]
    options: ConvertOptions = field(default_factory=ConvertOptions)
    allows_stand_ins: bool = True
    """Whether a missing texture is only a warning, in a source with `missing_texture="magenta"`."""
    archive: UnpackedArchive | None = None
    draws: bool = False
    """Whether the action runs the material's shader."""

    def _build(
        self, job: ImportJob, pending: PendingMaterial, context: ImportContext, names: UniqueNames
    ) -> ImportedEntry:
        entry = build_entry(pending, context, job.key, job.source.options)
        surface = entry.surface
        stem = names.claim(safe_filename(surface.name))
        if stem != safe_filename(surface.name):
            surface.name = stem
        if not job.is_one_material:
            key = f"{job.key}/{stem}"
        else:
            key = f"{job.key}.{context.tile}" if context.tile else job.key
        if key in job.source.edits:
            from horsemat._formats.native.read import pending_material

            edited = replace(pending_material(job.source.edits[key], context), place=pending.place)
            entry = build_entry(edited, context, job.key, replace(job.source.options, boundary=None))
        return replace(entry, key=key, name=entry.surface.name)

    def _import_material(
        self, job: ImportJob, pending: PendingMaterial, context: ImportContext, names: UniqueNames
    ) -> list[_Result]:
        """Call the action on one material, or on each of its UDIM tiles. An error stops only this material."""
        start = len(context.diagnostics)
        try:
            context.material = pending
            checkpoint(f"{job.key}: {pending.name} {pending.place}")
            entry = self._build(job, pending, context, names)
            try:
                return [self.action(entry)]
            finally:
                context.diagnostics[start:] = [
                    replace(each, material=entry.key) for each in context.diagnostics[start:]
                ]
        except HasUdimTiles as udim:
            del context.diagnostics[start:]
            context.note(
                "approximated", f"each UDIM tile becomes a material: {', '.join(map(str, udim.tiles))}"
            )
            results = []
            for tile in udim.tiles:
                context.tile = tile
                results += self._import_material(
                    job, replace(pending, name=f"{pending.name}.{tile}"), context, names
                )
            return results
        except Exception as error:
            context.diagnostics += describe_failure(error, context)
            return []
        finally:
            context.material = context.tile = None

    def _import_archive(self, job: ImportJob, context: ImportContext) -> list[_Result]:
        from .archive import unpacked

        results = []
        with unpacked(context) as archive:
            job = job._replace(source=replace(job.source, options=replace(job.source.options, boundary=None)))
            found = discover([PathSource(LoadOptions(archive.folder))], patterns=self.options.patterns)
            for nested in [each for each in found.documents if each.reader is None]:
                found.documents.remove(nested)
                context.note("unused-file", f'the archive "{nested.path.name}" in it is not opened')
            for _, outcome in replace(self, archive=archive).walk_jobs(found, None, within=job):
                results += outcome.results
                context.diagnostics += outcome.diagnostics
            problems = [each for each in found.diagnostics if each.code != "no-materials"]
            context.diagnostics += map(archive.relabel, problems + found.unused_images())
        return results

    def run(self, job: ImportJob) -> Outcome[_Result]:
        """Import one job. Problems with its files become diagnostics, and are not raised."""
        loading = job.source.options
        context = ImportContext(job.path, self.options, loading.boundary, self.archive, loading.encoding)
        if job.source.path != job.path and (self.archive or is_folder(job.source.path)):
            context.source_folder = job.source.path
        outcome = Outcome[_Result](used=context.used, searches=context.searches)
        try:
            if job.reader is None:
                outcome.results = self._import_archive(job, context)
            else:
                names = UniqueNames()
                for pending in job.reader.read_materials(context):
                    outcome.results += self._import_material(job, pending, context, names)
        except Exception as error:
            context.diagnostics += describe_failure(error, context)
            if isinstance(error, MissingExtra) or any(
                each.code == "invalid-encoding" for each in context.diagnostics
            ):
                outcome.awaited = _images_named_in(context)
        is_expected = context.expects_materials or job.path.name == job.source.path.name
        is_explained = job.reader and any(each.code == "unused-file" for each in context.diagnostics)
        if is_expected and not outcome.results and not is_explained and not errors_in(context.diagnostics):
            context.note("unused-file", "it holds no material that horsemat knows")
        outcome.diagnostics = context.diagnostics
        if self.allows_stand_ins:
            outcome.diagnostics = with_stand_ins(context.diagnostics, loading)
        return outcome

    def _run_all(
        self, jobs: list[ImportJob], parallel: ParallelMap | None, within: ImportJob | None
    ) -> Iterator[tuple[ImportJob, Outcome[_Result]]]:
        if within:
            jobs = [job._replace(key=f"{within.key}/{job.key}", source=within.source) for job in jobs]
        if parallel is None:
            return zip(jobs, map(self.run, jobs), strict=True)
        if parallel.executor:
            suffixes = {job.path.suffix.lower() for job in jobs}
            for each in FORMATS:
                if suffixes & {*each.suffixes, ARCHIVE_SUFFIX}:
                    each.preload()
        return zip(
            jobs, parallel(self.run, jobs, _lost_job, where_to_read(jobs, draws=self.draws)), strict=True
        )

    def walk_jobs(
        self,
        found: Discovery,
        parallel: ParallelMap | None,
        *,
        first: Iterable[ImportJob] = (),
        select: Callable[[list[ImportJob]], list[ImportJob]] = list,
        within: ImportJob | None = None,
    ) -> Iterator[tuple[ImportJob, Outcome[_Result]]]:
        """Import the `first` jobs, then the documents, and then the texture sets made from the remaining images.

        Without `parallel`, everything runs in this thread. `select` chooses the jobs to run, and must record in
        `found` the files that the skipped jobs use. `within` is the job of the archive that `found` describes.
        """
        importer = replace(self, options=replace(self.options, patterns=found.patterns))
        awaited: set[str] = set()
        for job, outcome in importer._run_all(select([*first, *found.documents]), parallel, within):
            found.used |= outcome.used
            awaited |= outcome.awaited
            yield job, outcome
        found.used.update(
            str(file) for each in found.image_folders for file in each.files if file.name in awaited
        )
        for job, outcome in importer._run_all(select(found.texture_sets()), parallel, within):
            found.used_by_sets |= outcome.used
            yield job, outcome

    def walk(self, found: Discovery, parallel: ParallelMap | None) -> Iterator[Outcome[_Result]]:
        """Import everything that was found."""
        return (outcome for _, outcome in self.walk_jobs(found, parallel))
