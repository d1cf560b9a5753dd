"""What must hold for any file that the readers written in Python are given.

tools/fuzz.py looks for files that break it, and test_bad_input.py replays those that it has found.
An input is one file. Files that lie beside it may follow, each after a line such as `==> a.png.meta <==`.
"""

import contextlib
import json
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

OUTPUTS = ["horsemat", "horsemat", "gltf", "mtl", "materialx", "usd", "godot", "unity"]
FILE_HEADING = re.compile(rb"(?m)^==> (\w[\w.]{0,60}) <==\n")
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
    short_bakes = {"max_size": 8, "time_limit": 10}
    assert_no_fault(hm.convert(path, output, to=to, jobs=1, **short_bakes).diagnostics)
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


def package(path):
    """A usdz file is itself. Any other input is a text layer, which is packed with the files beside it."""
    if not path.read_bytes().startswith(b"PK"):
        layer = path.rename(path.with_suffix(".usda"))
        members = [layer, *sorted(set(path.parent.iterdir()) - {layer})]
        with zipfile.ZipFile(path, "w") as archive:
            for member in members:
                archive.writestr(zipfile.ZipInfo(member.name), member.read_bytes())
                member.unlink()
    materials(path)
    mesh(path)


def image(path):
    with contextlib.suppress(hm.InputError):
        assert min(hm.Image.open(path).size) > 0


def config(path):
    hm.Material(albedo=path.with_name("a.png")).save(path.with_name("a.material.json"))
    with contextlib.suppress(hm.InputError):
        assert_no_fault(hm.validate(path.parent, fast=True, jobs=1).diagnostics)


# The tools that read their own output folders again.
TOOLS = {
    "horsemat": lambda *paths: hm.convert(*paths, prune=True, jobs=1),
    "godot": lambda *paths: hm.convert(*paths, to="godot", prune=True, jobs=1),
    "unity": lambda *paths: hm.convert(*paths, to="unity", keep_edits=True, prune=True, jobs=1),
    "thumbnails": lambda *paths: hm.thumbnails(*paths, size=4, sheet=True, prune=True, jobs=1),
}
READ_AGAIN = (".json", ".meta", ".import")


def first_run(tool, folder):
    """Runs a tool on a small library, and lists the files that it will read when it runs again."""
    source, output = folder / "library", folder / "out"
    source.mkdir()
    (source / "a.png").write_bytes(PICTURE)
    (source / "a.mtl").write_text("newmtl a\nmap_Kd maps/a.png\nKa 1 0 0\nnewmtl b\nKd 1 0 0\nmap_Pr a.png\n")
    assert TOOLS[tool](source, output).ok
    return sorted(each for each in output.rglob("*") if each.suffix in READ_AGAIN)


def record_seeds():
    for tool in TOOLS:
        with tempfile.TemporaryDirectory() as folder:
            for index, file in enumerate(first_run(tool, Path(folder))):
                contents = json.loads(file.read_text()) if file.suffix == ".json" else file.read_text()
                for change in range(3):
                    yield json.dumps({"contents": contents, "case": f"{tool} {index} {change}"}).encode()


def records(path):
    """A tool runs again after one of its records, sidecars or material files has been replaced.

    The input's "case" has the tool, the index of the file, and how the source has changed meanwhile.
    """
    try:
        given = json.loads(path.read_bytes())
        tool, index, change = re.fullmatch(rf"({'|'.join(TOOLS)}) (\d) (\d)", given["case"]).groups()
        text = given["contents"] if isinstance(given["contents"], str) else json.dumps(given["contents"])
        contents = text.encode()
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return
    files, source = first_run(tool, path.parent), path.with_name("library")
    files[int(index) % len(files)].write_bytes(contents)
    if change == "1":
        (source / "a.mtl").write_text("newmtl a\nKd 0 1 0\nmap_Pr -clamp on a.png\n")
    elif change == "2":
        (source / "a.mtl").rename(source / "moved.mtl")
    with contextlib.suppress(hm.InputError):
        assert_no_fault(TOOLS[tool](source, path.with_name("out")).diagnostics)
    assert (source / "a.png").read_bytes() == PICTURE


# The check, and the name of its file.
TARGETS = {
    "gltf": (materials, "a.gltf"),
    "mtl": (materials, "a.mtl"),
    "materialx": (materials, "a.mtlx"),
    "usd": (materials, "a.usda"),
    "godot": (materials, "a.tscn"),
    "unity": (materials, "a.mat"),
    "zip": (names, "a.zip"),
    "material": (materials, "a.material.json"),
    "usdz": (package, "a.usdz"),
    "gltf-mesh": (mesh, "a.gltf"),
    "usd-mesh": (mesh, "a.usda"),
    "obj": (mesh, "a.obj"),
    "config": (config, "horsemat.toml"),
    "codecs": (image, "a.image"),
    "records": (records, "case"),
}


def check(target, data):
    """Runs a target on a file, beside which are the pictures that it names."""
    function, name = TARGETS[target]
    folder = Path(tempfile.mkdtemp(), "in")
    folder.mkdir()
    try:
        for picture in {b"a.png", *re.findall(rb"\b\w{1,30}\.(?:png|jpg)", data)}:
            (folder / picture.decode()).write_bytes(PICTURE)
        first, *others = FILE_HEADING.split(data)
        for other, contents in zip(others[::2], others[1::2], strict=True):
            (folder / other.decode().rstrip(".")).write_bytes(contents)
        (folder / name).write_bytes(first)
        with warnings.catch_warnings():
            warnings.simplefilter("error")
            function(folder / name)
    finally:
        shutil.rmtree(folder.parent)
