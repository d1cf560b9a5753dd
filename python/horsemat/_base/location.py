"""Places in files, and finding the place that a JSON Pointer leads to."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple, TypedDict

from .files import StrPath

_MAX_LINE = 240
_PUNCTUATION = re.compile("[\\s,:\ufeff]*")
_decode = json.JSONDecoder().raw_decode


class Place(TypedDict, total=False):
    """Where in a file something is, as the fields of a Diagnostic."""

    line: int | None
    column: int | None
    pointer: str
    source_line: str | None


class Location(NamedTuple):
    """A file, and a place in it."""

    file: str
    place: Place


def pointer_of(steps: Iterable[str | int]) -> str:
    """Join keys and indices into a JSON Pointer."""
    return "".join("/" + str(step).replace("~", "~0").replace("/", "~1") for step in steps)


def _skip_punctuation(text: str, at: int) -> int:
    return _PUNCTUATION.match(text, at).end()  # type: ignore[union-attr]


def _find_member(text: str, start: int, step: str) -> int | None:
    """Return the offset of one member of the object or array that begins at `start`."""
    if text[start] not in "{[":
        return None
    at, index = _skip_punctuation(text, start + 1), 0
    while text[at] not in "]}":
        key = str(index)
        if text[start] == "{":
            key, at = _decode(text, at)
            at = _skip_punctuation(text, at)
        if key == step:
            return at
        at = _skip_punctuation(text, _decode(text, at)[1])
        index += 1
    return None


def find_value(text: str, pointer: str) -> int | None:
    """Return the offset at which a value starts, or None if the document has no such value."""
    at: int | None = _skip_punctuation(text, 0)
    try:
        for step in pointer.split("/")[1:]:
            at = None if at is None else _find_member(text, at, step.replace("~1", "/").replace("~0", "~"))
    except (ValueError, IndexError):  # it is not JSON
        return None
    return at


def place_in_file(path: StrPath, pointer: str) -> Place:
    """Find a value in a JSON file. The result has only "pointer" if the file has no such value."""
    try:
        text = Path(path).read_text("utf-8-sig")
    except (OSError, ValueError):
        text = ""
    return place_in_text(text, pointer)


def place_in_text(text: str, pointer: str) -> Place:
    """Find a value in the text of a JSON document, as `place_in_file` does."""
    if (at := find_value(text, pointer)) is None:
        return {"pointer": pointer}
    start = text.rfind("\n", 0, at) + 1
    line = text[start : start + _MAX_LINE + 1].partition("\n")[0]
    return {
        "pointer": pointer,
        "line": text.count("\n", 0, at) + 1,
        "column": at - start + 1,
        "source_line": line if len(line) <= _MAX_LINE else None,
    }
