"""Godot 4. Expected values come from the shader that BaseMaterial3D generates, and from its texture importer."""

import configparser
import math
import shutil
import tracemalloc
from pathlib import Path

import numpy as np
import pytest

import fuzz_targets
import horsemat as hm
from helpers import bumps, codes, imported, mottled, pixels, stored, texel, to_linear, write
from horsemat._formats.godot import syntax

HEAD = '[gd_resource type="{}" format=3]\n'


def tres(properties, *textures, kind="StandardMaterial3D", path="in/materials/m.tres"):
    """Writes a material in a project. Its textures are in res://art, with ids from 1, on lines from 2."""
    write("in/project.godot", "config_version=5\n")
    declared = (
        f'[ext_resource type="Texture2D" path="res://art/{name}" id="{index}"]\n'
        for index, name in enumerate(textures, 1)
    )
    return write(path, f"{HEAD.format(kind)}{''.join(declared)}[resource]\n{properties}\n")


def art(name, image, settings=None, uid="uid://a"):
    """The first of the settings is on line 5."""
    if settings is not None:
        write(f"in/art/{name}.import", f'[remap]\nimporter="texture"\nuid="{uid}"\n[params]\n{settings}\n')
    write(f"in/art/{name}", image)
    return name


def places(report, code):
    return [(Path(each.file).name, each.line) for each in report.diagnostics if each.code == code]


# ---- Reading


def test_what_a_file_leaves_out_has_godots_default():
    material, report = imported(tres(""))
    assert (material["albedo"][:3], material["roughness"], material["metallic"]) == ((1, 1, 1), 1, 0)
    assert material["ior"] == 1.5 and codes(report) == []


def test_colours_are_srgb_and_specular_sets_the_reflectance():
    material, _ = imported(
        tres(
            "albedo_color = Color(0.5, 0.25, 1, 0.5)\ntransparency = 1\nmetallic_specular = 0.8\n"
            "emission_enabled = true\nemission = Color(0.5, 0, 0, 1)\nemission_energy_multiplier = 3.0"
        )
    )
    assert material["albedo"][:3] == pytest.approx(to_linear([0.5, 0.25, 1]))
    assert (material["opacity"], material.states["blend_mode"]) == (0.5, "alpha")
    assert ((material["ior"] - 1) / (material["ior"] + 1)) ** 2 == pytest.approx(0.16 * 0.8**2)
    assert (material["emissive"][0], material["emissive_strength"]) == pytest.approx(
        (float(to_linear(0.5)), 3)
    )


def test_a_texture_has_its_channel_factor_tiling_and_sampler():
    source = tres(
        'roughness = 0.5\nroughness_texture = ExtResource("1")\nroughness_texture_channel = 1\n'
        "uv1_scale = Vector3(2, 3, 9)\nuv1_offset = Vector3(0.25, 0.5, 9)\ntexture_repeat = false\ntexture_filter = 2",
        art("a.png", texel(10, 20, 30)),
    )
    texture = imported(source)[0]["roughness"]
    assert (texture.channel, texture.factor, texture.wrap, texture.filter) == ("g", 0.5, "clamp", "nearest")
    assert [tuple(texture.transform[key]) for key in ("scale", "offset")] == [(2, 3), (0.25, 0.5)]


def test_the_grey_channel_is_the_mean_of_three():
    source = tres(
        'roughness_texture = ExtResource("1")\nroughness_texture_channel = 4', art("a.png", texel(10, 20, 90))
    )
    assert np.ravel(stored(imported(source)[0]["roughness"]))[0] == 40


def test_an_orm_material_has_no_factors():
    source = tres(
        'orm_texture = ExtResource("1")\nao_enabled = true\nmetallic = 0.0\nroughness = 0.1',
        art("a.png", texel(10, 20, 30)),
        kind="ORMMaterial3D",
    )
    material, _ = imported(source)
    maps = [material[name] for name in ("ao", "roughness", "metallic")]
    assert [each.channel or "r" for each in maps] == ["r", "g", "b"]
    assert all(each.factor in (None, 1) for each in maps)


