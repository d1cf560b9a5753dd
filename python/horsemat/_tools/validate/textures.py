"""Running all the texture checks, with each image decoded only once."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import TypeAlias

from horsemat._base.diagnostic import Diagnostic
from horsemat._base.parallel import ParallelMap
from horsemat._model.binding import Layer
from horsemat._model.image_stats import ImageStats
from horsemat._model.resolved import ResolvedMaterial
from horsemat._sources.config import Configs

from .findings import SourceProvenance, file_of
from .images import Examined, Unreadable, check_layers, check_readable, examine_file, find_duplicates
from .maps import check_maps, reads_alpha
from .physics import check_physics
from .rules import check_texture_rules

Inspected: TypeAlias = tuple[ResolvedMaterial, Mapping[Layer, Examined]]
"""A material, and the results for its in-memory images, which have already been examined."""


def _lost_image(_file: Path, cause: str) -> Examined:
    return Unreadable("unreadable-image", cause)


def check_textures(
    materials: Sequence[Inspected], configs: Configs, parallel: ParallelMap
) -> Iterator[Diagnostic]:
    layers = {
        layer
        for material, known in materials
        for each in material.textures
        for layer in each.layers
        if layer not in known
    }
    files = sorted(filter(os.path.isfile, map(file_of, layers)))
    on_disk: dict[Layer, Examined] = dict(
        zip(files, parallel(examine_file, files, _lost_image, "threads"), strict=True)
    )
    alpha_read = {
        each.image for material, _ in materials for each in material.textures if reads_alpha(each, material)
    }
    for material, _ in materials:
        if isinstance(material.provenance, SourceProvenance):
            alpha_read |= material.provenance.alpha_read
    measured = []
    for material, known in materials:
        material_layers = (layer for binding in material.textures for layer in binding.layers)
        examined = {layer: on_disk[layer] for layer in material_layers if layer in on_disk} | dict(known)
        stats = {layer: each for layer, each in examined.items() if isinstance(each, ImageStats)}
        yield from check_readable(material, examined)
        yield from check_layers(material, stats)
        yield from check_maps(material, stats, alpha_read)
        yield from check_physics(material, stats)
        measured.append((material, stats))
    yield from find_duplicates(file for file in files if isinstance(on_disk[file], ImageStats))
    yield from check_texture_rules(measured, configs)
