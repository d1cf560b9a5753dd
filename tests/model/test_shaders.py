"""The .matershader language."""

import json
import re

import jsonschema
import numpy as np
import pytest

import horsemat as hm
from helpers import (
    ROOT,
    cli,
    document,
    flat,
    middle,
    not_on_windows,
    plane_points,
    script,
    skip_unless_drawable,
    texel,
    to_linear,
    unit,
    without_gl,
    write,
)

RIM = """
// rim.matershader
Properties {
    _BaseMap (Texture2D) = "white"
    _Tint    (Color) = (1, 1, 1, 1)
    _Rim     (Range(0, 4)) = 1.5
    _Gain    (Float) = 1
}
Keywords { USE_PULSE }
Surface {
    surface.albedo = texture(_BaseMap, v_uv).rgb * _Tint.rgb;
    surface.roughness = 0.4;
    surface.emissive = vec3(_Gain * _Rim * pow(1.0 - max(dot(normal, viewDir), 0.0), 3.0));
}
"""


def material(text, **parameters):
    return hm.Material(write("s.matershader", text), **parameters)


def showing(expression, properties="", **parameters):
    return material(
        f"Properties {{ {properties} }} FragmentShader {{ outputColor.rgb = vec3({expression}); }}",
        **parameters,
    )


def linear(subject, **options):
    return middle(subject, hdr=True, **options)[:3]


def test_a_surface_shader_is_lit_as_pbr_is():
    rim = material(RIM, _Tint=(1, 0.5, 0.25), _Gain=2)
    camera = hm.Camera(position=(3, 0, 1))
    glow = 2 * 1.5 * (1 - unit(camera.position)[2]) ** 3
    assert linear(rim, lights=[], camera=camera) == pytest.approx([glow] * 3, rel=1e-3)
    twin = hm.Material("PBR", albedo=(1, 0.5, 0.25), roughness=0.4, emissive=glow)
    assert linear(rim, camera=camera) == pytest.approx(linear(twin, camera=camera), rel=1e-3)
    rim["_BaseMap"] = hm.Texture(texel(255, 255, 0))
    assert linear(rim, view="albedo") == pytest.approx([1, 0.5, 0], abs=1e-4)


def test_a_raw_shader_writes_linear_colour():
    raw = material("""
        Properties { _Gain (Float) = 2 }
        VertexShader { #include "Common/Transform.vert" }
        FragmentShader { outputColor = vec4(v_uv, _Gain * dot(normal, lightDir), 1.0); }
    """)
    shown = flat(raw, hdr=True, lights=[hm.DirectionalLight((0, -3, -4))])
    assert np.allclose(shown[..., :2], 0.5 + plane_points(32)[..., :2] * (0.5, -0.5), atol=1e-4)
    assert np.allclose(shown[..., 2], 1.6, atol=1e-5)


@pytest.mark.parametrize(
    ("declaration", "expression", "default", "value", "shown"),
    [
        ("a (Float) = -2.5e-1f", "-a", 0.25, -3, 3),
        ("a (Range(1, 3)) = 2", "a", 2, 3, 3),
        ("a (Int) = 16777217", "a - 16777216", 1, 16777219, 3),
        ("a (Bool) = true", "a", 1, False, 0),
        ("a (Vector2) = (1, 2)", "a.y", 2, (5, 6), 6),
        ("a (Vector3)", "a.z", 0, (5, 6, 7), 7),
        ('a ("Label", Vector4) = (1, 2, 3, 4)', "a.w", 4, (5, 6, 7, 8), 8),
        ('a (Color) = "#80808033"', "a.r + a.a", to_linear(128 / 255) + 0.2, (0.5, 0, 0), 1.5),
        ("a (Matrix)", "(a * vec4(0, 0, 0, 1)).x + a[1][1]", 1, np.arange(16.0).reshape(4, 4), 3 + 5),
        ('a (Texture2D) = "black" {}', "texture(a, v_uv).g", 0, hm.Texture(texel(255)), 1),
        ('[Linear] a (Texture2D) = "grey"', "get_a().r", 128 / 255, hm.Texture(texel(51), factor=2), 0.4),
        ('a (Texture2D) = "normal"', "get_a().z", 1, hm.Texture(texel(0.5, 0.8, 0.9, dtype=float)), 0.8),
        ("a (Texture2DArray)", "texture(a, vec3(v_uv, 1)).r", 1, hm.Texture([texel(255), texel(0, 9, 9)]), 0),
        ("[Linear] a (Texture2DArray)", "get_a().r", 1, hm.Texture([texel(0), texel(51)], layer=1), 0.2),
        (
            "[Linear] a (TextureCube)",
            "texture(a, vec3(0, -1, 0)).r",
            1,
            hm.Texture([texel(17 * i) for i in range(6)]),
            0.2,
        ),
        ("[Map] _a (Vector2) = (1, 2)", "get_a().y", 2, hm.Texture(texel(0, 51, 0), factor=(1, 2)), 0.4),
        ("[Map, sRGB] a (Float) = 2", "get_a()", 2, hm.Texture(texel(0.25, dtype=float)), 0.25),
    ],
)
def test_every_property_type_reaches_glsl(declaration, expression, default, value, shown):
    subject = showing(expression, declaration)
    assert linear(subject)[0] == pytest.approx(default, abs=1e-4)
    subject[next(iter(subject))] = value
    assert linear(subject)[0] == pytest.approx(shown, abs=1e-4)


