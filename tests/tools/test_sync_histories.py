"""Random histories of a converted library, checked against a model of what the artist did."""

import itertools
import json
import os
import random
import shutil
import sys
from pathlib import Path

import numpy as np
import pytest

import horsemat as hm
from helpers import texel, write

SCALARS = {"Pr": "roughness", "Pm": "metallic", "Pc": "clearcoat"}
DOWNLOADS = ["ash", "elm", "oak", "yew"]


def convert_until_killed(steps, **options):
    """Convert in a process that dies, with no cleaning up, just before one of its changes to a file."""
    if not hasattr(os, "fork"):
        pytest.skip("needs fork")
    if child := os.fork():
        os.waitpid(child, 0)
        return
    left = itertools.count(steps, -1)

    def count(event, arguments):
        is_change = event in ("os.rename", "os.remove", "os.rmdir") or (
            event == "open" and arguments[1] in ("w", "x")
        )
        if is_change and next(left) == 0:
            os._exit(9)

    try:
        sys.addaudithook(count)
        hm.convert("dl", "lib", jobs=1, **options)
    finally:
        os._exit(0)


def looks(folder):
    """All that decides how each material is drawn, with its textures by their contents."""

    def value(each):
        return (each.source.read_bytes(), each.factor, each.channel) if isinstance(each, hm.Texture) else each

    files = sorted(Path(folder).rglob("*.material.json"))
    return {
        file.relative_to(folder): {name: value(each) for name, each in hm.load(file).items()}
        for file in files
    }


class History:
    def __init__(self, seed, with_edits):
        self.random = random.Random(seed)
        self.numbers = {}
        """The artist's values, by file and parameter."""
        self.painted = {}
        """The artist's images, by file and parameter."""
        self.serial = itertools.count(1)
        self.steps = [self.download] * 3 + [
            self.remove,
            self.repack,
            self.change_common_map,
            self.convert,
            self.kill,
            self.kill,
        ]
        if with_edits:
            self.steps += [self.edit, self.edit, self.paint, self.derive]
        self.change_common_map()
        write("dl/keep.mtl", "newmtl keep\nmap_Kd common.png")

    def image(self):
        """Vendors have few images, so that different downloads often have equal ones."""
        return texel(60 * self.random.randrange(3), 100, 50)

    def change_common_map(self):
        write("dl/common.png", self.image())

    def remove(self, name=None):
        name = name or self.random.choice(DOWNLOADS)
        shutil.rmtree(f"dl/{name}", ignore_errors=True)
        Path(f"dl/{name}.zip").unlink(missing_ok=True)

    def repack(self):
        """Unpack a download in place, or pack one that is self-contained."""
        name = self.random.choice(DOWNLOADS[2:])
        folder, packed = Path("dl", name), Path("dl", f"{name}.zip")
        if packed.exists():
            shutil.unpack_archive(packed, folder)
            packed.unlink()
        elif folder.exists() and "../" not in (folder / f"{name}.mtl").read_text():
            shutil.make_archive(folder, "zip", folder)
            shutil.rmtree(folder)

    def download(self):
        pick, name = self.random, self.random.choice(DOWNLOADS)
        self.remove(name)
        if name in DOWNLOADS[:2]:
            for role in ["color", *pick.sample(["rough", "metal", "ao"], pick.randrange(3))]:
                write(f"dl/{name}/{name}_{role}.png", self.image())
            return
        lines = []
        for material in pick.sample("abc", pick.randrange(1, 4)):
            lines.append(f"newmtl {material}")
            lines += [f"{key} {pick.choice([0.25, 0.5])}" for key in pick.sample(list(SCALARS), 2)]
            path = pick.choice(["../common.png", "map.png", "old/map.png", None])
            if path:
                lines.append(f"map_Kd {path}")
            if path and path != "../common.png":
                write(f"dl/{name}/{path}", self.image())
        write(f"dl/{name}/{name}.mtl", "\n".join(lines))

    def any_material(self):
        files = sorted(Path("lib").rglob("*.material.json"))
        return self.random.choice(files) if files else None

    def edit(self):
        if file := self.any_material():
            name, value = self.random.choice(list(SCALARS.values())), 0.75 + next(self.serial) / 1024
            document = json.loads(file.read_text())
            document.setdefault("parameters", {})[name] = {"type": "scalar", "value": value}
            write(file, document)
            self.numbers[file, name] = value

    def paint(self):
        file = self.any_material()
        if file and "mine" not in file.parts and isinstance(texture := hm.load(file)["albedo"], hm.Texture):
            old = texture.source.read_bytes()
            new = write(texture.source, texel(1, 2, next(self.serial))).read_bytes()
            self.painted = {key: new if each == old else each for key, each in self.painted.items()}
            self.painted[file, "albedo"] = new

    def derive(self):
        if file := self.any_material():
            own = Path(f"lib/mine/{next(self.serial)}.material.json")
            write(own, {"parent": os.path.relpath(file, own.parent)})

    def convert(self):
        report = hm.convert("dl", "lib", prune=self.random.random() < 0.5, jobs=1)
        assert {each.code for each in report.errors} <= (
            {"edit-conflict"} if self.numbers or self.painted else set()
        )

    def kill(self):
        convert_until_killed(self.random.randrange(24), prune=self.random.random() < 0.5)

    def check(self):
        now = looks("lib")  # which also loads every material, so none has lost a texture or a parent
        for (file, name), value in self.numbers.items():
            assert now[file.relative_to("lib")][name] == pytest.approx(value, abs=1e-6)
        for (file, name), contents in self.painted.items():
            assert now[file.relative_to("lib")][name][0] == contents

    def play(self, length):
        for step in self.random.choices(self.steps, k=length):
            step()
            self.check()


pytestmark = pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
SEEDS = range(int(os.environ.get("HORSEMAT_HISTORIES", "12")))


@pytest.mark.parametrize("seed", SEEDS)
def test_no_edit_is_ever_lost(seed):
    history = History(seed, with_edits=True)
    history.play(50)
    assert hm.convert("dl", "lib", prune=True, keep_edits=True).ok
    history.check()
    assert hm.convert("dl", "lib", prune=True).outputs == ()


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.slow
def test_with_no_edits_the_library_is_a_fresh_conversion(seed):
    History(seed, with_edits=False).play(40)
    assert hm.convert("dl", "lib", prune=True).diagnostics == hm.convert("dl", "fresh").diagnostics
    assert looks("lib") == looks("fresh")
    files = [sum(path.is_file() for path in Path(folder).rglob("*")) for folder in ("lib", "fresh")]
    assert files[0] == files[1], "nothing is left over"
    for key, material in hm.Library("fresh").items():
        assert np.array_equal(hm.render(material, size=8), hm.render(f"lib/{key}.material.json", size=8))
