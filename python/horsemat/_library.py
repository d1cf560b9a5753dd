"""Folders of materials."""

from __future__ import annotations

import contextlib
import functools
import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypeAlias

from . import _native
from ._errors import InputError, NotFoundError, UsageError
from ._files import StrPath, absolute, as_path, as_several
from ._material import Material, load_from
from ._origin import MissingTexture, Origin
from ._report import Diagnostic, Report, in_reading_order, plural


@dataclass(frozen=True)
class Entry:
    """A material file that a source holds. There may be very many, so their Paths are made when asked for."""

    key: str
    file: str
    root: str
    source: Origin
    name: str | None
    shader: str | None
    """A built-in name or an absolute path; None if the material has errors."""

    @property
    def is_sound(self) -> bool:
        return self.shader is not None

    @property
    def has_own_shader(self) -> bool:
        return os.sep in (self.shader or "")

    def absolute(self) -> Entry:
        return replace(self, file=str(self.path.absolute()), root=str(Path(self.root).absolute()))

    @property
    def path(self) -> Path:
        return Path(self.file)

    @property
    def origin(self) -> Origin:
        return replace(self.source, path=self.path, root=Path(self.root))


def _open(origin: Origin, found: list[Diagnostic]) -> tuple[_native.Handle, list[Entry]]:
    with _native.reporting(found) as report:
        handle = _native.create("library", "library_load", origin.desc(report))
    out, entries = _native.Struct("library_entry"), []
    for index in range(_native.call_for_size("library_count", handle)):
        _native.call("library_get", handle, index, out)
        each = out.pointer
        key, file, root = map(_native.path_text, (each.key, each.path, each.root))
        entries.append(Entry(key, file, root, origin, _native.text(each.name), _native.text(each.shader)))
    return handle, entries


@dataclass(frozen=True)
class _Contents:
    keys: list[str]
    loaders: list[Callable[[], Material]]
    find: Callable[[str], int]
    report: Report
    files: list[str]
    """Empty if the materials are imported."""

    @classmethod
    def scanned(cls, origin: Origin) -> _Contents:
        found: list[Diagnostic] = []
        handle, entries = _open(origin, found)
        return cls(
            [entry.key for entry in entries],
            [functools.partial(load_from, entry.origin.absolute()) for entry in entries],
            lambda key: _native.call_for_size("library_find", handle, key, None),
            Report(file_count=len(entries), diagnostics=in_reading_order(found)),
            [absolute(entry.file) for entry in entries],
        )

    @classmethod
    def imported(cls, origin: Origin) -> _Contents:
        from ._convert.in_memory import index_of, list_materials

        listed, report = list_materials(origin)
        return cls(
            [each.key for each in listed], [each.load for each in listed], index_of(listed), report, []
        )


class Library(Mapping[str, Material]):
    """The materials under a folder, by their relative paths without ".material.json". A unique name works too.

    They are all checked up front. One that has errors raises them when it is asked for, and `report` lists all.
    A source with no material file is imported, as `convert` would. The other arguments are as for `load`.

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
    ) -> None:
        origin = Origin.of(source, root, include_paths, missing_texture)
        self._origin = origin.absolute()
        self._materials: dict[int, Material] = {}
        self._contents = _Contents.imported(origin) if origin.is_foreign else _Contents.scanned(origin)

    # As a Mapping's, these would load every material.
    __eq__, __hash__ = object.__eq__, object.__hash__

    @property
    def path(self) -> Path:
        assert self._origin.path
        return self._origin.path

    @property
    def report(self) -> Report:
        """What checking the materials found."""
        return self._contents.report

    def _index(self, key: object) -> int:
        if not isinstance(key, str):
            raise NotFoundError(f"a library's keys are strings, not {key!r}")
        try:
            return self._contents.find(key)
        except (InputError, UsageError) as error:
            raise NotFoundError(str(error)) from None

    def _load(self, key: str) -> Material:
        """The one that has been asked for already, or else a fresh one that is not kept."""
        index = self._index(key)
        return self._materials[index] if index in self._materials else self._contents.loaders[index]()

    def __getitem__(self, key: str) -> Material:
        index = self._index(key)
        if index not in self._materials:
            self._materials.setdefault(index, self._contents.loaders[index]())
        return self._materials[index]

    def __contains__(self, key: object) -> bool:
        try:
            self._index(key)
        except NotFoundError:
            return False
        return True

    def __iter__(self) -> Iterator[str]:
        return iter(self._contents.keys)

    def __len__(self) -> int:
        return len(self._contents.keys)

    def page(self, number: int) -> object:
        """A part of it, from 1, for Jupyter to show as a grid. The library itself shows its first."""
        from ._html import Page, page_count

        if not isinstance(number, int) or not 1 <= number <= page_count(self):
            raise UsageError(f"this library has pages 1 to {page_count(self)}, not {number!r}")
        return Page(self, number)

    def _repr_html_(self) -> str:
        from ._html import Page

        return Page(self, 1)._repr_html_()

    def __repr__(self) -> str:
        return f"<Library of {plural(len(self), 'material')} in {self.path}>"


class _Presets(Library):
    """The bundled materials. Each look-up gives a fresh one, so changing it harms no other code.

    >>> hm.render(hm.presets["gold"])
    """

    def __init__(self) -> None:
        folder = Path(__file__).with_name("_presets")
        self._origin, self._materials = Origin(folder, folder), {}

    @functools.cached_property
    def _contents(self) -> _Contents:  # type: ignore[override]
        """The folder is read at first use, not at import."""
        return _Contents.scanned(self._origin)

    def __getitem__(self, key: str) -> Material:
        return self._load(key)


presets: Library = _Presets()

Sources: TypeAlias = StrPath | Library | Iterable[StrPath | Library]


def as_list(sources: Sources) -> list[StrPath | Library]:
    listed = [sources] if isinstance(sources, str | os.PathLike | Library) else sources
    if not isinstance(listed, Iterable) or isinstance(listed, Material) or not (listed := list(listed)):
        raise UsageError(f"expected one or more files or folders, not {sources!r}")
    return listed


def path_of(source: StrPath | Library) -> Path:
    return source.path if isinstance(source, Library) else as_path(source)


def scan(
    sources: Sources,
    root: StrPath | None,
    include_paths: Iterable[StrPath],
    missing_texture: MissingTexture = "error",
) -> tuple[list[Entry], list[Diagnostic]]:
    """Every material file in the sources, each once, and what the C library finds wrong with them."""
    include_paths = as_several(include_paths)
    entries: dict[str, Entry] = {}
    diagnostics: list[Diagnostic] = []
    for source in as_list(sources):
        found: list[Diagnostic] = []
        origin = (
            source._origin
            if isinstance(source, Library)
            else Origin.of(source, root, include_paths, missing_texture)
        )
        with contextlib.suppress(InputError):  # `found` has it
            for entry in _open(origin, found)[1]:
                entries.setdefault(absolute(entry.file), entry)
        diagnostics += found
    return list(entries.values()), diagnostics