@pytest.mark.parametrize(
    ("operator", "light"), [(0, to_linear(0.5) + to_linear(0.4)), (1, to_linear(0.5) * to_linear(0.4))]
)
def test_an_emission_texture_is_added_unless_the_operator_multiplies(operator, light):
    source = tres(
        "emission_enabled = true\nemission = Color(0.5, 0.5, 0.5, 1)\n"
        f'emission_operator = {operator}\nemission_texture = ExtResource("1")',
        art("a.png", texel(102, 102, 102)),
    )
    texture = imported(source)[0]["emissive"]
    assert to_linear(stored(texture)[0] / 255) * np.ravel(texture.factor or 1)[0] == pytest.approx(
        light, abs=0.003
    )


def test_a_layer_that_is_switched_off_is_not_read():
    source = tres('clearcoat = 0.7\nnormal_texture = ExtResource("1")', art("n.png", bumps(16)))
    material, _ = imported(source)
    assert (material["clearcoat"], material["normal"]) == (0, (0, 0, 1))


def test_layers():
    source = tres(
        "clearcoat_enabled = true\nanisotropy_enabled = true\nanisotropy = -0.5\nrim_enabled = true\nrim = 0.25\n"
        "subsurf_scatter_enabled = true\nsubsurf_scatter_strength = 0.75\nuv1_scale = Vector3(2, 2, 1)\n"
        'heightmap_enabled = true\nheightmap_flip_texture = true\nheightmap_texture = ExtResource("1")\n'
        "refraction_enabled = true\nalbedo_color = Color(1, 1, 1, 0.25)\nbacklight_enabled = true",
        art("h.png", mottled(100)),
    )
    material, report = imported(source)
    wanted = {
        "clearcoat": 1,
        "clearcoat_roughness": 0.5,
        "anisotropy": 0.5,
        "anisotropy_rotation": math.pi / 2,
        "subsurface": 0.75,
        "transmission": 0.75,
        "height_scale": 5 * 0.01 / 2,
    }
    assert {name: material[name] for name in wanted} == pytest.approx(wanted)
    assert material["height"].invert and material["sheen_color"][:3] == (0.25,) * 3
    assert ["backlight_enabled" in each.message for each in report.warnings] == [True]


@pytest.mark.parametrize("mode", range(4))
def test_detail_blends_by_its_mode_and_mask(mode):
    source = tres(
        f"albedo_color = Color(0.6, 0.6, 0.6, 1)\ndetail_enabled = true\ndetail_blend_mode = {mode}\n"
        'detail_albedo = ExtResource("1")\ndetail_mask = ExtResource("2")',
        *(art("d.png", texel(102, 102, 102)), art("mask.png", texel(204))),
    )
    base, detail = to_linear([0.6, 0.4])
    albedo = 0.2 * base + 0.8 * [detail, base + detail, base - detail, base * detail][mode]
    twin = hm.Material(albedo=(albedo,) * 3, roughness=1)
    assert np.abs(pixels(imported(source)[0]).astype(int) - pixels(twin)).max() <= 1


def test_an_alpha_past_one_is_opaque():
    source = tres(
        'transparency = 1\nalbedo_color = Color(1, 1, 1, 2)\nalbedo_texture = ExtResource("1")',
        art("a.png", texel(1, 2, 3, 100)),
    )
    assert imported(source)[0]["opacity"] == 1


def test_states_and_unshaded():
    source = tres(
        "shading_mode = 0\ntransparency = 2\nalpha_scissor_threshold = 0.25\ncull_mode = 2\nno_depth_test = true"
    )
    material, _ = imported(source)
    assert (material.shader, material["alpha_cutoff"]) == ("Unlit", 0.25)
    assert [material.states[key] for key in ("blend_mode", "cull_mode", "depth_test")] == [
        "mask",
        "none",
        False,
    ]


def test_import_settings_flip_a_normal_and_remap_channels():
    source = tres(
        'normal_enabled = true\nnormal_texture = ExtResource("1")\nroughness_texture = ExtResource("2")',
        art("n.png", bumps(16), "process/normal_map_invert_y=true"),
        art("gloss.png", texel(10, 20, 30), "process/channel_remap/red=6", "uid://b"),
    )
    material, _ = imported(source)
    assert material["normal"].convention == "directx"
    assert (material["roughness"].channel, material["roughness"].invert) == ("b", True)


