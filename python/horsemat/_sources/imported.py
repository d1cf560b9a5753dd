"""The entry for a material that was imported from another format."""

from __future__ import annotations

import weakref
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from horsemat._base.diagnostic import Diagnostic, errors_in
from horsemat._base.errors import Error, input_error
from horsemat._base.location import Location, Place
from horsemat._formats.options import ConvertOptions
from horsemat._model.binding import Layer
from horsemat._model.image import Image
from horsemat._model.load_options import LoadOptions
from horsemat._model.material import Material, material_from_document, resolve_material
from horsemat._model.resolved import ResolvedMaterial
from horsemat._report.catalog import diagnostic_at

from .entries import Entry

if TYPE_CHECKING:
    from horsemat._formats.import_context import ImportContext
    from horsemat._formats.source_image import SourceImage
    from horsemat._formats.surface import Surface


@dataclass(frozen=True)
class ImportedProvenance:
    """The provenance of an imported material. A texture has its own location; other values use the material's."""

    material: Location
    textures: Mapping[str, Location]

    @property
    def file(self) -> str:
        return self.material.file

    def locate(self, *steps: str | int) -> Location:
        is_parameter = len(steps) > 1 and steps[0] == "parameters"
        return self.textures.get(str(steps[1]), self.material) if is_parameter else self.material


@dataclass(eq=False)
class ImportedEntry(Entry):
    """An imported material. It cannot be sent to another process, because its surface cannot be pickled."""

    group: str
    """The key of the document or texture set that the material came from, even inside an archive."""
    surface: Surface
    context: ImportContext
    options: LoadOptions
    location: Location
    image_places: Mapping[SourceImage, Place]
    errors: list[Diagnostic]
    """The errors that did not prevent the import, such as a missing texture."""
    _labels: weakref.WeakKeyDictionary[Image, str] = field(default_factory=weakref.WeakKeyDictionary)

    def _load(self, sources: dict[Layer, SourceImage]) -> Material:
        """Make the Material, and record in `sources` the source image of each texture layer."""
        from horsemat._formats.native.write import surface_document

        def layer_for(image: SourceImage, _use: object) -> Layer:
            if image.is_missing:
                return (image.expected or self.context.path / image.name).absolute()
            layer = image.as_layer()
            sources[layer] = image
            if isinstance(layer, Image):
                self._labels[layer] = image.label or f"{self.file}/{image.name}"
            return layer

        if self.errors and self.options.missing_texture == "error":
            raise input_error(self.errors)
        try:
            document = surface_document(self.surface, layer_for, ConvertOptions(), self.context.note)
            # The images were checked against the boundary on import, and a generated shader is in the cache.
            return material_from_document(document, replace(self.options, path=None, boundary=None))
        except Error as error:
            found = errors_in(error.diagnostics) or [
                diagnostic_at("unreadable-image", self.location, str(error))
            ]
            raise input_error(replace(each, file=each.file or self.file) for each in found) from None

    def load(self) -> Material:
        return self._load({})

    def resolve(self) -> ResolvedMaterial:
        return self.resolve_with_sources()[0]

    def resolve_with_sources(self) -> tuple[ResolvedMaterial, Mapping[Layer, SourceImage]]:
        """Resolve the material, and also return each texture layer's source image. Missing textures are left out."""
        sources: dict[Layer, SourceImage] = {}
        resolved = resolve_material(self._load(sources))
        textures = {}
        for binding in resolved.textures:
            source = sources.get(binding.image)
            if source and (place := self.image_places.get(source)):
                textures[binding.name] = Location(self.file, self.context.location(place).place)
        return replace(resolved, provenance=ImportedProvenance(self.location, textures)), sources

    def lenient(self) -> ImportedEntry:
        return replace(self, options=self.options.lenient())

    def image_label(self, image: Image, parameter: str) -> str:
        return self._labels.get(image) or super().image_label(image, parameter)
