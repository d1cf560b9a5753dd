"""The syntax that .tres, .tscn and .import files share: sections in brackets, each with `key = value` lines.

A scene may hold megabytes of meshes and animations. So values are only delimited, and parsed on demand.
"""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from typing import NamedTuple, TypeAlias

from horsemat._base.location import Lines
from horsemat._formats.import_context import ImportContext

_STRING = r'"[^"\\]*(?:\\.[^"\\]*)*"'
_NUMBER = re.compile(r"[-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][-+]?\d+)?|-?inf|nan", re.ASCII)
_BLANK = re.compile(r"(?:\s+|;[^\r\n]*)*")
_KEY = re.compile(rf'({_STRING}[ \t]*|[^=\r\n"]+)=\s*', re.S)
_DELIMITER = re.compile(rf'{_STRING}|;[^\r\n]*|["()\[\]{{}}\r\n]', re.S)
_TAG = re.compile(r"\[\s*(\w*)")
_ATTRIBUTE = re.compile(rf"\b(\w+)\s*=\s*({_STRING}|[\w.+-]+)|{_STRING}", re.S)
_QUOTED = re.compile(rf"[&^]?({_STRING})", re.S)
_CALL = re.compile(r"(\w+)\s*\((.{0,4096})\)", re.S)
_ESCAPE = re.compile(r"\\(u[0-9a-fA-F]{4}|U(?:0[0-9a-fA-F]|10)[0-9a-fA-F]{4}|.)", re.S)
_ESCAPED = {"b": "\b", "t": "\t", "n": "\n", "f": "\f", "r": "\r"}
_WORDS = {"true": True, "false": False, "null": None}
_CLOSERS = {"(": ")", "[": "]", "{": "}"}
_HINTS = {"<<<<<<<": "resolve the merge conflict", "#": 'in these files, a comment starts with ";"'}
"""The hint for a line that cannot be parsed, by how the line starts."""


class Color(NamedTuple):
    """A colour as Godot stores it, in sRGB."""

    r: float
    g: float
    b: float
    a: float = 1


class Vector3(NamedTuple):
    x: float
    y: float
    z: float


class Reference(NamedTuple):
    """A resource that another section declares."""

    kind: str
    """Either "ExtResource" or "SubResource"."""
    id: str


class Unparsed(NamedTuple):
    """A value of a type that no material property has."""

    text: str


Variant: TypeAlias = bool | float | str | Color | Vector3 | Reference | Unparsed | None


def _unescape(found: re.Match[str]) -> str:
    code = found[1]
    return chr(int(code[1:], 16)) if len(code) > 1 else _ESCAPED.get(code, code)


def _parse_string(text: str) -> str | None:
    if not (found := _QUOTED.fullmatch(text)):
        return None
    # A character may be escaped as a pair of surrogates.
    units = _ESCAPE.sub(_unescape, found[1][1:-1]).encode("utf-16", "surrogatepass")
    return units.decode("utf-16", "replace")


def _parse_call(name: str, arguments: str) -> Variant:
    if name in ("ExtResource", "SubResource"):
        return Reference(name, _parse_string(arguments) or arguments)
    words = [each.strip() for each in arguments.split(",")]
    if all(map(_NUMBER.fullmatch, words)):
        if (name, len(words)) == ("Color", 4):
            return Color(*map(float, words))
        if (name, len(words)) == ("Vector3", 3):
            return Vector3(*map(float, words))
    return Unparsed(f"{name}({arguments})")


def parse_value(text: str) -> Variant:
    if text in _WORDS:
        return _WORDS[text]
    if _NUMBER.fullmatch(text):
        return float(text)
    if (string := _parse_string(text)) is not None:
        return string
    call = _CALL.fullmatch(text)
    return _parse_call(call[1], call[2].strip()) if call else Unparsed(text)


def format_value(value: Variant) -> str:
    """Write a value. A Python int stands for one of Godot's integers."""
    if value is None or isinstance(value, bool):
        return {None: "null", True: "true", False: "false"}[value]
    if isinstance(value, str):
        escaped = re.sub(r'["\\]', r"\\\g<0>", value)
        return '"{}"'.format(re.sub(r"[\0-\x1f]", lambda found: f"\\u{ord(found[0]):04x}", escaped))
    if isinstance(value, Reference):
        return f"{value.kind}({format_value(value.id)})"
    if isinstance(value, Color | Vector3):
        return f"{type(value).__name__}({', '.join(f'{each + 0.0:.7g}' for each in value)})"
    if isinstance(value, Unparsed):
        return value.text
    return str(value) if isinstance(value, int) else repr(float(f"{value:.7g}"))


class Entry(NamedTuple):
    """A property, or an attribute in a section's heading."""

    text: str
    offset: int
    """The offset of the key in the file's text."""

    @property
    def value(self) -> Variant:
        return parse_value(self.text)


@dataclass(eq=False)
class Section:
    tag: str
    offset: int
    attributes: dict[str, Entry] = field(default_factory=dict)
    properties: dict[str, Entry] = field(default_factory=dict)

    def attribute(self, name: str) -> str:
        """Return an attribute as text, which is empty if it is absent."""
        entry = self.attributes.get(name)
        string = _parse_string(entry.text) if entry else ""
        return self.attributes[name].text if string is None else string

    def get(self, key: str) -> Variant:
        return self.properties[key].value if key in self.properties else None


def _end_of_value(lines: Lines, start: int, context: ImportContext) -> int:
    """Return the offset of the first line break or comment that is outside a value's brackets and strings."""
    opened: list[int] = []
    for found in _DELIMITER.finditer(lines.text, start):
        first = lines.text[found.start()]
        if first in "\r\n;" and not opened:
            return found.start()
        if first == '"' and found.end() - found.start() == 1:
            raise context.error("this string never ends", **lines.place(found.start()))
        if first in _CLOSERS:
            opened.append(found.start())
        elif first in ")]}" and (not opened or _CLOSERS[lines.text[opened.pop()]] != first):
            raise context.error(f'this "{first}" closes nothing', **lines.place(found.start()))
    if opened:
        raise context.error(f'this "{lines.text[opened[0]]}" is never closed', **lines.place(opened[0]))
    return len(lines.text)


def _parse_heading(text: str, tag: re.Match[str], end: int) -> Section:
    attributes = {
        found[1]: Entry(found[2], found.start())
        for found in _ATTRIBUTE.finditer(text, tag.end(), end)
        if found[1]
    }
    return Section(tag[1], tag.start(), attributes)


def parse_sections(lines: Lines, context: ImportContext) -> list[Section]:
    """Split the text of the file that `context` is reading into sections."""
    text, end = lines.text, 0
    sections: list[Section] = []
    while (at := _BLANK.match(text, end).end()) < len(text):  # type: ignore[union-attr]
        if tag := _TAG.match(text, at):
            end = _end_of_value(lines, at, context)
            sections.append(_parse_heading(text, tag, end))
        elif sections and (key := _KEY.match(text, at)):
            end = _end_of_value(lines, key.end(), context)
            name = key[1].strip()
            sections[-1].properties[_parse_string(name) or name] = Entry(text[key.end() : end].strip(), at)
        else:
            wanted = '"key = value" or a section' if sections else "a section"
            hint = next((hint for start, hint in _HINTS.items() if text.startswith(start, at)), None)
            raise context.error(f"expected {wanted} in brackets", hint, **lines.place(at))
    return sections
