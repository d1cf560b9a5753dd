"""Writing OpenPBR: its inputs by the formulas of its node graph, what comes back, and whether MaterialX accepts it."""

import math

import MaterialX
import numpy as np
import PIL.Image
import pytest
from MaterialX import PyMaterialXGenGlsl, PyMaterialXGenShader

import horsemat as hm
from helpers import bumps, cli, codes, write

LIBRARY = MaterialX.createDocument()
MaterialX.loadLibraries(
    MaterialX.getDefaultDataLibraryFolders(), MaterialX.getDefaultDataSearchPath(), LIBRARY
)


def generate_glsl(element):
    generator = PyMaterialXGenGlsl.GlslShaderGenerator.create()
    context = PyMaterialXGenShader.GenContext(generator)
    context.registerSourceCodeSearchPath(MaterialX.getDefaultDataSearchPath())
    colors = PyMaterialXGenShader.DefaultColorManagementSystem.create(generator.getTarget())
    colors.loadLibrary(LIBRARY)
    generator.setColorManagementSystem(colors)
    return generator.generate("m", element, context).getSourceCode("pixel")


class Exported:
    """A material's document, once MaterialX and `validate` have accepted it."""

    def __init__(self, material, shading_model="open_pbr"):
        self.report = hm.convert(material, "out", to="materialx", shading_model=shading_model)
        assert self.report.ok, self.report
        (self.path,) = (path for path in self.report.outputs if path.suffix == ".mtlx")
        self.document = MaterialX.createDocument()
        MaterialX.readFromXmlFile(self.document, str(self.path))
        self.document.setDataLibrary(LIBRARY)
        assert self.document.validate() == (True, "")
        (node,) = self.document.getMaterialNodes()
        self.shader = node.getConnectedNode("surfaceshader")
        assert "void main" in generate_glsl(node)
        checked = hm.validate(self.path)
        assert checked.ok, checked

    def __getitem__(self, name):
        return numbers(self.shader.getInput(name) or self.shader.getNodeDef().getActiveInput(name))

    def said(self, code):
        return " ".join(each.message for each in self.report.diagnostics if each.code == code)

    def difference_from(self, material):
        first, second = (
            np.asarray(hm.render(each, size=64), float) for each in (material, hm.load(self.path))
        )
        return np.abs(first - second)[..., :3].mean()


def numbers(port):
    return np.array(port.getValueString().split(","), float).squeeze()


def waves(seed, low=0.15, high=0.95, channels=1, **options):
    rng, (y, x) = np.random.default_rng(seed), np.indices((32, 32)) / 32 * 2 * np.pi
    planes = np.dstack([np.sin(a * x + b * y + c) for a, b, c in rng.integers(1, 4, (channels, 3))])
    pixels = np.rint(255 * (low + (high - low) * (planes + 1) / 2)).astype(np.uint8)
    return hm.Texture(write(f"in/{seed}.png", pixels), **options)


def color(seed, **options):
    return waves(seed, channels=3, **options)


def relief(seed):
    return hm.Texture(write(f"in/{seed}.png", bumps(seed=seed)))


LAYERS = {
    "base": lambda n: {
        "metallic": waves(n, 0, 1),
        "normal": relief(n + 1),
        "ior": waves(n + 2, 0.6, 1, factor=2),
    },
    "specular": lambda n: {"specular": waves(n), "specular_color": color(n + 1, factor=(1.5, 1, 1))},
    "specular on metal": lambda n: {"specular": waves(n), "metallic": waves(n + 1, 0, 1)},
    "emission": lambda n: {
        "emissive": color(n, factor=(2, 1, 0.5)),
        "emissive_strength": waves(n + 1, 0, 0.3),
    },
    "coat": lambda n: {
        "clearcoat": waves(n, 0, 1),
        "clearcoat_roughness": waves(n + 1, 0, 0.25),
        "clearcoat_normal": relief(n + 2),
    },
    "fuzz": lambda n: {"sheen_color": color(n), "sheen_roughness": waves(n + 1)},
    "thin film": lambda n: {
        "iridescence": waves(n),
        "iridescence_thickness_mix": waves(n + 1),
        "metallic": 0.5,
    },
    "anisotropy": lambda n: {"anisotropy": waves(n), "metallic": 1},
    "tangent": lambda n: {
        "anisotropy": 0.8,
        "anisotropy_rotation": 0.6,
        "anisotropy_direction": color(n),
        "metallic": 1,
    },
    "thin glass": lambda n: {"transmission": waves(n)},
    "solid glass": lambda n: {"transmission": waves(n), "thickness": 1},
    "prism": lambda n: {"transmission": 1, "thickness": 1, "dispersion": waves(n, factor=3)},
    "leaf": lambda n: {"diffuse_transmission": waves(n), "diffuse_transmission_color": color(n + 1)},
    "volume": lambda n: {
        "transmission": 1,
        "thickness": 1,
        "attenuation_color": color(n),
        "attenuation_distance": 2,
    },
    "partial volume": lambda n: {
        "transmission": waves(n),
        "thickness": 1,
        "attenuation_color": color(n + 1),
        "attenuation_distance": 2,
    },
    "coated glass": lambda n: {"transmission": 1, "thickness": 1, "clearcoat": waves(n), "roughness": 0.1},
    "subsurface": lambda n: {"subsurface": waves(n), "subsurface_color": (1, 0.4, 0.2)},
    "subsurface radius": lambda n: {
        "subsurface": 1,
        "subsurface_color": color(n),
        "subsurface_radius": waves(n + 1, 0.7, 1),
    },
    "blended": lambda n: {"opacity": waves(n), "states": {"blend_mode": "alpha"}},
    "cut-out": lambda n: {"opacity": waves(n), "alpha_cutoff": 0.4, "states": {"blend_mode": "mask"}},
    "parallax": lambda n: {"height": waves(n), "height_scale": 0.05},
}
EVERY_LAYER = (
    "base",
    "specular",
    "emission",
    "coat",
    "fuzz",
    "thin film",
    "anisotropy",
    "thin glass",
    "subsurface",
)


