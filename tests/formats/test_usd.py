"""What USD materials become."""

import zipfile

import numpy as np
import PIL.Image
import PIL.PngImagePlugin
import pytest

import horsemat as hm
from helpers import codes, flat, imported, middle, mottled, stored, texel, to_linear, write

pytestmark = pytest.mark.usefixtures("wood")

USDA = """#usda 1.0
def Material "m" {
    float inputs:gloss = 0.75
    token outputs:surface.connect = </m/s.outputs:surface>
    def Shader "s" {
        uniform token info:id = "UsdPreviewSurface"
        color3f inputs:diffuseColor.connect = </m/t.outputs:rgb>
        float inputs:roughness.connect = </m.inputs:gloss>
        token outputs:surface
    }
    def Shader "t" {
        uniform token info:id = "UsdUVTexture"
        asset inputs:file = @wood.png@
        float2 inputs:st.connect = </m/x.outputs:result>
        token inputs:wrapS = "mirror"
        float3 outputs:rgb
    }
    def Shader "x" {
        uniform token info:id = "UsdTransform2d"
        float inputs:rotation = 90
        float2 outputs:result
    }
}
"""


@pytest.mark.parametrize("suffix", ["usda", "usdc", "usdz"])
def test_usd_in_each_form(suffix, wood):
    from pxr import Sdf, UsdUtils

    path = write("in/a.usda", USDA)
    if suffix == "usdc":
        Sdf.Layer.FindOrOpen(str(path.absolute())).Export("in/a.usdc")
    if suffix == "usdz":
        UsdUtils.CreateNewUsdzPackage(str(path.absolute()), "a.usdz")
    material, report = imported("a.usdz" if suffix == "usdz" else path.with_suffix(f".{suffix}"))
    assert material["roughness"] == 0.75 and material["albedo"].wrap == ("mirror", "repeat")
    assert material["albedo"].source.read_bytes() == wood.read_bytes() and not report.diagnostics
    # Turning the UVs counter-clockwise turns the picture clockwise. U is then below 0, and mirrored.
    seen = flat(material, view="albedo", size=16)[..., :3].astype(int)
    assert np.abs(seen - np.rot90(mottled(150, 100, 50)[:, ::-1], -1)).max() <= 1


def test_usd_instances_come_in_the_order_of_their_places():
    for name in "123":
        write(
            f"in/{name}.usda",
            USDA.replace("0.75", f"0.{name}")
            .replace('def Material "m"', 'def "r" {\ndef Material "m"')
            .replace("</m", "</r/m")
            + "}",
        )
    uses = "".join(
        f'def "p{name}" (\ninstanceable = true\nreferences = @{name}.usda@</r>\n) {{}}\n' for name in "123"
    )
    library = hm.Library(write("in/all.usda", f"#usda 1.0\n{uses}"))
    assert [each["roughness"] for each in library.values()] == [0.1, 0.2, 0.3]


@pytest.mark.parametrize(
    "change", [('uniform token info:id = "UsdUVTexture"', ""), ("</m/t.outputs", "</m/gone.outputs")]
)
def test_what_a_usd_network_loses_is_reported(change):
    assert codes(imported(write("in/a.usda", USDA.replace(*change)))[1]) == ["dropped-feature"]


def test_materialx_nodes_in_usd():
    text = """#usda 1.0
    def Material "m" {
        token outputs:mtlx:surface.connect = </m/s.outputs:out>
        def Shader "s" {
            uniform token info:id = "ND_standard_surface_surfaceshader"
            color3f inputs:base_color.connect = </m/t.outputs:out>
            float inputs:metalness = 0.5
            bool inputs:thin_walled = 0
            token outputs:out
        }
        def Shader "t" {
            uniform token info:id = "ND_image_color3"
            asset inputs:file = @wood.png@ (colorSpace = "srgb_texture")
            color3f outputs:out
        }
    }"""
    material, report = imported(write("in/a.usda", text))
    assert (material["metallic"], material["albedo"].source.name, report.diagnostics) == (0.5, "wood.png", ())


def preview(inputs, texture="", file="@t.png@", prim=""):
    return write(
        "in/a.usda",
        f"""#usda 1.0
        def Material "m" {prim or "{"}
            token outputs:surface.connect = </m/s.outputs:surface>
            def Shader "s" {{
                uniform token info:id = "UsdPreviewSurface"
                {inputs}
                token outputs:surface
            }}
            def Shader "t" {{
                uniform token info:id = "UsdUVTexture"
                asset inputs:file = {file}
                {texture}
                float3 outputs:rgb
                float outputs:r
                float outputs:a
            }}
        }}""",
    )


