"""Writes the reference pages that derive from the library's own tables, header and commands."""

import inspect
import json
import re
from pathlib import Path

import click

import horsemat as hm
from horsemat import _native
from horsemat._ui import cli

ROOT = Path(__file__).parent.parent
NOTICE = "\n<!-- Written by tools/generate.py. -->\n"
BUILT_IN = sorted(path.stem for path in (ROOT / "shaders").glob("*.matershader"))

DIAGNOSTICS_INTRODUCTION = """# Diagnostics

To fix a problem that a command reports, look up its code below. Codes never change, so scripts can rely on them:

```python
import horsemat as hm

report = hm.validate("materials/")
missing = [problem.file for problem in report.diagnostics if problem.code == "missing-texture"]
```

[House rules](../guides/validating.md#set-house-rules) can change a code's severity, or ignore it.

"""

SHADERS_INTRODUCTION = """# Built-in shaders

To make a material, choose one of these shaders, and set the parameters that differ from their defaults:

```python
import horsemat as hm

glass = hm.Material("PBR", albedo=(1, 1, 1), roughness=0.05, transmission=1, thickness=2)
```

[Shading](../internals/shading.md) and [Material layers](../internals/layers.md) give the formulas, with images.
"""

COMMANDS_INTRODUCTION = """# Command options

To look up an option, find its command below, or ask the command itself:

```sh
horsemat convert --help
```

[Command line](command-line.md) describes what all the commands have in common.
"""

C_INTRODUCTION = """# C API

To use the library from C, include `horsemat.h`, and create a context and a device:

```c
hm_status status = hm_context_create(NULL, &context);
if (status == HM_OK)
    status = hm_device_create(context, NULL, &device);
```

[Using C](../guides/c.md) has a whole program, and the rules that hold for every call. This page is built from the
header.
"""


def table(head, rows):
    return "".join(f"| {' | '.join(row)} |\n" for row in [head, ["---"] * len(head), *rows])


def diagnostics_page():
    codes = sorted(_native.call_for_json("diagnostic_codes"), key=lambda each: each["code"])
    rows = [[f"`{each['code']}`", each["severity"], each["meaning"], each["fix"]] for each in codes]
    return DIAGNOSTICS_INTRODUCTION + table(["Code", "Severity", "Meaning", "Fix"], rows)


def parameter_row(parameter):
    least, most = parameter.range
    bounds = f", {least} to {most}" if most is not None else f", from {least}" if least else ""
    kind = parameter.type + bounds + (", or a texture" if parameter.takes_texture and parameter.size else "")
    return [f"`{parameter.name}`", kind, f"`{json.dumps(parameter.default)}`", parameter.help or ""]


def built_in_page():
    page = SHADERS_INTRODUCTION
    for shader in map(hm.Shader, BUILT_IN):
        source = (ROOT / "shaders" / f"{shader.name}.matershader").read_text()
        page += f"\n## {shader.name}\n\n{source.splitlines()[0].removeprefix('// ')}\n\n"
        page += table(
            ["Parameter", "Type", "Default", "Meaning"], map(parameter_row, shader.parameters.values())
        )
    return page


def c_reference_page():
    """Each paragraph of the header is declarations, under the comment that they share."""
    header = (ROOT / "libhorsemat/include/horsemat.h").read_text()
    body = header[header.index("/* ---- Status") : header.rindex("#ifdef __cplusplus")]
    page = C_INTRODUCTION
    for paragraph in re.sub(r"/\* clang-format \w+ \*/\n", "", body).strip().split("\n\n"):
        if section := re.match(r"/\* -+ (.+?) -+ \*/", paragraph):
            page += f"\n## {section[1]}\n"
            continue
        comment, code = re.fullmatch(r"(?:/\*(.*?)\*/\n)?(.*)", paragraph, re.DOTALL).groups()
        code = code.replace("HM_API ", "").replace(
            "\n" + " " * 16, "\n" + " " * (9 if "HM_API" in code else 16)
        )
        prose = " ".join(word for word in (comment or "").split() if word != "*").replace("*", r"\*")
        if prose:
            page += f"\n{prose}\n"
        page += f"\n```c\n{code}\n```\n"
    return page


def option_row(option):
    names = ", ".join(f"`{name}`" for name in option.opts + option.secondary_opts)
    if option.is_flag:
        value = ""
    elif isinstance(option.type, click.Choice):
        value = ", ".join(f"`{choice}`" for choice in option.type.choices)
    else:
        value = ", ".join(f"`{form}`" for form in (option.metavar or option.type.name.upper()).split("|"))
    meaning = re.sub(r"[*<|]", r"\\\g<0>", option.help or "")
    if option.show_default:
        meaning += f" [default: {option.default}]"
    if option.required:
        meaning += " [required]"
    return [names, value, meaning.strip()]


def commands_page():
    page = COMMANDS_INTRODUCTION
    context = click.Context(cli.main)
    for name in cli.main.list_commands(context):
        command = cli.main.get_command(context, name)
        usage = " ".join(["horsemat", name, *command.collect_usage_pieces(context)])
        page += f"\n## {name}\n\n`{usage}`\n\n{inspect.cleandoc(command.help)}\n"
        options = [each for each in command.params if isinstance(each, click.Option) and not each.hidden]
        if options:
            page += "\n" + table(["Option", "Value", "Meaning"], map(option_row, options))
    return page


def reference_pages():
    """Return the text of each page, by its path in the repository."""
    pages = {
        "diagnostics": diagnostics_page(),
        "built-in-shaders": built_in_page(),
        "commands": commands_page(),
        "c-api": c_reference_page(),
    }
    return {f"docs/reference/{name}.md": text + NOTICE for name, text in pages.items()}
