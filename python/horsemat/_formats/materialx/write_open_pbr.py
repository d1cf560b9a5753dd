"""Writing a PBR surface as an open_pbr_surface node. It is the inverse of shading_models/open_pbr.py.

OpenPBR's layers affect each other in ways that PBR's do not. The inputs are chosen to cancel those effects.
"""

from __future__ import annotations

from typing import Any, TypeAlias

import numpy as np

from horsemat._formats.bake import bake
from horsemat._formats.notes import Note
from horsemat._formats.shading_models.layers import ABBE_NUMBER, NITS, SOLID_THICKNESS, maximum
from horsemat._formats.shading_models.open_pbr import FUZZ_EXPONENT, OBJECT_DIAMETER
from horsemat._formats.surface import Surface
from horsemat._formats.value import Sample, Value, apply, mix

from .builder import NodeBuilder

_Inputs: TypeAlias = dict[str, Value]

_COAT_IOR = 1.5  # PBR's coat reflects 4% at normal incidence
_SHEEN_TO_FUZZ = 2 / FUZZ_EXPONENT  # sheen's alpha is the square of its roughness
_PURE_METAL = 0.95  # from this metalness on, the dielectric reflection is not visible
_NEWTON_STEPS = 5  # enough to solve the roughness under a coat to within 0.001
_EPSILON = 1e-6

# The parameters that are always written, or that have no effect when they are not.
_ALWAYS_WRITTEN = """
    albedo metallic roughness ior specular specular_color emissive emissive_strength alpha_cutoff
    clearcoat clearcoat_roughness sheen_color sheen_roughness transmission attenuation_color attenuation_distance
    anisotropy anisotropy_rotation anisotropy_direction subsurface subsurface_color subsurface_radius
    iridescence iridescence_ior iridescence_thickness iridescence_thickness_min iridescence_thickness_mix
    dispersion diffuse_transmission_color
"""


def _divide(value: Value, divisor: Value) -> Value:
    return value / apply(np.maximum, divisor, _EPSILON)


def _step(value: Value, edge: Value | float) -> Value:
    """Return 1 where a value reaches the edge, and 0 elsewhere."""
    return apply(np.heaviside, value - edge, 1)


def _is_positive_anywhere(value: Value) -> bool:
    if not value.samples:
        return value.numbers[0] > 0
    if any(sample.image.is_missing for sample in value.samples):
        return False
    signs = bake(apply(np.heaviside, value, 0).channels, False, "", lambda *_: None)
    return bool(signs.image.pixels().any())


def _split_brightness(color: Value) -> tuple[Value, Value]:
    """Split a colour into a colour of at most 1, as OpenPBR requires, and a factor of at least 1."""
    peaks = (
        Value(max(each.bias, each.bias + each.scale) if isinstance(each, Sample) else each)
        for each in color.channels
    )
    factor = maximum(Value(1), *peaks)
    return color / factor, factor


def _base(surface: Surface, note: Note) -> _Inputs:
    """Return the base layer's inputs. OpenPBR's specular_weight and specular_color affect metal, but PBR's do not."""
    albedo, metallic = surface["albedo"], surface["metallic"]
    inputs = {"base_color": albedo, "base_metalness": metallic, "specular_ior": surface["ior"]}
    is_metal = _step(metallic, _PURE_METAL)
    if is_metal.equals(1):
        return inputs
    tint, brightness = _split_brightness(surface["specular_color"])
    weight = surface["specular"] * brightness
    if not metallic.equals(0) and not weight.equals(1):
        # A brighter base_color compensates for the weight, but it cannot exceed 1. Beyond that, the weight is raised,
        # and the tint dims the reflection instead.
        least = 1 - _divide(1 - maximum(*albedo.clamped()), metallic)
        raised = mix(maximum(weight, least), 1, is_metal)
        tint *= (1 - _divide(raised - weight, raised)).clamped()
        weight = raised
        inputs["base_color"] = _divide(albedo, mix(1, weight, metallic)).clamped()
    if not metallic.equals(0) and not tint.equals(1):
        tint = mix(tint, 1, is_metal)
        if _is_positive_anywhere(metallic * (3 - tint.total()) - 0.01):
            note("approximated", "OpenPBR's specular_color also tints the edges of what is partly metal")
    return inputs | {"specular_weight": weight, "specular_color": tint}


def _roughness(surface: Surface) -> _Inputs:
    """Return the roughness inputs.

    OpenPBR's roughness is the square root of the RMS of the two GGX alphas, and its anisotropy is 1 minus their
    ratio.
    """
    roughness, anisotropy = surface["roughness"], surface["anisotropy"]
    if anisotropy.equals(0):
        return {"specular_roughness": roughness}
    across = roughness * roughness
    along = mix(across, 1, anisotropy * anisotropy)
    return {
        "specular_roughness": apply(np.power, (along * along + across * across) / 2, 0.25),
        "specular_roughness_anisotropy": _divide(along - across, along),
    }


