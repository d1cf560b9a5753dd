"""How a batch conversion behaves, whatever the formats."""

import json
import multiprocessing
import random
import shutil
import sys
import zipfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import pytest

import horsemat as hm
from helpers import IS_WINDOWS, OCCLUSION, archive, cli, gltf, middle, mottled, texel, write


def contents(folder):
    return {
        path.relative_to(folder).as_posix(): path.read_bytes()
        for path in Path(folder).rglob("*")
        if path.is_file()
    }


@pytest.fixture(autouse=True)
def downloads(in_a_fresh_folder):
    for name in ("a/wood.png", "b/copy.png", "set/rock_color.png"):
        write(f"in/{name}", mottled(150, 100, 50))
    write("in/set/rock_rough.png", mottled(100))
    write("in/a/one.mtl", "newmtl wood\nmap_Kd wood.png\nnewmtl plain\nKd 1 0 0")
    write("in/b/two.mtl", "newmtl twin\nmap_Kd copy.png")


def test_output_is_deterministic_and_relocatable():
    before = contents("in")
    report = hm.convert("in", "first", jobs=1)
    with ProcessPoolExecutor(2, multiprocessing.get_context("spawn")) as executor:
        hm.convert(Path("in").absolute(), "second", executor=executor)
    assert contents("first") == contents("second") and contents("in") == before and report.file_count == 3
    assert sorted(each for each in contents("first") if not each.startswith(".horsemat/")) == [
        "a/one/plain.material.json",
        "a/one/wood.material.json",
        "a/textures/one/wood.png",
        "b/textures/two/copy.png",
        "b/two/twin.material.json",
        "set/rock.material.json",
        "set/textures/rock/rock_color.png",
        "set/textures/rock/rock_rough.png",
    ]
    shutil.rmtree("in")
    assert hm.validate(Path("first").rename("moved")).ok


def test_an_output_inside_its_source_is_not_read_as_one():
    hm.convert("in", "in/out")
    again = hm.convert("in", "in/out")
    assert (again.outputs, again.diagnostics, len(again.materials)) == ((), (), 4)


def test_not_even_force_overwrites_a_source():
    before = contents("in")
    report = hm.convert(write("in/m.material.json", '{"shader":"PBR"}'), "in", force=True)
    assert (
        "one of the sources" in str(report) and Path("in/m.material.json").read_text() == '{"shader":"PBR"}'
    )
    with pytest.raises(hm.UsageError, match="folder of its own"):
        hm.convert("in", "in")
    assert contents("in").items() >= before.items()


def test_a_dry_run_lists_what_a_real_one_writes():
    result = cli("convert", "in", "-o", "out", "--dry-run")
    assert result.returncode == 0 and not Path("out").exists()
    assert all(
        f"would write {path.as_posix()}\n" in result.stdout for path in hm.convert("in", "out").outputs
    )


def test_names_become_safe_and_distinct():
    names = [
        "",
        "../../evil",
        "a",
        "A",
        "a",
        "a-2",
        "/etc/x",
        "CON",
        ".hidden",
        "é" * 400,
        "x\0y",
        "\ud800",
        "..",
    ]
    report = hm.convert(gltf([{"name": name} for name in names]), "deep/out")
    assert report.ok and {path.parent for path in report.outputs} == {Path("deep/out/a")}
    assert len({path.name.casefold() for path in report.outputs}) == len(hm.Library("deep/out")) == len(names)
    assert hm.validate("deep/out", fast=True).diagnostics == ()


def test_a_link_does_not_lead_a_write_out_of_the_output():
    Path("elsewhere").mkdir(), Path("out").mkdir(), Path("out/a").symlink_to("../elsewhere")
    assert not hm.convert("in", "out").ok and contents("elsewhere") == {}


@pytest.mark.parametrize("to", ["horsemat", "gltf", "glb", "mtl", "materialx", "usd"])
def test_an_absent_texture_is_reported_and_still_referred_to(to):
    report = hm.convert(
        write("x.mtl", "newmtl m\nmap_Kd gone.png\nmap_Pr http://example.invalid/r.png"), "out", to=to
    )
    assert [each.code for each in report.errors] == ["missing-texture"] * 2
    written = next(Path("out/x").iterdir()).read_bytes()
    assert b"gone.png" in written and b"r.png" in written


