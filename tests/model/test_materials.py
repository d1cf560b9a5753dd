"""Materials and their instances as Python objects."""

import copy
import json
import math
import pickle
from collections.abc import MutableMapping
from pathlib import Path

import numpy as np
import pytest

import horsemat as hm
from helpers import document, middle, mottled, texel, to_linear, write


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


def test_a_missing_texture_is_magenta_on_request(caplog):
    path = write("m.material.json", document("Unlit", albedo="gone.png"))
    with pytest.raises(hm.InputError, match="missing-texture"):
        hm.load(path)
    assert list(middle(hm.load(path, missing_texture="magenta"))) == [255, 0, 255, 255]
    assert "gone.png" in caplog.text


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


# ---- As a mapping


def test_a_material_is_a_mutable_mapping():
    material = hm.Material("Unlit", opacity=0.5, states={"blend_mode": "alpha"})
    assert isinstance(material, MutableMapping) and len(material) == len(hm.Shader("Unlit").parameters)
    assert (material.get("opacity"), material.get("roughness"), material.get("roughness", 7)) == (
        0.5,
        None,
        7,
    )
    assert (
        dict(material.items()) == material.parameters == material
        and "opacity" in material
        and 3 not in material
    )
    material.update({"opacity": 0.25}, albedo=(1, 0, 0))
    assert (material.popitem(), material.pop("opacity")) == (("albedo", (1, 0, 0)), 0.25)
    with pytest.raises(KeyError):
        material.popitem()
    material["opacity"] = 0
    material.clear()
    assert dict(material) == dict(hm.Material("Unlit"))


@pytest.mark.parametrize("as_instance", [False, True])
def test_an_update_sets_all_or_nothing(as_instance):
    material = hm.Material().instance() if as_instance else hm.Material()
    with pytest.raises(hm.UsageError):
        material.update(metallic=1, roughness=9)
    assert material["metallic"] == 0


def test_every_value_that_is_read_can_be_set_again():
    source = """Properties { n (Int) = 2  on (Bool) = true  m (Matrix)  v (Vector2) = (1, 2)
        bare (Texture2D)  layers (Texture2DArray)  [Map] c (Color) } Surface { get_layers(); }"""
    shader = write("s.matershader", source)
    layers = hm.Texture([texel(1), texel(2)], layer=1, factor=(1, 0.5, 1, 0.25))
    first = hm.Material(
        shader, n=-3, on=False, m=np.arange(16).reshape(4, 4), layers=layers, c=(0.1, 1e-7, 1, 0.3)
    )
    second = hm.Material(shader, bare=texel(9))
    second.update(first)
    assert second == first == hm.Material(shader, **first) and second["bare"] is None
    assert (first["n"], first["on"], first["m"][:2], first["c"]) == (-3, False, (0, 4), (0.1, 1e-7, 1, 0.3))


def test_a_number_comes_back_as_the_shortest_decimal_of_its_float():
    material = hm.Material()
    for number in np.random.default_rng(1).lognormal(0, 8, 200).astype(np.float32):
        material["ior"] = float(number)
        assert material["ior"] == float(str(number)) or material["ior"] == number


def test_reading_a_parameter_parses_no_json(monkeypatch):
    material = hm.Material(roughness=hm.Texture(texel(9), channel="g"))
    monkeypatch.setattr(json, "loads", None)
    material["metallic"] = 0.25
    assert (material["metallic"], material["roughness"].channel, material.keywords) == (0.25, "g", ())


def test_a_copy_is_equal_until_either_changes():
    original = hm.Material(name="a", roughness=texel(9), metadata={"tags": ["wood"]})
    for twin in (
        original.copy(),
        copy.copy(original),
        copy.deepcopy(original),
        pickle.loads(pickle.dumps(original)),
    ):
        assert twin == original and twin.name == "a"
        twin.metadata["tags"].append("old")
        assert twin != original and original.metadata == {"tags": ["wood"]}
    frozen = original.instance(ao=0.5).copy()
    original["metallic"] = 1
    assert (frozen["ao"], frozen["metallic"]) == (0.5, 0)


def test_equality_goes_by_what_a_material_resolves_to():
    write("base.material.json", document(metallic=1))
    child = hm.load(write("child.material.json", {"parent": "base.material.json"}))
    assert child == hm.Material(name="other", metallic=1, roughness=0.5, states={"cull_mode": "back"})
    others = [
        hm.Material(),
        hm.Material(metallic=1, states={"cull_mode": "none"}),
        hm.Material(metallic=1, keywords=["CLASSIC_BRDF"]),
        hm.Material(metallic=texel(255)),
        1,
    ]
    assert all(child != each for each in others)


def test_states_and_keywords_can_be_set():
    write("base.material.json", {"shader": "PBR", "states": {"depth_test": False}})
    material = hm.load(write("m.material.json", {"parent": "base.material.json"}))
    instance = material.instance()
    material.states["cull_mode"] = "none"
    material.keywords += ("CLASSIC_BRDF",)
    assert instance.states == {"cull_mode": "none", "depth_test": False} and instance.keywords == (
        "CLASSIC_BRDF",
    )
    material.states = {"render_queue": 2500}
    assert material.states == {"render_queue": 2500, "depth_test": False}
    del material.states["render_queue"]
    for mistake in (
        lambda: material.states.update(cull_mode="nothing"),
        lambda: setattr(material, "keywords", "X"),
    ):
        with pytest.raises(hm.UsageError):
            mistake()
    with pytest.raises(hm.UsageError, match="copy"):
        instance.states["cull_mode"] = "front"
    assert material.states == {"depth_test": False} and material.keywords == ("CLASSIC_BRDF",)


def test_a_state_that_is_set_is_drawn():
    material = hm.Material("Unlit")
    material.states["cull_mode"] = "front"
    assert middle(material)[3] == 0


def test_metadata_takes_keys_at_once():
    material = hm.Material()
    held = material.metadata
    material.save("plain.material.json")
    material["ao"] = 0.5
    held["author"] = "me"
    material.save("m.material.json")
    assert "metadata" not in json.loads(Path("plain.material.json").read_text())
    assert hm.load("m.material.json").metadata == {"author": "me"}
    material.metadata["bad"] = "\0"
    with pytest.raises(hm.UsageError):
        material.save()


def test_save_goes_back_to_where_it_came_from():
    material = hm.load(write("a/m.material.json", document()))
    material.save("b/n.material.json")
    for value in (0.25, 0.75):
        material["ao"] = value
        material.save()
        assert (hm.load("a/m.material.json")["ao"], hm.load("b/n.material.json")["ao"]) == (value, 1)


def test_save_with_no_path_overwrites_nothing_unasked():
    material = hm.load(write("m.material.json", document()))
    for homeless in (hm.Material(), material.instance(ao=0), material.copy(), hm.presets["gold"]):
        with pytest.raises(hm.UsageError, match="give save"):
            homeless.save()
    write("m.material.json", document(metallic=1))
    with pytest.raises(hm.InputError, match="has changed"):
        material.save()
    assert hm.load("m.material.json")["metallic"] == 1


def test_a_texture_gives_its_size_and_pixels():
    stored = mottled(9, 99, 199, size=(5, 3))
    for texture in (hm.Texture(write("a.png", stored)), hm.Texture([stored * 0, stored], layer=1)):
        assert texture.size == (5, 3) and np.array_equal(texture.pixels, stored)
    assert np.array_equal(hm.Material(albedo="a.png")["albedo"].pixels, stored)
