"""Watching a MaterialX file that the window shows. The C library's watcher only knows about its images."""

from __future__ import annotations

from horsemat._base.diagnostic import errors_in
from horsemat._base.errors import InputError, input_error
from horsemat._base.files import StrPath, as_path
from horsemat._model.load_options import LoadOptions
from horsemat._model.material import Material
from horsemat._sources.discovery import PathSource
from horsemat._sources.file_watch import FileWatch
from horsemat._sources.imported import ImportedEntry
from horsemat._sources.listing import list_materials


def is_document(path: StrPath) -> bool:
    return as_path(path).suffix.lower() == ".mtlx" and as_path(path).is_file()


class WatchedDocument:
    """The materials of one MaterialX file, as they were when the file could last be read."""

    def __init__(self, options: LoadOptions) -> None:
        assert options.path
        self.path = options.path
        self._source = PathSource(options)
        self._watch = FileWatch()
        self._watch.add(self.path)
        self._entries: dict[str, ImportedEntry] = {}
        self.problem = ""
        """The text of the errors from the last read, or ""."""
        self.warnings = ""
        """The features of its materials that are not drawn, as text."""
        self.read()

    @property
    def names(self) -> list[str]:
        return list(self._entries)

    def has_changed(self) -> bool:
        return bool(self._watch.changed())

    def read(self) -> None:
        """Read the file again. If it has errors, materials that are now missing keep their last good version."""
        try:
            listing = list_materials([self._source])
        except InputError as error:
            self.problem = str(error)
            return
        errors = errors_in(listing.diagnostics)
        self.problem = str(input_error(errors)) if errors else ""
        self.warnings = "\n".join(
            each.message for each in listing.diagnostics if each.code == "dropped-feature"
        )
        fresh = {str(each.name): each for each in listing.entries if isinstance(each, ImportedEntry)}
        for each in fresh.values():
            self._watch.add_used(each.context)
        self._entries = self._entries | fresh if errors else fresh

    def load(self, name: str) -> Material:
        if name not in self._entries:
            raise InputError(self.problem or f'{self.path.name} no longer has the material "{name}"')
        return self._entries[name].load()
