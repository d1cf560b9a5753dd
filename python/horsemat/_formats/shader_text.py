"""Writing a .matershader whose Surface block computes the formulas of a surface."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from horsemat._model.shader_info import Constant

from .filenames import identifier
from .surface import Surface
from .value import Channel, Formula, Value, Variable

_OPERATIONS = {
    np.add: "({} + {})",
    np.multiply: "({} * {})",
    np.reciprocal: "(1.0 / {})",
    np.sqrt: "sqrt(max({}, 0.0))",
    np.power: "pow(max({}, 1e-20), {})",
    np.minimum: "min({}, {})",
    np.maximum: "max({}, {})",
    np.clip: "clamp({}, {}, {})",
    np.less: "float({} < {})",
}

# GLSL's keywords and functions, and the variables that the shader language gives. A property by one of these names
# would hide it, or be hidden.
_RESERVED = re.compile(
    r"""(?x) (mx|hm|gl|NG|M|u|v|a|get|USE|HM|GL)_.* | [bidu]?vec[234] | d?mat[234](x[234])? | [iu]?(sampler|image)([123]D|Cube|Buffer).*
    | abs|a?(sin|cos|tan)h?|active|all|any|asm|attribute|bool|break|buffer|case|cast|ceil|centroid|clamp|class|coherent
    | common|const|continue|cross|default|degrees|determinant|dFd[xy]|discard|distance|do|dot|double|else|enum|equal
    | exp2?|extern|external|faceforward|false|filter|fixed|flat|float|floor|for|fract|fwidth|goto|greaterThan|half|highp
    | if|in|inline|inout|input|int|interface|invariant|inverse|inversesqrt|isinf|isnan|layout|length|lessThan|lightColor
    | lightDir|log2?|long|lowp|main|max|mediump|min|mix|mod|modf|namespace|noinline|noise[1-4]|noperspective|normal
    | normalize|not|out|output|outputColor|partition|patch|pow|precise|precision|public|radians|readonly|reflect|refract
    | resource|restrict|return|round|sample|shared|short|sign|sizeof|smooth|smoothstep|sqrt|static|step|struct|subroutine
    | superp|[sS]urface|switch|template|texture|textureGrad|this|time|transpose|true|trunc|typedef|uint|uniform|union
    | unsigned|using|varying|vd|viewDir|void|volatile|while|writeonly"""
)
_HIDEABLE = ("Float", "Color", "Vector2", "Vector3", "Vector4")
_HEIGHT = ("height", "height_scale")
_LONGEST_NAME = 48


def glsl_number(number: float) -> str:
    text = f"{number:.9g}"
    return text if "." in text or "e" in text else f"{text}.0"


def _quoted(text: str) -> str:
    """Make a string of the shader language, which has no escapes."""
    return '"' + " ".join(re.sub(r"[\x00-\x1f\\]", " ", text).replace('"', "'").split())[:400] + '"'


@dataclass(frozen=True)
class Property:
    """One line of a Properties block."""

    name: str
    type: str
    default: Constant | None = None
    range: tuple[float | None, float | None] = (None, None)
    is_srgb: bool = False
    label: str = ""
    group: str = ""
    help: str = ""

    def read_as(self, kind: str) -> str:
        """Return the GLSL that reads it, as a type of MaterialX's."""
        read = f"get_{self.name}()"
        if self.type == "Color" and kind.endswith("3"):
            return f"{read}.rgb"
        is_cast = (self.type, kind) in (("Int", "float"), ("Float", "integer"))
        return f"{kind.removesuffix('eger')}({read})" if is_cast else read

    def _attributes(self) -> Iterator[str]:
        if _RESERVED.fullmatch(self.name):
            yield "Map"  # which has no variable of its own name
        if self.type == "Color":
            yield "HDR"
        if self.type == "Texture2D":
            yield "sRGB" if self.is_srgb else "Linear"
        for key, bound in zip(("Min", "Max"), self.range, strict=True):
            if bound is not None:
                yield f"{key}({bound:.9g})"
        for key, text in (("Label", self.label), ("Help", self.help)):
            if text:
                yield f"{key}({_quoted(text)})"

    def __str__(self) -> str:
        attributes = ", ".join(self._attributes())
        if isinstance(self.default, tuple):
            default = f"({', '.join(f'{each:.9g}' for each in self.default)})"
        elif isinstance(self.default, float):
            default = f"{self.default:.9g}"
        else:
            default = '"white"' if self.default is None else str(self.default).lower()
        return f"{f'[{attributes}] ' if attributes else ''}{self.name} ({self.type}) = {default}"


