"""Compares self-occlusion, interreflection and glass with closed formulas."""

import runpy

import numpy as np
import pytest

import horsemat as hm
from helpers import DRIVER, pixels, script

QUALITIES = ["fast", "high"]
LAMBERT = {"roughness": 1, "specular": 0}
MIRROR = {"metallic": 1, "roughness": 0}
GLASS = {"albedo": (1, 1, 1), "roughness": 0, "transmission": 1, "thickness": 2}
FURNACE = {"environment": (1, 1, 1), "hdr": True}
FROM_AFAR = hm.Camera(position=(0, 0, 60), target=(0, 0, 0), fov=1)


def bowl_arrays(rows=12, columns=32):
    """Return the points and triangles of the inside of half a unit sphere, open toward +Z."""
    down, around = np.meshgrid(
        np.linspace(0, np.pi / 2, rows + 1), np.linspace(0, 2 * np.pi, columns + 1), indexing="ij"
    )
    points = np.dstack([np.sin(down) * np.cos(around), np.sin(down) * np.sin(around), -np.cos(down)]).reshape(
        -1, 3
    )
    first = (np.arange(rows)[:, None] * (columns + 1) + np.arange(columns)).ravel()
    triangles = first[:, None] + np.array([0, columns + 1, columns + 2, 0, columns + 2, 1])
    return points, triangles.reshape(-1, 3)


def bowl(rows=12, columns=32):
    points, triangles = bowl_arrays(rows, columns)
    return hm.Mesh(points, triangles, normals=-points)


def quad(*corners):
    return hm.Mesh(corners, indices=[(0, 1, 2), (0, 2, 3)])


def groove():
    """Return two long walls at a right angle, open toward +Z."""
    left = [(-1, -9, 1), (0, -9, 0), (0, 9, 0), (-1, 9, 1)]
    right = [(0, -9, 0), (1, -9, 1), (1, 9, 1), (0, 9, 0)]
    return quad(*left), quad(*right)


def mean(subject, **options):
    return pixels(subject, **{"size": 8, "camera": FROM_AFAR, **FURNACE, **options})[..., :3].mean((0, 1))


@pytest.mark.parametrize("quality", QUALITIES)
def test_a_bowl_is_as_bright_as_an_integrating_sphere(quality):
    """Every point inside a sphere sees the missing half as half of its cosine lobe."""
    albedo = np.array([0.9, 0.5, 0.1])
    found = mean(hm.Material(albedo=albedo, **LAMBERT), shape=bowl(), quality=quality)
    assert found == pytest.approx(albedo / 2 / (1 - albedo / 2), rel=0.03)


@pytest.mark.parametrize("backend", ["cpu", DRIVER])
def test_a_bowl_is_shaded_alike_however_it_is_placed_and_batched(backend):
    material, scene, mesh = hm.Material(albedo=(0.5,) * 3, **LAMBERT), hm.Scene(), bowl()
    scene.add(mesh, material, np.diag([-2.0, 2, 2, 1]))
    scene.add(mesh, material, np.array([[1, 0, 0, 9], [0, 1, 0, 0], [0, 0, 1, 0], [0, 0, 0, 1.0]]))
    for each in (scene, scene.merged()):
        assert mean(each, backend=backend) == pytest.approx(1 / 3, rel=0.03)


@pytest.mark.parametrize("quality", QUALITIES)
@pytest.mark.parametrize(
    "surface", [LAMBERT, {"metallic": 1, "roughness": 0.4}, GLASS], ids=["matte", "metal", "glass"]
)
def test_a_white_hollow_shape_vanishes_in_a_furnace(surface, quality):
    material = hm.Material(**{"albedo": (1, 1, 1), **surface})
    image = pixels(material, shape="shaderball", size=16, quality=quality, **FURNACE)
    assert image[image[..., 3] == 1][:, :3] == pytest.approx(1, abs=0.02)


@pytest.mark.parametrize("states", [{"receive_shadows": False}, {"blend_mode": "mask"}])
def test_a_material_that_may_have_holes_or_asks_for_no_shadows_is_not_occluded(states):
    assert mean(hm.Material(albedo=(0.5,) * 3, **LAMBERT, states=states), shape=bowl()) == pytest.approx(
        0.5, rel=1e-3
    )


def grey(**states):
    """Return a grey Lambert material. In a furnace, it shows 1/3 inside a bowl and 1/2 when unoccluded."""
    return hm.Material(albedo=(0.5,) * 3, **LAMBERT, states=states)


def floor(reach, z):
    return [(-reach, -reach, z), (reach, -reach, z), (reach, reach, z), (-reach, reach, z)]