def test_alpha_is_premultiplied_before_srgb_is_decoded():
    source = tres(
        'albedo_texture = ExtResource("1")',
        art("a.png", texel(200, 100, 50, 102), "process/premult_alpha=true"),
    )
    assert stored(imported(source)[0]["albedo"])[:3] == [80, 40, 20]


@pytest.mark.parametrize("change", ["added", "edited"])
def test_a_change_of_import_settings_is_converted_again(change):
    source = tres('normal_enabled = true\nnormal_texture = ExtResource("1")', "n.png")
    art("n.png", bumps(16), "" if change == "edited" else None)
    assert imported(source)[0]["normal"].convention != "directx"
    art("n.png", bumps(16), "process/normal_map_invert_y=true")
    assert imported(source)[0]["normal"].convention == "directx"


@pytest.mark.parametrize(
    "reference",
    [
        'uid="uid://b" path="res://art/a.png"',
        'uid="uid://b" path="res://gone.png"',
        'path="uid://b"',
        'path="../art/b.png"',
    ],
)
def test_a_texture_is_found_by_its_uid_before_its_path(reference):
    art("a.png", texel(1, 1, 1), "")
    art("b.png", texel(2, 2, 2), "", "uid://b")
    source = tres('albedo_texture = ExtResource("1")', "x")
    write(source, source.read_text().replace('path="res://art/x"', reference))
    material, report = imported(source)
    assert stored(material["albedo"]) == [2, 2, 2] and codes(report) == []


def test_a_pack_with_no_project_finds_its_textures_by_their_tails():
    tres('albedo_texture = ExtResource("1")', art("a.png", texel(1, 2, 3)))
    Path("in/project.godot").unlink()
    material, report = imported("in")
    assert stored(material["albedo"]) == [1, 2, 3] and codes(report) == ["path-guessed"]


def test_a_zipped_project_is_read_with_its_import_settings():
    tres('normal_enabled = true\nnormal_texture = ExtResource("1")', "n.png")
    art("n.png", bumps(16), "process/normal_map_invert_y=true")
    material, report = imported(shutil.make_archive("pack", "zip", "in"))
    assert material["normal"].convention == "directx" and codes(report) == []


def test_a_path_cannot_leave_the_project():
    write("private.png", texel(1, 2, 3))
    tres('albedo_texture = ExtResource("1")', "../../private.png")
    for report in hm.convert("in", "out"), hm.validate("in"):
        assert [each.code for each in report.errors] == ["outside-sources"]
    assert not list(Path("out").rglob("*.png"))


SCENE = """[gd_scene load_steps=6 format=3 uid="uid://c"]
[ext_resource type="Texture2D" path="res://art/hero_albedo.png" id="1_a"]
[ext_resource type="Shader" path="res://water.gdshader" id="2_b"]

[sub_resource type="Shader" id="Shader_2d"]
code = "shader_type canvas_item;
[resource] \\" ; not a comment
"
[sub_resource type="ShaderMaterial" id="ShaderMaterial_2d"]
shader = SubResource("Shader_2d")
[sub_resource type="ShaderMaterial" id="ShaderMaterial_3d"]
shader = ExtResource("2_b")
[sub_resource type="NoiseTexture2D" id="Noise_a"]
[sub_resource type="StandardMaterial3D" id="StandardMaterial3D_a"]
roughness = 0.25 ; a comment
metallic_texture = SubResource("Noise_a")
[sub_resource type="BoxMesh" id="BoxMesh_a"]
material = SubResource("StandardMaterial3D_a")
_data = [{
"points": PackedVector3Array(0, 1, 2),
&"name": "]"
}]
[node name="Crâte" type="MeshInstance3D" groups=["a", "b"]]
mesh = SubResource("BoxMesh_a")
"""


@pytest.mark.parametrize("variant", ["plain", "crlf-bom"])
def test_a_scenes_materials_are_named_for_their_nodes_and_the_rest_is_reported(variant):
    tres("", path="in/.godot/cached.tres")
    art("hero_albedo.png", mottled(1, 2, 3))
    write("in/a.tscn", (SCENE if variant == "plain" else "\ufeff" + SCENE.replace("\n", "\r\n")).encode())
    material, report = imported("in")
    assert (list(hm.Library("out")), material["roughness"]) == (["a/Crâte"], 0.25)
    shader, noise = report.diagnostics
    assert (shader.line, noise.line) == (11, 16)
    assert "res://water.gdshader" in shader.message and "NoiseTexture2D" in noise.message


