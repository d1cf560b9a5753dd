"""Framing, projections and up axes."""

import math

import numpy as np
import pytest

import horsemat as hm
from helpers import DRIVER, codes, pixels, unit, write
from horsemat._ui.view_state import ViewState

FAR_TRIANGLE = "v 99 0 0\nv 101 0 0\nv 100 2 0\nf 1 2 3\n"


def scene_of(shape, matrix=None, material=None):
    scene, transform = hm.Scene(), np.eye(4)
    transform[:3, :3] = np.eye(3) if matrix is None else matrix
    transform[:3, 3] = 40, -7, 3
    scene.add(hm.Mesh.shape(shape), material or hm.Material(), transform)
    return scene


def toward(azimuth, elevation):
    azimuth, elevation = math.radians(azimuth), math.radians(elevation)
    return np.array([math.sin(azimuth), math.tan(elevation), math.cos(azimuth)]) * math.cos(elevation)


def normal_in_the_middle(subject, **options):
    return 2 * pixels(subject, view="normal", hdr=True, size=65, **options)[32, 32, :3] - 1


def margins(image):
    """Count the empty pixels above, below, left and right of the subject."""
    rows, columns = (image[..., 3].any(axis) for axis in (1, 0))
    return [int(each.argmax()) for each in (rows, rows[::-1], columns, columns[::-1])]


@pytest.mark.parametrize("angles", [(0, 0), (90, 0), (-130, 40), (400, -65), (0, 90)])
def test_an_azimuth_and_an_elevation_say_which_side_is_seen(angles):
    camera = hm.Camera(azimuth=angles[0], elevation=angles[1])
    assert normal_in_the_middle(scene_of("sphere"), camera=camera) == pytest.approx(toward(*angles), abs=0.02)


@pytest.mark.parametrize("projection", ["perspective", "orthographic"])
@pytest.mark.parametrize("size", [(100, 100), (200, 100), (100, 200)])
@pytest.mark.parametrize("scale", [1e-3, 1e4])
def test_the_subject_is_centred_and_fills_the_picture_from_any_side(projection, size, scale):
    scene = hm.Scene()
    scene.add(hm.Mesh.shape("cube"), hm.Material(), np.diag([3 * scale, scale, 0.5 * scale, 1]))
    camera = hm.Camera(azimuth=55, elevation=30, projection=projection)
    top, bottom, left, right = margins(pixels(scene, camera=camera, size=size))
    assert (top + bottom) / size[1] < 0.1 or (left + right) / size[0] < 0.1
    assert min(top, bottom, left, right) >= 3
    assert abs(top - bottom) <= 2 and abs(left - right) <= 2


@pytest.mark.parametrize("scale", [2.0**17, 2.0**24])
def test_a_huge_model_and_its_shadow_look_like_a_small_one(scale):
    def image(scale):
        scene = hm.Scene()
        scene.add(hm.Mesh.shape("shaderball"), hm.Material(), np.diag([scale, scale, scale, 1]))
        caster = np.diag([0.3 * scale] * 3 + [1])
        caster[:3, 3] = 3 * scale, scale, scale
        scene.add(hm.Mesh.shape("cube"), hm.Material(), caster)
        return pixels(scene, lights=[hm.DirectionalLight((-3, -1, -1), intensity=3, cast_shadows=True)])

    assert image(1)[..., :3].any() and np.abs(image(scale).astype(int) - image(1)).max() <= 1


def test_a_model_is_seen_from_three_quarters_and_above():
    assert normal_in_the_middle(scene_of("sphere")) == pytest.approx(toward(30, 20), abs=0.02)


@pytest.mark.parametrize("front", [(0, 0, 1), (0, 0, -1), (-1, 0, 0), (0, 1, 0), (1, 2, -2)])
def test_a_sheet_is_seen_from_its_front(front):
    side = unit(np.cross((0, 0, -1) if front == (0, 1, 0) else (0, 1, 0), front))
    scene = scene_of("plane", np.transpose([side, np.cross(unit(front), side), unit(front)]))
    assert margins(pixels(scene, size=100)) == [4] * 4
    assert (pixels(scene, size=100)[5:-5, 5:-5, 3] == 255).all()


