"""MaterialX graphs that become shaders."""

# ruff: noqa: E501 (a document's lines are kept whole)

import json
import pickle
import re
import shutil
import sys
from pathlib import Path

import numpy as np
import pytest

import horsemat as hm
from helpers import (
    ROOT,
    cli,
    codes,
    flat,
    middle,
    mottled,
    pixels,
    plane_points,
    run,
    script,
    texel,
    to_linear,
    to_srgb,
    without_gl,
    write,
)

EXAMPLES = ROOT / "examples/graphs"


def node(category, name, kind, **inputs):
    """Each input is "TYPE VALUE", "TYPE <NODE", "TYPE <NODE.OUTPUT", or "TYPE =INTERFACE"."""
    return f'<{category} name="{name}" type="{kind}">{ports(**inputs)}</{category}>\n'


def ports(**inputs):
    def port(name, given):
        kind, text = given.split(" ", 1)
        source, _, output = text[1:].partition(".")
        how = {
            "<": f'nodename="{source}"' + f' output="{output}"' * bool(output),
            "=": f'interfacename="{source}"',
            "@": f'nodegraph="{source}"',
        }
        return f"""<input name="{name.rstrip("_")}" type="{kind}" {how.get(text[0], f'value="{text}"')}/>"""

    return "".join(port(*each) for each in inputs.items())


def material(name="m", model="standard_surface", **inputs):
    shader = node(model, f"{name}_shader", "surfaceshader", **inputs)
    return shader + node("surfacematerial", name, "material", surfaceshader=f"surfaceshader <{name}_shader")


def document(*parts, path="in/a.mtlx"):
    return write(path, f'<materialx version="1.39" colorspace="lin_rec709">\n{"".join(parts)}</materialx>')


def seen(subject, view="albedo", size=16):
    return flat(subject, view=view, hdr=True, size=size)[..., :3]


def first_error(path):
    return hm.convert(path, "out").errors[0]


# MaterialX's UVs at each pixel of `seen`.
U, V = np.moveaxis(plane_points(16)[..., :2] * 0.5 + 0.5, 2, 0)

RAMP = node("ramplr", "ramp", "float", valuel="float 0.1", valuer="float 0.9")

STRIPES = f"""<nodegraph name="stripes">
<input name="gain" type="float" value="0.5" uimin="0" uimax="2" uiname="Gain &quot;x&quot;" uifolder="Look" doc="How bright"/>
<input name="tint" type="color3" value="1, 0.5, 0.25" uifolder="Look"/>
<input name="length" type="float" value="1" uisoftmin="0" uisoftmax="4"/>
{node("ramplr", "across", "float", valuer="float =length")}
{node("multiply", "scaled", "float", in1="float <across", in2="float =gain")}
{node("multiply", "tinted", "color3", in1="color3 =tint", in2="float <scaled")}
<output name="out" type="color3" nodename="tinted"/></nodegraph>
"""


@pytest.fixture
def stripes():
    return document(
        STRIPES, material(base="float 1", base_color="color3 @stripes", specular_roughness="float 0.3")
    )


def test_a_graphs_inputs_are_parameters_and_need_no_new_program(stripes):
    loaded = hm.load(stripes)
    gain, length, tint = (hm.Shader(loaded.shader).parameters[name] for name in ("gain", "length", "tint"))
    assert (gain.range, gain.label, gain.group, gain.help) == ((0, 2), "Gain 'x'", "Look", "How bright")
    assert (
        length.range == (0, 4) and tint.group == "Look" and loaded["specular_roughness"] == pytest.approx(0.3)
    )
    assert np.allclose(seen(loaded), U[..., None] * 0.5 * (1, 0.5, 0.25), atol=1e-3)
    loaded.update(gain=1, length=0.5, tint=(0, 1, 1))
    image = hm.render(loaded, view="albedo", hdr=True)
    assert image.stats.programs_compiled == 0
    assert np.allclose(seen(loaded), U[..., None] * (0, 0.5, 0.5), atol=1e-3)