def test_a_file_with_no_material_is_silent_unless_it_is_named():
    tres("")
    theme = tres("default_font_size = 3", kind="Theme", path="in/theme.tres")
    write("in/empty.tscn", '[gd_scene format=3]\n[node name="A" type="Node"]\n')
    assert codes(hm.convert("in", "out")) == codes(hm.validate("in")) == []
    assert codes(hm.convert(theme, "other")) == ["unused-file"]


@pytest.mark.parametrize(
    ("properties", "code"),
    [
        ("albedo_color = Color(1, 1", "invalid-source"),
        ("albedo_color = Color(1, 1, 1, 1]", "invalid-source"),
        ('resource_name = "a', "invalid-source"),
        ("<<<<<<< HEAD", "invalid-source"),
        ('albedo_texture = ExtResource("9")', "invalid-source"),
        ("albedo_color = 1", "wrong-type"),
        ("roughness = nan", "wrong-type"),
        ("cull_mode = 3", "wrong-type"),
        pytest.param("metallic = " + "[" * 50_000 + "]" * 50_000, "limit-exceeded", id="deep"),
    ],
)
def test_a_bad_file_is_an_error_at_its_line_and_the_rest_is_done(properties, code):
    tres(properties)
    tres("", path="in/good.tres")
    for report in hm.convert("in", "out"), hm.validate("in", fast=True):
        assert [(each.code, each.line) for each in report.errors] == [(code, 3)]
    assert list(hm.Library("out")) == ["good/good"]


def test_a_file_that_is_cut_short_gives_what_is_left_or_a_reason():
    for length in range(0, len(SCENE), 23):
        fuzz_targets.check("godot", SCENE[:length].encode())


# ---- Validating


def test_validate_finds_a_projects_faults_at_their_lines():
    tres(
        'albedo_texture = ExtResource("1")\nnormal_enabled = true\nnormal_texture = ExtResource("2")\n'
        "roughnes = 0.5\nmetallic = 2.0",
        "absent.png",
        art("n.png", mottled(200, 40, 40), "compress/normal_map=2"),
    )
    report = hm.validate("in")
    assert places(report, "missing-texture") == [("m.tres", 2)]
    assert places(report, "wrong-color-space") == [("n.png.import", 5)]
    assert places(report, "not-a-normal-map") == [("m.tres", 7)]
    assert places(report, "unknown-key") + places(report, "out-of-range") == [("m.tres", 8), ("m.tres", 9)]


@pytest.mark.parametrize("is_flipped", [False, True])
def test_validate_judges_a_normal_map_as_it_is_imported(is_flipped):
    settings = f"process/normal_map_invert_y={str(is_flipped).lower()}"
    tres('normal_enabled = true\nnormal_texture = ExtResource("1")', art("n.png", bumps(), settings))
    assert codes(hm.validate("in")) == (["normal-green-flipped"] if is_flipped else [])


# ---- Writing


TWICE = {"scale": (2, 2)}


def noise(channels, seed):
    return np.random.default_rng(seed).integers(30, 225, (8, 8, channels), np.uint8)


def maps(**options):
    color, data = write("own/color.png", noise(4, 1)), write("own/data.png", noise(3, 2))
    return {
        "albedo": hm.Texture(color, factor=(0.5, 0.7, 0.9), **options),
        "roughness": hm.Texture(data, channel="g", invert=True, **options),
        "metallic": hm.Texture(data, channel="b", factor=0.5, **options),
        "ao": hm.Texture(data, factor=0.5, **options),
        "normal": hm.Texture(write("own/normal.png", bumps(16)), convention="directx", factor=0.5, **options),
    }


