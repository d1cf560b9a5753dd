"""The syntax that .tres, .tscn and .import files share: sections in brackets, each with `key = value` lines.

A scene may hold megabytes of meshes and animations. So values are only delimited, and parsed on demand.
"""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from typing import NamedTuple, TypeAlias

from horsemat._base.errors import InputError
from horsemat._base.location import Lines
from horsemat._formats.import_context import ImportContext
from horsemat._report.codes import Code

_MAX_DEPTH = 1024
_MAX_SECTIONS = 250_000
_MAX_ENTRIES = 1_000_000

# These patterns repeat no group, since `re` would keep a backtracking frame in memory for each repetition.
_STRING = r'"[^"]*"'  # in text whose escapes are masked
_NUMBER = re.compile(r"[-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][-+]?\d+)?|-?inf|nan", re.ASCII)
_NEXT_STATEMENT = re.compile(r"(?:\A|[\r\n])[^\S\r\n]*(?=[^\s;])")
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


def _mask_escapes(text: str) -> str:
    """Overwrite escaped backslashes and quotes, so that each remaining quote starts or ends a string."""
    return text.replace("\\\\", "__").replace('\\"', "__")


def _unescape(found: re.Match[str]) -> str:
    code = found[1]
    return chr(int(code[1:], 16)) if len(code) > 1 else _ESCAPED.get(code, code)


def _parse_string(text: str) -> str | None:
    if not (found := _QUOTED.fullmatch(_mask_escapes(text))):
        return None
    # A character may be escaped as a pair of surrogates.
    units = _ESCAPE.sub(_unescape, text[found.start(1) + 1 : -1]).encode("utf-16", "surrogatepass")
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


class _Parser:
    """Splits one file into sections. It searches a copy with masked escapes, and takes values from the original."""

    def __init__(self, lines: Lines, context: ImportContext) -> None:
        self._lines = lines
        self._context = context
        self._masked = _mask_escapes(lines.text)
        self._sections: list[Section] = []
        self._entry_count = 0

    def _error(self, offset: int, message: str, code: Code = "invalid-source") -> InputError:
        return self._context.error(message, code=code, **self._lines.place(offset))

    def _end_of_value(self, start: int) -> int:
        """Return the offset of the first line break or comment that is outside a value's brackets and strings."""
        text = self._masked
        opened: list[int] = []
        for found in _DELIMITER.finditer(text, start):
            at = found.start()
            first = text[at]
            if first in "\r\n;" and not opened:
                return at
            if first == '"' and found.end() - at == 1:
                raise self._error(at, "this string never ends")
            if first in _CLOSERS:
                opened.append(at)
                if len(opened) > _MAX_DEPTH:
                    raise self._error(at, f"brackets nest more than {_MAX_DEPTH:,} deep", "limit-exceeded")
            elif first in ")]}" and (not opened or _CLOSERS[text[opened.pop()]] != first):
                raise self._error(at, f'this "{first}" closes nothing')
        if opened:
            raise self._error(opened[0], f'this "{text[opened[0]]}" is never closed')
        return len(text)

    def _entry(self, offset: int, start: int, end: int) -> Entry:
        self._entry_count += 1
        if self._entry_count > _MAX_ENTRIES:
            raise self._error(offset, f"the file has more than {_MAX_ENTRIES:,} values", "limit-exceeded")
        return Entry(self._lines.text[start:end].strip(), offset)

    def _add_section(self, tag: re.Match[str]) -> int:
        """Parse a section's heading, and return the offset of its end."""
        if len(self._sections) == _MAX_SECTIONS:
            message = f"the file has more than {_MAX_SECTIONS:,} sections"
            raise self._error(tag.start(), message, "limit-exceeded")
        end = self._end_of_value(tag.start())
        attributes = {
            found[1]: self._entry(found.start(), *found.span(2))
            for found in _ATTRIBUTE.finditer(self._masked, tag.end(), end)
            if found[1]
        }
        self._sections.append(Section(tag[1], tag.start(), attributes))
        return end

    def _add_property(self, key: re.Match[str]) -> int:
        """Parse a property of the last section, and return the offset of its end."""
        end = self._end_of_value(key.end())
        name = self._lines.text[key.start() : key.end(1)].strip()
        self._sections[-1].properties[_parse_string(name) or name] = self._entry(key.start(), key.end(), end)
        return end

    def parse(self) -> list[Section]:
        text, end = self._masked, 0
        while statement := _NEXT_STATEMENT.search(text, end):
            at = statement.end()
            if tag := _TAG.match(text, at):
                end = self._add_section(tag)
            elif self._sections and (key := _KEY.match(text, at)):
                end = self._add_property(key)
            else:
                wanted = '"key = value" or a section' if self._sections else "a section"
                hint = next((hint for start, hint in _HINTS.items() if text.startswith(start, at)), None)
                raise self._context.error(f"expected {wanted} in brackets", hint, **self._lines.place(at))
        return self._sections


def parse_sections(lines: Lines, context: ImportContext) -> list[Section]:
    """Split the text of the file that `context` is reading into sections."""
    return _Parser(lines, context).parse()
