"""Cooking a library: all that a renderer with no horsemat in it needs, written incrementally."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from horsemat._base.diagnostic import Diagnostic, sort_diagnostics, with_display_paths
from horsemat._base.digests import DigestCache
from horsemat._base.errors import require_known
from horsemat._base.files import StrPath, as_list, as_path
from horsemat._base.folder_lock import locked
from horsemat._base.parallel import ParallelMap, Progress
from horsemat._base.progress import progress_or_notebook_bar
from horsemat._model.load_options import LoadOptions
from horsemat._report.report import Report
from horsemat._sources.arguments import Sources, as_sources, paths_of
from horsemat._sources.confine import confine
from horsemat._tools.common import collect_errors, require_output_folder
from horsemat._tools.compile.store import StepStore

from .lighting import cook_lighting
from .options import TARGETS, TextureOptions
from .plan import plan_materials
from .run import Cooker
from .texture_plan import TexturePlanner

if TYPE_CHECKING:
    from concurrent.futures import Executor

_RECORDS = ".horsemat/cooked"
_RESULTS_AHEAD = 2  # for each worker, since a texture may be large


def cook(
    sources: Sources,
    output: StrPath,
    *,
    target: str | Iterable[str],
    environment: Any = None,
    texture_format: str = "ktx2",
    compression: str = "bc7",
    max_size: int | None = None,
    glsl_version: int | None = None,
    force: bool = False,
    root: StrPath | None = None,
    include_paths: Iterable[StrPath] = (),
    allow: StrPath | Iterable[StrPath] = (),
    encoding: str | None = None,
    jobs: int | None = None,
    executor: Executor | None = None,
    progress: Progress | None = None,
) -> Report:
    """Write shaders, uniform blocks, textures and lighting for a renderer of your own, and a manifest.json of them.

    `target` is one or more of "glsl", "essl", "spirv", "hlsl" and "msl". `environment` is as for `render`, and the
    studio by default. `texture_format` is "ktx2" or "dds", and `compression` is "bc7", "bc1" or "none".
    Only what has changed is made, and what is no longer needed is removed. A material with errors is reported, and left
    out. A file that horsemat did not write is overwritten only with `force`, which also makes everything again.

    >>> hm.cook("materials/", "cooked/", target="spirv").ok
    True
    """
    targets = sorted(set(as_list(target)), key=str)
    require_known("target", targets or [""], TARGETS)
    texture_options = TextureOptions(texture_format, compression, max_size)
    parallel = ParallelMap(
        executor, jobs, progress_or_notebook_bar(progress, "Cooking"), ahead=_RESULTS_AHEAD
    )
    folder = as_path(output)
    load_options = LoadOptions.from_arguments(root, include_paths, encoding=encoding)
    confined = confine(as_sources(sources, load_options), allow)
    require_output_folder(folder, paths_of(confined), "cooked")
    lighting = cook_lighting(environment, texture_format)

    diagnostics: list[Diagnostic] = []
    plan = plan_materials(confined, folder, diagnostics)
    if isinstance(environment, str | os.PathLike):
        plan.sources.files.append(environment)
    store = StepStore(folder, force, plan.sources, _RECORDS)
    cooker = Cooker(store, parallel, diagnostics)
    if plan.materials:  # or a mistyped source would empty the folder
        with contextlib.suppress(OSError):  # the first write reports it
            folder.mkdir(parents=True, exist_ok=True)
        digests = DigestCache(folder)
        with locked(folder), collect_errors("write-failed", str(folder), diagnostics):
            cooker.cook_variants((each.unit for each in plan.materials), targets, glsl_version)
            cooker.cook_materials(plan.materials, TexturePlanner(texture_options, digests))
            if cooker.outputs:
                cooker.write_manifest(lighting, targets, texture_format)
                # A source may be mistyped or on an unmounted drive, and its textures are slow to cook again.
                if not any(each.code == "missing-source" for each in diagnostics):
                    store.remove_other_steps()
        digests.save()
    return Report(
        file_count=plan.file_count,
        diagnostics=sort_diagnostics(with_display_paths(diagnostics)),
        outputs=tuple(store.written),
        up_to_date=tuple(store.up_to_date),
        removed=tuple(store.removed),
        materials=tuple(cooker.outputs),
    )
