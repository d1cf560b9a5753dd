"""Writing Unity's materials."""

import re
from pathlib import Path

import numpy as np
import PIL.Image
import pytest
import yaml

import horsemat as hm
from helpers import bumps, cli, codes, mottled, pixels, to_srgb, write

PIPELINES = ["built-in", "urp", "hdrp"]
TILED = {"scale": (2, 3), "offset": (0.25, 0.1)}


def image(name, *values, **options):
    texels = bumps(16) if name == "normal" else mottled(*values, seed=len(name))
    return hm.Texture(write(f"art/{name}.png", texels), **options)


def examples():
    orm = {
        name: image("orm", 200, 110, 60, channel=c)
        for name, c in zip(("ao", "roughness", "metallic"), "rgb", strict=True)
    }
    return {
        "plain": hm.Material(
            albedo=(0.6, 0.2, 0.01), metallic=0.3, roughness=0.35, ao=0.6, emissive=(0.1, 0, 1.5)
        ),
        "packed": hm.Material(
            albedo=image("wood", 150, 100, 50, factor=(1, 0.5, 0.8)),
            normal=image("normal", factor=0.6),
            **orm,
        ),
        "apart": hm.Material(
            roughness=image("rough", 90, factor=0.8), ao=image("occlusion", 140, factor=0.7), metallic=1
        ),
        "metal": hm.Material(normal=image("normal"), metallic=image("metal", 200)),
        "tiled": hm.Material(
            albedo=image("wood", 150, 100, 50, wrap=("mirror", "clamp"), filter="nearest", transform=TILED)
        ),
        "glowing": hm.Material(emissive=image("glow", 80, 40, 20), emissive_strength=3),
        "cutout": hm.Material(
            albedo=image("leaf", 50, 150, 50, 128), alpha_cutoff=0.49, states={"blend_mode": "mask"}
        ),
        "faded": hm.Material(opacity=image("veil", 100), states={"blend_mode": "alpha"}),
        "unlit": hm.Material("Unlit", albedo=(0.2, 0.4, 0.6)),
        "sign": hm.Material("Unlit", albedo=image("wood", 150, 100, 50)),
        "ghost": hm.Material(
            "Unlit",
            albedo=image("wood", 150, 100, 50),
            opacity=0.5,
            states={"blend_mode": "additive", "cull_mode": "none"},
        ),
    }


def extras(pipeline):
    """What only some pipelines hold."""
    detail = hm.Material(
        albedo=image("wood", 150, 100, 50, transform=TILED),
        detail_albedo=image("grain", 100, 100, 100, transform={"scale": (4, 4)}),
        detail_normal=image("normal", transform={"scale": (4, 4)}),
    )
    return {
        "built-in": {"detail": hm.Material(detail_normal=detail["detail_normal"], detail_mask=0.6)},
        "urp": {"detail": detail, "coat": hm.Material(clearcoat=image("coat", 200), clearcoat_roughness=0.2)},
        "hdrp": {
            "coat": hm.Material(clearcoat=image("coat", 200), states={"cull_mode": "none"}),
            "brushed": hm.Material(metallic=1, anisotropy=0.7, anisotropy_rotation=np.pi / 2),
            "glass": hm.Material(
                transmission=0.9, ior=1.4, thickness=1, attenuation_color=(0.5, 1, 1), attenuation_distance=2
            ),
            "deep": hm.Material(height=image("depth", 150), height_scale=0.05),
        },
    }[pipeline]


def files(folder):
    paths = (each for each in Path(folder).rglob("*") if each.is_file() and ".horsemat" not in each.parts)
    return {each.relative_to(folder).as_posix(): each.read_bytes() for each in paths}


def guid(path):
    return re.search(r"guid: (\w+)", Path(f"{path}.meta").read_text())[1]


@pytest.mark.parametrize("pipeline", PIPELINES)
def test_out_and_back_draws_the_same(pipeline):
    materials = examples() | extras(pipeline)
    report = hm.convert(materials, "out", to="unity", pipeline=pipeline, jobs=1)
    assert not report.diagnostics
    back = hm.Library("out")
    assert set(back) == set(materials)
    errors = {
        key: np.abs(pixels(back[key]).astype(int) - pixels(each)).max() for key, each in materials.items()
    }
    assert {key: error for key, error in errors.items() if error > 1} == {}
    assert hm.validate("out", fast=True).diagnostics == ()


