"""Converting a texture set to a surface."""

from __future__ import annotations

import functools
import itertools
import re
from collections.abc import Iterator

import numpy as np

from horsemat._base.color import luminance, to_linear
from horsemat._formats import guesses
from horsemat._formats.color_spaces import SRGB, ColorSpace, find_color_space
from horsemat._formats.import_context import ImportContext, PendingMaterial
from horsemat._formats.source_image import SourceImage
from horsemat._formats.surface import Surface, from_specular
from horsemat._formats.value import Value, as_normal
from horsemat._model.binding import Sampling
from horsemat._model.image_stats import measure_image

from .grouping import TextureSet
from .names import ParsedName
from .roles import SCALAR_ROLES

_INVERSES = {"roughness": "gloss", "height": "depth"}
_UNITY_MASK = "metallic,ao,-,gloss"


def _texel(image: SourceImage) -> Value:
    return Value.texel(image, False, Sampling())


def _color_space(written: str) -> ColorSpace | None:
    """Find a colour space by its words in a file's name, which may start with an OpenColorIO family."""
    name = re.sub(r"(?i)^(aces(?= aces)|utility|input( generic)?|output) ", "", written)
    return find_color_space("linear" if name.lower() == "lin" else name)


class _MapsByRole:
    """The best image for each role. A file is opened only when taken, so that the others count as unused."""

    def __init__(self, texture_set: TextureSet, context: ImportContext) -> None:
        self._context = context
        words = {each.word for each in texture_set.maps}
        self.is_unreal = texture_set.name.startswith("T_")
        self.best: dict[str, ParsedName] = {}
        for each in reversed(texture_set.maps):
            # Megascans has A for albedo beside D for displacement, where others have D for diffuse.
            self.best["height" if each.word == "d" and "a" in words else each.role] = each
        for role, each in self.best.items():
            if len(each.word) == 1:
                context.note("guessed", f'"{each.path.name}" is its {role}, by one letter')
            elif not each.word and each.rank >= 0:
                context.note("guessed", f'"{each.path.name}" is its {role}, since it has the name of the set')
            if each.is_shared:
                context.note("guessed", f'it shares "{each.path.name}", by the start of its name')
            if each.word in ("ort", "n-t"):
                context.note("approximated", f'the translucency in "{each.path.name}" is left out')

    def take(self, role: str) -> SourceImage | None:
        if role not in self.best:
            return None
        with self._context.inside(self.best[role].path):
            return self._context.image_at(self.best[role].path)

    def color(self, role: str, image: SourceImage) -> Value:
        """Read a role's image as colour, in the space that its name gives, or else in sRGB."""
        written = self.best[role].color_space
        space = _color_space(written) if written else SRGB
        if not space:
            message = f'"{image.name}" is read as sRGB, since horsemat has no colour space "{written}"'
            self._context.note("dropped-feature", message, "export it as sRGB, linear or ACEScg")
        return (space or SRGB).texel(image, Sampling())

    def peek(self, role: str) -> SourceImage:
        """Return a role's image without marking it as used."""
        return SourceImage(self.best[role].path.name, path=self.best[role].path)

    def classify_mask(self) -> None:
        """Decide whether a map named "mask" is Unity's packed map, or an opacity map."""
        if "mask" in self.best:
            image = self.peek("mask")
            is_unity = any(each.word == "albedotransparency" for each in self.best.values())
            is_unity = is_unity or image.has_alpha or measure_image(image.pixels()).colored > 0.05
            self.best.setdefault(_UNITY_MASK if is_unity else "opacity", self.best.pop("mask"))
            meaning = "Unity's: metalness, occlusion, detail and smoothness" if is_unity else "its opacity"
            self._context.note("guessed", f'the mask "{image.name}" is {meaning}')

    def number(self, *roles: str) -> Value | None:
        """Read a scalar from a map of its own, or else from a packed one. Gloss and depth are inverted."""
        choices = itertools.product(roles, (each.split(",") for each in self.best))
        for role, parts in sorted(choices, key=lambda choice: len(choice[1])):
            if role in parts and (image := self.take(",".join(parts))):
                value = _texel(image)[parts.index(role)]
                return 1 - value if role in _INVERSES.values() else value
        return None


