"""An output folder and its records, which are updated together.

Each change is staged in .horsemat/pending, and then each file is renamed to its final path. If a run is killed, a
file that is still staged was not moved. So the next run knows which version each output is, even if it has been
edited since.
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
    files_under,
    mode_to_keep,
    names_in,
    relative_path,
    replace_file,
    write_atomically,
)
from horsemat._report.catalog import diagnostic
from horsemat._tools.common import read_limited, remove_empty_parents

from .record import NewerRecordError, Output, Record
from .sidecars import SUFFIXES, Sidecar

_BACKUPS = ".horsemat/backups"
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
    """Reads and changes an output folder. A `relpath` is a file's path relative to it, with forward slashes."""

    def __init__(self, folder: Path, *, dry_run: bool) -> None:
        self.folder = folder
        self.digests = DigestCache(folder)
        self.diagnostics: list[Diagnostic] = []
        self.records: dict[str, Record] = {}
        """Each record, by its file's name."""
        self._owners: defaultdict[str, dict[str, None]] = defaultdict(dict)
        self._dry_run = dry_run
        # What a dry run would have written: the hash of each file, and the contents of those with edits.
        self._unwritten_digests: dict[str, str] = {}
        self._unwritten_edits: dict[str, bytes] = {}
        self._unwritten_backups: dict[str, str] = {}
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

    def path(self, relpath: str) -> str:
        """Return the absolute path of an output, or of any other path in a record."""
        return os.path.normpath(os.path.join(self._top, relpath))  # noqa: PTH118 (called for each file)

    def relative(self, path: str) -> str:
        """Return a path relative to the output folder, as records store it."""
        return relative_path(path, self._top)

    def label(self, relpath: str) -> str:
        """Return an output's path as messages show it."""
        return display_path(self.folder / relpath)

    def real_path(self, relpath: str) -> Path:
        """Resolve an output's path before changing it. Raises OSError if a link leads out of the folder."""
        real = Path(os.path.realpath(self.path(relpath)))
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
                yield Record.from_bytes(read_limited(path))
            except NewerRecordError:
                message = "a later version of horsemat converted into this folder"
                raise input_error(
                    [diagnostic("unsupported-version", path, message, "upgrade horsemat")]
                ) from None
            except (OSError, ValueError):
                message = "this record is damaged, so its outputs are treated as files with no record"
                found = diagnostic(
                    "unreadable-file",
                    display_path(path),
                    message,
                    "delete it if this warning keeps appearing",
                )
                self.diagnostics.append(replace(found, severity="warning"))

    def _remember(self, record: Record) -> None:
        name = record.file_name
        self._forget(name)
        self.records[name] = record
        for relpath in record.outputs:
            self._owners[relpath.casefold()][name] = None

    def _forget(self, name: str) -> None:
        for relpath in self.records.pop(name).outputs if name in self.records else ():
            self._owners[relpath.casefold()].pop(name, None)

    def owners(self, relpath: str) -> Collection[str]:
        """Return the names of the records that list a path, ignoring case. Only textures and shaders can be shared."""
        return self._owners.get(relpath.casefold(), ())

    def output(self, relpath: str) -> Output | None:
        """Return the recorded state of an output. All the records that share a file agree on it."""
        name = next(iter(self.owners(relpath)), None)
        return self.records[name].outputs.get(relpath) if name else None

    def has_contents(self, relpath: str, sha256: str) -> bool:
        """Tell whether a file has this hash. In text files, the CRLF line endings that Git may add are ignored."""
        if relpath in self._unwritten_digests:
            return self._unwritten_digests[relpath] == sha256
        path = self.path(relpath)
        if self.digests.get(path) == sha256:
            return True
        with contextlib.suppress(OSError):
            if (
                relpath.endswith(_TEXT_SUFFIXES)
                and Path(path).is_file()
                and Path(path).stat().st_size < _MAX_TEXT_SIZE
            ):
                return digest_of(Path(path).read_bytes().replace(b"\r\n", b"\n")) == sha256
        return False

    def read(self, relpath: str) -> bytes:
        """Read a file of the user's. In a dry run, it has the changes that would have been merged into it."""
        return self._unwritten_edits.get(relpath) or Path(self.path(relpath)).read_bytes()

    def sidecar(self, relpath: str) -> Sidecar | None:
        """Read a sidecar. Return None if the file is not a sidecar, or has no recognisable settings."""
        path = Path(self.path(relpath))
        with contextlib.suppress(OSError):
            if relpath.endswith(SUFFIXES) and path.is_file() and path.stat().st_size < _MAX_TEXT_SIZE:
                sidecar = Sidecar(relpath, self.read(relpath))
                return sidecar if sidecar.settings else None
        return None

    def is_edited(self, relpath: str, output: Output) -> bool:
        """Tell whether a file differs from its record. A sidecar that an editor only saved again is not edited."""
        if not os.path.lexists(self.path(relpath)) or self.has_contents(relpath, output.sha256):
            return False
        if output.import_settings and (sidecar := self.sidecar(relpath)):
            return bool(sidecar.changed_from(output.import_settings))
        return True

    # ---- Changes

    def _staged(self, relpath: str) -> Path:
        return self._pending / digest_of(os.fsencode(relpath))[:24]

    def _recover(self) -> None:
        """Complete the records of an interrupted change, keeping the old state of each file that was not moved."""
        for record in list(self._read_records(self._pending)):
            earlier = self.records.get(record.file_name)
            for relpath in [relpath for relpath in record.outputs if self._staged(relpath).exists()]:
                fresh = record.outputs[relpath]
                record.outputs[relpath] = self.output(relpath) or Output(material=fresh.material)
                record.settings = ""
            record.outputs = {**(earlier.outputs if earlier else {}), **record.outputs}
            self._save(record)
        if not self._dry_run:
            # Delete the records first: a pending record without its staged files would mean that they had been moved.
            for name in sorted(names_in(self._pending), key=lambda name: not name.endswith(".json")):
                (self.real_path(".horsemat/pending") / name).unlink()

    def _save(self, record: Record) -> None:
        if not self._dry_run:
            draft = self.real_path(".horsemat/pending/recovered")
            draft.write_bytes(record.to_bytes())
            replace_file(draft, self.real_path(".horsemat/converted") / record.file_name)
        self._remember(record)

    def _with_sharing_records(self, record: Record) -> list[Record]:
        """Return a record, followed by updated copies of the other records that share the files it changes."""
        changed: defaultdict[str, dict[str, Output]] = defaultdict(dict)
        for relpath, output in record.outputs.items():
            if output != self.output(relpath):
                for name in self.owners(relpath):
                    changed[name][relpath] = output
        changed.pop(record.file_name, None)
        others = (
            replace(self.records[name], outputs=self.records[name].outputs | each)
            for name, each in changed.items()
        )
        return [record, *others]

    def _stage_and_move(
        self, records: list[Record], files: Mapping[str, bytes], has_edits: Collection[str]
    ) -> None:
        targets = {relpath: self.real_path(relpath) for relpath in files}
        for folder in dict.fromkeys(
            [
                self.real_path(".horsemat/pending"),
                self.real_path(".horsemat/converted"),
                *(each.parent for each in targets.values()),
            ]
        ):
            folder.mkdir(parents=True, exist_ok=True)
        for relpath, contents in files.items():
            with self._staged(relpath).open("wb") as file:
                file.write(contents)
                if relpath in has_edits:  # the user's edits cannot be regenerated
                    file.flush()
                    os.fsync(file.fileno())
            if mode := mode_to_keep(targets[relpath], is_source=False):
                with contextlib.suppress(OSError):  # not every file system has modes
                    self._staged(relpath).chmod(mode)
        for record in records:
            write_atomically(self._pending / record.file_name, record.to_bytes())
        for relpath, target in targets.items():
            replace_file(self._staged(relpath), target)
        for record in records:
            replace_file(self._pending / record.file_name, self._records / record.file_name)

    def commit(self, record: Record, files: Mapping[str, bytes], has_edits: Collection[str] = ()) -> None:
        """Write a source's files in order, and then its record.

        `has_edits` lists the files that hold the user's edits. On InputError or OSError, the records still match the
        files on disk.
        """
        if not files and record == self.records.get(record.file_name):
            return
        records = self._with_sharing_records(record)
        try:
            if self._dry_run:
                self._unwritten_digests |= {relpath: digest_of(each) for relpath, each in files.items()}
                self._unwritten_edits |= {relpath: files[relpath] for relpath in has_edits}
            else:
                self._stage_and_move(records, files, has_edits)
        except BaseException:
            with contextlib.suppress(InputError, OSError):  # if this fails too, the next run recovers
                self._recover()
            raise
        for each in records:
            self._remember(each)

    def back_up(self, relpath: str) -> str:
        """Copy a file into .horsemat/backups, under a name that includes its hash. Return the copy's path."""
        contents = self.real_path(relpath).read_bytes()
        backup = f"{_BACKUPS}/{relpath}.{digest_of(contents)[:8]}.bak"
        if self._dry_run:
            self._unwritten_backups[backup] = relpath
        else:
            write_atomically(self.real_path(backup), contents, is_source=True)
        return backup

    def backups(self) -> Iterator[tuple[str, str, Path]]:
        """Yield each backup's path, the path of the file that it saved, and where to read it now."""
        for backup, relpath in self._unwritten_backups.items():
            yield backup, relpath, Path(self.path(relpath))
        for file in files_under(Path(self.path(_BACKUPS)), {".bak"}):
            backup = self.relative(str(file))
            yield backup, backup.removeprefix(f"{_BACKUPS}/").rsplit(".", 2)[0], file

    def delete(self, relpath: str) -> None:
        """Delete an output, and the folders that become empty."""
        self.real_path(relpath)  # raises if a link leads out of the folder
        if self._dry_run:
            return
        path = Path(self.path(relpath))
        path.unlink()
        remove_empty_parents(path, Path(self._top))

    def release(self, record: Record, relpaths: Collection[str], *, is_gone: bool) -> None:
        """Drop files from a record. If its source `is_gone` and no file is left, delete the record too."""
        outputs = {relpath: each for relpath, each in record.outputs.items() if relpath not in relpaths}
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
