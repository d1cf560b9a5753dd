"""ambientCG packs each texture set with a MaterialX and a USD file of the same material. Only one of them is read."""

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
_PACKAGES = {
    ".mtlx": "MaterialX",
    ".usdc": "pxr",
    ".usda": "pxr",
    ".usd": "pxr",
}  # the one that says most comes first


def passed_over_companions(documents: Iterable[Path]) -> Iterator[tuple[Path, Diagnostic]]:
    """Yield the documents to leave unread, each with the reason.

    With neither optional package, the images' names still make a material.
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
                message = "it is not read, so the material has only what its images' names tell"
                found = diagnostic(
                    "missing-extra", file, message, install_advice(_PACKAGES[path.suffix.lower()])
                )
                yield path, replace(found, severity="warning")
