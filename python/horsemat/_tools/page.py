"""Writing self-contained HTML pages. Each has a generator tag, so that horsemat can recognise its own pages."""

from __future__ import annotations

import base64
import hashlib
import html
import os
from collections.abc import Container
from pathlib import Path

from horsemat._base.errors import InputError
from horsemat._base.files import write_atomically
from horsemat._base.text import printable

PAGE_SUFFIXES = (".html", ".htm")

_SIGNATURE = (
    b'<!doctype html>\n<html lang="en">\n<meta charset="utf-8">\n<meta name="generator" content="horsemat">\n'
)

_HEAD = """<meta name="viewport" content="width=device-width, initial-scale=1">
<style>
:root { color-scheme: light dark; font: 15px/1.45 system-ui, sans-serif }
body { max-width: 1150px; margin: 24px auto; padding: 0 16px }
</style>
"""


def _has_signature(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(len(_SIGNATURE)) == _SIGNATURE


def require_our_page(path: Path, force: bool, sources: Container[str] = ()) -> None:
    """Raise InputError if `path` holds a file that horsemat did not write, unless `force` is set.

    Even with `force`, a page may not replace one of `sources` (real paths), or follow a link to a file that is not
    HTML.
    """
    real = os.path.realpath(path)
    if os.path.isfile(real) and (real in sources or not real.lower().endswith(PAGE_SUFFIXES)):  # noqa: PTH113 (never raises)
        what = "is one of the sources" if real in sources else "is a link to a file that is not a page"
        raise InputError(f"{path} {what}, and is never overwritten; choose another output")
    try:
        if not force and path.exists() and not (path.is_file() and _has_signature(path)):
            raise InputError(f"{path} exists, and horsemat did not write it; use --force to overwrite it")
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None


def save_page(path: Path, title: str, body: str, *, force: bool, script: str = "") -> None:
    """Write a page. Its Content-Security-Policy blocks network access, and every script except `script`."""
    require_our_page(path, force)
    policy = "default-src 'none'; img-src data: 'self' file:; style-src 'unsafe-inline'"
    if script:
        policy += (
            f"; script-src 'sha256-{base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()}'"
        )
        body += f"\n<script>{script}</script>"
    title = html.escape(printable(title))
    head = f'<meta http-equiv="Content-Security-Policy" content="{policy}">\n{_HEAD}<title>{title}</title>'
    write_atomically(path, _SIGNATURE + f"{head}\n<h1>{title}</h1>\n{body}\n</html>\n".encode())
