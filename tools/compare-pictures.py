"""Check that two folders hold the same PNG files, within 1/255: compare-pictures.py EXPECTED FOUND

The files are named BACKEND-MATERIAL.png, as draw_presets writes them.
"""

import sys
from collections import defaultdict
from pathlib import Path

import numpy as np
from PIL import Image

TOLERANCE = 1


def largest_difference(first: Path, second: Path) -> int:
    with Image.open(first) as a, Image.open(second) as b:
        return int(np.abs(np.asarray(a, np.int16) - np.asarray(b, np.int16)).max())


def main(expected: Path, found: Path) -> None:
    names = {path.name for path in expected.glob("*.png")}
    unpaired = names ^ {path.name for path in found.glob("*.png")}
    if unpaired or not names:
        sys.exit(f"these are not in both folders: {sorted(unpaired)}" if unpaired else "there are no pictures")

    differences = {name: largest_difference(expected / name, found / name) for name in sorted(names)}
    by_backend = defaultdict(list)
    for name, difference in differences.items():
        by_backend[name.partition("-")[0]].append(difference)
    for backend, group in by_backend.items():
        print(f"{backend}: {len(group)} pictures, which differ by at most {max(group)}/255")
    too_different = {name: difference for name, difference in differences.items() if difference > TOLERANCE}
    if too_different:
        sys.exit(f"these differ by more than {TOLERANCE}/255: {too_different}")


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
