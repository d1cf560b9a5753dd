"""Finding the shader variants that materials use."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from horsemat._base.diagnostic import Diagnostic
from horsemat._base.errors import InputError
from horsemat._sources.entries import Entry


class Variant(NamedTuple):
    keywords: tuple[str, ...] = ()
    blend_mode: str | None = None


@dataclass
class ShaderUsage:
    """How one shader is used: `variants` maps each variant to the keys of its materials."""

    include_paths: tuple[Path, ...]
    variants: dict[Variant, list[str]] = field(default_factory=dict)
    documents: list[str] = field(default_factory=list)
    """The files of those materials, and of their ancestors."""


def find_shader_usage(entries: Iterable[Entry], diagnostics: list[Diagnostic]) -> dict[str, ShaderUsage]:
    """Group materials by their shader's built-in name or absolute path, and then by variant."""
    found: dict[str, ShaderUsage] = {}
    for entry in entries:
        if entry.shader is None:
            continue
        try:
            material = entry.resolve()
        except InputError as error:  # the file has changed since it was checked
            diagnostics += error.diagnostics
            continue
        usage = found.setdefault(entry.shader, ShaderUsage(entry.include_paths))
        usage.documents += [entry.file, *material.ancestors]
        usage.variants.setdefault(Variant(material.enabled_keywords, material.blend_mode), []).append(
            entry.key
        )
    return found
