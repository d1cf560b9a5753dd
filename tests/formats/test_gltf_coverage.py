"""No property of a glTF material is passed over in silence, and the files that optimisers write are read."""

import copy
import json
import math
import sys
from pathlib import Path

import numpy as np
import pytest

import horsemat as hm
from helpers import flat, gltf, mottled, run, texel, write
from horsemat._formats.gltf import rules

# ---- Every property


def properties(rule, steps=()):
    members = {(name,): each for name, each in rule.members.items()}
    members |= {("extensions", name): each for name, each in rule.extensions.items()}
    for step, each in members.items():
        yield (*steps, *step), each
        if isinstance(each, rules.Object):
            yield from properties(each, (*steps, *step))


def changed_value(rule):
    if isinstance(rule, rules.Numbers):
        number = 0.375 if rule.limits.holds(0.375) else 1.375
        return number if rule.length == 1 else [number] * rule.length
    if isinstance(rule, rules.Object):
        return {"index": 0} if "index" in rule.members else {}
    return {bool: True, int: 1}.get(rule, "BLEND")


def with_value(material, steps, value):
    """Set a property, and give a textureInfo on the way its index."""
    material = holder = copy.deepcopy(material)
    for step in steps[:-1]:
        holder = holder.setdefault(step, {"index": 0} if step.endswith("Texture") else {})
    if value is not None:
        holder[steps[-1]] = value
    return material


# A texture multiplies its factor, so it shows only where that is not zero.
ALL_ON = {
    "alphaMode": "MASK",
    "emissiveFactor": [1, 1, 1],
    "extensions": {
        "KHR_materials_anisotropy": {"anisotropyStrength": 1},
        "KHR_materials_clearcoat": {"clearcoatFactor": 1, "clearcoatRoughnessFactor": 1},
        "KHR_materials_diffuse_transmission": {"diffuseTransmissionFactor": 1},
        "KHR_materials_iridescence": {"iridescenceFactor": 1},
        "KHR_materials_sheen": {"sheenColorFactor": [1, 1, 1], "sheenRoughnessFactor": 1},
        "KHR_materials_transmission": {"transmissionFactor": 1},
        "KHR_materials_volume": {"thicknessFactor": 1},
    },
}


def test_every_property_changes_the_result_or_is_named():
    write("in/map.png", mottled(150, 100, 200, 128))
    cases = [
        (steps, rule)
        for steps, rule in properties(rules.MATERIAL)
        if steps[-1] not in ("name", "index") and (changed_value(rule) != {} or not rule.members)
    ]
    pairs = [
        with_value(ALL_ON, steps, value) for steps, rule in cases for value in (None, changed_value(rule))
    ]
    library = hm.Library(gltf(pairs, "map.png"))
    assert len(cases) > 150
    for index, (steps, _) in enumerate(cases):
        before, after = (library[f"material_{2 * index + each}"] for each in (0, 1))
        said = [each.message for each in library.report.warnings if each.material == f"a/{after.name}"]
        is_named = steps[0] == "extensions" and any(steps[1] in each for each in said)
        assert is_named or hm.diff(before, after, fast=True).changes, steps


# ---- A film's thickness


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ({"iridescence_thickness": {"factor": 800}}, 800 * 0.4),
        ({"iridescence_thickness": {"factor": 800, "invert": True}}, 800 * 0.6),
        (
            {"iridescence_thickness_min": {"factor": 500}, "iridescence_thickness_mix": 0.25},
            0.75 * 200 + 0.25 * 400,
        ),
    ],
)
def test_a_mapped_film_thickness_is_exported_as_gltfs_own(given, expected):
    image = write("t.png", texel(102))
    values = {
        name: hm.Texture(image, **each) if isinstance(each, dict) else each for name, each in given.items()
    }
    assert not hm.convert(hm.Material(name="m", iridescence=1, **values), "out", to="gltf").warnings
    members = json.loads(Path("out/m.gltf").read_text())
    film = members["materials"][0]["extensions"]["KHR_materials_iridescence"]
    source = members["textures"][film["iridescenceThicknessTexture"]["index"]]["source"]
    texels = np.asarray(hm.Image.open(Path("out", members["images"][source]["uri"])))
    green = texels[0, 0, min(1, texels.shape[2] - 1)] / np.iinfo(texels.dtype).max
    least, most = film["iridescenceThicknessMinimum"], film["iridescenceThicknessMaximum"]
    assert least + green * (most - least) == pytest.approx(expected, abs=2)


# ---- Optimisers


