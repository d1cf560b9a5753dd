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

_SAMPLE_TYPES: tuple[SampleType, ...] = ("u1", "u2", "f4")  # NumPy's type codes, indexed by hm_sample_type
_PLAIN_PILLOW_MODES = ("L", "LA", "RGB", "RGBA", "I;16", "I;16B", "I", "F")
_MAX_WEBP_SIDE = 16383


@dataclass(frozen=True, kw_only=True)
class RenderStats:
    """Counts of the work that one render did. `Image.stats` holds them.

    Attributes:
        draw_calls: Draw calls sent to the driver. This is 0 if the CPU backend drew the image.
        programs_compiled: Shader variants compiled for this render.
        programs: Shader variants that the device holds afterwards.
        lights: Lights that were in range of the scene.
        textures_loaded: Textures loaded for this render.
        material_bytes_uploaded: Bytes of material parameters uploaded.
        device_objects: Buffers, textures, programs and other objects that the device holds afterwards.
        bytes_uploaded: Bytes of all kinds uploaded.
        program_binds: How many times a program was bound.
        texture_binds: How many times a texture was bound.
        culled: Objects that were outside the camera's view.
        textures_pending: Textures that are still loading, with `loading="background"`.
        textures: Textures that the device holds afterwards.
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
    """An immutable image, stored top row first, with straight (not premultiplied) alpha.

    `numpy.asarray(image)` gives a read-only array of height x width x channels. Jupyter displays an image directly.

    Args:
        pixels: The pixels to copy: a Pillow image, or an array of height x width with up to 4 channels. The array's
            type is uint8, uint16 or floating point.

    Attributes:
        stats: Statistics of the render that made the image, or None for any other image.

    Example:
        ```python
        import horsemat as hm
        import numpy as np

        image = hm.render(hm.presets["gold"], size=64)
        image.save("gold.png")
        assert np.asarray(image).shape == (64, 64, 4)
        ```
    """

    stats: RenderStats | None = None

    def __init__(self, pixels: ArrayLike | PIL.Image.Image) -> None:
        import numpy as np

        try:
            array = np.asarray(_in_plain_mode(pixels) if hasattr(pixels, "getpixel") else pixels)
        except ValueError as error:
            raise UsageError(f"the rows of pixels must all have one length: {error}") from None
        sample_type: Any = "f4" if array.dtype.kind == "f" else array.dtype.str[1:]
        if sample_type not in _SAMPLE_TYPES:
            raise UsageError(f"pixels must be uint8, uint16 or floats, not {array.dtype}")
        if array.ndim not in (2, 3) or not array.size or np.atleast_3d(array).shape[2] > 4:
            raise UsageError(f"pixels must be H x W, with up to 4 channels, not of shape {array.shape}")
        height, width, channels = np.atleast_3d(array).shape
        self._pixels = _Pixels(
            array.astype(sample_type, copy=False).tobytes(), height, width, channels, sample_type
        )

    @classmethod
    def open(cls, path: StrPath) -> Image:
        """Read an image file, keeping its bit depth and its channels. A floating-point image is always RGBA.

        Args:
            path: A file in any format that a material can use as a texture.

        Raises:
            InputError: The file cannot be read or decoded.
        """
        return _wrap(_call_for_pixels("image_load", as_path(path)))

    @property
    def width(self) -> int:
        """The width in pixels."""
        return self._pixels.width

    @property
    def height(self) -> int:
        """The height in pixels."""
        return self._pixels.height

    @property
    def size(self) -> tuple[int, int]:
        """The width and the height in pixels."""
        return self.width, self.height

    def save(self, path: StrPath) -> None:
        """Write the image to a file, creating its folder if necessary.

        Args:
            path: The file to write. Its suffix chooses the format: `.png`, `.jpg`, `.webp` or `.exr`. EXR needs
                floating-point pixels. In the other formats, floating-point pixels are clipped and encoded as sRGB.
                JPEG has no alpha, so the image is composited over white.

        Raises:
            UsageError: The format is unknown, or cannot hold this image.
            InputError: The file cannot be written.
        """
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
    """An image that is kept as the bytes of its file, such as a PNG inside a GLB.

    The C library shrinks and caches those bytes as it does a file on disk. Python decodes them only when the pixels
    are asked for.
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
    """Make a zeroed RGBA image for a render to fill."""
    return _wrap(_Pixels(bytearray(height * width * 4 * int(sample_type[1])), height, width, 4, sample_type))


def is_blank(image: Image) -> bool:
    """Tell whether every byte of an image is zero. The centre is checked first, since a subject is usually there."""
    data = image._pixels.data
    middle = len(data) // image.height * (image.height // 2) + len(data) // image.height // 2
    return not any(data[middle : middle + 16]) and data == bytes(len(data))


def adopt_pixels(array: NDArray[Any]) -> Image:
    """Wrap a contiguous H x W x C array as an image without copying it. The array must not change afterwards."""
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
    """Hash an image's contents. An encoded image has the same hash as its file."""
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
    """Average an image down to RGBA of this size and sample type. `role` chooses how texels are averaged."""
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
    """Return the suffix of a file format that stores the image without loss."""
    if isinstance(image, EncodedImage):
        return image.suffix
    return ".exr" if image._pixels.sample_type == "f4" else ".png"


def lossless_file(image: Image) -> bytes:
    """Encode an image in the format that `lossless_suffix` names."""
    if isinstance(image, EncodedImage):
        return bytes(image.data)
    return _native.call_for_bytes("image_encode", image_struct(image))


def encode_image(image: Image, suffix: str) -> bytes:
    """Encode an image in the format that a lower-case suffix names."""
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
    """Convert to an 8-bit Pillow image, which shares the pixels' memory where it can."""
    import PIL.Image

    pixels = _to_8_bits(image)._pixels
    mode = ("L", "LA", "RGB", "RGBA")[pixels.channels - 1]
    data: Any = pixels.data
    return PIL.Image.frombuffer(mode, image.size, data, "raw", mode, 0, 1)


def _to_8_bits(image: Image) -> Image:
    """Convert an image to 8 bits for display. Floats are linear, so they are encoded as sRGB."""
    if image._pixels.sample_type == "u1":
        return image
    import numpy as np

    if image._pixels.sample_type == "u2":
        return Image(np.rint(np.asarray(image) / 257).astype(np.uint8))
    values = np.nan_to_num(np.asarray(image)).clip(0, 1)
    color = values[..., : 3 if image._pixels.channels >= 3 else 1]
    color[:] = to_srgb(color)
    return Image(np.rint(values * 255).astype(np.uint8))
