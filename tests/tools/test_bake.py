"""Baking Surface shaders into maps, by `hm.bake` and by `convert`."""

import json
import math
import warnings
from pathlib import Path

import numpy as np
import pytest

import horsemat as hm
from helpers import (
    FLAT_ON,
    ROOT,
    cli,
    codes,
    mottled,
    not_on_windows,
    to_linear,
    to_srgb,
    unit,
    without_gl,
    write,
)

EXAMPLES = ROOT / "examples/shaders"

WAVES = """
    vec2 wave = sin(6.2831853 * vec2(3.0, 2.0) * v_uv);
    surface.albedo = vec3(0.5 + 0.4 * wave, 0.2);
    surface.roughness = 0.4 + 0.2 * wave.x * wave.y;
    surface.metallic = smoothstep(-0.2, 0.2, wave.x);
    surface.normal = vec3(0.3 * wave, 1.0);
    surface.emissive = vec3(3.0, 1.0, 0.2) * pow(max(wave.x * wave.y, 0.0), 8.0);
"""
RAMPS = "surface.albedo = vec3(v_uv, 0.3); surface.roughness = 0.1 + 0.8 * v_uv.y;"
LAYERS = """
    vec2 wave = 0.5 + 0.5 * sin(6.2831853 * v_uv);
    surface.roughness = 0.3;
    surface.ior = 1.2 + wave.x;
    surface.clearcoat = wave.y;
    surface.clearcoat_roughness = 0.2;
    surface.clearcoat_normal = vec3(0.2 * wave, 1.0);
    surface.sheen_color = vec3(0.3 * wave, 0.1);
    surface.sheen_roughness = 0.5;
    surface.anisotropy = 0.7;
    surface.anisotropy_rotation = 6.2831853 * v_uv.x - 2.0;
    surface.iridescence = 0.8;
    surface.diffuse_transmission = 0.5 * wave.x;
    surface.diffuse_transmission_color = vec3(wave, 0.5);
    surface.iridescence_thickness = 200.0 + 400.0 * wave.y;
"""
PARALLAX = """
    vec2 wave = sin(6.2831853 * 2.0 * v_uv);
    surface.albedo = vec3(0.5 + 0.4 * wave, 0.2);
    surface.height = 0.5 + 0.5 * wave.x * wave.y;
    surface.height_scale = 0.05;
"""
DETAIL = "surface.detail_albedo = vec3(0.4 + 0.1 * sin(6.2831853 * v_uv.x)); surface.detail_normal = vec3(0.3, 0, 1);"
SOLID = """
    surface.albedo = 0.5 + 0.4 * sin(4.0 * v_position + 2.0 * normal.yzx);
    surface.roughness = 0.45 + 0.2 * sin(5.0 * v_position.y);
"""
# llvmpipe ends a loop after 65,535 rounds, so each round is slow too.
ENDLESS = f"float x = v_uv.x; while (x < 2.0) {{ {'x = sin(x + 1.0); ' * 40} }} surface.roughness = x;"


def material(surface, blocks="", file="own.matershader", **options):
    return hm.Material(write(file, f"{blocks}\nSurface {{\n{surface}\n}}\n"), **options)


def saved(name, surface, blocks=""):
    material(surface, blocks, f"in/{name}.matershader").save(f"in/{name}.material.json")


