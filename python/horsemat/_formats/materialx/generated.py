"""A material whose graph does not fold, as a shader of its own.

The shading models run as they do for plain maps, but on variables: the outputs of the pattern graph, and the
parameters. The formulas that they leave in the surface become the shader's Surface block.
"""

from __future__ import annotations

import contextlib
import os
import zlib
from typing import NamedTuple

from horsemat._formats.filenames import identifier
from horsemat._formats.import_context import ImportContext
from horsemat._formats.shader_text import shader_text, variables_in
from horsemat._formats.shading_models.displacement import PARALLAX_PARAMETERS
from horsemat._formats.shading_models.inputs import NeedsShader
from horsemat._formats.surface import Surface, constant_value
from horsemat._formats.value import Value, as_normal
from horsemat._model.boundary import Boundary
from horsemat._model.generated import store_shader
from horsemat._model.load_options import LoadOptions
from horsemat._model.shader import info_of, load_shader

from . import glsl
from .definitions import WIDTHS
from .fold import AXES, Folder, is_color_port
from .images import OpenImage
from .network import Connection, Literal, Use, trace_input
from .parameters import PROPERTY_TYPES, Parameters, SampledImage
from .pattern import FUNCTION, Pattern

# These stay adjustable even at their defaults, since no shading model branches on them.
_ALWAYS_PARAMETERS = frozenset(
    """base_color baseColor diffuseColor emission_color metalness base_metalness metallic roughness
    specular_roughness""".split()  # noqa: SIM905
)


class _Output(NamedTuple):
    source: Connection | Literal
    type: str
    feeds_color: bool


class ShaderMaker:
    """Evaluates the inputs of one material's shaders to variables, and then makes the shader that fills them."""

    def __init__(self, context: ImportContext, open_image: OpenImage, shader: Use | None = None) -> None:
        """`shader` is the material's surface shader. A pattern has none."""
        self._shader = shader
        self.folder = Folder(context.note, open_image)
        """Evaluates the inputs that stay out of the generated code, such as a height map."""
        self._context = context
        self._open_image = open_image
        self._constants = Folder(context.note, None)
        self._parameters = Parameters(context.note)
        self._outputs: dict[str, _Output] = {}
        self._read: dict[str, Literal] = {}
        self.ports: dict[str, str] = {}
        """The port that each parameter stands for, once the shader is made."""

    def default(self, use: Use, name: str) -> Value:
        return self._constants.default(use, name)

    def _is_parameter(self, source: Literal) -> bool:
        """Tell whether a value stays adjustable. A shader's zeros and defaults do not, so layers can be left out."""
        kind = source.declaration.getType()
        if kind not in PROPERTY_TYPES or kind in ("boolean", "integer") or not source.text.strip():
            return False
        if source.is_published:
            return True
        use, name = source.owner, source.port.getName()
        if not use or use.scope.caller:
            return False
        value = self._constants.input(use, name)
        return name in _ALWAYS_PARAMETERS or not (
            value.equals(0) or value.equals(*self.default(use, name).numbers)
        )

    def input(self, use: Use, name: str) -> Value:
        source = trace_input(use, name)
        is_direction = name.endswith(tuple(AXES))
        if use is self._shader and name == "displacement":  # UsdPreviewSurface's, which becomes parallax
            with contextlib.suppress(NeedsShader):
                return self.folder.input(use, name)
        if isinstance(source, Literal) and not is_direction and self._is_parameter(source):
            variable = f"mx_{len(self._read)}_{identifier(name)}"
            self._read[variable] = source
            return Value.variable(variable, WIDTHS[source.declaration.getType()])
        if isinstance(source, Literal) and source.type in ("boolean", "integer"):
            return self.folder.input(use, name)  # a mode cannot change later
        with contextlib.suppress(NeedsShader):
            return self._constants.input(use, name)
        value = self.output(source, name, is_color_port(use, name))
        if isinstance(source, Connection) and source.use.category == "heighttonormal" and is_direction:
            return as_normal(value)  # as older documents have it, with no normalmap between
        is_vector = is_direction and len(value) == 3
        return Value.variable(f"mx_to_tangent_space({value.glsl_name})", 3) if is_vector else value

    def output(self, source: Connection | Literal, name: str, feeds_color: bool) -> Value:
        """Make a variable of what feeds a port. Nothing is generated for it unless the surface comes to use it."""
        kind = source.type
        variable = f"mx_out{len(self._outputs)}_{identifier(name)}"
        self._outputs[variable] = _Output(source, kind, feeds_color)
        return Value.variable(
            f"float({variable})" if kind in ("boolean", "integer") else variable, WIDTHS.get(kind, 1)
        )

    def _call_pattern(self, used: list[str]) -> tuple[str, list[str]]:
        """Return the GLSL for Common, and the statements that give these outputs."""
        if not used:
            return "", []
        pattern = Pattern(self._context, self._open_image, self._parameters)
        declarations = []
        for name in used:
            kind = pattern.add_output(name, self._outputs[name].source, self._outputs[name].feeds_color)
            declarations.append(f"{glsl.GLSL_TYPES[kind]} {name};")
        code = glsl.generate(pattern)
        call = f"{FUNCTION}({', '.join([*pattern.arguments, *used])});"
        return code.definitions + glsl.TO_TANGENT_SPACE, [*code.set_up, *declarations, call]

    def _name(self, used: list[str]) -> str:
        """Name the shader for its graph, if it has just one."""
        sources = (self._outputs[name].source for name in used)
        uses = [each.use for each in sources if isinstance(each, Connection)]
        names = {each.node.getParent().getName() if each.is_standard else each.category for each in uses}
        return identifier(names.pop())[:60] if len(names) == 1 and "" not in names else "graph"

    def finish(self, fields: Surface) -> Surface:
        """Make a surface with a generated shader, from one of PBR or Unlit whose values hold the variables."""
        words = variables_in(fields)
        used = [name for name in self._outputs if name in words]
        common, statements = self._call_pattern(used)
        for variable, source in self._read.items():
            if variable in words:
                kind = source.declaration.getType()
                read = self._parameters.number(source).read_as(kind)
                statements.append(f"{glsl.GLSL_TYPES[kind]} {variable} = {read};")
        properties = [each.property for each in self._parameters]
        text = shader_text(fields, properties, common, statements, glsl.licence_notice() if common else "")
        path = store_shader(f"{self._name(used)}_{zlib.crc32(text.encode()):08x}", text)
        alone = Boundary([os.path.realpath(path)])  # whatever a document's own code may try to include
        surface = Surface(info_of(load_shader(LoadOptions(path, boundary=alone))), states=fields.states)
        for each in self._parameters:
            name = each.property.name
            self.ports[name] = each.port
            if isinstance(each.value, SampledImage):
                surface.others[name] = each.value.bound_to(surface.shader.parameters[name])
            elif surface.width(name):
                surface.values[name] = constant_value(each.value).resized(surface.width(name))
            else:
                surface.others[name] = each.value
        surface.values |= {name: fields[name] for name in PARALLAX_PARAMETERS if name in fields.values}
        return surface