@pytest.mark.parametrize("kind", ["float", "integer", "filename"])
def test_an_input_may_have_any_name(kind):
    reserved = re.search(
        r"RESERVED_NAMES\[\] =(.*?);", (ROOT / "libhorsemat/src/shader/uniforms.c").read_text(), re.DOTALL
    )
    names = [
        *re.findall(r"\w+", reserved[1]),
        "in",
        "float",
        "step",
        "hm_x",
        "gl_x",
        "a__b",
        "mx_pattern",
        "vd",
        "X",
        "x",
        "_x",
        "height",
    ]
    write("in/t.png", texel(51))
    for group in np.array_split(names, 6):
        value = {"float": "0.2", "integer": "1", "filename": "t.png"}[kind]
        parts = [node("ramplr", "s0", "float")]
        for index, name in enumerate(group):
            reader = {"float": ("dot", "in"), "integer": ("convert", "in"), "filename": ("image", "file")}[
                kind
            ]
            parts.append(f'<input name="{name}" type="{kind}" value="{value}"/>')
            parts.append(node(reader[0], f"r{index}", "float", **{reader[1]: f"{kind} ={name}"}))
            parts.append(
                node("add", f"s{index + 1}", "float", in1=f"float <s{index}", in2=f"float <r{index}")
            )
        path = document(
            '<nodegraph name="g">',
            *parts,
            f'<output name="o" type="float" nodename="s{len(group)}"/></nodegraph>',
        )
        assert seen(hm.load(path))[0, 0, 0] == pytest.approx(
            len(group) * (1 if kind == "integer" else 0.2), 0.01
        )


def test_materials_that_share_a_graph_share_a_shader():
    definition = f"""<nodedef name="ND_fade" node="fade"><input name="top" type="float" value="1" uimax="1"/>
        <output name="out" type="float"/></nodedef><nodegraph name="NG_fade" nodedef="ND_fade">
        {node("ramplr", "r", "float", valuer="float =top")}<output name="out" type="float" nodename="r"/></nodegraph>"""
    path = document(
        definition,
        node("fade", "first", "float"),
        node("fade", "second", "float", top="float 0.5"),
        material("a", metalness="float <first", specular_roughness="float 0.2"),
        material("b", metalness="float <second", specular_roughness="float 0.7"),
    )
    assert hm.convert(path, "out").ok and len(list(Path("out").rglob("*.matershader"))) == 1
    library = hm.Library("out")
    assert np.allclose(
        [seen(library[key], "metallic")[..., 0] for key in ("a/a", "a/b")], [U, U / 2], atol=1e-3
    )


VIEWS = ["albedo", "roughness", "metallic", "emissive", "opacity", "shaded"]
LAYERED = {
    "standard_surface": "coat sheen emission specular_anisotropy subsurface transmission metalness specular_roughness coat_affect_color coat_affect_roughness base specular",
    "open_pbr_surface": "coat_weight coat_roughness fuzz_weight specular_weight specular_roughness_anisotropy thin_film_weight subsurface_weight transmission_weight geometry_opacity base_metalness",
    "disney_principled": "metallic specular specularTint anisotropic sheen clearcoat specTrans",
    "gltf_pbr": "metallic roughness clearcoat iridescence anisotropy_strength occlusion",
    "UsdPreviewSurface": "metallic roughness clearcoat occlusion",
}  # fmt: skip


@pytest.mark.parametrize("model", LAYERED)
def test_a_shading_model_means_the_same_in_a_shader_as_in_numbers(model):
    names = LAYERED[model].split()
    level = node("ramplr", "level", "float", valuel="float 0.4", valuer="float 0.4")
    plain = hm.load(document(material(model=model, **dict.fromkeys(names, "float 0.4"))))
    generated = hm.load(document(level, material(model=model, **dict.fromkeys(names, "float <level"))))
    assert plain.shader == "PBR" != generated.shader
    assert np.abs(pixels(plain).astype(int) - pixels(generated)).max() <= 1


def test_images_keep_their_orientation_colour_space_and_addressing():
    image = mottled(180, 90, 40, size=(16, 16))
    write("in/c.png", image)
    nodes = node("image", "photo", "color3", file="filename c.png", filtertype="string closest").replace(
        '"c.png"', '"c.png" colorspace="srgb_texture"'
    )
    nodes += RAMP + node("multiply", "x", "color3", in1="color3 <photo", in2="float <ramp")
    loaded = hm.load(document(nodes, material(model="gltf_pbr", base_color="color3 <x")))
    assert loaded["photo"].srgb and loaded["photo"].filter == "nearest"
    assert np.allclose(seen(loaded), to_linear(image / 255) * (0.1 + 0.8 * U[..., None]), atol=3e-3)


