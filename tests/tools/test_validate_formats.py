"""Validation of other formats: each planted mistake is found at its line, and what is sound raises no alarm."""

import base64
import json
import re
import struct
import zipfile
from collections import Counter
from pathlib import Path

import numpy as np
import PIL.Image
import pytest
from pxr import Sdf, UsdUtils

import horsemat as hm
from helpers import archive, bumps, document, mottled, texel, write
from unity_files import mat, texture

GLTF = """{
  "asset": {"version": "2.0"},
  "extensionsUsed": ["KHR_materials_ior", "KHR_texture_transform"],
  "images": [
    {"uri": "wood.png"},
    {"uri": "bumps.png"}
  ],
  "samplers": [{"wrapS": 10497}],
  "textures": [{"source": 0, "sampler": 0}, {"source": 1}],
  "materials": [{
    "name": "Oak",
    "alphaMode": "OPAQUE",
    "normalTexture": {"index": 1},
    "pbrMetallicRoughness": {
      "baseColorFactor": [1, 1, 1, 1],
      "baseColorTexture": {"index": 0,
        "extensions": {"KHR_texture_transform": {"rotation": 0}}},
      "metallicFactor": 0,
      "roughnessFactor": 0.5
    },
    "extensions": {
      "KHR_materials_ior": {"ior": 1.4}
    }
  }]
}
"""

MTLX = """<?xml version="1.0"?>
<materialx version="1.39" colorspace="lin_rec709">
  <!-- <image name="color"> -->
  <nodegraph name="maps">
    <input name="rough" type="float" value="0.25"/>
    <image name="color" type="color3">
      <input name="file" type="filename" value="wood.png" colorspace="srgb_texture"/>
      <input name="uaddressmode" type="string" value="clamp"/>
    </image>
    <output name="out" type="color3" nodename="color"/>
  </nodegraph>
  <image name="texels" type="vector3">
    <input name="file" type="filename" value="bumps.png"/>
  </image>
  <normalmap name="relief" type="vector3">
    <input name="in" type="vector3" nodename="texels"/>
  </normalmap>
  <constant name="coat" type="float">
    <input name="value" type="float" value="0.125"/>
  </constant>
  <standard_surface name="shader" type="surfaceshader">
    <input name="base_color" type="color3" nodegraph="maps" output="out"/>
    <input name="specular_roughness" type="float" value="0.5"/>
    <input name="specular_IOR" type="float" value="1.4"/>
    <input name="coat" type="float" nodename="coat"/>
    <input name="normal" type="vector3" nodename="relief"/>
  </standard_surface>
  <surfacematerial name="Oak" type="material">
    <input name="surfaceshader" type="surfaceshader" nodename="shader"/>
  </surfacematerial>
</materialx>
"""

USDA = """#usda 1.0
(
    doc = '''def Material "Oak" { ('''
)
def Material "Oak" (customData = {string note = "}"})
{
    float inputs:coat = 0.125
    token outputs:surface.connect = </Oak/Surface.outputs:surface>
    def Shader "Color"
    {
        uniform token info:id = "UsdUVTexture"
        asset inputs:file = @wood.png@
        token inputs:wrapS = "clamp"
        float3 outputs:rgb
    }
    def Shader "Relief" {
        uniform token info:id = "UsdUVTexture"  # }
        asset inputs:file = @bumps.png@
        float4 inputs:scale = (2, 2, 2, 1)
        float4 inputs:bias = (-1, -1, -1, 0)
        float3 outputs:rgb
    }
    def Shader "Surface"
    {
        uniform token info:id = "UsdPreviewSurface"
        color3f inputs:diffuseColor.connect = </Oak/Color.outputs:rgb>
        normal3f inputs:normal.connect = </Oak/Relief.outputs:rgb>
        float inputs:clearcoat.connect = </Oak.inputs:coat>
        float inputs:roughness = 0.5
        token outputs:surface
    }
    def Shader "Other"
    {
        uniform token info:id = "ND_standard_surface_surfaceshader"
        float inputs:metalness = 0.75
    }
}
"""

MTL = """# A comment
newmtl Oak
Kd 1 1 1
Ns 250
d 1
illum 2
Pr 0.5
map_Kd -clamp on -s 1 1 wood.png
norm bumps.png
"""

SOUND = {"a.gltf": GLTF, "a.mtlx": MTLX, "a.usda": USDA, "a.mtl": MTL}
COLOR_INPUTS = {
    "a.gltf": "baseColorTexture",
    "a.mtlx": "base_color",
    "a.usda": "diffuseColor",
    "a.mtl": "map_Kd",
}

