"""Colour, alpha and the output pass."""

import numpy as np
import PIL.Image
import pytest

import horsemat as hm
from helpers import flat, middle, pixels, texel, to_linear, to_srgb, write


def unlit(albedo, blend_mode="opaque", **parameters):
    return hm.Material("Unlit", albedo=albedo, states={"blend_mode": blend_mode}, **parameters)


def test_every_srgb_texel_comes_out_as_it_went_in():
    ramp = np.arange(256, dtype=np.uint8).reshape(16, 16)
    assert np.array_equal(flat(unlit(hm.Texture(ramp, filter="nearest")), size=16)[..., 1], ramp)


def test_a_linear_half_is_188():
    assert list(middle(unlit(0.5))) == [188, 188, 188, 255]


@pytest.mark.parametrize("view", ["shaded", "normal"])
@pytest.mark.parametrize("tone_map", ["neutral", "reinhard", "aces", "agx", "none"])
def test_a_colour_background_is_exact(tone_map, view):
    for background, expected in [((1, 1, 1), [255, 255, 255]), ("#0a80fe", [10, 128, 254])]:
        picture = pixels(hm.Material(), background=background, tone_map=tone_map, exposure=2, view=view)
        assert list(picture[0, 0]) == [*expected, 255]
        assert (picture[..., 3] == 255).all()


def test_the_checker_alternates():
    picture = pixels(hm.Material(), background="checker", size=64)
    assert [picture[0, x, 0] for x in (0, 3, 4, 8)] == [204, 204, 153, 204]


def test_edges_are_white_with_partial_alpha_and_not_grey():
    picture = pixels(unlit(1), size=64)
    edge = picture[(picture[..., 3] > 0) & (picture[..., 3] < 255)]
    assert len(edge) > 100 and (edge[:, :3] == 255).all()


def test_a_bright_edge_is_still_anti_aliased():
    coverage = pixels(unlit(1), size=64)[..., 3] / 255
    shown = pixels(unlit(1000), size=64, background=(0, 0, 0))[..., 0] / 255
    assert np.abs(to_linear(shown) - coverage).max() < 0.01


def test_opacity_shows_only_with_a_blend_mode():
    assert list(middle(unlit(1, "alpha", opacity=0.99))) == [255, 255, 255, 252]
    assert middle(unlit(1, opacity=0.5))[3] == 255
    assert middle(unlit((1, 1, 1, 0.5), "alpha", opacity=0.5))[3] == 64
    assert [middle(unlit(1, "mask", opacity=opacity))[3] for opacity in (0.49, 0.51)] == [0, 255]


@pytest.mark.parametrize(
    ("mode", "formula"),
    [
        ("alpha", lambda top, under: 0.25 * top + 0.75 * under),
        ("premultiplied", lambda top, under: top + 0.75 * under),
        ("additive", lambda top, under: 0.25 * top + under),
        ("multiply", lambda top, under: (0.75 + 0.25 * top) * under),
    ],
)
def test_blending_is_in_linear_light(mode, formula):
    top, under = np.array([0.2, 0.1, 0.0]), np.array([0.1, 0.5, 0.9])
    scene, nearer = hm.Scene(), np.eye(4)
    nearer[2, 3] = 0.5
    scene.add(hm.Mesh.shape("plane"), unlit(top, mode, opacity=0.25), nearer)
    scene.add(hm.Mesh.shape("plane"), unlit(under))
    assert middle(scene, hdr=True) == pytest.approx([*formula(top, under), 1], abs=1e-5)


def test_multiply_tints_a_colour_background():
    shown = middle(unlit((1, 0.5, 0.25), "multiply"), background=(0.4, 0.8, 0.8), hdr=True)
    assert shown == pytest.approx([0.4, 0.4, 0.2, 1], abs=1e-4)


