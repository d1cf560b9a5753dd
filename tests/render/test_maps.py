"""Textures' options, and normal maps."""

import numpy as np
import pytest

import horsemat as hm
from helpers import flat, middle, pixels, plane_points, texel, unit, write

QUADRANTS = np.array([[[255, 0, 0], [0, 255, 0]], [[0, 0, 255], [255, 255, 255]]], np.uint8)
SQUARE = {
    "positions": [(-1, 1, 0), (-1, -1, 0), (1, -1, 0), (1, 1, 0)],
    "indices": [(0, 1, 2), (0, 2, 3)],
    "uvs": np.array([(0, 0), (0, 1), (1, 1), (1, 0)]),
}


def normal_of(subject, **options):
    return 2 * middle(subject, view="normal", hdr=True, **options)[:3] - 1


def test_the_plane_shows_the_texture_once_upright():
    material = hm.Material("Unlit", albedo=hm.Texture(QUADRANTS, filter="nearest"))
    assert np.array_equal(flat(material, size=8)[..., :3], QUADRANTS.repeat(4, 0).repeat(4, 1))
    assert np.array_equal(pixels(material, size=8)[2:6:3, 2:6:3, :3], QUADRANTS)


def test_the_order_is_channel_invert_factor():
    packed = texel(10, 51, 102, 204)
    for channel, value in zip("rgba", packed[0, 0] / 255, strict=True):
        texture = hm.Texture(packed, channel=channel, invert=True, factor=0.5)
        assert middle(hm.Material(metallic=texture), view="metallic", hdr=True)[0] == pytest.approx(
            0.5 * (1 - value), abs=1e-6
        )


def test_the_factor_of_ao_fades_toward_one():
    material = hm.Material(ao=hm.Texture(texel(51), factor=0.5))
    assert middle(material, view="ao", hdr=True)[0] == pytest.approx(1 + 0.5 * (0.2 - 1))


def test_a_colour_factor_multiplies_the_decoded_texel():
    plain = middle(hm.Material(emissive=hm.Texture(texel(128, 128, 128))), lights=[], hdr=True)[:3]
    scaled = hm.Material(emissive=hm.Texture(texel(128, 128, 128), factor=(1, 2, 4)), emissive_strength=3)
    assert middle(scaled, lights=[], hdr=True)[:3] == pytest.approx(3 * plain * (1, 2, 4), rel=1e-6)


def uv_shown(mesh_uv, **options):
    """Return the texture coordinates that are sampled at a mesh's UV."""
    steps = (np.arange(64) + 0.5) / 64
    ramp = np.dstack([*np.meshgrid(steps, steps), np.zeros((64, 64))])
    mesh = hm.Mesh(**{**SQUARE, "uvs": [mesh_uv] * 4}, uvs1=[(0.3, 0.7)] * 4)
    return middle(hm.Material("Unlit", albedo=hm.Texture(ramp, **options)), shape=mesh, hdr=True)[:2]


def test_the_transform_is_that_of_gltf():
    transform = {"scale": (2, 1), "rotation": 90, "offset": (0.5, 0.5)}
    assert uv_shown((0.25, 0), transform=transform, wrap="clamp") == pytest.approx((0.5, 0), abs=0.01)
    assert uv_shown((0.1, 0.2), transform=transform) == pytest.approx((0.7, 0.3), abs=0.01)


def test_wrap_is_kept_per_axis():
    assert uv_shown((1.25, 1.25), wrap=("mirror", "clamp")) == pytest.approx((0.75, 1), abs=0.01)
    assert uv_shown((1.25, -0.25)) == pytest.approx((0.25, 0.75), abs=0.01)


def test_the_second_uv_set():
    assert uv_shown((0.5, 0.5), uv_set=1) == pytest.approx((0.3, 0.7), abs=0.01)


def test_layer_picks_one_of_a_list():
    assert middle(hm.Material("Unlit", albedo=hm.Texture([texel(1), texel(77)], layer=1)))[0] == 77


def test_directx_normal_map_matches_opengl_twin():
    opengl = normal_of(hm.Material(normal=hm.Texture(texel(128, 204, 230))))
    directx = normal_of(hm.Material(normal=hm.Texture(texel(128, 51, 230), convention="directx")))
    assert opengl == pytest.approx((0, 0.6, 0.8), abs=0.005)
    assert directx == pytest.approx(opengl, abs=1e-5)


