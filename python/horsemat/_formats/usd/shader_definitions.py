"""The inputs and outputs of the shaders in the UsdPreviewSurface specification."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

from horsemat._formats.checker import ANY, NOT_NEGATIVE, UNIT, Range


class Input(NamedTuple):
    type: str
    limits: Range = ANY
    choices: tuple[object, ...] = ()


class Definition(NamedTuple):
    inputs: Mapping[str, Input]
    outputs: Mapping[str, str]
    """The type of each output, by name."""


_UNIT_RANGE_INPUTS = (
    "metallic",
    "roughness",
    "clearcoat",
    "clearcoatRoughness",
    "opacity",
    "opacityThreshold",
    "occlusion",
)
_WRAP = Input("token", choices=("black", "clamp", "repeat", "mirror", "useMetadata"))
_PRIMVAR_TYPES = {
    **{each: each for each in ("float", "float2", "float3", "float4", "int", "string")},
    "normal": "normal3f",
    "point": "point3f",
    "vector": "vector3f",
    "matrix": "matrix4d",
}

DEFINITIONS = {
    "UsdPreviewSurface": Definition(
        {
            **dict.fromkeys(_UNIT_RANGE_INPUTS, Input("float", UNIT)),
            "diffuseColor": Input("color3f", UNIT),
            "emissiveColor": Input("color3f", NOT_NEGATIVE),
            "specularColor": Input("color3f", UNIT),
            "useSpecularWorkflow": Input("int", choices=(0, 1)),
            "opacityMode": Input("token", choices=("transparent", "presence")),
            "ior": Input("float", NOT_NEGATIVE),
            "normal": Input("normal3f", Range(-1, 1)),
            "displacement": Input("float"),
        },
        {"surface": "token", "displacement": "token"},
    ),
    "UsdUVTexture": Definition(
        {
            **dict.fromkeys(("fallback", "scale", "bias"), Input("float4")),
            "file": Input("asset"),
            "st": Input("float2"),
            "wrapS": _WRAP,
            "wrapT": _WRAP,
            "sourceColorSpace": Input("token", choices=("raw", "sRGB", "auto")),
        },
        {**dict.fromkeys("rgba", "float"), "rgb": "float3", "rgba": "float4"},
    ),
    "UsdTransform2d": Definition(
        {**dict.fromkeys(("in", "scale", "translation"), Input("float2")), "rotation": Input("float")},
        {"result": "float2"},
    ),
    **{
        f"UsdPrimvarReader_{name}": Definition(
            {"varname": Input("string"), "fallback": Input(kind)}, {"result": kind}
        )
        for name, kind in _PRIMVAR_TYPES.items()
    },
}