def test_a_normal_map_in_a_graph_lies_as_a_plain_one_does():
    write("in/n.png", texel(180, 100, 230))
    nodes = node("image", "i", "vector3", file="filename n.png") + node(
        "normalmap", "n", "vector3", in_="vector3 <i"
    )
    plain, generated = (
        hm.load(document(nodes, RAMP, material(normal="vector3 <n", **more)))
        for more in ({}, {"metalness": "float <ramp"})
    )
    assert plain.shader == "PBR" != generated.shader
    assert np.abs(pixels(plain, view="normal").astype(int) - pixels(generated, view="normal")).max() <= 1


def test_object_space_follows_the_object_and_time_passes():
    def drawn(nodes, **options):
        scene, moved = hm.Scene(), np.eye(4)
        moved[:3] = [[2, 0, 0, 0.5], [0, 2, 0, 0], [0, 0, 2, 0]]
        scene.add(
            hm.Mesh.shape("plane"),
            hm.load(document(nodes, '<output name="o" type="vector3" nodename="p"/>')),
            moved,
        )
        return middle(scene, hdr=True, camera=hm.Camera((1, 1, 5), target=(1, 1, 0)), **options)[:3]

    assert drawn(node("position", "p", "vector3")) == pytest.approx((0.25, 0.5, 0), abs=1e-3)
    assert drawn(node("position", "p", "vector3", space="string world")) == pytest.approx((1, 1, 0), abs=1e-3)
    clock = node("time", "t", "float") + node("frame", "f", "float")
    assert drawn(
        clock + node("combine3", "p", "vector3", in1="float <t", in2="float <f"), time=2
    ) == pytest.approx((2, 48, 0))


def test_a_tiny_number_keeps_its_digits():
    nodes = RAMP + node("multiply", "a", "float", in1="float <ramp", in2="float 0.00000025")
    nodes += node("multiply", "b", "float", in1="float <a", in2="float 4000000")
    assert np.allclose(
        seen(hm.load(document(nodes, '<output name="o" type="float" nodename="b"/>')))[..., 0],
        0.1 + 0.8 * U,
        atol=1e-3,
    )


@pytest.mark.unsanitized
@pytest.mark.skipif(not shutil.which("xvfb-run"), reason="needs Xvfb")
def test_patterns_are_what_materialxs_own_renderer_draws():
    write("in/c.png", np.repeat(np.repeat(mottled(180, 90, 40, size=(8, 8)), 32, 0), 32, 1))
    tiled = node("texcoord", "uv", "vector2") + node(
        "multiply", "st", "vector2", in1="vector2 <uv", in2="float 3"
    )
    at = {"texcoord": "vector2 <st"}
    patterns = {
        "noise2d": at, "worleynoise2d": at, "cellnoise2d": at, "fractal3d": {}, "checkerboard": {}, "tiledcircles": {},
        "ramp4": {"valuetl": "color3 1, 0, 0", "valuebr": "color3 0, 1, 0"},
        "hextiledimage": {"file": "filename c.png", **at},
        "triplanarprojection": {"filez": "filename c.png"},
        "image": {"file": "filename c.png", "uaddressmode": "string constant", "vaddressmode": "string mirror", "default": "color3 0, 0, 1", **at},
    }  # fmt: skip
    parts = [tiled]
    for name, inputs in patterns.items():
        kind = "float" if name in ("worleynoise2d", "cellnoise2d") else "color3"
        parts += [
            node(name, f"n_{name}", kind, **inputs),
            f'<output name="{name}" type="{kind}" nodename="n_{name}"/>',
        ]
    parts += [
        node("blur", "soft", "color3", in_="color3 <n_image"),
        '<output name="blur" type="color3" nodename="soft"/>',
    ]
    path = document(*parts).absolute()
    run(
        "xvfb-run",
        "-a",
        sys.executable,
        ROOT / "tests/materialx_reference.py",
        "expected.npz",
        128,
        "in",
        path,
        check=True,
    )
    expected, library = np.load("expected.npz"), hm.Library(path)
    for name in (*patterns, "blur"):
        ours = flat(library[name], size=128, hdr=True)[..., :3]
        assert 255 * np.abs(to_srgb(ours) - to_srgb(expected[f"{path}:{name}"])).mean() < 2, name


