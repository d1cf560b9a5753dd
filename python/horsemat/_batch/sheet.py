"""The contact sheets of a batch."""

from __future__ import annotations

import hashlib
from pathlib import Path

from .._codes import diagnostic
from .._contact_sheet import contact_sheet
from .._errors import InputError
from .._image import Image
from .._signature import recorded, require_replaceable, write_signed
from .job import Drawn, Studio

_ON_A_SHEET, _LARGEST_TILE = 120, 256


def _tile(path: Path) -> Image:
    import PIL.Image

    with PIL.Image.open(path) as file:
        tile = file.convert("RGBA")
    tile.thumbnail((_LARGEST_TILE, _LARGEST_TILE))
    return Image(tile)


def write_sheets(studio: Studio, names: list[str]) -> Drawn:
    """Of the pictures with these names in the output folder."""
    drawn, folder = Drawn(), Path(studio.folder)
    for number, start in enumerate(range(0, len(names), _ON_A_SHEET), 1):
        own, name = names[start : start + _ON_A_SHEET], f"contact-sheet{f'-{number}' * (number > 1)}.png"
        facts = ascii([(each, recorded(str(folder / each))) for each in own])
        digest = hashlib.blake2b(facts.encode(), digest_size=8).hexdigest()
        try:
            if name in names:
                raise InputError("a material's picture has this name")
            if not studio.redraws and recorded(str(folder / name)) == digest:
                drawn.up_to_date.append(name)
                continue
            if not studio.force:
                require_replaceable(folder / name)
            tiles = [(each.rpartition(".")[0].split("/")[::-1][:2], _tile(folder / each)) for each in own]
            write_signed(folder / name, contact_sheet(tiles)._encode(".png"), digest)
            drawn.written.append(name)
        except (InputError, OSError) as error:
            drawn.diagnostics.append(diagnostic("write-failed", folder / name, str(error)))
    return drawn
