"""A material with its parents and its shader's defaults folded in. Checks, comparisons and exporters all read this."""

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
        """Find what these keys lead to in a material file. None means that nothing wrote it, so it is a default."""


class DocumentChain(NamedTuple):
    """The provenance of a material file: its own document, and then those of its ancestors."""

    file: str
    ancestors: tuple[str, ...]
    unsaved_text: str | None = None
    """The material's own document, if its file does not hold that."""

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
    """A snapshot of a material. It holds no handle, so it can go to another process."""

    name: str
    shader: ShaderInfo
    given: Mapping[str, ParameterValue]
    """The parameters that the material or an ancestor sets, in the shader's order."""
    keywords: tuple[str, ...]
    """The keywords that it lists."""
    enabled_keywords: tuple[str, ...]
    """Those, and the ones that its values and textures turn on."""
    states: Mapping[str, Any]
    """Every state."""
    given_states: Mapping[str, Any]
    ancestors: tuple[str, ...]
    """Absolute paths, the parent first."""
    provenance: Provenance

    def __getitem__(self, name: str) -> ParameterValue:
        """Return a parameter's value. A texture property that has no texture gives the name of its plain one."""
        value: ParameterValue = self.given.get(name, self.shader.parameters[name].default)
        return value

    @property
    def textures(self) -> list[TextureBinding]:
        return [value for value in self.given.values() if isinstance(value, TextureBinding)]

    @property
    def blend_mode(self) -> str:
        return str(self.states["blend_mode"])

    def locate(self, *steps: str | int) -> Location:
        """Find the file and line that gave a value, such as ("parameters", "albedo"), or else the material's file."""
        return self.provenance.locate(*steps) or Location(self.provenance.file, {})