@pytest.mark.parametrize(
    ("pipeline", "slot", "tint"),
    [
        ("built-in", "_MainTex", "_Color"),
        ("urp", "_BaseMap", "_BaseColor"),
        ("hdrp", "_BaseColorMap", "_BaseColor"),
    ],
)
def test_an_independent_parser_reads_it(pipeline, slot, tint):
    unityparser = pytest.importorskip("unityparser")
    materials = examples()
    materials["named"] = hm.Material(name='yes: "a" #1\n- {é}')
    assert hm.convert(materials, "out", to="unity", pipeline=pipeline, jobs=1).ok
    parsed = {
        path.stem: unityparser.UnityDocument.load_yaml(path).entry for path in Path("out").glob("*.mat")
    }
    assert set(parsed) == set(materials)
    saved = parsed["packed"].m_SavedProperties
    slots, colors = (
        {k: v for each in saved[key] for k, v in each.items()} for key in ("m_TexEnvs", "m_Colors")
    )
    assert [float(colors[tint][key]) for key in "rgb"] == pytest.approx(to_srgb([1, 0.5, 0.8]))
    assert slots[slot]["m_Texture"]["guid"] == guid("out/textures/packed/wood.png")


@pytest.mark.parametrize("pipeline", PIPELINES)
def test_import_settings_suit_each_map(pipeline):
    assert hm.convert({"a": examples()["packed"]}, "out", to="unity", pipeline=pipeline).ok
    metas = {
        path.name: yaml.safe_load(path.read_text())["TextureImporter"]
        for path in Path("out").rglob("*.png.meta")
    }
    kinds = {name: (each["textureType"], each["mipmaps"]["sRGBTexture"]) for name, each in metas.items()}
    assert (kinds.pop("wood.png.meta"), kinds.pop("normal.png.meta")) == ((0, 1), (1, 0))
    assert set(kinds.values()) == {(0, 0)}
    (packed,) = [*Path("out").rglob("*_mask.png"), *Path("out").rglob("*_smoothness.png")]
    texels, orm = np.asarray(PIL.Image.open(packed)), mottled(200, 110, 60, seed=3)
    assert (texels[..., 0] == orm[..., 2]).all()
    assert (texels[..., 3] == 255 - orm[..., 1]).all()


def test_a_directx_normal_map_is_written_green_up():
    assert hm.convert(hm.Material(normal=image("normal", convention="directx")), "out", to="unity").ok
    (path,) = Path("out").rglob("*.png")
    assert (np.asarray(PIL.Image.open(path)) == np.abs([0, 255, 0] - bumps(16).astype(int))).all()


def test_standards_detail_is_stored_for_its_doubling_in_gamma_space():
    material = hm.Material(detail_albedo=image("grain", 100, 100, 100))
    assert hm.convert(material, "out", to="unity", pipeline="built-in").ok
    (path,) = Path("out").rglob("*.png")
    expected = to_srgb(mottled(100, 100, 100, seed=5) / 255 * 2 / 4.59479) * 255
    assert np.abs(np.asarray(PIL.Image.open(path)) - expected).max() <= 0.5


def test_what_a_pipeline_cannot_hold_is_reported():
    material = hm.Material(sheen_color=(1, 1, 1), clearcoat=1, states={"cull_mode": "none"})
    (found,) = hm.convert(material, "out", to="unity", pipeline="built-in").diagnostics
    assert found.code == "dropped-feature"
    assert all(name in found.message for name in ("Standard", "sheen_color", "clearcoat", "cull_mode"))


def test_maps_that_tile_differently_are_baked_into_one_tiling():
    material = hm.Material(
        albedo=image("wood", 150, 100, 50, transform={"scale": (2, 2)}), ao=image("occlusion", 140)
    )
    assert not hm.convert({"a": material}, "out", to="unity").diagnostics
    assert np.abs(pixels(hm.Library("out")["a"]).astype(int) - pixels(material)).max() <= 1


