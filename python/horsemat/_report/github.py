"""Diagnostics as GitHub Actions workflow commands, which annotate the lines of a pull request."""

from __future__ import annotations

from horsemat._base.diagnostic import Diagnostic, at_archive
from horsemat._base.files import display_path
from horsemat._base.text import printable

_MESSAGE_SPECIALS = "%\r\n"
_PROPERTY_SPECIALS = "%\r\n:,"


def _percent_encode(value: object, specials: str) -> str:
    return "".join(f"%{ord(c):02X}" if c in specials else printable(c) for c in str(value))


def github_annotation(diagnostic: Diagnostic) -> str:
    diagnostic = at_archive(diagnostic)
    properties = {
        "file": display_path(diagnostic.file),
        "line": diagnostic.line,
        "col": diagnostic.column,
        "title": diagnostic.code,
    }
    listed = ",".join(
        f"{key}={_percent_encode(value, _PROPERTY_SPECIALS)}" for key, value in properties.items() if value
    )
    message = f"{diagnostic.message}\nhint: {diagnostic.hint}" if diagnostic.hint else diagnostic.message
    return f"::{diagnostic.severity.replace('info', 'notice')} {listed}::{_percent_encode(message, _MESSAGE_SPECIALS)}"
