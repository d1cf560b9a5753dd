"""What USD materials become."""

import numpy as np
import pytest

import horsemat as hm
from helpers import codes, flat, imported, mottled, write

pytestmark = pytest.mark.usefixtures("wood")

USDA = """#usda 1.0
def Material "m" {
    float inputs:gloss = 0.75
    token outputs:surface.connect = </m/s.outputs:surface>
    def Shader "s" {
        uniform token info:id = "UsdPreviewSurface"
        color3f inputs:diffuseColor.connect = </m/t.outputs:rgb>
        float inputs:roughness.connect = </m.inputs:gloss>
        token outputs:surface
    }
    def Shader "t" {
        uniform token info:id = "UsdUVTexture"
        asset inputs:file = @wood.png@
        float2 inputs:st.connect = </m/x.outputs:result>
        token inputs:wrapS = "mirror"
        float3 outputs:rgb
    }
    def Shader "x" {
        uniform token info:id = "UsdTransform2d"
        float inputs:rotation = 90
        float2 outputs:result
    }
}
"""


@pytest.mark.parametrize("suffix", ["usda", "usdc", "usdz"])
def test_usd_in_each_form(suffix, wood):
    from pxr import Sdf, UsdUtils

    path = write("in/a.usda", USDA)
    if suffix == "usdc":
        Sdf.Layer.FindOrOpen(str(path.absolute())).Export("in/a.usdc")
    if suffix == "usdz":
        UsdUtils.CreateNewUsdzPackage(str(path.absolute()), "a.usdz")
    material, report = imported("a.usdz" if suffix == "usdz" else path.with_suffix(f".{suffix}"))
    assert material["roughness"] == 0.75 and material["albedo"].wrap == ("mirror", "repeat")
    assert material["albedo"].source.read_bytes() == wood.read_bytes() and not report.diagnostics
    # Turning the UVs counter-clockwise turns the picture clockwise. U is then below 0, and mirrored.
    seen = flat(material, view="albedo", size=16)[..., :3].astype(int)
    assert np.abs(seen - np.rot90(mottled(150, 100, 50)[:, ::-1], -1)).max() <= 1


def test_usd_instances_come_in_the_order_of_their_places():
    for name in "123":
        write(
            f"in/{name}.usda",
            USDA.replace("0.75", f"0.{name}")
            .replace('def Material "m"', 'def "r" {\ndef Material "m"')
            .replace("</m", "</r/m")
            + "}",
        )
    uses = "".join(
        f'def "p{name}" (\ninstanceable = true\nreferences = @{name}.usda@</r>\n) {{}}\n' for name in "123"
    )
    library = hm.Library(write("in/all.usda", f"#usda 1.0\n{uses}"))
    assert [each["roughness"] for each in library.values()] == [0.1, 0.2, 0.3]


@pytest.mark.parametrize(
    "change", [('uniform token info:id = "UsdUVTexture"', ""), ("</m/t.outputs", "</m/gone.outputs")]
)
def test_what_a_usd_network_loses_is_reported(change):
    assert codes(imported(write("in/a.usda", USDA.replace(*change)))[1]) == ["dropped-feature"]


def test_materialx_nodes_in_usd():
    text = """#usda 1.0
    def Material "m" {
        token outputs:mtlx:surface.connect = </m/s.outputs:out>
        def Shader "s" {
            uniform token info:id = "ND_standard_surface_surfaceshader"
            color3f inputs:base_color.connect = </m/t.outputs:out>
            float inputs:metalness = 0.5
            bool inputs:thin_walled = 0
            token outputs:out
        }
        def Shader "t" {
            uniform token info:id = "ND_image_color3"
            asset inputs:file = @wood.png@ (colorSpace = "srgb_texture")
            color3f outputs:out
        }
    }"""
    material, report = imported(write("in/a.usda", text))
    assert (material["metallic"], material["albedo"].source.name, report.diagnostics) == (0.5, "wood.png", ())
