"""Decoding MTL and OBJ files, which declare no encoding. An invalid byte is an error only in text that is used."""

from __future__ import annotations

import re
from collections.abc import Iterator

from horsemat._base.errors import InputError
from horsemat._base.location import Lines
from horsemat._formats.import_context import MAX_BINARY_SIZE, ImportContext
from horsemat._formats.source_text import ENCODING_ADVICE, UNDECODED, declared_encoding, describe_undecoded

from .statements import NUMBER, Statement, statements_in

_BLOCK_SIZE = 1 << 18  # in characters; each block is then extended to the end of its line
_MATERIAL_LINE = re.compile(r"(?m)^[ \t]*(?:usemtl[^\r\n]*|mtllib[^\r\n#]*)")


def _error(context: ImportContext, text: str, line: int | None) -> InputError:
    message = f"this file {describe_undecoded(text, context.encoding)}"
    return context.error(message, ENCODING_ADVICE, "invalid-encoding", line=line)


def _without_comment(statement: Statement) -> str:
    if statement.keyword.lower() == "newmtl":  # 3ds Max has names such as "Material #25"
        return statement.rest
    words = statement.words
    is_numeric = words and all(re.fullmatch(NUMBER, word) for word in words)
    return statement.keyword + ("" if is_numeric else statement.split_map()[0])


def library_text(context: ImportContext) -> str:
    """Decode the MTL file that is being read."""
    text = context.undeclared_text(context.contents())
    for statement in statements_in(text) if UNDECODED.search(text) else ():
        if UNDECODED.search(read := _without_comment(statement)):
            raise _error(context, read, statement.place["line"])
    return text


def model_blocks(context: ImportContext) -> Iterator[str]:
    """Decode the OBJ file that is being read, as blocks of whole lines that end in line feeds."""
    head = context.contents(limit=MAX_BINARY_SIZE, first=1024)
    if (declared_encoding(head) or context.encoding or "utf-8") != "utf-8":
        text = context.undeclared_text(context.contents(limit=MAX_BINARY_SIZE))
        text = text.replace("\r\n", "\n").replace("\r", "\n")
        start = 0
        while start < len(text):
            end = text.find("\n", start + _BLOCK_SIZE) + 1 or len(text)
            yield text[start:end]
            start = end
        return
    context.undeclared_text(head)  # refuses what is not text
    try:
        with context.path.open(encoding="utf-8-sig", errors="surrogateescape") as file:
            while block := file.read(_BLOCK_SIZE):
                yield block + file.readline()
    except OSError as error:
        message = f'cannot read "{context.path.name}": {error.strerror}'
        raise context.error(message, code="unreadable-file") from None


def _material_lines(block: str) -> str:
    """Blank the lines that are not about materials. The first line is kept, since reports may quote it."""
    if "mtl" not in block:
        return block.partition("\n")[0] + "\n" * block.count("\n")
    return "\n".join(line if "mtl" in line or not at else "" for at, line in enumerate(block.split("\n")))


def model_text(context: ImportContext) -> str:
    """Decode the lines about materials in the OBJ file that is being read. Most other lines are left blank."""
    text = "".join(map(_material_lines, model_blocks(context)))
    for found in () if text.isascii() else _MATERIAL_LINE.finditer(text):
        if UNDECODED.search(found[0]):
            raise _error(context, found[0], Lines(text).place(found.start())["line"])
    return text
