"""Writing a surface as a StandardMaterial3D. Its paths are relative, so the folder may go anywhere in a project."""

from __future__ import annotations

import json
import math
from dataclasses import replace

import numpy as np

from horsemat._formats.export_context import ExportContext
from horsemat._formats.notes import Note
from horsemat._formats.surface import Surface, report_unwritten, to_pbr
from horsemat._formats.value import Sample, Value, apply, mix

from . import properties
from .resource_builder import ResourceBuilder, srgb_color
from .syntax import Variant
from .uv_layout import UVLayout

_DETAIL = ("detail_albedo", "detail_normal", "detail_roughness", "detail_mask")
_ON_EITHER_UV_SET = ("ao", "emissive", "emissive_strength", "detail_albedo", "detail_normal")
_NEVER_MAPPED = ("ior", "specular", "specular_color", "alpha_cutoff")


def _is_on_second_uv_set(value: Value) -> bool:
    return any(each.sampling.uv_set for each in value.samples)


def _bake_detail(surface: Surface, note: Note) -> None:
    """Bake the detail into the base maps. Godot's detail layer replaces the normal, and tiles only on UV2."""
    mask = surface["detail_mask"]
    if "detail_albedo" in surface.values:
        surface["albedo"] *= mix(1, surface["detail_albedo"] * 2, mask)
    if "detail_roughness" in surface.values:
        surface["roughness"] = (surface["roughness"] + (surface["detail_roughness"] - 0.5) * mask).clamped()
    if "detail_normal" in surface.values:  # reoriented normal mapping
        base = surface["normal"].normalized() + Value(0, 0, 1)
        detail = mix(Value(0, 0, 1), surface["detail_normal"].normalized(), mask).normalized()
        detail *= Value(-1, -1, 1)
        surface["normal"] = base * (base * detail).total() / base[2] - detail
    surface.values = {name: value for name, value in surface.values.items() if name not in _DETAIL}
    note("approximated", "the detail is baked into the base maps")


def _mappable_values(surface: Surface) -> dict[str, Value]:
    """List the values whose maps may be written, with the albedo first, since its sampling wins a tie."""
    unmapped = (*_NEVER_MAPPED, "clearcoat_normal", "attenuation_", "iridescence", "sheen_roughness")
    names = (name for name in surface.shader.parameters if not name.startswith(unmapped))
    return {name: surface.values[name] for name in names if name in surface.values}


