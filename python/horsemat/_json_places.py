"""Finding where a JSON Pointer leads in a document's text."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from ._files import StrPath

_LONGEST_LINE = 240
_PUNCTUATION = re.compile("[\\s,:\ufeff]*")
_decode = json.JSONDecoder().raw_decode


def pointer_of(steps: Iterable[str | int]) -> str:
    return "".join("/" + str(step).replace("~", "~0").replace("/", "~1") for step in steps)


def _skip(text: str, at: int) -> int:
    return _PUNCTUATION.match(text, at).end()  # type: ignore[union-attr]


def _member(text: str, at: int, step: str) -> int | None:
    is_object, index = text[at] == "{", 0
    if text[at] not in "{[":
        return None
    while text[at := _skip(text, at + (index == 0))] not in "]}":
        key, at = _decode(text, at) if is_object else (str(index), at)
        if key == step:
            return _skip(text, at)
        at, index = _decode(text, _skip(text, at))[1], index + 1
    return None


def find(text: str, pointer: str) -> int | None:
    """The offset at which a value starts, or None if the document has no such value."""
    at: int | None = _skip(text, 0)
    try:
        for step in pointer.split("/")[1:]:
            at = None if at is None else _member(text, at, step.replace("~1", "/").replace("~0", "~"))
    except (ValueError, IndexError):  # it is not JSON
        return None
    return at


def place(path: StrPath, pointer: str) -> dict[str, Any]:
    """The fields of a Diagnostic about a value. It has only "pointer" if the file has no such value."""
    try:
        text = Path(path).read_text("utf-8-sig")
    except (OSError, ValueError):
        text = ""
    return place_in(text, pointer)


def place_in(text: str, pointer: str) -> dict[str, Any]:
    if (at := find(text, pointer)) is None:
        return {"pointer": pointer}
    start = text.rfind("\n", 0, at) + 1
    line = text[start : start + _LONGEST_LINE + 1].partition("\n")[0]
    return {
        "pointer": pointer,
        "line": text.count("\n", 0, at) + 1,
        "column": at - start + 1,
        "source_line": line if len(line) <= _LONGEST_LINE else None,
    }
