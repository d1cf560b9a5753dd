"""The one material model that every format is read into and written from."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from .._shader import Shader, built_in
from .value import Value, apply

_WIDTHS = {"Float": 1, "Vector2": 2, "Vector3": 3, "Vector4": 4, "Color": 4}

# Parameters that show only while the first is not zero. Their names start alike.
_LAYERS = {
    "clearcoat": ("clearcoat_",),
    "sheen_color": ("sheen_",),
    "transmission": ("thickness", "attenuation_"),
    "anisotropy": ("anisotropy_",),
    "iridescence": ("iridescence_",),
    "subsurface": ("subsurface_",),
    "emissive": ("emissive_",),
}


@dataclass
class Surface:
    """`values` holds those that are not the shader's defaults.

    In built-in shaders a colour has three channels, so all of the coverage is in "opacity". A normal is a vector.
    """

    shader: Shader = field(default_factory=lambda: built_in("PBR"))
    name: str = ""
    values: dict[str, Value] = field(default_factory=dict)
    entries: dict[str, dict[str, Any]] = field(default_factory=dict)
    """Parameters that are no Value, such as matrices and cube maps: a material file's entries, with Pictures."""
    states: dict[str, Any] = field(default_factory=dict)
    keywords: list[str] = field(default_factory=list)
    metadata: Any = None

    @functools.cached_property
    def facts(self) -> dict[str, dict[str, Any]]:
        return {each["name"]: each for each in self.shader._facts["parameters"]}

    @property
    def kind(self) -> str:
        """A built-in shader's name, or a file's absolute path."""
        return str(self.shader._facts["shader"])

    @property
    def is_built_in(self) -> bool:
        return not self.kind.lower().endswith(".matershader")

    @property
    def blend_mode(self) -> str:
        return str(self.states.get("blend_mode", self.shader._facts["states"]["blend_mode"]))

    def width(self, name: str) -> int | None:
        """None for a parameter that takes no Value."""
        kind = self.facts[name]["type"]
        return 3 if kind == "Color" and self.is_built_in else _WIDTHS.get(kind)

    def default(self, name: str) -> Value:
        given = self.facts[name]["default"]
        return Value(*(given if isinstance(given, list) else [given])).widened(self.width(name) or 1)

    def __getitem__(self, name: str) -> Value:
        return self.values[name] if name in self.values else self.default(name)

    def __setitem__(self, name: str, value: Value | float) -> None:
        self.values[name] = Value(value).widened(self.width(name) or 1)
        if self.values[name].equals(*self.default(name).numbers):
            del self.values[name]

    def set_all(self, **values: Value | float) -> None:
        for name, value in values.items():
            self[name] = value

    def drop_idle_layers(self) -> None:
        for switch, starts in _LAYERS.items():
            if switch not in self.values:
                self.values = {
                    name: each for name, each in self.values.items() if not name.startswith(starts)
                }

    def bring_into_range(self, note: Callable[[str, str], None]) -> None:
        for name, value in list(self.values.items()):
            facts = self.facts[name]
            most = 1 if facts.get("hdr") is False else facts.get("max", np.inf)
            if not value.taps and (kept := value.clamped(facts.get("min", -np.inf), most)) != value:
                self[name] = kept
                if not kept.equals(*value.numbers):
                    note("suspect-value", f"{name} is {value}, which is out of range, and becomes {kept}")

    def blend_if_clear(self) -> None:
        """For formats in which opacity alone makes a surface blend."""
        if "opacity" in self.values:
            self.states.setdefault("blend_mode", "alpha")

    def beyond(self, names: Iterable[str]) -> list[str]:
        """The parameters, states and keywords that it gives besides these."""
        held, defaults = set(names), self.shader._facts["states"]
        changed = (key for key, value in self.states.items() if value != defaults[key])
        return [name for name in (*self.values, *self.entries, *changed, *self.keywords) if name not in held]


def report_beyond(
    surface: Surface, held: Iterable[str], format_name: str, note: Callable[[str, str], None]
) -> None:
    if beyond := surface.beyond(held) + ["metadata"] * (surface.metadata is not None):
        note("dropped-feature", f"{format_name} has no place for {', '.join(beyond)}")


def roughness_of(shininess: Value) -> Value:
    """The GGX lobe that is as wide as a Blinn-Phong one."""
    return apply(lambda exponent: (2 / (abs(exponent) + 2)) ** 0.25, shininess)


def as_standard(surface: Surface, note: Callable[[str, str], None], *held: str) -> Surface:
    """The nearest PBR surface, by the parameters that are named alike, unless its shader is PBR or is `held`."""
    if surface.kind in ("PBR", *held):
        return surface
    standard = Surface(name=surface.name, states=surface.states, metadata=surface.metadata)
    shared = [name for name in standard.facts if name in surface.facts and surface.width(name)]
    standard.set_all(**{name: surface[name] for name in shared})
    if surface.kind == "Phong":
        standard.set_all(
            albedo=surface["albedo"] * surface["diffuse"],
            roughness=roughness_of(surface["shininess"]),
            specular=(surface["specular"] * 2).clamped(),
        )
    elif surface.kind == "Unlit":
        standard.set_all(emissive=surface["albedo"], albedo=0, specular=0)
    else:
        kept = f"its {', '.join(shared)}" if shared else "the default values"
        note(
            "dropped-feature",
            f"the shader {surface.shader.name} cannot be exported, so this is PBR with {kept}",
        )
        return standard
    note("approximated", f"{surface.kind} becomes the nearest physically based material")
    return standard


def from_specular(diffuse: Value, specular: Value) -> tuple[Value, Value]:
    """The albedo and the metalness that reflect as these two colours do, by Khronos's conversion."""

    def brightness(color: Value) -> Value:
        return apply(np.sqrt, (color * color * Value(0.299, 0.587, 0.114)).total())

    def solve(diffuse: Any, specular: Any) -> Any:
        b, c = diffuse / (1 - dielectric) + specular - 2 * dielectric, dielectric - specular
        root = (np.sqrt(np.maximum(b * b - 4 * dielectric * c, 0)) - b) / (2 * dielectric)
        return np.where(specular < dielectric, 0, np.clip(root, 0, 1))

    dielectric, diffuse, specular = 0.04, diffuse.widened(3), specular.widened(3)
    left = 1 - apply(lambda r, g, b: np.maximum(np.maximum(r, g), b), *specular)
    metallic = apply(solve, brightness(diffuse) * left, brightness(specular))
    of_diffuse = diffuse * left / (1 - metallic).clamped(1e-6) / (1 - dielectric)
    of_specular = (specular - (1 - metallic) * dielectric) / metallic.clamped(1e-6)
    share = metallic * metallic
    return (of_diffuse * (1 - share) + of_specular * share).clamped(), metallic
