"""Every command gets the same materials from the same sources, and takes Materials too."""

import io
import json
import multiprocessing
import re
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import PIL.Image
import pytest

import horsemat as hm
from helpers import archive, codes, document, gltf, mottled, pixels, texel, write


def png(array):
    file = io.BytesIO()
    PIL.Image.fromarray(array).save(file, "PNG")
    return file.getvalue()


@pytest.fixture
def mixed():
    """Writes a folder with every kind of source, and returns its materials' keys."""
    write("in/plain.material.json", document(albedo="maps/plain_color.png"))
    write("in/maps/plain_color.png", mottled(150, 100, 50))
    write("in/maps/plain_roughness.png", mottled(90))
    write("in/old/spare_ao.png", mottled(200))
    write("in/rock_color.png", mottled(100, 100, 120))
    write("in/rock_roughness.png", mottled(100))
    write("in/chair.mtl", "newmtl seat\nKd 1 0 0\nnewmtl legs\nKd 0 1 0")
    write("in/chair.obj", "mtllib chair.mtl")
    gltf({"name": "steel"})
    archive({"oak_color.png": png(mottled(120, 90, 60)), "oak_ao.png": png(mottled(220, 220, 220))}).rename(
        "in/pack.zip"
    )
    write("in/store/tin_color.png", mottled(99, 99, 99))
    Path("in/store").rename("in/.store")
    Path("in/linked").symlink_to(".store")
    return ["a/steel", "chair/legs", "chair/seat", "linked/tin", "pack/oak", "plain", "rock"]


def keys_under(folder, suffix):
    return sorted(
        path.relative_to(folder).as_posix().removesuffix(suffix) for path in Path(folder).rglob(f"*{suffix}")
    )


def gallery_materials(folder):
    return json.loads(
        re.search(r'id="data">(.*?)</script>', Path(folder, "index.html").read_text("utf-8"))[1]
    )["materials"]


def test_every_command_finds_the_same_materials(mixed):
    assert sorted(hm.Library("in")) == mixed
    assert hm.convert("in", "out").ok and keys_under("out", ".material.json") == mixed
    assert hm.thumbnails("in", "thumbs", size=8).ok and keys_under("thumbs", ".png") == mixed
    hm.gallery("in", "site", size=8)
    assert sorted(each["key"] for each in gallery_materials("site") if "stem" in each) == mixed
    write("empty/other.material.json", document("Unlit"))
    assert (
        sorted(each.key for each in hm.diff("empty", "in", fast=True).changes if each.kind == "added")
        == mixed
    )
    hm.compile_shaders([], "build", target="c-header", materials="in")
    assert sorted(json.loads(Path("build/variants.json").read_text())["materials"]) == mixed
    write("rules.toml", "name_pattern = 'nothing'")
    named = [each.message for each in hm.validate("in", config="rules.toml").errors]
    assert sorted(named) == sorted(f'the name "{key.rpartition("/")[2]}" is not allowed' for key in mixed)


def test_images_that_no_material_file_uses_are_still_reported_in_a_library(mixed):
    unused = [each.file for each in hm.validate("in").diagnostics if each.code == "unused-texture"]
    assert {"in/maps/plain_roughness.png", "in/old/spare_ao.png", "in/rock_color.png"} <= set(unused)
    assert "in/maps/plain_color.png" not in unused


def test_the_textures_of_a_broken_material_are_no_set():
    write("in/m.material.json", '{"albedo": "m_color.png", "roughness": "m_roughness.png",}')
    write("in/m_color.png", texel(1, 2, 3))
    write("in/m_roughness.png", texel(1))
    assert list(hm.Library("in")) == ["m"]


