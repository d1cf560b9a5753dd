"""Each input of each shading model, against MaterialX's definitions, graphs and translations."""

import math
import re

import MaterialX
import pytest

import horsemat as hm
from helpers import bumps, write

LIBRARY = MaterialX.createDocument()
MaterialX.loadLibraries(
    MaterialX.getDefaultDataLibraryFolders(), MaterialX.getDefaultDataSearchPath(), LIBRARY
)

# Each layer is on, so that its other inputs matter.
LAYERS_ON = {
    "standard_surface": "metalness specular_anisotropy transmission subsurface sheen coat thin_film_thickness emission",
    "open_pbr_surface": """base_metalness transmission_weight subsurface_weight fuzz_weight coat_weight
        thin_film_weight emission_luminance""",
    "disney_principled": "sheen clearcoat specTrans subsurface",
    "UsdPreviewSurface": "clearcoat opacity",
}
NEEDS = {
    "specularColor": {"useSpecularWorkflow": 1},
    "transmission_dispersion_abbe_number": {"transmission_dispersion_scale": 1},
}
DIRECTION = """<image name="i" type="vector3"><input name="file" type="filename" value="n.png"/></image>
    <normalmap name="n" type="vector3"><input name="in" type="vector3" nodename="i"/></normalmap>"""


def declared(model):
    definition = max(LIBRARY.getMatchingNodeDefs(model), key=lambda each: each.getDefaultVersion())
    return {port.getName(): port for port in definition.getActiveInputs()}


def node(model, name, values, kind="surfaceshader"):
    """A value that has an "=" is the input's attributes."""
    ports = declared(model)
    inputs = "".join(
        f'<input name="{key}" type="{ports[key].getType()}" '
        + (value if "=" in str(value) else f'value="{str(value).strip("()")}"')
        + "/>"
        for key, value in values.items()
    )
    return f'<{model} name="{name}" type="{kind}">{inputs}</{model}>'


def document(*nodes):
    return write(
        "in/a.mtlx", f'<materialx version="1.39" colorspace="lin_rec709">{"".join(nodes)}</materialx>'
    )


def read(model, **values):
    return hm.load(document(node(model, "m", values)))


def moved(port):
    if port.getType() == "vector3":
        return 'nodename="n"'
    return {"float": 0.71, "color3": (0.7, 0.4, 0.2), "boolean": "true", "integer": 1}[port.getType()]


def usd_material(name, values):
    types = {"float": "float", "color3": "color3f", "integer": "int"}
    lines = []
    for key, value in values.items():
        if key == "opacityMode":
            lines.append('token inputs:opacityMode = "presence"')
        elif key == "normal":
            lines.append("normal3f inputs:normal = (0.6, 0, 0.8)")
        else:
            lines.append(f"{types[declared('UsdPreviewSurface')[key].getType()]} inputs:{key} = {value}")
    inputs = "\n".join(lines)
    return f"""def Material "{name}" {{
        token outputs:surface.connect = </{name}/s.outputs:surface>
        def Shader "s" {{
            uniform token info:id = "UsdPreviewSurface"
            {inputs}
            token outputs:surface
        }}
    }}
    """


@pytest.mark.parametrize(
    ("model", "in_usd"), [*((each, False) for each in LAYERS_ON), ("UsdPreviewSurface", True)]
)
def test_every_input_changes_the_result_or_is_named(model, in_usd):
    write("in/n.png", bumps(8))
    materials = {}
    for name, port in declared(model).items():
        base = dict.fromkeys(LAYERS_ON[model].split(), 0.4) | NEEDS.get(name, {})
        materials |= {f"{name}_before": base, f"{name}_after": base | {name: moved(port)}}
    if in_usd:
        source = write(
            "in/a.usda", "#usda 1.0\n" + "".join(usd_material(*each) for each in materials.items())
        )
    else:
        source = document(DIRECTION, *(node(model, *each) for each in materials.items()))
    report = hm.convert(source, "out")
    assert report.ok, report
    results = {
        path.name.partition(".")[0]: path.read_text() for path in report.outputs if path.suffix == ".json"
    }

    def is_heard(name):
        before, after = (results[f"{name}_{end}"].replace(f"{name}_{end}", "") for end in ("before", "after"))
        said = (each.message.partition(f'"{name}_after": ')[2] for each in report.diagnostics)
        return before != after or any(re.search(rf"\b{name}\b", each) for each in said)

    assert [name for name in declared(model) if not is_heard(name)] == []


def translated(values):
    """What MaterialX's own translation graph makes of a standard_surface."""
    (definition,) = LIBRARY.getMatchingNodeDefs("standard_surface_to_gltf_pbr")
    outputs = [each.getName() for each in definition.getOutputs()]
    connections = {each.removesuffix("_out"): f'nodename="t" output="{each}"' for each in outputs}
    translation = node("standard_surface_to_gltf_pbr", "t", values, "multioutput")
    return hm.load(document(translation, node("gltf_pbr", "m", connections)))


def parameters(material):
    names = ["albedo", "metallic", "roughness", "ior", "specular", "specular_color", "opacity"]
    layers = {
        "sheen_color": "sheen_roughness",
        "clearcoat": "clearcoat_roughness",
        "transmission": "thickness attenuation_color attenuation_distance dispersion",
        "anisotropy": "anisotropy_rotation",
        "iridescence": "iridescence_ior iridescence_thickness",
    }
    for weight, others in layers.items():
        names += [weight, *others.split()] if material[weight] not in (0, (0, 0, 0)) else [weight]
    emission = [each * material["emissive_strength"] for each in material["emissive"]]
    return {name: material[name] for name in names} | {"emission": emission}


