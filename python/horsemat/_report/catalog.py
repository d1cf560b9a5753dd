"""Making diagnostics in Python, from the C library's table of codes."""

from __future__ import annotations

import functools
import operator
import os
from typing import TYPE_CHECKING, NamedTuple

from horsemat import _native
from horsemat._base.diagnostic import Diagnostic, Severity
from horsemat._base.files import StrPath
from horsemat._base.location import Location, Place

from .codes import Code

if TYPE_CHECKING:
    from typing_extensions import Unpack


class CodeInfo(NamedTuple):
    severity: Severity
    meaning: str
    fix: str


@functools.cache
def code_table() -> dict[str, CodeInfo]:
    """Return every code, in alphabetical order."""
    rows = sorted(_native.call_for_json("diagnostic_codes"), key=operator.itemgetter("code"))
    return {row["code"]: CodeInfo(row["severity"], row["meaning"], row["fix"]) for row in rows}


def diagnostic(
    code: Code, file: StrPath, message: str, hint: str | None = None, **place: Unpack[Place]
) -> Diagnostic:
    """Make a diagnostic with its code's default severity."""
    severity = code_table()[code].severity
    return Diagnostic(code=code, severity=severity, message=message, file=os.fspath(file), hint=hint, **place)


def diagnostic_at(code: Code, location: Location, message: str, hint: str | None = None) -> Diagnostic:
    return diagnostic(code, location.file, message, hint, **location.place)
