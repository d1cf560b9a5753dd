"""Each reflection model and layer, against an evaluation in NumPy."""

import random

import numpy as np
import pytest

import formulas
import horsemat as hm
from formulas import dot
from helpers import DRIVER, FLAT_ON, flat, middle, pixels, plane_points, texel, unit, write

ALBEDO = np.array([0.8, 0.5, 0.2])

LIGHTS = {
    "directional": hm.DirectionalLight((0.2, -0.3, -1), color=(1, 0.9, 0.8), intensity=2),
    "point": hm.PointLight((0.5, 0.3, 1.5), intensity=4),
    "ranged": hm.PointLight((0.5, 0.3, 1), intensity=4, range=1.8),
    "attenuated": hm.PointLight((-0.5, 0, 2), intensity=4, attenuation=(1, 0.5, 0.25)),
    "spot": hm.SpotLight((0.3, 0, 2), (-0.2, 0.1, -1), intensity=9, inner_cone=10, outer_cone=25),
}


def arriving(light, points):
    """Return the direction toward a light, and its irradiance."""
    color = light.intensity * np.array(light.color)
    if isinstance(light, hm.DirectionalLight):
        return -unit(light.direction) + 0 * points, color
    toward, distance = unit(light.position - points), np.linalg.norm(light.position - points, axis=-1)
    strength = 1 / np.polyval((light.attenuation or (0, 0, 1))[::-1], distance)
    if light.range:
        strength *= np.clip(1 - (distance / light.range) ** 4, 0, 1)
    if isinstance(light, hm.SpotLight):
        inner, outer = np.cos(np.radians([light.inner_cone, light.outer_cone]))
        strength *= np.clip((dot(toward, -unit(light.direction)) - outer) / (inner - outer), 0, 1) ** 2
    return toward, color * strength[..., None]


def assert_plane_shows(material, light, reflected, **options):
    points = plane_points(48)
    toward, irradiance = arriving(light, points)
    expected = reflected(toward, unit(FLAT_ON.position - points)) * irradiance + options.pop("added", 0)
    shown = flat(material, lights=[light], hdr=True, size=48, **options)[..., :3]
    assert expected.max() > 0.05 and np.allclose(shown, expected, rtol=0.01, atol=1e-4)


@pytest.mark.parametrize("kind", LIGHTS)
def test_phong(kind):
    def reflected(light, view):
        highlight = np.maximum(dot(light * (-1, -1, 1), view), 0) ** 20
        return (0.7 * light[..., 2] + 0.4 * highlight)[..., None] * ALBEDO

    material = hm.Material(
        "Phong", albedo=ALBEDO, ambient=0.3, diffuse=0.7, specular=0.4, shininess=20, emissive=(0, 0, 0.1)
    )
    assert_plane_shows(
        material, LIGHTS[kind], reflected, environment=(0.5,) * 3, added=0.15 * ALBEDO + [0, 0, 0.1]
    )


def test_phong_has_no_highlight_from_behind():
    light, camera = hm.DirectionalLight((1, 0, 0.02)), hm.Camera((4, 0, 0.4))
    assert not flat(hm.Material("Phong", shininess=1), lights=[light], camera=camera, hdr=True)[..., :3].any()


@pytest.mark.parametrize("kind", LIGHTS)
@pytest.mark.parametrize(("roughness", "metallic"), [(0.25, 0), (0.5, 0.5), (1, 1)])
def test_classic_brdf(kind, roughness, metallic):
    def reflected(light, view):
        half, k = unit(light + view), (roughness + 1) ** 2 / 8
        masking = np.prod([z / (z * (1 - k) + k) for z in (light[..., 2], view[..., 2])], axis=0)
        fresnel = formulas.schlick(0.04 + (ALBEDO - 0.04) * metallic, dot(half, view))
        specular = (
            fresnel
            * (formulas.ggx(half, roughness**2) * masking / (4 * light[..., 2] * view[..., 2]))[..., None]
        )
        return (specular + (1 - fresnel) * (1 - metallic) * ALBEDO / np.pi) * light[..., 2:]

    material = hm.Material(albedo=ALBEDO, roughness=roughness, metallic=metallic, keywords=["CLASSIC_BRDF"])
    assert_plane_shows(material, LIGHTS[kind], reflected)