def packed(*flags, uvs=(0, 1), **material):
    """Write a square with gltfpack, and return it with the file that it was made from."""
    write(
        "in/halves.png",
        np.uint8([[(200, 40, 40)] * 8 + [(40, 40, 200)] * 8] * 8 + [[(40, 200, 40)] * 16] * 8),
    )
    low, high = uvs
    positions = np.float32([(-1, -1, 0), (1, -1, 0), (1, 1, 0), (-1, 1, 0)])
    arrays = (
        positions,
        np.float32([(low, high), (high, high), (high, low), (low, low)]),
        np.uint32([0, 1, 2, 0, 2, 3]),
    )
    write("in/a.bin", b"".join(each.tobytes() for each in arrays))
    path = gltf({"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}, **material}, "halves.png")
    members = json.loads(path.read_text()) | {
        "buffers": [{"uri": "a.bin", "byteLength": 104}],
        "bufferViews": [
            {"buffer": 0, "byteOffset": at, "byteLength": size} for at, size in ((0, 48), (48, 32), (80, 24))
        ],
        "accessors": [
            {
                "bufferView": 0,
                "componentType": 5126,
                "count": 4,
                "type": "VEC3",
                "min": [-1, -1, 0],
                "max": [1, 1, 0],
            },
            {"bufferView": 1, "componentType": 5126, "count": 4, "type": "VEC2"},
            {"bufferView": 2, "componentType": 5125, "count": 6, "type": "SCALAR"},
        ],
        "meshes": [
            {"primitives": [{"attributes": {"POSITION": 0, "TEXCOORD_0": 1}, "indices": 2, "material": 0}]}
        ],
        "nodes": [{"mesh": 0}],
        "scenes": [{"nodes": [0]}],
    }
    run("gltfpack", "-i", write(path, members), "-o", "packed.glb", *flags, check=True)
    return "packed.glb", path


def looks(model, view):
    return np.asarray(hm.render(hm.Scene.load(model), size=48, view=view), int)


@pytest.mark.parametrize(
    "flags", [[], ["-vt", "10"], ["-vt", "16"], ["-c"], ["-cc"], ["-cf"], ["-cc", "-noq"]], ids=str
)
@pytest.mark.parametrize("uvs", [(0, 1), (0.25, 0.625), (-1, 2)])
def test_quantisation_goes_back_to_the_mesh(flags, uvs):
    optimised, original = packed(*flags, uvs=uvs)
    assert np.array_equal(flat(hm.load(optimised), view="albedo"), flat(hm.load(original), view="albedo"))
    assert np.abs(looks(optimised, "albedo") - looks(original, "albedo")).mean() < 1
    shapes = [
        np.asarray(hm.render(hm.load(original), shape=each, size=48, view="albedo"), int)
        for each in (optimised, original)
    ]
    assert np.abs(shapes[0] - shapes[1]).mean() < 1


def test_a_textures_own_transform_outlasts_quantisation():
    transform = {"KHR_texture_transform": {"offset": [0.25, 0.5], "scale": [3, 2], "rotation": math.pi / 6}}
    optimised, original = packed(
        emissiveFactor=[1, 1, 1], emissiveTexture={"index": 0, "extensions": transform}
    )
    for subject in (
        lambda path: flat(hm.load(path), view="emissive").astype(int),
        lambda path: looks(path, "emissive"),
    ):
        assert np.abs(subject(optimised) - subject(original)).mean() < 1


def test_meshopt_that_claims_more_than_its_data_can_hold_is_refused():
    compressed = {"buffer": 0, "byteLength": 3, "count": 10**8, "byteStride": 12, "mode": "ATTRIBUTES"}
    members = {
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": [0]}],
        "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"}],
        "bufferViews": [{"buffer": 1, "extensions": {"EXT_meshopt_compression": compressed}}],
        "buffers": [{"uri": "data:;base64,oAAA"}, {}],
    }
    with pytest.raises(hm.InputError, match="too short for 100000000 elements"):
        hm.Mesh.load(write("a.gltf", members))


def test_meshopt_that_is_damaged_or_lacks_its_extra_is_an_error(monkeypatch):
    data = Path(packed("-cc")[0]).read_bytes()
    with pytest.raises(hm.InputError, match="cannot be decompressed"):
        hm.Scene.load(write("bad.glb", data.replace(b'"count":4}', b'"count":9}').replace(b"\xa0", b"\x00")))
    monkeypatch.setitem(sys.modules, "meshopt", None)
    (error,) = hm.thumbnails("packed.glb", "out", model=True, size=8).errors
    assert error.code == "missing-extra" and "horsemat[codecs]" in error.message


@pytest.mark.parametrize("extension", ["EXT_texture_avif", "EXT_texture_webp"])
def test_a_texture_that_only_an_extension_gives(extension):
    name = write(f"in/t.{extension[12:]}", texel(200, 40, 40)).name
    members = json.loads(gltf({"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}}, name).read_text())
    members |= {"extensionsUsed": [extension], "textures": [{"extensions": {extension: {"source": 0}}}]}
    assert hm.validate(write("in/a.gltf", members)).ok
    assert np.abs(flat(hm.load("in/a.gltf"), view="albedo")[9, 9, :3] - [200, 40, 40]).max() <= 3
