"""From a surface to an MTL file, with the numbers that Blender would give."""

from __future__ import annotations

import numpy as np

from ...bake import pack, pack_normal, single
from ...bundle import Writing
from ...engine import Use
from ...picture import Picture
from ...surface import Surface, as_standard, report_beyond
from ...value import Placement, Value, tidy
from .statements import PBR_NUMBERS


class _Writer:
    def __init__(self, writing: Writing) -> None:
        self.writing, self.lines = writing, list[str]()

    def numbers(self, key: str, *numbers: float) -> None:
        self.lines.append(" ".join([key, *(f"{tidy(each):.7g}" for each in numbers)]))

    def map(self, key: str, picture: Picture, placement: Placement, use: Use, strength: float = 1) -> None:
        if placement.rotation or placement.uv_set or set(placement.wrap) not in ({"repeat"}, {"clamp"}):
            self.writing.note(
                "dropped-feature", f"MTL has no place for the rotation, UV set or wrapping of {key}"
            )
        options = [f"-bm {strength:g}"] * (strength != 1) + ["-clamp on"] * (set(placement.wrap) == {"clamp"})
        if placement.transform:
            options += [
                "-o {:g} {:g} 0".format(*placement.v_up_translation),
                "-s {:g} {:g} 1".format(*placement.scale),
            ]
        self.lines.append(" ".join([key, *options, self.writing.picture(picture, use)]))

    def value(self, key: str, name: str, value: Value) -> None:
        """Programs disagree on whether a constant multiplies its map, so the map holds all."""
        self.numbers(key, *([1] * len(value) if value.taps else value.numbers))
        note = self.writing.note
        if value.taps and len(value) > 1:
            packed = pack(value.channels, True, name, note, 0)
            self.map(f"map_{key}", packed.picture, packed.placement, Use(srgb=True))
        elif value.taps:
            tap = single(
                value, name, note, lambda t: (t.channel, t.srgb, t.scale, t.bias) == (0, False, 1, 0), 0
            )
            self.map(f"map_{key}", tap.picture, tap.placement, Use(frozenset([0])))


def write(surface: Surface, writing: Writing) -> bytes:
    surface, out = as_standard(surface, writing.note), _Writer(writing)
    held = ["albedo", "roughness", "emissive", "emissive_strength", "metallic"]
    out.lines += ["# Written by horsemat", f"newmtl {'_'.join(surface.name.split())}", "illum 2"]
    out.value("Kd", "albedo", surface["albedo"])
    out.value("Ke", "emissive", surface["emissive"] * surface["emissive_strength"])
    out.numbers("Ns", 1000 * (1 - [*surface["roughness"].numbers, 0.5][0]) ** 2)
    out.value("Pr", "roughness", surface["roughness"])
    for key, name in PBR_NUMBERS.items():
        if name in (*surface.values, "metallic"):
            out.value(key, name, surface[name])
            held.append(name)
    constants = {"specular": ("Ks", 0.5, 3), "ior": ("Ni", 1, 1), "transmission": ("Tf", 1, 3)}
    for name, (key, scale, count) in (
        constants | {"anisotropy_rotation": ("anisor", 0.5 / np.pi, 1)}
    ).items():
        if not surface[name].taps and (key == "Ks" or not surface[name].equals(0)):
            out.numbers(key, *(surface[name] * scale).numbers * count)
            held.append(name)
    if surface.blend_mode != "opaque":
        out.value("d", "opacity", surface["opacity"])
        held += ["opacity", "blend_mode"] if surface.blend_mode == "alpha" else ["opacity"]
    if surface["normal"].taps:
        packed = pack_normal(surface["normal"], "normal", writing.note)
        for key in ("norm", "map_Bump"):  # the extension's, and the one that Blender reads
            out.map(key, packed.picture, packed.placement, Use(is_normal=True), packed.factors[0])
        held.append("normal")
    report_beyond(surface, held, "MTL", writing.note)
    return "\n".join([*out.lines, ""]).encode(errors="surrogateescape")
