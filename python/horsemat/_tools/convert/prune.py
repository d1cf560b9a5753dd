"""Removing the outputs that no source produces any more. Edited files are kept, with every file that they use."""

from __future__ import annotations

import contextlib
import functools
import json
import os
import posixpath
import re
from collections.abc import Container, Iterator
from pathlib import Path
from urllib.parse import unquote

from horsemat._base.diagnostic import Diagnostic
from horsemat._base.errors import InputError
from horsemat._base.files import display_path, files_under, folders_above
from horsemat._formats.registry import MATERIAL_READERS
from horsemat._formats.unity.guids import existing_guid, guids_mentioned
from horsemat._model.shader_info import SHADER_SUFFIX
from horsemat._report.catalog import diagnostic

from . import sidecars
from .record import Output, Record
from .store import Store

_UNITY_SUFFIXES = {".prefab", ".unity", ".asset"}
_UNSEARCHED_SUFFIXES = {".glb", ".usdc", ".usdz", ".obj"}  # these are binary, or name no texture
_DOCUMENT_SUFFIXES = {".json", SHADER_SUFFIX, *MATERIAL_READERS, *_UNITY_SUFFIXES} - _UNSEARCHED_SUFFIXES


def _words_in(text: str) -> Iterator[str]:
    """Yield every piece of text that may be a path, in a document of any format, valid or not."""
    for quoted in re.findall(r'"(?:[^"\\\n]|\\.)*"', text):
        with contextlib.suppress(ValueError):
            yield json.loads(quoted)
    yield from re.split(r"""["'@<>\r\n]""", text)
    yield from text.split()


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
        """Map each GUID and case-folded path that the user's own or edited documents refer to, to one such document."""
        references: dict[str, str] = {}
        top = self._store.path(".")
        # A scene file holds millions of other words, and only those that end in an output's name can matter.
        names = {
            posixpath.basename(relpath).casefold()
            for record in self._store.records.values()
            for relpath in record.outputs
        }
        for file in files_under(Path(top), _DOCUMENT_SUFFIXES):
            relpath = self._store.relative(str(file))
            output = self._store.output(relpath)
            if not file.is_file() or (output and not self._store.is_edited(relpath, output)):
                continue
            try:
                text = file.read_text("utf-8", "surrogateescape").replace("\0", "")
            except OSError:
                continue
            references |= dict.fromkeys(guids_mentioned(text), relpath)
            candidates = (
                each.replace("\\", "/").removeprefix("res://")
                for word in _words_in(text)
                if "." in word
                for each in (word, unquote(word))
            )
            words = {each for each in candidates if each.rpartition("/")[2].casefold() in names}
            # A path may also be relative to the library's root, which can be any folder above.
            for folder in folders_above(str(file)):
                references |= {
                    os.path.normpath(posixpath.join(folder, word)).casefold(): relpath for word in words
                }
        return references

    def _reason_to_keep(self, relpath: str, output: Output) -> str | None:
        store = self._store
        if os.path.realpath(store.path(relpath)) in self._inputs:
            return "a source uses it"
        if store.is_edited(relpath, output):
            return "it was edited"
        user = self._references.get(store.path(relpath).casefold())
        if not user and (guid := existing_guid(store.path(relpath))):
            user = self._references.get(guid)
        return f"{store.label(user)} uses it" if user else None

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
        """Prune a stale material, or report why it is kept. Return whether its file is now absent."""
        if not os.path.lexists(self._store.path(relpath)):
            return True
        reason = self._reason_to_keep_material(relpath, record)
        if self._prune and not reason:
            return self._delete(relpath)
        source = display_path(self._store.path(record.source)) if record.source else "its source"
        message = f"{source} is gone" if record.file_name in self._gone else f"{source} no longer holds it"
        hint = (
            f"it is never pruned, since {reason}; delete it yourself once you no longer need it"
            if reason
            else "pass --prune to remove it"
        )
        self.diagnostics.append(diagnostic("stale-output", self._store.label(relpath), message, hint))
        return False

    def _remove_unused(self, relpaths: list[str], record: Record) -> Iterator[str]:
        """Delete the unused textures and shader files where that is safe. Yield the paths to drop from the record."""
        unshared = (relpath for relpath in relpaths if len(self._store.owners(relpath)) == 1)
        kept = {
            relpath
            for relpath in unshared
            if os.path.lexists(self._store.path(relpath))
            and self._reason_to_keep(relpath, record.outputs[relpath])
        }
        # A texture and its sidecar stay or go together.
        for suffix in sidecars.SUFFIXES:
            kept |= {each.removesuffix(suffix) + end for each in kept for end in ("", suffix)}
        # A shader that stays needs all of its includes.
        shaders = tuple(
            "/".join([*relpath.split("/")[:2], ""]) for relpath in kept if relpath.startswith("shaders/")
        )
        for relpath in relpaths:
            is_shared = len(self._store.owners(relpath)) > 1
            if is_shared or (
                relpath not in kept and not relpath.startswith(shaders) and self._delete(relpath)
            ):
                yield relpath

    def sweep(self, record: Record) -> None:
        """Prune or report a record's stale materials, and remove the files that its other materials no longer use."""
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
