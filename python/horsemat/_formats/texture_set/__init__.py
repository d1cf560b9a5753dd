"""Texture sets: groups of images whose names alone say how they make a material."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

from .names import TextureSet

if TYPE_CHECKING:
    from horsemat._formats.import_context import ImportContext, PendingMaterial


@dataclass(frozen=True)
class TextureSetReader:
    texture_set: TextureSet

    def read_materials(self, context: ImportContext) -> Iterator[PendingMaterial]:
        from .read import read

        return read(context, self.texture_set)
