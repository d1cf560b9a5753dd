"""A report as a SARIF 2.1.0 log, for code scanners."""

from __future__ import annotations

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any
from urllib.parse import quote

from horsemat import _native
from horsemat._base.diagnostic import Diagnostic
from horsemat._base.files import display_path
from horsemat._base.text import printable

from .catalog import code_table


def _level(severity: str) -> str:
    return severity.replace("info", "note")


def _sarif_text(words: str) -> dict[str, str]:
    """Make a SARIF message, escaping braces, which would be placeholders, and brackets, which would be links."""
    return {"text": printable(words).translate({123: "{{", 125: "}}", 91: "\\[", 93: "\\]"})}


def _sarif_result(each: Diagnostic, codes: list[str]) -> dict[str, Any]:
    path = Path(display_path(each.file))
    if path.is_absolute():
        artifact = {"uri": path.as_uri()}
    else:
        artifact = {"uri": quote(os.fsencode(path.as_posix())), "uriBaseId": "SRCROOT"}
    physical: dict[str, Any] = {"artifactLocation": artifact}
    if each.line:
        physical["region"] = {"startLine": each.line}
    if each.line and each.column:
        physical["region"]["startColumn"] = each.column
    location: dict[str, Any] = {"physicalLocation": physical}
    if each.pointer:
        location["logicalLocations"] = [{"fullyQualifiedName": each.pointer}]
    return {
        "ruleId": each.code,
        "ruleIndex": codes.index(each.code),
        "level": _level(each.severity),
        "message": _sarif_text(f"{each.message} ({each.hint})" if each.hint else each.message),
        "locations": [location],
    }


def sarif_log(diagnostics: Sequence[Diagnostic], file_count: int, stages: Sequence[str]) -> dict[str, Any]:
    codes = sorted({each.code for each in diagnostics})
    rules = [
        {
            "id": code,
            "shortDescription": _sarif_text(code_table()[code].meaning),
            "help": _sarif_text(code_table()[code].fix),
            "defaultConfiguration": {"level": _level(code_table()[code].severity)},
        }
        for code in codes
    ]
    run = {
        "tool": {"driver": {"name": "horsemat", "semanticVersion": _native.VERSION, "rules": rules}},
        "originalUriBaseIds": {"SRCROOT": {"uri": Path.cwd().as_uri().removesuffix("/") + "/"}},
        "columnKind": "unicodeCodePoints",
        "results": [_sarif_result(each, codes) for each in diagnostics],
        "properties": {"files": file_count, "stages": list(stages)},
    }
    schema = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
    return {"$schema": schema, "version": "2.1.0", "runs": [run]}