# The file, what is replaced and by what, the code, and words of the message or the hint.
MISTAKES = [
    ("a.gltf", "metallicFactor", "metalicFactor", "unknown-key", 'did you mean "metallicFactor"'),
    ("a.gltf", '"roughnessFactor"', '"roughness"', "unknown-key", 'did you mean "roughnessFactor"'),
    (
        "a.gltf",
        '"alphaMode": "OPAQUE"',
        '"metallicFactor": 1',
        "unknown-key",
        "belongs in pbrMetallicRoughness",
    ),
    ("a.gltf", '"rotation"', '"rotaton"', "unknown-key", '"rotation"'),
    ("a.gltf", '"KHR_materials_ior": ', '"KHR_material_ior": ', "unknown-key", '"KHR_materials_ior"'),
    ("a.gltf", "0.5", "7", "out-of-range", "roughnessFactor must be from 0 to 1, not 7"),
    ("a.gltf", "0.5", '"0.5"', "wrong-type", "must be a number"),
    ("a.gltf", "0.5", '0.5, "metallicFactor": 1', "duplicate-key", "twice"),
    ("a.gltf", "[1, 1, 1, 1]", "[1, 1, 1, 255]", "out-of-range", "not 255"),
    ("a.gltf", "[1, 1, 1, 1]", "[1, 1, 1]", "wrong-type", "4 numbers"),
    ("a.gltf", "1.4", "0.4", "out-of-range", "at least 1"),
    ("a.gltf", "OPAQUE", "blend", "unknown-value", '"BLEND"'),
    ("a.gltf", "10497", "10496", "unknown-value", "33071"),
    ("a.gltf", '"index": 1', '"index": 2', "out-of-range", "no textures[2]"),
    ("a.gltf", '"index": 1', '"scale": 1', "missing-key", '"index"'),
    ("a.mtlx", "specular_roughness", "specular_roughnes", "unknown-parameter", '"specular_roughness"'),
    ("a.mtlx", '"0.5"', '"5"', "out-of-range", "from 0 to 1, not 5"),
    ("a.mtlx", '"0.5"', '"250" unittype="distance" unit="centimeter"', "out-of-range", "not 2.5"),
    ("a.mtlx", '"0.5"', '"0.5" unittype="distance" unit="metre"', "unknown-value", '"meter"'),
    ("a.mtlx", '"0.125"', '"-2"', "out-of-range", "coat"),
    ("a.mtlx", '"0.5"', '"half"', "wrong-type", "a number"),
    ("a.mtlx", '"0.5"', '"nan"', "out-of-range", "not nan"),
    ("a.mtlx", '"float" value="0.5"', '"color3" value="0.5, 0.5, 0.5"', "wrong-type", "must be a float"),
    ("a.mtlx", '"clamp"', '"clamped"', "unknown-value", '"clamp"'),
    ("a.mtlx", "normalmap", "normalmapp", "unknown-value", '"normalmap"'),
    ("a.mtlx", 'nodename="relief"', 'nodename="releif"', "invalid-source", '"relief"'),
    ("a.mtlx", 'nodename="coat"', 'nodename="relief"', "wrong-type", "gives a vector3"),
    ("a.mtlx", 'nodegraph="maps"', 'nodegraph="map"', "invalid-source", '"maps"'),
    ("a.mtlx", 'output="out"', 'output="outt"', "invalid-source", '"out"'),
    ("a.mtlx", 'nodename="shader"', 'nodename="shade"', "invalid-source", '"shader"'),
    ("a.mtlx", '"specular_IOR"', '"specular_roughness"', "duplicate-key", "earlier"),
    ("a.usda", "inputs:roughness", "inputs:roughnes", "unknown-parameter", '"roughness"'),
    ("a.usda", "= 0.5", "= 5", "out-of-range", "from 0 to 1, not 5"),
    ("a.usda", "0.125", "-2", "out-of-range", "inputs:clearcoat"),
    (
        "a.usda",
        "float inputs:roughness = 0.5",
        "color3f inputs:roughness = (1, 1, 1)",
        "wrong-type",
        "a float",
    ),
    ("a.usda", '"clamp"', '"clamped"', "unknown-value", '"clamp"'),
    ("a.usda", "UsdPreviewSurface", "UsdPreviewSurfce", "unknown-value", '"UsdPreviewSurface"'),
    ("a.usda", "</Oak/Color.", "</Oak/Colour.", "invalid-source", "does not exist"),
    ("a.usda", "Color.outputs:rgb", "Color.outputs:rbg", "invalid-source", "does not have"),
    ("a.usda", "metalness", "metallness", "unknown-parameter", '"metalness"'),
    ("a.usda", "0.75", "75", "out-of-range", "not 75"),
    ("a.mtl", "illum", "ilum", "unknown-key", '"illum"'),
    ("a.mtl", "map_Kd", "map_Kdd", "unknown-key", '"map_Kd"'),
    ("a.mtl", "-clamp", "-clmap", "unknown-key", '"-clamp"'),
    ("a.mtl", "-clamp on", "-clamp yes", "unknown-value", "on, off"),
    ("a.mtl", "-s 1 1", "-s big", "wrong-type", "needs a number"),
    ("a.mtl", "Pr 0.5", "Pr 5", "out-of-range", "from 0 to 1, not 5"),
    ("a.mtl", "illum 2", "illum 11", "out-of-range", "from 0 to 10"),
    ("a.mtl", "250", "shiny", "wrong-type", "a number"),
    *((name, "wood.png", "gone.png", "missing-texture", COLOR_INPUTS[name]) for name in SOUND),
    *((name, "wood.png", "Wood.PNG", "path-case", 'write "wood.png"') for name in SOUND),
]