class _Writer:
    """Writes one material. `written` has the parameters and states that the resource holds so far."""

    def __init__(self, surface: Surface, context: ExportContext) -> None:
        self.surface = surface
        self.note = context.note
        self.layout = UVLayout(_mappable_values(surface), context.note)
        self.out = ResourceBuilder(context, self.layout)
        self.written: set[str] = set()

    def take(self, name: str) -> Value:
        """Return a parameter's value, and mark it as written."""
        self.written.add(name)
        if name not in _ON_EITHER_UV_SET and _is_on_second_uv_set(self.surface[name]):
            self.note("dropped-feature", f"Godot reads {name} on the first UV set, and not on the second")
        return self.surface[name]

    def take_constant(self, name: str) -> list[float]:
        """Take a parameter that Godot cannot map. If it has a map, leave it unwritten and return its default."""
        return (self.surface.default(name) if self.surface[name].samples else self.take(name)).numbers

    def add_states(self) -> None:
        states, mode = self.surface.states, self.surface.blend_mode
        is_blended = mode in properties.BLEND_MODES
        by_state: dict[str, dict[str, Variant]] = {
            "blend_mode": {
                "transparency": properties.TRANSPARENCIES.index("alpha" if is_blended else mode),
                "blend_mode": properties.BLEND_MODES.index(mode) if is_blended else 0,
            },
            "cull_mode": {"cull_mode": properties.CULL_MODES.index(states.get("cull_mode", "back"))},
            "depth_test": {"no_depth_test": not states.get("depth_test", True)},
            "receive_shadows": {"disable_receive_shadows": not states.get("receive_shadows", True)},
            "depth_write": {},
        }
        if states.get("depth_write") == is_blended:  # by default, only unblended materials write depth
            by_state["depth_write"] = {"depth_draw_mode": properties.DEPTH_WRITES.index(is_blended)}
        if states.get("depth_func") == "greater":
            by_state["depth_func"] = {"depth_test": 1}
        queue = states.get("render_queue")
        if is_blended and isinstance(queue, int) and -128 <= queue - properties.TRANSPARENT_QUEUE <= 127:
            by_state["render_queue"] = {"render_priority": queue - properties.TRANSPARENT_QUEUE}
        for name, values in by_state.items():
            self.out.set_all(**values)
            self.written.add(name)
        if mode == "mask":
            self.out.set_all(alpha_scissor_threshold=self.take_constant("alpha_cutoff")[0])

    def add_color(self) -> None:
        color = self.take("albedo")
        if self.surface.blend_mode != "opaque":
            color = Value(color, self.take("opacity"))
        elif "transmission" in self.surface.values:
            color = Value(color, 1 - self.take("transmission"))
            offset = self.out.number("refraction_texture", self.take("thickness"), math.inf)
            self.out.set_all(
                refraction_enabled=True, refraction_scale=min(offset / properties.THICKNESS_UNIT, 1.0)
            )
            self.note("approximated", "transmission becomes refraction in screen space, which has no tint")
        self.out.set_all(albedo_color=srgb_color(self.out.channels("albedo_texture", color, math.inf)))

    def add_reflection(self) -> None:
        for name in ("metallic", "roughness"):
            self.out.set_all(**{name: self.out.number(f"{name}_texture", self.take(name))})
        (ior,), (weight,), tint = map(self.take_constant, ("ior", "specular", "specular_color"))
        amplitude = abs(ior - 1) / (ior + 1) * math.sqrt(weight * sum(tint) / 3)
        specular = round(amplitude / properties.SPECULAR_UNIT, 6)
        self.out.set_all(metallic_specular=min(specular, 1.0))
        if weight and (specular > 1 or ior < 1 or [weight, *tint] != [1] * 4):
            self.note("approximated", "ior, specular and specular_color become one metallic_specular")

    def add_normal(self) -> None:
        self.out.set_all(normal_scale=self.out.normal("normal_texture", self.take("normal"), has_factor=True))

    def add_occlusion(self) -> None:
        self.out.number("ao_texture", self.take("ao"), 0)
        self.out.set_all(ao_on_uv2=_is_on_second_uv_set(self.surface["ao"]))

    def add_emission(self) -> None:
        color, strength = self.take("emissive"), self.take("emissive_strength")
        if strength.samples:
            color, strength = color * strength, Value(1)
        factors = self.out.channels("emission_texture", color, math.inf)
        peak = max(*factors, 1)
        self.out.set_all(
            emission_enabled=True,
            emission=srgb_color([each / peak for each in factors]),
            emission_energy_multiplier=strength.numbers[0] * peak,
            emission_operator=properties.EMISSION_MULTIPLY if color.samples else 0,
            emission_on_uv2=_is_on_second_uv_set(color),
        )

    def add_clearcoat(self) -> None:
        value = Value(self.take("clearcoat"), self.take("clearcoat_roughness"))
        weight, roughness = self.out.channels("clearcoat_texture", value)
        self.out.set_all(clearcoat_enabled=True, clearcoat=weight, clearcoat_roughness=roughness)

    def add_sheen(self) -> None:
        """Write sheen as a rim. The rim is tinted by the albedo, in proportion to the sheen's saturation."""
        red, green, blue = self.take("sheen_color")
        most, least = (apply(each, apply(each, red, green), blue) for each in (np.maximum, np.minimum))
        rim, tint = self.out.channels("rim_texture", Value(most, (most - least) / most.clamped(1e-6)))
        self.out.set_all(rim_enabled=True, rim=rim, rim_tint=tint)
        self.written.add("sheen_roughness")
        self.note("approximated", "sheen becomes a rim, whose colour and width follow the base")

    def add_anisotropy(self) -> None:
        strength, angle, direction = map(
            self.take, ("anisotropy", "anisotropy_rotation", "anisotropy_direction")
        )
        sign = 1
        if angle.equals(math.pi / 2):  # Godot writes a quarter turn as negative anisotropy
            sign = -1
        elif not angle.equals(0):
            x, y = direction * 2 - 1
            cosine, sine = apply(np.cos, angle), apply(np.sin, angle)
            direction = Value(x * cosine - y * sine, x * sine + y * cosine) * 0.5 + 0.5
        if strength.samples or not direction.equals(1, 0.5):
            flow = Value(direction, 0, strength if strength.samples else 1)
            self.out.channels("anisotropy_flowmap", flow, 0)
        factor = 1.0 if strength.samples else strength.numbers[0]
        self.out.set_all(anisotropy_enabled=True, anisotropy=sign * factor)
        self.note("approximated", "anisotropy keeps its number, but stretches highlights by Godot's rule")

    def add_subsurface(self) -> None:
        strength = self.out.number("subsurf_scatter_texture", self.take("subsurface"))
        self.out.set_all(subsurf_scatter_enabled=True, subsurf_scatter_strength=strength)
        if "subsurface_color" in self.surface.values:
            factors = self.out.channels(
                "subsurf_scatter_transmittance_texture", self.take("subsurface_color")
            )
            self.out.set_all(
                subsurf_scatter_transmittance_enabled=True,
                subsurf_scatter_transmittance_color=srgb_color(factors),
            )
        self.note("approximated", "subsurface becomes scattering in screen space")

    def add_height(self) -> None:
        if not self.surface["height"].samples:
            return
        height = self.take("height")
        sample = height.channels[0]
        is_depth = isinstance(sample, Sample) and (sample.scale, sample.bias) == (-1, 1)
        self.out.number("heightmap_texture", 1 - height if is_depth else height, 0)
        tiling = math.sqrt(abs(math.prod(self.layout.sampling().transform.scale)))
        self.out.set_all(
            heightmap_scale=self.take("height_scale").numbers[0] * tiling / properties.HEIGHT_UNIT,
            heightmap_deep_parallax=True,
            heightmap_flip_texture=is_depth,
        )
        if not self.surface["normal"].samples:
            self.note("approximated", "Godot's height map gives parallax, but does not tilt the normal")

    def add_detail(self) -> None:
        """Write a detail layer on the second UV set, unless there is a normal map, which the layer would replace."""
        if "normal" in self.surface.values:
            return
        self.out.set_all(detail_enabled=True, detail_blend_mode=properties.DETAIL_MULTIPLY, detail_uv_layer=1)
        if "detail_albedo" in self.surface.values:
            self.out.channels("detail_albedo", self.take("detail_albedo") * 2, 0)
        if "detail_normal" in self.surface.values:
            self.out.normal("detail_normal", self.take("detail_normal"), has_factor=False)
        if "detail_mask" in self.surface.values:
            self.out.number("detail_mask", self.take("detail_mask"), 0)

    def add_shading(self) -> None:
        self.add_reflection()
        layers = {
            "normal": self.add_normal,
            "ao": self.add_occlusion,
            "emissive": self.add_emission,
            "clearcoat": self.add_clearcoat,
            "sheen_color": self.add_sheen,
            "anisotropy": self.add_anisotropy,
            "subsurface": self.add_subsurface,
            "height": self.add_height,
        }
        for name, add in layers.items():
            if name in self.surface.values:
                add()
        if self.surface.values.keys() & _DETAIL[:2]:
            self.add_detail()


def write(surface: Surface, context: ExportContext) -> bytes:
    surface = to_pbr(surface, context.note, "Unlit")
    surface = replace(surface, values=dict(surface.values))
    details = [surface.values[name] for name in _DETAIL[:3] if name in surface.values]
    if details and not _is_on_second_uv_set(Value(*details)):
        _bake_detail(surface, context.note)
    if surface.kind == "PBR":
        surface.drop_disabled_layers()
    writer = _Writer(surface, context)
    writer.out.set_all(resource_name=surface.name)
    writer.add_states()
    writer.add_color()
    if surface.kind == "Unlit":
        writer.out.set_all(shading_mode=properties.UNSHADED)
    else:
        writer.add_shading()
    writer.out.set_all(**writer.layout.properties())
    if surface.metadata is not None:
        stored = {"version": properties.METADATA_VERSION, "metadata": surface.metadata}
        writer.out.set_all(**{properties.METADATA_KEY: json.dumps(stored, ensure_ascii=False)})
    report_unwritten(replace(surface, metadata=None), writer.written, "Godot", context.note)
    return writer.out.text().encode(errors="replace")
