"""One material's properties as its shader sees them: with defaults, in linear colour, and with textures as Values."""

from __future__ import annotations

from typing import Any

from horsemat._base.color import to_linear
from horsemat._base.floats import round_to_float32
from horsemat._formats.value import Value
from horsemat._model.binding import Sampling, UVTransform

from .document import Document
from .import_settings import read_import_settings
from .properties import COLOR_TEXTURES, FILTERS, GREY_CHANNEL, PROPERTIES, expected_type
from .syntax import Section

WHITE = Value(1, 1, 1, 1)


def type_errors(section: Section) -> dict[str, str]:
    """Return an error message for each property whose value has the wrong type."""
    return {
        key: f"{key} needs {wanted}, not {entry.text[:80] or 'nothing'}"
        for key, entry in section.properties.items()
        if key in PROPERTIES and (wanted := expected_type(key, entry.value))
    }


class GodotMaterial:
    def __init__(self, document: Document, section: Section) -> None:
        self.document = document
        self.section = section
        self.note = document.context.note
        self.is_orm = document.type_of(section) == "ORMMaterial3D"
        for key, message in type_errors(section).items():
            raise document.context.error(message, code="wrong-type", **document.place(section, key))

    def __getitem__(self, key: str) -> Any:
        known = PROPERTIES[key]
        value: Any = self.section.get(key) if key in self.section.properties else known.default
        return int(value) if known.is_enumeration else value

    def approximate(self, key: str, message: str) -> None:
        self.note("approximated", message, **self.document.place(self.section, key))

    def drop(self, key: str, message: str) -> None:
        self.note("dropped-feature", message, **self.document.place(self.section, key))

    def color(self, key: str) -> Value:
        *encoded, alpha = self[key]
        return Value(*map(to_linear, encoded), Value(alpha).clamped())

    def sampling(self, uv_set: int = 0) -> Sampling:
        """Return a UV set's sampling. As in horsemat, V runs down, and the scale applies before the offset."""
        offset, scale = (
            tuple(map(round_to_float32, self[f"uv{uv_set + 1}_{part}"][:2])) for part in ("offset", "scale")
        )
        wrap = "repeat" if self["texture_repeat"] else "clamp"
        return Sampling(uv_set, UVTransform(offset, 0, scale), (wrap, wrap), *FILTERS[self["texture_filter"]])

    def texel(self, key: str, default: Value = WHITE, sampling: Sampling | None = None) -> Value:
        """Read a texture, by default on the first UV set. `default` is what Godot binds to an empty slot."""
        document, context = self.document, self.document.context
        texture = document.target(self.section, key)
        if texture is None:
            return default
        if not document.is_image(texture):
            self.drop(
                key, f"{key} is left out: {document.describe(texture)} is not an image that horsemat reads"
            )
            return default
        path = document.path_of(texture)
        image = context.image(*path, **document.place(texture, "path"))
        srgb, sampling = key in COLOR_TEXTURES, sampling or self.sampling()
        file = None if image.is_missing else context.search(*path)
        if not file:
            return Value.texel(image, srgb, sampling)
        return read_import_settings(file, context).texel(image, srgb, sampling)

    def number(self, key: str, sampling: Sampling | None = None) -> Value:
        """Read a scalar from the texture channel that the material selects."""
        texel, channel = self.texel(key, WHITE, sampling), self[f"{key}_channel"]
        return texel[:3].total() / 3 if channel == GREY_CHANNEL else texel[channel]
