"""USD files as shapes and as whole models."""

import math
from pathlib import Path

import numpy as np
import pytest

import horsemat as hm
from helpers import FLAT_ON, codes, mottled, pixels, unit, write
from horsemat._model.mesh import mesh_fields

QUAD = """
    point3f[] points = [(-1, -1, 0), (1, -1, 0), (1, 1, 0), (-1, 1, 0)]
    int[] faceVertexCounts = [4]
    int[] faceVertexIndices = [0, 1, 2, 3]
"""
# The left and the right half of the same square.
HALVES = """
    point3f[] points = [(-1, -1, 0), (0, -1, 0), (1, -1, 0), (1, 1, 0), (0, 1, 0), (-1, 1, 0)]
    int[] faceVertexCounts = [4, 4]
    int[] faceVertexIndices = [0, 1, 4, 5, 1, 2, 3, 4]
"""
BINDS = '(prepend apiSchemas = ["MaterialBindingAPI"])'
RED, GREEN, BLUE = [1, 0, 0], [0, 1, 0], [0, 0, 1]


def stage(text, settings="metersPerUnit = 1", name="a.usda"):
    return write(name, f"#usda 1.0\n(\n{settings}\n)\n{text}\n")


def prim(kind, name, body="", metadata="", specifier="def"):
    return f'{specifier} {kind} "{name}" {metadata} {{\n{body}\n}}\n'


def shifted(x):
    return f'double3 xformOp:translate = ({x}, 0, 0)\nuniform token[] xformOpOrder = ["xformOp:translate"]\n'


def shader(name, kind, body):
    return prim("Shader", name, f'uniform token info:id = "{kind}"\n{body}')


def material(name, diffuse, shaders="", parent=""):
    surface = shader("s", "UsdPreviewSurface", f"color3f inputs:diffuseColor{diffuse}\ntoken outputs:surface")
    terminal = f"token outputs:surface.connect = <{parent}/{name}/s.outputs:surface>\n"
    return prim("Material", name, terminal + surface + shaders)


PAINTS = material("Red", " = (1, 0, 0)") + material("Green", " = (0, 1, 0)")


def triangles(path, name="positions"):
    fields = mesh_fields(hm.Mesh.load(path))
    return fields[name][fields["indices"].reshape(-1, 3)].astype(float)


def areas(corners):
    """Each triangle's area, as a vector along its normal."""
    return np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]) / 2


def bounds(path):
    corners = triangles(path)
    return np.array([corners.min((0, 1)), corners.max((0, 1))])


def albedo(path, size=2, camera=FLAT_ON):
    return pixels(hm.Scene.load(path), view="albedo", hdr=True, size=size, camera=camera)


def halves(path):
    return albedo(path)[0, :, :3].round(2).tolist()


def test_a_concave_polygon_keeps_its_area_and_holes_are_left_out():
    body = """
        point3f[] points = [(2, 0, 0), (2, 1, 0), (1, 1, 0), (1, 2, 0), (0, 2, 0), (0, 0, 0)]
        int[] faceVertexCounts = [6, 3, 2]
        int[] faceVertexIndices = [0, 1, 2, 3, 4, 5, 1, 3, 2, 0, 1]
        int[] holeIndices = [1]
    """
    found = areas(triangles(stage(prim("Mesh", "L", body))))[:, 2]
    assert found.min() > 0 and found.sum() == pytest.approx(3)


def test_a_left_handed_mesh_faces_the_other_way():
    path = stage(prim("Mesh", "m", QUAD + 'uniform token orientation = "leftHanded"'))
    assert areas(triangles(path)).sum(0) == pytest.approx([0, 0, -4])
    assert np.allclose(triangles(path, "normals"), [0, 0, -1])


