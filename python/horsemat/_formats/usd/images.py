"""The images that a stage names: where they are, and which colour space they are in."""

from __future__ import annotations

import contextlib
import posixpath
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from horsemat._base.extras import require_extra
from horsemat._formats.color_spaces import LINEAR, SRGB, ColorSpace, find_color_space
from horsemat._formats.import_context import MAX_BINARY_SIZE, ImportContext
from horsemat._formats.notes import Note
from horsemat._formats.source_image import SourceImage

from .attributes import color_space_name, first_value, value_spec
from .layers import require_inside

_HEADER_SIZE = 1 << 18
_JPEG_FRAMES = (0xC0, 0xC1, 0xC2)
_PNG_COLOR_TYPES = (b"\2", b"\3", b"\6")
_SRGB_GAMMA, _GAMMA_SLACK = 45_455, 10_000  # as a PNG stores them


def asset_path(attribute: Any) -> str:
    """Resolve an asset attribute against the layer that authored it, even if the file is missing."""
    asset = first_value(attribute)
    written = str(getattr(asset, "path", asset) or "").replace("\\", "/")
    resolved = str(getattr(asset, "resolvedPath", ""))
    if resolved or not written:
        return resolved
    layer = value_spec(attribute).layer
    if "://" in written or written[1:2] == ":":
        return written
    package, inner = require_extra("pxr.Ar").SplitPackageRelativePathOuter(layer.realPath)
    if inner or package.lower().endswith(".usdz"):
        return f"{package}[{posixpath.normpath(posixpath.join(posixpath.dirname(inner), written))}]"
    return str(Path(package).parent / written)


@contextlib.contextmanager
def _open_package(package: str, inner: str, context: ImportContext) -> Iterator[zipfile.ZipFile]:
    require_inside(package, Path(package).name, context)
    try:
        with zipfile.ZipFile(package) as archive:
            yield archive
    except (OSError, EOFError, zipfile.BadZipFile) as error:
        raise context.error(f'cannot read "{inner}" from the package: {error}') from None


def open_packaged_image(package: str, inner: str, context: ImportContext) -> SourceImage:
    """Open an image in a usdz package."""
    with _open_package(package, inner, context) as archive:
        if inner not in archive.namelist():
            return context.image(f"{package}/{inner}")
        if archive.getinfo(inner).compress_type != zipfile.ZIP_STORED:
            raise zipfile.BadZipFile("it is compressed, which usdz does not allow")
        with archive.open(inner) as file:
            return context.embedded((package, inner), Path(inner).name, lambda: file.read(MAX_BINARY_SIZE))


def open_image(path: str, context: ImportContext, folder: Path | None = None) -> SourceImage | None:
    """Open the image at a resolved path, which may be inside a package. Return None for a missing UDIM tile."""
    package, inner = require_extra("pxr.Ar").SplitPackageRelativePathOuter(path)
    if not inner:
        return context.sparse_image(path, folder)
    with _open_package(package, inner, context) as archive:
        exists = set(archive.namelist()).__contains__
    if context.lacks_tile(inner, exists):
        return None
    return open_packaged_image(package, context.fill_in_tile(inner, exists), context)


def _is_srgb_png(head: bytes) -> bool:
    chunks, at = {}, 8
    while at < len(head) and head[at + 4 : at + 8] != b"IDAT":
        chunks[head[at + 4 : at + 8]] = head[at + 8 : at + 12]
        at += int.from_bytes(head[at : at + 4], "big") + 12
    if b"sRGB" in chunks:
        return True
    if b"gAMA" in chunks:
        return abs(int.from_bytes(chunks[b"gAMA"], "big") - _SRGB_GAMMA) < _GAMMA_SLACK
    return head[24:25] <= b"\x08" and head[25:26] in _PNG_COLOR_TYPES


def _is_auto_srgb(image: SourceImage) -> bool:
    """Apply USD's "auto" rule: an image is sRGB if its metadata says so, or else if it is 8-bit RGB or RGBA."""
    head = bytes(image.contents(_HEADER_SIZE))
    if image.suffix == ".png":
        return _is_srgb_png(head)
    at = 2
    while image.suffix == ".jpg" and at + 9 < len(head) and head[at] == 0xFF:
        if head[at + 1] in _JPEG_FRAMES:
            return head[at + 9] >= 3
        at += int.from_bytes(head[at + 2 : at + 4], "big") + 2
    if image.suffix in (".exr", ".hdr"):
        return False
    pixels = image.pixels()
    return pixels.itemsize == 1 and pixels.shape[2] >= 3


def _auto_color_space(image: SourceImage, role: str, note: Note) -> ColorSpace:
    if image.is_missing:
        return SRGB if role == "color" else LINEAR
    is_srgb = _is_auto_srgb(image)
    if is_srgb and role == "normal":  # usdchecker reports an sRGB normal map as a mistake
        note("guessed", f'"{image.name}" has no colour space, and is taken as data')
        return LINEAR
    if role in ("color", "data") and is_srgb != (role == "color") and image.suffix not in (".exr", ".hdr"):
        message = (
            f'"{image.name}" has no colour space, and by USD\'s rule is {"sRGB" if is_srgb else "linear"}'
        )
        note("guessed", message, 'set its colour space to "raw" or "sRGB"')
    return SRGB if is_srgb else LINEAR


def image_color_space(file: Any, image: SourceImage, source_space: str, role: str, note: Note) -> ColorSpace:
    """Return an image's colour space, from its `file` attribute, its shader's sourceColorSpace, or the image itself.

    `role` says what the image is read as: "color", "data", "normal" or "alpha". Only a colour's gamut is converted.
    """
    stated = {"raw": LINEAR, "srgb": SRGB}.get(source_space.lower())
    is_named = file.HasColorSpace() or (role == "color" and not stated)
    name = color_space_name(file) if is_named else ""
    space = find_color_space(name)
    if name and not space:
        note("approximated", f'"{image.name}" is in {name}, and is taken as Rec. 709')
    if not space or (stated and (stated.curve == 1) != (space.curve == 1)):
        return stated or _auto_color_space(image, role, note)
    return space if role == "color" else ColorSpace(curve=space.curve)
