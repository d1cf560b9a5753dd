"""Checking that shaders compile."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path

from .._errors import InputError
from .._files import StrPath
from .._library import Entry
from .._report import Diagnostic
from .._shader import Shader
from .._variants import Variant, usages


def _check(shader: Shader, variants: Iterable[Variant], diagnostics: list[Diagnostic]) -> None:
    for variant in variants:
        try:
            shader.check(keywords=variant.keywords, blend_mode=variant.blend_mode)
        except InputError as error:
            if not error.diagnostics:  # the compiler is missing, which is no fault of this file
                raise
            diagnostics += error.diagnostics


def check_used_variants(entries: Iterable[Entry], diagnostics: list[Diagnostic]) -> None:
    """The built-in shaders are known to compile."""
    custom = [entry for entry in entries if entry.shader and Path(entry.shader).is_absolute()]
    for usage in usages(custom, diagnostics).values():
        _check(usage.shader, usage.variants, diagnostics)


def check_file(
    path: StrPath, include_paths: Iterable[StrPath], fast: bool, diagnostics: list[Diagnostic]
) -> None:
    """With no keyword, and with each one alone."""
    try:
        shader = Shader(path, include_paths=include_paths)
    except InputError as error:
        diagnostics += error.diagnostics
        return
    if not fast:
        _check(shader, [Variant(), *(Variant((keyword,)) for keyword in shader.keywords)], diagnostics)
