"""Contact sheets: grids of labelled images."""

from __future__ import annotations

import contextlib
import math
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from horsemat._base.text import printable
from horsemat._model.image import Image, to_pillow

if TYPE_CHECKING:
    from PIL.ImageDraw import ImageDraw

_BACKGROUND, _TEXT_COLOR = (36, 37, 41), (214, 216, 222)
_MAX_LABEL_LENGTH = 100  # more than a tile can show, since the text grows with the tile
_UNICODE_FONTS = ("DejaVuSans.ttf", "NotoSans-Regular.ttf", "arial.ttf", "Arial.ttf")


class Badge(NamedTuple):
    """A word in the corner of a tile. Its background colour also frames the tile."""

    text: str
    color: tuple[int, int, int]


def _draw_badge(pen: ImageDraw, badge: Badge, box: tuple[int, int, int, int], text_size: int) -> None:
    import PIL.ImageFont

    left, top, right, bottom = box
    pen.rectangle(box, outline=badge.color, width=max(text_size // 8, 1))
    font, padding = PIL.ImageFont.load_default(text_size), text_size // 3
    end = left + pen.textlength(badge.text, font) + 2 * padding
    if end <= right and top + text_size + padding <= bottom:  # a tiny tile has only the frame
        pen.rectangle((left, top, end, top + text_size + padding), badge.color)
        pen.text(
            (left + padding, top + (text_size + padding) / 2), badge.text, _BACKGROUND, font, anchor="lm"
        )


def _label_font(size: int, text: str) -> Any:
    """Choose a font. Pillow's own looks the same everywhere, but has few glyphs beyond ASCII."""
    import PIL.ImageFont

    for name in () if text.isascii() else _UNICODE_FONTS:
        with contextlib.suppress(OSError):
            return PIL.ImageFont.truetype(name, size * 9 // 10)
    return PIL.ImageFont.load_default(size)


def _shorten(pen: ImageDraw, line: str, font: Any, width: int) -> str:
    """Fit a line into `width` pixels by replacing its start with an ellipsis. The end of a path tells the most."""
    if len(line) > _MAX_LABEL_LENGTH:
        line = "…" + line[-_MAX_LABEL_LENGTH:]
    while len(line) > 4 and pen.textlength(line, font) > width:
        line = "…" + line[2:]
    return line


def contact_sheet(
    images: Iterable[tuple[Sequence[str], Image]],
    columns: int | None = None,
    badges: Sequence[Badge | None] = (),
) -> Image:
    """Lay out RGBA images in a grid, each above its lines of text. `badges` are in the same order as the images."""
    import PIL.Image
    import PIL.ImageDraw

    tiles = [(lines, to_pillow(each)) for lines, each in images]
    width, height = map(max, zip(*(tile.size for _, tile in tiles), strict=True))
    text_size = max(width // 14, 11)
    margin = text_size
    leading = text_size * 5 // 4
    pitch = height + text_size + leading * max(len(lines) for lines, _ in tiles)
    columns = columns or min(math.ceil(math.sqrt(1.2 * len(tiles))), len(tiles))
    rows = math.ceil(len(tiles) / columns)
    sheet = PIL.Image.new("RGB", (columns * width + 2 * margin, rows * pitch + 2 * margin), _BACKGROUND)
    pen = PIL.ImageDraw.Draw(sheet)
    font = _label_font(text_size, "".join(line for lines, _ in tiles for line in lines))
    for index, (lines, tile) in enumerate(tiles):
        x, y = margin + index % columns * width, margin + index // columns * pitch
        sheet.paste(tile, (x + (width - tile.width) // 2, y + (height - tile.height) // 2), tile)
        if index < len(badges) and (badge := badges[index]):
            inset = min(width, height) // 48
            _draw_badge(
                pen, badge, (x + inset, y + inset, x + width - 1 - inset, y + height - 1 - inset), text_size
            )
        for row, line in enumerate(lines):
            center = x + width / 2, y + height + leading * (row + 0.5)
            pen.text(center, _shorten(pen, printable(line), font, width - 4), _TEXT_COLOR, font, anchor="mm")
    return Image(sheet)
