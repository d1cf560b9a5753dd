"""Whole glTF models: Draco, skins, instances, hidden nodes and variants. Each is held against a plain twin."""

import base64
import json
import sys
from pathlib import Path

import numpy as np
import pytest

import horsemat as hm
from helpers import FLAT_ON, cli, codes, pixels, unit, write
from horsemat._model.mesh import mesh_fields

SQUARE = np.float32([(-1, -1, 0), (1, -1, 0), (1, 1, 0), (-1, 1, 0)])
HALVES = np.uint16([0, 1, 2, 0, 2, 3])
QUARTER_TURN = [0, 0, 0.5**0.5, 0.5**0.5]  # about Z
DRACO = "KHR_draco_mesh_compression"

COMPONENTS = {"int8": 5120, "uint8": 5121, "int16": 5122, "uint16": 5123, "uint32": 5125, "float32": 5126}
TYPES = {1: "SCALAR", 2: "VEC2", 3: "VEC3", 4: "VEC4", 16: "MAT4"}


class Model:
    """Builds a glTF file of one mesh."""

    def __init__(self):
        self.members = {"asset": {"version": "2.0"}, "accessors": [], "bufferViews": [], "buffers": []}

    def view(self, data):
        index = len(self.members["buffers"])
        uri = f"data:;base64,{base64.b64encode(data).decode()}"
        self.members["buffers"].append({"byteLength": len(data), "uri": uri})
        self.members["bufferViews"].append({"buffer": index, "byteLength": len(data)})
        return index

    def accessor(self, array, *, is_stored=True, **more):
        array = array if isinstance(array, np.ndarray) else np.float32(array)
        kind = {"componentType": COMPONENTS[array.dtype.name], "type": TYPES[array[0].size]}
        stored = {"bufferView": self.view(array.tobytes())} if is_stored else {}
        self.members["accessors"].append({"count": len(array), **kind, **stored, **more})
        return len(self.members["accessors"]) - 1

    def square(self, **attributes):
        given = {key: self.accessor(each) for key, each in {"POSITION": SQUARE, **attributes}.items()}
        return {"attributes": given, "indices": self.accessor(HALVES)}

    def save(self, *primitives, nodes=({"mesh": 0},), roots=(0,), name="a.gltf", **more):
        scene = {"scenes": [{"nodes": roots}], "nodes": nodes, "meshes": [{"primitives": primitives}]}
        return write(name, self.members | scene | more)


def corners(path, name="positions"):
    """List an attribute at each corner of each triangle, as the file places them."""
    fields = mesh_fields(hm.Mesh.load(path))
    return fields[name][fields["indices"]]


def refusal(path):
    with pytest.raises(hm.InputError) as caught:
        hm.Scene.load(path)
    (error,) = caught.value.diagnostics
    return error


# ---- Primitives and accessors


@pytest.mark.parametrize(
    ("mode", "order"), [(5, [0, 1, 2, 1, 3, 2, 2, 3, 4]), (6, [1, 2, 0, 2, 3, 0, 3, 4, 0])]
)
def test_strips_and_fans_have_the_specifications_order(mode, order):
    model, points = Model(), np.float32(np.random.default_rng(0).random((5, 3)))
    path = model.save({"attributes": {"POSITION": model.accessor(points)}, "mode": mode})
    assert np.array_equal(corners(path), points[order])


def test_sparse_and_quantized_accessors_morph_by_the_meshs_weights():
    model = Model()
    sparse = {
        "count": 1,
        "indices": {"bufferView": model.view(bytes([2])), "componentType": 5121},
        "values": {"bufferView": model.view(np.int8([0, 0, -128]).tobytes())},
    }
    target = model.accessor(np.int8(SQUARE), is_stored=False, sparse=sparse, normalized=True)
    primitive = model.square(POSITION=np.int16(SQUARE * 300)) | {"targets": [{"POSITION": target}]}
    path = model.save(
        meshes=[{"primitives": [primitive], "weights": [0.5]}], extensionsRequired=["KHR_mesh_quantization"]
    )
    expected = SQUARE * 300
    expected[2, 2] = -0.5
    assert np.array_equal(corners(path), expected[HALVES])


def test_a_cutoff_above_one_hides_everything():
    model = Model()
    path = model.save(model.square() | {"material": 0}, materials=[{"alphaMode": "MASK", "alphaCutoff": 1.1}])
    assert not pixels(hm.load(path))[..., 3].any()
    assert not hm.convert(path, "out").warnings


# ---- Draco