def chain(count, fan_in):
    """Each node reads the one before it, `fan_in` times."""
    parts = [node("ramplr", "n0", "float", valuer="float 1")]
    for index in range(1, count):
        before = f"float <n{index - 1}"
        parts.append(node("max", f"n{index}", "float", in1=before, in2=before if fan_in == 2 else "float 0"))
    return document(*parts, material(metalness=f"float <n{count - 1}"))


@pytest.mark.parametrize("fan_in", [1, 2])
def test_a_long_graph_draws_and_a_shared_node_is_generated_once(fan_in):
    loaded = hm.load(chain(400, fan_in))
    assert np.allclose(seen(loaded, "metallic")[..., 0], U, atol=1e-3)
    assert Path(loaded.shader).read_text().count("mx_ramplr_float(") == 2  # its definition and its call


def test_a_graph_past_the_limit_is_refused():
    assert first_error(chain(2100, 1)).code == "limit-exceeded"


@pytest.mark.parametrize(
    ("nodes", "code", "said"),
    [
        (node("dot", "a", "float", in_="float <a"), "invalid-source", "loop"),
        (node("noise4d", "a", "float"), "invalid-source", "noise3d"),
        (node("ramplr", "a", "matrix33"), "wrong-type", "no ramplr node of type"),
        (
            node("absval", "a", "float", in_="float <c") + node("noise2d", "c", "color3"),
            "wrong-type",
            "connected to a color3",
        ),
        (
            node("absval", "a", "float", in_="float <c") + node("constant", "c", "color3"),
            "wrong-type",
            "connected to a color3",
        ),
        (node("absval", "a", "float", in_="float <gone"), "invalid-source", 'no node "gone"'),
        (node("ramplr", "a", "float", valuel="float dark"), "wrong-type", "dark"),
    ],
)
def test_a_mistake_is_an_error_at_its_line(nodes, code, said):
    path = document("\n\n", nodes, material(metalness="float <a"), material("sound"))
    report = hm.convert(path, "out")
    (error,) = report.errors
    assert (error.code, error.line) == (code, 4) and said in str(error)
    assert list(hm.Library("out")) == ["a/sound"]


def test_a_definition_that_uses_itself_is_an_error():
    definition = f"""<nodedef name="ND_x" node="x"><output name="out" type="float"/></nodedef>
        <nodegraph name="NG_x" nodedef="ND_x">{node("x", "n", "float")}<output name="out" type="float" nodename="n"/></nodegraph>"""
    assert (
        "uses itself"
        in first_error(document(definition, node("x", "a", "float"), material(metalness="float <a"))).message
    )


def with_code(code, **more):
    write("in/own.glsl", code)
    definition = """<nodedef name="ND_own" node="own"><input name="amount" type="float" value="0.25"/>
        <output name="out" type="float"/></nodedef>
        <implementation name="IM_own" nodedef="ND_own" file="own.glsl" function="own" target="genglsl"/>"""
    return document(definition, node("own", "a", "float"), material(metalness="float <a"), **more)


def test_a_documents_own_code_runs_with_its_includes():
    write("in/lib/twice.glsl", "float twice(float x) { return 2.0 * x; }")
    path = with_code(
        '#include "lib/twice.glsl"\r\n#include "lib/mx_noise.glsl"\r\n'
        "void own(float amount, out float result) { result = twice(amount) + 0.0 * mx_cell_noise_float(1.0); }"
    )
    assert seen(hm.load(path), "metallic")[0, 0, 0] == pytest.approx(0.5)
    assert hm.convert(path, "back", to="materialx").ok
    shutil.rmtree("in")
    assert seen(hm.load("back/a/m.mtlx"), "metallic")[0, 0, 0] == pytest.approx(0.5)


@pytest.mark.parametrize(
    "directive",
    ['#include "{}"', '  # include "{}"', '#/**/include "{}"', '#\\\ninclude "{}"', 'x #include "{}"'],
)
def test_a_documents_own_code_reads_nothing_outside_the_sources(directive):
    secret = write("private/key.glsl", "const float SECRET_WORD = 1.0;").absolute()
    with_code(directive.format(secret) + "\nvoid own(float amount, out float result) { result = amount; }")
    report = hm.convert("in", "out")
    written = "".join(each.read_text() for each in Path("out").rglob("*") if each.is_file())
    assert "SECRET_WORD" not in str(report) + written