def test_the_factor_of_a_normal_map_scales_x_and_y():
    tilted = hm.Texture(texel(0.8, 0.5, 0.9, dtype=float), factor=2)
    assert normal_of(hm.Material(normal=tilted)) == pytest.approx(unit((1.2, 0, 0.8)), abs=1e-4)


def assert_bump_stands_out(subject, **options):
    normals = 2 * flat(subject, view="normal", hdr=True, **options)[4:-4, 4:-4, :3] - 1
    assert np.abs(normals - unit(np.add(plane_points(32), (0, 0, 2)))[4:-4, 4:-4]).max() < 0.01


DOME = 0.5 + 0.5 * unit(np.add(plane_points(32), (0, 0, 2)))


@pytest.mark.parametrize(
    "uvs", [lambda u, v: (u, v), lambda u, v: (1 - u, v), lambda u, v: (u, 1 - v), lambda u, v: (v, u)]
)
def test_bumps_stand_out_under_mirrored_uvs(uvs):
    mesh = hm.Mesh(**{**SQUARE, "uvs": np.transpose(uvs(*SQUARE["uvs"].T))})
    assert_bump_stands_out(hm.Material(normal=hm.Texture(DOME)), shape=mesh)


@pytest.mark.parametrize(
    "transform", [{"scale": (-1, 1)}, {"rotation": 90}, {"rotation": 270, "scale": (1, -1)}]
)
def test_bumps_stand_out_under_a_texture_transform(transform):
    assert_bump_stands_out(hm.Material(normal=hm.Texture(DOME, transform=transform)))


def test_a_negative_scale_is_not_inside_out():
    scene = hm.Scene()
    scene.add(hm.Mesh.shape("plane"), hm.Material(normal=hm.Texture(DOME)), np.diag([-1, 1, 1, 1]))
    assert_bump_stands_out(scene)
    scene = hm.Scene()
    scene.add(hm.Mesh.shape("sphere"), hm.Material(), np.diag([-1, 1, 1, 1]))
    assert normal_of(scene) == pytest.approx((0, 0, 1), abs=0.01)


def test_normals_take_the_inverse_transpose():
    scene = hm.Scene()
    scene.add(hm.Mesh(**SQUARE, normals=[unit((1, 0, 1))] * 4), hm.Material(), np.diag([4, 1, 1, 1]))
    assert normal_of(scene) == pytest.approx(unit((0.25, 0, 1)), abs=1e-4)


def test_a_back_face_is_culled_or_faces_the_viewer():
    behind = hm.Camera(position=(0, 0, -4))
    assert middle(hm.Material(), camera=behind)[3] == 0
    assert normal_of(hm.Material(states={"cull_mode": "none"}), camera=behind) == pytest.approx(
        (0, 0, -1), abs=1e-5
    )


@pytest.mark.parametrize("position", [(0, 0, 4), (0, 3, 3), (4, 0, 0), (0, 0, -4)])
def test_a_tiling_texture_has_no_seam_on_the_sphere(position):
    wave = np.sin(np.arange(64) * np.pi / 32)
    material = hm.Material(roughness=hm.Texture(0.5 + 0.125 * (1 + wave[None, :]) * np.ones((64, 1))))
    shown = pixels(material, view="roughness", hdr=True, size=128, camera=hm.Camera(position))[
        48:80, 30:98, 0
    ]
    assert np.abs(np.diff(shown, axis=1)).max() < 0.04


def test_a_file_is_loaded_once_however_many_materials_use_it():
    write("shared.png", texel(1, 2, 3))
    write("sub/keep", "")
    with hm.Renderer() as renderer:
        loads = [
            renderer.render(
                hm.Material(roughness=path, ao=hm.Texture(path, channel="g")), size=8
            ).stats.textures_loaded
            for path in ("shared.png", "shared.png", "sub/../shared.png")
        ]
    assert loads == [1, 0, 0]


def test_an_edited_texture_shows_in_the_next_render():
    material = hm.Material("Unlit", albedo=write("a.png", texel(10)))
    assert middle(material)[0] == 10
    write("a.png", texel(200, 200, 200))
    assert middle(material)[0] == 200
