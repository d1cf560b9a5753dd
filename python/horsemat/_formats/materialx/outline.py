"""Where each element of a MaterialX file starts. The MaterialX package keeps no positions."""

from __future__ import annotations

import html
import re
from dataclasses import dataclass, field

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


@dataclass(eq=False)
class Element:
    """An element as it is written."""

    tag: str
    start: int
    """The offset of its "<"."""
    head_end: int
    """The offset after the ">" of its start tag."""
    end: int
    """The offset after its last ">"."""
    attributes: dict[str, str] = field(default_factory=dict)
    spans: dict[str, tuple[int, int]] = field(default_factory=dict)
    """Where each attribute's value lies, between its quotes."""
    children: list[Element] = field(default_factory=list)

    @property
    def name(self) -> str:
        return self.attributes.get("name", "")

    def child(self, name: str) -> Element | None:
        """Find the first child of this name, which is the one that MaterialX reads."""
        return next((each for each in self.children if each.name == name), None)


def element_tree(text: str) -> Element:
    """Return the <materialx> element of any text, without the MaterialX package. With none, it is an empty one."""
    top = Element("", 0, 0, 0)
    open_elements = [top]
    for found in _MARKUP.finditer(text):
        end = found.end() + 1
        if found["end"] and len(open_elements) > 1:
            open_elements.pop().end = end
        elif found["tag"] and not found["end"]:
            element = Element(found["tag"], found.start(), end, end)
            for pair in _ATTRIBUTE.finditer(text, *found.span("attributes")):
                element.attributes[pair[1]] = html.unescape(pair[2][1:-1])
                element.spans[pair[1]] = pair.start(2) + 1, pair.end(2) - 1
            open_elements[-1].children.append(element)
            if not found["attributes"].endswith("/"):
                open_elements.append(element)
    return next((each for each in top.children if each.tag == "materialx"), Element("materialx", 0, 0, 0))
