"""`horsemat compile`, judged by other programs."""

import json
import os
import random
import re
import shutil
import struct
import sys
from pathlib import Path

import numpy as np
import pytest

import horsemat as hm
from driver import current_driver
from helpers import ROOT, cli, document, run, texel, write

EXAMPLES = ROOT / "examples/shaders"
SHADERS = [
    *sorted(path.stem for path in (ROOT / "shaders").glob("*.matershader")),
    *sorted(EXAMPLES.glob("*.matershader")),
]

pytestmark = pytest.mark.skipif(
    not all(map(shutil.which, ["spirv-val", "spirv-cross", "glslangValidator"])),
    reason="needs the SPIR-V tools",
)


def tool(*command):
    return run(*command, check=True, LD_PRELOAD="").stdout


def blocks_of(spirv):
    """The offset of each member of each uniform block, by set, as spirv-cross reflects it."""
    facts = json.loads(tool("spirv-cross", spirv, "--reflect"))
    return {
        block["name"]: [member["offset"] for member in facts["types"][block["type"]]["members"]]
        for block in facts.get("ubos", [])
    }, facts


def our_offsets(facts):
    values = {each["uniform"]: each["offset"] for each in facts["parameters"] if "offset" in each}
    return values | {
        each["options"]["uniform"]: each["options"]["offset"]
        for each in facts["parameters"]
        if "options" in each
    }


def our_blocks(facts):
    return {
        block["name"]: [each["offset"] for each in block["members"]]
        if "members" in block
        else list(our_offsets(facts).values())
        for block in facts["blocks"]
    }


@pytest.mark.parametrize("source", SHADERS, ids=lambda source: Path(source).stem)
@pytest.mark.parametrize("keyword_count", [0, 8])
def test_every_shader_compiles_to_each_target_that_has_its_stages(source, keyword_count):
    shader = hm.Shader(source)
    report = hm.compile_shaders(
        source, ".", target=["spirv", "glsl", "essl", "hlsl", "msl"], keywords=shader.keywords[:keyword_count]
    )
    facts = json.loads(Path(f"{shader.name}.reflect.json").read_text())
    is_plain = facts["stages"] == ["vert", "frag"]
    assert {found.code for found in report.diagnostics} == (set() if is_plain else {"unsupported-stage"})
    assert all("Shader cannot be exported" in found.message for found in report.diagnostics)

    def files(suffix):
        return {stage: Path(f"{shader.name}.{stage}.{suffix}") for stage in facts["stages"]}

    for path in files("spv").values():
        tool("spirv-val", "--target-env", "vulkan1.0", path)
    blocks, reflected = blocks_of(files("spv")["frag"])
    assert blocks == our_blocks(facts)
    layouts = facts["vulkan"]["descriptor_set_layouts"]
    assert {(each["set"], each["binding"]) for each in reflected["ubos"] + reflected["textures"]} == {
        (layout["set"], each["binding"]) for layout in layouts for each in layout["bindings"]
    }
    with current_driver() as driver:
        for suffix in ["glsl", "essl"] if is_plain else ["glsl"]:
            driver.link({stage: path.read_bytes() for stage, path in files(suffix).items()})
    for stage, path in files("hlsl").items() if is_plain else []:
        tool("glslangValidator", "-D", "-V", "-S", stage, "-e", "main", path, "-o", "back.spv")
        back = blocks_of("back.spv")[0]
        assert back and back.items() <= our_blocks(facts).items()
    assert all(path.exists() == is_plain for path in files("metal").values())


