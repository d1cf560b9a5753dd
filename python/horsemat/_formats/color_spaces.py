"""The colour spaces that MaterialX, USD and OpenColorIO name, and their conversion to linear Rec. 709."""

from __future__ import annotations

import functools
import re
from dataclasses import dataclass, replace
from typing import Any, Literal, TypeAlias

import numpy as np

from horsemat._base.color import to_linear, to_srgb
from horsemat._model.binding import Sampling

from .source_image import SourceImage
from .value import Value, apply

Gamut: TypeAlias = tuple[tuple[float, float], ...]
"""The CIE xy chromaticities of red, green, blue and white."""

_D65, _ACES_WHITE = (0.3127, 0.329), (0.32168, 0.33767)
_REC709: Gamut = ((0.64, 0.33), (0.3, 0.6), (0.15, 0.06), _D65)
_P3: Gamut = ((0.68, 0.32), (0.265, 0.69), (0.15, 0.06), _D65)
_ADOBE: Gamut = ((0.64, 0.33), (0.21, 0.71), (0.15, 0.06), _D65)
_REC2020: Gamut = ((0.708, 0.292), (0.17, 0.797), (0.131, 0.046), _D65)
_AP1: Gamut = ((0.713, 0.293), (0.165, 0.83), (0.128, 0.044), _ACES_WHITE)
_AP0: Gamut = ((0.7347, 0.2653), (0, 1), (0.0001, -0.077), _ACES_WHITE)
_BRADFORD = np.array([[0.8951, 0.2664, -0.1614], [-0.7502, 1.7135, 0.0367], [0.0389, -0.0685, 1.0296]])


def _to_adapted_cones(gamut: Gamut) -> Any:
    """Return the matrix from a gamut's RGB to Bradford cone responses, scaled so that white is (1, 1, 1)."""
    cones = _BRADFORD @ np.array([(x, y, 1 - x - y) for x, y in gamut]).T
    primaries, white = cones[:, :3], cones[:, 3]
    return primaries * np.linalg.solve(primaries, white) / white[:, None]


@functools.cache
def _to_rec709(gamut: Gamut) -> Any:
    """Return the matrix from a gamut's linear RGB to that of Rec. 709."""
    matrix = np.linalg.solve(_to_adapted_cones(_REC709), _to_adapted_cones(gamut))
    return matrix.round(9)


@dataclass(frozen=True)
class ColorSpace:
    """A gamut and a transfer function, which is either the sRGB curve or a gamma exponent."""

    gamut: Gamut = _REC709
    curve: float | Literal["srgb"] = 1

    @property
    def matrix(self) -> Any:
        """The matrix from this space's linear RGB to linear Rec. 709."""
        return _to_rec709(self.gamut)

    def from_working(self, color: Value) -> Value:
        """Convert RGB or RGBA from linear Rec. 709 to this space."""
        rgb = color.resized(3)
        if self.gamut != _REC709:
            rgb = Value(*((rgb * Value(*row)).total() for row in np.linalg.inv(self.matrix)))
        if self.curve == "srgb":
            rgb = apply(to_srgb, rgb)
        elif self.curve != 1:
            rgb = apply(np.power, apply(np.maximum, rgb, 0), 1 / self.curve)
        return Value(rgb, color[3:])

    def to_working(self, color: Value) -> Value:
        """Convert RGB or RGBA to linear Rec. 709. Out-of-gamut channels are clamped at 0."""
        if self == LINEAR:
            return color
        rgb = color.resized(3)
        if self.curve == "srgb":
            rgb = apply(to_linear, rgb)
        elif self.curve != 1:
            rgb = apply(np.power, apply(np.maximum, rgb, 0), self.curve)
        if self.gamut != _REC709:
            rgb = apply(np.maximum, Value(*((rgb * Value(*row)).total() for row in self.matrix)), 0)
        return Value(rgb, color[3:])

    def texel(self, image: SourceImage, sampling: Sampling) -> Value:
        """Return the RGBA of an image that is stored in this space, converted to linear Rec. 709."""
        is_srgb = self.curve == "srgb"
        stored = Value.texel(image, is_srgb, sampling)
        if image.is_missing:  # nothing can be baked, so the material keeps its plain reference
            return Value.texel(image, self.curve != 1, sampling)
        return (replace(self, curve=1) if is_srgb else self).to_working(stored)


LINEAR = ColorSpace()
"""Linear Rec. 709. It also stands for non-colour data, since neither is converted."""
SRGB = ColorSpace(curve="srgb")

_ALIASES = {
    LINEAR: """raw data none identity non_color linear scene_linear lin_rec709 lin_srgb linear_srgb linear_rec709
        linear_rec709_srgb scene_linear_rec709_srgb""",
    SRGB: "srgb srgb_rec709 srgb_encoded_rec709_srgb srgb_encoded_rec709",
    ColorSpace(curve=1.8): "g18_rec709 gamma18 gamma18_rec709 gamma18_encoded_rec709",
    ColorSpace(curve=2.2): "g22_rec709 gamma22 gamma22_rec709 gamma22_encoded_rec709",
    ColorSpace(curve=2.4): """g24_rec709 gamma24 gamma24_rec709 gamma24_encoded_rec709 rec709_display
        rec1886_rec709""",
    ColorSpace(_AP1): "acescg lin_ap1",
    ColorSpace(_AP1, 2.2): "g22_ap1 gamma22_ap1 gamma22_encoded_ap1",
    ColorSpace(_AP1, "srgb"): "srgb_ap1 srgb_encoded_ap1",
    ColorSpace(_AP0): "aces2065_1 lin_ap0",
    ColorSpace(_P3): "lin_displayp3 lin_p3d65 linear_p3_d65",
    ColorSpace(_P3, "srgb"): "srgb_displayp3 srgb_p3d65 displayp3 srgb_encoded_p3_d65",
    ColorSpace(_ADOBE): "lin_adobergb linear_adobergb",
    ColorSpace(_ADOBE, 563 / 256): "adobergb adobergb1998 g22_adobergb gamma22_encoded_adobergb",
    ColorSpace(_REC2020): "lin_rec2020 linear_rec2020",
}


def _normalized_name(name: str) -> str:
    return re.sub(r"[\W_]", "", name.lower())


_BY_NAME = {_normalized_name(name): space for space, names in _ALIASES.items() for name in names.split()}


def find_color_space(name: str) -> ColorSpace | None:
    """Find a colour space by any of its names, whatever their letter case and punctuation."""
    # OpenColorIO's ACES configurations put a family before a name, as in "Utility - sRGB - Texture".
    bare = _normalized_name(re.sub(r"(?i)^(aces|utility|input[\W_]+generic|input)[ _]-[ _]", "", name))
    return _BY_NAME.get(bare) or _BY_NAME.get(re.sub(r"(scene|texture|tx|display)$", "", bare))
