"""The data that a gallery's page shows."""

from __future__ import annotations

import itertools
from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from horsemat._base.diagnostic import Diagnostic
from horsemat._base.errors import InputError
from horsemat._base.files import absolute
from horsemat._base.text import printable
from horsemat._sources.catalogue.record import Record
from horsemat._sources.catalogue.table import hex_color
from horsemat._sources.entries import Entry
from horsemat._sources.relative_paths import RelativePaths
from horsemat._tools.diagram import diagram_data
from horsemat._tools.value_text import value_rows

from .graphs import GraphFinder


class MaterialDescriber:
    """Describes materials and their problems. Paths are relative to the sources, since a site is meant to be shared."""

    def __init__(self, paths: RelativePaths, diagnostics: Iterable[Diagnostic]) -> None:
        self._paths = paths
        self._by_file: defaultdict[str, list[Diagnostic]] = defaultdict(list)
        for each in diagnostics:
            self._by_file[absolute(each.file)].append(each)
        self._graphs = GraphFinder()
        self._shown: set[Diagnostic] = set()

    def _problem(self, found: Diagnostic) -> dict[str, str]:
        each = self._paths.diagnostic(found)
        return {
            "severity": each.severity,
            "code": each.code,
            "place": printable(each.location),
            "message": printable(f"{each.message}; {each.hint}" if each.hint else each.message),
        }

    def material(self, record: Record, entry: Entry) -> dict[str, Any]:
        found = [
            each for each in self._by_file.get(absolute(entry.file), ()) if each.material in (None, entry.key)
        ]
        described: dict[str, Any] = {
            "key": printable(record.key),
            "name": printable(record.name or ""),
            "shader": printable(record.shader or ""),
            "tags": printable(", ".join(record.tags)),
            "text": printable(record.text),
            "color": record.color and hex_color(record.color),
            "features": None if record.features is None else record.features.tolist(),
            "values": [],
        }
        try:
            material = entry.resolve()
        except InputError as error:
            found = found or list(error.diagnostics)
        else:
            rows = list(value_rows(material))
            described["values"] = [list(map(printable, row)) for row in rows]
            if graph := self._graphs.graph_of(entry):
                described["graph"] = diagram_data(graph, dict(rows))
        self._shown.update(found)
        severities = {each.severity for each in found}
        state = "error" if "error" in severities else "warning" if "warning" in severities else "fine"
        return described | {"state": state, "problems": list(map(self._problem, found))}

    def other_problems(self) -> list[dict[str, str]]:
        """Describe the problems that do not belong to any material that has been described."""
        diagnostics = itertools.chain.from_iterable(self._by_file.values())
        return [self._problem(each) for each in diagnostics if each not in self._shown]
