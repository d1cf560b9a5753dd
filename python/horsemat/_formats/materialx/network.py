"""Following a document's connections: through interfaces, outputs, and the nodes that are themselves graphs."""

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
    """Something is wrong at an element of the document."""

    def __init__(
        self, element: Any, message: str, hint: str | None = None, code: Code = "invalid-source"
    ) -> None:
        super().__init__(message)
        self.element, self.hint, self.code = element, hint, code


@dataclass(eq=False)
class Scope:
    """The inside of one use of a node that is a graph, or else the document."""

    caller: Use | None = None
    graph: str = ""
    """The path of the caller's graph."""
    uses: dict[str, Use] = field(default_factory=dict)

    @property
    def callers(self) -> list[Any]:
        """The nodes whose graphs it is in, outermost first."""
        return [*self.caller.scope.callers, self.caller.node] if self.caller else []

    def use(self, node: Any) -> Use:
        path = node.getNamePath()
        if path not in self.uses:
            self.uses[path] = Use(node, node.getCategory(), _require_definition(node), self)
        return self.uses[path]


@dataclass(eq=False)
class Use:
    """A node in one scope. A node in a definition's graph has a use for each use of that definition."""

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
    """A node's output, as what feeds a port."""

    use: Use
    output: str
    type: str


class Literal(NamedTuple):
    """The port that holds what an input is given: a value, or else the name of a geometric property."""

    port: Any
    scope: Scope
    owner: Use | None
    """The node that it is an input of. None for an input of a graph or of the document."""

    @property
    def type(self) -> str:
        return str(self.port.getType())

    @property
    def text(self) -> str:
        return str(self.port.getValueString())

    @property
    def path(self) -> str:
        """Where the value is written, or would be if it were not left at its definition's default."""
        if self.owner:
            return f"{self.owner.node.getNamePath()}/{self.port.getName()}"
        return str(self.port.getNamePath())

    @property
    def declaration(self) -> Any:
        """The port that gives its range, label and default."""
        return (self.owner and self.owner.definition.getActiveInput(self.port.getName())) or self.port

    @property
    def is_published(self) -> bool:
        """Whether its author offers it as a control: on a graph, or on a node of their own definition."""
        if self.scope.caller or self.port.getCategory() != "input" or not self.text.strip():
            return False
        return not self.owner or not self.owner.is_standard


def find_definition(node: Any) -> Any:
    """Find a node's definition, even if an input of the wrong name or type, as in older documents, hides it."""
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
    """Find a port by its path. One that a node leaves at its default is added."""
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
    """Check what feeds a port. A colour and a vector of one width pass for each other, as in older documents."""
    if wanted != given and (wanted not in WIDTHS or WIDTHS[wanted] != WIDTHS.get(given)):
        message = f'"{port.getName()}" takes a {wanted}, but is connected to a {given}'
        raise GraphError(port, message, "put a convert or an extract node between them", "wrong-type")


def _port_of(use: Use, name: str) -> Any:
    port = use.node.getActiveInput(name)
    if port and any(map(port.hasAttribute, ("value", *CONNECTION_ATTRIBUTES))):
        return port
    if declared := use.definition.getActiveInput(name):
        return declared
    raise GraphError(use.node, f'{use.category} has no input "{name}"')


def _graph_around(port: Any) -> Any:
    """Return the graph or the document in which a port's connections are named."""
    parent = port.getParent()
    if port.getCategory() == "output":
        return parent
    return parent.getParent() or parent


def _connected_output(port: Any) -> Any:
    """Find the graph's output that a port names. Some documents name a graph as if it were a node."""
    if not port.getNodeName():
        return port.getConnectedOutput()
    graph = _graph_around(port).getChild(port.getNodeName())
    return graph.getOutput(port.getOutputString()) or next(iter(graph.getOutputs()), None)


def _names_node(port: Any) -> bool:
    named = port.getNodeName() and _graph_around(port).getChild(port.getNodeName())
    return bool(port.getNodeName()) and not (named and named.getCategory() == "nodegraph")


def _connection(port: Any, scope: Scope) -> Connection:
    node = _graph_around(port).getNode(port.getNodeName()) or port.getConnectedNode()
    if not node:
        raise GraphError(port, f'there is no node "{port.getNodeName()}"')
    use = scope.use(node)
    output = use.output(port.getOutputString())
    require_type(port, port.getType() or output.getType(), output.getType())
    return Connection(use, output.getName(), output.getType())


def _across_interface(port: Any, scope: Scope) -> tuple[Any, Scope, Use | None]:
    name = port.getInterfaceName()
    graph = _graph_around(port)
    if scope.caller and graph.getNamePath() == scope.graph:
        return _port_of(scope.caller, name), scope.caller.scope, scope.caller
    definition = graph.getCategory() == "nodegraph" and graph.getNodeDef()
    if found := graph.getInput(name) or (definition and definition.getActiveInput(name)):
        return found, scope, None
    raise GraphError(port, f'its graph has no input "{name}"')


def trace(port: Any, scope: Scope, owner: Use | None = None) -> Connection | Literal:
    """Find what a port is given in the end."""
    for _ in range(_MAX_HOPS):
        if _names_node(port):
            return _connection(port, scope)
        if port.getNodeName() or port.getAttribute("nodegraph") or port.getOutputString():
            if not (output := _connected_output(port)):
                raise GraphError(port, f'"{port.getName()}" is connected to an output that does not exist')
            require_type(port, port.getType() or output.getType(), output.getType())
            port, owner = output, None
        elif port.getInterfaceName():
            port, scope, owner = _across_interface(port, scope)
        else:
            return Literal(port, scope, owner)
    raise loop_at(port)


def trace_input(use: Use, name: str) -> Connection | Literal:
    return trace(_port_of(use, name), use.scope, use)


def trace_inside(connection: Connection) -> Connection | Literal:
    """Find what feeds an output from within. The node must be a graph."""
    use, graph = connection.use, connection.use.graph()
    if not use.inside:
        if len(use.scope.callers) >= _MAX_NESTING:
            raise GraphError(use.node, f"the definition of {use.category} uses itself")
        use.inside = Scope(use, graph.getNamePath())
    outputs = graph.getOutputs()
    output = graph.getOutput(connection.output) or (outputs[0] if len(outputs) == 1 else None)
    if not output:
        raise GraphError(graph, f'"{graph.getName()}" has no output "{connection.output}"')
    return trace(output, use.inside)


def trace_text(use: Use, name: str) -> Literal:
    """Find the port that holds a string or a file's name."""
    for _ in range(_MAX_HOPS):
        source = trace_input(use, name)
        while isinstance(source, Connection) and source.use.graph():
            source = trace_inside(source)
        if isinstance(source, Literal):
            return source
        if source.use.category not in ("constant", "dot", "geompropvalueuniform"):
            raise GraphError(source.use.node, f"text cannot come from a {source.use.category} node")
        use, name = source.use, {"constant": "value", "dot": "in"}.get(source.use.category, "default")
    raise loop_at(use.node)


def loop_at(element: Any) -> GraphError:
    return GraphError(element, f'"{element.getName()}" feeds itself, in a loop')
