"""Materials, instances and libraries as Python objects."""

import json
import math
import pickle
from pathlib import Path

import numpy as np
import pytest

import horsemat as hm
from helpers import document, middle, pixels, texel, to_linear, write


def test_parameters_left_out_have_the_shaders_defaults():
    material = hm.Material("PBR", metallic=1)
    assert [material[name] for name in ("metallic", "roughness", "albedo")] == [1, 0.5, (0.8, 0.8, 0.8)]


def test_a_hex_colour_is_srgb():
    assert hm.Material(albedo="#ff8000")["albedo"] == pytest.approx(to_linear([1, 128 / 255, 0]), abs=1e-6)


def test_an_instance_holds_only_its_overrides():
    gold = hm.Material("PBR", metallic=1, roughness=0.3)
    rough = gold.instance(roughness=0.8)
    rough["roughness"] = np.float32(0.75)
    gold["metallic"] = 0.5
    assert (gold["roughness"], rough["roughness"], rough["metallic"]) == (0.3, 0.75, 0.5)
    assert rough.instance(ao=0)["roughness"] == 0.75
    del rough["roughness"], gold["metallic"]
    assert (rough["roughness"], rough["metallic"]) == (0.3, 0)


@pytest.mark.parametrize("as_instance", [False, True])
@pytest.mark.parametrize(
    ("name", "value", "said"),
    [
        ("roughnes", 1, 'did you mean "roughness"'),
        ("roughness", 2, "from 0 to 1"),
        ("roughness", (1, 2), "a number"),
        ("roughness", math.nan, "cannot hold"),
        ("roughness", object(), "cannot hold"),
        ("albedo", "gone.png", "cannot find the texture"),
        ("ao", hm.Texture(texel(0), channel="x"), '"channel" cannot be "x"'),
    ],
)
def test_a_wrong_value_is_refused_and_changes_nothing(name, value, said, as_instance):
    material = hm.Material(roughness=0.25).instance() if as_instance else hm.Material(roughness=0.25)
    before = dict(material.parameters)
    with pytest.raises(hm.Error, match=said):
        material[name] = value
    assert material.parameters == before


def test_an_unknown_name_is_a_key_error():
    with pytest.raises(KeyError, match="did you mean 'roughness'"):
        hm.Material()["roughnes"]


def test_a_colour_out_of_255_warns():
    with pytest.warns(UserWarning, match="#c87533"):
        hm.Material(albedo=(200, 117, 51))


def test_texture_options_come_back_as_given_and_are_radians_in_files():
    write("a.png", texel(1))
    options = {"factor": 0.5, "channel": "g", "invert": True, "wrap": ("mirror", "clamp"), "uv_set": 1}
    texture = hm.Texture("a.png", transform={"rotation": 90}, **options)
    hm.Material(roughness=texture).save("m.material.json")
    assert hm.load("m.material.json")["roughness"] == texture
    entry = json.loads(Path("m.material.json").read_text())["parameters"]["roughness"]
    assert (entry["value"], entry["transform"]["rotation"]) == ("a.png", pytest.approx(math.pi / 2))


def test_saving_keeps_metadata_parent_and_key_order():
    write("base.material.json", document(metallic=1))
    original = {
        "metadata": {"é": [10**20, None]},
        "parameters": {},
        "parent": "base.material.json",
        "version": 1,
    }
    material = hm.load(write("m.material.json", original))
    material["ao"] = 0.5
    material.save("m.material.json")
    saved = json.loads(Path("m.material.json").read_text("utf-8"))
    assert list(saved.items()) == list({**original, "parameters": document(ao=0.5)["parameters"]}.items())
    with pytest.raises(hm.UsageError, match="its own parent"):
        material.save("base.material.json")


def test_a_material_saved_elsewhere_still_finds_its_files():
    write("a/maps/t.png", texel(9))
    write("a/s.matershader", "Properties { map (Texture2D) } Surface { }")
    write("a/base.material.json", {"shader": "s.matershader"})
    write(
        "a/m.material.json", {**document("s.matershader", map="maps/t.png"), "parent": "base.material.json"}
    )
    hm.load("a/m.material.json").save("b/c/m.material.json")
    assert hm.load("b/c/m.material.json")["map"].source == Path("a/maps/t.png").absolute()
    assert "../../a/maps/t.png" in Path("b/c/m.material.json").read_text()


