"""The uniform blocks, textures and light that a custom renderer needs in order to run exported shaders."""

from __future__ import annotations

from typing import Any

from horsemat import _native
from horsemat._base.floats import from_float32
from horsemat._model.image import Image, image_from_call

from .environment import environment_handle
from .lights import DirectionalLight


def uniform_blocks_c_header() -> str:
    """Return a C header that declares the per-frame and per-object uniform blocks of exported shaders.

    Example:
        ```python
        from pathlib import Path

        import horsemat as hm

        Path("hm_blocks.h").write_text(hm.uniform_blocks_c_header())
        ```
    """
    return _native.call_for_text("uniform_blocks_c_header")


def brdf_table() -> Image:
    """Return the BRDF lookup texture that exported shaders sample as `hm_brdf_table`.

    Returns:
        An RGBA floating-point image, with the two terms of GGX in red and green, and sheen in blue.

    Example:
        ```python
        import horsemat as hm

        hm.brdf_table().save("brdf.exr")
        ```
    """
    return image_from_call("brdf_table")


def environment_atlas(environment: Any = None) -> Image:
    """Prefilter an environment into the texture that exported shaders sample as `hm_environment`.

    Args:
        environment: An equirectangular image as a path, an array or an `Image`, or a colour for a uniform sky. The
            default is the built-in studio.

    Returns:
        An RGBA floating-point image that holds the prefiltered levels as one octahedral atlas.

    Example:
        ```python
        import horsemat as hm

        hm.environment_atlas().save("studio.exr")
        ```
    """
    if environment is None:
        handle = _native.create("environment", "environment_create_studio", None)
    else:
        handle = environment_handle(environment, None)
    return image_from_call("environment_get_atlas", handle)


def studio_light() -> DirectionalLight:
    """Return the key light of the built-in studio.

    By default, `render` lights a subject with this light together with the studio's environment.

    Example:
        ```python
        import horsemat as hm

        key = hm.studio_light()
        print(key.direction, key.color, key.intensity)
        ```
    """
    out = _native.Struct("light")
    _native.call("studio_light", out)
    return DirectionalLight(
        tuple(map(from_float32, out.pointer.direction)),
        color=tuple(map(from_float32, out.pointer.color)),
        intensity=from_float32(out.pointer.intensity),
    )