def draco_square():
    draco = pytest.importorskip("DracoPy")
    model, colors = Model(), np.uint8([(255, 0, 0), (0, 255, 0), (0, 0, 255), (51, 51, 51)])
    data = draco.encode(SQUARE, HALVES.reshape(-1, 3), quantization_bits=20, colors=colors)
    ids = {each["attribute_type"]: each["unique_id"] for each in draco.decode(data).attributes}
    packed = {"POSITION": ids[draco.AttributeType.POSITION], "COLOR_0": ids[draco.AttributeType.COLOR]}
    primitive = {
        "attributes": {
            "POSITION": model.accessor(SQUARE, is_stored=False),
            "COLOR_0": model.accessor(colors, is_stored=False, normalized=True),
        },
        "indices": model.accessor(HALVES, is_stored=False),
        "extensions": {DRACO: {"bufferView": model.view(data), "attributes": packed}},
    }
    twin = Model()
    return model, primitive, twin.save(twin.square(COLOR_0=np.float32(colors / 255)), name="twin.gltf")


def test_a_draco_model_draws_as_its_plain_twin():
    model, primitive, twin = draco_square()
    ours, plain = (
        pixels(hm.Scene.load(each), camera=FLAT_ON, view="albedo").astype(int)
        for each in (model.save(primitive, extensionsRequired=[DRACO]), twin)
    )
    assert np.abs(ours - plain).max() <= 1


def test_dracos_package_is_needed_only_for_meshes_without_a_fallback(monkeypatch):
    model, primitive, _ = draco_square()
    model.save(primitive, name="in/only.gltf", extensionsRequired=[DRACO], materials=[{}])
    model.save(model.square() | {"extensions": primitive["extensions"]}, name="in/both.gltf")
    monkeypatch.setitem(sys.modules, "DracoPy", None)
    report = hm.thumbnails("in", "out", model=True, size=8)
    (error,) = report.errors
    assert error.code == "missing-extra" and "horsemat[draco]" in error.message
    assert report.outputs == (Path("out/both.png"),) and hm.convert("in/only.gltf", "materials").ok


def test_bad_draco_data_has_its_place():
    model, primitive, _ = draco_square()
    packed = primitive["extensions"][DRACO]
    packed["attributes"]["COLOR_0"] = 9
    assert refusal(model.save(primitive)).pointer.endswith(f"{DRACO}/attributes/COLOR_0")
    model.members["bufferViews"][packed["bufferView"]]["byteLength"] //= 2
    assert refusal(model.save(primitive)).pointer.endswith(f"{DRACO}/bufferView")


def test_draco_data_that_is_cut_short_is_refused():
    model, primitive, _ = draco_square()
    view = model.members["bufferViews"][primitive["extensions"][DRACO]["bufferView"]]
    for length in range(1, view["byteLength"], 3):
        view["byteLength"] = length
        assert refusal(model.save(primitive)).pointer.endswith(f"{DRACO}/bufferView")


def test_khronos_rigged_figure_in_draco_is_its_plain_twin(shared):
    pytest.importorskip("DracoPy")
    paths = sorted((shared / "samples/models/RiggedFigure").glob("*/*.gl*"))
    plain, draco = (pixels(hm.Scene.load(each), size=64, view="normal").astype(int) for each in paths)
    assert plain[..., 3].mean() > 10 and np.abs(plain - draco).mean() < 0.2
    assert np.ptp(corners(paths[1]), axis=0).argmax() == 1  # it stands up


# ---- Skins


def skinned(joint_nodes, joints, weights, **skin):
    model = Model()
    attributes = {"NORMAL": [unit((1, 0, 1))] * 4, "TANGENT": [(0, 1, 0, 1)] * 4}
    for at in range(0, len(joints[0]), 4):
        attributes[f"JOINTS_{at // 4}"] = np.uint8(joints)[:, at : at + 4]
        attributes[f"WEIGHTS_{at // 4}"] = np.float32(weights)[:, at : at + 4]
    skin = {key: model.accessor(each) for key, each in skin.items()}
    nodes = [{"mesh": 0, "skin": 0, "translation": [9, 9, 9]}, *joint_nodes]
    skins = [{"joints": list(range(1, len(nodes))), **skin}]
    return model.save(model.square(**attributes), nodes=nodes, skins=skins)


