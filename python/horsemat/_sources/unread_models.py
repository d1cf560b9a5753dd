"""Model files in formats that horsemat does not read. They are named, so that none is passed over in silence."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path

from horsemat._base.diagnostic import Diagnostic
from horsemat._base.files import display_path
from horsemat._formats.registry import ARCHIVE_SUFFIX
from horsemat._report.catalog import diagnostic

_FORMATS = {
    ".3dm": "Rhino",
    ".3ds": "3DS",
    ".3mf": "3MF",
    ".abc": "Alembic",
    ".blend": "Blender",
    ".c4d": "Cinema 4D",
    ".dae": "COLLADA",
    ".drc": "bare Draco",
    ".dwg": "DWG",
    ".dxf": "DXF",
    ".fbx": "FBX",
    ".ifc": "IFC",
    ".iges": "IGES",
    ".igs": "IGES",
    ".lwo": "LightWave",
    ".ma": "Maya",
    ".max": "3ds Max",
    ".mb": "Maya",
    ".off": "OFF",
    ".ply": "PLY",
    ".skp": "SketchUp",
    ".step": "STEP",
    ".stl": "STL",
    ".stp": "STEP",
    ".vox": "MagicaVoxel",
    ".vrm": "VRM",
    ".wrl": "VRML",
    ".x3d": "X3D",
    ".ztl": "ZBrush",
}


def is_unread_model(suffix: str, as_models: bool) -> bool:
    """Tell whether files with a suffix are passed over. An archive is read only for its materials."""
    return suffix in _FORMATS or (as_models and suffix == ARCHIVE_SUFFIX)


def unread_model(path: Path, as_models: bool) -> Diagnostic:
    """Name such a file. That is a warning where it was to be drawn, and a note among materials."""
    if name := _FORMATS.get(path.suffix.lower()):
        message, hint = f"horsemat does not read {name} files", "export it as glTF or GLB"
    else:
        message, hint = "models in an archive are not drawn", "unpack it, and pass the folder"
    found = diagnostic("unused-file", display_path(path), message, hint)
    return replace(found, severity="warning") if as_models else found
