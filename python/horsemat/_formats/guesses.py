"""Guessing from an image's texels what its source does not say, such as a normal map's convention."""

from __future__ import annotations

import numpy as np

from horsemat._model.binding import Sampling
from horsemat._model.image_stats import measure_image

from .notes import Note
from .source_image import SourceImage
from .surface import Surface
from .value import Value, as_normal

_BUMP_DEPTH = 0.01  # in UV units, at a strength of 1


def bind_bump(surface: Surface, image: SourceImage, sampling: Sampling, strength: float, note: Note) -> None:
    """Bind a bump map as a normal map or as a height map, since files use a bump slot for both."""
    if image.is_missing:
        is_normal = any(word in image.name.lower() for word in ("nor", "nrm", "_n."))
    else:
        stats = measure_image(image.pixels())
        is_normal = stats.as_normals.outward > 0.5 and stats.colored > 0.5
    basis = "its name" if image.is_missing else "its texels"
    note("guessed", f'the bump map "{image.name}" is a {"normal" if is_normal else "height"} map, by {basis}')
    texel = Value.texel(image, False, sampling)
    if is_normal:
        surface["normal"] = as_normal(texel, strength)
    else:
        surface["height"] = texel[0] if strength >= 0 else 1 - texel[0]
        surface["height_scale"] = _BUMP_DEPTH * abs(strength)


def is_directx(image: SourceImage, usually: bool, note: Note) -> bool:
    """Tell from a normal map's slopes whether its green points down. `usually` is the answer if they are unclear."""
    found = None if image.is_missing else measure_image(image.pixels()).as_normals.convention
    convention = found or ("directx" if usually else "opengl")
    basis = "by its slopes" if found else "as is usual for such names; its slopes do not tell"
    note("guessed", f'"{image.name}" is green {"down" if convention == "directx" else "up"}, {basis}')
    return convention == "directx"


def _has_zero_alpha(image: SourceImage) -> bool:
    """Tell whether an image's alpha is zero everywhere, which is how some programs leave an unused channel."""
    return not image.pixels()[..., -1].any()


def alpha_is_coverage(image: SourceImage, note: Note) -> bool:
    """Tell whether a colour map's alpha can be used as opacity."""
    if image.has_alpha and _has_zero_alpha(image):
        note("guessed", f'the alpha of "{image.name}" is zero all over, and is left out')
        return False
    return image.has_alpha


def coverage_channel(image: SourceImage) -> int:
    """Choose the channel of an opacity map: alpha if that is used, and otherwise red."""
    return 3 if image.has_alpha and not _has_zero_alpha(image) else 0


def blend_mode_of(image: SourceImage, channel: int) -> str:
    """Choose "opaque", "mask" or "alpha" from the opacity values in one channel of an image."""
    stats = measure_image(image.pixels())
    if stats.least[channel] > 0.98:
        return "opaque"
    return "mask" if np.mean(np.abs(stats.sample[..., channel] - 0.5) < 0.4) < 0.1 else "alpha"
