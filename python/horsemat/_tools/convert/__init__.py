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
    """Convert material files, other programs' files, texture sets and zip files; folders of them; or Materials.

    to              "horsemat", "gltf", "glb", "mtl", "materialx", "usd", "godot" or "unity"
    preset          "unreal" or "web" gives its own values to the options that are left at their defaults
    shader          "Phong" reads MTL files as that, and not as "PBR"
    patterns        roles for names in texture sets, such as {"*_farbe": "albedo", "*_mr": "metallic,roughness"}
    max_size        shrinks larger textures to this many pixels a side
    texture_format  "keep", "png", "dds" or "ktx2"; or in glb, "webp"
    texture_names   "unreal" names textures as T_Brick_D, T_Brick_N and T_Brick_ORM
    compression     in dds and ktx2: "bc7"; "bc1", which is BC3 with alpha; or "none". Normal maps get BC5, and
                    maps of one channel BC4
    mips            False leaves them out of dds and ktx2
    channels        "orm" packs occlusion, roughness and metalness; "separate" unpacks every number
    normals         "opengl" or "directx" flips green where it is the other way
    shading_model   in materialx: "gltf_pbr" or "open_pbr". "auto" is open_pbr only for a material with subsurface
                    or diffuse transmission
    pipeline        in unity: "urp", "built-in" or "hdrp"
    bake            bakes each material that has a Surface shader of its own into maps of this size, as `hm.bake`
                    does. The formats that have no shaders do so anyway, by default at 1024 to 4096 px
    bake_mesh       bakes them into the UVs of a Mesh, a shape's name or a mesh file
    time_limit      seconds for one pass of a bake; the default is 60, and more for large maps
    force           where an output and its source have both changed, takes the source's and keeps a backup
    keep_edits      settles such a conflict on the edit
    prune           removes the outputs of sources that are gone, unless they were edited or are still in use
    dry_run         writes nothing; the report's `outputs` are what would be written

    A later run converts only what has changed, and keeps what was edited in the output. Whatever is dropped,
    approximated or guessed is in the report. The rest is as for `thumbnails`.

    >>> report = hm.convert(["downloads/", "chair.glb"], "materials/")
    >>> hm.convert("materials/", "engine/", texture_format="dds", max_size=1024)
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
        raise UsageError("a conflict is settled by force or by keep_edits, not both")
    if options.is_for_gpu and compression != "none":
        require_extra("etcpak")
    if package := TARGETS[options.to].needs:
        require_extra(package)
    parallel = ParallelMap(executor, jobs, progress_or_notebook_bar(progress, "Converting"), ahead=4)
    listed = confine(
        as_sources(sources, LoadOptions.from_arguments(root, include_paths, "magenta", encoding)), allow
    )
    folder = as_path(output)
    require_output_folder(folder, paths_of(listed), "converted")
    found = discover(listed, patterns=options.patterns, output=folder)
    winner: Winner = "source" if force else "edit" if keep_edits else None
    return sync(found, options, folder, parallel, baking=baking, winner=winner, prune=prune, dry_run=dry_run)
