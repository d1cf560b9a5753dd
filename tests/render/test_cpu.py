"""Compares the CPU backend with the GLSL, and G-buffers with the driver's rasteriser and with geometry."""

from pathlib import Path

import numpy as np
import pytest

import horsemat as hm
from helpers import DRIVER, FLAT_ON, bumps, not_on_windows, pixels, script, unit, write

SHAPES = ["sphere", "plane", "cube", "cylinder", "torus", "shaderball"]
SEEDS = range(60)

# This state changes no pixel, but forces the driver's own rasteriser to be used.
FORWARD = {"depth_func": "less"}


def premultiplied(image):
    image = np.asarray(image, float)
    return np.dstack([image[..., :3] * image[..., 3:] / 255, image[..., 3]])


def psnr(first, second):
    return 10 * np.log10(255**2 / max(np.mean((premultiplied(first) - premultiplied(second)) ** 2), 1e-9))


def pick(rng, *choices):
    return choices[rng.integers(len(choices))]


def waves(rng, height, width, channels):
    """Return a smooth random image with values from 0 to 1."""
    y, x = np.indices((height, width))[..., None] / np.reshape((height, width), (2, 1, 1, 1)) * 2 * np.pi
    terms = rng.integers(-4, 5, (3, 3, channels))
    return 0.5 + sum(np.sin(a * x + b * y + phase) for a, b, phase in terms) / 6


def placement(rng):
    return {
        "wrap": tuple(pick(rng, "repeat", "clamp", "mirror") for _ in "uv"),
        "transform": {
            "scale": [pick(rng, 1, 1, -1, 0.3, 2.5) for _ in "uv"],
            "rotation": pick(rng, 0, 0, 0.7),
            "offset": rng.uniform(-1, 1, 2).tolist(),
        },
        "filter": pick(rng, "linear", "linear", "linear", "nearest"),
        "uv_set": pick(rng, 0, 0, 1),
    }


def random_map(rng, is_color, **options):
    texels = waves(rng, *pick(rng, (64, 64), (64, 64), (37, 90), (128, 16)), pick(rng, 1, 3, 4))
    kind = pick(rng, np.uint8, np.uint8, np.uint16, np.float32)
    texels = (texels * (1 if kind is np.float32 else np.iinfo(kind).max)).astype(kind)
    if not is_color or rng.random() < 0.2:
        options["channel"] = pick(rng, *"rgba")
    return hm.Texture(texels, invert=bool(rng.random() < 0.3), factor=rng.uniform(0.6, 1), **options)


def random_material(rng, may_blend=False, **more):
    shared = placement(rng)

    def either(constant):
        where = pick(rng, shared, shared, placement(rng))
        return random_map(rng, np.ndim(constant) > 0, **where) if rng.random() < 0.5 else constant

    states = {
        "cull_mode": pick(rng, "back", "back", "none", "front"),
        "receive_shadows": bool(rng.random() < 0.8),
    }
    states["blend_mode"] = "alpha" if may_blend and states["cull_mode"] != "none" else "opaque"
    if rng.random() < 0.15:
        return hm.Material("Unlit", albedo=either(rng.random(3)), states=states | more)
    normals = bumps(seed=int(rng.integers(99))).astype(np.uint16) * 257
    return hm.Material(
        albedo=either(rng.random(4)),
        metallic=either(pick(rng, 0, 1, 0.5)),
        roughness=either(pick(rng, 0, 0.1, 0.4, 1)),
        normal=pick(
            rng,
            (0, 0, 1),
            (0.2, 0.1, 1),
            *[hm.Texture(normals, convention=each, **shared) for each in ("opengl", "directx")],
        ),
        ao=either(pick(rng, 1, 0.6)),
        ior=pick(rng, 1.5, 1, 2.4),
        specular=either(pick(rng, 1, 0.3)),
        specular_color=either(rng.random(3)),
        emissive=either(rng.random(3)),
        opacity=either(0.7),
        height=pick(rng, 1, 1, either(0.5)),
        height_scale=0.1,
        emissive_strength=pick(rng, 0, 0, 0.5),
        states=states | more,
    )


def random_options(rng, seed):
    sky = (waves(rng, 32, 64, 3) ** 4 * 4).astype(np.float32)
    lights = [
        hm.DirectionalLight((1, -2, -1), cast_shadows=True),
        hm.PointLight((2, 1, 3), intensity=8, range=9),
        hm.SpotLight((0, 4, 1), (0, -1, 0), intensity=20, cast_shadows=True),
    ]
    return {
        "shape": SHAPES[seed % len(SHAPES)],
        "size": pick(rng, 96, (101, 67)),
        "environment_rotation": pick(rng, 0, 130),
        "environment_intensity": pick(rng, 1, 0.6),
        "background": pick(rng, None, None, "checker", (0.2, 0.3, 0.4)),
        "tone_map": pick(rng, "neutral", "neutral", "aces", "agx", "reinhard", "none"),
        "exposure": pick(rng, 0, -1),
        "turn": pick(rng, 0, 40),
        **pick(rng, {}, {}, {"environment": sky}, {"environment": (0.5, 0.4, 0.3)}, {"lights": lights}),
    }


