"""From the sources that a caller names to the material files among them, and what else there is to import."""

from __future__ import annotations

import os
from dataclasses import dataclass, field, replace
from pathlib import Path

from .._codes import diagnostic
from .._files import absolute, is_folder, is_inside, shown
from .._library import Entry, Sources, as_list, path_of, scan
from .._origin import Origin
from .._report import Diagnostic
from .options import Options
from .sources import Found, is_importable


@dataclass
class Gathered:
    """`options` has gained the patterns of the sources' house rules."""

    options: Options
    entries: list[Entry] = field(default_factory=list)
    found: Found = field(default_factory=Found)
    problems: list[Diagnostic] = field(default_factory=list)

    def add_patterns(self, folder: Path) -> None:
        from .._config import Configs

        configs = Configs()
        given, own = self.options.patterns, configs.of_folder(str(folder)).table.get("patterns", {})
        self.options = replace(self.options, patterns={**given, **own, **given})
        self.problems += configs.diagnostics


def gather(
    sources: Sources,
    origin: Origin,
    options: Options,
    *,
    excluding: Path | None = None,
    for_thumbnails: bool = False,
    models: bool = False,
) -> Gathered:
    """`excluding` is an output folder, which may lie in a source.

    For thumbnails, material files stay in `entries`, and the pictures in a library are taken to be its own.
    """
    gathered, listed = Gathered(options), as_list(sources)
    libraries, known = set[Path](), set[str]()
    for source, path in zip(listed, map(path_of, listed), strict=True):
        if not models and os.path.exists(path) and (is_folder(path) or path.suffix.lower() == ".json"):  # noqa: PTH110 (never raises)
            entries, problems = scan([source], origin.root, origin.include_paths, origin.missing_texture)
            if excluding and not for_thumbnails and is_inside(excluding, path):
                entries = [each for each in entries if not is_inside(each.file, excluding)]
            libraries |= {path} if entries else set()
            gathered.entries += [each for each in entries if absolute(each.file) not in known]
            known.update(absolute(each.file) for each in entries)
            wanted = (
                d for d in problems if for_thumbnails or d.code == "unreadable-file"
            )  # or else its job tells
            gathered.problems += [
                each for each in wanted if each.code not in ("no-materials", "duplicate-name")
            ]
    if for_thumbnails:
        gathered.found.reserve(each.key for each in gathered.entries)
    else:
        gathered.found.add_materials(gathered.entries)
    for path in map(path_of, listed):
        is_library, count, known_before = path in libraries, 0, len(gathered.found.documents)
        if os.path.exists(path) and (is_folder(path) or is_importable(path)):  # noqa: PTH110
            with_pictures = not (for_thumbnails and is_library)
            count = gathered.found.add(path, models=models, with_pictures=with_pictures, excluding=excluding)
        if count and (
            gathered.found.pictures
            or any(each.path.suffix.lower() == ".zip" for each in gathered.found.documents[known_before:])
        ):
            gathered.add_patterns(path if is_folder(path) else path.parent)
        elif not count and not is_library:
            gathered.problems.append(_nothing_in(path, models))
    return gathered


def _nothing_in(path: Path, models: bool) -> Diagnostic:
    try:
        path.stat()
    except (FileNotFoundError, NotADirectoryError):
        return diagnostic("missing-source", shown(path), "there is no such file or folder")
    except OSError as error:
        return diagnostic("unreadable-file", shown(path), f"cannot be read: {error.strerror}")
    if path.suffix.lower() == ".matershader":
        hint = f'a material file can be just {{"shader": "{path.name}"}}'
        return diagnostic("no-materials", shown(path), "this is a shader, and not a material", hint)
    kinds = "glTF, GLB or OBJ" if models else "material, glTF, MTL, MaterialX, USD, zip or picture"
    return diagnostic(
        "no-materials", shown(path), f"this {'folder holds no' if is_folder(path) else 'is no'} {kinds} file"
    )
