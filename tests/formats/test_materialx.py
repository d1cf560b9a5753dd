"""What MaterialX materials become."""

import numpy as np
import pytest

import horsemat as hm
from helpers import codes, imported, materialx, stored, texel, write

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


def test_channels_normal_maps_and_formulas():
    write("in/orm.png", texel(51, 102, 204))
    nodes = """<image name="i" type="vector3"><input name="file" type="filename" value="orm.png"/></image>
        <separate3 name="c" type="multioutput"><input name="in" type="vector3" nodename="i"/></separate3>
        <power name="p" type="float"><input name="in1" type="float" nodename="c" output="outz"/>
          <input name="in2" type="float" value="2"/></power>
        <normalmap name="n" type="vector3"><input name="in" type="vector3" nodename="i"/>
          <input name="scale" type="float" value="0.5"/></normalmap>
        <noise3d name="z" type="color3"/>"""
    inputs = """<input name="specular_roughness" type="float" nodename="c" output="outy"/>
        <input name="metalness" type="float" nodename="p"/><input name="normal" type="vector3" nodename="n"/>
        <input name="base_color" type="color3" nodename="z"/>"""
    material, report = materialx(nodes, inputs)
    assert (material["roughness"].channel, material["normal"].factor) == ("g", 0.5)
    assert stored(material["metallic"]) == [round(0.8**2 * 255)]
    assert codes(report) == ["dropped-feature"] and "noise3d" in report.diagnostics[0].message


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
        </tiledimage><triplanarprojection name="t" type="color3"><input name="filex" type="filename" value="wood.png"/>
        </triplanarprojection>
        <gltf_pbr name="s" type="surfaceshader"><input name="roughness" type="float" nodename="i"/>
        <input name="base_color" type="color3" nodename="t"/></gltf_pbr></materialx>"""
    material, report = imported(write("in/a.mtlx", text))
    assert material["roughness"].transform["scale"] == [2, 2] and codes(report) == ["dropped-feature"]


def test_a_loop_in_a_graph_is_reported():
    nodes = '<dot name="a" type="float"><input name="in" type="float" nodename="a"/></dot>'
    assert "loop" in str(materialx(nodes, '<input name="metalness" type="float" nodename="a"/>')[1])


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
