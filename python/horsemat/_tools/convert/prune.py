"""Removing the outputs that no source produces any more. Edited files are kept, with every file that they use."""

from __future__ import annotations

import functools
import os
from collections.abc import Container, Iterator

from horsemat._base.diagnostic import Diagnostic
from horsemat._base.errors import InputError
from horsemat._base.files import display_path
from horsemat._base.text import plural
from horsemat._formats.unity.guids import existing_guid
from horsemat._report.catalog import diagnostic

from . import sidecars
from .record import Output, Record, shader_folder_of
from .references import find_references
from .store import Store


class Pruner:
    """Finds the stale files in an output folder, and reports or removes them."""

    def __init__(self, store: Store, gone: Container[str], inputs: Container[str], *, prune: bool) -> None:
        """`gone` names the records whose sources no longer exist. `inputs` are the real paths of source files."""
        self._store = store
        self._gone = gone
        self._inputs = inputs
        self._prune = prune
        self.removed: list[str] = []
        self.diagnostics: list[Diagnostic] = []

    @functools.cached_property
    def _references(self) -> dict[str, str]:
        return find_references(self._store)

    def _source_of(self, record: Record) -> str:
        return display_path(self._store.path(record.source)) if record.source else "its source"

    def _reason_to_keep(self, relpath: str, output: Output) -> str | None:
        store = self._store
        if os.path.realpath(store.path(relpath)) in self._inputs:
            return "a source uses it"
        if store.is_edited(relpath, output):
            return "it was edited"
        user = self._references.get(store.path(relpath).casefold())
        if not user and (guid := existing_guid(store.path(relpath))):
            user = self._references.get(guid)
        return f"{display_path(user)} uses it" if user else None

    def _reason_to_keep_material(self, relpath: str, record: Record) -> str | None:
        output = record.outputs[relpath]
        edited = next(
            (each for each in output.uses if self._store.is_edited(each, record.outputs[each])), None
        )
        return self._reason_to_keep(relpath, output) or (edited and f"{self._store.label(edited)} was edited")

    def _delete(self, relpath: str) -> bool:
        """Delete a file if it exists, and return whether that succeeded."""
        try:
            if os.path.lexists(self._store.path(relpath)):
                self._store.delete(relpath)
                self.removed.append(relpath)
        except OSError as error:
            self.diagnostics.append(
                diagnostic("write-failed", self._store.label(relpath), f"cannot remove it: {error.strerror}")
            )
            return False
        return True

    def _remove_material(self, relpath: str, record: Record) -> bool:
        """Prune a stale material, or report why it is kept. Return whether to drop it from the record."""
        is_taken_over = len(self._store.owners(relpath)) > 1
        if is_taken_over or not os.path.lexists(self._store.path(relpath)):
            return True
        reason = self._reason_to_keep_material(relpath, record)
        if self._prune and not reason:
            return self._delete(relpath)
        source = self._source_of(record)
        message = f"{source} is gone" if record.file_name in self._gone else f"{source} no longer holds it"
        hint = (
            f"it is never pruned, since {reason}; delete it, or rename it and update any file that uses it"
            if reason
            else "pass --prune to remove it"
        )
        self.diagnostics.append(diagnostic("stale-output", self._store.label(relpath), message, hint))
        return False

    def _removable(self, relpaths: list[str], record: Record) -> list[str]:
        """Return those of a record's unused textures and shader files that nothing else needs."""
        kept = {
            relpath
            for relpath in relpaths
            if os.path.lexists(self._store.path(relpath))
            and self._reason_to_keep(relpath, record.outputs[relpath])
        }
        # A texture and its sidecar stay or go together.
        for suffix in sidecars.SUFFIXES:
            kept |= {each.removesuffix(suffix) + end for each in kept for end in ("", suffix)}
        # A shader that stays needs all of its includes.
        shaders = set(filter(None, map(shader_folder_of, kept)))
        return [each for each in relpaths if each not in kept and shader_folder_of(each) not in shaders]

    def _remove_unused(self, relpaths: list[str], record: Record) -> Iterator[str]:
        """Prune or report the textures and shader files that no material uses. Yield those to drop from the record."""
        store = self._store
        shared = {relpath for relpath in relpaths if len(store.owners(relpath)) > 1}
        yield from shared
        left = []
        for relpath in self._removable([each for each in relpaths if each not in shared], record):
            if not self._prune and os.path.lexists(store.path(relpath)):
                left.append(relpath)
            elif self._delete(relpath):
                yield relpath
        if left:
            first, *others = sorted(left)
            rest = f", or {plural(len(others), 'other file')}" if others else ""
            message = f"the materials of {self._source_of(record)} no longer use it{rest}"
            hint = f"pass --prune to remove {'them' if others else 'it'}"
            self.diagnostics.append(diagnostic("stale-output", store.label(first), message, hint))

    def sweep(self, record: Record) -> None:
        """Prune or report a record's stale materials, and the files that its other materials no longer use."""
        is_gone = record.file_name in self._gone
        materials = record.materials()
        dropped = {
            relpath
            for relpath, each in materials.items()
            if (is_gone or each.is_stale) and self._remove_material(relpath, record)
        }
        used = {file for relpath, each in materials.items() if relpath not in dropped for file in each.uses}
        unused = [relpath for relpath in record.outputs if relpath not in materials and relpath not in used]
        dropped.update(self._remove_unused(unused, record))
        if dropped or (is_gone and not record.outputs):
            try:
                self._store.release(record, dropped, is_gone=is_gone)
            except (OSError, InputError) as error:
                cause = getattr(error, "strerror", None) or str(error)
                self.diagnostics.append(diagnostic("write-failed", self._store.label(".horsemat"), cause))
