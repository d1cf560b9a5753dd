"""A comparison as HTML."""

from __future__ import annotations

from base64 import b64encode

from .._page import escaped
from .result import Change, Diff

_STYLE = """<style>
.hm-diff article { display: flex; flex-wrap: wrap; gap: 8px 20px; padding: 16px 0; border-top: 1px solid #8884 }
.hm-diff .pictures { display: flex; gap: 8px; flex: 0 1 640px }
.hm-diff figure { flex: 0 1 208px; margin: 0; text-align: center; font-size: 85% }
.hm-diff img { width: 100%; border-radius: 6px;
  background: repeating-conic-gradient(#8883 0 25%, #8881 0 50%) 0 0 / 26px 26px }
.hm-diff .words { flex: 1 1 280px; min-width: 0; overflow-wrap: anywhere }
.hm-diff h2 { margin: 0; font-size: 115% }
.hm-diff p { margin: 4px 0 10px }
.hm-diff ul { margin: 0; padding-left: 18px }
.hm-diff .past { color: #d1383d; font-weight: 600 }
.hm-diff pre { white-space: pre-wrap }
</style>"""


def _figure(label: str, picture: bytes | None) -> str:
    if picture is None:
        return "<figure></figure>"
    source = f"data:image/webp;base64,{b64encode(picture).decode()}"
    return f'<figure><img alt="{label}" src="{source}"><figcaption>{label}</figcaption></figure>'


def _article(change: Change, fails: bool) -> str:
    figures = "".join(
        _figure(label, change._pictures.get(label)) for label in ("Before", "After", "Difference")
    )
    details = "".join(f"<li>{escaped(str(each))}</li>" for each in change.details)
    style = ' class="past"' if fails or change.kind == "broken" else ""
    words = f"<h2>{escaped(change.key)}</h2><p{style}>{escaped(change._verdict)}</p><ul>{details}</ul>"
    pictures = f'<div class="pictures">{figures}</div>' if change._pictures else ""
    return f'<article>{pictures}<div class="words">{words}</div></article>\n'


def body(diff: Diff) -> str:
    scale = " Visibility is the RMS of CIELAB &Delta;E: 2 is just noticeable, and is violet in a difference."
    is_measured = any(each.visibility is not None for each in diff.changes)
    errors = "\n".join(escaped(line) for each in diff.diagnostics for line in str(each).splitlines())
    articles = "".join(_article(each, diff._fails(each)) for each in diff.changes)
    summary = f"<p>{diff._summary()}.{scale * is_measured}</p>" + (f"<pre>{errors}</pre>" if errors else "")
    return f'{_STYLE}<div class="hm-diff">{summary}\n{articles}</div>'
