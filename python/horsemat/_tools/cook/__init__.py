"""Cooking a library: building, incrementally, everything that a renderer needs to draw it without horsemat."""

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
_RESULTS_AHEAD = 2  # per worker; few, since a texture may be large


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
    """Build everything that your own renderer needs to draw a library without horsemat.

    The output folder gets compiled shaders, uniform blocks, textures with mipmaps, prefiltered lighting and C structs.
    Its `manifest.json` describes them all. A later call rebuilds only what has changed, and removes the files that are
    no longer needed. A material with errors is reported and left out of the manifest. No graphics device is needed.

    Args:
        sources: The materials to cook, as for `convert`.
        output: The folder to write to. It is created if it does not exist.
        target: One or more shader languages: `"glsl"`, `"essl"`, `"spirv"`, `"hlsl"` or `"msl"`.
        environment: The lighting to prefilter: an equirectangular file or array, or a uniform colour. The default is
            the built-in studio and its key light.
        texture_format: The file format of the textures: `"ktx2"` or `"dds"`.
        compression: The block compression of colour and packed maps: `"bc7"`, `"bc1"` (BC3 for images with alpha) or
            `"none"`. With either of the first two, normal maps get BC5 and single-channel maps BC4, and
            `horsemat[compress]` is needed.
        max_size: Scale larger textures down until neither side is longer than this many pixels.
        glsl_version: The `#version` of the `"glsl"` target: 330, or 400 to 460. The default is the lowest that each
            shader needs.
        force: Rebuild everything, and overwrite files that horsemat did not write. Sources are never overwritten.
        root: The library's root folder, as for `load`.
        include_paths: Folders to search for the files that shaders `#include`.
        allow: Folders outside the sources that they may refer to. A reference to any other file is an error.
        encoding: The text encoding of MTL and OBJ files and of file names in zip archives, such as `"cp1252"`. The
            default is UTF-8.
        jobs: The number of parallel jobs. The default is the number of CPU cores.
        executor: A `concurrent.futures.Executor` to run the work on, such as a Dask cluster's. Its processes must be
            spawned, not forked, and must see the files at the same paths.
        progress: A function that is called with the number of textures done and the total.

    Returns:
        A report with the errors, the files that were written, up to date or removed, and each material's files.

    Raises:
        UsageError: An argument is invalid, or the output is one of the sources.
        InputError: The environment cannot be read.

    Example:
        ```python
        report = hm.cook("materials/", "cooked/", target="spirv", max_size=1024)
        ```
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
    if plan.materials:  # otherwise a mistyped source would empty the folder
        with contextlib.suppress(OSError):  # the first write reports the error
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