HELD = {
    "constants": lambda: hm.Material(
        albedo=(0.2, 0.4, 0.001), ior=1.8, emissive=(3, 1, 0), ao=0.4, metadata={"a": '"\n'}
    ),
    "maps": lambda: hm.Material(**maps()),
    "tiled": lambda: hm.Material(
        **maps(transform={"scale": (2, 3), "offset": (0.25, 0)}, wrap="clamp", filter="nearest")
    ),
    "mask": lambda: hm.Material(
        **maps(), alpha_cutoff=0.4, states={"blend_mode": "mask", "cull_mode": "none"}
    ),
    "blended": lambda: hm.Material(**maps(), opacity=0.5, states={"blend_mode": "alpha"}),
    "unlit": lambda: hm.Material("Unlit", albedo=maps()["albedo"], states={"blend_mode": "additive"}),
    "glowing": lambda: hm.Material(emissive=maps()["albedo"], emissive_strength=2, specular=0),
    "coated": lambda: hm.Material(clearcoat=maps()["metallic"], clearcoat_roughness=0.3),
    "relief": lambda: hm.Material(
        **maps(transform=TWICE), height=maps(transform=TWICE)["roughness"], height_scale=0.05
    ),
    "brushed": lambda: hm.Material(metallic=1, anisotropy=0.7, anisotropy_rotation=0.5),
}


@pytest.mark.parametrize("name", HELD)
def test_out_and_back_draws_the_same(name):
    material = HELD[name]()
    report = hm.convert(material, "godot", to="godot")
    assert not report.errors and not report.warnings
    back, _ = imported("godot")
    assert np.abs(pixels(back).astype(int) - pixels(material)).max() <= 1
    assert back.metadata == material.metadata
    assert not {"wrong-color-space", "unknown-key", "out-of-range"} & {
        *codes(hm.validate("godot", fast=True))
    }


def test_a_detail_on_the_second_uv_set_stays_a_layer_both_ways():
    source = tres(
        "detail_enabled = true\ndetail_blend_mode = 3\ndetail_uv_layer = 1\nuv2_scale = Vector3(4, 4, 1)\n"
        'detail_albedo = ExtResource("1")',
        art("d.png", noise(3, 3)),
    )
    assert "wrong-color-space" not in codes(hm.validate(source))
    assert codes(hm.convert(source, "godot", to="godot")) == []
    material, back = hm.load(source), imported("godot")[0]
    assert (back["detail_albedo"].uv_set, tuple(back["detail_albedo"].transform["scale"])) == (1, (4, 4))
    assert np.abs(pixels(back).astype(int) - pixels(material)).max() <= 1


def test_a_converted_detail_is_linear_and_keeps_its_dark_tones():
    stored = np.arange(48, dtype=np.uint8).reshape(4, 4, 3)
    source = tres(
        'detail_enabled = true\ndetail_blend_mode = 3\ndetail_uv_layer = 1\ndetail_albedo = ExtResource("1")',
        art("d.png", stored),
    )
    assert codes(hm.convert(source, "library")) == []
    assert "wrong-color-space" not in codes(hm.validate("library"))
    (detail,) = (each["detail_albedo"] for each in hm.Library("library").values())
    texels = np.asarray(hm.Image.open(detail.source))[..., :3] / 65535
    assert 2 * texels * detail.factor[:3] == pytest.approx(to_linear(stored / 255), abs=1e-5)


def test_maps_that_tile_differently_are_baked_over_one_tile():
    hm.convert(
        hm.Material(albedo=maps()["albedo"], metallic=maps(transform=TWICE)["metallic"]), "godot", to="godot"
    )
    texture = imported("godot")[0]["metallic"]
    baked = np.asarray(hm.Image.open(texture.source))[..., 0] * (texture.factor or 1)
    assert baked == pytest.approx(np.tile(noise(3, 2)[..., 2] * 0.5, (2, 2)), abs=0.51)


def test_detail_is_baked_into_the_base():
    material = hm.Material(
        normal=hm.Texture(write("own/n.png", texel(160, 128, 251))),
        detail_normal=hm.Texture(write("own/dn.png", texel(128, 170, 248)), transform=TWICE),
        detail_albedo=hm.Texture(write("own/d.png", texel(60, 100, 140)), transform=TWICE),
        detail_roughness=0.3,
        detail_mask=0.75,
    )
    assert codes(hm.convert(material, "godot", to="godot")) == ["approximated"]
    assert np.abs(pixels(imported("godot")[0]).astype(int) - pixels(material)).mean() < 1


