"""Finding the positions of elements in a MaterialX file's text, since the MaterialX package keeps none."""

from __future__ import annotations

import html
import re
from dataclasses import dataclass, field

from horsemat._base.location import Lines, Place

# A standard XML parser would reject files that MaterialX accepts, with "<" in a value: file="wood.<UDIM>.png".
_MARKUP = re.compile(
    r"<!--.*?(?:-->|\Z)|<!\[CDATA\[.*?(?:]]>|\Z)|<[?!][^>]*"
    r"""|<(?P<end>/?)(?P<tag>[^\s/<>]+)(?P<attributes>(?:[^<>"']|"[^"]*"|'[^']*')*)""",
    re.DOTALL,
)
_ATTRIBUTE = re.compile(r"""\s([^\s="']+)\s*=\s*("[^"]*"|'[^']*')""")
_MAX_DEPTH = 16


class Outline:
    """The positions of the elements in the text of a file that MaterialX has parsed."""

    def __init__(self, text: str) -> None:
        self._lines = Lines(text)
        self._offsets: dict[tuple[str, ...], int] = {}
        self.includes: list[tuple[str, Place]] = []
        """The path and the position of each XInclude."""
        self.repeats: list[tuple[str, Place]] = []
        """The name and the position of each element that repeats an earlier sibling's name. MaterialX ignores these."""
        open_names: list[str] = []
        for found in _MARKUP.finditer(text):
            if found["end"] and found["tag"] == "materialx" and len(open_names) == 1:
                break  # MaterialX ignores whatever follows
            if found["end"]:
                del open_names[-1:]
            elif found["tag"]:
                pairs = _ATTRIBUTE.findall(found["attributes"])
                attributes = {key: html.unescape(value[1:-1]) for key, value in pairs}
                if found["tag"] == "xi:include" and len(open_names) == 1:
                    self.includes.append((attributes.get("href", ""), self._lines.place(found.start())))
                name = attributes.get("name", "")
                if name and 0 < len(open_names) < _MAX_DEPTH:
                    self._add((*open_names, name)[1:], found.start())
                if not found["attributes"].endswith("/"):
                    open_names.append(name)

    def _add(self, names: tuple[str, ...], offset: int) -> None:
        if self._offsets.setdefault(names, offset) != offset:
            self.repeats.append((names[-1], self._lines.place(offset)))

    def place(self, name_path: str) -> Place:
        """Return an element's position. Upgrading an old document adds elements, which get their nearest ancestor's."""
        names = name_path.split("/")
        if (names[0],) not in self._offsets:
            names[0] = names[0].partition(":")[2]  # an include adds its namespace
        for count in range(len(names), 0, -1):
            if (offset := self._offsets.get(tuple(names[:count]))) is not None:
                return self._lines.place(offset)
        return {}


def count_unnamed(text: str) -> int:
    """Count the elements that have no name."""
    tags = (found for found in _MARKUP.finditer(text) if found["tag"] and not found["end"])
    return sum(not dict(_ATTRIBUTE.findall(each["attributes"])).get("name", "")[1:-1] for each in tags)


@dataclass(eq=False)
class Element:
    """An XML element, with its offsets in the text."""

    tag: str
    start: int
    """The offset of its "<"."""
    head_end: int
    """The offset after the ">" of its start tag."""
    end: int
    """The offset after its last ">"."""
    attributes: dict[str, str] = field(default_factory=dict)
    spans: dict[str, tuple[int, int]] = field(default_factory=dict)
    """The start and end offsets of each attribute's value, inside its quotes."""
    children: list[Element] = field(default_factory=list)

    @property
    def name(self) -> str:
        return self.attributes.get("name", "")

    def child(self, name: str) -> Element | None:
        """Find the first child of this name, which is the one that MaterialX reads."""
        return next((each for each in self.children if each.name == name), None)


def element_tree(text: str) -> Element:
    """Parse any text without the MaterialX package, and return its <materialx> element, or an empty one."""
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
