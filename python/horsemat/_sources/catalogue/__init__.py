"""The catalogue: a table of materials, and searches by text, colour and similarity. It needs no device."""

from __future__ import annotations

import math
from collections.abc import Mapping
from numbers import Real

import numpy as np

from horsemat._base.color import Color, linear_rgb
from horsemat._base.errors import InputError, UsageError
from horsemat._model.image_stats import to_lab

from .likeness import DUPLICATE_TOLERANCE, LAB, group_near
from .record import Record, fold_text


def _features_of(record: Record) -> np.ndarray:
    if record.features is None:
        raise InputError(f'nothing can be compared with "{record.key}", which has errors: {record.error}')
    return record.features


def find_materials(
    records: Mapping[str, Record],
    text: str | None = None,
    color: Color | None = None,
    like: Record | None = None,
    limit: int | None = None,
) -> dict[str, float | None]:
    """Find the keys that match every word of `text`, each with its distance from `color` or `like`, nearest first."""
    if text is not None and not isinstance(text, str):
        raise UsageError(f"the text to find must be a string, not {text!r}")
    if limit is not None and (not isinstance(limit, int) or limit < 1):
        raise UsageError(f"the limit must be a whole number from 1, not {limit!r}")
    if color is not None and like is not None:
        raise UsageError("give a colour or a material to compare with, not both")
    words = fold_text(text or "").split()
    found = {key: each for key, each in records.items() if all(word in each.text for word in words)}
    if like is not None:
        part, target = slice(None), _features_of(like)
    elif color is not None:
        rgb = linear_rgb(color)
        if not all(map(math.isfinite, rgb)):
            raise UsageError(f"a colour's numbers must be finite, not {color!r}")
        part, target = LAB, to_lab(np.array(rgb))
    else:
        return dict.fromkeys(list(found)[:limit])
    distances = {
        key: float(np.linalg.norm(each.features[part] - target))
        for key, each in found.items()
        if each.features is not None and each is not like
    }
    return {key: distances[key] for key in sorted(distances, key=distances.__getitem__)[:limit]}


def find_duplicates(records: Mapping[str, Record], tolerance: float | None = None) -> list[list[str]]:
    """Group the keys of near-duplicates. Each lies within `tolerance` of the first in its group."""
    if tolerance is None:
        tolerance = DUPLICATE_TOLERANCE
    if not isinstance(tolerance, Real) or not 0 <= tolerance < math.inf:
        raise UsageError(f"the tolerance must be a number from 0, not {tolerance!r}")
    features = {key: each.features for key, each in records.items() if each.features is not None}
    keys = list(features)
    groups = group_near(np.array(list(features.values())), tolerance) if features else []
    return [[keys[index] for index in group] for group in groups]
