"""MaterialX's surface_unlit."""

from __future__ import annotations

from horsemat._formats.surface import Surface
from horsemat._model.shader import built_in_shader

from .inputs import Inputs


def surface_unlit(inputs: Inputs) -> Surface:
    surface = Surface(built_in_shader("Unlit"))
    surface.set_all(albedo=inputs["emission_color"] * inputs["emission"], opacity=inputs["opacity"])
    surface.blend_if_transparent()
    return surface