def test_a_skin_blends_its_joints_and_ignores_its_own_node():
    """The second joint is bound at x = 1, and turns about that point. The first lifts both, and is hidden."""
    unbind = np.eye(4)
    unbind[3, 0] = -1  # by columns
    hidden = {"KHR_node_visibility": {"visible": False}}
    nodes = [
        {"translation": [0, 0, 2], "children": [2], "extensions": hidden},
        {"translation": [1, 0, 0], "rotation": QUARTER_TURN},
    ]
    shares = np.array([[0], [1], [0.25], [0]])
    weights = np.hstack([1 - shares, np.zeros((4, 6)), shares])
    path = skinned(nodes, [(0, 99, 0, 0, 0, 0, 0, 1)] * 4, weights, inverseBindMatrices=[np.eye(4), unbind])
    x, y, z = SQUARE.T
    expected = (1 - shares) * SQUARE + shares * np.stack([1 - y, x - 1, z], 1) + (0, 0, 2)
    assert np.allclose(corners(path), expected[HALVES], atol=1e-6)
    assert np.allclose(corners(path, "normals")[1], unit((0, 1, 1)), atol=1e-6)
    assert np.allclose(corners(path, "tangents")[1], (-1, 0, 0, 1), atol=1e-6)


@pytest.mark.parametrize("name", ["positions", "normals", "tangents"])
def test_one_joint_that_mirrors_and_stretches_acts_as_a_node_does(name):
    transform = {"scale": [-2, 1, 0.5], "rotation": QUARTER_TURN}
    path = skinned([transform], [(0, 0, 0, 0)] * 4, [(0.9, 0, 0, 0)] * 4)
    twin = write("twin.gltf", json.loads(path.read_text()) | {"nodes": [{"mesh": 0, **transform}]})
    assert np.allclose(corners(path, name), corners(twin, name), atol=1e-6)


@pytest.mark.parametrize(
    ("node", "joint", "skin", "pointer"),
    [
        ({}, 1, {}, "/meshes/0/primitives/0/attributes/JOINTS_0"),
        ({"children": [1]}, 0, {}, "/skins/0/joints"),
        ({}, 0, {"inverseBindMatrices": [(1, 0, 0)]}, "/skins/0/inverseBindMatrices"),
    ],
)
def test_a_bad_skin_has_its_place(node, joint, skin, pointer):
    assert refusal(skinned([node], [(joint, 0, 0, 0)] * 4, [(1, 0, 0, 0)] * 4, **skin)).pointer == pointer


# ---- Instances and hidden nodes


def instanced(model, **attributes):
    given = {key: each if isinstance(each, int) else model.accessor(each) for key, each in attributes.items()}
    return {"mesh": 0, "extensions": {"EXT_mesh_gpu_instancing": {"attributes": given}}}


def test_instances_are_placed_as_child_nodes_would_be():
    model, parent = Model(), {"rotation": QUARTER_TURN, "translation": [0, 0, 3]}
    square = model.square()
    rotations = model.accessor(np.int16([(0, 0, 0, 32767), (23170, 0, 0, 23170)]), normalized=True)
    node = instanced(
        model, TRANSLATION=[(1, 2, 3), (4, 5, 6)], ROTATION=rotations, SCALE=[(1, 2, 1), (-1, 3, 2)]
    )
    children = [
        {"mesh": 0, "translation": [1, 2, 3], "scale": [1, 2, 1]},
        {"mesh": 0, "translation": [4, 5, 6], "scale": [-1, 3, 2], "rotation": [0.5**0.5, 0, 0, 0.5**0.5]},
    ]
    twin = model.save(square, nodes=[parent | {"children": [2, 1]}, *children], name="twin.gltf")
    assert np.allclose(corners(model.save(square, nodes=[parent | node])), corners(twin), atol=1e-5)


def test_instances_that_disagree_or_are_too_many_are_refused():
    model = Model()
    square = model.square()
    node = instanced(model, TRANSLATION=[(0, 0, 0)] * 2, SCALE=[(1, 1, 1)])
    assert refusal(model.save(square, nodes=[node])).pointer.endswith("attributes/SCALE")
    for count, nodes in [(250_001, 1), (125_001, 2)]:
        node = instanced(model, SCALE=model.accessor(SQUARE, is_stored=False, count=count))
        assert (
            refusal(model.save(square, nodes=[node] * nodes, roots=[*range(nodes)])).code == "limit-exceeded"
        )


def test_a_hidden_node_hides_all_that_is_under_it():
    model = Model()
    nodes = [
        {"mesh": 0, "children": [1]},
        {"mesh": 0, "children": [2], "extensions": {"KHR_node_visibility": {"visible": False}}},
        {"mesh": 0, "extensions": {"KHR_node_visibility": {"visible": True}}},
    ]
    assert len(hm.Scene.load(model.save(model.square(), nodes=nodes))) == 1


# ---- Variants