@pytest.mark.unsanitized
def test_a_documents_own_code_is_stopped_if_it_never_ends():
    with_code("""void own(float amount, out float result) { result = amount;
        for (int i = 0; i < 60000; i++) for (int j = 0; j < 60000; j++) result += sin(result + gl_FragCoord.x + float(i ^ j)); }""")
    document(material(), path="in/b.mtlx")
    report = hm.thumbnails("in", "out", size=2048, time_limit=3)
    assert codes(report) == ["worker-lost"] and Path("out/b/m.png").exists()


def test_it_outlives_the_cache_and_needs_no_materialx(stripes, monkeypatch):
    monkeypatch.setenv("HORSEMAT_CACHE_DIR", str(Path("cache").absolute()))
    loaded = hm.load(stripes)
    expected, pickled = seen(loaded), pickle.dumps(loaded)
    loaded.save("saved/s.material.json")
    assert hm.convert(stripes, "out").ok and hm.validate(["out", "saved"]).diagnostics == ()
    shutil.rmtree("cache")
    shutil.rmtree("in")
    for each in (hm.load("saved/s.material.json"), hm.load("out/a/m.material.json"), pickle.loads(pickled)):
        assert np.array_equal(seen(each), expected)
    code = """
        import sys
        hm.render(hm.load("out/a/m.material.json"), size=4)
        print("MaterialX" in sys.modules)
    """
    assert script(code) == "False\n"
    assert "Apache-2.0" in next(Path("out").rglob("*.matershader")).read_text()


def test_it_is_drawn_with_a_cache_that_cannot_be_written(stripes, monkeypatch):
    monkeypatch.setenv("HORSEMAT_CACHE_DIR", str(write("a-file", "").absolute()))
    assert seen(hm.load(stripes)).any()


def test_converting_it_needs_no_driver_and_gives_the_same_bytes_anywhere(stripes):
    for folder in ("first", "second"):
        assert (
            cli(
                "convert", "in", "-o", folder, **without_gl(), HORSEMAT_CACHE_DIR=f"{folder}-cache"
            ).returncode
            == 0
        )
    first, second = (Path(each, "a/m.material.json").read_text() for each in ("first", "second"))
    assert first == second and str(Path.cwd()) not in first


def test_it_is_drawn_by_vulkan_and_exported(stripes):
    loaded = hm.load(stripes)
    assert np.abs(pixels(loaded, backend="vulkan").astype(int) - pixels(loaded, backend="gl")).mean() < 1
    assert (
        cli(
            "compile", stripes, "-o", "build", "--target", "spirv", "--target", "hlsl", "--target", "msl"
        ).returncode
        == 0
    )
    assert len(list(Path("build").glob("stripes_*.frag.*"))) == 3


def test_it_goes_back_to_materialx_as_a_graph_with_its_edits():
    write("in/c.png", mottled(180, 90, 40))
    nodes = node("image", "photo", "float", file="filename c.png") + node("noise2d", "unused", "float")
    source = STRIPES.replace('value="1, 0.5, 0.25"', 'value="1, 0.5, 0.25" colorspace="srgb_texture"')
    document(
        source, nodes, material(base_color="color3 @stripes", metalness="float <photo"), material("other")
    )
    assert hm.convert("in", "library").ok
    shutil.rmtree("in")
    edited = hm.load("library/a/m.material.json")
    edited.update(gain=1.5, tint=(0.2, 0.4, 0.6))
    edited.save()
    report = hm.convert("library/a/m.material.json", "out", to="materialx")
    text = Path("out/m.mtlx").read_text()
    assert not report.diagnostics and hm.validate("out").ok
    assert (
        'nodegraph name="stripes"' in text
        and 'uifolder="Look"' in text
        and "unused" not in text
        and "other" not in text
    )
    assert np.abs(pixels(hm.load("out/m.mtlx")).astype(int) - pixels(edited)).max() <= 1