def test_64_lights_add_up_and_those_out_of_range_are_culled():
    material, far = hm.Material("Phong", specular=0), hm.PointLight((0, 0, 50), range=10)
    image = hm.render(
        material, shape="plane", size=9, hdr=True, lights=[hm.PointLight((0, 0, 2))] * 40 + [far] * 24
    )
    assert np.asarray(image)[4, 4, 0] == pytest.approx(10) and image.stats.lights == 40


GEOMETRIES = [
    (unit(light), unit(view))
    for light, view in [
        ((0.1, 0.2, 1), (0, -0.1, 1)),
        ((-1, 0.3, 0.8), (1, 0.1, 1)),
        ((-1, -1, 0.5), (0.6, 1, 0.4)),
        ((1, 0.5, 0.4), (1, 0, 0.6)),
    ]
]
each_geometry = pytest.mark.parametrize(("light", "view"), GEOMETRIES)


def under_light(light, view, part="shaded", **parameters):
    material, camera = hm.Material(**parameters), hm.Camera(5 * view, fov=1)
    return middle(material, lights=[hm.DirectionalLight(-light)], camera=camera, hdr=True, view=part)[:3]


def close_to(expected):
    return pytest.approx(np.broadcast_to(expected, 3), rel=0.01, abs=1e-5)


@each_geometry
def test_specular_and_ior(light, view):
    tint = np.array([1, 0.5, 20])
    f0 = 0.7 * np.minimum((0.8 / 2.8) ** 2 * tint, 1) * (1, 1, 1)
    lobe, reflected = formulas.microfacets(light, view, 0.5, f0, 0.7)
    parameters = {"albedo": ALBEDO, "ior": 1.8, "specular": 0.7, "specular_color": tint}
    assert under_light(light, view, "specular", **parameters) == close_to(lobe)
    assert under_light(light, view, "diffuse", **parameters) == close_to(
        ALBEDO * (1 - reflected.max()) * light[2] / np.pi
    )


@each_geometry
def test_clearcoat(light, view):
    base = {"albedo": ALBEDO, "emissive": (0.01, 0, 0), "emissive_strength": 2}
    coat = 0.8 * formulas.schlick(0.04, view[2])
    expected = (1 - coat) * under_light(light, view, **base) + coat * formulas.ggx_lobe(light, view, 0.09)
    assert under_light(light, view, clearcoat=0.8, clearcoat_roughness=0.3, **base) == close_to(expected)


@each_geometry
@pytest.mark.parametrize("roughness", [0.4, 0.9])
def test_sheen(light, view, roughness):
    parameters = {"albedo": 1, "specular": 0, "sheen_color": ALBEDO, "sheen_roughness": roughness}
    assert under_light(light, view, "specular", **parameters) == close_to(
        ALBEDO * formulas.sheen_lobe(light, view, roughness)
    )
    directions, area = formulas.hemisphere()
    taken = ALBEDO.max() * formulas.sheen_lobe(directions, view, roughness).sum() * area
    assert under_light(light, view, "diffuse", **parameters) == close_to((1 - taken) * light[2] / np.pi)


