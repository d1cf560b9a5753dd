"""Shadows, the ground, skies, shapes, bloom and large pictures."""

import itertools
import json

import numpy as np
import PIL.Image
import pytest

import horsemat as hm
from helpers import DRIVER, FLAT_ON, flat, middle, pixels, plane_points, texel, unit, write

LAMBERT = hm.Material(albedo=1, specular=0)
# Seen from the front its faces are culled, so the camera sees only its shadow.
UNSEEN = {"cull_mode": "front"}


def placed(scale=1, at=(0, 0, 0)):
    matrix = np.diag([scale, scale, scale, 1.0])
    matrix[:3, 3] = at
    return matrix


def lit_share(light, caster, receiver=LAMBERT, height=0.5, others=()):
    """Return the fraction of the light that reaches each pixel of the plane, under a square of side 0.6."""
    scene = hm.Scene()
    scene.add(hm.Mesh.shape("plane"), receiver)
    scene.add(hm.Mesh.shape("plane"), caster, placed(0.3, (0, 0, height)))
    shadowed, plain = (
        flat(scene, lights=[*others, light(cast_shadows=flag)], hdr=True, size=128)[..., 0]
        for flag in (True, False)
    )
    return shadowed / plain


def assert_shadow_is(share, left, right, bottom, top):
    """Check that the shadow is this rectangle to within a pixel, and that nothing else is in shadow."""
    x, y = plane_points(128)[..., 0], plane_points(128)[..., 1]
    depth = np.minimum(np.minimum(x - left, right - x), np.minimum(y - bottom, top - y)) * 64
    assert (share[depth > 1] == 0).all() and share[depth < -1] == pytest.approx(1, abs=1e-5)


@pytest.mark.parametrize("height", [0.5, 0.03])
@pytest.mark.parametrize("other_lights", [0, 3])
def test_a_directional_shadow_falls_where_geometry_says(height, other_lights):
    others = [hm.DirectionalLight((1, 1, -1), color=(0, 1, 0), cast_shadows=True)] * other_lights
    share = lit_share(
        lambda **k: hm.DirectionalLight((0.6, -0.2, -1), **k),
        hm.Material(states=UNSEEN),
        height=height,
        others=others,
    )
    assert_shadow_is(share, 0.6 * height - 0.3, 0.6 * height + 0.3, -0.2 * height - 0.3, -0.2 * height + 0.3)


@pytest.mark.parametrize("distance", [2, 8])
def test_a_spots_shadow_falls_where_geometry_says(distance):
    share = lit_share(
        lambda **k: hm.SpotLight((0.3, 0, distance), outer_cone=50, **k), hm.Material(states=UNSEEN)
    )
    grown = distance / (distance - 0.5)
    assert_shadow_is(share, 0.3 - 0.6 * grown, 0.3, -0.3 * grown, 0.3 * grown)


def test_a_cutout_casts_its_own_shape():
    half = hm.Texture(np.uint8([[0, 255]]), filter="nearest", wrap="clamp")
    assert_shadow_is(
        lit_share(hm.DirectionalLight, hm.Material(opacity=half, states=UNSEEN | {"blend_mode": "mask"})),
        0,
        0.3,
        -0.3,
        0.3,
    )


def test_casting_and_receiving_are_each_materials_choice():
    assert lit_share(
        hm.DirectionalLight, hm.Material(states=UNSEEN | {"cast_shadows": False})
    ) == pytest.approx(1)
    unshadowed = hm.Material(states={"receive_shadows": False})
    assert lit_share(hm.DirectionalLight, hm.Material(states=UNSEEN), unshadowed) == pytest.approx(1)


@pytest.mark.parametrize("shape", ["sphere", "cube", "cylinder"])
def test_a_convex_shape_has_no_acne(shape):
    for direction in [(1, -1, -1), (1, 0, -0.08), (0, 0, -1), (-0.3, -1, -0.1)]:
        for kind in (hm.DirectionalLight, lambda d, **k: hm.SpotLight(-4 * unit(d), d, intensity=9, **k)):
            a, b = (
                pixels(LAMBERT, shape=shape, size=96, hdr=True, lights=[kind(direction, cast_shadows=flag)])
                for flag in (True, False)
            )
            # On the rim, a pixel's centre is off the shape, and may truly be in its shadow.
            assert np.abs(a - b)[a[..., 3] == 1].max() < 0.002