def test_one_bad_file_does_not_stop_the_rest():
    for name in ("x.gltf", "x.glb", "x.mtlx", "x.usda", "x.usdc", "x.usdz", "x.zip", "x.material.json"):
        write(f"in/bad/{name}", b"glTF\2\0\0\0" + bytes(range(200)))
    result = cli("convert", "in", "nowhere", "-o", "out", "--format", "json")
    assert result.returncode == 1 and result.stdout.count('"severity": "error"') == 9
    assert result.stderr == "" or (IS_WINDOWS and "ArchWarn" in result.stderr)  # USD's, of Wine's processor
    assert len(hm.Library("out")) == 4


@pytest.mark.parametrize("to", ["gltf", "glb", "mtl", "materialx", "usd"])
def test_damaged_sources_give_diagnostics_and_never_exceptions(to):
    hm.convert(hm.presets.path / "brick.material.json", "made", to=to, max_size=4)
    path, rng = next(Path("made").glob("brick.*")), random.Random(to)
    whole, outcomes = path.read_bytes(), set()
    for _ in range(60):
        at = rng.randrange(min(len(whole), 4000))
        patch = rng.choice([b"", b"0", b"-", b'"', b"9e99", b"[]", b"\xff", b"nan", b"x"])
        path.write_bytes(whole[:at] + patch + rng.choice([whole[at + len(patch) :], whole[at + 5 :], b""]))
        outcomes.add((report := hm.convert(path, "out", dry_run=True)).ok)
        assert "horsemat failed" not in str(report)
    assert False in outcomes


@pytest.mark.parametrize(
    ("module", "extra", "suffix"), [("MaterialX", "materialx", "mtlx"), ("pxr", "usd", "usda")]
)
def test_a_missing_extra_gives_the_install_command(module, extra, suffix):
    write(f"hidden/{module}/__init__.py", "raise ImportError")
    write(f"in/x.{suffix}", "")
    command, hidden = f"pip install 'horsemat[{extra}]'", {"PYTHONPATH": str(Path("hidden").absolute())}
    reading, writing = (
        cli("convert", "in", "-o", "out", **hidden),
        cli("convert", "in", "-o", "o", "--to", extra, **hidden),
    )
    assert (reading.returncode, writing.returncode, len(hm.Library("out"))) == (1, 2, 4)
    assert command in reading.stdout and command in writing.stderr


@pytest.mark.parametrize(
    "options",
    [{"to": "fbx"}, {"to": "gltf", "texture_format": "dds"}, {"max_size": 0}, {"compression": "bc1"}],
)
def test_wrong_options_are_refused_before_anything_is_written(options):
    with pytest.raises(hm.UsageError):
        hm.convert("in", "out", **options)
    assert not Path("out").exists()


def test_sources_load_and_render_with_no_conversion():
    assert hm.load("in/b/two.mtl").name == "twin" and hm.load("in/set").name == "rock"
    with pytest.raises(hm.UsageError, match=r"2 materials; hm.Library"):
        hm.load("in/a/one.mtl")
    assert hm.Library("in/a/one.mtl")["plain"]["albedo"] == (1, 0, 0)
    keys = ["a/one/wood", "a/one/plain", "b/two/twin", "set/rock"]
    assert list(hm.Library("in")) == keys
    (
        hm.convert("in", "out"),
        hm.thumbnails("out", "converted", size=16),
        hm.thumbnails("in", "direct", size=16),
    )
    for key in keys:
        assert np.array_equal(hm.Image.open(f"direct/{key}.png"), hm.Image.open(f"converted/{key}.png"))


def test_an_absent_texture_stops_a_picture_unless_magenta_may_stand_in():
    path = write("x.mtl", "newmtl m\nmap_Kd gone.png")
    with pytest.raises(hm.InputError, match=r"x\.mtl:2: error missing-texture"):
        hm.load(path)
    assert not hm.thumbnails(path, "out", size=8).outputs
    report = hm.thumbnails(path, "out", size=8, missing_texture="magenta")
    assert report.ok and report.outputs == (Path("out/x/m.png"),)


def test_force_spares_the_texture_of_a_source_that_is_read_later():
    write("work/new/wood.png", mottled(200, 0, 0))
    before = write("work/textures/a/wood.png", mottled(0, 0, 200)).read_bytes()
    write("work/a.mtl", "newmtl a\nmap_Kd new/wood.png")
    write("work/b.mtl", "newmtl b\nmap_Kd textures/a/wood.png")
    report = hm.convert(["work/a.mtl", "work/b.mtl"], "work", force=True)
    assert Path("work/textures/a/wood.png").read_bytes() == before and report.ok
    assert middle(hm.load("work/a/a.material.json"), view="albedo")[0] > 150


