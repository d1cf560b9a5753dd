"""A library's table, its searches, and `horsemat list`."""

import csv
import io
import json
import time
from pathlib import Path

import numpy as np
import PIL.Image
import pytest

import horsemat as hm
from helpers import archive, cli, document, gltf, mottled, texel, to_linear, without_gl, write
from horsemat._sources.catalogue import image_summary
from horsemat._sources.catalogue.likeness import group_near


def rows_of(source):
    library = source if isinstance(source, hm.Library) else hm.Library(source)
    return {row["key"]: row for row in library.table()}


def clouds(seed, side=256, cells=12):
    """A texture whose mean is the same for every seed."""
    coarse = np.random.default_rng(seed).normal(size=(cells, cells)).astype(np.float32)
    smooth = np.asarray(PIL.Image.fromarray(coarse).resize((side, side), PIL.Image.BICUBIC))
    smooth = (smooth - smooth.mean()) / smooth.std()
    return np.rint(smooth[..., None] * 15 + (150, 110, 80)).astype(np.uint8)


def save_colors(**colors):
    for name, albedo in colors.items():
        hm.Material(albedo=albedo).save(f"in/{name}.material.json")


@pytest.mark.parametrize("side", [4, 300])
def test_a_mean_is_in_linear_light_after_channel_invert_and_factor(side):
    pixels = np.full((side, side, 3), (0, 51, 255), np.uint8)
    pixels[::2, :, 0] = 255
    write("in/t.png", pixels)
    roughness = {"type": "texture", "value": "t.png", "channel": "g", "invert": True, "factor": 0.5}
    material = document(albedo="t.png", roughness=roughness, metallic=1) | {"metadata": {"tags": ["a", "b"]}}
    write("in/m.material.json", material)
    row = rows_of("in")["m"]
    assert [row[f"albedo_{c}"] for c in "rgba"] == pytest.approx([0.5, float(to_linear(0.2)), 1, 1], abs=1e-4)
    assert (row["roughness"], row["metallic"], row["ior"]) == pytest.approx((0.4, 1, 1.5), abs=1e-4)
    assert (row["mean_color"], row["tags"], row["source"]) == ("#bc33ff", "a, b", "m.material.json")
    assert (row["maps"], row["map_sizes"]) == ("albedo, roughness", f"{side}x{side}, {side}x{side}")
    assert row["memory_bytes"] == side * side * 4 * 4 // 3


def test_a_mixed_folder_gives_flat_rows_with_the_same_columns(monkeypatch):
    gltf({"name": "seat", "extras": {"tags": "soft, red"}})
    write("in/old.mtl", "newmtl brass\nKd 1 0 0\nNs 10")
    write("in/rock_color.png", mottled(150, 100, 50))
    archive({"oak_color.png": Path("in/rock_color.png").read_bytes()}).rename("in/pack.zip")
    write("in/s.matershader", "Properties { key (Float) = 2 } Surface { surface.roughness = key; }")
    write("in/own.material.json", {"shader": "s.matershader"})
    write("in/typo.material.json", document(roughnes=1))
    write("in/cut.png", Path("in/rock_color.png").read_bytes()[:60])
    write("in/cut.material.json", document(albedo="cut.png", metallic=1))
    library, here = hm.Library("in"), str(Path.cwd())
    monkeypatch.chdir("/")
    rows = rows_of(library)
    assert list(rows) == list(library) and len({tuple(row) for row in rows.values()}) == 1
    assert {type(cell) for row in rows.values() for cell in row.values()} <= {str, int, float, type(None)}
    assert (rows["a/seat"]["source"], rows["a/seat"]["tags"]) == ("a.gltf", "soft, red")
    assert rows["own"]["parameters.key"] == 2 and rows["own"]["roughness"] is None
    assert rows["typo"]["error"].startswith("unknown-parameter") and rows["cut"]["error"]
    assert library.duplicates() == [["pack/oak", "rock"]] and here not in json.dumps(rows)
    with pytest.raises(hm.InputError, match="has errors"):
        library.find(like="typo")


def test_edits_count_and_an_image_is_decoded_once(monkeypatch):
    write("in/t.png", texel(51))
    for name in "ab":
        write(f"in/{name}.material.json", document(roughness="t.png", metallic="t.png"))
    time.sleep(0.05 if Path("in/t.png").stat().st_ctime_ns % 10**9 else 2.1)  # a fresh file is not cached
    opened, open_layer = [], image_summary.open_layer
    monkeypatch.setattr(image_summary, "open_layer", lambda it: opened.append(it) or open_layer(it))
    library = hm.Library("in")
    assert library.find("t.png") == ["a", "b"] and not opened
    assert library.duplicates() == [["a", "b"]]
    library["a"]["roughness"] = 0.9
    library["a"].metadata["tags"] = ["Béton"]
    assert rows_of(library)["a"]["roughness"] == 0.9 and len(opened) == 1
    assert library.find("BETON pbr") == ["a"] and library.duplicates() == []
    write("in/t.png", texel(102))
    assert rows_of(library)["b"]["roughness"] == pytest.approx(0.4)


