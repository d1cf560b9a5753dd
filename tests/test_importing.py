"""What each format's materials become."""

import base64
import io
import json
import math
import re
import struct
import zipfile
from pathlib import Path

import numpy as np
import PIL.Image
import pytest

import horsemat as hm
from helpers import bumps, flat, gltf, imported, middle, mottled, texel, write


def codes(report):
    return sorted(each.code for each in report.diagnostics)


def mtl(text, **options):
    return imported(write("in/a.mtl", text if "newmtl" in text else f"newmtl m\n{text}"), **options)


def stored(texture):
    return np.asarray(hm.Image.open(texture.source))[0, 0].tolist()


@pytest.fixture(autouse=True)
def wood(in_a_fresh_folder):
    return write("in/wood.png", mottled(150, 100, 50))


# ---- glTF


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


# ---- MTL


@pytest.mark.parametrize(
    ("text", "expected", "code"),
    [
        ("d 1\nTr 0", {"opacity": 1}, None),
        ("Tr 0.9\nd 0.5", {"opacity": 0.5}, None),
        ("Tr 0.25", {"opacity": 0.75}, None),
        ("Tr 1", {"opacity": 1}, "suspect-value"),
        ("Ks 0.5\nNs 250", {"metallic": 0, "roughness": (2 / 252) ** 0.25}, "approximated"),
        ("# Blender 4.1 MTL File\nnewmtl m\nKs 0.5 0.5 0.5\nNs 250", {"roughness": 0.5, "specular": 1}, None),
        ("Ns 250\nPr 0.7\nPm 1", {"roughness": 0.7, "metallic": 1}, None),
        ("\tKD 0,5 .25 1e-1 # brown", {"albedo": (0.5, 0.25, 0.1)}, None),
        ("Kd 255 0 0", {"albedo": (1, 0, 0)}, "suspect-value"),
        ("illum 4\nTf 0.4 0.4 0.4\nNi 1", {"opacity": 0.4, "ior": 1.5}, "guessed"),
        ("# Blender MTL File\nnewmtl m\nKa 0.5 0.5 0.5\nillum 3", {"metallic": 0.5}, "guessed"),
        ("Ns nan\nKa", {"roughness": 0.5}, "suspect-value"),
        ("sharpness 60", {}, "dropped-feature"),
    ],
)
def test_mtl_numbers(text, expected, code):
    material, report = mtl(text)
    for name, value in expected.items():
        assert material[name] == pytest.approx(value)
    assert set(codes(report)) == {code} - {None}
    assert material.states.get("blend_mode") == ("alpha" if material["opacity"] < 1 else None)


@pytest.mark.parametrize(("key", "name"), [("Kd", "albedo"), ("Pr", "roughness"), ("Pm", "metallic")])
def test_a_zero_beside_its_map_counts_as_one(key, name):
    material, report = mtl(f"{key} 0\nmap_{key} wood.png")
    assert material[name].factor is None and codes(report) == ["guessed"]


@pytest.mark.parametrize(
    "line", ["-o 0.1 0.2 -s 2 3 -clamp on my wood.png", '"my wood.png" -clamp on -s 2 3 1 -o 0.1 0.2 0']
)
def test_mtl_map_options(line, wood):
    wood.rename("in/my wood.png")
    albedo = mtl(f"map_Kd {line}")[0]["albedo"]
    assert (albedo.source.name, albedo.wrap) == ("my wood.png", "clamp")
    assert (albedo.transform["scale"], albedo.transform["offset"]) == ([2, 3], pytest.approx([0.1, -2.2]))


def test_a_file_whose_name_starts_with_a_number_is_not_an_options_value(wood):
    wood.rename("in/2 wood.png")
    assert mtl("map_Kd -bm 1 2 wood.png")[0]["albedo"].source.name == "2 wood.png"


@pytest.mark.parametrize(("texels", "name"), [(bumps(), "normal"), (mottled(128, 128, 128), "height")])
def test_a_bump_maps_kind_is_told_from_its_texels(texels, name):
    write("in/b.png", texels)
    material, report = mtl("map_Bump b.png")
    assert isinstance(material[name], hm.Texture) and f"a {name} map" in report.diagnostics[0].message


