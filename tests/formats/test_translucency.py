"""Diffuse transmission and dispersion, in and out of glTF and MaterialX."""

import json

import MaterialX
import pytest

import horsemat as hm
from helpers import codes, gltf, middle, texel, write

EXTENSIONS = {
    "KHR_materials_diffuse_transmission": {
        "diffuseTransmissionFactor": 0.25,
        "diffuseTransmissionColorFactor": [1, 0.5, 0.75],
    },
    "KHR_materials_dispersion": {"dispersion": 2.5},
    "KHR_materials_transmission": {"transmissionFactor": 0.5},
}


def mtlx(nodes):
    return hm.load(write("in/a.mtlx", f'<materialx version="1.39">{nodes}</materialx>'))


def node(category, name="m", kind="surfaceshader", **inputs):
    """Each input is a type and a value, or a type and a node's name after "<"."""
    ports = []
    for key, text in inputs.items():
        port_type, value = text.split(" ", 1)
        source = f'nodename="{value[1:]}"' if value.startswith("<") else f'value="{value}"'
        ports.append(f'<input name="{key}" type="{port_type}" {source}/>')
    return f'<{category} name="{name}" type="{kind}">{"".join(ports)}</{category}>'


def test_gltf_factors_are_read_and_written():
    material = hm.load(gltf({"name": "m", "extensions": EXTENSIONS}))
    assert (material["diffuse_transmission"], material["dispersion"]) == (0.25, 2.5)
    assert not hm.convert(material, "out", to="gltf").warnings
    (path,) = (each for each in hm.convert(material, "again", to="gltf").outputs if each.suffix == ".gltf")
    assert json.loads(path.read_text())["materials"][0]["extensions"] == EXTENSIONS


def test_gltf_has_the_weight_in_alpha_and_the_colour_in_srgb():
    write("in/map.png", texel(255, 188, 0, 102))
    maps = {"diffuseTransmissionTexture": {"index": 0}, "diffuseTransmissionColorTexture": {"index": 0}}
    extensions = {
        "KHR_materials_diffuse_transmission": {"diffuseTransmissionFactor": 0.5, **maps},
        "KHR_materials_specular": {"specularFactor": 0},
    }
    source = gltf({"pbrMetallicRoughness": {"metallicFactor": 0}, "extensions": extensions}, "map.png")
    shown = middle(hm.load(source), lights=[hm.DirectionalLight((0, 0, 1), intensity=3.1416)], hdr=True)
    assert shown[:3] == pytest.approx((0.2, 0.1, 0), abs=0.002)


@pytest.mark.parametrize(
    ("model", "inputs", "expected"),
    [
        ("standard_surface", {"transmission": 1, "transmission_dispersion": 40}, 0.5),
        ("standard_surface", {"transmission": 1}, 0),
        (
            "open_pbr_surface",
            {
                "transmission_weight": 1,
                "transmission_dispersion_scale": 0.5,
                "transmission_dispersion_abbe_number": 40,
            },
            0.25,
        ),
    ],
)
def test_dispersion_is_20_over_the_abbe_number(model, inputs, expected):
    material = mtlx(node(model, **{name: f"float {value}" for name, value in inputs.items()}))
    assert material["dispersion"] == pytest.approx(expected)


GREEN = "color3 0, 1, 0"
STANDARD = node(
    "standard_surface",
    base="float 1",
    base_color="color3 1, 0, 0",
    subsurface="float 0.4",
    subsurface_color=GREEN,
    thin_walled="boolean true",
)
OPEN_PBR = node(
    "open_pbr_surface",
    base_color="color3 1, 0, 0",
    subsurface_weight="float 0.8",
    subsurface_color=GREEN,
    subsurface_scatter_anisotropy="float 0.5",
    geometry_thin_walled="boolean true",
)
LOBES = (
    node("oren_nayar_diffuse_bsdf", "d", "BSDF", color="color3 1, 0, 0")
    + node("translucent_bsdf", "t", "BSDF", color=GREEN)
    + node("mix", "both", "BSDF", fg="BSDF <t", bg="BSDF <d", mix="float 0.4")
    + node("surface", bsdf="BSDF <both")
)


@pytest.mark.parametrize(
    ("nodes", "reflected", "transmitted"),
    [(STANDARD, (0.6, 0, 0), 0.4), (OPEN_PBR, (0.2, 0.2, 0), 0.6), (LOBES, (0.6, 0, 0), 0.4)],
    ids=["standard_surface", "open_pbr_surface", "translucent_bsdf"],
)
def test_a_thin_wall_reflects_and_transmits_its_shares(nodes, reflected, transmitted):
    material = mtlx(nodes)
    weight = material["diffuse_transmission"]
    assert (weight, material["subsurface"]) == pytest.approx((transmitted, 0))
    assert material["diffuse_transmission_color"][:3] == pytest.approx((0, 1, 0))
    assert [(1 - weight) * each for each in material["albedo"][:3]] == pytest.approx(reflected)


PRISM = {"transmission": 1, "dispersion": 2.5}
IS_OLD = pytest.mark.skipif(MaterialX.getVersionIntegers() < (1, 39, 5), reason="gltf_pbr has no dispersion")


@pytest.mark.parametrize(
    ("values", "shading_model"),
    [
        ({"diffuse_transmission": 0.5}, "auto"),
        (PRISM, "open_pbr"),
        pytest.param(PRISM, "gltf_pbr", marks=IS_OLD),
    ],
)
def test_materialx_gives_them_back(values, shading_model):
    report = hm.convert(hm.Material(name="m", **values), "out", to="materialx", shading_model=shading_model)
    back = hm.load(report.outputs[0])
    assert {name: back[name] for name in values} == pytest.approx(values)


@pytest.mark.parametrize(("to", "more"), [("usd", {}), ("mtl", {}), ("materialx", {"subsurface": 1})])
def test_a_format_with_no_room_says_so(to, more):
    report = hm.convert(hm.Material(name="m", diffuse_transmission=0.5, **more), "out", to=to)
    assert "dropped-feature" in codes(report)
    assert "diffuse_transmission" in str(report)