def drawn(seed, backend, **states):
    rng = np.random.default_rng(seed)
    may_blend = seed % len(SHAPES) < 4 and rng.random() < 0.3  # those shapes are convex
    return hm.render(random_material(rng, may_blend, **states), backend=backend, **random_options(rng, seed))


@pytest.mark.parametrize("seed", SEEDS)
def test_the_cpu_draws_what_the_glsl_does(seed):
    on_cpu, by_glsl = drawn(seed, "cpu"), drawn(seed, DRIVER)
    assert on_cpu.stats.draw_calls == 0 < by_glsl.stats.programs
    # A hardware GPU does not draw through a G-buffer, so its edges differ.
    assert psnr(on_cpu, by_glsl) > (45 if hm.Renderer(DRIVER).device.software else 30)


@pytest.mark.parametrize("seed", SEEDS[:12])
def test_a_g_buffer_shows_what_the_drivers_rasteriser_does(seed):
    deferred, forward = drawn(seed, DRIVER), drawn(seed, DRIVER, **FORWARD)
    assert np.abs(premultiplied(deferred) - premultiplied(forward)).mean() < 1


@pytest.mark.unsanitized
def test_every_instruction_set_gives_the_same_bytes():
    code = f"""
        import sys
        sys.path[:0] = {[str(each) for each in Path(__file__).parents[:2]]!r}
        import test_cpu
        for seed in test_cpu.SEEDS[:12]:
            test_cpu.drawn(seed, "cpu").save(f"{{seed}}.png")
        print(hm.Renderer("cpu").device.name)
    """
    assert "4 lanes" in script(code, HORSEMAT_PORTABLE="1")
    for seed in SEEDS[:12]:
        assert np.array_equal(hm.Image.open(f"{seed}.png"), drawn(seed, "cpu"))


@pytest.mark.parametrize("name", ["gold", "brick", "rusted_iron", "plastic_red"])
@pytest.mark.parametrize("shape", ["sphere", "cube", "shaderball"])
def test_a_g_buffer_anti_aliases_at_least_as_well_as_multisampling(name, shape):
    def picture(material, size):
        image = np.asarray(hm.render(material, shape=shape, size=size, background=(0, 0, 0))) / 255
        return np.where(image <= 0.04045, image / 12.92, ((image + 0.055) / 1.055) ** 2.4)[..., :3]

    material = hm.presets[name].copy()
    reference = picture(material, 384).reshape(96, 4, 96, 4, 3).mean((1, 3))
    ours = picture(material, 96)
    material.states.update(FORWARD)
    errors = [np.mean((np.sqrt(each) - np.sqrt(reference)) ** 2) for each in (ours, picture(material, 96))]
    assert errors[0] <= errors[1]


@pytest.mark.parametrize("size", [(64, 64), (33, 17), (700, 301), (1, 1)])
def test_coverage_is_the_area_and_a_mesh_has_no_cracks(size):
    rng, side = np.random.default_rng(0), 24
    points = np.dstack([*np.meshgrid(*[np.linspace(-3, 3, side)] * 2), np.zeros((side, side))])
    points[1:-1, 1:-1, :2] += rng.uniform(-0.06, 0.06, (side - 2, side - 2, 2))
    cells = np.arange(side * side).reshape(side, side)[:-1, :-1].reshape(-1, 1)
    sheet = hm.Mesh(
        points.reshape(-1, 3), (cells + np.array([0, 1, side + 1, 0, side + 1, side])).reshape(-1, 3)
    )
    options = {"camera": FLAT_ON, "size": size, "hdr": True, "backend": "cpu"}
    assert np.allclose(pixels(hm.Material("Unlit"), shape=sheet, **options), 1, atol=1e-6)

    triangle = hm.Mesh([(-0.9, -0.8, 0), (0.7, -0.5, 0), (0.1, 0.9, 0)])
    covered = pixels(hm.Material("Unlit"), shape=triangle, **options)[..., 3].sum()
    area = (1.6 * 1.7 - 0.3 * 1.0) / 2 * (size[1] / 2) ** 2
    assert covered == pytest.approx(area, rel=0.002, abs=0.3)


def test_a_floor_that_passes_behind_the_camera_ends_at_the_horizon():
    floor = hm.Mesh([(-1e4, -1, 1e4), (1e4, -1, 1e4), (0, -1, -1e4)])
    scene = hm.Scene()
    scene.add(floor, hm.Material("Unlit"))
    images = [
        pixels(scene, camera=hm.Camera((0, 0, 0), target=(0, 0, -1)), size=32, backend=each)[..., 3]
        for each in ("cpu", DRIVER)
    ]
    assert not images[0][:16].any() and images[0][17:].all() and np.array_equal(*images)


