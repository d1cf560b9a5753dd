"""An output folder for incremental builds, which records what each file was made from.

Each step has its own record file under .horsemat/, so that parallel runs, as under `make -j`, do not collide.
"""

from __future__ import annotations

import contextlib
import hashlib
import json
import os
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from horsemat._base.errors import InputError, input_error
from horsemat._base.files import is_inside, write_atomically
from horsemat._base.folder_lock import locked
from horsemat._tools.common import read_json, remove_empty_parents
from horsemat._tools.source_files import SourceFiles, source_refusal

_VERSION = 2
_RECORD_SUFFIX = ".record"


@dataclass(frozen=True)
class Step:
    """One build step: a group of files that are generated together."""

    name: str
    source: Callable[[], list[bytes]]
    """Returns the input that the files are made from."""
    settings: Callable[[], list[bytes]]
    """Returns everything else that the files depend on, such as the compiler's version."""
    make: Callable[[], dict[str, bytes]]

    def key(self) -> str:
        return _digest([*self.settings(), *self.source()])

    def source_digest(self) -> str:
        return _digest(self.source())


class StepRecord(NamedTuple):
    """The result of a step's last run. `files` maps each file to its digest. Version 1 records have no `source`."""

    key: str | None
    source: str | None
    files: dict[str, Any]


def _digest(parts: Iterable[bytes]) -> str:
    return hashlib.sha256(b"".join(hashlib.sha256(part).digest() for part in parts)).hexdigest()


def _file_digest(path: Path) -> str | None:
    try:
        return _digest([path.read_bytes()])
    except (OSError, ValueError):
        return None


class StepStore:
    """Runs build steps in an output folder, and lists the files that it wrote, kept and removed."""

    def __init__(self, folder: Path, force: bool, sources: SourceFiles, records: str = ".horsemat") -> None:
        self.folder = folder
        self._records = folder / records
        self._force = force
        self._sources = sources
        self._done: set[str] = set()
        self._listings: dict[str, list[str]] = {}
        self.written: list[Path] = []
        self.up_to_date: list[Path] = []
        self.removed: list[Path] = []

    def _record_path(self, name: str) -> Path:
        return self._records / f"{name}{_RECORD_SUFFIX}"

    def record(self, name: str) -> StepRecord:
        """Read a step's record, without any files outside the folder. A missing or damaged record is empty."""
        try:
            record = read_json(self._record_path(name))
            files = {n: d for n, d in record["files"].items() if is_inside(self.folder / n, self.folder)}
            return StepRecord(record["key"], record.get("source"), files)
        except (OSError, ValueError, LookupError, TypeError, AttributeError):
            return StepRecord(None, None, {})

    def earlier_steps(self, prefix: str) -> list[str]:
        """List the steps of earlier runs whose names start with a prefix."""
        folder = prefix[: prefix.rfind("/") + 1]
        if folder not in self._listings:
            records = self._record_path(prefix).parent.glob(f"*{_RECORD_SUFFIX}")
            self._listings[folder] = sorted(folder + each.stem for each in records)
        return [name for name in self._listings[folder] if name.startswith(prefix)]

    def locked(self) -> contextlib.AbstractContextManager[None]:
        """Return a lock that keeps other runs from writing or removing files."""
        return locked(self._records)

    def _require_replaceable(self, name: str, digest: str, is_owned: bool, source: str) -> None:
        path = self.folder / name
        if self._sources.includes(path, is_our_output=is_owned):
            raise input_error([source_refusal(source, path)])
        if not is_owned and not self._force and os.path.lexists(path) and _file_digest(path) != digest:
            raise InputError(f"{path} exists, and horsemat did not write it; use --force to overwrite it")

    def run(self, step: Step, source: str) -> None:
        """Write a step's files, unless they are up to date. Errors are reported at the file `source`."""
        if step.name in self._done:
            return
        if not self.keep_if_up_to_date(step):
            self._write(step, self.record(step.name), source)
            self._done.add(step.name)

    def keep_if_up_to_date(self, step: Step) -> bool:
        """Mark a step as done if its files are intact and have the current key. Return whether they do."""
        key, old = step.key(), self.record(step.name)
        if key != old.key or self._force or not all(self._is_intact(name, old) for name in old.files):
            return False
        self.up_to_date += [self.folder / name for name in old.files]
        self._done.add(step.name)
        return True

    def remove_other_steps(self) -> None:
        """Remove the files of every recorded step that this run did not do, and the folders that become empty."""
        for path in sorted(self._records.rglob(f"*{_RECORD_SUFFIX}")):
            name = path.relative_to(self._records).as_posix().removesuffix(_RECORD_SUFFIX)
            if name not in self._done and path.is_file():
                self.remove_step(name)
                remove_empty_parents(path, self._records)
        for path in self.removed:
            remove_empty_parents(path, self.folder)

    def _write(self, step: Step, old: StepRecord, source: str) -> None:
        files = step.make()
        digests = {name: _digest([contents]) for name, contents in files.items()}
        for name, digest in digests.items():
            self._require_replaceable(name, digest, name in old.files, source)
        record = {"version": _VERSION, "key": step.key(), "source": step.source_digest(), "files": digests}
        with self.locked():
            # The record is written first. If the run is killed, the next one knows that these files are its own, and
            # incomplete.
            write_atomically(self._record_path(step.name), json.dumps(record).encode())
            for name, contents in files.items():
                write_atomically(self.folder / name, contents)
                self.written.append(self.folder / name)
            for name in sorted(old.files.keys() - files.keys()):  # a stage that the shader no longer has
                if self._is_intact(name, old):
                    self._remove(name)

    def _is_intact(self, name: str, record: StepRecord) -> bool:
        return bool(_file_digest(self.folder / name) == record.files[name])

    def edited_files(self, name: str) -> list[Path]:
        """List a step's files that have changed since it wrote them."""
        record = self.record(name)
        changed = (self.folder / each for each in record.files if not self._is_intact(each, record))
        return [path for path in changed if os.path.lexists(path)]

    def _remove(self, name: str) -> None:
        path = self.folder / name
        if self._sources.includes(path, is_our_output=True):
            return
        try:
            path.unlink()
        except FileNotFoundError:
            return
        except OSError as error:
            raise InputError(f"cannot remove {path}: {error.strerror}") from None
        self.removed.append(path)

    def remove_step(self, name: str) -> None:
        """Remove a step's record and its files, except for files that were edited."""
        record = self.record(name)
        for file in record.files:
            if self._is_intact(file, record):
                self._remove(file)
        with contextlib.suppress(OSError):
            self._record_path(name).unlink()

    def touch_older_than(self, inputs: list[Path]) -> None:
        """Touch the outputs that are older than an input.

        Otherwise Make would keep rerunning after an unchanged save.
        """
        with contextlib.suppress(OSError):  # at worst, Make runs the command again
            newest = max((path.stat().st_mtime_ns for path in inputs), default=0)
            for path in self.up_to_date:
                if path.stat().st_mtime_ns < newest:
                    path.touch()