@pytest.mark.parametrize(
    ("written", "code"),
    [("tex\\w.png", []), ("tex/W.PNG", ["path-guessed"]), ("C:\\me\\w.png", ["path-guessed"])],
)
def test_paths_as_people_write_them(written, code, wood):
    write("in/tex/w.png", wood.read_bytes())
    material, report = mtl(f"map_Kd {written}")
    assert material["albedo"].source.name == "w.png" and codes(report) == code


def test_two_files_that_differ_in_case_are_not_guessed_between(wood):
    write("in/WOOD.png", wood.read_bytes())
    assert codes(hm.convert(write("in/a.mtl", "newmtl m\nmap_Kd Wood.png"), "out")) == ["missing-texture"]


def test_mtl_to_phong():
    material, _ = mtl("Ka 0.2 0.2 0.2\nKs 0.3 0.3 0.3\nNs 64\nmap_Kd wood.png", shader="Phong")
    assert (material.shader, material["shininess"], material["specular"], material["ambient"]) == (
        "Phong",
        64,
        0.3,
        0.2,
    )


@pytest.mark.parametrize("suffix", ["tif", "gif", "webp"])
def test_other_image_formats_become_png(suffix):
    PIL.Image.new("RGB", (4, 4), (200, 100, 0)).save(f"in/a.{suffix}", lossless=True)
    albedo = mtl(f"map_Kd a.{suffix}")[0]["albedo"]
    assert albedo.source.suffix == ".png" and stored(albedo)[:3] == [200, 100, 0]


def test_a_file_that_is_no_image_is_never_copied():
    write("secret.txt", "password")
    report = hm.convert(write("in/a.mtl", "newmtl m\nmap_Kd ../secret.txt"), "out")
    assert codes(report) == ["unreadable-image"] and [each.name for each in report.outputs] == [
        "m.material.json"
    ]


def test_a_picture_that_is_cut_short_is_reported_and_not_copied(wood):
    write(wood, wood.read_bytes()[:-20])
    report = hm.convert(write("in/a.mtl", "newmtl m\nmap_Kd wood.png"), "out")
    assert codes(report) == ["unreadable-image"] and len(report.outputs) == 1


def test_each_udim_tile_becomes_a_material():
    for tile in (1001, 1012):
        write(f"in/c.{tile}.png", texel(tile % 256, 0, 0))
    report = hm.convert(write("in/a.mtl", "newmtl m\nmap_Kd c.<UDIM>.png"), "out")
    assert report.ok and {key: stored(each["albedo"])[0] for key, each in hm.Library("out").items()} == {
        "a/m.1001": 1001 % 256,
        "a/m.1012": 1012 % 256,
    }


# ---- MaterialX


def materialx(nodes, inputs, model="standard_surface", root='colorspace="lin_rec709"'):
    text = f"""<?xml version="1.0"?><materialx version="1.38" {root}>{nodes}
        <{model} name="s" type="surfaceshader">{inputs}</{model}>
        <surfacematerial name="m" type="material"><input name="surfaceshader" type="surfaceshader" nodename="s"/>
        </surfacematerial></materialx>"""
    return imported(write("in/a.mtlx", text))


def test_the_nearest_colour_space_and_file_prefix_apply(wood):
    write("in/near/w.png", wood.read_bytes())
    graph = """<nodegraph name="g" colorspace="srgb_texture" fileprefix="near/">
        <tiledimage name="i" type="color3"><input name="file" type="filename" value="w.png"/>
          <input name="uvtiling" type="vector2" value="2, 3"/></tiledimage>
        <multiply name="x" type="color3"><input name="in1" type="color3" nodename="i"/>
          <input name="in2" type="float" value="0.5"/></multiply>
        <output name="o" type="color3" nodename="x"/></nodegraph>"""
    inputs = '<input name="base_color" type="color3" nodegraph="g" output="o"/>'
    material, report = materialx(graph, inputs, root='colorspace="lin_rec709" fileprefix="far/"')
    albedo = material["albedo"]
    assert (albedo.srgb, albedo.factor[0], albedo.transform["scale"], report.diagnostics) == (
        None,
        0.5,
        [2, 3],
        (),
    )