MAPPED = "color3f inputs:diffuseColor.connect = </m/t.outputs:rgb>"


def albedo_of(path):
    return to_linear(middle(hm.load(path), view="albedo")[:3] / 255)


@pytest.mark.parametrize(
    ("name", "mode", "chunk", "is_srgb"),
    [
        ("t.png", "RGB", None, True),
        ("t.png", "P", None, True),
        ("t.png", "L", None, False),
        ("t.png", "L", (b"sRGB", b"\0"), True),
        ("t.png", "RGB", (b"gAMA", (100_000).to_bytes(4, "big")), False),
        ("t.jpg", "RGB", None, True),
        ("t.jpg", "L", None, False),
        ("t.bmp", "RGB", None, True),
    ],
)
def test_auto_goes_by_an_images_metadata_and_channels(name, mode, chunk, is_srgb):
    info = PIL.PngImagePlugin.PngInfo()
    if chunk:
        info.add(*chunk)
    PIL.Image.new("L", (8, 8), 128).convert(mode).save(f"in/{name}", pnginfo=info)
    assert albedo_of(preview(MAPPED, file=f"@{name}@"))[0] == pytest.approx(
        0.216 if is_srgb else 0.502, abs=0.01
    )


@pytest.mark.parametrize(
    "space",
    [
        "srgb_rec709_scene",
        "lin_rec709_scene",
        "lin_ap1_scene",
        "lin_ap0_scene",
        "srgb_p3d65_scene",
        "lin_rec2020_scene",
    ],
)
def test_colour_spaces_agree_with_usds_own(space):
    from pxr import Gf

    write("in/t.png", texel(128, 102, 77))
    color = Gf.Vec3f(128, 102, 77) / 255
    expected = list(Gf.ColorSpace("lin_rec709_scene").Convert(Gf.ColorSpace(space), color).GetRGB())
    constant, tag = f"color3f inputs:diffuseColor = {color}", f'(colorSpace = "{space}")'
    inherited = f'(prepend apiSchemas = ["ColorSpaceAPI"]) {{\nuniform token colorSpace:name = "{space}"'
    assert hm.load(preview(f"{constant} {tag}"))["albedo"] == pytest.approx(expected, abs=1e-3)
    assert hm.load(preview(constant, prim=inherited))["albedo"] == pytest.approx(expected, abs=1e-3)
    assert albedo_of(preview(MAPPED, file=f"@t.png@ {tag}")) == pytest.approx(expected, abs=0.01)
    assert albedo_of(preview(MAPPED, prim=inherited)) == pytest.approx(expected, abs=0.01)


def test_the_clearcoat_follows_the_normal_map():
    write("in/t.png", texel(204, 128, 230))
    material = hm.load(
        preview("float inputs:clearcoat = 1\nnormal3f inputs:normal.connect = </m/t.outputs:rgb>")
    )
    assert material["clearcoat_normal"].source == material["normal"].source
    assert material["clearcoat_normal"].factor == material["normal"].factor


def test_glass_goes_out_and_comes_back():
    hm.Material(transmission=1, albedo=(1, 1, 1), ior=1.3).save("in/g.material.json")
    report = hm.convert("in/g.material.json", "out", to="usd")
    text, back = report.outputs[0].read_text(), hm.load(report.outputs[0])
    assert "inputs:opacity = 0\n" in text and "presence" not in text and not report.diagnostics
    assert (back["transmission"], back["opacity"], back["ior"]) == (1, 1, 1.3)


def test_the_alpha_of_an_image_without_one_makes_no_glass():
    material = hm.load(preview("float inputs:opacity.connect = </m/t.outputs:a>", file="@wood.png@"))
    assert (material["transmission"], material["opacity"]) == (0, 1)


@pytest.mark.parametrize("is_packaged", [False, True])
def test_a_map_that_lacks_a_udim_tile_gives_its_fallback(is_packaged):
    other = """def Shader "o" {
        uniform token info:id = "UsdUVTexture"
        asset inputs:file = @m.<UDIM>.png@
        float4 inputs:fallback = (0.25, 0, 0, 1)
        float outputs:r
    }"""
    path = preview(
        f"{MAPPED}\nfloat inputs:metallic.connect = </m/o.outputs:r>",
        file="@c.<UDIM>.png@",
        prim=f"{{\n{other}",
    )
    files = [
        path,
        *(
            write(f"in/{name}.png", mottled(150, 100, 50))
            for name in ("c.1001", "c.1002", "m.1002", "m.1003")
        ),
    ]
    if is_packaged:
        with zipfile.ZipFile(path := "a.usdz", "w") as package:
            for file in files:
                package.write(file, file.name)
    assert hm.convert(path, "out").ok and hm.validate(path).ok
    library = hm.Library("out")
    assert list(library) == ["a/m.1001", "a/m.1002", "a/m.1003"] and library["a/m.1001"]["metallic"] == 0.25