# What the specifications allow, though horsemat's parameters are narrower or it cannot draw it.
ALLOWED = [
    ("a.gltf", "1.4", "0"),
    ("a.gltf", '"alphaMode": "OPAQUE"', '"alphaMode": "MASK", "alphaCutoff": 1.5'),
    ("a.gltf", '"index": 1', '"index": 1, "texCoord": 3, "scale": -4'),
    ("a.mtlx", '"1.4"', '"9"'),  # past uisoftmax
    ("a.mtlx", '"0.5"', '"250" unittype="distance" unit="millimeter"'),
    ("a.mtlx", "</materialx>", '<output name="top" type="color3" nodename="maps" output="out"/></materialx>'),
    (
        "a.mtlx",
        '"specular_IOR" type="float" value="1.4"',
        '"subsurface_radius" type="color3" value="3, 2, 1"',
    ),
    ("a.mtlx", "constant", "noise2d", 'name="value"', 'name="amplitude"'),
    ("a.usda", "color3f inputs:diffuseColor", "float3 inputs:diffuseColor"),
    ("a.usda", "ND_standard_surface_surfaceshader", "PxrSurface"),
    ("a.mtl", "Ns 250", "Ka spectral sun.rfl\nsharpness 60\nNi 0"),
]


@pytest.fixture(autouse=True)
def images(in_a_fresh_folder):
    write("in/wood.png", mottled(150, 100, 50))
    write("in/bumps.png", bumps())


def line_of(text, words):
    return text[: text.index(words)].count("\n") + 1


def faults(source="in", **options):
    return [each for each in hm.validate(source, **options).diagnostics if each.severity != "info"]


def places(found):
    return [(each.file, each.line, each.code) for each in found]


@pytest.mark.parametrize("name", SOUND)
def test_a_sound_file_gets_no_diagnostic(name):
    write(f"in/{name}", SOUND[name])
    assert hm.validate("in").diagnostics == ()


@pytest.mark.parametrize(("name", "old", "new", "code", "words"), MISTAKES)
def test_a_planted_mistake_is_one_error_at_its_line(name, old, new, code, words):
    path = write(f"in/{name}", SOUND[name].replace(old, new))
    for fast in (False, True):
        (found,) = faults(path, fast=fast)
        assert (found.severity, found.code, found.line) == ("error", code, line_of(SOUND[name], old))
        assert words in f"{found.message} {found.hint}"
        assert found.source_line == path.read_text().split("\n")[found.line - 1]


@pytest.mark.parametrize("case", ALLOWED)
def test_what_horsemat_cannot_draw_is_no_fault(case):
    name, *changes = case
    text = SOUND[name]
    for old, new in zip(changes[::2], changes[1::2], strict=True):
        assert old in text
        text = text.replace(old, new)
    assert faults(write(f"in/{name}", text)) == []


@pytest.mark.parametrize("name", SOUND)
def test_windows_line_ends_keep_the_lines(name):
    mark = "" if name == "a.usda" else "\ufeff"
    text = mark + SOUND[name].replace("wood.png", "gone.png").replace("\n", "\r\n")
    (found,) = faults(write(f"in/{name}", text.encode()))
    assert found.line == line_of(text, "gone.png") and "\r" not in found.source_line