def test_what_godot_cannot_hold_is_reported():
    material = hm.Material(
        iridescence=1, albedo=maps(transform={"rotation": 1})["albedo"], states={"cast_shadows": False}
    )
    text = " ".join(each.message for each in hm.convert(material, "godot", to="godot").warnings)
    assert all(word in text for word in ("iridescence", "rotation", "cast_shadows"))


@pytest.mark.filterwarnings("ignore::DeprecationWarning")  # of its use of pyparsing
def test_an_independent_parser_reads_the_material_and_its_import_settings():
    godot_parser = pytest.importorskip("godot_parser")
    name = 'a "b" \\ é'
    report = hm.convert(hm.Material(**maps(transform={"scale": (2, 3)}), name=name), "godot", to="godot")
    (path,) = (each for each in report.outputs if each.suffix == ".tres")
    file = godot_parser.parse(path.read_text("utf-8"))
    resource = file.find_section("resource")
    textures = {each.id: path.parent / each.path for each in file.get_ext_resources()}
    assert (resource["resource_name"], resource["metallic"], resource["metallic_texture_channel"]) == (
        name,
        0.5,
        2,
    )
    assert to_linear(resource["albedo_color"].args[:3]) == pytest.approx([0.5, 0.7, 0.9])
    assert list(resource["uv1_scale"].args) == [2, 3, 1]
    for key, is_normal in (("normal_texture", True), ("albedo_texture", False)):
        settings = configparser.ConfigParser()
        settings.read_string(Path(f"{textures[resource[key].id]}.import").read_text())
        assert settings["params"]["compress/normal_map"] == ("1" if is_normal else "2")
    green = np.asarray(hm.Image.open(textures[resource["normal_texture"].id]))[..., 1]
    assert (green == 255 - bumps(16)[..., 1]).all()


def test_import_settings_keep_the_editors_changes_and_leave_with_their_texture():
    image = write("own/n.png", bumps(16))
    hm.Material(normal=image, albedo=write("own/c.png", noise(3, 1))).save("own/a.material.json")
    hm.convert("own", "godot", to="godot")
    edited = Path("godot/textures/a/n.png.import")
    text = write(edited, edited.read_text() + 'uid="uid://a"\n').read_text()
    Path("own/a.material.json").unlink(), Path("own/c.png").unlink()
    hm.Material(normal=image).save("own/a.material.json")
    assert hm.convert("own", "godot", to="godot", prune=True).ok
    assert sorted(each.name for each in edited.parent.iterdir()) == ["n.png", "n.png.import"]
    assert edited.read_text() == text


def test_import_settings_that_the_editor_saved_are_merged_and_pruned_with_their_texture():
    for name in "ab":
        hm.Material(albedo=write(f"own/{name}.png", noise(3, 1))).save(f"own/{name}.material.json")
    hm.convert("own", "game", to="godot")
    for path in Path("game").rglob("*.import"):
        saved = path.read_text().replace("[params]", 'uid="uid://a"\n\n[params]') + "process/size_limit=512\n"
        path.write_text(saved)
    Path("own/a.material.json").unlink(), Path("own/a.png").unlink(), Path("own/b.material.json").unlink()
    hm.Material(roughness="own/b.png").save("own/b.material.json")
    report = hm.convert("own", "game", to="godot", prune=True)
    assert (report.ok, [each.name for each in report.removed]) == (True, ["a.tres", "a.png", "a.png.import"])
    expected = saved.replace("high_quality=false", "high_quality=true").replace("border=true", "border=false")
    assert Path("game/textures/b/b.png.import").read_text() == expected != saved


def test_a_texture_that_a_scene_uses_keeps_its_import_settings():
    hm.Material(albedo=write("own/a.png", noise(3, 1))).save("own/a.material.json")
    hm.Material().save("own/b.material.json")
    hm.convert("own", "game", to="godot")
    write("game/hud.tscn", '[gd_scene format=3]\n[ext_resource path="res://textures/a/a.png" id="1"]\n')
    Path("own/a.material.json").unlink()
    assert [each.name for each in hm.convert("own", "game", to="godot", prune=True).removed] == ["a.tres"]