@pytest.mark.parametrize(
    "array", [texel(9, 99, 199), texel(1234, 0, 9, dtype=np.uint16), texel(2.5, dtype=float)]
)
def test_pixels_from_memory_survive_saving_and_pickling(array):
    material = hm.Material("Unlit").instance(albedo=hm.Texture(array))
    material.save("m.material.json")
    for twin in (hm.load("m.material.json"), pickle.loads(pickle.dumps(material))):
        assert np.array_equal(middle(twin, hdr=True), middle(material, hdr=True))


def test_a_library_finds_materials_by_key_and_by_unique_name():
    write("lib/metals/gold.material.json", {"shader": "PBR", "name": "Gold"})
    write("lib/wood.Material.JSON", {"shader": "PBR", "name": "Twin"})
    write("lib/bois é.material.json", {"shader": "PBR", "name": "Twin"})
    write("lib/broken.material.json", "{")
    write("lib/.git/hidden.material.json", "{")
    Path("lib/metals/loop").symlink_to("..")
    library = hm.Library("lib")
    assert list(library) == ["bois é", "broken", "metals/gold", "wood"]
    assert library["Gold"] is library["metals/gold"]
    assert "broken" in library and "Twin" not in library and library.get("tin") is None
    assert [found.code for found in library.report.diagnostics] == ["invalid-json", "duplicate-name"]
    with pytest.raises(hm.InputError, match="invalid-json"):
        library["broken"]
    with pytest.raises(KeyError, match='did you mean "metals/gold"'):
        library["metal/gold"]


def test_links_that_multiply_are_refused():
    write("d24/m.material.json", document())
    for level in range(24):
        Path(f"d{level}").mkdir()
        for name in "ab":
            Path(f"d{level}/{name}").symlink_to(f"../d{level + 1}")
    assert {found.code for found in hm.validate("d0", fast=True).diagnostics} == {"limit-exceeded"}


def test_load_points_to_library_for_a_folder():
    with pytest.raises(hm.Error, match=r"hm\.Library"):
        hm.load(".")


@pytest.mark.parametrize("source", ["absent", ".", "notes.txt"])
def test_a_source_without_materials_never_passes(source):
    write("notes.txt", "")
    assert not hm.validate(source).ok
    with pytest.raises(hm.InputError):
        hm.Library(source)


def test_a_missing_texture_is_magenta_on_request(caplog):
    path = write("m.material.json", document("Unlit", albedo="gone.png"))
    with pytest.raises(hm.InputError, match="missing-texture"):
        hm.load(path)
    assert list(middle(hm.load(path, missing_texture="magenta"))) == [255, 0, 255, 255]
    assert "gone.png" in caplog.text


def test_the_presets_are_sound_distinct_and_fresh_each_time():
    assert hm.validate(hm.presets).diagnostics == ()
    assert len({pixels(material).tobytes() for material in hm.presets.values()}) == len(hm.presets) >= 24
    hm.presets["gold"]["metallic"] = 0
    assert hm.presets["gold"]["metallic"] == 1


@pytest.mark.parametrize("make", [hm.Material, lambda: hm.render(hm.Material(), hdr=True)])
def test_jupyter_shows_a_picture(make):
    from IPython.core.formatters import DisplayFormatter

    shown, _ = DisplayFormatter().format(make())
    assert "image/png" in shown


@pytest.mark.parametrize(
    "mistake",
    [
        lambda: hm.Mesh([(0, 0, 0)] * 3, [(0, 1, 2), (0,)]),
        lambda: hm.Mesh([(0, 0, 0)] * 3, []),
        lambda: hm.Image(np.zeros((1, 16384), np.uint8)).save("a.webp"),
        lambda: hm.Material().save("a\0.material.json"),
        lambda: hm.Material(name="\ud800"),
        lambda: hm.render(hm.Material(), background=np.zeros((4, 4, 3))),
        lambda: hm.Scene().move(2**70, np.eye(4)),
        lambda: hm.PointLight("here"),
        lambda: hm.compile_shaders("PBR", "out", target=[]),
        lambda: setattr(hm.Material().instance(), "metadata", 1),
    ],
)
def test_a_wrong_argument_is_a_usage_error(mistake):
    with pytest.raises(hm.UsageError):
        mistake()


def test_one_thing_serves_for_a_list_and_none_for_the_default():
    write("inc/a.glsl", "")
    assert hm.Shader(
        write("a.matershader", 'Common {\n#include "a.glsl"\n}\nSurface { }'), include_paths="inc"
    )
    material, nones = (
        hm.Material(keywords=None),
        dict.fromkeys(("environment_intensity", "turn", "size", "view")),
    )
    assert (
        np.array_equal(hm.render(material, **nones), hm.render(material))
        and dict(material) == material.parameters
    )
