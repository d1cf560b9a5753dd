"""Bringing one source's files up to date, without losing an edit."""

from __future__ import annotations

import os
import posixpath
import re
from collections.abc import Container
from dataclasses import replace
from pathlib import Path
from typing import Literal, TypeAlias

from horsemat._base.diagnostic import Diagnostic, errors_in
from horsemat._base.digests import digest_of
from horsemat._base.errors import InputError
from horsemat._base.files import display_path
from horsemat._base.location import Place, place_in_file, pointer_of
from horsemat._model.definition import check_document
from horsemat._model.document import MATERIAL_SUFFIX, Document, format_json
from horsemat._model.load_options import LoadOptions
from horsemat._report.catalog import diagnostic
from horsemat._report.codes import Code

from . import merge
from .merge import Part, Parts
from .placement import PlacedFile
from .record import Output, Record
from .sidecars import Sidecar
from .store import Store

Winner: TypeAlias = Literal["source", "edit"] | None
"""Which side settles a conflict. With neither, the edit stays and the conflict is an error."""

_CONFLICT_HINT = "pass --keep-edits to settle on the edit, or --force to take the source's and keep a backup"
_POSITIONAL = re.compile(r"(^|/)material_\d+$|-\d+$")  # one with no name, or with a repeated one
_MISFITS = ("unknown-parameter", "unknown-keyword", "wrong-type", "out-of-range")


class _Refused(Exception):
    """A file is in the way, so none of its source's files are written."""


def _encoded(document: Document) -> bytes:
    return format_json(document).encode(errors="surrogateescape")


def _names(parts: list[Part]) -> str:
    return ", ".join(f'"{part[-1]}"' for part in parts)


def _read(contents: Path | bytes) -> bytes:
    try:
        return contents.read_bytes() if isinstance(contents, Path) else contents
    except OSError as error:
        raise InputError(f"cannot read {display_path(error.filename or '')}: {error.strerror}") from None


