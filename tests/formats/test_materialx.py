"""What MaterialX materials become."""

import numpy as np
import pytest

import horsemat as hm
from helpers import flat, imported, materialx, middle, stored, texel, to_srgb, unit, write

pytestmark = pytest.mark.usefixtures("wood")


def test_the_nearest_colour_space_and_file_prefix_apply(wood):
    write("in/near/w.png", wood.read_bytes())
    graph = """<nodegraph name="g" colorspace="srgb_texture" fileprefix="near/">
        <tiledimage name="i" type="color3"><input name="file" type="filename" value="w.png"/>
          <input name="uvtiling" type="vector2" value="2, 3"/></tiledimage>
        <multiply name="x" type="color3"><input name="in1" type="color3" nodename="i"/>
          <input name="in2" type="float" value="0.5"/></multiply>
        <output name="o" type="color3" nodename="x"/></nodegraph>"""
    inputs = '<input name="base_color" type="color3" nodegraph="g" output="o"/>'
    material, report = materialx(graph, inputs, root='colorspace="lin_rec709" fileprefix="far/"')
    albedo = material["albedo"]
    assert (albedo.srgb, albedo.factor[0], albedo.transform["scale"], report.diagnostics) == (
        None,
        0.5,
        [2, 3],
        (),
    )


def test_channels_and_normal_maps_stay_plain():
    write("in/orm.png", texel(51, 102, 204))
    nodes = """<image name="i" type="vector3"><input name="file" type="filename" value="orm.png"/></image>
        <separate3 name="c" type="multioutput"><input name="in" type="vector3" nodename="i"/></separate3>
        <multiply name="p" type="float"><input name="in1" type="float" nodename="c" output="outz"/>
          <input name="in2" type="float" value="0.25"/></multiply>
        <normalmap name="n" type="vector3"><input name="in" type="vector3" nodename="i"/>
          <input name="scale" type="float" value="0.5"/></normalmap>"""
    inputs = """<input name="specular_roughness" type="float" nodename="c" output="outy"/>
        <input name="metalness" type="float" nodename="p"/><input name="normal" type="vector3" nodename="n"/>"""
    material, report = materialx(nodes, inputs)
    assert (material["roughness"].channel, material["normal"].factor) == ("g", 0.5)
    assert (material["metallic"].channel, material["metallic"].factor) == (
        "b",
        0.25,
    ) and not report.diagnostics


@pytest.mark.parametrize(
    ("model", "color", "metal"),
    [
        ("standard_surface", "base_color", "metalness"),
        ("open_pbr_surface", "base_color", "base_metalness"),
        ("gltf_pbr", "base_color", "metallic"),
        ("UsdPreviewSurface", "diffuseColor", "metallic"),
    ],
)
def test_each_shading_model(model, color, metal):
    inputs = f"""<input name="{color}" type="color3" value="0.5, 1, 0" colorspace="srgb_texture"/>
        <input name="{metal}" type="float" value="0.25"/>"""
    material, report = materialx("", inputs, model)
    assert material["albedo"] == pytest.approx((0.214, 1, 0), abs=1e-3)
    assert material["metallic"] == 0.25 and not report.diagnostics


def test_a_bare_shader_is_a_material_and_units_count():
    text = """<materialx version="1.39">
        <tiledimage name="i" type="float"><input name="file" type="filename" value="wood.png"/>
        <input name="realworldimagesize" type="vector2" value="50, 50" unit="centimeter" unittype="distance"/>
        </tiledimage>
        <gltf_pbr name="s" type="surfaceshader"><input name="roughness" type="float" nodename="i"/></gltf_pbr>
        </materialx>"""
    material, report = imported(write("in/a.mtlx", text))
    assert material["roughness"].transform["scale"] == [2, 2] and not report.diagnostics


def test_a_document_that_includes_itself_is_refused():
    text = '<materialx version="1.39"><xi:include href="a.mtlx"/></materialx>'
    assert not hm.convert(write("a.mtlx", text), "out").ok


def test_standard_surface_turns_its_anisotropy_the_other_way_from_gltf():
    """In MaterialX's own graphs, one gives rotate3d 360 times its turns, and the other minus its degrees."""
    inputs = "".join(
        f'<input name="specular_{name}" type="float" value="0.125"/>' for name in ("anisotropy", "rotation")
    )
    assert materialx("", inputs)[0]["anisotropy_rotation"] == pytest.approx(-np.pi / 4)


