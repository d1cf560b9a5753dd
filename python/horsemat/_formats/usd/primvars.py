"""Finding which of a mesh's primvars its material reads."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from horsemat._formats.notes import Note
from horsemat._formats.shading_models.inputs import uv_set_named

from .attributes import find_producer, setting, shader_id

DISPLAY_COLOR = "displayColor"
_UV_READERS = {
    "UsdPrimvarReader_float2": "varname",
    "ND_UsdPrimvarReader_vector2": "varname",
    "ND_geompropvalue_vector2": "geomprop",
}


@dataclass(frozen=True)
class PrimvarUse:
    """The primvars that fill a mesh's attributes."""

    uv_sets: tuple[str, str] = ("", "")
    """The primvar for each UV set. An empty name selects the conventional primvar."""
    color: str = ""
    fallback_color: tuple[float, ...] = (1, 1, 1)
    """The colour for a mesh that lacks the `color` primvar."""
    opacity: str = ""

    def uv_set(self, name: object) -> int:
        return self.uv_sets.index(name) if name and name in self.uv_sets else uv_set_named(name)


def _upstream(shader: Any) -> Iterator[Any]:
    """List a shader and every shader that feeds it, each once."""
    seen, waiting = {shader.GetPath()}, [shader]
    for each in waiting:
        yield each
        for port in each.GetInputs():
            source = find_producer(port)[1]
            if source and source.GetPath() not in seen:
                seen.add(source.GetPath())
                waiting.append(source)


def _assign_uv_sets(names: Iterable[str], note: Note, *, may_swap: bool) -> tuple[str, str]:
    """Assign each name to its conventional UV set. If that is taken and `may_swap` is true, use the other set."""
    sets = ["", ""]
    for name in dict.fromkeys(filter(None, names)):
        usual = uv_set_named(name)
        free = [index for index in (usual, 1 - usual)[: 1 + may_swap] if not sets[index]]
        if free:
            sets[free[0]] = name
        else:
            note("dropped-feature", f'the UVs "{name}" are drawn as "{sets[usual]}"')
    return sets[0], sets[1]


def color_reader(shader: Any) -> Any:
    """Find the primvar reader that gives a UsdPreviewSurface its diffuse colour, if one does."""
    source = find_producer(shader.GetInput("diffuseColor"))[1]
    return source if source and shader_id(source) == "UsdPrimvarReader_float3" else None


def primvars_of_network(shader: Any, note: Note) -> PrimvarUse:
    """Find the primvars that a surface shader on the stage reads."""
    names = [
        str(setting(each, _UV_READERS[shader_id(each)], ""))
        for each in _upstream(shader)
        if shader_id(each) in _UV_READERS
    ]
    is_materialx = shader_id(shader).startswith("ND_")
    uv_sets = _assign_uv_sets(names, note, may_swap=not is_materialx)
    if is_materialx:
        reads_color = any(
            shader_id(each).startswith(("ND_geomcolor", "ND_geompropvalue_color"))
            for each in _upstream(shader)
        )
        return PrimvarUse(uv_sets, DISPLAY_COLOR if reads_color else "")
    if reader := color_reader(shader):
        fallback = setting(reader, "fallback", (0, 0, 0))
        is_color = hasattr(fallback, "__len__") and not isinstance(fallback, str) and len(fallback) == 3
        name = str(setting(reader, "varname", "")) or DISPLAY_COLOR
        return PrimvarUse(uv_sets, name, tuple(fallback) if is_color else (0, 0, 0))
    return PrimvarUse(uv_sets)


def primvars_of_document(material: Any, note: Note) -> PrimvarUse:
    """Find the primvars that a material of a MaterialX document reads."""
    nodes = [edge.getUpstreamElement() for edge in material.traverseGraph()]
    readers = [each for each in nodes if each.getCategory() in ("geompropvalue", "geomcolor")]
    ports = (each.getInput("geomprop") for each in readers if each.getType() == "vector2")
    names = [(port.getInterfaceInput() or port).getValueString() for port in ports if port]
    reads_color = any(each.getType().startswith("color") for each in readers)
    return PrimvarUse(_assign_uv_sets(names, note, may_swap=False), DISPLAY_COLOR if reads_color else "")
