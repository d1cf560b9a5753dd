"""What `compile` does to its output folder: variants never mix, and sources are spared."""

import json
from pathlib import Path

import pytest

import horsemat as hm
from helpers import codes, document, mottled, write


def shader(value="0.5", keywords="K"):
    body = f"surface.ao = {value};\n#ifdef K\nsurface.ao = 0.0;\n#endif"
    return write("s.matershader", f"Keywords {{ {keywords} }}\nSurface {{\n{body}\n}}")


def build(target, **options):
    return hm.compile_shaders("s.matershader", "out", target=target, **options)


def suffixes(pattern="*.*"):
    return {each.suffix for each in Path("out").glob(pattern) if each.is_file()}


def as_records_of_1_0():
    for path in Path("out/.horsemat").iterdir():
        record = json.loads(path.read_text())
        write(path, {"key": record["key"], "files": record["files"]})


@pytest.mark.parametrize("is_old", [False, True])
@pytest.mark.parametrize(
    ("value", "options"), [("0.5", {"keywords": ["K"]}), ("0.5", {"blend_mode": "mask"}), ("0.25", {})]
)
def test_files_of_another_variant_or_an_older_source_are_removed(value, options, is_old):
    shader(), build("spirv"), build("glsl", glsl_version=420)
    if is_old:
        as_records_of_1_0()
    assert not build("essl").removed and not build("spirv").outputs
    shader(value)
    report = build("glsl", **options)
    assert report.ok and {each.suffix for each in report.removed} == {".spv", ".essl"}
    assert suffixes() == {".glsl", ".json"}
    assert not build("spirv", **options).removed and suffixes() == {".glsl", ".json", ".spv"}


def test_a_header_goes_only_when_it_is_outdated():
    shader(), build("c-header")
    assert not build("spirv", keywords=["K"]).removed
    write("s.matershader", "Properties { a (Float) = 1 } Surface { }")
    assert build("spirv").removed == (Path("out/s.h"),)


def test_a_variant_that_does_not_compile_changes_nothing():
    shader(), build("spirv")
    shader("nonsense")
    report = build("glsl", keywords=["K"])
    assert not report.ok and not report.outputs and not report.removed


def test_an_edited_file_of_another_variant_is_kept_and_refuses_the_run():
    shader(), build("glsl")
    write("out/s.frag.glsl", "// mine")
    report = build("spirv", keywords=["K"])
    assert codes(report) == ["output-exists"] and not report.outputs and not report.removed


def test_the_variants_of_a_library_and_their_index_never_go_stale():
    shader(), write("lib/a.material.json", {"shader": "../s.matershader"})
    write("lib/b.material.json", {"shader": "../s.matershader", "keywords": ["K"]})
    build("spirv", materials="lib")
    assert not build("glsl").removed
    assert Path("out/variants.json") in build("spirv", keywords=["K"]).removed and suffixes("s-*")
    build("spirv", materials="lib"), shader("0.25"), build("spirv")
    assert sorted(each.name for each in Path("out").glob("*.*") if each.is_file()) == [
        "s.frag.spv",
        "s.reflect.json",
        "s.vert.spv",
    ]


@pytest.mark.parametrize("force", [False, True])
@pytest.mark.parametrize("rest", ["Surface { }", "Surface {"], ids=["sound", "broken"])
def test_an_include_is_never_overwritten(rest, force):
    shader(), write("out/s.h", "// mine")
    write("t.matershader", f'Common {{\n#include "out/s.h"\n}}\n{rest}')
    report = hm.compile_shaders(["s.matershader", "t.matershader"], "out", target="c-header", force=force)
    (refusal,) = (each for each in report.errors if each.code == "output-exists")
    assert "force" not in str(refusal) and Path("out/s.h").read_text() == "// mine"


@pytest.mark.parametrize("name", ["s.matershader", "m.material.json", "a.png", "link.d"])
def test_a_depfile_never_replaces_a_source(name):
    shader(), write("m.material.json", document(albedo=write("a.png", mottled(1, 2, 3)).name))
    Path("link.d").symlink_to("s.matershader")
    before = Path(name).read_bytes()
    with pytest.raises(hm.InputError, match="one of the sources"):
        build("c-header", materials="m.material.json", depfile=name, force=True)
    assert Path(name).read_bytes() == before


def test_a_record_that_is_nested_too_deeply_counts_as_missing():
    hm.compile_shaders("Unlit", "out", target="glsl")
    for record in Path("out/.horsemat").glob("*.record"):
        record.write_text("[" * 100000)
    report = hm.compile_shaders("Unlit", "out", target="glsl")
    assert report.ok and report.outputs and not report.up_to_date
