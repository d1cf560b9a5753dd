"""Holding documents to the JSON Schema."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator
from pathlib import Path

from .._report import Diagnostic
from .._shader import base_schema


def _pointer(steps: Iterable[str | int]) -> str:
    return "".join("/" + str(step).replace("~", "~0").replace("/", "~1") for step in steps)


def check_schema(paths: Iterable[Path]) -> Iterator[Diagnostic]:
    from jsonschema import Draft202012Validator

    validator = Draft202012Validator(base_schema())
    for path in paths:
        try:
            document = json.loads(path.read_bytes())
        except (OSError, ValueError) as error:
            yield Diagnostic(
                "unreadable-file", "error", f"changed while it was being checked: {error}", str(path)
            )
            continue
        for fault in validator.iter_errors(document):
            yield Diagnostic(
                "schema-violation", "error", fault.message, str(path), pointer=_pointer(fault.absolute_path)
            )