@pytest.mark.parametrize(
    ("interpolation", "indices", "expected"),
    [
        ("constant", [1], [GREEN, GREEN]),
        ("uniform", [0, 2], [RED, BLUE]),
        ("vertex", [0, 1, 2, 2, 1, 0], [[0.5, 0.5, 0], [0, 0.5, 0.5]]),
        ("varying", [0, 1, 2, 2, 1, 0], [[0.5, 0.5, 0], [0, 0.5, 0.5]]),
        ("faceVarying", [0, 0, 0, 0, 1, 2, 2, 1], [RED, [0, 0.5, 0.5]]),
    ],
)
@pytest.mark.parametrize("is_indexed", [False, True])
def test_display_colours_in_each_interpolation(interpolation, indices, expected, is_indexed):
    palette = [tuple(RED), tuple(GREEN), tuple(BLUE)]
    values = palette if is_indexed else [palette[index] for index in indices]
    body = f'color3f[] primvars:displayColor = {values} (interpolation = "{interpolation}")\n'
    if is_indexed:
        body += f"int[] primvars:displayColor:indices = {indices}"
    assert np.allclose(halves(stage(prim("Mesh", "m", HALVES + body))), expected, atol=0.02)


def test_display_opacity_blends_and_is_inherited():
    body = "float[] primvars:displayOpacity = [0.25]\n" + prim("Mesh", "m", QUAD)
    seen = pixels(hm.Scene.load(stage(prim("Xform", "x", body))), camera=FLAT_ON, hdr=True, size=9)
    assert seen[2, 2, 3] == pytest.approx(0.25, abs=0.01)


@pytest.mark.parametrize(("scheme", "normal"), [("none", (1, 0, 1)), ("catmullClark", (0, 0, 1))])
def test_only_a_subdivision_surface_gets_smooth_normals(scheme, normal):
    roof = HALVES.replace("(0, -1, 0)", "(0, -1, 1)").replace("(0, 1, 0)", "(0, 1, 1)")
    path = stage(prim("Mesh", "m", roof + f'uniform token subdivisionScheme = "{scheme}"'))
    on_ridge = triangles(path, "normals")[triangles(path)[..., 2] == 1]
    assert np.allclose(np.abs(on_ridge), unit(normal), atol=1e-6)


def test_the_normals_primvar_wins_over_the_attribute():
    body = """normal3f[] normals = [(0, 0, 1), (0, 0, 1), (0, 0, 1), (0, 0, 1)]
        normal3f[] primvars:normals = [(0, 0.6, 0.8)] (interpolation = "uniform")"""
    assert np.allclose(triangles(stage(prim("Mesh", "m", QUAD + body)), "normals"), [0, 0.6, 0.8])


@pytest.mark.parametrize("name", ["st", "decal", "st1"])
def test_a_texture_follows_the_uvs_that_its_material_names(name):
    image = mottled(150, 100, 50)
    write("wood.png", image)
    texture = """asset inputs:file = @wood.png@
        float2 inputs:st.connect = </M/r.outputs:result>
        float3 outputs:rgb"""
    reader = f'string inputs:varname = "{name}"\nfloat2 outputs:result'
    shaders = shader("t", "UsdUVTexture", texture) + shader("r", "UsdPrimvarReader_float2", reader)
    body = QUAD + "rel material:binding = </M>\n"
    for each in ("st", "decal", "st1"):
        uvs = [(0, 0), (1, 0), (1, 1), (0, 1)] if each == name else [(0, 0)] * 4
        body += f'texCoord2f[] primvars:{each} = {uvs} (interpolation = "faceVarying")\n'
    path = stage(material("M", ".connect = </M/t.outputs:rgb>", shaders) + prim("Mesh", "m", body, BINDS))
    seen = pixels(hm.Scene.load(path), view="albedo", size=16, camera=FLAT_ON)
    assert np.abs(seen[..., :3].astype(int) - image).max() <= 1


@pytest.mark.parametrize(("primvar", "expected"), [("paint", GREEN), ("displayColor", BLUE)])
def test_a_material_reads_its_colour_from_a_primvar_or_falls_back(primvar, expected):
    reader = 'string inputs:varname = "paint"\nfloat3 inputs:fallback = (0, 0, 1)\nfloat3 outputs:result'
    paint = material("M", ".connect = </M/r.outputs:result>", shader("r", "UsdPrimvarReader_float3", reader))
    body = QUAD + f"rel material:binding = </M>\ncolor3f[] primvars:{primvar} = [(0, 1, 0)]"
    assert halves(stage(paint + prim("Mesh", "m", body, BINDS))) == [expected, expected]