@pytest.mark.parametrize("user", ["levels/hud.tscn", "hud.gd"])
def test_an_update_keeps_a_texture_that_the_rest_of_the_project_uses(user):
    hm.Material(albedo=write("own/a.png", noise(3, 1))).save("own/a.material.json")
    write("game/project.godot", "")
    hm.convert("own/a.material.json", "game/library", to="godot")
    write(f"game/{user}", '[ext_resource path="res://library/textures/a/a.png" id="1"]\n')
    Path("own/a.material.json").unlink(), hm.Material().save("own/a.material.json")
    assert hm.convert("own/a.material.json", "game/library", to="godot").ok
    assert Path("game/library/textures/a/a.png").exists()


def test_pruning_keeps_a_material_that_a_scene_uses():
    for name in "abc":
        hm.Material().save(write(f"own/{name}.material.json", ""))
    hm.convert("own", "game", to="godot")
    write(
        "game/level.tscn", '[gd_scene format=3]\n[ext_resource type="Material" path="res://a.tres" id="1"]\n'
    )
    Path("own/a.material.json").unlink(), Path("own/b.material.json").unlink()
    assert [each.name for each in hm.convert("own", "game", to="godot", prune=True).removed] == ["b.tres"]


def test_an_image_that_needs_two_import_settings_is_stored_twice():
    image = write("own/n.png", bumps(16))
    hm.Material(normal=image).save("own/a.material.json")
    hm.Material(albedo=image).save("own/b.material.json")
    hm.convert("own", "godot", to="godot")
    assert "wrong-color-space" not in codes(hm.validate("godot", fast=True))
    assert len(list(Path("godot").rglob("*.import"))) == 2


def test_godots_demo_converts_but_for_its_absent_textures(shared):
    shutil.copytree(shared / "samples/godot", "in")
    report = hm.convert("in", "out", jobs=1)
    assert {each.code for each in report.errors} == {"missing-texture"}
    assert not any(Path("in", each.message.split('"')[-2]).exists() for each in report.errors)
    assert len(report.materials) == len(list(Path("in").rglob("*.tres"))) + 1  # toon's outline


def test_a_binary_resource_is_refused_with_advice():
    (error,) = hm.validate(write("in/a.tres", b"RSCC\2\0\0\0\0\x10\0\0")).errors
    assert "binary" in error.message and "save it as text" in error.hint


def test_a_binary_material_that_a_scene_uses_is_named():
    scene = write(
        "in/a.tscn",
        '[gd_scene format=3]\n[ext_resource type="Material" path="res://wall.material" id="1"]\n'
        '[ext_resource type="ArrayMesh" path="res://wall.res" id="2"]\n[node name="Wall"]\n',
    )
    for report in (hm.validate(scene), hm.convert(scene, "out")):
        (found,) = (each for each in report.diagnostics if "binary" in each.message)
        assert found.line == 2 and "wall.material" in found.message and ".tres" in found.hint


def test_a_comment_of_another_language_gets_a_hint():
    (error,) = hm.validate(tres("# rough")).errors
    assert error.line == 3 and '";"' in error.hint


@pytest.mark.parametrize(
    "text", ["a = " + "(" * 2000, "[a]\n" * 11, "a = 1\n" * 11], ids=["deep", "sections", "values"]
)
def test_a_file_past_a_limit_is_refused(text, monkeypatch):
    monkeypatch.setattr(syntax, "_MAX_SECTIONS", 10)
    monkeypatch.setattr(syntax, "_MAX_ENTRIES", 10)
    assert codes(hm.validate(tres(text))) == ["limit-exceeded"]


def test_escapes_and_comments_take_memory_in_proportion_to_the_file():
    imported(tres(""))  # so that importing modules is not measured
    source = tres('metadata/a = "' + '\\"' * 250_000 + '"\n' + ";\n" * 250_000 + "roughness = 0.25")
    tracemalloc.start()
    try:
        material, _ = imported(source)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert material["roughness"] == 0.25 and peak < 20 * source.stat().st_size


def test_a_string_may_end_in_an_escaped_backslash():
    material, _ = imported(tres('resource_name = "a\\"b\\\\" ; a "comment\nroughness = 0.25'))
    assert (material.name, material["roughness"]) == ('a"b\\', 0.25)
