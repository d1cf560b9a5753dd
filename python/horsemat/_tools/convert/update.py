"""Updating one source's output files without losing the user's edits."""

from __future__ import annotations

import os
import posixpath
import re
from collections.abc import Container
from dataclasses import replace
from pathlib import Path
from typing import Literal, TypeAlias

from horsemat._base.diagnostic import Diagnostic, Severity, errors_in
from horsemat._base.digests import digest_of
from horsemat._base.errors import InputError
from horsemat._base.files import display_path
from horsemat._base.location import Place, place_in_file, pointer_of
from horsemat._model.document import MATERIAL_SUFFIX, Document, format_json
from horsemat._report.catalog import diagnostic
from horsemat._report.codes import Code
from horsemat._tools.common import read_limited

from . import merge
from .merge import Part, Parts
from .placement import PlacedFile, read_contents
from .record import Output, Record, shader_folder_of
from .references import Children
from .shader_fit import ShaderFit
from .sidecars import Sidecar
from .store import Store

Winner: TypeAlias = Literal["source", "edit"] | None
"""The side that wins a conflict. With None, the edit is kept and the conflict is reported as an error."""

_CONFLICT_HINT = "pass --keep-edits to keep your edit, or --force to drop it and keep a backup"
_CHILD_CONFLICTS: dict[Winner, tuple[Severity, str]] = {
    None: ("error", "change this value, or pass --keep-edits to keep the parent as it is"),
    "edit": ("info", "the parent stays as it is"),
    "source": ("warning", "the parent is updated, so this value has to be changed"),
}
"""The severity and the hint for a child that does not fit its parent's new shader, by the side that wins."""
_SHADER_INPUTS = ("parameters", "keywords")
# The name of a material that was unnamed, or whose name was a duplicate.
_POSITIONAL = re.compile(r"(^|/)material_\d+$|-\d+$")


class _Refused(Exception):
    """An existing file blocks an output, so none of that source's files are written."""


def _encode(document: Document) -> bytes:
    return format_json(document).encode(errors="surrogateescape")


def _quoted_names(parts: list[Part]) -> str:
    return ", ".join(f'"{part[-1]}"' for part in parts)