@pytest.fixture
def library(wood):
    for name, wrap in ("a", "repeat"), ("b", "repeat"), ("c", "clamp"):
        hm.Material(albedo=hm.Texture(wood, wrap=wrap)).save(f"in/{name}.material.json")


@pytest.mark.usefixtures("library")
def test_guids_are_stable_and_an_image_is_shared_where_its_settings_are():
    assert hm.convert("in", "out", to="unity").ok
    assert cli("convert", "in", "-o", "other", "--to", "unity", "--pipeline", "urp").returncode == 0
    assert files("out") == files("other")
    assets = [name for name in files("out") if not name.endswith(".meta")]
    assert sorted(assets) == ["a.mat", "b.mat", "c.mat", "textures/a/wood.png", "textures/c/wood.png"]
    assert len({guid(f"out/{name}") for name in assets}) == 5
    assert not hm.convert("in", "out", to="unity").outputs
    write("in/wood.png", mottled(1, 2, 3))
    assert {each.name for each in hm.convert("in", "out", to="unity").outputs} == {"wood.png"}
    assert {each.suffix for each in hm.convert("in", "out", to="unity", pipeline="hdrp").outputs} == {".mat"}


@pytest.mark.usefixtures("library")
def test_two_libraries_in_one_project_have_their_own_guids_and_keep_them_when_moved():
    for name in "xy":
        hm.convert("in", f"Assets/{name}", to="unity")
    before = guid("Assets/x/a.mat")
    assert before != guid("Assets/y/a.mat")
    Path("Assets/x").rename("Assets/z")
    assert hm.convert("in", "Assets/z", to="unity", pipeline="hdrp").ok
    assert guid("Assets/z/a.mat") == before


@pytest.mark.usefixtures("library")
def test_prune_removes_meta_files_and_keeps_what_a_users_material_uses():
    hm.convert("in", "out", to="unity")
    write("out/mine.mat", Path("out/c.mat").read_text())
    for name in "ac":
        Path(f"in/{name}.material.json").unlink()
    assert {each.name for each in hm.convert("in", "out", to="unity", prune=True).removed} == {
        *("a.mat", "a.mat.meta", "c.mat", "c.mat.meta")
    }
    assert hm.validate("out", fast=True).ok


@pytest.mark.usefixtures("library")
def test_an_edited_import_setting_is_kept():
    hm.convert("in", "out", to="unity")
    path = Path("out/textures/a/wood.png.meta")
    write(path, edited := path.read_text().replace("aniso: 1", "aniso: 8"))
    write("in/wood.png", mottled(1, 2, 3))
    assert hm.convert("in", "out", to="unity").ok
    assert path.read_text() == edited


def save_as_the_editor_does(path, *edits):
    """Give a .meta file the editor's spelling and further settings, and Windows's line ends. Return its contents."""
    text = re.sub(r"(?m)^(  (userData|assetBundle\w+):)$", r"\1 ", path.read_text())
    standalone = (
        "  - serializedVersion: 3\n    buildTarget: Standalone\n    maxTextureSize: 512\n    overridden: 1\n"
    )
    for old, new in (
        ("serializedVersion: 11", "serializedVersion: 13"),
        ("0.5000", "0.5\n    fadeOut: 0"),
        ("    overridden: 0\n", "    overridden: 0\n" + standalone),
        *edits,
    ):
        text = text.replace(old, new)
    path.write_bytes(text.replace("\n", "\r\n").encode())
    return path.read_bytes()


def mirror_the_wood_of_c():
    Path("in/c.material.json").unlink()
    hm.Material(albedo=hm.Texture("in/wood.png", wrap="mirror")).save("in/c.material.json")


@pytest.mark.usefixtures("library")
def test_a_meta_file_that_was_only_saved_again_is_no_edit():
    hm.convert("in", "out", to="unity")
    for path in Path("out").rglob("*.meta"):
        save_as_the_editor_does(path)
    before = files("out")
    assert not hm.convert("in", "out", to="unity", force=True).diagnostics
    assert files("out") == before
    Path("in/c.material.json").unlink()
    removed = hm.convert("in", "out", to="unity", prune=True).removed
    assert [each.name for each in removed] == ["c.mat", "c.mat.meta", "wood.png", "wood.png.meta"]


