"""Converting the shading models of MaterialX and USD to the nearest PBR surface."""

from __future__ import annotations

from collections.abc import Callable

from horsemat._formats.surface import Surface

from .disney import disney_principled
from .gltf import gltf_pbr
from .inputs import Inputs
from .omni_pbr import omni_pbr
from .open_pbr import open_pbr_surface
from .standard import standard_surface
from .unlit import surface_unlit
from .usd_preview import usd_preview_surface

MODELS: dict[str, Callable[[Inputs], Surface]] = {
    "standard_surface": standard_surface,
    "open_pbr_surface": open_pbr_surface,
    "gltf_pbr": gltf_pbr,
    "disney_principled": disney_principled,
    "surface_unlit": surface_unlit,
    "UsdPreviewSurface": usd_preview_surface,
    "OmniPBR": omni_pbr,
}


def surface_for_model(model: str, inputs: Inputs) -> Surface:
    """Convert a shading model's inputs to the nearest PBR or Unlit surface, and report the inputs that are left out."""
    if model not in MODELS:
        inputs.note(
            "dropped-feature", f"the shading model {model} has no equivalent, and gets the default values"
        )
        return Surface()
    surface = MODELS[model](inputs)
    if surface.kind == "PBR":
        surface.drop_disabled_layers()
    if dropped := inputs.dropped():
        inputs.note("dropped-feature", f"{surface.kind} has no place for {', '.join(dropped)}")
    return surface
