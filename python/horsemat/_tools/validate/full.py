"""The stages of validation that follow the C library's checks.

jsonschema and NumPy are imported only when needed, since importing them takes longer than checking many documents.
"""

from __future__ import annotations

import contextlib
import json
import os
from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from horsemat._base.diagnostic import Diagnostic, errors_in
from horsemat._base.errors import InputError
from horsemat._base.files import absolute, display_path
from horsemat._base.location import Location, place_in_file
from horsemat._base.parallel import ParallelMap
from horsemat._model.boundary import Boundary
from horsemat._model.document import document_text
from horsemat._model.material import document_of
from horsemat._model.shader import material_schema
from horsemat._report.catalog import diagnostic
from horsemat._sources.config import Config, Configs, apply_severities
from horsemat._sources.discovery import Discovery
from horsemat._sources.entries import Entry, ObjectEntry

from .rules import check_naming
from .schema_compiler import compile_schema
from .shaders import check_used_variants
from .unused import find_unused

if TYPE_CHECKING:
    from .schemas import StudioSchema
    from .textures import Inspected


def _read_document(entry: Entry) -> Any:
    """Return a material's document as plain JSON, or None if its file has changed since it was checked."""
    if isinstance(entry, ObjectEntry):
        return json.loads(document_text(document_of(entry.material)))
    with contextlib.suppress(OSError, ValueError, RecursionError), open(entry.file, "rb", 0) as file:  # noqa: PTH123 (called for each file)
        return json.loads(file.read())
    return None


def _may_have_textures(document: Mapping[str, Any]) -> bool:
    entries = document.get("parameters", {}).values()
    return "parent" in document or any(entry["type"] == "texture" for entry in entries)


def _reload_with_placeholders(entry: Entry, configs: Configs, diagnostics: list[Diagnostic]) -> Entry:
    """Load a material again with placeholders, so that a missing texture does not prevent the other checks.

    If it still fails, and the rules have downgraded every error, report that the later stages were skipped.
    """
    lenient = entry.lenient()
    try:
        handle = lenient.handle()
    except InputError as error:
        if not errors_in(apply_severities(error.diagnostics, configs)):
            codes = ", ".join(sorted({each.code for each in errors_in(error.diagnostics)}))
            diagnostics.append(diagnostic("not-checked", entry.file, f"{codes} stops the later stages"))
        return entry
    return replace(lenient, name=handle.name(), shader=handle.shader().reference)


class FullCheck:
    """Collects materials, and runs the later stages on them."""

    def __init__(self, configs: Configs, boundary: Boundary | None, schema: str | None) -> None:
        self._configs = configs
        self._boundary = boundary
        self._schema = schema
        self._published = material_schema()
        self._satisfies_published = compile_schema(self._published)
        self._studio_schemas: dict[tuple[str, Boundary | None], StudioSchema] = {}
        self._diagnostics: list[Diagnostic] = []
        self._textured: list[Inspected] = []
        self._valid_entries: list[Entry] = []

    def _studio_schema(self, file: str, boundary: Boundary | None) -> StudioSchema:
        if (file, boundary) not in self._studio_schemas:
            from .schemas import StudioSchema

            self._studio_schemas[file, boundary] = StudioSchema(file, boundary, self._diagnostics)
        return self._studio_schemas[file, boundary]

    def _check_schemas(self, document: Any, file: str, config: Config) -> list[Diagnostic]:
        if not self._satisfies_published(document):
            from .schemas import explain_violations

            return explain_violations(document, self._published, file)
        named = config.settings(file).get("schema") if config.table else None
        schema_file = self._schema or (named and display_path(config.folder / named.replace("\\", "/")))
        if not schema_file:
            return []
        # A rules file inside a source came with that source, so it may read only what the source may.
        is_trusted = (
            self._schema
            or self._configs.is_given
            or not self._boundary
            or not self._boundary.allows(config.folder)
        )
        return self._studio_schema(schema_file, None if is_trusted else self._boundary).check(document, file)

    def add_entry(self, entry: Entry) -> None:
        """Add a material file or a Material. One with errors is skipped, since the schema would only repeat them."""
        if not entry.is_sound:
            entry = _reload_with_placeholders(entry, self._configs, self._diagnostics)
        if entry.name is None or entry.shader is None or (document := _read_document(entry)) is None:
            return
        file = entry.file
        config = self._configs.of(file)
        self._valid_entries.append(entry)
        self._diagnostics += self._check_schemas(document, file, config)
        self._diagnostics += check_naming(
            file, entry.name, entry.shader, config, lambda key: Location(file, place_in_file(file, f"/{key}"))
        )
        if _may_have_textures(document):
            from .images import resolve_to_files

            with contextlib.suppress(InputError):  # its file has changed since it was checked
                self._textured.append(resolve_to_files(entry))

    def add_imported(self, inspected: Inspected) -> None:
        """Add a material that was imported from another format."""
        material = inspected[0]
        file = material.provenance.file
        config = self._configs.of(file)
        self._diagnostics += check_naming(
            file, material.name, material.shader.reference, config, material.locate
        )
        if self._schema or config.settings(file).get("schema"):
            message = "it is not checked against your schema, which describes material files"
            self._diagnostics.append(diagnostic("unchecked-feature", file, message))
        self._textured.append(inspected)

    def _check_textures(self, found: Discovery, parallel: ParallelMap) -> None:
        from .textures import check_textures

        # Ancestors have absolute paths. Report them with the paths that the user gave instead.
        display_names = {absolute(entry.file): entry.file for entry in found.entries}
        for each in check_textures(self._textured, self._configs, parallel):
            self._diagnostics.append(
                replace(each, file=display_names.get(os.path.normpath(each.file)) or display_path(each.file))
            )

    def finish(self, found: Discovery, parallel: ParallelMap) -> list[Diagnostic]:
        """Run the checks that need all the materials, and return every diagnostic."""
        if self._textured:
            self._check_textures(found, parallel)
        self._diagnostics += find_unused(found)
        check_used_variants(self._valid_entries, self._diagnostics)
        return self._diagnostics
