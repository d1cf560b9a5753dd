"""Where each element of a MaterialX file starts. The MaterialX package keeps no positions."""

from __future__ import annotations

import html
import re

from horsemat._base.location import Lines, Place

# An XML parser will not do: MaterialX's allows "<" in a value, as in file="wood.<UDIM>.png".
_MARKUP = re.compile(
    r"<!--.*?(?:-->|\Z)|<!\[CDATA\[.*?(?:]]>|\Z)|<[?!][^>]*"
    r"""|<(?P<end>/?)(?P<tag>[^\s/<>]+)(?P<attributes>(?:[^<>"']|"[^"]*"|'[^']*')*)""",
    re.DOTALL,
)
_ATTRIBUTE = re.compile(r"""\s([^\s="']+)\s*=\s*("[^"]*"|'[^']*')""")
_DEEPEST = 16


class Outline:
    """The places of the elements in the text of a file that MaterialX has parsed."""

    def __init__(self, text: str) -> None:
        self._lines = Lines(text)
        self._offsets: dict[tuple[str, ...], int] = {}
        self.includes: list[tuple[str, Place]] = []
        """The path of each XInclude."""
        self.repeats: list[tuple[str, Place]] = []
        """The elements that have the name of an earlier sibling, and that MaterialX passes over."""
        open_names: list[str] = []
        for found in _MARKUP.finditer(text):
            if found["end"]:
                del open_names[-1:]
            elif found["tag"]:
                pairs = _ATTRIBUTE.findall(found["attributes"])
                attributes = {key: html.unescape(value[1:-1]) for key, value in pairs}
                if found["tag"] == "xi:include" and len(open_names) == 1:
                    self.includes.append((attributes.get("href", ""), self._lines.place(found.start())))
                name = attributes.get("name", "")
                if name and len(open_names) < _DEEPEST:
                    self._add((*open_names, name)[1:], found.start())
                if not found["attributes"].endswith("/"):
                    open_names.append(name)

    def _add(self, names: tuple[str, ...], offset: int) -> None:
        if self._offsets.setdefault(names, offset) != offset:
            self.repeats.append((names[-1], self._lines.place(offset)))

    def place(self, name_path: str) -> Place:
        """Find an element, or else its nearest ancestor, since upgrading an old document adds elements."""
        names = name_path.split("/")
        if (names[0],) not in self._offsets:
            names[0] = names[0].partition(":")[2]  # an include adds its namespace
        for count in range(len(names), 0, -1):
            if (offset := self._offsets.get(tuple(names[:count]))) is not None:
                return self._lines.place(offset)
        return {}
