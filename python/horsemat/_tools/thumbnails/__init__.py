"""Thumbnails of whole libraries."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from horsemat import _native
from horsemat._base.cache import cache_folder
from horsemat._base.diagnostic import sort_diagnostics, with_display_paths
from horsemat._base.errors import UsageError
from horsemat._base.files import StrPath, absolute, as_path, display_path
from horsemat._base.parallel import ParallelMap, Progress, default_time_limit
from horsemat._base.progress import progress_or_notebook_bar
from horsemat._model.load_options import LoadOptions, MissingTexture
from horsemat._model.mesh import Mesh
from horsemat._model.scene import check_variant
from horsemat._render.options import RenderOptions
from horsemat._report.report import MaterialOutputs, Report
from horsemat._sources.arguments import Sources, as_sources
from horsemat._sources.confine import confine
from horsemat._sources.discovery import discover
from horsemat._tools.common import check_time_limit

from .batch import BatchRenderer, BatchResult
from .guard import OverwriteGuard
from .leftovers import settle_leftovers
from .run import ThumbnailRun
from .specs import plan_thumbnails

if TYPE_CHECKING:
    from concurrent.futures import Executor

    from typing_extensions import Unpack


def _finish(run: ThumbnailRun, folder: Path, sheet: bool, prune: bool) -> Report:
    """Write the sheets, deal with what earlier runs left, and report."""
    sheets: list[BatchResult] | None = None
    if sheet:
        from .sheet import write_sheets

        sheets = write_sheets(run)
    removed, leftovers = settle_leftovers(run, sheets, prune)
    results = [*run.results, *(sheets or ())]
    problems = [*run.diagnostics, *leftovers, *(problem for each in results for problem in each.diagnostics)]
    paths = {name: folder / name for each in results for name in each.names}
    return Report(
        file_count=run.found.file_count,
        diagnostics=sort_diagnostics(with_display_paths(problems)),
        outputs=tuple(map(paths.__getitem__, sorted(name for each in results for name in each.written))),
        up_to_date=tuple(
            map(paths.__getitem__, sorted(name for each in results for name in each.up_to_date))
        ),
        removed=tuple(folder / name for name in removed),
        materials=tuple(
            MaterialOutputs(each.key, display_path(each.file), tuple(map(paths.__getitem__, each.names)))
            for each in run.results
        ),
    )


def thumbnails(
    sources: Sources,
    output: StrPath,
    *,
    root: StrPath | None = None,
    include_paths: Iterable[StrPath] = (),
    allow: StrPath | Iterable[StrPath] = (),
    encoding: str | None = None,
    missing_texture: MissingTexture = "error",
    model: bool = False,
    variant: str | None = None,
    sizes: Sequence[int | tuple[int, int]] | None = None,
    shapes: Sequence[StrPath | Mesh] | None = None,
    views: Sequence[str] | None = None,
    turntable: int | None = None,
    sheet: bool = False,
    image_format: str | None = None,
    force: bool = False,
    prune: bool = False,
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
    encoding      that of MTL and OBJ files and of the names in zip files, such as "cp1252"; the default is UTF-8
    model         draws each OBJ, glTF, GLB or USD file whole
    variant       with `model`, the name of the glTF or USD variant to draw
    sizes, shapes, views   draw every combination, as a/b.512.cube.png
    turntable     a number of frames, for an animation of one turn
    sheet         adds labelled contact sheets, which mark what failed or lost a feature
    image_format  "png", "jpg", "webp" or, as it is with `hdr`, "exr"; for a turntable "webp", "png" or "gif"
    force         redraws thumbnails that are up to date, and overwrites files that horsemat did not draw, but no source
    prune         removes the unedited thumbnails of materials that these sources no longer hold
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
    check_time_limit(time_limit)
    if model and (shapes or "shape" in options):
        raise UsageError("a model has its own shape")
    check_variant(variant)
    if variant is not None and not model:
        raise UsageError("a variant is a whole model's, so it needs --model (model=True)")
    several = {"size": sizes, "shape": shapes, "view": views}
    specs = plan_thumbnails(options, several, image_format, turntable, (backend, device))
    if sheet and specs[0].options["hdr"]:
        raise UsageError("a contact sheet is of tone-mapped images, not hdr")
    seconds = time_limit or default_time_limit(
        max(spec.pixel_count for spec in specs), options.get("quality")
    )
    parallel = ParallelMap(
        executor, jobs, progress_or_notebook_bar(progress, "Rendering"), time_limit=seconds
    )
    folder = as_path(output)
    cache = absolute(cache_folder()) if options.get("cache", True) else None

    load_options = LoadOptions.from_arguments(root, include_paths, missing_texture, encoding)
    found = discover(confine(as_sources(sources, load_options), allow), as_models=model)
    guard = OverwriteGuard.around(found, specs)
    batch = BatchRenderer(absolute(folder), specs, force, backend, device, cache, guard, variant)
    run = ThumbnailRun(found, batch, parallel, as_models=model, has_time_limit=time_limit is not None)
    run.draw()
    return _finish(run, folder, sheet, prune)
