"""Parsing Unity's YAML into a tree of strings with line numbers.

PyYAML parses it into events, so nothing is constructed, an all-digit GUID stays text, and the repeated keys of old
files are kept.
"""

from __future__ import annotations

import math
import re
from dataclasses import dataclass, field
from pathlib import Path

import yaml

from horsemat._base.errors import InputError
from horsemat._base.location import Lines, Place
from horsemat._formats.import_context import ImportContext
from horsemat._report.codes import Code

MAX_SIZE = 16 << 20
_MAX_DEPTH = 64
_MAX_NODES = 250_000

# Unity declares its tag once for all documents, and may add a word after the anchor. YAML allows neither.
_DOCUMENT_START = re.compile(r"(?m)^--- !u!\d+ &-?\d+.*")
_NAMELESS = re.compile(r"(?m)^( *- ):")  # HDRP may save a property with an empty name, which PyYAML refuses
_LOADER = yaml.CBaseLoader if yaml.__with_libyaml__ else yaml.BaseLoader


@dataclass(frozen=True)
class _File:
    context: ImportContext
    path: Path
    lines: Lines


@dataclass
class Node:
    """A scalar, a sequence or a mapping. A missing key gives a false Node that has its parent's line."""

    file: _File
    line: int
    text: str = ""
    children: list[Node] = field(default_factory=list)
    """A sequence's items, or a mapping's keys and values in turn."""
    is_mapping: bool = False

    def __bool__(self) -> bool:
        return bool(self.text or self.children)

    def pairs(self) -> list[tuple[str, Node]]:
        keys = (each.text for each in self.children[::2])
        return list(zip(keys, self.children[1::2], strict=False)) if self.is_mapping else []

    def __getitem__(self, key: str) -> Node:
        return next((value for name, value in self.pairs() if name == key), Node(self.file, self.line))

    @property
    def place(self) -> Place:
        try:
            return self.file.lines.place_of_line(self.line)
        except IndexError:  # YAML has more kinds of line break than editors do
            return {"line": self.line}

    def number(self, default: float) -> float:
        if not self:
            return default
        try:
            number = float(self.text)
        except ValueError:
            number = math.nan
        if not abs(number) < 1e30:
            raise self.error(f'expected a finite number, not "{self.text[:40] or "..."}"', code="wrong-type")
        return number

    def integer(self, default: int) -> int:
        return int(self.number(default))

    def note(self, code: Code, message: str, hint: str | None = None) -> None:
        with self.file.context.inside(self.file.path):
            self.file.context.note(code, message, hint, **self.place)

    def error(self, message: str, hint: str | None = None, code: Code = "invalid-source") -> InputError:
        with self.file.context.inside(self.file.path):
            return self.file.context.error(message, hint, code, **self.place)


def _compose(file: _File, text: str) -> list[Node]:
    open_nodes = [Node(file, 1)]
    for count, event in enumerate(yaml.parse(text, _LOADER)):
        if isinstance(event, yaml.CollectionEndEvent):
            open_nodes.pop()
        elif isinstance(event, yaml.NodeEvent):
            node = Node(file, event.start_mark.line + 1 if event.start_mark else 1)
            if isinstance(event, yaml.AliasEvent):
                raise node.error("this is a YAML alias, which Unity does not read", "write the value out")
            if len(open_nodes) > _MAX_DEPTH or count > _MAX_NODES:
                message = f"it nests more than {_MAX_DEPTH} deep, or has more than {_MAX_NODES:,} values"
                raise node.error(message, code="limit-exceeded")
            open_nodes[-1].children.append(node)
            if isinstance(event, yaml.ScalarEvent):
                node.text = event.value
            else:
                node.is_mapping = isinstance(event, yaml.MappingStartEvent)
                open_nodes.append(node)
    return open_nodes[0].children


def _syntax_hint(text: str) -> str | None:
    """Return advice for the usual causes of invalid YAML, which PyYAML's messages do not name."""
    if "\n<<<<<<< " in text:
        return "resolve the merge conflict"
    if "\n\t" in text:
        return "indent with spaces, and not with tabs"
    return "replace the no-break spaces with plain spaces" if "\N{NO-BREAK SPACE}" in text else None


def read_documents(context: ImportContext, path: Path) -> list[Node]:
    """Parse a .mat or .meta file."""
    with context.inside(path):
        text = re.sub(r"\r\n?", "\n", context.text(context.contents(limit=MAX_SIZE)))
    file = _File(context, path, Lines(text))
    try:
        return _compose(file, _NAMELESS.sub(r"\1'':", _DOCUMENT_START.sub("---", text)))
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        cause = getattr(error, "problem", None) or getattr(error, "reason", error)
        node = Node(file, mark.line + 1 if mark else 1)
        raise node.error(f"this is not valid YAML: {cause}", _syntax_hint(text)) from None