def test_a_property_does_not_hide_a_given_variable():
    subject = showing("normal.z, get_normal(), time + get_time()", "normal (Float) = 5 time (Float) = 7")
    assert linear(subject, time=2) == pytest.approx([1, 5, 9])


def test_keywords_and_macros_may_have_the_names_of_the_librarys_constants():
    library = "".join(path.read_text("utf-8") for path in (ROOT / "shaders/Library").glob("*.glsl"))
    names = sorted(set(re.findall(r"\b(?!HM_)([A-Z][A-Z_]{2,}) =", library)))
    assert {"FADE", "MATTE"} <= set(names)
    text = f"""
        Keywords {{ {" ".join(names)} }}
        Common {{
            #define STEPS 2.0
        }}
        Surface {{ surface.height = 1.0; surface.emissive = vec3(FADE, MATTE, STEPS); }}
    """
    assert linear(material(text, keywords=names), lights=[]) == pytest.approx([1, 1, 2])


def test_keywords_choose_variants_and_a_texture_turns_its_own_on():
    text = """
        Properties { [Map] _Detail (Float) }
        Keywords { RED }
        FragmentShader {
        #ifdef RED
            outputColor.r = 1.0;
        #endif
        #if defined(USE_DETAIL_MAP)
            outputColor.g = 1.0;
        #endif
        }
    """
    subjects = [
        material(text),
        material(text, keywords=["RED"]),
        material(text, _Detail=hm.Texture(texel(0))),
        material(text),
    ]
    with hm.Renderer() as renderer:
        assert renderer.warm_up(subjects) == 3
        images = [renderer.render(each, size=5, tone_map="none") for each in subjects]
    assert [(image.stats.programs_compiled, image.stats.programs) for image in images] == [(0, 3)] * 4
    assert [np.asarray(image)[2, 2, :2].tolist() for image in images] == [[0, 0], [255, 0], [0, 255], [0, 0]]


def test_states_are_defaults_that_a_material_overrides():
    text = (
        "States { blend_mode = alpha; cull_mode: none, render_queue 3500 } Surface { surface.opacity = 0.2; }"
    )
    assert middle(material(text))[3] == 51
    assert middle(material(text, states={"blend_mode": "opaque"}))[3] == 255
    states = hm.Shader("s.matershader").reflection()["states"]
    assert (states["render_queue"], states["depth_write"]) == (3500, False)


def test_the_light_hook_runs_for_each_lamp():
    toon = material("Surface { } Light { reflected = lightColor * step(0.7, dot(normal, lightDir)); }")
    lights = [
        hm.DirectionalLight((0, y, -1), color=color)
        for y, color in [(0, (1, 0, 0)), (0.9, (0, 2, 0)), (1.1, (0, 0, 1))]
    ]
    assert linear(toon, lights=lights) == pytest.approx([1, 2, 0])


HALVING = {
    "Displace": "Displace { v_position *= scale; }",
    "vertex statements": "VertexShader { gl_Position = hm_clip_from_world * vec4(a_position * scale, 1.0); }",
    "geometry": """
        GeometryShader { for (int i = 0; i < 3; i++) { copy_vertex(i); v_position *= scale; emit_vertex(); } }
    """,
    "tessellation": "TessControlShader { set_tessellation(3.0); } TessEvalShader { v_position *= scale; }",
    "all of them": """
        Displace { v_position *= 2.0; }
        TessControlShader { v_position *= scale; } TessEvalShader { v_position *= scale; }
        GeometryShader { for (int i = 0; i < 3; i++) { copy_vertex(i); emit_vertex(); } }
    """,
    "whole stages": """
        VertexShader {
            #version 330 core
            #extension GL_ARB_separate_shader_objects : enable
            layout(location = 0) in vec3 a_position;
            out vec2 v_uv;
            out Extra { float shrink; mat2 unused; } extra;
            void main() { extra.shrink = scale; gl_Position = hm_clip_from_world * vec4(a_position, 1.0); }
        }
        GeometryShader {
            layout(triangles) in;
            layout(triangle_strip, max_vertices = 3) out;
            in Extra { float shrink; mat2 unused; } extra[];
            in vec2 v_uv[];
            void main() {
                for (int i = 0; i < 3; i++) {
                    copy_vertex(i);
                    gl_Position = gl_in[i].gl_Position * vec4(vec2(extra[i].shrink + 0.0 * v_uv[i]), 1.0, 1.0);
                    EmitVertex();
                }
            }
        }
    """,
}


