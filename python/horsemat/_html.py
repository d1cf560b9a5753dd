"""How materials, libraries and shaders show in Jupyter."""

from __future__ import annotations

import base64
import math
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ._document import from_entry
from ._errors import DeviceError, InputError
from ._image import Image
from ._page import escaped
from ._renderer import render
from ._report import plural
from ._texture import Texture

if TYPE_CHECKING:
    from ._library import Library
    from ._material import Material
    from ._shader import Parameter, Shader

ON_A_PAGE, _TILE = 36, 128
_ROW = "display:flex;flex-wrap:wrap;gap:12px;align-items:flex-start"


def as_text(value: Any) -> str:
    """A parameter's value, in short."""
    value = value.tolist() if hasattr(value, "tolist") else value
    if isinstance(value, Texture):
        options = (f", {key} {as_text(each)}" for key, each in value._options().items())
        return as_text(value.source) + "".join(options)
    if isinstance(value, list | tuple):
        return f"({', '.join(map(as_text, value))})"
    if isinstance(value, dict):
        return " ".join(f"{key} {as_text(each)}" for key, each in value.items())
    if isinstance(value, Image):
        return f"{value.width} x {value.height} pixels"
    return (
        value.name if isinstance(value, Path) else f"{value:.4g}" if isinstance(value, float) else str(value)
    )


def given_values(material: Material) -> list[tuple[str, str]]:
    """What the material and its parents set, as names and text."""
    resolved = material._resolved()
    rows = [(name, as_text(from_entry(entry))) for name, entry in resolved["parameters"].items()]
    rows += [("keywords", " ".join(resolved["keywords"]))] * bool(resolved["keywords"])
    return rows + [(name, as_text(value)) for name, value in resolved["states"].items()]


def _table(rows: Iterable[Iterable[str]], head: Iterable[str] = ()) -> str:
    def line(cells: Iterable[str], tag: str) -> str:
        return "".join(f'<{tag} style="text-align:left">{escaped(cell)}</{tag}>' for cell in cells)

    body = "".join(f"<tr>{line(row, 'td')}</tr>" for row in rows)
    return f'<table style="margin-left:0"><thead><tr>{line(head, "th")}</tr></thead><tbody>{body}</tbody></table>'


def _notice(words: str, size: int) -> str:
    return f'<div style="width:{size}px;min-height:{size}px;display:grid;place-items:center">{escaped(words)}</div>'


def _thumbnail(material: Material, size: int) -> str:
    try:
        data = base64.b64encode(render(material, size=size)._encode(".webp")).decode()
    except DeviceError:
        return _notice("no device", size)
    except InputError as error:
        return _notice(str(error).partition("\n")[0], size)
    return f'<img alt="" width="{size}" height="{size}" src="data:image/webp;base64,{data}">'


def of_material(material: Material) -> str:
    title = f"<b>{escaped(material.name)}</b> · {escaped(Path(material.shader).stem)}"
    return f'<div style="{_ROW}">{_thumbnail(material, 256)}<div>{title}{_table(given_values(material))}</div></div>'


def _property_row(each: Parameter) -> tuple[str, ...]:
    least, most = map(as_text, each.range)
    bounds = {(True, True): f"{least} to {most}", (True, False): f"from {least}", (False, True): f"to {most}"}
    return (
        each.name,
        each.type + ", or a texture" * bool(each.takes_texture and each.size),
        as_text(each.default),
        bounds.get((each.range[0] is not None, each.range[1] is not None), ""),
        each.help or "",
    )


def of_shader(shader: Shader) -> str:
    head = "Parameter", "Type", "Default", "Range", "Meaning"
    return f"<b>{escaped(shader.name)}</b>{_table(map(_property_row, shader.parameters.values()), head)}"


def page_count(library: Library) -> int:
    return max(math.ceil(len(library) / ON_A_PAGE), 1)


@dataclass(frozen=True, repr=False)
class Page:
    """A part of a library, as a grid."""

    library: Library
    number: int

    def _tile(self, key: str) -> str:
        try:
            picture = _thumbnail(self.library._load(key), _TILE)
        except InputError:
            picture = _notice("has errors", _TILE)
        style = f"width:{_TILE}px;text-align:center;font-size:12px;overflow-wrap:anywhere"
        return f'<div style="{style}">{picture}<div>{escaped(key)}</div></div>'

    def _repr_html_(self) -> str:
        keys = list(self.library)[(self.number - 1) * ON_A_PAGE :][:ON_A_PAGE]
        closing = plural(len(self.library), "material")
        if page_count(self.library) > 1:
            closing += f". This is <code>.page({self.number})</code> of {page_count(self.library)}."
        return f'<div style="{_ROW}">{"".join(map(self._tile, keys))}</div><p>{closing}</p>'

    def __repr__(self) -> str:
        return f"<Page {self.number} of {self.library!r}>"
