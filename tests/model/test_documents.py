"""Reading the material file, and what is said of its mistakes."""

import copy
import json
import os
import random
from pathlib import Path

import jsonschema
import pytest

import horsemat as hm
from helpers import ROOT, document, texel, write

WORN_COPPER = {
    "name": "WornCopper",
    "shader": "PBR",
    "parameters": {
        "albedo": {"type": "texture", "value": "textures/copper/albedo.png", "srgb": True},
        "normal": {"type": "texture", "value": "textures/copper/normal.png"},
        "ao": {"type": "texture", "value": "textures/copper/ao.png"},
        "metallic": {"type": "scalar", "value": 1.0},
        "roughness": {"type": "scalar", "value": 0.35},
    },
    "keywords": ["USE_NORMAL_MAP"],
    "states": {"cull_mode": "back", "depth_test": True, "blend_mode": "opaque"},
}


@pytest.fixture(autouse=True)
def textures(in_a_fresh_folder):
    for name in ("albedo", "normal", "ao"):
        write(f"textures/copper/{name}.png", texel(128, 128, 255))


def findings(contents):
    return hm.validate(write("m.material.json", contents), fast=True).diagnostics


def texture(**options):
    return {"type": "texture", "value": "textures/copper/ao.png", **options}


@pytest.mark.parametrize(
    ("transform", "said"),
    [
        ({"rotation": 1e39}, "too large for a float"),
        ({"scale": [1, 2, 3]}, "exactly 2 numbers"),
        ({"offset": [0, 1e39]}, "must fit in a float"),
    ],
)
def test_a_bad_transform_of_the_right_json_type_says_what_is_wrong(transform, said):
    (error,) = findings({"shader": "PBR", "parameters": {"ao": texture(transform=transform)}})
    assert said in error.message


def test_an_engine_file_loads_unchanged():
    material = hm.load(write("copper.material.json", WORN_COPPER))
    assert (material.name, material.shader, material["roughness"]) == ("WornCopper", "PBR", 0.35)
    assert material["albedo"] == hm.Texture("textures/copper/albedo.png", srgb=True)
    assert material.states == WORN_COPPER["states"]
    assert hm.validate(".", fast=True).diagnostics == ()


def test_a_diagnostic_has_its_place_and_a_hint():
    text = (
        '{\n  "name": "é€😀", "shader": "PBR", "parameters": {"roughnes": {"type": "scalar", "value": 1}}\n}'
    )
    (found,) = findings(text)
    assert (found.line, found.column) == (2, text.splitlines()[1].index('"roughnes') + 1)
    assert found.pointer == "/parameters/roughnes"
    assert str(found) == (
        f'm.material.json:2:{found.column}: error unknown-parameter: PBR has no parameter "roughnes"\n'
        f"    2 | {text.splitlines()[1]}\n      | {' ' * (found.column - 1)}^\n"
        '  hint: did you mean "roughness"?'
    )


