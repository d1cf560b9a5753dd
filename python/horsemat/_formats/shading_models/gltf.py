"""MaterialX's gltf_pbr, whose inputs have the same meaning as PBR's parameters."""

from __future__ import annotations

from horsemat._formats.surface import Surface

from .inputs import Inputs

_SAME_NAMES = """
    metallic roughness normal ior specular specular_color emissive emissive_strength clearcoat clearcoat_roughness
    clearcoat_normal sheen_color sheen_roughness transmission thickness attenuation_color attenuation_distance
    anisotropy_rotation iridescence iridescence_ior iridescence_thickness
"""

GLTF_PBR_INPUTS = {
    "albedo": "base_color",
    "ao": "occlusion",
    "anisotropy": "anisotropy_strength",
    **{name: name for name in _SAME_NAMES.split()},
}
"""The gltf_pbr input for each PBR parameter."""

ALPHA_MODES = ("opaque", "mask", "alpha")


def gltf_pbr(inputs: Inputs) -> Surface:
    surface = Surface()
    alpha, cutoff = inputs["alpha"], inputs["alpha_cutoff"]
    inputs.copy(surface, **GLTF_PBR_INPUTS)
    if "dispersion" in inputs:  # MaterialX 1.39.4 does not define it
        inputs.copy(surface, dispersion="dispersion")
    for code, mode in enumerate(ALPHA_MODES):
        if code and inputs["alpha_mode"].equals(code):
            surface.states["blend_mode"] = mode
            surface.set_all(opacity=alpha, alpha_cutoff=cutoff if mode == "mask" else 0.5)
    return surface
