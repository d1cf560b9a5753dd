"""Checking that shaders compile."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path

from horsemat._base.diagnostic import Diagnostic
from horsemat._base.errors import InputError
from horsemat._base.files import display_path
from horsemat._model.load_options import LoadOptions
from horsemat._model.shader import Shader, load_shader
from horsemat._sources.entries import Entry
from horsemat._tools.variants import Variant, find_shader_usage


def _load(options: LoadOptions, diagnostics: list[Diagnostic]) -> Shader | None:
    try:
        return load_shader(options.at(display_path(options.path or "")))
    except InputError as error:
        diagnostics += error.diagnostics
        return None


def _check(shader: Shader, variants: Iterable[Variant], diagnostics: list[Diagnostic]) -> None:
    for variant in variants:
        try:
            shader.check(keywords=variant.keywords, blend_mode=variant.blend_mode)
        except InputError as error:
            if not error.diagnostics:  # the compiler is missing, which is not this file's fault
                raise
            diagnostics += error.diagnostics


def check_used_variants(entries: Iterable[Entry], diagnostics: list[Diagnostic]) -> None:
    """Compile the variants of custom shaders that these materials use. The built-in shaders are known to compile."""
    custom = [entry for entry in entries if entry.has_own_shader]
    for path, usage in find_shader_usage(custom, diagnostics).items():
        if shader := _load(LoadOptions(Path(path), include_paths=usage.include_paths), diagnostics):
            _check(shader, usage.variants, diagnostics)


def check_shader_file(options: LoadOptions, fast: bool, diagnostics: list[Diagnostic]) -> None:
    """Load a shader and, unless `fast`, compile it once with no keywords and once with each keyword."""
    shader = _load(options, diagnostics)
    if shader and not fast:
        _check(shader, [Variant(), *(Variant((keyword,)) for keyword in shader.keywords)], diagnostics)