@pytest.mark.parametrize(
    ("contents", "code", "pointer", "said"),
    [
        ({"shader": "pbr"}, "unknown-shader", "/shader", 'mean "PBR"'),
        ({"shader": "gone.matershader"}, "missing-shader", "/shader", "gone.matershader"),
        ({"shadr": "PBR"}, "unknown-key", "/shadr", 'mean "shader"'),
        ({"shader": "PBR", "a/b~": 1}, "unknown-key", "/a~1b~0", "a/b~"),
        ({"name": "x"}, "missing-key", "", '"shader" or a "parent"'),
        ({"shader": 3}, "wrong-type", "/shader", "a string"),
        ([], "wrong-type", "", "a list"),
        ({"shader": "PBR", "version": 2, "novelty": 1}, "unsupported-version", "/version", "version 2"),
        (
            {"shader": "PBR", "states": {"cull_mode": "bakc"}},
            "unknown-value",
            "/states/cull_mode",
            'mean "back"',
        ),
        ({"shader": "PBR", "states": {"depth_test": 1}}, "wrong-type", "/states/depth_test", "true or false"),
        (
            {"shader": "PBR", "states": {"render_queue": -1}},
            "out-of-range",
            "/states/render_queue",
            "0 to 5000",
        ),
        (
            {"shader": "PBR", "keywords": ["USE_NORMALMAP"]},
            "unknown-keyword",
            "/keywords/0",
            "USE_NORMAL_MAP",
        ),
        (
            {"shader": "PBR", "keywords": ["USE_AO_MAP"]},
            "keyword-without-texture",
            "/keywords/0",
            "no texture",
        ),
        ({"shader": "PBR", "parameters": {"ao": 1}}, "wrong-type", "/parameters/ao", '"type": "scalar"'),
        ({"parent": "base"}, "missing-parent", "/parent", "base.material.json"),
        (document(metalness=1), "unknown-parameter", "/parameters/metalness", 'mean "metallic"'),
        (document(baseColor=1), "unknown-parameter", "/parameters/baseColor", 'mean "albedo"'),
        (document(roughness=80), "out-of-range", "/parameters/roughness/value", "write 0.8"),
        (document(albedo=1), "wrong-type", "/parameters/albedo/type", '"color"'),
        (document(ao={"type": "scalar"}), "missing-key", "/parameters/ao", '"value"'),
        (
            document(ao={"type": "scalar", "value": "1"}),
            "wrong-type",
            "/parameters/ao/value",
            "without quotes",
        ),
        (
            document(ao={"type": "scalar", "value": 1, "invert": True}),
            "unknown-key",
            "/parameters/ao/invert",
            "only",
        ),
        (
            document(albedo={"type": "color", "value": [200, 117, 51]}),
            "color-above-one",
            "/parameters/albedo/value",
            "#c87533",
        ),
        (
            document(ao=texture(wrap=["clamp", "miror"])),
            "unknown-value",
            "/parameters/ao/wrap",
            'mean "mirror"',
        ),
        (document(ao=texture(factor=[1, 1, 1])), "wrong-type", "/parameters/ao/factor", "3 numbers"),
        (document(ao=texture(layer=1)), "out-of-range", "/parameters/ao/layer", "0 to 0"),
        (
            document(ao=texture(convention="directx")),
            "ignored-option",
            "/parameters/ao/convention",
            "no effect",
        ),
        (document(normal=texture(srgb=True)), "wrong-color-space", "/parameters/normal/srgb", "is data"),
        (
            document(ao="textures/coper/oa.png"),
            "missing-texture",
            "/parameters/ao/value",
            "textures/copper/ao.png",
        ),
        (
            document(ao="Textures/copper/ao.PNG"),
            "path-case",
            "/parameters/ao/value",
            "textures/copper/ao.png",
        ),
        (
            document(ao="textures\\copper\\ao.png"),
            "path-backslash",
            "/parameters/ao/value",
            "textures/copper/ao.png",
        ),
        (
            document(ao="https://example.invalid/a.png"),
            "missing-texture",
            "/parameters/ao/value",
            "never fetches",
        ),
    ],
)
def test_one_mistake_gives_one_message(contents, code, pointer, said):
    (found,) = findings(contents)
    assert (found.code, found.pointer) == (code, pointer)
    assert said in f"{found.message} {found.hint}"


