"""Copying MaterialX shaders, and a layer's opinions on them, from a stage into a MaterialX document."""

from __future__ import annotations

from typing import Any

from horsemat._base.extras import require_extra
from horsemat._formats.filenames import identifier
from horsemat._formats.materialx.network import CONNECTION_ATTRIBUTES, find_definition
from horsemat._formats.materialx.parameters import SHARED_VALUE
from horsemat._formats.materialx.read import shaders_of
from horsemat._formats.notes import Note

from .attributes import color_space_name, find_producer, first_value, shader_id
from .images import asset_path


def _value_text(value: Any) -> str:
    if hasattr(value, "__len__") and not isinstance(value, str):
        return ", ".join(map(_value_text, value))
    return str(int(value) if isinstance(value, bool) else value)


def _set_value(port: Any, attribute: Any) -> None:
    if port.getType() == "filename":
        port.setFilePrefix("")
        port.setValueString(asset_path(attribute))
    elif port.getType() == "boolean" and isinstance(value := first_value(attribute), int):
        port.setValueString("true" if value else "false")
    else:
        port.setValueString(_value_text(first_value(attribute)))
    if space := color_space_name(attribute):
        port.setColorSpace(space)


class NodeCopier:
    """Copies shaders into a document or a node graph, each once."""

    def __init__(self, graph: Any) -> None:
        self._graph = graph
        self._nodes: dict[Any, Any] = {}
        self._inputs: dict[Any, Any] = {}

    def node(self, shader: Any) -> Any:
        """Copy a shader and every shader that feeds it. Return the new node."""
        if shader.GetPath() in self._nodes:
            return self._nodes[shader.GetPath()]
        definition = self._graph.getDocument().getNodeDef(shader_id(shader))
        name = self._graph.createValidChildName(identifier(shader.GetPrim().GetName()))
        node = (
            self._graph.addNodeInstance(definition, name)
            if definition
            else self._graph.addNode(shader_id(shader), name)
        )
        self._nodes[shader.GetPath()] = node
        for port in shader.GetInputs() if definition else ():
            self.set_input(node, port, definition.getActiveInput(port.GetBaseName()))
        return node

    def set_input(self, element: Any, port: Any, declared: Any) -> bool:
        """Copy a USD input's value or connection to a node or a graph. Return False if that is not possible."""
        attribute, upstream = find_producer(port)
        if not attribute or not declared:
            return False
        name, kind = declared.getName(), declared.getType()
        copy = element.getInput(name) or element.addInput(name, kind)
        if element.getCategory() == "nodegraph" and copy.getValueString():
            copy.setAttribute(SHARED_VALUE, copy.getAttribute(SHARED_VALUE) or copy.getValueString())
        for key in ("value", *CONNECTION_ATTRIBUTES):
            copy.removeAttribute(key)
        if upstream:
            source = self.node(upstream)
            copy.setNodeName(source.getName())
            if source.getType() == "multioutput":  # MaterialX allows no output name on any other node
                copy.setOutputString(attribute.GetBaseName())
        elif attribute.GetPath() == port.GetAttr().GetPath() or element.getCategory() == "nodegraph":
            _set_value(copy, attribute)
        else:
            copy.setInterfaceName(self._published(attribute, declared).getName())
        return True

    def _published(self, attribute: Any, declared: Any) -> Any:
        """Copy an interface input of a material or a node graph, which shaders are connected to."""
        key = attribute.GetPath(), declared.getType()
        if key not in self._inputs:
            name = self._graph.createValidChildName(identifier(attribute.GetBaseName()))
            copy = self._inputs[key] = self._graph.addInput(name, declared.getType())
            _set_value(copy, attribute)
            described = {
                SHARED_VALUE: declared.getValueString(),
                "uiname": attribute.GetDisplayName(),
                "uifolder": attribute.GetDisplayGroup(),
                "doc": attribute.GetDocumentation(),
            }
            for key_name, text in described.items():
                if text:
                    copy.setAttribute(key_name, text)
        return self._inputs[key]


def authored_inputs(prim: Any) -> list[Any]:
    """List a prim's inputs that have an authored value or connection. The prim need not have a type."""
    return [
        require_extra("pxr.UsdShade").Input(each)
        for each in prim.GetAuthoredAttributes()
        if each.GetName().startswith("inputs:") and (each.HasAuthoredValue() or each.HasAuthoredConnections())
    ]


def overrides_under(material: Any) -> list[Any]:
    """List the authored inputs of a material and its descendants, except those of the shaders that it defines."""
    usd = require_extra("pxr.Usd")
    prims = usd.PrimRange(material, usd.TraverseInstanceProxies(usd.PrimIsActive))
    return [
        port for prim in prims if not prim.GetAttribute("info:id").Get() for port in authored_inputs(prim)
    ]


def _overridden(steps: list[str], material: Any) -> list[Any]:
    """List the MaterialX elements that a prim may override.

    `steps` is the prim's path below its material, in the layout that USD's MaterialX plug-in would give it.
    """
    shaders = list(filter(None, shaders_of(material)))
    if not steps:  # a material prim exposes the inputs of its shaders and of their node graphs
        graphs = (port.getAttribute("nodegraph") for shader in shaders for port in shader.getActiveInputs())
        return [*shaders, *filter(None, map(material.getDocument().getNodeGraph, filter(None, graphs)))]
    if steps[-1].startswith("ND_"):
        return [
            each
            for each in shaders
            if (found := find_definition(each)) and found.getName().startswith(steps[-1])
        ]
    # The plug-in puts nodes that are in no node graph into one called "NodeGraphs".
    element = material.getDocument().getDescendant("/".join(each for each in steps if each != "NodeGraphs"))
    return [element] if element else []


def _declaration(element: Any, name: str) -> Any:
    if element.getCategory() == "nodegraph":
        return element.getInput(name)
    definition = element.isA(require_extra("MaterialX").Node) and find_definition(element)
    return definition and definition.getActiveInput(name)


def apply_overrides(prim: Any, material: Any, note: Note) -> None:
    """Apply a prim's overrides to the MaterialX material that it refers to."""
    copiers: dict[str, NodeCopier] = {}
    for port in overrides_under(prim):
        path = port.GetPrim().GetPath()
        steps = [each.name for each in path.GetPrefixes()[prim.GetPath().pathElementCount :]]
        for element in _overridden(steps, material):
            graph = element.getParent() or element
            copier = copiers.setdefault(graph.getNamePath(), NodeCopier(graph))
            if copier.set_input(element, port, _declaration(element, port.GetBaseName())):
                break
        else:
            note(
                "dropped-feature",
                f"the override {port.GetAttr().GetPath()} matches no input in the MaterialX document",
            )
