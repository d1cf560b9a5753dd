"""Following connections through interface inputs, graph outputs, and nodes that are implemented by graphs."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from horsemat._base.extras import require_extra
from horsemat._formats.checker import suggestion
from horsemat._report.codes import Code

from .definitions import WIDTHS
from .library import is_standard_definition

MAX_NODES = 20_000
_MAX_HOPS = _MAX_NESTING = 100

CONNECTION_ATTRIBUTES = ("nodename", "interfacename", "output", "nodegraph")
"""The attributes that connect a port to something."""


class GraphError(Exception):
    """An error at one element of the document."""

    def __init__(
        self, element: Any, message: str, hint: str | None = None, code: Code = "invalid-source"
    ) -> None:
        super().__init__(message)
        self.element, self.hint, self.code = element, hint, code


@dataclass(eq=False)
class Scope:
    """The context in which nodes are evaluated: the document, or the graph that implements one node instance."""

    caller: NodeInstance | None = None
    graph: str = ""
    """The name path of the graph that implements `caller`."""
    instances: dict[str, NodeInstance] = field(default_factory=dict)

    @property
    def callers(self) -> list[Any]:
        """The nodes whose implementation graphs enclose this scope, outermost first."""
        return [*self.caller.scope.callers, self.caller.node] if self.caller else []

    def use(self, node: Any) -> NodeInstance:
        """Return a node's instance in this scope. The same node always gives the same object."""
        path = node.getNamePath()
        if path not in self.instances:
            self.instances[path] = NodeInstance(node, node.getCategory(), _require_definition(node), self)
        return self.instances[path]


@dataclass(eq=False)
class NodeInstance:
    """A node in one scope.

    A node inside a definition's graph has one instance for each node that uses the definition.
    """

    node: Any
    category: str
    definition: Any
    scope: Scope
    inside: Scope | None = None

    @property
    def is_standard(self) -> bool:
        return is_standard_definition(self.definition)

    def output(self, name: str = "") -> Any:
        """Find the definition's output of this name, or else its first."""
        outputs = self.definition.getActiveOutputs()
        if not outputs:
            raise GraphError(self.definition, f'"{self.definition.getName()}" has no output')
        return next((each for each in outputs if each.getName() == name), outputs[0])

    def graph(self) -> Any:
        """Find the graph that implements the node, if one does."""
        found = self.definition.getImplementation("genglsl") or self.definition.getImplementation()
        return found if found and found.getCategory() == "nodegraph" else None


class Connection(NamedTuple):
    """A node's output, as the source of a port's value."""

    instance: NodeInstance
    output: str
    type: str


class Literal(NamedTuple):
    """A port, as the source of an input's value. It holds either a value or the name of a geometric property."""

    port: Any
    scope: Scope
    owner: NodeInstance | None
    """The node that the port belongs to. It is None for an input of a graph or of the document."""

    @property
    def type(self) -> str:
        return str(self.port.getType())

    @property
    def text(self) -> str:
        return str(self.port.getValueString())

    @property
    def path(self) -> str:
        """The name path of the port that holds the value, or that would hold it if the node overrode its default."""
        if self.owner:
            return f"{self.owner.node.getNamePath()}/{self.port.getName()}"
        return str(self.port.getNamePath())

    @property
    def declaration(self) -> Any:
        """The port that declares the value's range, label and default."""
        return (self.owner and self.owner.definition.getActiveInput(self.port.getName())) or self.port

    @property
    def is_published(self) -> bool:
        """Whether the author exposes the value as a control: an input of a graph, or of a custom node."""
        if self.scope.caller or self.port.getCategory() != "input" or not self.text.strip():
            return False
        return not self.owner or not self.owner.is_standard


def find_definition(node: Any) -> Any:
    """Find a node's definition, even if one of its inputs has the wrong name or type, as happens in older documents."""
    if definition := node.getNodeDef():
        return definition
    known = node.getDocument().getMatchingNodeDefs(node.getCategory())
    fitting = [each for each in known if each.getType() == node.getType()]
    return max(fitting, key=lambda each: each.getDefaultVersion(), default=None)


def _require_definition(node: Any) -> Any:
    if definition := find_definition(node):
        return definition
    document, category = node.getDocument(), node.getCategory()
    if types := sorted({each.getType() for each in document.getMatchingNodeDefs(category)}):
        message = f'there is no {category} node of type "{node.getType()}"'
        raise GraphError(node, message, suggestion(node.getType(), types), "wrong-type")
    known = sorted({each.getNodeString() for each in document.getNodeDefs()})
    raise GraphError(node, f'no definition is known for a "{category}" node', suggestion(category, known))


def port_at(document: Any, path: str) -> Any:
    """Return the port at a name path, and add it to its node if the node leaves that input at its default."""
    if port := document.getDescendant(path):
        return port
    parent, _, name = path.rpartition("/")
    node = document.getDescendant(parent)
    definition = node and node.isA(require_extra("MaterialX").Node) and find_definition(node)
    declared = definition and definition.getActiveInput(name)
    if not declared:
        raise LookupError(f'its graph has no input "{path}"')
    port = node.addInput(name, declared.getType())
    port.setValueString(declared.getValueString())
    return port


