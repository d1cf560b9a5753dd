"""Write the committed files that derive from the library: python tools/generate.py [--pictures]

The tests fail when the text files differ from what this would write.
"""

import json
import sys
from pathlib import Path

import numpy as np
import PIL.Image

import horsemat as hm
from horsemat import _native
from horsemat._batch.sheet import contact_sheet
from horsemat._shader import base_schema

ROOT = Path(__file__).parent.parent
NOTICE = "<!-- Written by tools/generate.py. -->\n"
BUILT_IN = sorted(path.stem for path in (ROOT / "shaders").glob("*.matershader"))


def table(head, rows):
    return "".join(f"| {' | '.join(row)} |\n" for row in [head, ["---"] * len(head), *rows])


def diagnostics_page():
    codes = sorted(_native.call_for_json("diagnostic_codes"), key=lambda each: each["code"])
    rows = [[f"`{each['code']}`", each["severity"], each["meaning"], each["fix"]] for each in codes]
    intro = "# Diagnostics\n\nEvery problem has one of these codes, which never change.\n\n"
    return NOTICE + intro + table(["Code", "Severity", "Meaning", "Fix"], rows)


def parameter_row(parameter):
    least, most = parameter.range
    bounds = f", {least} to {most}" if most is not None else f", from {least}" if least else ""
    kind = parameter.type + bounds + (", or a texture" if parameter.takes_texture and parameter.size else "")
    return [f"`{parameter.name}`", kind, f"`{json.dumps(parameter.default)}`", parameter.help or ""]


def built_in_page():
    page = NOTICE + "# Built-in shaders\n"
    for shader in map(hm.Shader, BUILT_IN):
        source = (ROOT / "shaders" / f"{shader.name}.matershader").read_text()
        page += f"\n## {shader.name}\n\n{source.splitlines()[0].removeprefix('// ')}\n\n"
        page += table(
            ["Parameter", "Type", "Default", "Meaning"], map(parameter_row, shader.parameters.values())
        )
    return page


def text_files():
    schemas = {"material": base_schema()} | {name: hm.Shader(name).schema() for name in BUILT_IN}
    files = {
        f"schema/{name}.schema.json": json.dumps(each, indent=2) + "\n" for name, each in schemas.items()
    }
    return files | {"docs/diagnostics.md": diagnostics_page(), "docs/built-in-shaders.md": built_in_page()}


def save_sheet(name, pictures):
    path = ROOT / "docs/images" / f"{name}.webp"
    path.parent.mkdir(exist_ok=True)
    PIL.Image.fromarray(np.asarray(contact_sheet(pictures))).save(path, quality=88, method=6)


def write_pictures():
    save_sheet("presets", {name: hm.render(material) for name, material in hm.presets.items()})
    save_sheet(
        "shaders", {name: hm.render(each) for name, each in hm.Library(ROOT / "examples/shaders").items()}
    )


if __name__ == "__main__":
    for name, text in text_files().items():
        (ROOT / name).write_text(text, encoding="utf-8")
    if "--pictures" in sys.argv:
        write_pictures()