def test_a_pair_that_materialx_converts_to_a_colour_has_no_blue():
    node = '<convert name="c" type="color3"><input name="in" type="vector2" value="0.25, 0.5"/></convert>'
    inputs = (
        '<input name="base" type="float" value="1"/><input name="base_color" type="color3" nodename="c"/>'
    )
    assert materialx(node, inputs)[0]["albedo"][:3] == (0.25, 0.5, 0)


def image_node(name, kind, file, extra="", space=""):
    space = space and f'colorspace="{space}"'
    port = f'<input name="file" type="filename" value="{file}" {space}/>'
    return f'<image name="{name}" type="{kind}">{port}{extra}</image>'


def fed(name, kind, node):
    return f'<input name="{name}" type="{kind}" nodename="{node}"/>'


def turned_uvs(amount):
    return f"""<texcoord name="uv" type="vector2"/><rotate2d name="r" type="vector2">{fed("in", "vector2", "uv")}
        <input name="amount" type="float" {amount}/></rotate2d>"""


@pytest.mark.parametrize(
    "space",
    [
        *("srgb_texture", "g18_rec709", "g22_rec709", "rec709_display", "acescg", "g22_ap1"),
        *("adobergb", "lin_adobergb", "srgb_displayp3", "lin_displayp3"),
    ],
)
def test_constants_and_maps_agree_with_materialxs_colour_transforms(space):
    write("in/c.png", texel(153, 102, 77))
    color = f'type="color3" value="0.6, 0.4, {77 / 255}"'
    transform = (
        f'<{space}_to_lin_rec709 name="t" type="color3"><input name="in" {color}/></{space}_to_lin_rec709>'
    )
    inputs = f"""<input name="base_color" {color} colorspace="{space}"/>{fed("sheen_color", "color3", "t")}
        {fed("emissive", "color3", "i")}"""
    material, report = materialx(
        transform + image_node("i", "color3", "c.png", space=space), inputs, "gltf_pbr"
    )
    expected = material["sheen_color"]
    assert material["albedo"] == pytest.approx(expected, abs=1e-4) and not report.diagnostics
    assert stored(material["emissive"]) == pytest.approx(to_srgb(np.array(expected)) * 255, abs=0.6)


def test_shaders_and_materials_inherit():
    text = """<materialx version="1.39">
        <standard_surface name="a" type="surfaceshader"><input name="metalness" type="float" value="1"/>
          <input name="specular_roughness" type="float" value="0.1"/></standard_surface>
        <standard_surface name="b" type="surfaceshader" inherit="a">
          <input name="specular_roughness" type="float" value="0.6"/></standard_surface>
        <surfacematerial name="m" type="material"><input name="surfaceshader" type="surfaceshader" nodename="b"/>
        </surfacematerial><surfacematerial name="child" type="material" inherit="m"/></materialx>"""
    library = hm.Library(write("in/a.mtlx", text))
    assert [(each["metallic"], each["roughness"]) for each in library.values()] == [(1, 0.6)] * 2
    for base in ("b", "gone"):
        path = write("in/a.mtlx", text.replace('inherit="a"', f'inherit="{base}"'))
        assert any("inherits from" in each.message for each in hm.validate(path).errors)
        said = str(hm.convert(path, base))
        assert "horsemat failed" not in said and ("ycle" in said or "inherits from" in said)


def test_a_node_gives_its_graph_a_token(wood):
    write("in/t_blue.png", wood.read_bytes())
    nodes = f"""<nodedef name="ND_paint" node="paint"><token name="tint" type="string" value="red"/>
        <output name="out" type="color3"/></nodedef>
        <nodegraph name="NG_paint" nodedef="ND_paint">{image_node("i", "color3", "t_[tint].png", space="srgb_texture")}
        <output name="out" type="color3" nodename="i"/></nodegraph>
        <paint name="p" type="color3"><token name="tint" type="string" value="blue"/></paint>"""
    assert materialx(nodes, fed("base_color", "color3", "p"))[0]["albedo"].source.name == "t_blue.png"
    assert hm.validate("in/a.mtlx").ok


@pytest.mark.parametrize("amount", ['value="1.5707963" unit="radian"', 'value="90" unit="degree"'])
def test_angles_have_units(amount):
    nodes = turned_uvs(f'{amount} unittype="angle"') + image_node(
        "i", "float", "wood.png", fed("texcoord", "vector2", "r")
    )
    rotation = materialx(nodes, fed("metalness", "float", "i"))[0]["metallic"].transform["rotation"]
    assert rotation == pytest.approx(-90)