DOCUMENT = """<materialx version="1.39" fileprefix="far/">
    <nodegraph name="G"><input name="level" type="float" value="0.1"/>
      <add name="sum" type="float"><input name="in1" type="float" interfacename="level"/></add>
      <output name="out" type="float" nodename="sum"/></nodegraph>
    <standard_surface name="S" type="surfaceshader"><input name="base_color" type="color3" value="1, 0, 0"/>
      <input name="metalness" type="float" nodegraph="G" output="out"/></standard_surface>
    <surfacematerial name="M" type="material"><input name="surfaceshader" type="surfaceshader" nodename="S"/>
    </surfacematerial></materialx>"""
BLUE = "color3f inputs:base_color = (0, 0, 1)"
DIRECT = 'def Material "Own" (references = @m.mtlx@</MaterialX/Materials/M>) {{\n{}\n}}'
WHOLE = 'def "X" (references = @m.mtlx@) {{\nover "Materials" {{\nover "M" {{\n{}\n}}\n}}\n}}'


def over(name, body):
    return f'over "{name}" {{\n{body}\n}}'


@pytest.mark.parametrize(
    ("layer", "expected"),
    [
        (DIRECT.format(""), {"M": (1, 0.1)}),
        (DIRECT.format(BLUE), {"Own": (0, 0.1)}),
        (WHOLE.format(BLUE), {"M": (0, 0.1)}),
        (WHOLE.format(over("S", BLUE)), {"M": (0, 0.1)}),
        (WHOLE.format(over("ND_standard_surface_surfaceshader", BLUE)), {"M": (0, 0.1)}),
        (DIRECT.format("float inputs:metalness = 1"), {"Own": (1, 1)}),
        (DIRECT.format(over("G", "float inputs:level = 0.5")), {"Own": (1, 0.5)}),
        (DIRECT.format(over("G", over("sum", "float inputs:in2 = 0.5"))), {"Own": (1, 0.6)}),
        (
            WHOLE.format("") + f'\ndef Material "Own" (specializes = </X/Materials/M>) {{\n{BLUE}\n}}',
            {"M": (1, 0.1), "Own": (0, 0.1)},
        ),
        (
            "(subLayers = [@m.mtlx@])\n" + over("MaterialX", over("Materials", over("M", BLUE))),
            {"M": (0, 0.1)},
        ),
    ],
)
def test_a_layer_overrides_a_materialx_file(layer, expected):
    write("in/m.mtlx", DOCUMENT)
    path = write("in/a.usda", f"#usda 1.0\n{layer}")
    assert not hm.convert(path, "out").diagnostics and hm.validate(path).ok
    assert {
        each.name: (each["albedo"][0], each["metallic"]) for each in hm.Library(path).values()
    } == expected


@pytest.mark.parametrize(
    "layer",
    [
        DIRECT.format("float inputs:shine = 1"),
        'def "X" (references = @m.mtlx@) {\n'
        + over("NodeGraphs", over("G", "float inputs:level = 1"))
        + "\n}",
    ],
)
def test_an_override_that_is_not_applied_is_reported(layer):
    write("in/m.mtlx", DOCUMENT)
    assert codes(imported(write("in/a.usda", f"#usda 1.0\n{layer}"))[1]) == ["dropped-feature"]


def variant_set(name, **variants):
    bodies = "\n".join(f'"{key}" {{\n{body}\n}}' for key, body in variants.items())
    return f'variantSet "{name}" = {{\n{bodies}\n}}'


def with_variants(selection="", rough=0.2):
    looks = variant_set(
        "look", dry=over("m", "float inputs:gloss = 0.9"), wet=over("m", f"float inputs:gloss = {rough}")
    )
    material = USDA.removeprefix("#usda 1.0").replace("</m", "</car/m").replace("gloss = 0.75", "gloss")
    others = variant_set("lod", high='def Mesh "a" {}', low='def Mesh "b" {}')
    return (
        f'#usda 1.0\ndef "car" ({selection}\nvariantSets = ["look", "lod"]) {{{material}{looks}\n{others}\n}}'
    )


