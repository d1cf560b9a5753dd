"""From a surface to a .usda file with one UsdPreviewSurface."""

from __future__ import annotations

import math
from typing import Any

from ...bake import pack, pack_normal, single
from ...bundle import Writing
from ...engine import Use
from ...extras import require
from ...names import identifier
from ...picture import Picture
from ...surface import Surface, as_standard, report_beyond
from ...value import Placement, Value
from ..networks import PREVIEW_INPUTS
from .lock import USD_LOCK


class _Builder:
    def __init__(self, name: str, writing: Writing) -> None:
        self.writing, self.shade, self.types = (
            writing,
            require("pxr.UsdShade"),
            require("pxr.Sdf").ValueTypeNames,
        )
        self.stage, geometry = require("pxr.Usd").Stage.CreateInMemory(), require("pxr.UsdGeom")
        geometry.SetStageUpAxis(self.stage, "Y")
        geometry.SetStageMetersPerUnit(self.stage, 1)
        self.material = self.shade.Material.Define(self.stage, f"/{name}")
        self.stage.SetDefaultPrim(self.material.GetPrim())

    def shader(self, name: str, kind: str, **inputs: tuple[str, Any]) -> Any:
        """Each input is a type's name, and a value or an output."""
        shader = self.shade.Shader.Define(self.stage, self.material.GetPath().AppendChild(name))
        shader.CreateIdAttr(kind)
        for key, (type_name, value) in inputs.items():
            port = shader.CreateInput(key.rstrip("_"), getattr(self.types, type_name))
            (port.ConnectToSource if isinstance(value, self.shade.Output) else port.Set)(value)
        return shader

    def _uv(self, name: str, placement: Placement) -> Any:
        primvar = ("st", "st1")[placement.uv_set]
        shader = self.shader(primvar, "UsdPrimvarReader_float2", varname=("String", primvar))
        if placement.transform:
            shader = self.shader(
                f"{name}_placement",
                "UsdTransform2d",
                in_=("Float2", shader.CreateOutput("result", self.types.Float2)),
                scale=("Float2", placement.scale),
                rotation=("Float", math.degrees(placement.rotation)),
                translation=("Float2", placement.v_up_translation),
            )
        return shader.CreateOutput("result", self.types.Float2)

    def _texture(
        self,
        name: str,
        picture: Picture,
        placement: Placement,
        use: Use,
        scale: list[float],
        bias: list[float],
    ) -> Any:
        texture = self.shader(
            name,
            "UsdUVTexture",
            file=("Asset", f"./{self.writing.picture(picture, use)}"),
            sourceColorSpace=("Token", "sRGB" if self.writing.is_srgb(picture, use) else "raw"),
            st=("Float2", self._uv(name, placement)),
            wrapS=("Token", placement.wrap[0]),
            wrapT=("Token", placement.wrap[1]),
            scale=("Float4", tuple(scale)),
            bias=("Float4", tuple(bias)),
        )
        if placement.filter != "linear":
            self.writing.note("dropped-feature", f"UsdUVTexture has no place for the filter of {name}")
        channels = "".join("rgba"[index] for index in sorted(use.channels))
        return texture.CreateOutput(channels, self.types.Float3 if channels == "rgb" else self.types.Float)

    def value(self, name: str, value: Value) -> tuple[str, Any]:
        kind, note = (
            "Normal3f" if name == "normal" else "Color3f" if len(value) > 1 else "Float",
            self.writing.note,
        )
        if not value.taps:
            return kind, tuple(value.numbers) if len(value) > 1 else value.numbers[0]
        if kind == "Float":
            tap = single(value, name, note, lambda _: True, math.inf)
            use = Use(frozenset([tap.channel]), tap.srgb)
            return kind, self._texture(name, tap.picture, tap.placement, use, [tap.scale] * 4, [tap.bias] * 4)
        if kind == "Normal3f":  # USD's checks allow no other scale and bias
            packed, use = pack_normal(value, name, note, has_factor=False), Use(is_normal=True)
            return kind, self._texture(
                name, packed.picture, packed.placement, use, [2, 2, 2, 1], [-1, -1, -1, 0]
            )
        packed = pack(value.channels, True, name, note, math.inf)
        return kind, self._texture(
            name, packed.picture, packed.placement, Use(srgb=True), [*packed.factors, 1], [0] * 4
        )


def _write(surface: Surface, writing: Writing) -> bytes:
    surface, builder = as_standard(surface, writing.note), _Builder(identifier(surface.name), writing)
    wanted = {
        "albedo",
        "roughness",
        *surface.values,
        *["clearcoat_roughness"] * ("clearcoat" in surface.values),
    }
    held = [
        name
        for name in PREVIEW_INPUTS
        if name in wanted and (name != "opacity" or surface.blend_mode != "opaque")
    ]
    values = {PREVIEW_INPUTS[name]: surface[name] for name in held}
    if "emissive" in held:
        values["emissiveColor"] *= surface["emissive_strength"]
    if surface.blend_mode == "mask" and not surface["alpha_cutoff"].taps:
        values["opacityThreshold"] = surface["alpha_cutoff"].clamped(1e-6)
        held += ["alpha_cutoff"]
    if surface["height"].taps:
        values["displacement"] = (surface["height"] - 1) * surface["height_scale"]
        held += ["height", "height_scale"]
    inputs = {name: builder.value(name, value) for name, value in values.items()}
    if surface.blend_mode == "alpha":  # or the clear parts would keep their highlights, as glass does
        inputs["opacityMode"] = "Token", "presence"
    shader = builder.shader("surface", "UsdPreviewSurface", **inputs)
    for terminal in ("surface", "displacement")[: 1 + ("displacement" in values)]:
        builder.material.CreateOutput(terminal, builder.types.Token).ConnectToSource(
            shader.CreateOutput(terminal, builder.types.Token)
        )
    held += ["emissive_strength"] + ["blend_mode"] * (surface.blend_mode in ("alpha", "mask"))
    report_beyond(surface, held, "UsdPreviewSurface", writing.note)
    return str(builder.stage.GetRootLayer().ExportToString()).encode()


def write(surface: Surface, writing: Writing) -> bytes:
    with USD_LOCK:
        return _write(surface, writing)
