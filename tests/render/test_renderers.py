"""Devices, threads, processes and lifetimes."""

import gc
import itertools
import shutil
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

import horsemat as hm
from helpers import (
    DRIVER,
    cli,
    document,
    middle,
    not_on_windows,
    pixels,
    run,
    script,
    texel,
    without_egl,
    without_gl,
    write,
)


def test_two_materials_drawn_alternately_keep_their_own_values():
    red = hm.Material("Unlit", albedo=(1, 0, 0))
    green, blue = hm.Material("Unlit", albedo=(0, 1, 0)), red.instance(albedo=(0, 0, 1))
    for _ in range(4):
        assert [middle(each)[:3].tolist() for each in (red, green, blue)] == (255 * np.eye(3)).tolist()


def test_a_block_is_uploaded_only_when_it_changes():
    material = hm.Material(roughness=0.2)
    size, renderer = hm.Shader("PBR").reflection()["block_size"], hm.Renderer(DRIVER)

    def uploaded():
        return renderer.render(material, size=4).stats.material_bytes_uploaded

    assert [uploaded(), uploaded()] == [size, 0]
    material["roughness"] = 0.2
    assert uploaded() == 0
    material["roughness"] = 0.3
    assert 0 < uploaded() <= 16  # the one vec4 that holds it


def test_a_variant_is_compiled_once():
    materials = [
        hm.Material(roughness=0.1),
        hm.Material(ao=0),
        hm.Material(ao=hm.Texture(texel(0))),
        hm.Material(),
    ]
    with hm.Renderer(DRIVER) as renderer:
        assert [renderer.render(each, size=4).stats.programs_compiled for each in materials] == [1, 0, 1, 0]


def test_renderers_are_independent_and_agree():
    first, second = hm.Renderer(), hm.Renderer()
    expected = np.asarray(first.render(hm.presets["brick"], size=48))
    first.close()
    assert np.array_equal(second.render(hm.presets["brick"], size=48), expected)
    with pytest.raises(hm.Error, match="closed"):
        first.render(hm.Material())


def test_any_thread_may_render_even_after_another_has_exited():
    made = []
    thread = threading.Thread(
        target=lambda: made.append(hm.Renderer()) or made[0].render(hm.Material(), size=4)
    )
    thread.start()
    thread.join()
    names = ["brick", "wood", "gold", "tiles"]
    with ThreadPoolExecutor(8) as pool:
        images = list(pool.map(lambda name: made[0].render(hm.presets[name], size=32), sorted(names * 6)))
    for name, image in zip(sorted(names * 6), images, strict=True):
        assert np.array_equal(image, hm.render(hm.presets[name], size=32))
    assert sum(image.stats.textures_loaded for image in images) == 4 + 3 + 4


def test_objects_may_be_collected_in_any_order(request):
    gc.freeze()  # or each collection would go through all that other tests have left
    request.addfinalizer(gc.unfreeze)
    for order in itertools.islice(itertools.permutations(range(5)), 0, None, 11):
        material = hm.Material("Unlit", albedo=hm.Texture(texel(99)))
        objects = [material, material.instance(), hm.Mesh.shape("cube"), hm.Renderer(), hm.Scene()]
        scene = hm.Scene()
        for each in (scene, objects[4]):
            each.add(objects[2], objects[1])
        objects[3].render(scene, size=4)
        del material
        for index in order:
            objects[index] = None
            gc.collect()
        assert middle(scene)[0] == 99


@not_on_windows("it has no fork")
def test_a_forked_child_is_told_to_spawn():
    said = script("""
        import os
        hm.render(hm.Material(clearcoat=1), size=4)
        if os.fork() == 0:
            for attempt in (lambda: hm.render(hm.Material()), hm.Renderer):
                try:
                    attempt()
                except hm.DeviceError as error:
                    print(error, flush=True)
            print(hm.validate(hm.presets, fast=True).ok, flush=True)
            os._exit(0)
        os.wait()
    """)
    assert said.count("spawn workers") == 2 and said.endswith("True\n")


def test_devices_can_be_listed_and_chosen(monkeypatch):
    monkeypatch.delenv("HORSEMAT_BACKEND", raising=False)
    working = [device for device in hm.Renderer.devices() if not device.error]
    assert hm.Renderer().device == (working[-1] if working[0].software else working[0])
    assert (working[-1].backend, working[-1].index) == ("cpu", -1)
    for each in working[-2:]:
        assert hm.Renderer(device=each.index).device == each
        assert hm.Renderer(device=each.name[:6].upper()).device.name == each.name
    monkeypatch.setenv("HORSEMAT_DEVICE", "no such card")
    with pytest.raises(hm.DeviceError, match="no such card"):
        hm.Renderer()


