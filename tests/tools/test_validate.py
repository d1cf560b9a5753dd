"""What validation sees beyond one document: paths, pixels, house rules, and the forms of its report."""

import json
import os
import random
import shutil
from pathlib import Path

import jsonschema
import numpy as np
import PIL.Image
import pytest

import horsemat as hm
from helpers import (
    OCCLUSION,
    ROOT,
    archive,
    bumps,
    cli,
    describe_texture_sets,
    document,
    middle,
    mottled,
    not_on_windows,
    run,
    texel,
    write,
)
from horsemat._base.location import find_value, pointer_of
from horsemat._tools.validate import images


def texture(path, **options):
    return {"type": "texture", "value": str(path), **options}


def codes(source=".", **options):
    return [each.code for each in hm.validate(source, **options).diagnostics]


def codes_of(states=None, **parameters):
    return codes(write("m.material.json", document(**parameters) | {"states": states or {}}))


def flip_green(pixels):
    return np.dstack([pixels[..., 0], 255 - pixels[..., 1], pixels[..., 2]])


# Paths


def test_fix_changes_only_the_wrong_bytes():
    write("maps/é😀.png", mottled(128))
    write("Base.material.json", {"shader": "PBR"})
    before = (
        '\ufeff{\r\n\t"parent" : "base.material.json", "metadata": {"value": ".\\\\MAPS"},\r\n'
        '"parameters":{"ao":{"value":[".\\\\MAPS\\/\\u00e9\\ud83d\\ude00.PNG", "maps\\\\é😀.png"],"type":"texture"}}}'
    )
    path = write("m.material.json", before.encode())
    path.chmod(0o640)
    mode = path.stat().st_mode
    report = hm.validate(".", fix=True)
    assert (report.diagnostics, report.outputs) == ((), (path,))
    after = before.replace('"base.', '"Base.').replace('[".\\\\MAPS', '["./maps').replace("PNG", "png")
    assert path.read_bytes() == after.replace("maps\\\\é", "maps/é").encode()
    assert path.stat().st_mode == mode
    assert hm.validate(".", fix=True).outputs == ()


@not_on_windows("two names cannot differ only in case")
def test_fix_leaves_what_is_ambiguous_ignored_or_not_asked_about():
    for name in ("a.png", "A.png", "b.png"):
        write(f"lib/{name}", mottled(128))
    files = [
        write("lib/two.material.json", document(ao="A.PNG")),
        write("lib/old/m.material.json", document(ao="B.png")),
        write("base.material.json", document(ao="lib\\b.png")),
        write("lib/child.material.json", {"parent": "../base.material.json"}),
    ]
    write("lib/horsemat.toml", '[[overrides]]\npaths = ["old"]\nignore = ["path-case"]')
    before = [each.read_bytes() for each in files]
    assert "missing-texture" in codes("lib", fix=True)
    assert [each.read_bytes() for each in files] == before


def test_wrong_case_is_found_among_thousands():
    for index in range(1500):
        write(f"t{index}.png", b"")
        write(f"m{index}.material.json", document(ao=f"T{index}.png"))
    assert codes(fast=True) == ["path-case"] * 1500


@pytest.mark.unsanitized
def test_wrong_case_is_an_error_where_the_file_system_does_not_mind():
    shim = """#define _GNU_SOURCE
        #include <ctype.h>
        #include <fcntl.h>
        #include <string.h>
        #include <sys/stat.h>
        int stat(const char *path, struct stat *out) {
            char *folded = strdupa(path);
            for (char *at = folded; *at && path[0] != '/'; at++) *at = tolower(*at);
            return fstatat(AT_FDCWD, folded, out, 0);
        }"""
    run("cc", "-shared", "-fPIC", "-o", "lax.so", write("lax.c", shim), check=True)
    write("maps/ao.png", mottled(128))
    write("m.material.json", document(ao="maps/AO.png", roughness="maps/ao.png", metallic="maps/AO.png/"))
    write("horsemat.toml", "")
    lax = {"LD_PRELOAD": str(Path("lax.so").absolute())}
    assert run("test", "-f", "maps/AO.png", **lax).returncode == 0
    found = json.loads(cli("validate", ".", "--fast", "--format", "json", **lax).stdout)["diagnostics"]
    assert [each["code"] for each in found] == ["path-case", "missing-texture"]


