"""A material's document, kept in step with the C library and with its files. Its instances share it."""

from __future__ import annotations

import contextlib
import copy
import json
import weakref
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, ClassVar, NamedTuple, TypeVar

from horsemat import _native
from horsemat._base.diagnostic import Diagnostic, errors_in
from horsemat._base.errors import Error, InputError, UsageError, warn
from horsemat._base.files import Stamp, file_stamp, forward_slashes, is_inside

from .document import Document, document_text
from .load_options import LoadOptions

PRESETS_FOLDER = Path(__file__).parent.with_name("_presets")

_T = TypeVar("_T")


class StoredCopy(NamedTuple):
    """What a file held when it was last read or written."""

    stamp: Stamp
    document: Document


def _frozen(document: Document) -> Document:
    """Copy a document. Only its metadata is ever changed in place."""
    return {key: copy.deepcopy(value) if key == "metadata" else value for key, value in document.items()}


def submit_document(
    document: Mapping[str, Any],
    options: LoadOptions,
    call: Callable[[_native.Struct], _T],
    found: list[Diagnostic],
) -> _T:
    """Give the C library a document that Python made, and add what it finds to `found`.

    Line numbers in that document would mean nothing to the user, so its own diagnostics have no file or line.
    """
    own_names = (forward_slashes(str(options.path)), "<material>", "<overrides>")
    reported: list[Diagnostic] = []
    try:
        try:
            with _native.reporting(reported) as report:
                return call(options.desc(report, text=document_text(document)))
        finally:
            for each in reported:
                is_own = each.file in own_names
                found.append(
                    replace(each, file="", line=None, column=None, source_line=None) if is_own else each
                )
    except InputError:
        if not found:
            raise
        kind = InputError if all(each.file for each in found) else UsageError
        raise kind("\n".join(map(str, errors_in(found))), found) from None


def warn_about_parameters(found: Iterable[Diagnostic], names: Iterable[str]) -> None:
    """Turn the diagnostics about the parameters that a user has just set into Python warnings."""
    pointers = tuple(f"/parameters/{name}/" for name in names)
    for each in found:
        if (each.pointer or "").startswith(pointers):
            warn(f"{each.message}; {each.hint}" if each.hint else each.message)


def _load_definition(desc: _native.Struct) -> _native.Handle:
    return _native.create("material", "material_load", desc)


def check_document(document: Document, options: LoadOptions) -> list[Diagnostic]:
    """Return all that the C library finds in a document, errors included."""
    found: list[Diagnostic] = []
    try:
        submit_document(document, options, _load_definition, found)
    except Error:
        if not found:
            raise
    return found


class Definition:
    """A document, and the C library's definition of it."""

    _following_files: ClassVar[weakref.WeakKeyDictionary[Definition, Stamp]] = weakref.WeakKeyDictionary()
    """Those that a hot reload may replace, each with the stamp that its file had when it was read."""

    def __init__(self, handle: _native.Handle, document: Document, options: LoadOptions) -> None:
        self.handle = handle
        self.options = options.absolute()
        self.stored: dict[Path, StoredCopy] = {}
        """The files that hold this material, and that it may replace. The one used last comes last."""
        self._document = document
        self._new_metadata: dict[str, Any] = {}
        self._unedited = _frozen(document)

    @classmethod
    def from_document(cls, document: Document, options: LoadOptions, found: list[Diagnostic]) -> Definition:
        return cls(submit_document(document, options, _load_definition, found), document, options)

    @classmethod
    def from_file(cls, options: LoadOptions) -> Definition:
        assert options.path
        stamp = file_stamp(options.path)
        with _native.reporting([]) as report:
            handle = _load_definition(options.desc(report))
        try:
            document = json.loads(options.path.read_bytes())
        except (OSError, ValueError) as error:
            raise InputError(f"{options.path} changed while it was being read: {error}") from None
        definition = cls(handle, document, options)
        path = definition.options.path
        assert path
        if not is_inside(path, PRESETS_FOLDER):
            definition.stored[path] = StoredCopy(stamp, definition._unedited)
        cls._following_files[definition] = stamp
        return definition

    @property
    def metadata(self) -> Any:
        """The document's metadata or, while it has none, a dict that joins it once it has a key."""
        own = self._document.get("metadata")
        return self._new_metadata if own is None else own

    @property
    def document(self) -> Document:
        """The document now. Do not change it in place; give a new one to `replace`."""
        if self._new_metadata and self._document.get("metadata") is None:
            return {**self._document, "metadata": self._new_metadata}
        return self._document

    @property
    def is_edited(self) -> bool:
        """Whether it differs from what it was made from, or from what has since been saved to its own file."""
        return self.document != self._unedited

    def replace(self, document: Document, changed: Iterable[str] = ()) -> None:
        """Take a new document, or raise and change nothing. `changed` names the parameters to warn about."""
        found: list[Diagnostic] = []
        submit_document(
            document, self.options, lambda desc: _native.call("material_replace", self.handle, desc), found
        )
        self._adopt(document)
        self._following_files.pop(self, None)
        warn_about_parameters(found, changed)

    def _adopt(self, document: Document) -> None:
        self._document = document
        if self._new_metadata:
            self._new_metadata = {}

    def mark_stored(self, path: Path, stamp: Stamp) -> None:
        """Note that a file holds the document as it is now."""
        path = path.absolute()
        self.stored.pop(path, None)
        self.stored[path] = StoredCopy(stamp, _frozen(self.document))
        if path == self.options.path:
            self._unedited = self.stored[path].document

    @classmethod
    def follow_reloaded_files(cls) -> None:
        """Read again the documents whose files a hot reload has swapped in. A broken edit changes nothing."""
        for each, stamp in list(cls._following_files.items()):
            path = each.options.path
            if path and file_stamp(path) != stamp:
                with contextlib.suppress(InputError):
                    fresh = cls.from_file(each.options)
                    each._adopt(fresh.document)
                    each._unedited = fresh._unedited
                    each.stored |= fresh.stored
                    cls._following_files[each] = cls._following_files.pop(fresh)