def test_the_studio_lights_a_sheet_alike_whichever_way_it_faces():
    front, back = (pixels(scene_of("plane", np.diag([sign, 1, sign]))).astype(int) for sign in (1, -1))
    assert np.abs(front - back)[4:-4, 4:-4].max() <= 1


def test_a_thin_slab_is_seen_from_its_front():
    assert (pixels(scene_of("cube", np.diag([0.1, 1, 1])), size=100)[5:-5, 5:-5, 3] == 255).all()


def test_a_preview_shape_keeps_its_usual_view():
    usual = pixels(hm.Material(), camera=hm.Camera((0, 0, 4.2))).astype(int)
    for camera in (None, hm.Camera(None), hm.Camera(up_axis="z")):
        assert np.abs(pixels(hm.Material(), camera=camera) - usual).max() <= 1


# A shader that discards is drawn forward, and one that does not from a G-buffer.
@pytest.mark.parametrize("body", ["", "if (v_uv.x > 9.0) discard;"])
def test_an_orthographic_view_vector_is_the_same_everywhere(body):
    path = write("v.matershader", f"Surface {{ {body} surface.emissive = 0.5 + 0.5 * viewDir; }}")
    camera = hm.Camera(azimuth=20, elevation=10, projection="orthographic")
    seen = pixels(hm.Material(path), shape="plane", camera=camera, view="emissive", hdr=True)
    assert np.allclose(2 * seen[8:-8, 8:-8, :3] - 1, toward(20, 10), atol=0.002)


@pytest.mark.parametrize("backend", ["cpu", DRIVER])
def test_an_orthographic_mirror_shows_one_direction(backend):
    up = np.cos((np.arange(64) + 0.5) / 64 * np.pi)
    sky = np.broadcast_to(1 + up[:, None, None], (64, 128, 3)).astype(np.float32)
    mirror = hm.Material(albedo=(1, 1, 1), metallic=1, roughness=0)
    camera = hm.Camera(elevation=30, projection="orthographic")
    seen = pixels(mirror, shape="plane", camera=camera, environment=sky, hdr=True, backend=backend)
    assert np.allclose(seen[6:-6, 6:-6, :3], 1 - math.sin(math.radians(30)), atol=0.01)


@pytest.mark.parametrize("backend", ["cpu", DRIVER])
def test_an_orthographic_camera_shows_as_much_as_the_perspective_one_at_its_target(backend):
    camera = hm.Camera((0, 0, 2), fov=90, projection="orthographic")
    assert margins(pixels(hm.Material(), shape="cube", camera=camera, size=(64, 32), backend=backend)) == [
        8,
        8,
        24,
        24,
    ]


@pytest.mark.parametrize("size", [(48, 32), (8192, 520)])  # the second is drawn in bands
def test_an_orthographic_background_is_that_of_the_perspective_view(size):
    sky = np.random.default_rng(0).random((8, 16, 3), np.float32)
    scene = scene_of("plane", 1e-4 * np.eye(3))
    perspective, orthographic = (
        pixels(scene, camera=camera, environment=sky, background="environment", size=size)[
            ::5, : size[0] // 3
        ]
        for camera in (
            hm.Camera((42, -5, 6), (40, -7, 3), projection=each) for each in ("perspective", "orthographic")
        )
    )
    assert perspective.std() > 10 and np.abs(perspective.astype(int) - orthographic).max() <= 1


def test_an_orthographic_view_blends_by_depth_and_not_by_distance():
    scene = hm.Scene()
    for color, x, z in (((1, 0, 0), 9, 0.1), ((0, 1, 0), 0, 0)):
        transform = np.diag([20.0, 20, 1, 1])
        transform[:3, 3] = x, 0, z
        material = hm.Material("Unlit", albedo=color, opacity=0.75, states={"blend_mode": "alpha"})
        scene.add(hm.Mesh.shape("plane"), material, transform)
    red, green, _, _ = pixels(scene, camera=hm.Camera((0, 0, 4), projection="orthographic"), hdr=True)[9, 9]
    assert red / green == pytest.approx(4, rel=0.01)


