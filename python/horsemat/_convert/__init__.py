"""Converting materials between formats.

A format's reader makes a `Surface` of `Value`s, and a writer fits those to what its format can say, baking the rest.
"""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING

from .._errors import UsageError
from .._files import StrPath, as_path, is_folder
from .._library import Sources, as_list, path_of
from .._origin import Origin
from .._parallel import Progress, Spreader
from .._progress import or_notebook_bar
from .._report import Report

if TYPE_CHECKING:
    from concurrent.futures import Executor


def convert(
    sources: Sources,
    output: StrPath,
    *,
    to: str = "horsemat",
    shader: str = "PBR",
    patterns: Mapping[str, str] | None = None,
    max_size: int | None = None,
    texture_format: str = "keep",
    compression: str = "bc7",
    mips: bool = True,
    channels: str = "keep",
    normals: str = "keep",
    force: bool = False,
    dry_run: bool = False,
    root: StrPath | None = None,
    include_paths: Iterable[StrPath] = (),
    jobs: int | None = None,
    executor: Executor | None = None,
    progress: Progress | None = None,
) -> Report:
    """Converts material files, glTF, MTL, MaterialX, USD, texture sets and zip files, or folders of them.

    to              "horsemat", "gltf", "glb", "mtl", "materialx" or "usd"
    shader          "Phong" reads MTL files as that, and not as "PBR"
    patterns        roles for names in texture sets, such as {"*_farbe": "albedo", "*_mr": "metallic,roughness"}
    max_size        shrinks larger textures to this many pixels a side
    texture_format  "keep", "png", "dds" or "ktx2"
    compression     in dds and ktx2: "bc7"; "bc1", which is BC3 with alpha; or "none". Normal maps get BC5, and
                    maps of one channel BC4
    mips            False leaves them out of dds and ktx2
    channels        "orm" packs occlusion, roughness and metalness; "separate" unpacks every number
    normals         "opengl" or "directx" flips green where it is the other way
    force           overwrites different files, though never a source
    dry_run         writes nothing; the report's `outputs` are what would be written

    Whatever is dropped, approximated or guessed is in the report. The rest is as for `thumbnails`.

    >>> report = hm.convert(["downloads/", "chair.glb"], "materials/")
    >>> hm.convert("materials/", "engine/", texture_format="dds", max_size=1024)
    """
    from .exporting import export_all
    from .extras import require
    from .formats import TARGETS
    from .gather import gather
    from .naming import check_patterns
    from .options import Options

    options = Options(
        to, shader, dict(patterns or {}), max_size, texture_format, compression, mips, channels, normals
    )
    check_patterns(options.patterns)
    if package := "etcpak" if options.is_for_gpu and compression != "none" else TARGETS[to].needs:
        require(package)
    progress = or_notebook_bar(progress, "Converting")
    listed, folder, spread = as_list(sources), as_path(output), Spreader(executor, jobs, progress, ahead=4)
    if os.path.lexists(folder) and not is_folder(folder):
        raise UsageError(f"the output {folder} is not a folder")
    if os.path.realpath(folder) in (os.path.realpath(path_of(each)) for each in listed):
        raise UsageError(
            f"the output {folder} is a source too; give it a folder of its own, such as {folder / 'converted'}"
        )
    gathered = gather(listed, Origin.of(".", root, include_paths, "magenta"), options, excluding=folder)
    return export_all(gathered, folder, spread, force=force, dry_run=dry_run)
