"""A whole conversion: each material is read and written on a worker, and its files are placed here."""

from __future__ import annotations

import functools
import os
import posixpath
from pathlib import Path

from horsemat._base.diagnostic import errors_in, sort_diagnostics, with_display_paths
from horsemat._base.files import StrPath
from horsemat._base.parallel import ParallelMap
from horsemat._formats.export_context import ExportContext, ExportedMaterial
from horsemat._formats.options import ConvertOptions
from horsemat._formats.registry import TARGETS, WRITERS
from horsemat._report.report import Report
from horsemat._sources.discovery import Discovery
from horsemat._sources.imported import ImportedEntry
from horsemat._sources.importer import Importer, job_for

from .destination import Destination


def _export(options: ConvertOptions, entry: ImportedEntry) -> tuple[ExportedMaterial, str]:
    """Write one material, and give the key of its source."""
    if options.to == "horsemat" and entry.surface.name == posixpath.basename(entry.key):
        entry.surface.name = ""  # the file's name says it, and may then be another source's too
    context = ExportContext(options, TARGETS[options.to], entry.context.note)
    return context.finish(entry.key, WRITERS[options.to].write(entry.surface, context)), entry.group


def export_all(
    found: Discovery,
    options: ConvertOptions,
    folder: Path,
    parallel: ParallelMap,
    *,
    force: bool,
    dry_run: bool,
) -> Report:
    destination = Destination(folder, TARGETS[options.to], force=force, dry_run=dry_run)
    images = (file for each in found.image_folders for file in each.files)
    documents: list[StrPath] = [
        *(job.path for job in found.documents),
        *(entry.file for entry in found.entries),
    ]
    destination.inputs.update(map(os.path.realpath, (*images, *documents)))
    diagnostics = errors_in(found.diagnostics) + [
        each for each in found.diagnostics if each.code == "unused-file"
    ]
    importer = Importer(functools.partial(_export, options), options, allows_stand_ins=False)
    own = [job_for(entry) for entry in found.entries if entry.is_sound]
    for outcome in importer.walk(found, parallel, first=own):
        diagnostics += with_display_paths(outcome.diagnostics)
        destination.inputs.update(map(os.path.realpath, outcome.used))
        for exported, group in outcome.results:
            destination.add(exported, group)
    destination.finish()
    return Report(
        file_count=found.file_count,
        diagnostics=sort_diagnostics(diagnostics + found.unused_images() + destination.diagnostics),
        outputs=tuple(sorted(destination.written)),
        up_to_date=tuple(sorted(set(destination.up_to_date))),
    )