@each_geometry
def test_anisotropy(light, view):
    cosine, sine = np.cos(0.5), np.sin(0.5)
    into_lobe = np.array([[cosine, sine, 0], [-sine, cosine, 0], [0, 0, 1]])
    alpha = (0.16 + 0.84 * 0.6**2, 0.16)
    f0 = np.array([0.9, 0.5, 0.04])
    expected = formulas.microfacets(
        into_lobe @ light, into_lobe @ view, np.mean(np.square(alpha)) ** 0.25, f0, alpha=alpha
    )[0]
    parameters = {"albedo": f0, "metallic": 1, "roughness": 0.4, "anisotropy": 0.6}
    assert under_light(light, view, anisotropy_rotation=0.5, **parameters) == close_to(expected)
    direction = hm.Texture(texel(0.5 + cosine / 2, 0.5 + sine / 2, 1, dtype=float))
    assert under_light(light, view, anisotropy_direction=direction, **parameters) == close_to(expected)


@each_geometry
@pytest.mark.parametrize(("metallic", "f0"), [(0, np.full(3, 0.04)), (1, ALBEDO)])
def test_iridescence(light, view, metallic, f0):
    film = formulas.thin_film(f0, 1.7, 100 + 0.5 * (600 - 100), view[2])
    parameters = {"iridescence_ior": 1.7, "iridescence_thickness": 600, "iridescence_thickness_mix": 0.5}
    shown = under_light(
        light, view, "specular", albedo=ALBEDO, metallic=metallic, iridescence=1, **parameters
    )
    assert shown == close_to(formulas.microfacets(light, view, 0.5, film, film)[0])


@each_geometry
def test_transmission_with_volume_attenuation(light, view):
    glass = {"albedo": ALBEDO, "specular": 0, "transmission": 0.75, "thickness": 0.5}
    glass |= {"attenuation_color": (0.9, 0.5, 1), "attenuation_distance": 0.25}
    through = 0.75 * ALBEDO * np.array([0.9, 0.5, 1]) ** 2
    assert under_light(light * (1, 1, -1), view, **glass) == close_to(
        through * formulas.ggx_lobe(light, view, 0.25)
    )
    assert under_light(light, view, **glass) == close_to(0.25 * ALBEDO * light[2] / np.pi)
    assert middle(hm.Material(**glass), lights=[], background=(1, 1, 1), hdr=True)[:3] == close_to(through)


def test_glass_shows_what_is_behind_it_where_snells_law_says():
    scene, nearer = hm.Scene(), np.eye(4)
    nearer[2, 3] = 0.2
    ramp = np.tile((np.arange(256) + 0.5) / 256, (2, 1))
    scene.add(hm.Mesh.shape("plane"), hm.Material("Unlit", albedo=hm.Texture(ramp)))
    scene.add(
        hm.Mesh.shape("plane"),
        hm.Material(albedo=1, specular=0, roughness=0, transmission=1, thickness=0.2),
        nearer,
    )
    shown = middle(scene, lights=[], hdr=True, camera=hm.Camera((5, 0, 5.2), (0, 0, 0.2), fov=2))[0]
    # The ray goes `thickness` at its bent angle, and then on at 45 degrees.
    bent = np.arcsin(np.sin(np.pi / 4) / 1.5)
    assert shown == pytest.approx(0.5 - 0.5 * 0.2 * (np.sin(bent) + 1 - np.cos(bent)), abs=0.002)


def test_parallax_shifts_the_uvs_to_where_the_line_of_sight_lands():
    slope = hm.Texture(np.tile((np.arange(256) + 0.5) / 256, (2, 1)))
    for height, landing in [(0.5, 0.5 - 0.05), (slope, (0.5 - 0.1) / 0.9)]:
        uv = middle(
            hm.Material(height=height, height_scale=0.1), view="uv", hdr=True, camera=hm.Camera((5, 0, 5))
        )
        assert uv[:2] == pytest.approx([landing, 0.5], abs=0.001)
    assert middle(hm.Material(height=0, height_scale=0.1), view="uv", hdr=True, camera=hm.Camera((0, 5, 5)))[
        1
    ] == pytest.approx(0.6)


