"""The node that is picked in a diagram: its inputs, and a material that previews it. It does not depend on widgets."""

from __future__ import annotations

from pathlib import Path
from typing import Any, NamedTuple

from horsemat._base.errors import Error, InputError
from horsemat._formats.import_context import ImportContext
from horsemat._formats.materialx.network import port_at
from horsemat._formats.materialx.node_inputs import NodeInput, PortValue, inputs_at, outputs_at, read_value
from horsemat._formats.materialx.parameters import PROPERTY_TYPES
from horsemat._formats.materialx.read import translating_errors
from horsemat._formats.materialx.stored_graph import StoredGraph
from horsemat._formats.materialx.values import value_text
from horsemat._formats.materialx.wiring import WiredNode, wiring_of
from horsemat._formats.options import ConvertOptions
from horsemat._formats.source_image import SourceImage
from horsemat._model.material import Material
from horsemat._model.texture import Texture
from horsemat._sources.graph_materials import node_material
from horsemat._tools.diagram import diagram_data

from .graph_session import GraphSession, Session, ports_of, set_ports


class NodePreview(NamedTuple):
    material: Material
    is_pattern: bool


class _FileGraph:
    """The graph of a .mtlx file, all of whose values can be changed."""

    def __init__(self, session: GraphSession) -> None:
        self._session = session

    @property
    def version(self) -> object:
        return self._session.generation

    def document(self) -> Any:
        """Return a document with the graph's nodes and connections. Its values may be out of date."""
        return self._session.draft.original.parsed.document

    def value(self, port: str) -> PortValue | None:
        return self._session.draft.value(port)

    def can_set(self, port: str) -> bool:
        return True

    def is_changed(self, port: str) -> bool:
        return port in self._session.draft.changes

    def set(self, port: str, value: Any) -> None:
        self._session.set_input(port, value)

    def reset(self, port: str) -> None:
        self._session.reset_input(port)

    def node_material(self, path: str, output: str) -> Material:
        draft = self._session.draft
        return node_material(draft.parsed.document.getDescendant(path), output, draft.new_context())


