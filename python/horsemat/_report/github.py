"""Diagnostics as workflow commands, which GitHub Actions shows beside the lines that they are about."""

from __future__ import annotations

from horsemat._base.diagnostic import Diagnostic, at_archive
from horsemat._base.files import display_path
from horsemat._base.text import printable

_MESSAGE_SPECIALS = "%\r\n"
_PROPERTY_SPECIALS = "%\r\n:,"


def _encoded(value: object, specials: str) -> str:
    return "".join(f"%{ord(c):02X}" if c in specials else printable(c) for c in str(value))


def github_annotation(each: Diagnostic) -> str:
    each = at_archive(each)
    properties = {"file": display_path(each.file), "line": each.line, "col": each.column, "title": each.code}
    listed = ",".join(
        f"{key}={_encoded(value, _PROPERTY_SPECIALS)}" for key, value in properties.items() if value
    )
    message = f"{each.message}\nhint: {each.hint}" if each.hint else each.message
    return f"::{each.severity.replace('info', 'notice')} {listed}::{_encoded(message, _MESSAGE_SPECIALS)}"
