"""Thumbnails of whole libraries."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from .._errors import UsageError, did_you_mean
from .._files import StrPath, as_path
from .._library import Entry, Sources, scan
from .._options import RenderOptions, desc_fields, picture_size
from .._report import Diagnostic, Report, in_reading_order
from .job import Job

if TYPE_CHECKING:
    from concurrent.futures import Executor

    from typing_extensions import Unpack

IMAGE_FORMATS = ("png", "jpg", "jpeg", "webp", "exr")


def _plan(
    entries: list[Entry], folder: Path, suffix: str, diagnostics: list[Diagnostic]
) -> dict[Path, Entry]:
    plan: dict[Path, Entry] = {}
    for entry in (entry for entry in entries if entry.is_sound):
        first = plan.setdefault(folder / f"{entry.key}{suffix}", entry)
        if first is not entry:
            message = f"its picture, {entry.key}{suffix}, would also be that of {first.path}"
            hint = "pass the folder that holds both"
            diagnostics.append(Diagnostic("duplicate-path", "error", message, str(entry.path), hint=hint))
    return plan


def _run(
    work: list[Job], executor: Executor | None, jobs: int | None
) -> Iterator[tuple[Job, list[Diagnostic]]]:
    """Each job with its outcome, as they finish."""
    from concurrent.futures import ThreadPoolExecutor, as_completed

    # Threads decode and encode side by side, and take turns to draw.
    pool = executor or ThreadPoolExecutor(jobs or min(os.cpu_count() or 1, 16) + 1)
    futures = {}
    try:
        for job in work:
            futures[pool.submit(Job.run, job)] = job
        for future in as_completed(futures):
            yield futures[future], future.result()
    finally:
        for future in futures:
            future.cancel()
        if executor is None:
            pool.shutdown()


def thumbnails(
    sources: Sources,
    output: StrPath,
    *,
    root: StrPath | None = None,
    include_paths: Iterable[StrPath] = (),
    image_format: str | None = None,
    force: bool = False,
    jobs: int | None = None,
    executor: Executor | None = None,
    progress: Callable[[int, int], None] | None = None,
    backend: str = "gl",
    device: int | str | None = None,
    **options: Unpack[RenderOptions],
) -> Report:
    """Draws each material in the sources: SOURCE/a/b.material.json becomes OUTPUT/a/b.png.

    `image_format` may be "png", "jpg", "webp" or, as it is with `hdr`, "exr".

    A material with errors is reported, and the rest are still drawn. A file that horsemat did not draw is
    overwritten only with `force`. The work goes to `jobs` threads, or to an `executor`, whose processes must be
    spawned and not forked. `progress` is called with how many are done, and how many there are. The other options
    are those of `render`.

    >>> report = hm.thumbnails("materials/", "thumbs/", size=256)
    >>> report.ok, len(report.outputs)
    (True, 30)
    """
    if jobs is not None and jobs < 1:
        raise UsageError(f"jobs must be at least 1, not {jobs}")
    image_format = image_format or ("exr" if options.get("hdr") else "png")
    if image_format not in IMAGE_FORMATS:
        raise UsageError(
            f"there is no image format {image_format!r}; {did_you_mean(image_format, IMAGE_FORMATS)}"
        )
    if options.get("hdr") and image_format != "exr":
        raise UsageError(f"hdr pictures are exr, not {image_format}")
    options["hdr"] = image_format == "exr"
    picture_size(options), desc_fields(options)  # a wrong option is one error now, not one for each material
    entries, diagnostics = scan(sources, root, include_paths)
    plan = _plan(entries, as_path(output), f".{image_format}", diagnostics)
    work = [Job(entry.origin, target, force, backend, device, options) for target, entry in plan.items()]
    outputs = []
    for done, (job, problems) in enumerate(_run(work, executor, jobs), 1):
        diagnostics += problems
        if not problems:
            outputs.append(job.target)
        if progress:
            progress(done, len(work))
    return Report(len(entries), in_reading_order(diagnostics), tuple(sorted(outputs)))