@not_on_windows("its drivers cannot be hidden")
def test_with_no_driver_the_cpu_draws_what_it_can_and_the_rest_says_what_to_install():
    write("coated.material.json", document(clearcoat=1))
    write("plain.material.json", document())
    result = cli("render", ".", "-o", "out", **without_gl())
    assert result.returncode == 1 and [each.name for each in Path("out").glob("*.png")] == ["plain.png"]
    words = ("coated.material.json", "cannot draw clearcoat", "EGL", "GLFW", "apt install libegl1")
    assert all(word in result.stdout for word in words)
    result = cli("render", ".", "-o", "other", "--backend", "gl", **without_gl())
    assert result.returncode == 2 and "apt install libegl1" in result.stderr
    assert cli("validate", ".", **without_gl()).returncode == 0
    assert cli("doctor", **without_gl()).returncode == 2


@pytest.mark.unsanitized
@pytest.mark.skipif(not shutil.which("xvfb-run"), reason="needs Xvfb")
def test_a_hidden_window_is_the_fallback_without_egl():
    code = """
        renderer = hm.Renderer("gl")
        renderer.render(hm.presets["wood"], size=32).save("wood.png")
        print(renderer.device.platform)
    """
    assert "GLFW" in script(code, prefix=["xvfb-run", "-a"], **without_egl())
    difference = np.asarray(hm.Image.open("wood.png"), int) - pixels(hm.presets["wood"], tone_map="neutral")
    assert np.abs(difference).mean() < 1


@pytest.mark.unsanitized
@pytest.mark.parametrize(
    ("count", "picture"),
    [(500, "hm.Renderer().render(material, size=4)"), (100_000, "hm.render(material.instance(), size=4)")],
)
@not_on_windows("it has no getrusage")
@pytest.mark.slow
def test_memory_levels_off(count, picture):
    said = script(
        f"""
        import resource
        material = hm.Material("Unlit", albedo=(0.1, 0.2, 0.3))
        first = {picture}
        for index in range({count}):
            last = {picture}
            if index == {count} // 5:
                early = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
        assert last._repr_png_() == first._repr_png_() and last.stats.device_objects == first.stats.device_objects
        print((resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - early) // 1024)
        """,
        LP_NUM_THREADS="0",
    )
    assert int(said) < 8


@pytest.mark.skipif(not Path("/usr/share/i18n/locales/de_DE").exists(), reason="needs the locales package")
def test_a_decimal_comma_locale_changes_nothing(tmp_path):
    run("localedef", "-i", "de_DE", "-f", "UTF-8", tmp_path / "de_DE.UTF-8", check=True, LD_PRELOAD="")
    write(
        "s.matershader",
        "Properties { a (Float) = 0.25 b (Float) } Surface { surface.roughness = a + b + 0.125; }",
    )
    write("m.material.json", document("s.matershader", b=0.375))
    code = """
        import locale
        locale.setlocale(locale.LC_ALL, "de_DE.UTF-8")
        material = hm.load("m.material.json")
        image = hm.render(material, size=5, view="roughness")
        print(locale.str(0.5), material["a"], material["b"], image.__array__()[2, 2, 0])
    """
    assert script(code, LOCPATH=str(tmp_path)).split() == ["0,5", "0.25", "0.375", "191"]


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ({"size": 0}, "1 to 8192"),
        ({"size": 2.5}, "whole number"),
        ({"shape": "spere"}, "did you mean 'sphere'"),
        ({"tonemap": "aces"}, "did you mean 'tone_map'"),
        ({"background": "checkers"}, "did you mean 'checker'"),
        ({"background": (1, 1)}, "3 numbers"),
        ({"environment": "gone.hdr"}, "gone.hdr"),
        ({"environment": (-1, 0, 0)}, "not negative"),
        ({"exposure": float("nan")}, "exposure"),
        ({"exposure": "high"}, "exposure"),
        ({"lights": [3]}, "list of lights"),
        ({"camera": (0, 0, 4)}, "hm.Camera"),
        ({"backend": "metal"}, "no backend"),
    ],
)
def test_a_wrong_option_is_named(options, said):
    with pytest.raises(hm.Error, match=said):
        hm.render(hm.Material(), **options)


def test_a_wide_or_tall_picture_frames_the_whole_sphere():
    for size in [(96, 48), (48, 96)]:
        alpha = pixels(hm.Material(), size=size)[..., 3]
        assert alpha.shape == size[::-1]
        assert alpha.sum() / 255 == pytest.approx(
            np.pi * (24 * np.tan(np.arcsin(1 / 4.2)) / np.tan(np.pi / 12)) ** 2, rel=0.01
        )


def test_importing_leaves_the_heavy_packages_alone():
    code = "import sys, horsemat; print({'numpy', 'PIL', 'jsonschema', 'click', 'rich'} & set(sys.modules))"
    assert run(sys.executable, "-c", code, check=True).stdout == "set()\n"
