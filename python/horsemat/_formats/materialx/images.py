"""The image that a node reads: its file, its colour space, and how it is sampled."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import TypeAlias

from horsemat._formats.color_spaces import LINEAR, SRGB, ColorSpace, find_color_space
from horsemat._formats.notes import Note
from horsemat._formats.source_image import SourceImage
from horsemat._model.binding import Sampling

from .network import Literal, NodeInstance, trace_text
from .values import file_name

OpenImage: TypeAlias = Callable[[str, Path | None], SourceImage | None]
"""Opens an image, given its path and its document's folder. It returns None for a missing UDIM tile."""

_WRAPS = {"periodic": "repeat", "repeat": "repeat", "mirror": "mirror", "useMetadata": "repeat"}


def open_file(file: Literal, open_image: OpenImage) -> SourceImage | None:
    """Open the image that a port names, if it names one."""
    if not file.text:
        return None
    # A file name that is a definition's default takes its tokens from the node that uses it.
    is_default = file.owner and file.port.getParent().getCategory() == "nodedef"
    callers = [*file.scope.callers, file.owner.node] if file.owner and is_default else file.scope.callers
    home = file.port.getActiveSourceUri()
    return open_image(file_name(file.port, callers), Path(home).parent if home else None)


def _setting(instance: NodeInstance, name: str, otherwise: str) -> str:
    return trace_text(instance, name).text if instance.definition.getActiveInput(name) else otherwise


def has_border(instance: NodeInstance) -> list[bool]:
    """Tell, for U and for V, whether the node outputs its default value outside the image."""
    return [_setting(instance, f"{axis}addressmode", "") in ("constant", "black") for axis in "uv"]


def with_filtering(sampling: Sampling, instance: NodeInstance) -> Sampling:
    """Return `sampling` with an image node's address modes and filter."""
    return sampling._replace(
        wrap=tuple(
            _WRAPS.get(_setting(instance, f"{axis}addressmode", "periodic"), "clamp") for axis in "uv"
        ),
        filter="nearest" if _setting(instance, "filtertype", "") == "closest" else "linear",
    )


def color_space(file: Literal, image: SourceImage, feeds_color: bool, note: Note) -> ColorSpace:
    """Return the colour space of an image that is read as a colour.

    An image that names none is sRGB if `feeds_color` is true, and linear otherwise.
    """
    name = file.port.getActiveColorSpace()
    if not name and feeds_color:
        note("guessed", f'"{image.name}" has no colour space, and is taken as sRGB')
    if not name:
        return SRGB if feeds_color else LINEAR
    if space := find_color_space(name):
        return space
    note("approximated", f'"{image.name}" is in {name}, and is taken as Rec. 709')
    return LINEAR if name.lower().startswith(("lin", "aces")) else SRGB
