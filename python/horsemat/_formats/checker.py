"""The state and helpers that `validate` gives to a format's check, which reports faults and lists textures."""

from __future__ import annotations

import functools
import math
import os
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from horsemat._base.diagnostic import Diagnostic, Severity
from horsemat._base.errors import InputError, nearest_name
from horsemat._base.files import relative_path
from horsemat._base.image_files import IMAGE_SUFFIXES
from horsemat._base.location import Location, Place
from horsemat._report.catalog import diagnostic_at
from horsemat._report.codes import Code

from .file_search import fold_case, is_as_written, is_url, search
from .import_context import ImportContext
from .source_image import SourceImage

MISSPELT = 0.8  # the similarity above which an unknown name counts as a typo, and not as a vendor's extension
_MAX_LISTED = 12
_TOLERANCE = 1e-6  # for numbers that were rounded to 32 bits


class Range(NamedTuple):
    """An inclusive range of the numbers that a format allows."""

    least: float = -math.inf
    most: float = math.inf

    def holds(self, number: float) -> bool:
        return math.isfinite(number) and self.least - _TOLERANCE <= number <= self.most + _TOLERANCE

    def __str__(self) -> str:
        if math.isinf(self.most):
            return "finite" if math.isinf(self.least) else f"at least {self.least:g}"
        return f"at most {self.most:g}" if math.isinf(self.least) else f"from {self.least:g} to {self.most:g}"


ANY, UNIT, NOT_NEGATIVE = Range(), Range(0, 1), Range(0)


class TextureReference(NamedTuple):
    """One use of an image by a source."""

    image: SourceImage
    location: Location
    """Where the source names the image."""
    input: str
    """The format's name for the input that the image is bound to, such as "baseColorTexture"."""
    material: str
    """The `material_id` of its material. Empty if no material uses it."""
    selects_channel: bool
    """Whether the format or the source says which channel a scalar reads, in which case the image may be in colour."""


def material_id(name: str, place: Place) -> str:
    """Return a key for a material within its source: its JSON Pointer if it has one, since names may repeat."""
    return place.get("pointer") or name


def suggestion(written: str, names: Collection[str]) -> str | None:
    """Return a hint that suggests the nearest name, or that lists all the names if there are few."""
    if nearest := nearest_name(written, names):
        return f'did you mean "{nearest}"?'
    return f"use {', '.join(names)}" if 0 < len(names) <= _MAX_LISTED else None


