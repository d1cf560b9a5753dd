"""Imported materials as Materials, with no file written."""

from __future__ import annotations

import functools
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from .._errors import Error, InputError, UsageError, did_you_mean
from .._image import SUFFIXES, Image
from .._material import Material
from .._origin import Origin
from .._parallel import Spreader
from .._report import Diagnostic, Report, in_reading_order
from .engine import Use
from .formats import native
from .gather import gather
from .importing import Imported, Importer, Outcome, failure
from .options import Options
from .picture import Picture
from .reading import Reading
from .surface import Surface


def as_material(surface: Surface, reading: Reading, errors: Iterable[Diagnostic], origin: Origin) -> Material:
    """`errors` are about its textures, and stop it unless the origin lets magenta stand in."""

    def refer(picture: Picture, _use: Use) -> Path | Image:
        if picture.is_absent:
            return (picture.expected or reading.path / picture.name).absolute()
        return picture.path if picture.path and picture.suffix in SUFFIXES else picture.image()

    if (errors := list(errors)) and origin.missing_texture == "error":
        raise InputError("\n".join(map(str, errors)), errors)
    try:
        return Material._of(
            native.document_of(surface, refer, Options(), reading.note), replace(origin, path=None)
        )
    except Error as error:
        found = [
            replace(each, file=each.file or str(reading.path))
            for each in failure(InputError(str(error), error.diagnostics), reading)
        ]
        raise InputError("\n".join(map(str, found)), found) from None


def standing_in(diagnostics: Iterable[Diagnostic], origin: Origin) -> list[Diagnostic]:
    """With magenta, what is wrong with a texture is only a warning."""
    is_lenient, codes = origin.missing_texture == "magenta", ("missing-texture", "lfs-pointer")
    return [
        replace(each, code="texture-stand-in", severity="warning", hint=None)
        if is_lenient and each.code in codes
        else each
        for each in diagnostics
    ]


@dataclass(frozen=True)
class Listed:
    key: str
    name: str
    load: Callable[[], Material]


def index_of(listed: list[Listed]) -> Callable[[str], int]:
    """Finds a material by its key, or by a name that is unique."""
    counts = Counter(each.name for each in listed)
    indices = {each.name: index for index, each in enumerate(listed) if counts[each.name] == 1}
    indices |= {each.key: index for index, each in enumerate(listed)}

    def find(key: str) -> int:
        if key not in indices:
            raise UsageError(
                f"there is no material {key!r}; {did_you_mean(key, [each.key for each in listed])}"
            )
        return indices[key]

    return find


class _Here(Spreader):
    """Surfaces cannot leave the process that read them."""

    def _results(self, function: Callable[[Any], Any], items: Sequence[Any], *_: Any) -> Iterator[Any]:
        return map(function, items)


def list_materials(origin: Origin) -> tuple[list[Listed], Report]:
    """A single document's are keyed by their own names. Raises InputError if there are none."""
    assert origin.path

    def keep(each: Imported) -> Listed:
        key = each.key.partition("/")[2] if is_one_file and "/" in each.key else each.key
        return Listed(
            key,
            each.surface.name,
            functools.partial(as_material, each.surface, each.reading, each.errors, origin),
        )

    is_one_file = not origin.path.is_dir()
    gathered = gather([origin.path], origin, Options())
    outcomes = [
        *Importer(keep, gathered.options).walk(gathered.found, _Here(None, 1, None)),
        Outcome(diagnostics=gathered.problems),
    ]
    listed = [each for outcome in outcomes for each in outcome.results]
    diagnostics = in_reading_order(
        standing_in((each for outcome in outcomes for each in outcome.diagnostics), origin)
    )
    if not listed:
        raise InputError("\n".join(map(str, diagnostics)), diagnostics)
    return listed, Report(file_count=len(listed), diagnostics=diagnostics)
