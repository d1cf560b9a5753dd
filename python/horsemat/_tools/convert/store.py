"""An output folder and its records, which change together.

A change is staged in .horsemat/pending, and then each file is renamed into place. After a kill, a staged file that
is still there was not moved, so the next run knows exactly which version each file is, even if it was edited since.
"""

from __future__ import annotations

import contextlib
import os
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from pathlib import Path

from horsemat._base.diagnostic import Diagnostic
from horsemat._base.digests import DigestCache, digest_of
from horsemat._base.errors import InputError, input_error
from horsemat._base.files import (
    absolute,
    display_path,
    mode_to_keep,
    names_in,
    relative_path,
    replace_file,
    write_atomically,
)
from horsemat._report.catalog import diagnostic
from horsemat._tools.common import remove_empty_parents

from .record import LaterVersion, Output, Record
from .sidecars import SUFFIXES, Sidecar

_MAX_TEXT_SIZE = 16 << 20
_TEXT_SUFFIXES = (
    ".json",
    ".gltf",
    ".mtl",
    ".mtlx",
    ".usda",
    ".matershader",
    ".glsl",
    ".tres",
    ".import",
    ".mat",
    ".meta",
)


class Store:
    """Reads and changes an output folder. A file is known by its `place`, which is its path under that folder."""

    def __init__(self, folder: Path, *, dry_run: bool) -> None:
        self.folder = folder
        self.digests = DigestCache(folder)
        self.diagnostics: list[Diagnostic] = []
        self.records: dict[str, Record] = {}
        """Each record, by its file's name."""
        self._holders: defaultdict[str, dict[str, None]] = defaultdict(dict)
        self._dry_run = dry_run
        self._top = absolute(folder)
        self._real = os.path.realpath(folder)
        self._records = folder / ".horsemat/converted"
        self._pending = folder / ".horsemat/pending"
        for record in self._read_records(self._records):
            self._remember(record)
        try:
            self._recover()
        except OSError as error:
            raise InputError(f"cannot finish an earlier conversion into {folder}: {error.strerror}") from None

    # ---- Paths

    def path(self, place: str) -> str:
        """Return the absolute path of a place, or of any path in a record."""
        return os.path.normpath(os.path.join(self._top, place))  # noqa: PTH118 (called for each file)

    def relative(self, path: str) -> str:
        """Spell an absolute path as a record does."""
        return relative_path(path, self._top)

    def label(self, place: str) -> str:
        return display_path(self.folder / place)

    def real_path(self, place: str) -> Path:
        """Resolve a place that is about to be changed. Raises OSError if a link leads out of the folder."""
        real = Path(os.path.realpath(self.path(place)))
        if not real.is_relative_to(self._real):
            raise OSError(0, "a link leads from here out of the output folder")
        return real

    # ---- Records

    def _read_records(self, folder: Path) -> Iterator[Record]:
        for name in names_in(folder):
            if not name.endswith(".json"):
                continue
            path = f"{folder}/{name}"
            try:
                with open(path, "rb") as file:  # noqa: PTH123 (called for each record)
                    yield Record.from_bytes(file.read())
            except LaterVersion:
                message = "a later version of horsemat converted into this folder"
                raise input_error(
                    [diagnostic("unsupported-version", path, message, "upgrade horsemat")]
                ) from None
            except (OSError, ValueError):
                message = "this record is damaged, so its outputs are adopted as if they had none"
                found = diagnostic(
                    "unreadable-file", display_path(path), message, "delete it if this comes again"
                )
                self.diagnostics.append(replace(found, severity="warning"))

    def _remember(self, record: Record) -> None:
        name = record.file_name
        self._forget(name)
        self.records[name] = record
        for place in record.outputs:
            self._holders[place.casefold()][name] = None

    def _forget(self, name: str) -> None:
        for place in self.records.pop(name).outputs if name in self.records else ():
            self._holders[place.casefold()].pop(name, None)

    def holders(self, place: str) -> Collection[str]:
        """Name the records that have a place, in any letter case. Only textures and shaders are ever shared."""
        return self._holders.get(place.casefold(), ())

    def output(self, place: str) -> Output | None:
        """Return what the records say of a place. Those that share it say the same."""
        name = next(iter(self.holders(place)), None)
        return self.records[name].outputs.get(place) if name else None

    def has_contents(self, place: str, sha256: str) -> bool:
        """Tell whether a file has this hash, but for the line ends that Git gives text on Windows."""
        path = self.path(place)
        if self.digests.get(path) == sha256:
            return True
        with contextlib.suppress(OSError):
            if (
                place.endswith(_TEXT_SUFFIXES)
                and Path(path).is_file()
                and Path(path).stat().st_size < _MAX_TEXT_SIZE
            ):
                return digest_of(Path(path).read_bytes().replace(b"\r\n", b"\n")) == sha256
        return False

    def sidecar(self, place: str) -> Sidecar | None:
        """Read a sidecar. Return None for any other file, and for one that has no settings to be found."""
        path = Path(self.path(place))
        with contextlib.suppress(OSError):
            if place.endswith(SUFFIXES) and path.is_file() and path.stat().st_size < _MAX_TEXT_SIZE:
                sidecar = Sidecar(place, path.read_bytes())
                return sidecar if sidecar.settings else None
        return None

    def is_edited(self, place: str, output: Output) -> bool:
        """Tell whether a file differs from its record. A sidecar that an editor merely saved again does not."""
        if not os.path.lexists(self.path(place)) or self.has_contents(place, output.sha256):
            return False
        if output.import_settings and (sidecar := self.sidecar(place)):
            return bool(sidecar.changed_from(output.import_settings))
        return True

    # ---- Changes

    def _staged(self, place: str) -> Path:
        return self._pending / digest_of(os.fsencode(place))[:24]

    def _recover(self) -> None:
        """Finish the records of a change that was cut short, leaving out the files that it never moved."""
        for record in list(self._read_records(self._pending)):
            earlier = self.records.get(record.file_name)
            for place in [place for place in record.outputs if self._staged(place).exists()]:
                fresh = record.outputs[place]
                record.outputs[place] = self.output(place) or Output(material=fresh.material)
                record.settings = ""
            record.outputs = {**(earlier.outputs if earlier else {}), **record.outputs}
            self._save(record)
        if not self._dry_run:
            # The records go first, since one that is left without its staged files would mean that they were moved.
            for name in sorted(names_in(self._pending), key=lambda name: not name.endswith(".json")):
                (self.real_path(".horsemat/pending") / name).unlink()

    def _save(self, record: Record) -> None:
        if not self._dry_run:
            draft = self.real_path(".horsemat/pending/recovered")
            draft.write_bytes(record.to_bytes())
            replace_file(draft, self.real_path(".horsemat/converted") / record.file_name)
        self._remember(record)

    def _with_sharers(self, record: Record) -> list[Record]:
        """Add the other records of the files that a record changes, brought in step with it."""
        changed: defaultdict[str, dict[str, Output]] = defaultdict(dict)
        for place, output in record.outputs.items():
            if output != self.output(place):
                for name in self.holders(place):
                    changed[name][place] = output
        changed.pop(record.file_name, None)
        others = (
            replace(self.records[name], outputs=self.records[name].outputs | each)
            for name, each in changed.items()
        )
        return [record, *others]

    def _move_in(self, records: list[Record], files: Mapping[str, bytes], has_edits: Collection[str]) -> None:
        targets = {place: self.real_path(place) for place in files}
        for folder in dict.fromkeys(
            [
                self.real_path(".horsemat/pending"),
                self.real_path(".horsemat/converted"),
                *(each.parent for each in targets.values()),
            ]
        ):
            folder.mkdir(parents=True, exist_ok=True)
        for place, contents in files.items():
            with self._staged(place).open("wb") as file:
                file.write(contents)
                if place in has_edits:  # it cannot be made again
                    file.flush()
                    os.fsync(file.fileno())
            if mode := mode_to_keep(targets[place], is_source=False):
                with contextlib.suppress(OSError):  # not every file system has modes
                    self._staged(place).chmod(mode)
        for record in records:
            write_atomically(self._pending / record.file_name, record.to_bytes())
        for place, target in targets.items():
            replace_file(self._staged(place), target)
        for record in records:
            replace_file(self._pending / record.file_name, self._records / record.file_name)

    def commit(self, record: Record, files: Mapping[str, bytes], has_edits: Collection[str] = ()) -> None:
        """Write a source's files, in order, and its record. Raises InputError or OSError, with the records true."""
        if not files and record == self.records.get(record.file_name):
            return
        records = self._with_sharers(record)
        try:
            if not self._dry_run:
                self._move_in(records, files, has_edits)
        except BaseException:
            with contextlib.suppress(InputError, OSError):  # or else the next run does it
                self._recover()
            raise
        for each in records:
            self._remember(each)

    def back_up(self, place: str) -> str:
        """Copy a file to where no other contents are ever put, and return that place."""
        contents = self.real_path(place).read_bytes()
        backup = f".horsemat/backups/{place}.{digest_of(contents)[:8]}.bak"
        if not self._dry_run:
            write_atomically(self.real_path(backup), contents, is_source=True)
        return backup

    def delete(self, place: str) -> None:
        """Delete a file, and the folders that this leaves empty."""
        self.real_path(place)
        if self._dry_run:
            return
        path = Path(self.path(place))
        path.unlink()
        remove_empty_parents(path, Path(self._top))

    def release(self, record: Record, places: Collection[str], *, is_gone: bool) -> None:
        """Take some files out of a record. That of a source which `is_gone` goes with its last file."""
        outputs = {place: each for place, each in record.outputs.items() if place not in places}
        if outputs or not is_gone:
            self.commit(replace(record, outputs=outputs, settings="" if is_gone else record.settings), {})
            return
        if not self._dry_run:
            (self.real_path(".horsemat/converted") / record.file_name).unlink(missing_ok=True)
        self._forget(record.file_name)

    def close(self) -> None:
        if not self._dry_run:
            self.digests.save()
            with contextlib.suppress(OSError):
                self._pending.rmdir()