def bake(subject, size=64, **options):
    """The baked material, and the text of its warnings."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        baked = hm.bake(subject, size, **options)
    return baked, "\n".join(str(each.message) for each in caught)


def psnr(first, second, **options):
    images = [np.asarray(hm.render(each, background="#808080", **options), float) for each in (first, second)]
    return 10 * math.log10(255**2 / max(((images[0] - images[1])[..., :3] ** 2).mean(), 1e-9))


def given(baked):
    usual = hm.Material(baked.shader)
    return {name: value for name, value in baked.items() if value != usual[name]}


def texels(texture):
    return texture.pixels / np.iinfo(texture.pixels.dtype).max


def centres(width, height=None):
    """The u and the v of each texel."""
    return np.meshgrid(*((np.arange(each) + 0.5) / each for each in (width, height or width)))


def quad(uvs, **attributes):
    return hm.Mesh(
        [(-1, 1, 0), (-1, -1, 0), (1, -1, 0), (1, 1, 0)], [0, 1, 2, 0, 2, 3], uvs=uvs, **attributes
    )


def unwrapped_cube():
    """Six islands with gaps between them, of which every second one is mirrored."""
    positions, uvs, indices = [], [], []
    for face in range(6):
        normal = np.roll([1 - 2 * (face // 3), 0, 0], face)
        right = np.roll([0, 1, 0], face)
        for x, y in [(-1, 1), (-1, -1), (1, -1), (1, 1)]:
            positions.append(0.6 * (normal + x * right + y * np.cross(normal, right)))
            uvs.append(((face % 3 + 0.5 + 0.41 * x * (-1) ** face) / 3, (face // 3 + 0.5 - 0.41 * y) / 2))
        indices += [4 * face + each for each in (0, 1, 2, 0, 2, 3)]
    return hm.Mesh(positions, indices, uvs=uvs)


# ---- Values


def test_properties_may_have_the_names_of_glsl_functions():
    names = ["length", "normalize", "abs", "sin", "cos", "equal"]
    properties = " ".join(f"{name} (Float) = 0.125" for name in names)
    baked, _ = bake(
        material(f"surface.roughness = {' + '.join(names)};", f"Properties {{ {properties} }}"), 4
    )
    assert baked["roughness"] == pytest.approx(0.75)


@pytest.mark.parametrize("backend", ["gl", "vulkan"])
def test_texels_follow_the_formula_across_tiles(backend):
    baked, said = bake(material(RAMPS), (700, 530), backend=backend)
    u, v = centres(700, 530)
    assert (said, set(given(baked))) == ("", {"albedo", "roughness"})
    assert np.abs(texels(baked["roughness"])[..., 0] - (0.1 + 0.8 * v)).max() < 1 / 65535
    assert np.abs(texels(baked["albedo"]) - to_srgb(np.dstack([u, v, 0.3 + 0 * u]))).max() < 0.51 / 255


@pytest.mark.parametrize(
    ("surface", "shape"),
    [
        (WAVES, "sphere"),
        (WAVES, "plane"),
        (RAMPS, "plane"),
        (LAYERS, "sphere"),
        (PARALLAX, "sphere"),
        (DETAIL, "cube"),
    ],
    ids=["waves", "flat-waves", "ramps", "layers", "parallax", "detail"],
)
def test_a_baked_uv_pattern_draws_like_its_shader(surface, shape):
    original = material(surface)
    baked, said = bake(original, 256)
    baked.save("baked.material.json")
    assert (baked.shader, said) == ("PBR", "")
    assert psnr(original, hm.load("baked.material.json"), shape=shape) > 40


def test_constants_stay_numbers_and_defaults_are_left_out():
    surface = """
        surface.albedo = vec3(0.1, 0.2, 0.3); surface.roughness = 0.5; surface.ior = 1.33;
        surface.emissive = vec3(1.0, 0.5, 0.0); surface.emissive_strength = 4.0;
        surface.anisotropy = 0.5; surface.anisotropy_rotation = 4.0;
        surface.clearcoat = 0.0; surface.clearcoat_roughness = v_uv.x; surface.opacity = v_uv.y;
    """
    bake(material(surface))[0].save("a.material.json")
    parameters = json.loads(Path("a.material.json").read_text())["parameters"]
    assert {name: entry["value"] for name, entry in parameters.items()} == {
        "albedo": [0.1, 0.2, 0.3],
        "ior": 1.33,
        "emissive": [1, 0.5, 0],
        "emissive_strength": 4,
        "anisotropy": 0.5,
        "anisotropy_rotation": 4,
    }


def test_a_feature_of_one_texel_is_found():
    baked, _ = bake(material("surface.metallic = float(ivec2(v_uv * 1024.0) == ivec2(321, 777));"), 1024)
    assert np.argwhere(baked["metallic"].pixels).tolist() == [[777, 321, 0]]


def test_edges_are_anti_aliased_in_linear_light():
    baked, _ = bake(material("surface.albedo = vec3(step(2.25, 4.0 * v_uv.x));"), 4)
    assert to_linear(texels(baked["albedo"])[0, :, 0]) == pytest.approx([0, 0, 0.75, 1], abs=0.005)


@pytest.mark.parametrize(
    ("surface", "name", "bits"),
    [
        ("surface.roughness = 0.05; surface.normal = vec3(sin(40.0 * v_uv), 2);", "normal", 16),
        ("surface.roughness = 0.9; surface.normal = vec3(sin(40.0 * v_uv), 2);", "normal", 8),
        ("surface.roughness = 0.4 + 0.05 * v_uv.x;", "roughness", 16),
        ("surface.roughness = 0.5 + 0.4 * sin(50.0 * v_uv.x);", "roughness", 8),
        ("surface.metallic = step(0.5, v_uv.x);", "metallic", 8),
        ("surface.albedo = vec3(0.2 + 0.01 * v_uv.x);", "albedo", 16),
        ("surface.albedo = vec3(v_uv, 0);", "albedo", 8),
        ("surface.height = 0.5 + 0.4 * sin(50.0 * v_uv.x);", "height", 16),
    ],
)
def test_a_map_has_the_depth_that_it_needs(surface, name, bits):
    assert 8 * bake(material(surface), 128)[0][name].pixels.itemsize == bits


def test_values_over_one_go_into_factors():
    baked, _ = bake(
        material("surface.ior = 1.0 + 2.0 * v_uv.x; surface.emissive = vec3(50.0 * v_uv.y, 0.01, 0);")
    )
    u, v = centres(64)
    assert texels(baked["ior"])[..., 0] * baked["ior"].factor == pytest.approx(1 + 2 * u, abs=1e-4)
    emitted = to_linear(texels(baked["emissive"])) * baked["emissive_strength"]
    assert emitted == pytest.approx(np.dstack([50 * v, 0.01 + 0 * v, 0 * v]), rel=0.005)


def test_maps_have_no_parallax():
    baked, said = bake(
        material("surface.height = 0.0; surface.height_scale = 0.3; surface.ao = v_uv.x;"), 256
    )
    assert (said, baked["height"]) == ("", 0)
    assert texels(baked["ao"])[..., 0] == pytest.approx(centres(256)[0], abs=0.5 / 255)


@pytest.mark.parametrize(
    ("value", "wrap"),
    [
        ("fract(2.0 * v_uv.x)", None),
        ("v_uv.x", ("clamp", "repeat")),
        ("0.5 + 0.4 * sin(v_uv.x + v_uv.y)", "mirror"),
    ],
)
def test_maps_wrap_as_the_pattern_continues(value, wrap):
    assert bake(material(f"surface.roughness = {value};"))[0]["roughness"].wrap == wrap


def test_name_states_and_metadata_are_kept():
    states = "States { blend_mode = alpha\n cull_mode = none }"
    options = {"name": "veil", "states": {"cast_shadows": False}, "metadata": {"by": "me", "materialx": {}}}
    original = material("surface.opacity = v_uv.x;", states, **options)
    baked, _ = bake(original, 256)
    assert (baked.name, baked.metadata, original.metadata) == ("veil", {"by": "me"}, options["metadata"])
    assert dict(baked.states) == {"blend_mode": "alpha", "cull_mode": "none", "cast_shadows": False}
    assert psnr(original, baked, shape="plane") > 40


def test_an_unlit_shader_becomes_unlit():
    original = material(WAVES, "Light { }\nAmbient { reflected = 0.5 * surface.albedo; }")
    baked, said = bake(original, 256)
    assert (baked.shader, said, list(given(baked))) == ("Unlit", "", ["albedo"])
    assert psnr(original, baked) > 40


def test_discard_becomes_a_mask():
    baked, said = bake(material("if (v_uv.x < 0.5625) discard; surface.albedo = vec3(v_uv.x);"), 8)
    assert (said, baked.states["blend_mode"], baked["alpha_cutoff"]) == ("", "mask", 0.5)
    assert texels(baked["opacity"])[3, :, 0] == pytest.approx([0, 0, 0, 0, 0.5, 1, 1, 1], abs=0.002)
    assert to_linear(texels(baked["albedo"])[3, :5, 0]) == pytest.approx(
        [0.59375] * 5, abs=0.005
    )  # no dark fringe
    assert given(bake(material("discard;"))[0]) == {"opacity": 0}


def test_a_built_in_material_is_flattened():
    cutout = np.dstack([mottled(200, 90, 40), 255 * (centres(16)[0] > 0.5)]).astype(np.uint8)
    original = hm.Material(
        albedo=hm.Texture(cutout, transform={"scale": (2, 2)}), states={"blend_mode": "mask"}
    )
    baked, _ = bake(original, 256)
    assert baked["albedo"].transform is None
    assert psnr(original, baked, shape="plane", camera=FLAT_ON) > 40


# ---- Meshes


@pytest.mark.parametrize("backend", ["gl", "vulkan"])
def test_a_solid_pattern_on_a_mesh_has_no_seams(backend):
    original, mesh = material(SOLID), unwrapped_cube()
    baked, said = bake(original, 256, mesh=mesh, backend=backend)
    assert said == ""
    for side in (1, -1):
        options = {"shape": mesh, "camera": hm.Camera(position=(2.4 * side, 2 * side, 2.8 * side))}
        assert psnr(original, baked, **options) > 40
        drawn = [np.asarray(hm.render(each, view="albedo", **options), int) for each in (original, baked)]
        inside = drawn[0][..., 3] == 255
        assert np.abs(drawn[0] - drawn[1])[inside].max() <= 8


def test_padding_takes_the_nearest_texel():
    island = quad([(0.25, 0.25), (0.25, 0.75), (0.75, 0.75), (0.75, 0.25)])
    baked, _ = bake(material("surface.albedo = vec3(0.5 + 0.5 * v_position.xy, 0);"), 32, mesh=island)
    pixels = baked["albedo"].pixels
    assert np.array_equal(pixels, np.pad(pixels[8:24, 8:24], ((8, 8), (8, 8), (0, 0)), "edge"))


@pytest.mark.parametrize("backend", ["gl", "vulkan"])
def test_derivatives_and_tangents_are_right_on_mirrored_islands(backend):
    surface = """
        vec3 face = normalize(cross(dFdx(v_position), dFdy(v_position)));
        surface.albedo = vec3(0.5 * dot(face, normal), gl_FrontFacing, 0);
        surface.emissive = 0.5 + 0.5 * v_tangent.xyz;
    """
    baked, _ = bake(material(surface), mesh=quad([(1, 0), (1, 1), (0, 1), (0, 0)]), backend=backend)
    assert given(baked) == {"albedo": (0.5, 1, 0), "emissive": (0, 0.5, 0.5)}


def test_uvs_outside_the_square_are_right_with_no_warning():
    original = material(SOLID)
    baked, said = bake(original, 512, mesh="sphere")
    assert not said and psnr(original, baked) > 40


def test_other_faults_of_a_mesh_are_reported():
    original, square = material(SOLID), [(0, 0), (0, 1), (1, 1), (1, 0)]
    assert "overlap in 100%" in bake(original, mesh="cube")[1]
    assert "50% of the mesh's surface has no area" in bake(original, mesh=quad([*square[:3], (0, 0)]))[1]
    assert "vertex colours" in bake(original, mesh=quad(square, colors=[(1, 0, 0)] * 4))[1]
    with pytest.raises(hm.InputError, match="the mesh has no UVs"):
        hm.bake(original, 16, mesh=quad(None))


def test_a_vertex_stage_does_not_move_the_texels():
    stage = 'VertexShader {\n#include "Common/Transform.vert"\nv_uv *= 0.5; }'
    baked, _ = bake(material("surface.ao = v_uv.x;", stage), 256)
    assert texels(baked["ao"])[..., 0] == pytest.approx(0.5 * centres(256)[0], abs=1e-4)


# ---- What maps cannot hold


@pytest.mark.parametrize(
    ("value", "cause"),
    [
        ("dot(normal, viewDir)", "the view"),
        ("0.1 * distance(hm_camera_position, v_position)", "the view"),
        ("fract(gl_FragCoord.x / 64.0)", "the view"),
        ("lightColor.r", "the lights"),
        ("dot(normal, lightDir)", "the lights"),
        ("step(100.0, time)", "the time"),
        ("fract(v_position.z)", "the position or the normal"),
    ],
)
def test_dependence_is_reported(value, cause):
    said = bake(material(f"surface.roughness = {value};"))[1]
    assert said.startswith(f"roughness changes with {cause}")


def test_a_dependence_that_is_switched_off_is_not_reported():
    original = material("surface.roughness = fract(0.25 + speed * time);", "Properties { speed (Float) = 0 }")
    assert bake(original)[1] == ""
    assert bake(original.instance(speed=1), time=0.5)[0]["roughness"] == 0.75


def test_numbers_that_are_not_finite_are_reported():
    baked, said = bake(material("surface.emissive = vec3(1.0 / step(0.25, v_uv.x));"), 4)
    assert "NaN or infinity on 25%" in said
    assert baked["emissive"].pixels[0, :, 0].tolist() == [0, 255, 255, 255]


REPORTED = {
    "dissolve": ["with the position"],
    "energy": ["Displace", "emissive changes with the time"],
    "rim": ["emissive changes with the view"],
    "ripples": ["TessControlShader, TessEvalShader"],
    "shatter": ["GeometryShader"],
    "toon": ["Light, Ambient", "albedo changes with the view"],
    "triplanar": ["albedo changes with the position"],
}


@pytest.mark.parametrize("backend", ["gl", "vulkan"])
@pytest.mark.parametrize("name", sorted(each.stem for each in EXAMPLES.glob("*.matershader")))
def test_every_example_bakes_or_is_reported(name, backend):
    file = EXAMPLES / f"{name}.material.json"
    if name == "raw":
        with pytest.raises(hm.InputError, match="raw cannot be baked: it has a FragmentShader"):
            hm.bake(file, 16, backend=backend)
        return
    baked, said = bake(file, backend=backend)
    assert (baked.shader, baked.name) == ("PBR", name)
    assert [each for each in REPORTED[name] if each not in said] == []


def test_the_triplanar_example_draws_alike_on_its_mesh():
    original, mesh = hm.load(EXAMPLES / "triplanar.material.json"), unwrapped_cube()
    camera = hm.Camera(position=(2.4, 2, 2.8))
    assert psnr(original, bake(original, 1024, mesh=mesh)[0], shape=mesh, camera=camera, size=512) > 40


@pytest.mark.parametrize(
    "options",
    [{"size": 0}, {"size": 9000}, {"size": "big"}, {"samples": 9}, {"mesh": "teapot"}, {"time": math.nan}],
)
def test_wrong_arguments_are_usage_errors(options):
    with pytest.raises(hm.UsageError):
        hm.bake(material(RAMPS), **{"size": 8, **options})


def test_a_shader_that_does_not_compile_is_an_error_at_its_line():
    with pytest.raises(hm.InputError) as caught:
        hm.bake(material("surface.albedo = nothing;"), 8)
    assert caught.value.diagnostics[0].line == 3


# ---- Converting


def test_a_glb_is_baked_by_itself_and_passes_an_independent_reader():
    import trimesh

    saved("waves", WAVES)
    report = hm.convert("in", "out", to="glb")
    assert codes(report) == ["baked"]
    (mesh,) = trimesh.load_scene("out/waves.glb").geometry.values()
    read, (u, v) = mesh.visual.material, centres(1024)
    x, y = np.sin(6 * np.pi * u), np.sin(4 * np.pi * v)
    albedo = np.asarray(read.baseColorTexture.convert("RGB")) / 255
    assert np.abs(albedo - to_srgb(np.dstack([0.5 + 0.4 * x, 0.5 + 0.4 * y, 0.2 + 0 * x]))).max() < 1 / 255
    roughness = np.asarray(read.metallicRoughnessTexture.convert("RGB"))[..., 1] / 255
    assert np.abs(roughness * (read.roughnessFactor or 1) - (0.4 + 0.2 * x * y)).max() < 1 / 255
    normals = np.asarray(read.normalTexture.convert("RGB")) / 255
    assert np.abs(normals - (0.5 + 0.5 * unit(np.dstack([0.3 * x, 0.3 * y, 1 + 0 * x])))).max() < 1 / 255
    assert psnr(hm.load("in/waves.material.json"), hm.load("out/waves.glb")) > 40


@pytest.mark.parametrize("to", ["horsemat", "gltf", "mtl", "materialx", "usd"])
def test_every_format_takes_a_baked_material(to):
    saved("waves", WAVES)
    report = hm.convert("in", "out", to=to, bake=256)
    assert report.ok
    assert "baked" in codes(report)
    assert not list(Path("out").rglob("*.matershader"))
    (document,) = (each for each in report.outputs if each.parent.name == "out" and each.suffix != ".bin")
    assert psnr(hm.load("in/waves.material.json"), hm.load(document), shape="plane", view="albedo") > 40


def test_the_default_size_follows_the_largest_texture():
    textured = material("surface.ao = get_map().r;", 'Properties { map (Texture2D) = "white" }')
    textured["map"] = mottled(128, 128, 128, size=(8, 1100))
    assert "maps of 1100 px for ao" in hm.convert(textured, "a", to="glb").diagnostics[0].message
    assert "maps of 16 px" in hm.convert(textured, "b", to="glb", max_size=16).diagnostics[0].message


def test_the_size_and_the_mesh_are_part_of_the_record():
    def convert(**options):
        return hm.convert("in", "out", **options).outputs

    def write_mesh(z):
        write("m.obj", f"v 0 0 {z}\nv 1 0 0\nv 0 1 0\nvt 0 0\nvt 1 0\nvt 0 1\nf 1/1 2/2 3/3\n")

    saved("solid", SOLID)
    write_mesh(0)
    assert any(each.suffix == ".matershader" for each in convert())
    for options in ({"bake": 16}, {"bake": 32}, {"bake": 32, "bake_mesh": "m.obj"}):
        assert convert(**options)
        assert not convert(**options)
    write_mesh(1)
    assert convert(bake=32, bake_mesh="m.obj")
    assert hm.load("out/solid.material.json")["albedo"].size == (32, 32)
    with pytest.raises(hm.UsageError, match="no such file"):
        convert(bake_mesh="absent.obj")


@pytest.mark.parametrize("to", ["glb", "gltf", "usd"])
def test_a_model_file_holds_the_mesh_that_it_was_baked_on(to):
    if to == "usd":
        pytest.importorskip("pxr")
    saved("solid", SOLID)
    # A bent sheet with no normals, whose two triangles meet at different angles.
    corners = [(-1, 1, 0), (-1, -1, 0.5), (1, -1, 0), (0.4, 0.6, 0.6)]
    sheet = hm.Mesh(corners, [0, 1, 2, 0, 2, 3], uvs=[(0, 0), (0, 1), (1, 1), (1, 0)])
    for mesh in unwrapped_cube(), sheet:
        assert codes(hm.convert("in", "out", to=to, bake=128, bake_mesh=mesh, prune=True)) == ["baked"]
        scene = hm.Scene()
        scene.add(mesh, hm.load("in/solid.material.json"))
        assert psnr(hm.Scene.load(next(Path("out").glob("solid.*"))), scene, size=96) > 40
    assert hm.validate("out", fast=True).ok
    assert len(list(Path("out").rglob("*.bin"))) == (to == "gltf")


def test_a_shape_that_a_model_file_cannot_hold_is_reported():
    saved("solid", SOLID)
    report = hm.convert("in", "out", to="glb", bake=8, bake_mesh="plane")
    assert "built-in shape" in report.warnings[0].message


def test_includes_are_found_as_for_a_render():
    write("include/grey.glsl", "const vec3 GREY = vec3(0.25);")
    write("in/a.matershader", 'Common {\n#include "grey.glsl"\n}\nSurface { surface.albedo = GREY; }')
    write("in/a.material.json", {"shader": "a.matershader"})
    assert hm.convert("in", "out", bake=8, include_paths=["include"]).ok
    assert hm.load("out/a.material.json")["albedo"] == (0.25, 0.25, 0.25)


def test_bad_materials_do_not_stop_a_batch():
    saved("broken", "surface.albedo = nothing;")
    saved("endless", ENDLESS)
    saved("good", "surface.metallic = 1.0;")
    hm.load(EXAMPLES / "raw.material.json").save("in/raw.material.json")
    report = hm.convert("in", "out", to="glb", bake=8, time_limit=4, allow=EXAMPLES)
    assert codes(report) == ["baked", "dropped-feature", "shader-compile", "worker-lost"]
    assert [each.name for each in report.outputs] == ["good.glb", "raw.glb"]


def test_a_large_batch_bakes_from_its_workers():
    saved("m0", RAMPS)
    for index in range(1, 24):
        write(f"in/m{index}.material.json", {"shader": "m0.matershader" if index < 4 else "PBR"})
    report = hm.convert("in", "out", to="glb", bake=8, bake_mesh=unwrapped_cube(), jobs=2)
    assert (codes(report), len(report.outputs)) == (["baked"] * 4, 24)


@not_on_windows("its drivers cannot be hidden")
def test_with_no_driver_only_what_needs_baking_fails():
    saved("own", RAMPS)
    hm.Material().save("in/plain.material.json")
    no_driver = without_gl()
    result = cli("convert", "in", "-o", "out", "--to", "glb", **no_driver)
    assert result.returncode == 1
    assert "own.material.json: error bake-failed" in result.stdout
    assert [each.name for each in Path("out").glob("*.glb")] == ["plain.glb"]
    assert cli("convert", "in", "-o", "copy", **no_driver).returncode == 0
