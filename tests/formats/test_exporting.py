"""Writing other formats: what comes back, and whether other programs accept it."""

import json
from pathlib import Path

import numpy as np
import PIL.Image
import pytest

import horsemat as hm
from helpers import ROOT, bumps, texel, write

MOVED = {"offset": (0.1, 0.3), "rotation": 25, "scale": (2, -3)}


def smooth(seed, channels=3, side=32):
    rng, (y, x) = np.random.default_rng(seed), np.indices((side, side)) / side * 2 * np.pi
    waves = [np.sin(a * x + b * y + c) for a, b, c in rng.integers(1, 4, (channels, 3))]
    return np.rint(140 + 100 * np.dstack(waves)).astype(np.uint8)


def image(seed, channels=3, side=32, **options):
    return hm.Texture(write(f"in/{seed}-{channels}-{side}.png", smooth(seed, channels, side)), **options)


def relief(**options):
    return hm.Texture(write("in/normal.png", bumps()), **options)


# Each with the formats that hold all of it, besides glTF, which keeps the rest in extras.
CASES = {
    "plain": (lambda: hm.Material(albedo=(0.7, 0.2, 0.1), roughness=0.3, ior=1.7), "materialx usd mtl"),
    "maps": (
        lambda: hm.Material(
            albedo=image(1, factor=(1, 0.5, 0.8)),
            roughness=image(2, 1, invert=True, factor=0.8),
            metallic=image(3, 3, 16, channel="b"),
            normal=relief(convention="directx", factor=0.6),
            emissive=image(4, factor=(2, 0.2, 0)),
            emissive_strength=0.2,
        ),
        "materialx usd mtl",
    ),
    "moved": (
        lambda: hm.Material(
            albedo=image(1, transform=MOVED, wrap=("mirror", "clamp")),
            normal=relief(transform=MOVED),
            ao=image(2, channel="g", factor=0.7),
            roughness=image(3, 1, transform={"scale": (2, 2)}),
            metallic=image(4, 1),
        ),
        "materialx usd",
    ),
    "blended": (
        lambda: hm.Material(albedo=image(1, 4), opacity=0.8, states={"blend_mode": "alpha"}),
        "materialx usd mtl",
    ),
    "cut": (
        lambda: hm.Material(
            albedo=image(1), opacity=image(2, 1), alpha_cutoff=0.4, states={"blend_mode": "mask"}
        ),
        "materialx usd",
    ),
    "grey colours": (
        lambda: hm.Material(albedo=image(1, channel="g", factor=(1, 0, 0.5)), emissive=image(2, invert=True)),
        "materialx usd mtl",
    ),
    "layers": (
        lambda: hm.Material(
            clearcoat=image(1, 1),
            clearcoat_normal=relief(),
            sheen_color=image(2),
            sheen_roughness=image(3, 1),
            specular=image(4, 1),
            specular_color=(1.5, 1, 0.5),
            iridescence=1,
            iridescence_thickness_mix=image(5, 1),
            anisotropy=image(6, 1),
            anisotropy_rotation=0.5,
        ),
        "materialx",
    ),
    "parallax": (
        lambda: hm.Material(albedo=image(1), height=image(2, 1), height_scale=0.05),
        "materialx usd",
    ),
    "beyond glTF": (
        lambda: hm.Material(
            ior=image(1, 1, factor=2),
            ao=0.5,
            subsurface=0.7,
            detail_normal=relief(),
            anisotropy=0.8,
            anisotropy_direction=image(2),
            keywords=["CLASSIC_BRDF"],
            states={"cull_mode": "front", "blend_mode": "additive"},
        ),
        "",
    ),
    "unlit": (lambda: hm.Material("Unlit", albedo=image(1, 4), states={"blend_mode": "alpha"}), "materialx"),
    "phong": (lambda: hm.Material("Phong", albedo=image(1), shininess=10, normal=relief()), ""),
}
TRIPS = [
    (name, to) for name, (_, others) in CASES.items() for to in ("horsemat", "gltf", "glb", *others.split())
]


def difference(first, second):
    return np.abs(
        np.asarray(hm.render(first, size=64), float) - np.asarray(hm.render(second, size=64))
    ).mean()


def exported(material, to):
    material.save("in/m.material.json")
    report = hm.convert("in/m.material.json", "out", to=to)
    assert report.ok, report
    return next(path for path in report.outputs if path.name.startswith("m.")), report


def accepted_by_others(path):
    if path.suffix == ".mtlx":
        import MaterialX

        document, library = MaterialX.createDocument(), MaterialX.createDocument()
        MaterialX.loadLibraries(
            MaterialX.getDefaultDataLibraryFolders(), MaterialX.getDefaultDataSearchPath(), library
        )
        MaterialX.readFromXmlFile(document, str(path))
        document.setDataLibrary(library)
        assert document.validate() == (True, "") and all(node.getNodeDef() for node in document.getNodes())
    elif path.suffix == ".usda":
        from pxr import Usd, UsdValidation

        if Usd.GetVersion() < (0, 26):  # those wheels lack the shader definitions that the validators need
            assert Usd.Stage.Open(str(path.absolute()))
            return
        context = UsdValidation.ValidationContext(UsdValidation.ValidationRegistry().GetOrLoadAllValidators())
        assert [each.GetMessage() for each in context.Validate(Usd.Stage.Open(str(path.absolute())))] == []
    elif path.suffix in (".gltf", ".glb"):
        import trimesh

        (mesh,) = trimesh.load_scene(path).geometry.values()
        assert mesh.volume == pytest.approx(4 / 3 * np.pi, rel=0.02) and mesh.visual.material.name == "m"