def _has_metal(diffuse: SourceImage, specular: SourceImage) -> bool:
    """Tell whether any area is metal. In the specular workflow, metal has a black diffuse and a bright specular."""
    diffuse_luminance, specular_luminance = (
        luminance(to_linear(measure_image(each.pixels()).sample.astype(float)))
        for each in (diffuse, specular)
    )
    return bool(np.mean((diffuse_luminance < 0.05) & (specular_luminance > 0.3)) > 0.02)


def _read_specular(maps: _MapsByRole, surface: Surface, diffuse: SourceImage, context: ImportContext) -> None:
    packed = maps.take("specular-gloss")
    if packed and "roughness" not in surface.values:
        surface["roughness"] = 1 - _texel(packed)[3]
    is_needed = not packed and "specular" in maps.best and _has_metal(diffuse, maps.peek("specular"))
    if specular := maps.take("specular") if is_needed else packed:
        color = maps.color("specular" if is_needed else "specular-gloss", specular)
        surface["albedo"], surface["metallic"] = from_specular(surface["albedo"], color)
        context.note("approximated", "diffuse and specular become albedo and metalness")


def _read_normal(maps: _MapsByRole, surface: Surface, context: ImportContext) -> None:
    if image := maps.take("normal-opengl"):
        surface["normal"] = as_normal(_texel(image))
    elif image := maps.take("normal-directx"):
        surface["normal"] = as_normal(_texel(image), is_directx=True)
    elif image := maps.take("normal"):
        surface["normal"] = as_normal(
            _texel(image), 1, guesses.is_directx(image, maps.is_unreal, context.note)
        )
    elif "height" not in surface.values and (image := maps.take("bump")):
        guesses.bind_bump(surface, image, Sampling(), 1, context.note)


def _read_opacity(
    maps: _MapsByRole, surface: Surface, albedo: SourceImage | None, context: ImportContext
) -> None:
    image = maps.take("opacity")
    if not image and albedo and guesses.alpha_is_coverage(albedo, context.note):
        image = albedo
    if not image:
        surface.blend_if_transparent()
        return
    channel = guesses.coverage_channel(image)
    if not image.is_missing and (mode := guesses.blend_mode_of(image, channel)) != "opaque":
        surface["opacity"], surface.states["blend_mode"] = _texel(image)[channel], mode
        context.note("guessed", f'"{image.name}" {"cuts it out" if mode == "mask" else "makes it blend"}')
    else:
        surface["opacity"] = 1
        context.note("guessed", f'"{image.name}" is opaque all over, and is left out')


def _build(texture_set: TextureSet, context: ImportContext) -> Surface:
    maps = _MapsByRole(texture_set, context)
    surface = Surface()
    if len(texture_set.maps) == 1 and texture_set.maps[0].rank >= 0:
        context.note(
            "guessed",
            f'"{texture_set.maps[0].path.name}" is its {texture_set.maps[0].role} map, and it has no other',
        )
    maps.classify_mask()
    for name in SCALAR_ROLES:
        roles = [name, _INVERSES[name]] if name in _INVERSES else [name]
        if name != "gloss" and (value := maps.number(*roles)) is not None:
            surface[name] = value
    if "roughness" not in surface.values and (metal := maps.take("metallic")) and metal.has_alpha:
        surface["roughness"] = 1 - _texel(metal)[3]
        context.note("guessed", f'the alpha of "{metal.name}" is smoothness, as in Unity')
    if albedo := maps.take("albedo"):
        surface["albedo"] = maps.color("albedo", albedo)
        if "metallic" not in surface.values and not albedo.is_missing:
            _read_specular(maps, surface, albedo, context)
    if emissive := maps.take("emissive"):
        surface["emissive"] = maps.color("emissive", emissive)
    _read_normal(maps, surface, context)
    _read_opacity(maps, surface, albedo, context)
    return surface


def read(context: ImportContext, texture_set: TextureSet) -> Iterator[PendingMaterial]:
    yield PendingMaterial(texture_set.name, functools.partial(_build, texture_set, context))
