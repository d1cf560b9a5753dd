"""The stages that follow those in C."""

from __future__ import annotations

import functools
import os
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

from .._config import Configs
from .._files import absolute, shown
from .._library import Entry
from .._report import Diagnostic
from .house import check_naming
from .images import examine, find_unused
from .schemas import PublishedSchema, StudioSchema
from .shaders import check_used_variants
from .subject import Subject, has_textures, read_document
from .textures import check_textures


def _whole_roots(entries: Iterable[Entry]) -> set[str]:
    """The libraries whose every material is under check. Only there can a texture be called unused."""
    pairs = {(entry.root, str(entry.source.path)) for entry in entries}
    return {
        root
        for root, source in pairs
        if Path(os.path.realpath(root)).is_relative_to(os.path.realpath(source))
    }


def check_fully(
    entries: Sequence[Entry], configs: Configs, schema: str | None, run_all: Callable[..., Any]
) -> list[Diagnostic]:
    found: list[Diagnostic] = []
    published, studio = PublishedSchema(), functools.cache(lambda file: StudioSchema(file, found))
    spellings = {absolute(entry.file): entry.file for entry in entries}
    subjects, broken = [], []
    for entry in entries:
        # A schema would only repeat what is known of a file with errors.
        document = read_document(entry) if entry.is_sound else None
        if document is not None:
            config = configs.of(entry.file)
            named = config.settings(entry.file).get("schema") if config.table else None
            own = schema or (named and shown(config.folder / named.replace("\\", "/")))
            found += published.check(document, entry.file) or (
                studio(own).check(document, entry.file) if own else []
            )
            found += check_naming(entry, config)
        if document is None or has_textures(document):
            subject = Subject.of(entry, spellings)
            subjects += [subject] if subject else []
            broken += [] if subject else [entry.path]
    found += check_textures(subjects, configs, functools.partial(run_all, examine))
    used = (file for subject in subjects for each in subject.maps for file in each.files)
    found += find_unused(_whole_roots(entries), used, broken)
    check_used_variants(entries, found)
    return found
