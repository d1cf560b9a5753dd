"""Thumbnails of whole libraries."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

from .._cache import cache_folder
from .._codes import diagnostic
from .._convert.gather import gather
from .._convert.options import Options
from .._errors import UsageError
from .._files import StrPath, absolute, as_path
from .._library import Entry, Sources
from .._mesh import Mesh
from .._native import choice
from .._options import RenderOptions, picture_size
from .._origin import MissingTexture, Origin
from .._parallel import Progress, Spreader, usual_time_limit
from .._progress import or_notebook_bar
from .._report import Diagnostic, Report, as_shown, in_reading_order
from .job import Drawn, Studio, lost_picture
from .shots import Shot, plan_shots

if TYPE_CHECKING:
    from concurrent.futures import Executor

    from typing_extensions import Unpack

# Below this many pictures of the usual size, workers would take longer to start than they save.
_WORTH_WORKERS = 12
_USUAL_PIXELS = 256 * 256


def _distinct(entries: list[Entry], ending: str, diagnostics: list[Diagnostic]) -> list[Entry]:
    plan: dict[str, Entry] = {}
    for entry in (entry for entry in entries if entry.is_sound):
        first = plan.setdefault(entry.key, entry)
        if first is not entry:
            message = f"its picture, {entry.key}{ending}, would also be that of {first.path}"
            diagnostics.append(
                diagnostic("duplicate-path", entry.path, message, "pass the folder that holds both")
            )
    return list(plan.values())


def _pixels(shot: Shot) -> int:
    width, height = picture_size(shot.options)
    return width * height


def _draw_files(entries: list[Entry], studio: Studio, spread: Spreader, is_limited: bool) -> Iterator[Drawn]:
    jobs, has_own_code, origins = [], False, dict[tuple[int, str], Origin]()
    for entry in entries:
        if (shared := (id(entry.source), entry.root)) not in origins:
            origins[shared] = entry.origin.absolute()
        job = entry.key, absolute(entry.file), origins[shared]
        if studio.is_up_to_date(*job):
            yield Drawn(up_to_date=[entry.key + shot.ending for shot in studio.shots])
        else:
            jobs.append(job)
            has_own_code |= entry.has_own_shader
    work = len(jobs) * sum(shot.frames * max(_pixels(shot) / _USUAL_PIXELS, 1) for shot in studio.shots)
    # Only a worker can be stopped, and a user's shader may never end.
    is_isolated = has_own_code or is_limited or (work >= _WORTH_WORKERS and len(jobs) > 1)
    yield from spread(
        studio.draw_file,
        jobs,
        lambda job, cause: lost_picture(job[1], cause),
        "workers" if is_isolated else "threads",
    )


def thumbnails(
    sources: Sources,
    output: StrPath,
    *,
    root: StrPath | None = None,
    include_paths: Iterable[StrPath] = (),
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
    """Draws each material in the sources: SOURCE/a/b.material.json becomes OUTPUT/a/b.png.

    Anything that `convert` takes will do as a source. A Library stands for its files, as they are on disk.
    A material with errors is reported, and the rest are drawn.

    model         draws each OBJ, glTF or GLB file whole
    sizes, shapes, views   draw every combination, as a/b.512.cube.png
    turntable     a number of frames, for an animation of one turn
    sheet         adds labelled contact sheets
    image_format  "png", "jpg", "webp" or, as it is with `hdr`, "exr"; for a turntable "webp", "png" or "gif"
    force         redraws pictures that are up to date, and overwrites files that horsemat did not draw
    jobs          how many workers there may be; the default is the cores
    time_limit    seconds for one picture; the default is 60, and more for large ones
    executor      runs the work instead; its processes must be spawned, not forked
    progress      is called with how many materials are done, and how many are to be drawn

    The other options are those of `render`. With `cache=False`, pictures that are up to date are redrawn too.

    >>> report = hm.thumbnails("materials/", "thumbs/", size=256)
    >>> report.ok, len(report.outputs), len(report.up_to_date)
    (True, 30, 0)
    """
    choice("backend", backend or "default")
    if time_limit is not None and not (isinstance(time_limit, int | float) and time_limit > 0):
        raise UsageError(f"time_limit is a number of seconds, not {time_limit!r}")
    if model and (shapes or "shape" in options):
        raise UsageError("a model has its own shape")
    several = {"size": sizes, "shape": shapes, "view": views}
    shots = plan_shots(options, several, image_format, turntable, (backend, device))
    if sheet and shots[0].options["hdr"]:
        raise UsageError("a contact sheet is of tone-mapped pictures, not hdr")
    usual_limit = usual_time_limit(max(map(_pixels, shots)))
    spread = Spreader(
        executor, jobs, or_notebook_bar(progress, "Rendering"), time_limit=time_limit or usual_limit
    )
    folder, origin = as_path(output), Origin.of(".", root, include_paths, missing_texture)
    cache = absolute(cache_folder()) if options.get("cache", True) else None
    studio = Studio(absolute(folder), shots, origin.absolute(), force, backend, device, cache)

    gathered = gather(sources, origin, Options(), excluding=folder, for_thumbnails=True, models=model)
    entries = _distinct(gathered.entries, shots[0].ending, gathered.problems)
    results = list(_draw_files(entries, studio, spread, time_limit is not None))
    if gathered.found.documents or gathered.found.pictures:
        from .imports import draw_imports

        results += draw_imports(gathered, studio, spread, as_models=model)
    if sheet:
        from .sheet import write_sheets

        results.append(
            write_sheets(studio, sorted(name for each in results for name in each.written + each.up_to_date))
        )
    return Report(
        file_count=len(gathered.entries) + gathered.found.count,
        diagnostics=in_reading_order(
            [*gathered.problems, *as_shown(d for each in results for d in each.diagnostics)]
        ),
        outputs=tuple(folder / name for name in sorted(name for each in results for name in each.written)),
        up_to_date=tuple(
            folder / name for name in sorted(name for each in results for name in each.up_to_date)
        ),
    )
