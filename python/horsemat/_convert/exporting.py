"""A whole conversion: reading and writing each material in a worker, and placing the files here."""

from __future__ import annotations

import functools
import os
import posixpath
from pathlib import Path

from .._parallel import Spreader
from .._report import Report, as_shown, in_reading_order
from . import formats
from .bundle import Bundle, Writing
from .destination import Destination
from .gather import Gathered
from .importing import Imported, Importer
from .options import Options


def _export(options: Options, imported: Imported) -> tuple[Bundle, str]:
    target = formats.TARGETS[options.to]
    if options.to == "horsemat" and imported.surface.name == posixpath.basename(imported.key):
        imported.surface.name = ""  # the file's name says it, and may then be another source's too
    write = functools.partial(formats.module(target.module).write, imported.surface)
    return Writing(options, target.images, imported.reading.note).bundle(imported.key, write), imported.group


def export_all(gathered: Gathered, folder: Path, spread: Spreader, *, force: bool, dry_run: bool) -> Report:
    found, options = gathered.found, gathered.options
    target = formats.TARGETS[options.to]
    destination = Destination(folder, target.suffix, target.spell, force=force, dry_run=dry_run)
    pictures = (file for files in found.pictures.values() for file in files)
    destination.inputs.update(map(os.path.realpath, (*pictures, *(each.path for each in found.documents))))
    diagnostics = list(gathered.problems)
    for outcome in Importer(functools.partial(_export, options), options).walk(found, spread):
        diagnostics += as_shown(outcome.diagnostics)
        destination.inputs.update(map(os.path.realpath, outcome.used))
        for bundle, group in outcome.results:
            destination.add(bundle, group)
    destination.finish()
    return Report(
        file_count=found.count,
        diagnostics=in_reading_order(diagnostics + destination.diagnostics),
        outputs=tuple(sorted(destination.written)),
        up_to_date=tuple(sorted(set(destination.up_to_date))),
    )