@pytest.mark.parametrize(
    "extras", [{"k": float("nan")}, {"k": "\0"}, {"horsemat": {"parent": "/a.material.json"}}], ids=str
)
def test_extras_that_a_material_cannot_hold_are_left_out(extras):
    report = hm.convert(gltf({"extras": extras}), "out")
    assert [each.code for each in report.diagnostics] == ["dropped-feature"] and hm.load(*report.outputs)


@pytest.mark.parametrize(
    ("name", "method", "said"),
    [("a.material.json", zipfile.ZIP_STORED, "material files"), ("a.png", zipfile.ZIP_BZIP2, "Deflate")],
)
def test_a_zip_file_that_would_be_misread_is_refused(name, method, said):
    with zipfile.ZipFile("a.zip", "w", method) as archive:
        archive.writestr(name, "{}")
    assert said in hm.convert("a.zip", "out").errors[0].message


def test_the_pictures_of_a_source_that_waits_for_a_package_are_not_taken_for_a_set(monkeypatch):
    monkeypatch.setitem(sys.modules, "MaterialX", None)
    write("in/set/a.mtlx", '<materialx><input value="./rock_color.png"/></materialx>')
    report = hm.convert("in/set", "out", jobs=1)
    assert [each.code for each in report.errors] == ["missing-extra"] and not report.outputs


def test_sources_may_share_a_materials_name():
    write("in/b/two.mtl", "newmtl plain")
    assert hm.convert("in", "out").ok and hm.validate("out", fast=True).diagnostics == ()


def test_the_whole_corpus_converts_validates_and_renders(shared):
    folders = [shared / "corpus" / name for name in ("gltf", "mtl", "materialx", "usd", "texture-sets")]
    report = hm.convert(folders, "out", encoding="cp1252")  # two MTL files have a Danish name
    errors = [each for each in report.errors if "simple_hair" not in each.file]  # PBR has no hair
    assert {each.code for each in errors} == {"missing-texture"}
    listed = (shared / "corpus/SOURCES.md").read_text()
    assert all(Path(each.file).name in listed or "look" in each.file for each in errors)
    assert {each.code for each in hm.validate("out", fast=True).errors} == {"missing-texture"}
    library = hm.Library("out", missing_texture="magenta")
    assert len(library) > 450 and json.loads(library[next(iter(library))].path.read_text())
    assert all(np.asarray(hm.render(library[key], size=16))[..., 3].any() for key in list(library)[::25])


def test_a_custom_shader_is_copied_with_its_includes():
    write("lib/common/tint.glsl", "const vec3 TINT = vec3(1.0, 0.0, 0.0);")
    write(
        "lib/shaders/s.matershader",
        'Common {\n#include "../common/tint.glsl"\n}\nSurface { surface.albedo = TINT; }',
    )
    write("lib/m.material.json", {"shader": "shaders/s.matershader"})
    assert hm.convert("lib", "out").diagnostics == ()
    shutil.rmtree("lib")
    assert middle(hm.load("out/m.material.json"), view="albedo").tolist() == [255, 0, 0, 255]


@pytest.mark.parametrize("options", [{"factor": 0.5}, {"factor": 0.4, "invert": True}, {"channel": "g"}])
def test_an_occlusion_map_of_any_name_keeps_its_meaning(options):
    shader = write("lib/s.matershader", OCCLUSION.format(name="cavity"))
    material = hm.Material(shader, name="m", cavity=hm.Texture(texel(65, 200, 0), **options))
    assert hm.convert(material, "out", channels="separate").ok
    assert middle(hm.load("out/m.material.json"), view="ao")[0] == middle(material, view="ao")[0]


@pytest.mark.parametrize("to", ["horsemat", "materialx", "mtl"])
def test_equal_images_are_not_shared_through_a_folder_that_a_document_cannot_spell(to):
    image = write("a.png", mottled(90, 60, 30)).read_bytes()
    source = archive({'12" & up/oak_color.png': image, "plain/pine_color.png": image})
    assert hm.convert(source, "out", to=to).ok
    report = hm.validate("out")
    assert report.ok and report.file_count >= 2, report
