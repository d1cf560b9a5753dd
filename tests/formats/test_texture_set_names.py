"""Which images go together, by their names alone."""

import time
from pathlib import Path

import pytest

from horsemat._formats.filenames import safe_filename
from horsemat._formats.texture_set.grouping import group_texture_sets


def grouped(names, patterns=None):
    """Each set's files, by their places among the names."""
    files = [Path(f"{name}.png") for name in names.split("|" if "|" in names else None)]
    sets = group_texture_sets(files, patterns or {})
    return {each.name: sorted(files.index(map_.path) for map_ in each.maps) for each in sets}


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        ("w_diffuse_01 w_diffuse_02 w_rough_01 w_rough_02", {"w_01": [0, 2], "w_02": [1, 3]}),
        ("w_diffuse1 w_diffuse2 w_normal01 w_normal02 w_ao", {"w_1": [0, 2, 4], "w_2": [1, 3, 4]}),
        ("w_diffuse_1 w_diffuse_2 w_normal_1", {"w_1": [0, 2], "w_2": [1]}),
        ("w_diffuse_1 w_rough_2", {"w": [0]}),
        ("w_col_15 w_col_16 w_nrm_15 w_nrm_16", {"w_15": [0, 2], "w_16": [1, 3]}),
        ("w_col_001 w_col_002 w_nrm_001", {"w_001": [0, 2], "w_002": [1]}),
        ("w_col w_nrm w_col_2 w_nrm_2", {"w": [0, 1], "w_2": [2, 3]}),
        ("w_col_1 w_col_2 w_gloss_2 w_rough", {"w_1": [0, 3], "w_2": [1, 2]}),
        ("w_nrm_1 w_ao_1 w_nrm_2 w_ao_2", {"w_1": [0, 1], "w_2": [2, 3]}),
        ("T_w_BC_01 T_w_N_01 T_w_BC_02 T_w_N_02", {"T_w_01": [0, 1], "T_w_02": [2, 3]}),
        ("w_col_a w_nrm_a w_col_b w_nrm_b", {"w_a": [0, 1], "w_b": [2, 3]}),
        ("w_01_col w_02_col w_nrm_01 w_nrm_02", {"w_01": [0, 2], "w_02": [1, 3]}),
        ("w_col_p2 w_nrm_p2 w_col_p3 w_nrm_p3", {"w_p2": [0, 1], "w_p3": [2, 3]}),
        ("w_basecolor w_normal1", {"w": [0, 1]}),
        ("B_COL_VAR1_3K B_COL_VAR2_3K B_NRM16_3K", {"B_VAR1": [0, 2], "B_VAR2": [1, 2]}),
    ],
)
def test_numbered_sets(names, expected):
    assert grouped(names) == expected


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        ("brick brick_normal", {"brick": [0, 1]}),
        ("brick brick_n brick_s", {"brick": [0, 1, 2]}),
        ("brick brick_spec", {"brick": [0, 1]}),
        ("brick_2k brick_nor_gl_2k", {"brick": [0, 1]}),
        ("rusty_metal rusty_metal_normal", {"rusty_metal": [0, 1]}),
        ("tile_a tile_b tile_a_normal tile_b_normal", {"tile_a": [0, 2], "tile_b": [1, 3]}),
        ("w_01 w_02 w_normal_01 w_normal_02", {"w_01": [0, 2], "w_02": [1, 3]}),
        ("brick brick_color brick_normal", {"brick": [1, 2]}),
        ("Rock01 Rock01_1K-JPG_NormalGL Rock01_1K-JPG_Roughness", {"Rock01": [1, 2]}),
        ("oak_raw oak_raw_normal", {"oak_raw": [0, 1]}),
        ("oak_ACEScg oak_normal_raw", {"oak": [0, 1]}),
        ("brick brick_b", {}),
        ("brick", {}),
    ],
)
def test_a_colour_map_with_no_suffix(names, expected):
    assert grouped(names) == expected


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        ("w_red_color w_blue_color w_normal w_rough", {"w_red": [0, 2, 3], "w_blue": [1, 2, 3]}),
        ("w_color_red w_color_blue w_normal", {"w_red": [0, 2], "w_blue": [1, 2]}),
        ("w_red_color w_red_gloss w_blue_color w_rough w_nrm", {"w_red": [0, 1, 4], "w_blue": [2, 3, 4]}),
        ("w_color w_color_red w_normal w_color_preview", {"w": [0, 2], "w_red": [1, 2]}),
        ("w_color.1001 w_color.1002 w_rough", {"w.1001": [0, 2], "w.1002": [1, 2]}),
        ("w_color w_normal w_02_color w_03_color", {"w": [0, 1], "w_02": [2], "w_03": [3]}),
        ("w_normal w_floor_color", {"w": [0], "w_floor": [1]}),
        ("w_nrm w_ao w_x_col w_x_nrm w_y_col w_y_nrm", {"w": [0, 1], "w_x": [2, 3], "w_y": [4, 5]}),
        ("metal_plate_color rough_plate_color", {"metal_plate": [0], "rough_plate": [1]}),
        ("r_col r_nrm r_ao r_metal_col r_metal_rough", {"r": [0, 1, 2], "r_metal": [3, 4]}),
        ("color_rusty_metal normal_rusty_metal", {"rusty_metal": [0, 1]}),
        ("M_COL_3K_METALNESS M_NRM_3K_METALNESS M_METALNESS_3K_METALNESS", {"M_METALNESS": [0, 1, 2]}),
        ("w_color_map w_normal_map", {"w_map": [0, 1]}),
        ("tile_e tile_x_color tile_y_color", {"tile_x": [1], "tile_y": [2]}),
        ("tile_a tile_b tile_c tile_d tile_e", {}),
    ],
)
def test_maps_are_shared_only_where_the_names_say_so(names, expected):
    assert grouped(names) == expected


