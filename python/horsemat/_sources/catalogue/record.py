"""The catalogue's record of each material."""

from __future__ import annotations

import functools
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

from horsemat._base.diagnostic import errors_in
from horsemat._base.errors import InputError
from horsemat._base.files import Stamp, content_hash, file_stamp, settled_stamp
from horsemat._model.binding import Layer, TextureBinding
from horsemat._model.image import Image
from horsemat._model.image_stats import Array
from horsemat._model.resolved import ResolvedMaterial
from horsemat._model.shader_info import Parameter
from horsemat._sources.entries import Entry, Snapshot
from horsemat._sources.relative_paths import RelativePaths

from .image_summary import ImageSummary, summarize_images
from .likeness import color_parameter, material_features

_CHUNK = 64  # materials whose baked and embedded images are in memory at once


def fold_text(text: str) -> str:
    """Remove case and accents from text, for searching."""
    if text.isascii():
        return text.lower()
    return "".join(c for c in unicodedata.normalize("NFKD", text) if unicodedata.category(c) != "Mn").lower()


class Map(NamedTuple):
    """A parameter's texture. Its size is known only after the record has been measured."""

    file: str
    size: tuple[int, int] | None = None


@dataclass(frozen=True, eq=False)
class Record:
    """One material in the catalogue. It holds no pixels, and its paths are relative to its source."""

    key: str
    source: str
    name: str | None = None
    shader: str | None = None
    tags: tuple[str, ...] = ()
    error: str | None = None
    maps: Mapping[str, Map] = field(default_factory=dict)
    parameters: Mapping[str, Parameter] = field(default_factory=dict)
    stamps: Mapping[str, Stamp] = field(default_factory=dict)
    """The stamps of the files that the record was made from."""

    # These fields are set only after the record has been measured.
    means: Mapping[str, tuple[float, ...]] = field(default_factory=dict)
    """Each parameter's constant, or the mean of its texture."""
    color: tuple[float, ...] | None = None
    memory: int | None = None
    features: Array | None = None
    """The feature vector from `likeness`."""

    @functools.cached_property
    def text(self) -> str:
        """The text that a search looks in."""
        files = (each.file for each in self.maps.values())
        return fold_text(" ".join([self.key, self.name or "", self.shader or "", *self.tags, *files]))

    @property
    def is_current(self) -> bool:
        """Whether the record has no error, and none of its files has changed."""
        return not self.error and all(file_stamp(path) == stamp for path, stamp in self.stamps.items())


def _tags(metadata: Any) -> tuple[str, ...]:
    """Read "tags" in a material's metadata, or in the glTF extras there: a list, or text with commas."""
    if not isinstance(metadata, Mapping):
        return ()
    if "tags" not in metadata:
        return _tags(metadata.get("extras"))
    tags = metadata["tags"]
    if isinstance(tags, str):
        tags = tags.split(",")
    if not isinstance(tags, list | tuple):
        return ()
    return tuple(filter(None, (str(each).strip() for each in tags if isinstance(each, str | int | float))))


def _first_error(error: InputError, entry: Entry, paths: RelativePaths) -> str:
    for each in map(paths.diagnostic, errors_in(error.diagnostics)):
        return f"{each.code}: {each.message}"
    return paths.text(str(error), entry.file)


def _describe(record: Record, entry: Entry, snapshot: Snapshot, paths: RelativePaths) -> Record:
    material = snapshot.material
    maps = {}
    files: list[str | Path] = [*material.ancestors, *material.shader.files]
    for binding in material.textures:
        image = binding.image
        file = (
            Path(entry.image_label(image, binding.name)).name
            if isinstance(image, Image)
            else paths.file(image)
        )
        maps[binding.name] = Map(file)
        files += (layer for layer in binding.layers if isinstance(layer, Path))
    return replace(
        record,
        name=material.name,
        shader=material.shader.name,
        tags=_tags(snapshot.document.get("metadata")),
        maps=maps,
        parameters=material.shader.parameters,
        stamps={**record.stamps, **{str(each): settled_stamp(each) for each in files}},
    )


def _constants(material: ResolvedMaterial) -> dict[str, tuple[float, ...]]:
    constants = {}
    for name, parameter in material.shader.parameters.items():
        value = material.given.get(name, parameter.default)
        if not parameter.is_texture and not isinstance(value, TextureBinding):
            numbers = value if isinstance(value, tuple) else (value,)
            constants[name] = (*numbers, 1.0)[:4] if parameter.type == "Color" else numbers
    return constants


def _shader_identity(material: ResolvedMaterial) -> str:
    """Identify a shader by its contents, so that copies in different folders count as the same shader."""
    try:
        return "".join(map(content_hash, material.shader.files)) or material.shader.name
    except InputError:  # the file was deleted after it was loaded
        return material.shader.name


def _measure(
    record: Record, material: ResolvedMaterial, images: Mapping[Layer, ImageSummary | str]
) -> Record:
    means = _constants(material)
    maps = dict(record.maps)
    rows = {}
    memory = {}
    error = None
    for binding in material.textures:
        for layer in binding.layers:
            summary = images[layer]
            if isinstance(summary, str):
                error = error or f'unreadable-image: "{maps[binding.name].file}" cannot be used: {summary}'
                continue
            memory[layer] = summary.memory
            if layer == binding.image:
                rows[binding.name] = summary.evaluate(binding)
                means[binding.name] = tuple(round(each, 5) + 0.0 for each in rows[binding.name][0].tolist())
                maps[binding.name] = Map(maps[binding.name].file, (summary.width, summary.height))
    color = means.get(color_parameter(material) or "")
    return replace(
        record,
        error=error,
        maps=maps,
        means=means,
        color=color and (color * 3)[:3],
        memory=sum(memory.values()),
        features=None if error else material_features(material, _shader_identity(material), means, rows),
    )


def read_records(
    entries: Mapping[str, Entry], paths: RelativePaths, *, measure: bool = True, jobs: int | None = None
) -> dict[str, Record]:
    """Make a record of each entry, under the same keys. Images are decoded only if `measure` is true."""
    records: dict[str, Record] = {}
    keys = list(entries)
    for start in range(0, len(keys), _CHUNK):
        materials = {}
        for key in keys[start : start + _CHUNK]:
            entry = entries[key]
            record = Record(key, paths.file(entry.file), stamps={entry.file: settled_stamp(entry.file)})
            try:
                snapshot = entry.snapshot()
            except InputError as error:
                records[key] = replace(record, error=_first_error(error, entry, paths))
            else:
                records[key] = _describe(record, entry, snapshot, paths)
                materials[key] = snapshot.material
        if measure:
            bindings = [binding for each in materials.values() for binding in each.textures]
            images = summarize_images((layer for each in bindings for layer in each.layers), jobs)
            for layer, summary in images.items():
                if isinstance(summary, str):
                    images[layer] = paths.text(summary, "")
            records.update({key: _measure(records[key], each, images) for key, each in materials.items()})
    return records