class Checker:
    """The state of checking one source. It shares the reader's context, including the boundary and open images."""

    def __init__(self, context: ImportContext) -> None:
        self.context = context
        self.diagnostics: list[Diagnostic] = []
        self.materials: dict[str, Location] = {}
        """Where each material is named, by its `material_id`."""
        self.textures: defaultdict[SourceImage, list[TextureReference]] = defaultdict(list)
        self.optional: dict[SourceImage, str] = {}
        """The path of each image that the reader may ignore. Such an image is checked only if the reader uses it."""

    def at(self, place: Place, path: Path | None = None) -> Location:
        """Return the location of a place in `path`, which defaults to the file being read."""
        return Location(self.context.label(path or self.context.path), place)

    def report(
        self,
        code: Code,
        where: Location,
        message: str,
        hint: str | None = None,
        severity: Severity | None = None,
    ) -> None:
        found = diagnostic_at(code, where, message, hint)
        self.diagnostics.append(replace(found, severity=severity or found.severity))

    def skip(self, where: Location, what: str, cause: str) -> None:
        """Report that something is not checked. This is not a fault of the source."""
        self.report("unchecked-feature", where, f"{what} is not checked: {cause}")

    def unknown_name(
        self, code: Code, where: Location, message: str, written: str, names: Collection[str]
    ) -> None:
        """Report an unknown name: as an error if it looks like a typo, or as a warning if it may be an extension."""
        is_misspelt = nearest_name(written, names, MISSPELT) is not None
        self.report(code, where, message, suggestion(written, names), "error" if is_misspelt else "warning")

    def check_range(
        self,
        where: Location,
        subject: str,
        numbers: Sequence[float],
        limits: Iterable[Range],
        severity: Severity = "error",
    ) -> None:
        """Report the first number that is outside its range."""
        for number, limit in zip(numbers, limits, strict=False):
            if not limit.holds(number):
                is_in_bytes = len(numbers) > 2 and limit == UNIT and 2 < number <= 255
                hint = "colours run from 0 to 1, not to 255" if is_in_bytes else None
                verb = "must" if severity == "error" else "should"
                self.report(
                    "out-of-range", where, f"{subject} {verb} be {limit}, not {number:g}", hint, severity
                )
                return

    def check_choice(self, where: Location, subject: str, given: object, choices: Collection[object]) -> None:
        if given not in choices:
            names = list(map(str, choices))
            is_name = isinstance(given, str)
            hint = suggestion(str(given), names) if is_name else f"use {', '.join(names)}"
            shown = f'"{str(given)[:80]}"' if is_name else given
            self.report("unknown-value", where, f"{subject} cannot be {shown}", hint)

    def _report_at(self, found: Iterable[Diagnostic], where: Location) -> None:
        """Add the context's diagnostics, moved to the place that names the file."""
        self.diagnostics += (replace(each, file=where.file, **where.place) for each in found)

    def _check_spelling(self, written: str, found: Path, folder: Path, where: Location) -> None:
        path = written.replace("\\", "/")
        right = relative_path(found, folder)
        hint = f'write "{right}"'
        if is_as_written(found, folder, written):
            if Path(path).is_absolute():
                self.report("path-absolute", where, f'"{written}" is an absolute path', hint)
            elif path != written:
                self.report("path-backslash", where, f'"{written}" has backslashes', hint)
        elif fold_case(os.path.normpath(found)) == fold_case(os.path.normpath(folder / path)):
            self.report("path-case", where, f'"{written}" differs from the file in letter case', hint)
        else:
            self.report("path-guessed", where, f'"{written}" names no file, but "{right}" is nearby', hint)

    def file(
        self,
        written: str,
        folder: Path,
        where: Location,
        what: str,
        code: Code = "missing-file",
        severity: Severity | None = None,
    ) -> Path | None:
        """Check a path, and return its file if that exists and may be read. `what` is a noun, like "the layer"."""
        if is_url(written):
            self.skip(where, f'{what} "{written}"', "horsemat never fetches a URL")
            return None
        try:
            with self.context.captured():
                found = self.context.find(written, folder)
        except InputError as refusal:
            self._report_at(refusal.diagnostics, where)
            return None
        if found:
            self._check_spelling(written, found, folder, where)
        else:
            self.report(code, where, f'cannot find {what} "{written}"', severity=severity)
        return found

    def image(self, open_image: Callable[[], SourceImage], where: Location) -> SourceImage | None:
        """Open an image through the context. Return None if it is missing or cannot be decoded."""
        try:
            with self.context.captured() as found:
                image = open_image()
        except InputError as error:
            if not error.diagnostics:
                self.report("unreadable-image", where, str(error))
            self.diagnostics += error.diagnostics
            return None
        faults = [each for each in found if each.severity == "error"]
        has_unknown_suffix = not image.name.lower().endswith(IMAGE_SUFFIXES)
        if has_unknown_suffix and [each.code for each in faults] == ["unreadable-image"]:
            self.skip(where, f'"{image.name}"', "horsemat does not decode this kind of image")
        else:
            self._report_at(faults, where)
        return None if image.is_missing else image

    def images(self, written: str, folder: Path, where: Location, owner: str) -> list[SourceImage]:
        """Check a texture's path, and open its image or its UDIM tiles. `owner` names the texture's input."""
        what = f"the {owner} image" if owner else "the image"
        tiles = self.context.tiles_of(written, lambda each: search(folder, each, self.context.boundary))
        paths = filter(None, [self.file(each, folder, where, what, "missing-texture") for each in tiles])
        opened = (self.image(functools.partial(self.context.image_at, path), where) for path in paths)
        return [image for image in opened if image]

    def use(
        self,
        images: Iterable[SourceImage],
        where: Location,
        input_name: str,
        material: str,
        *,
        selects_channel: bool = True,
    ) -> None:
        """Record that images are bound to a material's input, so that their texels are checked later."""
        for image in images:
            self.textures[image].append(TextureReference(image, where, input_name, material, selects_channel))
