"""Writing a surface as an MTL file, following Blender's conventions."""

from __future__ import annotations

import numpy as np

from horsemat._base.floats import round_to_float32
from horsemat._formats.bake import pack, pack_normal, pack_scalar
from horsemat._formats.export_context import ExportContext
from horsemat._formats.source_image import SourceImage
from horsemat._formats.surface import Surface, report_unwritten, to_pbr
from horsemat._formats.texture_use import TextureUse
from horsemat._formats.value import Sample, Value
from horsemat._model.binding import Sampling

from .statements import HEADER, PBR_NUMBERS

_CONSTANTS = {
    "specular": ("Ks", 0.5, 3),
    "ior": ("Ni", 1, 1),
    "transmission": ("Tf", 1, 3),
    "anisotropy_rotation": ("anisor", 0.5 / np.pi, 1),
}
"""The parameters that MTL cannot map, each with its keyword, a scale, and how many numbers are written."""


def _is_plain_red(sample: Sample) -> bool:
    return (sample.channel, sample.srgb, sample.scale, sample.bias) == (0, False, 1, 0)


class _Writer:
    def __init__(self, context: ExportContext) -> None:
        self.context = context
        self.lines: list[str] = []

    def numbers(self, key: str, *numbers: float) -> None:
        self.lines.append(" ".join([key, *(f"{round_to_float32(each):.7g}" for each in numbers)]))

    def map(
        self, key: str, image: SourceImage, sampling: Sampling, use: TextureUse, strength: float = 1
    ) -> None:
        transform = sampling.transform
        wraps = set(sampling.wrap)
        if transform.rotation or sampling.uv_set or wraps not in ({"repeat"}, {"clamp"}):
            self.context.note(
                "dropped-feature", f"MTL has no place for the rotation, UV set or wrapping of {key}"
            )
        words = [key]
        if strength != 1:
            words.append(f"-bm {strength:g}")
        if wraps == {"clamp"}:
            words.append("-clamp on")
        if not transform.is_identity:
            words.append("-o {:g} {:g} 0".format(*transform.v_up_translation))
            words.append("-s {:g} {:g} 1".format(*transform.scale))
        self.lines.append(" ".join([*words, self.context.image(image, use)]))

    def value(self, key: str, name: str, value: Value) -> None:
        """Write a constant or a map. Programs disagree on whether the two multiply, so a map holds the whole value."""
        self.numbers(key, *([1] * len(value) if value.samples else value.numbers))
        note = self.context.note
        if value.samples and len(value) > 1:
            packed = pack(value.channels, True, name, note, 0)
            use = self.context.opacity.of_color(TextureUse(srgb=True), packed.sampling)
            self.map(f"map_{key}", packed.image, packed.sampling, use)
        elif value.samples:
            sample = pack_scalar(value, name, note, _is_plain_red, 0)
            use = self.context.opacity.of_number(sample, name == "opacity")
            self.map(f"map_{key}", sample.image, sample.sampling, use)


def write(surface: Surface, context: ExportContext) -> bytes:
    surface = to_pbr(surface, context.note)
    out = _Writer(context)
    written = ["albedo", "roughness", "emissive", "emissive_strength", "metallic"]
    out.lines += [HEADER, f"newmtl {'_'.join(surface.name.split())}", "illum 2"]
    out.value("Kd", "albedo", surface["albedo"])
    out.value("Ke", "emissive", surface["emissive"] * surface["emissive_strength"])
    roughness = 0.5 if surface["roughness"].samples else surface["roughness"].numbers[0]
    out.numbers("Ns", 1000 * (1 - roughness) ** 2)
    out.value("Pr", "roughness", surface["roughness"])
    for key, name in PBR_NUMBERS.items():
        if name in (*surface.values, "metallic"):
            out.value(key, name, surface[name])
            written.append(name)
    for name, (key, scale, count) in _CONSTANTS.items():
        if not surface[name].samples and (key == "Ks" or not surface[name].equals(0)):
            out.numbers(key, *(surface[name] * scale).numbers * count)
            written.append(name)
    if surface.blend_mode != "opaque":
        out.value("d", "opacity", surface["opacity"])
        written += ["opacity", "blend_mode"] if surface.blend_mode == "alpha" else ["opacity"]
    if surface["normal"].samples:
        packed = pack_normal(surface["normal"], "normal", context.note)
        for key in ("norm", "map_Bump"):  # the PBR extension's keyword, and Blender's
            out.map(key, packed.image, packed.sampling, TextureUse(is_normal=True), packed.factors[0])
        written.append("normal")
    report_unwritten(surface, written, "MTL", context.note)
    return "\n".join([*out.lines, ""]).encode(errors="surrogateescape")
