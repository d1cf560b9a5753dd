"""What `render` does to its output folder: it spares sources, prunes what is gone, and reports all of it."""

import json
import os
import shutil
from pathlib import Path

import numpy as np
import PIL.Image
import pytest

import horsemat as hm
from helpers import cli, codes, document, mottled, write


def render(sources="lib", output="out", **options):
    return hm.thumbnails(sources, output, **({} if "sizes" in options else {"size": 8}) | options)


def materials(*keys, folder="lib"):
    for key in keys:
        write(f"{folder}/{key}.material.json", document("Unlit"))


def image(path):
    return write(path, mottled(200, 100, 50))


def images_in(folder="out"):
    files = (each.relative_to(folder).as_posix() for each in Path(folder).rglob("*") if each.is_file())
    return sorted(each for each in files if not each.startswith("."))


def stale(report):
    return [each.file for each in report.diagnostics if each.code == "stale-output"]


# ---- Sources are spared

USERS = {
    "z.material.json": document(albedo="a.png"),
    "broken.material.json": '{"shader": "PBR", "parameters": {"albedo": {"value": "a.png",',
    "z.mtl": "newmtl m\nmap_Kd a.png",
    "dropped.mtl": "newmtl m\nrefl -type sphere a.png",
    "broken.gltf": '{"images": [{"uri": "%61.png"}',
}


@pytest.mark.parametrize("force", [False, True])
@pytest.mark.parametrize("user", USERS)
def test_a_texture_of_any_material_is_never_overwritten(user, force):
    materials("a", "b")
    before = image("lib/a.png").read_bytes()
    write(f"lib/{user}", USERS[user])
    report = render(["lib/a.material.json", "lib/b.material.json", f"lib/{user}"], "lib", force=force)
    (refusal,) = (each for each in report.errors if each.file == "lib/a.material.json")
    assert refusal.code == "output-exists" and "lib/a.png" in refusal.message and "force" not in str(refusal)
    assert Path("lib/a.png").read_bytes() == before and Path("lib/b.png") in report.outputs


@pytest.mark.parametrize("link", ["symlink", "link"])
@pytest.mark.parametrize("name", ["a.png", "contact-sheet.png"])
def test_a_link_to_an_image_of_a_texture_set_is_a_source_too(link, name):
    materials("a")
    before = image("lib/rock_color.png").read_bytes()
    Path("out").mkdir()
    getattr(os, link)(Path("lib/rock_color.png").absolute(), f"out/{name}")
    assert codes(render(force=True, sheet=True)) == ["output-exists"]
    assert Path(f"out/{name}").read_bytes() == Path("lib/rock_color.png").read_bytes() == before


def test_a_texture_that_a_worker_reads_later_is_spared_and_the_rest_are_redrawn():
    for index in range(30):
        write(f"lib/{index:02}.mtl", "newmtl m\nKd 1 0 0\nnewmtl n")
    render(output="lib", jobs=2)
    before = Path("lib/00/m.png").read_bytes()
    write("lib/99.mtl", "newmtl m\nmap_Kd 00/m.png")
    report = render(output="lib", jobs=2, size=9)
    assert codes(report) == ["output-exists"] and len(report.outputs) == 60 and not report.up_to_date
    assert Path("lib/00/m.png").read_bytes() == before


def test_the_environment_and_the_textures_of_objects_and_models_are_spared():
    materials("a")
    before = image("out/a.png").read_bytes()
    write("out/a.obj", "mtllib b.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nusemtl m\nf 1 2 3")
    write("out/b.mtl", "newmtl m\nmap_Kd a.png")
    reports = [
        render(environment="out/a.png", force=True, turntable=2, image_format="png"),
        render({"a": hm.Material(albedo="out/a.png")}, force=True),
        render("out/a.obj", model=True, force=True),
    ]
    assert list(map(codes, reports)) == [["output-exists"]] * 3 and Path("out/a.png").read_bytes() == before


