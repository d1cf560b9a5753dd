"""The options of a render, and their translation for the C library."""

from __future__ import annotations

import functools
import operator
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any, TypedDict

from . import _native
from ._cache import cache_folder
from ._color import Color, is_color, linear_rgb
from ._environment import environment_handle
from ._errors import UsageError, did_you_mean
from ._files import StrPath, as_path, stamp_of
from ._image import Image
from ._mesh import Mesh
from ._stage import Camera, Light, radians

LARGEST_SIZE = 8192

_USUAL_BLOOM = 0.06
_NEXT_TO_NOTHING = 1e-37  # C would take 0 for its default


class RenderOptions(TypedDict, total=False):
    """`hm.render` describes each."""

    size: int | tuple[int, int]
    shape: StrPath | Mesh
    camera: Camera | None
    lights: Sequence[Light] | None
    environment: Any
    environment_rotation: float
    environment_intensity: float
    ground: bool
    bloom: float
    quality: str
    background: Color | None
    tone_map: str
    exposure: float
    view: str
    hdr: bool
    time: float
    turn: float
    batching: str
    loading: str
    cache: bool


USUAL_OPTIONS: dict[str, Any] = {
    **dict.fromkeys(("camera", "lights", "environment", "background")),
    **dict.fromkeys(("environment_rotation", "ground", "bloom", "exposure", "hdr", "time", "turn"), 0),
    "size": 256,
    "shape": "sphere",
    "environment_intensity": 1,
    "quality": "fast",
    "tone_map": "neutral",
    "view": "shaded",
    "cache": True,
    "batching": "instances",
    "loading": "lazy",
}


def picture_size(options: RenderOptions) -> tuple[int, int]:
    size: Any = options.get("size", USUAL_OPTIONS["size"])
    try:
        width, height = map(operator.index, size if hasattr(size, "__len__") else (size, size))
    except (TypeError, ValueError):
        raise UsageError(f"size is a whole number or (width, height), not {size!r}") from None
    if not (0 < width <= LARGEST_SIZE and 0 < height <= LARGEST_SIZE):
        raise UsageError(f"a picture is 1 to {LARGEST_SIZE} pixels a side, not {size!r}")
    return width, height


def _background_fields(background: Any) -> dict[str, Any]:
    if is_color(background):
        return {
            "background": _native.choice("background", "color"),
            "background_color": linear_rgb(background),
        }
    names = [name for name in _native.choices("background") if name != "color"]
    if background is not None and background not in names:
        raise UsageError(
            f"the background is a colour or a name, not {background!r}; {did_you_mean(background, names)}"
        )
    return {"background": _native.choice("background", background or "transparent")}


def _lighting_fields(lights: Any, environment: Any, cache: Path | None) -> dict[str, Any]:
    if lights is not None and environment is None:
        environment = (0, 0, 0)  # even an empty list replaces the studio
    lights = list(lights) if isinstance(lights, list | tuple) else [] if lights is None else [lights]
    if not all(isinstance(light, Light) for light in lights):
        raise UsageError("lights is a list of lights, such as [hm.DirectionalLight()]")
    return {
        "lights": [light._struct() for light in lights],
        "light_count": len(lights),
        "environment": None if environment is None else environment_handle(environment, cache),
    }


@functools.lru_cache(maxsize=2)
def _mesh_in(path: Path, _stamp: object) -> Mesh:
    return Mesh.load(path)


def is_mesh_file(shape: Any) -> bool:
    return isinstance(shape, os.PathLike) or (isinstance(shape, str) and "." in shape)


def _shape_fields(shape: Any) -> dict[str, Any]:
    if is_mesh_file(shape):
        path = as_path(shape).absolute()
        shape = _mesh_in(path, stamp_of(path))
    return {"mesh": shape._handle} if isinstance(shape, Mesh) else {"shape": _native.choice("shape", shape)}


def desc_fields(options: RenderOptions) -> dict[str, Any]:
    """The fields of an hm_render_desc, but for what is drawn."""
    for name in options.keys() - RenderOptions.__annotations__.keys():
        raise UsageError(f"there is no option {name!r}; {did_you_mean(name, RenderOptions.__annotations__)}")
    given = USUAL_OPTIONS | dict(options)
    shape, camera = given["shape"], given["camera"]
    cache = cache_folder() if given["cache"] else None
    if not isinstance(camera, Camera | None):
        raise UsageError(f"camera is an hm.Camera, not {camera!r}")
    return {
        **_shape_fields(shape),
        **(camera._fields() if camera else {}),
        **_background_fields(given["background"]),
        **_lighting_fields(given["lights"], given["environment"], cache),
        "cache_folder": cache,
        "tone_map": _native.choice("tone_map", given["tone_map"] or "none"),
        "view": _native.choice("view", given["view"]),
        "quality": _native.choice("quality", given["quality"]),
        "environment_rotation": radians(given["environment_rotation"], "environment_rotation"),
        "environment_intensity": given["environment_intensity"] or _NEXT_TO_NOTHING,
        "batching": _native.choice("batching", given["batching"]),
        "loading": _native.choice("loading", given["loading"]),
        "ground": bool(given["ground"]),
        "bloom": _USUAL_BLOOM if given["bloom"] is True else given["bloom"],
        "exposure": given["exposure"],
        "time": given["time"],
        "turn": radians(given["turn"], "turn"),
    }


def check_options(options: RenderOptions) -> None:
    """So that a wrong option is one error, and not one for each material. It prefilters no environment."""
    picture_size(options)
    if isinstance(options.get("environment"), Path | Image):
        options = {**options, "environment": None}
    _native.Struct("render_desc", **desc_fields(options))
