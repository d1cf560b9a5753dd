"""Reading the GLSL that implements a document's custom nodes.

MaterialX's generator would open any path that such code names. So the code is read here, inside the boundary, and
its includes are expanded before the generator gets the text.
"""

from __future__ import annotations

import re
from pathlib import Path
from typing import Any

from horsemat._formats.import_context import ImportContext

from .library import standard_source
from .network import GraphError, NodeInstance

_INCLUDE = re.compile(r"^.*#\s*include.*$", re.MULTILINE)
_MAX_INCLUDES = 256
_MAX_SIZE = 4 << 20


class _Reader:
    def __init__(self, implementation: Any, context: ImportContext) -> None:
        self._implementation = implementation
        self._context = context
        self._seen: set[Path] = set()

    def file(self, name: str, folder: Path | None) -> str:
        """Return a file's expanded code. For a file of the standard library, return an #include for the generator."""
        if path := self._context.find(name, folder):
            if path.resolve() in self._seen:
                return ""
            self._seen.add(path.resolve())
            if len(self._seen) > _MAX_INCLUDES:
                message = f"its code includes more than {_MAX_INCLUDES} files"
                raise GraphError(self._implementation, message, code="limit-exceeded")
            with self._context.inside(path):
                return self.expand(self._context.text(self._context.contents(limit=_MAX_SIZE)), path.parent)
        if standard := standard_source(name):
            return f'#include "{standard}"'
        raise GraphError(self._implementation, f'cannot find the source file "{name}"')

    def expand(self, code: str, folder: Path | None) -> str:
        def include(line: re.Match[str]) -> str:
            named = re.match(r'\s*#\s*include\s*"([^"]+)"', line[0])
            return self.file(named[1], folder) if named else ""

        return _INCLUDE.sub(include, code.replace("\r\n", "\n"))


def source_of(implementation: Any, context: ImportContext) -> str:
    """Return an implementation's code, with every include expanded except those of the standard library."""
    home = implementation.getActiveSourceUri()
    reader, folder = _Reader(implementation, context), Path(home).parent if home else None
    if code := implementation.getAttribute("sourcecode"):
        return reader.expand(code, folder)
    return reader.file(implementation.getFile(), folder)


def copy_definition(instance: NodeInstance, into: Any, context: ImportContext) -> Any:
    """Copy the definition of a node that is implemented in GLSL into another document, once. Return the copy."""
    name = instance.definition.getName()
    if copy := into.getChild(name):
        return copy
    implementation = instance.definition.getImplementation("genglsl")
    if not implementation or not (implementation.getAttribute("sourcecode") or implementation.getFile()):
        raise GraphError(instance.node, f"{instance.category} has neither a graph nor GLSL to implement it")
    copy = into.addNodeDef(name, "multioutput", instance.category)
    for port in instance.definition.getActiveInputs():
        added = copy.addInput(port.getName(), port.getType())
        for key in ("value", "uniform", "defaultgeomprop", "enum", "enumvalues"):
            if port.hasAttribute(key):
                added.setAttribute(key, port.getAttribute(key))
    for port in instance.definition.getActiveOutputs():
        copy.addOutput(port.getName(), port.getType())
    code = into.addImplementation(into.createValidChildName(f"IM_{name}"))
    code.setNodeDef(copy)
    code.setTarget("genglsl")
    code.setAttribute("sourcecode", source_of(implementation, context))
    if implementation.getFunction():
        code.setFunction(implementation.getFunction())
    return copy


def functions_in(document: Any) -> list[Any]:
    """List a document's implementations that hold a function's source as text."""
    implementations = (each for each in document.getChildren() if each.getCategory() == "implementation")
    return [each for each in implementations if each.getFunction() and each.getAttribute("sourcecode")]


def move_to_file(implementation: Any, path: str) -> None:
    """Make an implementation refer to a file in place of its inline source. The caller writes the file."""
    implementation.removeAttribute("sourcecode")
    implementation.setFile(path)
