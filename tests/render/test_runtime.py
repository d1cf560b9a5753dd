"""Scenes of many objects: batching, culling, uploads, loading and reloading."""

import functools
import re
from pathlib import Path

import numpy as np
import pytest

import horsemat as hm
from helpers import (
    DRIVER,
    FLAT_ON,
    ROOT,
    document,
    middle,
    mottled,
    skip_unless_drawable,
    texel,
    to_srgb,
    until,
    write,
)
from horsemat._base.files import replace_file

LIT = {
    "camera": hm.Camera((0, 0, 4.2)),
    "lights": [hm.DirectionalLight(direction=(0.3, -0.2, -1))],
    "size": 96,
}

drawn_by_driver = functools.partial(hm.render, backend=DRIVER)


def placed(x, y, z=0, scale=0.006):
    matrix = np.diag([*np.broadcast_to(scale, 3), 1.0])
    matrix[:3, 3] = x, y, z
    return matrix


def grid(materials, side=100, meshes=None):
    scene, meshes = hm.Scene(), meshes or [hm.Mesh.shape("cube")]
    for index, cell in enumerate(np.random.default_rng(0).permutation(side * side)):
        x, y = (2 * np.array(divmod(cell, side)) + 1) / side - 1
        scene.add(
            meshes[index // 7 % len(meshes)], materials[index % len(materials)], placed(x, y, 0, 0.6 / side)
        )
    return scene


def colors(count, shader="PBR", **more):
    rng = np.random.default_rng(1)
    return [hm.Material(shader, albedo=rng.random(3), **more) for _ in range(count)]


def same(first, second):
    return np.abs(np.asarray(first, int) - np.asarray(second)).max() <= 1 and np.asarray(first)[..., :3].any()


def test_ten_thousand_cubes_take_a_few_draws_and_then_no_material_bytes():
    materials, renderer = colors(100), hm.Renderer(DRIVER)
    scene = grid(materials)
    first, second = (renderer.render(scene, **LIT) for _ in range(2))
    alone = renderer.render(scene, batching="none", **LIT)
    assert first.stats.draw_calls <= 5 and alone.stats.draw_calls == 10_000 and same(first, alone)
    assert first.stats.material_bytes_uploaded > 0 == second.stats.material_bytes_uploaded
    assert alone.stats.program_binds == 2  # with the pass that writes the picture
    materials[57]["roughness"] = 0.5  # as it is
    assert renderer.render(scene, **LIT).stats.material_bytes_uploaded == 0
    materials[57]["roughness"] = 0.25
    for batching in ("instances", "none"):
        assert renderer.render(scene, batching=batching, **LIT).stats.material_bytes_uploaded == 16


def test_materials_that_differ_in_textures_of_one_size_batch_with_arrays():
    maps = [{"albedo": mottled(i, 200 - i, 90, seed=i), "roughness": mottled(50 + i)} for i in range(100)]
    scene = grid([hm.Material(**each) for each in maps], 20)
    arrays, sets = (drawn_by_driver(scene, batching=each, **LIT) for each in ("arrays", "instances"))
    assert arrays.stats.draw_calls <= 5 and sets.stats.draw_calls == 100
    assert same(arrays, sets) and same(arrays, drawn_by_driver(scene, batching="none", **LIT))
    assert arrays.stats.texture_binds < 15
    most = 100_000 if DRIVER == "d3d12" else 60_000  # it pads each block to 256 bytes
    assert drawn_by_driver(scene, batching="arrays", **LIT).stats.bytes_uploaded < most


def test_every_kind_of_property_reaches_a_batch():
    text = """Properties { _A (Float) = 1  _B (Vector2) = (0, 0)  _N (Int) = 0  _On (Bool) = false  _M (Matrix)
        _T (Texture2D) = "white" }
        Common { float twice = 2.0 * _A; }
        Surface { surface.emissive = get_T().rgb * vec3(twice * _B.y, float(_N) / -9.0, _On ? _M[3][1] : 0.1); }"""
    shader, picture = (
        write("s.matershader", text),
        hm.Texture(mottled(200, 200, 200), transform={"scale": (2, 3)}),
    )
    given = [
        {"_A": i / 16, "_B": (0, 0.8), "_N": -i, "_On": bool(i % 2), "_M": placed(0, i / 9)} for i in range(9)
    ]
    scene = grid([hm.Material(shader, _T=picture, **each) for each in given], 3)
    batched = drawn_by_driver(scene, **LIT)
    assert batched.stats.draw_calls == 1 and same(batched, drawn_by_driver(scene, batching="none", **LIT))


@pytest.mark.parametrize("name", [path.name for path in (ROOT / "examples/shaders").glob("*.json")])
def test_the_example_shaders_look_the_same_when_batched(name):
    material = hm.load(ROOT / "examples/shaders" / name)
    skip_unless_drawable(material)
    scene = grid([material], 2)
    assert same(drawn_by_driver(scene, **LIT), drawn_by_driver(scene, batching="none", **LIT))


def test_blended_mirrored_and_shadowed_objects_batch_correctly():
    scene, cube = (
        grid(colors(3, opacity=0.5, states={"blend_mode": "alpha"}) + colors(2), 5),
        hm.Mesh.shape("cube"),
    )
    for x in (-0.5, 0.5):
        scene.add(cube, hm.presets["brick"], placed(x, 0, -0.6, (x, 1, 0.1)))
    options = LIT | {"lights": [hm.DirectionalLight(direction=(0.4, 0, -1), cast_shadows=True)]}
    assert same(drawn_by_driver(scene, **options), drawn_by_driver(scene, batching="none", **options))


def test_what_is_out_of_view_is_culled_and_still_casts_its_shadow():
    scene, plane, material = hm.Scene(), hm.Mesh.shape("plane"), hm.Material()
    scene.add(plane, material)
    blocker = scene.add(plane, material, placed(3, 0, 3, 0.5))

    def drawn(casts):
        light = hm.DirectionalLight(direction=(-1, 0, -1), cast_shadows=casts)
        return drawn_by_driver(scene, camera=FLAT_ON, lights=[light], size=9, batching="none")

    assert (drawn(False).stats.culled, drawn(False).stats.draw_calls) == (1, 1)
    assert np.asarray(drawn(True))[4, 4, 0] == 0 < np.asarray(drawn(False))[4, 4, 0]
    scene.move(blocker, placed(0, 0, 1, 0.1))
    assert (drawn(False).stats.culled, len(scene)) == (0, 2)
    scene.clear()
    assert drawn(False).stats.draw_calls == len(scene) == 0


def test_small_meshes_of_one_material_merge_into_one_draw():
    meshes = [hm.Mesh.shape(name) for name in ("cube", "plane")] + [
        hm.Mesh([(0, 0, 0), (1, 0, 0), (0, 1, 0)])
    ]
    scene = grid([brick := hm.presets["brick"]], 5, meshes)
    scene.add(meshes[0], brick, placed(0.2, 0.2, 0.5, (-0.2, 0.1, 0.1)))
    apart, merged = (drawn_by_driver(each, **LIT) for each in (scene, scene.merged()))
    assert (apart.stats.draw_calls, merged.stats.draw_calls) == (4, 1)
    # A driver draws one object through the G-buffer, with other edges than it gives several.
    apart, merged = (hm.render(each, backend="cpu", **LIT) for each in (scene, scene.merged()))
    assert np.abs(np.asarray(apart, int) - np.asarray(merged)).mean() < 0.02


def test_textures_load_lazily_eagerly_or_behind_a_placeholder():
    def scene(name):
        return grid([hm.Material("Unlit", albedo=write(name, texel(255, 0, 0)))], 1)

    renderer, options = hm.Renderer(), {"size": 3, "tone_map": "none"}
    assert renderer.render(scene("lazy.png"), **options).stats.textures_loaded == 1
    renderer.warm_up(eager := scene("eager.png"), loading="eager")
    assert renderer.render(eager, **options).stats.textures_loaded == 0
    # Making the placeholder releases the lock, and the loader could finish meanwhile. So this frame makes it.
    renderer.render(scene("early.png"), loading="background", **options)
    late = scene("late.png")
    first = renderer.render(late, loading="background", **options)
    half = round(255 * float(to_srgb(0.5)))
    assert first.stats.textures_pending == 1 and np.asarray(first)[1, 1].tolist() == [half, half, half, 255]
    until(lambda: np.asarray(renderer.render(late, loading="background", **options))[1, 1, 0] == 255)
    renderer.trim()
    assert renderer.render(hm.Material(), size=1).stats.textures == 0


def test_a_scenes_textures_stay_while_their_materials_live():
    renderer, texels = hm.Renderer(), np.zeros((1024, 1024, 4), np.uint8)
    scenes = [grid([hm.Material("Unlit", albedo=texels + i)], 1) for i in range(6)]
    assert [renderer.render(each, size=1).stats.textures_loaded for each in scenes * 2] == [1] * 6 + [0] * 6
    scenes.clear()
    assert renderer.render(hm.Material(), size=1).stats.textures <= 3


def by_rename(name, contents):
    replace_file(write(f"draft{Path(name).suffix}", contents), name)


def test_each_kind_of_file_is_edited_broken_and_fixed_while_drawing():
    def shader(properties, factor):
        return f"""Properties {{ {properties} own (Float) = 1 [Map] tint (Color) = (1, 1, 1) }}
            Common {{\n#include "gain.glsl"\n}}
            FragmentShader {{ outputColor = get_tint() * own * GAIN * {factor}; }}"""

    def red():
        return round(float(middle(instance, hdr=True)[0]), 2)

    (
        write("gain.glsl", "const float GAIN = 1.0;"),
        write("s.matershader", shader("", 1)),
        write("t.png", texel(255)),
    )
    write("base.material.json", {"shader": "s.matershader"})
    material = hm.load(write("m.material.json", {"parent": "base.material.json"}))
    instance, tinted = material.instance(own=0.5), {"tint": {"type": "color", "value": [0.5, 0, 0]}}
    edits = [
        ("gain.glsl", '#include "new.glsl"', "missing-include"),
        ("new.glsl", "const float GAIN = 2.0;", 1),
        ("new.glsl", "const float GAIN = nothing;", "shader-compile"),
        ("new.glsl", "const float GAIN = 4.0;", 2),
        ("s.matershader", shader("", 1)[:30], "shader-syntax"),
        ("s.matershader", shader("first (Matrix)", 3), 6),
        ("base.material.json", "", "invalid-json"),
        ("base.material.json", {"shader": "s.matershader", "parameters": tinted}, 3),
        ("m.material.json", document("s.matershader", tint="gone.png"), "missing-texture"),
        ("m.material.json", document("s.matershader", tint="t.png") | {"metadata": "edited"}, 6),
        ("t.png", Path("t.png").read_bytes()[:40], "unreadable-image"),
        ("t.png", texel(0), 0),
    ]
    with hm.Watcher(interval=0.005) as watcher:
        for name, contents, expected in edits:
            before = red()
            by_rename(name, contents)
            if isinstance(expected, str):
                assert (
                    until(lambda: (red(), watcher.poll().errors)[1])[0].code == expected and red() == before
                )
            else:
                until(lambda: (watcher.poll(), red())[1] == expected)  # noqa: B023
    assert (instance["own"], material.metadata) == (0.5, "edited")


def test_bad_handles_are_errors_from_every_function():
    from horsemat._native import _context, _lib, ffi

    other, report = ffi.new("hm_context **"), ffi.new("hm_report *")
    assert _lib.hm_context_create(ffi.NULL, other) == _lib.hm_report_create(other[0], report) == 0
    foreign = report.id
    assert _lib.hm_report_create(_context, report) == _lib.hm_report_destroy(_context, report[0]) == 0
    device, tried = hm.Renderer()._handle, 0

    def argument(kind, number):
        if kind.kind == "struct":
            return {"id": number}
        if kind.kind != "pointer":
            return 8 if kind.cname == "size_t" else 1
        if kind.item.cname.startswith("struct hm_") and kind.item.cname.endswith(("context", "device")):
            return _context if "context" in kind.item.cname else device.out[0]
        return ffi.new(ffi.getctype(kind.item if kind.item.kind != "void" else ffi.typeof("char"), "[8]"))

    for name in re.findall(r"HM_API hm_status (\w+)", (ROOT / "libhorsemat/include/horsemat.h").read_text()):
        kinds = ffi.typeof(getattr(_lib, name)).args
        takes_null = name in ("hm_shader_schema", "hm_reload_apply")
        for number in (
            [0, report.id, foreign, 2**64 - 1][takes_null:] if any(k.kind == "struct" for k in kinds) else ()
        ):
            arguments = [argument(kind, number) for kind in kinds]
            for each in (
                a for a in arguments if isinstance(a, ffi.CData) and "_desc[" in ffi.typeof(a).cname
            ):
                each[0].struct_size = ffi.sizeof(each[0])
            assert getattr(_lib, name)(*arguments) == _lib.HM_ERROR_INVALID_HANDLE, name
            tried += 1
    assert _lib.hm_context_destroy(other[0]) == 0 and tried > 180


def test_a_broken_edit_is_never_saved_in_place_of_the_last_good_version():
    first, second = (hm.load(write(f"{name}.material.json", document(roughness=0.25))) for name in "ab")
    with hm.Watcher(interval=0.005) as watcher:
        by_rename("a.material.json", document(roughness={"value": 1}))
        until(lambda: watcher.poll().errors)
        by_rename("b.material.json", document(roughness=0.75))
        until(lambda: (watcher.poll(), second["roughness"])[1] == 0.75)
    first.save("kept.material.json")
    assert hm.load("kept.material.json")["roughness"] == 0.25
