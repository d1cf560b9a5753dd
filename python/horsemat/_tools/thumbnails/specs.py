"""Planning the thumbnails of each material: one for each combination of size, shape and view."""

from __future__ import annotations

import hashlib
import io
import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from horsemat import _native
from horsemat._base.errors import UsageError, did_you_mean
from horsemat._base.files import content_hash
from horsemat._base.image_files import THUMBNAIL_FORMATS
from horsemat._model.image import Image, encode_image, image_hash, to_pillow
from horsemat._model.mesh import Mesh, mesh_fields
from horsemat._render.options import (
    RenderOptions,
    as_shape,
    check_options,
    image_size,
    portable_options,
    with_defaults,
)

_ANIMATED_FORMATS = ("webp", "png", "gif")
_MAX_FRAMES = 720
_MAX_ANIMATED_PIXELS = 1 << 28
_TURN_MILLISECONDS = 4000
# This is part of every digest, so that older thumbnails, which have no checksum, are rendered again.
_FILE_VERSION = 2


def _fingerprint(value: Any) -> Any:
    """Return a value that stands for an option's contents, and whose repr is the same in every process."""
    if isinstance(value, Path):
        return content_hash(value)
    if isinstance(value, Mesh):
        return {name: _fingerprint(each) for name, each in mesh_fields(value).items()}
    if isinstance(value, Image):
        return image_hash(value)
    if isinstance(value, list | tuple):
        return list(map(_fingerprint, value))
    if hasattr(value, "tobytes"):
        return hashlib.sha256(value.tobytes()).hexdigest()
    return float(value) if isinstance(value, int) else value


@dataclass(frozen=True)
class ThumbnailSpec:
    """The settings for one thumbnail of every material.

    The file's name is the material's key followed by `ending`. `frames` is 1 for a still image.
    """

    ending: str
    options: RenderOptions
    frames: int
    settings: bytes

    @property
    def pixel_count(self) -> int:
        return math.prod(image_size(self.options))

    @property
    def files(self) -> list[Path]:
        """The files of the environment and the shape, if there are any."""
        return [each for each in self.options.values() if isinstance(each, Path)]

    def digest(self, subject: str) -> str:
        """Hash these settings together with the digest of the subject."""
        return hashlib.blake2b(self.settings + subject.encode(), digest_size=8).hexdigest()

    def frame_options(self, frame: int) -> RenderOptions:
        """Return the options for one frame of a turntable."""
        # The angle must never be 0, since a subject that is not turned is framed more tightly.
        start = (self.options.get("turn") or 0) % 360 + 360
        return {**self.options, "turn": start + 360 * frame / self.frames}

    def encode(self, images: list[Image]) -> bytes:
        suffix = self.ending[self.ending.rindex(".") :]
        if self.frames == 1:
            return encode_image(images[0], suffix)
        first, *rest = map(to_pillow, images)
        file = io.BytesIO()
        format_options = {".webp": {"quality": 90}, ".gif": {"disposal": 2}}.get(suffix, {})
        duration = max(round(_TURN_MILLISECONDS / self.frames), 20)
        first.save(
            file, suffix[1:], save_all=True, append_images=rest, duration=duration, loop=0, **format_options
        )
        return file.getvalue()


def _label(name: str, value: Any, index: int) -> str:
    if name == "size":
        return "x".join(map(str, dict.fromkeys(image_size({"size": value}))))
    return f"mesh{index + 1}" if isinstance(value, Mesh) else Path(value).stem


def _choose_format(image_format: str | None, hdr: bool, frames: int) -> str:
    image_format = image_format or ("exr" if hdr else "webp" if frames > 1 else "png")
    known = _ANIMATED_FORMATS if frames > 1 else [each for each in THUMBNAIL_FORMATS if each != "gif"]
    if image_format not in known:
        kind = "turntable" if frames > 1 else "still"
        raise UsageError(
            f"a {kind} has no image format {image_format!r}; {did_you_mean(image_format, known)}"
        )
    if hdr and image_format != "exr":
        raise UsageError(f"hdr images are exr, not {image_format}")
    return image_format


def _settings_of(options: RenderOptions, frames: int | None, device: Any) -> bytes:
    """Serialise everything besides the material that decides a thumbnail's pixels."""
    complete = with_defaults(options) | {"size": image_size(options), "cache": None}
    complete["shape"] = as_shape(complete["shape"])
    fingerprints = {name: _fingerprint(value) for name, value in sorted(complete.items())}
    return repr((_native.VERSION, _FILE_VERSION, device, frames, fingerprints)).encode()


def plan_thumbnails(
    options: RenderOptions,
    varied: dict[str, Sequence[Any] | None],
    image_format: str | None,
    frames: int | None,
    device: Any,
) -> list[ThumbnailSpec]:
    """Check the options, and return a spec for each combination of the values in `varied`."""
    if options.get("loading") == "background":
        raise UsageError("a thumbnail waits for its textures, so they cannot load in the background")
    if frames is not None and not (isinstance(frames, int) and 2 <= frames <= _MAX_FRAMES):
        raise UsageError(f"a turntable has 2 to {_MAX_FRAMES} frames, not {frames!r}")
    image_format = _choose_format(image_format, bool(options.get("hdr")), frames or 1)
    axes = {name: values for name, values in varied.items() if values is not None}
    for name, values in axes.items():
        if name in options:
            raise UsageError(f"pass either {name} or {name}s, not both")
        if not isinstance(values, list | tuple) or not values:
            raise UsageError(f"{name}s must be a list with at least one item, not {values!r}")
    specs = {}
    for combination in itertools.product(*(enumerate(each) for each in axes.values())):
        chosen: dict[str, Any] = {**options, "hdr": image_format == "exr"}
        for name, (_, value) in zip(axes, combination, strict=True):
            chosen[name] = value
        spec_options = portable_options(chosen)
        check_options(spec_options)
        if frames and frames * math.prod(image_size(spec_options)) > _MAX_ANIMATED_PIXELS:
            raise UsageError(f"a turntable may have {_MAX_ANIMATED_PIXELS >> 20} million pixels in all")
        labels = []
        for name, (index, value) in zip(axes, combination, strict=True):
            if len(axes[name]) > 1:
                labels.append(_label(name, value, index))
        ending = ".".join(["", *labels, image_format])
        if ending in specs:
            raise UsageError(f"two thumbnails of each material would both be named NAME{ending}")
        specs[ending] = ThumbnailSpec(
            ending, spec_options, frames or 1, _settings_of(spec_options, frames, device)
        )
    return list(specs.values())