def test_a_subset_has_its_own_material_and_the_rest_inherits_one():
    subset = 'uniform token familyName = "materialBind"\nint[] indices = [1]\nrel material:binding = </Green>'
    mesh = prim("Mesh", "m", HALVES + prim("GeomSubset", "right", subset, BINDS))
    path = stage(PAINTS + prim("Xform", "x", "rel material:binding = </Red>\n" + mesh, BINDS))
    assert halves(path) == [RED, GREEN]


def test_a_collection_that_is_stronger_than_descendants_wins():
    body = """rel collection:all:includes = </x/m>
        rel material:binding:collection:all = [</x.collection:all>, </Green>] (
            bindMaterialAs = "strongerThanDescendants")
    """ + prim("Mesh", "m", QUAD + "rel material:binding = </Red>", BINDS)
    schemas = '(prepend apiSchemas = ["MaterialBindingAPI", "CollectionAPI:all"])'
    assert halves(stage(PAINTS + prim("Xform", "x", body, schemas))) == [GREEN, GREEN]


def test_a_mesh_is_bound_to_a_material_in_a_materialx_document():
    write(
        "m.mtlx",
        """<materialx version="1.38"><UsdPreviewSurface name="s" type="surfaceshader">
        <input name="diffuseColor" type="color3" value="0, 0, 1"/></UsdPreviewSurface>
        <surfacematerial name="M" type="material"><input name="surfaceshader" type="surfaceshader" nodename="s"/>
        </surfacematerial></materialx>""",
    )
    looks = prim("Scope", "Looks", metadata="(references = @m.mtlx@</MaterialX/Materials>)")
    path = stage(looks + prim("Mesh", "m", QUAD + "rel material:binding = </Looks/M>", BINDS))
    assert halves(path) == [BLUE, BLUE]


@pytest.mark.parametrize("sides", [0, 1])
def test_only_a_double_sided_mesh_shows_from_behind(sides):
    body = QUAD + f"rel material:binding = </Red>\nuniform bool doubleSided = {sides}"
    path = stage(PAINTS + prim("Mesh", "m", body, BINDS))
    assert albedo(path, 9, hm.Camera(azimuth=180))[4, 4, 3] == sides


def frustum_volume(bottom, top, height):
    return math.pi * height * (bottom**2 + bottom * top + top**2) / 3


@pytest.mark.parametrize(
    ("kind", "body", "volume"),
    [
        ("Cube", "double size = 3", 27),
        ("Sphere", "double radius = 2", 32 * math.pi / 3),
        ("Cylinder", 'double height = 3\nuniform token axis = "X"', 3 * math.pi),
        ("Cone", 'double height = 3\nuniform token axis = "Y"', math.pi),
        ("Capsule", "", math.pi / 4 + math.pi / 6),
        ("Cylinder_1", "double radiusTop = 0.5", frustum_volume(1, 0.5, 2)),
        (
            "Capsule_1",
            'double radiusTop = 1\ndouble radiusBottom = 1\nuniform token axis = "X"',
            7 * math.pi / 3,
        ),
        *(("Plane", f'double width = 4\nuniform token axis = "{axis}"', 0) for axis in "XYZ"),
    ],
)
def test_an_implicit_shape_has_its_volume_and_the_extent_that_usd_gives_it(kind, body, volume):
    from pxr import Usd, UsdGeom

    path = stage(prim(kind, "s", body))
    corners, opened = triangles(path), Usd.Stage.Open(str(path.absolute()))
    extent = UsdGeom.Boundable.ComputeExtentFromPlugins(UsdGeom.Boundable(opened.GetPrimAtPath("/s")), 0)
    assert np.allclose(bounds(path), np.array(extent), atol=1e-5)
    assert (corners[:, 0] * areas(corners)).sum() / 3 == pytest.approx(volume, rel=0.01)
    assert (unit(areas(corners))[:, None] * triangles(path, "normals")).sum(2).min() > 0.99


