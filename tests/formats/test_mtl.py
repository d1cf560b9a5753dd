"""What MTL materials become."""

import numpy as np
import PIL.Image
import pytest

import horsemat as hm
from helpers import bumps, codes, imported, middle, mottled, mtl, not_on_windows, stored, texel, write

pytestmark = pytest.mark.usefixtures("wood")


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


@not_on_windows("two names cannot differ only in case")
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
    write("in/secret.txt", "password")
    report = hm.convert(write("in/a.mtl", "newmtl m\nmap_Kd secret.txt"), "out")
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


def test_an_mtl_map_may_be_read_by_its_luminance():
    write("in/r.png", np.full((4, 4, 3), (0, 255, 0), np.uint8))
    material, _ = imported(write("in/a.mtl", "newmtl a\nmap_Pr -imfchan l r.png"))
    assert middle(material, view="roughness", hdr=True)[0] == pytest.approx(0.7152, abs=0.003)


def test_each_udim_tile_of_any_map_is_a_material():
    (
        write("in/c.1001.png", texel(200, 40, 40)),
        write("in/r.1001.png", texel(51)),
        write("in/r.1002.png", texel(102)),
    )
    library = hm.Library(write("in/a.mtl", "newmtl m\nKd 0 1 0\nmap_Kd c.<UDIM>.png\nmap_Pr r.<UDIM>.png"))
    assert library.report.ok and list(library) == ["m.1001", "m.1002"]
    assert (library["m.1002"]["albedo"], library["m.1002"]["roughness"].pixels[0, 0, 0]) == ((0, 1, 0), 102)