def roughnesses(text):
    return {each.name: each["roughness"] for each in hm.Library(write("in/a.usda", text)).values()}


def test_unselected_variants_that_differ_are_each_a_material():
    assert roughnesses(with_variants()) == {"m.dry": 0.9, "m.wet": 0.2}
    assert not hm.convert("in/a.usda", "out").diagnostics
    assert roughnesses(with_variants(rough=0.9)) == {"m": 0.9}
    assert roughnesses(with_variants('variants = {string look = "wet"}')) == {"m": 0.2}


def test_instances_share_their_variants():
    write("in/car.usda", with_variants())
    uses = "".join(
        f'def "{name}" (instanceable = true\nreferences = @car.usda@</car>) {{}}\n' for name in "ab"
    )
    assert roughnesses(f"#usda 1.0\n{uses}") == {"m.dry": 0.9, "m.wet": 0.2}


def test_validate_checks_each_unselected_variant():
    (found,) = hm.validate(write("in/a.usda", with_variants(rough=5))).errors
    assert found.code == "out-of-range" and "= 5" in with_variants(rough=5).split("\n")[found.line - 1]


def test_variants_past_the_limit_are_reported():
    names = [f"s{index}" for index in range(30)]
    sets = "\n".join(variant_set(name, a="", b="") for name in names)
    path = write("in/a.usda", f'#usda 1.0\ndef "x" (variantSets = {names}) {{\n{sets}\n}}')
    assert "none is selected, and none is read" in str(hm.convert(path, "out"))


def omni_pbr(inputs):
    text = f"""#usda 1.0
    def Material "m" {{
        token outputs:mdl:surface.connect = </m/s.outputs:out>
        def Shader "s" {{
            uniform token info:implementationSource = "sourceAsset"
            uniform asset info:mdl:sourceAsset = @OmniPBR.mdl@
            uniform token info:mdl:sourceAsset:subIdentifier = "OmniPBR"
            {inputs}
            token outputs:out
        }}
    }}"""
    return imported(write("in/a.usda", text))


def test_omnipbr_maps():
    write("in/orm.png", texel(255, 51, 204)), write("in/n.png", texel(128, 51, 230))
    material, report = omni_pbr("""asset inputs:diffuse_texture = @wood.png@ (colorSpace = "auto")
        color3f inputs:diffuse_tint = (1, 0.5, 1)
        float2 inputs:texture_scale = (2, 3)
        bool inputs:enable_ORM_texture = 1
        asset inputs:ORM_texture = @orm.png@ (colorSpace = "raw")
        float inputs:reflection_roughness_texture_influence = 1
        float inputs:metallic_constant = 0.25
        asset inputs:ao_texture = @@
        asset inputs:normalmap_texture = @n.png@ (colorSpace = "raw")""")
    albedo, roughness = material["albedo"], material["roughness"]
    assert (albedo.source.name, albedo.factor[1], albedo.transform["scale"]) == ("wood.png", 0.5, [2, 3])
    assert (roughness.channel, stored(roughness)[1], material["metallic"]) == ("g", 51, 0.25)
    assert (
        material["normal"].convention == "directx" and not report.diagnostics and hm.validate("in/a.usda").ok
    )


def test_omnipbr_constants_and_what_is_left_out():
    material, report = omni_pbr("""color3f inputs:diffuse_color_constant = (1, 0, 0)
        bool inputs:enable_opacity = 1
        float inputs:opacity_constant = 0.5
        float inputs:emissive_intensity = 5000
        bool inputs:project_uvw = 1""")
    assert (material["albedo"], material["opacity"], material["emissive"]) == ((1, 0, 0), 0.5, (0, 0, 0))
    assert [each.message for each in report.diagnostics] == ['"m": PBR has no place for project_uvw']


PROCEDURAL = """#usda 1.0
def Material "m" {
    token outputs:mtlx:surface.connect = </m/s.outputs:out>
    token outputs:mtlx:displacement.connect = </m/d.outputs:out>
    def Shader "s" {
        uniform token info:id = "ND_standard_surface_surfaceshader"
        bool inputs:thin_walled = false
        float inputs:specular_roughness.connect = </m/r.outputs:out>
        token outputs:out
    }
    def Shader "d" {
        uniform token info:id = "ND_displacement_float"
        float inputs:displacement.connect = </m/r.outputs:out>
        token outputs:out
    }
    def Shader "r" {
        uniform token info:id = "ND_ramplr_float"
        float inputs:valuer = 1
        float outputs:out
    }
}
"""


