"""Compares every pattern output under a folder with what MaterialX's own renderer draws. It needs Xvfb.

    python tools/compare-materialx.py FOLDER [DOCUMENT...]

It lists each output that differs by more than 2/255 on average, in sRGB, or that either program cannot draw.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

import horsemat as hm
from horsemat._formats.import_context import ImportContext, PendingMaterial
from horsemat._formats.materialx.read import load_document, pattern_outputs, surface_of
from horsemat._model.load_options import LoadOptions
from horsemat._sources.importer import build_entry

TESTS = Path(__file__).parent.parent / "tests"
SIZE = 640  # that of the test suite's images, since the two programs make their mips differently

sys.path.append(str(TESTS))
from helpers import flat, to_srgb  # noqa: E402


def draw(output: object, context: ImportContext) -> np.ndarray:
    pending = PendingMaterial("pattern", lambda: surface_of(output, context))
    material = build_entry(pending, context, "pattern", LoadOptions(context.path)).load()
    return flat(material, size=SIZE, hdr=True)[..., :3]


def main(folder: Path, *paths: Path) -> None:
    paths = paths or tuple(sorted(folder.rglob("*.mtlx")))
    with tempfile.TemporaryDirectory() as scratch:
        script = [
            sys.executable,
            TESTS / "materialx_reference.py",
            f"{scratch}/all.npz",
            SIZE,
            folder,
            *paths,
        ]
        subprocess.run(["xvfb-run", "-a", *map(str, script)], check=True, stdout=subprocess.DEVNULL)
        expected = np.load(f"{scratch}/all.npz")  # which stays open
    right = count = 0
    for path in paths:
        context = ImportContext(path)
        document = load_document(context)
        for name, output in pattern_outputs(document):
            count += 1
            try:
                ours, theirs = draw(output, context), expected[f"{path}:{output.getNamePath()}"]
                error = 255 * np.abs(to_srgb(ours) - to_srgb(np.nan_to_num(theirs.astype(float)))).mean()
                problem = f"differs by {error:.1f}" if error > 2 else ""
            except hm.Error as refusal:
                problem = str(refusal).splitlines()[0].partition("error ")[2]
            except KeyError:
                problem = "MaterialX cannot draw it"
            right += not problem
            if problem:
                print(f"{path.name}: {name}: {problem}", flush=True)
    print(f"{right} of {count} are right")


if __name__ == "__main__":
    main(*(Path(each).absolute() for each in sys.argv[1:]))
