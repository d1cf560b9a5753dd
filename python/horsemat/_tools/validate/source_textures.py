"""Linking the textures of an imported material to the places in its source file that refer to them."""

from __future__ import annotations

import functools
import os
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from horsemat._base.files import absolute, display_path
from horsemat._formats.checker import Checker, TextureReference, material_id
from horsemat._formats.source_image import SourceImage
from horsemat._formats.value import samples_of
from horsemat._model.binding import Layer, Sampling, TextureBinding
from horsemat._model.shader_info import Parameter
from horsemat._report.catalog import diagnostic_at
from horsemat._sources.imported import ImportedEntry

from .findings import SourceProvenance, TextureOrigin
from .images import Examined, Unreadable, examine_file, examine_in_memory, report_unreadable
from .textures import Inspected

# For each parameter, the prefixes of other formats' names for it, in lower case and without underscores.
_INPUT_NAMES = {
    "albedo": ("basecolor", "diffuse", "mapkd"),
    "metallic": ("metal", "basemetal", "mappm"),
    "roughness": ("metallicroughness", "specularroughness", "specularglossiness", "gloss", "mappr", "mapns"),
    "normal": ("geometrynormal", "norm", "mapnorm", "bump", "mapbump"),
    "ao": ("occlusion", "mapao"),
    "emissive": ("emissi", "mapke"),
    "opacity": ("geometryopacity", "alpha", "mapd"),
    "height": ("disp", "bump", "mapbump"),
    "specular_color": ("mapks",),
    "clearcoat": ("coat",),
    "clearcoat_roughness": ("coatroughness",),
    "clearcoat_normal": ("coatnormal", "geometrycoatnormal"),
}


def _feeds(reference: TextureReference, parameter: str) -> bool:
    """Tell whether a reference belongs to a parameter. This tells apart several uses of one image in a material."""
    names = (parameter.replace("_", ""), *_INPUT_NAMES.get(parameter, ()))
    return reference.input.lower().replace("_", "").startswith(names)


def _examine(image: SourceImage) -> Examined:
    layer = image.as_layer()
    return examine_file(layer) if isinstance(layer, Path) else examine_in_memory(layer)


def _generic_binding(name: str, layer: Layer) -> TextureBinding:
    """Bind an image that maps to no parameter, so that it still gets the checks that apply to every texture."""
    parameter = Parameter(
        name=name,
        type="Texture2D",
        default=None,
        range=(None, None),
        offset=None,
        size=None,
        takes_texture=True,
        label=None,
        group=None,
        help=None,
    )
    return TextureBinding(
        parameter=parameter,
        layers=(layer,),
        layer=0,
        srgb=False,
        channel=None,
        invert=False,
        factor=(1, 1, 1, 1),
        convention="opengl",
        sampling=Sampling(),
        given=frozenset(),
    )


