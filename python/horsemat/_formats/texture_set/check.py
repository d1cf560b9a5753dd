"""Checking a texture set, which has no document: a fault is reported at the image that has it."""

from __future__ import annotations

import functools

from horsemat._base.files import tidy_path
from horsemat._formats.checker import Checker

from .grouping import TextureSet


def check(checker: Checker, texture_set: TextureSet) -> None:
    context = checker.context
    used = set(context.used)
    for each in texture_set.maps:
        where = checker.at({}, each.path)
        if image := checker.image(functools.partial(context.image_at, each.path), where):
            checker.use([image], where, each.role, texture_set.name, selects_channel="," in each.role)
            checker.optional[image] = tidy_path(each.path)
    context.used &= used  # so that the maps that the reader does not choose are reported as unused