def test_force_still_replaces_a_file_that_is_no_source():
    write("lib/a.material.json", document(albedo=image("lib/a.png").name))
    image("out/a.png")
    assert "--force" in render().errors[0].message
    assert render(force=True).outputs == (Path("out/a.png"),)


# ---- Pruning


@pytest.mark.parametrize("suffix", ["png", "webp"])
def test_thumbnails_of_gone_materials_are_listed_and_then_pruned(suffix):
    materials("a", "old/b", "a.b")
    write("lib/c.mtl", "newmtl x\nnewmtl y")
    render(image_format=suffix)
    shutil.rmtree("lib/old"), Path("lib/a.b.material.json").unlink(), write("lib/c.mtl", "newmtl x")
    gone = [f"out/{key}.{suffix}" for key in ("a.b", "c/y", "old/b")]
    listed = render(image_format=suffix)
    assert stale(listed) == gone and listed.ok and not listed.removed and len(images_in()) == 5
    pruned = render(image_format=suffix, prune=True)
    assert pruned.removed == tuple(map(Path, gone)) and not pruned.diagnostics
    assert images_in() == [f"a.{suffix}", f"c/x.{suffix}"] and not Path("out/old").exists()


def test_pruning_keeps_all_that_is_not_surely_a_leftover():
    materials("sized", "broken", "edited", "repainted", "used", "gone")
    materials("other", folder="second")
    write("lib/doc.mtl", "newmtl x")
    render(sizes=[4, 6]), render(), render("second"), render({"object": hm.Material("Unlit")})
    image("out/foreign.png"), image("out/repainted.png")
    data = bytearray(Path("out/edited.png").read_bytes())
    data[-20] ^= 1
    write("out/edited.png", bytes(data))
    before = images_in()
    for key in ("edited", "repainted", "used", "gone"):
        Path(f"lib/{key}.material.json").unlink()
    write("lib/broken.material.json", "{"), write("lib/doc.mtl", "newmtl x".encode("utf-16"))
    write("lib/sized.material.json", document(albedo="../out/used.png"))
    report = render(prune=True, allow="out")
    gone = [f"{key}.{size}.png" for key in ("edited", "repainted", "used", "gone") for size in (4, 6)]
    assert sorted(set(before) - set(images_in())) == sorted([*gone, "gone.png"])
    assert stale(report) == ["out/edited.png", "out/repainted.png", "out/used.png"]


def test_what_could_not_be_listed_is_not_gone():
    materials("a"), materials("b", folder="store"), Path("lib/linked").symlink_to("../store")
    render(allow="store")
    assert not render(prune=True).removed
    Path("lib").rename("unmounted")
    assert not render(prune=True).removed and images_in() == ["a.png", "linked/b.png"]


def test_a_project_can_move_and_its_record_holds_no_path():
    materials("a", "b", folder="first/lib")
    render(Path("first/lib").absolute(), "first/out")
    record = Path("first/out/.horsemat/thumbnails.json").read_text()
    assert json.loads(record)["version"] == 1 and "lib" not in record
    Path("first").rename("moved"), Path("moved/lib/b.material.json").unlink()
    assert render("moved/lib", "moved/out", prune=True).removed == (Path("moved/out/b.png"),)


def test_leftover_sheets_are_pruned(monkeypatch):
    monkeypatch.setattr("horsemat._tools.thumbnails.sheet._PER_SHEET", 2)
    materials("a", "b", "c")
    render(sizes=[4, 6], sheet=True)
    assert render(sheet=True, prune=True).removed == (Path("out/contact-sheet-3.png"),)
    Path("lib/c.material.json").unlink()
    assert Path("out/contact-sheet-2.png") in render(prune=True).removed
    assert Path("out/contact-sheet.png").exists()


def test_thumbnails_of_1_0_are_redrawn_or_listed_but_never_removed():
    materials("a")
    for name in ("a", "b"):
        write(f"out/{name}.jpg", image("plain.jpg").read_bytes() + b"Software\0horsemat 0123456789abcdef")
    report = render(image_format="jpg", prune=True)
    assert (report.outputs, stale(report), report.removed) == ((Path("out/a.jpg"),), ["out/b.jpg"], ())