def test_a_marker_below_the_source_is_a_root():
    write("game/assets/horsemat.toml", "")
    write("game/assets/maps/ao.png", mottled(128))
    write("game/assets/stone/a.material.json", document(ao="maps/ao.png"))
    write("game/assets/stone/b.material.json", document(ao="../maps/ao.png"))
    write("game/icon.png", mottled(1))
    assert codes("game") == codes("game/assets/stone") == []


def test_a_texture_is_unused_only_if_no_material_could_mean_it():
    for name in ("used", "linked", "mentioned", "spare"):
        write(f"lib/{name}.png", mottled(128, seed=len(name)))
    Path("lib/link.png").symlink_to("linked.png")
    write("lib/a.material.json", document(ao="used.png", roughness="link.png"))
    write("lib/b.material.json", '{"parameters": {"ao": {"value": "Mentioned.png",}}}')
    hm.thumbnails("lib", "lib/thumbs", size=8)
    assert [each.file for each in hm.validate("lib").diagnostics if each.severity == "info"] == [
        "lib/spare.png"
    ]
    assert codes("lib/a.material.json") == []


# Pixels


def test_an_image_is_decoded_once_and_a_parents_map_is_told_there(monkeypatch):
    opened, real = [], hm.Image.open
    monkeypatch.setattr(images.Image, "open", lambda path: opened.append(path) or real(path))
    write("lib/n.png", mottled(160, 80, 60))
    write("lib/base.material.json", document(normal="n.png", albedo="n.png"))
    for name in "abc":
        write(f"lib/sub/{name}.material.json", {"parent": "../base.material.json"})
    (found,) = hm.validate("lib").diagnostics
    assert (found.file, found.line, found.pointer) == (
        "lib/base.material.json",
        6,
        "/parameters/normal/value",
    )
    assert len(opened) == 1


def test_a_missing_texture_does_not_hide_what_is_wrong_with_the_rest():
    write("n.png", flip_green(bumps()))
    assert codes_of(albedo="gone.png", normal="n.png") == ["missing-texture", "normal-green-flipped"]


@pytest.mark.parametrize("suffix", [".png", ".jpg"])
@pytest.mark.parametrize("side", [64, 300, 1100])
def test_green_is_judged_against_the_convention(side, suffix):
    write(f"gl{suffix}", bumps(side)), write(f"dx{suffix}", flip_green(bumps(side)))
    for name, convention in [("gl", "opengl"), ("dx", "directx")]:
        for given in ("opengl", "directx"):
            expected = [] if given == convention else ["normal-green-flipped"]
            assert codes_of(normal=texture(name + suffix, convention=given)) == expected


def test_noise_and_ridges_get_no_verdict_on_green():
    noise = np.random.default_rng(0).integers(-12, 13, (512, 512, 3)) * (1, 1, 0) + (128, 128, 254)
    ridges = np.repeat(bumps()[:1], 64, axis=0)
    ridges[..., 1] = 128
    for pixels in (noise.astype(np.uint8), ridges):
        for convention in ("opengl", "directx"):
            assert "normal-green-flipped" not in codes_of(
                normal=texture(write("n.png", pixels), convention=convention)
            )


