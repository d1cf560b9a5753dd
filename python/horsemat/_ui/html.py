"""The HTML that Jupyter displays for materials, libraries and shaders."""

from __future__ import annotations

import base64
import math
from collections.abc import Iterable
from dataclasses import dataclass

from horsemat._base.errors import DeviceError, InputError, UsageError
from horsemat._base.text import escape_html, plural
from horsemat._model.image import encode_image
from horsemat._model.material import Material, resolve_material
from horsemat._model.shader import Shader
from horsemat._model.shader_info import Parameter
from horsemat._render.renderer import render
from horsemat._sources.library import Library, peek_material
from horsemat._tools.value_text import format_value, value_rows

_PER_PAGE = 36
_TILE_SIZE = 128
_ROW_STYLE = "display:flex;flex-wrap:wrap;gap:12px;align-items:flex-start"


def _table(rows: Iterable[Iterable[str]], head: Iterable[str] = ()) -> str:
    def line(cells: Iterable[str], tag: str) -> str:
        return "".join(f'<{tag} style="text-align:left">{escape_html(cell)}</{tag}>' for cell in cells)

    body = "".join(f"<tr>{line(row, 'td')}</tr>" for row in rows)
    return f'<table style="margin-left:0"><thead><tr>{line(head, "th")}</tr></thead><tbody>{body}</tbody></table>'


def _notice(text: str, size: int) -> str:
    return f'<div style="width:{size}px;min-height:{size}px;display:grid;place-items:center">{escape_html(text)}</div>'


def _thumbnail(material: Material, size: int) -> str:
    try:
        data = base64.b64encode(encode_image(render(material, size=size), ".webp")).decode()
    except DeviceError:
        return _notice("no device", size)
    except InputError as error:
        return _notice(str(error).partition("\n")[0], size)
    return f'<img alt="" width="{size}" height="{size}" src="data:image/webp;base64,{data}">'


def material_png(material: Material) -> bytes | None:
    """Render a material as a PNG for Jupyter. With no device, return None so that Jupyter shows text."""
    try:
        return encode_image(render(material), ".png")
    except DeviceError:
        return None


def material_html(material: Material) -> str:
    resolved = resolve_material(material)
    title = f"<b>{escape_html(resolved.name)}</b> · {escape_html(resolved.shader.name)}"
    table = _table(value_rows(resolved))
    return f'<div style="{_ROW_STYLE}">{_thumbnail(material, 256)}<div>{title}{table}</div></div>'


def _format_range(minimum: float | None, maximum: float | None) -> str:
    if minimum is None:
        return "" if maximum is None else f"to {format_value(maximum)}"
    return (
        f"from {format_value(minimum)}"
        if maximum is None
        else f"{format_value(minimum)} to {format_value(maximum)}"
    )


def _property_row(each: Parameter) -> tuple[str, ...]:
    kind = f"{each.type}, or a texture" if each.takes_texture and not each.is_texture else each.type
    return each.name, kind, format_value(each.default), _format_range(*each.range), each.help or ""


def shader_html(shader: Shader) -> str:
    head = "Parameter", "Type", "Default", "Range", "Meaning"
    return f"<b>{escape_html(shader.name)}</b>{_table(map(_property_row, shader.parameters.values()), head)}"


def _page_count(library: Library) -> int:
    return max(math.ceil(len(library) / _PER_PAGE), 1)


def _tile(library: Library, key: str) -> str:
    try:
        image = _thumbnail(peek_material(library, key), _TILE_SIZE)
    except InputError:
        image = _notice("has errors", _TILE_SIZE)
    style = f"width:{_TILE_SIZE}px;text-align:center;font-size:12px;overflow-wrap:anywhere"
    return f'<div style="{style}">{image}<div>{escape_html(key)}</div></div>'


def page_html(library: Library, number: int) -> str:
    """Return one page of a library as a grid of thumbnails. Pages are numbered from 1."""
    keys = list(library)[(number - 1) * _PER_PAGE :][:_PER_PAGE]
    footer = plural(len(library), "material")
    if _page_count(library) > 1:
        footer += f". This is <code>.page({number})</code> of {_page_count(library)}."
    return f'<div style="{_ROW_STYLE}">{"".join(_tile(library, key) for key in keys)}</div><p>{footer}</p>'


@dataclass(frozen=True, repr=False)
class LibraryPage:
    """One page of a library, which Jupyter displays as a grid of thumbnails."""

    library: Library
    number: int

    def __post_init__(self) -> None:
        count = _page_count(self.library)
        if not isinstance(self.number, int) or not 1 <= self.number <= count:
            raise UsageError(f"this library has pages 1 to {count}, not {self.number!r}")

    def _repr_html_(self) -> str:
        return page_html(self.library, self.number)

    def __repr__(self) -> str:
        return f"<Page {self.number} of {self.library!r}>"
