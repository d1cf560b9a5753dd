"""A material's document, kept in sync with the C library and with its files. All its instances share it."""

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
    """A file's stamp and contents when it was last read or written."""

    stamp: Stamp
    document: Document


def _snapshot(document: Document) -> Document:
    """Copy a document so that later edits do not affect the copy. Only metadata is ever changed in place."""
    return {key: copy.deepcopy(value) if key == "metadata" else value for key, value in document.items()}


def submit_document(
    document: Mapping[str, Any],
    options: LoadOptions,
    call: Callable[[_native.Struct], _T],
    found: list[Diagnostic],
) -> _T:
    """Pass a document from Python to the C library through `call`, and append the diagnostics to `found`.

    The user never sees that document's text, so diagnostics about it lose their file and line.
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
    """Return every diagnostic that the C library reports for a document. Errors are returned, not raised."""
    found: list[Diagnostic] = []
    try:
        submit_document(document, options, _load_definition, found)
    except Error:
        if not found:
            raise
    return found


class Definition:
    """A material's document, together with the C library's handle for it."""

    _reloadable: ClassVar[weakref.WeakKeyDictionary[Definition, Stamp]] = weakref.WeakKeyDictionary()
    """The definitions that a hot reload may replace, each with its file's stamp from when it was read."""

    def __init__(self, handle: _native.Handle, document: Document, options: LoadOptions) -> None:
        self.handle = handle
        self.options = options.absolute()
        self.stored: dict[Path, StoredCopy] = {}
        """The files that hold this material, which `save` may overwrite. The most recently used is last."""
        self._document = document
        self._new_metadata: dict[str, Any] = {}
        self._unedited = _snapshot(document)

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
        cls._reloadable[definition] = stamp
        return definition

    @property
    def metadata(self) -> Any:
        """The document's metadata. If there is none, this is a dict that joins the document once it has a key."""
        own = self._document.get("metadata")
        return self._new_metadata if own is None else own

    @property
    def document(self) -> Document:
        """The current document. Do not change it in place; pass a new one to `replace`."""
        if self._new_metadata and self._document.get("metadata") is None:
            return {**self._document, "metadata": self._new_metadata}
        return self._document

    @property
    def is_edited(self) -> bool:
        """Whether the document has changed since it was created, loaded, or last saved to its own file."""
        return self.document != self._unedited

    def replace(self, document: Document, changed: Iterable[str] = ()) -> None:
        """Replace the document, or raise and change nothing. `changed` names the parameters to warn about."""
        found: list[Diagnostic] = []
        submit_document(
            document, self.options, lambda desc: _native.call("material_replace", self.handle, desc), found
        )
        self._adopt(document)
        self._reloadable.pop(self, None)
        warn_about_parameters(found, changed)

    def _adopt(self, document: Document) -> None:
        self._document = document
        if self._new_metadata:
            self._new_metadata = {}

    def mark_stored(self, path: Path, stamp: Stamp) -> None:
        """Record that a file now holds the current document."""
        path = path.absolute()
        self.stored.pop(path, None)
        self.stored[path] = StoredCopy(stamp, _snapshot(self.document))
        if path == self.options.path:
            self._unedited = self.stored[path].document

    @classmethod
    def refresh_reloaded(cls) -> None:
        """Read again the documents that the C library has hot-reloaded. A file with errors is skipped."""
        for each, stamp in list(cls._reloadable.items()):
            path = each.options.path
            if path and file_stamp(path) != stamp:
                with contextlib.suppress(InputError):
                    fresh = cls.from_file(each.options)
                    each._adopt(fresh.document)
                    each._unedited = fresh._unedited
                    each.stored |= fresh.stored
                    cls._reloadable[each] = cls._reloadable.pop(fresh)
