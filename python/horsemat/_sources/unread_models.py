"""Reporting model and material files in formats that horsemat does not read, so that none is skipped silently."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path

from horsemat._base.diagnostic import Diagnostic
from horsemat._base.files import display_path, read_ends
from horsemat._formats.godot.project_file import BINARY_ADVICE, BINARY_SIGNATURES, BINARY_SUFFIXES
from horsemat._formats.registry import ARCHIVE_SUFFIX
from horsemat._report.catalog import diagnostic
from horsemat._report.codes import Code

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
    """Tell whether files with this suffix are skipped. Archives are read for materials, but not for models."""
    return suffix in _FORMATS or (as_models and suffix == ARCHIVE_SUFFIX)


def unread_model(path: Path, as_models: bool) -> Diagnostic:
    """Report a skipped model. This is a warning if models were to be drawn, and otherwise a note."""
    if name := _FORMATS.get(path.suffix.lower()):
        message, hint = f"horsemat does not read {name} files", "export it as glTF or GLB"
    else:
        message, hint = "models in an archive are not drawn", "unpack it, and pass the folder"
    found = diagnostic("unused-file", display_path(path), message, hint)
    return replace(found, severity="warning") if as_models else found


def is_godot_binary(path: Path) -> bool:
    """Tell whether a file is a Godot resource or scene in the binary format, compressed or not."""
    is_candidate = path.suffix.lower() in BINARY_SUFFIXES
    return is_candidate and read_ends(str(path), 0, 4)[0] in BINARY_SIGNATURES


def godot_binary(code: Code, path: Path) -> Diagnostic:
    """Report a file for which `is_godot_binary` is true."""
    return diagnostic(
        code, display_path(path), "horsemat does not read Godot's binary resources", BINARY_ADVICE
    )
