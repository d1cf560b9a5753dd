"""What map_d and the alpha of map_Kd mean."""

import numpy as np
import pytest

import horsemat as hm
from helpers import flat, mtl, texel, write


def halves(left, right):
    return np.hstack([texel(*left), texel(*right)])


def alphas(material):
    return flat(material, background="transparent")[16, [8, 24], 3].tolist()


LEAF = halves((40, 160, 40, 255), (40, 160, 40, 0))


@pytest.mark.parametrize(
    ("image", "lines", "expected"),
    [
        (LEAF, "map_Kd t.png", [255, 0]),
        (LEAF, "map_Kd t.png\nd 0.6", [153, 0]),
        (LEAF, "map_Kd t.png\nmap_d t.png", [255, 0]),
        (LEAF, "map_Kd t.png\nmap_d white.png", [255, 255]),
        (texel(40, 40, 40, 255), "map_Kd t.png\nmap_d t.png", [255, 255]),
        (texel(40, 40, 40), "map_Kd t.png\nmap_d ./t.png\nd 0.6", [153, 153]),
        (texel(40, 40, 40), "map_Kd t.png\nmap_d -imfchan r t.png", [40, 40]),
        (texel(40, 40, 40, 0), "map_Kd t.png", [255, 255]),
        (texel(40, 40, 40, 0), "map_Kd t.png\nmap_d t.png", [255, 255]),
        (halves((255, 255, 255, 0), (0, 0, 0, 0)), "map_d t.png", [255, 0]),
    ],
)
def test_opacity(image, lines, expected):
    write("in/t.png", image)
    write("in/white.png", texel(255))
    assert alphas(mtl(lines)[0]) == pytest.approx(expected, abs=1)


def test_an_opaque_material_stays_opaque_through_our_own_mtl():
    hm.convert(hm.Material(albedo=write("t.png", LEAF), states={"blend_mode": "opaque"}), "mtl", to="mtl")
    assert alphas(hm.load("mtl")) == [255, 255]
