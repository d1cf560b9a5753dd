"""Editing a MaterialX file and its includes in memory."""

from __future__ import annotations

import functools
import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

from horsemat._base.errors import InputError
from horsemat._base.files import absolute, is_folder
from horsemat._formats.filenames import identifier
from horsemat._formats.import_context import MAX_TEXT_SIZE, ImportContext
from horsemat._formats.materialx.library import is_standard_definition
from horsemat._formats.materialx.node_inputs import PortValue, existing_port, read_value, spell_value
from horsemat._formats.materialx.patch import Site, patch_values, possible_sites
from horsemat._formats.materialx.read import load_document, roots, translating_errors
from horsemat._formats.options import ConvertOptions
from horsemat._formats.source_image import SourceImage
from horsemat._model.load_options import LoadOptions

from .confine import boundary_around
from .file_watch import FileWatch
from .graph_materials import Built, root_material

MAIN = ""
"""The key of the file that was opened. An included file's key is its absolute path."""


class Change(NamedTuple):
    """A new value for one port, and the site in a file where it is to be written."""

    file: str
    site: Site
    text: str
    image: tuple[str, bytes] | None = None
    """The path and the contents of a new image, if the value refers to one."""


class _DraftContext(ImportContext):
    """An import context that reads a draft's files from memory. A file read from the disk is added to `files`."""

    def __init__(self, draft: Draft) -> None:
        boundary = boundary_around([LoadOptions(draft.path)], draft.allow)
        super().__init__(draft.path, ConvertOptions(keeps_graphs=True), boundary)
        self.files = dict(draft.contents)
        self._new_images = draft.images
        self._main = absolute(draft.path)
        self._watch = draft.watch

    def contents(
        self, path: Path | None = None, limit: int = MAX_TEXT_SIZE, first: int | None = None
    ) -> bytes:
        if path:  # source code, which is never edited
            return super().contents(path, limit, first)
        key = MAIN if absolute(self.path) == self._main else absolute(self.path)
        if key not in self.files:
            self._watch.add(self.path)
            self.files[key] = super().contents(None, limit)
        return self.files[key][:first]

    def image(self, written: str, folder: Path | None = None, **place: Any) -> SourceImage:
        path = absolute((folder or self.path.parent) / written)
        if data := self._new_images.get(path):
            return self.embedded(path, Path(path).name, lambda: data)
        return super().image(written, folder, **place)


class Parsed(NamedTuple):
    document: Any
    context: _DraftContext


def _attributes(document: Any) -> dict[str, dict[str, str]]:
    return {
        each.getNamePath(): {name: each.getAttribute(name) for name in each.getAttributeNames()}
        for each in document.traverseTree()
    }


