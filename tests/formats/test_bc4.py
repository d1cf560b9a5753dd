"""Our BC4 and BC5 encoder, as Pillow decodes it."""

import numpy as np
import PIL.Image

from horsemat._formats.gpu_containers import ENCODINGS


def round_trip(rgba):
    blocks = ENCODINGS["bc5"].encode(rgba.astype(np.uint8))
    return np.asarray(PIL.Image.frombytes("RGB", rgba.shape[1::-1], blocks, "bcn", (5, "BC5")), int)[..., :2]


def test_blocks_that_span_eight_values_are_exact():
    random = np.random.default_rng(0)
    lows = random.integers(-7, 256, (20, 16, 4)).repeat(4, 0).repeat(4, 1)
    rgba = (lows + random.integers(0, 8, lows.shape)).clip(0, 255)
    assert np.array_equal(round_trip(rgba), rgba[..., :2])


def test_wide_blocks_beat_plain_rounding_and_are_unbiased():
    rgba = np.random.default_rng(0).integers(100, 171, (68, 64, 4))
    error = round_trip(rgba) - rgba[..., :2]
    assert np.sqrt(np.mean(error**2)) < 10 / np.sqrt(12)  # that of rounding to steps of 70 / 7
    assert abs(error.mean() + 3 / 7) < 0.15  # Pillow drops the fractions, which are sevenths