def test_what_is_sound_raises_no_alarm():
    atlas = np.zeros((64, 64, 3), np.uint8)
    atlas[:16, :32] = mottled(120, 90, 70, size=(32, 16))
    leaf = np.dstack([mottled(60, 140, 50), np.tile(np.uint8([0, 255]), (16, 8))])
    write("atlas.png", atlas), write("leaf.png", leaf), write("orm.png", mottled(230, 120, 0))
    write("dark.png", mottled(14, 14, 14)), write("white.png", mottled(255, 255, 255))
    write("wide.png", mottled(200, size=(32, 16))), write("sky.png", mottled(110, 150, 230))
    packed = {
        "ao": "orm.png",
        "roughness": texture("orm.png", channel="g"),
        "metallic": texture("orm.png", channel="b"),
    }
    assert codes_of(albedo="atlas.png", **packed) == []
    assert codes_of(albedo="leaf.png", states={"blend_mode": "mask"}) == []
    assert codes_of(albedo="dark.png", emissive={"type": "color", "value": [1, 0, 0]}) == []
    assert codes_of(albedo="white.png", transmission=1) == []
    assert codes_of(albedo=texture("white.png", factor=0.5)) == []
    assert codes_of(albedo="white.png", metallic=1) == []
    assert codes_of(albedo="sky.png") == []
    assert codes_of(albedo="atlas.png", ao=texture("wide.png", uv_set=1)) == []


def test_dark_rust_on_bright_metal_is_plausible_and_the_reverse_is_not():
    albedo, mask = mottled(200, 200, 200), np.zeros((64, 64, 1), np.uint8)
    albedo[:8], mask[32:] = mottled(90, 50, 30, size=(16, 8)), 255
    write("albedo.png", albedo), write("mask.png", mask)
    assert codes_of(albedo="albedo.png", metallic="mask.png") == []
    assert codes_of(albedo="albedo.png", metallic=texture("mask.png", invert=True)) == ["metal-too-dark"]


def test_images_of_any_shape_and_depth_are_measured():
    hm.Image(np.full((3, 1, 4), np.inf, np.float32)).save("float.exr")
    hm.Image(np.full((1, 900, 2), 32896, np.uint16)).save("deep.png")
    assert hm.validate(write("a.material.json", document(normal="float.exr", albedo="float.exr"))).ok
    found = hm.validate(write("b.material.json", document(roughness="deep.png"))).diagnostics
    assert '"value": 0.502' in found[0].hint


def test_real_texture_sets_give_only_true_findings(shared):
    describe_texture_sets(shared)
    found = [each for each in hm.validate("sets").diagnostics if each.code != "unused-texture"]
    assert {(Path(each.file).name[:6], each.code, each.pointer.split("/")[2]) for each in found} == {
        ("Metal0", "constant-map", "height"),
        ("Metal0", "constant-map", "metallic"),
        ("Metal0", "constant-map", "normal"),
        ("factor", "normal-skewed", "normal"),
    }


def test_mistakes_planted_in_real_texture_sets_are_found(shared):
    describe_texture_sets(shared)
    for albedo in [*Path("sets").glob("*/*diff*"), *Path("sets").glob("*/*Color*")]:
        assert "not-a-normal-map" in codes_of(normal=str(albedo)), albedo
        assert codes_of(albedo=str(albedo).swapcase()) == ["path-case"]
    others = [
        *(shared / "corpus").rglob("*Wallpaper_normal.png"),
        *(shared / "corpus").rglob("*TangentTest_Normal.png"),
    ]
    for normal in [*Path("sets").glob("*/*nor_gl*"), *Path("sets").glob("*/*Normal*"), *others]:
        with PIL.Image.open(normal) as image:
            write("flipped.png", flip_green(np.asarray(image)))
        is_flat = "Metal049A" in normal.name or "Lenses" in normal.name
        assert ("normal-green-flipped" in codes_of(normal="flipped.png")) != is_flat, normal


def test_a_factor_outside_the_range_is_a_warning_and_is_never_proposed():
    write("t.png", texel(200))
    factors = {"roughness": 50, "metallic": -3, "ao": 2, "emissive": [-1, 0, 0], "emissive_strength": 50}
    path = write(
        "m.material.json", document(**{name: texture("t.png", factor=f) for name, f in factors.items()})
    )
    report = hm.validate(path)
    found = [each.pointer for each in report.warnings if each.code == "factor-out-of-range"]
    assert report.ok and found == [f"/parameters/{name}/factor" for name in list(factors)[:4]]
    for each in report.diagnostics:
        if each.code == "constant-map":
            assert (
                codes_of(**{each.pointer.split("/")[2]: json.loads(each.hint.removeprefix("write "))}) == []
            )


