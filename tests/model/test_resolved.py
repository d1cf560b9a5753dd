"""The typed model: the rule for a texture's value, and where each value came from."""

import random

import numpy as np
import pytest

import horsemat as hm
from helpers import document, middle, texel, to_linear, unit, write
from horsemat._model.material import resolve_material

SHADER = """Properties {
    [Map] number (Float) = 0
    [Map, Occlusion] cavity (Float) = 1
    [Map, HDR] tint (Color) = (0, 0, 0)
    [Map] pair (Vector2) = (0, 0)
    [Map, Normal] bumps (Vector3) = (0, 0, 1)
    plain (Texture2D)
    shown (Int) = 0
}
Surface {
    vec3 all[6] = vec3[](vec3(get_number()), vec3(get_cavity()), get_tint().rgb, vec3(get_pair(), 0.0),
        get_bumps() + 1.0, get_plain().rgb);
    surface.emissive = all[shown];
}"""
NAMES = ["number", "cavity", "tint", "pair", "bumps", "plain"]


def test_a_shaders_parameters_have_their_flags():
    parameters = hm.Shader(write("s.matershader", SHADER)).parameters
    flagged = {
        flag: [name for name, each in parameters.items() if getattr(each, flag)]
        for flag in ("is_srgb", "is_normal", "is_occlusion", "is_hdr", "is_texture")
    }
    assert flagged == {
        "is_srgb": ["tint", "plain"],
        "is_normal": ["bumps"],
        "is_occlusion": ["cavity"],
        "is_hdr": ["tint"],
        "is_texture": ["plain"],
    }


@pytest.mark.filterwarnings("ignore:.*is marked as")
@pytest.mark.parametrize("name", NAMES)
def test_a_binding_evaluates_to_what_the_shader_draws(name):
    rng, shader = random.Random(name), write("s.matershader", SHADER)
    for _ in range(12):
        stored = [rng.randrange(60, 200), rng.randrange(60, 200), rng.randrange(200, 250), rng.randrange(256)]
        options = {"factor": rng.choice([None, 0.5, 0.25])}
        if name == "bumps":
            options["convention"] = rng.choice(["opengl", "directx"])
        else:
            options |= {key: rng.choice([None, True, False]) for key in ("srgb", "invert")}
            options["channel"] = rng.choice([None, *"rgba"])
        material = hm.Material(
            shader, shown=NAMES.index(name), **{name: hm.Texture(texel(*stored), **options)}
        )
        values = resolve_material(material)[name].evaluate(
            lambda channel, srgb, stored=stored: (
                to_linear(stored[channel] / 255) if srgb else stored[channel] / 255
            )
        )
        expected = unit(values) + 1 if name == "bumps" else np.array(values[:3])
        assert middle(material, view="emissive", hdr=True)[: len(expected)] == pytest.approx(
            expected, abs=0.004
        )


def test_a_value_knows_the_file_and_line_that_gave_it():
    write("base.material.json", document(metallic=1, ao=0.5) | {"states": {"cull_mode": "none"}})
    material = hm.load(write("m.material.json", {"parent": "base.material.json", **document(ao=0.25)}))

    def where(*steps):
        location = resolve_material(material).locate(*steps)
        return location.file.rpartition("/")[2], location.place.get("line")

    assert where("parameters", "ao") == ("m.material.json", 5)
    assert where("parameters", "metallic") == ("base.material.json", 4)
    assert where("states", "cull_mode") == ("base.material.json", 14)
    assert where("parameters", "roughness") == ("m.material.json", None)
    material["metallic"] = 0
    assert where("parameters", "metallic") == ("m.material.json", None)
