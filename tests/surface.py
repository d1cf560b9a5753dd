"""Lists the public surface, a fact on each line.

surface.txt has the lines that the last release promised. It is written at a release, by
`python tests/surface.py > tests/surface.txt`, and a line leaves it only with an upgrade step in CHANGELOG.md.
"""

import dataclasses
import inspect
import runpy
from pathlib import Path

import cffi
import click

import horsemat as hm
from horsemat._render.options import DEFAULT_OPTIONS
from horsemat._report.catalog import code_table
from horsemat._ui import cli
from horsemat._ui.notebook.browser import Browser
from horsemat._ui.notebook.editor import Editor

ROOT = Path(__file__).parent.parent
SPECIAL = ("__getitem__", "__setitem__", "__delitem__", "__iter__", "__len__", "__enter__", "__array__")
# Users get these from horsemat, and no doc shows how to make one.
RESULTS = (
    "Change",
    "Detail",
    "Device",
    "Diagnostic",
    "Diff",
    "MaterialOutputs",
    "Parameter",
    "Reloaded",
    "RenderStats",
    "Report",
)


def of_c(header):
    ffi = cffi.FFI()
    ffi.cdef(runpy.run_path(str(ROOT / "libhorsemat/cmake/make_ffi.py"))["declarations"](header.read_text()))
    for key, (declared, _) in ffi._parser._declarations.items():
        kind, name = key.split()
        if kind == "function":
            yield f"C {declared.get_c_name(name)}".replace(f"(* {name})", f" {name}")
        elif kind == "macro" and "VERSION" not in name:
            yield f"C {name} = {declared}"
        elif kind == "enum":
            yield from (f"C {each} = {value}" for value, each in ffi.typeof(name).elements.items())
        elif kind == "struct" and declared.fldnames:
            if "struct_size" not in declared.fldnames:
                yield f"C sizeof({name}) = {ffi.sizeof(name)}"
            for member, field in ffi.typeof(name).fields:
                if member != "reserved":
                    yield f"C {name}.{member} at {field.offset} is {field.type.cname}"


def of_function(name, function):
    yield f"Python {name}()"
    for index, each in enumerate(inspect.signature(function).parameters.values()):
        if each.name != "self" and not each.name.startswith("_"):
            place = "by keyword" if each.kind >= each.KEYWORD_ONLY else f"at {index}"
            stars = {each.VAR_POSITIONAL: "*", each.VAR_KEYWORD: "**"}.get(each.kind, "")
            default = "" if each.default is each.empty else f"={each.default!r}"
            if type(each.default) is object:  # a sentinel, whose repr has an address
                default = "=..."
            yield f"Python {name}({stars}{each.name}{default}) {place}"


def of_class(name, kind):
    own = [each for each in kind.__mro__ if each.__module__.startswith(("horsemat", "collections.abc"))]
    fields = [each.name for each in dataclasses.fields(kind)] if dataclasses.is_dataclass(kind) else []
    for member in {*fields, *(each for base in own for each in vars(base))}:
        if callable(value := getattr(kind, member, None)) and not member.startswith("_"):
            yield from of_function(f"{name}.{member}", value)
        elif not member.startswith("_") or member in SPECIAL:
            yield f"Python {name}.{member}"


def of_python():
    for name in hm.__all__:
        value = getattr(hm, name)
        is_called = callable(value) and name not in RESULTS
        yield from of_function(name, value) if is_called else [f"Python {name}"]
        if inspect.isclass(value):
            yield from of_class(name, value)
            public = (each.__name__ for each in value.__mro__[1:-1] if not each.__name__.startswith("_"))
            yield from (f"Python {name} is {each}" for each in public)
    for name, kind in (("edit()", Editor), ("browse()", Browser)):
        yield from of_class(name, kind)
    yield from (f"Python option {name}={value!r}" for name, value in DEFAULT_OPTIONS.items())


def of_commands():
    context = click.Context(cli.main)
    for name in cli.main.list_commands(context):
        for each in cli.main.get_command(context, name).params:
            form = (
                ""
                if getattr(each, "is_flag", False)
                else " VALUE" + "..." * (each.multiple or each.nargs < 0)
            )
            for flag in each.opts + each.secondary_opts:
                yield f"command {name} {flag}{form}{', required' * each.required}"
                yield from (f"command {name} {flag} {choice}" for choice in getattr(each.type, "choices", ()))


def of_files():
    yield from (f"diagnostic {code}" for code in code_table())
    for shader in map(hm.Shader, ("PBR", "Phong", "Unlit", "Skybox")):
        yield from (f"shader {shader.name} keyword {each}" for each in shader.keywords)
        for each in shader.parameters.values():
            yield f"shader {shader.name} {each.name} is {each.type} = {each.default}"


def surface():
    return sorted({*of_c(ROOT / "libhorsemat/include/horsemat.h"), *of_python(), *of_commands(), *of_files()})


if __name__ == "__main__":
    print(*surface(), sep="\n")