def test_a_cutouts_edge_is_anti_aliased_and_stays_white():
    slope = np.add.outer(np.linspace(0, 0.3, 64), np.linspace(0, 0.7, 64))
    picture = flat(unlit(1, "mask", opacity=hm.Texture(slope, wrap="clamp")))
    assert len(np.unique(picture[..., 3])) >= 4 and (picture[picture[..., 3] > 0][:, :3] == 255).all()
    assert picture[..., 3].mean() == pytest.approx(127.5, abs=3)


def test_blended_draws_go_back_to_front():
    scene = hm.Scene()
    for depth, color in [(0.5, (1, 0, 0)), (0, (0, 1, 0))]:
        transform = np.eye(4)
        transform[2, 3] = depth
        scene.add(hm.Mesh.shape("plane"), unlit(color, "alpha", opacity=0.5), transform)
    assert middle(scene, hdr=True, background=(0, 0, 0))[:2] == pytest.approx([0.5, 0.25])


def test_16_bits_are_kept():
    hm.Image(texel(32896, 32896, 32896, dtype=np.uint16)).save("half.png")
    assert middle(hm.Material(roughness="half.png"), view="roughness", hdr=True)[0] == pytest.approx(
        0.502, abs=1e-4
    )
    assert middle(unlit("half.png"), hdr=True)[0] == pytest.approx(0.216, abs=2e-4)
    hm.Image(texel(1000, dtype=np.uint16)).save("fine.png")
    assert middle(hm.Material(ao="fine.png"), view="ao", hdr=True)[0] == pytest.approx(1000 / 65535, abs=1e-6)


def test_grey_is_not_red_and_alpha_is_kept():
    assert list(middle(unlit(write("l.png", texel(90))))) == [90, 90, 90, 255]
    assert list(middle(unlit(write("la.png", texel(90, 51)), "alpha"))) == [90, 90, 90, 51]
    palette = PIL.Image.new("P", (4, 4))
    palette.putpalette([10, 20, 30])
    palette.save("p.png", transparency=bytes([102]))
    assert list(middle(unlit("p.png", "alpha"))) == [10, 20, 30, 102]
    assert middle(hm.Material(ao=hm.Texture("l.png", channel="b")), view="ao")[0] == 90


@pytest.mark.parametrize("width", [3, 501])
def test_odd_widths_are_not_sheared(width):
    array = np.zeros((width, width), np.uint8)
    array[:, width // 3 : 2 * width // 3] = 255
    shown = flat(hm.Material(roughness=write("a.png", array)), view="roughness", size=33)[..., 0]
    assert (shown == shown[0]).all() and shown[0, 16] == 255


def neutral(color):
    x = color.min()
    color = color - (x - x * x / 0.16 if x <= 0.08 else 0.04)
    p = color.max()
    if p <= 0.76:
        return color
    new = 1 - 0.24**2 / (p + 1 - 2 * 0.76)
    g = 1 / (0.15 * (p - new) + 1)
    return color * new / p * g + new * (1 - g)


@pytest.mark.parametrize("color", [(0.02, 0.05, 0.3), (0.5, 0.4, 0.1), (3, 1, 0.2), (40, 40, 40)])
def test_tone_maps_and_exposure_follow_their_formulas(color):
    color = np.array(color)
    for name, expected in [("neutral", neutral(color)), ("reinhard", color / (1 + color)), ("none", color)]:
        shown = middle(unlit(color / 4), tone_map=name, exposure=2)[:3]
        assert shown == pytest.approx(255 * to_srgb(expected), abs=0.6)


@pytest.mark.parametrize("tone_map", ["aces", "agx"])
def test_filmic_tone_maps_rise_from_black_to_white_and_keep_grey_neutral(tone_map):
    shown = np.array([middle(unlit(2.0**stop), tone_map=tone_map)[:3] for stop in range(-14, 8)], int)
    assert (np.diff(shown, axis=0) >= 0).all() and np.ptp(shown, axis=1).max() <= 1
    assert shown[0, 0] == 0 and shown[-1, 0] >= 254
