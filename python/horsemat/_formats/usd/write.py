"""Writing a surface as a .usda file with one UsdPreviewSurface, and a mesh that shows it."""

from __future__ import annotations

import math
from typing import Any

from horsemat._base.extras import require_extra
from horsemat._formats.bake import pack, pack_normal, pack_scalar
from horsemat._formats.baked_mesh import baked_geometry
from horsemat._formats.export_context import ExportContext
from horsemat._formats.filenames import identifier
from horsemat._formats.notes import Note
from horsemat._formats.shading_models.usd_preview import PREVIEW_INPUTS
from horsemat._formats.source_image import SourceImage
from horsemat._formats.surface import Surface, report_unwritten, to_pbr
from horsemat._formats.texture_use import TextureUse
from horsemat._formats.value import Value
from horsemat._model.binding import Sampling

from .lock import USD_LOCK
from .write_mesh import add_mesh


class _Builder:
    def __init__(self, name: str, context: ExportContext) -> None:
        self.context = context
        self.shade = require_extra("pxr.UsdShade")
        self.types = require_extra("pxr.Sdf").ValueTypeNames
        self.stage = require_extra("pxr.Usd").Stage.CreateInMemory()
        geometry = require_extra("pxr.UsdGeom")
        geometry.SetStageUpAxis(self.stage, "Y")
        geometry.SetStageMetersPerUnit(self.stage, 1)
        self.material = self.shade.Material.Define(self.stage, f"/{name}")
        self.stage.SetDefaultPrim(self.material.GetPrim())

    def shader(self, name: str, kind: str, **inputs: tuple[str, Any]) -> Any:
        """Add a shader. Each input is a type's name, with a value or an output to connect to."""
        shader = self.shade.Shader.Define(self.stage, self.material.GetPath().AppendChild(name))
        shader.CreateIdAttr(kind)
        for key, (type_name, value) in inputs.items():
            port = shader.CreateInput(key.rstrip("_"), getattr(self.types, type_name))
            if isinstance(value, self.shade.Output):
                port.ConnectToSource(value)
            else:
                port.Set(value)
        return shader

    def _uv(self, name: str, sampling: Sampling) -> Any:
        primvar = ("st", "st1")[sampling.uv_set]
        shader = self.shader(primvar, "UsdPrimvarReader_float2", varname=("String", primvar))
        if not sampling.transform.is_identity:
            shader = self.shader(
                f"{name}_placement",
                "UsdTransform2d",
                in_=("Float2", shader.CreateOutput("result", self.types.Float2)),
                scale=("Float2", sampling.transform.scale),
                rotation=("Float", math.degrees(sampling.transform.rotation)),
                translation=("Float2", sampling.transform.v_up_translation),
            )
        return shader.CreateOutput("result", self.types.Float2)

    def _texture(
        self,
        name: str,
        image: SourceImage,
        sampling: Sampling,
        use: TextureUse,
        scale: list[float],
        bias: list[float],
    ) -> Any:
        texture = self.shader(
            name,
            "UsdUVTexture",
            file=("Asset", f"./{self.context.image(image, use)}"),
            sourceColorSpace=("Token", "sRGB" if self.context.is_srgb(image, use) else "raw"),
            st=("Float2", self._uv(name, sampling)),
            wrapS=("Token", sampling.wrap[0]),
            wrapT=("Token", sampling.wrap[1]),
            scale=("Float4", tuple(scale)),
            bias=("Float4", tuple(bias)),
        )
        if sampling.filter != "linear":
            self.context.note("dropped-feature", f"UsdUVTexture has no place for the filter of {name}")
        channels = "".join("rgba"[index] for index in sorted(use.channels))
        return texture.CreateOutput(channels, self.types.Float3 if channels == "rgb" else self.types.Float)

    def value(self, name: str, value: Value) -> tuple[str, Any]:
        """Convert a value to an input for `shader`, adding the texture that it needs."""
        kind = "Normal3f" if name == "normal" else "Color3f" if len(value) > 1 else "Float"
        note = self.context.note
        if not value.samples:
            return kind, tuple(value.numbers) if len(value) > 1 else value.numbers[0]
        if kind == "Float":
            sample = pack_scalar(value, name, note, lambda _: True, math.inf)
            use = self.context.opacity.of_number(sample, name == "opacity")
            return kind, self._texture(
                name, sample.image, sample.sampling, use, [sample.scale] * 4, [sample.bias] * 4
            )
        if kind == "Normal3f":  # usdchecker allows no other scale and bias
            packed, use = pack_normal(value, name, note, has_factor=False), TextureUse(is_normal=True)
            return kind, self._texture(
                name, packed.image, packed.sampling, use, [2, 2, 2, 1], [-1, -1, -1, 0]
            )
        packed = pack(value.channels, True, name, note, math.inf)
        use = self.context.opacity.of_color(TextureUse(srgb=True), packed.sampling)
        return kind, self._texture(name, packed.image, packed.sampling, use, [*packed.factors, 1], [0] * 4)