def test_channels_normal_maps_and_formulas():
    write("in/orm.png", texel(51, 102, 204))
    nodes = """<image name="i" type="vector3"><input name="file" type="filename" value="orm.png"/></image>
        <separate3 name="c" type="multioutput"><input name="in" type="vector3" nodename="i"/></separate3>
        <power name="p" type="float"><input name="in1" type="float" nodename="c" output="outz"/>
          <input name="in2" type="float" value="2"/></power>
        <normalmap name="n" type="vector3"><input name="in" type="vector3" nodename="i"/>
          <input name="scale" type="float" value="0.5"/></normalmap>
        <noise3d name="z" type="color3"/>"""
    inputs = """<input name="specular_roughness" type="float" nodename="c" output="outy"/>
        <input name="metalness" type="float" nodename="p"/><input name="normal" type="vector3" nodename="n"/>
        <input name="base_color" type="color3" nodename="z"/>"""
    material, report = materialx(nodes, inputs)
    assert (material["roughness"].channel, material["normal"].factor) == ("g", 0.5)
    assert stored(material["metallic"]) == [round(0.8**2 * 255)]
    assert codes(report) == ["dropped-feature"] and "noise3d" in report.diagnostics[0].message


@pytest.mark.parametrize(
    ("model", "color", "metal"),
    [
        ("standard_surface", "base_color", "metalness"),
        ("open_pbr_surface", "base_color", "base_metalness"),
        ("gltf_pbr", "base_color", "metallic"),
        ("UsdPreviewSurface", "diffuseColor", "metallic"),
    ],
)
def test_each_shading_model(model, color, metal):
    inputs = f"""<input name="{color}" type="color3" value="0.5, 1, 0" colorspace="srgb_texture"/>
        <input name="{metal}" type="float" value="0.25"/>"""
    material, report = materialx("", inputs, model)
    assert material["albedo"] == pytest.approx((0.214, 1, 0), abs=1e-3)
    assert material["metallic"] == 0.25 and not report.diagnostics


def test_a_bare_shader_is_a_material_and_units_count():
    text = """<materialx version="1.39">
        <tiledimage name="i" type="float"><input name="file" type="filename" value="wood.png"/>
        <input name="realworldimagesize" type="vector2" value="50, 50" unit="centimeter" unittype="distance"/>
        </tiledimage><triplanarprojection name="t" type="color3"><input name="filex" type="filename" value="wood.png"/>
        </triplanarprojection>
        <gltf_pbr name="s" type="surfaceshader"><input name="roughness" type="float" nodename="i"/>
        <input name="base_color" type="color3" nodename="t"/></gltf_pbr></materialx>"""
    material, report = imported(write("in/a.mtlx", text))
    assert material["roughness"].transform["scale"] == [2, 2] and codes(report) == ["dropped-feature"]


def test_a_loop_in_a_graph_is_reported():
    nodes = '<dot name="a" type="float"><input name="in" type="float" nodename="a"/></dot>'
    assert "loop" in str(materialx(nodes, '<input name="metalness" type="float" nodename="a"/>')[1])


def test_a_document_that_includes_itself_is_refused():
    text = '<materialx version="1.39"><xi:include href="a.mtlx"/></materialx>'
    assert not hm.convert(write("a.mtlx", text), "out").ok


# ---- USD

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


# ---- Texture sets


def sets(*names, **options):
    for seed, name in enumerate(names):
        is_normal = re.search(r"(?i)nor|nrm|_n\.", name)
        texels = bumps(16, seed) if is_normal else mottled(120 + seed, 120, 120, seed=seed)
        if name.endswith(".exr"):
            hm.Image(texels / np.float32(255)).save(f"set/{name}")
        else:
            write(f"set/{name}", texels)
    report = hm.convert("set", "out", **options)
    assert report.ok, report
    found = {
        key: {name: value for name, value in each.parameters.items() if isinstance(value, hm.Texture)}
        for key, each in hm.Library("out").items()
    }
    return found, sorted(Path(each.file).name for each in report.diagnostics if each.code == "unused-file")


def stems(maps):
    return {name: each.source.stem for name, each in maps.items()}


def test_a_name_that_is_a_role_is_still_a_name():
    found, unused = sets("Metal_Color.png", "Metal_Roughness.png", "Metal_Normal.png", "Metal.png")
    assert {key: set(maps) for key, maps in found.items()} == {"Metal": {"albedo", "roughness", "normal"}}
    assert unused == ["Metal.png"]


def test_variants_gloss_and_unused_files():
    found, unused = sets(*(f"B_{each}_3K.jpg" for each in ("COL_VAR1", "COL_VAR2", "GLOSS", "NRM", "REFL")))
    assert [maps["albedo"].source.stem for maps in found.values()] == ["B_COL_VAR1_3K", "B_COL_VAR2_3K"]
    assert all(maps["roughness"].invert for maps in found.values()) and unused == ["B_REFL_3K.jpg"]


