"""Text and zip names that are not UTF-8."""

import io
import json
import struct
import zipfile
import zlib

import pytest

import horsemat as hm
from helpers import cli, codes, imported, stored, texel, write

TRIANGLE = b"v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n"


def library(name, encoding):
    write(f"in/{name}.png", texel(200, 40, 40))
    return write("in/a.mtl", f"# x\nnewmtl {name}\nmap_Kd {name}.png\n".encode(encoding))


@pytest.mark.parametrize(
    ("name", "encoding"),
    [("Grün", "cp1252"), ("Дерево", "cp1251"), ("木纹", "gbk"), ("表", "cp932"), ("é", "utf-16")],
)
def test_an_mtl_file_needs_its_encoding(name, encoding):
    library(name, encoding)
    for report in hm.convert("in", "out"), hm.validate("in"):
        (error,) = report.errors
        assert error.code == "invalid-encoding" and "--encoding" in error.hint
    material, _ = imported("in", encoding=encoding)
    assert material.name == name and stored(material["albedo"]) == [200, 40, 40]


def test_every_function_and_command_takes_it():
    library("Grün", "cp1252")
    write("in/m.obj", b"mtllib a.mtl\nusemtl Gr\xfcn\n" + TRIANGLE)
    given = {"encoding": "cp1252"}
    assert hm.load("in", **given).name == "Grün" and list(hm.Library("in", **given)) == ["a/Grün"]
    assert len(hm.Scene.load("in/m.obj", **given)) == 1 and hm.Mesh.load("in/m.obj")
    assert hm.validate("in", **given).ok and hm.diff("in", "in", fast=True, **given).unchanged == 1
    assert hm.thumbnails("in", "thumbs", size=16, model=True, **given).ok
    assert hm.gallery("in", "site", size=16, **given).ok
    assert "Grün" in cli("list", "in", "--encoding", "cp1252").stdout
    for wrong in "klingon", "hex", 5:
        with pytest.raises(hm.UsageError, match="not a text encoding"):
            hm.load("in", encoding=wrong)


def test_another_encoding_converts_again():
    write("in/a.mtl", "newmtl Дуб\nKd 1 0 0".encode("cp1251"))
    hm.convert("in", "out", encoding="cp1252")
    hm.convert("in", "out", encoding="cp1251", prune=True)
    assert list(hm.Library("out")) == ["a/Дуб"]


def test_the_maps_of_an_unread_file_make_no_set():
    write("in/w_diffuse.png", texel(200, 40, 40))
    write("in/a.mtl", b"newmtl Gr\xfcn\nmap_Kd w_diffuse.png")
    assert not hm.convert("in", "out").materials


def test_a_stray_byte_where_nothing_is_read_does_no_harm():
    write("in/t.png", texel(200, 40, 40))
    write("in/a.mtl", b"# \xa9 me\nnewmtl m\nKd 1 1 1 # gr\xfcn\nmap_Kd t.png # gr\xfcn\n")
    write("in/a.obj", b"# \xa9 me\nmtllib a.mtl\ng W\xfcrfel\nusemtl m\n" + TRIANGLE)
    assert len(hm.Scene.load("in/a.obj")) == 1 and hm.validate("in/a.obj").ok


def test_a_declared_encoding_wins():
    write("in/a.mtl", "newmtl Grün".encode("utf-8-sig"))
    write(
        "in/b.gltf",
        json.dumps({"asset": {"version": "2.0"}, "materials": [{"name": "é"}]}).replace("\\u00e9", "é"),
    )
    write("in/ü.png", texel(200, 40, 40))
    text = """<?xml version="1.0" encoding="ISO-8859-1"?><materialx version="1.38">
        <image name="i" type="color3"><input name="file" type="filename" value="ü.png"/></image>
        <standard_surface name="s" type="surfaceshader"><input name="base_color" type="color3" nodename="i"/>
        </standard_surface></materialx>"""
    write("in/c.mtlx", text.encode("latin-1"))
    assert not hm.convert("in", "out", encoding="cp1251").errors and not hm.validate("in").errors
    assert list(hm.Library("out")) == ["a/Grün", "b/é", "c/s"]


def test_gltf_is_always_utf_8():
    write("in/a.gltf", b'{"asset": {"version": "2.0"},\n"materials": [{"name": "Gr\xfcn"}]}')
    (error,) = hm.convert("in", "out", encoding="cp1252").errors
    assert (error.code, error.line, error.hint) == ("invalid-encoding", 2, "save it as UTF-8")


def unflagged_zip(name, encoding, *, with_unicode_path=False):
    """zipfile flags every name that is not ASCII, so the name is put in afterwards."""
    raw, data = name.encode(encoding), io.BytesIO()
    member = zipfile.ZipInfo("~" * len(raw))
    if with_unicode_path:  # APPNOTE.TXT 4.6.9
        field = struct.pack("<BI", 1, zlib.crc32(raw)) + name.encode()
        member.extra = struct.pack("<HH", 0x7075, len(field)) + field
    with zipfile.ZipFile(data, "w") as packed:
        packed.writestr(member, write("t.png", texel(200, 40, 40)).read_bytes())
        packed.writestr("L^^^^me.txt", "")
    return write(
        "a.zip", data.getvalue().replace(b"~" * len(raw), raw).replace(b"L^^^^me", b"L\x82\x82\x82\x82me")
    )


@pytest.mark.parametrize(("encoding", "declared"), [("utf-8", False), ("gbk", True)])
def test_zip_names_without_the_flag(encoding, declared):
    assert hm.load(unflagged_zip("木纹_color.png", encoding, with_unicode_path=declared)).name == "木纹"


def test_zip_names_in_another_encoding():
    path = unflagged_zip("木纹_color.png", "gbk")
    report = hm.convert(path, "out")
    assert codes(report) == ["invalid-encoding"] and "--encoding" in report.errors[0].hint
    assert hm.load(path, encoding="gbk").name == "木纹"


@pytest.mark.parametrize("stray", ["\x1b[32m", "\u200b", "\xef\xbb\xbf"])
def test_a_stray_character_before_newmtl_merges_no_materials(stray):
    write("in/a.mtl", f"newmtl a\nKd 1 0 0\n{stray}newmtl b\nKd 0 0 1")
    assert [(each.code, each.line) for each in hm.convert("in", "out").errors] == [("invalid-source", 3)]
