"""Times whole `horsemat convert` processes: a second run against the first, and ten times the files against one."""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import PIL.Image


def convert(source: Path, output: Path) -> float:
    start = time.perf_counter()
    command = [sys.executable, "-m", "horsemat", "convert", str(source), "-o", str(output)]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - start


def make_sets(folder: Path, count: int, side: int) -> Path:
    """Write texture sets of three JPEG maps, no two alike."""
    rng = np.random.default_rng(0)
    for index in range(count):
        (folder / f"m{index}").mkdir(parents=True)
        for role in "color", "roughness", "ao":
            coarse = PIL.Image.fromarray(rng.integers(0, 256, (side // 8, side // 8, 3), np.uint8))
            coarse.resize((side, side)).save(folder / f"m{index}/m{index}_{role}.jpg")
    return folder


def make_flat_folder(folder: Path, count: int) -> Path:
    """Write MTL files that each have a small texture, all in one folder."""
    folder.mkdir()
    for index in range(count):
        PIL.Image.new("RGB", (4, 4), (index % 256, index // 256, 0)).save(folder / f"t{index}.png")
        (folder / f"m{index}.mtl").write_text(f"newmtl m\nmap_Kd t{index}.png\n")
    return folder


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--side", type=int, default=2048, help="of each map, in pixels")
    side = parser.parse_args().side
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        os.environ["HORSEMAT_CACHE_DIR"] = str(scratch / "cache")
        sets = make_sets(scratch / "sets", 200, side)
        first, second = (convert(sets, scratch / "library") for _ in range(2))
        print(f"200 sets: {first:.2f} s, and unchanged {second:.2f} s ({second / first:.3f} of it)")
        few, many = (convert(make_flat_folder(scratch / str(n), n), scratch / f"out{n}") for n in (500, 5000))
        print(f"One folder: 500 files {few:.2f} s, and 5,000 files {many:.2f} s ({many / few:.1f} times)")


if __name__ == "__main__":
    main()
