"""The variants that materials use."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field

from ._errors import InputError
from ._library import Entry
from ._material import load_from
from ._report import Diagnostic
from ._shader import Shader


@dataclass(frozen=True)
class Variant:
    keywords: tuple[str, ...] = ()
    blend_mode: str | None = None


@dataclass
class Usage:
    """A shader, and the keys of the materials that use each of its variants."""

    shader: Shader
    variants: dict[Variant, list[str]]
    documents: list[str] = field(default_factory=list)
    """Those materials' files, and their ancestors'."""


def usages(entries: Iterable[Entry], diagnostics: list[Diagnostic]) -> dict[str, Usage]:
    """By the shader's built-in name or absolute path."""
    found: dict[str, Usage] = {}
    for entry in entries:
        if entry.shader is None:
            continue
        try:
            material = load_from(entry.origin)
        except InputError as error:  # it has changed since it was checked
            diagnostics += error.diagnostics
            continue
        if entry.shader not in found:
            found[entry.shader] = Usage(material._shader(), {})
        found[entry.shader].documents += [entry.file, *material._ancestors()]
        facts = material._variant()
        variant = Variant(tuple(facts["keywords"]), facts["blend_mode"])
        found[entry.shader].variants.setdefault(variant, []).append(entry.key)
    return found