def seeded(seed, *layers):
    parameters = {"albedo": color(1000 * seed), "roughness": waves(1000 * seed + 1, 0.3, 0.8)}
    for index, layer in enumerate(layers, 1):
        parameters = parameters | LAYERS[layer](1000 * seed + 10 * index)
    return parameters


@pytest.mark.parametrize("layer", LAYERS)
def test_a_layer_of_maps_comes_back(layer):
    material = hm.Material(**seeded(1, layer))
    exported = Exported(material)
    assert not exported.said("dropped-feature")
    assert exported.difference_from(material) < 1


@pytest.mark.parametrize("seed", range(3))
def test_maps_in_every_layer_come_back(seed):
    material = hm.Material(**seeded(seed, *EVERY_LAYER) | {"metallic": waves(999, 0, 1)})
    assert Exported(material).difference_from(material) < 1


@pytest.mark.parametrize("name", [name for name, each in hm.presets.items() if each.shader == "PBR"])
def test_a_bundled_material_comes_back_but_for_what_is_reported(name):
    exported, expected = Exported(hm.presets[name]), hm.presets[name].copy()
    lost = {"brick": {"ao": 1}, "tiles": {"ao": 1}, "glass": {"thickness": 1}}.get(name, {})
    assert exported.said("dropped-feature").partition("no place for ")[2] == ", ".join(lost)
    for parameter, value in lost.items():
        del expected[parameter]  # or else the number would be its texture's factor
        expected[parameter] = value
    assert exported.difference_from(expected) < 1


@pytest.mark.parametrize(
    ("material", "shading_model", "category"),
    [
        ({"clearcoat": 1, "subsurface_radius": 0.2}, "auto", "gltf_pbr"),
        ({"subsurface": 0.1}, "auto", "open_pbr_surface"),
        ({"subsurface": 0.1}, "gltf_pbr", "gltf_pbr"),
        ({}, "open_pbr", "open_pbr_surface"),
        ({"shader": "Phong"}, "open_pbr", "open_pbr_surface"),
        ({"shader": "Unlit"}, "open_pbr", "surface_unlit"),
    ],
)
def test_which_shading_model_is_written(material, shading_model, category):
    parameters = dict(material)
    exported = Exported(hm.Material(parameters.pop("shader", "PBR"), **parameters), shading_model)
    assert exported.shader.getCategory() == category
    assert ("subsurface" in exported.said("dropped-feature")) == (category == "gltf_pbr")


def test_another_shading_model_converts_again():
    hm.Material().save("in/m.material.json")
    assert hm.convert("in", "out", to="materialx").outputs
    assert not hm.convert("in", "out", to="materialx").outputs
    assert (
        cli("convert", "in", "-o", "out", "--to", "materialx", "--shading-model", "open_pbr").returncode == 0
    )
    assert not hm.convert("in", "out", to="materialx", shading_model="open_pbr").outputs
    assert MaterialX.readFile(MaterialX.FilePath("out/m.mtlx")).count("<open_pbr_surface") == 1


@pytest.mark.parametrize(("to", "shading_model"), [("usd", "open_pbr"), ("materialx", "openpbr")])
def test_a_shading_model_that_cannot_apply_is_refused(to, shading_model):
    with pytest.raises(hm.UsageError, match="shading_model"):
        hm.convert(hm.Material(), "out", to=to, shading_model=shading_model)


