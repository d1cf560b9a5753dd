"""Compiling shaders to files, incrementally."""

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
from horsemat._tools.common import collect_errors
from horsemat._tools.variants import Variant

from .plan import CompilePlan, CompileUnit, plan_units
from .stale import edited_stale_files, remove_stale_index, remove_stale_steps, remove_stale_variants
from .steps import SHADER_TARGETS, index_step, reflection_step, target_step
from .store import StepStore

_OUR_DEPFILE = rb"([^\n]*\.reflect\.json[^\n]*: [^\n]*\n([^\n]*:\n)*)?"


def _escape_for_make(path: Path) -> str:
    return path.as_posix().replace("$", "$$").replace(" ", "\\ ").replace("#", "\\#").replace(":", "\\:")


def _write_depfile(path: Path, outputs: list[Path], plan: CompilePlan, force: bool) -> None:
    """Write a depfile, with an empty rule for each input so that Make does not fail when one is deleted."""
    is_foreign = False
    with contextlib.suppress(OSError):
        is_foreign = path.is_file() and not re.fullmatch(_OUR_DEPFILE, path.read_bytes())
    if plan.sources.includes(path, is_our_output=not is_foreign):
        raise InputError(f"{path} is one of the sources; choose another name for the depfile")
    if is_foreign and not force:
        raise InputError(
            f"{path} exists, and is not a depfile that horsemat wrote; use --force to overwrite it"
        )
    names = [_escape_for_make(each) for each in dict.fromkeys(plan.inputs)]
    rules = [
        f"{' '.join(map(_escape_for_make, outputs))}: {' '.join(names)}",
        *(f"{name}:" for name in names),
    ]
    write_atomically(path, "".join(f"{rule}\n" for rule in rules).encode(errors="surrogateescape"))


def _compile_unit(
    store: StepStore,
    unit: CompileUnit,
    targets: list[str],
    glsl_version: int | None,
    diagnostics: list[Diagnostic],
) -> bool:
    """Write one variant's files and remove its outdated ones. Return whether any target compiled."""
    has_output = False
    with collect_errors("compile-failed", unit.source, diagnostics):
        if edited := edited_stale_files(store, unit, targets):
            message = (
                f"{edited[0]} was edited, and belongs to another variant or an older version of the shader"
            )
            hint = "move it away, or choose another folder"
            diagnostics.append(diagnostic("output-exists", unit.source, message, hint))
            return False
        for target in targets:
            with collect_errors("compile-failed", unit.source, diagnostics):
                store.run(target_step(unit, target, glsl_version), unit.source)
                has_output = True
        if has_output:
            with collect_errors("compile-failed", unit.source, diagnostics):
                store.run(reflection_step(unit), unit.source)
            remove_stale_steps(store, unit)
    return has_output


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
    encoding: str | None = None,
    glsl_version: int | None = None,
    depfile: StrPath | None = None,
    force: bool = False,
) -> Report:
    """Compile shaders for Vulkan, OpenGL, Direct3D or Metal, or write their parameters as a C struct.

    Each stage is written to a file such as `NAME.frag.spv`, and the bindings to `NAME.reflect.json`. A later call
    compiles only what has changed, and removes the files of another variant or an older version of the shader. No
    graphics device is needed.

    Args:
        shaders: One or more built-in names, `.matershader` files, folders of them, or MaterialX files. Pass an empty
            list to compile the shaders that `materials` use.
        output: The folder to write to. It is created if it does not exist.
        target: One or more of `"glsl"`, `"essl"`, `"spirv"`, `"hlsl"`, `"msl"` and `"c-header"`.
        keywords: The keywords to enable in the variant, such as `"USE_NORMAL_MAP"`.
        blend_mode: The blend mode of the variant. The default is the shader's own.
        materials: Sources of materials, as for `convert`. Every variant that they use is compiled, and
            `variants.json` maps each material to its variant. Use it instead of `keywords` and `blend_mode`.
        root: The root folder of the materials' library, as for `load`.
        include_paths: Folders to search for the files that shaders `#include`.
        allow: Folders outside the sources that they may refer to. A reference to any other file is an error.
        encoding: The text encoding of any MTL and OBJ files among `materials`. The default is UTF-8.
        glsl_version: The `#version` of the `"glsl"` target: 330, or 400 to 460. The default is the lowest that the
            shader needs.
        depfile: A file in which to list the outputs' dependencies, for Make or Ninja.
        force: Recompile everything, and overwrite files that horsemat did not write. Sources are never overwritten.

    Returns:
        A report with the compile errors, and the files that were written, up to date or removed.

    Raises:
        UsageError: An argument is invalid.
        InputError: The depfile cannot be written.

    Example:
        ```python
        report = hm.compile_shaders("PBR", "build/", target=["spirv", "c-header"], keywords=["USE_NORMAL_MAP"])
        ```
    """
    targets = list(dict.fromkeys(as_list(target)))
    keywords = tuple(as_list(keywords))
    require_known("target", targets or [""], SHADER_TARGETS)
    if materials is not None and (keywords or blend_mode):
        raise UsageError("choose variants by keywords and blend mode, or by materials, not both")

    diagnostics: list[Diagnostic] = []
    options = LoadOptions.from_arguments(root, include_paths, encoding=encoding)
    plan = plan_units(shaders, Variant(keywords, blend_mode), materials, options, allow, diagnostics)
    store = StepStore(as_path(output), force, plan.sources)
    compiled = {
        unit.shader_name: unit
        for unit in plan.units
        if _compile_unit(store, unit, targets, glsl_version, diagnostics)
    }
    names = {unit.name for unit in plan.units}
    with collect_errors("compile-failed", str(output), diagnostics):
        for unit in compiled.values():
            remove_stale_variants(store, unit, names)
        if materials is not None and plan.units:
            store.run(index_step(plan.units), str(output))
        else:
            remove_stale_index(store, plan.units)
    report = Report(
        file_count=plan.file_count,
        diagnostics=sort_diagnostics(diagnostics),
        outputs=tuple(store.written),
        up_to_date=tuple(store.up_to_date),
        removed=tuple(store.removed),
    )
    if depfile is not None and report.ok:
        store.touch_older_than(plan.inputs)
        _write_depfile(as_path(depfile), [*report.outputs, *report.up_to_date], plan, force)
    return report