@pytest.mark.parametrize("way", HALVING)
def test_each_stage_can_move_vertices_and_passes_the_varyings_on(way):
    subject = material(
        f"Properties {{ scale (Float) = 0.5 }} {HALVING[way]} Surface {{ surface.albedo = vec3(v_uv, 0); }}"
    )
    skip_unless_drawable(subject)
    shown = flat(subject, view="albedo", hdr=True)
    assert shown[..., 3].sum() == 16 * 16
    assert np.allclose(shown[8:24, 8:24, :2], 0.5 + plane_points(16)[..., :2] * (0.5, -0.5), atol=1e-3)
    assert hm.Shader("s.matershader").compile("spirv").keys() >= {"vert", "frag"}


def test_a_whole_fragment_stage_may_name_its_own_output_and_varyings():
    subject = material("""
        VertexShader { flat out int code; void main() { code = 3; } }
        FragmentShader {
            #version 330 core
            in vec2 v_uv;
            flat in int code;
            layout(location = 0) out vec4 FragColor;
            void main() { FragColor = vec4(v_uv, code, 1.0); }
        }
    """)
    assert linear(subject) == pytest.approx([0.5, 0.5, 3])


def test_glsl_written_for_opengl_means_the_same_in_every_command():
    write("once.glsl", "#pragma once\nfloat noise3(vec3 p) { return p.z; }")
    subject = material(r"""
        Properties { min (Float) = 2 map (Texture2D) }
        Common {
            #ifdef GL_NOT_AN_extension
            #extension GL_NOT_AN_extension : require
            #include "once.glsl"
            #else
            #include "once.glsl"
            #endif
            #include "once.glsl"
            #define TWICE(x) \
                (get_min() * x)
        }
        VertexShader { layout(location = 0) in vec3 aPos; void main() { gl_Position = vec4(aPos, 1.0); } }
        FragmentShader {
            uniform sampler2D map;
            void main() {
                float facing = noise3(normalize(cross(dFdx(v_position), dFdy(v_position))));
                gl_FragColor = vec4(TWICE(facing), floor(gl_FragCoord.y), texture2D(map, v_uv).r - v_uv.y, 1.0);
            }
        }
    """)
    assert flat(subject, hdr=True, size=4)[0, 0] == pytest.approx([2, 3, 0.875, 1])
    assert hm.validate("s.matershader").ok and hm.compile_shaders("s.matershader", "out", target="hlsl").ok


def test_an_expression_that_would_crash_a_compiler_is_refused():
    path = write("s.matershader", "Surface { surface.ao = time" + " + time" * 100_000 + "; }")
    assert "too long" in hm.validate(path).diagnostics[0].message


@not_on_windows("Wine does not pass Mesa the variable")
def test_a_device_without_tessellation_says_so():
    write("s.matershader", "TessControlShader { }\nTessEvalShader { } Surface { }")
    code = """
        try:
            hm.render(hm.Material("s.matershader"))
        except hm.InputError as error:
            print(error)
    """
    said = script(code, MESA_EXTENSION_OVERRIDE="-GL_ARB_tessellation_shader", HORSEMAT_BACKEND="gl")
    assert "s.matershader:1:1: error unsupported-stage" in said and "no tessellation" in said


def test_includes_are_sought_beside_the_file_then_on_the_paths_then_built_in():
    write(
        "s.matershader",
        'Common {\n#include "Common/Noise.glsl"\n}\nFragmentShader { outputColor.r = value_noise(vec3(0.5)); }',
    )

    def shown():
        return linear(hm.Material(hm.Shader("s.matershader", include_paths=["extra"])))[0]

    assert 0 < shown() < 1
    write("extra/Common/Noise.glsl", "float value_noise(vec3 p) { return 2.0; }")
    assert shown() == 2
    write("Common/Noise.glsl", '// #include "absent"\n#include "..\\more é.glsl"\n#include <../more é.glsl>')
    write("more é.glsl", "\ufeff#pragma once\r\n// é\r\nfloat value_noise(vec3 p) { return 3.0; }")
    assert shown() == 3
    assert [path.name for path in hm.Shader("s.matershader").files] == [
        "s.matershader",
        "Noise.glsl",
        "more é.glsl",
    ]


