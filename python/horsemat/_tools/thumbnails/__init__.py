"""Thumbnails of whole libraries."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

from horsemat import _native
from horsemat._base.cache import cache_folder
from horsemat._base.diagnostic import Diagnostic, sort_diagnostics, with_display_paths
from horsemat._base.errors import UsageError
from horsemat._base.files import StrPath, absolute, as_path
from horsemat._base.parallel import ParallelMap, Progress, Where, default_time_limit
from horsemat._base.progress import progress_or_notebook_bar
from horsemat._model.load_options import LoadOptions, MissingTexture
from horsemat._model.mesh import Mesh
from horsemat._render.options import RenderOptions, image_size
from horsemat._report.catalog import diagnostic
from horsemat._report.report import Report
from horsemat._sources.arguments import Sources, as_sources
from horsemat._sources.confine import confine
from horsemat._sources.discovery import Discovery, discover
from horsemat._sources.entries import Entry

from .batch import BatchRenderer, BatchResult, lost_thumbnail
from .specs import ThumbnailSpec, plan_thumbnails

if TYPE_CHECKING:
    from concurrent.futures import Executor

    from typing_extensions import Unpack

# Below this many thumbnails of the default size, workers would take longer to start than they save.
_WORTH_WORKERS = 12
_DEFAULT_PIXELS = 256 * 256


def _with_distinct_keys(entries: list[Entry], ending: str, diagnostics: list[Diagnostic]) -> list[Entry]:
    """Keep the sound entries, and of those with one key only the first."""
    by_key: dict[str, Entry] = {}
    for entry in entries:
        first = by_key.setdefault(entry.key, entry) if entry.is_sound else entry
        if first is not entry:
            message = f"its thumbnail, {entry.key}{ending}, would also be that of {first.file}"
            diagnostics.append(
                diagnostic("duplicate-path", entry.file, message, "pass the folder that holds both")
            )
    return list(by_key.values())


def _pixel_count(spec: ThumbnailSpec) -> int:
    return math.prod(image_size(spec.options))


def _draw_entries(
    entries: list[Entry], batch: BatchRenderer, parallel: ParallelMap, has_time_limit: bool
) -> Iterator[BatchResult]:
    stale = []
    for entry in entries:
        if batch.is_up_to_date(entry):
            yield BatchResult(up_to_date=[entry.key + spec.ending for spec in batch.specs])
        else:
            stale.append(entry.portable())
    work = len(stale) * sum(
        spec.frames * max(_pixel_count(spec) / _DEFAULT_PIXELS, 1) for spec in batch.specs
    )
    # Only a worker can be stopped, and a user's shader may never end.
    must_isolate = has_time_limit or any(entry.has_own_shader for entry in stale)
    where: Where = "workers" if must_isolate or (work >= _WORTH_WORKERS and len(stale) > 1) else "threads"
    yield from parallel(
        batch.draw_material, stale, lambda entry, cause: lost_thumbnail(entry.file, cause), where
    )


def _draw_imports(
    found: Discovery, batch: BatchRenderer, parallel: ParallelMap, as_models: bool
) -> list[BatchResult]:
    """Draw what is not in material files. Notes, such as what was guessed, are left for `convert` to give."""
    from horsemat._sources.importer import Importer, where_to_read

    results: list[BatchResult] = []
    if as_models:
        jobs = found.documents
        results += parallel(
            batch.draw_model, jobs, lambda job, cause: lost_thumbnail(job.path, cause), where_to_read(jobs)
        )
    else:
        for outcome in Importer(batch.draw_material).walk(found, parallel):
            results += [*outcome.results, BatchResult(diagnostics=outcome.diagnostics)]
    for result in results:
        result.diagnostics = [each for each in result.diagnostics if each.severity != "info"]
    return results


def thumbnails(
    sources: Sources,
    output: StrPath,
    *,
    root: StrPath | None = None,
    include_paths: Iterable[StrPath] = (),
    allow: StrPath | Iterable[StrPath] = (),
    missing_texture: MissingTexture = "error",
    model: bool = False,
    sizes: Sequence[int | tuple[int, int]] | None = None,
    shapes: Sequence[StrPath | Mesh] | None = None,
    views: Sequence[str] | None = None,
    turntable: int | None = None,
    sheet: bool = False,
    image_format: str | None = None,
    force: bool = False,
    jobs: int | None = None,
    time_limit: float | None = None,
    executor: Executor | None = None,
    progress: Progress | None = None,
    backend: str | None = None,
    device: int | str | None = None,
    **options: Unpack[RenderOptions],
) -> Report:
    """Draw each material in the sources: SOURCE/a/b.material.json becomes OUTPUT/a/b.png.

    A source is anything that `convert` takes: a file or a folder of any format, a Material, a Library with its
    unsaved edits, or a dict of Materials. A material with errors is reported, and the rest are drawn.

    allow         folders outside the sources that they may refer to; no other file is read
    model         draws each OBJ, glTF or GLB file whole
    sizes, shapes, views   draw every combination, as a/b.512.cube.png
    turntable     a number of frames, for an animation of one turn
    sheet         adds labelled contact sheets
    image_format  "png", "jpg", "webp" or, as it is with `hdr`, "exr"; for a turntable "webp", "png" or "gif"
    force         redraws thumbnails that are up to date, and overwrites files that horsemat did not draw
    jobs          how many workers there may be; the default is the cores
    time_limit    seconds for one image; the default is 60, and more for large ones
    executor      runs the work instead; its processes must be spawned, not forked
    progress      is called with how many materials are done, and how many are to be drawn

    The other options are those of `render`. With `cache=False`, thumbnails that are up to date are redrawn too.

    >>> report = hm.thumbnails("materials/", "thumbs/", size=256)
    >>> report.ok, len(report.outputs), len(report.up_to_date)
    (True, 30, 0)
    """
    _native.choice("backend", backend or "default")
    if time_limit is not None and not (isinstance(time_limit, int | float) and time_limit > 0):
        raise UsageError(f"time_limit is a number of seconds, not {time_limit!r}")
    if model and (shapes or "shape" in options):
        raise UsageError("a model has its own shape")
    several = {"size": sizes, "shape": shapes, "view": views}
    specs = plan_thumbnails(options, several, image_format, turntable, (backend, device))
    if sheet and specs[0].options["hdr"]:
        raise UsageError("a contact sheet is of tone-mapped images, not hdr")
    seconds = time_limit or default_time_limit(max(map(_pixel_count, specs)))
    parallel = ParallelMap(
        executor, jobs, progress_or_notebook_bar(progress, "Rendering"), time_limit=seconds
    )
    folder = as_path(output)
    cache = absolute(cache_folder()) if options.get("cache", True) else None
    batch = BatchRenderer(absolute(folder), specs, force, backend, device, cache)

    load_options = LoadOptions.from_arguments(root, include_paths, missing_texture)
    found = discover(confine(as_sources(sources, load_options), allow), as_models=model)
    diagnostics = [
        each for each in found.diagnostics if each.code != "duplicate-name" and each.severity != "info"
    ]
    entries = _with_distinct_keys(found.entries, specs[0].ending, diagnostics)
    results = list(_draw_entries(entries, batch, parallel, time_limit is not None))
    if found.documents or found.image_folders:
        results += _draw_imports(found, batch, parallel, model)
    if sheet:
        from .sheet import write_sheets

        results.append(
            write_sheets(batch, sorted(name for each in results for name in each.written + each.up_to_date))
        )
    diagnostics += with_display_paths(problem for each in results for problem in each.diagnostics)
    return Report(
        file_count=found.file_count,
        diagnostics=sort_diagnostics(diagnostics),
        outputs=tuple(folder / name for name in sorted(name for each in results for name in each.written)),
        up_to_date=tuple(
            folder / name for name in sorted(name for each in results for name in each.up_to_date)
        ),
    )
