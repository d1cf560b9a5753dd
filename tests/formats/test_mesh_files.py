"""OBJ, glTF and GLB files as shapes and as whole models."""

import base64
from pathlib import Path

import numpy as np
import pytest

import horsemat as hm
from helpers import FLAT_ON, cli, flat, mottled, pixels, write

SQUARE = "v -1 -1 0\nv 1 -1 0\nv 1 1 0\nv -1 1 0\nvt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\n"


def square_gltf(node=None, mode=5, **more):
    corners = np.array([(-1, -1, 0), (1, -1, 0), (-1, 1, 0), (1, 1, 0)], "<f4")
    uvs = np.array([(0, 255), (255, 255), (0, 0), (255, 0)], "u1")
    data = np.hstack([corners.view("u1"), uvs, uvs * 0]).tobytes()
    members = {
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": [0]}],
        "nodes": [{"mesh": 0, **(node or {})}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0, "TEXCOORD_0": 1}, "mode": mode}]}],
        "accessors": [
            {"bufferView": 0, "componentType": 5126, "count": 4, "type": "VEC3"},
            {
                "bufferView": 0,
                "byteOffset": 12,
                "componentType": 5121,
                "normalized": True,
                "count": 4,
                "type": "VEC2",
            },
        ],
        "bufferViews": [{"buffer": 0, "byteLength": len(data), "byteStride": 16}],
        "buffers": [{"byteLength": len(data), "uri": f"data:;base64,{base64.b64encode(data).decode()}"}],
    }
    return write("square.gltf", members | more)


@pytest.mark.parametrize(
    "faces", ["f 1/1 2/2 3/3 4/4", "f -4/-4 -3/-3 \\\n -2/-2\r\nvn 0 0 1\nf 1/1/1 3/3/1 4/4/1", None]
)
def test_a_square_from_a_file_is_the_plane(faces):
    path, material = (
        write("a.obj", SQUARE + faces) if faces else square_gltf(),
        hm.Material(albedo=mottled(99, 150, 200)),
    )
    assert np.abs(flat(material, shape=path).astype(int) - flat(material)).max() <= 1


def test_a_concave_polygon_keeps_its_notch():
    path = write("a.obj", "v 1 1 0\nv 0 0 0\nv -1 1 0\nv -1 -1 0\nv 1 -1 0\nf 1 2 3 4 5")
    assert flat(hm.Material(), shape=path, size=64)[..., 3].mean() / 255 == pytest.approx(0.75, abs=0.01)


@pytest.mark.parametrize("as_model", [False, True])
def test_nodes_place_their_meshes(as_model):
    turn = [0, 0, np.sin(np.pi / 4), np.cos(np.pi / 4)]
    path = square_gltf({"scale": [-0.5, 0.25, 1], "rotation": turn, "translation": [0.75, 0.5, 0]})
    shown = (
        pixels(hm.Scene.load(path), camera=FLAT_ON)
        if as_model
        else flat(hm.Material(), shape=hm.Mesh.load(path))
    )
    assert shown[:16, 24:, 3].min() == 255 and shown[..., 3].mean() == pytest.approx(255 / 8, abs=1)


def test_a_model_is_drawn_with_its_own_materials_and_fills_the_picture():
    write("in/chair.mtl", "newmtl red\nKd 1 0 0\nnewmtl blue\nKd 0 0 1")
    write("in/chair.obj", f"mtllib chair.mtl\n{SQUARE}usemtl red\nf 1 2 3\nusemtl blue\nf 1 3 4")
    assert cli("render", "in", "-o", "whole", "--model", "--view", "albedo", "--size", 64).returncode == 0
    shown = np.asarray(hm.Image.open("whole/chair.png"))
    assert (shown[44, 44].tolist(), shown[20, 20].tolist()) == ([255, 0, 0, 255], [0, 0, 255, 255])
    assert shown[..., 3].mean() > 0.7 * 255 and not shown[0, :, 3].any()
    assert hm.thumbnails("in/chair.obj", "each", size=8).outputs == (
        Path("each/chair/blue.png"),
        Path("each/chair/red.png"),
    )


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: write("a.obj", SQUARE + "f 1 2 9"), r"a\.obj:9: .* out of range"),
        (lambda: write("a.obj", "v 1 nan 0"), r"a\.obj:1: "),
        (lambda: write("a.obj", SQUARE), "no triangles"),
        (lambda: "gone.glb", "no such file"),
        (lambda: write("a.fbx", ""), "glTF, GLB, OBJ or USD"),
        (lambda: square_gltf({"children": [0]}), "is its own"),
        (lambda: square_gltf(mode=0), "no triangles"),
        (lambda: square_gltf(extensionsRequired=["EXT_unknown_geometry"]), "EXT_unknown_geometry"),
        (lambda: square_gltf(bufferViews=[{"buffer": 0, "byteLength": 20}]), "too short"),
    ],
)
def test_a_bad_mesh_is_refused_with_its_cause(make, cause):
    with pytest.raises(hm.InputError, match=cause):
        hm.render(hm.Material(), shape=make())


def test_khronos_texture_settings_show_no_red_cross(shared):
    for path in (shared / "corpus/gltf/TextureSettingsTest").glob("*/*.gl*"):
        red, green, _, _ = pixels(hm.Scene.load(path), view="albedo", size=256).astype(int).transpose(2, 0, 1)
        assert (green > red + 100).sum() > 1000 and not (red > green + 100).any()


def test_an_edit_to_a_shapes_buffer_redraws():
    def redrawn(scale):
        write("a.bin", (np.array([(0, 0, 0), (1, 0, 0), (0, scale, 0), (1, 1, 0)], "<f4")).tobytes())
        return len(hm.thumbnails(hm.presets["gold"].path, "out", shape=path, size=8).outputs)

    path = square_gltf(
        buffers=[{"byteLength": 48, "uri": "a.bin"}],
        bufferViews=[{"buffer": 0, "byteLength": 48}],
        meshes=[{"primitives": [{"attributes": {"POSITION": 0}, "mode": 5}]}],
    )
    assert [redrawn(1), redrawn(1), redrawn(2)] == [1, 0, 1]


def test_a_nodes_weights_replace_its_meshs_and_it_may_be_scaled_flat():
    primitive = {"attributes": {"POSITION": 0}, "mode": 5, "targets": [{"POSITION": 0}]}
    path = square_gltf(
        {"weights": [-0.5], "scale": [1, 1, 0]}, meshes=[{"primitives": [primitive], "weights": [0]}]
    )
    assert flat(hm.Material(), shape=path)[..., 3].mean() == pytest.approx(255 / 4, abs=1)


def test_the_edge_between_two_smoothing_groups_is_hard():
    path = write("a.obj", "v 0 -1 0\nv 0 1 0\nv -1 0 -1\nv 1 0 -1\ns 1\nf 1 2 3\ns 2\nf 2 1 4")
    normals = 2 * flat(hm.Material(), shape=path, view="normal", hdr=True)[16, [14, 17], 0] - 1
    assert normals == pytest.approx([-(0.5**0.5), 0.5**0.5], abs=0.01)
