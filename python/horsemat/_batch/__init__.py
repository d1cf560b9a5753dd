"""Thumbnails of whole libraries."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

from .._codes import diagnostic
from .._convert.gather import gather
from .._convert.options import Options
from .._errors import UsageError, did_you_mean
from .._files import StrPath, as_path
from .._library import Entry, Sources
from .._options import RenderOptions, desc_fields, picture_size
from .._origin import MissingTexture, Origin
from .._parallel import InOrder, Progress, run_all, worker_count
from .._report import Diagnostic, Report, in_reading_order
from .job import Studio

if TYPE_CHECKING:
    from concurrent.futures import Executor

    from typing_extensions import Unpack

IMAGE_FORMATS = ("png", "jpg", "jpeg", "webp", "exr")


def _plan(entries: list[Entry], suffix: str, diagnostics: list[Diagnostic]) -> list[tuple[str, Origin]]:
    plan: dict[str, Entry] = {}
    for entry in (entry for entry in entries if entry.is_sound):
        first = plan.setdefault(entry.key, entry)
        if first is not entry:
            message = f"its picture, {entry.key}{suffix}, would also be that of {first.path}"
            hint = "pass the folder that holds both"
            diagnostics.append(diagnostic("duplicate-path", entry.path, message, hint))
    return [(key, entry.origin) for key, entry in plan.items()]


def thumbnails(
    sources: Sources,
    output: StrPath,
    *,
    root: StrPath | None = None,
    include_paths: Iterable[StrPath] = (),
    missing_texture: MissingTexture = "error",
    model: bool = False,
    image_format: str | None = None,
    force: bool = False,
    jobs: int | None = None,
    executor: Executor | None = None,
    progress: Progress | None = None,
    backend: str = "gl",
    device: int | str | None = None,
    **options: Unpack[RenderOptions],
) -> Report:
    """Draws each material in the sources: SOURCE/a/b.material.json becomes OUTPUT/a/b.png.

    Anything that `convert` takes will do as a source. With `model`, each OBJ, glTF or GLB file is drawn whole.
    `image_format` may be "png", "jpg", "webp" or, as it is with `hdr`, "exr".

    A material with errors is reported, and the rest are still drawn. A file that horsemat did not draw is
    overwritten only with `force`. The work goes to `jobs` threads, or to an `executor`, whose processes must be
    spawned and not forked. `progress` is called with how many are done, and how many there are. The other options
    are those of `render`.

    >>> report = hm.thumbnails("materials/", "thumbs/", size=256)
    >>> report.ok, len(report.outputs)
    (True, 30)
    """
    jobs = worker_count(jobs)
    image_format = image_format or ("exr" if options.get("hdr") else "png")
    if image_format not in IMAGE_FORMATS:
        raise UsageError(
            f"there is no image format {image_format!r}; {did_you_mean(image_format, IMAGE_FORMATS)}"
        )
    if options.get("hdr") and image_format != "exr":
        raise UsageError(f"hdr pictures are exr, not {image_format}")
    options["hdr"] = image_format == "exr"
    picture_size(options), desc_fields(options)  # a wrong option is one error now, not one for each material
    origin = Origin.of(".", root, include_paths, missing_texture)
    studio = Studio(as_path(output), f".{image_format}", origin, force, backend, device, options)
    gathered = gather(sources, origin, Options(), excluding=studio.folder, for_thumbnails=True, models=model)
    diagnostics = gathered.problems
    work = _plan(gathered.entries, studio.suffix, diagnostics)
    results = [drawn for _, drawn in run_all(studio.draw_file, work, executor, jobs, progress)]
    if gathered.found.documents or gathered.found.pictures:
        from .imports import draw_imports

        spread = InOrder(executor, jobs, progress)
        results += draw_imports(gathered.found, gathered.options, studio, spread, as_models=model)
    diagnostics += [each for drawn in results for each in drawn.diagnostics]
    outputs = sorted(drawn.picture for drawn in results if drawn.picture)
    files = len(gathered.entries) + gathered.found.count
    return Report(files, in_reading_order(diagnostics), tuple(outputs))