def test_numbers_need_no_commas():
    assert materialx("", '<input name="base_color" type="color3" value="1 0.5  0"/>')[0]["albedo"] == (
        1,
        0.5,
        0,
    )


@pytest.mark.parametrize("degrees", [0, 30, 180])
def test_a_normal_map_keeps_the_meshs_tangent_when_its_uvs_turn(degrees):
    write("in/n.png", texel(204, 128, 230))
    nodes = turned_uvs(f'value="{degrees}"') + image_node(
        "i", "vector3", "n.png", fed("texcoord", "vector2", "r")
    )
    nodes += f'<normalmap name="n" type="vector3">{fed("in", "vector3", "i")}</normalmap>'
    material, _ = materialx(nodes, fed("normal", "vector3", "n"))
    assert middle(material, view="normal")[:3] == pytest.approx((204, 128, 230), abs=2)


@pytest.mark.parametrize("last", ["bump", "normalmap", "heighttonormal"])
def test_a_height_map_gives_the_normals_of_its_slopes(last):
    """MaterialX's GLSL takes the slope per unit of UV, times scale / 16."""
    down, across = (np.indices((64, 64)) + 0.5) / 64 * 2 * np.pi
    write("in/h.png", np.rint(32767 + 16000 * (np.sin(across) + np.sin(down))).astype(np.uint16))
    scale = '<input name="scale" type="float" value="4"/>'
    nodes = f"""{image_node("h", "float", "h.png")}
        <bump name="bump" type="vector3">{fed("height", "float", "h")}{scale}</bump>
        <heighttonormal name="heighttonormal" type="vector3">{fed("in", "float", "h")}{scale}</heighttonormal>
        <normalmap name="normalmap" type="vector3">{fed("in", "vector3", "heighttonormal")}</normalmap>"""
    material, report = materialx(nodes, fed("normal", "vector3", last))
    slope = 16000 / 65535 * 2 * np.pi * 4 / 16
    expected = unit(np.dstack([-slope * np.cos(across), slope * np.cos(down), np.ones_like(down)]))
    assert np.abs(flat(material, view="normal", size=64)[..., :3] - (expected + 1) * 127.5).max() < 2
    assert not report.diagnostics


def test_vertex_colours_that_only_multiply_the_albedo_need_no_shader():
    nodes = f"""<geomcolor name="g" type="color3"/><multiply name="x" type="color3">{fed("in1", "color3", "g")}
        <input name="in2" type="color3" value="1, 0.5, 0"/></multiply>
        <invert name="v" type="color3">{fed("in", "color3", "g")}</invert>"""
    assert materialx(nodes, fed("base_color", "color3", "x"))[0]["albedo"] == (1, 0.5, 0)
    triangle = hm.Mesh([(-9, -9, 0), (9, -9, 0), (0, 9, 0)], colors=[(1, 0.25, 0, 1)] * 3)
    inverted = materialx(nodes, fed("base_color", "color3", "v"))[0]
    assert middle(inverted, shape=triangle, view="albedo", hdr=True) == pytest.approx((0, 0.75, 1, 1))


def test_a_map_that_lacks_a_udim_tile_gives_its_default():
    write("in/c.1001.png", texel(128, 128, 128)), write("in/r.1002.png", texel(51))
    nodes = image_node("c", "color3", "c.<UDIM>.png", space="srgb_texture")
    nodes += image_node("r", "float", "r.<UDIM>.png", '<input name="default" type="float" value="0.75"/>')
    inputs = fed("base_color", "color3", "c") + fed("roughness", "float", "r")
    text = f'<materialx version="1.39">{nodes}<gltf_pbr name="m" type="surfaceshader">{inputs}</gltf_pbr></materialx>'
    first, second = hm.Library(write("in/a.mtlx", text)).values()
    assert (first["roughness"], second["albedo"], stored(second["roughness"])) == (0.75, (0, 0, 0), [51])


@pytest.mark.parametrize(("element", "count"), [('<a name="a"/>', 500_000), ("<a/>", 1_001)])
def test_a_document_with_too_many_tags_is_refused(element, count):
    path = write("in/a.mtlx", f'<materialx version="1.39">{element * count}</materialx>')
    assert [each.code for each in hm.convert(path, "out").errors] == ["limit-exceeded"]
