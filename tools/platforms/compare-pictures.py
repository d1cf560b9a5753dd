"""Check that two folders hold the same PNG files, within 1/255: compare-pictures.py EXPECTED FOUND

The files are named BACKEND-MATERIAL.png, as draw_presets writes them.
"""

import sys
from collections import Counter
from pathlib import Path

import numpy as np
from PIL import Image

TOLERANCE = 1
# How many pixels are known to differ by more. MinGW's and glibc's sinf, cosf and tanf differ in their last
# bit, which changes one sample on the outline of the glass.
KNOWN_OUTLIERS = {"gl-glass.png": 1}


def count_outliers(first: Path, second: Path) -> int:
    with Image.open(first) as a, Image.open(second) as b:
        difference = np.abs(np.asarray(a, np.int16) - np.asarray(b, np.int16))
    return int((difference > TOLERANCE).any(axis=2).sum())


def main(expected: Path, found: Path) -> int:
    names = {path.name for path in expected.glob("*.png")}
    if not names or names != {path.name for path in found.glob("*.png")}:
        print("the folders are empty, or do not have the same names")
        return 1

    for backend, count in Counter(name.partition("-")[0] for name in sorted(names)).items():
        print(f"{backend}: {count} pictures")
    status = 0
    for name in sorted(names):
        outliers, known = count_outliers(expected / name, found / name), KNOWN_OUTLIERS.get(name, 0)
        if outliers:
            print(f"{name}: pixels that differ by more than {TOLERANCE}/255: {outliers} ({known} known)")
        if outliers > known:
            status = 1
    return status


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]), Path(sys.argv[2])))