class Update:
    """Decides what becomes of each file of one source, and then changes them all at once."""

    def __init__(
        self,
        store: Store,
        record: Record,
        files: dict[str, PlacedFile],
        winner: Winner,
        inputs: Container[str],
    ) -> None:
        """`inputs` are the real paths of the run's sources, which are never replaced."""
        self._store = store
        self._record = record
        self._files = files
        self._winner = winner
        self._inputs = inputs
        self._has_edits: set[str] = set()
        self._to_back_up: dict[str, str] = {}
        self._place = ""
        self.writes: dict[str, bytes] = {}
        self.diagnostics: list[Diagnostic] = []

    def _report(self, code: Code, place: str, message: str, hint: str | None = None, part: Part = ()) -> None:
        file = self._store.label(place)
        at: Place = place_in_file(file, pointer_of(part)) if part else {}
        self.diagnostics.append(diagnostic(code, file, message, hint, **at))

    def _note_kept(self, place: str, what: str) -> None:
        found = diagnostic("edit-conflict", self._store.label(place), f"settled: {what} stays as it is")
        self.diagnostics.append(replace(found, severity="info"))

    def _write(self, place: str, contents: bytes, replaced: str | None = None) -> None:
        """Plan to write a file. `replaced` names the edits that this undoes."""
        if os.path.realpath(self._store.path(place)) in self._inputs:
            self._report("output-exists", place, "this is one of the sources", "choose another output folder")
            raise _Refused
        self.writes[place] = contents
        if replaced:
            self._to_back_up[place] = replaced

    def _take(self, place: str, replaced: str | None = None) -> Output:
        """Plan to write the source's version of a file."""
        output, contents = self._files[place]
        assert contents is not None
        self._write(place, _read(contents), replaced)
        return output._replace(sha256=digest_of(self.writes[place]))

    # ---- Whole files

    def _settle_file(self, place: str, before: Output, cause: str) -> Output:
        """Settle a file that cannot be merged, and that both sides have changed."""
        fresh = self._files[place].output
        if self._winner == "source":
            return self._take(place, "the edited file")
        if self._winner == "edit":
            self._note_kept(place, "the edited file")
            return fresh
        origin = fresh.origin.partition(" as ")[0] or self._record.source
        source = display_path(self._store.path(origin)) if origin else "its source"
        self._report("edit-conflict", place, f"it was edited here, and {source} {cause}", _CONFLICT_HINT)
        return before._replace(origin=fresh.origin, is_stale=False)

    def _is_earlier_conversion(self, place: str) -> bool:
        """Tell whether a file with no record came from this source, as it has something that the source gives."""
        if any(
            self._store.has_contents(other, each.output.sha256) and not self._store.holders(other)
            for other, each in self._files.items()
        ):
            return True
        fresh = self._files[place].output.document
        edited = merge.parse(_read(Path(self._store.path(place)))) if fresh else None
        if not fresh or not edited:
            return self._files[place].output.material is None  # its material names it, and is judged itself
        own, new = merge.split(edited), merge.split(fresh)
        return any(part[0] == "parameters" and self._is_same_value(place, part, own, new) for part in new)

    def _adopt(self, place: str) -> Output:
        """Take on a file that has no record. Whatever differs from the source must be taken for an edit."""
        fresh = self._files[place].output
        is_file = Path(self._store.path(place)).is_file()
        if not is_file or not (self._winner or self._is_earlier_conversion(place)):
            hint = "pass --force to replace it and keep a backup, or --keep-edits to take it as an edit"
            self._report("output-exists", place, "a different file is here", hint if is_file else None)
            raise _Refused
        edited = merge.parse(_read(Path(self._store.path(place)))) if fresh.document else None
        what = "its contents"
        if fresh.document and edited:
            own, new = merge.split(edited), merge.split(fresh.document)
            # Release 1.0 kept equal textures of different sources only once.
            moved = [
                part for part in merge.differences(own, new) if self._is_same_value(place, part, own, new)
            ]
            own = merge.take(own, new, moved)
            what = _names(merge.differences(own, new))
            if not what:
                return self._take(place)
            if moved and self._winner != "source":
                self._write_merged(place, own)
        if self._winner == "source":
            return self._take(place, what)
        hint = "to take the source's instead, delete this file and convert again"
        self._report(
            "edit-adopted", place, f"it differs from its source in {what}, and is kept as edited", hint
        )
        return fresh

    # ---- Material files

    def _places_in(self, document: str, part: Part, parts: Parts) -> list[str]:
        folder = posixpath.dirname(document)
        return [
            posixpath.normpath(posixpath.join(folder, each)) for each in merge.paths_in(part, parts.get(part))
        ]

    def _is_same_value(self, place: str, part: Part, edited: Parts, fresh: Parts) -> bool:
        """Tell whether a parameter is as the source gives it, but for where an equal texture lies."""
        if edited.get(part) == fresh.get(part):
            return True
        old, new = self._places_in(place, part, edited), self._places_in(place, part, fresh)
        if part[0] != "parameters" or not new or len(old) != len(new):
            return False
        return {**edited[part], "value": None} == {**fresh[part], "value": None} and all(
            map(self._is_same_texture, old, new)
        )

    def _is_same_texture(self, old: str, new: str) -> bool:
        output, contents = self._files[new]
        if contents is None:
            return not os.path.lexists(self._store.path(old)) and old.endswith(posixpath.splitext(new)[1])
        return self._store.has_contents(old, output.sha256)

    def _losing_edited_files(self, place: str, before: Output, base: Parts, fresh: Parts) -> set[Part]:
        """Find the parts that would no longer use a texture or a shader that was edited."""
        edited = [
            each
            for each in before.uses
            if (known := self._store.output(each)) and self._store.is_edited(each, known)
        ]
        parts = set()
        for part in base if edited else ():
            dropped = {*self._places_in(place, part, base)} - {*self._places_in(place, part, fresh)}
            has_edited_shader = part == ("shader",) and any(each.startswith("shaders/") for each in edited)
            if dropped and (has_edited_shader or not dropped.isdisjoint(edited)):
                parts.add(part)
        return parts

    def _misfits(self, place: str, parts: Parts) -> int:
        """Count the values that a document's shader does not take."""
        options = LoadOptions(Path(self._store.path(place)), missing_texture="magenta")
        return sum(each.code in _MISFITS for each in errors_in(check_document(merge.join(parts), options)))

    def _write_merged(self, place: str, parts: Parts, replaced: str | None = None) -> None:
        self._write(place, _encoded(merge.join(parts)), replaced)
        self._has_edits.add(place)

    def _has_shifted(self, before: Output) -> bool:
        """Tell whether a material that is known only by its position in its source now stands at another."""
        return bool(_POSITIONAL.search(before.material or "")) and any(
            each.output.sha256 == before.sha256 for each in self._files.values()
        )

    def _merge(self, place: str, before: Output) -> Output:
        output = self._files[place].output
        assert before.document
        assert output.document
        document = merge.parse(_read(Path(self._store.path(place))))
        if document is None:
            return self._settle_file(place, before, "has changed, but this is not JSON that can be merged")
        base, edited, fresh = map(merge.split, (before.document, document, output.document))
        lost = self._losing_edited_files(place, before, base, fresh)
        if not lost and not merge.differences(base, edited):
            return self._take(place)
        if self._has_shifted(before):
            return self._settle_file(place, before, "has put another material in its position")
        merged, conflicts = merge.merge(base, edited, fresh, lost)
        if self._winner == "source":
            merged = merge.take(merged, fresh, conflicts)
        has_two_shaders = edited.get(("shader",)) != fresh.get(("shader",))
        if has_two_shaders and self._misfits(place, merged) > self._misfits(place, edited):
            return self._settle_file(place, before, "has changes that do not fit its shader")
        if merge.differences(merged, edited):
            replaced = _names(conflicts) if self._winner == "source" else None
            self._write_merged(place, merged, replaced)
        if self._winner == "edit" and conflicts:
            self._note_kept(place, _names(conflicts))
        if self._winner or not conflicts:
            return output
        for part in conflicts:
            own = merge.describe(part, edited) + (" (a file that was edited)" if part in lost else "")
            message = f'"{part[-1]}" is {own} here, and its source now gives {merge.describe(part, fresh)}'
            self._report("edit-conflict", place, message, _CONFLICT_HINT, part)
        # The old base stays for these, so that they conflict again until they are settled.
        kept = merge.join(merge.take(fresh, base, conflicts))
        uses = tuple(dict.fromkeys((*output.uses, *before.uses)))
        return output._replace(sha256=digest_of(_encoded(kept)), document=kept, uses=uses)

    # ---- Sidecars

    def _merge_sidecar(self, place: str, before: Output, own: Sidecar) -> Output:
        """Bring the settings that the source has changed into a sidecar that an editor has saved."""
        output = self._files[place].output
        base, fresh = before.import_settings or {}, output.import_settings or {}
        changed = {key: value for key, value in fresh.items() if base.get(key) != value}
        if not changed.keys() <= own.settings.keys():
            return self._settle_file(place, before, "now gives settings that it lacks")
        wanted = {key: changed[key] for key in own.changed_from(changed)}
        conflicts = [key for key in own.changed_from(base) if key in wanted]
        names = _names([(key,) for key in conflicts])
        if self._winner != "source":
            wanted = {key: value for key, value in wanted.items() if key not in conflicts}
        if wanted:
            self._write(place, own.with_settings(wanted), names if self._winner == "source" else None)
            self._has_edits.add(place)
        if self._winner == "edit" and conflicts:
            self._note_kept(place, names)
        if self._winner or not conflicts:
            return output
        for key in conflicts:
            message = f'"{key}" is {own.settings[key]} here, and its source now gives {fresh[key]}'
            self._report("edit-conflict", place, message, _CONFLICT_HINT)
        # The old base stays for these, so that they conflict again until they are settled.
        kept = fresh | {key: base[key] for key in conflicts}
        return output._replace(sha256=digest_of(repr(kept).encode()), import_settings=kept)

    # ---- The whole source

    def _decide(self, place: str) -> Output:
        """Plan what becomes of one file, and return what its record says afterwards."""
        store, before = self._store, self._store.output(place)
        fresh, contents = self._files[place]
        if contents is None:
            return before or fresh
        store.real_path(place)
        if not os.path.lexists(store.path(place)):
            return self._take(place)
        if store.has_contents(place, fresh.sha256) or (before and before.sha256 == fresh.sha256):
            return fresh
        if not before or (not before.sha256 and before.material is not None):
            return self._adopt(place)
        if before.document and fresh.document:
            return self._merge(place, before)
        if store.has_contents(place, before.sha256):
            return self._take(place)
        if before.import_settings and (sidecar := store.sidecar(place)):
            return self._merge_sidecar(place, before, sidecar)
        return self._settle_file(place, before, "now gives another version")

    def _outputs(self, is_complete: bool) -> dict[str, Output]:
        """Decide on each file. Those that the source no longer gives stay in the record, until they are removed."""
        earlier = self._store.records.get(self._record.file_name)
        outputs = dict(earlier.outputs) if earlier else {}
        if is_complete:
            outputs |= {
                place: each._replace(is_stale=True)
                for place, each in outputs.items()
                if each.material is not None
            }
        for place, (output, contents) in self._files.items():
            if place.endswith(MATERIAL_SUFFIX) and output.material is not None and contents is not None:
                self._files[place] = PlacedFile(
                    output._replace(document=merge.parse(_read(contents))), contents
                )
            self._place = place
            outputs[place] = self._decide(place)
        return outputs

    def run(self, *, is_complete: bool) -> bool:
        """Change the files, and tell whether that was done. `is_complete` says that the source had no errors."""
        try:
            record = replace(self._record, outputs=self._outputs(is_complete))
            if errors_in(self.diagnostics):
                record.settings = ""
            backups = {place: self._store.back_up(place) for place in self._to_back_up}
            self._store.commit(record, self.writes, self._has_edits)
        except _Refused:
            self.diagnostics = self.diagnostics[-1:]
            return False
        except (OSError, InputError, UnicodeError) as error:
            is_blocked = isinstance(error, FileExistsError | NotADirectoryError)
            cause = "a file is where its folder would be" if is_blocked else getattr(error, "strerror", None)
            self.diagnostics = []
            self._report("write-failed", self._place, cause or str(error))
            return False
        for place, backup in backups.items():
            message = f"the source's version replaces {self._to_back_up[place]}"
            self._report("edit-replaced", place, message, f"the old file goes to {self._store.label(backup)}")
        return True
