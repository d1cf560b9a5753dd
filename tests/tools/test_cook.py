"""Cooking a library: what the folder holds, and how it is kept up to date."""

import importlib.util
import io
import json
import os
import shutil
import struct
import sys
from pathlib import Path

import jsonschema
import numpy as np
import PIL.Image
import pytest
from click.testing import CliRunner

import horsemat as hm
from helpers import ROOT, bumps, codes, mottled, run, to_linear, write
from horsemat._ui.cli import main


def cook(sources="lib", output="out", **options):
    return hm.cook(
        sources,
        output,
        **{"target": "spirv", "compression": "none", "environment": (1, 1, 1), "jobs": 1, **options},
    )


def manifest(folder="out"):
    """Read the manifest, and check it against the published schema and the folder."""
    found = json.loads(Path(folder, "manifest.json").read_text())
    jsonschema.validate(found, json.loads((ROOT / "schema/manifest.schema.json").read_text()))
    named = [found["$schema"], found["frame"]["header"], *found["textures"]]
    named += [each["block"] for each in found["materials"].values() if each["block"]]
    for variant in found["variants"].values():
        named += [variant["header"], variant["reflection"]]
        named += [file for stages in variant["code"].values() for file in stages.values()]
    assert [each for each in named if not Path(folder, each).is_file()] == []
    return found


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


def textures_of(key):
    """Map a material's parameters to their files, and those files' descriptions."""
    found = manifest()
    bindings = found["materials"][key]["textures"]
    return {
        each["parameter"]: (Path("out", each["texture"]), found["textures"][each["texture"]])
        for each in bindings
    }


def ktx2_level(path, level, dtype=np.uint8):
    data = Path(path).read_bytes()
    start, size = struct.unpack_from("<2Q", data, 80 + 24 * level)
    return np.frombuffer(data[start : start + size], dtype).reshape(-1, 4)


@pytest.fixture
def library():
    for name, pixels in {
        "color": mottled(150, 100, 50),
        "orm": mottled(250, 100, 20),
        "bumps": bumps(16),
    }.items():
        write(f"lib/maps/{name}.png", pixels)
    hm.Material(
        albedo=hm.Texture("lib/maps/color.png", wrap=("clamp", "mirror"), anisotropy=4),
        normal="lib/maps/bumps.png",
        roughness=hm.Texture("lib/maps/orm.png", channel="g"),
        metallic=hm.Texture("lib/maps/orm.png", channel="b"),
    ).save("lib/wood/planche é.material.json")
    hm.Material("Unlit", albedo=(0.25, 0.5, 1, 0.5), states={"blend_mode": "alpha"}).save(
        "lib/tint.material.json"
    )


def test_a_material_has_its_block_states_and_bindings(library):
    report = cook()
    assert report.ok and [each.key for each in report.materials] == ["tint", "wood/planche é"]
    tint, wood = manifest()["materials"].values()
    block = Path("out", tint["block"]).read_bytes()
    assert struct.unpack_from("<4f", block, hm.Shader("Unlit").parameters["albedo"].offset) == (
        0.25,
        0.5,
        1,
        0.5,
    )
    material = hm.load("lib/tint.material.json")
    assert block == material.pack() and material.variant()["blend_mode"] == "alpha"
    assert (tint["states"]["depth_write"], tint["states"]["render_queue"]) == (False, 3000)
    albedo, metallic, roughness, _ = wood["textures"]
    assert albedo["sampler"] == {"wrap": ["clamp", "mirror"], "filter": "linear", "anisotropy": 4}
    assert [(each["binding"], each["slot"]) for each in wood["textures"]] == [(1, 4), (2, 5), (3, 6), (4, 7)]
    assert metallic["texture"] == roughness["texture"]
    assert str(Path.cwd()).encode() not in b"".join(contents("out").values())


def test_a_second_run_does_nothing_and_an_edit_redoes_only_its_files(library):
    first = cook()
    stamps = [path.stat().st_mtime_ns for path in first.outputs]
    second = cook()
    assert (second.outputs, second.removed, sorted(second.up_to_date)) == ((), (), sorted(first.outputs))
    assert stamps == [path.stat().st_mtime_ns for path in first.outputs]

    hm.Material("Unlit", albedo=(1, 0, 0), states={"blend_mode": "alpha"}).save("lib/tint.material.json")
    assert cook().outputs == (Path("out/materials/tint.bin"),)
    old, _ = textures_of("wood/planche é")["albedo"]
    old.write_bytes(b"damaged")
    assert cook().outputs == (old,)
    write("lib/maps/color.png", mottled(10, 100, 50))
    report = cook()
    assert report.outputs == (textures_of("wood/planche é")["albedo"][0], Path("out/manifest.json"))
    assert report.removed == (old,)


