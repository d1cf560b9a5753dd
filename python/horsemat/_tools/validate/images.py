"""Texture files: whether they decode, whether their layers match, and which are spare."""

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

_MAX_REMEMBERED = 256


class Unreadable(NamedTuple):
    """Why an image cannot be used."""

    code: Code
    cause: str
    is_unsupported: bool = False
    """Whether the image may be sound, and only of a kind that horsemat does not decode."""


Examined: TypeAlias = ImageStats | Unreadable

_by_hash: dict[str, Examined] = {}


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
    """Measure an image once, however many of a document's materials share it."""
    key = image_hash(image)
    examined = _by_hash.get(key)
    if examined is None:
        try:
            examined = measure_image(
                np.asarray(decode_image(image.data) if isinstance(image, EncodedImage) else image)
            )
        except InputError as error:
            examined = unreadable(error, str(error))
        if len(_by_hash) >= _MAX_REMEMBERED:
            _by_hash.clear()
        _by_hash[key] = examined
    return examined


def resolve_to_files(entry: Entry) -> tuple[ResolvedMaterial, dict[Layer, Examined]]:
    """Resolve a material, and examine those of its images that are in memory, which then get paths like the rest."""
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


def report_unreadable(fault: Unreadable, name: str, where: Location, *, is_imported: bool) -> Diagnostic:
    """Report an image that does not decode. Other formats may use kinds of image that a material file may not."""
    if is_imported and fault.is_unsupported:
        return diagnostic_at(
            "unchecked-feature", where, f'"{name}" is not checked: {fault.cause.partition(";")[0]}'
        )
    return diagnostic_at(fault.code, where, f'"{name}" cannot be used: {fault.cause}')


def check_readable(material: ResolvedMaterial, examined: Mapping[Layer, Examined]) -> Iterator[Diagnostic]:
    for binding in material.textures:
        for layer in binding.layers:
            if isinstance(fault := examined.get(layer), Unreadable):
                where = locate_texture(material, binding, layer)
                name = display_path(file_of(layer))
                yield report_unreadable(fault, name, where, is_imported=is_imported(material))


def check_layers(material: ResolvedMaterial, stats: StatsByFile) -> Iterator[Diagnostic]:
    """Check that the images of an array or a cube are alike."""
    for binding in material.textures:
        layers = [each for each in binding.layers if each in stats]
        if len(binding.layers) < 2 or not layers:
            continue
        forms = [
            f"{stats[each].width} x {stats[each].height}, {8 * stats[each].sample_size} bits"
            for each in layers
        ]
        for layer, form in zip(layers, forms, strict=True):
            if form != forms[0]:
                message = f"{quoted_name(layer)} is {form}, but {quoted_name(layers[0])} is {forms[0]}"
                yield at_texture(material, binding, "layer-mismatch", message, layer=layer)
        if binding.parameter.type == "TextureCube" and stats[layers[0]].width != stats[layers[0]].height:
            message = f"a cube's faces are square, not {forms[0]}"
            yield at_texture(material, binding, "layer-mismatch", message, layer=layers[0])


def find_duplicates(files: Iterable[Path]) -> Iterator[Diagnostic]:
    """Report the files that are copies of each other. Links to one file are not copies."""
    by_size: defaultdict[int, dict[tuple[int, int], str]] = defaultdict(dict)
    for file in sorted(map(str, files)):
        with contextlib.suppress(OSError):
            info = Path(file).stat()
            by_size[info.st_size].setdefault((info.st_dev, info.st_ino), file)
    firsts: dict[str, str] = {}
    for group in by_size.values():
        for file in group.values() if len(group) > 1 else ():
            with contextlib.suppress(InputError):
                if (first := firsts.setdefault(content_hash(file), file)) != file:
                    yield diagnostic(
                        "duplicate-texture", display_path(file), f'this is a copy of "{display_path(first)}"'
                    )