class PropertyNames:
    """Hands out names that the shader language takes, and changes a name no more than that needs."""

    def __init__(self) -> None:
        self._taken = set(_HEIGHT)

    def claim(self, wanted: str, kind: str) -> str:
        stem = re.sub(r"_+", "_", identifier(wanted))[:_LONGEST_NAME].rstrip("_")
        if re.match(r"(?i)(hm|gl)_", stem) or (_RESERVED.fullmatch(stem) and kind not in _HIDEABLE):
            stem = f"{'image' if kind == 'Texture2D' else 'input'}_{stem}"
        name, number = stem, 1
        while name.casefold() in self._taken:
            number += 1
            name = f"{stem}_{number}"
        self._taken.add(name.casefold())
        return name


def _formulas(values: Iterable[Value]) -> Counter[Formula]:
    """Count the uses of each formula, in an order that has operands before what is made of them."""
    uses: Counter[Formula] = Counter()

    def visit(channel: Channel) -> None:
        if isinstance(channel, Formula):
            for operand in () if channel in uses else channel.operands:
                visit(operand)
            uses[channel] += 1

    for value in values:
        for channel in value.channels:
            visit(channel)
    return uses


def _computed(surface: Surface) -> dict[str, Value]:
    return {name: value for name, value in surface.values.items() if name not in _HEIGHT}


def variables_in(surface: Surface) -> set[str]:
    """List the words in the GLSL of the variables that a surface uses."""
    used = (each.glsl for each in _formulas(_computed(surface).values()) if isinstance(each, Variable))
    return set(re.findall(r"\w+", " ".join(used)))


def _assignments(surface: Surface) -> Iterator[str]:
    """Write the statements that fill in `surface`. A formula that is used twice gets a variable."""
    known: dict[Formula, str] = {}

    def spell(channel: Channel) -> str:
        if isinstance(channel, Formula):
            return known[channel]
        assert isinstance(channel, float)
        return glsl_number(channel)

    for formula, uses in _formulas(_computed(surface).values()).items():
        if isinstance(formula, Variable):
            known[formula] = formula.glsl
            continue
        known[formula] = _OPERATIONS[formula.function].format(*map(spell, formula.operands))
        if uses > 1:
            name = f"mx_t{len(known)}"
            yield f"float {name} = {known[formula]};"
            known[formula] = name
    for name, value in _computed(surface).items():
        parts = ", ".join(map(spell, value.channels))
        whole = value.glsl_name or (f"vec{len(value)}({parts})" if len(value) > 1 else parts)
        yield f"surface.{name} = {whole};"


def _property_lines(properties: Sequence[Property]) -> Iterator[str]:
    """List the properties group by group. A group lasts until the next, so those that have none come first."""
    for group in dict.fromkeys(["", *(each.group for each in properties)]):
        if group:
            yield f"[Group({_quoted(group)})]"
        yield from (str(each) for each in properties if each.group == group)


def _block(name: str, lines: Iterable[str]) -> str:
    return f"{name} {{\n" + "".join(f"    {line}\n" for line in lines) + "}\n"


def shader_text(
    surface: Surface, properties: Sequence[Property], common: str, statements: Sequence[str], notice: str
) -> str:
    """Write a shader for a PBR or Unlit surface. `statements` must give its variables their values.

    A height is a plain map, and stays a parameter as it is in PBR.
    """
    lines, body = list(_property_lines(properties)), [*statements, *_assignments(surface)]
    if "height" in surface.values:
        lines += [
            '[Group("Parallax")]',
            "[Map] height (Range(0, 1)) = 1",
            "[Min(0)] height_scale (Float) = 0.03",
        ]
        body += ["surface.height = get_height();", "surface.height_scale = height_scale;"]
    if surface.kind == "Unlit" and "albedo" not in surface.values:
        body.append("surface.albedo = vec3(1.0);")
    blocks = [
        f"// Generated by horsemat from a MaterialX graph.\n{notice}",
        _block("Properties", lines),
        f"Common {{\n{common.strip()}\n}}\n" if common else "",
        _block("Surface", body),
        "Light { }\n\nAmbient { reflected = surface.albedo; }\n" if surface.kind == "Unlit" else "",
    ]
    return "\n".join(filter(None, blocks))