def test_stale_outputs_go_and_the_users_files_stay(library):
    cook(target=["spirv", "glsl"])
    notes = write("out/materials/notes.txt", "mine")
    Path("lib/wood/planche é.material.json").unlink()
    shutil.rmtree("lib/maps")
    assert cook().removed and not Path("out/textures").exists()
    cook(output="fresh")
    assert contents("out") == contents("fresh") | {Path(notes).relative_to("out"): b"mine"}


def test_the_bytes_are_the_same_for_any_number_of_workers(library):
    pytest.importorskip("etcpak")
    cook(output="one", compression="bc7", jobs=1)
    cook(output="two", compression="bc7", jobs=2)
    assert contents("one") == contents("two")


def test_bad_materials_are_reported_and_the_rest_are_cooked(library):
    write("lib/torn.material.json", '{"shader": ')
    write("lib/bad.matershader", "Surface { surface.albedo = nothing; }")
    write("lib/uncompiled.material.json", {"shader": "bad.matershader", "parameters": {}})
    Path("lib/maps/orm.png").write_bytes(Path("lib/maps/orm.png").read_bytes()[:60])
    for _ in range(2):
        report = cook()
        assert {each.code for each in report.errors} == {"invalid-json", "shader-compile", "unreadable-image"}
        assert all(each.line for each in report.errors)
        assert list(manifest()["materials"]) == ["tint"]
    assert report.outputs == report.removed == ()


def test_a_mistyped_source_leaves_the_folder_alone(library):
    cook()
    before = contents("out")
    assert codes(cook("lob")) == ["missing-source"] and contents("out") == before


def test_a_file_of_the_users_is_overwritten_only_with_force(library):
    write("out/manifest.json", "mine")
    assert codes(cook()) == ["write-failed"] and Path("out/manifest.json").read_text() == "mine"
    assert cook(force=True).ok and manifest()


def test_an_output_inside_its_source_is_not_cooked_again(library):
    assert cook(output="lib/out").ok
    assert cook(output="lib/out").outputs == ()


def test_shaders_of_one_name_are_kept_apart():
    for folder, red in (("a", "0.0"), ("b", "1.0")):
        write(f"lib/{folder}/own.matershader", f"Surface {{ surface.albedo.r = {red}; }}")
        write(f"lib/{folder}/m.material.json", {"shader": "own.matershader", "parameters": {}})
    assert cook().ok
    materials = manifest()["materials"].values()
    assert [(each["variant"], each["block"]) for each in materials] == [
        ("shaders/own", None),
        ("shaders/own-2", None),
    ]


def test_an_imported_material_is_cooked_from_the_images_inside_it(library):
    (glb,) = hm.convert("lib/wood/planche é.material.json", "glb", to="glb", allow="lib").outputs
    report = cook(glb)
    pixels = hm.Image.open(textures_of(report.materials[0].key)["albedo"][0])
    assert np.array_equal(np.asarray(pixels)[..., :3], mottled(150, 100, 50))
    assert cook(glb).outputs == ()