def test_a_child_goes_back_to_materialx_as_its_parents_graph(stripes):
    hm.convert(stripes, "library")
    write("library/base.material.json", {"parent": "a/m.material.json"})
    values = {"gain": {"type": "scalar", "value": 1.5}}
    child = write("library/child.material.json", {"parent": "base.material.json", "parameters": values})
    assert not hm.convert(child, "out", to="materialx").diagnostics
    assert 'nodegraph name="stripes"' in Path("out/child.mtlx").read_text()
    assert np.abs(pixels(hm.load("out/child.mtlx")).astype(int) - pixels(hm.load(child))).max() <= 1


def test_a_damaged_stored_graph_fails_only_its_material(stripes):
    hm.convert(stripes, "library")
    stored = json.loads(Path("library/a/m.material.json").read_text())
    stored["metadata"]["materialx"]["document"] = "<materialx"
    write("library/a/m.material.json", stored)
    (error,) = hm.convert("library", "out", to="materialx").errors
    assert "fault in horsemat" not in str(error)


def test_a_graph_inside_usd_is_drawn_with_the_materials_inputs_as_parameters():
    stage = """#usda 1.0
        def Material "m" {
            float inputs:reach = 0.5 (displayName = "Reach")
            token outputs:mtlx:surface.connect = </m/s.outputs:out>
            def Shader "s" {
                uniform token info:id = "ND_standard_surface_surfaceshader"
                float inputs:metalness.connect = </m/r.outputs:out>
                token outputs:out
            }
            def Shader "r" {
                uniform token info:id = "ND_ramplr_float"
                float inputs:valuer.connect = </m.inputs:reach>
                float outputs:out
            }
        }"""
    loaded = hm.load(write("in/a.usda", stage))
    assert loaded["reach"] == 0.5 and hm.Shader(loaded.shader).parameters["reach"].label == "Reach"
    assert np.allclose(seen(loaded, "metallic")[..., 0], U / 2, atol=1e-3)


def stack(*nodes, **inputs):
    return document(*nodes, material(model="surface", **inputs))


DIFFUSE = node("oren_nayar_diffuse_bsdf", "d", "BSDF", color="color3 0.5, 0.25, 0")
GLOSS = node("dielectric_bsdf", "g", "BSDF", roughness="vector2 0.16, 0.16", ior="float 1.4")
METAL = node(
    "conductor_bsdf",
    "c",
    "BSDF",
    ior="color3 1, 1, 1",
    extinction="color3 2, 2, 0",
    roughness="vector2 0.25, 0.25",
)
PLASTIC = DIFFUSE + GLOSS + node("layer", "p", "BSDF", top="BSDF <g", base="BSDF <d")


@pytest.mark.parametrize(
    ("nodes", "top", "expected"),
    [
        (DIFFUSE, "d", {"albedo": (0.5, 0.25, 0), "specular": 0}),
        (PLASTIC, "p", {"albedo": (0.5, 0.25, 0), "roughness": 0.4, "ior": 1.4, "specular": 1, "metallic": 0}),
        (METAL, "c", {"albedo": (0.5, 0.5, 0), "metallic": 1, "roughness": 0.5}),  # k^2 / (4 + k^2)
        (METAL + GLOSS + node("layer", "x", "BSDF", top="BSDF <g", base="BSDF <c"), "x", {"metallic": 1, "clearcoat": 1, "clearcoat_roughness": 0.4}),
        (PLASTIC + METAL + node("mix", "x", "BSDF", fg="BSDF <c", bg="BSDF <p", mix="float 0.5"), "x", {"metallic": 0.5, "albedo": (0.5, 0.375, 0), "specular": 1}),
        (node("dielectric_bsdf", "x", "BSDF", scatter_mode="string RT"), "x", {"transmission": 1, "albedo": (1, 1, 1)}),
        (DIFFUSE + node("sheen_bsdf", "s", "BSDF", roughness="float 0.25") + node("layer", "x", "BSDF", top="BSDF <s", base="BSDF <d"), "x", {"sheen_color": (1, 1, 1), "sheen_roughness": 0.5}),
    ],
)  # fmt: skip
def test_common_stacks_of_bsdfs_are_mapped(nodes, top, expected):
    loaded = hm.load(stack(nodes, bsdf=f"BSDF <{top}"))
    for name, value in expected.items():
        assert loaded[name] == pytest.approx(value, abs=1e-5), name