@pytest.mark.parametrize("record", ["{", '{"version": 1, "files": {"a": 3}}', '{"version": 2}'])
def test_a_record_that_cannot_be_read_prunes_nothing(record):
    materials("a", "b")
    render()
    Path("lib/b.material.json").unlink()
    path = write("out/.horsemat/thumbnails.json", record)
    report = render(prune=True)
    assert report.ok and not report.removed and (path.read_text() == record) == ("2" in record)


def test_a_record_cannot_prune_outside_its_folder():
    materials("a", "b")
    render()
    outside = write("elsewhere/b.png", Path("out/b.png").read_bytes()).resolve()
    record = json.loads(Path("out/.horsemat/thumbnails.json").read_text())
    record["files"][str(outside)] = record["files"]["b.png"]
    write("out/.horsemat/thumbnails.json", record), Path("lib/b.material.json").unlink()
    assert render(prune=True).removed == (Path("out/b.png"),) and outside.exists()


# ---- Reports


def test_the_json_report_maps_each_source_to_its_thumbnails():
    materials("a", "gone")
    write("lib/bad.material.json", "{"), write("lib/bad2.gltf", "{")
    write("lib/c.mtl", "newmtl x\nnewmtl y\nmap_Kd absent.png")
    render()
    Path("lib/gone.material.json").unlink()
    report = json.loads(cli("render", "lib", "-o", "out", "--size", 8, "--prune", "--format", "json").stdout)
    assert [tuple(each.values()) for each in report["materials"]] == [
        ("a", "lib/a.material.json", ["out/a.png"]),
        ("bad", "lib/bad.material.json", []),
        ("bad2", "lib/bad2.gltf", []),
        ("c/x", "lib/c.mtl", ["out/c/x.png"]),
        ("c/y", "lib/c.mtl", []),
    ]
    assert report["removed"] == ["out/gone.png"]


def test_what_is_passed_over_is_reported_and_nothing_else():
    write("lib/a.material.json", document(albedo=image("lib/wood.png").name))
    image("lib/rock_color.png"), image("lib/rock_roughness.png")
    for _ in range(2):
        report = render(output="lib/thumbs")
        assert not report.diagnostics and [each.key for each in report.materials] == ["a", "rock"]
    image("lib/stray_normal.png"), write("lib/empty.mtl", "# nothing")
    passed_over = [(each.code, each.file) for each in render(output="lib/thumbs").diagnostics]
    assert passed_over == [("unused-file", "lib/empty.mtl"), ("unused-file", "lib/stray_normal.png")]


def test_a_texture_set_in_a_linked_folder_is_drawn_or_reported():
    materials("a"), image("store/rock_color.png"), Path("lib/rock").symlink_to("../store")
    assert codes(render()) == ["outside-sources"]
    assert Path("out/rock/rock.png") in render(allow="store").outputs


@pytest.mark.parametrize(
    ("files", "mark"),
    [
        ({"a.material.json": document()}, None),
        ({"a.material.json": "{"}, "failed"),
        ({"a.gltf": "{"}, "failed"),
        ({"a.material.json": document(roughness="absent.png")}, "lossy"),
        ({"a.mtl": "newmtl m\nmap_Pr absent.png"}, "lossy"),
        ({"a.gltf": {"asset": {"version": "2.0"}, "materials": [{"extensions": {"X_odd": {}}}]}}, "lossy"),
    ],
)
def test_a_sheet_marks_what_failed_or_lost_a_feature(files, mark):
    for name, contents in files.items():
        write(f"lib/{name}", contents)
    render(size=64, sheet=True, missing_texture="magenta")
    with PIL.Image.open("out/contact-sheet.png") as file:
        sheet = np.asarray(file.convert("RGB"))
    colors = {"failed": (255, 92, 92), "lossy": (255, 190, 60)}
    marks = [name for name, color in colors.items() if (sheet == color).all(axis=2).sum() > 4 * 60]
    assert marks == ([mark] if mark else [])
