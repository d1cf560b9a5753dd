"""Decoding the text of other programs' files. An encoding is declared or given, and never guessed."""

from __future__ import annotations

import codecs
import re

ENCODING_ADVICE = "pass --encoding with the one that it was saved in, such as cp1252, cp1251, gbk or cp932"

UNDECODED = re.compile("[\udc80-\udcff]")
"""Finds a byte that was not valid in its encoding, as the "surrogateescape" handler keeps it."""

_XML_DECLARATION = re.compile(r"""(?i)<\?xml\s[^>]*?(encoding\s*=\s*["'](?!utf-?(?:16|32))([\w.-]+)["'])""")
_COMMENTS = {
    "<": re.compile(r"<!--.*?(?:-->|\Z)", re.S),
    "#": re.compile(r"(?m)(?:^|(?<=[ \t]))#[^\r\n\"@]*"),
}
"""The comments of XML and of USD, by the character that such a file starts with."""


def declared_encoding(data: bytes | memoryview) -> str | None:
    """Return the encoding that a UTF-8 byte order mark or an XML declaration gives."""
    head = bytes(data[:256])
    if head.startswith(codecs.BOM_UTF8):
        return "utf-8"
    found = _XML_DECLARATION.match(head.decode("latin-1"))
    return found[2] if found else None


def without_declared_encoding(text: str) -> str:
    """Blank the encoding in an XML declaration, so that a parser does not decode the text again."""
    found = _XML_DECLARATION.match(text[:256])
    return text[: found.start(1)] + " " * len(found[1]) + text[found.end(1) :] if found else text


def first_undecoded(text: str) -> int | None:
    """Return the offset of the first invalid byte outside a comment, in JSON, XML or USD text."""
    if text.isascii() or not UNDECODED.search(text):
        return None
    if comments := _COMMENTS.get(text.lstrip()[:1]):
        text = comments.sub(lambda found: " " * len(found[0]), text)
    found = UNDECODED.search(text)
    return found.start() if found else None


def describe_undecoded(text: str, encoding: str | None) -> str:
    """Return the end of a message that names the text's first invalid byte. The encoding defaults to UTF-8."""
    byte = ord(UNDECODED.findall(text)[0]) & 0xFF
    return f"is not {(encoding or 'utf-8').upper()}: it has the byte 0x{byte:02X}"
