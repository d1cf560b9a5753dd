"""The form that a material has during a conversion. Every format is read into it, and written from it."""

from __future__ import annotations

import math
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from horsemat._model.binding import TextureBinding
from horsemat._model.mesh import Mesh
from horsemat._model.shader import built_in_shader
from horsemat._model.shader_info import Constant, Parameter, ShaderInfo, float_count

from .notes import Note
from .source_image import SourceImage
from .value import Value, apply

# Each layer's weight parameter, and the name prefixes of the parameters that have no effect while the weight is zero.
LAYERS = {
    "clearcoat": ("clearcoat_",),
    "sheen_color": ("sheen_",),
    "transmission": ("thickness", "attenuation_", "dispersion"),
    "diffuse_transmission": ("thickness", "attenuation_", "diffuse_transmission_"),
    "anisotropy": ("anisotropy_",),
    "iridescence": ("iridescence_",),
    "subsurface": ("subsurface_",),
    "emissive": ("emissive_",),
}


def hidden_by_layers(names: Iterable[str], disabled: Collection[str]) -> set[str]:
    """Return the parameters that only the `disabled` layers read. Two layers may share one, such as thickness."""
    hidden = tuple(prefix for weight in LAYERS if weight in disabled for prefix in LAYERS[weight])
    shown = tuple(prefix for weight in LAYERS if weight not in disabled for prefix in LAYERS[weight])
    return {name for name in names if name.startswith(hidden) and not name.startswith(shown)}


@dataclass(frozen=True)
class BoundImages:
    """A texture that is carried over as it is, such as a cube map, with the images of its layers."""

    binding: TextureBinding
    images: tuple[SourceImage, ...]


@dataclass
class Surface:
    """A material whose parameters are Values, which can be combined, repacked and baked.

    In built-in shaders a colour has three channels, so all of the coverage is in "opacity". A normal is a vector.
    """

    shader: ShaderInfo = field(default_factory=lambda: built_in_shader("PBR"))
    name: str = ""
    values: dict[str, Value] = field(default_factory=dict)
    """The parameters that differ from the shader's defaults."""
    others: dict[str, Constant | BoundImages] = field(default_factory=dict)
    """The parameters that cannot be Values: integers, matrices and texture properties."""
    states: dict[str, Any] = field(default_factory=dict)
    keywords: list[str] = field(default_factory=list)
    metadata: Any = None
    baked_on: Mesh | None = None
    """The mesh that the maps were baked for, if they fit only that mesh's UVs."""
    explicit_channels: set[str] = field(default_factory=set)
    """The parameters whose source says which channel of an image they read, so that the image may be in colour."""

    @property
    def kind(self) -> str:
        """The name of its shader if that is built in, and otherwise the shader's absolute path."""
        return self.shader.reference

    @property
    def blend_mode(self) -> str:
        return str(self.states.get("blend_mode", self.shader.states["blend_mode"]))

    def width(self, name: str) -> int:
        """Return a parameter's number of channels, or 0 if the parameter cannot be a Value."""
        parameter = self.shader.parameters[name]
        if parameter.type == "Color" and self.shader.is_built_in:
            return 3
        return 0 if parameter.type == "Matrix" else float_count(parameter)

    def default(self, name: str) -> Value:
        return constant_value(self.shader.parameters[name].default).resized(self.width(name) or 1)

    def __getitem__(self, name: str) -> Value:
        return self.values[name] if name in self.values else self.default(name)

    def __setitem__(self, name: str, value: Value | float) -> None:
        self.values[name] = Value(value).resized(self.width(name) or 1)
        if self.values[name].equals(*self.default(name).numbers):
            del self.values[name]

    def set_all(self, **values: Value | float) -> None:
        for name, value in values.items():
            self[name] = value

    def drop_disabled_layers(self) -> None:
        """Remove the parameters of each layer whose weight is zero."""
        hidden = hidden_by_layers(self.values, LAYERS.keys() - self.values.keys())
        self.values = {name: each for name, each in self.values.items() if name not in hidden}

    def clamp_to_ranges(self, note: Note) -> None:
        """Clamp each constant to its parameter's range, and report the constants that change."""
        for name, value in list(self.values.items()):
            least, most = value_range(self.shader.parameters[name])
            if value.is_constant and (kept := value.clamped(least, most)) != value:
                self[name] = kept
                if not kept.equals(*value.numbers):
                    note("suspect-value", f"{name} is {value}, which is out of range, and becomes {kept}")

    def blend_if_transparent(self) -> None:
        """Turn blending on if the surface sets an opacity. This is for formats that have no blend mode."""
        if "opacity" in self.values:
            self.states.setdefault("blend_mode", "alpha")

    def names_besides(self, written: Iterable[str]) -> list[str]:
        """List the parameters, states and keywords that the surface sets, except those in `written`."""
        written = set(written)
        states = (key for key, value in self.states.items() if value != self.shader.states[key])
        return [name for name in (*self.values, *self.others, *states, *self.keywords) if name not in written]


