"""Zip files, which are read as the folders that they unpack to."""

import struct
import tempfile

import numpy as np
import pytest

import horsemat as hm
from helpers import archive, codes, flat, imported, write

pytestmark = pytest.mark.usefixtures("wood")


def test_a_download_is_read_as_its_folder_is(wood):
    names = ("Wood01_1K-PNG_Color.png", "Wood01.png", "__MACOSX/._x_Color.png", "../evil_Color.png")
    path = archive({**dict.fromkeys(names, wood.read_bytes()), "Wood01_1K-PNG.mtlx": "<materialx/>"})
    material, report = imported(path)
    assert (
        material["albedo"].source.read_bytes() == wood.read_bytes()
        and codes(report).count("unused-file") == 3
    )
    assert "Wood01_1K-PNG.zip/Wood01.png" in [each.file for each in report.diagnostics]
    assert np.array_equal(flat(hm.load(path)), flat(material))


def test_an_archive_sees_no_file_outside_itself(wood):
    assert codes(hm.convert(archive({"a.mtl": f"newmtl m\nmap_Kd {wood.absolute()}"}), "out")) == [
        "missing-texture"
    ]


def test_an_archive_that_claims_too_much_is_refused_unpacked():
    data = bytearray(archive({"a.png": b""}).read_bytes())
    struct.pack_into("<I", data, data.index(b"PK\1\2") + 24, 3 << 30)
    assert codes(hm.convert(write("a.zip", bytes(data)), "out")) == ["limit-exceeded"]


def test_an_archive_of_very_deep_folders_is_refused_and_leaves_nothing_behind(tmp_path, monkeypatch):
    scratch = tmp_path / "scratch"
    scratch.mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))
    source = archive({"a/" * depth + "x_color.png": b"" for depth in (600, 1200)})
    assert codes(hm.validate(source, fast=True)) == ["limit-exceeded"]
    assert list(scratch.iterdir()) == []
