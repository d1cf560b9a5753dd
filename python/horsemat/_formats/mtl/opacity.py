"""An MTL material's transparency, which programs write in several ways."""

from __future__ import annotations

import numpy as np

from horsemat._formats.guesses import alpha_is_coverage, blend_mode_of, coverage_channel
from horsemat._formats.surface import Surface
from horsemat._formats.value import Value

from .statements import MapStatement, MtlMaterial


def _read_dissolve(material: MtlMaterial, surface: Surface) -> float | None:
    """Read the constant opacity from d, Tr or Tf."""
    places = {key: each.place for key, each in material.statements.items()}
    dissolve = material.number("d")
    transparency = material.number("Tr")
    filter_ = material.value("Tf", 3)
    if dissolve is None and transparency == 1:
        material.context.note(
            "suspect-value", "Tr 1 would hide it, and is taken to mean opaque", **places["tr"]
        )
    elif dissolve is None and transparency is not None:
        dissolve = 1 - transparency
    if filter_ is not None and (mean := sum(filter_.numbers) / 3) > 0:
        if material.is_blender and surface.kind == "PBR":
            surface["transmission"] = mean
        elif dissolve is None and transparency is None and mean < 1:
            material.context.note(
                "guessed", f"Tf {filter_} is its opacity, as Maya writes it", **places["tf"]
            )
            dissolve = mean
        elif np.ptp(filter_.numbers):
            material.context.note("dropped-feature", f"the tint Tf {filter_} is left out", **places["tf"])
    return dissolve


def _map_opacity(material: MtlMaterial, map_: MapStatement, color: MapStatement | None) -> Value:
    """Read map_d. If it names the same image as map_Kd, it means that image's alpha."""
    if "imfchan" in map_.options:
        return map_.number()
    if not color or color.image is not map_.image:
        return map_.texel()[coverage_channel(map_.image)]
    has_coverage = map_.image.is_missing or alpha_is_coverage(map_.image, material.context.note)
    return map_.texel()[3] if has_coverage else Value(1)


def read_opacity(material: MtlMaterial, surface: Surface, color: MapStatement | None) -> None:
    """Set the opacity and the blend mode. `color` is the map_Kd, whose alpha is used if there is no map_d."""
    note = material.context.note
    dissolve = _read_dissolve(material, surface)
    surface["opacity"] = 1 if dissolve is None else dissolve
    if map_ := material.map("map_d"):
        surface["opacity"] = _map_opacity(material, map_, color) * (dissolve or 1)
    elif (
        color and alpha_is_coverage(color.image, note) and (mode := blend_mode_of(color.image, 3)) != "opaque"
    ):
        if surface["opacity"].equals(1):
            surface.states["blend_mode"] = mode
        surface["opacity"] *= Value.texel(color.image, False, color.sampling)[3]
        note("guessed", f'the alpha of "{color.image.name}" is its opacity, since it has no map_d')
    surface.blend_if_transparent()
