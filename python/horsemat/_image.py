"""Pixels in memory."""

from __future__ import annotations

import io
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from . import _native
from ._color import to_srgb
from ._errors import UsageError
from ._files import StrPath, as_path, write_atomically

if TYPE_CHECKING:
    import PIL.Image
    from numpy.typing import ArrayLike

SUFFIXES = (".png", ".jpg", ".jpeg", ".tga", ".bmp", ".hdr", ".exr", ".dds", ".ktx2")
"""Of the files that the C library reads."""

FOREIGN_SUFFIXES = (".tif", ".tiff", ".gif", ".webp")
"""Of the files that Pillow reads for a conversion."""

# By hm_sample_type, in NumPy's spelling.
_SAMPLE_TYPES = ("u1", "u2", "f4")
_LARGEST_WEBP = 16383


@dataclass(frozen=True, kw_only=True)
class RenderStats:
    """What one render did. `programs` and `device_objects` count the variants, and all objects, held afterwards.

    So does `textures`. `lights` counts those in range of the scene, and `culled` the objects out of view.
    """

    draw_calls: int
    programs_compiled: int
    programs: int
    lights: int
    textures_loaded: int
    material_bytes_uploaded: int
    device_objects: int
    bytes_uploaded: int
    program_binds: int
    texture_binds: int
    culled: int
    textures_pending: int
    textures: int


class Image:
    """Pixels, top row first, with straight alpha. It never changes, and shows itself in Jupyter.

    >>> image = hm.render(gold)
    >>> image.save("gold.png")
    >>> numpy.asarray(image).shape
    (256, 256, 4)
    """

    stats: RenderStats | None = None
    """Set on what `render` returns."""

    def __init__(self, pixels: ArrayLike | PIL.Image.Image) -> None:
        """Copies an H x W array, or one with 1 to 4 channels, of uint8, uint16 or floats; or a Pillow image."""
        import numpy as np

        if getattr(pixels, "mode", None) not in (None, "L", "LA", "RGB", "RGBA", "I;16", "I;16B", "I", "F"):
            pixels = pixels.convert("RGBA")  # type: ignore[union-attr]
        try:
            array = np.asarray(pixels)
        except ValueError as error:
            raise UsageError(f"pixels are an array with rows of one length: {error}") from None
        sample = "f4" if array.dtype.kind == "f" else array.dtype.str[1:]
        if sample not in _SAMPLE_TYPES:
            raise UsageError(f"pixels are uint8, uint16 or floats, not {array.dtype}")
        if array.ndim not in (2, 3) or not array.size or np.atleast_3d(array).shape[2] > 4:
            raise UsageError(f"pixels are H x W, with up to 4 channels, not of shape {array.shape}")
        self._shape: tuple[int, ...] = np.atleast_3d(array).shape
        self._sample = sample
        self._data: bytes | bytearray | memoryview = array.astype(sample).tobytes()

    @classmethod
    def _of(cls, data: bytes | bytearray | memoryview, shape: tuple[int, ...], sample: str) -> Image:
        image = cls.__new__(cls)
        image._data, image._shape, image._sample = data, shape, sample
        return image

    @classmethod
    def open(cls, path: StrPath) -> Image:
        """Decodes any image file that a material can use, to its own depth and channels. Floats come as RGBA."""
        return cls._decoded("image_load", as_path(path))

    @classmethod
    def _from_bytes(cls, data: bytes | memoryview) -> Image:
        return cls._decoded("image_decode", _native.view(data), len(data))

    @classmethod
    def _decoded(cls, call: str, *source: Any) -> Image:
        out = _native.Struct("image")
        storage = _native.create("blob", call, *source, out)
        found, sample = out.pointer, _SAMPLE_TYPES[out.pointer.type]
        size = found.height * found.width * found.channels * int(sample[1])
        data = _native.borrow(found.pixels, size, storage)
        return cls._of(data, (found.height, found.width, found.channels), sample)

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_data": bytes(self._data)}

    @property
    def width(self) -> int:
        return self._shape[1]

    @property
    def height(self) -> int:
        return self._shape[0]

    @property
    def size(self) -> tuple[int, int]:
        """Width and height."""
        return self.width, self.height

    def save(self, path: StrPath) -> None:
        """Writes .png, .jpg, .webp or, for floats, .exr. Floats in any other format are clipped, and made sRGB."""
        path = as_path(path)
        write_atomically(path, self._encode(path.suffix.lower()))

    def _struct(self) -> _native.Struct:
        height, width, channels = self._shape
        return _native.Struct(
            "image",
            pixels=_native.view(self._data),
            width=width,
            height=height,
            channels=channels,
            type=_SAMPLE_TYPES.index(self._sample),
        )

    def _encode(self, suffix: str) -> bytes:
        if suffix == self._lossless_suffix():
            return _native.call_for_bytes("image_encode", self._struct())
        if suffix == ".exr":
            raise UsageError("EXR holds linear floats: render with hdr=True")
        if suffix == ".png":
            return self._as_bytes()._encode(suffix)
        if suffix not in (".jpg", ".jpeg", ".webp"):
            raise UsageError(
                f"an image is saved as .png, .jpg, .webp or .exr, not {suffix or 'with no suffix'}"
            )
        import PIL.Image

        if suffix == ".webp" and max(self.size) > _LARGEST_WEBP:
            raise UsageError(f"a WebP file is at most {_LARGEST_WEBP} pixels a side")
        picture = self._to_pillow().convert("RGBA")
        if suffix != ".webp":  # JPEG has no alpha
            picture = PIL.Image.alpha_composite(PIL.Image.new("RGBA", self.size, "white"), picture).convert(
                "RGB"
            )
        file = io.BytesIO()
        picture.save(file, "WEBP" if suffix == ".webp" else "JPEG", quality=92, subsampling=0)
        return file.getvalue()

    def _to_pillow(self) -> PIL.Image.Image:
        """At 8 bits. It shares our memory where it can."""
        import PIL.Image

        mode = ("L", "LA", "RGB", "RGBA")[self._shape[2] - 1]
        data: Any = self._as_bytes()._data
        return PIL.Image.frombuffer(mode, self.size, data, "raw", mode, 0, 1)

    def _lossless_suffix(self) -> str:
        return ".exr" if self._sample == "f4" else ".png"

    def _as_bytes(self) -> Image:
        if self._sample == "u1":
            return self
        import numpy as np

        if self._sample == "u2":
            return Image(np.rint(np.asarray(self) / 257).astype(np.uint8))
        values = np.nan_to_num(np.asarray(self)).clip(0, 1)
        color = values[..., : 3 if self._shape[2] >= 3 else 1]
        color[:] = to_srgb(color)
        return Image(np.rint(values * 255).astype(np.uint8))

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Any:
        import numpy as np

        array = np.frombuffer(memoryview(self._data).toreadonly(), self._sample).reshape(self._shape)
        return array.astype(dtype or array.dtype, copy=bool(copy))

    def _repr_png_(self) -> bytes:
        return self._encode(".png")

    def __repr__(self) -> str:
        depth = {"u1": "uint8", "u2": "uint16", "f4": "float32"}[self._sample]
        return f"<Image {self.width} x {self.height}, {self._shape[2]} x {depth}>"