@pytest.mark.parametrize(
    ("text", "column", "said"),
    [
        ("Surfac { }", 1, 'did you mean "Surface"'),
        ("Surface { } Surface { }", 13, "one Surface block"),
        ("Surface { if (true) { }", 1, "never closed"),
        ("Properties { }", 15, "needs a Surface or a FragmentShader"),
        ("Surface { } FragmentShader { }", 13, "not both"),
        ("Surface { } TessEvalShader { }", 13, "needs a TessControlShader"),
        ("Properties { a (Flaot) }", 17, 'did you mean "Float"'),
        ("Properties { [Mapp] a (Float) }", 15, 'did you mean "Map"'),
        ("Properties { [Map] a (Int) }", 20, "does not apply to"),
        ("Properties { a (Range(0, 1)) = 2 }", 14, "from 0 to 1"),
        ("Properties { a (Vector3) = (1, 2) }", 28, "3 numbers, not 2"),
        ("Properties { a (Int) = 1.5 }", 24, "whole number"),
        ("Properties { a (Float) = 1e99 }", 26, "a number"),
        ('Properties { a (Texture2D) = "whte" }', 30, 'did you mean "white"'),
        ("Properties { a (Float) _A (Int) }", 24, "clashes with"),
        ("Properties { gl_a (Float) }", 14, "reserved"),
        ("States { cull_mode = bakc } Surface { }", 22, 'did you mean "back"'),
        ('Surface { #include "Common/Noize.glsl" }', 11, 'did you mean "Common/Noise.glsl"'),
        ("Properties { a (2D) }", 17, 'did you mean "Texture2D"'),
        ("Surface { } Common { uniform mat4 mvp; }", 35, "declare it in Properties"),
        ("FragmentShader { in vec2 uv; void main() { } }", 26, "no earlier stage"),
        ("FragmentShader { out vec4 a; out vec4 b; void main() { } }", 39, "one output"),
        (
            "Surface { } VertexShader { layout(location = 1) in vec2 uv; void main() { } }",
            57,
            "vec3 a_normal",
        ),
        ("Surface { } VertexShader { out float a, b; void main() { } }", 41, "several variables"),
        ("Surface { #include nothing }", 11, 'expected #include "file"'),
    ],
)
def test_a_mistake_in_the_format_is_named_at_its_place(text, column, said):
    (found,) = hm.validate(write("s.matershader", f"// one\n{text}")).diagnostics
    assert (found.file, found.line, found.column, found.source_line) == ("s.matershader", 2, column, text)
    assert said in f"{found.message} {found.hint}"


def test_cycles_and_explosions_of_includes_are_refused():
    write("s.matershader", 'Surface { #include "a.glsl" }')
    write("a.glsl", '#include "b.glsl"')
    write("b.glsl", '\n#include "a.glsl"')
    with pytest.raises(hm.InputError, match=r"b.glsl:2:1: error include-cycle.*a.glsl -> b.glsl -> a.glsl"):
        hm.Shader("s.matershader")
    for level in range(30):
        write(f"{level or 'a'}.glsl", f'#include "{level + 1}.glsl"\n' * 2)
    write("30.glsl", "")
    assert [found.code for found in hm.validate("s.matershader").diagnostics] == ["limit-exceeded"]


def test_every_truncation_of_a_shader_is_an_error_or_sound():
    text = RIM + HALVING["whole stages"]
    outcomes = {
        hm.validate(write("s.matershader", text[:length]), fast=True).ok for length in range(len(text))
    }
    assert outcomes == {True, False}


@pytest.mark.parametrize(
    "command",
    [
        ["compile", "lib/s.matershader", "--target", "spirv", "-o", "out"],
        ["validate", "lib"],
        ["render", "lib", "-o", "out"],
    ],
    ids=lambda command: command[0],
)
@pytest.mark.parametrize("mistake", ["    return nonsense;", "    return 1.0 +;", '#include "absent.glsl"'])
def test_an_error_in_a_nested_include_is_reported_at_its_line(command, mistake):
    write("lib/s.matershader", 'Common {\n#include "inc/outer.glsl"\n}\nSurface { surface.ao = inner(); }')
    write("lib/inc/outer.glsl", '/* one\ntwo */\n#include "inner.glsl"\n')
    write("lib/inc/inner.glsl", f"// one\n\nfloat inner() {{\n{mistake}\n}}\n")
    write("lib/m.material.json", {"shader": "s.matershader"})
    result = cli(*command)
    assert result.returncode == 1
    assert "lib/inc/inner.glsl:4:" in result.stdout.splitlines()[0] and f"    4 | {mistake}" in result.stdout


