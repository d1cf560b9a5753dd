"""What Jupyter shows, and the editor as its widgets drive it."""

import json
import sys
import threading
from pathlib import Path

import numpy as np
import pytest

import horsemat as hm
from helpers import HOSTILE, ROOT, document, not_on_windows, run, texel, to_linear, until, write
from horsemat._base import progress as _progress
from horsemat._model.image import decode_image
from horsemat._ui.notebook import editor as editor_module

FLAT = {"size": 16, "shape": "plane", "tone_map": "none"}


def tile_colors(image, columns, rows):
    """The pixel in the middle of each tile of 64, inside a margin of 11."""
    grid = np.asarray(image)
    pitch = (image.height - 22) // rows
    assert image.width == 64 * columns + 22
    return [[grid[43 + pitch * y, 43 + 64 * x].tolist() for x in range(columns)] for y in range(rows)]


def test_a_sweep_runs_across_and_then_down():
    swept = hm.sweep(
        hm.Material(), roughness=np.array([0, 0.2, 1]), metallic=[0, 1], view="roughness", size=64
    )
    assert tile_colors(swept, 3, 2) == [[[0] * 3, [51] * 3, [255] * 3]] * 2


def test_compare_and_channels():
    red, blue = (hm.Material(albedo=each) for each in ("#ff0000", "#0000ff"))
    assert tile_colors(hm.compare(red, [blue, red], view="albedo", size=64), 3, 1) == [
        [[255, 0, 0], [0, 0, 255], [255, 0, 0]]
    ]
    assert tile_colors(hm.channels(red, size=64), 6, 2)[0][1] == [255, 0, 0]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({}, "one or two"),
        ({"roughnes": [0]}, "roughness"),
        ({"roughness": 1}, "a list"),
        ({"ao": []}, "not 0"),
    ],
)
def test_a_wrong_sweep_is_explained(arguments, words):
    with pytest.raises(hm.Error, match=words):
        hm.sweep(hm.Material(), **arguments)


def test_a_large_library_is_paged():
    for index in range(38):
        write(f"in/m{index:02}.material.json", document("Unlit") if index != 37 else "{")
    library = hm.Library("in")
    first, last = library._repr_html_(), library.page(2)._repr_html_()
    assert (first.count("<img"), last.count("<img")) == (36, 1) and "m37" in last and "has errors" in last
    with pytest.raises(hm.UsageError, match="1 to 2"):
        library.page(3)


def test_a_shader_shows_its_properties():
    assert all(words in hm.Shader("PBR")._repr_html_() for words in ("clearcoat_roughness", "0 to 1"))


def test_the_progress_bar_comes_late_and_goes(monkeypatch):
    import IPython.display

    shown, clock = [], iter([0, 0.1, 1, 2])
    handle = type(
        "Handle", (), {"update": lambda _self, data, **_: shown.append(data["text/html"]) or handle}
    )()
    monkeypatch.setattr(IPython.display, "display", handle.update)
    monkeypatch.setattr(_progress, "time", type("Time", (), {"monotonic": clock.__next__}))
    bar = _progress._NotebookBar("Rendering")
    for done in (1, 4, 10):
        bar(done, 10)
    assert "4 of 10, 4.0/s, 2 s left" in shown[0] and shown[1:] == [""]
    assert _progress.progress_or_notebook_bar(None, "") is None


@pytest.fixture
def edit():
    made = []
    yield lambda material, **options: made.append(hm.edit(material, **FLAT | options)) or made[-1]
    for each in made:
        each.close()


def control(editor, name, part=0):
    return editor._form._rows[name]._control.parts[part]


def preview(editor):
    return np.asarray(decode_image(editor._preview.png))[8, 8, :3].tolist()


