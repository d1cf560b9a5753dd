"""The C library's table of diagnostics, for those that Python raises."""

from __future__ import annotations

import functools
import os
from typing import Any

from . import _native
from ._files import StrPath
from ._report import Diagnostic


@functools.cache
def kinds() -> dict[str, dict[str, Any]]:
    """The "severity", "meaning" and "fix" of each code, in alphabetical order."""
    rows = _native.call_for_json("diagnostic_codes")
    return {row["code"]: row for row in sorted(rows, key=lambda row: row["code"])}


def diagnostic(code: str, file: StrPath, message: str, hint: str | None = None, **place: Any) -> Diagnostic:
    return Diagnostic(
        code=code,
        severity=kinds()[code]["severity"],
        message=message,
        file=os.fspath(file),
        hint=hint,
        **place,
    )
