"""Fail unless two folders have the same pictures, to within 1/255 in every pixel: compare-pictures.py FOLDER FOLDER"""

import sys
from pathlib import Path

import numpy as np
from PIL import Image

TOLERANCE = 1


def largest_difference(first: Path, second: Path) -> int:
    with Image.open(first) as a, Image.open(second) as b:
        return int(np.abs(np.asarray(a, np.int16) - np.asarray(b, np.int16)).max())


def main(expected: Path, found: Path) -> None:
    names, others = ({path.relative_to(each) for path in each.rglob("*.png")} for each in (expected, found))
    if not names or names != others:
        sys.exit(f"the folders are empty, or only one has these: {sorted(names ^ others)}")
    differences = {str(name): largest_difference(expected / name, found / name) for name in sorted(names)}
    print(f"{found}: {len(names)} pictures, which differ by at most {max(differences.values())}/255")
    if too_different := {name: each for name, each in differences.items() if each > TOLERANCE}:
        sys.exit(f"these differ by more than {TOLERANCE}/255: {too_different}")


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
