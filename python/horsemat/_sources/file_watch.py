"""Noticing changes to the files that an import has read."""

from __future__ import annotations

from pathlib import Path

from horsemat._base.files import Stamp, StrPath, absolute, file_stamp
from horsemat._formats.import_context import ImportContext


class FileWatch:
    """Polls a set of files for changes. The files need not exist."""

    def __init__(self) -> None:
        self._stamps: dict[str, Stamp] = {}

    def add(self, path: StrPath) -> None:
        if (key := absolute(path)) not in self._stamps:
            self._stamps[key] = file_stamp(key)

    def add_used(self, context: ImportContext) -> None:
        """Watch the files that an import used, and the missing files that it looked for."""
        for path in context.used:
            self.add(path)
        for folder, written in context.searches:
            self.add(Path(folder, written))

    def changed(self) -> set[str]:
        """Return the absolute paths of the files that have changed since the last call."""
        before, self._stamps = self._stamps, {path: file_stamp(path) for path in self._stamps}
        return {path for path, stamp in before.items() if stamp != self._stamps[path]}
