"""Generating a shader for a material whose graph does not fold to plain maps.

The shading models run just as they do for plain maps, but on variables: the outputs of the pattern graph, and the
parameters. The formulas that result become the shader's Surface block.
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
from .fold import AXES, FoldingEvaluator, is_color_port
from .images import OpenImage
from .network import Connection, Literal, NodeInstance, trace_input
from .parameters import PROPERTY_TYPES, Parameters, SampledImage
from .pattern import FUNCTION, Pattern

# These inputs become parameters even at their default values, since no shading model branches on them.
_ALWAYS_PARAMETERS = frozenset(
    """base_color baseColor diffuseColor emission_color metalness base_metalness metallic roughness
    specular_roughness""".split()  # noqa: SIM905
)


class _Output(NamedTuple):
    source: Connection | Literal
    type: str
    feeds_color: bool


class ShaderGenerator:
    """Evaluates the inputs of one material's shaders to variables, and generates the shader that computes them."""

    def __init__(
        self, context: ImportContext, open_image: OpenImage, shader: NodeInstance | None = None
    ) -> None:
        """`shader` is the material's surface shader. A pattern has none."""
        self._shader = shader
        self.folding = FoldingEvaluator(context.note, open_image)
        """Evaluates the inputs that stay out of the generated code, such as a height map."""
        self._context = context
        self._open_image = open_image
        self._constants = FoldingEvaluator(context.note, None)
        self._parameters = Parameters(context.note)
        self._outputs: dict[str, _Output] = {}
        self._parameter_variables: dict[str, Literal] = {}
        self.ports: dict[str, str] = {}
        """The path of the port behind each parameter. `finish` fills it in."""

    def default(self, instance: NodeInstance, name: str) -> Value:
        return self._constants.default(instance, name)

    def _is_parameter(self, source: Literal) -> bool:
        """Tell whether a value becomes a parameter.

        A shader's zeros and defaults do not, so that unused layers can be left out.
        """
        kind = source.declaration.getType()
        if kind not in PROPERTY_TYPES or kind in ("boolean", "integer") or not source.text.strip():
            return False
        if source.is_published:
            return True
        instance, name = source.owner, source.port.getName()
        if not instance or instance.scope.caller:
            return False
        value = self._constants.input(instance, name)
        return name in _ALWAYS_PARAMETERS or not (
            value.equals(0) or value.equals(*self.default(instance, name).numbers)
        )

    def input(self, instance: NodeInstance, name: str) -> Value:
        source = trace_input(instance, name)
        is_direction = name.endswith(tuple(AXES))
        if instance is self._shader and name == "displacement":  # UsdPreviewSurface's, which becomes parallax
            with contextlib.suppress(NeedsShader):
                return self.folding.input(instance, name)
        if isinstance(source, Literal) and not is_direction and self._is_parameter(source):
            variable = f"mx_{len(self._parameter_variables)}_{identifier(name)}"
            self._parameter_variables[variable] = source
            return Value.variable(variable, WIDTHS[source.declaration.getType()])
        if isinstance(source, Literal) and source.type in ("boolean", "integer"):
            return self.folding.input(instance, name)  # a mode is fixed when the shader is generated
        with contextlib.suppress(NeedsShader):
            return self._constants.input(instance, name)
        value = self.output(source, name, is_color_port(instance, name))
        if isinstance(source, Connection) and source.instance.category == "heighttonormal" and is_direction:
            return as_normal(value)  # older documents have no normalmap node after it
        is_vector = is_direction and len(value) == 3
        return Value.variable(f"mx_to_tangent_space({value.glsl_name})", 3) if is_vector else value

    def output(self, source: Connection | Literal, name: str, feeds_color: bool) -> Value:
        """Return a variable for a port's source. Its code is generated only if the surface ends up using it."""
        kind = source.type
        variable = f"mx_out{len(self._outputs)}_{identifier(name)}"
        self._outputs[variable] = _Output(source, kind, feeds_color)
        return Value.variable(
            f"float({variable})" if kind in ("boolean", "integer") else variable, WIDTHS.get(kind, 1)
        )

    def _call_pattern(self, used: list[str]) -> tuple[str, list[str]]:
        """Return the GLSL for the Common block, and the statements that compute the `used` outputs."""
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
        """Name the shader after its node graph, if all of its outputs come from one."""
        sources = (self._outputs[name].source for name in used)
        instances = [each.instance for each in sources if isinstance(each, Connection)]
        names = {each.node.getParent().getName() if each.is_standard else each.category for each in instances}
        return identifier(names.pop())[:60] if len(names) == 1 and "" not in names else "graph"

    def finish(self, fields: Surface) -> Surface:
        """Generate the shader for a PBR or Unlit surface whose values hold variables.

        Return a surface that uses that shader.
        """
        words = variables_in(fields)
        used = [name for name in self._outputs if name in words]
        common, statements = self._call_pattern(used)
        for variable, source in self._parameter_variables.items():
            if variable in words:
                kind = source.declaration.getType()
                read = self._parameters.number(source).read_as(kind)
                statements.append(f"{glsl.GLSL_TYPES[kind]} {variable} = {read};")
        properties = [each.property for each in self._parameters]
        text = shader_text(fields, properties, common, statements, glsl.licence_notice() if common else "")
        path = store_shader(f"{self._name(used)}_{zlib.crc32(text.encode()):08x}", text)
        only_itself = Boundary(
            [os.path.realpath(path)]
        )  # so that a document's GLSL can include no other file
        surface = Surface(info_of(load_shader(LoadOptions(path, boundary=only_itself))), states=fields.states)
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
