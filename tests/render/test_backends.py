"""Vulkan against OpenGL. `make test-vulkan` also runs the rendering tests on it."""

from pathlib import Path

import numpy as np
import pytest

import horsemat as hm
from helpers import ROOT, cli, script, until, without_egl, write


@pytest.fixture(scope="module")
def renderers():
    return hm.Renderer("gl"), hm.Renderer("vulkan")


def assert_alike(renderers, subject, **options):
    first, second = (np.asarray(each.render(subject, **options), int) for each in renderers)
    assert first.any() and np.abs(first - second).mean() < 1


@pytest.mark.parametrize("folder", [hm.presets.path, ROOT / "examples/shaders"], ids=lambda path: path.name)
def test_libraries_look_alike(renderers, folder):
    for material in hm.Library(folder).values():
        assert_alike(renderers, material, size=96)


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
def test_depth_is_opengls_without_depth_clip_control(renderers, monkeypatch, stages):
    monkeypatch.setenv("HORSEMAT_REMAP_DEPTH", "1")
    stripes = "FragmentShader { outputColor = vec4(vec3(fract(8.0 * gl_FragCoord.z)), 1.0); }"
    material = hm.Material(write("depth.matershader", stages + stripes))
    assert_alike((renderers[0], hm.Renderer("vulkan")), material, size=64)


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
            write("new.png", np.full((4, 4), level, np.uint8)).rename("t.png")
            until(lambda: np.asarray(shown())[1, 1, 0] == level)  # noqa: B023
            renderers[1].trim()  # old versions may otherwise stay, within a budget
            counts.add(shown().stats.device_objects)
    assert len(counts) == 1


def test_it_stands_in_where_there_is_no_opengl_and_its_programs_are_cached():
    code = """
        print(hm.render(hm.Material("Phong"), size=4).stats.draw_calls)
    """
    variables = {**without_egl(), "DISPLAY": "", "HORSEMAT_BACKEND": "", "HORSEMAT_CACHE_DIR": "cache"}
    assert script(code, **variables) == script(code, **variables) == "1\n"
    assert any(
        b"\x03\x02\x23\x07" in path.read_bytes() for path in Path("cache").rglob("*") if path.is_file()
    )


def test_doctor_lists_both():
    listed = cli("doctor").stdout
    assert "EGL" in listed and "Vulkan" in listed