class _MetadataGraph:
    """The graph that a material keeps in its metadata. Only the values that are its parameters can be changed."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._parsed: tuple[StoredGraph | None, Any] = None, None

    def _context(self) -> ImportContext:
        return ImportContext(self._session.path, ConvertOptions(keeps_graphs=True))

    def _names(self) -> dict[str, str]:
        return {port: name for name, port in ports_of(self._session.material).items()}

    def _images(self) -> dict[str, Any]:
        values = self._session.material.parameters
        return {name: value.source for name, value in values.items() if isinstance(value, Texture)}

    @property
    def version(self) -> object:
        return StoredGraph.from_metadata(self._session.material.metadata), self._images()

    def document(self) -> Any:
        graph = StoredGraph.from_metadata(self._session.material.metadata)
        if graph and graph != self._parsed[0]:
            try:
                self._parsed = graph, graph.parse()
            except Error:
                raise
            except Exception as error:  # MaterialX's exceptions have no common base class
                raise InputError(f"the nodes of its graph cannot be read: {error}") from None
        return self._parsed[1]

    def value(self, port: str) -> PortValue | None:
        if self.can_set(port):
            return self._session.material[self._names()[port]]  # type: ignore[no-any-return]
        return read_value(self.document(), port)

    def can_set(self, port: str) -> bool:
        name = self._names().get(port)
        return bool(name and not self._session.shader.parameters[name].takes_texture)

    def is_changed(self, port: str) -> bool:
        return self.can_set(port) and self._session.is_set(self._names()[port])

    def set(self, port: str, value: Any) -> None:
        self._session.set_value(self._names()[port], value)

    def reset(self, port: str) -> None:
        self._session.reset(self._names()[port])

    def node_material(self, path: str, output: str) -> Material:
        """Make a material that previews a node, with the current values and images.

        It opens no file that the metadata names.
        """
        context, images = self._context(), self._images()

        def open_image(name: str, _folder: Path | None) -> SourceImage | None:
            source = images.get(name)
            if isinstance(source, Path):
                return context.image_at(source) if source.is_file() else context.image(str(source))
            return SourceImage.from_memory(source, name) if source and not isinstance(source, tuple) else None

        with translating_errors(context):
            document = self.document().copy()
            document.setDataLibrary(self.document().getDataLibrary())
            for port, name in self._names().items():
                element = port_at(document, port)
                value = self.value(port) if self.can_set(port) else name
                assert value is not None
                element.setValueString(value if isinstance(value, str) else value_text(element, value))
        return node_material(document.getDescendant(path), output, context, open_image)


class NodePicker:
    """Holds the picked node, its inputs and its preview. Call `refresh` to update them from the session."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self.graph = _FileGraph(session) if isinstance(session, GraphSession) else _MetadataGraph(session)
        self.diagram: dict[str, Any] | None = None
        """The data that the diagram draws. It is None if the material has no graph."""
        self.node: WiredNode | None = None
        self.inputs: list[NodeInput] = []
        self.outputs: dict[str, str] = {}
        """The type of each of the node's outputs."""
        self.output = ""
        self.preview: NodePreview | None = None
        """The picked node's preview, which is drawn in place of the whole material."""
        self._stored: StoredGraph | None = None
        self._nodes: dict[str, WiredNode] = {}
        self._made_for: object = None
        self._values: dict[str, Any] = {}

    @property
    def number(self) -> int | None:
        return list(self._nodes).index(self.node.path) if self.node else None

    def pick(self, number: int | None) -> None:
        """Pick a node by its number in the diagram, or with None go back to the whole material."""
        nodes = list(self._nodes.values())
        self.node = nodes[number] if number is not None and 0 <= number < len(nodes) else None
        self.output = ""
        self._session.history.end_gesture()

    def choose_output(self, name: str) -> None:
        self.output = name

    def set_input(self, port: str, value: Any) -> None:
        self.graph.set(port, value)

    def is_live(self, port: str) -> bool:
        """Tell whether a port's value can change without generating a new shader."""
        return port in self._values

    @property
    def is_whole(self) -> bool:
        """Whether the picked node is the material or its surface shader, or no node is picked."""
        root = next(iter(self._nodes.values()))
        shaders = [
            each.source for each in root.wires if root.type == "material" and each.type == "surfaceshader"
        ]
        return not self.node or self.node.path in (root.path, *shaders)

    def _update_graph(self) -> None:
        stored = StoredGraph.from_metadata(self._session.material.metadata)
        if stored != self._stored:
            self._stored = stored
            self._nodes = wiring_of(stored) if stored else {}
            self.diagram = diagram_data(stored) if stored else None
            self.node = self.node and self._nodes.get(self.node.path)

    def _update_preview_values(self) -> bool:
        """Copy the material's changed values to the preview. Return False if the preview must be rebuilt instead."""
        material = self._session.material
        now = material.parameters
        values = {
            port: now[name] for name, port in ports_of(material).items() if not isinstance(now[name], Texture)
        }
        changed = {port: value for port, value in values.items() if value != self._values.get(port)}
        self._values = values
        if not self.preview or not changed:
            return True
        if self.preview.is_pattern:  # a pattern has a parameter for every graph input that affects it
            own = ports_of(self.preview.material).values()
            changed = {port: value for port, value in changed.items() if port in own}
        return set_ports(self.preview.material, changed)

    def _make_preview(self, node: WiredNode) -> NodePreview | None:
        document = self.graph.document()
        self.inputs, self.outputs = inputs_at(document, node.path), outputs_at(document, node.path)
        if self.output not in self.outputs:
            self.output = next(iter(self.outputs), "")
        kind = self.outputs.get(self.output)
        if self.is_whole or kind not in (*PROPERTY_TYPES, "surfaceshader"):
            return None
        return NodePreview(self.graph.node_material(node.path, self.output), kind != "surfaceshader")

    def refresh(self) -> None:
        self._update_graph()
        if not self.node:
            self.inputs, self.outputs, self.preview, self._made_for = [], {}, None, None
            return
        if self._update_preview_values() and self._made_for == (
            self.node.path,
            self.output,
            self.graph.version,
        ):
            return
        self.inputs, self.outputs, self._made_for = [], {}, None
        preview = None
        try:
            preview = self._make_preview(self.node)
        finally:
            self.preview = preview
        self._made_for = self.node.path, self.output, self.graph.version