def test_the_commands_take_materials():
    red = hm.Material("Unlit", name="red", albedo=texel(255, 0, 0))
    given = [red, red.instance(albedo=(0, 1, 0)), {"../a/b": hm.presets["gold"]}]
    keys = ["material/a/b", "red", "red-2"]
    assert hm.thumbnails(given, "thumbs", size=8, tone_map="none").ok and keys_under("thumbs", ".png") == keys
    assert [np.asarray(hm.Image.open(f"thumbs/{key}.png"))[4, 4, :2].tolist() for key in keys[1:]] == [
        [255, 0],
        [0, 255],
    ]
    assert len(hm.thumbnails(given, "thumbs", size=8, tone_map="none").up_to_date) == 3
    assert hm.convert(given, "out").ok and np.array_equal(pixels(hm.Library("out")["red"]), pixels(red))
    assert hm.convert(red, "web", to="glb").outputs == (Path("web/red.glb"),)
    assert codes(hm.validate(given)) == ["constant-map"]
    assert hm.gallery(given, "site", size=8).ok and len(gallery_materials("site")) == 3
    (change,) = hm.diff(given[0], given[1], size=16).changes
    assert change.visibility > 50 and [each.what for each in change.details] == ["parameters.albedo"]


def test_materials_go_to_other_processes():
    given = {
        "noise": hm.Material(roughness=mottled(99)),
        "glb": hm.load(hm.convert(hm.presets["brick"], "w", to="glb").outputs[0]),
    }
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as executor:
        assert hm.thumbnails(given, "there", size=16, executor=executor).ok
    hm.thumbnails(given, "here", size=16)
    assert all(Path(f"there/{key}.png").read_bytes() == Path(f"here/{key}.png").read_bytes() for key in given)


@pytest.mark.parametrize("key", ["plain", "chair/seat", "rock", "pack/oak"])
def test_a_library_counts_with_its_unsaved_edits(mixed, key):
    library = hm.Library("in")
    dict(library)
    hm.thumbnails(library, "thumbs", size=8, view="metallic")
    library[key].update(metallic=1, albedo=texel(20, 20, 20))
    assert hm.thumbnails(library, "thumbs", size=8, view="metallic").outputs == (Path(f"thumbs/{key}.png"),)
    assert np.asarray(hm.Image.open(f"thumbs/{key}.png"))[4, 4, 0] == 255
    assert [each.key for each in hm.diff("in", library, fast=True).changes] == [key]
    assert "metal-too-dark" in codes(hm.validate(library)) and "metal-too-dark" not in codes(
        hm.validate("in")
    )
    assert hm.convert(library, "out").ok and hm.Library("out")[key]["metallic"] == 1
    hm.gallery(library, "site", size=8)
    assert ["metallic", "1"] in next(each for each in gallery_materials("site") if each["key"] == key)[
        "values"
    ]


@pytest.mark.parametrize("container", ["glb", "zip"])
def test_images_inside_a_container_are_shrunk_and_cached_like_files(container, monkeypatch):
    noise = np.random.default_rng(list(container.encode())).integers(0, 256, (1024, 1024, 3), np.uint8)
    on_disk = hm.Material(name="m", albedo=write("m_color.jpg", noise))
    if container == "glb":
        source = hm.convert(on_disk, "in", to="glb").outputs[0]
    else:
        source = archive({"m_color.jpg": Path("m_color.jpg").read_bytes()})
    monkeypatch.setenv("HORSEMAT_CACHE_DIR", str(Path("cache").absolute()))
    hm.render(hm.Material(), view="albedo")
    before = set(Path("cache").rglob("*"))
    material = hm.load(source)
    drawn = hm.render(material, view="albedo", size=64)
    added = [each for each in set(Path("cache").rglob("*")) - before if each.is_file()]
    assert (
        any(each.stat().st_size > 128 * 128 for each in added) and drawn.stats.bytes_uploaded < noise.size / 2
    )
    assert np.array_equal(drawn, hm.render(on_disk, view="albedo", size=64, cache=False))
    assert material["albedo"].size == (1024, 1024)
    material.save("saved/m.material.json")
    assert next(Path("saved").glob("*.jpg")).read_bytes() == Path("m_color.jpg").read_bytes()


def test_a_binary_godot_material_is_named_with_the_way_to_convert_it():
    write("in/a.material", b"RSRC" + bytes(20))
    write("in/b.material", document())
    write("in/c.material.json", document())
    (skipped,) = hm.Library("in").report.diagnostics
    assert (skipped.code, skipped.file) == ("unused-file", "in/a.material") and ".tres" in skipped.hint
    with pytest.raises(hm.InputError, match="Godot's binary resources"):
        hm.load("in/a.material")
    assert hm.load("in/b.material").shader == "PBR"