@pytest.mark.usefixtures("library")
@pytest.mark.parametrize("keeper", ["setting", "prefab"])
def test_prune_keeps_a_material_with_an_edited_setting_or_a_prefab(keeper):
    hm.convert("in", "out", to="unity")
    if keeper == "setting":
        save_as_the_editor_does(Path("out/textures/c/wood.png.meta"), ("aniso: 1", "aniso: 8"))
    else:
        write(
            "out/crate.prefab",
            f"  m_Materials:\n  - {{fileID: 2100000, guid: {guid('out/c.mat')}, type: 2}}\n",
        )
    Path("in/c.material.json").unlink()
    report = hm.convert("in", "out", to="unity", prune=True)
    assert (codes(report), report.removed) == (["stale-output"], ())


@pytest.mark.usefixtures("library")
@pytest.mark.parametrize(
    ("user", "text"),
    [
        ("Level.unity", "  - {{fileID: 2100000, guid: {}, type: 2}}\n"),
        ("crate.fbx.meta", "guid: " + "1" * 32 + "\n    second: {{fileID: 2100000, guid: {}, type: 2}}\n"),
        ("Water.shadergraph", r'{{"m_SerializedTexture": "{{\"fileID\":2800000,\"guid\":\"{}\"}}"}}'),
    ],
)
def test_prune_keeps_what_the_rest_of_the_project_uses(user, text):
    write("game/ProjectSettings/ProjectVersion.txt", "")
    hm.convert("in", "game/Assets/out", to="unity")
    write(f"game/Assets/Scenes/{user}", text.format(guid("game/Assets/out/c.mat")))
    for name in "ac":
        Path(f"in/{name}.material.json").unlink()
    removed = {each.name for each in hm.convert("in", "game/Assets/out", to="unity", prune=True).removed}
    assert "a.mat" in removed and "c.mat" not in removed


@pytest.mark.usefixtures("library")
def test_a_new_import_setting_goes_into_the_editors_file():
    hm.convert("in", "out", to="unity")
    path = Path("out/textures/c/wood.png.meta")
    saved = save_as_the_editor_does(path, ("aniso: 1", "aniso: 8"))
    mirror_the_wood_of_c()
    assert not hm.convert("in", "out", to="unity").diagnostics
    assert (
        path.read_bytes()
        == saved.replace(b"wrapU: 1", b"wrapU: 2").replace(b"wrapV: 1", b"wrapV: 2")
        != saved
    )


@pytest.mark.usefixtures("library")
@pytest.mark.parametrize(("flag", "wrap"), [("keep_edits", b"wrapU: 0"), ("force", b"wrapU: 2")])
def test_an_import_setting_that_both_changed_conflicts_until_it_is_settled(flag, wrap):
    hm.convert("in", "out", to="unity")
    path = Path("out/textures/c/wood.png.meta")
    saved = save_as_the_editor_does(path, ("wrapU: 1", "wrapU: 0")).replace(b"wrapV: 1", b"wrapV: 2")
    mirror_the_wood_of_c()
    for _ in range(2):
        (error,) = hm.convert("in", "out", to="unity").errors
        assert 'wrapU" is 0 here, and its source now gives 2' in error.message
        assert path.read_bytes() == saved
    assert hm.convert("in", "out", to="unity", **{flag: True}).ok
    assert not hm.convert("in", "out", to="unity").diagnostics
    assert path.read_bytes() == saved.replace(b"wrapU: 0", wrap)


def test_a_pipeline_is_only_for_unity():
    with pytest.raises(hm.UsageError, match="pipeline is for the format unity"):
        hm.convert(hm.Material(), "out", to="gltf", pipeline="hdrp")


def test_a_detail_normal_of_no_strength_is_flat_in_hdrp():
    write("in/n.png", bumps(8))
    entry = {"type": "texture", "value": "n.png", "factor": 0}
    write("in/a.material.json", {"shader": "PBR", "parameters": {"detail_normal": entry}})
    assert hm.convert("in", "out", to="unity", pipeline="hdrp").ok
    (detail,) = Path("out").rglob("*_detail.png")
    assert np.abs(np.asarray(PIL.Image.open(detail)) - 127.5).max() <= 0.5
