"""The stages that follow those in C."""

from __future__ import annotations

import functools
import os
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from .._codes import diagnostic
from .._config import Configs
from .._errors import InputError
from .._files import absolute, shown
from .._library import Entry
from .._material import load_from
from .._parallel import Spreader
from .._report import Diagnostic
from .house import check_naming, regrade
from .images import find_unused
from .schemas import PublishedSchema, StudioSchema
from .shaders import check_used_variants
from .subject import Subject, has_textures, read_document
from .textures import check_textures


def _whole_roots(entries: Iterable[Entry], sources: Iterable[str]) -> set[str]:
    """The libraries whose every material is under check. Only there can a texture be called unused."""
    real = set(map(os.path.realpath, sources))
    roots = {entry.root for entry in entries}
    return {root for root in roots if any(map(Path(os.path.realpath(root)).is_relative_to, real))}


def _despite_missing_textures(entry: Entry, configs: Configs, found: list[Diagnostic]) -> Entry:
    """A missing texture need not stop the other checks. Where something else does, that must not go unsaid."""
    lenient = replace(entry, source=replace(entry.source, missing_texture="magenta"))
    try:
        material = load_from(lenient.origin)
    except InputError as error:
        if not any(each.severity == "error" for each in regrade(error.diagnostics, configs)):
            codes = ", ".join(sorted({each.code for each in error.diagnostics if each.severity == "error"}))
            found.append(diagnostic("not-checked", entry.file, f"{codes} stops the later stages"))
        return entry
    return replace(lenient, name=material.name, shader=material.shader)


def check_fully(
    entries: Sequence[Entry],
    sources: Iterable[str],
    configs: Configs,
    schema: str | None,
    spread: Spreader,
) -> list[Diagnostic]:
    found: list[Diagnostic] = []
    published, studio = PublishedSchema(), functools.cache(lambda file: StudioSchema(file, found))
    spellings = {absolute(entry.file): entry.file for entry in entries}
    entries = [each if each.is_sound else _despite_missing_textures(each, configs, found) for each in entries]
    subjects, broken = [], []
    for entry in entries:
        # A schema would only repeat what is known of a file with errors.
        document = read_document(entry) if entry.is_sound else None
        if document is None:
            broken.append(entry.path)
            continue
        config = configs.of(entry.file)
        named = config.settings(entry.file).get("schema") if config.table else None
        own = schema or (named and shown(config.folder / named.replace("\\", "/")))
        found += published.check(document, entry.file) or (
            studio(own).check(document, entry.file) if own else []
        )
        found += check_naming(entry, config)
        if has_textures(document) and (subject := Subject.of(entry, spellings)):
            subjects.append(subject)
    found += check_textures(subjects, configs, spread)
    used = (file for subject in subjects for each in subject.maps for file in each.files)
    found += find_unused(_whole_roots(entries, sources), used, broken)
    check_used_variants(entries, found)
    return found