def _tangent(surface: Surface) -> Value:
    """Return the unit vector in tangent space along which highlights stretch."""
    x, y = surface["anisotropy_direction"] * 2 - 1
    cosine, sine = (apply(function, surface["anisotropy_rotation"]) for function in (np.cos, np.sin))
    turned = Value(x * cosine - y * sine, x * sine + y * cosine)
    return Value(_divide(turned, apply(np.hypot, x, y)), 0)


def _roughness_before_coat(wanted: Value, weight: Value, coat_roughness: Value, note: Note) -> Value:
    """Solve mix(r, min(r^4 + 2 coat_roughness^4, 1)^(1/4), weight) = wanted for r."""
    if coat_roughness.equals(0):
        return wanted
    added = apply(np.power, coat_roughness, 4) * 2
    if _is_positive_anywhere(weight * apply(np.power, added.clamped(), 0.25) - wanted - 0.005):
        note("approximated", "OpenPBR's coat makes the base rougher than its own roughness")
    if weight.equals(1):
        return apply(np.power, (apply(np.power, wanted, 4) - added).clamped(), 0.25)
    root = wanted
    for _ in range(_NEWTON_STEPS):  # without the min(), the left side is convex, so no step overshoots
        coated = apply(np.power, apply(np.power, root, 4) + added, 0.25)
        slope = mix(1, apply(np.power, _divide(root, coated), 3), weight)
        root = (root - _divide(mix(root, coated, weight) - wanted, slope)).clamped()
    # The second value is the solution where min() gives 1.
    return maximum(root, _divide(wanted - weight, 1 - weight))


def _coat(surface: Surface, base: _Inputs, note: Note) -> _Inputs:
    """Return the coat's inputs, with the base roughness and IOR that give the surface's values once coated."""
    weight, roughness = surface["clearcoat"], surface["clearcoat_roughness"]
    inputs = {
        "coat_weight": weight,
        "coat_roughness": roughness,
        "coat_ior": Value(_COAT_IOR),
        "coat_darkening": Value(0),
        "specular_roughness": _roughness_before_coat(base["specular_roughness"], weight, roughness, note),
    }
    if not surface["metallic"].equals(1):
        inputs["specular_ior"] = surface["ior"] / mix(1, 1 / _COAT_IOR, weight)
        if _is_positive_anywhere(weight * (_COAT_IOR - inputs["specular_ior"]) - 0.01):
            note("approximated", "under OpenPBR's coat, a base with so low an ior reflects more")
    return inputs


def _transmission(surface: Surface, note: Note) -> _Inputs:
    """Return the transmission inputs. OpenPBR tints light either at the surface or in the volume, but PBR does both."""
    albedo, thickness = surface["albedo"], surface["thickness"]
    color, distance = surface["attenuation_color"], surface["attenuation_distance"]
    is_thin = thickness.equals(0)
    inputs = {"transmission_weight": surface["transmission"], "geometry_thin_walled": Value(is_thin)}
    if is_thin and not surface["subsurface"].equals(0):
        note("approximated", "transmission has no volume, so OpenPBR also takes subsurface as a thin sheet's")
    if is_thin or distance.equals(0) or color.equals(1):
        return inputs | {"transmission_color": albedo}
    if albedo.equals(1) and not distance.samples:
        return inputs | {"transmission_color": color, "transmission_depth": distance}
    depth = Value(SOLID_THICKNESS) if thickness.samples else thickness
    if not albedo.equals(1):
        note(
            "approximated",
            f"the albedo's tint of transmitted light becomes absorption over a depth of {depth}",
        )
    left = apply(np.power, color, _divide(depth * apply(np.sign, distance), distance))
    return inputs | {"transmission_color": albedo * left, "transmission_depth": depth}


def _subsurface(surface: Surface, note: Note) -> _Inputs:
    note(
        "approximated", f"subsurface_radius becomes a length, as on an object {OBJECT_DIAMETER} units across"
    )
    return {
        "subsurface_weight": surface["subsurface"],
        "subsurface_color": surface["albedo"],
        "subsurface_radius": surface["subsurface_radius"] * OBJECT_DIAMETER,
        "subsurface_radius_scale": surface["subsurface_color"],
    }


def _dispersion(surface: Surface) -> _Inputs:
    """Return the dispersion inputs. OpenPBR's scale is at most 1, so stronger dispersion lowers the Abbe number."""
    scale, factor = _split_brightness(surface["dispersion"])
    return {
        "transmission_dispersion_scale": scale,
        "transmission_dispersion_abbe_number": Value(ABBE_NUMBER) / factor,
    }


