"""Writing values into the text of a MaterialX file, and leaving every other byte as it is."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from horsemat._base.errors import InputError
from horsemat._formats.source_text import declared_encoding

from .outline import Element, element_tree

_PORT_TAGS = ("input", "parameter", "bindinput")
_ESCAPES = {"&": "&amp;", "<": "&lt;", "\n": "&#10;", "\r": "&#13;", "\t": "&#9;"}
_QUOTES = {'"': "&quot;", "'": "&apos;"}


class Site(NamedTuple):
    """The place in a file where a port's value is written, or would be.

    The names are those in the file's text. They may differ from the parsed document's, if MaterialX upgraded it.
    """

    owner: tuple[str, ...]
    """The element names from the root down to the port's node or graph."""
    name: str
    type: str


def _decode(data: bytes) -> tuple[str, str]:
    encoding = declared_encoding(data) or "utf-8"
    text = data.decode(encoding, "surrogateescape")
    if text.encode(encoding, "surrogateescape") != data:
        raise InputError(f"this file cannot be written back exactly as {encoding}; save it as UTF-8 first")
    return text, encoding


def _descend(element: Element | None, names: tuple[str, ...]) -> Element | None:
    for name in names:
        element = element and element.child(name)
    return element


def possible_sites(data: bytes, path: str, kind: str) -> Iterator[Site]:
    """List the places in a file where a port of the parsed document may be written, the most likely first.

    There may be several, because an include prefixes names with its namespace, and upgrading an old document
    renames inputs and turns shaderrefs into nodes.
    """
    top = element_tree(_decode(data)[0])
    *steps, name = path.split("/")
    owners = [tuple(steps), tuple(each.rpartition(":")[2] for each in steps)]
    if len(steps) == 1:
        owners += [(each.name, *owners[1]) for each in top.children if each.tag == "material"]
    for names in dict.fromkeys(owners):
        if owner := _descend(top, names):
            valued = [each.name for each in owner.children if "value" in each.attributes]
            for each in dict.fromkeys([name, name.rpartition(":")[2], *valued]):
                yield Site(names, each, kind)


def _escaped(value: str, quote: str, encoding: str) -> str:
    text = value.translate(str.maketrans({**_ESCAPES, quote: _QUOTES[quote]}))
    return text.encode(encoding, "xmlcharrefreplace").decode(encoding)


def _line_start(text: str, offset: int) -> str:
    """Return the indentation before an offset, with the line break before it if there is one."""
    start = offset
    while start and text[start - 1] in " \t":
        start -= 1
    ending = next((each for each in ("\r\n", "\n", "\r") if text.endswith(each, 0, start)), "")
    return ending + text[start:offset]


def _quote_of(text: str, element: Element) -> str:
    return text[element.spans["name"][1]] if "name" in element.spans else '"'


def _nearest_port(top: Element, owner: Element) -> Element | None:
    """Find the port whose formatting a new one copies: the owner's last port, or else the nearest in the file."""
    if own := [each for each in owner.children if each.tag in _PORT_TAGS]:
        return own[-1]
    elements = [top]
    for each in elements:
        elements += each.children
    ports = (each for each in elements if each.tag in _PORT_TAGS)
    return min(ports, key=lambda each: abs(each.start - owner.start), default=None)


def _new_port(text: str, encoding: str, top: Element, owner: Element, site: Site, value: str) -> str:
    model = _nearest_port(top, owner) or owner
    tag = "bindinput" if owner.tag == "shaderref" else "input"
    given = {"name": site.name, "type": site.type, "value": value}
    order = dict.fromkeys([*(key for key in model.attributes if key in given), *given])
    quote = _quote_of(text, model)
    pairs = " ".join(f"{key}={quote}{_escaped(given[key], quote, encoding)}{quote}" for key in order)
    if model is not owner and model.end != model.head_end:
        return f"<{tag} {pairs}></{tag}>"
    is_tight = text.endswith(f"{quote}/>", 0, model.head_end)
    return f"<{tag} {pairs}{'' if is_tight else ' '}/>"


def _add_child(text: str, top: Element, owner: Element, child: str) -> str:
    if owner.children:
        last = owner.children[-1]
        lead = _line_start(text, last.start)
        at = last.end
        rest = text[at : owner.end].splitlines()[0]
        if lead.strip(" \t") and rest.strip().startswith("<!--") and rest.strip().endswith("-->"):
            at += len(rest)  # keep a trailing comment on the line of its input
        return text[:at] + lead + child + text[at:]
    outer = _line_start(text, owner.start)
    step = _line_start(text, top.children[0].start).lstrip("\r\n")
    lead = outer + step if outer.strip(" \t") else ""
    if owner.end != owner.head_end:
        inside = text[owner.head_end : owner.end]
        closing = "" if "\n" in inside or "\r" in inside or not lead else outer
        return text[: owner.head_end] + lead + child + closing + text[owner.head_end :]
    head = text[: owner.head_end - len("/>")].rstrip()
    return f"{head}>{lead}{child}{outer if lead else ''}</{owner.tag}>{text[owner.end :]}"


def _set_value(text: str, encoding: str, site: Site, value: str) -> str:
    top = element_tree(text)
    owner = _descend(top, site.owner)
    assert owner
    port = owner.child(site.name)
    if not port:
        return _add_child(text, top, owner, _new_port(text, encoding, top, owner, site, value))
    if "value" in port.spans:
        start, end = port.spans["value"]
        return text[:start] + _escaped(value, text[end], encoding) + text[end:]
    at, quote = max(end for _, end in port.spans.values()) + 1, _quote_of(text, port)
    return f"{text[:at]} value={quote}{_escaped(value, quote, encoding)}{quote}{text[at:]}"


def patch_values(data: bytes, values: Mapping[Site, str]) -> bytes:
    """Set values at sites that `possible_sites` returned for this file.

    A missing port is added in the style of its neighbours.
    """
    if not values:
        return data
    text, encoding = _decode(data)
    for site, value in values.items():
        text = _set_value(text, encoding, site, value)
    return text.encode(encoding, "surrogateescape")
