"""Folders of materials, as mappings."""

from __future__ import annotations

import functools
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from horsemat._base.color import Color
from horsemat._base.errors import NotFoundError, nearest_name
from horsemat._base.files import StrPath, as_path
from horsemat._base.text import plural
from horsemat._model.definition import PRESETS_FOLDER
from horsemat._model.load_options import LoadOptions, MissingTexture
from horsemat._model.material import Material, definition_of
from horsemat._report.report import Report

from .discovery import PathSource
from .entries import Entry, FileEntry, ObjectEntry
from .listing import list_materials
from .relative_paths import RelativePaths

if TYPE_CHECKING:
    from horsemat._sources.catalogue.record import Record


class LibraryIndex:
    """A source's materials, by key and by unique name."""

    def __init__(self, source: PathSource) -> None:
        listing = list_materials([source])
        self.paths = RelativePaths([source.path])
        self.report = Report(file_count=len(listing.entries), diagnostics=listing.diagnostics)
        self.by_key: dict[str, Entry] = {}
        self.by_name: dict[str, list[str]] = defaultdict(list)
        for entry in listing.entries:
            key = listing.short_key(entry)
            self.by_key.setdefault(key, entry.portable() if isinstance(entry, FileEntry) else entry)
            if entry.name is not None:
                self.by_name[entry.name].append(key)

    def find(self, key: object) -> Entry | None:
        if not isinstance(key, str):
            return None
        named = self.by_name.get(key, [])
        return self.by_key.get(key) or (self.by_key[named[0]] if len(named) == 1 else None)

    def require(self, key: object) -> Entry:
        if entry := self.find(key):
            return entry
        if not isinstance(key, str):
            raise NotFoundError(f"a library's keys are strings, not {key!r}")
        if named := self.by_name.get(key):
            raise NotFoundError(
                f'both "{named[0]}" and "{named[1]}" are named "{key}"; ask for one by its key'
            )
        nearest = nearest_name(key, [*self.by_key, *self.by_name])
        raise NotFoundError(
            f'the library has no "{key}"' + (f'; did you mean "{nearest}"?' if nearest else "")
        )

    def key_of(self, key_or_name: object) -> str:
        entry = self.require(key_or_name)
        return next(key for key, each in self.by_key.items() if each is entry)