def _can_write_diffuse_transmission(surface: Surface) -> bool:
    """Tell whether diffuse transmission can be written.

    OpenPBR represents it as the subsurface of a thin wall, which rules out other subsurface and solid glass.
    """
    is_solid_glass = not surface["transmission"].equals(0) and not surface["thickness"].equals(0)
    return (
        not surface["diffuse_transmission"].equals(0)
        and surface["subsurface"].equals(0)
        and not is_solid_glass
    )


def _diffuse_transmission(surface: Surface) -> _Inputs:
    """Return the inputs for diffuse transmission. A thin wall has no volume, so absorption goes into the colour."""
    color, distance = surface["diffuse_transmission_color"], surface["attenuation_distance"]
    if not surface["thickness"].equals(0) and not distance.equals(0):
        distances = _divide(surface["thickness"] * apply(np.sign, distance), distance)
        color *= apply(np.power, surface["attenuation_color"], distances)
    return {
        "subsurface_weight": surface["diffuse_transmission"],
        "subsurface_color": color,
        "subsurface_scatter_anisotropy": Value(1),
        "geometry_thin_walled": Value(1),
    }


def _fuzz(surface: Surface) -> _Inputs:
    """Return the fuzz inputs. OpenPBR dims the base by the weight, and PBR by the sheen colour's brightest channel."""
    weight = maximum(*surface["sheen_color"])
    return {
        "fuzz_weight": weight,
        "fuzz_color": _divide(surface["sheen_color"], weight),
        "fuzz_roughness": apply(np.power, surface["sheen_roughness"], _SHEEN_TO_FUZZ),
    }


def _thin_film(surface: Surface) -> _Inputs:
    nanometres = mix(
        surface["iridescence_thickness_min"],
        surface["iridescence_thickness"],
        surface["iridescence_thickness_mix"],
    )
    return {
        "thin_film_weight": surface["iridescence"],
        "thin_film_thickness": nanometres / 1000,
        "thin_film_ior": surface["iridescence_ior"],
    }


def _emission(surface: Surface) -> _Inputs:
    color, brightness = _split_brightness(surface["emissive"])
    return {"emission_color": color, "emission_luminance": surface["emissive_strength"] * brightness * NITS}


def _layer_inputs(surface: Surface, note: Note) -> _Inputs:
    """Return the inputs of every enabled layer."""
    inputs = _base(surface, note) | _roughness(surface)
    if not surface["transmission"].equals(0):
        inputs |= _transmission(surface, note) | _dispersion(surface)
    if _can_write_diffuse_transmission(surface):
        inputs |= _diffuse_transmission(surface)
    if not surface["subsurface"].equals(0):
        inputs |= _subsurface(surface, note)
    if not surface["clearcoat"].equals(0):
        inputs |= _coat(surface, inputs, note)
    if not surface["sheen_color"].equals(0):
        inputs |= _fuzz(surface)
    if not surface["iridescence"].equals(0):
        inputs |= _thin_film(surface)
    if not surface["emissive"].equals(0):
        inputs |= _emission(surface)
    return inputs


def _write_opacity(surface: Surface, builder: NodeBuilder, shader: Any) -> list[str]:
    """Write the opacity. OpenPBR has no alpha test, so a mask becomes an opacity of 0 or 1."""
    opacity = builder.value("opacity", "float", surface["opacity"], is_opacity=True)
    if surface.blend_mode == "mask":
        cutoff = builder.value("alpha_cutoff", "float", surface["alpha_cutoff"])
        opacity = builder.node(
            "ifgreatereq",
            "cutout",
            "float",
            value1=opacity,
            value2=cutoff,
            in1=("float", 1),
            in2=("float", 0),
        )
    builder.connect(shader, "geometry_opacity", opacity)
    return ["opacity", "blend_mode"] if surface.blend_mode in ("mask", "alpha") else ["opacity"]


def write_open_pbr(surface: Surface, builder: NodeBuilder, shader: Any) -> list[str]:
    """Set the inputs of an open_pbr_surface node. Return the parameters and states that were written."""
    written = _ALWAYS_WRITTEN.split()
    for name, value in _layer_inputs(surface, builder.context.note).items():
        builder.set_input(shader, name, value)
    for parameter, name in (("normal", "geometry_normal"), ("clearcoat_normal", "geometry_coat_normal")):
        if parameter in surface.values:
            builder.set_input(shader, name, surface[parameter])
            written.append(parameter)
    if not surface["anisotropy"].equals(0) and not (tangent := _tangent(surface)).equals(1, 0, 0):
        builder.connect(shader, "geometry_tangent", builder.direction("geometry_tangent", tangent))
    if surface["transmission"].equals(0) or surface["thickness"].equals(SOLID_THICKNESS):
        # OpenPBR takes the thickness from the mesh, and it is read back as SOLID_THICKNESS.
        written.append("thickness")
    if _can_write_diffuse_transmission(surface):
        written.append("diffuse_transmission")
    if surface.blend_mode != "opaque":
        written += _write_opacity(surface, builder, shader)
    return written
