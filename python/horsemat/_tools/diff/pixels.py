"""Comparing the values of two textures, regardless of their file names, encodings and channel packing."""

from __future__ import annotations

import numpy as np

from horsemat._base.color import to_linear, to_srgb
from horsemat._base.errors import InputError
from horsemat._model.binding import TextureBinding
from horsemat._model.image_stats import Array, as_rgba, full_scale, open_layer
from horsemat._sources.catalogue.image_summary import summarize_images

_BAND = 1 << 16  # texels per comparison; stopping at the first differing band saves time
_FINEST_SCALE = 65535
_STEPS_ALLOWED = 0.6  # baking a factor into an image rounds by half a step


def _values(binding: TextureBinding, pixels: Array) -> Array:
    """Return the values that a shader gets from these texels, encoded as an image of this parameter would be."""
    texels = np.nan_to_num(as_rgba(pixels)).clip(-1e30, 1e30)
    is_encoded = pixels.dtype.kind != "f"
    channels = binding.evaluate(
        lambda index, srgb: to_linear(texels[..., index]) if srgb and is_encoded else texels[..., index]
    )
    if binding.parameter.is_srgb:
        channels[:3] = map(to_srgb, channels[:3])
    return np.asarray(np.stack(channels) / (2 if binding.parameter.is_normal else 1))


def _same_layer(old: TextureBinding, new: TextureBinding, before: Array, after: Array) -> bool:
    if before.shape[:2] != after.shape[:2]:
        return False
    scale = min(_FINEST_SCALE if each.dtype.kind == "f" else full_scale(each) for each in (before, after))
    rows = max(_BAND // before.shape[1], 1)
    for top in range(0, len(before), rows):
        one, other = _values(old, before[top : top + rows]), _values(new, after[top : top + rows])
        if one.shape != other.shape or np.abs(one - other).max() > _STEPS_ALLOWED / scale:
            return False
    return True


def same_values(old: TextureBinding, new: TextureBinding) -> bool:
    """Tell whether two textures match at every texel, after applying channel, inversion, factor and colour space."""
    try:
        return len(old.layers) == len(new.layers) and all(
            _same_layer(old, new, np.asarray(open_layer(before)), np.asarray(open_layer(after)))
            for before, after in zip(old.layers, new.layers, strict=True)
        )
    except InputError:
        return False


def rough_values(binding: TextureBinding) -> list[float] | None:
    """Return a short summary that is equal for textures with equal values, and rarely for others."""
    summary = summarize_images([binding.image])[binding.image]
    if isinstance(summary, str):
        return None
    return [round(each, 3) + 0.0 for each in summary.evaluate(binding)[:4, 0].tolist()]