@pytest.mark.parametrize("quality", QUALITIES)
@pytest.mark.parametrize("shares_vertices", [False, True])
def test_a_mesh_with_each_triangle_in_both_windings_is_shaded_like_a_one_sided_mesh(shares_vertices, quality):
    points, triangles = bowl_arrays()
    backs = triangles[:, ::-1] + (0 if shares_vertices else len(points))
    mesh = hm.Mesh(np.r_[points, points], np.r_[backs, triangles], normals=np.r_[-points, points])
    assert mean(grey(), shape=mesh, quality=quality) == pytest.approx(1 / 3, rel=0.03)


@pytest.mark.parametrize("quality", QUALITIES)
def test_a_small_bowl_on_a_vast_floor_keeps_its_shading(quality):
    points, triangles = bowl_arrays(24, 64)
    mesh = hm.Mesh(
        np.r_[floor(3000, -1.1), points],
        np.r_[[(0, 1, 2), (0, 2, 3)], triangles + 4],
        normals=np.r_[[(0, 0, 1)] * 4, -points],
    )
    assert mean(grey(), shape=mesh, quality=quality) == pytest.approx(1 / 3, rel=0.03)


def test_no_sky_leaks_into_the_creases_of_a_closed_room():
    corners = np.array([(1, 1, 1), (1, -1, -1), (-1, 1, -1), (-1, -1, 1)], float)
    room = hm.Mesh(corners[[0, 2, 1, 0, 1, 3, 0, 3, 2, 1, 2, 3]])
    camera = hm.Camera(position=(0, 0, 0), target=(1, 1, 1), fov=60)
    assert pixels(grey(), shape=room, camera=camera, quality="high", **FURNACE)[..., :3].max() < 0.01


def test_rays_shade_the_back_of_a_two_sided_sheet():
    """A bowl hides half of the sky, and a back face reflects the sky as if nothing hid it."""
    points, triangles = bowl_arrays()
    dome = hm.Mesh(points, triangles[:, ::-1], normals=points)
    found = mean(grey(cull_mode="none"), shape=dome, quality="high")
    assert found == pytest.approx(0.5 * (0.5 + 0.5 * 0.5), rel=0.03)


def test_rays_shade_a_stretched_mesh_by_its_shape_in_the_world():
    points, triangles = bowl_arrays()
    scene, stretch = hm.Scene(), np.array([1, 1, 20.0])
    dish = hm.Mesh(points / stretch, triangles, normals=-points * stretch)
    scene.add(dish, hm.Material(albedo=(0.05,) * 3, **LAMBERT), np.diag([*stretch, 1]))
    assert mean(scene, quality="high") == pytest.approx(0.05 / 2 / (1 - 0.05 / 2), rel=0.05)


def test_rays_shade_an_object_that_casts_no_shadow_itself():
    scene = hm.Scene()
    scene.add(quad(*floor(1, -2)), grey(cast_shadows=False))
    scene.add(quad(*floor(100, -1)[::-1]), hm.Material(albedo=(0, 0, 0), **LAMBERT))  # culled, from above
    assert mean(scene, quality="high") == pytest.approx(0, abs=0.01)


def test_merged_meshes_still_reflect_each_other():
    scene, material = hm.Scene(), hm.Material(albedo=(0.5,) * 3, **MIRROR)
    for wall in groove():
        scene.add(wall, material)
    assert mean(scene.merged(), quality="high") == pytest.approx(0.25, rel=0.02)


@pytest.mark.parametrize("quality", QUALITIES)
def test_a_fan_of_slivers_too_slow_to_trace_is_drawn_unshaded(quality):
    count = 30_000
    steps = np.arange(count)
    angles = 2 * np.pi * steps / count
    points = np.r_[np.c_[np.cos(angles), np.sin(angles), np.zeros(count)], [(0, 0, -1)]]
    funnel = hm.Mesh(points, np.c_[np.full(count, count), steps, (steps + 1) % count])
    assert mean(grey(), shape=funnel, quality=quality) == pytest.approx(0.5, rel=0.01)


def test_a_mesh_with_zero_normals_is_not_taken_for_one_with_generated_normals():
    points, triangles = bowl_arrays(11, 31)
    mean(grey(), shape=hm.Mesh(points, triangles, normals=np.zeros_like(points)))
    assert mean(grey(), shape=hm.Mesh(points, triangles)) == pytest.approx(1 / 3, rel=0.05)


def test_an_ao_map_does_not_hide_the_same_sky_twice():
    plain, mapped, darker = (mean(hm.Material(**LAMBERT, ao=ao), shape=bowl()) for ao in (1, 0.6, 0.25))
    assert mapped == pytest.approx(plain, rel=1e-3) and darker == pytest.approx(plain / 2, rel=0.03)