def test_a_drag_is_one_step_and_only_its_end_need_be_drawn(edit, monkeypatch):
    editor = edit(hm.Material(roughness=0.2), view="roughness")
    drawn, dragged = [], threading.Event()

    def slow_render(*arguments, **options):
        drawn.append(dragged.wait(60))
        return hm.render(*arguments, **options)

    monkeypatch.setattr(editor_module, "render", slow_render)
    for value in np.linspace(0.3, 1, 50):
        control(editor, "roughness").value = value
    dragged.set()
    until(lambda: preview(editor) == [255] * 3)
    assert len(drawn) <= 2
    editor._session.history.end_gesture()
    control(editor, "roughness").value = 0.6
    seen = []
    for action in (editor.undo, editor.undo, editor.undo, editor.redo):
        action()
        seen.append((editor.material["roughness"], control(editor, "roughness").value))
    assert seen == [(1, 1), (0.2, 0.2), (0.2, 0.2), (1, 1)]


def test_a_sliders_rounding_in_the_browser_is_no_edit(edit):
    editor = edit(hm.Material(roughness=0.12345))
    control(editor, "roughness").value = 0.123
    assert editor.material["roughness"] == 0.12345 and editor._undo.disabled


def test_a_change_decodes_no_texture_again(edit):
    editor = edit(hm.presets["brick"], shape="sphere")
    control(editor, "metallic").value = 0.7
    assert hm.render(editor.material, **editor._view.options()).stats.textures_loaded == 0


def test_saving_keeps_the_parent_the_metadata_and_the_order(edit):
    write("grain.png", texel(200))
    write("base.material.json", document(roughness="grain.png", metallic=1))
    given = {
        "metadata": {"by": "é"},
        "parameters": document(ao=1, metallic=0.5)["parameters"],
        "parent": "base.material.json",
    }
    editor = edit(write("child.material.json", given))
    control(editor, "roughness").value = 0.5
    control(editor, "albedo").value = "#804000"
    editor._form._rows["metallic"]._reset.click()
    editor._form._keywords["CLASSIC_BRDF"].parts[0].value = True
    editor._form._states["cull_mode"].parts[0].value = "none"
    assert control(editor, "metallic").value == 1 and list(editor._form._keywords) == ["CLASSIC_BRDF"]
    editor.save()
    saved = json.loads(Path("child.material.json").read_bytes())
    assert list(saved) == [*given, "keywords", "states"] and list(saved["parameters"]) == [
        "ao",
        "roughness",
        "albedo",
    ]
    assert (saved["metadata"], saved["parent"]) == (given["metadata"], given["parent"])
    assert saved["parameters"]["roughness"] == {"type": "texture", "value": "grain.png", "factor": 0.5}
    assert np.allclose(saved["parameters"]["albedo"]["value"], to_linear([128 / 255, 64 / 255, 0]), atol=1e-5)
    with pytest.raises(hm.InputError, match="another name"):
        editor.save("base.material.json")


def test_an_instance_does_not_replace_its_originals_file(edit):
    editor = edit(hm.load(write("m.material.json", document(roughness=0.3))).instance(roughness=0.9))
    with pytest.raises(hm.InputError, match="another name"):
        editor.save()
    assert editor._state.value == "Not saved"


def test_changes_from_elsewhere_are_not_lost(edit):
    material = hm.load(write("m.material.json", document()))
    write("m.material.json", document(ao=0.25))
    earlier, editor = edit(material), edit(material)
    until(lambda: control(editor, "ao").value == control(earlier, "ao").value == 0.25)
    material["roughness"] = 0.75
    control(editor, "metallic").value = 1
    editor.save("n.material.json")
    write("m.material.json", document())
    assert not editor._session.sync_from_file()
    assert [hm.load("n.material.json")[name] for name in ("ao", "roughness", "metallic")] == [0.25, 0.75, 1]


def test_a_preset_is_saved_in_the_working_folder(edit):
    edit(hm.presets["gold"]).save()
    assert hm.load("gold.material.json")["metallic"] == 1


def test_edits_on_disk_show_and_lose_nothing(edit):
    write("t.png", texel(255, 0, 0))
    editor = edit(write("m.material.json", document("Unlit", albedo="t.png")))
    write("t.png", texel(0, 255, 0))
    until(lambda: preview(editor) == [0, 255, 0])
    control(editor, "albedo").value = "#000000"
    write("m.material.json", "{")
    until(lambda: "invalid-json" in editor._status.value)
    write("m.material.json", document("Unlit"))
    until(lambda: preview(editor) == [255] * 3 and not editor._status.value)
    editor.undo()
    until(lambda: preview(editor) == [0] * 3)
    editor.material["albedo"] = "#0000ff"
    until(lambda: preview(editor) == [0, 0, 255] and control(editor, "albedo").value == "#0000ff")


