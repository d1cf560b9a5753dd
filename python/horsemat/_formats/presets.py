"""Sets of options for the places that materials commonly go."""

from __future__ import annotations

from typing import Any

from horsemat._base.errors import UsageError, require_known

from .options import ConvertOptions

PRESETS: dict[str, dict[str, Any]] = {
    "unreal": {"channels": "orm", "normals": "directx", "texture_format": "png", "texture_names": "unreal"},
    "web": {"to": "glb", "texture_format": "webp", "max_size": 2048},
}


def options_with_preset(preset: str | None, **given: Any) -> ConvertOptions:
    """Make options, in which a preset gives its values to those that have their defaults."""
    if preset is not None:
        require_known("preset", [preset], PRESETS)
        usual = ConvertOptions()
        to = PRESETS[preset].get("to", usual.to)
        if given["to"] not in (usual.to, to):
            raise UsageError(f"the preset {preset} writes the format {to}, not {given['to']}")
        given |= {
            name: value for name, value in PRESETS[preset].items() if given[name] == getattr(usual, name)
        }
    return ConvertOptions(**given)