def wedge(order):
    points = np.array([(-1, 0, 1), (1, 0, 1), (0, 0, -2), (0.5, 3, 0)])
    vertices = "".join("v {} {} {}\n".format(*order(*each)) for each in points)
    return vertices + "f 1 2 4\nf 2 3 4\nf 3 1 4\nf 1 3 2\n"


@pytest.mark.parametrize(
    ("axis", "order"), [("z", lambda x, y, z: (x, -z, y)), ("X", lambda x, y, z: (y, -x, z))]
)
def test_an_up_axis_stands_a_model_on_the_ground(axis, order):
    upright, lying = write("y.obj", wedge(lambda *each: each)), write("z.obj", wedge(order))
    camera = hm.Camera(up_axis=axis)
    expected = pixels(hm.Scene.load(upright), ground=True).astype(int)
    assert np.abs(pixels(hm.Scene.load(lying), camera=camera, ground=True) - expected).max() <= 1
    expected = pixels(hm.Material(), shape=upright).astype(int)
    assert np.abs(pixels(hm.Material(), shape=lying, camera=camera) - expected).max() <= 1


def test_an_up_axis_is_only_for_files_that_have_none():
    write("in/a.obj", wedge(lambda *each: each))
    cone = write("in/b.usda", '#usda 1.0\ndef Cone "c" {}')
    hm.thumbnails("in", "y", model=True, size=16)
    hm.thumbnails("in", "z", model=True, size=16, camera=hm.Camera(up_axis="z"))
    alike = [np.array_equal(*(hm.Image.open(f"{each}/{name}.png") for each in "yz")) for name in "ab"]
    assert alike == [False, True]
    assert np.array_equal(
        *(pixels(hm.Material(), shape=cone, camera=each) for each in (None, hm.Camera(up_axis="z")))
    )


@pytest.mark.parametrize(
    "scenery", [{}, {"background": "checker"}, {"background": "environment", "ground": True}]
)
def test_an_empty_thumbnail_is_reported(scenery):
    write("far.obj", FAR_TRIANGLE)
    for camera, expected in (
        (hm.Camera((2, 2, 3)), ["empty-image"]),
        (hm.Camera(azimuth=180), ["empty-image"]),
        (hm.Camera(azimuth=40, elevation=20), []),
    ):
        report = hm.thumbnails("far.obj", "out", model=True, size=48, camera=camera, **scenery)
        assert codes(report) == expected and len(report.outputs) == 1


def test_render_warns_of_a_camera_that_misses_the_subject():
    with pytest.warns(UserWarning, match="nothing is in view.*azimuth and an elevation"):
        hm.render(hm.Scene.load(write("far.obj", FAR_TRIANGLE)), camera=hm.Camera((2, 2, 3)), size=8)


def test_a_live_preview_starts_from_the_angles_and_keeps_the_projection():
    look = ViewState((), {"camera": hm.Camera(azimuth=90, projection="orthographic")})
    look.move(across=0.5)
    camera = look.options()["camera"]
    assert unit(camera.position) == pytest.approx([0, 0, 1]) and camera.projection == "orthographic"


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"position": (0, 0, 4.2), "azimuth": 30}, "either a position"),
        ({"target": (1, 0, 0), "azimuth": 30}, "its own target"),
        ({"elevation": 91}, "-90 to 90"),
        ({"azimuth": math.nan}, "in degrees"),
        ({"projection": "orthografic"}, "orthographic"),
        ({"up_axis": "w"}, "no up axis"),
    ],
)
def test_a_wrong_camera_is_refused(arguments, words):
    with pytest.raises(hm.UsageError, match=words):
        hm.Camera(**arguments)
