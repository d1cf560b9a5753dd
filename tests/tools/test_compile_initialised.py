"""Exported shaders initialise all that Microsoft's FXC insists on. FXC itself is not run."""

import shutil
from pathlib import Path

import pytest

import horsemat as hm
from helpers import ROOT, run, write
from hlsl_flow import uninitialised

FILES = [
    *ROOT.glob("examples/shaders/*.matershader"),
    *ROOT.glob("python/horsemat/_presets/shaders/*.matershader"),
]
SHADERS = ["PBR", "Phong", "Unlit", "Skybox", *sorted(FILES)]
PAIR = "struct Pair|{|float a;|float2 b;|};|void fill(inout Pair p)|{|p.a = 1.0f;|}|"


@pytest.mark.parametrize(
    ("code", "faults"),
    [
        ("void f()|{|Pair p;|p.a = 0.0f;|fill(p);|}", ["f reads p"]),
        ("void f()|{|Pair p;|p.a = 0.0f;|p.b.x = p.a;|p.b.y = 0.0f;|fill(p);|}", []),
        ("void f(out float2 v)|{|v.x = 0.0f;|}", ["f leaves v.y"]),
        ("void f(bool c, out float v)|{|if (c)|{|return;|}|v = 0.0f;|}", ["f leaves v"]),
        ("float f(bool c)|{|float v;|if (c)|{|v = 0.0f;|}|return v;|}", ["f reads v"]),
        ("float f(bool c)|{|float v;|if (c)|{|v = 0.0f;|}|else|{|v = 1.0f;|}|return v;|}", []),
        ("void g(out float v)|{|v = 0.0f;|}|float f()|{|float v;|g(v);|return v;|}", []),
    ],
)
def test_the_check_tells_faults_from_sound_code(code, faults):
    assert uninitialised((PAIR + code).replace("|", "\n")) == faults


def variants(shader):
    return [{}, {"keywords": shader.keywords, "blend_mode": "mask"}]


@pytest.mark.parametrize("source", SHADERS, ids=lambda each: Path(each).stem)
def test_our_shaders_are_initialised_in_hlsl_and_in_spirv(source):
    """SPIR-V counts too, since engines make HLSL of it themselves, with nothing zeroed."""
    shader = hm.Shader(source)
    for variant in variants(shader):
        stages = shader.compile("spirv", **variant)
        if set(stages) == {"vert", "frag"}:
            for code in shader.compile("hlsl", **variant).values():
                assert uninitialised(code.decode()) == []
        for stage in ("vert", "frag") if shutil.which("spirv-cross") else ():
            file = write(f"a.{stage}.spv", stages[stage])
            hlsl = run("spirv-cross", "--hlsl", "--shader-model", "51", file, check=True).stdout
            assert uninitialised(hlsl) == []


def test_an_authors_half_filled_struct_is_zeroed_in_hlsl():
    path = write(
        "half.matershader",
        """Common {
    struct Pair { float a, b; };
    void finish(inout Pair p) { p.b = p.a; }
    void maybe(out vec2 v) { if (time > 1.0) v.x = 1.0; }
}
Surface { Pair p; vec2 v; p.a = 0.5; finish(p); maybe(v); surface.albedo = vec3(p.b, v); }
""",
    )
    assert uninitialised(hm.Shader(path).compile("hlsl")["frag"].decode()) == []
