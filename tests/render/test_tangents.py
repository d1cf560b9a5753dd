"""Generated tangents are MikkTSpace's, in the UV set of the normal map."""

import time

import numpy as np
import pytest

import horsemat as hm
from helpers import DRIVER, FLAT_ON, middle, pixels, texel, unit, write
from horsemat._formats.gltf.meshes import read_meshes
from horsemat._formats.import_context import ImportContext

SQUARE = np.array([(-1, -1, 0), (1, -1, 0), (1, 1, 0), (-1, 1, 0)], float)
HALVES = [(0, 1, 2), (0, 2, 3)]
UPRIGHT = np.array([(0, 1), (1, 1), (1, 0), (0, 0)], float)

# Each triangle is moved to cover one pixel, and shows the tangent of its corner that is marked in blue.
READER = """
VertexShader {
    v_tangent = a_tangent * a_color.b;
    gl_Position = vec4(a_color.rg, 0.0, 1.0);
}
FragmentShader {
    outputColor.rgb = 2.0 + 4.0 * step(0.0, v_tangent.w) + normalize(v_tangent.xyz);
}"""


def corner_tangents(triangles, **attributes):
    """Read back the tangent that is generated for each corner."""
    corners, count = np.ravel(triangles), len(triangles)
    side = int(count**0.5) + 1
    cells = np.stack([np.arange(count) % side, np.arange(count) // side], 1)
    places = (cells[:, None] + [(0, 0), (1.4, 0), (0, 1.4)]).reshape(-1, 2) / side * 2 - 1
    arrays = {name: np.asarray(each)[corners] for name, each in attributes.items()}
    material = hm.Material(write("reader.matershader", READER))
    found = np.empty((count, 3, 4))
    for corner in range(3):
        mesh = hm.Mesh(**arrays, colors=np.column_stack([places, np.arange(3 * count) % 3 == corner]))
        shown = pixels(material, shape=mesh, size=side, hdr=True, backend=DRIVER)[::-1].reshape(-1, 4)[:count]
        signs = np.where(shown[:, :1] > 4, 1, -1)
        found[:, corner] = np.hstack([unit(shown[:, :3] - 4 - 2 * signs), signs])
    return found


def flat_mesh(points, uvs):
    return {"positions": [(x, y, 0) for x, y in points], "normals": [(0, 0, 1)] * len(points), "uvs": uvs}


# The middle vertex has a right angle in which u grows along X, and 45 degrees in which it grows along (1, -1).
BENT = flat_mesh([(0, 0), (1, 0), (0, 1), (-1, 1)], [(0, 0), (1, 0), (0, -1), (-1, 0)])


def test_a_fan_averages_its_triangles_by_their_angles():
    expected = [*unit(2 * unit((1, 0, 0)) + unit((1, -1, 0))), 1]
    assert np.allclose(corner_tangents([(0, 1, 2), (0, 2, 3)], **BENT)[:, 0], expected, atol=0.01)


@pytest.mark.parametrize(
    ("uvs", "expected"),
    [([(0, -1), (-1, 0)], (0, 1, 0, 1)), ([(1, 0), (0, 1)], (-1, 0, 0, -1))],
    ids=["turned", "mirrored"],
)
@pytest.mark.parametrize("backend", ["cpu", DRIVER])
def test_a_vertex_where_two_fans_only_touch_is_split(uvs, expected, backend):
    bow_tie = flat_mesh([(0, 0), (1, 0), (0, 1), (-1, 0), (0, -1)], [(0, 0), (1, 0), (0, -1), *uvs])
    triangles = [(0, 1, 2), (0, 3, 4)]
    stored = [(1, 0, 0, 1)] * 3 + [expected] * 3
    apart = {name: np.array(each)[np.ravel(triangles)] for name, each in bow_tie.items()}
    material = hm.Material(normal=(0.6, 0.3, 0.7))
    generated, given = (
        pixels(material, shape=mesh, camera=FLAT_ON, backend=backend).astype(int)
        for mesh in (hm.Mesh(indices=triangles, **bow_tie), hm.Mesh(tangents=stored, **apart))
    )
    assert np.abs(generated - given).max() <= 1


def test_mirrored_neighbours_keep_their_own_tangents():
    mesh = flat_mesh([(0, 0), (1, 0), (0, 1), (-1, 0)], [(0, 0), (1, 0), (0, -1), (1, 0)])
    found = corner_tangents([(0, 1, 2), (0, 2, 3)], **mesh)
    assert np.allclose(found, [[(1, 0, 0, 1)], [(-1, 0, 0, -1)]], atol=0.01)


def test_a_triangle_with_no_area_in_the_texture_takes_its_neighbours_tangent():
    mesh = flat_mesh([(0, 0), (1, 0), (0, 1), (-1, 0)], [(0, 0), (0, -1), (1, 0), (2, 0)])
    assert np.allclose(corner_tangents([(0, 1, 2), (0, 2, 3)], **mesh)[1, :2], (0, 1, 0, -1), atol=0.01)


@pytest.mark.parametrize("layout", ["fan", "book"])
def test_many_triangles_at_one_vertex_or_edge_take_linear_time(layout):
    count = 200_000
    angles = np.linspace(0, 6, count + 1)
    positions = np.vstack([(0, 0, 0), (0, 0, 1), np.stack([np.cos(angles), np.sin(angles), 0 * angles], 1)])
    rim = np.arange(count) + 2
    triangles = np.stack([0 * rim, rim, rim + 1 if layout == "fan" else 0 * rim + 1], 1)
    start = time.process_time()
    hm.Mesh(positions, triangles, uvs=positions[:, :2] + positions[:, 2:])
    assert time.process_time() - start < 5  # a quadratic search would take minutes


@pytest.mark.parametrize("backend", ["cpu", DRIVER])
def test_tangents_follow_the_normal_maps_uv_set(backend):
    """One mesh serves both materials, so no cache may take one's tangents for the other's."""
    turned = UPRIGHT[[3, 0, 1, 2]]  # u grows along Y
    mesh = hm.Mesh(SQUARE, HALVES, uvs=UPRIGHT, uvs1=turned)
    options = {"camera": FLAT_ON, "backend": backend}
    for uv_set, tangent in [(0, (1, 0, 0, 1)), (1, (0, 1, 0, 1)), (0, (1, 0, 0, 1))]:
        material = hm.Material(normal=hm.Texture(texel(218, 128, 218), uv_set=uv_set), albedo=0.3)
        expected = pixels(material, shape=hm.Mesh(SQUARE, HALVES, tangents=[tangent] * 4), **options)
        scene = hm.Scene()
        scene.add(mesh, material)
        assert np.abs(pixels(material, shape=mesh, **options).astype(int) - expected).max() <= 1
        assert np.abs(pixels(scene.merged(), **options).astype(int) - expected).max() <= 1


def test_stored_tangents_serve_either_uv_set():
    mesh = hm.Mesh(SQUARE, HALVES, uvs=UPRIGHT, uvs1=UPRIGHT, tangents=[(0, -1, 0, 1)] * 4)
    material = hm.Material(normal=hm.Texture(texel(218, 128, 218), uv_set=1))
    assert middle(material, shape=mesh, view="normal")[:3].astype(int) == pytest.approx((128, 37, 218), abs=1)


@pytest.mark.parametrize(
    ("model", "uv_set"),
    [
        ("AlphaBlendModeTest", "uvs"),
        ("AnisotropyStrengthTest", "uvs"),
        ("WaterBottle", "uvs"),
        ("MultiUVTest", "uvs1"),  # it has no normal map, and its exporter took the second set
    ],
)
def test_generated_tangents_are_within_two_degrees_of_exporters(shared, model, uv_set):
    """A triangle with no area in the texture has no tangent of its own, so exporters differ there."""
    (path,) = (shared / "corpus/gltf" / model).glob("*/*.gl*")
    geometries = dict.fromkeys(part.geometry for part in read_meshes(ImportContext(path)))
    for geometry in [each for each in geometries if "tangents" in each.attributes][:4]:
        given, triangles = geometry.attributes, geometry.indices
        found = corner_tangents(
            triangles, positions=given["positions"], normals=given["normals"], uvs=given[uv_set]
        )
        stored, uvs = given["tangents"][triangles], given[uv_set][triangles].astype(float)
        has_area = np.linalg.det(uvs[:, 1:] - uvs[:, :1]) != 0
        cosines = (found[..., :3] * unit(stored[..., :3])).sum(2)
        assert cosines[has_area].min() > np.cos(np.radians(2))
        assert (found[has_area, :, 3] == stored[has_area, :, 3]).all()
