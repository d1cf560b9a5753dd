"""What glTF materials become."""

import base64
import math

import pytest

import horsemat as hm
from helpers import (
    codes,
    gltf,
    imported,
    middle,
    texel,
    write,
)

pytestmark = pytest.mark.usefixtures("wood")


def test_gltf_defaults_and_layers():
    layers = {
        "KHR_materials_ior": {"ior": 1.33},
        "KHR_materials_clearcoat": {
            "clearcoatFactor": 0.5,
            "clearcoatRoughnessTexture": {"index": 0},
            "clearcoatRoughnessFactor": 0.2,
        },
        "KHR_materials_sheen": {"sheenColorFactor": [1, 0, 0], "sheenRoughnessFactor": 0.3},
        "KHR_materials_emissive_strength": {"emissiveStrength": 5},
        "VENDOR_sparkle": {},
    }
    given = {
        "extensions": layers,
        "alphaMode": "MASK",
        "alphaCutoff": 0.2,
        "doubleSided": True,
        "extras": {"id": 7},
    }
    material, report = imported(gltf(given, "wood.png"))
    expected = {
        "metallic": 1,
        "roughness": 1,
        "albedo": (1, 1, 1),
        "ior": 1.33,
        "sheen_color": (1, 0, 0),
        "alpha_cutoff": 0.2,
    }
    assert {name: material[name] for name in expected} == expected
    assert (material["clearcoat_roughness"].channel, material["clearcoat_roughness"].factor) == ("g", 0.2)
    assert material.states == {"blend_mode": "mask", "cull_mode": "none"} and material.metadata == {
        "extras": {"id": 7}
    }
    assert codes(report) == ["dropped-feature"] and "VENDOR_sparkle" in report.diagnostics[0].message


def test_specular_glossiness_becomes_metal():
    write("in/sg.png", texel(255, 255, 255, 204))
    given = {"diffuseFactor": [0, 0, 0, 1], "specularGlossinessTexture": {"index": 0}}
    material, _ = imported(gltf({"extensions": {"KHR_materials_pbrSpecularGlossiness": given}}, "sg.png"))
    seen = [middle(material, view=view, hdr=True)[0] for view in ("metallic", "roughness", "albedo")]
    assert seen == pytest.approx([1, 0.2, 1], abs=0.003)


def test_a_transform_and_a_sampler_are_kept():
    moved = {"offset": [0.5, 0.5], "rotation": math.pi / 2, "scale": [2, 1], "texCoord": 1}
    info = {"index": 0, "extensions": {"KHR_texture_transform": moved}}
    sampler = {"wrapS": 33648, "wrapT": 33071, "magFilter": 9728}
    albedo = imported(gltf({"pbrMetallicRoughness": {"baseColorTexture": info}}, "wood.png", sampler))[0][
        "albedo"
    ]
    assert (albedo.wrap, albedo.filter, albedo.uv_set) == (("mirror", "clamp"), "nearest", 1)
    assert albedo.transform == {"offset": [0.5, 0.5], "rotation": 90, "scale": [2, 1]}


@pytest.mark.parametrize("uri", ["a%20b%C3%A9.png", "a bé.png", "tex\\a bé.png", "100%2525.png", "data"])
def test_an_image_is_found_and_copied_byte_for_byte(uri, wood):
    data = wood.read_bytes()
    for name in ("a bé.png", "tex/a bé.png", "100%25.png"):
        write(f"in/{name}", data)
    uri = f"data:image/png;base64,{base64.b64encode(data).decode()}" if uri == "data" else uri
    material, report = imported(gltf({"emissiveTexture": {"index": 0}, "emissiveFactor": [1, 1, 1]}, uri))
    assert material["emissive"].source.read_bytes() == data and not report.diagnostics


@pytest.mark.parametrize(
    ("given", "pointer"),
    [
        ({"emissiveFactor": [1, 1]}, "/materials/0/emissiveFactor"),
        ({"normalTexture": {"index": 4}}, "/materials/0/normalTexture/index"),
        ({"alphaMode": "blend"}, "/materials/0/alphaMode"),
        (
            {"pbrMetallicRoughness": {"metallicFactor": "1"}},
            "/materials/0/pbrMetallicRoughness/metallicFactor",
        ),
    ],
)
def test_a_gltf_mistake_has_its_place_and_spares_the_other_materials(given, pointer):
    report = hm.convert(gltf([given, {}], "wood.png"), "out")
    (error,) = report.diagnostics
    assert (
        (error.code, error.pointer) == ("invalid-source", pointer) and error.line and len(report.outputs) == 1
    )
