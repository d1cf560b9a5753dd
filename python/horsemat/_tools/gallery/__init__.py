"""A static site that shows a library."""

from __future__ import annotations

import functools
import json
import os
from collections.abc import Iterable
from concurrent.futures import Executor
from pathlib import Path
from typing import Any
from urllib.parse import quote

from horsemat._base.diagnostic import sort_diagnostics
from horsemat._base.errors import require_known
from horsemat._base.files import StrPath, absolute, as_path
from horsemat._base.parallel import Progress
from horsemat._formats.notes import LOSS_CODES
from horsemat._model.load_options import LoadOptions
from horsemat._render.options import RenderOptions, image_size
from horsemat._report.report import Report
from horsemat._sources.arguments import Sources, as_sources, paths_of
from horsemat._sources.confine import confine
from horsemat._sources.listing import list_materials
from horsemat._tools.page import require_our_page, save_page
from horsemat._tools.thumbnails import thumbnails
from horsemat._tools.validate import validate

from .describe import Describer

_SMALL = 256
_LARGE = 640
_CHANNEL = 160
_CHANNELS = ("albedo", "normal", "roughness", "metallic", "ao", "emissive", "opacity")


def _write_page(page: Path, title: str, data: dict[str, Any], force: bool) -> None:
    style, markup, script = (
        Path(__file__).with_name(f"gallery.{each}").read_text("utf-8") for each in ("css", "html", "js")
    )
    text = json.dumps(data, separators=(",", ":")).replace("<", "\\u003c")
    body = f'<style>{style}</style>\n{markup}<script type="application/json" id="data">{text}</script>'
    save_page(page, title, body, force=force, script=script)


def gallery(
    source: Sources,
    output: StrPath,
    *,
    title: str | None = None,
    root: StrPath | None = None,
    include_paths: Iterable[StrPath] = (),
    allow: StrPath | Iterable[StrPath] = (),
    force: bool = False,
    jobs: int | None = None,
    time_limit: float | None = None,
    executor: Executor | None = None,
    progress: Progress | None = None,
    **options: Any,
) -> Report:
    """Write OUTPUT/index.html, which is the first of the report's `outputs`, and its images. It needs no server.

    The report has what `validate` finds, as the page does. `size` is that of each material's large image. The
    other arguments are as for `thumbnails`, with the options of `render`.

    >>> hm.gallery("materials/", "site/", shape="shaderball")
    """
    page = as_path(output) / "index.html"
    folder = as_path(output) / "pictures"
    require_known("option", options, [*RenderOptions.__annotations__, "backend", "device"])
    require_our_page(page, force)
    sources = confine(as_sources(source, LoadOptions.from_arguments(root, include_paths)), allow)
    listing = list_materials(as_sources(sources, LoadOptions(missing_texture="magenta")))
    checked = validate(sources, jobs=jobs, executor=executor).diagnostics
    large = image_size({"size": options.pop("size", _LARGE)})
    small = _SMALL if max(large) > _SMALL else max(large) // 2
    draw_all = functools.partial(
        thumbnails,
        sources,
        folder,
        missing_texture="magenta",
        image_format="webp",
        force=force,
        jobs=jobs,
        time_limit=time_limit,
        executor=executor,
        progress=progress,
    )
    without_view = {name: value for name, value in options.items() if name != "view"}
    drawn = [
        draw_all(sizes=[small, large], **options),
        draw_all(views=_CHANNELS, size=_CHANNEL, **without_view),
    ]
    written = tuple(path for each in drawn for path in each.outputs)
    kept = tuple(path for each in drawn for path in each.up_to_date)

    known = {(absolute(each.file), each.line, each.column) for each in checked if each.line}
    failures = [
        each
        for report in drawn
        for each in report.errors
        if (absolute(each.file), each.line, each.column) not in known
    ]
    losses = [each for each in listing.diagnostics if each.code in LOSS_CODES]
    diagnostics = sort_diagnostics([*checked, *losses, *failures])

    paths = paths_of(sources)
    thumbnails_there = {*written, *kept}
    describer = Describer(paths, diagnostics)
    materials = []
    for entry in listing.entries:
        described = describer.material(listing.short_key(entry), entry)
        if folder / f"{entry.key}.{small}.webp" in thumbnails_there:
            described["stem"] = quote(os.fsencode(f"{folder.name}/{entry.key}"))
        materials.append(described)
    endings = {"small": small, "large": "x".join(map(str, dict.fromkeys(large))), "channels": _CHANNELS}
    data = {"endings": endings, "materials": materials, "problems": describer.other_problems()}
    _write_page(page, title or (Path(absolute(paths[0])).name if paths else "Materials"), data, force)
    return Report(
        file_count=len(listing.entries), diagnostics=diagnostics, outputs=(page, *written), up_to_date=kept
    )
