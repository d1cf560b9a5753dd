"""Finding the path patterns in a rules file's overrides that match no file."""

from __future__ import annotations

import contextlib
import itertools
import os
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from horsemat._base.diagnostic import Diagnostic
from horsemat._base.errors import nearest_name
from horsemat._base.files import display_path, folder_part
from horsemat._formats.registry import ARCHIVE_SUFFIX
from horsemat._model.boundary import Boundary
from horsemat._report.catalog import diagnostic
from horsemat._sources.config import Config, Configs, matches_path, tidy_pattern
from horsemat._sources.discovery import Discovery


def _literal_prefix(pattern: str) -> list[str]:
    """Return a pattern's path components before the first one with a wildcard."""
    return list(itertools.takewhile(lambda step: not re.search(r"[*?[]", step), pattern.split("/")))


def _files_in(start: Path) -> Iterator[Path]:
    """Yield the files under a folder, skipping hidden folders. For a file or a path in an archive, yield that file."""
    yield from filter(os.path.isfile, (start, *start.parents))
    for folder, folders, names in os.walk(start):
        folders[:] = [name for name in folders if not name.startswith(".")]
        yield from (Path(folder, name) for name in names)


def _may_match(file: Path, pattern: str, config: Config, boundary: Boundary | None) -> bool:
    """Tell whether a pattern matches a file, or a member if it is an archive. One outside the boundary may match."""
    relative = config.relative(file)
    if matches_path(relative, pattern):
        return True
    if file.suffix.lower() != ARCHIVE_SUFFIX or not os.path.isfile(file):  # noqa: PTH113 (never raises)
        return False
    if boundary and not boundary.allows(file):
        return True
    import zipfile

    with (
        contextlib.suppress(OSError, ValueError, NotImplementedError, zipfile.BadZipFile),
        zipfile.ZipFile(file) as archive,
    ):
        names = (name.replace("\\", "/") for name in archive.namelist())
        return any(matches_path(f"{relative}/{name}", pattern) for name in names)
    return False


def _hint(pattern: str, config: Config) -> str:
    """Suggest a correction for the first component of a pattern that does not exist."""
    steps = pattern.split("/")
    for index, step in enumerate(_literal_prefix(pattern)):
        with contextlib.suppress(OSError, ValueError):
            names = [each.name for each in config.folder.joinpath(*steps[:index]).iterdir()]
            if step not in names and (nearest := nearest_name(step, names)):
                return f'did you mean "{"/".join([*steps[:index], nearest, *steps[index + 1 :]])}"?'
    return "paths are relative to this file"


def find_unmatched_overrides(found: Discovery, configs: Configs) -> Iterator[Diagnostic]:
    """Report the overrides that match no file in the library, including its files that are not being checked.

    This loads the rules for every source file, so an error in them is reported even if nothing else is wrong.
    """
    images = (file for folder in found.image_folders for file in folder.files)
    files = [
        *(each.file for each in found.entries),
        *(str(job.path) for job in found.documents),
        *map(str, images),
    ]
    checked: defaultdict[Config, list[Path]] = defaultdict(list)
    for folder, in_folder in itertools.groupby(files, folder_part):
        config = configs.of_folder(display_path(folder))
        if "overrides" in config.table:
            checked[config] += map(Path, in_folder)
    for config, checked_files in checked.items():
        for written in dict.fromkeys(path for each in config.table["overrides"] for path in each["paths"]):
            pattern = tidy_pattern(written)
            start = config.folder.joinpath(*_literal_prefix(pattern))
            candidates = itertools.chain(checked_files, () if "\0" in pattern else _files_in(start))
            if not any(_may_match(each, pattern, config, found.boundary) for each in candidates):
                message = f'the override for "{written}" matches no file'
                yield diagnostic(
                    "unmatched-override",
                    display_path(config.file),
                    message,
                    _hint(pattern, config),
                    **config.place_of(written),
                )
