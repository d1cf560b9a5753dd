"""Write the committed files that derive from the library: python tools/generate.py [--pictures]

The tests fail when the text files differ from what this would write.
"""

import json
import re
import sys
from pathlib import Path

import numpy as np
import PIL.Image

import horsemat as hm
from horsemat import _native
from horsemat._model.shader import material_schema
from horsemat._render.contact_sheet import contact_sheet
from horsemat._tools.cook.schema import manifest_schema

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


def codes_module():
    """The codes as a type, so that mypy checks each one that Python raises."""
    codes = sorted(each["code"] for each in _native.call_for_json("diagnostic_codes"))
    head = '"""Every diagnostic\'s code. Written by tools/generate.py."""\n\n'
    return (
        head
        + "from typing import Literal\n\nCode = Literal[\n"
        + "".join(f'    "{each}",\n' for each in codes)
        + "]\n"
    )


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


def c_reference_page():
    """Each paragraph of the header is declarations, under the comment that they share."""
    header = (ROOT / "libhorsemat/include/horsemat.h").read_text()
    body = header[header.index("/* ---- Status") : header.rindex("#ifdef __cplusplus")]
    page = NOTICE + "# C reference\n\nFrom `horsemat.h`. [C](c.md) has the rules that hold for every call.\n"
    for paragraph in re.sub(r"/\* clang-format \w+ \*/\n", "", body).strip().split("\n\n"):
        if section := re.match(r"/\* -+ (.+?) -+ \*/", paragraph):
            page += f"\n## {section[1]}\n"
            continue
        comment, code = re.fullmatch(r"(?:/\*(.*?)\*/\n)?(.*)", paragraph, re.DOTALL).groups()
        code = code.replace("HM_API ", "").replace(
            "\n" + " " * 16, "\n" + " " * (9 if "HM_API" in code else 16)
        )
        prose = " ".join(word for word in (comment or "").split() if word != "*").replace("*", r"\*")
        page += f"\n```c\n{code}\n```\n" + f"\n{prose}\n" * bool(prose)
    return page


def text_files():
    schemas = {"material": material_schema()} | {name: hm.Shader(name).schema() for name in BUILT_IN}
    schemas["manifest"] = manifest_schema()
    files = {
        f"schema/{name}.schema.json": json.dumps(each, indent=2) + "\n" for name, each in schemas.items()
    }
    return files | {
        "python/horsemat/_report/codes.py": codes_module(),
        "docs/diagnostics.md": diagnostics_page(),
        "docs/built-in-shaders.md": built_in_page(),
        "docs/c-reference.md": c_reference_page(),
    }


def save_sheet(name, pictures, columns=None):
    path = ROOT / "docs/images" / f"{name}.webp"
    path.parent.mkdir(exist_ok=True)
    PIL.Image.fromarray(np.asarray(contact_sheet([([k], v) for k, v in pictures.items()], columns))).save(
        path, quality=88, method=6
    )


def sweep(name, values, base, **options):
    return {f"{name} {value}": hm.render(base.instance(**{name: value}), **options) for value in values}


def layer_sweeps():
    steps, plain = (0, 0.2, 0.4, 0.7, 1), hm.Material
    maps = hm.presets.path / "textures"
    glass = plain(albedo=1, roughness=0.03, transmission=1, thickness=2)
    light = {"environment": (0.03, 0.03, 0.03), "lights": [hm.DirectionalLight((1, -0.4, 0.5), intensity=5)]}
    wall = hm.presets["brick"].instance(height=hm.Texture(maps / "brick_ao.jpg"))
    fine = {"transform": {"scale": (2, 2)}}
    grain = hm.presets["wood"].instance(
        detail_normal=hm.Texture(maps / "leather_normal.jpg", factor=2, **fine),
        detail_albedo=hm.Texture(maps / "concrete_albedo.jpg", factor=0.7, **fine),
    )
    return {
        "specular": sweep("ior", (1, 1.2, 1.5, 2, 3), plain(albedo=(0.01, 0.03, 0.12), roughness=0.15)),
        "clearcoat": sweep("clearcoat", steps, plain(albedo=(0.35, 0.01, 0.02), metallic=1, roughness=0.6)),
        "sheen": sweep("sheen_roughness", (0.1, 0.3, 0.5, 0.7, 1), hm.presets["velvet"]),
        "transmission": sweep("transmission", steps, glass.instance(albedo=(1, 0.9, 0.8))),
        "volume": sweep(
            "attenuation_distance", (0, 8, 4, 2, 1), glass.instance(attenuation_color=(0.95, 0.55, 0.15))
        ),
        "diffuse_transmission": sweep(
            "diffuse_transmission",
            steps,
            plain(albedo=(0.1, 0.3, 0.05), diffuse_transmission_color=(0.5, 0.8, 0.1)),
            **light,
        ),
        "anisotropy": sweep("anisotropy", steps, plain(albedo=0.5, metallic=1, roughness=0.2)),
        "iridescence": sweep(
            "iridescence_thickness",
            (100, 220, 300, 400, 600),
            plain(albedo=0.5, metallic=1, roughness=0.2, iridescence=1, iridescence_ior=1.8),
        ),
        "subsurface": sweep(
            "subsurface",
            steps,
            plain(albedo=(0.85, 0.6, 0.45), subsurface_color=(1, 0.4, 0.25), subsurface_radius=0.8),
            **light,
        ),
        "parallax": sweep(
            "height_scale", (0, 0.02, 0.04, 0.07, 0.1), wall, shape="plane", camera=hm.Camera((1.2, 0.9, 1.1))
        ),
        "detail": sweep("detail_mask", steps, grain),
        "emission": sweep(
            "emissive_strength",
            (0, 0.5, 2, 8, 30),
            plain(albedo=0.03, emissive=(1, 0.25, 0.04)),
            bloom=True,
            background="black",
            camera=hm.Camera((0, 0, 7)),
        ),
    }


def write_pictures():
    for name, pictures in layer_sweeps().items():
        save_sheet(name, pictures, columns=5)
    shapes = ("sphere", "plane", "cube", "cylinder", "torus", "shaderball")
    staged = {"ground": True, "background": "#e8e8e8"}
    save_sheet(
        "shapes", {name: hm.render(hm.presets["tiles"], shape=name, **staged) for name in shapes}, columns=6
    )
    save_sheet("presets", {name: hm.render(material) for name, material in hm.presets.items()})
    save_sheet(
        "shaders", {name: hm.render(each) for name, each in hm.Library(ROOT / "examples/shaders").items()}
    )


if __name__ == "__main__":
    for name, text in text_files().items():
        (ROOT / name).write_text(text, encoding="utf-8")
    if "--pictures" in sys.argv:
        write_pictures()