@pytest.mark.parametrize(
    "space",
    [
        "Utility - sRGB - Texture",
        "ACES - ACEScg",
        "Utility - Linear - sRGB",
        "scene-linear Rec.709-sRGB",
        "Linear Rec.709 (sRGB)",
        "srgb_tx",
        "lin_rec709",
        "Display P3",
        "Adobe RGB (1998)",
        "ACES2065-1",
        "Gamma 2.2",
    ],
)
def test_colour_space_words_are_no_part_of_a_name(space):
    names = f"w_BaseColor_{space}|w_Normal_Utility - Raw|w_Roughness_Non-Color|w_Height_4k_raw"
    assert grouped(names) == {"w": [0, 1, 2, 3]}


def test_three_letter_roles():
    expected = {"alb": "albedo", "nml": "normal", "rgh": "roughness", "met": "metallic", "hgt": "height"}
    expected |= {"opc": "opacity", "ems": "emissive", "gls": "gloss", "spc": "specular", "occ": "ao"}
    (found,) = group_texture_sets([Path(f"w_{word}.png") for word in expected], {})
    assert {each.word: each.role for each in found.maps} == expected
    assert grouped("where_we_met") == {}


def test_a_pattern_takes_numbers_and_colour_spaces():
    names = "h_farbe_1_sRGB h_farbe_2_sRGB h_normal_2"
    assert grouped(names, {"*_farbe": "albedo"}) == {"h_1": [0], "h_2": [1, 2]}


def test_names_in_any_script():
    assert grouped("ไม้_color ไม่_color ไม้_rough") == {"ไม้": [0, 2], "ไม่": [1]}
    assert grouped("木纹BaseColor 木纹normal 🧱_color 🌲_color") == {"木纹": [0, 1], "🧱": [2], "🌲": [3]}
    assert [safe_filename(name) for name in ("पत्थर", "ไม้", "ไม้:a", "\u0301a")] == ["पत्थर", "ไม้", "ไม้_a", "a"]


def test_thousands_of_files_are_grouped_quickly():
    files = [Path(f"w_{n}x_{role}_2k.png") for n in range(1500) for role in ("diff", "rough")]
    start = time.process_time()
    assert len(group_texture_sets([*files, Path("w_normal.png")], {})) == 1500
    assert time.process_time() - start < 3