class SourceTextures:
    """Tracks the images that one source refers to, and which of them were passed to the later stages."""

    def __init__(self, checker: Checker) -> None:
        self._checker = checker
        self._paths: dict[SourceImage, Path] = {}
        self._labels: set[str] = set()
        self._examined: dict[SourceImage, Examined] = {}
        self._bound: set[SourceImage] = set()

    @functools.cached_property
    def _by_material(self) -> Mapping[str, Mapping[SourceImage, list[TextureReference]]]:
        found: defaultdict[str, defaultdict[SourceImage, list[TextureReference]]]
        found = defaultdict(lambda: defaultdict(list))
        for image, references in self._checker.textures.items():
            for reference in references:
                found[reference.material][image].append(reference)
        return found

    def _is_in_use(self, image: SourceImage) -> bool:
        """Tell whether an image is used. A texture set may have spare images, such as a second normal map."""
        path = self._checker.optional.get(image)
        return path is None or path in self._checker.context.used

    def _path_of(self, image: SourceImage) -> Path:
        """Return an image's file. For an embedded image, return a unique placeholder path under its source."""
        if image not in self._paths:
            context = self._checker.context
            label = image.label or f"{context.label(context.path)}/{image.name}"
            if label in self._labels:
                label = f"{context.label(context.path)}/{len(self._labels)}/{image.name}"
            self._labels.add(label)
            self._paths[image] = image.path or Path(absolute(label))
        return self._paths[image]

    def _register(self, image: SourceImage, examined: dict[Layer, Examined]) -> Path:
        """Pass an image to the later stages, and return its path.

        They decode files; an embedded image is decoded here.
        """
        path = self._path_of(image)
        if not image.path:
            if image not in self._examined:
                self._examined[image] = _examine(image)
            examined[path] = self._examined[image]
        return path

    def _images_with_alpha_read(self, entry: ImportedEntry) -> frozenset[Path]:
        # A colour's fourth channel is left out, since the blend mode decides whether it is used.
        samples = samples_of(each for value in entry.surface.values.values() for each in value.channels[:3])
        images = {each.image for each in samples if each.channel == 3}
        return frozenset(self._paths[each] for each in images if each in self._paths)

    def _check_color_space(self, binding: TextureBinding, reference: TextureReference) -> None:
        """Give the warning that the converted material would get, unless the format's own check has given it."""
        is_mask = binding.channel is not None and not binding.srgb
        is_baked_linear = binding.srgb and binding.name == "detail_albedo"
        if binding.srgb == binding.parameter.is_srgb or is_mask or is_baked_linear:
            return
        fault = "data, but is read as sRGB" if binding.srgb else "colour, but is read as linear"
        found = diagnostic_at(
            "wrong-color-space",
            reference.location,
            f'"{reference.image.name}", given to "{reference.input}", is {fault}',
            f"mark it as {'linear' if binding.srgb else 'sRGB'}, unless it really is stored so",
        )
        reported = self._checker.diagnostics
        if not any(
            (each.code, each.file, each.line) == (found.code, found.file, found.line) for each in reported
        ):
            reported.append(found)

    def inspect(self, entry: ImportedEntry) -> Inspected:
        """Resolve a material, with each texture pointing to the source's original image and its location there."""
        pending, tile = entry.context.material, entry.context.tile
        assert pending
        name = pending.name.removesuffix(f".{tile}") if tile else pending.name
        key = material_id(name, pending.place)
        references_by_image = {} if pending.is_checked else self._by_material.get(key, {})
        material, sources = entry.lenient().resolve_with_sources()
        given, origins = dict(material.given), {}
        examined: dict[Layer, Examined] = {}
        bound = set()
        for binding in material.textures:
            image = sources.get(binding.image)
            if image and pending.is_checked:  # an unsaved edit, which the source does not name
                given[binding.name] = replace(binding, layers=(self._register(image, examined),), layer=0)
                self._bound.add(image)
                continue
            if image is None or image not in self._checker.textures:  # it is missing, or was baked
                given[binding.name] = replace(binding, layers=(Path(os.devnull),), layer=0)
                continue
            references = references_by_image.get(image) or self._checker.textures[image]
            reference = next((each for each in references if _feeds(each, binding.name)), references[0])
            self._check_color_space(binding, reference)
            origins[binding.name] = TextureOrigin(
                reference.location, reference.input, reference.selects_channel
            )
            given[binding.name] = replace(binding, layers=(self._register(image, examined),), layer=0)
            bound.add(image)
        self._bound |= bound
        for index, (image, (reference, *_)) in enumerate(references_by_image.items()):
            if image not in bound and self._is_in_use(image) and (not tile or str(tile) in image.name):
                given[str(index)] = _generic_binding(str(index), self._register(image, examined))
                origins[str(index)] = TextureOrigin(reference.location, reference.input, selects_channel=True)
        where = self._checker.materials.get(key, entry.location)
        provenance = SourceProvenance(entry.file, where, origins, self._images_with_alpha_read(entry))
        return replace(material, name=name, given=given, provenance=provenance), examined

    def check_leftovers(self) -> None:
        """Decode the images that no material uses, and report every image whose contents were not checked."""
        for image, (reference, *_) in self._checker.textures.items():
            if image in self._bound or not self._is_in_use(image):
                continue
            is_registered = image in self._paths
            if not is_registered and isinstance(problem := _examine(image), Unreadable):
                name = display_path(self._path_of(image))
                self._checker.diagnostics.append(
                    report_unreadable(problem, name, reference.location, is_imported=True)
                )
            else:
                message = (
                    f'the texels of "{image.name}" are not checked, since no parameter reads it directly'
                )
                self._checker.report("unchecked-feature", reference.location, message)
