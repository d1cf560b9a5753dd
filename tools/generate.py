"""Write the committed files that derive from the library: python tools/generate.py [--images]

The tests fail when the text files differ from what this would write.
"""

import json
import sys
from pathlib import Path

from manual_images import write_images
from reference_pages import BUILT_IN, reference_pages

import horsemat as hm
from horsemat import _native
from horsemat._model.shader import material_schema
from horsemat._tools.cook.schema import manifest_schema

ROOT = Path(__file__).parent.parent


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


def text_files():
    schemas = {"material": material_schema()} | {name: hm.Shader(name).schema() for name in BUILT_IN}
    schemas["manifest"] = manifest_schema()
    files = {
        f"schema/{name}.schema.json": json.dumps(each, indent=2) + "\n" for name, each in schemas.items()
    }
    return files | {"python/horsemat/_report/codes.py": codes_module()} | reference_pages()


if __name__ == "__main__":
    for name, text in text_files().items():
        (ROOT / name).write_text(text, encoding="utf-8")
    if "--images" in sys.argv:
        write_images()