def test_the_ground_is_as_dark_as_the_share_of_sky_that_the_sphere_hides():
    above = hm.Camera((0, 40, 0), (0, -1, 0), fov=np.degrees(2 * np.arctan(2 / 41)))
    shown = pixels(
        hm.Material("Unlit", opacity=0, states={"blend_mode": "alpha"}),
        ground=True,
        environment=(1, 1, 1),
        camera=above,
        hdr=True,
        size=40,
    )
    reach = np.linalg.norm(2 * plane_points(40), axis=-1)
    assert np.abs(shown[..., 3] - 0.9 * (1 + reach**2) ** -1.5)[reach < 0.85].max() < 0.01
    assert not shown[..., 3][reach > 1.55].any() and not shown[..., :3].any()


SHAPES = ["sphere", "plane", "cube", "cylinder", "torus", "shaderball"]


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("ground", [False, True])
def test_each_shape_is_framed_whole(shape, ground):
    alpha = pixels(hm.Material(), shape=shape, ground=ground, size=96)[..., 3]
    assert max(alpha[[0, -1]].max(), alpha[:, [0, -1]].max()) <= 2 and (alpha == 255).mean() > 0.15


@pytest.mark.parametrize("shape", SHAPES)
def test_each_shapes_normals_and_tangents_follow_its_surface(shape):
    """Normals and tangents are compared with the screen-space derivatives of the positions and UVs."""
    path = write(
        "s.matershader",
        """FragmentShader {
            vec3 x = dFdx(v_position), y = dFdy(v_position);
            vec2 ux = dFdx(v_uv), uy = dFdy(v_uv);
            float turn = sign(ux.x * uy.y - ux.y * uy.x);
            vec3 right = normalize(turn * (uy.y * x - ux.y * y)), up = turn * (uy.x * x - ux.x * y);
            up = normalize(up - right * dot(up, right)); // as in glTF, sheared UVs do not shear the frame
            outputColor.rgb = vec3(dot(normal, normalize(cross(x, y))), dot(normalize(v_tangent.xyz), right),
                                   dot(hm_world_from_tangent(vec3(0, 1, 0)), up));
        }""",
    )
    shown = pixels(hm.Material(path), shape=shape, hdr=True, size=128)
    assert np.percentile(shown[shown[..., 3] == 1][:, :3], 2, axis=0).min() > 0.9


def test_vertex_colours_multiply_albedo():
    mesh = hm.Mesh([(-3, -1, 0), (3, -1, 0), (0, 3, 0)], colors=[(1, 0.5, 0)] * 3)
    assert middle(hm.Material(albedo=0.5), shape=mesh, view="albedo", hdr=True)[:3] == pytest.approx(
        [0.5, 0.25, 0]
    )


def test_generated_tangents_agree_with_an_exporters(shared):
    folder = shared / "corpus/gltf/WaterBottle/glTF"
    model = json.loads((folder / "WaterBottle.gltf").read_text())
    data, primitive = (folder / model["buffers"][0]["uri"]).read_bytes(), model["meshes"][0]["primitives"][0]

    def read(index, width, dtype="f4"):
        accessor = model["accessors"][index]
        start = model["bufferViews"][accessor["bufferView"]].get("byteOffset", 0) + accessor.get(
            "byteOffset", 0
        )
        return np.frombuffer(data, dtype, accessor["count"] * width, start).reshape(-1, width)

    names = {
        "positions": ("POSITION", 3),
        "normals": ("NORMAL", 3),
        "uvs": ("TEXCOORD_0", 2),
        "tangents": ("TANGENT", 4),
    }
    arrays = {name: read(primitive["attributes"][key], width) for name, (key, width) in names.items()}
    arrays["indices"] = read(primitive["indices"], 1, "u2").ravel()
    material = hm.Material(normal=(0.6, 0.6, 0.5))
    theirs, ours = (
        pixels(material, shape=hm.Mesh(**arrays | change), view="normal", size=256).astype(int)
        for change in ({}, {"tangents": None})
    )
    assert np.percentile(np.abs(theirs - ours)[theirs[..., 3] == 255], 99) <= 3


@pytest.mark.parametrize("toward", [*np.eye(3), *-np.eye(3), unit((1, 2, -3))])
def test_a_skybox_shows_the_direction_looked_in(toward):
    down, around = np.meshgrid(
        (np.arange(128) + 0.5) * np.pi / 128, (np.arange(256) - 127.5) * np.pi / 128, indexing="ij"
    )
    sky = hm.Image(
        1 + np.dstack([np.sin(down) * np.cos(around), np.cos(down), np.sin(down) * np.sin(around)])
    )
    options = {"camera": hm.Camera((7, 7, 7), np.add(toward, 7)), "hdr": True, "size": 9}
    own = pixels(hm.Material("Skybox", environment=sky, intensity=2), **options)
    assert own[4, 4, :3] == pytest.approx(2 * (1 + toward), abs=0.05) and (own[..., 3] == 1).all()
    behind = pixels(hm.Scene(), environment=sky, environment_intensity=2, background="environment", **options)
    assert np.allclose(behind, own, atol=1e-3)
    assert np.allclose(
        2 * pixels(hm.Material("Skybox"), environment=sky, **options)[..., :3], own[..., :3], atol=0.06
    )


