"""What exported shaders read besides a material, for a renderer of the caller's own."""

from __future__ import annotations

from typing import Any

from horsemat import _native
from horsemat._base.floats import from_float32
from horsemat._model.image import Image, image_from_call

from .environment import environment_handle
from .lights import DirectionalLight


def blocks_c_header() -> str:
    """Write the frame's and the object's uniform blocks as C structs, with static assertions.

    >>> "hm_frame_block" in hm.blocks_c_header()
    True
    """
    return _native.call_for_text("blocks_c_header")


def brdf_table() -> Image:
    """Return the texture that shaders read as `hm_brdf_table`: GGX in red and green, and sheen in blue.

    >>> hm.brdf_table().size
    (32, 32)
    """
    return image_from_call("brdf_table")


def environment_atlas(environment: Any = None) -> Image:
    """Prefilter an environment into the texture that shaders read as `hm_environment`.

    It is a file, an equirectangular array or a colour, as for `render`. None is the studio.

    >>> hm.environment_atlas().size
    (899, 513)
    """
    if environment is None:
        handle = _native.create("environment", "environment_create_studio", None)
    else:
        handle = environment_handle(environment, None)
    return image_from_call("environment_get_atlas", handle)


def studio_light() -> DirectionalLight:
    """Return the key light that goes with the studio's environment.

    >>> hm.studio_light().intensity
    0.7
    """
    out = _native.Struct("light")
    _native.call("studio_light", out)
    return DirectionalLight(
        tuple(map(from_float32, out.pointer.direction)),
        color=tuple(map(from_float32, out.pointer.color)),
        intensity=from_float32(out.pointer.intensity),
    )