@pytest.mark.parametrize(
    ("weight", "coat", "roughness", "anisotropy"),
    [(1, 0.2, 0.4, 0), (0.5, 0.3, 0.2, 0), (0.99, 0.5, 0.59, 0), (0.4, 0.9, 0.8, 0), (0.7, 0.2, 0.3, 0.6)],
)
def test_openpbrs_graph_arrives_at_the_base_that_was_given(weight, coat, roughness, anisotropy):
    out = Exported(
        hm.Material(clearcoat=weight, clearcoat_roughness=coat, roughness=roughness, anisotropy=anisotropy)
    )
    base, ratio = out["specular_roughness"], 1 - out["specular_roughness_anisotropy"]
    effective = (1 - weight) * base + weight * min(base**4 + 2 * out["coat_roughness"] ** 4, 1) ** 0.25
    along = effective**2 * math.sqrt(2 / (1 + ratio**2))
    alpha = roughness**2  # and along the tangent as in KHR_materials_anisotropy
    assert np.sqrt([along, along * ratio]) == pytest.approx(
        np.sqrt([alpha + (1 - alpha) * anisotropy**2, alpha]), abs=1e-3
    )
    ior = out["specular_ior"]
    assert (1 - weight) * ior + weight * ior / out["coat_ior"] == pytest.approx(1.5)
    assert (out["coat_ior"], out["coat_darkening"], codes(out.report)) == (1.5, 0, [])


@pytest.mark.parametrize("is_mapped", [False, True])
def test_a_base_that_is_smoother_than_its_coat_allows_is_reported(is_mapped):
    roughness = waves(1) if is_mapped else 0.1
    exported = Exported(hm.Material(clearcoat=1, clearcoat_roughness=0.4, roughness=roughness))
    assert "rougher" in exported.said("approximated")


@pytest.mark.parametrize(("metallic", "specular"), [(0, 0.3), (0.5, 0.8), (0.5, 0), (1, 0.2)])
def test_specular_does_not_dim_metal(metallic, specular):
    out = Exported(hm.Material(albedo=(0.8, 0.5, 0.2), metallic=metallic, specular=specular))
    weight = out["specular_weight"]
    assert out["base_color"] * (1 - metallic + metallic * weight) == pytest.approx((0.8, 0.5, 0.2))
    assert out["base_color"].max() <= 1
    assert weight * out["specular_color"] == pytest.approx([1 if metallic == 1 else specular] * 3, abs=1e-6)


def test_units_are_nits_and_micrometres_and_colours_end_at_one():
    out = Exported(
        hm.Material(emissive=(4, 2, 0), emissive_strength=0.5, iridescence=1, sheen_color=(0.5, 0.25, 0))
    )
    assert (out["emission_luminance"], out["emission_color"].tolist()) == (2000, [1, 0.5, 0])
    assert (out["fuzz_weight"], out["fuzz_color"].tolist()) == (0.5, [1, 0.5, 0])
    assert out["thin_film_thickness"] == 0.4


def test_the_tangent_turns_counter_clockwise():
    exported = Exported(hm.Material(anisotropy=0.5, anisotropy_rotation=0.5))
    node = exported.shader.getConnectedNode("geometry_tangent")
    assert node.getCategory() == "normalmap"
    assert numbers(node.getInput("in")) * 2 - 1 == pytest.approx((math.cos(0.5), math.sin(0.5), 0), abs=1e-6)


def test_a_direction_map_is_turned_by_the_rotation():
    up = write("in/up.png", np.full((4, 4, 3), (128, 255, 0), np.uint8))
    exported = Exported(hm.Material(anisotropy=0.5, anisotropy_direction=up, anisotropy_rotation=math.pi / 2))
    image = exported.shader.getConnectedNode("geometry_tangent").getConnectedNode("in")
    with PIL.Image.open(exported.path.parent / image.getInputValue("file")) as baked:
        assert baked.getpixel((0, 0)) == pytest.approx((0, 127.5, 127.5), abs=1)


@pytest.mark.parametrize("albedo", [(1, 1, 1), (0.9, 0.6, 0.3)])
def test_a_volume_lets_the_same_light_through_its_thickness(albedo):
    tint = np.array([0.5, 0.8, 1])
    volume = {"thickness": 3, "attenuation_color": tuple(tint), "attenuation_distance": 2}
    out = Exported(hm.Material(albedo=albedo, transmission=1, **volume))
    assert out["transmission_color"] ** (3 / out["transmission_depth"]) == pytest.approx(albedo * tint**1.5)
    assert not out.shader.getInputValue("geometry_thin_walled")


def test_glass_with_no_volume_is_a_tinted_thin_wall():
    out = Exported(
        hm.Material(albedo=(1, 0.5, 0), transmission=1, attenuation_color=(0, 0, 1), attenuation_distance=1)
    )
    assert (out["transmission_color"].tolist(), out["transmission_depth"]) == ([1, 0.5, 0], 0)
    assert out.shader.getInputValue("geometry_thin_walled") is True


def test_a_cut_out_is_a_threshold_on_the_map_as_it_is():
    exported = Exported(hm.Material(**LAYERS["cut-out"](1)))
    node = exported.shader.getConnectedNode("geometry_opacity")
    assert (node.getCategory(), node.getConnectedNode("value1").getCategory()) == ("ifgreatereq", "image")
    assert [numbers(node.getInput(name)) for name in ("value2", "in1", "in2")] == [0.4, 1, 0]


def test_what_openpbr_cannot_hold_is_reported():
    material = hm.Material(ao=waves(1), detail_normal=relief(2), states={"blend_mode": "additive"})
    assert Exported(material).said("dropped-feature").endswith("ao, detail_normal, blend_mode")
