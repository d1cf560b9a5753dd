"""A BC4 and BC5 encoder. etcpak's is not used because it rounds down, which tilts every normal in a normal map."""

from __future__ import annotations

import numpy as np

from horsemat._model.image_stats import Array

_STEPS = 7  # between a block's two endpoints
# Index 0 is the high endpoint and index 1 the low one. Indices 2 to 7 run from high to low.
_INDEX_OF_STEP = np.array([1, 7, 6, 5, 4, 3, 2, 0], np.uint64)
_INDEX_SHIFTS = np.arange(16, 64, 3, dtype=np.uint64)
_BAND_ROWS = 16  # so that memory does not grow with the image


def _quantize(blocks: Array, low: Array, high: Array) -> tuple[Array, Array]:
    """Return each texel's nearest step, and each block's squared error."""
    step = np.maximum(high - low, 1e-6) / _STEPS
    steps = np.rint((blocks - low) / step).clip(0, _STEPS)
    return steps, np.square(low + steps * step - blocks).sum(1, keepdims=True)


def _fit_endpoints(blocks: Array, steps: Array) -> tuple[Array, Array]:
    """Fit the endpoints to the texels' chosen steps by least squares."""
    mean_step = steps.mean(1, keepdims=True)
    centred = steps - mean_step
    slope = (centred * blocks).sum(1, keepdims=True) / np.maximum(
        np.square(centred).sum(1, keepdims=True), 1e-6
    )
    low = blocks.mean(1, keepdims=True) - slope * mean_step
    return np.rint(low).clip(0, 255), np.rint(low + slope * _STEPS).clip(0, 255)


def _encode_blocks(blocks: Array) -> Array:
    """Encode rows of 16 values as one 64-bit word each."""
    low, high = blocks.min(1, keepdims=True), blocks.max(1, keepdims=True)
    is_narrow = high - low < _STEPS  # steps of exactly 1 then represent every value
    low = np.where(is_narrow, np.minimum(low, 255 - _STEPS), low)
    high = np.where(is_narrow, low + _STEPS, high)
    steps, error = _quantize(blocks, low, high)
    new_low, new_high = _fit_endpoints(blocks, steps)
    new_steps, new_error = _quantize(blocks, new_low, new_high)
    is_better = (new_error < error) & (new_high > new_low)
    endpoints = np.where(is_better, new_high + 256 * new_low, high + 256 * low)
    indices = _INDEX_OF_STEP[np.where(is_better, new_steps, steps).astype(np.intp)]
    return np.asarray(endpoints[:, 0].astype(np.uint64) + (indices << _INDEX_SHIFTS).sum(1), "<u8")


def encode_channels(texels: Array) -> bytes:
    """Encode H x W x 1 bytes as BC4, or H x W x 2 as BC5. Both sides are multiples of 4."""
    height, width, channels = texels.shape
    bands = []
    for top in range(0, height, _BAND_ROWS):
        band = texels[top : top + _BAND_ROWS].reshape(-1, 4, width // 4, 4, channels)
        blocks = band.transpose(0, 2, 4, 1, 3).reshape(-1, 16).astype(np.float64)
        bands.append(_encode_blocks(blocks).tobytes())
    return b"".join(bands)
