"""Rendering several labelled images into one grid."""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Mapping
from typing import Any

from horsemat import _native
from horsemat._base.errors import NotFoundError, UsageError, require_known
from horsemat._base.files import StrPath, as_list
from horsemat._model.image import Image
from horsemat._model.material import Material
from horsemat._render.contact_sheet import contact_sheet
from horsemat._render.options import RenderOptions
from horsemat._render.renderer import render
from horsemat._sources.load import as_material

from .value_text import format_value

_TILE_SIZE = 160
_MAX_TILES = 1024
_PER_ROW = 6


def _grid(tiles: list[tuple[list[str], Material, dict[str, Any]]], columns: int) -> Image:
    if not 0 < len(tiles) <= _MAX_TILES:
        raise UsageError(f"a grid has 1 to {_MAX_TILES} images, not {len(tiles)}")
    if tiles[0][2].get("hdr"):
        raise UsageError("a grid needs tone-mapped images, so it cannot be used with hdr")
    images = [(label, render(each, **{"size": _TILE_SIZE, **options})) for label, each, options in tiles]
    return contact_sheet(images, min(columns, len(tiles)))


def _values(name: str, values: Any) -> list[Any]:
    if isinstance(values, str) or not hasattr(values, "__len__"):
        raise UsageError(f"{name} takes a list of the values to show, not {values!r}")
    return list(values)


def sweep(material: Material | StrPath, /, **arguments: Any) -> Image:
    """Render a material in a grid, with one or two of its parameters varied.

    Args:
        material: A `Material`, or the path of a file that `load` reads.
        **arguments: One or two parameter names, each with a list of values. The first varies from left to right,
            and the second from top to bottom. Any other keyword is an option of `render`; `size` is the size of
            one tile, 160 by default.

    Returns:
        The grid as one image, with a label under each tile.

    Raises:
        NotFoundError: A keyword is neither a parameter of the material nor an option of `render`.
        UsageError: There are not one or two parameters to vary, or there would be more than 1,024 tiles.

    Example:
        ```python
        hm.sweep(hm.presets["gold"], roughness=[0, 0.3, 0.6], metallic=[0, 1], size=128).save("sweep.png")
        ```
    """
    material = as_material(material)
    axes = {name: _values(name, arguments.pop(name)) for name in list(arguments) if name in material}
    require_known(
        "parameter",
        arguments.keys() - {*RenderOptions.__annotations__, "backend", "device"},
        material,
        NotFoundError,
    )
    if len(axes) not in (1, 2):
        raise UsageError("a sweep is over one or two parameters, such as roughness=[0, 0.5, 1]")
    tiles = []
    for values in itertools.islice(itertools.product(*reversed(axes.values())), _MAX_TILES + 1):
        chosen = dict(zip(axes, reversed(values), strict=True))
        label = [f"{name} {format_value(value)}" for name, value in chosen.items()]
        tiles.append((label, material.instance(**chosen), arguments))
    return _grid(tiles, len(next(iter(axes.values()))))


def _as_iterable(given: Any) -> Iterable[Any]:
    if isinstance(given, Material):
        return [given]
    return given.values() if isinstance(given, Mapping) else as_list(given)


def compare(*materials: Material | StrPath | Iterable[Material | StrPath], **options: Any) -> Image:
    """Render materials side by side.

    Args:
        *materials: Each is a `Material`, the path of a file that `load` reads, a list of those, or a `Library`.
        **options: Options of `render`. `size` is the size of one tile, 256 by default.

    Returns:
        One image with up to six tiles in a row, each labelled with its material's name.

    Raises:
        UsageError: There are no materials, or more than 1,024.

    Example:
        ```python
        hm.compare(hm.presets["gold"], hm.presets["brass"], shape="cube").save("metals.png")
        ```
    """
    listed = itertools.chain.from_iterable(map(_as_iterable, materials))
    loaded = map(as_material, itertools.islice(listed, _MAX_TILES + 1))
    return _grid([([each.name], each, {"size": 256, **options}) for each in loaded], _PER_ROW)


def channels(material: Material | StrPath, **options: Any) -> Image:
    """Render every view of a material in a grid: shaded, albedo, normal, roughness and so on.

    Args:
        material: A `Material`, or the path of a file that `load` reads.
        **options: Options of `render`. `size` is the size of one tile, 160 by default.

    Returns:
        One image with a labelled tile for each view.

    Example:
        ```python
        hm.channels(hm.presets["brick"]).save("channels.png")
        ```
    """
    material = as_material(material)
    return _grid(
        [([view], material, {**options, "view": view}) for view in _native.choices("view")], _PER_ROW
    )
