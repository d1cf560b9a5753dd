"""Converting between 32-bit floats and the short decimals that files and users write."""

from __future__ import annotations

import math
import struct

_FLOAT32 = struct.Struct("f")
_MAX_FLOAT32 = 3.402823e38


def round_to_float32(number: float) -> float:
    """Round to the digits and the range of a 32-bit float, so that 0.1 is written as 0.1. NaN becomes 0."""
    clamped = 0.0 if math.isnan(number) else min(max(number, -_MAX_FLOAT32), _MAX_FLOAT32)
    return float(f"{round(clamped, 12):.7g}") + 0.0


def from_float32(stored: float) -> float:
    """Return the shortest decimal that is stored as this 32-bit float. A small whole number comes back as an int."""
    if stored.is_integer() and abs(stored) < 1 << 24:
        return int(stored)
    for digits in (6, 7, 8):
        short = float(f"{stored:.{digits}g}")
        if abs(short) <= _MAX_FLOAT32 and _FLOAT32.unpack(_FLOAT32.pack(short))[0] == stored:
            return short
    return float(f"{stored:.9g}")
