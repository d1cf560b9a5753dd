"""Reading the parameters of an OmniPBR shader. Its MDL source is never opened."""

from __future__ import annotations

from pathlib import PurePosixPath
from typing import Any

from horsemat._formats.import_context import ImportContext
from horsemat._formats.shading_models.inputs import Inputs, Unsupported
from horsemat._formats.shading_models.omni_pbr import OMNI_PBR_DEFAULTS
from horsemat._formats.value import Value
from horsemat._model.binding import Sampling, UVTransform

from .attributes import constant, find_producer, numbers, setting
from .images import asset_path, image_color_space, open_image

_OMNI_PBR = ("OmniPBR", "OmniPBR_Opacity", "OmniPBR_ClearCoat", "OmniPBR_ClearCoat_Opacity")
_COLORS = ("diffuse_texture", "emissive_color_texture")


def mdl_model(shader: Any) -> str:
    """Return the name of a shader's MDL material. All variants of OmniPBR give "OmniPBR"."""
    asset = shader.GetSourceAsset("mdl")
    name = shader.GetSourceAssetSubIdentifier("mdl") or (asset and PurePosixPath(asset.path).stem) or "custom"
    name = str(name).partition("(")[0]
    return "OmniPBR" if name in _OMNI_PBR else name


def _sampling(shader: Any, texture: str) -> Sampling:
    prefix = next((each for each in ("detail_", "clearcoat_") if texture.startswith(each)), "")
    scale = numbers(setting(shader, f"{prefix}texture_scale", 1)).resized(2).numbers
    shift = numbers(setting(shader, f"{prefix}texture_translate", 0)).resized(2).numbers
    return Sampling(int(setting(shader, "uv_space_index", 0) != 0), UVTransform.from_v_up(scale, 0, shift))


def _is_given(port: Any) -> bool:
    """Tell whether an input has a value, other than an empty path or one that `_sampling` reads."""
    attribute, upstream = find_producer(port)
    if not attribute or port.GetBaseName().endswith(("texture_scale", "texture_translate", "uv_space_index")):
        return False
    return bool(upstream or attribute.GetTypeName() != "asset" or asset_path(attribute))


def omni_pbr_inputs(shader: Any, context: ImportContext) -> Inputs:
    def evaluate(name: str) -> Value:
        attribute, upstream = find_producer(shader.GetInput(name))
        if upstream:
            raise Unsupported("an MDL function")
        if attribute.GetTypeName() != "asset":
            is_color = str(attribute.GetTypeName()).startswith("color")
            return constant(attribute, context.note, is_color=is_color)
        if not (image := open_image(asset_path(attribute), context)):
            return Value(0, 0, 0, 1)
        role = "color" if name in _COLORS else "normal" if "normalmap" in name else "data"
        space = image_color_space(attribute, image, "auto", role, context.note)
        return space.texel(image, _sampling(shader, name))

    given = [port.GetBaseName() for port in shader.GetInputs() if _is_given(port)]
    return Inputs(given, evaluate, lambda name: OMNI_PBR_DEFAULTS.get(name, Value(0)), context.note)
