"""Formatting parameter values as short text, for labels and tables."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from horsemat._model.binding import TextureBinding
from horsemat._model.image import EncodedImage, Image
from horsemat._model.resolved import ResolvedMaterial
from horsemat._model.texture import Texture, texture_from_binding, texture_options


def format_value(value: Any) -> str:
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, Texture):
        options = (f", {key} {format_value(each)}" for key, each in texture_options(value).items())
        return format_value(value.source) + "".join(options)
    if isinstance(value, list | tuple):
        return f"({', '.join(map(format_value, value))})"
    if isinstance(value, dict):
        return " ".join(f"{key} {format_value(each)}" for key, each in value.items())
    if isinstance(value, EncodedImage | Path):
        return value.name
    if isinstance(value, Image):
        return f"{value.width} x {value.height} pixels"
    return f"{value:.4g}" if isinstance(value, float) else str(value)


def value_rows(material: ResolvedMaterial) -> list[tuple[str, str]]:
    """Return a name and a formatted value for each parameter and state that a material or its parents set."""
    rows = [
        (name, format_value(texture_from_binding(value) if isinstance(value, TextureBinding) else value))
        for name, value in material.given.items()
    ]
    if material.keywords:
        rows.append(("keywords", " ".join(material.keywords)))
    return rows + [(name, format_value(value)) for name, value in material.given_states.items()]
