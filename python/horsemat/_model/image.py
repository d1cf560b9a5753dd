"""Pixels in memory, and the C library's pipeline for decoding, shrinking and encoding them."""

from __future__ import annotations

import functools
import io
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, TypeAlias

from horsemat import _native
from horsemat._base.color import to_srgb
from horsemat._base.errors import UsageError
from horsemat._base.files import StrPath, as_path, write_atomically

if TYPE_CHECKING:
    import PIL.Image
    from numpy.typing import ArrayLike, NDArray

SampleType: TypeAlias = Literal["u1", "u2", "f4"]
Role: TypeAlias = Literal["data", "color", "normal"]

_SAMPLE_TYPES: tuple[SampleType, ...] = ("u1", "u2", "f4")  # by hm_sample_type, in NumPy's spelling
_PLAIN_PILLOW_MODES = ("L", "LA", "RGB", "RGBA", "I;16", "I;16B", "I", "F")
_MAX_WEBP_SIDE = 16383


@dataclass(frozen=True, kw_only=True)
class RenderStats:
    """What one render did.

    `programs`, `textures` and `device_objects` count what the device holds afterwards. `lights` counts the lights
    in range of the scene, and `culled` the objects out of view.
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


class _Pixels(NamedTuple):
    data: bytes | bytearray | memoryview
    height: int
    width: int
    channels: int
    sample_type: SampleType


def _in_plain_mode(image: Any) -> Any:
    """Convert a Pillow image to RGBA if its raw samples are not its colours, as with a palette or a key colour."""
    has_key_color = image.mode in ("L", "RGB") and "transparency" in image.info
    return image if image.mode in _PLAIN_PILLOW_MODES and not has_key_color else image.convert("RGBA")


class Image:
    """Pixels, top row first, with straight alpha. It never changes, and shows itself in Jupyter.

    >>> image = hm.render(gold)
    >>> image.save("gold.png")
    >>> numpy.asarray(image).shape
    (256, 256, 4)
    """

    stats: RenderStats | None = None
    """What drawing it took, if `render` made it."""

    def __init__(self, pixels: ArrayLike | PIL.Image.Image) -> None:
        """Copy an H x W array, or one with 1 to 4 channels, of uint8, uint16 or floats; or a Pillow image."""
        import numpy as np

        try:
            array = np.asarray(_in_plain_mode(pixels) if hasattr(pixels, "getpixel") else pixels)
        except ValueError as error:
            raise UsageError(f"pixels are an array with rows of one length: {error}") from None
        sample_type: Any = "f4" if array.dtype.kind == "f" else array.dtype.str[1:]
        if sample_type not in _SAMPLE_TYPES:
            raise UsageError(f"pixels are uint8, uint16 or floats, not {array.dtype}")
        if array.ndim not in (2, 3) or not array.size or np.atleast_3d(array).shape[2] > 4:
            raise UsageError(f"pixels are H x W, with up to 4 channels, not of shape {array.shape}")
        height, width, channels = np.atleast_3d(array).shape
        self._pixels = _Pixels(
            array.astype(sample_type, copy=False).tobytes(), height, width, channels, sample_type
        )

    @classmethod
    def open(cls, path: StrPath) -> Image:
        """Decode any image file that a material can use, to its own depth and channels. Floats come as RGBA."""
        return _wrap(_call_for_pixels("image_load", as_path(path)))

    @property
    def width(self) -> int:
        return self._pixels.width

    @property
    def height(self) -> int:
        return self._pixels.height

    @property
    def size(self) -> tuple[int, int]:
        """The width and the height."""
        return self.width, self.height

    def save(self, path: StrPath) -> None:
        """Write .png, .jpg, .webp or, for floats, .exr. Floats in any other format are clipped, and made sRGB."""
        path = as_path(path)
        write_atomically(path, encode_image(self, path.suffix.lower()))

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Any:
        import numpy as np

        data, *shape, sample_type = self._pixels
        array = np.frombuffer(memoryview(data).toreadonly(), sample_type).reshape(shape)
        return array.astype(dtype or array.dtype, copy=bool(copy))

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_pixels": self._pixels._replace(data=bytes(self._pixels.data))}

    def __deepcopy__(self, _memo: object) -> Image:
        return self

    def _repr_png_(self) -> bytes:
        return encode_image(self, ".png")

    def __repr__(self) -> str:
        depth = {"u1": "uint8", "u2": "uint16", "f4": "float32"}[self._pixels.sample_type]
        return f"<Image {self.width} x {self.height}, {self._pixels.channels} x {depth}>"


class EncodedImage(Image):
    """An image that is still the bytes of a file, such as one inside a GLB.

    The C library takes those bytes, and shrinks and caches them as it does a file on disk. They are decoded here only
    if their pixels are asked for.
    """

    def __init__(self, data: bytes | memoryview, name: str, suffix: str) -> None:
        self.data = data
        self.name = name
        self.suffix = suffix

    @functools.cached_property
    def _pixels(self) -> _Pixels:  # type: ignore[override]
        return decode_image(self.data)._pixels

    def __getstate__(self) -> dict[str, Any]:
        return {"data": bytes(self.data), "name": self.name, "suffix": self.suffix}

    def __repr__(self) -> str:
        return f"<Image {self.name!r}>"


def _wrap(pixels: _Pixels) -> Image:
    image = Image.__new__(Image)
    image._pixels = pixels
    return image


def _call_for_pixels(call: str, *arguments: Any) -> _Pixels:
    out = _native.Struct("image")
    storage = _native.create("blob", call, *arguments, out)
    found = out.pointer
    sample_type = _SAMPLE_TYPES[found.type]
    size = found.height * found.width * found.channels * int(sample_type[1])
    data = _native.borrow(found.pixels, size, storage)
    return _Pixels(data, found.height, found.width, found.channels, sample_type)


def blank_image(width: int, height: int, sample_type: SampleType) -> Image:
    """Make an RGBA image for a render to fill."""
    return _wrap(_Pixels(bytearray(height * width * 4 * int(sample_type[1])), height, width, 4, sample_type))


def is_blank(image: Image) -> bool:
    """Tell whether an image is still as `blank_image` made it."""
    data = image._pixels.data
    middle = len(data) // image.height * (image.height // 2) + len(data) // image.height // 2
    return not any(data[middle : middle + 16]) and data == bytes(len(data))


def adopt_pixels(array: NDArray[Any]) -> Image:
    """Make an image of a contiguous H x W x C array without copying it. The array must not change afterwards."""
    height, width, channels = array.shape
    sample_type: Any = array.dtype.str[1:]
    return _wrap(_Pixels(array.data.cast("B"), height, width, channels, sample_type))


def image_struct(image: Image) -> _native.Struct:
    """Describe an image to the C library, without copying it."""
    data, height, width, channels, sample_type = image._pixels
    kind = _SAMPLE_TYPES.index(sample_type)
    return _native.Struct(
        "image", pixels=_native.view(data), width=width, height=height, channels=channels, type=kind
    )


def image_hash(image: Image) -> str:
    """Hash an image's contents. An encoded image hashes as its file does."""
    import hashlib

    if isinstance(image, EncodedImage):
        return hashlib.sha256(image.data).hexdigest()
    digest = hashlib.sha256(repr(image._pixels[1:]).encode())
    digest.update(image._pixels.data)
    return digest.hexdigest()


