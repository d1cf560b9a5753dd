"""Libraries: the materials in a folder or a file, as a mapping."""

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
    from .catalogue.record import Record


class LibraryIndex:
    """Looks up a source's materials by key, or by a name that only one of them has."""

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
    """A read-only mapping of the materials in a folder or a file.

    A material's key is its path relative to the folder, without the suffix. You can also look a material up by its
    name, if no other material has that name. A library holds the same materials that every command finds: material
    files, and anything that `convert` can import.

    Every material is checked when the library is opened, and `report` lists the problems. A material with errors
    raises `InputError` only when you look it up. If you edit a material and pass the library to a batch function, such
    as `thumbnails` or `validate`, the function sees your unsaved edits.

    As in `load`, files in other formats may refer only to files inside the source, but material files to any file.

    Args:
        source: A folder, or a file that holds materials.
        root: The folder in which to look for a path that is not found beside its material. The default is the nearest
            folder above that has a `horsemat.toml`, or else the source folder.
        include_paths: More folders in which to look for the files that shaders include.
        missing_texture: `"error"` raises for a missing or unreadable texture. `"magenta"` draws it in magenta.
        encoding: The text encoding of MTL and OBJ files, and of file names in zip files, such as `"cp1252"`. The
            default is UTF-8.
        allow: Folders outside the source's own that a file in another format, such as glTF, may refer to.

    Raises:
        InputError: The source does not exist, or holds no materials.

    Example:
        ```python
        import horsemat as hm

        hm.presets["copper"].save("library/metals/copper.material.json")
        library = hm.Library("library")
        hm.render(library["metals/copper"])
        ```
    """

    def __init__(
        self,
        source: StrPath,
        *,
        root: StrPath | None = None,
        include_paths: Iterable[StrPath] = (),
        missing_texture: MissingTexture = "error",
        encoding: str | None = None,
        allow: StrPath | Iterable[StrPath] = (),
    ) -> None:
        options = LoadOptions.from_arguments(root, include_paths, missing_texture, encoding, allow)
        options = options.at(as_path(source))
        self._source = PathSource(options.absolute())
        self._loaded: dict[Entry, Material] = {}
        self._records: dict[str, Record] = {}
        self._index = LibraryIndex(PathSource(options))

    # Mapping.__eq__ would load every material.
    __eq__ = object.__eq__
    __hash__ = object.__hash__

    @property
    def path(self) -> Path:
        """The absolute path of the library's folder or file."""
        return self._source.path

    @property
    def report(self) -> Report:
        """The problems that were found when the library was opened."""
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
        """Return each material's catalogue record.

        A record is made again only if its files have changed, or if the user has the material and may have edited it.
        """
        from .catalogue.record import read_records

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
        """Describe every material as one row of a flat table, which `pandas.DataFrame` accepts as it is.

        The columns are `key`, `name`, `source`, `shader`, `tags`, `mean_color`, `maps`, `map_files`, `map_sizes`,
        `max_texture_size`, `memory_bytes` and `error`, followed by the shaders' parameters. A parameter that has a
        texture gives the texture's mean.

        A material that cannot be read has its `error` set, and few other values.

        Returns:
            One dict for each material. All have the same keys, with None where a column does not apply.

        Example:
            ```python
            import horsemat as hm

            metals = [row["key"] for row in hm.presets.table() if (row["metallic"] or 0) > 0.5]
            assert "gold" in metals
            ```
        """
        from .catalogue.table import table_rows

        return table_rows(self._catalogue().values())

    def find(
        self,
        text: str | None = None,
        *,
        color: Color | None = None,
        like: str | Material | None = None,
        limit: int | None = None,
    ) -> list[str]:
        """Search for materials by text, by colour or by similarity to another material.

        Args:
            text: Words that must all occur in a material's key, name, shader, tags or texture paths. Case and accents
                are ignored.
            color: Sort by the distance of each material's mean colour from this one, nearest first. It is three linear
                numbers, or sRGB `"#rrggbb"`.
            like: Sort by similarity to this material, or to the material with this key. It cannot be combined with
                `color`.
            limit: The maximum number of results.

        Returns:
            The keys of the matching materials.

        Example:
            ```python
            import horsemat as hm

            assert hm.presets.find("plastic red") == ["plastic_red"]
            assert hm.presets.find(color="#2060c0", limit=1) == ["plastic_blue"]
            ```
        """
        from .catalogue import find_materials
        from .catalogue.record import read_records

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
        """Find groups of materials that look the same, such as a texture set and a resized copy of it.

        Args:
            tolerance: How far a material may differ from the first in its group, on the scale of CIELAB delta E. The
                default is 3.

        Returns:
            The keys of the materials in each group.
        """
        from .catalogue import find_duplicates

        return find_duplicates(self._catalogue(), tolerance)

    def page(self, number: int) -> object:
        """Return an object that Jupyter displays as one page of the library's grid of thumbnails.

        Args:
            number: The page number, counted from 1. Displaying the library itself shows page 1.
        """
        from horsemat._ui.html import LibraryPage

        return LibraryPage(self, number)

    def _repr_html_(self) -> str:
        from horsemat._ui.html import page_html

        return page_html(self, 1)

    def __repr__(self) -> str:
        return f"<Library of {plural(len(self), 'material')} in {self.path}>"


class _Presets(Library):
    """The bundled materials. Each lookup loads a new Material, so editing one does not affect other code."""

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
"""The materials that come with horsemat, as a `Library`.

Each lookup returns a new `Material`, so you can edit it freely.

Example:
    ```python
    import horsemat as hm

    print(list(hm.presets))
    hm.render(hm.presets["gold"])
    ```
"""


def peek_material(library: Library, key: str) -> Material:
    """Return a material that the library has already loaded, or else load one without keeping it."""
    entry = library._index.require(key)
    return library._loaded.get(entry) or entry.load()


def source_of(library: Library) -> PathSource:
    """Return a library as a source for a batch, including the materials that have unsaved edits."""
    edits = {
        entry.key: each for entry, each in list(library._loaded.items()) if definition_of(each).is_edited
    }
    return replace(library._source, edits=edits)