def test_a_mirror_shows_another_object_at_high_quality():
    """Light that enters a right-angled groove meets both walls at 45 degrees."""
    colors = np.array([[0.9, 0.6, 0.3], [0.5, 0.8, 0.2]])
    scene = hm.Scene()
    scene.add(groove()[0], hm.Material(albedo=colors[0], **MIRROR))
    scene.add(groove()[1], hm.Material(albedo=hm.Texture(np.float32(colors[1])[None, None]), **MIRROR))
    schlick = colors + (1 - colors) * (1 - 0.5**0.5) ** 5
    assert mean(scene, quality="high") == pytest.approx(schlick.prod(0), rel=0.02)


def test_a_mirror_shows_what_glows_and_what_lights_reach():
    scene, (mirror, wall) = hm.Scene(), groove()
    scene.add(mirror, hm.Material(albedo=(1, 1, 1), **MIRROR))
    scene.add(wall, hm.Material(albedo=(0, 0.5, 0), emissive=(0.25, 0, 0), **LAMBERT))
    light = hm.DirectionalLight(direction=(0, 0, -1), intensity=np.pi)
    image = pixels(scene, size=8, camera=FROM_AFAR, lights=[light], quality="high", hdr=True)
    assert image[:, :3, :3].mean((0, 1)) == pytest.approx([0.25, 0.5 * 0.5**0.5, 0], abs=0.01)


def slab_transmittance(left, ior=1.5):
    """Return a glass slab's radiance in a furnace, where `left` is the fraction that survives one crossing."""
    fresnel = ((ior - 1) / (ior + 1)) ** 2
    return fresnel + (1 - fresnel) ** 2 * left / (1 - fresnel * left)


@pytest.mark.parametrize("quality", QUALITIES)
def test_glass_reflects_inside_itself(quality):
    left = np.array([0.9, 0.5, 0.2])
    glass = hm.Material(**GLASS, ior=2.4, attenuation_color=left, attenuation_distance=2)
    assert mean(glass, shape="cube", quality=quality) == pytest.approx(
        slab_transmittance(left, 2.4), rel=0.02
    )


def test_rays_measure_the_true_depth_of_glass():
    left = np.array([0.9, 0.5, 0.2])
    glass = hm.Material(**GLASS | {"thickness": 0.1}, attenuation_color=left, attenuation_distance=2)
    assert mean(glass, shape="cube", quality="high") == pytest.approx(slab_transmittance(left), rel=0.02)


def test_dispersion_refracts_each_channel_with_its_own_index():
    sky = np.random.default_rng(0).random((8, 16, 1), np.float32).repeat(3, 2)
    options = {"environment": sky, "hdr": True, "size": 24}
    spread = pixels(hm.Material(**GLASS, specular=0, dispersion=8), **options)
    for channel, ior in enumerate((1.4, 1.5, 1.6)):
        plain = pixels(hm.Material(**GLASS, specular=0, ior=ior), **options)
        assert spread[..., channel] == pytest.approx(plain[..., channel], abs=2e-3)


@pytest.mark.parametrize("level", [0, 1])
def test_clear_glass_is_outlined_on_a_solid_background(level):
    row = pixels(hm.Material(**GLASS), size=64, background=(level,) * 3, environment=(0.4,) * 3, hdr=True)[
        32, :, 0
    ]
    assert row[32] == pytest.approx(0.92 * level + 0.08 * 0.4, abs=0.02) and row[4] == pytest.approx(
        0.4, abs=0.1
    )


@pytest.mark.unsanitized
def test_the_bake_gives_the_same_picture_from_the_cache(tmp_path):
    code = "import numpy; print(numpy.asarray(hm.render(hm.Material(), shape='torus', size=32)).tolist())"
    assert script(code, HORSEMAT_CACHE_DIR=str(tmp_path / "cache")) == script(
        code, HORSEMAT_CACHE_DIR=str(tmp_path / "cache")
    )


# Each is the project's target for that scene, or else what release 1.0 scored.
MOST_ERROR = {
    "lambert": 0.4, "plastic_0.1": 1.6, "plastic_0.5": 1.45, "gold_0.3": 1.55, "clearcoat": 1.8, "velvet": 3,
    "glass_clear": 3.5, "glass_frosted": 6, "glass_tinted": 3.5, "jade": 3.4, "torus_lambert": 1.8,
    "bowl_lambert": 3.5, "torus_gold": 3.55, "bowl_gold": 16, "torus_glass": 26.6,
}  # fmt: skip


@pytest.mark.parametrize("name", MOST_ERROR)
def test_layers_and_hollow_shapes_against_a_path_tracer(shared, name):
    draw = runpy.run_path(str(shared / "reference/layers.py"))["draw"]
    error = runpy.run_path(str(shared / "reference/measure.py"))["error"]
    reference = np.load(shared / "reference/layers_venice.npz")[name].astype(np.float32)
    assert error(draw(name, shared / "corpus/hdri/venice_sunset_1k.hdr"), reference) <= MOST_ERROR[name]