@pytest.mark.parametrize(
    ("text", "code", "column", "said"),
    [
        (b"", "invalid-json", 1, "empty"),
        (b'{"shader": "PBR",}', "invalid-json", 17, "trailing comma"),
        (b'{"shader": "PBR"} x', "invalid-json", 19, "end here"),
        (b'{"shader": "PBR" // note\n}', "invalid-json", 18, "comments"),
        (b"{'shader': 'PBR'}", "invalid-json", 2, "single quotes"),
        ("{\u201cshader\u201d: 1}".encode(), "invalid-json", 2, "curly quotes"),
        (b'{"metadata": 0,5}', "invalid-json", 14, "decimal comma"),
        (b'{"metadata": NaN}', "invalid-json", 14, "NaN"),
        (b'{"metadata": 1e999}', "invalid-json", 14, "too large"),
        (b'{"metadata": 01}', "invalid-json", 14, "not a JSON number"),
        (b'{"metadata": .5}', "invalid-json", 14, "not a JSON number"),
        (b'{"name": "a\\u0000b"}', "invalid-json", 12, "u0000"),
        (b'{"name": "\\ud800"}', "invalid-json", 11, "surrogate"),
        (b'{"name": "tex\\wood"}', "invalid-json", 14, "forward slashes"),
        (b'{"name": "caf\xe9"}', "invalid-encoding", 14, "0xE9"),
        ('{"shader": "PBR"}'.encode("utf-16"), "invalid-encoding", 1, "UTF-16"),
        (b'{"shader": "PBR", "shader": "PBR"}', "duplicate-key", 19, "twice"),
        (b"[" * 100_000, "limit-exceeded", 66, "64 deep"),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_what_is_not_strict_json_is_named(text, code, column, said):
    (found,) = findings(text)
    assert (found.code, found.line, found.column) == (code, 1, column)
    assert said in f"{found.message} {found.hint}"


@pytest.mark.parametrize("repeated", [0, 15, 16, 39])
def test_a_repeated_key_is_found_anywhere_in_a_large_object(repeated):
    members = ",\n".join(f'"k{index}": {{"k0": 0}}' for index in [*range(40), repeated])
    path = write("m.material.json", f'{{"shader": "PBR", "metadata": {{{members}}}}}')
    (found,) = hm.validate(path, fast=True).diagnostics
    assert (found.code, found.line) == ("duplicate-key", 41)
    assert found.hint == f"the first is on line {repeated + 1}"


def test_every_problem_is_collected():
    broken = {**document("PRB", roughness=2, metalic=1, ao="gone.png"), "states": {"blend": 1}}
    codes = [found.code for found in findings(broken)]
    assert codes == ["unknown-shader", "out-of-range", "unknown-parameter", "missing-texture", "unknown-key"]
    with pytest.raises(hm.InputError) as raised:
        hm.load("m.material.json")
    assert len(raised.value.diagnostics) == 5


@pytest.mark.parametrize("line_end", ["\r\n", "\r"])
def test_a_mark_and_other_line_ends_change_nothing(line_end):
    text = json.dumps(document(roughness=2), indent=2)
    assert findings(("\ufeff" + text.replace("\n", line_end)).encode()) == findings(text)


def test_every_truncation_is_an_error():
    text = json.dumps(WORN_COPPER).encode()
    assert {findings(text[:length])[0].code for length in range(len(text))} == {"invalid-json"}


def test_a_huge_file_or_a_pipe_is_refused():
    assert findings(b" " * (17 << 20))[0].code == "limit-exceeded"
    os.mkfifo("pipe.material.json")
    assert hm.validate("pipe.material.json").diagnostics[0].code == "unreadable-file"


def test_the_scanner_agrees_with_pythons_parser():
    rng, text = random.Random(1), '{"a": [1, -2.5e3, true, null, {"b": "c\\n\\u00e9"}], "d": {}}'
    for _ in range(1500):
        at = rng.randrange(len(text))
        mutant = text[:at] + rng.choice(["", *'{}[],:"\\0.e-+ u\t']) + text[at + rng.randrange(2) :]
        try:
            json.loads(mutant)
            is_json = True
        except ValueError:
            is_json = False
        if "u0000" not in mutant:
            assert is_json != any(found.code == "invalid-json" for found in findings(mutant)), mutant


def mutate(rng, sound):
    values = [
        None,
        True,
        0,
        1,
        0.5,
        -1,
        7,
        1e9,
        "",
        "x",
        "g",
        "clamp",
        "color",
        "int",
        "texture",
        "#102030",
        {},
        [],
    ]
    values += [[1, 1], [1, 1, 1], [0, 0, -1, 1], ["clamp", "mirror"], ["USE_AO_MAP"]]
    keys = ["factor", "channel", "wrap", "uv_set", "scale", "render_queue", "version", "name", "ior", "other"]
    node = mutant = copy.deepcopy(sound)
    while rng.random() < 0.8 and (children := [each for each in node.values() if isinstance(each, dict)]):
        node = rng.choice(children)
    key = rng.choice([*node, rng.choice(keys)])
    node[key] = rng.choice(values)
    if rng.random() < 0.1:
        del node[key]
    return mutant


def test_the_schema_agrees_with_the_parser():
    validator = jsonschema.Draft202012Validator(
        json.loads((ROOT / "schema/material.schema.json").read_text())
    )
    sound = copy.deepcopy(WORN_COPPER)
    sound["parameters"]["ao"]["transform"] = {"offset": [0, 0]}
    sound["parameters"]["emissive"] = {"type": "color", "value": [1, 1, 1]}
    rng, verdicts = random.Random(2), set()
    for _ in range(1500):
        mutant = mutate(rng, sound)
        errors = [
            found
            for found in findings(mutant)
            if found.severity == "error" and found.code != "missing-texture"
        ]
        assert validator.is_valid(mutant) == (not errors), (mutant, errors)
        verdicts.add(not errors)
    assert verdicts == {True, False}


def test_a_child_replaces_parameters_merges_states_and_keeps_its_own_name():
    write("base/copper.material.json", {**WORN_COPPER, "states": {"cull_mode": "none", "depth_test": False}})
    child = {
        "parent": "../base/copper.material.json",
        "parameters": document(albedo="textures/copper/ao.png", ao=0.5)["parameters"],
        "states": {"depth_test": True},
    }
    material = hm.load(write("metals/child.material.json", child), root=".")
    assert (material.name, material["roughness"], material["ao"]) == ("child", 0.35, 0.5)
    assert material["albedo"] == hm.Texture("textures/copper/ao.png")
    assert material.states == {"cull_mode": "none", "depth_test": True}


def test_a_child_replaces_keywords_only_if_it_gives_any():
    write("s.matershader", "Keywords { A, B } Surface { }")
    write("base.material.json", {"shader": "s.matershader", "keywords": ["A"]})
    assert hm.load(write("a.material.json", {"parent": "base.material.json"})).keywords == ("A",)
    assert hm.load(
        write("b.material.json", {"parent": "base.material.json", "keywords": ["B"]})
    ).keywords == ("B",)


def test_a_cycle_of_parents_is_spelt_out():
    write("a.material.json", {"parent": "b.material.json"})
    write("b.material.json", {"parent": "a.material.json"})
    with pytest.raises(
        hm.InputError, match=r"parent-cycle.*a.material.json -> b.material.json -> a.material.json"
    ):
        hm.load("a.material.json")


def test_a_fault_in_a_parent_is_told_once():
    write("base.material.json", document(roughness=2))
    for name in "abc":
        write(f"sub/{name}.material.json", {"parent": "../base.material.json"})
    assert [found.file for found in hm.validate(".", fast=True).diagnostics] == ["base.material.json"]


def test_paths_resolve_beside_the_file_and_then_under_the_root():
    path = write("metals/old/m.material.json", document(ao="textures/copper/ao.png"))
    assert not hm.validate(path).ok
    assert hm.validate(".").ok
    assert hm.validate(path, root=".").ok
    write("horsemat.toml", "")
    assert hm.load(path)["ao"].source == Path("textures/copper/ao.png").absolute()
    nearer = write("metals/old/textures/copper/ao.png", texel(0))
    assert hm.load(path)["ao"].source == nearer.absolute()


def test_a_path_whose_accents_are_composed_otherwise_is_told_so():
    write("gr\u00fcn.png", texel(1, 2, 3))
    with pytest.raises(hm.InputError, match="accents as separate characters"):
        hm.load(write("m.material.json", document(albedo="gru\u0308n.png")))