def _add_glass(surface: Surface, values: dict[str, Value], note: Note) -> list[str]:
    """Write transmission as opacity, which keeps reflections in the default mode. Return the parameters written."""
    if "transmission" not in surface.values or surface.blend_mode != "opaque":
        return []
    values["opacity"] = 1 - surface["transmission"] * (1 - surface["metallic"])
    values["ior"] = surface["ior"]
    if not surface["albedo"].equals(1):
        note("approximated", "UsdPreviewSurface does not tint the light that goes through it")
    return ["transmission", "thickness"]


def _check_coat_normal(surface: Surface, note: Note) -> list[str]:
    """Report a smooth coat over a normal map, since USD has one normal for both.

    Return ["clearcoat_normal"] if the base's normal also represents the coat's.
    """
    if surface["clearcoat_normal"] == surface["normal"]:
        return ["clearcoat_normal"]
    if "clearcoat" in surface.values and "clearcoat_normal" not in surface.values:
        note("approximated", "UsdPreviewSurface's clearcoat follows the normal map")
    return []


def _input_values(surface: Surface, note: Note) -> tuple[dict[str, Value], list[str]]:
    """Return the values of UsdPreviewSurface's inputs, and the parameters and states that they represent."""
    wanted = {"albedo", "roughness", *surface.values}  # USD has other defaults for these two
    if "clearcoat" in surface.values:
        wanted.add("clearcoat_roughness")
    if surface.blend_mode == "opaque":
        wanted.discard("opacity")
    written = [name for name in PREVIEW_INPUTS if name in wanted]
    values = {PREVIEW_INPUTS[name]: surface[name] for name in written}
    if "emissive" in written:
        values["emissiveColor"] *= surface["emissive_strength"]
    written.append("emissive_strength")
    if surface.blend_mode in ("alpha", "mask"):
        written.append("blend_mode")
    if surface.blend_mode == "mask" and not surface["alpha_cutoff"].samples:
        values["opacityThreshold"] = surface["alpha_cutoff"].clamped(1e-6)
        written.append("alpha_cutoff")
    if surface["height"].samples:
        values["displacement"] = (surface["height"] - 1) * surface["height_scale"]
        written += ["height", "height_scale"]
    written += _add_glass(surface, values, note) + _check_coat_normal(surface, note)
    return values, written


def _write(surface: Surface, context: ExportContext) -> bytes:
    baked_on = baked_geometry(surface, context.note)
    surface = to_pbr(surface, context.note)
    builder = _Builder(identifier(surface.name), context)
    values, written = _input_values(surface, context.note)
    inputs = {name: builder.value(name, value) for name, value in values.items()}
    if (
        surface.blend_mode == "alpha"
    ):  # otherwise transparent parts would keep their highlights, as glass does
        inputs["opacityMode"] = "Token", "presence"
    shader = builder.shader("surface", "UsdPreviewSurface", **inputs)
    for terminal in ["surface", "displacement"] if "displacement" in values else ["surface"]:
        output = shader.CreateOutput(terminal, builder.types.Token)
        builder.material.CreateOutput(terminal, builder.types.Token).ConnectToSource(output)
    report_unwritten(surface, written, "UsdPreviewSurface", context.note)
    add_mesh(builder.stage, builder.material, baked_on)
    return str(builder.stage.GetRootLayer().ExportToString()).encode()


def write(surface: Surface, context: ExportContext) -> bytes:
    with USD_LOCK:
        return _write(surface, context)
