"""Peak memory and CPU time on large inputs: python benchmarks/memory.py FOLDER [WORK ...]."""

from __future__ import annotations

import multiprocessing
import os
import shutil
import subprocess
import sys
from pathlib import Path

GRID = 1000  # squares a side, of two triangles each
SIDE = 8192
MAPS = {"color": 3, "normal": 3, "roughness": 1, "metalness": 1, "ao": 1}  # and their channels


def write_obj(path: Path) -> None:
    import numpy as np

    v, u = np.indices((GRID + 1, GRID + 1)).reshape(2, -1) / GRID
    first = (np.arange(GRID)[:, None] * (GRID + 1) + np.arange(GRID) + 1).ravel()
    corners = first[:, None] + [0, 1, GRID + 2, 0, GRID + 2, GRID + 1]
    normals = np.stack([-np.cos(20 * u), 0 * u, 1 + 0 * u], 1) / np.hypot(np.cos(20 * u), 1)[:, None]
    with path.open("w") as file:
        np.savetxt(file, np.stack([u, v, np.sin(20 * u) / 20], 1), "v %.6f %.6f %.6f")
        np.savetxt(file, np.stack([u, v], 1), "vt %.6f %.6f")
        np.savetxt(file, normals, "vn %.6f %.6f %.6f")
        np.savetxt(file, corners.reshape(-1, 3).repeat(3, 1), "f" + " %d/%d/%d" * 3)


def write_set(folder: Path, suffix: str) -> None:
    import numpy as np
    from PIL import Image

    folder.mkdir()
    random = np.random.default_rng(0)
    for role, channels in MAPS.items():
        coarse = random.integers(96, 160, (SIDE // 8, SIDE // 8, channels), np.uint8)
        if role == "normal":
            coarse[..., 2] = 250
        image = Image.fromarray(coarse.squeeze()).resize((SIDE, SIDE), Image.Resampling.BICUBIC)
        image.save(folder / f"rock_{role}.{suffix}", quality=90, compress_level=1)


def write_inputs(folder: Path) -> None:
    folder.mkdir(parents=True)
    write_obj(folder / "grid.obj")
    for suffix in ("jpg", "png"):
        write_set(folder / suffix, suffix)


def main() -> None:
    folder = Path(sys.argv[1])
    if not folder.exists():  # made in another process, since a child inherits its parent's peak
        maker = multiprocessing.Process(target=write_inputs, args=(folder,))
        maker.start()
        maker.join()
    obj, out = folder / "grid.obj", folder / "out"
    material = Path(__file__).parents[1] / "python/horsemat/_presets/gold.material.json"
    works = {
        "load": ["-c", f"import horsemat as hm; hm.Mesh.load({str(obj)!r})"],
        "shape": ["-m", "horsemat", "render", material, "--shape", obj, "-o", out],
        "model": ["-m", "horsemat", "render", obj, "--model", "-o", out],
    }
    for suffix in ("jpg", "png"):
        works[suffix] = ["-m", "horsemat", "convert", folder / suffix, "--to", "glb", "-o", out]
    for name in sys.argv[2:] or works:
        shutil.rmtree(out, ignore_errors=True)
        process = subprocess.Popen([sys.executable, *works[name]], stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        if status:
            sys.exit(f"{name} failed")
        print(f"{name}: {usage.ru_maxrss / 1024:.0f} MB, {usage.ru_utime + usage.ru_stime:.1f} s of CPU")


if __name__ == "__main__":
    main()
