"""Converting a material's shader nodes to a surface: a shading model, a mix of shaders, or a stack of BSDFs."""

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

from .network import Connection, GraphError, Literal, NodeInstance, loop_at, trace_input, trace_inside

_MAX_CLOSURES = 200
_CLOSURE_OPERATORS = (
    "surface",
    "mix",
    "add",
    "multiply",
    "layer",
    "displacement",
    "surfacematerial",
    "uniform_edf",
)


class Evaluator(Protocol):
    """Turns a node's inputs into values, either by folding them or as variables of a generated shader."""

    def input(self, instance: NodeInstance, name: str) -> Value: ...

    def default(self, instance: NodeInstance, name: str) -> Value: ...


def find_closure(source: Connection | Literal) -> NodeInstance | None:
    """Find the node that produces a material, a shader or a BSDF, looking inside any node graphs that wrap it."""
    for _ in range(_MAX_CLOSURES):
        if isinstance(source, Literal):
            return None
        instance = source.instance
        if instance.category in (*MODELS, *LOBES, *_CLOSURE_OPERATORS) or not (
            instance.category == "dot" or instance.graph()
        ):
            return instance
        source = trace_input(instance, "in") if instance.category == "dot" else trace_inside(source)
    raise loop_at(instance.node)


def input_closure(instance: NodeInstance, name: str) -> NodeInstance | None:
    """Find the shader or BSDF node that is connected to an input."""
    return find_closure(trace_input(instance, name))


def inputs_of(instance: NodeInstance, evaluator: Evaluator, note: Note) -> Inputs:
    """Wrap a node's inputs for a shading model, and report those that its definition does not declare."""
    given = [
        port.getName()
        for port in instance.node.getActiveInputs()
        if instance.definition.getActiveInput(port.getName())
    ]
    unknown = [port.getName() for port in instance.node.getActiveInputs() if port.getName() not in given]
    if unknown:
        note("dropped-feature", f"{instance.category} has no input {', '.join(unknown)}")
    return Inputs(
        given,
        functools.partial(evaluator.input, instance),
        functools.partial(evaluator.default, instance),
        note,
    )


class SurfaceReader:
    """Converts the shaders and BSDFs of one material to a surface."""

    def __init__(self, evaluator: Evaluator, note: Note) -> None:
        self._evaluator = evaluator
        self._note = note
        self._count = 0

    def _visit(self, instance: NodeInstance) -> Inputs:
        self._count += 1
        if self._count > _MAX_CLOSURES:
            raise GraphError(
                instance.node,
                f"the material has more than {_MAX_CLOSURES} shaders and BSDFs, or they form a loop",
            )
        return inputs_of(instance, self._evaluator, self._note)

    def surface(self, shader: NodeInstance) -> Surface:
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

    def _mixed(self, shader: NodeInstance, share: Value) -> Surface:
        """Blend two shaders, parameter by parameter."""
        sides = [input_closure(shader, name) for name in ("bg", "fg")]
        if not (sides[0] and sides[1]):
            raise GraphError(shader.node, "a mix of shaders needs both fg and bg to be connected")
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

    def _lobes(self, parent: NodeInstance, name: str, weight: Value) -> Iterator[Lobe]:
        """List the BSDFs or emitters that feed an input, from the top layer down, each with its weight."""
        instance = input_closure(parent, name)
        if not instance or weight.equals(0):
            return
        inputs = self._visit(instance)
        if instance.category == "mix":
            yield from self._lobes(instance, "fg", weight * inputs["mix"])
            yield from self._lobes(instance, "bg", weight * (1 - inputs["mix"]))
        elif instance.category == "add":
            yield from self._lobes(instance, "in1", weight)
            yield from self._lobes(instance, "in2", weight)
        elif instance.category == "multiply":
            yield from self._lobes(instance, "in1", weight * inputs["in2"])
        elif instance.category == "layer":
            top, base = (list(self._lobes(instance, each, weight)) for each in ("top", "base"))
            yield from (replace(each, covers=(*each.covers, *base)) for each in top)
            yield from base
        elif instance.category == "generalized_schlick_edf":
            yield from self._lobes(instance, "base", weight * inputs["color0"])
        elif instance.category == "uniform_edf":
            yield Lobe(instance.category, weight, inputs)
        elif instance.category.endswith("_vdf"):
            self._note("dropped-feature", f"the volume of {instance.category} is left out")
        elif "weight" in inputs and inputs["weight"].equals(0):
            return
        elif instance.category in LOBES:
            mode = instance.definition.getActiveInput("scatter_mode") and trace_input(
                instance, "scatter_mode"
            )
            text = mode.text if isinstance(mode, Literal) else "R"
            yield Lobe(instance.category, weight * inputs["weight"], inputs, text)
        else:
            raise GraphError(instance.node, f"{instance.category} has no equivalent in PBR")