def decode_image(data: bytes | memoryview) -> Image:
    """Decode the bytes of an image file, as `Image.open` does."""
    return _wrap(_call_for_pixels("image_decode", _native.view(data), len(data)))


def shrink_image(
    image: Image,
    size: tuple[int, int],
    role: Role,
    sample_type: SampleType,
    *,
    alpha_is_coverage: bool = False,
) -> Image:
    """Average an image down to RGBA of this size and sample type, as suits its role."""
    desc = _native.Struct(
        "shrink_desc",
        source=image_struct(image),
        width=size[0],
        height=size[1],
        type=_SAMPLE_TYPES.index(sample_type),
        role=_native.choice("image_role", role),
        alpha_is_coverage=alpha_is_coverage,
    )
    return _wrap(_call_for_pixels("image_shrink", desc))


def cube_face(panorama: Image, face: int, side: int) -> Image:
    """Make one face of a cube map from an equirectangular image of RGBA floats."""
    return image_from_call("image_cube_face", image_struct(panorama), face, side)


def image_from_call(call: str, *arguments: Any) -> Image:
    """Make a call to the C library whose last two arguments receive an image and its storage."""
    return _wrap(_call_for_pixels(call, *arguments))


def lossless_suffix(image: Image) -> str:
    """Return the suffix of a file that holds the image exactly."""
    if isinstance(image, EncodedImage):
        return image.suffix
    return ".exr" if image._pixels.sample_type == "f4" else ".png"


def lossless_file(image: Image) -> bytes:
    """Return the contents of the file that `lossless_suffix` names."""
    if isinstance(image, EncodedImage):
        return bytes(image.data)
    return _native.call_for_bytes("image_encode", image_struct(image))


def encode_image(image: Image, suffix: str) -> bytes:
    """Encode an image as the kind of file that a lower-case suffix names."""
    is_float = image._pixels.sample_type == "f4"
    if suffix == ".exr" and not is_float:
        raise UsageError("EXR holds linear floats: render with hdr=True")
    if suffix in (".exr", ".png"):
        source = _to_8_bits(image) if is_float and suffix == ".png" else image
        return _native.call_for_bytes("image_encode", image_struct(source))
    if suffix not in (".jpg", ".jpeg", ".webp"):
        raise UsageError(f"an image is saved as .png, .jpg, .webp or .exr, not {suffix or 'with no suffix'}")
    if suffix == ".webp" and max(image.size) > _MAX_WEBP_SIDE:
        raise UsageError(f"a WebP file is at most {_MAX_WEBP_SIDE} pixels a side")
    import PIL.Image

    pillow = to_pillow(image).convert("RGBA")
    if suffix != ".webp":  # JPEG has no alpha
        pillow = PIL.Image.alpha_composite(PIL.Image.new("RGBA", image.size, "white"), pillow).convert("RGB")
    file = io.BytesIO()
    pillow.save(file, "WEBP" if suffix == ".webp" else "JPEG", quality=92, subsampling=0)
    return file.getvalue()


def to_pillow(image: Image) -> PIL.Image.Image:
    """Convert to a Pillow image of 8 bits, which shares the memory where it can."""
    import PIL.Image

    pixels = _to_8_bits(image)._pixels
    mode = ("L", "LA", "RGB", "RGBA")[pixels.channels - 1]
    data: Any = pixels.data
    return PIL.Image.frombuffer(mode, image.size, data, "raw", mode, 0, 1)


def _to_8_bits(image: Image) -> Image:
    """Convert for display: floats are linear, and become sRGB."""
    if image._pixels.sample_type == "u1":
        return image
    import numpy as np

    if image._pixels.sample_type == "u2":
        return Image(np.rint(np.asarray(image) / 257).astype(np.uint8))
    values = np.nan_to_num(np.asarray(image)).clip(0, 1)
    color = values[..., : 3 if image._pixels.channels >= 3 else 1]
    color[:] = to_srgb(color)
    return Image(np.rint(values * 255).astype(np.uint8))