def test_detail_maps_blend_in_tangent_space():
    tilt = (np.sin(0.3), 0, np.cos(0.3))
    material = hm.Material(
        albedo=0.4, normal=tilt, detail_normal=tilt, detail_albedo=0.75, detail_roughness=0.7
    )
    shown = {view: middle(material, view=view, hdr=True)[0] for view in ("normal", "albedo", "roughness")}
    assert shown == pytest.approx(
        {"normal": 0.5 + 0.5 * np.sin(0.6), "albedo": 0.6, "roughness": 0.7}, abs=1e-4
    )
    assert middle(material.instance(detail_mask=0), view="albedo", hdr=True)[0] == pytest.approx(0.4)


def test_an_unused_layer_is_not_compiled():
    shader = hm.Shader("PBR")
    assert "hm_sheen" not in shader.compile("glsl")["frag"].decode()
    assert "hm_sheen" in shader.compile("glsl", keywords=["USE_SHEEN"])["frag"].decode()
    with hm.Renderer(DRIVER) as renderer:
        materials = [hm.Material(), hm.Material(clearcoat=0, sheen_roughness=1), hm.Material(clearcoat=0.5)]
        assert [renderer.warm_up(each) for each in materials] == [1, 0, 1]


def test_a_custom_surface_has_every_field_of_pbr_with_its_default():
    lines = []
    for each in hm.Shader("PBR").parameters.values():
        kind = {"Float": "float", "Vector2": "vec2"}.get(each.type, "vec3")
        lines.append(
            f"if (surface.{each.name} != {kind}({str(each.default).strip('()')})) surface.emissive.r = 9.0;"
        )
    lines.append("surface.clearcoat = 1.0; surface.sheen_color = vec3(0.5); surface.sheen_roughness = 0.5;")
    custom = hm.Material(write("s.matershader", "Surface {" + "\n".join(lines) + "}"))
    twin = hm.Material(clearcoat=1, sheen_color=0.5, sheen_roughness=0.5, anisotropy=1e-9)
    assert np.allclose(pixels(custom, hdr=True), pixels(twin, hdr=True), rtol=1e-3, atol=1e-3)


def legal_value(rng, parameter):
    least, most = parameter.range
    most = 1 if parameter.type == "Color" and parameter.name not in ("emissive", "specular_color") else most
    least, most = -10 if least is None else least, rng.choice([2, 1e3, 1e6]) if most is None else most
    count = {"Float": 1, "Vector2": 2}.get(parameter.type, 3)
    numbers = [
        rng.choice([least, most, max(least, 0), min(least + 1e-6, most), rng.uniform(least, most)])
        for _ in range(count)
    ]
    return numbers[0] if count == 1 else numbers


@pytest.mark.parametrize(("shader", "quality"), [("PBR", "fast"), ("PBR", "high"), ("Phong", "fast")])
@pytest.mark.slow
def test_no_legal_values_give_nan_or_infinity(shader, quality):
    """The output pass turns NaN into black, so a faint glow is added that only NaN could take away."""
    rng, reflected = random.Random(4), hm.Shader(shader)
    switches = [name for name in reflected.keywords if not name.endswith("_MAP") and name != "CLASSIC_BRDF"]
    sky = hm.Image(np.random.default_rng(0).random((8, 16, 3)) ** 20 * 1e5)
    lights = [
        *LIGHTS.values(),
        hm.DirectionalLight((0, 0, 1)),
        hm.DirectionalLight((1, 0, 0)),
        hm.PointLight((0, 0, 1)),
    ]
    for _ in range(150):
        values = {name: legal_value(rng, each) for name, each in reflected.parameters.items()}
        material = hm.Material(
            shader,
            keywords=switches,
            **values | {"emissive": 1e-3} | {"emissive_strength": 1}
            if shader == "PBR"
            else values | {"emissive": 1e-3},
        )
        shown = pixels(material, hdr=True, size=17, lights=lights, environment=sky, quality=quality)
        covered = shown[shown[..., 3] > 0][:, :3]
        assert covered.min() > 0 and covered.max() < 1e29, values