def test_only_the_variants_in_use_must_compile():
    write("s.matershader", "Keywords { BROKEN } Surface {\n#ifdef BROKEN\nnonsense;\n#endif\n}")
    write("a.material.json", {"shader": "s.matershader"})
    assert hm.validate(".").ok and not hm.validate("s.matershader").ok
    write("b.material.json", {"shader": "s.matershader", "keywords": ["BROKEN"]})
    assert [(found.code, found.line) for found in hm.validate(".").diagnostics] == [("shader-compile", 3)]


def test_an_edited_include_shows_in_the_next_load():
    write("s.matershader", 'FragmentShader { #include "body.glsl" }')
    for value in (1, 20):
        write("body.glsl", f"outputColor.r = {value}.0;")
        assert linear(hm.Material("s.matershader"))[0] == value


def test_reflection_and_the_schema_need_no_gl():
    write(
        "rim.matershader",
        RIM.replace("    _Rim ", '[Group("Glow"), Label("Rim"), Help("How bright.")] _Rim '),
    )
    shader = hm.Shader("rim.matershader")
    assert shader.parameters["_Rim"] == hm.Parameter(
        name="_Rim",
        type="Float",
        default=1.5,
        range=(0, 4),
        offset=16,
        size=4,
        takes_texture=False,
        label="Rim",
        group="Glow",
        help="How bright.",
    )
    assert shader.keywords == ("USE_PULSE",) and shader.parameters["_Gain"].group == "Glow"
    facts = shader.reflection()
    assert [(each["set"], each["binding"]) for each in facts["textures"] if each["parameter"]] == [(1, 1)]
    assert [each["name"] for each in facts["vertex_inputs"]][:2] == ["a_position", "a_normal"]

    validator = jsonschema.Draft202012Validator(
        json.loads(cli("schema", "rim.matershader", **without_gl()).stdout)
    )
    for value, is_sound in [(4, True), (4.5, False)]:
        path = write("m.material.json", document("rim.matershader", _Rim=value))
        assert validator.is_valid(json.loads(path.read_text())) == is_sound
        assert (cli("validate", path, **without_gl()).returncode == 0) == is_sound


def test_an_option_that_the_glsl_passes_by_is_a_warning():
    with pytest.warns(UserWarning, match=r"get_BaseMap\(\)"):
        material(RIM, _BaseMap=hm.Texture(texel(0), transform={"scale": (2, 2)}))


def test_two_files_with_one_text_are_both_included_once():
    for name, value in (("a", 0.25), ("b", 0.5)):
        write(f"{name}/lib.glsl", '#pragma once\n#include "own.glsl"\n')
        write(f"{name}/own.glsl", f"const float {name} = {value};")
    text = 'Common {\n#include "a/lib.glsl"\n#include "b/lib.glsl"\n}\nSurface { surface.roughness = a + b; }'
    material = hm.Material(write("s.matershader", text))
    assert middle(material, view="roughness", hdr=True)[0] == pytest.approx(0.75)


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("VertexShader { out vec4 big[60]; void main() { } } FragmentShader { }", "no room"),
        ("Common { layout(std430) buffer Data { float values[]; }; } Surface { }", "this buffer"),
        (
            "GeometryShader { layout(triangle_strip, max_vertices = 200) out; void main() { } } Surface { }",
            "so many",
        ),
        ("Properties { [Switch(HM_CASTER)] a (Float) } Surface { }", "reserved"),
    ],
)
def test_what_some_device_could_not_run_is_refused_on_all(text, said):
    with pytest.raises(hm.InputError, match=said):
        hm.Shader(write("s.matershader", text))


@pytest.mark.parametrize(
    ("statement", "hint"),
    [
        ("surface.ao = _Rough;", "get_Rough()"),
        ("surface.ao = _Gian;", '"_Gain"'),
        ("surface.ao = tex2D(_Main, v_uv).r;", "texture"),
        ("surface.rougness = 1.0;", '"roughness"'),
        ("float f() { return 1.0; }", "Common"),
        ("float a = 1.0\nfloat b;", "semicolon"),
    ],
)
def test_a_usual_mistake_gets_advice(statement, hint):
    text = (
        f"Properties {{ [Map] _Rough (Float) _Gain (Float) _Main (Texture2D) }}\nSurface {{\n{statement}\n}}"
    )
    assert hint in hm.validate(write("s.matershader", text)).errors[0].hint