RED, GREEN, BLUE = [255, 0, 0], [0, 255, 0], [0, 0, 255]


def with_variants():
    """The left square is red, or else as its variant says. The right one is always blue."""
    model = Model()
    mappings = [{"material": 1, "variants": [0]}, {"material": 2, "variants": [1]}]
    left = model.square(POSITION=SQUARE - np.float32([1, 0, 0]))
    right = model.square(POSITION=SQUARE + np.float32([1, 0, 0]))
    return model.save(
        left | {"material": 0, "extensions": {"KHR_materials_variants": {"mappings": mappings}}},
        right | {"material": 2},
        materials=[{"pbrMetallicRoughness": {"baseColorFactor": [*each, 1]}} for each in np.eye(3)],
        extensions={"KHR_materials_variants": {"variants": [{"name": "Vert pâle"}, {"name": "Navy"}]}},
        name="in/sofa.gltf",
    )


@pytest.mark.parametrize(("variant", "left"), [(None, RED), ("Vert pa\u0302le", GREEN), ("Navy", BLUE)])
def test_a_variant_replaces_the_materials_that_it_maps(variant, left):
    shown = pixels(hm.Scene.load(with_variants(), variant=variant), camera=FLAT_ON, view="albedo")
    assert shown[16, [8, 24], :3].tolist() == [left, BLUE]


def test_a_variant_that_the_file_lacks_is_refused():
    with pytest.raises(hm.InputError, match="did you mean 'Navy'"):
        hm.Scene.load(with_variants(), variant="navy")
    with pytest.raises(hm.InputError, match="no material variants"):
        hm.Scene.load(write("a.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3"), variant="Navy")
    with pytest.raises(hm.UsageError, match="--model"):
        hm.thumbnails("in", "out", variant="Navy")


def test_a_batch_redraws_for_a_variant_and_warns_of_models_without_any():
    with_variants()
    write("in/floor.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3")
    options = {"model": True, "size": 16, "view": "albedo"}
    assert len(hm.thumbnails("in", "out", **options).outputs) == 2
    result = cli(
        "render", "in", "-o", "out", "--model", "--size", 16, "--view", "albedo", "--variant", "Navy"
    )
    assert result.returncode == 0 and "floor.obj: warning unknown-value" in result.stdout
    assert not np.asarray(hm.Image.open("out/sofa.png"))[..., 0].any()
    assert Path("out/sofa.png") in hm.thumbnails("in", "out", variant="Navy", **options).up_to_date


# ---- What is not drawn


def test_an_unknown_extension_is_an_error_only_if_it_is_required():
    model, name = Model(), "EXT_unknown_geometry"
    square = model.square()
    assert len(hm.Scene.load(model.save(square, extensionsUsed=[name]))) == 1
    path = model.save(square, materials=[{}], extensionsRequired=["KHR_texture_transform", name])
    for error in (refusal(path), *hm.convert(path, "out").errors, *hm.validate(path).errors):
        assert (error.code, error.pointer) == ("unknown-extension", "/extensionsRequired/1")
    assert codes(hm.convert(path, "out")) == codes(hm.validate(path)) == ["unknown-extension"]


def test_nothing_in_a_folder_of_models_is_passed_over_in_silence():
    model = Model()
    square = model.square()
    model.save(square, square | {"mode": 1}, name="in/wire.gltf")
    model.save(square | {"mode": 0}, name="in/cloud.gltf")
    write("in/edge.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\nl 1 2\nl 2 3")
    for name in ("Chair.FBX", "sub/chair.blend", "more.zip"):
        write(f"in/{name}", "")
    report = hm.thumbnails("in", "out", model=True, size=8)
    said = [
        (Path(each.file).name, each.severity, f"{each.message}; {each.hint}") for each in report.diagnostics
    ]
    expected = [
        ("Chair.FBX", "warning", "does not read FBX"),
        ("cloud.gltf", "error", "points and lines"),
        ("edge.obj", "warning", "points, lines"),
        ("more.zip", "warning", "unpack it"),
        ("chair.blend", "warning", "does not read Blender"),
        ("wire.gltf", "warning", "points and lines"),
    ]
    for found, (name, severity, words) in zip(said, expected, strict=True):
        assert found[:2] == (name, severity) and words in found[2]
    assert len(report.outputs) == 2


def test_a_model_that_is_not_read_is_only_a_note_among_materials():
    write("in/a.mtl", "newmtl a")
    write("in/a.fbx", "")
    (note,) = (each for each in hm.convert("in", "out").diagnostics if each.file == "in/a.fbx")
    assert (note.code, note.severity) == ("unused-file", "info")
