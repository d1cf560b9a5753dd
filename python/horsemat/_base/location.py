"""Positions in files, and finding the line and column that a JSON Pointer refers to."""

from __future__ import annotations

import bisect
import functools
import json
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple, TypedDict

from .files import StrPath

_MAX_LINE = 240
_PUNCTUATION = re.compile("[\\s,:\ufeff]*")
_LINE_END = re.compile(r"\r\n?|\n")
_INDENT = re.compile(r"[ \t]*")
_decode = json.JSONDecoder().raw_decode


class Place(TypedDict, total=False):
    """A position in a file, given as fields of a Diagnostic."""

    line: int | None
    column: int | None
    pointer: str
    source_line: str | None


class Location(NamedTuple):
    """A file, and a position in it."""

    file: str
    place: Place


def pointer_of(steps: Iterable[str | int]) -> str:
    """Join keys and indices into a JSON Pointer."""
    return "".join("/" + str(step).replace("~", "~0").replace("/", "~1") for step in steps)


def _skip_punctuation(text: str, at: int) -> int:
    return _PUNCTUATION.match(text, at).end()  # type: ignore[union-attr]


class _Member(NamedTuple):
    key: str
    key_offset: int
    offset: int


def _members(text: str, start: int) -> Iterator[_Member]:
    """Yield the members of the object or array that begins at `start`. Any other value has no members."""
    if text[start] not in "{[":
        return
    at, index = _skip_punctuation(text, start + 1), 0
    while text[at] not in "]}":
        key, key_offset = str(index), at
        if text[start] == "{":
            key, at = _decode(text, at)
            at = _skip_punctuation(text, at)
        yield _Member(key, key_offset, at)
        at = _skip_punctuation(text, _decode(text, at)[1])
        index += 1


def _find_member(text: str, start: int, step: str) -> int | None:
    return next((each.offset for each in _members(text, start) if each.key == step), None)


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
    offset = find_value(text, pointer)
    return {"pointer": pointer} if offset is None else {**place_of_offset(text, offset), "pointer": pointer}


def _place(text: str, offset: int, line_number: int, line_start: int) -> Place:
    line = _LINE_END.split(text[line_start : line_start + _MAX_LINE + 1], maxsplit=1)[0]
    return {
        "line": line_number,
        "column": offset - line_start + 1,
        "source_line": line if len(line) <= _MAX_LINE else None,
    }


def place_of_offset(text: str, offset: int) -> Place:
    """Find the line and column of one offset, in text whose lines end with line feeds. For many, use `Lines`."""
    return _place(text, offset, text.count("\n", 0, offset) + 1, text.rfind("\n", 0, offset) + 1)


class Lines:
    """Converts offsets in one text to lines and columns."""

    def __init__(self, text: str) -> None:
        self.text = text

    @functools.cached_property
    def _starts(self) -> list[int]:
        return [0, *(found.end() for found in _LINE_END.finditer(self.text))]

    def place(self, offset: int) -> Place:
        number = bisect.bisect_right(self._starts, offset)
        return _place(self.text, offset, number, self._starts[number - 1])

    def place_of_line(self, number: int) -> Place:
        """Return the position of a line's first word."""
        return self.place(_INDENT.match(self.text, self._starts[number - 1]).end())  # type: ignore[union-attr]


class JsonPlaces:
    """Finds the positions of many values in one valid JSON document, scanning each object or array only once."""

    def __init__(self, text: str) -> None:
        self._lines = Lines(text)
        start = _skip_punctuation(text, 0)
        self._found = {"": _Member("", start, start)}
        self._repeats: dict[str, list[_Member]] = {}

    def _scan(self, pointer: str) -> list[_Member]:
        """Index a value's members, and return those that repeat a key."""
        if pointer not in self._repeats:
            self._repeats[pointer] = []
            outer = self._find(pointer)
            for member in _members(self._lines.text, outer.offset) if outer else ():
                inner = pointer + pointer_of([member.key])
                if inner in self._found:
                    self._repeats[pointer].append(member)
                self._found[inner] = member
        return self._repeats[pointer]

    def _find(self, pointer: str) -> _Member | None:
        if pointer not in self._found:
            self._scan(pointer.rpartition("/")[0])
        return self._found.get(pointer)

    def place(self, pointer: str, *, of_key: bool = False) -> Place:
        """Find the position of a value, or of its key. A missing value gets the position of the enclosing object."""
        outer = pointer
        while not (member := self._find(outer)):
            outer = outer.rpartition("/")[0]
        return {**self._lines.place(member.key_offset if of_key else member.offset), "pointer": pointer}

    def repeated_keys(self, pointer: str) -> list[str]:
        """List the keys that an object gives more than once."""
        return [each.key for each in self._scan(pointer)]
