"""Named sets of conversion options for common destinations."""

from __future__ import annotations

from typing import Any

from horsemat._base.errors import UsageError, require_known

from .options import ConvertOptions

PRESETS: dict[str, dict[str, Any]] = {
    "unreal": {"channels": "orm", "normals": "directx", "texture_format": "png", "texture_names": "unreal"},
    "web": {"to": "glb", "texture_format": "webp", "max_size": 2048},
}


def options_with_preset(preset: str | None, **given: Any) -> ConvertOptions:
    """Build the options. The preset fills in only the options that the caller left at their defaults."""
    if preset is not None:
        require_known("preset", [preset], PRESETS)
        defaults = ConvertOptions()
        to = PRESETS[preset].get("to", defaults.to)
        if given["to"] not in (defaults.to, to):
            raise UsageError(f"the preset {preset} writes the format {to}, not {given['to']}")
        given |= {
            name: value for name, value in PRESETS[preset].items() if given[name] == getattr(defaults, name)
        }
    return ConvertOptions(**given)
