"""Checking the values of a merged material against its shader, before either is written."""

from __future__ import annotations

import os
import tempfile
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from horsemat._base.diagnostic import errors_in
from horsemat._base.files import write_atomically
from horsemat._base.location import pointer_of
from horsemat._model.definition import check_document
from horsemat._model.load_options import LoadOptions

from . import merge
from .merge import Part, Parts
from .placement import PlacedFile, read_contents
from .record import shader_folder_of
from .store import Store

_MISFIT_CODES = ("unknown-parameter", "unknown-keyword", "wrong-type", "out-of-range")


def _part_at(pointer: str, parts: Parts) -> Part:
    """Return the part that contains the value at a JSON Pointer."""
    keywords = (part for part in parts if part[0] == "keywords")
    starts = {f"/keywords/{index}/": part for index, part in enumerate(keywords)}
    starts |= {f"{pointer_of(part)}/": part for part in parts if part[0] != "keywords"}
    return next((part for start, part in starts.items() if f"{pointer}/".startswith(start)), merge.SHADER)


@dataclass(frozen=True)
class ShaderFit:
    """Checks versions of the material file at `relpath`. `files` are its source's new outputs."""

    store: Store
    files: Mapping[str, PlacedFile]
    relpath: str

    def _copy_shader(self, shader: str, folder: Path) -> None:
        """Write one of the source's shaders, with its includes, into another folder."""
        for relpath, (_, contents) in self.files.items():
            if contents is not None and shader_folder_of(relpath) == shader_folder_of(shader):
                write_atomically(folder / relpath, read_contents(contents))

    def misfits(self, parts: Parts) -> dict[Part, str]:
        """Return the parts of a document that its shader does not accept, each with the reason."""
        options = LoadOptions(Path(self.store.path(self.relpath)), missing_texture="magenta")
        document = merge.join(parts)
        with tempfile.TemporaryDirectory(prefix="horsemat-") as scratch:
            for shader in merge.outputs_in(self.relpath, merge.SHADER, parts):
                if shader in self.files and not os.path.lexists(self.store.path(shader)):
                    self._copy_shader(shader, Path(scratch))
                    document["shader"] = Path(scratch, shader).as_posix()
            found = errors_in(check_document(document, options))
        return {
            _part_at(each.pointer or "", parts): each.message for each in found if each.code in _MISFIT_CODES
        }

    def new_misfits(self, before: Parts, after: Parts) -> dict[Part, str]:
        """Return the misfits that a change to a document would bring."""
        known = self.misfits(before)
        return {part: cause for part, cause in self.misfits(after).items() if part not in known}

    def with_shader_of(self, fresh: Parts, merged: Parts, edited: Parts) -> tuple[Parts, list[Part]]:
        """Give a merged document its source's shader. Return it, and the edits that this shader does not accept."""
        # The user cannot have removed a parameter that their shader never had.
        absent = {
            part: value for part, value in fresh.items() if part[0] == "parameters" and part not in edited
        }
        unknown = [part for part in self.misfits(edited | absent) if part in absent]
        merged = merge.take(merged, fresh, [*merge.SHADER_PARTS, *unknown])
        dropped = list(self.misfits(merged))
        return merge.take(merged, fresh, dropped), dropped