def constant_value(constant: Constant) -> Value:
    return Value(*constant) if isinstance(constant, tuple) else Value(constant)


def value_range(parameter: Parameter) -> tuple[float, float]:
    """Return the bounds of a parameter's numbers. A colour that is not HDR ends at 1."""
    least, most = parameter.range
    if parameter.type == "Color" and not parameter.is_hdr:
        most = 1
    return -math.inf if least is None else least, math.inf if most is None else most


def report_unwritten(surface: Surface, written: Iterable[str], format_name: str, note: Note) -> None:
    """Report the parameters, states, keywords and metadata that a writer did not write."""
    dropped = surface.names_besides(written)
    if surface.metadata is not None:
        dropped.append("metadata")
    if dropped:
        note("dropped-feature", f"{format_name} has no place for {', '.join(dropped)}")


def roughness_of(shininess: Value) -> Value:
    """Return the roughness whose GGX lobe is as wide as a Blinn-Phong lobe."""
    return apply(lambda exponent: (2 / (abs(exponent) + 2)) ** 0.25, shininess)


def to_pbr(surface: Surface, note: Note, *supported: str) -> Surface:
    """Convert a surface to PBR, copying the parameters of the same name. PBR and `supported` shaders are kept."""
    if surface.kind in ("PBR", *supported):
        return surface
    pbr = Surface(name=surface.name, states=surface.states, metadata=surface.metadata)
    shared = [
        name for name in pbr.shader.parameters if name in surface.shader.parameters and surface.width(name)
    ]
    pbr.set_all(**{name: surface[name] for name in shared})
    if surface.kind == "Phong":
        pbr.set_all(
            albedo=surface["albedo"] * surface["diffuse"],
            roughness=roughness_of(surface["shininess"]),
            specular=(surface["specular"] * 2).clamped(),
        )
    elif surface.kind == "Unlit":
        pbr.set_all(emissive=surface["albedo"], albedo=0, specular=0)
    else:
        kept = f"its {', '.join(shared)}" if shared else "the default values"
        note(
            "dropped-feature",
            f"the shader {surface.shader.name} cannot be exported, so this is PBR with {kept}",
        )
        return pbr
    note("approximated", f"{surface.kind} becomes the nearest physically based material")
    return pbr


def from_specular(diffuse: Value, specular: Value) -> tuple[Value, Value]:
    """Convert diffuse and specular colours to albedo and metalness, by Khronos's formula."""

    def brightness(color: Value) -> Value:
        return apply(np.sqrt, (color * color * Value(0.299, 0.587, 0.114)).total())

    dielectric = 0.04
    diffuse, specular = diffuse.resized(3), specular.resized(3)
    one_minus_specular = 1 - apply(np.maximum, apply(np.maximum, specular[0], specular[1]), specular[2])
    specular_brightness = brightness(specular)
    # The metalness is a root of the quadratic dielectric * x**2 + b * x + c.
    b = brightness(diffuse) * one_minus_specular / (1 - dielectric) + specular_brightness - 2 * dielectric
    c = dielectric - specular_brightness
    root = (apply(np.sqrt, apply(np.maximum, b * b - c * (4 * dielectric), 0)) - b) / (2 * dielectric)
    metallic = root.clamped() * (1 - apply(np.less, specular_brightness, dielectric))
    diffuse_albedo = diffuse * one_minus_specular / (1 - metallic).clamped(1e-6) / (1 - dielectric)
    specular_albedo = (specular - (1 - metallic) * dielectric) / metallic.clamped(1e-6)
    share = metallic * metallic
    return (diffuse_albedo * (1 - share) + specular_albedo * share).clamped(), metallic
