"""The output folder: where each file goes, each texture once, and what may be overwritten."""

from __future__ import annotations

import os
import posixpath
from collections.abc import Callable
from pathlib import Path

from .._codes import diagnostic
from .._errors import InputError
from .._files import shown, write_atomically
from .._report import Diagnostic
from .bundle import Attachment, Bundle
from .names import Names, safe


class _Refusal(Exception):
    """A code, a path, a message, and maybe a hint."""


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
            raise _Refusal("write-failed", path, "a link leads from here out of the output folder")
        if not os.path.lexists(path):
            return False
        if path.is_file() and path.stat().st_size == len(contents) and path.read_bytes() == contents:
            return True
        if real in self.inputs:
            raise _Refusal(
                "output-exists", path, "this is one of the sources", "choose another output folder"
            )
        if not self._force:
            raise _Refusal("output-exists", path, "a different file is here", "pass --force to overwrite it")
        return False

    def _put(self, files: dict[str, Path | bytes]) -> None:
        """Nothing is written unless all of it may be."""
        fresh, path = {}, self._folder
        try:
            for place, given in files.items():
                path = self._folder / place
                contents = given.read_bytes() if isinstance(given, Path) else given
                if self._is_current(path, contents):
                    self.up_to_date.append(path)
                    self._settled.add(place)
                else:
                    fresh[place] = contents
            for place, contents in fresh.items():
                path = self._folder / place
                if not self._dry_run:
                    write_atomically(path, contents)
                self.written.append(path)
                self._settled.add(place)
        except (OSError, InputError, UnicodeError) as error:
            raise _Refusal("write-failed", path, getattr(error, "strerror", None) or str(error)) from None

    def add(self, bundle: Bundle, group: str) -> None:
        """Its textures go to textures/NAME beside `group`, which is its source's key."""
        *folders, name = (safe(step).replace(" ", "_") for step in group.split("/"))
        own = self._names.claim(bundle.key, self._suffix)
        places = [
            self._place(each, posixpath.join(*folders, "textures", name)) for each in bundle.attachments
        ]
        files = {
            place: each.contents
            for place, each in zip(places, bundle.attachments, strict=True)
            if each.contents is not None and place not in self._settled
        }
        paths = [self._spell(posixpath.relpath(f"/{each}", posixpath.dirname(f"/{own}"))) for each in places]
        try:
            self._put({**files, own: bundle.with_paths(paths)})
        except _Refusal as refusal:
            code, path, *words = refusal.args
            self.diagnostics.append(diagnostic(code, shown(path), *words))
