"""Loading one material, of any format."""

from __future__ import annotations

import os
from collections.abc import Iterable

from horsemat._base.diagnostic import errors_in
from horsemat._base.errors import InputError, UsageError, input_error, warn
from horsemat._base.files import StrPath, as_path, is_folder
from horsemat._model.load_options import LoadOptions, MissingTexture
from horsemat._model.material import Material, material_from_file


def load(
    path: StrPath,
    *,
    root: StrPath | None = None,
    include_paths: Iterable[StrPath] = (),
    missing_texture: MissingTexture = "error",
    encoding: str | None = None,
) -> Material:
    """Load one material file, or raise InputError with all that is wrong with it.

    Anything that `convert` takes will do too, if it holds one material.

    Its paths are tried beside it and then under `root`, which defaults to the nearest folder above that holds
    horsemat.toml. With `missing_texture="magenta"`, a texture that is missing or unreadable is drawn in magenta.
    `encoding`, such as "cp1252", is that of MTL and OBJ files and of the names in zip files, if it is not UTF-8.

    >>> copper = hm.load("worn_copper.material.json")
    """
    options = LoadOptions.from_arguments(root, include_paths, missing_texture, encoding).at(as_path(path))
    if as_path(path).suffix == ".json" and not is_folder(path):
        return material_from_file(options)
    return _import_one(options)


def _import_one(options: LoadOptions) -> Material:
    """Import the only material in a folder, or in a file of another format."""
    # Loading a material file needs none of these modules, so they are imported late.
    from .discovery import PathSource, is_importable
    from .listing import list_materials

    source = PathSource(options)
    path = source.path
    if not is_folder(path) and not is_importable(path):
        return material_from_file(options)
    advice = f"hm.Library({os.fspath(path)!r}) opens"
    try:
        listing = list_materials([source])
    except InputError as error:
        if is_folder(path) and all(each.code == "no-materials" for each in error.diagnostics):
            raise UsageError(f"{path} is a folder with no material; {advice} a folder of them") from None
        raise
    if len(listing.entries) > 1:
        raise UsageError(f"{path} holds {len(listing.entries)} materials; {advice} them all")
    material = listing.entries[0].load()
    if errors_in(listing.diagnostics):
        raise input_error(listing.diagnostics)
    for each in listing.diagnostics:
        if each.severity == "warning" and each.code != "texture-stand-in":
            warn(str(each))
    return material


def as_material(given: Material | StrPath) -> Material:
    """Read an argument that is a Material, or a file to load."""
    if isinstance(given, Material):
        return given
    if not isinstance(given, str | os.PathLike):
        raise UsageError(f"expected a Material or a material file, not {given!r}")
    return load(given)