# Schemas and shaders


def test_the_published_schema_finds_what_rounds_into_range_as_a_float():
    write("a.material.json", document(roughness=1))
    write("b.material.json", document(roughness=1 + 1e-12))
    assert not hm.validate(".", fast=True).diagnostics
    (found,) = hm.validate(".").diagnostics
    assert (found.code, found.file, found.pointer) == (
        "schema-violation",
        "b.material.json",
        "/parameters/roughness/value",
    )


def test_a_studios_schema_may_refer_to_files_and_is_never_fetched():
    write("m.material.json", {"shader": "PBR", "metadata": {"owner": 7}})
    write("rules/meta data.json", {"properties": {"owner": {"type": "string"}}})
    write("rules/main.json", {"properties": {"metadata": {"$ref": "meta%20data.json"}}})
    write("horsemat.toml", "schema = 'rules\\main.json'")
    (found,) = hm.validate(".").diagnostics
    assert (found.code, found.line, found.pointer) == ("schema-violation", 4, "/metadata/owner")
    for unusable in (
        {"$ref": "https://example.invalid/s.json"},
        {"$ref": "#"},
        {"type": 3},
        {"pattern": "("},
        "{",
        [],
    ):
        assert codes(schema=write("bad.json", unusable)) == ["invalid-config"], unusable
    with pytest.raises(hm.UsageError):
        hm.validate(".", fast=True, schema="rules/main.json")


def test_the_built_in_shaders_variants_compile():
    """Validation takes this for granted."""
    rng = random.Random(5)
    for shader in map(hm.Shader, ["PBR"] * 12 + ["Phong", "Phong", "Unlit", "Skybox"]):
        keywords = rng.sample(shader.keywords, min(len(shader.keywords), rng.randrange(12)))
        assert shader.check(keywords=keywords, blend_mode=rng.choice(["opaque", "mask", "alpha"])) is None


def test_a_pointer_finds_its_value_in_any_layout():
    value = {"a/~b": [1, {"": [], "x": {}}, "]"], "a": {"a": [[0], -2.5e3]}}
    steps = [[], ["a/~b"], ["a/~b", 1, ""], ["a/~b", 1, "x"], ["a/~b", 2], ["a", "a", 1], ["a", "a", 0, 0]]
    for text in (json.dumps(value, indent=3), json.dumps(value, separators=(",", ":"))):
        for path in steps:
            expected = value
            for step in path:
                expected = expected[step]
            assert json.JSONDecoder().raw_decode(text, find_value(text, pointer_of(path)))[0] == expected
        assert [find_value(text, pointer) for pointer in ("/b", "/a~1~0b/3", "/a/a/1/0", "/a~1~0b/1//0")] == [
            None
        ] * 4


# House rules


def test_rules_are_regraded_by_path():
    for name in ("a", "legacy/b", "legacy/keep/c", "props/old_d"):
        write(f"lib/{name}.material.json", document(opacity=0.5))
    rules = """[tool.horsemat]
        severity = { opacity-ignored = "error" }
        [[tool.horsemat.overrides]]
        paths = ['lib\\legacy/', "**/old_*"]
        ignore = ["opacity-ignored"]
        [[tool.horsemat.overrides]]
        paths = ["lib/legacy/keep"]
        severity.opacity-ignored = "info"
    """
    write("pyproject.toml", ("\ufeff" + rules.replace("\n", "\r\n")).encode())
    write("lib/horsemat.toml", "# Only marks the root.")
    for fast in (False, True):
        found = hm.validate("lib", fast=fast).diagnostics
        assert [(Path(each.file).name[0], each.severity) for each in found] == [("a", "error"), ("c", "info")]
    assert not hm.validate("lib", config=write("other.toml", "strict = true")).ok
    assert hm.validate("lib", config=write("other.toml", "")).ok


