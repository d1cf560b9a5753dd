"""Checking that shaders compile."""

from __future__ import annotations

from collections.abc import Iterable

from horsemat._base.diagnostic import Diagnostic
from horsemat._base.errors import InputError
from horsemat._base.files import StrPath, display_path
from horsemat._model.shader import Shader
from horsemat._sources.entries import Entry
from horsemat._tools.variants import Variant, find_shader_usage


def _load(path: StrPath, include_paths: Iterable[StrPath], diagnostics: list[Diagnostic]) -> Shader | None:
    try:
        return Shader(display_path(path), include_paths=include_paths)
    except InputError as error:
        diagnostics += error.diagnostics
        return None


def _check(shader: Shader, variants: Iterable[Variant], diagnostics: list[Diagnostic]) -> None:
    for variant in variants:
        try:
            shader.check(keywords=variant.keywords, blend_mode=variant.blend_mode)
        except InputError as error:
            if not error.diagnostics:  # the compiler is missing, which is no fault of this file
                raise
            diagnostics += error.diagnostics


def check_used_variants(entries: Iterable[Entry], diagnostics: list[Diagnostic]) -> None:
    """Compile the variants of custom shaders that these materials use. The built-in shaders are known to compile."""
    custom = [entry for entry in entries if entry.has_own_shader]
    for path, usage in find_shader_usage(custom, diagnostics).items():
        if shader := _load(path, usage.include_paths, diagnostics):
            _check(shader, usage.variants, diagnostics)


def check_shader_file(
    path: StrPath, include_paths: Iterable[StrPath], fast: bool, diagnostics: list[Diagnostic]
) -> None:
    """Load a shader and, unless `fast`, compile it with no keyword and with each one alone."""
    shader = _load(path, include_paths, diagnostics)
    if shader and not fast:
        _check(shader, [Variant(), *(Variant((keyword,)) for keyword in shader.keywords)], diagnostics)
