"""Matching a run's sources with their records, and finding the sources that have not changed."""

from __future__ import annotations

import contextlib
import functools
import os
import posixpath
import time
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

from horsemat import _native
from horsemat._base.cache import cache_folder
from horsemat._base.diagnostic import Diagnostic, errors_in
from horsemat._base.digests import digest_of
from horsemat._base.errors import InputError
from horsemat._base.files import absolute, display_path, file_stamp, relative_path, tidy_path
from horsemat._formats.file_search import search
from horsemat._formats.filenames import UniqueNames
from horsemat._formats.options import ConvertOptions
from horsemat._formats.texture_set import TextureSetReader
from horsemat._model.boundary import Boundary
from horsemat._report.catalog import code_table, diagnostic
from horsemat._sources.arguments import paths_of
from horsemat._sources.discovery import Discovery, ImportJob
from horsemat._sources.entries import FileEntry
from horsemat._sources.importer import EntryReader, Outcome, portable

from .record import Record
from .store import Store

_NOTE_KEYS = ("code", "severity", "message", "line", "column", "pointer", "hint", "source_line", "material")


class Plan:
    """Decides which sources to convert. Each keeps its earlier key, so that a new source never displaces it."""

    def __init__(self, store: Store, found: Discovery, options: ConvertOptions, *, force: bool) -> None:
        self._store = store
        self._found = found
        self._options = replace(options, patterns={})
        self._force = force
        self._started = time.time_ns()
        own = [each for each in store.records.values() if each.format == options.to]
        self._by_source = {each.source: each for each in own if each.source}
        self._by_key = {each.identity: each for each in own}
        self._taken = {False: UniqueNames(), True: UniqueNames()}  # indexed by `is_one_material`
        self._planned: dict[tuple[bool, str], Record] = {}
        self.present: set[str] = set()
        """The file names of the records whose sources are in this run."""
        self.unchanged: list[Record] = []
        self.diagnostics: list[Diagnostic] = []

    @functools.cached_property
    def _given_paths(self) -> Boundary:
        return Boundary(map(os.path.realpath, paths_of(self._found.sources)))

    def _source_of(self, job: ImportJob) -> str:
        """Return a job's source in the form of `Record.source`."""
        if isinstance(job.reader, TextureSetReader):
            return f"{self._store.relative(str(job.path.parent))}/{job.reader.texture_set.name}*"
        is_in_memory = isinstance(job.reader, EntryReader) and not os.path.lexists(job.path)
        return "" if is_in_memory else self._store.relative(tidy_path(job.path))

    def _settings_of(self, job: ImportJob) -> str:
        """Hash everything besides its files that decides a source's outputs. Return "" if it cannot be hashed."""
        extra: object = sorted(self._found.patterns.items()) if job.reader is None else None
        if isinstance(job.reader, TextureSetReader):
            extra = [(each.path.name, each.role, each.is_shared) for each in job.reader.texture_set.maps]
        elif isinstance(job.reader, EntryReader):
            entry = job.reader.entry
            if not isinstance(entry, FileEntry):
                return ""
            try:  # the digest covers the files that its paths resolve to now
                extra = entry.handle().digest(absolute(cache_folder()))
            except InputError:
                return ""
        elif job.source.options.encoding:
            extra = extra, job.source.options.encoding
        if job.source.edits:
            return ""
        return digest_of(ascii((_native.VERSION, self._options, extra)).encode())[:16]

    def source_exists(self, record: Record) -> bool:
        files = record.inputs if record.is_texture_set else filter(None, [record.source])
        return any(map(_may_exist, map(self._store.path, files)))

    def _is_copy_of(self, record: Record, source: str) -> bool:
        """Tell whether a source is a copy of the recorded one, in a different folder."""
        old, new = (Path(self._store.path(each)).parent for each in (record.source, source))
        return posixpath.basename(record.source) == posixpath.basename(source) and all(
            self._store.digests.get(absolute(Path(new, relative_path(self._store.path(file), old)))) == digest
            for file, digest in record.inputs.items()
        )

    def _key_for_new_source(self, job: ImportJob, source: str) -> str | None:
        """Choose the key for a source with no record, or return None if it clashes with another source.

        A source that replaces a recorded one takes over its key.
        """
        while True:
            key = self._taken[job.is_one_material].claim(job.key)
            existing = self._by_key.get((self._options.to, job.is_one_material, key.casefold()))
            if not existing:
                return key
            still_exists = self.source_exists(existing)
            if still_exists and (key != job.key or self._is_in_run(existing)):
                continue
            if not still_exists or self._force or self._is_copy_of(existing, source):
                self._by_source.pop(existing.source, None)
                return existing.key
            message = f'"{key}" in the output came from {display_path(self._store.path(existing.source))}'
            hint = "convert the two together to keep both, or pass --force if this is a new version of that"
            file = display_path(self._store.path(source) if source else job.path)
            self.diagnostics.append(diagnostic("output-exists", file, message, hint))
            return None

    def _is_in_run(self, record: Record) -> bool:
        """Tell whether a record's source is inside one of the paths given to this run."""
        files = record.inputs if record.is_texture_set else [record.source]
        return any(self._given_paths.allows(self._store.path(file)) for file in files)

    def _is_unchanged(self, record: Record, fresh: Record, job: ImportJob) -> bool:
        store, boundary = self._store, job.source.options.boundary
        if not fresh.settings or (record.settings, record.source) != (fresh.settings, fresh.source):
            return False
        for file, digest in record.inputs.items():
            path = store.path(file)
            if (boundary and not boundary.allows(path)) or store.digests.get(path) != digest:
                return False
        for folder, written, before in record.searches:
            now = search(Path(store.path(folder)), written, boundary)
            if (now and store.relative(tidy_path(now))) != before:
                return False
        current_outputs = (
            relpath
            for own, each in record.materials().items()
            if not each.is_stale
            for relpath in (own, *each.uses)
        )
        return all(os.path.lexists(store.path(relpath)) for relpath in current_outputs)

    def _skip(self, record: Record) -> None:
        used = self._found.used_by_sets if record.is_texture_set else self._found.used
        used.update(map(self._store.path, record.inputs))
        self.unchanged.append(record)
        self.diagnostics += filter(None, (self._from_note(each) for each in record.notes))

    def select(self, jobs: list[ImportJob]) -> list[ImportJob]:
        """Assign each job its key, and return the jobs that have to run."""
        sources = list(map(self._source_of, jobs))
        known = [self._by_source.pop(source, None) for source in sources]
        for each in filter(None, known):
            self._taken[each.is_one_material].reserve([each.key])
        chosen = []
        for job, source, record in zip(jobs, sources, known, strict=True):
            key = record.key if record else self._key_for_new_source(job, source)
            if key is None:
                chosen.append(portable(job))  # run it only to find out which images it uses
                continue
            fresh = Record(source, key, self._options.to, job.is_one_material, self._settings_of(job))
            self.present.add(fresh.file_name)
            if record and self._is_unchanged(record, fresh, job):
                self._skip(record)
            else:
                self._planned[job.is_one_material, key] = fresh
                chosen.append(portable(job._replace(key=key)))
        return chosen

    def _gone_owner(self, relpath: str) -> Record | None:
        """Return the record that lists a material file, if its source no longer exists."""
        for name in self._store.owners(relpath):
            record = self._store.records[name]
            is_absent = record.source and name not in self.present and relpath in record.outputs
            if is_absent and not self.source_exists(record):
                return record
        return None

    def take_over_materials(self, record: Record, keys: Iterable[str], suffix: str) -> None:
        """Give a source the files that a vanished source left under its materials' names.

        So unpacking an archive in place keeps each material's file, with its edits.
        """
        store = self._store
        earlier = store.records.get(record.file_name)
        outputs = dict(earlier.outputs) if earlier else {}
        own = {each.material for each in outputs.values()}
        taken: defaultdict[str, list[str]] = defaultdict(list)
        for key in keys:
            relpath, name = key + suffix, record.name_of(key)
            if name not in own and (old := self._gone_owner(relpath)):
                outputs |= {each: old.outputs[each] for each in old.outputs[relpath].uses}
                outputs[relpath] = old.outputs[relpath]._replace(material=name, is_stale=False)
                taken[old.file_name].append(relpath)
        if taken:
            with contextlib.suppress(OSError, InputError):  # the update that follows reports it
                store.commit(replace(record, settings="", outputs=outputs), {})
                for name, relpaths in taken.items():
                    store.release(store.records[name], store.records[name].only_for(relpaths), is_gone=True)

    # ---- Recording the results

    def _to_note(self, found: Diagnostic) -> dict[str, Any]:
        note = {name: value for name in _NOTE_KEYS if (value := getattr(found, name)) is not None}
        return {"file": self._store.relative(absolute(found.file)), **note}

    def _from_note(self, note: dict[str, Any]) -> Diagnostic | None:
        try:
            found = Diagnostic(**{**note, "file": display_path(self._store.path(note["file"]))})
        except (TypeError, LookupError):
            return None
        return found if found.code in code_table() else None

    def record_of(self, job: ImportJob, outcome: Outcome[Any]) -> Record | None:
        """Return the new record of a job that ran, without its outputs. A job whose key clashed gets None."""
        store, record = self._store, self._planned.pop((job.is_one_material, job.key), None)
        if not record:
            return None
        is_file = record.source and not record.is_texture_set
        files = sorted({*outcome.used, *([tidy_path(job.path)] if is_file else [])})
        record.inputs = dict(sorted((store.relative(file), store.digests.get(file) or "") for file in files))
        record.searches = sorted(  # sort the relative paths, so that the order is the same on every system
            (store.relative(folder), written, found and store.relative(found))
            for (folder, written), found in outcome.searches.items()
        )
        record.notes = [self._to_note(each) for each in outcome.diagnostics if each.severity != "error"]
        if errors_in(outcome.diagnostics) or self._changed_during_run(files):
            record.settings = ""
        return record

    def _changed_during_run(self, files: Iterable[str]) -> bool:
        """Tell whether a file changed during the run, so that its hash may not match what was converted."""
        return any(not stamp or stamp[2] >= self._started for stamp in map(file_stamp, files))


def _may_exist(path: str) -> bool:
    """Tell whether a file exists. If that cannot be determined, assume that it does."""
    try:
        os.lstat(path)
    except (FileNotFoundError, NotADirectoryError, ValueError):
        return False
    except OSError:
        return True
    return True
