"""The command line, and batches."""

import json
import multiprocessing
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import jsonschema
import numpy as np
import OpenEXR
import PIL.Image
import pytest

import horsemat as hm
from helpers import cli, describe_texture_sets, document, texel, write


@pytest.fixture
def library():
    write("lib/metals/gold é.material.json", document(metallic=1))
    write("lib/brick.material.json", document(albedo="brick.png"))
    write("lib/brick.png", texel(200, 50, 30))
    return "lib"


def read(path):
    with PIL.Image.open(path) as image:
        return np.asarray(image)


def test_render_mirrors_the_folders_and_takes_renders_options(library):
    options = [
        "--size",
        "40x30",
        "--shape",
        "cube",
        "--background",
        "#102030",
        "--tone-map",
        "agx",
        "--exposure",
        "-1",
    ]
    options += ["--light", "directional direction=1,-1,-1 intensity=3", "--camera", "position=3,2,5 fov=40"]
    result = cli("render", library, "-o", "out", "--environment", "0.1,0.2,0.3", "--no-cache", *options)
    assert (result.returncode, result.stderr) == (0, "")
    expected = hm.render(
        "lib/metals/gold é.material.json",
        size=(40, 30),
        shape="cube",
        background="#102030",
        tone_map="agx",
        exposure=-1,
        lights=[hm.DirectionalLight((1, -1, -1), intensity=3)],
        camera=hm.Camera((3, 2, 5), fov=40),
        environment=(0.1, 0.2, 0.3),
    )
    assert np.array_equal(read("out/metals/gold é.png"), expected)
    assert sorted(path.name for path in Path("out").rglob("*.png")) == ["brick.png", "gold é.png"]


def test_one_bad_file_does_not_stop_the_rest(library):
    write("lib/syntax.material.json", "{")
    write("lib/cut.png", Path("lib/brick.png").read_bytes()[:50])
    write("lib/pixels.material.json", document(albedo="cut.png"))
    result = cli("render", library, "-o", "out", "--size", "8")
    assert result.returncode == 1 and len(list(Path("out").rglob("*.png"))) == 2
    assert "syntax.material.json:1:2: error invalid-json" in result.stdout
    assert "pixels.material.json: error render-failed" in result.stdout and "cut short" in result.stdout


def test_a_users_picture_is_overwritten_only_by_force(library):
    picture = write("out/brick.png", Path("lib/brick.png").read_bytes()).read_bytes()
    for _ in range(2):
        report = hm.thumbnails(library, "out", size=8)
        assert [path.name for path in report.outputs + report.up_to_date] == [
            "gold é.png"
        ] and "--force" in report.errors[0].message
    assert Path("out/brick.png").read_bytes() == picture
    assert hm.thumbnails(library, "out", size=8, force=True).ok


def test_two_sources_may_not_share_a_picture(library):
    write("other/brick.material.json", document())
    report = hm.thumbnails([library, "other", "lib/brick.material.json"], "out", size=8)
    assert [found.code for found in report.diagnostics] == ["duplicate-path"] and len(report.outputs) == 2


def test_hdr_thumbnails_are_exr_files(library):
    for _ in range(2):
        assert hm.thumbnails(library, "out", size=8, hdr=True).ok
    expected = hm.render("lib/brick.material.json", size=8, hdr=True)
    assert np.array_equal(OpenEXR.File("out/brick.exr").channels()["RGBA"].pixels, expected)


def test_an_executor_gives_the_same_pictures(library):
    steps = []
    with ProcessPoolExecutor(2, multiprocessing.get_context("spawn")) as executor:
        spread = hm.thumbnails(
            library,
            "a",
            shape=hm.Mesh.shape("cube"),
            executor=executor,
            progress=lambda *step: steps.append(step),
        )
    local = hm.thumbnails(hm.Library(library), "b", shape="cube", jobs=1)
    assert np.array_equal(list(map(hm.Image.open, spread.outputs)), list(map(hm.Image.open, local.outputs)))
    assert steps == [(1, 2), (2, 2)]


