"""Formatting a diff as HTML."""

from __future__ import annotations

from base64 import b64encode
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from horsemat._base.diagnostic import Diagnostic
from horsemat._base.text import escape_html

_STYLE = """<style>
.hm-diff article { display: flex; flex-wrap: wrap; gap: 8px 20px; padding: 16px 0; border-top: 1px solid #8884 }
.hm-diff .images { display: flex; gap: 8px; flex: 0 1 640px }
.hm-diff figure { flex: 0 1 208px; margin: 0; text-align: center; font-size: 85% }
.hm-diff img { width: 100%; border-radius: 6px;
  background: repeating-conic-gradient(#8883 0 25%, #8881 0 50%) 0 0 / 26px 26px }
.hm-diff .text { flex: 1 1 280px; min-width: 0; overflow-wrap: anywhere }
.hm-diff h2 { margin: 0; font-size: 115% }
.hm-diff p { margin: 4px 0 10px }
.hm-diff ul { margin: 0; padding-left: 18px }
.hm-diff .past { color: #d1383d; font-weight: 600 }
.hm-diff pre { white-space: pre-wrap }
</style>"""


def _figure(label: str, webp: bytes | None) -> str:
    if webp is None:
        return "<figure></figure>"
    source = f"data:image/webp;base64,{b64encode(webp).decode()}"
    return f'<figure><img alt="{label}" src="{source}"><figcaption>{label}</figcaption></figure>'


class Article(NamedTuple):
    """The page's section for one change."""

    title: str
    status: str
    is_failure: bool
    details: list[str]
    images: Mapping[str, bytes]


def _article(article: Article) -> str:
    figures = "".join(
        _figure(label, article.images.get(label)) for label in ("Before", "After", "Difference")
    )
    details = "".join(f"<li>{escape_html(each)}</li>" for each in article.details)
    style = ' class="past"' if article.is_failure else ""
    text = (
        f"<h2>{escape_html(article.title)}</h2><p{style}>{escape_html(article.status)}</p><ul>{details}</ul>"
    )
    images = f'<div class="images">{figures}</div>' if article.images else ""
    return f'<article>{images}<div class="text">{text}</div></article>\n'


def diff_html(summary: str, errors: Iterable[Diagnostic], articles: Sequence[Article]) -> str:
    head = f"{summary}."
    if any("Difference" in each.images for each in articles):
        head += " Visibility is the RMS of CIELAB &Delta;E: 2 is just noticeable, and shows as violet."
    lines = "\n".join(escape_html(line) for each in errors for line in str(each).splitlines())
    block = f"<pre>{lines}</pre>" if lines else ""
    return f'{_STYLE}<div class="hm-diff"><p>{head}</p>{block}\n{"".join(map(_article, articles))}</div>'