def test_textures_are_compressed_by_role_and_pillow_reads_them():
    pytest.importorskip("etcpak")
    ramp = np.tile(np.linspace(40, 200, 66).astype(np.uint8), (64, 1))
    color = np.dstack([ramp, ramp // 2, ramp // 3])
    material = hm.Material(
        albedo=hm.Texture(color[:, :64]),
        normal=hm.Texture(bumps(16)),
        roughness=hm.Texture(ramp),
        ao=hm.Texture(ramp[:16, :16], filter="nearest"),
        metallic=hm.Texture(ramp[:6, :6]),
        emissive=hm.Texture(np.full((8, 8, 3), 50.0)),
    )
    assert cook({"m": material}, compression="bc7", texture_format="dds").ok
    found = textures_of("m")
    assert {
        name: (each["format"], each["dxgi_format"], each["width"], each["levels"])
        for name, (_, each) in found.items()
    } == {
        "albedo": ("bc7", 99, 64, 7),
        "normal": ("bc5", 83, 16, 5),
        "roughness": ("bc4", 80, 64, 7),
        "ao": ("rgba8", 28, 16, 5),
        "metallic": ("rgba8", 28, 6, 3),
        "emissive": ("rgba16f", 10, 8, 4),
    }
    decoded = np.asarray(PIL.Image.open(io.BytesIO(found["albedo"][0].read_bytes())), int)
    assert np.abs(decoded[..., :3] - color[:, :64]).max() <= 2
    assert (
        np.frombuffer(found["emissive"][0].read_bytes()[148:], "<f2").reshape(-1, 4).tolist()
        == [[50, 50, 50, 1]] * 85
    )


def test_without_the_compress_extra_it_says_what_to_do(library, monkeypatch):
    monkeypatch.setitem(sys.modules, "etcpak", None)
    report = cook(compression="bc7")
    assert set(codes(report)) == {"missing-extra"} and list(manifest()["materials"]) == ["tint"]
    assert "horsemat[compress]" in str(report) and "--compression none" in str(report)


def test_mips_average_light_and_keep_a_cut_outs_coverage():
    stripes = np.tile(np.array([0, 255], np.uint8), (8, 4))
    leaves = np.zeros((64, 64, 4), np.uint8)
    leaves[..., 0] = 255  # hidden red
    leaves[np.random.default_rng(0).random((64, 64)) < 0.25] = 0, 255, 0, 255
    cut = hm.Material(albedo=hm.Texture(leaves), states={"blend_mode": "mask"})
    assert cook({"plain": hm.Material(albedo=hm.Texture(stripes)), "cut": cut}).ok
    assert to_linear(ktx2_level(textures_of("plain")["albedo"][0], 3)[0, 0] / 255) == pytest.approx(
        0.5, abs=0.005
    )
    level = ktx2_level(textures_of("cut")["albedo"][0], 2)
    assert (level[:, 3] >= 128).mean() == pytest.approx((leaves[..., 3] > 0).mean(), abs=0.01)
    assert level[:, 0].max() == 0


def test_cubes_arrays_and_samplers_with_no_texture():
    write(
        "own.matershader",
        "Properties {\n sky (TextureCube) = black\n pages (Texture2DArray) = white\n spare (Texture2D) = grey\n}\n"
        "Surface { surface.albedo = texture(sky, normal).rgb * get_pages().rgb * get_spare().rgb; }",
    )
    panorama = np.repeat([[[4.0] * 3] * 32, [[0.5] * 3] * 32], 8, axis=0)  # a bright upper half
    pages = [hm.Image(np.full((2, 2), value, np.uint8)) for value in (10, 20, 30)]
    material = hm.Material("own.matershader", sky=hm.Texture(panorama), pages=hm.Texture(pages, srgb=False))
    assert cook({"m": material}).ok
    (sky, cube), (array, listed), (spare, _) = textures_of("m").values()
    assert (cube["kind"], cube["layers"], listed["kind"], listed["layers"]) == ("cube", 6, "array", 3)
    assert struct.unpack_from("<2I", sky.read_bytes(), 32) == (0, 6)  # layerCount and faceCount
    assert ktx2_level(sky, 4, "<f2")[:, 0].tolist() == [2.25, 2.25, 4, 0.5, 2.25, 2.25]
    assert ktx2_level(array, 1)[:, 0].tolist() == [10, 20, 30]
    assert ktx2_level(spare, 0).tolist() == [[128, 128, 128, 255]]
    assert cook({"m": material}, texture_format="dds").ok
    array, listed = textures_of("m")["pages"]
    assert listed["layers"] == 3 and list(array.read_bytes()[148::4]) == [10] * 5 + [20] * 5 + [30] * 5


def test_the_table_has_a_mirrors_fresnel_terms_and_sheen():
    table = np.asarray(hm.brdf_table())
    schlick = (1 - np.linspace(0, 1, 32)[1:] ** 2) ** 5
    assert table[0, 1:, :2] == pytest.approx(np.stack([1 - schlick, schlick], 1), abs=1e-3)
    assert table[16:, :, 2].min() > 0 and table[..., 2].max() <= 1


def test_a_sun_too_bright_for_half_floats_scales_the_atlas():
    assert cook({"m": hm.Material("Unlit")}, environment=np.full((4, 8, 3), 200_000.0)).ok
    assert manifest()["lighting"] == {"environment_intensity": 4, "lights": []}
    atlas = ktx2_level("out/lighting/environment.ktx2", 0, "<f2").reshape(513, 899, 4)
    irradiance = atlas[322:387, 643:708, :3].astype(
        float
    )  # tile 9, which an even sky fills with its own colour
    assert np.abs(irradiance / 50_000 - 1).max() < 0.01


def test_the_studios_light_is_the_one_that_render_uses():
    """With the environment turned off, only the key light is left."""
    own = hm.render(hm.Material(), size=16, environment_intensity=0)
    given = hm.render(hm.Material(), size=16, lights=[hm.studio_light()])
    assert np.asarray(own)[..., :3].max() > 50
    assert np.abs(np.asarray(own, int) - np.asarray(given)).max() <= 1


@pytest.mark.parametrize("compiler", [("cc", "-xc", "-std=c11"), ("c++", "-xc++", "-std=c++11")])
def test_the_structs_compile_with_the_manifests_offsets(compiler):
    cook({"m": hm.Material("Unlit")})
    lines = ['#include "horsemat.h"', '#include "out/hm_blocks.h"', '#include "out/shaders/Unlit.h"']
    for name in ("frame_block", "object_block"):
        for member in manifest()["frame"][name]["members"]:
            field = member["name"].removeprefix("hm_")
            lines.append(f'static_assert(offsetof(hm_{name}, {field}) == {member["offset"]}, "");')
    source = write("host.c", "\n".join(lines) + "\n")
    assert run(*compiler, "-fsyntax-only", "-Wall", f"-I{ROOT}/libhorsemat/include", source).stderr == ""


def test_the_command_counts_its_files_and_exits_with_1_for_errors(library):
    arguments = ["cook", "lib", "-o", "out", "--target", "hlsl", "--compression", "none", "-j", "1"]
    result = CliRunner().invoke(main, arguments)
    assert result.exit_code == 0 and " written, 0 up to date" in result.output
    assert manifest()["lighting"]["lights"][0]["direction"] == list(hm.studio_light().direction)
    write("lib/torn.material.json", "{")
    assert CliRunner().invoke(main, arguments).exit_code == 1


@pytest.mark.parametrize(
    "options",
    [
        {"target": "c-header"},
        {"target": []},
        {"compression": "zip"},
        {"texture_format": "png"},
        {"max_size": 0},
    ],
)
def test_wrong_options_are_refused(options):
    with pytest.raises(hm.UsageError):
        cook(hm.Material(), **options)
    assert not os.path.lexists("out")


@pytest.mark.skipif(
    not all(map(importlib.util.find_spec, ["OpenGL", "vulkan", "etcpak"])),
    reason="needs PyOpenGL, vulkan and etcpak",
)
def test_the_example_renderers_draw_what_render_does():
    result = run(sys.executable, ROOT / "tools/compare-cooked.py", "compared", "gold", "tiles")
    assert result.returncode == 0, result.stdout + result.stderr
    assert max(map(float, result.stdout.splitlines()[-1].split()[1:])) <= 2


def test_the_command_takes_a_colour_as_its_environment():
    write("lib/a.material.json", {"shader": "Unlit"})
    arguments = ["cook", "lib", "-o", "out", "--target", "glsl", "--environment", "0.25,0.5,1"]
    assert CliRunner().invoke(main, arguments).exit_code == 0
    assert ktx2_level("out/lighting/environment.ktx2", 0, "<f2")[0, :3].tolist() == [0.25, 0.5, 1]


def test_a_source_folder_cannot_be_the_output():
    write("lib/a.material.json", {"shader": "Unlit"})
    with pytest.raises(hm.UsageError, match="is a source too"):
        cook(output="lib", target="glsl")
    assert list(Path("lib").iterdir()) == [Path("lib/a.material.json")]


def test_nothing_is_removed_while_a_named_source_is_missing():
    write("lib/a.material.json", {"shader": "Unlit"}), write("drive/b.material.json", {"shader": "Unlit"})
    assert cook(["lib", "drive"], target="glsl").ok
    Path("drive").rename("unmounted")
    report = cook(["lib", "drive"], target="glsl")
    assert (codes(report), report.removed) == (["missing-source"], ())
    assert cook("lib", target="glsl").removed == (Path("out/materials/b.bin"),)
