"""Draws bundled materials with the two renderers in examples/cooked, and compares them with `hm.render`.

    python tools/compare-cooked.py DIR [MATERIAL...]

It prints the mean difference of each, in 255ths, over the pixels that the sphere covers at all. It exits with 1 if any
is over 2. DIR keeps the cooked folder and the pictures.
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
    return np.abs(first[..., :3] * first[..., 3:] - second[..., :3] * second[..., 3:])[covered].mean() / 255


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
        rows[name] = [difference(expected, hm.Image.open(f"{folder}/{each}/{name}.png")) for each in TARGETS]
    table = list(rows.values())
    print(f"{'':16}", *(f"{each:>6}" for each in TARGETS))
    for name, row in (*rows.items(), ("mean", np.mean(table, 0)), ("worst", np.max(table, 0))):
        print(f"{name:16}", *(f"{each:6.2f}" for each in row))
    return int(np.max(table) > LIMIT)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]) if sys.argv[1:] else __doc__)
