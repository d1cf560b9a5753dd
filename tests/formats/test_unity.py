"""Reading Unity's materials. Expected values follow the engine's shaders."""

import json
import shutil
import zipfile
from collections import defaultdict
from pathlib import Path

import numpy as np
import pytest

import horsemat as hm
from helpers import bumps, imported, mottled, pixels, texel, to_linear, write
from horsemat._formats.unity import asset_index
from unity_files import mat, meta, texture


def codes(report):
    return sorted(each.code for each in report.diagnostics)


def line_of(path, text):
    return next(at for at, line in enumerate(Path(path).read_text().splitlines(), 1) if text in line)


def converted():
    imported("in")
    return json.loads(Path("out/Materials/a.material.json").read_text())


def assert_draws_as(expected, source="in"):
    material, _ = imported(source)
    assert np.abs(pixels(material).astype(int) - pixels(expected)).max() <= 1


def test_standard_decodes_its_colours_and_its_metallic_from_gamma():
    mat(
        "standard",
        "_EMISSION",
        _Color=(0.5, 0.2, 1),
        _Metallic=0.5,
        _Glossiness=0.8,
        _EmissionColor=(2, 0.5, 0),
    )
    material, _ = imported("in")
    assert material["albedo"][:3] == pytest.approx(to_linear([0.5, 0.2, 1]), abs=1e-6)
    assert material["emissive"][:3] == pytest.approx([2**2.2, float(to_linear(0.5)), 0], abs=1e-5)
    assert (material["metallic"], material["roughness"]) == pytest.approx(
        (float(to_linear(0.5)), 0.2), abs=1e-6
    )


@pytest.mark.parametrize(("shader", "emission"), [("urp", "_EmissionColor"), ("hdrp", "_EmissiveColor")])
def test_the_scriptable_pipelines_keep_emission_and_metallic_linear(shader, emission):
    mat(shader, "_EMISSION", _Metallic=0.5, **{emission: (2, 0.5, 0)})
    material, _ = imported("in")
    assert (*material["emissive"][:3], material["metallic"]) == (2, 0.5, 0, 0.5)


def test_properties_of_an_earlier_shader_do_not_count():
    stale = texture("old_albedo.png", mottled(255, 0, 0), srgb=1)
    mat(
        "urp",
        _Color=(1, 0, 0),
        _MainTex=stale,
        _MaskMap="e" * 32,
        _Glossiness=1,
        _Mode=3,
        _EmissionColor=(1, 1, 1),
    )
    assert_draws_as(hm.Material(albedo=(1, 1, 1), roughness=0.5))
    assert not hm.validate("in").errors


def test_a_map_whose_keyword_is_off_is_ignored_and_reported():
    mat("standard", _BumpMap=texture("n.png", bumps(), kind=1))
    assert_draws_as(hm.Material(albedo=(1, 1, 1)))
    assert "suspect-value" in codes(hm.validate("in"))


@pytest.mark.parametrize(
    ("shader", "keywords", "slot", "numbers", "expected"),
    [
        (
            "standard",
            "_METALLICGLOSSMAP",
            "_MetallicGlossMap",
            {"_GlossMapScale": 0.5, "_Metallic": 0},
            (0.8, 0.7, 1),
        ),
        ("urp", "_METALLICSPECGLOSSMAP", "_MetallicGlossMap", {"_Smoothness": 0.5}, (0.8, 0.7, 1)),
        ("urp", "_OCCLUSIONMAP", "_OcclusionMap", {"_OcclusionStrength": 0.5}, (0, 0.5, 0.7)),
        ("hdrp", "", "_MaskMap", {"_MetallicRemapMax": 0.5, "_SmoothnessRemapMin": 0.5}, (0.4, 0.2, 0.4)),
    ],
)
def test_packed_maps(shader, keywords, slot, numbers, expected):
    mat(shader, keywords, **{slot: texture("mask.png", texel(204, 102, 0, 153))}, **numbers)
    metallic, roughness, ao = expected
    assert_draws_as(hm.Material(albedo=(1, 1, 1), metallic=metallic, roughness=roughness, ao=ao))


