"""A second conversion brings a library up to date, and loses no edit."""

import base64
import json
import os
import shutil
from pathlib import Path

import numpy as np
import pytest

import horsemat as hm
from helpers import ROOT, archive, cli, codes, document, gltf, mottled, texel, write

WOOD = "lib/wood/oak.material.json"
GRAIN = "lib/textures/wood/grain.png"


def contents(folder):
    return {path.as_posix(): path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


def vendor(roughness=0.5, metallic=0.25, more=""):
    write("dl/wood.mtl", f"newmtl oak\nmap_Kd grain.png\nPr {roughness}\nPm {metallic}\n{more}")


def edit(path=WOOD, **parameters):
    material = hm.load(path)
    material.update(parameters)
    material.save()


def sync(**options):
    return hm.convert("dl", "lib", **options)


def names(paths):
    return [path.name for path in paths]


def backups():
    return [path.read_bytes() for path in Path("lib/.horsemat/backups").rglob("*.bak")]


@pytest.fixture(autouse=True)
def converted(in_a_fresh_folder):
    vendor()
    write("dl/grain.png", texel(150, 100, 50))
    write("dl/zinc/zinc_color.png", texel(150, 100, 50))
    write("dl/zinc/zinc_rough.png", texel(90))
    assert sync().ok


# ---- Only what changed


def test_an_unchanged_source_is_not_read_again_and_its_notes_still_stand(monkeypatch):
    vendor(more="sharpness 60")
    first = sync()
    assert codes(first) == ["dropped-feature"]
    before = contents("lib")
    monkeypatch.setattr("horsemat._sources.importer.Importer.run", None)
    monkeypatch.setenv("HORSEMAT_CACHE_DIR", "another-cache")
    os.utime("dl/grain.png")
    second = sync()
    assert (second.outputs, second.diagnostics, second.materials) == ((), first.diagnostics, first.materials)
    assert contents("lib") == before and len(second.up_to_date) == 5


def test_the_record_tells_where_a_material_came_from_and_what_was_dropped():
    vendor(more="sharpness 60")
    report = hm.convert(Path("dl").absolute(), Path("lib").absolute())
    (record,) = (json.loads(path.read_text()) for path in Path("lib/.horsemat/converted").glob("wood-*"))
    assert (record["version"], record["source"]) == (1, "../dl/wood.mtl")
    assert "sharpness" in record["notes"][0]["message"] and "wood/oak.material.json" in record["outputs"]
    assert not any(os.fsencode(Path.cwd()) in each for each in contents("lib").values())
    assert [(each["key"], each["source"]) for each in report.to_dict()["materials"]] == [
        ("wood/oak", "dl/wood.mtl"),
        ("zinc/zinc", "dl/zinc/zinc*"),
    ]


def test_an_unedited_output_is_updated_and_no_other_is_touched():
    """The two colour maps are equal at first."""
    write("dl/grain.png", texel(1, 2, 3))
    assert sync().outputs == (Path(GRAIN),)
    assert hm.load("lib/zinc/zinc.material.json")["albedo"].pixels[0, 0, 0] == 150
    vendor(roughness=0.75)
    assert sync().outputs == (Path(WOOD),) and hm.load(WOOD)["roughness"] == 0.75


def test_a_newcomer_takes_no_name_from_an_earlier_source():
    before = contents("lib")
    write("dl/wood.gltf", {"asset": {"version": "2.0"}, "materials": [{"name": "oak"}]})
    write("dl/wood/oak_color.png", texel(9, 9, 9))
    report = sync()
    assert report.ok and contents("lib").items() >= before.items()
    assert sorted(hm.Library("lib")) == ["wood-2/oak", "wood/oak", "wood/oak-2", "zinc/zinc"]
    Path("dl/wood.mtl").unlink()
    assert sync(prune=True).outputs == ()
    assert sorted(hm.Library("lib")) == ["wood-2/oak", "wood/oak-2", "zinc/zinc"]


def test_sources_that_use_one_file_share_its_copy():
    write("dl/ash.mtl", "newmtl ash\nmap_Kd grain.png")
    assert names(sync().outputs) == ["ash.material.json"]
    write("dl/grain.png", texel(1, 2, 3))
    assert sync().outputs == (Path(GRAIN),)
    Path("dl/wood.mtl").unlink()
    assert sync(prune=True).removed == (Path(WOOD),)
    write("dl/grain.png", texel(4, 5, 6))
    assert sync().ok and hm.load("lib/ash/ash.material.json")["albedo"].pixels[0, 0, 0] == 4


def test_new_options_are_an_update():
    edit(metallic=1)
    assert sync(max_size=2, texture_format="dds", compression="none", prune=True).ok
    assert (hm.load(WOOD)["albedo"].size, hm.load(WOOD)["metallic"]) == ((2, 2), 1)
    assert not Path(GRAIN).exists()


def test_a_file_that_turns_up_is_noticed():
    vendor(more="map_Ke glow.png\nmap_Pr C:/art/rough.png")
    write("dl/textures/rough.png", texel(10))
    assert codes(sync()) == codes(sync()) == ["missing-texture", "path-guessed"]
    write("dl/glow.png", texel(1, 2, 3))
    assert names(sync().outputs) == ["glow.png"]
    write("dl/rough.png", texel(20))
    assert sync().ok and hm.load(WOOD)["roughness"].pixels[0, 0, 0] == 20


def test_a_changed_parent_or_zip_file_is_noticed():
    write("dl/base.material.json", document(roughness=0.25))
    write("dl/child.material.json", {"parent": "base.material.json"})
    shutil.move(archive({"a.mtl": "newmtl m\nPr 0.25"}), "dl/pack.zip")
    sync()
    write("dl/base.material.json", document(roughness=0.75))
    shutil.move(archive({"a.mtl": "newmtl m\nPr 0.75"}), "dl/pack.zip")
    assert names(sync().outputs) == ["base.material.json", "child.material.json", "m.material.json"]


def test_a_deleted_output_is_made_again():
    before = contents("lib")
    edit(roughness=1)
    Path(WOOD).unlink(), Path(GRAIN).unlink()
    assert sync().ok and contents("lib") == before


@pytest.mark.parametrize("moved", ["dl", "lib"])
def test_either_folder_may_move(moved):
    edit(metallic=1)
    vendor(roughness=0.75)
    Path("far").mkdir()
    places = {"dl": "dl", "lib": "lib", moved: shutil.move(moved, "far")}
    report = hm.convert(places["dl"], places["lib"], prune=True)
    assert (report.diagnostics, report.removed, names(report.outputs)) == ((), (), ["oak.material.json"])
    material = hm.load(*report.outputs)
    assert (material["roughness"], material["metallic"]) == (0.75, 1)


def test_another_source_of_the_same_name_replaces_nothing_unasked():
    assert hm.convert(shutil.copytree("dl", "copy"), "lib").diagnostics == ()
    before = contents("lib")
    write("dl/grain.png", texel(1, 2, 3))
    report = sync()
    assert codes(report) == ["output-exists"] and "copy/wood.mtl" in report.errors[0].message
    assert contents("lib")[GRAIN] == before[GRAIN]
    assert sync(force=True).outputs == (Path(GRAIN),)


# ---- Edits


def test_edits_survive_an_update_part_by_part():
    material = hm.load(WOOD)
    material.update(metallic=1, ior=1.25)
    material.states["cull_mode"] = "none"
    material.metadata["tags"] = ["floor"]
    del material["albedo"]
    material.save()
    assert sync(force=True).outputs == ()
    vendor(roughness=0.75, more="Pc 1")
    assert sync().diagnostics == ()
    material.update(roughness=0.75, clearcoat=1)
    assert hm.load(WOOD) == material


def test_the_same_change_on_both_sides_is_no_conflict():
    edit(roughness=0.75)
    vendor(roughness=0.75)
    assert sync().diagnostics == ()
    vendor(roughness=1)
    assert sync().ok and hm.load(WOOD)["roughness"] == 1


def test_a_conflict_keeps_the_edit_and_shows_both_until_it_is_settled():
    edit(roughness=0.125)
    vendor(roughness=0.75, metallic=1)
    for _ in range(2):
        (error,) = sync().diagnostics
        assert (error.code, error.file, error.pointer) == ("edit-conflict", WOOD, "/parameters/roughness")
        assert "0.125" in error.message and "0.75" in error.message and "roughness" in error.source_line
        assert (hm.load(WOOD)["roughness"], hm.load(WOOD)["metallic"]) == (0.125, 1)
    assert "in favour of the edit" in str(sync(keep_edits=True)) and sync().diagnostics == ()
    assert hm.load(WOOD)["roughness"] == 0.125


def test_force_takes_only_what_conflicts_and_keeps_every_backup():
    kept = []
    for roughness in 0.75, 1:
        edit(roughness=roughness / 8, ior=1.25)
        kept.append(Path(WOOD).read_bytes())
        vendor(roughness=roughness)
        (warning,) = sync(force=True).diagnostics
        assert Path(warning.hint.rpartition(" ")[2]).read_bytes() == kept[-1]
        assert (hm.load(WOOD)["roughness"], hm.load(WOOD)["ior"]) == (roughness, 1.25)
    assert sorted(backups()) == sorted(kept)


def test_a_painted_texture_stays():
    painted = write(GRAIN, texel(9, 9, 9)).read_bytes()
    vendor(roughness=0.75)
    assert sync().diagnostics == ()
    write("dl/grain.png", texel(1, 2, 3))
    assert codes(sync()) == ["edit-conflict"] and Path(GRAIN).read_bytes() == painted
    assert codes(sync(force=True)) == ["edit-replaced"] and backups() == [painted]
    assert Path(GRAIN).read_bytes() == Path("dl/grain.png").read_bytes()


def test_a_painted_texture_stays_in_use_when_its_source_drops_it():
    write(GRAIN, texel(9, 9, 9))
    write("dl/wood.mtl", "newmtl oak\nKd 1 0 0")
    assert codes(sync(prune=True)) == ["edit-conflict", "unused-file"]
    assert hm.load(WOOD)["albedo"].pixels[0, 0, 0] == 9


@pytest.mark.parametrize(
    "text", ['{"shader": "PBR", // half done', "[]", '{"shader": "PBR", "shader": "Unlit"}']
)
def test_a_file_that_cannot_be_merged_is_left_alone(text):
    write(WOOD, text)
    vendor(roughness=0.75)
    assert codes(sync()) == ["edit-conflict"] and Path(WOOD).read_text() == text


def test_a_merge_never_gives_a_shader_what_it_does_not_take():
    hm.convert(gltf({"name": "m"}), "lib")
    edit("lib/a/m.material.json", ior=1.25)
    report = hm.convert(gltf({"name": "m", "extensions": {"KHR_materials_unlit": {}}}), "lib")
    assert codes(report) == ["edit-conflict"] and hm.load("lib/a/m.material.json")["ior"] == 1.25


def vendors_shader(parameter):
    write("dl/tint.glsl", "#define TINT 0.5\n")
    surface = f'\n#include "tint.glsl"\nsurface.ao = TINT * {parameter} * gain;'
    properties = f"{parameter} (Float) = 0\ngain (Float) = 0"
    write("dl/s.matershader", f"Properties {{ {properties} }}\nSurface {{ {surface} }}")
    write("dl/m.material.json", {"shader": "s.matershader"})


@pytest.mark.parametrize("dry_run", [False, True])
def test_an_edit_that_a_new_shader_does_not_take_is_a_conflict(dry_run):
    vendors_shader("width")
    sync()
    edit("lib/m.material.json", width=0.25)
    vendors_shader("vein_width")
    for _ in range(2):
        report = sync(dry_run=dry_run)
        assert codes(report) == ["edit-conflict"] and '"width"' in report.errors[0].message
        assert report.removed == () and hm.load("lib/m.material.json")["width"] == 0.25


@pytest.mark.parametrize(("winner", "parameter"), [("keep_edits", "width"), ("force", "vein_width")])
def test_either_side_of_a_conflict_with_a_new_shader_is_a_valid_material(winner, parameter):
    vendors_shader("width")
    sync()
    edit("lib/m.material.json", width=0.25)
    vendors_shader("vein_width")
    assert not sync().ok and sync(**{winner: True}).ok and sync(prune=True).ok
    assert hm.validate("lib").ok and parameter in hm.load("lib/m.material.json")


def test_force_keeps_the_edits_that_a_new_shader_takes():
    vendors_shader("width")
    sync()
    edit("lib/m.material.json", width=0.25, gain=0.5)
    vendors_shader("vein_width")
    assert sync(keep_edits=True).ok
    vendors_shader("crack_width")
    assert codes(sync(force=True, prune=True)) == ["edit-replaced"]
    assert dict(hm.load("lib/m.material.json")) == {"crack_width": 0, "gain": 0.5}


def test_a_generated_shader_and_its_graph_change_together():
    graph = (ROOT / "examples/graphs/veined_stone.mtlx").read_text()
    write("dl/stone.mtlx", graph)
    (file,) = (each.outputs[0] for each in sync().materials if "stone" in each.key)
    edit(file, width=0.25)
    write("dl/stone.mtlx", graph := graph.replace('"width"', '"vein_width"'))
    assert sync(keep_edits=True).ok
    write("dl/stone.mtlx", graph.replace('value="0.12"', 'value="0.6"'))
    assert ['"shader"' in each.message for each in sync().errors] == [True]
    assert sync(force=True).ok and hm.convert("dl", "fresh").ok
    assert json.loads(file.read_text()) == json.loads(Path("fresh", *file.parts[1:]).read_text())


@pytest.mark.parametrize(
    ("options", "severity", "parameter"),
    [
        ({}, "error", "width"),
        ({"keep_edits": True}, "info", "width"),
        ({"force": True}, "warning", "vein_width"),
    ],
)
def test_a_new_shader_that_a_child_does_not_fit_is_a_conflict(options, severity, parameter):
    vendors_shader("width")
    sync()
    write("lib/ours/base.material.json", {"parent": "../m.material.json"})
    values = {"width": {"type": "scalar", "value": 1}}
    write("lib/ours/pink.material.json", {"parent": "base.material.json", "parameters": values})
    vendors_shader("vein_width")
    (found,) = sync(prune=True, **options).diagnostics
    assert (found.code, found.severity, found.file) == (
        "edit-conflict",
        severity,
        "lib/ours/pink.material.json",
    )
    assert parameter in hm.load("lib/m.material.json")
    write("lib/ours/pink.material.json", {"parent": "base.material.json"})
    assert sync(prune=True).ok and hm.validate("lib").ok


def test_unpacking_an_archive_in_place_keeps_its_materials_and_their_edits():
    members = {
        "p.mtl": "newmtl a\nmap_Kd t.png\nnewmtl b\nKd 1 0 0",
        "t.png": write("t.png", texel(9)).read_bytes(),
    }
    archive(members).rename("dl/pack.zip")
    sync()
    edit("lib/pack/p/a.material.json", roughness=0.125)
    before = {path: data for path, data in contents("lib").items() if ".horsemat" not in path}
    Path("dl/pack.zip").unlink()
    for name, data in members.items():
        write(f"dl/pack/{name}", data)
    for options in {"dry_run": True}, {}, {}:
        report = sync(prune=True, **options)
        assert (report.diagnostics, report.outputs, report.removed) == ((), (), ())
    assert {path: data for path, data in contents("lib").items() if ".horsemat" not in path} == before


def test_a_subfolder_of_a_library_finds_its_textures():
    assert hm.validate("lib/wood", fast=True).ok


@pytest.mark.parametrize("edits", [{}, {"gain": 0.25}])
def test_a_dry_run_foresees_the_removal_of_a_replaced_shader(edits):
    vendors_shader("width")
    sync()
    edit("lib/m.material.json", **edits)
    vendors_shader("vein_width")
    planned, done = sync(prune=True, dry_run=True), sync(prune=True)
    assert (planned.outputs, planned.removed) == (done.outputs, done.removed) and len(done.removed) == 2
    assert done.ok and hm.load("lib/m.material.json")["gain"] == edits.get("gain", 0)


def test_a_replaced_shader_stays_until_it_is_pruned():
    """A material in another folder may use it."""
    vendors_shader("width")
    sync()
    hm.load("lib/m.material.json").save("elsewhere/mine.material.json")
    vendors_shader("vein_width")
    for _ in range(2):
        report = sync()
        assert (codes(report), report.removed) == (["stale-output"], ())
        assert "or 1 other file" in report.warnings[0].message
    assert "width" in hm.load("elsewhere/mine.material.json")
    assert len(sync(prune=True).removed) == 2 and sync().diagnostics == ()


def test_each_stale_material_is_told_whether_it_would_be_pruned():
    vendor(more="newmtl ash\nKd 1 1 1")
    write("dl/grain.png", texel(1, 2, 3))
    write("dl/zinc.mtl", "newmtl zinc")
    sync()
    edit(roughness=0.125)
    Path("dl/wood.mtl").unlink()
    told = str(sync())
    assert "never pruned" in told and "pass --prune" in told


def test_prune_keeps_what_a_backup_uses():
    vendors_shader("width")
    sync()
    edit("lib/m.material.json", width=0.25)
    vendors_shader("vein_width")
    for dry_run in True, False:
        assert sync(force=True, prune=True, dry_run=dry_run).removed == ()
    (backup,) = backups()
    assert hm.load(write("lib/restored.material.json", backup))["width"] == 0.25
    Path("lib/restored.material.json").unlink()
    shutil.rmtree("lib/.horsemat/backups")
    assert len(sync(prune=True).removed) == 2


@pytest.mark.parametrize("to", ["horsemat", "mtl"])
def test_line_ends_are_no_edit(to):
    (own,) = (each.outputs[0] for each in sync(to=to).materials if each.key == "wood/oak")
    own.write_bytes(own.read_bytes().replace(b"\n", b"\r\n"))
    vendor(roughness=0.75)
    assert sync(to=to).ok and b"0.75" in own.read_bytes()


@pytest.mark.parametrize("to", ["gltf", "glb", "mtl", "materialx", "usd"])
def test_other_formats_are_kept_or_replaced_whole(to):
    (own,) = (each.outputs[0] for each in sync(to=to).materials if each.key == "wood/oak")
    vendor(roughness=0.75)
    assert sync(to=to).outputs == (own,)
    own.write_bytes(edited := own.read_bytes() + b" ")
    vendor(roughness=1)
    assert not sync(to=to).ok and own.read_bytes() == edited
    assert sync(to=to, force=True).ok and backups() == [edited]
    assert hm.validate(WOOD).ok


def test_an_output_that_has_become_a_source_is_never_replaced():
    write("dl/z.mtl", f"newmtl z\nmap_Kd ../{GRAIN}")
    before = Path(GRAIN).read_bytes()
    write("dl/grain.png", texel(1, 2, 3))
    assert "one of the sources" in str(sync(allow="lib", force=True)) and Path(GRAIN).read_bytes() == before


def embedding(*materials):
    """Write a glTF whose images have no names. Each material is its name, and its colour map's red."""
    images = [
        base64.b64encode(write("t.png", texel(red, 0, 0)).read_bytes()).decode() for _, red in materials
    ]
    members = {
        "asset": {"version": "2.0"},
        "materials": [
            {"name": name, "pbrMetallicRoughness": {"baseColorTexture": {"index": index}}}
            for index, (name, _) in enumerate(materials)
        ],
        "textures": [{"source": index} for index in range(len(materials))],
        "images": [{"uri": f"data:image/png;base64,{each}"} for each in images],
    }
    write("dl/chair.gltf", members)


def red_of(key):
    return hm.load(f"lib/{key}.material.json")["albedo"].pixels[0, 0, 0]


def test_an_embedded_texture_keeps_its_role_when_its_number_changes():
    embedding(("seat", 10), ("legs", 20))
    sync()
    write("lib/mine.material.json", document(albedo="textures/chair/image_0.png"))
    embedding(("new", 30), ("legs", 40), ("seat", 50))
    assert sync().diagnostics == ()
    assert list(map(red_of, ["chair/new", "chair/legs", "chair/seat", "mine"])) == [30, 40, 50, 50]
    write("lib/textures/chair/image_0.png", texel(99, 0, 0))
    embedding(("legs", 60), ("seat", 70), ("new", 30))
    assert sync(keep_edits=True).ok
    assert list(map(red_of, ["chair/legs", "chair/seat"])) == [60, 99]


def test_an_edit_never_moves_to_another_unnamed_material():
    embedding(("", 10))
    sync()
    edit("lib/chair/material_0.material.json", ior=1.25)
    embedding(("", 30), ("", 10))
    assert codes(sync()) == codes(sync()) == ["edit-conflict"]
    assert red_of("chair/material_0") == 10


def test_a_texture_that_an_update_lacks_stays_in_use():
    write("dl/ash.mtl", "newmtl ash\nmap_Kd grain.png")
    sync()
    Path("dl/grain.png").unlink()
    report = sync(prune=True)
    assert codes(report) == ["missing-texture"] * 2 and report.removed == ()
    assert red_of("wood/oak") == red_of("ash/ash") == 150


def test_a_copy_of_the_sources_changes_nothing():
    write("dl/ash.mtl", "newmtl ash\nmap_Kd grain.png")
    sync()
    write(GRAIN, texel(9, 9, 9))
    report = hm.convert(shutil.copytree("dl", "copy"), "lib")
    assert (report.diagnostics, report.outputs) == ((), ())


def test_a_shaders_line_ends_are_no_change():
    shader = write("dl/s.matershader", "Surface {\n}\n")
    write("dl/m.material.json", {"shader": "s.matershader"})
    sync()
    shader.write_bytes(b"Surface {\r\n}\r\n")
    assert sync().outputs == ()


@pytest.mark.parametrize("to", ["horsemat", "mtl", "usd"])
def test_a_vendors_folder_stands_alone(to):
    write("dl/R&D é/a.mtl", "newmtl m\nmap_Kd t.png")
    write("dl/R&D é/t.png", texel(1, 2, 3))
    write("dl/z.mtl", "newmtl m\nmap_Kd R&D é/t.png")
    assert sync(to=to).ok and hm.validate("lib/R&D é", fast=True).ok and hm.validate("lib", fast=True).ok
    assert sync(to=to).outputs == ()


# ---- Sources that are gone


@pytest.mark.parametrize("text", ["", "<html>403 Forbidden</html>"])
def test_a_failed_download_is_not_gone(text):
    write("dl/wood.mtl", text)
    for _ in range(2):
        report = sync(prune=True)
        assert [each.code for each in report.errors] == ["no-materials"] and report.removed == ()


def test_the_command_lists_what_an_update_writes():
    vendor(roughness=0.75)
    assert cli("convert", "dl", "-o", "lib").stdout.splitlines()[:-1] == [f"wrote {WOOD}"]
    assert "wrote" not in cli("convert", "dl", "-o", "lib").stdout + cli("convert", "dl", "-o", "new").stdout


def test_an_edited_leftover_becomes_the_users_own_when_it_is_renamed():
    edit(roughness=0.75)
    Path("dl/wood.mtl").unlink()
    (leftover,) = (each for each in sync(prune=True).diagnostics if each.code == "stale-output")
    assert "rename it" in leftover.hint
    Path(WOOD).rename("lib/wood/mine.material.json")
    assert "stale-output" not in codes(sync(prune=True))
    assert Path(GRAIN).exists()


def test_what_is_gone_is_listed_until_it_is_pruned():
    shutil.rmtree("dl/zinc")
    before = contents("lib")
    report = sync()
    assert report.ok and [(each.code, each.file) for each in report.diagnostics] == [
        ("stale-output", "lib/zinc/zinc.material.json")
    ]
    planned = cli("convert", "dl", "-o", "lib", "--prune", "--dry-run").stdout
    assert "would remove lib/zinc/zinc.material.json" in planned and "3 files would be removed" in planned
    assert contents("lib") == before
    assert len(sync(prune=True).removed) == 3
    hm.convert("dl", "new")
    assert list(contents("lib").values()) and sorted(contents("lib").values()) == sorted(
        contents("new").values()
    )
    assert not Path("lib/zinc").exists()


def test_a_material_that_its_source_dropped_is_stale_too():
    write("dl/wood.mtl", "newmtl elm")
    assert codes(sync()) == codes(sync()) == ["stale-output", "unused-file"]
    assert sync(prune=True).removed == (Path(GRAIN), Path(WOOD))


@pytest.mark.parametrize(
    "keep",
    [
        lambda: edit(metallic=1),
        lambda: write(GRAIN, texel(9, 9, 9)),
        lambda: write("lib/mine/child.material.json", {"parent": "../wood/oak.material.json"}),
    ],
    ids=["edited", "painted", "a parent"],
)
def test_prune_keeps_a_material_that_holds_work(keep):
    keep()
    Path("dl/wood.mtl").unlink(), Path("dl/grain.png").unlink()
    report = sync(prune=True)
    assert report.removed == () and "never pruned" in report.warnings[0].hint
    assert hm.validate("lib").ok


def test_prune_keeps_a_texture_that_an_artists_own_material_uses():
    write("lib/horsemat.toml", "")
    write("lib/mine/é.material.json", document(albedo="textures\\wood\\grain.png"))
    Path("dl/wood.mtl").unlink()
    assert sync(prune=True).removed == (Path(WOOD),)
    Path("lib/mine/é.material.json").unlink()
    assert sync(prune=True).removed == (Path(GRAIN),)


def test_prune_spares_sources_that_are_broken_or_not_given():
    write("other/a.mtl", "newmtl m")
    assert hm.convert("other", "lib", prune=True).diagnostics == ()
    write("dl/wood.mtl", "newmtl oak".encode("utf-16"))
    report = sync(prune=True)
    assert not report.ok and report.removed == () and len(hm.Library("lib")) == 3


def test_the_last_source_can_be_pruned():
    shutil.rmtree("dl"), Path("dl").mkdir()
    assert len(sync(prune=True).removed) == 5 and not contents("lib")


def test_a_source_folder_that_is_absent_prunes_nothing():
    shutil.move("dl", "unmounted")
    assert sync(prune=True).removed == ()


# ---- Libraries with no record


def as_release_1_0_left_it():
    """It had no record, and kept equal textures once."""
    shutil.rmtree("lib/.horsemat")
    Path("lib/zinc/textures/zinc/zinc_color.png").unlink()
    zinc = Path("lib/zinc/zinc.material.json")
    zinc.write_text(zinc.read_text().replace("textures/zinc/zinc_color.png", "../textures/wood/grain.png"))


def test_an_unedited_library_is_adopted_in_silence():
    before = contents("lib")
    as_release_1_0_left_it()
    assert sync().diagnostics == () and contents("lib") == before


def test_adoption_keeps_edits_and_later_updates_go_around_them():
    as_release_1_0_left_it()
    edit(metallic=1)
    edit("lib/zinc/zinc.material.json", ior=1.25)
    painted = write("lib/zinc/textures/zinc/zinc_rough.png", texel(7)).read_bytes()
    report = sync()
    assert report.ok and codes(report) == ["edit-adopted"] * 3 and '"metallic"' in str(report)
    vendor(roughness=0.75)
    write("dl/grain.png", texel(1, 2, 3))
    assert sync().diagnostics == ()
    wood, zinc = hm.load(WOOD), hm.load("lib/zinc/zinc.material.json")
    assert (wood["roughness"], wood["metallic"], zinc["ior"]) == (0.75, 1, 1.25)
    assert zinc["albedo"].pixels[0, 0, 0] == 150 and zinc["roughness"].source.read_bytes() == painted


def test_adoption_finds_textures_by_their_contents():
    shutil.rmtree("lib/.horsemat")
    Path(GRAIN).rename("lib/textures/wood/grain-2.png")
    write(GRAIN, texel(9, 9, 9))
    Path(WOOD).write_text(Path(WOOD).read_text().replace("grain.png", "grain-2.png"))
    assert sync().diagnostics == ()
    assert np.array_equal(hm.load(WOOD)["albedo"].pixels, hm.Texture("dl/grain.png").pixels)


def test_adoption_leaves_textures_where_release_1_0_put_them():
    write("dl/a b/set_color.png", texel(1, 2, 3))
    shutil.move(archive({"rock_color.png": Path("dl/grain.png").read_bytes()}), "dl/pack.zip")
    sync()
    assert Path("lib/pack/textures/rock/rock_color.png").exists()
    shutil.rmtree("lib/.horsemat")
    shutil.move("lib/a b/textures", "lib/a_b/textures")
    own = Path("lib/a b/set.material.json")
    own.write_text(own.read_text().replace('"textures/', '"../a_b/textures/'))
    report = sync()
    assert not report.warnings and report.outputs == ()


def test_a_file_that_never_came_from_the_source_is_in_the_way():
    write("dl/elm.mtl", "newmtl elm\nKd 1 0 0")
    mine = write("lib/elm/elm.material.json", document("Unlit")).read_bytes()
    assert codes(sync()) == ["output-exists"]
    assert codes(sync(force=True)) == ["edit-replaced"] and backups() == [mine]


@pytest.mark.parametrize(
    "damage",
    [
        lambda text: "<<<<<<< HEAD\n" + text,
        lambda text: text.replace('"textures/wood/grain.png"', '"../dl/grain.png"'),
        lambda text: text.replace('"inputs": {', '"inputs": {"a": [],'),
        lambda text: "[]",
        lambda text: json.dumps(json.loads(text) | {"notes": 1}),
        lambda text: json.dumps(json.loads(text) | {"searches": [[1, 2, 3]]}),
    ],
)
def test_a_damaged_record_costs_no_edit(damage):
    edit(metallic=1)
    (record,) = Path("lib/.horsemat/converted").glob("wood-*")
    record.write_text(damage(record.read_text()))
    report = sync(prune=True)
    assert report.ok and report.removed == () and hm.load(WOOD)["metallic"] == 1
    assert sync().diagnostics == ()


def test_a_later_versions_record_stops_the_run():
    write("lib/.horsemat/converted/x.json", {"version": 2})
    with pytest.raises(hm.InputError, match="later version"):
        sync()


def test_one_colour_map_under_two_masks_is_shrunk_for_each():
    halves = np.uint8([[(255, 0, 0), (0, 0, 255)]] * 2)
    write("own/colour.png", halves)
    for name, shown in ("left", 0), ("right", 1):
        write(f"own/{name}/mask.png", np.uint8([[255 * (x == shown) for x in range(2)]] * 2))
        members = document(albedo="../colour.png", opacity="mask.png") | {"states": {"blend_mode": "alpha"}}
        write(f"own/{name}/m.material.json", members)
    assert hm.convert("own", "lib", max_size=1).ok
    assert red_of("left/m") > 240 and red_of("right/m") < 40


def test_a_conflict_names_an_image_whose_path_has_the_word_as():
    image = write("saved as copy/tile_color.png", mottled(200, 100, 50))
    (texture,) = (each for each in hm.convert(image.parent, "own").outputs if each.suffix == ".png")
    write(texture, mottled(10, 20, 30)), write(image, mottled(90, 90, 90))
    assert "saved as copy/tile_color.png now gives" in str(hm.convert(image.parent, "own"))
