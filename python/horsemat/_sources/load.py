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
    allow: StrPath | Iterable[StrPath] = (),
) -> Material:
    """Load one material from a file.

    A file in another format may refer only to files near it, as in the batch functions, because it is usually a
    download. A `.material.json` file may refer to any file.

    Args:
        path: A `.material.json` file. Anything else that `convert` accepts works too, such as a glTF file or a folder
            of textures, if it holds exactly one material.
        root: The folder in which to look for a path that is not found beside the material. The default is the nearest
            folder above that has a `horsemat.toml`.
        include_paths: More folders in which to look for the files that shaders include.
        missing_texture: `"error"` raises for a missing or unreadable texture. `"magenta"` draws it in magenta.
        encoding: The text encoding of MTL and OBJ files, and of file names in zip files, such as `"cp1252"`. The
            default is UTF-8.
        allow: Folders outside the source's own that a file in another format, such as glTF, may refer to.

    Raises:
        InputError: The material cannot be read, or has errors. The exception lists all of them.
        UsageError: The path holds several materials. Open it as a `Library` instead.

    Example:
        ```python
        import horsemat as hm

        hm.presets["copper"].save("copper.material.json")
        copper = hm.load("copper.material.json")
        assert copper["metallic"] == 1
        ```
    """
    options = LoadOptions.from_arguments(root, include_paths, missing_texture, encoding, allow).at(
        as_path(path)
    )
    if as_path(path).suffix == ".json" and not is_folder(path):
        return material_from_file(options)
    return _import_one(options)


def _import_one(options: LoadOptions) -> Material:
    """Import the only material in a folder, or in a file of another format."""
    # Loading a material file needs none of these modules, so they are imported late.
    from .discovery import PathSource, is_importable
    from .listing import list_materials
    from .unread_models import is_godot_binary

    source = PathSource(options)
    path = source.path
    if not is_folder(path) and not is_importable(path) and not is_godot_binary(path):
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
    """Check an argument that is a Material or a path, and load it if it is a path."""
    if isinstance(given, Material):
        return given
    if not isinstance(given, str | os.PathLike):
        raise UsageError(f"expected a Material or a material file, not {given!r}")
    return load(given)
