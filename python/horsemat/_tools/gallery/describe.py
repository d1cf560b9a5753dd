"""The data that a gallery's page shows."""

from __future__ import annotations

import itertools
import os
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

from horsemat._base.diagnostic import Diagnostic
from horsemat._base.errors import InputError
from horsemat._base.files import absolute, is_folder
from horsemat._base.text import printable
from horsemat._sources.entries import Entry
from horsemat._tools.value_text import value_rows


class Describer:
    """Describes materials and their problems. A site is for sharing, so its paths start at the sources."""

    def __init__(self, sources: Iterable[Path], diagnostics: Iterable[Diagnostic]) -> None:
        self._folders = [
            absolute(each if is_folder(each) else each.parent).rstrip(os.sep) + os.sep for each in sources
        ]
        self._by_file: defaultdict[str, list[Diagnostic]] = defaultdict(list)
        for each in diagnostics:
            self._by_file[absolute(each.file)].append(each)
        self._shown: set[Diagnostic] = set()

    def _relative(self, text: str) -> str:
        for folder in self._folders:
            text = text if folder == os.sep else text.replace(folder, "")
        return printable(text)

    def _problem(self, each: Diagnostic) -> dict[str, str]:
        return {
            "severity": each.severity,
            "code": each.code,
            "place": self._relative(replace(each, file=absolute(each.file)).location),
            "message": self._relative(f"{each.message}; {each.hint}" if each.hint else each.message),
        }

    def material(self, key: str, entry: Entry) -> dict[str, Any]:
        found = [
            each for each in self._by_file.get(absolute(entry.file), ()) if each.material in (None, entry.key)
        ]
        described: dict[str, Any] = {"key": printable(key), "name": "", "shader": "", "values": []}
        try:
            material = entry.resolve()
        except InputError as error:
            found = found or list(error.diagnostics)
        else:
            described["name"] = printable(material.name)
            described["shader"] = printable(material.shader.name)
            described["values"] = [list(map(printable, row)) for row in value_rows(material)]
        self._shown.update(found)
        severities = {each.severity for each in found}
        state = "error" if "error" in severities else "warning" if "warning" in severities else "fine"
        return described | {"state": state, "problems": list(map(self._problem, found))}

    def other_problems(self) -> list[dict[str, str]]:
        """Describe the problems that no material has shown."""
        diagnostics = itertools.chain.from_iterable(self._by_file.values())
        return [self._problem(each) for each in diagnostics if each not in self._shown]