@pytest.mark.parametrize(("axis", "index"), [("X", 0), ("Y", 1), ("Z", 2)])
def test_a_cone_points_and_a_plane_faces_along_its_axis(axis, index):
    points = triangles(stage(prim("Cone", "c", f'uniform token axis = "{axis}"'))).reshape(-1, 3)
    assert np.allclose(points[points[:, index].argmax()], np.eye(3)[index])
    plane = stage(prim("Plane", "p", f'uniform token axis = "{axis}"'), name="b.usda")
    assert areas(triangles(plane)).sum(0) == pytest.approx(4 * np.eye(3)[index])


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ('upAxis = "Z"\nmetersPerUnit = 0.5', [(-0.5, 0, -1), (0.5, 0, 0)]),
        ("", [(-0.01, 0, 0), (0.01, 0.02, 0)]),
    ],
)
def test_a_stage_is_brought_to_metres_with_y_up(settings, expected):
    body = "point3f[] points = [(-1, 0, 0), (1, 0, 0), (0, 2, 0)]\n"
    body += "int[] faceVertexCounts = [3]\nint[] faceVertexIndices = [0, 1, 2]"
    assert np.allclose(bounds(stage(prim("Mesh", "m", body), settings)), expected)


def test_an_animated_stage_is_read_at_its_start():
    body = """double3 xformOp:translate.timeSamples = {0: (0, 0, 0), 10: (10, 0, 0)}
        uniform token[] xformOpOrder = ["xformOp:translate"]"""
    path = stage(prim("Cube", "c", body), "metersPerUnit = 1\nstartTimeCode = 4")
    assert bounds(path)[:, 0] == pytest.approx([3, 5])


@pytest.mark.parametrize(
    "hidden",
    [
        prim("Xform", "h", 'token visibility = "invisible"\n' + prim("Cube", "c")),
        prim("Xform", "h", 'uniform token purpose = "guide"\n' + prim("Cube", "c")),
        prim("Cube", "h", 'uniform token purpose = "proxy"'),
        prim("Cube", "h", metadata="(active = false)"),
        prim("Xform", "h", prim("Cube", "c"), specifier="class"),
        prim("", "h", prim("Cube", "c"), specifier="over"),
    ],
)
def test_what_is_not_for_rendering_is_left_out(hidden):
    assert len(triangles(stage(hidden + prim("Mesh", "m", QUAD + 'uniform token purpose = "render"')))) == 2


def test_proxies_are_drawn_if_there_is_nothing_else():
    assert len(triangles(stage(prim("Cube", "c", 'uniform token purpose = "proxy"')))) == 12


def test_instances_share_a_mesh_and_inherit_their_own_materials():
    half = QUAD.replace("(-1,", "(0,")
    text = PAINTS + prim("Xform", "Proto", prim("Mesh", "m", half), specifier="class")
    metadata = '(instanceable = true\nreferences = </Proto>\nprepend apiSchemas = ["MaterialBindingAPI"])'
    for name, x in (("Red", -1), ("Green", 0)):
        text += prim("Xform", f"is{name}", f"{shifted(x)}rel material:binding = </{name}>", metadata)
    assert halves(stage(text)) == [RED, GREEN]
    assert hm.render(hm.Scene.load("a.usda"), size=8, backend="gl").stats.draw_calls == 1


def instancer(name, positions, prototypes, more=""):
    body = f"""point3f[] positions = {positions}
        int[] protoIndices = {[0] * len(positions)}
        rel prototypes = <{prototypes}>
        {more}"""
    return prim("PointInstancer", name, body)


def test_point_instancers_place_scale_hide_and_nest_their_prototypes():
    cube = prim("", "Prototypes", prim("Xform", "p", shifted(1) + prim("Cube", "c")), specifier="over")
    more = "float3[] scales = [(1, 1, 1), (2, 2, 2), (1, 1, 1)]\nint64[] invisibleIds = [2]\n" + cube
    inner = instancer("in", [(0, 0, 0), (10, 0, 0), (99, 0, 0)], "/out/in/Prototypes/p", more)
    path = stage(instancer("out", [(0, 0, 0), (0, 20, 0)], "/out/in", shifted(100) + inner))
    centres = triangles(path).reshape(4, -1, 3).mean(1)
    assert sorted(centres.round(3).tolist()) == [[101, 0, 0], [101, 20, 0], [112, 0, 0], [112, 20, 0]]
    assert bounds(path)[1].tolist() == [114, 22, 2]


