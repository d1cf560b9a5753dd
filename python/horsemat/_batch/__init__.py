"""Thumbnails of whole libraries."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from .._codes import diagnostic
from .._errors import UsageError, did_you_mean
from .._files import StrPath, as_path
from .._library import Entry, Sources, scan
from .._options import RenderOptions, desc_fields, picture_size
from .._origin import MissingTexture
from .._parallel import Progress, run_all, worker_count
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
            diagnostics.append(diagnostic("duplicate-path", entry.path, message, hint))
    return plan


def thumbnails(
    sources: Sources,
    output: StrPath,
    *,
    root: StrPath | None = None,
    include_paths: Iterable[StrPath] = (),
    missing_texture: MissingTexture = "error",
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
    entries, diagnostics = scan(sources, root, include_paths, missing_texture)
    plan = _plan(entries, as_path(output), f".{image_format}", diagnostics)
    work = [Job(entry.origin, target, force, backend, device, options) for target, entry in plan.items()]
    outputs = []
    for job, problems in run_all(Job.run, work, executor, jobs, progress):
        diagnostics += problems
        if not problems:
            outputs.append(job.target)
    return Report(len(entries), in_reading_order(diagnostics), tuple(sorted(outputs)))
