"""What fuzzing has found, and files that are cut short. The images that C reads are cut in test_images.py."""

import gc
import io
import json
import os
import shutil
import time
import tracemalloc
import zipfile
from pathlib import Path

import numpy as np
import PIL.Image
import pytest

import fuzz_targets
import horsemat as hm
from helpers import IS_WINDOWS, ROOT, mottled, write
from packed_models import meshopt_model

FINDINGS = [path for target in fuzz_targets.TARGETS for path in (ROOT / "tests/findings" / target).glob("*")]
OBJ = "mtllib a.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nvn 0 0 1\nusemtl a\nf 1/1/1 2/1/1 3/1/1\n"


@pytest.mark.parametrize("path", FINDINGS, ids=lambda path: f"{path.parent.name}/{path.name}")
def test_what_fuzzing_found_stays_fixed(path, monkeypatch):
    is_converted = fuzz_targets.TARGETS[path.parent.name][0] is fuzz_targets.materials
    for to in set(fuzz_targets.OUTPUTS) if is_converted else ["horsemat"]:
        monkeypatch.setattr(fuzz_targets, "OUTPUTS", [to])
        fuzz_targets.check(path.parent.name, path.read_bytes())


def cuts(whole):
    return [
        whole[:length] for length in {*range(0, len(whole), len(whole) // 40 + 1), *range(len(whole))[-6:]}
    ]


def export(to):
    hm.Material(albedo=write("own/a.png", mottled(200, 100, 50)), metallic=0.25).save("own/a.material.json")
    assert hm.convert("own", "in", to=to).ok
    return min(Path("in").glob("a.*"))


def sample(suffix):
    if suffix in ("usdc", "usdz"):
        from pxr import Sdf, UsdUtils

        text = export("usd")
        Sdf.Layer.FindOrOpen(str(text)).Export("in/a.usdc")
        assert UsdUtils.CreateNewUsdzPackage("in/a.usdc", "in/a.usdz")
        return text.with_suffix(f".{suffix}")
    if suffix in ("tif", "gif", "webp"):
        PIL.Image.fromarray(mottled(200, 100, 50)).save(write(f"in/a_albedo.{suffix}", b""))
        return Path(f"in/a_albedo.{suffix}")
    if suffix == "zip":
        with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr("a_albedo.png", fuzz_targets.PICTURE)
        return write("in/a.zip", file.getvalue())
    return export({"json": "horsemat", "mtlx": "materialx", "usda": "usd"}.get(suffix, suffix))


def outcome(path):
    """What it converts to, or None if that is refused."""
    shutil.rmtree("out", ignore_errors=True)
    report = hm.convert(path, "out", jobs=1)
    fuzz_targets.assert_no_fault(report.diagnostics)
    assert all(each.file and each.message for each in report.errors)
    return {each: each.read_bytes() for each in report.outputs} if report.ok and report.outputs else None


@pytest.mark.parametrize(
    "suffix", ["json", "gltf", "glb", "mtlx", "usda", "usdc", "usdz", "zip", "tif", "gif", "webp"]
)
def test_a_source_that_is_cut_short_is_refused_or_whole(suffix):
    path = sample(suffix)
    whole = outcome(path)
    assert whole
    for cut in cuts(path.read_bytes()):
        if IS_WINDOWS:
            gc.collect()  # an exception's traceback may hold a file that USD has mapped
        assert outcome(write(path, cut)) in (None, whole), len(cut)


@pytest.mark.parametrize("target", ["mtl", "obj", "config", "unity"])
def test_a_format_with_no_ending_gives_what_is_left_or_a_reason(target):
    whole = {"obj": OBJ.encode(), "config": (ROOT / "tests/release_1_0/horsemat.toml").read_bytes()}
    for cut in cuts(whole.get(target) or export(target).read_bytes()):
        fuzz_targets.check(target, cut)


@pytest.mark.parametrize(("to", "suffix"), [("unity", ".png.meta"), ("godot", ".png.import")])
def test_import_settings_that_are_cut_short_give_what_is_left_or_a_reason(to, suffix):
    export(to)
    (settings,) = Path("in").rglob(f"*{suffix}")
    for cut in cuts(settings.read_bytes())[::2]:
        settings.write_bytes(cut)
        fuzz_targets.assert_no_fault(hm.validate("in", fast=True, jobs=1).diagnostics)


@pytest.mark.parametrize("tool", ["horsemat", "thumbnails"])
def test_a_record_that_is_cut_short_is_written_again(tool):
    files = fuzz_targets.first_run(tool, Path())
    (record,) = (each for each in files if ".horsemat" in each.parts)
    for cut in cuts(record.read_bytes().rstrip())[::4]:
        record.write_bytes(cut)
        assert fuzz_targets.TOOLS[tool]("library", "out").ok
        assert json.loads(record.read_bytes())["version"] == 1


def test_meshopt_data_that_is_cut_short_is_refused():
    # A header, two bits for each of 12 bytes to say that it never changes, and a tail with the first vertex.
    data = b"\xa0" + bytes(12) + bytes(32)
    for length in range(len(data), 0, -1):
        path = meshopt_model(data[:length], count=3)
        if length == len(data):
            hm.Scene.load(path)
        else:
            with pytest.raises(hm.InputError, match="cannot be decompressed"):
                hm.Scene.load(path)


def test_a_shader_that_is_cut_short_is_refused_unless_only_whole_blocks_are_gone():
    shutil.copytree(ROOT / "tests/release_1_0/shaders", "shaders")
    path = Path("shaders/surface.matershader")
    whole = path.read_bytes()
    for length in range(len(whole)):
        try:
            hm.Shader(write(path, whole[:length]))
            assert whole[:length].count(b"{") == whole[:length].count(b"}")
        except hm.InputError as error:
            assert error.diagnostics[0].file == path.as_posix()


def test_a_model_whose_buffer_is_cut_short_is_refused():
    for cut in cuts(export("glb").read_bytes()):
        with pytest.raises(hm.InputError, match=r"cut\.glb"):
            hm.Scene.load(write("cut.glb", cut))


def test_house_rules_full_of_mistakes_list_only_the_first():
    write("lib/a.material.json", {"shader": "PBR"})
    write("lib/horsemat.toml", "# k7\n" + "".join(f"k{index} = 1\n" for index in range(5000)))
    errors = hm.validate("lib", fast=True).errors
    assert [(each.code, each.line) for each in errors] == [("invalid-config", line) for line in range(2, 102)]


def test_a_name_pattern_that_nests_too_deeply_is_a_mistake_in_the_rules():
    write("lib/a.material.json", {"shader": "PBR"})
    write("lib/horsemat.toml", f'name_pattern = "{"(" * 2000}"')
    assert [each.code for each in hm.validate("lib", fast=True).errors] == ["invalid-config"]


def test_an_oversized_material_file_is_not_read_whole():
    write("lib/a_color.png", np.zeros((2, 2, 3), np.uint8))
    os.truncate(write("lib/huge.material.json", "{"), 128 << 20)
    tracemalloc.start()
    try:
        assert list(hm.Library("lib")) == ["huge", "a"]
        assert tracemalloc.get_traced_memory()[1] < 64 << 20
    finally:
        tracemalloc.stop()


def test_very_long_names_take_no_time_to_label_or_to_report():
    write("lib/a.mtl", f"newmtl m\nmap_Kd {'a' * 50_000}.png")
    start = time.process_time()
    assert hm.Library("lib").table()[0]["error"].startswith("missing-texture")
    long, short = (hm.compare(hm.Material(name="a" * length), size=32) for length in (50_000, 50))
    assert np.array_equal(long, short)
    assert time.process_time() - start < 20