IDENTITY = "((1, 0, 0, 0), (0, 1, 0, 0), (0, 0, 1, 0), (0, 0, 0, 1))"
SKELETAL = '(prepend apiSchemas = ["SkelBindingAPI"])'


def skinned(skeleton, more=""):
    """A square that is bound to one joint, under a skeleton that stands at x = 5."""
    joints = f'uniform token[] joints = ["j"]\nuniform matrix4d[] bindTransforms = [{IDENTITY}]\n'
    mesh = """normal3f[] primvars:normals = [(0, 0, 1)] (interpolation = "uniform")
        int[] primvars:skel:jointIndices = [0, 0, 0, 0] (interpolation = "vertex")
        float[] primvars:skel:jointWeights = [1, 1, 1, 1] (interpolation = "vertex")
        rel skel:skeleton = </r/s>
    """
    parts = prim("Skeleton", "s", joints + shifted(5) + skeleton, SKELETAL)
    return stage(prim("SkelRoot", "r", parts + prim("Mesh", "m", QUAD + shifted(99) + mesh + more, SKELETAL)))


def test_a_skin_takes_the_rest_pose_of_its_skeleton():
    path = skinned(
        "uniform matrix4d[] restTransforms = [((1, 0, 0, 0), (0, 0, 1, 0), (0, -1, 0, 0), (0, 2, 0, 1))]"
    )
    assert np.allclose(bounds(path), [(4, 2, -1), (6, 2, 1)])
    assert np.allclose(triangles(path, "normals"), [0, -1, 0], atol=1e-6)


def test_a_skin_takes_the_default_pose_and_blend_shapes_of_its_animation():
    animation = """uniform token[] joints = ["j"]
        float3[] translations = [(0, 0, 3)]
        quatf[] rotations = [(1, 0, 0, 0)]
        half3[] scales = [(1, 1, 1)]
        uniform token[] blendShapes = ["other", "tall"]
        float[] blendShapeWeights = [1, 0.5]"""
    skeleton = f"uniform matrix4d[] restTransforms = [{IDENTITY}]\nrel skel:animationSource = </r/s/a>\n"
    shape = prim(
        "BlendShape", "b", "uniform vector3f[] offsets = [(0, 4, 0)]\nuniform int[] pointIndices = [2]"
    )
    more = 'uniform token[] skel:blendShapes = ["tall"]\nrel skel:blendShapeTargets = </r/m/b>\n' + shape
    path = skinned(skeleton + prim("SkelAnimation", "a", animation), more)
    assert np.allclose(bounds(path), [(4, -1, 3), (6, 3, 3)])


def test_a_chosen_variant_is_selected_in_every_set_that_has_it():
    variants = "".join(f'"{name}" {{\nrel material:binding = </{name}>\n}}\n' for name in ("Red", "Green"))
    metadata = (
        '(prepend apiSchemas = ["MaterialBindingAPI"]\nvariants = {string c = "Red"}\nvariantSets = "c")'
    )
    path = stage(PAINTS + prim("Mesh", "m", QUAD + f'variantSet "c" = {{\n{variants}}}', metadata))
    green = pixels(hm.Scene.load(path, variant="Green"), view="albedo", hdr=True)
    assert green[16, 16, :3].tolist() == GREEN and halves(path) == [RED, RED]
    with pytest.raises(hm.InputError, match="did you mean 'Green'"):
        hm.Scene.load(path, variant="Gren")


def test_a_usdz_draws_as_its_gltf_twin(shared):
    models = shared / "samples/models"
    twins = (
        models / "USDZ/RiggedFigure/RiggedFigure.usdz",
        models / "RiggedFigure/glTF-Binary/RiggedFigure.glb",
    )
    for name in ("positions", "normals"):
        assert np.allclose(*(triangles(each, name) for each in twins), atol=1e-5)
    # Self-occlusion is sampled along each mesh's own axes, which differ.
    usdz, gltf = (pixels(hm.Scene.load(each), size=128).astype(int) for each in twins)
    assert gltf[..., 3].mean() > 20 and np.abs(usdz - gltf).mean() < 0.5


