"""Checking image files: that they decode, that a texture's layers match, and that none is a duplicate."""

from __future__ import annotations

import contextlib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple, TypeAlias

import numpy as np

from horsemat._base.diagnostic import Diagnostic
from horsemat._base.errors import InputError, UnsupportedInput
from horsemat._base.extras import MissingDecoder
from horsemat._base.files import absolute, content_hash, display_path, forward_slashes, read_ends
from horsemat._base.image_files import LFS_SIGNATURE
from horsemat._base.location import Location
from horsemat._model.binding import Layer
from horsemat._model.image import EncodedImage, Image, decode_image, image_hash
from horsemat._model.image_stats import ImageStats, measure_image
from horsemat._model.resolved import ResolvedMaterial
from horsemat._report.catalog import diagnostic, diagnostic_at
from horsemat._report.codes import Code
from horsemat._sources.entries import Entry

from .findings import StatsByFile, at_texture, file_of, is_imported, locate_texture, quoted_name

_MAX_CACHED = 256


class Unreadable(NamedTuple):
    """Why an image cannot be used."""

    code: Code
    cause: str
    is_unsupported: bool = False
    """Whether the image may be valid, but in a format that horsemat cannot decode."""


Examined: TypeAlias = ImageStats | Unreadable

_cache_by_hash: dict[str, Examined] = {}


def unreadable(error: InputError, cause: str) -> Unreadable:
    code: Code = "missing-extra" if isinstance(error, MissingDecoder) else "unreadable-image"
    return Unreadable(code, cause, isinstance(error, UnsupportedInput))


def examine_file(path: Path) -> Examined:
    try:
        return measure_image(np.asarray(Image.open(path)))
    except InputError as error:
        cause = str(error).removeprefix(f"{forward_slashes(path)}: ")
        is_pointer = read_ends(str(path), 0, len(LFS_SIGNATURE))[0] == LFS_SIGNATURE
        return Unreadable("lfs-pointer", cause) if is_pointer else unreadable(error, cause)


def examine_in_memory(image: Image) -> Examined:
    """Measure an in-memory image. The result is cached, since a document's materials often share images."""
    key = image_hash(image)
    examined = _cache_by_hash.get(key)
    if examined is None:
        try:
            examined = measure_image(
                np.asarray(decode_image(image.data) if isinstance(image, EncodedImage) else image)
            )
        except InputError as error:
            examined = unreadable(error, str(error))
        if len(_cache_by_hash) >= _MAX_CACHED:
            _cache_by_hash.clear()
        _cache_by_hash[key] = examined
    return examined


def resolve_to_files(entry: Entry) -> tuple[ResolvedMaterial, dict[Layer, Examined]]:
    """Resolve a material, examine its in-memory images, and replace each of those with a placeholder path."""
    material = entry.resolve()
    examined: dict[Layer, Examined] = {}
    given = dict(material.given)
    for binding in material.textures:
        layers = list(binding.layers)
        for index, layer in enumerate(layers):
            if isinstance(layer, Image):
                name = binding.name if len(layers) == 1 else f"{binding.name}[{index}]"
                layers[index] = Path(absolute(entry.image_label(layer, name)))
                examined[layers[index]] = examine_in_memory(layer)
        given[binding.name] = replace(binding, layers=tuple(layers))
    return replace(material, given=given), examined


def report_unreadable(problem: Unreadable, name: str, where: Location, *, is_imported: bool) -> Diagnostic:
    """Return the diagnostic for an image that does not decode.

    In an imported material, an unsupported image format is not an error, since the source's format may allow it.
    """
    if is_imported and problem.is_unsupported:
        return diagnostic_at(
            "unchecked-feature", where, f'"{name}" is not checked: {problem.cause.partition(";")[0]}'
        )
    return diagnostic_at(problem.code, where, f'"{name}" cannot be used: {problem.cause}')


def check_readable(material: ResolvedMaterial, examined: Mapping[Layer, Examined]) -> Iterator[Diagnostic]:
    for binding in material.textures:
        for layer in binding.layers:
            if isinstance(problem := examined.get(layer), Unreadable):
                where = locate_texture(material, binding, layer)
                name = display_path(file_of(layer))
                yield report_unreadable(problem, name, where, is_imported=is_imported(material))


def check_layers(material: ResolvedMaterial, stats: StatsByFile) -> Iterator[Diagnostic]:
    """Check that the layers of an array or a cube map have the same size and bit depth."""
    for binding in material.textures:
        layers = [each for each in binding.layers if each in stats]
        if len(binding.layers) < 2 or not layers:
            continue
        layouts = [
            f"{stats[each].width} x {stats[each].height}, {8 * stats[each].sample_size} bits"
            for each in layers
        ]
        for layer, layout in zip(layers, layouts, strict=True):
            if layout != layouts[0]:
                message = f"{quoted_name(layer)} is {layout}, but {quoted_name(layers[0])} is {layouts[0]}"
                yield at_texture(material, binding, "layer-mismatch", message, layer=layer)
        if binding.parameter.type == "TextureCube" and stats[layers[0]].width != stats[layers[0]].height:
            message = f"a cube's faces are square, not {layouts[0]}"
            yield at_texture(material, binding, "layer-mismatch", message, layer=layers[0])


def find_duplicates(files: Iterable[Path]) -> Iterator[Diagnostic]:
    """Report the files that are copies of each other. Links to one file are not copies."""
    by_size: defaultdict[int, dict[tuple[int, int], str]] = defaultdict(dict)
    for file in sorted(map(str, files)):
        with contextlib.suppress(OSError):
            info = Path(file).stat()
            by_size[info.st_size].setdefault((info.st_dev, info.st_ino), file)
    first_by_hash: dict[str, str] = {}
    for group in by_size.values():
        for file in group.values() if len(group) > 1 else ():
            with contextlib.suppress(InputError):
                if (first := first_by_hash.setdefault(content_hash(file), file)) != file:
                    yield diagnostic(
                        "duplicate-texture", display_path(file), f'this is a copy of "{display_path(first)}"'
                    )
