"""Writing a static web site that shows a library of materials."""

from __future__ import annotations

import functools
import itertools
import json
import os
from collections.abc import Iterable, Mapping
from concurrent.futures import Executor
from pathlib import Path
from typing import Any
from urllib.parse import quote

from horsemat._base.diagnostic import Diagnostic, sort_diagnostics
from horsemat._base.errors import require_known
from horsemat._base.files import StrPath, absolute, as_path
from horsemat._base.parallel import Progress
from horsemat._formats.notes import LOSS_CODES
from horsemat._model.load_options import LoadOptions
from horsemat._render.options import RenderOptions, image_size
from horsemat._report.report import Report
from horsemat._sources.arguments import Sources, as_sources, paths_of
from horsemat._sources.catalogue import find_duplicates
from horsemat._sources.catalogue.record import read_records
from horsemat._sources.confine import confine
from horsemat._sources.entries import Entry
from horsemat._sources.listing import Listing, list_materials
from horsemat._sources.relative_paths import RelativePaths
from horsemat._tools.diagram import diagram_asset
from horsemat._tools.page import require_our_page, save_page
from horsemat._tools.thumbnails import thumbnails
from horsemat._tools.validate import validate

from .describe import MaterialDescriber
from .image_files import SUFFIX, remove_unused, require_no_source

_SMALL_SIZE = 256
_LARGE_SIZE = 640
_CHANNEL_SIZE = 160
_CHANNELS = ("albedo", "normal", "roughness", "metallic", "ao", "emissive", "opacity")


def _write_page(page: Path, title: str, data: dict[str, Any], force: bool) -> None:
    style, markup, script = (
        Path(__file__).with_name(f"gallery.{each}").read_text("utf-8") for each in ("css", "html", "js")
    )
    if any(each.get("graph") for each in data["materials"]):
        style, script = style + diagram_asset("css"), script + diagram_asset("js")
    text = json.dumps(data, separators=(",", ":")).replace("<", "\\u003c")
    body = f'<style>{style}</style>\n{markup}<script type="application/json" id="data">{text}</script>'
    # In a function, the script's names cannot clash with the browser's globals.
    save_page(page, title, body, force=force, script=f'(() => {{\n"use strict";\n{script}}})();')


def _describe_all(
    listing: Listing,
    paths: RelativePaths,
    diagnostics: Iterable[Diagnostic],
    stems: Mapping[str, str],
    jobs: int | None,
) -> dict[str, Any]:
    """Build the page's data. `stems` has the URL prefix of each material's images, by its entry's key."""
    entries: dict[str, Entry] = {}
    for entry in listing.entries:
        entries.setdefault(listing.short_key(entry), entry)
    records = read_records(entries, paths, jobs=jobs)
    groups = {key: number for number, group in enumerate(find_duplicates(records), 1) for key in group}
    describer = MaterialDescriber(paths, diagnostics)
    materials = []
    for key, entry in entries.items():
        described = describer.material(records[key], entry)
        if key in groups:
            described["group"] = groups[key]
        if entry.key in stems:
            described["stem"] = stems[entry.key]
        materials.append(described)
    return {"materials": materials, "problems": describer.other_problems()}


def _merge_diagnostics(
    validated: Iterable[Diagnostic], listing: Listing, drawn: Iterable[Report]
) -> tuple[Diagnostic, ...]:
    """Add to the validator's findings what importing lost, and the rendering errors that are at other places."""
    found = list(validated)
    known = {(absolute(each.file), each.line, each.column) for each in found if each.line}
    found += (each for each in listing.diagnostics if each.code in LOSS_CODES)
    for report in drawn:
        found += (
            each for each in report.errors if (absolute(each.file), each.line, each.column) not in known
        )
    return sort_diagnostics(found)


