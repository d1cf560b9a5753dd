"""Compares Vulkan with OpenGL, or Direct3D 12 with OpenGL if HORSEMAT_BACKEND is d3d12."""

import re
from pathlib import Path

import numpy as np
import pytest

import horsemat as hm
from helpers import (
    DRIVER,
    IS_WINDOWS,
    ROOT,
    cli,
    is_drawable,
    not_on_windows,
    script,
    until,
    without_egl,
    write,
)
from horsemat._base.files import replace_file

OTHER = "d3d12" if DRIVER == "d3d12" else "vulkan"
only_d3d12 = pytest.mark.skipif(OTHER != "d3d12", reason="needs Direct3D 12")


@pytest.fixture(scope="module")
def renderers():
    return hm.Renderer("gl"), hm.Renderer(OTHER)


def assert_alike(renderers, subject, **options):
    first, second = (np.asarray(each.render(subject, **options), int) for each in renderers)
    assert first.any() and np.abs(first - second).mean() < 1


@pytest.mark.parametrize("folder", [hm.presets.path, ROOT / "examples/shaders"], ids=lambda path: path.name)
def test_libraries_look_alike(renderers, folder):
    for material in hm.Library(folder).values():
        if is_drawable(material):
            assert_alike(renderers, material, size=96)


def test_a_graph_looks_alike(renderers):
    assert_alike(renderers, hm.load(ROOT / "examples/graphs/veined_stone.mtlx"), size=96)


@pytest.mark.parametrize("mode", ["mask", "alpha", "additive", "multiply"])
def test_blending_looks_alike(renderers, mode):
    path = write("stripes.matershader", "Surface { surface.opacity = 0.5 + 0.5 * sin(40.0 * v_uv.x); }")
    assert_alike(renderers, hm.Material(path, states={"blend_mode": mode}), size=64, background="#4080c0")


OWN_VARYINGS = """
    VertexShader {
        layout(location = 6) out vec3 unread;
        layout(location = 7) out vec2 read;
        void main() { hm_transform_vertex(); unread = vec3(1.0); read = a_uv; }
    }
    FragmentShader {
        layout(location = 7) in vec2 read;
        void main() { outputColor = vec4(read, fract(gl_FragCoord.y / 16.0), 1.0); }
    }
"""


def test_a_stage_may_leave_out_a_varying(renderers):
    path = write("own.matershader", OWN_VARYINGS.replace("Shader {", "Shader {\n#version 410"))
    assert_alike(renderers, hm.Material(path), size=32)
    # Direct3D matches the stages by the order of their members, though vkd3d does not mind.
    assert hm.compile_shaders(path, "out", target="hlsl").ok
    outputs, inputs = (
        re.findall(
            r": (\w+);",
            next(Path("out").glob(f"*{stage}.hlsl"))
            .read_text()
            .partition(f"SPIRV_Cross_{struct}")[2]
            .partition("};")[0],
        )
        for stage, struct in (("vert", "Output"), ("frag", "Input"))
    )
    assert "TEXCOORD6" in outputs and inputs[: len(outputs)] == outputs


@only_d3d12
def test_an_error_from_the_hlsl_compiler_is_reported_at_the_glsl_line(renderers):
    path = write(
        "a.matershader",
        "Surface {\n    vec3 c = vec3(0.0);\n    c[int(3.0 * v_uv.x)] = 1.0;\n    surface.albedo = c;\n}",
    )
    with pytest.raises(hm.InputError) as raised:
        renderers[1].render(hm.Material(path), size=4)
    assert [(Path(each.file).name, each.line) for each in raised.value.diagnostics] == [("a.matershader", 3)]


@pytest.mark.skipif(IS_WINDOWS, reason="it has Direct3D")
def test_direct3d_is_refused_elsewhere():
    with pytest.raises(hm.DeviceError, match="only Windows"):
        hm.Renderer("d3d12")


def test_shadows_look_alike(renderers):
    lights = [
        hm.DirectionalLight((1, -2, -1), cast_shadows=True),
        hm.SpotLight((0, 4, 1), (0, -1, 0), intensity=30, cast_shadows=True),
    ]
    assert_alike(
        renderers, hm.presets["brick"], shape="shaderball", lights=lights, ground=True, background="white"
    )


LAST_STAGES = {
    "vertex": "",
    "tessellation": "TessControlShader { set_tessellation(2.0); } TessEvalShader { v_position *= 0.9; }",
    "geometry": "GeometryShader { for (int i = 0; i < 3; i++) { copy_vertex(i); emit_vertex(); } }",
}


@pytest.mark.parametrize("stages", LAST_STAGES.values(), ids=LAST_STAGES)
def test_depth_matches_opengl_without_depth_clip_control(renderers, monkeypatch, stages):
    monkeypatch.setenv("HORSEMAT_REMAP_DEPTH", "1")
    stripes = "FragmentShader { outputColor = vec4(vec3(fract(8.0 * gl_FragCoord.z)), 1.0); }"
    material = hm.Material(write("depth.matershader", stages + stripes))
    if OTHER == "d3d12" and stages:
        with pytest.raises(hm.InputError, match=r"has no (geometry|tessellation) stage"):
            renderers[1].render(material)
    else:
        assert_alike((renderers[0], hm.Renderer(OTHER)), material, size=64)


def test_ten_thousand_cubes_look_alike(renderers):
    scene, cube, rng = hm.Scene(), hm.Mesh.shape("cube"), np.random.default_rng(0)
    for row in range(100):
        material = hm.Material(albedo=rng.random(3), roughness=rng.random())
        for column in range(100):
            scene.add(cube, material, [[1, 0, 0, 3 * column], [0, 1, 0, 3 * row], [0, 0, 1, 0], [0, 0, 0, 1]])
    assert_alike(renderers, scene)
    assert renderers[1].render(scene).stats.draw_calls <= 5


def test_reloading_leaks_nothing(renderers):
    def shown():
        watcher.poll()
        return renderers[1].render(material, size=3, view="albedo")

    material, counts = hm.Material("Unlit", albedo=write("t.png", np.zeros((4, 4), np.uint8))), set()
    with hm.Watcher(interval=0.002) as watcher:
        shown()
        for level in range(10, 200, 10):
            replace_file(write("new.png", np.full((4, 4), level, np.uint8)), "t.png")
            until(lambda: np.asarray(shown())[1, 1, 0] == level)  # noqa: B023
            renderers[1].trim()  # old versions may otherwise stay, within a budget
            counts.add(shown().stats.device_objects)
    assert len(counts) == 1


@not_on_windows("its drivers cannot be hidden")
def test_vulkan_is_the_fallback_without_opengl_and_its_programs_are_cached():
    code = """
        print(hm.render(hm.Material("Phong"), size=4).stats.draw_calls)
    """
    variables = {**without_egl(), "DISPLAY": "", "HORSEMAT_BACKEND": "", "HORSEMAT_CACHE_DIR": "cache"}
    assert script(code, **variables) == script(code, **variables) == "1\n"
    assert any(
        b"\x03\x02\x23\x07" in path.read_bytes() for path in Path("cache").rglob("*") if path.is_file()
    )


def test_doctor_lists_every_backend():
    listed = cli("doctor").stdout
    assert (
        ("WGL" if IS_WINDOWS else "EGL") in listed
        and ("Direct3D 12" in listed) == IS_WINDOWS
        and "Vulkan" in listed
    )
