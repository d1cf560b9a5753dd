"""Finding the positions of prims and properties in a text layer, since USD keeps none."""

from __future__ import annotations

import re
from typing import NamedTuple

from horsemat._base.location import Lines, Place

_TOKEN = re.compile(
    r"#[^\r\n]*|//[^\r\n]*|/\*.*?(?:\*/|\Z)|<[^<>\n]*>"
    r"""|\[[^][@"'<#/]*]"""  # a list of numbers, which may be most of the file
    r'''|(?P<string>"""(?:[^\\]|\\.)*?"""|\'\'\'(?:[^\\]|\\.)*?\'\'\''''
    r"""|"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*')"""
    r"|(?P<asset>@@@.*?@@@|@[^@\n]*@)|(?P<bracket>[(){}])|(?P<word>[\w:.]+)",
    re.DOTALL,
)
_SPECIFIERS = ("def", "over", "class", "variantSet")


class _Block(NamedTuple):
    """The contents of a pair of braces."""

    path: str | None
    """The prim's path. It is None for a dictionary or for time samples."""
    variant_set: str | None = None


class Outline:
    """The positions in the text of a layer that USD has parsed, by their paths in that layer."""

    def __init__(self, text: str) -> None:
        self._lines = Lines(text)
        self._offsets: dict[str, int] = {}
        self._blocks = [_Block("")]
        self._next_block = _Block(None)
        self._specifier: re.Match[str] | None = None
        depth = 0
        for token in _TOKEN.finditer(text):
            if token["asset"]:
                self._offsets.setdefault(f"@{token[0].strip('@')}@", token.start())
            elif token[0] in "()":
                depth += 1 if token[0] == "(" else -1
            elif token.lastgroup and not depth:
                self._read(token)

    def _read(self, token: re.Match[str]) -> None:
        path, variant_set = self._blocks[-1]
        if token[0] == "{":
            self._blocks.append(self._next_block)
            self._next_block = _Block(None)
        elif token[0] == "}":
            del self._blocks[max(len(self._blocks) - 1, 1) :]
        elif path is None:
            return
        elif token["string"]:
            self._read_name(token[0].strip("\"'"), path, variant_set)
        elif token[0] in _SPECIFIERS:
            self._specifier = token
        elif token[0][0].isalpha():  # a property name, or a type name, which is never looked up
            self._offsets.setdefault(f"{path}.{token[0].removesuffix('.timeSamples')}", token.start())

    def _read_name(self, name: str, path: str, variant_set: str | None) -> None:
        specifier, self._specifier = self._specifier, None
        if variant_set:
            self._next_block = _Block(f"{path}{{{variant_set}={name}}}")
        elif specifier and specifier[0] == "variantSet":
            self._next_block = _Block(path, name)
        elif specifier:
            inner = path + name if path.endswith("}") else f"{path}/{name}"
            self._next_block = _Block(inner)
            self._offsets.setdefault(inner, specifier.start())

    def place(self, *keys: str) -> Place:
        """Return the position of the first key that is found.

        A key has the form "/Prim", "/Prim.inputs:a", "/Prim.inputs:a.connect" or "@path@".
        """
        offset = next((self._offsets[key] for key in keys if key in self._offsets), None)
        return {} if offset is None else self._lines.place(offset)
