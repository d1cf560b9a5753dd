"""Libraries, and loading one material."""

from pathlib import Path

import pytest

import horsemat as hm
from helpers import document, pixels, write


def test_a_library_finds_materials_by_key_and_by_unique_name():
    write("lib/metals/gold.material.json", {"shader": "PBR", "name": "Gold"})
    write("lib/wood.Material.JSON", {"shader": "PBR", "name": "Twin"})
    write("lib/bois é.material.json", {"shader": "PBR", "name": "Twin"})
    write("lib/broken.material.json", "{")
    write("lib/.git/hidden.material.json", "{")
    Path("lib/metals/loop").symlink_to("..")
    library = hm.Library("lib")
    assert list(library) == ["bois é", "broken", "metals/gold", "wood"]
    assert library["Gold"] is library["metals/gold"]
    assert "broken" in library and "Twin" not in library and library.get("tin") is None
    assert [found.code for found in library.report.diagnostics] == ["invalid-json", "duplicate-name"]
    with pytest.raises(hm.InputError, match="invalid-json"):
        library["broken"]
    with pytest.raises(KeyError, match='did you mean "metals/gold"'):
        library["metal/gold"]


def test_links_that_multiply_are_refused():
    write("d24/m.material.json", document())
    for level in range(24):
        Path(f"d{level}").mkdir()
        for name in "ab":
            Path(f"d{level}/{name}").symlink_to(f"../d{level + 1}")
    assert {found.code for found in hm.validate("d0", fast=True, allow=".").diagnostics} == {"limit-exceeded"}


def test_load_points_to_library_for_a_folder():
    with pytest.raises(hm.Error, match=r"hm\.Library"):
        hm.load(".")


@pytest.mark.parametrize("source", ["absent", ".", "notes.txt"])
def test_a_source_without_materials_never_passes(source):
    write("notes.txt", "")
    assert not hm.validate(source).ok
    with pytest.raises(hm.InputError):
        hm.Library(source)


def test_the_presets_are_sound_distinct_and_fresh_each_time():
    assert hm.validate(hm.presets).diagnostics == ()
    assert len({pixels(material).tobytes() for material in hm.presets.values()}) == len(hm.presets) >= 24
    hm.presets["gold"]["metallic"] = 0
    assert hm.presets["gold"]["metallic"] == 1
