"""Comparing two versions of a library."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

import horsemat as hm
from helpers import ENDLESS, FLAT_ON, archive, bumps, cli, document, mottled, write

SHADER = 'Common {\n#include "tint.glsl"\n}\nSurface { surface.albedo = TINT; }\n'


def color(*value):
    return {"type": "color", "value": list(value)}


@pytest.fixture(autouse=True)
def twins(in_a_fresh_folder):
    write("old/maps/brick.png", mottled(160, 80, 60))
    write("old/brick.material.json", document(albedo="maps/brick.png"))
    write("old/base.material.json", document(roughness=0.2))
    write("old/sub/child.material.json", {"parent": "../base.material.json"})
    write("old/sub/own.material.json", {"parent": "../base.material.json"} | document(roughness=0.9))
    write("old/s.matershader", SHADER), write("old/tint.glsl", "#define TINT vec3(0.5)\n")
    write("old/custom.material.json", {"shader": "s.matershader"})
    shutil.copytree("old", "new")


def changes(**options):
    found = hm.diff("old", "new", **{"fast": True, **options}).changes
    return {each.key: [each.kind, *map(str, each.details)] for each in found}


def test_layout_line_ends_and_spelt_out_defaults_are_no_change():
    write("new/s.matershader", SHADER.replace("\n", "\r\n").encode())
    albedo = {"type": "texture", "value": "./maps/brick.png", "srgb": True, "factor": 1, "wrap": "repeat"}
    spelt = document(metallic=0, albedo=albedo, emissive=color(0, 0, 0)) | {"states": {"cull_mode": "back"}}
    write("new/brick.material.json", json.dumps(spelt))
    assert changes() == {}
    assert str(hm.diff("old", "new")) == "0 changed, 5 unchanged"


def test_a_change_is_traced_through_parents_textures_and_includes():
    write("new/base.material.json", document(roughness=0.6) | {"states": {"cull_mode": "none"}})
    write("new/maps/brick.png", mottled(60, 80, 160))
    write("new/tint.glsl", "#define TINT vec3(0.2)\n")
    culled, through = 'states.cull_mode: "back" -> "none"', ", through base.material.json"
    assert changes() == {
        "base": ["changed", culled, "roughness: 0.2 -> 0.6"],
        "sub/child": ["changed", culled + through, "roughness: 0.2 -> 0.6" + through],
        "sub/own": ["changed", culled + through],
        "brick": ["changed", "albedo: maps/brick.png has changed"],
        "custom": ["changed", "include: tint.glsl has changed"],
    }


def test_materials_are_added_removed_renamed_broken_and_mended():
    Path("new/brick.material.json").rename("new/wall.material.json")
    Path("new/custom.material.json").unlink()
    write("new/gold.material.json", document(metallic=1))
    write("new/sub/own.material.json", "{")
    write("old/was.material.json", "{"), write("new/was.material.json", document())
    kinds = {"wall": "renamed", "custom": "removed", "gold": "added", "sub/own": "broken", "was": "mended"}
    assert changes(fast=False, size=8) == {key: [kind] for key, kind in kinds.items()}
    assert cli("diff", "old", "new", "--fast").returncode == 1


def test_visibility_is_cielab_distance_and_orders_the_changes():
    for name, (before, after) in {"slight": (0.5, 0.51), "stark": (0.18, 0.9)}.items():
        write(f"old/{name}.material.json", document("Unlit", albedo=color(before, before, before)))
        write(f"new/{name}.material.json", document("Unlit", albedo=color(after, after, after)))
    found = hm.diff("old", "new", shape="plane", camera=FLAT_ON, tone_map="none", size=16, threshold=2)
    assert [each.key for each in found.changes] == ["stark", "slight"] and not found.ok
    assert found.changes[0].visibility == pytest.approx(116 * (0.9 ** (1 / 3) - 0.18 ** (1 / 3)), abs=0.3)


def test_a_threshold_makes_it_a_gate():
    write("new/base.material.json", document(roughness=0.9))
    flags = [[], ["--threshold", "1"], ["--threshold", "99"]]
    results = [cli("diff", "old", "new", "--size", "32", "--format", "json", *each) for each in flags]
    assert [each.returncode for each in results] == [0, 1, 0]
    change = json.loads(results[1].stdout)["changes"][0]
    assert change["past_threshold"]
    assert change["details"] == [{"what": "parameters.roughness", "old": 0.2, "new": 0.9, "through": None}]


def test_two_files_are_compared_whatever_their_names():
    (change,) = hm.diff("old/base.material.json", "new/sub/own.material.json", fast=True, allow="new").changes
    assert str(change) == "own: changed, was base\n  roughness: 0.2 -> 0.9"


def test_the_page_stands_alone_keeps_text_as_text_and_replaces_only_itself():
    write("new/base.material.json", document(roughness=0.9) | {"name": "<script>alert(1)</script>"})
    found = hm.diff("old", "new", size=8)
    for _ in range(2):
        page = found.save("out").read_text()
    assert "<script" not in page and page.count('src="data:image/webp') == page.count("src=") == 6
    with pytest.raises(hm.InputError, match="--force"):
        found.save(write("mine.html", "mine"))


def test_a_side_with_no_materials_is_an_error():
    Path("empty").mkdir()
    result = cli("diff", "old", "empty")
    assert result.returncode == 2 and "no-materials" in result.stderr


def test_a_change_to_a_shader_that_never_ends_costs_only_its_own_material():
    write("new/endless.matershader", ENDLESS)
    write("new/endless.material.json", document("endless.matershader"))
    found = hm.diff("old", "new", size=512, time_limit=3)
    assert [each.code for each in found.diagnostics] == ["worker-lost"] and found.changes[0].kind == "broken"


def test_replacing_a_shader_that_never_ends_is_no_error():
    write("old/endless.matershader", ENDLESS)
    write("old/endless.material.json", document("endless.matershader"))
    write("new/endless.material.json", document("PBR"))
    found = hm.diff("old", "new", size=512, time_limit=3)
    assert found.ok and [each.kind for each in found.changes] == ["mended"]


def textured_library():
    maps = {"albedo": mottled(160, 80, 60), "roughness": mottled(99, seed=1), "normal": bumps(16)}
    materials = {
        "wall": hm.Material(**maps),
        "red paint": hm.Material(name="Red paint", albedo="#c02020", roughness=0.3),
    }
    assert hm.convert(materials, "native").ok


@pytest.mark.parametrize(
    ("one", "other"), [("native", "gltf"), ("glb", "native"), ("usd", "gltf"), ("mtl", "glb")]
)
def test_one_library_in_two_formats_has_no_change(one, other):
    textured_library()
    for form in {one, other} - {"native"}:
        assert hm.convert("native", form, to=form).ok
    assert str(hm.diff(one, other, fast=True)) == "0 changed, 2 unchanged"


def test_materialx_is_compared_with_usd():
    for form, roughness in {"materialx": 0.3, "usd": 0.6}.items():
        hm.convert(
            hm.Material(name="Old oak", albedo=mottled(160, 80, 60), roughness=roughness), form, to=form
        )
    (change,) = hm.diff("materialx", "usd", fast=True).changes
    assert list(map(str, change.details)) == ["roughness: 0.3 -> 0.6"]


def test_a_file_is_compared_with_its_converted_library():
    materials = [
        {"name": name, "pbrMetallicRoughness": {"roughnessFactor": 0.5}} for name in ("seat", "legs")
    ]
    write("chair.gltf", {"asset": {"version": "2.0"}, "materials": materials})
    hm.convert("chair.gltf", "library")
    library = hm.Library("library")
    library["chair/seat"]["roughness"] = 0.25
    found = hm.diff("chair.gltf", library, fast=True)
    assert str(found) == "chair/seat: changed, was seat\n  roughness: 0.5 -> 0.25\n1 changed, 1 unchanged"


def test_a_zip_is_compared_with_its_folder():
    names = [f"{wood}_{role}.png" for wood in ("Oak", "Ash") for role in ("Color", "Roughness")]
    files = [write(f"unpacked/{name}", mottled(99, seed=seed)) for seed, name in enumerate(names)]
    packed = archive({each.name: each.read_bytes() for each in files})
    write("unpacked/Oak_Roughness.png", mottled(200))
    found = hm.diff(packed, "unpacked", fast=True)
    assert [each.key for each in found.changes] == ["Oak"] and found.unchanged == 1


def test_equal_values_in_another_file_are_no_change_but_one_texel_is():
    rough = mottled(99)
    write("old/r.png", rough), write("old/m.material.json", document(roughness="r.png"))
    packed = np.dstack([rough * 0, 255 - rough, rough * 0])
    gloss = {"type": "texture", "value": "gloss.tga", "channel": "g", "invert": True}
    write("new/gloss.tga", packed), write("new/m.material.json", document(roughness=gloss))
    write("new/wall.bmp", mottled(160, 80, 60)), write("new/wall.material.json", document(albedo="wall.bmp"))
    Path("new/brick.material.json").unlink(), Path("new/maps/brick.png").unlink()
    assert changes() == {"wall": ["renamed"]}
    packed[15, 15, 1] += 1
    write("new/gloss.tga", packed)
    assert changes()["m"][:2] == ["changed", 'roughness: "r.png" -> "gloss.tga"']


def test_materials_of_one_name_in_different_files_are_not_paired():
    for file, roughness in {"old/chair.mtl": 0.1, "new/table.mtl": 0.9}.items():
        write(file, f"newmtl Material\nPr {roughness}")
    assert changes() == {"chair/Material": ["removed"], "table/Material": ["added"]}


def test_the_page_never_replaces_a_source():
    write("new/tint.html", "#define TINT vec3(0.2)\n")
    write("new/s.matershader", SHADER.replace("tint.glsl", "tint.html"))
    Path("link.html").symlink_to("old/base.material.json")
    for page in ("new/tint.html", "link.html"):
        before = Path(page).read_bytes()
        result = cli("diff", "old", "new", "--fast", "-o", page, "--force")
        assert "never overwritten" in result.stderr and Path(page).read_bytes() == before


@pytest.mark.parametrize("scenery", [{"background": "white"}, {"ground": True}])
def test_pixels_around_the_material_do_not_dilute_its_visibility(scenery):
    old, new = (hm.Material("Unlit", albedo=(each, each, each)) for each in (0.2, 0.4))
    (change,) = hm.diff(old, new, size=64, tone_map="none", **scenery).changes
    # CIELAB's L* is 116 Y^(1/3) - 16. The pixels at the rim are only partly covered.
    assert change.visibility == pytest.approx(116 * (0.4 ** (1 / 3) - 0.2 ** (1 / 3)), rel=0.06)


def test_a_material_is_not_hidden_by_another_with_its_key():
    write("more/base.material.json", document(roughness=0.7))
    found = hm.diff("old", ["new", "more"], fast=True)
    assert [each.code for each in found.diagnostics] == ["duplicate-path"]