def test_limits_and_allowed_shaders_may_differ_by_path():
    write("big.png", mottled(128, size=(64, 64)))
    write("shaders/s.matershader", "Properties { [Map] ao (Float) } Surface { }")
    write("hero/m.material.json", document("shaders/s.matershader", ao="big.png"))
    write("prop/m.material.json", document("shaders/s.matershader", ao="big.png"))
    rules = 'max_texture_size = 32\nallowed_shaders = ["PBR"]\n[[overrides]]\npaths = ["hero"]\n'
    write("horsemat.toml", rules + 'max_texture_size = 64\nallowed_shaders = ["shaders/*"]')
    report = hm.validate(".")
    assert [(each.file[:4], each.code) for each in report.diagnostics] == [
        ("prop", "shader-not-allowed"),
        ("prop", "texture-too-large"),
    ]
    assert report.stages[-1] == "house-rules"


@pytest.mark.parametrize(
    "text",
    [
        "strict = 'yes'",
        "max_texture_size = nan",
        "max_material_mb = true",
        "name_pattern = '('",
        "ignore = 'path-case'",
        "ignore = ['no-materials']",
        "severity = { path-case = 'warn' }",
        "severity = { path-case = [] }",
        "[overrides]\npaths = []",
        "[[overrides]]\npaths = []\nstrict = true",
        "[tool.horsemat]",
        "strict = ",
        "a = " + "[" * 5000,
        "strict = true".encode("utf-16"),
    ],
    ids=lambda text: repr(text)[:30],
)
def test_a_mistake_in_the_rules_is_an_error(text):
    write("horsemat.toml", text)
    assert codes(write("m.material.json", document())) == ["invalid-config"]


def test_an_override_that_matches_no_file_of_the_library_is_a_warning():
    for folder in ("heroes", "props"):
        write(f"lib/{folder}/m.material.json", document())
    paths = '["heroes/", "**/m.*", "props/*.json",\n"heros", "*_4k.material.json"]'
    write("lib/horsemat.toml", f"[[overrides]]\npaths = {paths}\nmax_texture_size = 2")
    for source in ("lib", "lib/props", "lib/heroes/m.material.json"):
        found = hm.validate(source).diagnostics
        assert [(each.code, each.line) for each in found] == [("unmatched-override", 3)] * 2
        assert found[0].hint == 'did you mean "heroes"?'


def test_the_strict_flag_and_the_strict_rule_give_one_report():
    write("lib/m.material.json", document(opacity=0.5))
    write("lib/a.mtl", "newmtl a\nKd 2 2 2")
    write("lib/horsemat.toml", "strict = false")
    by_flag = cli("validate", "lib", "--strict", "--format", "json")
    write("lib/horsemat.toml", "strict = true")
    by_rule = cli("validate", "lib", "--format", "json")
    assert (by_flag.returncode, by_flag.stdout) == (1, by_rule.stdout)
    assert json.loads(by_rule.stdout)["summary"] == {"files": 2, "errors": 2, "warnings": 0}


# Reports


def test_sarif_keeps_to_githubs_limit_with_errors_first():
    note = hm.Diagnostic(code="unused-texture", severity="info", message="m", file="a.png")
    error = hm.Diagnostic(code="path-case", severity="error", message="m", file="z.json")
    (log,) = hm.Report(file_count=1, diagnostics=(note,) * 27_000 + (error,)).to_sarif()["runs"]
    assert (len(log["results"]), log["properties"]["omittedResults"]) == (25_000, 2001)
    assert log["results"][0]["level"] == "error"


def test_sarif_holds_no_absolute_path(monkeypatch):
    top = Path.cwd()
    for name in "ab":
        write(f"lib/{name}.png", mottled(128))
    write("lib/bad.png", b"x"), write("private/c.png", mottled(128))
    write("lib/m.material.json", document(ao="a.png", roughness="b.png", metallic="bad.png"))
    write("lib/a.mtl", "newmtl a\nmap_Kd ../private/c.png")
    write("lib/horsemat.toml", 'name_pattern = "M_.*"')
    for folder in (top, top / "private"):
        monkeypatch.chdir(folder)
        assert str(top) not in json.dumps(hm.validate(top / "lib").to_sarif())


