"""ambientCG ships each texture set with a MaterialX and a USD file of the same material. Only one is read."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from horsemat._base.diagnostic import Diagnostic
from horsemat._base.extras import has_extra, install_advice
from horsemat._base.files import display_path
from horsemat._report.catalog import diagnostic

_STEM = re.compile(r"(?i)_\d+K-(JPG|PNG)$")
# The package that reads each format, in order of preference.
_PACKAGES = {".mtlx": "MaterialX", ".usdc": "pxr", ".usda": "pxr", ".usd": "pxr"}


def skipped_companions(documents: Iterable[Path]) -> Iterator[tuple[Path, Diagnostic]]:
    """Yield the documents to skip, each with a diagnostic that says why.

    If neither optional package is installed, all are skipped, and the material is made from the images' names.
    """
    groups: defaultdict[Path, list[Path]] = defaultdict(list)
    for path in documents:
        if path.suffix.lower() in _PACKAGES and _STEM.search(path.stem):
            groups[path.with_suffix("")].append(path)
    for group in groups.values():
        group.sort(key=lambda path: list(_PACKAGES).index(path.suffix.lower()))
        chosen = next((path for path in group if has_extra(_PACKAGES[path.suffix.lower()])), None)
        for path in group:
            file = display_path(path)
            if chosen and path != chosen:
                yield path, diagnostic("unused-file", file, f'"{chosen.name}" is read in its place')
            elif not chosen:
                message = "it is not read, so the material is made from its images' names alone"
                found = diagnostic(
                    "missing-extra", file, message, install_advice(_PACKAGES[path.suffix.lower()])
                )
                yield path, replace(found, severity="warning")