def test_smoothness_in_the_albedos_alpha_is_no_opacity():
    base = texture("a.png", texel(255, 255, 255, 153), srgb=1)
    mat("standard", "_SMOOTHNESS_TEXTURE_ALBEDO_CHANNEL_A", _MainTex=base, _Mode=2)
    assert_draws_as(hm.Material(albedo=(1, 1, 1), roughness=0.4, states={"blend_mode": "alpha"}))


def test_import_settings_and_tiling():
    normal = texture("n.png", bumps(), kind=1, flip=1, wrap=(1, 2), point=True)
    mat(
        "hdrp",
        tiling=(2, 3, 0.25, 0.5),
        _BaseColorMap=texture("a.png", mottled(99, 99, 99)),
        _NormalMap=normal,
    )
    entries = converted()["parameters"]
    assert entries["albedo"]["srgb"] is False
    assert [entries["normal"][key] for key in ("convention", "wrap", "filter")] == [
        "directx",
        ["clamp", "mirror"],
        "nearest",
    ]
    assert entries["normal"]["transform"] == {"offset": [0.25, 1 - 3 - 0.5], "scale": [2, 3]}


def test_swizzle():
    swapped = texture("a.png", texel(255, 0, 255), srgb=1, more=f"swizzle: {0x09080005}")
    mat("urp-unlit", _BaseMap=swapped)
    assert_draws_as(hm.Material("Unlit", albedo=(1, 1, 0)))


@pytest.mark.parametrize(
    ("shader", "keywords", "numbers", "states"),
    [
        ("standard", "", {"_Mode": 1}, {"blend_mode": "mask"}),
        ("standard", "", {"_Mode": 3, "_Cull": 0}, {"blend_mode": "alpha"}),
        (
            "urp",
            "",
            {"_Surface": 1, "_Blend": 2, "_Cull": 0},
            {"blend_mode": "additive", "cull_mode": "none"},
        ),
        ("urp", "", {"_Surface": 1, "_Blend": 1}, {"blend_mode": "premultiplied"}),
        ("urp", "_ALPHAPREMULTIPLY_ON", {"_Surface": 1, "_Blend": 1}, {"blend_mode": "alpha"}),
        (
            "hdrp",
            "",
            {"_AlphaCutoffEnable": 1, "_DoubleSidedEnable": 1},
            {"blend_mode": "mask", "cull_mode": "none"},
        ),
    ],
)
def test_states(shader, keywords, numbers, states):
    mat(shader, keywords, **numbers)
    assert converted()["states"] == states


@pytest.mark.parametrize(
    ("shader", "numbers", "expected"),
    [
        ("specular", {"_Color": (0, 0, 0), "_SpecColor": (1, 1, 1)}, {"metallic": 1}),
        ("urp", {"_ClearCoat": 1, "_ClearCoatMask": 1}, {"clearcoat": 0}),
        (
            "urp-complex",
            {"_ClearCoat": 1, "_ClearCoatMask": 1, "_ClearCoatSmoothness": 0.75},
            {"clearcoat_roughness": 0.25},
        ),
        (
            "hdrp",
            {"_MaterialID": 2, "_Anisotropy": -0.5},
            {"anisotropy": 0.5, "anisotropy_rotation": np.pi / 2},
        ),
        (
            "hdrp",
            {"_MaterialID": 1, "_Anisotropy": 0.5, "_CoatMask": 0.5},
            {"anisotropy": 0, "clearcoat": 0.5},
        ),
        ("hdrp", {"_MaterialID": 0, "_SubsurfaceMask": 0.5}, {"subsurface": 0.5}),
        (
            "hdrp",
            {"_SurfaceType": 1, "_RefractionModel": 3, "_BaseColor": (1, 1, 1, 0.25)},
            {"transmission": 0.75},
        ),
    ],
)
def test_layers(shader, numbers, expected):
    mat(shader, **numbers)
    material, _ = imported("in")
    assert {name: material[name] for name in expected} == pytest.approx(expected, abs=1e-6)


