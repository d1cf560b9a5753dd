"""An image that a source refers to, holds, or was baked into. It is read only when its bytes or texels are needed."""

from __future__ import annotations

import contextlib
import functools
import io
import threading
import warnings
import weakref
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from .._errors import InputError
from .._image import FOREIGN_SUFFIXES, Image
from .._pixels import Array

_SIGNATURES = {
    b"\x89PNG": ".png",
    b"\xff\xd8\xff": ".jpg",
    b"#?": ".hdr",
    b"v/1\x01": ".exr",
    b"BM": ".bmp",
    b"DDS ": ".dds",
    b"\xabKTX 20": ".ktx2",
    b"II*": ".tif",
    b"MM\0*": ".tif",
    b"GIF8": ".gif",
    b"RIFF": ".webp",
    b"version https://git-lfs": ".lfs",
}
_ENDINGS = {".png": b"IEND\xaeB`\x82", ".jpg": b"\xff\xd9"}
_TIFF_DEPTHS = 258
_MOST_PIXELS = 16384 * 16384
_pillow_lock = threading.Lock()


class Picture:
    """With no path, data or image it is absent, and only its `name` and where it was `expected` are known."""

    def __init__(
        self,
        name: str,
        *,
        path: Path | None = None,
        data: bytes | memoryview | None = None,
        image: Image | None = None,
        expected: Path | None = None,
    ) -> None:
        self.name, self.path, self.expected = name, path, expected
        self._data, self._made = data, image
        self._decoded: weakref.ref[Image] | None = None  # shared while in use, and no longer

    @property
    def is_absent(self) -> bool:
        return self.path is None and self._data is None and self._made is None

    @property
    def stem(self) -> str:
        return self.name.rpartition(".")[0] or self.name

    @functools.cached_property
    def suffix(self) -> str | None:
        """By its contents. None if they are of no kind that we know."""
        if self._made:
            return self._made._lossless_suffix()
        head = bytes(self.contents(32))
        told = (suffix for signature, suffix in _SIGNATURES.items() if head.startswith(signature))
        return next(told, ".tga" if head and self.name.lower().endswith(".tga") else None)

    def contents(self, most: int | None = None) -> bytes | memoryview:
        if self._made:
            return self._made._encode(self._made._lossless_suffix())
        if self.path is None:
            return (self._data or b"")[:most]
        try:
            with self.path.open("rb") as file:
                return file.read(most)
        except OSError as error:
            raise InputError(f'cannot read "{self.name}": {error.strerror}') from None

    def image(self) -> Image:
        image = self._made or (self._decoded and self._decoded())
        if not image:
            contents = self.contents()
            try:
                image = (
                    _by_pillow(contents) if self.suffix in FOREIGN_SUFFIXES else Image._from_bytes(contents)
                )
            except InputError as error:
                raise InputError(f'cannot read "{self.name}": {error}') from None
            self._decoded = weakref.ref(image)
        return image

    @functools.cached_property
    def damage(self) -> str | None:
        """A file that is only copied is never decoded, so one that does not end as it should is decoded here."""
        try:
            if self.path:
                with self.path.open("rb") as file:
                    file.seek(max(self.path.stat().st_size - 8, 0))
                    tail = file.read()
            else:
                tail = bytes(self.contents()[-8:])
            if not tail.endswith(_ENDINGS.get(self.suffix or "", b"")):
                self.image()
        except (InputError, OSError) as error:
            return str(error)
        return None

    def pixels(self) -> Array:
        return np.asarray(self.image())

    @functools.cached_property
    def is_grey(self) -> bool:
        return not self.is_absent and self.pixels().shape[2] < 3

    @functools.cached_property
    def has_alpha(self) -> bool:
        """Whether any texel is less than opaque."""
        if self.is_absent or self.suffix == ".jpg":
            return False
        if self.suffix == ".png" and not self._made:
            head, found, _ = bytes(self.contents(1 << 16)).partition(b"IDAT")
            if found and head[25:26] < b"\4" and b"tRNS" not in head:
                return False
        pixels = self.pixels()
        opaque = 1 if pixels.dtype.kind == "f" else np.iinfo(pixels.dtype).max
        return pixels.shape[2] % 2 == 0 and bool(pixels[..., -1].min() < opaque)

    @property
    def loses_depth(self) -> bool:
        """Pillow reads only the high byte of a 16-bit colour TIFF."""
        import PIL.TiffImagePlugin

        try:
            with (
                _quiet_pillow(),
                PIL.TiffImagePlugin.TiffImageFile(self.path or io.BytesIO(self.contents())) as file,
            ):
                return file.mode.startswith("RGB") and max(file.tag_v2[_TIFF_DEPTHS]) > 8
        except (OSError, SyntaxError, ValueError, KeyError):
            return False


@contextlib.contextmanager
def _quiet_pillow() -> Iterator[None]:
    """With our limit on pixels in place of its own, which stops short of a 16K map. It refuses at twice its setting."""
    import PIL.Image

    with _pillow_lock, warnings.catch_warnings():
        warnings.simplefilter("ignore")
        usual, PIL.Image.MAX_IMAGE_PIXELS = PIL.Image.MAX_IMAGE_PIXELS, _MOST_PIXELS // 2
        try:
            yield
        finally:
            PIL.Image.MAX_IMAGE_PIXELS = usual


def _by_pillow(contents: bytes | memoryview) -> Image:
    import PIL.GifImagePlugin

    try:
        with _quiet_pillow(), PIL.Image.open(io.BytesIO(contents), formats=("TIFF", "GIF", "WEBP")) as file:
            return Image(np.asarray(file).clip(0, 65535).astype(np.uint16) if file.mode == "I" else file)
    except PIL.UnidentifiedImageError:
        raise InputError("it is damaged, or of a kind that Pillow does not read") from None
    except Exception as error:  # Pillow's readers raise many kinds
        raise InputError(str(error) or type(error).__name__) from None
