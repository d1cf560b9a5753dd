"""The .import file beside a texture, which says how Godot changes the image before a material sees it."""

from __future__ import annotations

import os
from dataclasses import dataclass, field, replace
from pathlib import Path

from horsemat._base.color import to_linear
from horsemat._base.files import tidy_path
from horsemat._base.location import Lines, Place
from horsemat._formats.import_context import ImportContext
from horsemat._formats.source_image import SourceImage
from horsemat._formats.texture_use import TextureUse
from horsemat._formats.value import Sample, Value, apply
from horsemat._model.binding import Sampling

from .project_file import IMPORT_SUFFIX
from .syntax import Entry, Variant, format_value, parse_sections

NORMAL_MAP = "compress/normal_map"
NORMAL_MAP_ENABLED, NORMAL_MAP_DISABLED = 1, 2  # with 0, the editor detects it

_VRAM_COMPRESSED = 2
_MAX_SIZE = 1 << 20


@dataclass(frozen=True)
class ImportSettings:
    """The settings of one image. One that has no .import file gets Godot's defaults, which change nothing."""

    path: Path
    lines: Lines = field(default_factory=lambda: Lines(""))
    entries: dict[str, Entry] = field(default_factory=dict)

    def get(self, key: str) -> Variant:
        return self.entries[key].value if key in self.entries else None

    def place(self, key: str) -> Place:
        return self.lines.place(self.entries[key].offset)

    def _remapped(self, stored: Value) -> Value:
        channels = []
        for index, name in enumerate(("red", "green", "blue", "alpha")):
            unused = Value(index == 3)
            choices = dict(enumerate([*stored, *(1 - stored), unused, Value(0), Value(1)]))
            code = self.get(f"process/channel_remap/{name}")
            channels.append(choices.get(code, stored[index]))  # type: ignore[arg-type]
        return Value(*channels)

    def texel(self, image: SourceImage, srgb: bool, sampling: Sampling) -> Value:
        """Return the texel that a shader reads. Godot processes the stored numbers, and decodes sRGB afterwards."""
        stored = Value.texel(image, False, sampling)
        is_float = not image.is_missing and image.suffix in (".exr", ".hdr")
        if is_float and self.get("process/hdr_as_srgb"):
            stored = Value(apply(to_linear, stored[:3]), stored[3])
        red, green, blue, alpha = self._remapped(stored)
        color = Value(red, green, blue)
        if self.get("process/premult_alpha") and (alpha != stored[3] or image.has_alpha):
            color *= alpha
        if self.get("process/normal_map_invert_y"):
            color = Value(color[0], 1 - color[1], color[2])
        return Value(*(_decoded(each, is_float) if srgb else each for each in color), alpha)


def _decoded(stored: Value, is_float: bool) -> Value:
    """Decode one channel from sRGB. An unmodified image channel stays a Sample, so that it needs no baking."""
    channel = stored.channels[0]
    if isinstance(channel, Sample) and channel.channel < 3 and (channel.scale, channel.bias) == (1, 0):
        return Value(replace(channel, srgb=True))
    return stored if is_float else apply(to_linear, stored)


def read_import_settings(image: Path, context: ImportContext) -> ImportSettings:
    path = image.with_name(image.name + IMPORT_SUFFIX)
    if not os.path.isfile(path):  # noqa: PTH113 (never raises)
        context.await_file(str(path))
        return ImportSettings(path)
    if not context.may_read(path):
        raise context.refusal(path, path.name)
    context.used.add(tidy_path(path))
    with context.inside(path):
        lines = Lines(context.text(context.contents(limit=_MAX_SIZE)))
        sections = parse_sections(lines, context)
    return ImportSettings(
        path, lines, {key: each for section in sections for key, each in section.properties.items()}
    )


def write_import_settings(use: TextureUse) -> bytes:
    """Write the settings for a texture in 3D. The editor adds the rest, and a UID, when it first imports it."""
    settings: dict[str, Variant] = {
        "compress/mode": _VRAM_COMPRESSED,
        "compress/high_quality": not (use.srgb or use.is_normal),  # BC1 mixes unrelated channels
        NORMAL_MAP: NORMAL_MAP_ENABLED if use.is_normal else NORMAL_MAP_DISABLED,
        "mipmaps/generate": True,
        "process/fix_alpha_border": use.srgb,  # it overwrites the texels whose alpha is low
        "process/premult_alpha": False,
        "process/normal_map_invert_y": False,
        "process/hdr_as_srgb": False,
        "detect_3d/compress_to": 0,
    }
    head = '[remap]\n\nimporter="texture"\ntype="CompressedTexture2D"\n\n[params]\n\n'
    return (head + "".join(f"{key}={format_value(value)}\n" for key, value in settings.items())).encode()
