"""An output folder that remembers what each file in it was made from.

Each step has a record of its own under .horsemat/, so runs side by side, as under `make -j`, do not collide.
"""

from __future__ import annotations

import contextlib
import hashlib
import json
import os
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from horsemat._base.errors import InputError
from horsemat._base.files import write_atomically


@dataclass(frozen=True)
class Step:
    """Some files that are made together."""

    name: str
    key: Callable[[], list[bytes]]
    """All that the files depend on."""
    make: Callable[[], dict[str, bytes]]


def _digest(parts: Iterable[bytes]) -> str:
    return hashlib.sha256(b"".join(hashlib.sha256(part).digest() for part in parts)).hexdigest()


def _digest_of(path: Path) -> str | None:
    try:
        return _digest([path.read_bytes()])
    except OSError:
        return None


def _read_record(path: Path) -> tuple[str | None, dict[str, Any]]:
    try:
        record = json.loads(path.read_bytes())
        return record["key"], dict(record["files"])
    except (OSError, ValueError, LookupError, TypeError):
        return None, {}


class Store:
    def __init__(self, folder: Path, force: bool) -> None:
        self._folder = folder
        self._force = force
        self._done: set[str] = set()
        self.written: list[Path] = []
        self.up_to_date: list[Path] = []

    def run(self, step: Step) -> None:
        """Make the step's files, unless they are there, whole, and made from the same key."""
        if step.name in self._done:
            return
        self._done.add(step.name)
        record, key = self._folder / ".horsemat" / f"{step.name}.record", _digest(step.key())
        old_key, owned = _read_record(record)
        if (
            key == old_key
            and not self._force
            and all(_digest_of(self._folder / n) == d for n, d in owned.items())
        ):
            self.up_to_date += [self._folder / name for name in owned]
            return
        files = step.make()
        digests = {name: _digest([contents]) for name, contents in files.items()}
        for name in files.keys() - owned.keys():
            path = self._folder / name
            if os.path.lexists(path) and _digest_of(path) != digests[name] and not self._force:
                raise InputError(f"{path} exists, and horsemat did not write it; use --force to overwrite it")
        # The record goes first: should we be stopped, the files are still known as ours, and as not yet whole.
        write_atomically(record, json.dumps({"key": key, "files": digests}).encode())
        for name, contents in files.items():
            write_atomically(self._folder / name, contents)
            self.written.append(self._folder / name)
        for name in owned.keys() - files.keys():  # a stage that the shader no longer has
            if _digest_of(self._folder / name) == owned[name]:
                with contextlib.suppress(OSError):
                    (self._folder / name).unlink()

    def touch_older_than(self, inputs: list[Path]) -> None:
        """Touch the outputs that are older than an input, or Make would call us for ever after an unchanged save."""
        with contextlib.suppress(OSError):  # which at worst has it call us again
            newest = max((path.stat().st_mtime_ns for path in inputs), default=0)
            for path in self.up_to_date:
                if path.stat().st_mtime_ns < newest:
                    path.touch()