def test_a_stack_may_have_patterns_and_emit():
    nodes = PLASTIC + METAL + RAMP + node("mix", "x", "BSDF", fg="BSDF <c", bg="BSDF <p", mix="float <ramp")
    loaded = hm.load(
        stack(nodes, node("uniform_edf", "e", "EDF", color="color3 0, 2, 0"), bsdf="BSDF <x", edf="EDF <e")
    )
    assert np.allclose(seen(loaded, "metallic")[..., 0], 0.1 + 0.8 * U, atol=1e-3)
    assert np.allclose(seen(loaded, "emissive"), (0, 2, 0))


@pytest.mark.parametrize(
    "nodes",
    [
        node("chiang_hair_bsdf", "x", "BSDF"),
        PLASTIC
        + node("layer", "q", "BSDF", top="BSDF <g", base="BSDF <p")
        + node("layer", "x", "BSDF", top="BSDF <g", base="BSDF <q"),
        node("layer", "x", "BSDF", top="BSDF <x"),
    ],
)
def test_any_other_stack_is_an_error_and_gives_no_material(nodes):
    assert first_error(stack(nodes, bsdf="BSDF <x")).line and not list(Path("out").rglob("*.material.json"))


@pytest.mark.parametrize("path", sorted(EXAMPLES.glob("*.mtlx")), ids=lambda path: path.stem)
def test_the_example_graphs_are_sound(path):
    assert hm.validate(path).ok and pixels(hm.load(path))[16].std(0).max() > 5


def test_a_format_with_no_graphs_gets_baked_maps_and_is_told_so():
    source = EXAMPLES / "worn_paint.mtlx"
    report = hm.convert(source, "out", to="glb")
    baked, graph = (flat(hm.load(each), size=512).astype(float) for each in (report.outputs[0], source))
    assert "baked" in codes(report) and 10 * np.log10(255**2 / np.mean((baked - graph) ** 2)) > 40
    assert not hm.load(report.outputs[0]).metadata


def displaced(source):
    return (
        node("displacement", "d", "displacementshader", displacement=source)
        + node("standard_surface", "s", "surfaceshader")
        + node(
            "surfacematerial",
            "m",
            "material",
            surfaceshader="surfaceshader <s",
            displacementshader="displacementshader <d",
        )
    )


@pytest.mark.parametrize(
    "parts", [displaced("float <ramp"), material(model="UsdPreviewSurface", displacement="float <ramp")]
)
def test_a_procedural_displacement_is_reported(parts):
    path = document(RAMP, parts)
    (warning,) = hm.convert(path, "out").diagnostics
    assert warning.code == "dropped-feature" and "displacement is left out" in warning.message
    with pytest.warns(UserWarning, match="displacement is left out"):
        hm.load(path)


def test_a_preview_surface_keeps_its_height_map_beside_a_procedural_input():
    write("in/h.png", mottled(100, 100, 100))
    image = node("image", "h", "float", file="filename h.png")
    path = document(
        RAMP, image, material(model="UsdPreviewSurface", displacement="float <h", roughness="float <ramp")
    )
    assert "dropped-feature" not in codes(hm.convert(path, "out", to="materialx"))
    assert hm.load(path)["height"].source.name == "h.png"


@pytest.mark.parametrize(("back", "expected"), [("other", ["dropped-feature"]), ("s", [])])
def test_a_different_shader_for_back_faces_is_reported(back, expected):
    shaders = [node("standard_surface", name, "surfaceshader") for name in ("s", "other")]
    sides = {"surfaceshader": "surfaceshader <s", "backsurfaceshader": f"surfaceshader <{back}"}
    path = document(*shaders, node("surfacematerial", "m", "material", **sides))
    assert codes(hm.convert(path, "out")) == expected


def test_an_image_is_found_inside_a_node_that_has_an_input_of_an_older_type():
    write("in/h.png", texel(51, 51, 51))
    definition = f"""<nodedef name="ND_dirt" node="dirt">{ports(tint="color3 1, 1, 1")}<output name="out" type="float"/></nodedef>
    <nodegraph name="NG_dirt" nodedef="ND_dirt">{node("image", "h", "float", file="filename h.png")}
    <output name="out" type="float" nodename="h"/></nodegraph>"""
    dirt = node("dirt", "d", "float", tint="vector3 1, 1, 1")
    path = document(definition, dirt, material(specular_roughness="float <d"))
    assert hm.load(path)["roughness"].source.name == "h.png"