def test_registers_and_slots_are_where_the_reflection_says():
    shader, keywords = hm.Shader("PBR"), ["USE_NORMAL_MAP", "USE_AO_MAP"]
    facts = shader.reflection(keywords=keywords)
    hlsl, msl = (shader.compile(target, keywords=keywords)["frag"].decode() for target in ("hlsl", "msl"))
    for each in facts["textures"]:
        assert f"{each['name']} : register(t{each['binding']}, space{each['set']})" in hlsl
        assert each["name"] not in msl or f"{each['name']} [[texture({each['slot']})]]" in msl
    assert re.search(r"constant hm_Material& \w+ \[\[buffer\(1\)\]\]", msl) and "hm_map_ao [[texture(" in msl
    buffers = [each for each in facts["d3d12"]["root_parameters"] if each["type"] == "CBV"]
    assert [each["size"] for each in buffers] == [-(-block["size"] // 256) * 256 for block in facts["blocks"]]
    assert (
        "CBV(b0, space=1), DescriptorTable(SRV(t1, numDescriptors=2, space=1))"
        in facts["d3d12"]["root_signature"]
    )


def test_the_glsl_version_can_be_raised():
    assert hm.Shader("Unlit").compile("glsl")["vert"].startswith(b"#version 330\n")
    assert hm.Shader("Unlit").compile("glsl", glsl_version=450)["vert"].startswith(b"#version 450\n")


WORDS = {"Float": 1, "Int": 1, "Bool": 1, "Vector2": 2, "Vector3": 3, "Vector4": 4, "Color": 4, "Matrix": 16}


def random_properties(rng):
    """Lines of a Properties block, and the bytes of each default."""
    lines, defaults = [], {}
    for index in range(rng.randint(1, 16)):
        kind, name = rng.choice([*WORDS, "Texture2D"]), f"_p{index}"
        if kind == "Texture2D":
            lines.append(f"{name} ({kind})")
            continue
        is_whole = kind in ("Int", "Bool")
        values = [
            rng.randint(0, 1) if is_whole else round(rng.uniform(0, 99), rng.randrange(5))
            for _ in range(WORDS[kind])
        ]
        attribute = "[Map]" if not is_whole and kind != "Matrix" and rng.random() < 0.3 else ""
        lines.append(f"{attribute} {name} ({kind}) = {tuple(values) if len(values) > 1 else values[0]}")
        defaults[name] = struct.pack(f"{len(values)}{'i' if is_whole else 'f'}", *values)
    return lines, defaults


def test_our_offsets_equal_the_drivers_spirvs_and_the_c_compilers():
    rng, ours, program = random.Random(3), [], []
    for index in range(30):
        lines, defaults = random_properties(rng)
        path = write(
            f"s{index}.matershader",
            "Properties { last (Float)\n" + "\n".join(lines) + "\n} Surface { surface.ao = last; }",
        )
        assert hm.compile_shaders(path, ".", target=["spirv", "c-header"]).ok
        shader = hm.Shader(path)
        offsets = our_offsets(shader.reflection())
        assert blocks_of(f"s{index}.frag.spv")[0]["hm_Material"] == list(offsets.values())
        with current_driver() as driver:
            assert offsets.items() <= driver.offsets(driver.link(shader.compile("source"))).items()
        for name, data in defaults.items():
            program.append(
                f"show(offsetof(s{index}_params, {name}), &s{index}_defaults.{name}, {len(data)});"
            )
            ours.append(f"{shader.parameters[name].offset} {data.hex()}")
    source = (
        "".join(f'#include "s{index}.h"\n' for index in range(30))
        + """
        #include <stdio.h>
        static void show(size_t offset, const void *bytes, int size) {
            printf("%zu ", offset);
            for (int i = 0; i < size; i++) printf("%02x", ((const unsigned char *)bytes)[i]);
            puts("");
        }
    """
    )
    write("show.c", source + "int main(void) {" + "\n".join(program) + "}")
    for compiler in (["cc", "-std=c11"], ["c++", "-xc++", "-std=c++11"]):
        tool(*compiler, "-Wall", "-Wextra", "-Wpadded", "-pedantic", "-Werror", "show.c", "-o", "show")
        assert tool("./show").splitlines() == ours


def test_odd_names_stay_text_in_a_c_header():
    for name, text in [('3 é*"x', "Properties { new (Float) _Bool (Bool) }"), ("empty", "")]:
        write("a.c", hm.Shader(write(f"{name}.matershader", f"{text} Surface {{ }}")).c_header())
        for language in ("c", "c++"):
            assert tool("cc", "-x", language, "-fsyntax-only", "a.c") == ""


@pytest.fixture
def sources():
    write("src/deep.glsl", "const float DEEP = 0.5;")
    write("src/shared.glsl", '#include "deep.glsl"')
    write("src/a.matershader", 'Common { #include "shared.glsl" } Surface { surface.ao = DEEP; }')
    write("src/sub/b c.matershader", 'Common { #include "../deep.glsl" } Surface { surface.ao = DEEP; }')
    write("src/c.matershader", "Keywords { K } Surface { }")
    return "src"


def rebuilt(sources, **options):
    report = hm.compile_shaders(sources, "out", **{"target": "spirv", **options})
    assert report.ok, report
    return sorted({path.name.split(".")[0] for path in report.outputs})


def test_editing_an_include_rebuilds_exactly_what_depends_on_it(sources):
    assert rebuilt(sources) == ["a", "b c", "c"]
    times = {path: path.stat().st_mtime_ns for path in Path("out").rglob("*.*")}
    assert rebuilt(sources) == [] and times == {path: path.stat().st_mtime_ns for path in times}
    before = Path("out/sub/b c.frag.spv").read_bytes()
    write("src/deep.glsl", "const float DEEP = 0.25;")
    assert rebuilt(sources) == ["a", "b c"] and Path("out/sub/b c.frag.spv").read_bytes() != before
    write("src/shared.glsl", "const float DEEP = 1.0;")
    assert rebuilt(sources) == ["a"]
    write("out/c.vert.spv", "damaged")
    assert rebuilt(sources) == ["c"]
    assert rebuilt("src/c.matershader", keywords=["K"]) == ["c"]
    assert rebuilt(sources, target="glsl") == ["a", "b c", "c"]


def test_a_users_file_is_overwritten_only_by_force(sources):
    write("out/a.h", "mine")
    report = hm.compile_shaders(sources, "out", target="c-header")
    assert [found.code for found in report.diagnostics] == ["compile-failed"] and Path(
        "out/a.h"
    ).read_text() == "mine"
    assert Path("out/c.h").exists() and rebuilt(sources, target="c-header", force=True)


@pytest.mark.parametrize("builder", ["make", "ninja"])
def test_a_depfile_serves_make_and_ninja(sources, builder):
    command = (
        f"{sys.executable} -m horsemat compile 'src/sub/b c.matershader' -o out --target spirv"
        " --allow src --depfile b.d"
    )
    write("Makefile", f"out/b\\ c.frag.spv:\n\t{command}\n-include b.d\n")
    outputs = " ".join(f"out/b$ c.{suffix}" for suffix in ("vert.spv", "frag.spv", "reflect.json"))
    write("build.ninja", f"rule hm\n  command = {command}\n  depfile = b.d\nbuild {outputs}: hm\n")

    def ran():
        return "written" in run(builder, check=True, MAKEFLAGS="").stdout

    assert [ran(), ran()] == [True, False]
    write("src/deep.glsl", "const float DEEP = 0.5;")
    assert [ran(), ran()] == [True, False]


def test_a_library_chooses_the_variants(sources):
    write("src/t.png", texel(0))
    write("src/plain.material.json", document())
    write("src/mapped.material.json", document(ao="t.png"))
    write("src/twin.material.json", {"parent": "mapped.material.json"})
    write(
        "src/k.material.json",
        {"shader": "c.matershader", "keywords": ["K"], "states": {"blend_mode": "mask"}},
    )
    assert cli("compile", "--materials", "src", "-o", "out", "--target", "glsl").returncode == 0
    names = json.loads(Path("out/variants.json").read_text())["materials"]
    assert (
        names["plain"] == "PBR" != names["mapped"] == names["twin"]
        and len(list(Path("out").glob("*.frag.glsl"))) == 3
    )
    assert json.loads(Path(f"out/{names['k']}.reflect.json").read_text())["variant"] == {
        "keywords": ["K"],
        "blend_mode": "mask",
    }
    assert "hm_map_ao" in Path(f"out/{names['mapped']}.frag.glsl").read_text()


def test_a_depfile_replaces_only_a_depfile(sources):
    for _ in range(2):
        assert hm.compile_shaders("src/a.matershader", "out", target="spirv", depfile="a.d").ok
    with pytest.raises(hm.InputError, match="--force"):
        hm.compile_shaders("src/a.matershader", "out", target="spirv", depfile=write("notes.txt", "mine"))


def test_an_unknown_keyword_is_diagnosed():
    result = cli("compile", "PBR", "-o", "out", "--target", "spirv", "-k", "USE_NORMAL_MAPP")
    assert result.returncode == 1 and 'did you mean "USE_NORMAL_MAP"' in result.stdout


def test_vendors_compilers_are_run_where_they_are_on_path(monkeypatch):
    """These stand-ins only record how they were called."""
    write("bin/dxc", '#!/bin/sh\n[ "$5" = -Fo ] && grep -q SV_ "$7" && echo "$1 $2 $3 $4" > "$6"').chmod(
        0o755
    )
    write("bin/metal", '#!/bin/sh\necho "no licence" >&2; exit 1').chmod(0o755)
    assert rebuilt("Unlit", target="hlsl") and not Path("out/Unlit.frag.dxil").exists()
    monkeypatch.setenv("PATH", f"{Path('bin').absolute()}{os.pathsep}{os.environ['PATH']}")
    assert (
        rebuilt("Unlit", target="hlsl") and Path("out/Unlit.frag.dxil").read_text() == "-T ps_6_0 -E main\n"
    )
    assert "metal could not compile the vert stage: no licence" in str(
        hm.compile_shaders("Unlit", "out", target="msl")
    )


def test_the_examples_validate_and_each_draws_something_of_its_own():
    library = hm.Library(EXAMPLES)
    assert hm.validate(library).diagnostics == () and len(library) == len(
        list(EXAMPLES.glob("*.matershader"))
    )
    pictures = [np.asarray(hm.render(material, size=32)) for material in library.values()]
    assert len({picture.tobytes() for picture in pictures}) == len(library)
    assert all(picture[..., 3].mean() > 100 and picture[8:24, 8:24, :3].std() > 5 for picture in pictures)
