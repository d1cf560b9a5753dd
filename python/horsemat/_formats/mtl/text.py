"""Decoding MTL and OBJ files, which declare no encoding. An invalid byte matters only where it is read."""

from __future__ import annotations

import re

from horsemat._base.errors import InputError
from horsemat._base.location import Lines
from horsemat._formats.import_context import MAX_BINARY_SIZE, ImportContext
from horsemat._formats.source_text import ENCODING_ADVICE, UNDECODED, describe_undecoded

from .statements import NUMBER, Statement, statements_in

_MATERIAL_LINE = re.compile(r"(?m)(?:^|(?<=\r))[ \t]*(?:usemtl[^\r\n]*|mtllib[^\r\n#]*)")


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


def model_text(context: ImportContext, *, with_materials: bool = True) -> str:
    """Decode the OBJ file that is being read."""
    text = context.undeclared_text(context.contents(limit=MAX_BINARY_SIZE))
    for found in _MATERIAL_LINE.finditer(text) if with_materials and not text.isascii() else ():
        if UNDECODED.search(found[0]):
            raise _error(context, found[0], Lines(text).place(found.start())["line"])
    return text
