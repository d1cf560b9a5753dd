"""Write a folder of files in other programs' formats, for two systems to convert: make-downloads.py FOLDER"""

import shutil
import sys
from pathlib import Path

import numpy as np
from PIL import Image

import horsemat as hm

FORMATS = {
    "glb": ("brick", "gold"),
    "gltf": ("wood", "velvet"),
    "mtl": ("brick", "copper"),
    "materialx": ("wood", "glass"),
    "usd": ("brick", "rubber"),
    "godot": ("wood",),
    "unity": ("brick",),
}


def main(folder: Path) -> None:
    for name, keys in FORMATS.items():
        assert hm.convert({key: hm.presets[key] for key in keys}, folder / f"{name} é", to=name).ok
    shutil.copy(Path(__file__).parents[2] / "examples/graphs/veined_stone.mtlx", folder.parent)
    (folder / "岩石").mkdir()
    random = np.random.default_rng(0)
    for name in ("rock_color.jpg", "rock_roughness.png", "rock_ao.tif"):
        Image.fromarray(random.integers(90, 160, (64, 64), np.uint8)).save(folder / "岩石" / name)
    shutil.make_archive(str(folder / "zipped rock"), "zip", folder / "岩石")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