def test_a_preview_is_ignored_and_the_gl_normal_used():
    found, unused = sets(
        "Rock01.png", *(f"Rock01_1K-JPG_{each}.jpg" for each in ("Color", "NormalDX", "NormalGL"))
    )
    assert stems(found["Rock01"])["normal"].endswith("GL") and unused == [
        "Rock01.png",
        "Rock01_1K-JPG_NormalDX.jpg",
    ]


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        (
            "w_arm_1k w_diff_1k w_diff_2k",
            {"w": {"albedo": None, "ao": None, "roughness": "g", "metallic": "b"}},
        ),
        ("BrickWallBaseColor BrickWallNormal", {"BrickWall": {"albedo": None, "normal": None}}),
        (
            "raw_oak_BaseColor_sRGB raw_oak_specular_roughness_Raw",
            {"raw_oak": {"albedo": None, "roughness": None}},
        ),
        (
            "r_2K_Albedo r_2K_Normal_LOD0 r_2K_NormalBump r_Sheen_Color",
            {"r": {"albedo": None, "normal": None}},
        ),
        ("f_col_1_1k f_col2_1k f_ao_1k", {name: {"albedo": None, "ao": None} for name in ("f_1", "f_2")}),
        ("W_256_Color W_512_Color", {"W_256": {"albedo": None}, "W_512": {"albedo": None}}),
        ("Caf\xe9_Color Cafe\u0301_AO", {"Caf\xe9": {"albedo": None, "ao": None}}),
        ("albedo roughness", {"set": {"albedo": None, "roughness": None}}),
        ("T_Pot_D T_Pot_N", {"T_Pot": {"albedo": None, "normal": None}}),
        ("x_Base_Color.1001 x_Base_Color.1002", {"x.1001": {"albedo": None}, "x.1002": {"albedo": None}}),
        (
            "c_AlbedoTransparency c_Mask",
            {"c": {"albedo": None, "metallic": None, "ao": "g", "roughness": "a"}},
        ),
    ],
)
def test_naming_habits(names, expected):
    found, _ = sets(*(f"{name}.png" for name in names.split()))
    assert {
        key: {name: each.channel for name, each in maps.items()} for key, maps in found.items()
    } == expected


def test_an_unlabelled_normal_maps_convention_is_told_from_its_slopes():
    flipped = bumps()
    flipped[..., 1] = 255 - flipped[..., 1]
    assert hm.load(write("set/a_normal.png", flipped).parent)["normal"].convention == "directx"


def test_patterns_come_from_the_call_and_from_the_house_rules():
    write("set/horsemat.toml", '[patterns]\n"*_farbe" = "albedo"')
    found, _ = sets("holz_farbe_2k.png", "mr-holz.png", patterns={"mr-*": "metallic,-,gloss"})
    assert set(found["holz"]) == {"albedo", "metallic", "roughness"} and found["holz"]["roughness"].invert
    with pytest.raises(hm.UsageError, match="did you mean 'albedo'"):
        hm.convert("set", "out", patterns={"*_x": "albeda"})


GROUPS = {
    "Metal049A": "Metal049A: albedo metallic roughness normal height",
    "Ground054": "Ground054: albedo roughness normal ao height",
    "Metal046B": "Metal046B: albedo metallic roughness",
    "wooden_barrel": "wooden_barrel: metallic roughness normal ao height",
    "WaterBottle": "WaterBottle: albedo metallic roughness normal ao emissive",
    "T_Lightswitch": "T_LightswitchWires: albedo metallic roughness normal",
    "T_FlowerPot": "T_FlowerPot01: albedo roughness normal; T_FlowerPot02: albedo roughness normal height",
    "Core": "Core: albedo metallic roughness normal ao; HoloTable: normal; HoloTable_Surface: normal; "
    "Lamp: normal emissive; PC: normal; Terminal: albedo metallic roughness normal ao emissive",
    "qheqG": "qheqG: albedo roughness normal opacity height",
    "Bricks01": "Bricks01: albedo roughness normal",
    "GroundClay": "GroundClay002: albedo roughness normal",
    "diamond": "diamond-metal-siding: metallic roughness normal ao height",
    "rustediron": "rustediron2: albedo metallic normal",
}


