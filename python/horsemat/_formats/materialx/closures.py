"""From a material's shader nodes to a surface: a shading model, a mix of shaders, or a stack of BSDFs."""

from __future__ import annotations

import functools
from collections.abc import Iterator
from dataclasses import replace
from typing import Protocol

from horsemat._formats.notes import Note
from horsemat._formats.shading_models import MODELS, surface_for_model
from horsemat._formats.shading_models.inputs import Inputs
from horsemat._formats.shading_models.lobes import LOBES, Lobe, UnmappedStack, surface_from_lobes
from horsemat._formats.surface import Surface, to_pbr
from horsemat._formats.value import Value, mix

from .network import Connection, GraphError, Literal, Use, loop_at, trace_input, trace_inside

_MAX_CLOSURES = 200
_OWN = ("surface", "mix", "add", "multiply", "layer", "displacement", "surfacematerial", "uniform_edf")


class Evaluator(Protocol):
    def input(self, use: Use, name: str) -> Value: ...

    def default(self, use: Use, name: str) -> Value: ...


def closure_behind(source: Connection | Literal) -> Use | None:
    """Find the node that makes a material, a shader or a BSDF, inside any graphs that wrap it."""
    for _ in range(_MAX_CLOSURES):
        if isinstance(source, Literal):
            return None
        use = source.use
        if use.category in (*MODELS, *LOBES, *_OWN) or not (use.category == "dot" or use.graph()):
            return use
        source = trace_input(use, "in") if use.category == "dot" else trace_inside(source)
    raise loop_at(use.node)


def closure_at(use: Use, name: str) -> Use | None:
    return closure_behind(trace_input(use, name))


def inputs_of(use: Use, evaluator: Evaluator, note: Note) -> Inputs:
    given = [
        port.getName() for port in use.node.getActiveInputs() if use.definition.getActiveInput(port.getName())
    ]
    unknown = [port.getName() for port in use.node.getActiveInputs() if port.getName() not in given]
    if unknown:
        note("dropped-feature", f"{use.category} has no input {', '.join(unknown)}")
    return Inputs(
        given, functools.partial(evaluator.input, use), functools.partial(evaluator.default, use), note
    )


class SurfaceReader:
    """Reads one material's closures."""

    def __init__(self, evaluator: Evaluator, note: Note) -> None:
        self._evaluator = evaluator
        self._note = note
        self._count = 0

    def _visit(self, use: Use) -> Inputs:
        self._count += 1
        if self._count > _MAX_CLOSURES:
            raise GraphError(
                use.node, f"it has more than {_MAX_CLOSURES} shaders and BSDFs, or they form a loop"
            )
        return inputs_of(use, self._evaluator, self._note)

    def surface(self, shader: Use) -> Surface:
        inputs = self._visit(shader)
        if shader.category in MODELS:
            return surface_for_model(shader.category, inputs)
        if shader.category == "mix":
            return self._mixed(shader, inputs["mix"])
        if shader.category != "surface":
            raise GraphError(shader.node, f"the shader {shader.category} has no equivalent in PBR")
        lobes = list(self._lobes(shader, "bsdf", Value(1)))
        try:
            surface = surface_from_lobes(lobes, self._note)
        except UnmappedStack as why:
            hint = "use a shading model, such as open_pbr_surface"
            raise GraphError(shader.node, f"its BSDFs have no equivalent in PBR: {why}", hint) from None
        for emitter in self._lobes(shader, "edf", Value(1)):
            surface["emissive"] += emitter.weight * emitter.inputs["color"]
        surface["opacity"] = inputs["opacity"]
        surface.blend_if_transparent()
        surface.drop_disabled_layers()
        return surface

    def _mixed(self, shader: Use, share: Value) -> Surface:
        """Blend two shaders, parameter by parameter."""
        sides = [closure_at(shader, name) for name in ("bg", "fg")]
        if not (sides[0] and sides[1]):
            raise GraphError(shader.node, "a mix of shaders needs both of them")
        if share.equals(0) or share.equals(1):
            return self.surface(sides[1] if share.equals(1) else sides[0])
        first, last = self.surface(sides[0]), self.surface(sides[1])
        if first.kind != last.kind:
            first, last = to_pbr(first, self._note), to_pbr(last, self._note)
        self._note("approximated", "a mix of two shaders becomes a mix of their parameters")
        mixed = Surface(first.shader, states=first.states | last.states)
        for name in first.values | last.values:
            mixed[name] = first[name] if first[name] == last[name] else mix(first[name], last[name], share)
        return mixed

    def _lobes(self, parent: Use, name: str, weight: Value) -> Iterator[Lobe]:
        """List the BSDFs or the emitters that feed an input, from the top down, each with its share of the light."""
        use = closure_at(parent, name)
        if not use or weight.equals(0):
            return
        inputs = self._visit(use)
        if use.category == "mix":
            yield from self._lobes(use, "fg", weight * inputs["mix"])
            yield from self._lobes(use, "bg", weight * (1 - inputs["mix"]))
        elif use.category == "add":
            yield from self._lobes(use, "in1", weight)
            yield from self._lobes(use, "in2", weight)
        elif use.category == "multiply":
            yield from self._lobes(use, "in1", weight * inputs["in2"])
        elif use.category == "layer":
            top, base = (list(self._lobes(use, each, weight)) for each in ("top", "base"))
            yield from (replace(each, covers=(*each.covers, *base)) for each in top)
            yield from base
        elif use.category == "generalized_schlick_edf":
            yield from self._lobes(use, "base", weight * inputs["color0"])
        elif use.category == "uniform_edf":
            yield Lobe(use.category, weight, inputs)
        elif use.category.endswith("_vdf"):
            self._note("dropped-feature", f"the volume of {use.category} is left out")
        elif "weight" in inputs and inputs["weight"].equals(0):
            return
        elif use.category in LOBES:
            mode = use.definition.getActiveInput("scatter_mode") and trace_input(use, "scatter_mode")
            text = mode.text if isinstance(mode, Literal) else "R"
            yield Lobe(use.category, weight * inputs["weight"], inputs, text)
        else:
            raise GraphError(use.node, f"{use.category} has no equivalent in PBR")