@pytest.mark.skipif(
    MaterialX.getVersionIntegers() < (1, 39, 5), reason="its translation has few of the inputs"
)
@pytest.mark.parametrize(
    "values",
    [
        {"base": 0.7, "base_color": (0.9, 0.4, 0.1), "metalness": 0.3, "specular_roughness": 0.6},
        {"specular": 0.4, "specular_color": (1, 0.5, 0.2), "specular_IOR": 1.8},
        {"specular_anisotropy": 0.6, "specular_rotation": 0.2, "specular_roughness": 0.5},
        {"transmission": 1, "transmission_color": (0.2, 0.9, 0.4), "thin_walled": "true"},
        {"transmission": 1, "transmission_color": (0.2, 0.9, 0.4), "transmission_depth": 2},
        {"transmission": 1, "transmission_dispersion": 40},
        {"sheen": 0.8, "sheen_color": (1, 0.2, 0.4), "sheen_roughness": 0.4},
        {"coat": 0.6, "coat_color": (1, 1, 1), "coat_roughness": 0.3},
        {"emission": 3, "emission_color": (1, 0.5, 0)},
        {"thin_film_thickness": 350, "thin_film_IOR": 1.7},
        {"opacity": (0.9, 0.2, 0.5)},
    ],
    ids=lambda values: list(values)[-1],
)
def test_standard_surface_agrees_with_materialxs_translation(values):
    ours, theirs = parameters(read("standard_surface", **values)), parameters(translated(values))
    assert ours == {name: pytest.approx(value, abs=1e-4) for name, value in theirs.items()}


def darkened(albedo, ior):
    """OpenPBR's coat darkening."""
    trapped = 1 - (1 - ((ior - 1) / (ior + 1)) ** 2) / ior**2
    return albedo * (1 - trapped) / (1 - albedo * trapped)


RED, GREY = (1, 0, 0), (0.5, 0.5, 0.5)


@pytest.mark.parametrize(
    ("model", "values", "expected"),
    [
        (
            "standard_surface",
            {"emission": 1, "coat": 1, "coat_color": RED},
            {"emissive": RED, "clearcoat": 1},
        ),
        ("standard_surface", {"base_color": GREY, "coat": 1, "coat_affect_color": 1}, {"albedo": [0.25] * 3}),
        (
            "standard_surface",
            {"coat": 1, "coat_roughness": 0.5, "coat_affect_roughness": 1},
            {"roughness": 0.6},
        ),
        ("standard_surface", {"base_color": RED, "metalness": 1, "subsurface": 1}, {"albedo": RED}),
        ("standard_surface", {"base_color": RED, "transmission": 0.5}, {"albedo": (1, 0.5, 0.5)}),
        (
            "open_pbr_surface",
            {"emission_luminance": 9, "coat_weight": 1, "coat_color": RED},
            {"emissive": RED},
        ),
        ("open_pbr_surface", {"base_metalness": 1, "specular_weight": 0.25}, {"albedo": [0.2] * 3}),
        ("open_pbr_surface", {"specular_weight": 2}, {"specular": 1, "specular_color": (2, 2, 2)}),
        ("open_pbr_surface", {"coat_weight": 1}, {"albedo": [darkened(0.8, 1.6)] * 3}),
        ("open_pbr_surface", {"coat_weight": 1, "coat_ior": 1.5}, {"ior": 1}),
        ("open_pbr_surface", {"coat_weight": 1, "coat_roughness": 0.3}, {"roughness": 0.3 * 3**0.25}),
        ("open_pbr_surface", {"fuzz_weight": 1}, {"sheen_roughness": math.sqrt(0.5**2.5)}),
        ("disney_principled", {"specular": 1, "ior": 2}, {"ior": 1.5, "specular_color": (2, 2, 2)}),
        ("disney_principled", {"specTrans": 1, "ior": 2}, {"ior": 2, "specular": 0.04 * 9}),
        ("disney_principled", {"baseColor": RED, "specularTint": 1}, {"specular_color": RED}),
        ("disney_principled", {"clearcoat": 1, "clearcoatGloss": 0.25}, {"clearcoat_roughness": 0.75}),
        ("disney_principled", {"anisotropic": 0.75}, {"roughness": math.sqrt(0.125)}),
        ("UsdPreviewSurface", {"opacity": 0}, {"transmission": 1, "opacity": 1, "albedo": (1, 1, 1)}),
        ("UsdPreviewSurface", {"opacity": 0.5, "opacityMode": 1}, {"transmission": 0, "opacity": 0.5}),
    ],
)
def test_values_follow_the_models_graph(model, values, expected):
    material = read(model, **values)
    assert {name: material[name] for name in expected} == {
        name: pytest.approx(value, abs=1e-5) for name, value in expected.items()
    }


def test_half_clear_usd_glass_keeps_its_shares_of_diffuse_and_passing_light():
    glass = read("UsdPreviewSurface", diffuseColor=(0.2, 0.2, 0.2), opacity=0.25)
    albedo, share = glass["albedo"][0], glass["transmission"]
    assert (albedo * (1 - share), albedo * share) == pytest.approx((0.2 * 0.25, 0.75), abs=1e-5)
