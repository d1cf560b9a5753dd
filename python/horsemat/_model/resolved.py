"""A material with its parents' values and its shader's defaults applied. Checks, diffs and exporters read this."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol, TypeAlias

from horsemat._base.location import Location, find_value, place_in_file, pointer_of

from .binding import TextureBinding
from .shader_info import Constant, ShaderInfo

ParameterValue: TypeAlias = Constant | TextureBinding


class Provenance(Protocol):
    """Knows where a material's values were written."""

    @property
    def file(self) -> str:
        """The material's own file."""

    def locate(self, *steps: str | int) -> Location | None:
        """Find where the value at these keys of a material file is written. None means that it is a default."""


class DocumentChain(NamedTuple):
    """The provenance of a material file. Values are sought in its own document, and then in its ancestors."""

    file: str
    ancestors: tuple[str, ...]
    unsaved_text: str | None = None
    """The text of the material's own document, if that differs from its file."""

    def locate(self, *steps: str | int) -> Location | None:
        pointer = pointer_of(steps)
        if self.unsaved_text is not None and find_value(self.unsaved_text, pointer) is not None:
            return Location(self.file, {"pointer": pointer})
        files = (self.file, *self.ancestors) if self.unsaved_text is None else self.ancestors
        for file in files:
            place = place_in_file(file, pointer)
            if "line" in place:
                return Location(file, place)
        return None


@dataclass(frozen=True)
class ResolvedMaterial:
    """A snapshot of a material. It holds no handle, so it can be sent to another process."""

    name: str
    shader: ShaderInfo
    given: Mapping[str, ParameterValue]
    """The parameters that the material or an ancestor sets, in the shader's order."""
    keywords: tuple[str, ...]
    """The keywords that the material lists explicitly."""
    enabled_keywords: tuple[str, ...]
    """The listed keywords, and those that values and textures turn on."""
    states: Mapping[str, Any]
    """Every render state."""
    given_states: Mapping[str, Any]
    """The render states that the material or an ancestor sets."""
    ancestors: tuple[str, ...]
    """The ancestors' absolute paths, starting with the parent."""
    provenance: Provenance

    def __getitem__(self, name: str) -> ParameterValue:
        """Return a parameter's value. An unset texture property gives its default's name, such as "white"."""
        value: ParameterValue = self.given.get(name, self.shader.parameters[name].default)
        return value

    @property
    def textures(self) -> list[TextureBinding]:
        """The textures that the material binds."""
        return [value for value in self.given.values() if isinstance(value, TextureBinding)]

    @property
    def blend_mode(self) -> str:
        return str(self.states["blend_mode"])

    def locate(self, *steps: str | int) -> Location:
        """Find the file and line that set a value, such as ("parameters", "albedo"). A default has no line."""
        return self.provenance.locate(*steps) or Location(self.provenance.file, {})