@pytest.fixture
def report():
    write("lib/a é,b.material.json", {"shader": "PBR", "<b>{0}[x](y) 100%\n": 1})
    write("lib/c.material.json", document(opacity=0))
    write("lib/spare.png", texel(0))
    return hm.validate("lib")


def test_a_report_says_which_stages_ran(report):
    assert report.to_dict()["stages"] == [
        "documents",
        "meaning",
        "paths",
        "schema",
        "images",
        "pixels",
        "shaders",
    ]
    assert "Checked: documents, meaning, paths\n" in str(hm.validate("lib", fast=True))


def test_github_annotations_are_escaped(report):
    lines = cli("validate", os.path.realpath("lib"), "--format", "github").stdout.splitlines()
    assert lines[0] == (
        "::error file=lib/a é%2Cb.material.json,line=3,col=3,title=unknown-key"
        '::unknown key "<b>{0}[x](y) 100%25%0A"%0Ahint: ' + report.diagnostics[0].hint
    )
    assert [line.split()[0] for line in lines[1:3]] == ["::warning", "::notice"]


def test_a_notebooks_table_keeps_text_as_text(report):
    table = report._repr_html_()
    assert table.count("<tr>") == 4 and "&lt;b&gt;{0}" in table


def test_sarif_has_rules_levels_and_places(report):
    (log,) = json.loads(cli("validate", "lib", "--format", "sarif").stdout)["runs"]
    rules, results = log["tool"]["driver"]["rules"], log["results"]
    assert [rules[each["ruleIndex"]]["id"] for each in results] == [each.code for each in report.diagnostics]
    assert [each["level"] for each in results] == ["error", "warning", "note"]
    assert results[0]["locations"][0]["physicalLocation"] == {
        "artifactLocation": {"uri": "lib/a%20%C3%A9%2Cb.material.json", "uriBaseId": "SRCROOT"},
        "region": {"startLine": 3, "startColumn": 3},
    }
    assert "{{0}}\\[x\\]" in results[0]["message"]["text"]


@pytest.mark.skipif("SARIF_SCHEMA" not in os.environ, reason="SARIF_SCHEMA does not name OASIS's schema")
def test_sarif_satisfies_its_published_schema(report):
    shutil.copytree(ROOT / "tests/fixtures", "lib/all")
    log = hm.validate(["lib", ROOT / "tests/fixtures/path-case", "absent"]).to_sarif()
    schema = json.loads(Path(os.environ["SARIF_SCHEMA"]).read_bytes())
    assert list(jsonschema.validators.validator_for(schema)(schema).iter_errors(log)) == []


@pytest.mark.parametrize("source", ["absent", "empty", "notes.txt", "package.json", "empty.material.json"])
@pytest.mark.parametrize("flags", [[], ["--fast"]])
def test_a_source_that_is_no_material_never_passes(source, flags):
    Path("empty").mkdir()
    write("notes.txt", "x"), write("package.json", {"name": "x"}), write("empty.material.json", "")
    write("good.material.json", document())
    result = cli("validate", source, "good.material.json", *flags)
    assert result.returncode == 1 and result.stdout.startswith(source)


# What must not slip through


def test_a_missing_texture_does_not_excuse_a_material_from_the_other_checks():
    write("horsemat.toml", 'ignore = ["missing-texture"]\nname_pattern = "M_.*"')
    write("a.material.json", document(albedo="gone.png"))
    assert codes() == ["name-not-allowed"]


def test_fix_leaves_links_and_what_is_behind_them_alone():
    for folder, name in (("outside", "wood.png"), ("library", "Wood.png")):
        write(f"{folder}/{name}", mottled(128, 90, 60))
    before = write("outside/a.material.json", document(albedo="wood.png")).read_bytes()
    Path("library/a.material.json").symlink_to("../outside/a.material.json")
    assert not hm.validate(["library", "outside"], fix=True).outputs
    assert Path("outside/a.material.json").read_bytes() == before


