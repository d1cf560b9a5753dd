"""Exporting shaders to files, incrementally."""

from __future__ import annotations

import contextlib
import re
from collections.abc import Iterable
from pathlib import Path

from horsemat._base.diagnostic import Diagnostic, sort_diagnostics
from horsemat._base.errors import InputError, UsageError, require_known
from horsemat._base.files import StrPath, as_list, as_path, write_atomically
from horsemat._model.load_options import LoadOptions
from horsemat._report.catalog import diagnostic
from horsemat._report.report import Report
from horsemat._sources.arguments import Sources

from .plan import plan_units
from .steps import SHADER_TARGETS, index_step, steps_for
from .store import Store


def _make_escaped(path: Path) -> str:
    return path.as_posix().replace("$", "$$").replace(" ", "\\ ").replace("#", "\\#").replace(":", "\\:")


def _write_depfile(path: Path, outputs: list[Path], inputs: list[Path], force: bool) -> None:
    """Write a depfile. Its empty rules keep Make going when an input has been deleted."""
    with contextlib.suppress(OSError):
        if (
            not force
            and path.is_file()
            and not re.fullmatch(rb"([^\n]*\.reflect\.json[^\n]*: [^\n]*\n([^\n]*:\n)*)?", path.read_bytes())
        ):
            raise InputError(f"{path} exists, and is no depfile of horsemat's; use --force to overwrite it")
    names = [_make_escaped(each) for each in dict.fromkeys(inputs)]
    rules = [f"{' '.join(map(_make_escaped, outputs))}: {' '.join(names)}", *(f"{name}:" for name in names)]
    write_atomically(path, "".join(f"{rule}\n" for rule in rules).encode(errors="surrogateescape"))


def compile_shaders(
    shaders: StrPath | Iterable[StrPath],
    output: StrPath,
    *,
    target: str | Iterable[str],
    keywords: Iterable[str] = (),
    blend_mode: str | None = None,
    materials: Sources | None = None,
    root: StrPath | None = None,
    include_paths: Iterable[StrPath] = (),
    allow: StrPath | Iterable[StrPath] = (),
    glsl_version: int | None = None,
    depfile: StrPath | None = None,
    force: bool = False,
) -> Report:
    """Write NAME.vert.spv, NAME.frag.spv and so on, and NAME.reflect.json, for built-in names, files or folders.

    `target` is one or more of "glsl", "essl", "spirv", "hlsl", "msl" and "c-header". The variant is chosen by
    `keywords` and `blend_mode`; or it is each one that `materials` use, of their own shaders if `shaders` is empty.
    Only what has changed is compiled. A file that horsemat did not write is overwritten only with `force`, which also
    compiles everything. `depfile` is written for Make or Ninja.

    >>> hm.compile_shaders("rim.matershader", "build/", target=["spirv", "c-header"]).ok
    True
    """
    targets = list(dict.fromkeys(as_list(target)))
    keywords = tuple(as_list(keywords))
    require_known("target", targets or [""], SHADER_TARGETS)
    if materials is not None and (keywords or blend_mode):
        raise UsageError("choose variants by keywords and blend mode, or by materials, not both")

    diagnostics: list[Diagnostic] = []
    plan = plan_units(
        shaders,
        keywords,
        blend_mode,
        materials,
        LoadOptions.from_arguments(root, include_paths),
        allow,
        diagnostics,
    )
    store = Store(as_path(output), force)
    steps = [(step, unit.source) for unit in plan.units for step in steps_for(unit, targets, glsl_version)]
    if materials is not None and plan.units:
        steps.append((index_step(plan.units), str(output)))
    for step, source in steps:
        try:
            store.run(step)
        except InputError as error:
            diagnostics += error.diagnostics or [diagnostic("compile-failed", source, str(error))]
    report = Report(
        file_count=plan.files,
        diagnostics=sort_diagnostics(diagnostics),
        outputs=tuple(store.written),
        up_to_date=tuple(store.up_to_date),
    )
    if depfile is not None and report.ok:
        store.touch_older_than(plan.inputs)
        _write_depfile(as_path(depfile), [*report.outputs, *report.up_to_date], plan.inputs, force)
    return report
