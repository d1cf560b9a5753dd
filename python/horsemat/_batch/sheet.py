"""Contact sheets."""

from __future__ import annotations

import math
from collections.abc import Mapping

from .._image import Image

_PAPER, _INK = (36, 37, 41), (214, 216, 222)


def contact_sheet(pictures: Mapping[str, Image], columns: int | None = None) -> Image:
    """A grid of pictures that are all one size, each over its label."""
    import PIL.Image
    import PIL.ImageDraw
    import PIL.ImageFont

    tiles = {
        label: PIL.Image.frombytes("RGBA", each.size, bytes(each._data)) for label, each in pictures.items()
    }
    width, height = next(iter(tiles.values())).size
    text_size = max(width // 14, 10)
    margin, pitch = text_size, height + 2 * text_size
    columns = columns or min(math.ceil(math.sqrt(1.2 * len(tiles))), len(tiles))
    rows = math.ceil(len(tiles) / columns)
    sheet = PIL.Image.new("RGB", (columns * width + 2 * margin, rows * pitch + 2 * margin), _PAPER)
    pen, font = PIL.ImageDraw.Draw(sheet), PIL.ImageFont.load_default(text_size)
    for index, (label, tile) in enumerate(tiles.items()):
        x, y = margin + index % columns * width, margin + index // columns * pitch
        sheet.paste(tile, (x, y), tile)
        pen.text((x + width / 2, y + height + text_size / 2), label, _INK, font, anchor="mm")
    return Image(sheet)
