"""The pictures that are drawn of each material."""

from __future__ import annotations

import hashlib
import io
import itertools
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .._errors import UsageError, did_you_mean
from .._files import content_hash
from .._image import Image
from .._mesh import Mesh
from .._native import VERSION
from .._options import (
    RenderOptions,
    as_shape,
    check_options,
    picture_size,
    portable,
    with_defaults,
)

IMAGE_FORMATS = ("png", "jpg", "jpeg", "webp", "exr", "gif")
_ANIMATED_FORMATS = ("webp", "png", "gif")
_MOST_FRAMES, _MOST_ANIMATED_PIXELS = 720, 1 << 28
_TURN_MILLISECONDS = 4000


def _identity(value: Any) -> Any:
    """What a value means for the picture, in a form that is the same in every process and on every machine."""
    if isinstance(value, Path):
        return content_hash(value)
    if isinstance(value, Mesh):
        return {name: _identity(each) for name, each in value._fields.items()}
    if isinstance(value, Image):
        return value._shape, value._sample, hashlib.sha256(value._data).hexdigest()
    if isinstance(value, list | tuple):
        return list(map(_identity, value))
    if hasattr(value, "tobytes"):
        return hashlib.sha256(value.tobytes()).hexdigest()
    return float(value) if isinstance(value, int) else value


@dataclass(frozen=True)
class Shot:
    """`ending` follows a material's key in the file's name. `frames` is 1 for a still."""

    ending: str
    options: RenderOptions
    frames: int
    recipe: bytes

    def digest(self, subject: str) -> str:
        return hashlib.blake2b(self.recipe + subject.encode(), digest_size=8).hexdigest()

    def frame_options(self, frame: int) -> RenderOptions:
        if self.frames == 1:
            return self.options
        return {
            **self.options,
            "turn": (self.options.get("turn") or 0) % 360 + 360 + 360 * frame / self.frames,
        }

    def encode(self, images: list[Image]) -> bytes:
        suffix = self.ending[self.ending.rindex(".") :]
        if self.frames == 1:
            return images[0]._encode(suffix)
        first, *rest = (each._to_pillow() for each in images)
        file, own = io.BytesIO(), {".webp": {"quality": 90}, ".gif": {"disposal": 2}}.get(suffix, {})
        duration = max(round(_TURN_MILLISECONDS / self.frames), 20)
        first.save(file, suffix[1:], save_all=True, append_images=rest, duration=duration, loop=0, **own)
        return file.getvalue()


def _label(name: str, value: Any, index: int) -> str:
    if name == "size":
        return "x".join(map(str, dict.fromkeys(picture_size({"size": value}))))
    return f"mesh{index + 1}" if isinstance(value, Mesh) else Path(value).stem


def _choose_format(image_format: str | None, hdr: bool, frames: int) -> str:
    image_format = image_format or ("exr" if hdr else "webp" if frames > 1 else "png")
    known = _ANIMATED_FORMATS if frames > 1 else [each for each in IMAGE_FORMATS if each != "gif"]
    if image_format not in known:
        kind = "turntable" if frames > 1 else "still"
        raise UsageError(
            f"a {kind} has no image format {image_format!r}; {did_you_mean(image_format, known)}"
        )
    if hdr and image_format != "exr":
        raise UsageError(f"hdr pictures are exr, not {image_format}")
    return image_format


def plan_shots(
    options: RenderOptions,
    several: dict[str, Sequence[Any] | None],
    image_format: str | None,
    frames: int | None,
    device: Any,
) -> list[Shot]:
    """One for each combination of the options that have `several` values. A wrong option is refused here, once."""
    if options.get("loading") == "background":
        raise UsageError("a thumbnail waits for its textures, so they cannot load in the background")
    if frames is not None and not (isinstance(frames, int) and 2 <= frames <= _MOST_FRAMES):
        raise UsageError(f"a turntable has 2 to {_MOST_FRAMES} frames, not {frames!r}")
    image_format = _choose_format(image_format, bool(options.get("hdr")), frames or 1)
    axes = {name: values for name, values in several.items() if values is not None}
    for name, values in axes.items():
        if name in options or not isinstance(values, list | tuple) or not values:
            raise UsageError(f"{name}s is a list, and takes the place of {name}")
    shots = {}
    for chosen in itertools.product(*(enumerate(each) for each in axes.values())):
        picked = dict(zip(axes, chosen, strict=True))
        own = portable(
            {**options, **{name: value for name, (_, value) in picked.items()}, "hdr": image_format == "exr"}
        )
        check_options(own)
        if frames and frames * picture_size(own)[0] * picture_size(own)[1] > _MOST_ANIMATED_PIXELS:
            raise UsageError(f"a turntable may have {_MOST_ANIMATED_PIXELS >> 20} million pixels in all")
        labels = [
            _label(name, value, index) for name, (index, value) in picked.items() if len(axes[name]) > 1
        ]
        settled = with_defaults(own) | {"size": picture_size(own), "cache": None}
        settled["shape"] = as_shape(settled["shape"])
        facts = {name: _identity(value) for name, value in sorted(settled.items())}
        ending = ".".join(["", *labels, image_format])
        if ending in shots:
            raise UsageError(f"two pictures of each material would be NAME{ending}")
        shots[ending] = Shot(ending, own, frames or 1, repr((VERSION, device, frames, facts)).encode())
    return list(shots.values())