def gallery(
    source: Sources,
    output: StrPath,
    *,
    title: str | None = None,
    root: StrPath | None = None,
    include_paths: Iterable[StrPath] = (),
    allow: StrPath | Iterable[StrPath] = (),
    encoding: str | None = None,
    force: bool = False,
    jobs: int | None = None,
    time_limit: float | None = None,
    executor: Executor | None = None,
    progress: Progress | None = None,
    **options: Any,
) -> Report:
    """Write a static web site for browsing and searching a library of materials.

    The site is `index.html` and a folder of images, and opens without a web server. It shows each material's
    preview, channels, values, graph and problems. Running it again redraws only the materials that have changed.

    Args:
        source: The materials: anything that `thumbnails` takes, such as a folder, a file or a `Library`.
        output: The folder to write the site to.
        title: The page's title. The default is the name of the first source.
        root: The folder under which a material's paths are tried, after the material's own folder. The default is
            the nearest folder above it that holds `horsemat.toml`.
        include_paths: Further folders in which to look for a shader's `#include` files.
        allow: Folders outside the sources that they may refer to. No other file is read.
        encoding: The encoding of MTL and OBJ files and of the names in zip files, such as "cp1252". The default is
            UTF-8.
        force: Whether to redraw images that are up to date, and to overwrite files that horsemat did not write. A
            source is never overwritten.
        jobs: The greatest number of worker processes. The default is the number of cores.
        time_limit: The seconds allowed for one image, as for `thumbnails`.
        executor: An executor that runs the work in place of horsemat's workers. Its processes must be spawned, not
            forked.
        progress: A function that is called with the number of materials that are done, and the number to draw. It
            counts up twice: for the previews, and then for the channels.
        **options: The options of `render`, including `backend` and `device`. `size` is the size of each material's
            large image, which is 640 by default.

    Returns:
        A report with the problems that the page lists. The first of its `outputs` is `index.html`, and `removed` has
        the images from earlier runs that the page no longer shows.

    Raises:
        InputError: The sources cannot be read, or the site would overwrite a file that it must not.
        UsageError: An option is not valid.

    Example:
        ```python
        report = hm.gallery("materials/", "site/", shape="shaderball")
        print(report.outputs[0])  # site/index.html
        ```
    """
    page = as_path(output) / "index.html"
    folder = as_path(output) / "pictures"
    require_known("option", options, [*RenderOptions.__annotations__, "backend", "device"])
    require_our_page(page, force)
    sources = confine(
        as_sources(source, LoadOptions.from_arguments(root, include_paths, encoding=encoding)), allow
    )
    listing = list_materials(as_sources(sources, LoadOptions(missing_texture="magenta")))
    large = image_size({"size": options.pop("size", _LARGE_SIZE)})
    small = _SMALL_SIZE if max(large) > _SMALL_SIZE else max(large) // 2
    large_label = "x".join(map(str, dict.fromkeys(large)))
    images = {
        entry.key: [folder / f"{entry.key}.{label}{SUFFIX}" for label in (small, large_label, *_CHANNELS)]
        for entry in listing.entries
    }
    source_files = listing.source_files()
    require_our_page(page, force, source_files)
    require_no_source(itertools.chain.from_iterable(images.values()), source_files)
    checked = validate(sources, jobs=jobs, executor=executor).diagnostics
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
        draw_all(views=_CHANNELS, size=_CHANNEL_SIZE, **without_view),
    ]
    written = tuple(path for each in drawn for path in each.outputs)
    kept = tuple(path for each in drawn for path in each.up_to_date)

    diagnostics = _merge_diagnostics(checked, listing, drawn)

    paths = paths_of(sources)
    present = {*written, *kept}
    stems = {
        key: quote(os.fsencode(f"{folder.name}/{key}")) for key, own in images.items() if own[0] in present
    }
    data = {
        "endings": {"small": small, "large": large_label, "channels": _CHANNELS},
        **_describe_all(listing, RelativePaths(paths), diagnostics, stems, jobs),
    }
    _write_page(page, title or (Path(absolute(paths[0])).name if paths else "Materials"), data, force)
    return Report(
        file_count=len(listing.entries),
        diagnostics=diagnostics,
        outputs=(page, *written),
        up_to_date=kept,
        removed=remove_unused(folder, present, source_files),
    )