def test_standards_detail_is_doubled_in_gamma_space():
    detail = texture("d.png", texel(170, 170, 170), srgb=1)
    mat("standard", "_DETAIL_MULX2", _Color=(0.5, 0.5, 0.5), _DetailAlbedoMap=detail)
    assert_draws_as(hm.Material(albedo=[float(to_linear(0.5) * to_linear(170 / 255) * 4.59479)] * 3))


def test_a_variant_inherits_and_follows_its_parent():
    normal = texture("n.png", bumps(), kind=1)
    parent = meta(mat("urp", "_NORMALMAP", name="base", _Smoothness=0.75, _Metallic=1, _BumpMap=normal))
    mat("standard", parent=parent, _Metallic=0.25)
    assert hm.convert("in", "out").ok
    child = hm.Library("out")["Materials/a"]
    assert (child["roughness"], child["metallic"], type(child["normal"])) == (0.25, 0.25, hm.Texture)
    mat("urp", name="base", _Smoothness=0.25)
    assert hm.convert("in", "out").ok
    assert hm.Library("out")["Materials/a"]["roughness"] == 0.75


def test_a_lost_parent_and_a_cycle_stop_only_their_materials():
    mat("urp", name="sound")
    mat("urp", name="orphan", parent="1" * 32)
    mat("urp", name="loop", parent=meta("in/Materials/loop.mat"))
    report = hm.convert("in", "out")
    assert [(each.code, each.line) for each in report.errors] == [
        ("parent-cycle", 10),
        ("missing-parent", 10),
    ]
    assert list(hm.Library("out")) == ["Materials/sound"]


def test_the_layouts_of_unity_5():
    entry = "      data:\n        first:\n          name: {}\n        second: {}\n"
    floats = entry.format("_Glossiness", ".75") + entry.format("_Metallic", 1)
    colors = "    - first:\n        name: _Color\n      second: {r: 1, g: 0, b: 0, a: 1}\n"
    head = mat("standard").read_text().partition("    m_Floats")[0]
    write("in/Materials/a.mat", f"{head}    m_Floats:\n{floats}    m_Colors:\n{colors}")
    assert_draws_as(hm.Material(albedo=(1, 0, 0), metallic=1, roughness=0.25))


@pytest.mark.parametrize(
    ("name", "text", "label"),
    [
        ("w.shader", 'Shader "Sea/Water" { Properties { _Color ("", Color) } }', 'the shader "Sea/Water"'),
        ("Toon.shadergraph", '{"m_OverrideReferenceName": "_Color"}', 'the Shader Graph "Toon"'),
    ],
)
def test_a_custom_shader_is_named(name, text, label):
    mat(meta(write(f"in/{name}", text)), _Color=(0, 1, 0), _BaseColor=(1, 0, 0))
    material, report = imported("in")
    assert [(label in each.message, each.line) for each in report.diagnostics] == [(True, 9)]
    assert material["albedo"][:3] == (0, 1, 0)
    assert any(label in each.message for each in hm.validate("in").diagnostics)


def test_a_materials_images_are_no_texture_set_and_the_editors_cache_is_skipped():
    write("in/ProjectSettings/ProjectVersion.txt", "m_EditorVersion: 2022.3.1f1\n")
    texture("oak_normal.png", bumps(), kind=1, root="in/Assets")
    mat(
        "urp",
        root="in/Assets",
        _BaseMap=texture("oak_albedo.png", mottled(9, 99, 9), srgb=1, root="in/Assets"),
    )
    mat("urp", root="in/Library/PackageCache/com.unity.x")
    assert list(hm.Library("in")) == ["Assets/Materials/a"]
    assert isinstance(hm.load("in/Assets/Materials/a.mat")["albedo"], hm.Texture)
    assert hm.convert("in/Assets/Materials/a.mat", "out").ok