@pytest.mark.parametrize(("name", "to"), TRIPS)
def test_there_and_back_renders_the_same(name, to):
    material = CASES[name][0]()
    path, _ = exported(material, to)
    accepted_by_others(path)
    assert hm.convert(path, "back").ok
    (back,) = hm.Library("back").values()
    assert difference(material, back) < 1


def test_the_bundled_library_comes_back_from_glb():
    plain = [each for each in hm.presets.values() if each.shader == "PBR"]  # the rest would be baked
    assert hm.convert(plain, "out", to="glb").ok
    back = hm.Library("out")
    assert max(difference(hm.presets[key.split("/")[0]], back[key]) for key in back) < 1 and len(back) == len(
        plain
    )


def test_a_lone_roughness_map_goes_to_green():
    path, _ = exported(hm.Material(roughness=write("in/r.png", texel(64))), "gltf")
    members = json.loads(path.read_text())
    given = members["materials"][0]["pbrMetallicRoughness"]
    with PIL.Image.open(path.parent / members["images"][0]["uri"]) as packed:
        assert (packed.getpixel((0, 0))[1], given["roughnessFactor"], given["metallicFactor"]) == (64, 1, 0)


def test_maps_that_fit_are_copied_and_not_encoded_again():
    orm = write("in/orm.jpg", smooth(1))
    maps = {
        name: hm.Texture(orm, channel=c) for name, c in {"ao": "r", "roughness": "g", "metallic": "b"}.items()
    }
    for to in ("gltf", "materialx", "usd"):
        exported(hm.Material(**maps), to)
    assert [path.read_bytes() for path in Path("out/textures").rglob("*.*")] == [orm.read_bytes()]


@pytest.mark.parametrize("to", ["gltf", "mtl", "materialx", "usd"])
def test_what_a_format_cannot_hold_is_reported(to):
    _, report = exported(hm.Material(detail_mask=0.5, states={"depth_test": False}), to)
    (note,) = report.diagnostics
    assert note.code == "dropped-feature" and "detail_mask, depth_test" in note.message


@pytest.mark.parametrize("to", ["gltf", "glb", "mtl", "materialx", "usd"])
def test_a_name_stays_text(to):
    path, _ = exported(hm.Material(name='9 "é" <b>\nmap_Kd x @'), to)
    assert len(hm.Library(path)) == 1 and hm.load(path)["albedo"] == (0.8, 0.8, 0.8)


def test_custom_shaders_and_parents_travel_with_a_library():
    assert hm.convert(ROOT / "examples/shaders", "out").ok
    write("in/child.material.json", {"parent": "../out/rim.material.json", "metadata": {"by": "me"}})
    assert hm.convert("in", "moved", allow="out").ok and hm.validate("moved").ok
    for key, original in hm.Library(ROOT / "examples/shaders").items():
        copy = hm.load(f"out/{key}.material.json")
        assert Path.cwd() in Path(copy.shader).parents and difference(original, copy) == 0
    assert hm.load("moved/child.material.json").metadata == {"by": "me"}


@pytest.mark.parametrize(("to", "mark"), [("usd", '"sRGB"'), ("materialx", "srgb_texture")])
def test_a_colour_map_of_floats_is_not_marked_as_srgb(to, mark):
    for suffix, dtype in ((".png", np.uint8), (".exr", np.float32)):
        hm.Image(np.ones((4, 4, 3), dtype)).save(f"in/a{suffix}")
        hm.Material(albedo=f"in/a{suffix}").save("in/m.material.json")
        written = hm.convert("in/m.material.json", f"out{suffix}", to=to).outputs[0]
        assert (mark in written.read_text()) == (suffix == ".png")


def test_loading_a_usd_file_keeps_the_callers_unsaved_edits():
    from pxr import Usd

    hm.Material().save("in/m.material.json")
    (path,) = hm.convert("in", "out", to="usd").outputs
    stage = Usd.Stage.Open(str(path.absolute()))
    stage.DefinePrim("/Unsaved")
    assert hm.load(path) and stage.GetPrimAtPath("/Unsaved")


def test_a_channel_that_a_material_names_is_kept():
    write("in/a.png", texel(200, 20, 20))
    entry = {"type": "texture", "value": "a.png"}
    write(
        "in/a.material.json",
        {"shader": "PBR", "parameters": {"metallic": {**entry, "channel": "r"}, "roughness": entry}},
    )
    assert hm.convert("in", "out").ok
    written = json.loads(Path("out/a.material.json").read_text())["parameters"]
    assert (written["metallic"]["channel"], written["roughness"].get("channel")) == ("r", None)


def test_the_red_of_a_packed_map_is_named():
    write("in/Wood_RMA.png", texel(200, 0, 255))
    write("in/Wood_Color.png", texel(100, 80, 60))
    assert hm.convert("in", "out").ok
    assert hm.load("out/Wood.material.json")["roughness"].channel == "r"


def test_a_map_with_a_factor_of_zero_becomes_a_constant_in_range():
    write("in/a.png", texel(200))
    entry = {"type": "texture", "value": "a.png", "factor": 0}
    write("in/a.material.json", {"shader": "PBR", "parameters": {"iridescence_ior": entry}})
    assert hm.convert("in", "out").ok
    assert hm.load("out/a.material.json")["iridescence_ior"] == 1