class Library(Mapping[str, Material]):
    """The materials in a folder or a file, by their relative paths without a suffix. A unique name works too.

    It holds the same materials that every command finds there: material files, and whatever `convert` would import.
    All are checked up front. One that has errors raises them when it is asked for, and `report` lists them all.
    Given to `thumbnails`, `validate`, `convert`, `diff` or `gallery`, it counts with any edits that are not yet saved.
    The other arguments are as for `load`.

    >>> library = hm.Library("materials/")
    >>> hm.render(library["metals/copper"])
    """

    def __init__(
        self,
        source: StrPath,
        *,
        root: StrPath | None = None,
        include_paths: Iterable[StrPath] = (),
        missing_texture: MissingTexture = "error",
        encoding: str | None = None,
    ) -> None:
        options = LoadOptions.from_arguments(root, include_paths, missing_texture, encoding).at(
            as_path(source)
        )
        self._source = PathSource(options.absolute())
        self._loaded: dict[Entry, Material] = {}
        self._records: dict[str, Record] = {}
        self._index = LibraryIndex(PathSource(options))

    # A Mapping's own would load every material.
    __eq__ = object.__eq__
    __hash__ = object.__hash__

    @property
    def path(self) -> Path:
        """The absolute path of its folder or file."""
        return self._source.path

    @property
    def report(self) -> Report:
        """What checking the materials found."""
        return self._index.report

    def __getitem__(self, key: str) -> Material:
        entry = self._index.require(key)
        if entry not in self._loaded:
            self._loaded.setdefault(entry, entry.load())
        return self._loaded[entry]

    def __contains__(self, key: object) -> bool:
        return self._index.find(key) is not None

    def __iter__(self) -> Iterator[str]:
        return iter(self._index.by_key)

    def __len__(self) -> int:
        return len(self._index.by_key)

    def _catalogue(self, measure: bool = True) -> dict[str, Record]:
        """Return each material's record. Only those that were handed out, or whose files changed, are read again."""
        from horsemat._sources.catalogue.record import read_records

        in_memory: dict[str, Entry] = {}
        stale: dict[str, Entry] = {}
        for key, entry in self._index.by_key.items():
            known = self._records.get(key)
            if entry in self._loaded:
                in_memory[key] = replace(ObjectEntry.of(key, self._loaded[entry]), file=entry.file)
            elif not known or not known.is_current or (measure and known.features is None):
                stale[key] = entry
        self._records |= read_records(stale | in_memory, self._index.paths, measure=measure)
        return {key: self._records[key] for key in self}

    def table(self) -> list[dict[str, Any]]:
        """Return one flat row for each material: its names, tags, mean colour, maps, memory and parameters.

        A textured parameter gives its mean. A material that cannot be read has its `error`, and few other values.

        >>> pandas.DataFrame(library.table()).query("metallic > 0.5 and max_size > 2048")
        """
        from horsemat._sources.catalogue.table import table_rows

        return table_rows(self._catalogue().values())

    def find(
        self,
        text: str | None = None,
        *,
        color: Color | None = None,
        like: str | Material | None = None,
        limit: int | None = None,
    ) -> list[str]:
        """Return the keys of the materials that have every word of `text` in a name, a tag or a map's path.

        `color` sorts them by their mean colour, the nearest first. `like` sorts them by how much they look like
        a Material, or the one with that key.

        >>> library.find("wood", color="#8b5a2b", limit=5)
        >>> library.find(like="metals/copper")[0]
        """
        from horsemat._sources.catalogue.record import read_records

        from .catalogue import find_materials

        if isinstance(like, Material):
            own = (key for key, entry in self._index.by_key.items() if self._loaded.get(entry) is like)
            like = next(own, like)
        key = None if like is None or isinstance(like, Material) else self._index.key_of(like)
        records = self._catalogue(measure=color is not None or like is not None)
        target = None if key is None else records[key]
        if isinstance(like, Material):
            (target,) = read_records({like.name: ObjectEntry.of(like.name, like)}, self._index.paths).values()
        return list(find_materials(records, text, color, target, limit))

    def duplicates(self, tolerance: float | None = None) -> list[list[str]]:
        """Return groups of keys whose materials look the same, such as a texture set and its resized copy.

        Each is within `tolerance` of the first in its group. That is 3 by default, on the scale of CIELAB delta E.

        >>> library.duplicates()
        [['brick_1k', 'brick_4k']]
        """
        from .catalogue import find_duplicates

        return find_duplicates(self._catalogue(), tolerance)

    def page(self, number: int) -> object:
        """Return one page of it, from 1, for Jupyter to show as a grid. The library itself shows its first."""
        from horsemat._ui.html import LibraryPage

        return LibraryPage(self, number)

    def _repr_html_(self) -> str:
        from horsemat._ui.html import page_html

        return page_html(self, 1)

    def __repr__(self) -> str:
        return f"<Library of {plural(len(self), 'material')} in {self.path}>"


class _Presets(Library):
    """The bundled materials. Each look-up gives a fresh one, so changing it harms no other code.

    >>> hm.render(hm.presets["gold"])
    """

    def __init__(self) -> None:
        self._source = PathSource(LoadOptions(PRESETS_FOLDER, PRESETS_FOLDER))
        self._loaded = {}
        self._records = {}

    @functools.cached_property
    def _index(self) -> LibraryIndex:  # type: ignore[override]
        """Read the folder at first use, and not at import."""
        return LibraryIndex(self._source)

    def __getitem__(self, key: str) -> Material:
        return peek_material(self, key)


presets: Library = _Presets()


def peek_material(library: Library, key: str) -> Material:
    """Return the material that a library has handed out, or else a fresh one that it does not keep."""
    entry = library._index.require(key)
    return library._loaded.get(entry) or entry.load()


def source_of(library: Library) -> PathSource:
    """Return a library's folder or file, with the materials that have unsaved edits."""
    edits = {
        entry.key: each for entry, each in list(library._loaded.items()) if definition_of(each).is_edited
    }
    return replace(library._source, edits=edits)