def test_a_file_with_meshes_still_gives_a_thumbnail_of_each_material():
    stage(PAINTS + prim("Mesh", "m", QUAD + "rel material:binding = </Red>", BINDS), name="in/a.usda")
    assert [each.name for each in hm.thumbnails("in", "out", size=8).outputs] == ["Green.png", "Red.png"]
    assert hm.thumbnails("in", "whole", size=8, model=True).outputs == (Path("whole/a.png"),)


def test_a_model_is_drawn_again_when_a_layer_that_it_refers_to_changes():
    stage(prim("", "x", metadata="(references = @parts/b.usda@</s>)"), name="in/a.usda")
    for kind, drawn in (("Cube", 1), ("Cube", 0), ("Sphere", 1)):
        stage(prim(kind, "s"), name="in/parts/b.usda")
        assert len(hm.thumbnails("in/a.usda", "out", size=8, model=True).outputs) == drawn


def test_a_model_reads_no_layer_outside_its_sources():
    stage(prim("Cube", "s"), name="private/b.usda")
    stage(prim("", "x", metadata="(references = @../private/b.usda@</s>)"), name="in/a.usda")
    assert codes(hm.thumbnails("in", "out", size=8, model=True)) == ["outside-sources"]


def test_what_is_not_drawn_is_reported():
    short = 'color3f[] primvars:displayColor = [(1, 0, 0)] (interpolation = "vertex")\n'
    stage(
        prim("BasisCurves", "hair")
        + prim("Mesh", "m", QUAD + short + "rel material:binding = </Gone>", BINDS)
    )
    report = hm.thumbnails("a.usda", "out", size=8, model=True)
    assert len(report.outputs) == 1 and codes(report) == ["dropped-feature"] * 3
    assert all(word in str(report) for word in ("BasisCurves", "displayColor", "/Gone"))


@pytest.mark.parametrize(
    ("text", "words", "line"),
    [
        (prim("Mesh", "m", QUAD.replace("2, 3]", "2, 4]")), "run past its 4 points", 9),
        (prim("Mesh", "m", QUAD.replace("[4]", "[5]")), "must add up", 8),
        (prim("Mesh", "m", QUAD.replace("(1, 1, 0)", "(1, nan, 0)")), "finite", 7),
        (
            prim("Mesh", "m", QUAD.replace("int[] faceVertexCounts = [4]", 'string faceVertexCounts = "4"')),
            "int",
            8,
        ),
        (prim("Sphere", "s", "double radius = inf"), "finite", 6),
        (prim("Cube", "c", shifted(1e300)), "too large", 7),
        (instancer("i", [(0, 0, 0)], "/i"), "its own prototype", 8),
        (instancer("i", [(0, 0, 0)], "/i/c", prim("Cube", "c")).replace("[0]", "[1]"), "each of its", 7),
    ],
)
def test_a_broken_prim_is_an_error_at_its_line(text, words, line):
    with pytest.raises(hm.InputError, match=words) as caught:
        hm.Scene.load(stage(text))
    assert (caught.value.diagnostics[0].file, caught.value.diagnostics[0].line) == ("a.usda", line)


def test_instances_of_instances_are_counted_before_they_are_made():
    text = prim("Mesh", "m", QUAD)
    for depth in range(3):
        text = instancer("m", [(0, 0, 0)] * 1000, "/m" * (4 - depth), text)
    with pytest.raises(hm.InputError, match="more than 250000 instances"):
        hm.Mesh.load(stage(text))


def test_nested_native_instances_are_counted_before_they_are_visited():
    text = prim("", "p0", prim("Xform", "x"), specifier="class")
    for depth in range(1, 12):
        metadata = f"(instanceable = true\nreferences = </p{depth - 1}>)"
        copies = "".join(prim("", f"c{index}", metadata=metadata) for index in range(10))
        text += prim("", f"p{depth}", copies, specifier="class")
    with pytest.raises(hm.InputError, match="more than 1000000 prims"):
        hm.Mesh.load(stage(text + prim("", "root", metadata="(references = </p11>)")))