def require_type(port: Any, wanted: str, given: str) -> None:
    """Raise unless a connection's types match. A colour matches a vector of the same width, as in older documents."""
    if wanted != given and (wanted not in WIDTHS or WIDTHS[wanted] != WIDTHS.get(given)):
        message = f'"{port.getName()}" takes a {wanted}, but is connected to a {given}'
        raise GraphError(port, message, "put a convert or an extract node between them", "wrong-type")


def _effective_port(instance: NodeInstance, name: str) -> Any:
    """Return the node's own input if that has a value or a connection, and otherwise the definition's."""
    port = instance.node.getActiveInput(name)
    if port and any(map(port.hasAttribute, ("value", *CONNECTION_ATTRIBUTES))):
        return port
    if declared := instance.definition.getActiveInput(name):
        return declared
    raise GraphError(instance.node, f'{instance.category} has no input "{name}"')


def _enclosing_graph(port: Any) -> Any:
    """Return the graph or the document in which a port's connections are named."""
    parent = port.getParent()
    if port.getCategory() == "output":
        return parent
    return parent.getParent() or parent


def _connected_output(port: Any) -> Any:
    """Find the graph's output that a port names. Some documents name a graph as if it were a node."""
    if not port.getNodeName():
        return port.getConnectedOutput()
    graph = _enclosing_graph(port).getChild(port.getNodeName())
    return graph.getOutput(port.getOutputString()) or next(iter(graph.getOutputs()), None)


def names_node(port: Any) -> bool:
    """Tell whether a port has a nodename, other than one that names a graph."""
    named = port.getNodeName() and _enclosing_graph(port).getChild(port.getNodeName())
    return bool(port.getNodeName()) and not (named and named.getCategory() == "nodegraph")


def _connection(port: Any, scope: Scope) -> Connection:
    node = _enclosing_graph(port).getNode(port.getNodeName()) or port.getConnectedNode()
    if not node:
        raise GraphError(port, f'there is no node "{port.getNodeName()}"')
    instance = scope.use(node)
    output = instance.output(port.getOutputString())
    require_type(port, port.getType() or output.getType(), output.getType())
    return Connection(instance, output.getName(), output.getType())


def _follow_interface(port: Any, scope: Scope) -> tuple[Any, Scope, NodeInstance | None]:
    """Follow a port's interfacename. Return the port that it leads to, with that port's scope and owner."""
    name = port.getInterfaceName()
    graph = _enclosing_graph(port)
    if scope.caller and graph.getNamePath() == scope.graph:
        return _effective_port(scope.caller, name), scope.caller.scope, scope.caller
    definition = graph.getCategory() == "nodegraph" and graph.getNodeDef()
    if found := graph.getInput(name) or (definition and definition.getActiveInput(name)):
        return found, scope, None
    raise GraphError(port, f'its graph has no input "{name}"')


def trace(port: Any, scope: Scope, owner: NodeInstance | None = None) -> Connection | Literal:
    """Follow a port's connections to the node output or the literal value that feeds it."""
    for _ in range(_MAX_HOPS):
        if names_node(port):
            return _connection(port, scope)
        if port.getNodeName() or port.getAttribute("nodegraph") or port.getOutputString():
            if not (output := _connected_output(port)):
                raise GraphError(port, f'"{port.getName()}" is connected to an output that does not exist')
            require_type(port, port.getType() or output.getType(), output.getType())
            port, owner = output, None
        elif port.getInterfaceName():
            port, scope, owner = _follow_interface(port, scope)
        else:
            return Literal(port, scope, owner)
    raise loop_at(port)


def trace_input(instance: NodeInstance, name: str) -> Connection | Literal:
    return trace(_effective_port(instance, name), instance.scope, instance)


def trace_inside(connection: Connection) -> Connection | Literal:
    """Follow a node's output into the graph that implements the node, and return the source that feeds it there."""
    instance, graph = connection.instance, connection.instance.graph()
    if not instance.inside:
        if len(instance.scope.callers) >= _MAX_NESTING:
            raise GraphError(instance.node, f"the definition of {instance.category} uses itself")
        instance.inside = Scope(instance, graph.getNamePath())
    outputs = graph.getOutputs()
    output = graph.getOutput(connection.output) or (outputs[0] if len(outputs) == 1 else None)
    if not output:
        raise GraphError(graph, f'"{graph.getName()}" has no output "{connection.output}"')
    return trace(output, instance.inside)


def trace_text(instance: NodeInstance, name: str) -> Literal:
    """Follow a string or filename input to the port that holds its text."""
    for _ in range(_MAX_HOPS):
        source = trace_input(instance, name)
        while isinstance(source, Connection) and source.instance.graph():
            source = trace_inside(source)
        if isinstance(source, Literal):
            return source
        if source.instance.category not in ("constant", "dot", "geompropvalueuniform"):
            raise GraphError(source.instance.node, f"text cannot come from a {source.instance.category} node")
        instance, name = (
            source.instance,
            {"constant": "value", "dot": "in"}.get(source.instance.category, "default"),
        )
    raise loop_at(instance.node)


def loop_at(element: Any) -> GraphError:
    return GraphError(element, f'"{element.getName()}" feeds itself, in a loop')
