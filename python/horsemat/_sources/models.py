"""Static models from glTF, OBJ and USD files."""

from __future__ import annotations

import contextlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from horsemat._base.diagnostic import Diagnostic
from horsemat._base.errors import UsageError, input_error
from horsemat._base.files import StrPath
from horsemat._base.image_files import IMAGE_SUFFIXES
from horsemat._formats.format import Format
from horsemat._formats.geometry import MAX_TRIANGLES, Geometry, MeshPart, batches
from horsemat._formats.import_context import HasUdimTiles, ImportContext
from horsemat._formats.registry import MODEL_READERS
from horsemat._model.load_options import LoadOptions
from horsemat._model.material import Material
from horsemat._model.mesh import Mesh, adopt_arrays
from horsemat._model.scene import Scene

from .confine import boundary_around
from .importer import build_entry, describe_failure

_ATTRIBUTE_DEFAULTS = {"uvs": (0, 0), "uvs1": (0, 0), "colors": (1, 1, 1, 1)}


@contextlib.contextmanager
def _as_diagnostics(context: ImportContext) -> Iterator[None]:
    """Convert any failure, such as a missing extra, to an InputError about this model, so that a batch continues."""
    try:
        yield
    except HasUdimTiles:
        raise context.error("a model with UDIM tiles cannot be drawn") from None
    except Exception as error:
        raise input_error(describe_failure(error, context)) from None


def _read_meshes(reader: Format, context: ImportContext, with_materials: bool) -> Iterator[MeshPart]:
    with _as_diagnostics(context):
        yield from reader.read_meshes(context, with_materials=with_materials)


def _read_parts(context: ImportContext, with_materials: bool) -> list[MeshPart]:
    reader = MODEL_READERS.get(context.path.suffix.lower())
    if reader is None:
        raise context.error("a model is a glTF, GLB, OBJ or USD file")
    if not context.path.exists():
        raise context.error("there is no such file", code="missing-source")
    parts = []
    triangles = 0
    with np.errstate(all="ignore"):  # C refuses what is not finite
        for part in _read_meshes(reader, context, with_materials):
            triangles += len(part.geometry.indices)
            if triangles > MAX_TRIANGLES:
                raise context.error(f"it has more than {MAX_TRIANGLES} triangles", code="limit-exceeded")
            if len(part.geometry.indices):
                parts.append(part)
    if not parts:
        dropped = (each.message for each in context.diagnostics if each.code == "dropped-feature")
        raise context.error("it holds no triangles", next(dropped, None))
    return parts


def _mesh(context: ImportContext, geometry: Geometry) -> Mesh:
    try:
        return adopt_arrays(geometry.attributes, geometry.indices)
    except UsageError as error:
        raise context.error(str(error)) from None


def _buffers(context: ImportContext) -> list[str]:
    return sorted(each for each in context.used if not each.lower().endswith(IMAGE_SUFFIXES))


def _merge(parts: list[MeshPart]) -> Geometry:
    """Transform parts and join them. An attribute that some parts lack is filled with its default, or else dropped."""
    given = [part.geometry.attributes for part in parts]
    counts = [len(each["positions"]) for each in given]
    widths = {name: array.shape[1] for each in given for name, array in each.items()}
    attributes = {
        name: np.empty((sum(counts), width), np.float32)
        for name, width in widths.items()
        if name in _ATTRIBUTE_DEFAULTS or all(name in each for each in given)
    }
    indices = np.empty((sum(len(part.geometry.indices) for part in parts), 3), np.uint32)
    start = done = 0
    for part, own, count in zip(parts, given, counts, strict=True):
        for rows in batches(count):
            batch = Geometry({name: array[rows] for name, array in own.items()}, part.geometry.indices)
            with np.errstate(all="ignore"):  # C refuses what is not finite
                moved = batch.moved(part.transform)
                for name, array in attributes.items():
                    array[start:][rows] = moved.attributes.get(name, _ATTRIBUTE_DEFAULTS.get(name))
        np.add(moved.indices, np.uint32(start), out=indices[done : done + len(moved.indices)])
        done += len(moved.indices)
        start += count
    return Geometry(attributes, indices)


def load_mesh(path: Path, allow: StrPath | Iterable[StrPath] = ()) -> tuple[Mesh, list[str]]:
    """Read a model as one mesh, with each part's transform applied. Also return the other files that were read."""
    context = ImportContext(path, boundary=boundary_around([LoadOptions(path)], allow))
    return _mesh(context, _merge(_read_parts(context, False))), _buffers(context)


@dataclass(frozen=True)
class Model:
    scene: Scene
    materials: list[Material]
    files: list[str]
    """The files that may contain the model's geometry."""
    diagnostics: list[Diagnostic]


def _load_material(part: MeshPart, context: ImportContext, options: LoadOptions) -> Material:
    with _as_diagnostics(context), context.inside(part.library or context.path):
        return build_entry(part.material, context, part.material.name, options).load()


def _report_absent_variant(context: ImportContext, is_batch: bool) -> None:
    """Report that a model has no variants. In a batch, where other models may have them, it is only a warning."""
    message = f'it has no material variants, and so no "{context.variant}"'
    error = context.error(message, code="unknown-value")
    if not is_batch:
        raise error
    context.diagnostics += (replace(each, severity="warning") for each in error.diagnostics)


def load_model(options: LoadOptions, variant: str | None = None, *, is_batch: bool = False) -> Model:
    """Read the model at `options.path`, with its own materials or those of a variant."""
    assert options.path
    boundary = options.boundary or boundary_around([options])
    context = ImportContext(options.path, boundary=boundary, encoding=options.encoding)
    context.variant = variant
    parts = _read_parts(context, True)
    if variant is not None and not context.has_variant:
        _report_absent_variant(context, is_batch)
    scene = Scene()
    meshes: dict[int, Mesh] = {}
    materials: dict[int, Material] = {}
    for part in parts:
        if id(part.material) not in materials:
            materials[id(part.material)] = _load_material(part, context, options)
        if id(part.geometry) not in meshes:
            meshes[id(part.geometry)] = _mesh(context, part.geometry)
        scene.add(meshes[id(part.geometry)], materials[id(part.material)], part.transform)
    return Model(
        scene, list(materials.values()), [str(options.path), *_buffers(context)], context.diagnostics
    )
