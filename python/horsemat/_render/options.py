"""The options of a render, and their translation for the C library."""

from __future__ import annotations

import math
import operator
import os
from collections.abc import Sequence
from dataclasses import replace
from numbers import Real
from pathlib import Path
from typing import Any, NamedTuple, TypedDict, cast

from horsemat import _native
from horsemat._base.cache import cache_folder
from horsemat._base.color import Color, is_color, linear_rgb
from horsemat._base.errors import UsageError, did_you_mean, require_known
from horsemat._base.files import Stamp, StrPath, absolute, as_list, as_path, file_stamp
from horsemat._model.image import Image, SampleType
from horsemat._model.mesh import Mesh, mesh_handle

from .camera import Camera, camera_fields
from .environment import environment_handle
from .lights import Light, light_struct, radians

MAX_IMAGE_SIZE = 8192

_DEFAULT_BLOOM = 0.06


class RenderOptions(TypedDict, total=False):
    """The keyword options of `hm.render`, which documents them."""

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


DEFAULT_OPTIONS: dict[str, Any] = {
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


def image_size(options: RenderOptions) -> tuple[int, int]:
    """Check the size option, and return it as a width and a height."""
    size: Any = DEFAULT_OPTIONS["size"] if options.get("size") is None else options["size"]
    try:
        width, height = map(operator.index, size if hasattr(size, "__len__") else (size, size))
    except (TypeError, ValueError):
        raise UsageError(f"size must be a whole number or (width, height), not {size!r}") from None
    if not (0 < width <= MAX_IMAGE_SIZE and 0 < height <= MAX_IMAGE_SIZE):
        raise UsageError(f"an image must be 1 to {MAX_IMAGE_SIZE} pixels a side, not {size!r}")
    return width, height


def _background_fields(background: Any) -> dict[str, Any]:
    if is_color(background):
        return {
            "background": _native.choice("background", "color"),
            "background_color": linear_rgb(background),
        }
    names = [name for name in _native.choices("background") if name != "color"]
    if background is not None and not (isinstance(background, str) and background in names):
        raise UsageError(
            f"the background must be a colour or a name, not {background!r}; {did_you_mean(background, names)}"
        )
    return {"background": _native.choice("background", background or "transparent")}


def _lighting_fields(lights: Any, environment: Any, cache: Path | None) -> dict[str, Any]:
    if lights is not None and environment is None:
        environment = (0, 0, 0)  # even an empty list replaces the studio
    lights = as_list(lights)
    if not all(isinstance(light, Light) for light in lights):
        raise UsageError("lights must be a list of lights, such as [hm.DirectionalLight()]")
    return {
        "lights": [light_struct(light) for light in lights],
        "light_count": len(lights),
        "environment": None if environment is None else environment_handle(environment, cache),
    }


def _stops(factor: Any) -> float:
    """Convert a factor to stops of exposure."""
    if not isinstance(factor, Real) or not 0 <= float(factor) < math.inf:
        raise UsageError(f"environment_intensity must be finite, and not negative, not {factor!r}")
    return math.log2(factor) if factor else -math.inf


# The last two meshes that were loaded, each with the stamps of its files.
_meshes: dict[Path, tuple[Mesh, dict[str, Stamp]]] = {}


def _load_cached_mesh(path: Path) -> Mesh:
    from horsemat._sources.models import load_mesh

    found = _meshes.pop(path, None)
    if not found or any(file_stamp(file) != stamp for file, stamp in found[1].items()):
        before = file_stamp(path)
        mesh, buffers = load_mesh(path)
        found = mesh, {str(path): before, **{file: file_stamp(file) for file in buffers}}
    for old in list(_meshes)[:-1]:
        _meshes.pop(old, None)
    _meshes[path] = found
    return found[0]


def is_mesh_file(shape: Any) -> bool:
    return isinstance(shape, os.PathLike) or (isinstance(shape, str) and "." in shape)


def as_shape(shape: Any) -> Any:
    """Return the shape option as a Mesh or a built-in shape's name. A file is loaded as a Mesh."""
    return _load_cached_mesh(as_path(shape).absolute()) if is_mesh_file(shape) else shape


def camera_for(shape: Any, camera: Any) -> Camera | None:
    """Check the camera option. Its up axis is ignored if the shape is a file that declares its own."""
    if not isinstance(camera, Camera | None):
        raise UsageError(f"camera must be an hm.Camera, not {camera!r}")
    if not camera or not is_mesh_file(shape):
        return camera
    from horsemat._formats.registry import has_up_axis

    return replace(camera, up_axis="y") if has_up_axis(as_path(shape)) else camera


def _shape_fields(shape: Any) -> dict[str, Any]:
    return (
        {"mesh": mesh_handle(shape)} if isinstance(shape, Mesh) else {"shape": _native.choice("shape", shape)}
    )


def with_defaults(options: RenderOptions) -> dict[str, Any]:
    """Fill in the missing options. None means the default, except that `tone_map=None` turns tone mapping off."""
    require_known("option", options, RenderOptions.__annotations__)
    given = DEFAULT_OPTIONS | {
        name: each for name, each in options.items() if each is not None or name == "tone_map"
    }
    return given | {"bloom": _DEFAULT_BLOOM if given["bloom"] is True else given["bloom"]}


def _desc_fields(options: RenderOptions) -> dict[str, Any]:
    """Translate options into the fields of an hm_render_desc, except for the subject."""
    given = with_defaults(options)
    shape = as_shape(given["shape"])
    camera = camera_for(given["shape"], given["camera"])
    cache = cache_folder() if given["cache"] else None
    return {
        **_shape_fields(shape),
        **(camera_fields(camera) if camera else {}),
        **_background_fields(given["background"]),
        **_lighting_fields(given["lights"], given["environment"], cache),
        "cache_folder": cache,
        "tone_map": _native.choice("tone_map", given["tone_map"] or "none"),
        "view": _native.choice("view", given["view"]),
        "quality": _native.choice("quality", given["quality"]),
        "environment_rotation": radians(given["environment_rotation"], "environment_rotation"),
        "environment_exposure": _stops(given["environment_intensity"]),
        "batching": _native.choice("batching", given["batching"]),
        "loading": _native.choice("loading", given["loading"]),
        "ground": bool(given["ground"]),
        "bloom": given["bloom"],
        "exposure": given["exposure"],
        "time": given["time"],
        "turn": radians(given["turn"], "turn"),
    }


class TranslatedOptions(NamedTuple):
    """Options as the C library takes them, with their environment and their mesh loaded."""

    desc: _native.Struct
    """An hm_render_desc that lacks only the subject."""
    size: tuple[int, int]
    sample_type: SampleType

    @property
    def has_scenery(self) -> bool:
        """Whether the image has a background or a ground, besides its subject."""
        desc = self.desc.pointer
        return bool(desc.ground or desc.background != _native.choice("background", "transparent"))

    def with_fields(self, **fields: Any) -> TranslatedOptions:
        return self._replace(desc=self.desc.with_fields(**fields))


def translate(options: RenderOptions) -> TranslatedOptions:
    size = image_size(options)
    desc = _native.Struct("render_desc", **_desc_fields(options))
    return TranslatedOptions(desc, size, "f4" if options.get("hdr") else "u1")


def check_options(options: RenderOptions) -> None:
    """Raise now if an option is invalid, so that a batch reports it once rather than for each material."""
    if isinstance(options.get("environment"), Path | Image):
        options = {**options, "environment": None}
    translate(options)


def portable_options(options: dict[str, Any]) -> RenderOptions:
    """Prepare options for workers. Paths become absolute, and an array becomes an Image, to be prefiltered once."""
    environment = options.get("environment")
    if isinstance(environment, str | os.PathLike) and not is_color(environment):
        options["environment"] = Path(absolute(as_path(environment)))
    elif environment is not None and not is_color(environment) and not isinstance(environment, Image):
        options["environment"] = Image(environment)
    if is_mesh_file(options.get("shape")):
        options["shape"] = Path(absolute(as_path(options["shape"])))
    return cast(RenderOptions, options)
