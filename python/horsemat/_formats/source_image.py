"""An image that a source refers to, holds, or was baked into. It is read only when its bytes or texels are needed."""

from __future__ import annotations

import functools
import weakref
from pathlib import Path
from typing import TYPE_CHECKING

from horsemat import _native
from horsemat._base.errors import InputError
from horsemat._base.files import Stamp, settled_stamp
from horsemat._base.image_files import LFS_SIGNATURE, sniff_suffix
from horsemat._model.binding import Layer
from horsemat._model.image import EncodedImage, Image, decode_image, lossless_file, lossless_suffix

if TYPE_CHECKING:
    from horsemat._model.image_stats import Array

_END_MARKERS = {".png": b"IEND\xaeB`\x82", ".jpg": b"\xff\xd9"}
_native_files: dict[tuple[Path | None, Stamp], bool] = {}


class SourceImage:
    """An image that is given as a path, as a file's bytes, or as pixels. If it has none of those, it is missing.

    A missing image has only its `name` and the path where it was `expected`.
    """

    def __init__(
        self,
        name: str,
        *,
        path: Path | None = None,
        data: bytes | memoryview | None = None,
        pixels: Image | None = None,
        expected: Path | None = None,
    ) -> None:
        self.name = name
        self.path = path
        self.expected = expected
        self.label: str | None = None
        """The path that messages show, if the image has its own file, including a file in an archive."""
        self._data = data
        self._pixels = pixels
        self._is_native = True if pixels else None
        # These are weak, so that the pixels are shared while in use and freed afterwards.
        self._decoded: weakref.ref[Image] | None = None
        self._encoded: weakref.ref[Image] | None = None

    @classmethod
    def from_memory(cls, image: Image, stem: str) -> SourceImage:
        """Wrap an image that a Material holds. `stem` names it if it has no name of its own."""
        if isinstance(image, EncodedImage):
            return cls(image.name, data=image.data)
        return cls(stem + lossless_suffix(image), pixels=image)

    @property
    def is_missing(self) -> bool:
        return self.path is None and self._data is None and self._pixels is None

    @property
    def holds_pixels(self) -> bool:
        return self._pixels is not None

    @property
    def stem(self) -> str:
        return self.name.rpartition(".")[0] or self.name

    @functools.cached_property
    def suffix(self) -> str | None:
        """The suffix of the image's actual format, judged by its contents. None if the format is unknown."""
        if self._pixels:
            return lossless_suffix(self._pixels)
        return sniff_suffix(bytes(self.contents(32)), self.name)

    @property
    def is_lfs_pointer(self) -> bool:
        return self.suffix is None and bytes(self.contents(32)).startswith(LFS_SIGNATURE)

    def contents(self, limit: int | None = None) -> bytes | memoryview:
        """Return the bytes of its file, or the first `limit` of them."""
        if self._pixels:
            return lossless_file(self._pixels)
        if self.path is None:
            return (self._data or b"")[:limit]
        try:
            with self.path.open("rb") as file:
                return file.read(limit)
        except OSError as error:
            raise InputError(f'cannot read "{self.name}": {error.strerror}') from None

    def decode(self) -> Image:
        image = self._pixels or (self._decoded and self._decoded())
        if not image:
            contents, before = self.contents(), _native.decoded_in_python()
            try:
                image = decode_image(contents)
            except InputError as error:
                raise type(error)(f'cannot read "{self.name}": {error}') from None
            self._is_native = _native.decoded_in_python() == before
            self._decoded = weakref.ref(image)
        return image

    def is_native(self) -> bool:
        """Tell whether the C library decodes the image without Python's help. Raise InputError if nothing can.

        The answer is cached, since many documents may share a file.
        """
        key = self.path, settled_stamp(self.path) if self.path else ()
        if self._is_native is None and key in _native_files:
            self._is_native = _native_files[key]
        if self._is_native is None:
            self.decode()
        if key[1]:
            _native_files[key] = bool(self._is_native)
        return bool(self._is_native)

    def pixels(self) -> Array:
        import numpy as np

        return np.asarray(self.decode())

    def as_layer(self) -> Layer:
        """Return the image as a Material's texture layer. A file stays encoded, to be shrunk during decoding."""
        if self._pixels or not self.suffix:
            return self.decode()
        if self.path:
            return self.path
        encoded = (self._encoded and self._encoded()) or EncodedImage(self.contents(), self.name, self.suffix)
        self._encoded = weakref.ref(encoded)
        return encoded

    @functools.cached_property
    def damage(self) -> str | None:
        """The error message if the file is damaged. For speed, it is decoded only if its end marker is missing."""
        try:
            if self.path:
                with self.path.open("rb") as file:
                    file.seek(max(self.path.stat().st_size - 8, 0))
                    tail = file.read()
            else:
                tail = bytes(self.contents()[-8:])
            if not tail.endswith(_END_MARKERS.get(self.suffix or "", b"")):
                self.decode()
        except (InputError, OSError) as error:
            return str(error)
        return None

    @functools.cached_property
    def is_grey(self) -> bool:
        return not self.is_missing and self.pixels().shape[2] < 3

    @functools.cached_property
    def has_alpha(self) -> bool:
        """Whether any texel is less than opaque."""
        if self.is_missing or self.suffix == ".jpg":
            return False
        if self.suffix == ".png" and not self._pixels:
            head, found, _ = bytes(self.contents(1 << 16)).partition(b"IDAT")
            if found and head[25:26] < b"\4" and b"tRNS" not in head:  # the colour type has no alpha
                return False
        pixels = self.pixels()
        opaque = 1 if pixels.dtype.kind == "f" else 256**pixels.itemsize - 1
        return pixels.shape[2] % 2 == 0 and bool(pixels[..., -1].min() < opaque)
