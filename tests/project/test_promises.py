"""Programs and files that were written against a release keep working. The frozen C client is among the C tests."""

import inspect
import json
import re
import shutil
import typing
from pathlib import Path

import numpy as np
import pytest

import horsemat as hm
from helpers import ROOT, flat, middle
from horsemat import _native
from surface import of_c, surface

LISTED = set((ROOT / "tests/surface.txt").read_text("utf-8").splitlines())
STORED = ROOT / "tests/release_1_0"


def test_what_the_last_release_promised_is_still_there():
    now = set(surface())
    now |= {re.sub(r"=.*\) (at|by) ", r") \1 ", line) for line in now}  # an argument may have become optional
    assert not LISTED - now, "these were promised; to break one, see docs/internals/contributing.md"


def test_the_released_header_still_describes_the_library():
    facts = set(of_c(ROOT / "libhorsemat/tests/release_1_0/horsemat.h"))
    functions = {
        fact.partition("(")[0].split()[-1] for fact in facts if fact.endswith(")") and " at " not in fact
    }
    assert facts <= LISTED and len(functions) > 70
    assert all(callable(getattr(_native._lib, name)) for name in functions)


def test_public_names_can_be_looked_into():
    assert all(inspect.getsource(getattr(hm, name)) for name in ("Material", "Report", "thumbnails"))
    assert typing.get_type_hints(hm.Report)["file_count"] is int


def test_stored_files_are_valid_and_saved_whole():
    assert hm.validate(STORED).errors == ()
    shutil.copytree(STORED, "copy")
    for path in Path("copy").glob("*.material.json"):
        hm.load(path).save(path)
        assert json.loads(path.read_bytes()) == json.loads((STORED / path.name).read_bytes())


def test_stored_materials_mean_what_they_did():
    library = hm.Library(STORED)
    every, child = library["EveryKey"], library["child"]
    written = json.loads(every.path.read_bytes())
    assert every.states == written["states"] and every.metadata == written["metadata"]
    albedo = every["albedo"]
    assert (albedo.uv_set, albedo.wrap, albedo.filter, albedo.anisotropy) == (
        1,
        ("mirror", "clamp"),
        "nearest",
        4,
    )
    assert child.states == {**written["states"], "render_queue": "overlay"}
    assert middle(child, view="roughness", hdr=True)[0] == pytest.approx(0.5 * (1 - 128 / 255), abs=0.002)
    assert middle(child, view="albedo", hdr=True)[:3] == pytest.approx([0.5, 0.25, 0], abs=0.002)
    assert middle(child, hdr=True)[3] == pytest.approx(0.75, abs=0.002)
    assert list(middle(library["Grey"], view="albedo")) == [128, 128, 128, 255]


def test_stored_shaders_draw_what_they_did():
    library, steps = hm.Library(STORED), (np.arange(8) + 0.5) / 8
    assert middle(library["surface"], view="emissive", hdr=True)[:3] == pytest.approx(
        [0.5, 0.25, 0.75], abs=0.002
    )
    expected = np.dstack([*np.meshgrid(steps, steps), np.full((8, 8), 0.5)])
    assert np.allclose(flat(library["raw"], size=8, hdr=True, time=0.5)[..., :3], expected, atol=0.002)