def test_a_skybox_takes_six_faces_and_turns_and_blurs():
    faces = hm.Texture([texel(float(i), dtype=float).repeat(16, 0).repeat(16, 1) for i in range(6)])
    sky = hm.Material("Skybox", environment=faces)
    assert middle(sky, shape="cube", hdr=True)[0] == 5  # -Z
    assert middle(sky.instance(rotation=np.pi / 2), shape="cube", hdr=True)[0] == 0  # +X has come round to -Z
    assert 2 < middle(sky.instance(blur=1), shape="cube", hdr=True)[0] < 4.5


def test_the_diffuse_and_specular_views_add_up_to_the_picture():
    for material in (hm.presets["rusted_iron"], hm.presets["car_paint"], hm.Material("Phong")):
        whole, diffuse, specular = (
            pixels(material, view=view, hdr=True, backend=DRIVER)[..., :3]
            for view in ("shaded", "diffuse", "specular")
        )
        assert np.allclose(diffuse + specular, whole, rtol=1e-4) and diffuse.any() and specular.any()


def test_bloom_spreads_light_around_its_source_and_makes_none():
    scene = hm.Scene()
    scene.add(hm.Mesh.shape("plane"), hm.Material("Unlit", albedo=10), placed(3 / 64, (13 / 64, 19 / 64, 0)))
    plain, bloomed = (
        flat(scene, hdr=True, background=(0, 0, 0), bloom=bloom, size=128)[..., 0] for bloom in (0, 0.5)
    )
    assert (
        bloomed.sum() == pytest.approx(plain.sum(), rel=0.03)
        and (bloomed > 0.01).sum() > 10 * (plain > 0).sum()
    )
    assert (bloomed[..., None] * plane_points(128)).sum((0, 1))[:2] / bloomed.sum() == pytest.approx(
        [0.2, 0.3], abs=0.01
    )


@pytest.mark.unsanitized
@pytest.mark.slow
def test_a_picture_of_8192_is_whole():
    large = flat(hm.Material("Unlit"), view="uv", size=(8192, 8192), camera=FLAT_ON)[::3, ::511]
    steps = (np.arange(8192) + 0.5) / 8192 * 255
    assert (
        np.abs(large[..., 1] - steps[::3, None]).max() < 0.7
        and np.abs(large[..., 0] - steps[::511]).max() < 0.7
    )


def test_the_bands_of_a_large_picture_meet_exactly():
    alpha = flat(
        hm.Material("Unlit"), view="uv", size=(8192, 300), quality="high", hdr=True, background="checker"
    )
    assert np.allclose(alpha[:, 4096, 1], (np.arange(300) + 0.5) / 300, atol=1e-3)
    assert [len(list(run)) for _, run in itertools.groupby(alpha[:288, 0, 0])] == [18] * 16


@pytest.mark.parametrize("form", ["jpg", "webp"])
def test_other_image_formats(form):
    hm.presets["brick"].save("lib/brick.material.json")
    (path,) = hm.thumbnails("lib", "out", image_format=form, background="white").outputs
    assert hm.thumbnails("lib", "out", image_format=form, background="white").up_to_date == (path,)
    with PIL.Image.open(path) as image:
        shown = np.asarray(image.convert("RGB"), int)
    assert np.abs(shown - np.asarray(hm.render(hm.presets["brick"], background="white"))[..., :3]).mean() < 2


def test_batched_objects_are_drawn_with_a_ground_that_has_no_uniform_block():
    scene, material, cube = hm.Scene(), hm.Material(), hm.Mesh.shape("cube")
    for x in (-2, 2):
        scene.add(cube, material, np.eye(4) + np.eye(4, k=3) * x)
    batched, apart = (pixels(scene, ground=True, batching=each).astype(int) for each in ("instances", "none"))
    assert np.abs(batched - apart).max() <= 1


def test_exposure_reaches_light_that_half_floats_cannot_hold():
    shown = middle(
        hm.Material(albedo=0, specular=0, emissive=1, emissive_strength=2**17), lights=[], exposure=-18
    )
    assert shown[0] == 188
