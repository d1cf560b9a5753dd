"""Converting materials between formats."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from horsemat._base.errors import UsageError, require_known
from horsemat._base.extras import require_extra
from horsemat._base.files import StrPath, as_path
from horsemat._base.parallel import ParallelMap, Progress
from horsemat._base.progress import progress_or_notebook_bar
from horsemat._formats.options import ConvertOptions
from horsemat._formats.presets import options_with_preset
from horsemat._formats.registry import TARGETS
from horsemat._formats.texture_set.roles import check_patterns
from horsemat._model.load_options import LoadOptions
from horsemat._report.report import Report
from horsemat._sources.arguments import Sources, as_sources, paths_of
from horsemat._sources.confine import confine
from horsemat._sources.discovery import discover
from horsemat._tools.common import require_output_folder

from .baking import BakeStep
from .sync import sync

if TYPE_CHECKING:
    from concurrent.futures import Executor

    from horsemat._model.mesh import Mesh

    from .update import Winner


class _Default(str):
    """The default value of an argument. A preset replaces it, but not the same value when the caller passes it."""


def _make_options(preset: str | None, **arguments: Any) -> ConvertOptions:
    """Combine a preset with the arguments. Each argument that the caller passed wins over the preset."""
    defaults = {name: str(value) for name, value in arguments.items() if isinstance(value, _Default)}
    passed = {name: value for name, value in arguments.items() if name not in defaults and value is not None}
    return replace(options_with_preset(preset, **arguments | defaults), **passed)


def convert(
    sources: Sources,
    output: StrPath,
    *,
    to: str = _Default("horsemat"),
    preset: str | None = None,
    shader: str = "PBR",
    patterns: Mapping[str, str] | None = None,
    max_size: int | None = None,
    texture_format: str = _Default("keep"),
    texture_names: str = _Default("keep"),
    compression: str = "bc7",
    mips: bool = True,
    channels: str = _Default("keep"),
    normals: str = _Default("keep"),
    shading_model: str = "auto",
    pipeline: str = "urp",
    bake: int | None = None,
    bake_mesh: Mesh | StrPath | None = None,
    time_limit: float | None = None,
    force: bool = False,
    keep_edits: bool = False,
    prune: bool = False,
    dry_run: bool = False,
    root: StrPath | None = None,
    include_paths: Iterable[StrPath] = (),
    allow: StrPath | Iterable[StrPath] = (),
    encoding: str | None = None,
    jobs: int | None = None,
    executor: Executor | None = None,
    progress: Progress | None = None,
) -> Report:
    """Convert materials from one format to another, and keep the result up to date.

    A later call converts only the sources that have changed, and keeps the edits that you made in the output folder.
    If you and a source changed the same value, your edit stays and the conflict is an error until you resolve it with
    `keep_edits` or `force`.

    Args:
        sources: One source or a list of them. A source is a `.material.json`, glTF, GLB, MTL, OBJ, MaterialX, USD,
            Godot or Unity file; a zip archive; a folder of those or of texture sets; a `Material`; a `Library`; or a
            dict of `Material` objects by key.
        output: The folder to write to. It is created if it does not exist.
        to: The format to write: `"horsemat"` (the default), `"gltf"`, `"glb"`, `"mtl"`, `"materialx"`, `"usd"`,
            `"godot"` or `"unity"`.
        preset: The usual options for a destination. `"unreal"` writes ORM maps, DirectX normals, PNG files and
            Unreal's texture names. `"web"` writes GLB with WebP textures of at most 2048 pixels. An argument that
            you pass wins over the preset.
        shader: The built-in shader that materials from MTL files get: `"PBR"` or `"Phong"`.
        patterns: More file names to recognise in texture sets, with the role of each, such as
            `{"*_farbe": "albedo", "*_mr": "metallic,roughness"}`. The `*` stands for the material's name.
        max_size: Scale larger textures down until neither side is longer than this many pixels.
        texture_format: `"keep"` (the default) copies each texture unchanged where it can. The others are `"png"`;
            `"dds"` and `"ktx2"`, with `to="horsemat"`; and `"webp"`, with `to="glb"`.
        texture_names: With `to="horsemat"`, `"unreal"` names textures like `T_Brick_D`, `T_Brick_N` and
            `T_Brick_ORM`. The default is `"keep"`.
        compression: The block compression of colour and packed maps in DDS and KTX2: `"bc7"`, `"bc1"` (BC3 for
            images with alpha) or `"none"`. With either of the first two, normal maps get BC5 and single-channel maps
            BC4, and `horsemat[compress]` is needed.
        mips: Whether DDS and KTX2 textures include mipmaps.
        channels: With `to="horsemat"`, `"orm"` packs occlusion, roughness and metalness into one texture, and
            `"separate"` gives each map its own. The default is `"keep"`.
        normals: With `to="horsemat"`, `"opengl"` or `"directx"` flips the green channel of normal maps that have the
            other convention. The default is `"keep"`.
        shading_model: With `to="materialx"`, `"gltf_pbr"` or `"open_pbr"`. `"auto"` picks `"open_pbr"` only for a
            material with subsurface scattering or diffuse transmission.
        pipeline: With `to="unity"`, the render pipeline: `"urp"`, `"built-in"` or `"hdrp"`.
        bake: Bake custom shaders and MaterialX graphs into textures of this many pixels a side, as `hm.bake` does.
            By default they are baked only for a format that cannot hold them, at 1024 to 4096 pixels.
        bake_mesh: Bake into the UV layout of a `Mesh`, a built-in shape or a model file.
        time_limit: The seconds after which one pass of a bake is given up. The default is 60 for each megapixel, and
            at least 60.
        force: Resolve conflicts in favour of the source. Your other edits are kept, and each replaced file is backed
            up in `.horsemat/backups` in the output folder.
        keep_edits: Resolve conflicts in favour of your edits.
        prune: Remove the materials, textures and shaders that no source gives any more, unless they were edited or
            are still used. Without it, nothing is removed.
        dry_run: Change nothing. The report's `outputs` and `removed` list what would be written and removed.
        root: The library's root folder, as for `load`.
        include_paths: Folders to search for the files that shaders `#include`.
        allow: Folders outside the sources that they may refer to. A reference to any other file is an error.
        encoding: The text encoding of MTL and OBJ files and of file names in zip archives, such as `"cp1252"`. The
            default is UTF-8.
        jobs: The number of parallel jobs. The default is the number of CPU cores.
        executor: A `concurrent.futures.Executor` to run the work on, such as a Dask cluster's. Its processes must be
            spawned, not forked, and must see the files at the same paths.
        progress: A function that is called with the number of sources done and the total.

    Returns:
        A report with the errors, everything that was dropped, approximated or guessed, the files that were written,
        up to date or removed, and each material's files.

    Raises:
        UsageError: An argument is invalid, the output is one of the sources, or the format needs an optional package
            that is not installed.
        InputError: The output folder was written by a later version of horsemat.

    Example:
        ```python
        report = hm.convert(["downloads/", "chair.glb"], "materials/")
        hm.convert("materials/", "engine/", texture_format="dds", max_size=1024)
        ```
    """
    require_known("format", [to], TARGETS)
    baking = BakeStep.from_arguments(bake_mesh, time_limit)
    options = _make_options(
        preset,
        to=to,
        shader=shader,
        patterns=dict(patterns or {}),
        max_size=max_size,
        texture_format=texture_format,
        texture_names=texture_names,
        compression=compression,
        mips=mips,
        channels=channels,
        normals=normals,
        shading_model=shading_model,
        bake=bake,
        bake_mesh=baking.mesh_digest,
        pipeline=pipeline,
    )
    check_patterns(options.patterns)
    if force and keep_edits:
        raise UsageError("force and keep_edits resolve conflicts in opposite ways; pass only one of the two")
    if options.is_for_gpu and compression != "none":
        require_extra("etcpak")
    if package := TARGETS[options.to].needs:
        require_extra(package)
    parallel = ParallelMap(executor, jobs, progress_or_notebook_bar(progress, "Converting"), ahead=4)
    confined = confine(
        as_sources(sources, LoadOptions.from_arguments(root, include_paths, "magenta", encoding)), allow
    )
    folder = as_path(output)
    require_output_folder(folder, paths_of(confined), "converted")
    found = discover(confined, patterns=options.patterns, output=folder)
    winner: Winner = "source" if force else "edit" if keep_edits else None
    return sync(found, options, folder, parallel, baking=baking, winner=winner, prune=prune, dry_run=dry_run)
