"""Naming textures as Unreal projects do: T_, the material's name, and a suffix for what the map holds."""

from __future__ import annotations

import re

_SUFFIXES = {
    "albedo": "D",
    "normal": "N",
    "emissive": "E",
    "height": "H",
    "opacity": "A",
    "ao": "AO",
    "orm": "ORM",
}


def _pascal_case(name: str) -> str:
    return "".join(word[:1].upper() + word[1:] for word in re.split(r"[\W_]+", name))


def texture_name(material: str, role: str) -> str:
    """Return a texture's asset name, of letters, digits and "_". `role` is a parameter's name, or "orm"."""
    return f"T_{_pascal_case(material) or 'Material'}_{_SUFFIXES.get(role) or _pascal_case(role)}"
