"""A static site that shows a library."""

from __future__ import annotations

import functools
import itertools
import json
import os
from collections.abc import Iterable
from concurrent.futures import Executor
from pathlib import Path
from typing import Any
from urllib.parse import quote

from .._batch import thumbnails
from .._errors import InputError, require_known
from .._files import StrPath, absolute, as_path, as_several
from .._html import given_values
from .._library import Library
from .._options import RenderOptions, picture_size
from .._page import require_our_page, save_page
from .._parallel import Progress
from .._report import Diagnostic, Report, in_reading_order, printable
from .._validate import validate

_SMALL, _LARGE, _CHANNEL = 256, 640, 160
_CHANNELS = ("albedo", "normal", "roughness", "metallic", "ao", "emissive", "opacity")


def _asset(name: str) -> str:
    return Path(__file__).with_name(name).read_text("utf-8")


class _Describer:
    """Makes the page's data. A site is for sharing, so its paths start at the library."""

    def __init__(
        self,
        library: Library,
        diagnostics: Iterable[Diagnostic],
        pictures: set[Path],
        folder: Path,
        small: int,
    ) -> None:
        self._library, self._pictures, self._folder, self._small = library, pictures, folder, small
        top = library.path if library.path.is_dir() else library.path.parent
        self._prefixes = [
            f"{each}{os.sep}" for each in (absolute(top), os.path.relpath(top)) if len(each) > 1
        ]
        self._by_file: dict[str, list[Diagnostic]] = {}
        for each in diagnostics:
            self._by_file.setdefault(absolute(each.file), []).append(each)
        self._told: set[Diagnostic] = set()

    def _problem(self, each: Diagnostic) -> dict[str, str]:
        place = next(
            (each._place[len(top) :] for top in self._prefixes if each._place.startswith(top)), each._place
        )
        message = f"{each.message}; {each.hint}" if each.hint else each.message
        for top in self._prefixes[:1]:
            message = message.replace(top, "")
        return {
            "severity": each.severity,
            "code": each.code,
            "place": printable(place),
            "message": printable(message),
        }

    def material(self, key: str, file: str | None) -> dict[str, Any]:
        found = list(self._by_file.get(absolute(file), []) if file else [])
        facts: dict[str, Any] = {"key": printable(key), "name": "", "shader": "", "values": []}
        try:
            material = self._library._load(key)
            facts["values"] = [list(map(printable, row)) for row in given_values(material)]
            facts |= {"name": printable(material.name), "shader": printable(Path(material.shader).stem)}
        except InputError as error:
            found += error.diagnostics if not found else ()
        self._told.update(found)
        if self._folder / f"{key}.{self._small}.webp" in self._pictures:
            facts["stem"] = quote(os.fsencode(f"{self._folder.name}/{key}"))
        worst = next(
            (name for name in ("error", "warning") if any(each.severity == name for each in found)), "fine"
        )
        return facts | {"state": worst, "problems": list(map(self._problem, found))}

    def other_problems(self) -> list[dict[str, str]]:
        return [
            self._problem(each) for own in self._by_file.values() for each in own if each not in self._told
        ]


def gallery(
    source: Library | StrPath,
    output: StrPath,
    *,
    title: str | None = None,
    root: StrPath | None = None,
    include_paths: Iterable[StrPath] = (),
    force: bool = False,
    jobs: int | None = None,
    time_limit: float | None = None,
    executor: Executor | None = None,
    progress: Progress | None = None,
    **options: Any,
) -> Report:
    """Writes OUTPUT/index.html, which is the first of the report's `outputs`, and its pictures. It needs no server.

    The report has what `validate` finds, as the page does. `size` is that of each material's large picture. The
    other arguments are as for `thumbnails`, with the options of `render`.

    >>> hm.gallery("materials/", "site/", shape="shaderball")
    """
    page, folder, include_paths = (
        as_path(output) / "index.html",
        as_path(output) / "pictures",
        as_several(include_paths),
    )
    require_known("option", options, [*RenderOptions.__annotations__, "backend", "device"])
    require_our_page(page, force)
    lenient: dict[str, Any] = {"root": root, "include_paths": include_paths, "missing_texture": "magenta"}
    library = source if isinstance(source, Library) else Library(source, **lenient)
    checked = library.report
    if library._contents.files:
        checked = validate(source, root=root, include_paths=include_paths, jobs=jobs, executor=executor)
    draw = functools.partial(
        thumbnails,
        source,
        folder,
        force=force,
        jobs=jobs,
        time_limit=time_limit,
        executor=executor,
        progress=progress,
        **lenient,
    )
    large = picture_size({"size": options.pop("size", _LARGE)})
    small = _SMALL if max(large) > _SMALL else max(large) // 2
    drawn = [
        draw(sizes=[small, large], image_format="webp", **options),
        draw(
            views=_CHANNELS,
            image_format="webp",
            **{k: v for k, v in options.items() if k != "view"},
            size=_CHANNEL,
        ),
    ]
    written = tuple(path for each in drawn for path in each.outputs)
    kept = tuple(path for each in drawn for path in each.up_to_date)
    known = {(absolute(each.file), each.line, each.column) for each in checked.diagnostics if each.line}
    failures = [
        each
        for report in drawn
        for each in report.errors
        if (absolute(each.file), each.line, each.column) not in known
    ]
    diagnostics = in_reading_order([*checked.diagnostics, *failures])

    describer = _Describer(library, diagnostics, {*written, *kept}, folder, small)
    data = {
        "endings": {
            "small": small,
            "large": "x".join(map(str, dict.fromkeys(large))),
            "channels": _CHANNELS,
        },
        "materials": [
            describer.material(key, file)
            for key, file in itertools.zip_longest(library, library._contents.files)
        ],
        "problems": describer.other_problems(),
    }
    text = json.dumps(data, separators=(",", ":")).replace("<", "\\u003c")
    body = f"<style>{_asset('gallery.css')}</style>\n{_asset('gallery.html')}"
    body += f'<script type="application/json" id="data">{text}</script>'
    title = title or Path(absolute(library.path)).name
    save_page(page, title, body, force=force, script=_asset("gallery.js"))
    return Report(file_count=len(library), diagnostics=diagnostics, outputs=(page, *written), up_to_date=kept)
