"""What must hold for any file that the readers written in Python are given.

tools/fuzz.py looks for files that break it, and test_bad_input.py replays those that it has found.
"""

import contextlib
import re
import shutil
import tempfile
import warnings
import zipfile
import zlib
from pathlib import Path

import horsemat as hm
from helpers import mottled
from horsemat._model.image import encode_image

OUTPUTS = ["horsemat", "horsemat", "gltf", "mtl", "materialx", "usd"]
PICTURE = encode_image(hm.Image(mottled(128, 128, 200, 200, size=(4, 4))), ".png")


def assert_no_fault(diagnostics):
    for each in diagnostics:
        assert "horsemat failed" not in each.message, each.message


@contextlib.contextmanager
def refusal_allowed():
    try:
        yield
    except hm.InputError as error:
        assert error.diagnostics, f"an error with no code: {error}"
        assert_no_fault(error.diagnostics)


def materials(path):
    """A source validates and converts, or is refused with a reason. What is written as material files loads."""
    to, output = OUTPUTS[zlib.crc32(path.read_bytes()) % len(OUTPUTS)], path.parent.with_name("out")
    assert_no_fault(hm.validate(path, jobs=1).diagnostics)
    assert_no_fault(hm.convert(path, output, to=to, jobs=1).diagnostics)
    for file in output.rglob("*.material.json"):
        hm.load(file, missing_texture="magenta")


def mesh(path):
    with refusal_allowed():
        hm.Mesh.load(path)
    with refusal_allowed():
        hm.Scene.load(path)


def names(path):
    """The file lists what a download holds. A zip file is itself, since Python's own reader has to unpack it."""
    listed = path.read_bytes()
    if not listed.startswith(b"PK"):
        with zipfile.ZipFile(path, "w") as archive:
            for name in dict.fromkeys(listed.decode(errors="replace").replace("\0", "").splitlines()[:40]):
                archive.writestr(zipfile.ZipInfo(name or "_"), PICTURE)  # with no date, so runs agree
    materials(path)


def config(path):
    hm.Material(albedo=path.with_name("a.png")).save(path.with_name("a.material.json"))
    with contextlib.suppress(hm.InputError):
        assert_no_fault(hm.validate(path.parent, fast=True, jobs=1).diagnostics)


# The check, and the name of its file.
TARGETS = {
    "gltf": (materials, "a.gltf"),
    "mtl": (materials, "a.mtl"),
    "materialx": (materials, "a.mtlx"),
    "usd": (materials, "a.usda"),
    "godot": (materials, "a.tscn"),
    "unity": (materials, "a.mat"),
    "zip": (names, "a.zip"),
    "gltf-mesh": (mesh, "a.gltf"),
    "usd-mesh": (mesh, "a.usda"),
    "obj": (mesh, "a.obj"),
    "config": (config, "horsemat.toml"),
}


def check(target, data):
    """Runs a target on a file, beside which are the pictures that it names."""
    function, name = TARGETS[target]
    folder = Path(tempfile.mkdtemp(), "in")
    folder.mkdir()
    try:
        for picture in {b"a.png", *re.findall(rb"\b\w{1,30}\.(?:png|jpg)", data)}:
            (folder / picture.decode()).write_bytes(PICTURE)
        (folder / name).write_bytes(data)
        with warnings.catch_warnings():
            warnings.simplefilter("error")
            function(folder / name)
    finally:
        shutil.rmtree(folder.parent)
