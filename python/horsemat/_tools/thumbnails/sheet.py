"""The contact sheets of a batch."""

from __future__ import annotations

import hashlib
from pathlib import Path

from horsemat._base.errors import InputError
from horsemat._base.signature import read_signature, require_replaceable, write_signed
from horsemat._model.image import Image, encode_image
from horsemat._render.contact_sheet import contact_sheet
from horsemat._report.catalog import diagnostic

from .batch import BatchRenderer, BatchResult

_PER_SHEET = 120
_MAX_TILE = 256


def _tile(path: Path) -> Image:
    import PIL.Image

    with PIL.Image.open(path) as file:
        tile = file.convert("RGBA")
    tile.thumbnail((_MAX_TILE, _MAX_TILE))
    return Image(tile)


def write_sheets(batch: BatchRenderer, names: list[str]) -> BatchResult:
    """Write sheets of the thumbnails that have these names in the output folder."""
    result = BatchResult()
    folder = Path(batch.folder)
    for number, start in enumerate(range(0, len(names), _PER_SHEET), 1):
        own = names[start : start + _PER_SHEET]
        name = "contact-sheet.png" if number == 1 else f"contact-sheet-{number}.png"
        signatures = ascii([(each, read_signature(str(folder / each))) for each in own])
        digest = hashlib.blake2b(signatures.encode(), digest_size=8).hexdigest()
        try:
            if name in names:
                raise InputError("a material's thumbnail has this name")
            if not batch.redraws and read_signature(str(folder / name)) == digest:
                result.up_to_date.append(name)
                continue
            if not batch.force:
                require_replaceable(folder / name)
            tiles = [(each.rpartition(".")[0].split("/")[::-1][:2], _tile(folder / each)) for each in own]
            write_signed(folder / name, encode_image(contact_sheet(tiles), ".png"), digest)
            result.written.append(name)
        except (InputError, OSError) as error:
            result.diagnostics.append(diagnostic("write-failed", folder / name, str(error)))
    return result