def test_a_scene_of_many_materials_shows_each_at_its_own_depth():
    rng, scene, cube = np.random.default_rng(3), hm.Scene(), hm.Mesh.shape("cube")
    materials = [random_material(rng) for _ in range(5)]
    for index in range(40):
        transform = np.eye(4)
        transform[:3] = np.c_[rng.normal(size=(3, 3)) * 0.2, unit(rng.normal(size=3))]
        scene.add(cube, materials[index % len(materials)], transform)
    options = {
        "size": 300,
        "lights": [hm.DirectionalLight((1, -2, -1), cast_shadows=True)],
        "environment": (0.4, 0.4, 0.4),
    }
    on_cpu, by_driver = (hm.render(scene, backend=each, **options) for each in ("cpu", DRIVER))
    assert np.abs(premultiplied(on_cpu) - premultiplied(by_driver)).mean() < 0.5


@pytest.mark.parametrize("size", [1, 8, 9, 17, 100, 450])
def test_bands_rasterised_on_two_threads_equal_the_cached_ones(size):
    """A second object, behind the camera, keeps a scene out of the cache."""
    scene, torus, material = hm.Scene(), hm.Mesh.shape("torus"), hm.Material(roughness=0.3)
    options = {
        "size": size,
        "camera": hm.Camera((0, 2, 3)),
        "lights": [hm.DirectionalLight()],
        "backend": "cpu",
    }
    scene.add(torus, material)
    cached = np.asarray(hm.render(scene, **options))
    behind = np.eye(4)
    behind[:3, 3] = 0, 4, 6
    scene.add(torus, material, behind)
    assert cached[..., 3].any()
    assert np.array_equal(hm.render(scene, **options), cached)


def test_a_cached_g_buffer_is_used_only_for_its_own_view():
    material, renderer = hm.Material(), hm.Renderer("cpu")
    light = hm.DirectionalLight((1, -1, -1), cast_shadows=True)
    views = [
        (material, {}),
        (material, {"turn": 30}),
        (material, {"lights": [light]}),
        (material, {"lights": [hm.DirectionalLight(), light]}),
        (material, {"environment_rotation": 90}),
        (hm.Material(states={"cull_mode": "front"}), {}),
        (hm.Material(states={"cast_shadows": False}), {}),
    ]
    for subject, options in views * 2:
        kept, fresh = (
            each.render(subject, shape="shaderball", size=48, **options)
            for each in (renderer, hm.Renderer("cpu"))
        )
        assert np.array_equal(kept, fresh)


@pytest.mark.parametrize(
    ("material", "options", "said"),
    [
        ({"clearcoat": 1}, {}, "clearcoat"),
        ({"shader": "Phong"}, {}, "a shader other than"),
        ({"states": {"blend_mode": "mask"}}, {}, "blend mode"),
        ({"states": {"blend_mode": "alpha"}}, {"shape": "torus"}, "several layers"),
        ({"states": FORWARD}, {}, "depth"),
        ({"keywords": ["CLASSIC_BRDF"]}, {}, "CLASSIC_BRDF"),
        ({}, {"ground": True}, "ground"),
        ({}, {"background": "environment"}, "as a background"),
        ({}, {"quality": "high"}, "high quality"),
        ({}, {"bloom": True}, "bloom"),
        ({}, {"view": "normal"}, "view"),
    ],
)
def test_the_cpu_backend_names_unsupported_features_and_a_driver_is_the_fallback(material, options, said):
    with pytest.raises(hm.InputError, match=f"CPU backend cannot draw .*{said}"):
        hm.render(hm.Material(**material), backend="cpu", size=4, **options)
    assert hm.render(hm.Material(**material), size=4, **options).stats.draw_calls


@pytest.mark.unsanitized
@not_on_windows("it opens a driver to learn whether there is a GPU")
def test_the_cpu_backend_opens_no_driver():
    code = """
        hm.render(hm.presets["brick"], size=16, backend="cpu")
        print(open("/proc/self/maps").read())
    """
    assert not any(name in script(code) for name in ["libEGL", "libvulkan", "libLLVM"])


@pytest.mark.parametrize(
    "statement",
    ["surface.albedo = normalize(cross(dFdx(v_position), dFdy(v_position))) * 0.5 + 0.5;",
     "surface.albedo = vec3(gl_FragCoord.xy / 32.0, 0.0);",
     "if (v_uv.x < 0.5) discard;"],
)  # fmt: skip
def test_a_custom_surface_sees_the_fragment_that_it_would_on_hardware(statement):
    shader = write("s.matershader", f"Surface {{ {statement} }}")
    usual, forward = (
        pixels(hm.Material(shader, states=each), shape="cube", view="albedo") for each in ({}, FORWARD)
    )
    assert np.median(np.abs(usual.astype(int) - forward)[forward[..., 3] == 255]) == 0
    assert np.abs(premultiplied(usual) - premultiplied(forward)).mean() < 2