@dataclass(frozen=True)
class Draft:
    """A MaterialX file with unsaved changes. A draft is immutable, so an undo history can keep earlier ones.

    Ports are identified by their paths in the parsed document.
    """

    path: Path = field(compare=False)
    watch: FileWatch = field(compare=False)
    """Collects every file that the draft reads or looks for."""
    allow: tuple[Path, ...] = field(compare=False)
    """Folders outside the file's own that it may refer to."""
    files: Mapping[str, bytes] = field(default_factory=dict)
    """The documents as they were read."""
    changes: Mapping[str, Change] = field(default_factory=dict)
    _unchanged: Draft | None = field(default=None, compare=False)

    @classmethod
    def read(cls, path: Path, watch: FileWatch, allow: tuple[Path, ...]) -> Draft:
        return cls(path, watch, allow, cls(path, watch, allow).parsed.context.files)

    @property
    def original(self) -> Draft:
        """The same files, with no changes."""
        return self._unchanged or self

    @functools.cached_property
    def contents(self) -> dict[str, bytes]:
        """The documents with the changes written into them."""
        return {
            key: patch_values(
                data, {each.site: each.text for each in self.changes.values() if each.file == key}
            )
            for key, data in self.files.items()
        }

    @property
    def images(self) -> dict[str, bytes]:
        """The new images that the changes name, by their absolute paths."""
        return dict(each.image for each in self.changes.values() if each.image)

    @functools.cached_property
    def parsed(self) -> Parsed:
        context = _DraftContext(self)
        try:
            with translating_errors(context):
                return Parsed(load_document(context), context)
        finally:
            self.watch.add_used(context)

    @functools.cached_property
    def roots(self) -> dict[str, Any]:
        """The elements that can be drawn, by name. If a name repeats, later elements are keyed by their paths."""
        document, context = self.parsed
        found: dict[str, Any] = {}
        with translating_errors(context):
            for name, root in roots(document):
                found[root.getNamePath() if name in found else name] = root
        if not found:
            raise context.error("it holds no material, and no graph with an output", code="no-materials")
        return found

    def build(self, name: str) -> Built:
        """Make the material of one root, reading its images from the disk afresh."""
        context = _DraftContext(self)
        try:
            built = root_material(name, self.roots[name], context)
        finally:
            self.watch.add_used(context)
        return built._replace(warnings=[*self.parsed.context.diagnostics, *built.warnings])

    @property
    def names_other_files(self) -> bool:
        """Whether the document refers to any other file, such as an include or an image."""
        document, context = self.parsed
        return bool(context.used or context.searches) or any(
            each.getAttribute("file")
            or (each.getAttribute("type") == "filename" and each.getAttribute("value"))
            for each in document.traverseTree()
        )

    def new_context(self) -> ImportContext:
        return _DraftContext(self)

    # ---- Values

    def value(self, port: str) -> PortValue | None:
        change = self.changes.get(port)
        return read_value(self.original.parsed.document, port, change.text if change else None)

    def _with(self, changes: Mapping[str, Change]) -> Draft:
        return replace(self, changes=changes, _unchanged=self.original) if changes else self.original

    def without(self, port: str) -> Draft:
        """Return a draft in which a port has its original value."""
        return self._with({path: each for path, each in self.changes.items() if path != port})

    def with_value(self, port: str, value: PortValue) -> Draft:
        """Return a draft with a port's value changed. Raise InputError if the change could not be saved."""
        document, before = self.original.parsed.document, self.original.value(port)
        if before is None:
            raise InputError(f'"{port}" holds no value in {self.path.name}, so it cannot be changed')
        text = spell_value(document, port, value)
        if text == spell_value(document, port, before):
            return self.without(port)
        known = self.changes.get(port)
        change = Change(known.file, known.site, text) if known else self.original._locate(port, text)
        return self._with({**self.changes, port: change})

    def with_image(self, port: str, data: bytes) -> Draft:
        """Return a draft in which a port has a new image. It will be saved in the folder of the port's fileprefix."""
        suffix = SourceImage("image", data=data).suffix
        if not suffix:
            raise InputError("the file is not an image in a format that horsemat reads")
        name = f"{identifier(self.path.stem)}.{hashlib.sha256(data).hexdigest()[:12]}{suffix}"
        changes = self.with_value(port, name).changes
        if port not in changes:
            return self._with(changes)
        with existing_port(self.original.parsed.document, port) as element:
            prefix = element.getActiveFilePrefix()
        path = absolute(Path(changes[port].file or self.path).parent / f"{prefix}{name}")
        if not is_folder(Path(path).parent):
            raise InputError(f'the fileprefix "{prefix}" leads to no folder that could hold a new image')
        return self._with({**changes, port: changes[port]._replace(image=(path, data))})

    def _locate(self, port: str, text: str) -> Change:
        """Find where to write a value, by trying each site until parsing shows that only that port has changed."""
        document, context = self.parsed
        top = document.getChild(port.partition("/")[0])
        source_uri = top.getActiveSourceUri()
        file = MAIN if source_uri == absolute(context.path).encode(errors="replace").decode() else source_uri
        if file not in self.files or (file != MAIN and is_standard_definition(top)):
            raise InputError(f'"{port}" is part of MaterialX\'s standard library, so it cannot be changed')
        with existing_port(document, port) as element:
            kind, wanted = element.getType(), _attributes(document)
        wanted[port]["value"] = text
        for site in possible_sites(self.files[file], port, kind):
            change = Change(file, site, text)
            try:
                if _attributes(self._with({port: change}).parsed.document) == wanted:
                    return change
            except InputError:
                continue
        raise InputError(
            f'"{port}" cannot be changed: {Path(file or self.path).name} has no place for that value alone. '
            "MaterialX adds such nodes when it upgrades an old document"
        )

    def check(self) -> None:
        """Raise InputError unless every change reads back as it was made."""
        for port, change in self.changes.items():
            element = self.parsed.document.getDescendant(port)
            if not element or element.getValueString() != change.text:
                raise InputError(f'"{port}" would not read back as "{change.text}", so nothing is saved')

    def moved_onto(self, fresh: Draft) -> tuple[Draft, list[str]]:
        """Apply the same changes to a newer version of the files.

        Also return the ports whose change was lost, because the newer version changed or removed them.
        """
        changes, lost = {}, []
        for port, change in self.changes.items():
            now = fresh.value(port)
            if now == self.value(port):
                continue
            try:
                if now == self.original.value(port):
                    changes[port] = fresh._locate(port, change.text)._replace(image=change.image)
                    continue
            except InputError:
                pass
            lost.append(port)
        return fresh._with(changes), lost
