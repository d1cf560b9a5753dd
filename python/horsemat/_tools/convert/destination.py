"""The output folder: where each file goes, each texture once, and what may be overwritten."""

from __future__ import annotations

import hashlib
import os
import posixpath
import tempfile
from pathlib import Path

from horsemat._base.diagnostic import Diagnostic
from horsemat._base.errors import InputError
from horsemat._base.files import display_path, write_atomically
from horsemat._formats.export_context import Attachment, ExportedMaterial
from horsemat._formats.filenames import UniqueNames, safe_filename
from horsemat._formats.target import Target
from horsemat._report.catalog import diagnostic


class _Refusal(Exception):
    """A file may not be written. The arguments are a code, a message, and maybe a hint."""


def _read(given: Path | bytes) -> bytes:
    try:
        return given.read_bytes() if isinstance(given, Path) else given
    except OSError as error:
        raise InputError(f"cannot read {display_path(error.filename or '')}: {error.strerror}") from None


class Destination:
    """Places exported materials in the output folder. They must come in a fixed order, for names to be stable."""

    def __init__(self, folder: Path, target: Target, *, force: bool, dry_run: bool) -> None:
        self._folder = folder
        self._target = target
        self._force = force
        self._dry_run = dry_run
        self._names = UniqueNames()
        self._places: dict[str, str] = {}
        self._settled: set[str] = set()
        self._waiting: list[dict[str, Path | bytes]] = []
        self._scratch: tempfile.TemporaryDirectory[str] | None = None
        self.inputs: set[str] = set()
        """Real paths, which not even `force` overwrites."""
        self.written: list[Path] = []
        self.up_to_date: list[Path] = []
        self.diagnostics: list[Diagnostic] = []

    def _place(self, attachment: Attachment, home: str) -> str:
        key = attachment.digest
        if key not in self._places:
            stem = posixpath.join(home if attachment.folder is None else attachment.folder, attachment.stem)
            self._places[key] = self._names.claim(stem, attachment.suffix)
        return self._places[key]

    def _is_current(self, path: Path, contents: bytes) -> bool:
        real = os.path.realpath(path)
        if not Path(real).is_relative_to(os.path.realpath(self._folder)):
            raise _Refusal("write-failed", "a link leads from here out of the output folder")
        if not os.path.lexists(path):
            return False
        if path.is_file() and path.stat().st_size == len(contents) and path.read_bytes() == contents:
            return True
        if real in self.inputs:
            raise _Refusal("output-exists", "this is one of the sources", "choose another output folder")
        if not self._force:
            raise _Refusal("output-exists", "a different file is here", "pass --force to overwrite it")
        return False

    def _hold_back(self, files: dict[str, Path | bytes]) -> None:
        """Keep files for `finish`, since one that is in their way may belong to a source that is not read yet."""
        self._scratch = self._scratch or tempfile.TemporaryDirectory(prefix="horsemat-")
        for place, given in files.items():
            if isinstance(given, bytes):
                files[place] = kept = Path(self._scratch.name, hashlib.sha256(given).hexdigest())
                kept.write_bytes(given)
        self._waiting.append(files)

    def _put(self, files: dict[str, Path | bytes], *, knows_all_inputs: bool = False) -> None:
        """Write one material's files: all of them, or none."""
        fresh, path = {}, self._folder
        try:
            for place in (place for place in files if place not in self._settled):
                path, given = self._folder / place, files[place]
                contents = _read(given)
                if self._is_current(path, contents):
                    self.up_to_date.append(path)
                    self._settled.add(place)
                elif os.path.lexists(path) and not knows_all_inputs:
                    return self._hold_back(files)
                else:
                    fresh[place] = contents
            for place, contents in fresh.items():
                path = self._folder / place
                if not self._dry_run:
                    write_atomically(path, contents)
                self.written.append(path)
                self._settled.add(place)
        except _Refusal as refusal:
            code, *words = refusal.args
            self.diagnostics.append(diagnostic(code, display_path(path), *words))
        except (OSError, InputError, UnicodeError) as error:
            self.diagnostics.append(
                diagnostic("write-failed", display_path(path), getattr(error, "strerror", None) or str(error))
            )
        return None

    def finish(self) -> None:
        """Overwrite what `force` allows, once every source is read."""
        for files in self._waiting:
            self._put(files, knows_all_inputs=True)
        if self._scratch:
            self._scratch.cleanup()

    def add(self, exported: ExportedMaterial, group: str) -> None:
        """Place a material. Its textures go to textures/NAME beside `group`, which is its source's key."""
        # Other folders' documents may share them, so every step must be safe to write in any format.
        *folders, name = (safe_filename(step).replace(" ", "_") for step in group.split("/"))
        own = self._names.claim(exported.key, self._target.suffix)
        places = [
            self._place(each, posixpath.join(*folders, "textures", name)) for each in exported.attachments
        ]
        files = {
            place: each.contents
            for place, each in zip(places, exported.attachments, strict=True)
            if each.contents is not None
        }
        paths = [
            self._target.quote_path(posixpath.relpath(f"/{each}", posixpath.dirname(f"/{own}")))
            for each in places
        ]
        self._put({**files, own: exported.with_paths(paths)})
