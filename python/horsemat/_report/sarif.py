"""A report as a SARIF 2.1.0 log, for code scanners."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any
from urllib.parse import quote

from horsemat import _native
from horsemat._base.diagnostic import Diagnostic, at_archive
from horsemat._base.files import absolute, relative_path
from horsemat._base.text import printable

from .catalog import code_table

_MAX_RESULTS = 25_000  # GitHub rejects a run with more, and shows only the first 5,000 by severity
_SEVERITIES = ("error", "warning", "info")
_ESCAPES = str.maketrans({"{": "{{", "}": "}}", "[": "\\[", "]": "\\]"})


def _level(severity: str) -> str:
    return severity.replace("info", "note")


def _sarif_text(text: str) -> dict[str, str]:
    """Make a SARIF message, escaping braces, which would be placeholders, and brackets, which would be links."""
    return {"text": printable(text).translate(_ESCAPES)}


def _with_relative_paths(text: str, file: str) -> str:
    """Make the paths in a message relative. They are absolute if the source is outside the working folder."""
    if "/" not in text and os.sep not in text:
        return text
    for folder in Path(absolute(file)).parents[:-1]:
        for spelling in filter(text.__contains__, {str(folder), folder.as_posix()}):
            whole_path = rf"""(?<![^\s"']){re.escape(spelling)}(?![^\s"'/\\])"""
            text = re.sub(whole_path, relative_path(folder).replace("\\", "/"), text)
    return text


def _sarif_result(each: Diagnostic, codes: list[str]) -> dict[str, Any]:
    path = Path(relative_path(each.file or "."))
    if path.is_absolute():  # it is on another drive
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
    message = each.message if each.code == "path-absolute" else _with_relative_paths(each.message, each.file)
    if each.hint:
        message += f" ({_with_relative_paths(each.hint, each.file)})"
    return {
        "ruleId": each.code,
        "ruleIndex": codes.index(each.code),
        "level": _level(each.severity),
        "message": _sarif_text(message),
        "locations": [location],
    }


def sarif_log(diagnostics: Sequence[Diagnostic], file_count: int, stages: Sequence[str]) -> dict[str, Any]:
    listed = sorted(diagnostics, key=lambda each: _SEVERITIES.index(each.severity))[:_MAX_RESULTS]
    codes = sorted({each.code for each in listed})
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
        "originalUriBaseIds": {"SRCROOT": {"description": {"text": "The folder in which horsemat ran."}}},
        "columnKind": "unicodeCodePoints",
        "results": [_sarif_result(at_archive(each), codes) for each in listed],
        "properties": {
            "files": file_count,
            "stages": list(stages),
            "omittedResults": len(diagnostics) - len(listed),
        },
    }
    schema = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
    return {"$schema": schema, "version": "2.1.0", "runs": [run]}