def test_the_corpus_groups_of_names(shared, monkeypatch, tmp_path):
    for index, block in enumerate(
        (shared / "corpus/texture-sets/file-names.txt").read_text().split("\n## ")[1:]
    ):
        names = block.strip().splitlines()[1:]
        monkeypatch.chdir(write(tmp_path / f"{index}/names", block).parent)
        found, unused = sets(*names)
        expected = next((each for start, each in GROUPS.items() if names[0].startswith(start)), None)
        if expected:
            assert "; ".join(f"{key}: {' '.join(maps)}" for key, maps in found.items()) == expected
        else:
            assert set(found) == {
                re.sub(r"_(diff.*|normal.*|nor_gl.*|arm.*|rough_.*|Base.*|Normal.*|Occl.*)", "", n)
                for n in names
            }
            assert not unused


# ---- Archives


def archive(files):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as packed:
        for name, contents in files.items():
            packed.writestr(name, contents)
    return write("Wood01_1K-PNG.zip", data.getvalue())


def test_a_download_is_read_as_its_folder_is(wood):
    names = ("Wood01_1K-PNG_Color.png", "Wood01.png", "__MACOSX/._x_Color.png", "../evil_Color.png")
    path = archive({**dict.fromkeys(names, wood.read_bytes()), "Wood01_1K-PNG.mtlx": "<materialx/>"})
    material, report = imported(path)
    assert (
        material["albedo"].source.read_bytes() == wood.read_bytes()
        and codes(report).count("unused-file") == 3
    )
    assert "Wood01_1K-PNG.zip/Wood01.png" in [each.file for each in report.diagnostics]
    assert np.array_equal(flat(hm.load(path)), flat(material))


def test_an_archive_sees_no_file_outside_itself(wood):
    assert codes(hm.convert(archive({"a.mtl": f"newmtl m\nmap_Kd {wood.absolute()}"}), "out")) == [
        "missing-texture"
    ]


def test_an_archive_that_claims_too_much_is_refused_unpacked():
    data = bytearray(archive({"a.png": b""}).read_bytes())
    struct.pack_into("<I", data, data.index(b"PK\1\2") + 24, 3 << 30)
    assert codes(hm.convert(write("a.zip", bytes(data)), "out")) == ["limit-exceeded"]


# ---- The corpus


def test_the_whole_corpus_converts_validates_and_renders(shared):
    folders = [shared / "corpus" / name for name in ("gltf", "mtl", "materialx", "usd", "texture-sets")]
    report = hm.convert(folders, "out")
    assert {each.code for each in report.errors} == {"missing-texture"}
    listed = (shared / "corpus/SOURCES.md").read_text()
    assert all(Path(each.file).name in listed or "look" in each.file for each in report.errors)
    assert {each.code for each in hm.validate("out", fast=True).errors} == {"missing-texture"}
    library = hm.Library("out", missing_texture="magenta")
    assert len(library) > 450 and json.loads(library[next(iter(library))].path.read_text())
    assert all(np.asarray(hm.render(library[key], size=16))[..., 3].any() for key in list(library)[::25])


def test_standard_surface_turns_its_anisotropy_the_other_way_from_gltf():
    """In MaterialX's own graphs, one gives rotate3d 360 times its turns, and the other minus its degrees."""
    inputs = "".join(
        f'<input name="specular_{name}" type="float" value="0.125"/>' for name in ("anisotropy", "rotation")
    )
    assert materialx("", inputs)[0]["anisotropy_rotation"] == pytest.approx(-np.pi / 4)


def test_a_pair_that_materialx_converts_to_a_colour_has_no_blue():
    node = '<convert name="c" type="color3"><input name="in" type="vector2" value="0.25, 0.5"/></convert>'
    inputs = (
        '<input name="base" type="float" value="1"/><input name="base_color" type="color3" nodename="c"/>'
    )
    assert materialx(node, inputs)[0]["albedo"][:3] == (0.25, 0.5, 0)


def test_an_mtl_map_may_be_read_by_its_luminance():
    write("in/r.png", np.full((4, 4, 3), (0, 255, 0), np.uint8))
    material, _ = imported(write("in/a.mtl", "newmtl a\nmap_Pr -imfchan l r.png"))
    assert middle(material, view="roughness", hdr=True)[0] == pytest.approx(0.7152, abs=0.003)
