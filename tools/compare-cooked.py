"""Draws bundled materials with the two renderers in examples/cooked, and compares them with `hm.render`.

    python tools/compare-cooked.py DIR [MATERIAL...]

It prints the mean difference of each, in 255ths, over the whole picture and then over the sphere alone. It exits with 1
if any picture's is over 2. DIR keeps the cooked folder and the pictures.
"""

import subprocess
import sys
from pathlib import Path

import numpy as np

import horsemat as hm

EXAMPLES = Path(__file__).parent.parent / "examples/cooked"
TARGETS = ("glsl", "spirv")
LIMIT = 2

# Runs a script in such a way that it could not import horsemat.
WITHOUT_HORSEMAT = (
    "import os, runpy, sys; sys.modules['horsemat'] = None; del sys.argv[0];"
    "sys.path.insert(0, os.path.dirname(sys.argv[0])); runpy.run_path(sys.argv[0], run_name='__main__')"
)


def difference(first, second):
    """Compare premultiplied colour, so that the colour of a nearly clear pixel counts for as little as it shows."""
    first, second = np.asarray(first, float), np.asarray(second, float)
    covered = (first[..., 3] > 0) | (second[..., 3] > 0)
    error = np.abs(first[..., :3] * first[..., 3:] - second[..., :3] * second[..., 3:]) / 255
    return error.mean(), error[covered].mean()


def main(folder, *names):
    materials = {name: hm.presets[name] for name in names or hm.presets}
    opaque = {
        name: each
        for name, each in materials.items()
        if each.variant()["blend_mode"] == "opaque" and not each.get("transmission")
    }
    report = hm.cook(opaque, f"{folder}/cooked", target=TARGETS)
    if not report.ok:
        sys.exit(str(report))
    for target in TARGETS:
        script = [EXAMPLES / f"draw_{target}.py", f"{folder}/cooked", f"{folder}/{target}"]
        subprocess.run([sys.executable, "-B", "-c", WITHOUT_HORSEMAT, *script], check=True)
    rows = {}
    for name, material in opaque.items():
        expected = hm.render(material)
        drawn = (hm.Image.open(f"{folder}/{each}/{name}.png") for each in TARGETS)
        rows[name] = np.array([difference(expected, each) for each in drawn])
    table = np.array(list(rows.values()))
    print(f"{'':16}", *(f"{each:>6} sphere" for each in TARGETS))
    for name, row in (*rows.items(), ("mean", table.mean(0)), ("worst", table.max(0))):
        print(f"{name:16}", *(f"{each:6.2f}" for each in row.flat))
    return int(table[..., 0].max() > LIMIT)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]) if sys.argv[1:] else __doc__)
