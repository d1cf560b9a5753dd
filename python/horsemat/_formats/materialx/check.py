"""Checking a MaterialX document against its node definitions. Nothing is evaluated."""

from __future__ import annotations

import functools
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from horsemat._base.errors import nearest_name
from horsemat._base.extras import require_extra
from horsemat._base.files import absolute
from horsemat._base.location import Location
from horsemat._formats.checker import MISSPELT, Checker, suggestion
from horsemat._formats.network import find_loop, upstream_of
from horsemat._formats.shading_models.inputs import Unsupported

from .definitions import WIDTHS, check_numbers, check_text, parse_numbers
from .library import is_standard_file
from .network import CONNECTION_ATTRIBUTES, names_node
from .outline import Outline
from .read import load_document, material_nodes, shaders_of, translating_errors
from .values import file_name, unit_factor

_MAX_CANDIDATES = 200  # with more siblings than this, searching for a hint is too slow
_PORT_ATTRIBUTES = ("value", *CONNECTION_ATTRIBUTES, "colorspace")


def _names(elements: list[Any]) -> list[str]:
    return [each.getName() for each in elements]


def _describe_port(port: Any) -> str:
    owner = port.getParent().getName()  # the document has no name
    return f'{port.getName()} of "{owner}"' if owner else port.getName()


def _match_score(node: Any, definition: Any) -> tuple[int, bool]:
    """Score a definition by how many of a node's inputs it declares, with their types."""
    declared = ((port, definition.getActiveInput(port.getName())) for port in node.getInputs())
    score = sum(1 + (known.getType() == port.getType()) for port, known in declared if known)
    return score, definition.getDefaultVersion()


