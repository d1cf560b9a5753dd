"""Meshes and images that span many of the blocks in which they are read or baked."""

import tracemalloc

import numpy as np
import pytest

import horsemat as hm
from helpers import write
from horsemat._formats import bake, geometry
from horsemat._formats.mtl import text
from horsemat._formats.polygons import share_corners
from horsemat._formats.source_image import SourceImage
from horsemat._formats.value import Value
from horsemat._model.binding import Sampling
from horsemat._model.mesh import mesh_fields

SQUARE = "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nvt 0 1\nvt 1 0\nvn 0 0 1\n"


@pytest.fixture(params=[1, 40, 1 << 18])
def _any_block_size(request, monkeypatch):
    monkeypatch.setattr(text, "_BLOCK_SIZE", request.param)
    monkeypatch.setattr(geometry, "_BATCH_VERTICES", request.param)


def corners(path, name="positions"):
    fields = mesh_fields(hm.Mesh.load(path))
    return fields[name][fields["indices"]]


def traced_peak(work):
    tracemalloc.start()
    try:
        return work(), tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


@pytest.mark.usefixtures("_any_block_size")
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    "faces",
    [
        "f 1/1/1 2/2/1 3/1/1 4/2/1",
        "f 1 2/2 3//1\nf 1/1/1  3\t4/2 # a comment \\",
        "f -4/-2 -3/-1 -2\nv 9 9 9\nvt 9 9\nf -5 -3 -2/-2",
        "f 1 \\\n2/2 \\\n 3\nf 1 3\nf\nf +1/ 3// 4/2/1/7",
    ],
)
def test_every_spelling_of_a_square_gives_its_triangles(faces, line_end):
    path = write("a.obj", ("\ufeff" + SQUARE + faces).replace("\n", line_end).encode())
    assert corners(path)[:, :2].tolist() == [[0, 0], [1, 0], [1, 1], [0, 0], [1, 1], [0, 1]]
    assert corners(path, "uvs")[[1, 5]].tolist() == [[1, 1], [1, 1]]


@pytest.mark.usefixtures("_any_block_size")
@pytest.mark.parametrize(
    "line",
    [
        "f 1 2 5",
        "f 1 2 0",
        "f 1 2 -5",
        "f 1 2 3/3",
        "f 1 2 3-1",
        "f 1 2 -",
        "f 1 2 /1",
        "f 1 2 4294967297",
        "f 1 2 3.0",
        "v",
        "v ",
        "v 1 2",
        "v 1 2 1e30",
        "vn 1 0",
        "vt x",
    ],
)
def test_the_first_bad_line_is_reported(line):
    with pytest.raises(hm.InputError, match=r"a\.obj:10: .* malformed"):
        hm.Mesh.load(write("a.obj", f"{SQUARE}f 1 \\\n2 3\n{line}\nv 5 5 5\nv bad\n"))


@pytest.mark.usefixtures("_any_block_size")
def test_vertex_colours_and_decimal_commas_are_read():
    path = write("a.obj", "v 0 0 0 255 0 0\nv 0,5 0 0 0 255 0\nv 0 1 0 0 0 255 9\nf 1 2 3")
    assert corners(path)[1].tolist() == [0.5, 0, 0]
    assert np.allclose(corners(path, "colors")[:, :3], np.eye(3))


def test_corners_are_shared_when_their_indices_overflow_one_key():
    given = np.random.default_rng(0).choice(np.array([1, 2**30, 2**31 - 1], np.int32), (99, 3))
    distinct, indices = share_corners(given)
    assert np.array_equal(distinct, np.unique(given, axis=0)) and np.array_equal(distinct[indices], given)


def test_an_obj_file_takes_a_few_hundred_bytes_for_each_triangle(monkeypatch):
    monkeypatch.setattr(text, "_BLOCK_SIZE", 1 << 14)
    count = 30_000
    lines = [f"v {i // 2} {i % 2} 0\nvt {i} 0\nvn 0 0 1" for i in range(count + 2)]
    lines += ["f" + "".join(f" {j}/{j}/{j}" for j in range(i, i + 3)) for i in range(1, count + 1)]
    path = write("a.obj", "\n".join(lines))
    hm.Mesh.load(write("small.obj", SQUARE + "f 1 2 3"))  # for its imports
    assert traced_peak(lambda: hm.Mesh.load(path))[1] < 400 * count


def test_a_bake_holds_little_but_its_result_and_is_scaled_by_the_peak_of_all_bands(monkeypatch):
    monkeypatch.setattr(bake, "_BAND_TEXELS", 1 << 12)
    codes = np.random.default_rng(0).integers(0, 100, (512, 512, 3), np.uint8)
    codes[400, 7, 0] = 200
    texel = Value.texel(SourceImage("a.png", pixels=hm.Image(codes)), False, Sampling())[:3]
    channels = (texel * texel * 4).channels
    packed, peak = traced_peak(lambda: bake.bake(channels, False, "a", pytest.fail, np.inf))
    assert packed.factors == pytest.approx([4 * (200 / 255) ** 2, 1, 1])
    assert np.abs(packed.image.pixels() - 4 * (codes / 255) ** 2 / packed.factors * 255).max() < 0.501
    assert peak < 1.5 * codes.size
