"""Writing a PBR surface as a gltf_pbr node, whose inputs have the same meaning as PBR's parameters."""

from __future__ import annotations

from typing import Any

from horsemat._formats.shading_models.gltf import ALPHA_MODES, GLTF_PBR_INPUTS
from horsemat._formats.surface import Surface
from horsemat._formats.value import Value, mix

from .builder import NodeBuilder


def _gltf_inputs(surface: Surface) -> dict[str, tuple[Value, list[str]]]:
    """Return the value of each input of gltf_pbr, with the parameters and states that went into it."""
    is_needed = {"albedo", "metallic", "roughness", *surface.values}
    inputs = {key: (surface[name], [name]) for name, key in GLTF_PBR_INPUTS.items() if name in is_needed}
    if "dispersion" in surface.values:
        inputs["dispersion"] = surface["dispersion"], ["dispersion"]
    if surface["emissive_strength"].samples:
        inputs["emissive"] = (
            surface["emissive"] * inputs.pop("emissive_strength")[0],
            ["emissive", "emissive_strength"],
        )
    if "iridescence" in surface.values:
        names = ["iridescence_thickness_min", "iridescence_thickness", "iridescence_thickness_mix"]
        inputs["iridescence_thickness"] = mix(*(surface[name] for name in names)), names
    if surface.blend_mode != "opaque":
        is_held = surface.blend_mode in ALPHA_MODES
        inputs["alpha"] = surface["opacity"], ["opacity"]
        inputs["alpha_mode"] = (
            Value(ALPHA_MODES.index(surface.blend_mode if is_held else "alpha")),
            ["blend_mode"] if is_held else [],
        )
        inputs["alpha_cutoff"] = surface["alpha_cutoff"], ["alpha_cutoff"]
    return inputs


def write_gltf_pbr(surface: Surface, builder: NodeBuilder, shader: Any) -> list[str]:
    """Set the inputs of a gltf_pbr node. Return the parameters and states that were written."""
    written = []
    for name, (value, parts) in _gltf_inputs(surface).items():
        port = shader.getNodeDef().getActiveInput(name)
        if port is None:  # MaterialX 1.39.4 has no dispersion
            continue
        if not (port.getIsUniform() if value.samples else port.getType() == "vector3"):
            builder.set_input(shader, name, value, is_opacity=name == "alpha")
            written += parts
    return written