@pytest.mark.parametrize("name", SOUND)
def test_pixel_checks_speak_of_the_formats_input_at_the_line_of_the_path(name):
    write("in/wood.png", bumps(seed=1))
    write("in/bumps.png", np.dstack([bumps()[..., 0], 255 - bumps()[..., 1], bumps()[..., 2]]))
    found = {each.code: each for each in faults(write(f"in/{name}", SOUND[name]))}
    assert {code: each.line for code, each in found.items()} == {
        "normal-map-misplaced": line_of(SOUND[name], "wood.png"),
        "normal-green-flipped": line_of(SOUND[name], "bumps.png"),
    }
    assert f'"{COLOR_INPUTS[name]}"' in found["normal-map-misplaced"].message
    assert "convention" not in found["normal-green-flipped"].hint


@pytest.mark.parametrize(
    ("name", "old", "new", "is_wrong"),
    [
        ("a.mtlx", ' colorspace="srgb_texture"', "", True),
        ("a.usda", 'token inputs:wrapS = "clamp"', 'token inputs:sourceColorSpace = "raw"', True),
        ("a.mtl", "-clamp on", "-colorspace linear", True),
        ("a.mtl", "Pr 0.5", "map_Ps wood.png", False),  # a number, which scales the sheen's colour
    ],
)
def test_a_source_gets_the_colour_space_warning_that_its_conversion_gets(name, old, new, is_wrong):
    assert old in SOUND[name]
    write(f"in/{name}", SOUND[name].replace(old, new))
    expected = [(f"in/{name}", line_of(SOUND[name], "wood.png"), "wrong-color-space")] * is_wrong
    assert places(faults()) == expected
    hm.convert("in", "out")
    assert [each.code for each in faults("out")] == [code for *_, code in expected]


@pytest.mark.parametrize("name", SOUND)
def test_house_rules_hold_for_each_format(name):
    write(f"in/{name}", SOUND[name])
    write("in/horsemat.toml", 'max_texture_size = 32\nname_pattern = "M_.*"')
    naming = {"a.usda": 'def Material "Oak" (', "a.mtl": "Oak"}.get(name, '"Oak"')
    assert {each.code: each.line for each in faults()} == {
        "texture-too-large": line_of(SOUND[name], "bumps.png"),
        "name-not-allowed": line_of(SOUND[name], naming),
    }


@pytest.mark.parametrize("name", SOUND)
def test_fix_leaves_other_formats_alone_and_convert_goes_on(name):
    path = write(f"in/{name}", SOUND[name].replace("wood.png", "Wood.png"))
    before = path.read_bytes()
    report = hm.validate("in", fix=True)
    assert ([each.code for each in report.diagnostics], report.outputs) == (["path-case"], ())
    assert path.read_bytes() == before
    assert hm.convert(path, "out").ok


@pytest.mark.parametrize("name", SOUND)
def test_a_file_in_an_archive_has_lines_and_follows_the_rules(name):
    text = SOUND[name].replace("wood.png", "Wood.png")
    files = {f"oak/{each}": Path("in", each).read_bytes() for each in ("wood.png", "bumps.png")}
    path = archive({f"oak/{name}": text, **files})
    write("horsemat.toml", "max_texture_size = 32")
    assert places(faults(path)) == [
        (f"{path}/oak/{name}", line_of(text, "Wood.png"), "path-case"),
        (f"{path}/oak/{name}", line_of(text, "bumps.png"), "texture-too-large"),
    ]
    write("horsemat.toml", '[[overrides]]\npaths = ["*.zip/oak"]\nignore = ["path-case"]')
    assert faults(path) == []


@pytest.mark.parametrize("name", SOUND)
def test_a_texture_outside_the_sources_is_refused_at_its_line(name):
    write("private/wood.png", b"not an image")
    write(f"in/{name}", SOUND[name].replace("wood.png", "../private/wood.png"))
    assert places(faults()) == [(f"in/{name}", line_of(SOUND[name], "wood.png"), "outside-sources")]


def test_a_map_that_horsemat_has_no_use_for_is_still_checked():
    write("in/a.mtl", MTL + "map_Ka big.png\ndecal gone.png\n")
    write("in/big.png", mottled(90, size=(128, 128)))
    write("in/horsemat.toml", "max_texture_size = 64")
    assert [(each.line, each.code) for each in hm.validate("in").diagnostics] == [
        (10, "texture-too-large"),
        (10, "unchecked-feature"),
        (11, "missing-texture"),
    ]


