"""`convert --preset`, and the mesh that exported USD is bound to."""

import io
import json
import struct
from pathlib import Path

import numpy as np
import PIL.Image
import pytest

import horsemat as hm
from helpers import bumps, cli, imported, mottled, pixels, write


@pytest.fixture
def material():
    return hm.Material(
        name="old brick",
        albedo=write("own/a.png", mottled(150, 100, 50)),
        normal=write("own/n.png", bumps(16)),
        roughness=write("own/r.png", mottled(90)),
        metallic=0.2,
    )


def read_glb(path):
    """Its JSON, and its images."""
    data = Path(path).read_bytes()
    (length,) = struct.unpack_from("<I", data, 12)
    members, buffer = json.loads(data[20 : 20 + length]), data[28 + length :]
    views = (members["bufferViews"][each["bufferView"]] for each in members.get("images", ()))
    return members, [
        PIL.Image.open(io.BytesIO(buffer[each["byteOffset"] :][: each["byteLength"]])) for each in views
    ]


def test_unreal_gets_its_names_packing_and_normals(material):
    back, _ = imported(material, preset="unreal")
    files = {each.name: np.asarray(PIL.Image.open(each)) for each in Path("out").rglob("*.png")}
    assert sorted(files) == ["T_OldBrick_D.png", "T_OldBrick_N.png", "T_OldBrick_ORM.png"]
    assert (files["T_OldBrick_N.png"][..., 1] == 255 - bumps(16)[..., 1]).all()
    assert (files["T_OldBrick_ORM.png"] == mottled(90) * [0, 1, 0] + [255, 0, 51]).all()
    assert (back["normal"].convention, back["roughness"].channel, back["metallic"]) == ("directx", "g", 0.2)


def test_a_material_file_gives_its_textures_its_own_name():
    hm.Material(albedo=write("own/a.jpg", mottled(150, 100, 50))).save("own/wall.material.json")
    assert cli("convert", "own", "-o", "out", "--preset", "unreal").returncode == 0
    assert Path("out/textures/wall/T_Wall_D.png").exists()


def test_the_web_gets_webp_in_glb_with_exact_normals(material):
    members, images = read_glb(hm.convert(material, "web", preset="web").outputs[0])
    assert members["extensionsRequired"] == members["extensionsUsed"] == ["EXT_texture_webp"]
    assert {each["mimeType"] for each in members["images"]} == {"image/webp"}
    assert {each.format for each in images} == {"WEBP"}
    texture = members["textures"][members["materials"][0]["normalTexture"]["index"]]
    assert "source" not in texture
    normal = np.asarray(images[texture["extensions"]["EXT_texture_webp"]["source"]])
    assert np.abs(normal.astype(int) - bumps(16)).max() <= 1  # it is brought to unit length
    assert np.abs(pixels(imported("web")[0]).astype(int) - pixels(material)).mean() < 1


def test_colour_that_lossy_webp_would_smear_is_lossless():
    checks = np.uint8([[255, 0, 0], [0, 0, 255]])[np.indices((16, 16)).sum(0) % 2]
    report = hm.convert(hm.Material(albedo=write("own/a.png", checks)), "web", preset="web")
    assert (np.asarray(read_glb(report.outputs[0])[1][0]) == checks).all()


def test_a_jpeg_that_is_smaller_than_its_webp_stays():
    source = write("own/n.jpg", bumps(128))
    members, images = read_glb(hm.convert(hm.Material(normal=source), "web", preset="web").outputs[0])
    assert [each.format for each in images] == ["JPEG"] and "extensionsRequired" not in members


@pytest.mark.parametrize(("options", "width"), [({}, 2048), ({"max_size": 512}, 512)])
def test_an_option_that_is_given_wins_over_the_preset(options, width):
    wide = hm.Material(albedo=write("own/a.png", mottled(150, 100, 50, size=(4096, 8))))
    assert read_glb(hm.convert(wide, "web", preset="web", **options).outputs[0])[1][0].width == width


@pytest.mark.parametrize(
    "options", [{"preset": "wbe"}, {"preset": "web", "to": "usd"}, {"preset": "unreal", "to": "glb"}]
)
def test_a_preset_that_cannot_apply_is_refused(material, options):
    with pytest.raises(hm.UsageError):
        hm.convert(material, "out", **options)


def test_usd_binds_its_material_to_a_sphere_that_faces_outward(material):
    from pxr import Usd, UsdGeom, UsdShade

    (path,) = (each for each in hm.convert(material, "out", to="usd").outputs if each.suffix == ".usda")
    stage = Usd.Stage.Open(str(path.absolute()))
    (mesh,) = (UsdGeom.Mesh(each) for each in stage.Traverse() if each.IsA(UsdGeom.Mesh))
    assert UsdShade.MaterialBindingAPI(mesh).ComputeBoundMaterial()[0].GetPrim() == stage.GetDefaultPrim()
    points, counts = np.array(mesh.GetPointsAttr().Get()), mesh.GetFaceVertexCountsAttr().Get()
    assert len(UsdGeom.PrimvarsAPI(mesh).GetPrimvar("st").Get()) == len(points)
    for face in np.split(np.array(mesh.GetFaceVertexIndicesAttr().Get()), np.cumsum(counts)[:-1]):
        assert np.linalg.det(points[face[:3]]) > 0


@pytest.mark.parametrize(("preset", "own"), [("web", "glb"), ("unreal", "horsemat")])
def test_a_preset_with_another_format_is_named_in_the_error(preset, own):
    with pytest.raises(hm.UsageError, match=f"the preset {preset} writes the format {own}, not godot"):
        hm.convert(hm.Material(), "out", preset=preset, to="godot")


def test_a_default_value_that_is_given_wins_over_the_preset():
    source = write("own/bumps.png", bumps(16))
    kept, _ = imported(hm.Material(normal=source), preset="unreal", normals="keep")
    assert np.array_equal(hm.Image.open(kept["normal"].source), hm.Image.open(source))
    with pytest.raises(hm.UsageError, match="not horsemat"):
        hm.convert(hm.Material(), "web", preset="web", to="horsemat")