def test_colours_are_ranked_by_cielab_distance():
    save_colors(black="#000000", grey=(0.18, 0.18, 0.18), red="#ff0000", white="#ffffff")
    assert hm.Library("in").find(color="#e01010", limit=1) == ["red"]
    rows = json.loads(cli("list", "in", "--color", "black", "--format", "json").stdout)["materials"]
    # sRGB's red is (53.24, 80.09, 67.20).
    expected = {"black": 0, "grey": 116 * 0.18 ** (1 / 3) - 16, "white": 100, "red": 117.32}
    assert [row["key"] for row in rows] == list(expected)
    assert [row["distance"] for row in rows] == pytest.approx(list(expected.values()), abs=0.05)


@pytest.mark.parametrize("cells", [12, 256])
def test_a_resized_or_recompressed_copy_is_a_duplicate_and_another_texture_is_not(cells):
    original = PIL.Image.fromarray(clouds(0, cells=cells))
    write("in/other_color.png", clouds(1, cells=cells))
    original.save("in/first_color.png")
    original.resize((100, 100), PIL.Image.LANCZOS).save("in/small_color.png")
    original.save("in/lossy_color.jpg", quality=60)
    save_colors(flat=tuple(to_linear(np.asarray(original) / 255).mean(axis=(0, 1))))
    library = hm.Library("in")
    assert library.duplicates() == [["first", "lossy", "small"]]
    assert set(library.find(like="first", limit=2)) == {"lossy", "small"}
    assert library.find(like=hm.Material(albedo=clouds(1, cells=cells)))[0] == "other"


def test_any_parameter_or_the_shader_tells_materials_apart():
    changes = [{}, {"roughness": 0.7}, {"metallic": 1}, {"transmission": 1}, {"emissive": (1, 0, 0)}]
    for number, change in enumerate([*changes, {"ior": 1.5}]):
        hm.Material(**change).save(f"in/{number}.material.json")
    hm.Material("Unlit", albedo=(0.8, 0.8, 0.8)).save("in/unlit.material.json")
    assert hm.Library("in").duplicates() == [["0", "5"]]


def test_groups_do_not_chain_along_a_ramp():
    ramp = np.arange(1000.0)[:, None] * 2
    assert group_near(ramp, 3) == [[index, index + 1] for index in range(0, 1000, 2)]


@pytest.mark.parametrize(
    "wrong", [{"text": 1}, {"color": "red"}, {"color": (np.nan, 0, 0)}, {"limit": 0}, {"like": "tin"}]
)
def test_a_wrong_search_is_a_clear_error(wrong):
    save_colors(a="#000000")
    with pytest.raises(hm.Error):
        hm.Library("in").find(**wrong)


def test_csv_cells_stay_text_with_no_device():
    names = ["=1+1", "+a", "-a", "@a", " =a", "café", 'a,"b"']
    for number, name in enumerate(names):
        write(f"in/{number}.material.json", document() | {"name": name})
    text = cli("list", "in", "--format", "csv", **without_gl()).stdout
    assert text.startswith("\ufeff")
    rows = list(csv.DictReader(io.StringIO(text[1:])))
    assert [row["name"] for row in rows] == [*(f"'{each}" for each in names[:5]), *names[5:]]
    assert rows[0]["roughness"] == "0.5"


def test_list_reads_only_its_source_and_goes_on_past_errors():
    save_colors(a="#102030", b="#102031")
    write("private/t.png", texel(9)), write("in/c.material.json", document(albedo="../private/t.png"))
    result = cli("list", "in")
    assert result.returncode == 1 and "#102030" in result.stdout and '--allow "private"' in result.stderr
    assert cli("list", "in", "--allow", "private").returncode == 0
    rows = json.loads(cli("list", "in", "--duplicates", "--format", "json").stdout)["materials"]
    assert [(row["group"], row["key"]) for row in rows] == [(1, "a"), (1, "b")]
    assert "1 of 3 materials" in cli("list", "in", "--like", "in/b.material.json", "--limit", 1).stdout
    assert cli("list", "in", "--like", "tin").returncode == 2