def test_a_kind_of_image_that_is_not_decoded_is_a_note_and_a_damaged_one_an_error():
    cube = b"\xabKTX 20\xbb\r\n\x1a\n" + struct.pack("<9I", 0, 1, 4, 4, 0, 0, 6, 1, 1) + bytes(128)
    write("in/a.ktx2", cube), write("in/b.jxl", b"\xff\x0a" + bytes(64))
    write("in/c.png", Path("in/wood.png").read_bytes()[:60])
    write("in/a.mtl", "newmtl a\nmap_Kd a.ktx2\nmap_Ke b.jxl\nmap_Pr c.png\nnewmtl b\nbump a.ktx2\n")
    report = hm.validate("in/a.mtl")
    assert places(report.errors) == [("in/a.mtl", 4, "unreadable-image")] and not report.warnings
    assert {2, 3} <= {each.line for each in report.diagnostics if each.code == "unchecked-feature"}


def test_an_unknown_extension_is_a_note_and_an_unlisted_one_a_warning():
    text = GLTF.replace("KHR_materials_ior", "ACME_materials_fur")
    (found,) = hm.validate(write("in/a.gltf", text)).diagnostics
    assert (found.severity, found.code) == ("info", "unchecked-feature")
    (found,) = faults(write("in/a.gltf", GLTF.replace('"KHR_materials_ior", ', "")))
    assert (found.severity, found.code) == ("warning", "missing-key")


def test_a_glb_gives_pointers():
    text = GLTF.replace("0.5", "7").encode()
    text += b" " * (-len(text) % 4)
    head = struct.pack("<4s3I4s", b"glTF", 2, 20 + len(text), len(text), b"JSON")
    (found,) = faults(write("in/a.glb", head + text))
    assert (found.line, found.pointer) == (None, "/materials/0/pbrMetallicRoughness/roughnessFactor")


def test_embedded_images_of_one_name_are_told_apart():
    members = json.loads(GLTF)
    for image in members["images"]:
        data = base64.b64encode(Path("in", image["uri"]).read_bytes()).decode()
        image.update(name="Image", uri=f"data:image/png;base64,{data}")
    assert faults(write("in/a.gltf", members)) == []


@pytest.mark.slow
def test_each_of_thousands_of_mistakes_has_its_line():
    materials = ",\n".join(['{"alphaCutoff": -1}'] * 3000)
    path = write("a.gltf", f'{{"asset": {{"version": "2.0"}}, "materials": [\n{materials}]}}')
    assert [each.line for each in faults(path, fast=True)] == list(range(2, 3002))


def test_a_fault_in_an_included_document_is_reported_there():
    inner = MTLX.replace('"0.5"', '"5"').replace("wood.png", "gone.png").replace("bumps.png", "../bumps.png")
    write("in/parts/b.mtlx", inner)
    outer = '<materialx version="1.39">\n<xi:include href="parts/b.mtlx"/>\n<xi:include href="c.mtlx"/>\n</materialx>'
    assert places(faults(write("in/a.mtlx", outer))) == [
        ("in/a.mtlx", 3, "missing-file"),
        ("in/parts/b.mtlx", line_of(inner, "gone.png"), "missing-texture"),
        ("in/parts/b.mtlx", line_of(inner, '"5"'), "out-of-range"),
    ]


def test_a_loop_in_a_network_is_an_error():
    write("in/a.mtlx", MTLX.replace('nodename="texels"', 'nodename="relief"'))
    looped = "float2 inputs:st.connect = </Oak/Color.outputs:rgb>\ntoken inputs:wrapS"
    write("in/a.usda", USDA.replace("token inputs:wrapS", looped))
    assert [each.code for each in hm.validate("in").errors] == ["invalid-source"] * 2


def test_udim_tiles_are_not_missing():
    write("in/wood.1001.png", mottled(150, 100, 50)), write("in/wood.1002.png", mottled(250, 250, 254))
    (found,) = faults(write("in/a.mtlx", MTLX.replace("wood.png", "wood.<UDIM>.png")))
    assert (found.code, found.line) == ("albedo-implausible", line_of(MTLX, "wood.png"))