def test_validate_prints_json_and_sets_the_exit_status(library):
    assert cli("validate", library).stdout.endswith("2 files: 0 errors, 0 warnings, 1 note\n")
    write("lib/warn.material.json", {"shader": "PBR", "keywords": ["USE_AO_MAP"]})
    assert [cli("validate", library, *flags).returncode for flags in ([], ["--strict"])] == [0, 1]
    write("lib/bad.material.json", '{"shader": "PRB"}')
    result = cli("validate", library, "--format", "json")
    report = json.loads(result.stdout)
    assert (result.returncode, report["version"]) == (1, 1)
    assert report["summary"] == {"files": 4, "errors": 1, "warnings": 1}
    assert list(report["diagnostics"][0]) == [
        "code",
        "severity",
        "message",
        "file",
        "line",
        "column",
        "pointer",
        "hint",
    ]


def test_a_files_text_cannot_steer_the_terminal():
    write("m.material.json", {"shader": "PBR", "\x1b[2J\n": 1})
    assert "\\x1b[2J\\n" in cli("validate", ".").stdout


@pytest.mark.parametrize(
    "arguments",
    [
        ["validate", "absent"],
        ["validate"],
        ["render", "lib"],
        ["render", "lib", "-o", "out", "--size", "big"],
        ["render", "lib", "-o", "out", "--size", "99999"],
        ["render", "lib", "-o", "out", "--environment", "absent.hdr"],
        ["render", "lib", "-o", "out", "--light", "sun"],
        ["render", "lib", "-o", "out", "--camera", "position=1"],
    ],
    ids=" ".join,
)
def test_wrong_usage_exits_with_2(library, arguments):
    assert cli(*arguments).returncode == 2


def test_schema_prints_a_sound_schema():
    for arguments in ([], ["Unlit"]):
        schema = json.loads(cli("schema", *arguments).stdout)
        jsonschema.Draft202012Validator.check_schema(schema)
        assert not jsonschema.Draft202012Validator(schema).is_valid(document("Unlit", roughness=1))
    assert 'did you mean "PBR"' in cli("schema", "pbr").stderr


def test_demo_and_doctor():
    assert cli("demo", "-o", "out").returncode == 0
    assert len(list(Path("out").glob("*.png"))) == len(hm.presets) + 1
    assert hm.Renderer().device.name in cli("doctor").stdout


def test_real_texture_sets_render(shared):
    describe_texture_sets(shared)
    for sky in [None, *(shared / "corpus/hdri").iterdir()]:
        outputs = hm.thumbnails("sets", "out", environment=sky).outputs
        assert len(outputs) == 4 and all(read(path)[96:160, 96:160, :3].std() > 1 for path in outputs)


def test_a_long_report_ends_with_its_errors_and_a_tally():
    write("many/a.material.json", {"shader": "PRB"})
    for index in range(30):
        write(
            f"many/b{index}.material.json",
            {"shader": "PBR", "parameters": {"albedo": {"type": "color", "value": [index + 2] * 3}}},
        )
    printed = cli("validate", "many", "--fast").stdout
    assert printed.count("warning color-above-one:") == 5 and printed.rindex("above-one:") < printed.index(
        "error"
    )
    assert "     30 warning color-above-one\n      1 error unknown-shader\n" in printed


def test_a_small_gallery_has_its_pictures():
    write("few/a.material.json", {"shader": "Unlit"})
    page = hm.gallery("few", "site", size=32).outputs[0].read_text("utf-8")
    assert "pictures/a" in page and Path("site/pictures/a.16.webp").exists()


def test_an_empty_csv_table_has_the_columns_of_a_full_one(library):
    assert cli("list", library, "--duplicates", "--format", "csv").stdout.count('"group","key"') == 1