class Update:
    """Decides what to do with each output of one source, and then applies all the changes together."""

    def __init__(
        self,
        store: Store,
        record: Record,
        files: dict[str, PlacedFile],
        winner: Winner,
        inputs: Container[str],
        children: Children,
    ) -> None:
        """`inputs` are the real paths of the run's sources, which are never replaced."""
        self._store = store
        self._record = record
        self._files = files
        self._winner = winner
        self._inputs = inputs
        self._children = children
        self._has_edits: set[str] = set()
        self._to_back_up: dict[str, str] = {}
        self._current_path = ""
        self.writes: dict[str, bytes] = {}
        self.diagnostics: list[Diagnostic] = []

    def _report(
        self, code: Code, relpath: str, message: str, hint: str | None = None, part: Part = ()
    ) -> None:
        file = self._store.label(relpath)
        at: Place = place_in_file(file, pointer_of(part)) if part else {}
        self.diagnostics.append(diagnostic(code, file, message, hint, **at))

    def _report_edit_kept(self, relpath: str, what: str) -> None:
        found = diagnostic(
            "edit-conflict",
            self._store.label(relpath),
            f"resolved in favour of the edit, which keeps {what}",
        )
        self.diagnostics.append(replace(found, severity="info"))

    def _read_document(self, relpath: str) -> Document | None:
        """Read a material file as it is on disk. Return None if it cannot be merged."""
        try:
            return merge.parse(read_limited(self._store.path(relpath)))
        except ValueError:
            return None

    def _write(self, relpath: str, contents: bytes, replaced: str | None = None) -> None:
        """Schedule a file to be written. `replaced` describes the edits that it overwrites, which get a backup."""
        if os.path.realpath(self._store.path(relpath)) in self._inputs:
            self._report(
                "output-exists", relpath, "this is one of the sources", "choose another output folder"
            )
            raise _Refused
        self.writes[relpath] = contents
        if replaced:
            self._to_back_up[relpath] = replaced

    def _use_source_version(self, relpath: str, replaced: str | None = None) -> Output:
        """Schedule the source's version of a file to be written, and return its new record."""
        output, contents = self._files[relpath]
        assert contents is not None
        self._write(relpath, read_contents(contents), replaced)
        return output._replace(sha256=digest_of(self.writes[relpath]))

    # ---- Whole files

    def _unresolved(self, relpath: str, before: Output) -> Output:
        """Return the record of a file that is not updated, so that it conflicts again in the next run."""
        fresh = self._files[relpath].output
        uses = tuple(dict.fromkeys((*before.uses, *fresh.uses)))
        return before._replace(origin=fresh.origin, uses=uses, is_stale=False)

    def _resolve_file_conflict(self, relpath: str, before: Output, cause: str) -> Output:
        """Handle a file that both sides have changed, and that cannot be merged."""
        fresh = self._files[relpath].output
        if self._winner == "source":
            return self._use_source_version(relpath, "the edited file")
        if self._winner == "edit":
            self._report_edit_kept(relpath, "the edited file")
            return fresh
        origin = fresh.source_image or self._record.source
        source = display_path(self._store.path(origin)) if origin else "its source"
        self._report("edit-conflict", relpath, f"it was edited here, and {source} {cause}", _CONFLICT_HINT)
        return self._unresolved(relpath, before)

    def _is_earlier_conversion(self, relpath: str) -> bool:
        """Guess whether a file with no record came from this source, by a texture or a value that they share."""
        if any(
            self._store.has_contents(other, each.output.sha256) and not self._store.owners(other)
            for other, each in self._files.items()
        ):
            return True
        fresh = self._files[relpath].output.document
        edited = self._read_document(relpath) if fresh else None
        if not fresh or not edited:
            # A texture is accepted, since its material is checked instead.
            return self._files[relpath].output.material is None
        current, new = merge.split(edited), merge.split(fresh)
        return any(
            part[0] == "parameters" and self._is_same_value(relpath, part, current, new) for part in new
        )

    def _adopt(self, relpath: str) -> Output:
        """Start tracking a file that has no record. Any difference from the source is treated as an edit."""
        fresh = self._files[relpath].output
        is_file = Path(self._store.path(relpath)).is_file()
        if not is_file or not (self._winner or self._is_earlier_conversion(relpath)):
            hint = "pass --force to replace it and keep a backup, or --keep-edits to take it as an edit"
            self._report("output-exists", relpath, "a different file is here", hint if is_file else None)
            raise _Refused
        edited = self._read_document(relpath) if fresh.document else None
        what = "its contents"
        if fresh.document and edited:
            current, new = merge.split(edited), merge.split(fresh.document)
            # Release 1.0 stored identical textures from different sources only once, so a path may differ.
            moved = [
                part
                for part in merge.differences(current, new)
                if self._is_same_value(relpath, part, current, new)
            ]
            current = merge.take(current, new, moved)
            what = _quoted_names(merge.differences(current, new))
            if not what:
                return self._use_source_version(relpath)
            if moved and self._winner != "source":
                self._write_merged(relpath, current)
        if self._winner == "source":
            return self._use_source_version(relpath, what)
        hint = "to take the source's version instead, delete this file and convert again"
        self._report(
            "edit-adopted", relpath, f"it differs from its source in {what}, and is kept as edited", hint
        )
        return fresh

    # ---- Material files

    def _is_same_value(self, relpath: str, part: Part, edited: Parts, fresh: Parts) -> bool:
        """Tell whether a parameter matches the source's, even if it points to an identical texture at another path."""
        if edited.get(part) == fresh.get(part):
            return True
        old, new = merge.outputs_in(relpath, part, edited), merge.outputs_in(relpath, part, fresh)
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

    def _parts_losing_edited_files(
        self, relpath: str, before: Output, base: Parts, fresh: Parts
    ) -> set[Part]:
        """Return the parts in which the source's change would stop using a texture or shader that the user edited."""
        edited = [
            each
            for each in before.uses
            if (known := self._store.output(each)) and self._store.is_edited(each, known)
        ]
        parts = set()
        for part in base if edited else ():
            dropped = {*merge.outputs_in(relpath, part, base)} - {*merge.outputs_in(relpath, part, fresh)}
            has_edited_shader = part == merge.SHADER and any(map(shader_folder_of, edited))
            if dropped and (has_edited_shader or not dropped.isdisjoint(edited)):
                parts.add(part)
        return parts

    def _write_merged(self, relpath: str, parts: Parts, replaced: str | None = None) -> None:
        self._write(relpath, _encode(merge.join(parts)), replaced)
        self._has_edits.add(relpath)

    def _has_shifted(self, before: Output) -> bool:
        """Tell whether a material that is identified only by its position in the source has moved to another one."""
        return bool(_POSITIONAL.search(before.material or "")) and any(
            each.output.sha256 == before.sha256 for each in self._files.values()
        )

    def _suits_children(self, relpath: str, fit: ShaderFit, edited: Parts, merged: Parts) -> bool:
        """Report the user's materials that a new shader of their parent would break. Return whether to update it."""
        if edited.get(merge.SHADER) == merged.get(merge.SHADER):
            return True
        is_suitable = True
        for file, document in self._children.with_shader_of(relpath).items():
            own = {part: value for part, value in merge.split(document).items() if part[0] in _SHADER_INPUTS}
            for part, cause in fit.new_misfits(edited | own, merged | own).items():
                message = f"the source of {self._store.label(relpath)} now gives another shader, and {cause}"
                found = diagnostic(
                    "edit-conflict", display_path(file), message, **place_in_file(file, pointer_of(part))
                )
                severity, hint = _CHILD_CONFLICTS[self._winner]
                self.diagnostics.append(replace(found, severity=severity, hint=hint))
                is_suitable = False
        return is_suitable or self._winner == "source"

    def _report_conflicts(
        self, relpath: str, conflicts: list[Part], edited: Parts, fresh: Parts, lost: Container[Part]
    ) -> None:
        for part in conflicts:
            if part == merge.GRAPH and merge.SHADER in conflicts:
                continue
            current = merge.describe(part, edited) + (" (a file that was edited)" if part in lost else "")
            message = (
                f'"{part[-1]}" is {current} here, and its source now gives {merge.describe(part, fresh)}'
            )
            self._report("edit-conflict", relpath, message, _CONFLICT_HINT, part)

    def _merge(self, relpath: str, before: Output) -> Output:
        """Merge the source's changes into a material file, and return its new record."""
        output = self._files[relpath].output
        assert before.document
        assert output.document
        document = self._read_document(relpath)
        if document is None:
            return self._resolve_file_conflict(
                relpath, before, "has changed, but this is not JSON that can be merged"
            )
        base, edited, fresh = map(merge.split, (before.document, document, output.document))
        lost = self._parts_losing_edited_files(relpath, before, base, fresh)
        is_edited = bool(lost or merge.differences(base, edited))
        if is_edited and self._has_shifted(before):
            return self._resolve_file_conflict(relpath, before, "has put another material in its position")
        merged, conflicts = merge.merge(base, edited, fresh, lost)
        fit = ShaderFit(self._store, self._files, relpath)
        if self._winner == "source":
            merged = merge.take(merged, fresh, conflicts)
        if is_edited and edited.get(merge.SHADER) != fresh.get(merge.SHADER):
            misfits = fit.new_misfits(edited, merged)
            if self._winner == "source" and (misfits or merge.SHADER in conflicts):
                merged, dropped = fit.with_shader_of(fresh, merged, edited)
                conflicts = list(dict.fromkeys([*conflicts, *dropped])) or [merge.SHADER]
            elif misfits:
                cause = f"has changes that cannot be merged with the edit: {next(iter(misfits.values()))}"
                return self._resolve_file_conflict(relpath, before, cause)
        if not self._suits_children(relpath, fit, edited, merged):
            return self._files[relpath].output if self._winner else self._unresolved(relpath, before)
        if not is_edited:
            return self._use_source_version(relpath)
        if merge.differences(merged, edited):
            replaced = _quoted_names(conflicts) if self._winner == "source" else None
            self._write_merged(relpath, merged, replaced)
        if self._winner == "edit" and conflicts:
            self._report_edit_kept(relpath, _quoted_names(conflicts))
        if self._winner or not conflicts:
            return output
        self._report_conflicts(relpath, conflicts, edited, fresh, lost)
        # Keep the old base for these, so that they conflict in every run until they are resolved.
        kept = merge.join(merge.take(fresh, base, conflicts))
        uses = tuple(dict.fromkeys((*output.uses, *before.uses)))
        return output._replace(sha256=digest_of(_encode(kept)), document=kept, uses=uses)

    # ---- Sidecars

    def _merge_sidecar(self, relpath: str, before: Output, current: Sidecar) -> Output:
        """Apply the source's changed import settings to a sidecar that an editor has rewritten."""
        output = self._files[relpath].output
        base, fresh = before.import_settings or {}, output.import_settings or {}
        changed = {key: value for key, value in fresh.items() if base.get(key) != value}
        if not changed.keys() <= current.settings.keys():
            return self._resolve_file_conflict(relpath, before, "now gives settings that it lacks")
        wanted = {key: changed[key] for key in current.changed_from(changed)}
        conflicts = [key for key in current.changed_from(base) if key in wanted]
        names = _quoted_names([(key,) for key in conflicts])
        if self._winner != "source":
            wanted = {key: value for key, value in wanted.items() if key not in conflicts}
        if wanted:
            self._write(relpath, current.with_settings(wanted), names if self._winner == "source" else None)
            self._has_edits.add(relpath)
        if self._winner == "edit" and conflicts:
            self._report_edit_kept(relpath, names)
        if self._winner or not conflicts:
            return output
        for key in conflicts:
            message = f'"{key}" is {current.settings[key]} here, and its source now gives {fresh[key]}'
            self._report("edit-conflict", relpath, message, _CONFLICT_HINT)
        # Keep the old base for these, so that they conflict in every run until they are resolved.
        kept = fresh | {key: base[key] for key in conflicts}
        return output._replace(sha256=digest_of(repr(kept).encode()), import_settings=kept)

    # ---- The whole source

    def _decide(self, relpath: str) -> Output:
        """Decide what to do with one file, and return its new record."""
        store, before = self._store, self._store.output(relpath)
        fresh, contents = self._files[relpath]
        if contents is None:
            return before or fresh
        store.real_path(relpath)  # raises if a link leads out of the folder
        if not os.path.lexists(store.path(relpath)):
            return self._use_source_version(relpath)
        if store.has_contents(relpath, fresh.sha256) or (before and before.sha256 == fresh.sha256):
            return fresh
        if not before or (not before.sha256 and before.material is not None):
            return self._adopt(relpath)
        if before.document and fresh.document:
            return self._merge(relpath, before)
        if store.has_contents(relpath, before.sha256):
            return self._use_source_version(relpath)
        if before.import_settings and (sidecar := store.sidecar(relpath)):
            return self._merge_sidecar(relpath, before, sidecar)
        return self._resolve_file_conflict(relpath, before, "now gives another version")

    def _outputs(self, is_complete: bool) -> dict[str, Output]:
        """Decide on every file. Files that the source no longer produces stay in the record until they are pruned."""
        earlier = self._store.records.get(self._record.file_name)
        outputs = dict(earlier.outputs) if earlier else {}
        if is_complete:
            outputs |= {
                relpath: each._replace(is_stale=True)
                for relpath, each in outputs.items()
                if each.material is not None
            }
        for relpath, (output, contents) in self._files.items():
            if relpath.endswith(MATERIAL_SUFFIX) and output.material is not None and contents is not None:
                self._files[relpath] = PlacedFile(
                    output._replace(document=merge.parse(read_contents(contents))), contents
                )
            self._current_path = relpath
            outputs[relpath] = self._decide(relpath)
        return outputs

    def run(self, *, is_complete: bool) -> bool:
        """Apply the update, and return whether it succeeded. `is_complete` is true if the source had no errors."""
        try:
            record = replace(self._record, outputs=self._outputs(is_complete))
            if errors_in(self.diagnostics):
                record.settings = ""
            backups = {relpath: self._store.back_up(relpath) for relpath in self._to_back_up}
            self._store.commit(record, self.writes, self._has_edits)
        except _Refused:
            self.diagnostics = self.diagnostics[-1:]
            return False
        except (OSError, InputError, UnicodeError) as error:
            is_blocked = isinstance(error, FileExistsError | NotADirectoryError)
            cause = "a file is where its folder would be" if is_blocked else getattr(error, "strerror", None)
            self.diagnostics = []
            self._report("write-failed", self._current_path, cause or str(error))
            return False
        for relpath, backup in backups.items():
            message = f"the source's version replaces {self._to_back_up[relpath]}"
            self._report(
                "edit-replaced", relpath, message, f"the old file goes to {self._store.label(backup)}"
            )
        return True