def test_a_usd_fault_is_reported_in_the_layer_and_the_variant_that_author_it():
    write("in/base.usda", USDA.replace("= 0.5", "= 5").replace("0.125", "3"))
    shot = """#usda 1.0
        (subLayers = [@base.usda@,
            @gone.usda@])
        over "Oak" (variants = {string look = "wet"}
                    prepend variantSets = "look") {
            float inputs:coat = 1
            variantSet "look" = {
                "dry" {
                    over "Surface" {
                        float inputs:opacity = 1
                    }
                }
                "wet" {
                    over "Surface" {
                        float inputs:opacity.timeSamples = { 1: 9 }
                    }
                }
            }
        }
    """
    assert places(faults(write("in/shot.usda", shot))) == [
        ("in/base.usda", line_of(USDA, "= 0.5"), "out-of-range"),
        ("in/shot.usda", 3, "missing-file"),
        ("in/shot.usda", line_of(shot, "timeSamples"), "out-of-range"),
    ]


def test_a_binary_layer_and_a_package_give_the_propertys_path():
    Sdf.Layer.FindOrOpen(str(write("in/a.usda", USDA.replace("= 0.5", "= 5")).absolute())).Export("in/b.usdc")
    assert UsdUtils.CreateNewUsdzPackage("in/b.usdc", "c.usdz")
    for path in ("in/b.usdc", "c.usdz"):
        (found,) = hm.validate(path).diagnostics
        assert (found.file, found.line, found.pointer) == (path, None, "/Oak/Surface.inputs:roughness")


def test_a_packages_textures_are_sought_inside_it():
    with zipfile.ZipFile("a.usdz", "w") as package:
        package.writestr("a.usda", USDA)
        package.write("in/wood.png", "Wood.png")
    assert sorted(each.code for each in faults("a.usdz")) == ["missing-texture", "path-case"]


def test_a_texture_sets_faults_are_reported_at_the_image():
    write("set/Oak_Color.png", mottled(150, 100, 50))
    write("set/Oak_NormalGL.png", mottled(128, size=(16, 16)))
    write("set/Oak_NormalDX.png", bumps())
    write("set/Oak_Roughness.png", Path("in/wood.png").read_bytes()[:60])
    assert [(each.file, each.code) for each in hm.validate("set").diagnostics] == [
        ("set/Oak_NormalDX.png", "unused-file"),
        ("set/Oak_NormalGL.png", "not-a-normal-map"),
        ("set/Oak_Roughness.png", "unreadable-image"),
    ]


def test_a_mixed_folder_has_every_file_checked_and_only_true_spares():
    write("in/ok.material.json", document())
    write("in/cut.mtlx", '<materialx version="1.39"><standard_surface name="s" ')
    write("in/a.gltf", GLTF.replace("OPAQUE", "opaque").replace("wood.png", "WOOD.png"))
    write("in/spare.png", texel(7))
    assert Counter(
        (each.file, each.code) for each in hm.validate("in").diagnostics if each.code != "unchecked-feature"
    ) == {
        ("in/cut.mtlx", "invalid-source"): 1,
        ("in/a.gltf", "unknown-value"): 1,
        ("in/a.gltf", "path-case"): 1,
        ("in/spare.png", "unused-texture"): 1,
    }


def test_the_corpus_has_no_errors_but_for_the_files_that_it_lists_as_absent(shared):
    listed = (shared / "corpus/SOURCES.md").read_text("utf-8").partition("that are absent")[2]
    incomplete = {shared / "corpus" / each for each in re.findall(r"(?m)^\| (\S[^|]*/[^|]*) \|", listed)}
    errors = hm.validate(shared / "corpus", encoding="cp1252").errors
    errors = [each for each in errors if "simple_hair" not in each.file]  # PBR has no hair
    assert {each.code for each in errors} == {"missing-texture", "path-case"}
    assert {Path(each.file) for each in errors} <= incomplete


def test_an_alpha_that_is_baked_into_a_parameter_is_not_called_unused():
    image = texture("m.png", mottled(200, 20, 20, 150))
    mat("urp", "_METALLICSPECGLOSSMAP", _MetallicGlossMap=image)
    assert "unused-alpha" not in str(hm.validate("in"))


def test_an_embedded_image_is_named_by_its_type_and_its_hints_agree():
    PIL.Image.new("RGB", (30, 14), "brown").save("a.jpg")
    data = base64.b64encode(Path("a.jpg").read_bytes()).decode()
    write("in/a.gltf", GLTF.replace("wood.png", f"data:image/jpeg;base64,{data}"))
    write("in/horsemat.toml", "max_texture_size = 20\npower_of_two = true")
    (found,) = (each for each in faults() if each.code == "not-power-of-two")
    assert '"image_0.jpg" is 30 x 14' in found.message and found.hint == "resize it to 16 x 8"
