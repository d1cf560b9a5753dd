"""How images are grouped into materials, and what those become."""

import re
import sys
from pathlib import Path

import numpy as np
import pytest

import horsemat as hm
from helpers import bumps, flat, middle, mottled, texel, to_linear, to_srgb, write

pytestmark = pytest.mark.usefixtures("wood")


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
            {"c": {"albedo": None, "metallic": "r", "ao": "g", "roughness": "a"}},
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


COAT = """<materialx version="1.39"><image name="i" type="color3">
  <input name="file" type="filename" value="Brick_1K-JPG_Color.png"/></image>
  <standard_surface name="brick" type="surfaceshader"><input name="base_color" type="color3" nodename="i"/>
  <input name="coat" type="float" value="1"/></standard_surface></materialx>"""


def test_one_of_the_documents_that_come_with_a_set_is_read(monkeypatch):
    write("in/Brick_1K-JPG_Color.png", mottled(150, 60, 50))
    write("in/Brick_1K-JPG.mtlx", COAT)
    write("in/Brick_1K-JPG.usda", '#usda 1.0\ndef Material "brick" {}')
    library = hm.Library("in")
    assert [each["clearcoat"] for each in library.values()] == [1]
    assert "is read in its place" in str(library.report)
    for module in "MaterialX", "pxr":
        monkeypatch.setitem(sys.modules, module, None)
    report = hm.convert("in", "out")
    assert [each.code for each in report.warnings] == ["missing-extra"] * 2
    assert list(hm.Library("out")) == ["Brick"]


def test_roughness_wins_over_gloss():
    found, unused = sets("R_2K_BaseColor.jpg", "R_2K_Gloss.jpg", "R_2K_Roughness.jpg")
    assert stems(found["R"])["roughness"] == "R_2K_Roughness" and unused == ["R_2K_Gloss.jpg"]


def test_fabs_packed_maps():
    color = mottled(40, 160, 40, 255)
    color[..., 3] = np.repeat([255, 0], 8)
    write("set/T_ab_2K_B-O.png", color)
    found, unused = sets("T_ab_2K_N.png", "T_ab_2K_ORT.png")
    assert list(found) == ["T_ab"] and not unused
    assert set(found["T_ab"]) - {"opacity"} == {"albedo", "normal", "ao", "roughness"}
    assert found["T_ab"]["roughness"].channel == "g"
    assert flat(hm.load("set"), background="transparent")[16, [8, 24], 3].tolist() == [255, 0]


def test_material_makers_packed_map_and_depth():
    write("set/r_metal_smoothness.png", mottled(200, 0, 0, 60))
    maps = sets("r_albedo.png", "r_depth.png")[0]["r"]
    assert (maps["roughness"].channel, maps["roughness"].invert, maps["height"].invert) == ("a", True, True)
    assert maps["metallic"].source == maps["roughness"].source


def test_an_alpha_of_zero_all_over_is_no_opacity():
    write("set/w_diffuse.tga", texel(200, 40, 40, 0))
    assert middle(hm.load("set"), background="transparent")[3] == 255


@pytest.mark.parametrize(
    ("space", "linear"),
    [
        ("Utility - sRGB - Texture", to_linear([0.6, 0.4, 0.2])),
        ("Utility - Linear - sRGB", [0.6, 0.4, 0.2]),
        ("Raw", [0.6, 0.4, 0.2]),
        # These first rows of the matrices to Rec. 709 are those of MaterialX's colour library.
        ("ACES - ACEScg", [np.dot([1.70505, -0.62179, -0.08326], [0.6, 0.4, 0.2])]),
        ("Display P3", [np.dot([1.22494, -0.22494], to_linear([0.6, 0.4]))]),
        ("Adobe RGB (1998)", [np.dot([1.39836, -0.39836], np.power([0.6, 0.4], 563 / 256))]),
    ],
)
def test_a_colour_space_in_a_name_is_converted(space, linear):
    write(f"set/w_BaseColor_{space}.png", texel(153, 102, 51))
    seen = middle(hm.load("set"), view="albedo")[: len(linear)]
    assert seen == pytest.approx(255 * to_srgb(linear), abs=1.5)


def test_an_unknown_colour_space_is_reported():
    write("set/w_BaseColor_ACEScct.png", texel(153, 102, 51))
    assert "ACEScct" in hm.convert("set", "out").warnings[0].message


@pytest.mark.parametrize("command", [hm.convert, hm.thumbnails, lambda source, _: hm.validate(source)])
def test_every_image_left_over_is_listed(command):
    for name in ("w_normal.png", "w_preview.png"):
        write(f"set/{name}", bumps(16))
    write("set/w_albedo.jxl", b"\xff\x0a")
    left = [Path(each.file).name for each in command("set", "out").diagnostics if each.code == "unused-file"]
    assert left == ["w_albedo.jxl", "w_preview.png"]


def test_a_damaged_map_is_reported_at_its_own_file():
    write("set/brick_ao.png", mottled(200))
    write("set/brick_rough.png", write("whole.png", mottled(100)).read_bytes()[:60])
    assert [each.file for each in hm.convert("set", "out").errors] == ["set/brick_rough.png"]
