"""From a group of pictures, as vendors and painting programs name them, to a surface."""

from __future__ import annotations

import functools
from collections.abc import Iterator

import numpy as np

from ..._color import luminance, to_linear
from ..._pixels import measure
from .. import guesses
from ..naming import NUMBERS, TextureSet
from ..picture import Picture
from ..reading import Pending, Reading
from ..surface import Surface, from_specular
from ..value import Placement, Value, as_normal

_UNITY_MASK = "metallic,ao,-,gloss"


def _texel(picture: Picture, srgb: bool = False) -> Value:
    return Value.texel(picture, srgb, Placement())


class _Maps:
    """Opens a file only when it is taken, so that the rest count as unused."""

    def __init__(self, given: TextureSet, reading: Reading) -> None:
        self._reading, words = reading, {each.word for each in given.maps}
        self.is_unreal = given.name.startswith("T_")
        self.best = {}
        for each in reversed(given.maps):
            # Megascans has A for albedo beside D for displacement, where others have D for diffuse.
            self.best["height" if each.word == "d" and "a" in words else each.role] = each
        for each in (each for each in self.best.values() if len(each.word) == 1):
            role = next(role for role, named in self.best.items() if named is each)
            reading.note("guessed", f'"{each.path.name}" is its {role}, by one letter')

    def take(self, role: str) -> Picture | None:
        return self._reading.picture_at(self.best[role].path) if role in self.best else None

    def peek(self, role: str) -> Picture:
        return Picture(self.best[role].path.name, path=self.best[role].path)

    def settle_mask(self) -> None:
        if "mask" in self.best:
            picture = self.peek("mask")
            is_unity = any(each.word == "albedotransparency" for each in self.best.values())
            is_unity = is_unity or picture.has_alpha or measure(picture.pixels()).colored > 0.05
            self.best.setdefault(_UNITY_MASK if is_unity else "opacity", self.best.pop("mask"))
            meaning = "Unity's: metalness, occlusion, detail and smoothness" if is_unity else "its opacity"
            self._reading.note("guessed", f'the mask "{picture.name}" is {meaning}')

    def number(self, *roles: str) -> Value | None:
        """From a map of its own, or else from a packed one. Gloss comes as roughness."""
        packings = sorted((each.split(",") for each in self.best), key=len)
        for parts, role in ((parts, role) for parts in packings for role in roles if role in parts):
            if picture := self.take(",".join(parts)):
                value = _texel(picture)[parts.index(role)]
                return 1 - value if role == "gloss" else value
        return None


def _has_metal(diffuse: Picture, specular: Picture) -> bool:
    """In the specular workflow a metal is black in the one map, and bright in the other."""
    dull, bright = (
        luminance(to_linear(measure(each.pixels()).sample.astype(float))) for each in (diffuse, specular)
    )
    return bool(np.mean((dull < 0.05) & (bright > 0.3)) > 0.02)


def _read_specular(maps: _Maps, surface: Surface, diffuse: Picture, reading: Reading) -> None:
    packed = maps.take("specular-gloss")
    if packed and "roughness" not in surface.values:
        surface["roughness"] = 1 - _texel(packed)[3]
    is_needed = not packed and "specular" in maps.best and _has_metal(diffuse, maps.peek("specular"))
    if specular := maps.take("specular") if is_needed else packed:
        surface["albedo"], surface["metallic"] = from_specular(surface["albedo"], _texel(specular, True))
        reading.note("approximated", "diffuse and specular become albedo and metalness")


def _read_relief(maps: _Maps, surface: Surface, reading: Reading) -> None:
    if picture := maps.take("normal-opengl"):
        surface["normal"] = as_normal(_texel(picture))
    elif picture := maps.take("normal-directx"):
        surface["normal"] = as_normal(_texel(picture), is_directx=True)
    elif picture := maps.take("normal"):
        surface["normal"] = as_normal(
            _texel(picture), 1, guesses.is_directx(picture, maps.is_unreal, reading.note)
        )
    elif "height" not in surface.values and (picture := maps.take("bump")):
        guesses.bind_bump(surface, picture, Placement(), 1, reading.note)


def _read_opacity(maps: _Maps, surface: Surface, albedo: Picture | None, reading: Reading) -> None:
    picture = maps.take("opacity") or (albedo if albedo and albedo.has_alpha else None)
    if picture and not picture.is_absent and (mode := guesses.blend_mode_of(picture)) != "opaque":
        surface["opacity"], surface.states["blend_mode"] = guesses.coverage(picture, Placement()), mode
        reading.note("guessed", f'"{picture.name}" {"cuts it out" if mode == "mask" else "makes it blend"}')
    elif picture:
        surface["opacity"] = 1
        reading.note("guessed", f'"{picture.name}" is opaque all over, and is left out')
    surface.blend_if_clear()


def _build(given: TextureSet, reading: Reading) -> Surface:
    maps, surface = _Maps(given, reading), Surface()
    if len(given.maps) == 1 and given.maps[0].rank >= 0:
        reading.note(
            "guessed", f'"{given.maps[0].path.name}" is its {given.maps[0].role} map, and it has no other'
        )
    maps.settle_mask()
    for name in (name for name in NUMBERS if name != "gloss"):
        if (value := maps.number(name, *["gloss"] * (name == "roughness"))) is not None:
            surface[name] = value
    if "roughness" not in surface.values and (metal := maps.take("metallic")) and metal.has_alpha:
        surface["roughness"] = 1 - _texel(metal)[3]
        reading.note("guessed", f'the alpha of "{metal.name}" is smoothness, as in Unity')
    if albedo := maps.take("albedo"):
        surface["albedo"] = _texel(albedo, True)
        if "metallic" not in surface.values and not albedo.is_absent:
            _read_specular(maps, surface, albedo, reading)
    if emissive := maps.take("emissive"):
        surface["emissive"] = _texel(emissive, True)
    _read_relief(maps, surface, reading)
    _read_opacity(maps, surface, albedo, reading)
    return surface


def read(reading: Reading, given: TextureSet) -> Iterator[Pending]:
    yield Pending(given.name, functools.partial(_build, given, reading))