def test_outside_a_project_only_the_sources_are_searched():
    mat("urp", _BaseMap=texture("a.png", mottled(9, 99, 9), srgb=1))
    assert codes(hm.convert("in/Materials", "out")) == ["missing-texture"]
    assert hm.convert("in/Materials", "out", allow="in/Art").ok


def test_a_link_out_of_the_sources_is_refused():
    mat("urp", _BaseMap=texture("a.png", None))
    Path("in/Art/a.png").symlink_to(write("private.png", mottled(1, 2, 3)).absolute())
    assert set(codes(hm.convert("in", "out"))) == {"outside-sources"}
    assert not list(Path("out").rglob("*.png"))


def test_copies_of_a_pack_each_use_their_own_textures():
    for root, red in ("in/x", 0), ("in/y", 255):
        mat("urp-unlit", root=root, _BaseMap=texture("a.png", texel(red, 0, 0), srgb=1, root=root))
    assert [pixels(each)[16, 16, 0] for each in hm.Library("in").values()] == [0, 255]


def test_a_zipped_project():
    mat("urp-unlit", _BaseMap=texture("a.png", texel(255, 0, 0), srgb=1))
    with zipfile.ZipFile("pack.zip", "w") as archive:
        for path in Path("in").rglob("*"):
            archive.write(path)
    assert_draws_as(hm.Material("Unlit", albedo=(1, 0, 0)), "pack.zip")


def test_meta_files_are_read_a_fixed_number_of_times(monkeypatch):
    for index in range(20):
        mat("urp", name=f"m{index}", _BaseMap=texture(f"{index}.png", texel(index, 0, 0), srgb=1))
    reads, guid_in = [], asset_index.guid_in
    monkeypatch.setattr(asset_index, "guid_in", lambda head: reads.append(head) or guid_in(head))
    assert hm.convert("in", "out", jobs=1).ok
    assert 20 <= len(reads) <= 40


def test_a_changed_import_setting_is_converted_again():
    mat("urp", _BaseMap=texture("a.png", mottled(9, 99, 9), srgb=1))
    imported("in")
    texture("a.png", None, srgb=1, wrap=(1, 1))
    assert converted()["parameters"]["albedo"]["wrap"] == "clamp"


def test_files_as_windows_saves_them():
    mat("urp-unlit", name="Béton ciré", _BaseMap=texture("côté a.png", texel(255, 0, 0), srgb=1))
    Path("in/Art/côté a.png").rename("in/Art/Côté A.PNG")
    for path in [*Path("in").rglob("*.mat"), *Path("in").rglob("*.meta")]:
        path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n"))
    assert_draws_as(hm.Material("Unlit", albedo=(1, 0, 0)))


def test_validate_finds_faults_at_their_lines():
    slots = {
        "_BaseMap": texture("gone.png", None, srgb=1),
        "_BumpMap": texture("n.png", bumps(), srgb=1),
        "_OcclusionMap": "7" * 32,
        "_DetailNormalMap": texture("grey.png", mottled(128, 128, 128), kind=1),
    }
    path = mat("urp", "_NORMALMAP _OCCLUSIONMAP _DETAIL_MULX2", _Smoothness=3, **slots)
    found = [(each.code, each.line) for each in hm.validate("in").diagnostics if each.severity != "info"]
    assert found == [
        ("missing-texture", line_of(path, slots["_BaseMap"])),
        ("wrong-color-space", line_of(path, slots["_BumpMap"])),
        ("missing-texture", line_of(path, slots["_OcclusionMap"])),
        ("not-a-normal-map", line_of(path, slots["_DetailNormalMap"])),
        ("out-of-range", line_of(path, "_Smoothness")),
    ]


