"""Removing the outputs that no source gives any longer. What was edited stays, and so does whatever that uses."""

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
    """Yield whatever may be a path in a document of any format, even a broken one."""
    for quoted in re.findall(r'"(?:[^"\\\n]|\\.)*"', text):
        with contextlib.suppress(ValueError):
            yield json.loads(quoted)
    yield from re.split(r"""["'@<>\r\n]""", text)
    yield from text.split()


class Pruner:
    """Finds what is left over in an output folder, and removes what it may."""

    def __init__(self, store: Store, gone: Container[str], inputs: Container[str], *, prune: bool) -> None:
        """`gone` names the records whose sources are gone. `inputs` are real paths that must stay."""
        self._store = store
        self._gone = gone
        self._inputs = inputs
        self._prune = prune
        self.removed: list[str] = []
        self.diagnostics: list[Diagnostic] = []

    @functools.cached_property
    def _mentions(self) -> dict[str, str]:
        """Map the GUIDs and case-folded paths that edited and unrecorded documents may mean to one such document."""
        mentions: dict[str, str] = {}
        top = self._store.path(".")
        # A scene file holds millions of other words, and only those that end in an output's name can matter.
        names = {
            posixpath.basename(place).casefold()
            for record in self._store.records.values()
            for place in record.outputs
        }
        for file in files_under(Path(top), _DOCUMENT_SUFFIXES):
            place = self._store.relative(str(file))
            output = self._store.output(place)
            if not file.is_file() or (output and not self._store.is_edited(place, output)):
                continue
            try:
                text = file.read_text("utf-8", "surrogateescape").replace("\0", "")
            except OSError:
                continue
            mentions |= dict.fromkeys(guids_mentioned(text), place)
            candidates = (
                each.replace("\\", "/").removeprefix("res://")
                for word in _words_in(text)
                if "." in word
                for each in (word, unquote(word))
            )
            words = {each for each in candidates if each.rpartition("/")[2].casefold() in names}
            # A path is tried under its library's root too, which may be any folder above.
            for folder in folders_above(str(file)):
                mentions |= {
                    os.path.normpath(posixpath.join(folder, word)).casefold(): place for word in words
                }
        return mentions

    def _reason_to_keep(self, place: str, output: Output) -> str | None:
        store = self._store
        if os.path.realpath(store.path(place)) in self._inputs:
            return "a source uses it"
        if store.is_edited(place, output):
            return "it was edited"
        user = self._mentions.get(store.path(place).casefold())
        if not user and (guid := existing_guid(store.path(place))):
            user = self._mentions.get(guid)
        return f"{store.label(user)} uses it" if user else None

    def _reason_to_keep_material(self, place: str, record: Record) -> str | None:
        output = record.outputs[place]
        edited = next(
            (each for each in output.uses if self._store.is_edited(each, record.outputs[each])), None
        )
        return self._reason_to_keep(place, output) or (edited and f"{self._store.label(edited)} was edited")

    def _delete(self, place: str) -> bool:
        try:
            if os.path.lexists(self._store.path(place)):
                self._store.delete(place)
                self.removed.append(place)
        except OSError as error:
            self.diagnostics.append(
                diagnostic("write-failed", self._store.label(place), f"cannot remove it: {error.strerror}")
            )
            return False
        return True

    def _remove_material(self, place: str, record: Record) -> bool:
        if not os.path.lexists(self._store.path(place)):
            return True
        reason = self._reason_to_keep_material(place, record)
        if self._prune and not reason:
            return self._delete(place)
        source = display_path(self._store.path(record.source)) if record.source else "its source"
        message = f"{source} is gone" if record.file_name in self._gone else f"{source} no longer holds it"
        hint = (
            f"it is never pruned, since {reason}; delete it yourself once you no longer need it"
            if reason
            else "pass --prune to remove it"
        )
        self.diagnostics.append(diagnostic("stale-output", self._store.label(place), message, hint))
        return False

    def _remove_unused(self, places: list[str], record: Record) -> Iterator[str]:
        """Yield the textures and shader files that leave the record."""
        own = (place for place in places if len(self._store.holders(place)) == 1)
        kept = {
            place
            for place in own
            if os.path.lexists(self._store.path(place)) and self._reason_to_keep(place, record.outputs[place])
        }
        # A texture and its sidecar stay or go together.
        for suffix in sidecars.SUFFIXES:
            kept |= {each.removesuffix(suffix) + end for each in kept for end in ("", suffix)}
        # A shader that stays needs all of its includes.
        shaders = tuple(
            "/".join([*place.split("/")[:2], ""]) for place in kept if place.startswith("shaders/")
        )
        for place in places:
            is_shared = len(self._store.holders(place)) > 1
            if is_shared or (place not in kept and not place.startswith(shaders) and self._delete(place)):
                yield place

    def sweep(self, record: Record) -> None:
        """Remove a record's stale materials if that was asked for, and the files that its materials no longer use."""
        is_gone = record.file_name in self._gone
        materials = record.materials()
        leaving = {
            place
            for place, each in materials.items()
            if (is_gone or each.is_stale) and self._remove_material(place, record)
        }
        used = {file for place, each in materials.items() if place not in leaving for file in each.uses}
        unused = [place for place in record.outputs if place not in materials and place not in used]
        leaving.update(self._remove_unused(unused, record))
        if leaving or (is_gone and not record.outputs):
            try:
                self._store.release(record, leaving, is_gone=is_gone)
            except (OSError, InputError) as error:
                cause = getattr(error, "strerror", None) or str(error)
                self.diagnostics.append(diagnostic("write-failed", self._store.label(".horsemat"), cause))