class _DocumentCheck:
    def __init__(self, checker: Checker) -> None:
        self._checker = checker
        self._mx = require_extra("MaterialX")
        self._document = load_document(checker.context)
        self._outlines: dict[str, Outline] = {}
        self._edges: defaultdict[str, list[str]] = defaultdict(list)
        self._candidates: dict[str, list[str]] = {}
        self._files: dict[str, Any] = {}
        """The ports that name an image file, by their name paths."""

    def _file_of(self, element: Any) -> Path:
        uri = element.getActiveSourceUri()
        return Path(uri) if uri in self._outlines else self._checker.context.path

    def _at(self, element: Any) -> Location:
        path = self._file_of(element)
        return self._checker.at(self._outlines[absolute(path)].place(element.getNamePath()), path)

    def _check_includes(self) -> None:
        """Find the element positions in the document and its includes. Report missing includes and repeated names."""
        checker = self._checker
        paths = [checker.context.path]
        for path in paths:
            if absolute(path) in self._outlines:
                continue
            outline = Outline(checker.context.text(checker.context.contents(path)))
            self._outlines[absolute(path)] = outline
            for name, place in outline.repeats:
                message = f'an earlier element here is also named "{name}", so this one has no effect'
                checker.report("duplicate-key", checker.at(place, path), message)
            for written, place in outline.includes:
                if is_standard_file(Path(written).name) and not (path.parent / written).is_file():
                    continue
                if found := checker.file(
                    written, path.parent, checker.at(place, path), "the included document"
                ):
                    paths.append(found)

    @functools.cached_property
    def _categories(self) -> list[str]:
        return sorted({each.getNodeString() for each in self._document.getNodeDefs()})

    def _definition(self, node: Any) -> Any:
        """Find the definition that a node is meant to have, or report why there is none."""
        if definition := node.getNodeDef():
            return definition
        category = node.getCategory()
        known = self._document.getMatchingNodeDefs(node.getQualifiedName(category))
        known = known or self._document.getMatchingNodeDefs(category)
        if fitting := [each for each in known if each.getType() == node.getType()]:
            return max(fitting, key=functools.partial(_match_score, node))
        if known:
            types = sorted({each.getType() for each in known})
            message = f'a {category} node cannot be of type "{node.getType()}"'
            self._checker.report("wrong-type", self._at(node), message, suggestion(node.getType(), types))
        else:
            message = f'neither MaterialX nor this document defines the node "{category}"'
            self._checker.unknown_name("unknown-value", self._at(node), message, category, self._categories)
        return None

    def _report_dangling(self, port: Any, kind: str, name: str, holder: Any) -> None:
        if holder.getNamePath() not in self._candidates:
            names = _names(holder.getChildren())
            self._candidates[holder.getNamePath()] = names if len(names) <= _MAX_CANDIDATES else []
        siblings = self._candidates[holder.getNamePath()]
        message = f'{_describe_port(port)} is connected to the {kind} "{name}", which does not exist'
        self._checker.report("invalid-source", self._at(port), message, suggestion(name, siblings))

    def _node_output(self, port: Any, node: Any) -> Any:
        """Return the element that gives a connection its type: a node, or one output of a multi-output node."""
        name, definition = port.getOutputString(), node.getNodeDef()
        if node.getType() != "multioutput":
            return node
        output = definition and name and definition.getActiveOutput(name)
        if definition and name and not output:
            self._report_dangling(port, "output", name, definition)
        return output

    def _source(self, port: Any) -> Any:
        """Find the node or the port that a port is connected to, and report one that does not exist."""
        parent = port.getParent()
        graph = parent.getParent() if parent.isA(self._mx.Node) else parent
        if name := port.getInterfaceName():
            holder = (graph.isA(self._mx.NodeGraph) and graph.getNodeDef()) or graph
            source, kind = holder.getActiveInput(name), "interface input"
        elif names_node(port):
            holder, source, kind, name = graph, port.getConnectedNode(), "node", port.getNodeName()
        elif name := port.getNodeName() or port.getAttribute("nodegraph"):
            holder, kind = self._document, "node graph"
            source = holder.getNodeGraph(port.getQualifiedName(name)) or holder.getNodeGraph(name)
            if source := source or graph.getChild(name):
                holder, kind, name = source, "output", port.getOutputString()
                source = holder.getChild(name) if name else next(iter(holder.getOutputs()), None)
        elif (name := port.getOutputString()) and port.getCategory() == "input":
            holder, source, kind = self._document, port.getConnectedOutput(), "output"
        else:
            return None
        if not source:
            self._report_dangling(port, kind, name, holder)
        return source

    def _check_connection(self, port: Any) -> Any:
        if not (source := self._source(port)):
            return None
        self._edges[port.getNamePath()].append(source.getNamePath())
        typed = self._node_output(port, source) if source.isA(self._mx.Node) else source
        if (
            typed
            and typed.getType() != port.getType()
            and {typed.getType(), port.getType()} != {"string", "filename"}
        ):
            message = (
                f"{_describe_port(port)} is a {port.getType()}, "
                f'but "{source.getName()}" gives a {typed.getType()}'
            )
            self._checker.report("wrong-type", self._at(port), message)
        return source

    def _check_syntax(self, port: Any) -> None:
        text, kind = port.getValueString(), port.getType()
        numbers = parse_numbers(text)
        if kind == "boolean" and text not in ("true", "false"):
            wanted = "true or false"
        elif kind == "integer" and not re.fullmatch(r"\s*[-+]?\d+\s*", text):
            wanted = "a whole number"
        elif kind in WIDTHS and len(numbers) != WIDTHS[kind]:
            wanted = f"{WIDTHS[kind]} numbers" if WIDTHS[kind] > 1 else "a number"
        else:
            return
        self._checker.report(
            "wrong-type", self._at(port), f'{_describe_port(port)} needs {wanted}, not "{text[:80]}"'
        )

    def _check_value(self, port: Any, holder: Any, declared: Any) -> None:
        """Check the value that `holder` gives to a port against the port's declaration."""
        text, where = holder.getValueString(), self._at(holder)
        numbers = parse_numbers(text)
        if len(numbers) != WIDTHS.get(declared.getType()):
            check_text(self._checker, where, _describe_port(port), text, declared)
            return
        try:
            factor = unit_factor(holder) if holder.getUnit() else 1
        except Unsupported:
            message = f'{_describe_port(port)} has the unknown unit "{holder.getUnit()[:40]}"'
            units = [name for each in self._document.getUnitDefs() for name in _names(each.getUnits())]
            self._checker.report("unknown-value", where, message, suggestion(holder.getUnit(), units))
        else:
            numbers = [each * factor for each in numbers]
            check_numbers(self._checker, where, _describe_port(port), numbers, declared)

    def _check_port(self, port: Any) -> Any:
        """Check a port's attributes, connection and value syntax. Return the element that it is connected to."""
        for name in port.getAttributeNames():
            if name not in _PORT_ATTRIBUTES and nearest_name(name, _PORT_ATTRIBUTES, MISSPELT):
                message = f'{_describe_port(port)} has the unknown attribute "{name}"'
                self._checker.report(
                    "unknown-key", self._at(port), message, suggestion(name, _PORT_ATTRIBUTES), "warning"
                )
        source = self._check_connection(port)
        if port.getValueString() and not source:
            self._check_syntax(port)
            if port.getType() == "filename":
                self._files[port.getNamePath()] = port
        return source

    def _check_inheritance(self, node: Any) -> None:
        if base := node.getInheritsFrom():
            self._edges[node.getNamePath()].append(base.getNamePath())
        elif name := node.getInheritString():
            message = f'"{node.getName()}" inherits from "{name}", which does not exist'
            self._checker.report("invalid-source", self._at(node), message)
        if node.hasInheritanceCycle():
            self._checker.report("invalid-source", self._at(node), f'"{node.getName()}" inherits from itself')
            node.removeAttribute("inherit")  # break the cycle, so that the rest can be checked
            self._edges[node.getNamePath()].pop()

    def _check_node(self, node: Any) -> None:
        self._check_inheritance(node)
        definition = self._definition(node)
        for port in node.getInputs():
            self._edges[node.getNamePath()].append(port.getNamePath())
            source = self._check_port(port)
            if not definition:
                continue
            if not (declared := definition.getActiveInput(port.getName())):
                message = f'{node.getCategory()} has no input "{port.getName()}"'
                hint = suggestion(port.getName(), _names(definition.getActiveInputs()))
                self._checker.report("unknown-parameter", self._at(port), message, hint)
            elif declared.getType() != port.getType():
                message = f'{_describe_port(port)} must be a {declared.getType()}, not "{port.getType()}"'
                self._checker.report("wrong-type", self._at(port), message)
            elif holder := self._value_holder(source or port):
                self._check_value(port, holder, declared)

    def _value_holder(self, element: Any) -> Any:
        """Find the input that holds an element's value, looking through a graph's output and a constant node."""
        if element.getCategory() == "output":
            element = element.getConnectedNode()
        if element and element.getCategory() == "constant":
            element = element.getInput("value")
        is_own = element and element.getActiveSourceUri() in self._outlines
        return element if is_own and element.getCategory() == "input" and element.getValueString() else None

    def _shader_inputs(self, material: Any) -> Iterator[Any]:
        """List the inputs of a material's shaders."""
        for shader in filter(None, shaders_of(material)):
            yield from shader.getActiveInputs()

    def _file_names(self, port: Any) -> list[str]:
        """List the files that a port names.

        Inside a node definition, each instance of the node may set other tokens.
        """
        holder = port.getParent()
        if holder.getCategory() != "nodedef" and holder.getParent():
            holder = holder.getParent()
        definition = holder.getNodeDef() if holder.getCategory() == "nodegraph" else holder
        if "[" not in port.getValueString() or not definition or definition.getCategory() != "nodedef":
            return [file_name(port, [])]
        users = [
            each
            for each in self._document.traverseTree()
            if each.getCategory() == definition.getNodeString()
            and each.isA(self._mx.Node)
            and each.getNodeDef()
        ]
        return list(dict.fromkeys(file_name(port, [each]) for each in users)) or [file_name(port, [])]

    def _check_textures(self) -> None:
        checker = self._checker
        uses = defaultdict(list)
        for material in material_nodes(self._document):
            checker.materials.setdefault(material.getName(), self._at(material))
            for port in self._shader_inputs(material) if self._files else ():
                for path in self._files.keys() & upstream_of(port.getNamePath(), self._edges):
                    uses[path].append((port.getName(), material.getName()))
        named = [(path, port, name) for path, port in self._files.items() for name in self._file_names(port)]
        for path, port, written in named:
            where = self._at(port)
            if (
                re.search(r"\{\d*frame}|\[\w+]", written)
                and not (self._file_of(port).parent / written).is_file()
            ):
                checker.skip(where, f'"{written}"', "its name has a token that the renderer fills in")
                continue
            images = checker.images(
                written, self._file_of(port).parent, where, uses[path][0][0] if uses[path] else ""
            )
            is_grey = port.getParent().getAttribute("type") == "float"
            for name, material in uses[path] or [(port.getName(), "")]:
                checker.use(images, where, name, material, selects_channel=not is_grey)

    def _check_graph(self, graph: Any) -> None:
        for child in graph.getChildren():
            if child.isA(self._mx.Node):
                self._check_node(child)
            elif child.getCategory() in ("input", "output"):
                self._check_port(child)
            elif child.getCategory() == "nodegraph":
                self._check_graph(child)
            elif child.getCategory() == "nodedef":
                for port in child.getInputs():
                    self._check_port(port)

    def run(self) -> None:
        self._check_includes()
        self._check_graph(self._document)
        if loop := find_loop(self._edges):
            element = self._document.getDescendant(min(loop))
            message = f'"{element.getName()}" is fed by its own output'
            self._checker.report("invalid-source", self._at(element), message)
        self._check_textures()


def check(checker: Checker) -> None:
    """Report the faults of the checker's MaterialX document."""
    with translating_errors(checker.context):
        _DocumentCheck(checker).run()
