"""Contact sheets."""

from __future__ import annotations

import hashlib
import math
from collections.abc import Iterable, Sequence
from pathlib import Path

from .._codes import diagnostic
from .._errors import InputError
from .._image import Image
from .._report import printable
from .._signature import recorded, require_replaceable, write_signed
from .job import Drawn, Studio

_ON_A_SHEET, _LARGEST_TILE = 120, 256
_PAPER, _INK = (36, 37, 41), (214, 216, 222)


def contact_sheet(pictures: Iterable[tuple[Sequence[str], Image]], columns: int | None = None) -> Image:
    """A grid of pictures of RGBA bytes, each over the lines of its label."""
    import PIL.Image
    import PIL.ImageDraw
    import PIL.ImageFont

    tiles = [(lines, PIL.Image.frombytes("RGBA", each.size, bytes(each._data))) for lines, each in pictures]
    width, height = map(max, zip(*(tile.size for _, tile in tiles), strict=True))
    text_size = max(width // 14, 11)
    margin, leading = text_size, text_size * 5 // 4
    pitch = height + text_size + leading * max(len(lines) for lines, _ in tiles)
    columns = columns or min(math.ceil(math.sqrt(1.2 * len(tiles))), len(tiles))
    rows = math.ceil(len(tiles) / columns)
    sheet = PIL.Image.new("RGB", (columns * width + 2 * margin, rows * pitch + 2 * margin), _PAPER)
    pen, font = PIL.ImageDraw.Draw(sheet), PIL.ImageFont.load_default(text_size)
    for index, (lines, tile) in enumerate(tiles):
        x, y = margin + index % columns * width, margin + index // columns * pitch
        sheet.paste(tile, (x + (width - tile.width) // 2, y + (height - tile.height) // 2), tile)
        for row, line in enumerate(map(printable, lines)):
            while len(line) > 4 and pen.textlength(line, font) > width - 4:  # the end of a path tells most
                line = "…" + line[2:]
            pen.text((x + width / 2, y + height + leading * (row + 0.5)), line, _INK, font, anchor="mm")
    return Image(sheet)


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
            tiles = [([each.rpartition(".")[0]], _tile(folder / each)) for each in own]
            write_signed(folder / name, contact_sheet(tiles)._encode(".png"), digest)
            drawn.written.append(name)
        except (InputError, OSError) as error:
            drawn.diagnostics.append(diagnostic("write-failed", folder / name, str(error)))
    return drawn