@pytest.mark.parametrize(
    "text",
    [
        PROCEDURAL,
        PROCEDURAL.replace("mtlx:", ""),
        USDA.replace(
            "float inputs:gloss",
            "token outputs:displacement.connect = </m/t.outputs:rgb>\nfloat inputs:gloss",
        ),
    ],
    ids=["mtlx context", "universal context", "preview surface"],
)
def test_a_displacement_shader_that_is_left_out_is_reported(text):
    (warning,) = hm.convert(write("in/a.usda", text), "out").diagnostics
    assert warning.code == "dropped-feature" and "displacement" in warning.message


def test_a_graph_from_usd_is_written_as_valid_materialx():
    import MaterialX

    from horsemat._formats.materialx.library import new_document

    (path,) = hm.convert(write("in/a.usda", PROCEDURAL), "out", to="materialx").outputs
    document = new_document()
    MaterialX.readFromXmlFile(document, str(path))
    assert document.validate() == (True, "")


def test_a_path_is_anchored_to_the_layer_that_gives_its_value():
    write("in/maps/c.1001.png", texel(1, 2, 3))
    write("in/maps/base.usda", USDA.replace("wood.png", "c.<UDIM>.png"))
    over = 'over "m" {\nover "t" {\nasset inputs:file (colorSpace = "srgb_texture")\n}\n}'
    path = write("in/a.usda", f"#usda 1.0\n(subLayers = [@maps/base.usda@])\n{over}")
    assert codes(hm.convert(path, "out")) == ["approximated"]  # each tile becomes a material


def test_a_display_opacity_may_be_one_number_and_not_an_array():
    path = write("in/a.usda", '#usda 1.0\ndef Cube "c" {\nfloat primvars:displayOpacity = 0.5\n}')
    assert 0 < np.asarray(hm.render(hm.Scene.load(path), size=16))[8, 8, 3] < 255


def test_expression_variables_that_double_each_other_are_refused():
    doubling = "".join(f"string V{n + 1} = '`\"${{V{n}}}${{V{n}}}\"`'\n" for n in range(16))
    text = f'#usda 1.0\n(\nexpressionVariables = {{\nstring V0 = "ab"\n{doubling}}}\nsubLayers = [@`${{V16}}`@]\n)'
    assert codes(hm.convert(write("in/a.usda", text), "out")) == ["limit-exceeded"]


def doubling_classes(count, metadata=""):
    """Each class has two children that refer to the class before it."""
    child = 'def "{}" ({}references = </c{}>) {{}}\n'
    return 'class "c0" {}\n' + "".join(
        f'class "c{n + 1}" {{\n{child.format("a", metadata, n)}{child.format("b", metadata, n)}}}\n'
        for n in range(count)
    )


DEEP = "#usda 1.0\n" + 'def "a" {\n' * 30_000 + "}\n" * 30_000
PAST_A_LIMIT = {
    "nested": DEEP,
    "nested in a sublayer": "#usda 1.0\n(subLayers = [@deep.usda@])",
    "nested by references": '#usda 1.0\nclass "c0" {}\n'
    + "".join(f'class "c{n + 1}" {{\ndef "a" (references = </c{n}>) {{}}\n}}\n' for n in range(300)),
    "doubling": f"#usda 1.0\n{doubling_classes(30)}",
    "doubling in a payload": '#usda 1.0\ndef "a" (payload = @doubling.usda@</c30>) {}',
    "doubling in a variant": """#usda 1.0
        def "a" (variantSets = "s") {
            variantSet "s" = {
                "v" (references = @doubling.usda@</c30>) {}
            }
        }""",
}


@pytest.mark.parametrize("kind", PAST_A_LIMIT)
def test_a_stage_past_a_limit_is_refused_before_usd_composes_it(kind):
    write("in/deep.usda", DEEP)
    write("in/doubling.usda", PAST_A_LIMIT["doubling"])
    report = hm.convert(write("in/a.usda", PAST_A_LIMIT[kind]), "out")
    assert [each.code for each in report.errors] == ["limit-exceeded"]


def test_a_deep_layer_in_a_package_is_refused():
    with zipfile.ZipFile("a.usdz", "w") as package:
        package.writestr("a.usda", DEEP)
    assert codes(hm.convert("a.usdz", "out")) == ["limit-exceeded"]


def test_shared_instances_and_quoted_brackets_count_toward_no_limit():
    quoted = f'# {"{" * 300}\ndef "q" (doc = "{"(" * 300}") {{}}\n'
    text = USDA + quoted + doubling_classes(21, "instanceable = true\n")
    assert not hm.convert(write("in/a.usda", text), "out").errors
