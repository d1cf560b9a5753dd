"""Paths that do not name their file as they stand."""

from pathlib import Path

import pytest

import horsemat as hm
from helpers import codes, imported, stored, texel, write

RED, BLUE = texel(200, 40, 40), texel(40, 40, 200)


@pytest.mark.parametrize(
    ("written", "right", "decoy"),
    [
        (r"C:\\Users\\me\\pack\\texture\\a.png", "texture/a.png", "a.png"),
        ("/home/me/pack/Maps/Oak/a.png", "maps/oak/a.png", "maps/pine/a.png"),
        (r"\\server\art\oak\a.png", "obj/oak/a.png", "obj/a.png"),
        ("D:/art/oak/a.png", "obj/files/oak/a.png", "other/oak/a.png"),
        ("D:/art/oak/a.png", "obj/a.png", "oak/a.png"),
    ],
)
def test_an_artists_path_is_found_by_its_tail(written, right, decoy):
    write(f"in/{right}", RED)
    write(f"in/{decoy}", BLUE)
    write("in/obj/a.mtl", f"newmtl m\nmap_Kd {written}")
    material, report = imported("in")
    assert stored(material["albedo"]) == [200, 40, 40] and "path-guessed" in codes(report)


def test_a_tail_inside_wins_over_the_path_outside():
    write("in/oak/a.png", RED)
    write("in/a.mtl", f"newmtl m\nmap_Kd {write('work/oak/a.png', BLUE).absolute()}")
    assert stored(imported("in")[0]["albedo"]) == [200, 40, 40]


def test_a_tail_outside_is_not_read():
    write("oak/a.png", RED)
    write("in/a.mtl", "newmtl m\nmap_Kd C:/oak/a.png")
    assert [each.code for each in hm.convert("in", "out").errors] == ["outside-sources"]


@pytest.mark.parametrize("source", ["proj/chair/a.mtl", "proj/chair/../models/a.mtl", "proj/chair/.."])
def test_a_step_up_from_a_link_goes_where_the_system_goes(source):
    write("store/models/a.mtl", "newmtl m\nmap_Kd ../textures/a.png")
    write("store/textures/a.png", RED)
    write("proj/textures/a.png", BLUE)
    Path("proj/chair").symlink_to("../store/models")
    assert stored(imported(source)[0]["albedo"]) == [200, 40, 40]


@pytest.mark.parametrize("line", ["mtllib untitled.mtl", ""])
def test_an_mtl_file_renamed_with_its_obj_file(line):
    model = write("in/chair.obj", f"{line}\nusemtl m\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3")
    write("in/chair.mtl", "newmtl m\nKd 1 0 0")
    for report in imported(model)[1], hm.validate(model), hm.thumbnails(model, "thumbs", size=16, model=True):
        assert report.ok and "path-guessed" in codes(report)


def test_the_library_that_is_named_wins_once_it_is_there():
    model = write("in/chair.obj", "mtllib untitled.mtl")
    write("in/chair.mtl", "newmtl m\nKd 1 0 0")
    hm.convert(model, "out")
    write("in/untitled.mtl", "newmtl m\nKd 0 0 1")
    assert list(imported(model)[0]["albedo"])[:3] == [0, 0, 1]