def test_a_custom_shader_gets_a_control_for_every_type(edit):
    properties = """n (Int) = 2  on (Bool) = false  v (Vector2) = (1, 2)  m (Matrix)  [HDR] glow (Color) = (4, 2, 0)
        picture (Texture2D)"""
    code = "Keywords { LOUD } Surface { surface.albedo = vec3(n); }"
    editor = edit(hm.Material(write("s.matershader", f"Properties {{ {properties} }} {code}")))
    for name, part, value in [("n", 0, 3), ("on", 0, True), ("v", 1, 5), ("m", 12, 7), ("glow", 1, 8)]:
        control(editor, name, part).value = value
    now = editor.material.parameters
    assert (now["n"], now["on"], now["v"], now["m"][12], now["glow"][0]) == (3, True, (1, 5), 7, 8)
    editor._apply_change(editor._session.set_texture, "picture", [b"not a picture"])
    assert editor._status.value and editor.material["picture"] is None
    write("s.matershader", f"Properties {{ {properties} more (Float) = 1 }} {code}")
    until(lambda: "more" in editor._form._rows)


def test_a_library_is_searched_and_opened():
    for name in ("oak", "Oak bark", "steel"):
        write(f"in/{name}.material.json", document("Unlit", opacity=len(name) / 10))
    browser = hm.browse("in", **FLAT)
    browser._search.value = "OAK b"
    (tile,) = browser._grid.children
    tile.children[1].click()
    assert browser.editor.material["opacity"] == 0.8
    browser.close()


def test_a_library_is_browsed_by_colour_likeness_and_duplicates():
    for name, albedo in {"blue": "#2030c0", "red": "#c02020", "red2": "#c12020", "rust": "#a04020"}.items():
        hm.Material(albedo=albedo).save(f"in/{name}.material.json")
    browser = hm.browse("in", **FLAT)

    def shown():
        return [tile.children[1].description for tile in browser._grid.children]

    browser._color.value = "#904020"
    assert (shown()[0], shown()[-1]) == ("rust", "blue")
    browser._grid.children[1].children[2].click()
    assert shown() == ["red2", "rust", "blue"]
    browser._clear_sort.click()
    browser._duplicates.value = True
    assert shown() == ["red", "red2"]
    browser.close()


def test_a_browsers_thumbnail_shows_an_edit_when_its_page_is_next_drawn():
    hm.Material("Unlit", albedo="#ff0000").save("in/a.material.json")
    browser = hm.browse("in")
    before, name = browser._grid.children[0].children[:2]
    before = bytes(before.value)
    name.click()
    control(browser.editor, "albedo").value = "#0000ff"
    browser._search.value = "a"
    assert bytes(browser._grid.children[0].children[0].value) != before
    browser.close()


@not_on_windows("a file's name cannot hold markup")
def test_names_stay_text():
    material = hm.load(write(f"in/{HOSTILE}.material.json", document("Unlit") | {"name": HOSTILE}))
    for shown in (material, hm.Library("in")):
        assert HOSTILE not in shown._repr_html_() and "&lt;img src=x" in shown._repr_html_()


@pytest.mark.unsanitized
@pytest.mark.parametrize("path", sorted((ROOT / "notebooks").glob("*.ipynb")), ids=lambda path: path.stem)
@pytest.mark.slow
def test_the_notebooks_run(path):
    here = write(path.name, path.read_bytes())
    run(
        Path(sys.executable).with_name("jupyter-execute"), "--inplace", here, check=True, IPYTHONDIR="ipython"
    )
    outputs = [each for cell in json.loads(here.read_text())["cells"] for each in cell.get("outputs", ())]
    assert outputs and not [each for each in outputs if each.get("name") == "stderr"]
