"""The output folder: where each file goes, each texture once, and what may be overwritten."""

from __future__ import annotations

import hashlib
import os
import posixpath
import tempfile
from collections.abc import Callable
from pathlib import Path

from .._codes import diagnostic
from .._errors import InputError
from .._files import shown, write_atomically
from .._report import Diagnostic
from .bundle import Attachment, Bundle
from .names import Names, safe


class _Refusal(Exception):
    """A code, a message, and maybe a hint."""


def _read(given: Path | bytes) -> bytes:
    try:
        return given.read_bytes() if isinstance(given, Path) else given
    except OSError as error:
        raise InputError(f"cannot read {shown(error.filename or '')}: {error.strerror}") from None


class Destination:
    """Bundles must come in a fixed order, for the names to be the same in every run."""

    def __init__(
        self, folder: Path, suffix: str, spell: Callable[[str], str], *, force: bool, dry_run: bool
    ) -> None:
        self._folder, self._suffix, self._spell = folder, suffix, spell
        self._force, self._dry_run = force, dry_run
        self._names = Names()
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
        """A file that is in the way may belong to a source that is not read yet. What waits goes to disk."""
        self._scratch = self._scratch or tempfile.TemporaryDirectory(prefix="horsemat-")
        for place, given in files.items():
            if isinstance(given, bytes):
                files[place] = kept = Path(self._scratch.name, hashlib.sha256(given).hexdigest())
                kept.write_bytes(given)
        self._waiting.append(files)

    def _put(self, files: dict[str, Path | bytes], *, knows_all_inputs: bool = False) -> None:
        """Nothing is written unless all of it may be."""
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
            self.diagnostics.append(diagnostic(code, shown(path), *words))
        except (OSError, InputError, UnicodeError) as error:
            self.diagnostics.append(
                diagnostic("write-failed", shown(path), getattr(error, "strerror", None) or str(error))
            )
        return None

    def finish(self) -> None:
        """Once every source is read, it overwrites what `force` allows."""
        for files in self._waiting:
            self._put(files, knows_all_inputs=True)
        if self._scratch:
            self._scratch.cleanup()

    def add(self, bundle: Bundle, group: str) -> None:
        """Its textures go to textures/NAME beside `group`, which is its source's key."""
        # Other folders' documents may share them, so every step must be safe to write in any format.
        *folders, name = (safe(step).replace(" ", "_") for step in group.split("/"))
        own = self._names.claim(bundle.key, self._suffix)
        places = [
            self._place(each, posixpath.join(*folders, "textures", name)) for each in bundle.attachments
        ]
        files = {
            place: each.contents
            for place, each in zip(places, bundle.attachments, strict=True)
            if each.contents is not None
        }
        paths = [self._spell(posixpath.relpath(f"/{each}", posixpath.dirname(f"/{own}"))) for each in places]
        self._put({**files, own: bundle.with_paths(paths)})