def test_matlab_data_is_an_error_only_if_it_is_named():
    mat("urp")
    write("in/data.mat", b"MATLAB 5.0 MAT-file" + bytes(200))
    for report in hm.convert("in", "out"), hm.validate("in"):
        assert [(each.code, "MATLAB" in each.message) for each in report.diagnostics] == [
            ("unused-file", True)
        ]
    assert ["MATLAB" in each.message for each in hm.validate("in/data.mat").errors] == [True]


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda text: "\0\0\0\x16" * 5 + "2021.3.5f1\0", "binary"),
        (lambda text: "", "empty"),
        (lambda text: text.partition("    m_Colors")[0], "ends before"),
        (lambda text: text.replace("_Metallic: 1", "_Metallic: much"), "finite number"),
        (lambda text: text.replace("    m_Floats", "<<<<<<< HEAD\n    m_Floats"), "not valid YAML"),
        (lambda text: text + "  a: &a [1]\n  b: [*a, *a]\n", "alias"),
        (lambda text: text + "  a: " + "[" * 100_000, "deep"),
    ],
)
def test_a_bad_file_gets_one_clear_error(change, words):
    path = mat("urp", _Metallic=1)
    write(path, change(path.read_text()))
    for report in hm.convert("in", "out"), hm.validate("in"):
        assert [words in each.message for each in report.errors] == [True]


def test_the_samples_lack_only_their_textures(shared):
    report = hm.convert(shared / "samples/unity", "out", jobs=1)
    assert {each.code for each in report.errors} == {"missing-texture"}
    assert len(report.materials) == len(list((shared / "samples/unity").rglob("*.mat")))


def add_stand_ins(root):
    """Supplies the samples' images. Each of HDRP's mask maps holds what its twins read from their own maps."""
    grey = {name: mottled(150, size=(8, 8), seed=seed) for seed, name in enumerate(["metal", "ao", "smooth"])}
    linear = {name: np.rint(to_linear(grey[name] / 255) * 255).astype(np.uint8) for name in ("metal", "ao")}
    for each in list(root.rglob("*.png.meta")):
        write(each, each.read_text().replace("filterMode: 0", "filterMode: 1"))  # the twins differ in that
        path = each.with_suffix("")
        if "MaskMap" in path.name:
            write(path, np.dstack([linear["metal"], linear["ao"], grey["ao"], grey["smooth"]]))
        else:
            color = grey["ao" if path.stem == "occlusion" else "metal"]
            write(
                path, bumps(8) if path.stem == "normal" else np.dstack([color, color, color, grey["smooth"]])
            )


def test_the_samples_twins_draw_alike(shared):
    add_stand_ins(Path(shutil.copytree(shared / "samples/unity", "in", copy_function=shutil.copyfile)))
    twins = defaultdict(dict)
    for key, material in hm.Library("in").items():
        pipeline, name = key.split("/")[-2:]
        twins[name][pipeline] = pixels(material).astype(int)
    triples = {name: np.stack(list(each.values())) for name, each in twins.items() if len(each) == 3}
    differing = [name for name, each in triples.items() if np.ptp(each, axis=0).max() > 1]
    assert len(triples) == 35
    assert differing == ["EmissiveTextureFactor"]  # its red is 2, which only Standard takes for a gamma value
    assert (twins[differing[0]]["Universal"] == twins[differing[0]]["HighDefinition"]).all()


@pytest.mark.parametrize("color", [(200, 20, 20, 150), (200, 20, 20)])
def test_a_converted_metallic_map_names_its_channel(color):
    mat("urp", "_METALLICSPECGLOSSMAP", _MetallicGlossMap=texture("m.png", mottled(*color)))
    assert converted()["parameters"]["metallic"]["channel"] == "r"
    assert "color-in-grey-map" not in codes(hm.validate("out"))


@pytest.mark.parametrize(
    ("old", "new", "advice"), [("\n  ", "\n\t", "tabs"), ("m_Name: ", "m_Name:\xa0", "no-break")]
)
def test_invisible_characters_that_break_yaml_are_named(old, new, advice):
    path = mat("urp")
    write(path, path.read_text().replace(old, new))
    (error,) = hm.validate("in").errors
    assert advice in error.hint
