"""Rendering thumbnails of whole libraries."""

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
from .leftovers import update_record_and_prune
from .run import ThumbnailRun
from .specs import plan_thumbnails

if TYPE_CHECKING:
    from concurrent.futures import Executor

    from typing_extensions import Unpack


def _finish(run: ThumbnailRun, folder: Path, sheet: bool, prune: bool) -> Report:
    """Write the contact sheets, list or prune stale thumbnails, and build the report."""
    sheets: list[BatchResult] | None = None
    if sheet:
        from .sheet import write_sheets

        sheets = write_sheets(run)
    removed, leftovers = update_record_and_prune(run, sheets, prune)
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
    """Render a thumbnail of each material: `SOURCE/a/b.material.json` becomes `OUTPUT/a/b.png`.

    A later call renders only the thumbnails that are out of date. A material with errors is reported, and the others
    are still rendered. On the command line, this is `horsemat render`.

    Args:
        sources: The materials to render, as for `convert`. A `Library` is rendered with its unsaved edits.
        output: The folder to write to. It is created if it does not exist.
        root: The library's root folder, as for `load`.
        include_paths: Folders to search for the files that shaders `#include`.
        allow: Folders outside the sources that they may refer to. A reference to any other file is an error.
        encoding: The text encoding of MTL and OBJ files and of file names in zip archives, such as `"cp1252"`. The
            default is UTF-8.
        missing_texture: `"error"` reports a material whose texture is missing or unreadable, and skips it.
            `"magenta"` renders it with magenta in that texture's place.
        model: Render each OBJ, glTF, GLB or USD file as a whole model, instead of each material on a shape.
        variant: With `model`, the name of the glTF or USD variant to render.
        sizes: Several sizes, in place of `size`. Every combination of `sizes`, `shapes` and `views` is rendered,
            with names such as `b.512.cube.png`.
        shapes: Several shapes, in place of `shape`.
        views: Several views, in place of `view`.
        turntable: Write an animation of one full turn with this many frames, from 2 to 720.
        sheet: Also write labelled contact sheets, which mark the materials that failed or lost a feature.
        image_format: `"png"` (the default), `"jpg"`, `"webp"` or `"exr"`, which implies `hdr`. For a turntable,
            `"webp"` (the default), `"png"` or `"gif"`.
        force: Render everything again, and overwrite files that horsemat did not write. Sources are never
            overwritten.
        prune: Remove the thumbnails of materials that no longer exist in these sources, unless they were edited.
        time_limit: The seconds after which one image is given up. The default is 60 for each megapixel and at least
            60, or 64 times as long at high quality. It does not apply with `executor`.
        jobs: The number of parallel jobs. The default is the number of CPU cores.
        executor: A `concurrent.futures.Executor` to run the work on, such as a Dask cluster's. Its processes must be
            spawned, not forked, and must see the files at the same paths.
        progress: A function that is called with the number of materials done and the total.
        backend: The graphics API, as for `Renderer`.
        device: The graphics device, as for `Renderer`. By default, the workers are spread over all the GPUs.
        **options: Options of `render`, such as `size` and `environment`. `cache=False` also renders the thumbnails
            that are up to date.

    Returns:
        A report with the errors, the files that were written, up to date or removed, and each material's files.

    Raises:
        UsageError: An argument is invalid.
        DeviceError: No graphics device is available.

    Example:
        ```python
        report = hm.thumbnails("materials/", "thumbs/", size=256, sheet=True)
        print(len(report.outputs), "written,", len(report.up_to_date), "up to date")
        ```
    """
    _native.choice("backend", backend or "default")
    check_time_limit(time_limit)
    if model and (shapes or "shape" in options):
        raise UsageError("a model has its own shape, so --model cannot be combined with --shape")
    check_variant(variant)
    if variant is not None and not model:
        raise UsageError("a variant belongs to a whole model, so it needs --model (model=True)")
    varied = {"size": sizes, "shape": shapes, "view": views}
    specs = plan_thumbnails(options, varied, image_format, turntable, (backend, device))
    if sheet and specs[0].options["hdr"]:
        raise UsageError("a contact sheet needs tone-mapped images, so it cannot be used with hdr")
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
