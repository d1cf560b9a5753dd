"""Running MaterialX's GLSL generator on a pattern, and connecting its code to the mesh, the camera and the time."""

from __future__ import annotations

import re
import tempfile
from pathlib import Path
from typing import NamedTuple

from horsemat._base.extras import require_extra

from .pattern import Pattern
from .source_code import functions_in, move_to_file

_FRAMES_PER_SECOND = 24.0
_TO_OBJECT = "inverse(hm_world_from_object)"
_BITANGENT = "cross(v_normal, v_tangent.xyz) * (v_tangent.w < 0.0 ? -1.0 : 1.0)"

# The GLSL for each value that MaterialX's vertex stage or its host would supply. MaterialX's V runs up, and ours runs
# down.
_HOST_EXPRESSIONS = {
    "positionWorld": "v_position",
    "normalWorld": "v_normal",
    "tangentWorld": "v_tangent.xyz",
    "bitangentWorld": _BITANGENT,
    "positionObject": f"({_TO_OBJECT} * vec4(v_position, 1.0)).xyz",
    "normalObject": "v_normal * mat3(hm_world_from_object)",
    "tangentObject": f"mat3({_TO_OBJECT}) * v_tangent.xyz",
    "bitangentObject": f"mat3({_TO_OBJECT}) * ({_BITANGENT})",
    "texcoord_0": "vec3(v_uv.x, 1.0 - v_uv.y, 0.0)",
    "texcoord_": "vec3(v_uv1.x, 1.0 - v_uv1.y, 0.0)",
    "color_0": "v_color",
    "color_": "vec4(0.0, 0.0, 0.0, 1.0)",
    "u_time": "time",
    "u_frame": f"time * {_FRAMES_PER_SECOND}",
    "u_viewPosition": "hm_camera_position",
    "u_worldMatrix": "hm_world_from_object",
    "u_worldInverseMatrix": _TO_OBJECT,
    "u_worldTransposeMatrix": "transpose(hm_world_from_object)",
    "u_worldInverseTransposeMatrix": f"transpose({_TO_OBJECT})",
}

GLSL_TYPES = {
    "float": "float",
    "integer": "int",
    "boolean": "bool",
    **{f"{kind}{width}": f"vec{width}" for kind in ("vector", "color") for width in (2, 3, 4)},
    "matrix33": "mat3",
    "matrix44": "mat4",
}

TO_TANGENT_SPACE = f"""\
vec3 mx_to_tangent_space(vec3 direction) {{
    return direction * mat3(hm_normalize(v_tangent.xyz), hm_normalize({_BITANGENT}), hm_normalize(v_normal));
}}
"""
"""A GLSL function that converts a direction from MaterialX's world space to a surface's tangent space."""


class PatternCode(NamedTuple):
    definitions: str
    """The GLSL declarations. The last is the pattern's function, which takes its arguments and then its outputs."""
    set_up: list[str]
    """The statements that must run before the function is called."""


def licence_notice() -> str:
    return f"""\
// Its Common block holds code from MaterialX {require_extra("MaterialX").getVersionString()}.
// Copyright Contributors to the MaterialX Project. SPDX-License-Identifier: Apache-2.0
// That code is licensed under the Apache License, Version 2.0, at https://www.apache.org/licenses/LICENSE-2.0,
// and comes with no warranty. Its declarations and its main function have been replaced.
"""


def _pixel_stage(pattern: Pattern) -> str:
    mx = require_extra("MaterialX")
    generator = require_extra("MaterialX.PyMaterialXGenGlsl").GlslShaderGenerator.create()
    context = require_extra("MaterialX.PyMaterialXGenShader").GenContext(generator)
    context.registerSourceCodeSearchPath(mx.getDefaultDataSearchPath())
    context.getOptions().fileTextureVerticalFlip = True
    context.getOptions().elideConstantNodes = (
        False  # otherwise a pattern that ends in a constant may be removed
    )
    generator.registerTypeDefs(pattern.document)
    call = pattern.document.addNodeInstance(pattern.definition, "call")
    with tempfile.TemporaryDirectory() as folder:
        # The generator reads a function's source only from a file.
        for index, code in enumerate(functions_in(pattern.document)):
            path = Path(folder, f"{index}.glsl")
            path.write_text(code.getAttribute("sourcecode"), "utf-8")
            move_to_file(code, str(path))
        return str(generator.generate("pattern", call, context).getSourceCode("pixel"))


def generate(pattern: Pattern) -> PatternCode:
    """Generate a whole pixel stage, and keep the functions between its declarations and its main()."""
    text = _pixel_stage(pattern)
    head, functions = re.split(
        r"^out vec4 \w+;$", text[: text.rindex("void main()")], maxsplit=1, flags=re.MULTILINE
    )
    members = re.findall(r"^    (?:flat )?(\w+) (\w+);$", head, re.MULTILINE)
    uniforms = re.findall(r"^uniform (\w+) (u_\w+)", head, re.MULTILINE)
    lines = [f"{kind} {name};" for kind, name in uniforms]
    set_up = [f"{name} = {_HOST_EXPRESSIONS.get(name, f'{kind}(0)')};" for kind, name in uniforms]
    if members:
        lines.append(
            f"struct mx_VertexData {{ {' '.join(f'{kind} {name};' for kind, name in members)} }} vd;"
        )
    for kind, name in members:
        given = _HOST_EXPRESSIONS.get(name) or _HOST_EXPRESSIONS.get(name.rstrip("0123456789"), "0")
        is_typed = given.startswith(f"{kind}(") or name.endswith(("World", "Object"))
        set_up.append(f"vd.{name} = {given if is_typed else f'{kind}({given})'};")
    return PatternCode("\n".join(lines) + functions, set_up)