def test_strict_holds_only_for_the_library_that_asks_for_it():
    write("a/horsemat.toml", "strict = true")
    write("a/m.material.json", document())
    write("b/m.material.json", document(opacity=0.5))
    assert hm.validate(["a", "b"]).ok
    write("a/m.material.json", document(opacity=0.5))
    assert [each.file for each in hm.validate(["a", "b"]).errors] == ["a/m.material.json"]


def test_a_name_is_repeated_across_sources_of_one_library():
    files = [write(f"{stem}.material.json", document() | {"name": "Oak"}) for stem in "ab"]
    assert codes(files) == ["duplicate-name"]


def test_a_child_that_makes_a_dark_map_metal_is_warned_and_not_its_parent():
    write("dark.png", mottled(70, 70, 70))
    write("tile.material.json", document(albedo="dark.png"))
    write("child.material.json", {"parent": "tile.material.json"} | document(metallic=1))
    assert [(each.code, each.file) for each in hm.validate(".").diagnostics] == [
        ("metal-too-dark", "child.material.json")
    ]


def test_a_child_that_hides_its_parents_opacity_is_warned():
    write("glass.material.json", document(opacity=0.5) | {"states": {"blend_mode": "alpha"}})
    write("child.material.json", {"parent": "glass.material.json", "states": {"blend_mode": "opaque"}})
    assert codes() == ["opacity-ignored"]


def test_a_shader_that_no_material_uses_is_still_checked():
    write("a.material.json", document())
    write("spare.matershader", "Surface { surface.albedo = nothing; }")
    assert [each.file for each in hm.validate(".").errors] == ["spare.matershader"]


@pytest.mark.parametrize("target", [[1], {"required": 3}, {"properties": {"shader": {"pattern": "("}}}])
def test_a_schema_that_refers_to_a_broken_one_is_reported(target):
    write("other.json", target)
    write("a.material.json", document())
    assert codes(schema=write("studio.json", {"$ref": "other.json"})) == ["invalid-config"]


@pytest.mark.parametrize(
    ("source", "name", "view", "file"),
    [
        (OCCLUSION.format(name="cavity"), "cavity", "ao", "t.png"),
        (OCCLUSION.format(name="ao"), "ao", "ao", "t.png"),
        (OCCLUSION.format(name="ao").replace(", Occlusion", ""), "ao", "ao", "t.png"),
        (None, "albedo", "albedo", "t.png"),
        (None, "albedo", "albedo", "t.exr"),
    ],
)
@pytest.mark.parametrize("invert", [False, True])
def test_the_constant_that_is_proposed_for_a_map_is_the_one_that_is_drawn(source, name, view, file, invert):
    write("t.png", texel(64, 64, 64))
    hm.Image(np.full((4, 4, 3), 0.25, np.float32)).save("t.exr")
    shader = write("s.matershader", source).name if source else "PBR"
    entry = {"type": "texture", "value": file, "factor": 0.5, "invert": invert}
    mapped = write("m.material.json", document(shader, **{name: entry}))
    (hint,) = [each.hint for each in hm.validate(mapped).diagnostics if each.code == "constant-map"]
    repaired = write("n.material.json", document(shader, **{name: json.loads(hint.removeprefix("write "))}))
    drawn = [middle(hm.load(each), view=view, hdr=True) for each in (mapped, repaired)]
    assert drawn[0] == pytest.approx(drawn[1], abs=0.002)


def test_a_fault_inside_a_zip_file_is_shown_on_that_file():
    source = archive({"in side/a.mtl": "newmtl m\nPr 7"})
    (result,) = hm.validate(source).to_sarif()["runs"][0]["results"]
    assert Path(result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"]).is_file()
    assert result["message"]["text"].startswith("in side/a.mtl:2")
    assert f"file={source}," in cli("validate", source, "--format", "github").stdout
