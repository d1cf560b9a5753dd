"""Editing a .mtlx file, as the editor's widgets drive it, and following one in the window."""

import itertools
import json
import sys
from pathlib import Path

import numpy as np
import pytest

import horsemat as hm
from graph_documents import TINTED, mtlx, tangle, unlit
from helpers import texel, until, write
from horsemat._model.image import decode_image
from horsemat._ui.notebook.graph_session import GraphSession
from horsemat._ui.view_state import ViewState
from horsemat._ui.window.viewer import Viewer

pytest.importorskip("MaterialX")

RED, GREEN, BLUE, BLACK = [255, 0, 0], [0, 255, 0], [0, 0, 255], [0, 0, 0]
IMAGE = '<image name="photo" type="color3"><input name="file" type="filename" value="t.png" /></image>'
PHOTO = mtlx(IMAGE + unlit("print", 'nodename="photo"'))


@pytest.fixture
def edit():
    made = []
    flat = {"size": 16, "shape": "plane", "tone_map": "none"}
    yield lambda material, **options: made.append(hm.edit(material, **flat | options)) or made[-1]
    for each in made:
        each.close()


def control(editor, name):
    return editor._form._rows[name]._control.parts[0]


def node_row(editor, name):
    return next(each for each in editor._panel._rows if each.port.endswith(f"/{name}"))


def pick(editor, path):
    paths = [each["path"] for each in editor._panel.diagram.graph["nodes"]]
    editor._panel.diagram._handle_custom_msg({"node": path and paths.index(path)}, [])


def shows(editor, color):
    return until(lambda: np.asarray(decode_image(editor._preview.png))[8, 8, :3].tolist() == color)


def saved_with(data, port, value):
    session = GraphSession(write("m.mtlx", data if isinstance(data, bytes) else data.encode()))
    session.set_input(port, value)
    session.save("m.mtlx")
    return Path("m.mtlx").read_bytes()


def test_a_slider_has_its_label_range_and_folder_and_needs_no_new_shader(edit):
    editor = edit(write("m.mtlx", TINTED), backend="gl")
    slider, shader = control(editor, "amount"), editor.material.shader
    assert (slider.min, slider.max, slider.value) == (0, 1, 1)
    assert editor._form._rows["amount"].widget.children[0].value == "How much"
    assert editor._form.widget.titles[0] == "Look" and "States" not in editor._form.widget.titles
    shows(editor, RED)
    for value in (0.5, 0.25, 0):
        slider.value = value
    shows(editor, BLACK)
    editor.save()
    assert Path("m.mtlx").read_text() == TINTED.replace('value="1.00"', 'value="0"')
    assert not editor._session.sync_from_file()
    assert editor.material.shader == shader and not editor._state.value
    editor.undo()
    shows(editor, RED)
    assert editor._state.value == "Not saved" and editor._undo.disabled
    editor.save()
    assert Path("m.mtlx").read_text() == TINTED


def test_a_typed_number_may_lie_beyond_the_slider(edit):
    editor = edit(write("m.mtlx", TINTED))
    editor._form._rows["amount"]._control.parts[1].value = 7.5
    assert editor.material["amount"] == control(editor, "amount").value == 7.5 and not editor._status.value


def test_a_picked_node_shows_its_output_and_takes_values(edit):
    editor = edit(write("m.mtlx", TINTED))
    pick(editor, "pattern/blue")
    shows(editor, BLUE)
    node_row(editor, "value")._control.parts[0].value = "#00ff00"
    shows(editor, GREEN)
    pick(editor, "pattern/tinted")
    shows(editor, RED)
    shader = editor._picker.preview.material.shader
    control(editor, "amount").value = 0
    shows(editor, BLACK)
    assert editor._picker.preview.material.shader == shader
    pick(editor, "pattern/blend")
    node_row(editor, "mix")._control.parts[0].value = 1
    pick(editor, None)
    shows(editor, GREEN)
    assert editor._picker.preview is None and not editor._panel.node.children
    editor.undo()
    shows(editor, BLACK)
    editor.redo()
    editor.save()
    fg = '      <input name="fg" type="color3" nodename="blue" />\n'
    wanted = TINTED.replace(fg, f'{fg}      <input name="mix" type="float" value="1" />\n')
    assert Path("m.mtlx").read_text() == wanted.replace('"1.00"', '"0"').replace('"0, 0, 1"', '"0, 1, 0"')


def test_each_output_of_a_node_can_be_shown(edit):
    body = """<separate3 name="parts" type="multioutput"><input name="in" type="color3" value="0, 1, 0" /></separate3>
    <convert name="grey" type="color3"><input name="in" type="float" nodename="parts" output="outb" /></convert>"""
    editor = edit(write("m.mtlx", mtlx(body + unlit("m", 'nodename="grey"'))))
    pick(editor, "parts")
    editor._apply_change(editor._picker.choose_output, "outg")
    shows(editor, [255] * 3)


def test_a_value_that_goes_back_leaves_the_file_as_it_was():
    session = GraphSession(write("m.mtlx", TINTED))
    for port, values in {"pattern/amount": (0.5, 1), "pattern/blend/mix": (1, 0)}.items():
        for value in values:
            session.set_input(port, value)
    assert not session.state and session.draft.contents[""].decode() == TINTED


@pytest.mark.parametrize(
    "restyle",
    [
        lambda text: b"\xef\xbb\xbf" + text.replace("\n", "\r\n").replace("How", "Höw").encode(),
        lambda text: text.replace('"', "'").replace("  ", "\t").replace(" />", "/>").encode(),
        lambda text: text.replace("?>", ' encoding="ISO-8859-1"?>').replace("How", "Höw").encode("latin-1"),
        lambda text: text.replace("1.39", "1.38").encode().replace(b"<!--", b"<!-- \xff"),
        lambda text: "".join(line.strip() for line in text.splitlines()).encode(),
    ],
    ids=["bom-crlf", "quotes-tabs", "latin-1", "old-version", "one-line"],
)
def test_saving_changes_nothing_else(restyle):
    assert saved_with(restyle(TINTED), "pattern/tint", (0, 0.5, 1)) == restyle(
        TINTED.replace("1,0,0", "0,0.5,1")
    )
    fg = 'nodename="blue" />\n'
    added = TINTED.replace(fg, f'{fg}      <input name="mix" type="float" value="0.5" />\n')
    assert saved_with(restyle(TINTED), "pattern/blend/mix", 0.5) == restyle(added)


NEW = '<input name="value" type="color3" value="1, 1, 0" />'


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (" />", f">\n    {NEW}\n  </constant>"),
        ("></constant>", f">\n    {NEW}\n  </constant>"),
        (">\n  </constant>", f">\n    {NEW}\n  </constant>"),
        ('><input name="value" type="color3" /></constant>', f">{NEW}</constant>"),
    ],
)
def test_a_node_with_no_value_gets_one(before, after):
    def text(rest):
        return mtlx(f'  <constant name="c" type="color3"{rest}' + unlit("m", 'nodename="c"'))

    assert saved_with(text(before), "c/value", (1, 1, 0)).decode() == text(after)


def test_a_value_is_saved_in_its_own_colour_space():
    text = TINTED.replace('value="1,0,0"', 'value="1,0,0" colorspace="g22_rec709"')
    assert f'value="{0.5 ** (1 / 2.2):.7g},0,0"' in saved_with(text, "pattern/tint", (0.5, 0, 0)).decode()


def test_a_document_of_before_material_nodes_keeps_its_form():
    old = """  <material name="m">
    <shaderref name="sr" node="standard_surface">
      <bindinput name="base" type="float" value="0.5" />{}
    </shaderref>
  </material>"""
    text = mtlx(old.format(""), "1.37")
    assert saved_with(text, "sr/base", 0.25).decode() == text.replace("0.5", "0.25")
    added = '\n      <bindinput name="coat" type="float" value="1" />'
    assert saved_with(text, "sr/coat", 1).decode() == mtlx(old.format(added), "1.37")


def test_an_input_that_the_upgrade_renames_is_found():
    body = """<atan2 name="a" type="float">
    <input name="in1" type="float" value="0.5" /><input name="in2" type="float" value="0.5" /></atan2>
    <output name="out" type="float" nodename="a" />"""
    text = mtlx(body, "1.38")
    wanted = text.replace('"in2" type="float" value="0.5"', '"in2" type="float" value="2"')
    assert saved_with(text, "a/inx", 2).decode() == wanted


def test_a_value_with_no_place_in_the_file_is_refused_at_once():
    body = """<constant name="c" type="color3" />
    <swizzle name="s" type="float"><input name="in" type="color3" nodename="c" />
    <input name="channels" type="string" value="g" /></swizzle><output name="out" type="float" nodename="s" />"""
    session = GraphSession(write("m.mtlx", mtlx(body, "1.38")))
    with pytest.raises(hm.InputError, match="no place"):
        session.set_input("s/index", 2)
    assert not session.state


def test_a_value_of_an_included_file_is_saved_there(edit):
    library = TINTED[: TINTED.index("  <surface_unlit")] + "</materialx>"
    main = mtlx('<xi:include href="parts/lib.mtlx" />' + unlit("m", 'nodegraph="pattern" output="out"'))
    write("parts/lib.mtlx", library)
    editor = edit(write("m.mtlx", main))
    control(editor, "amount").value = 0.5
    assert editor._state.value == "Not saved: lib.mtlx"
    with pytest.raises(hm.InputError, match=r"belong in lib\.mtlx"):
        editor.save("n.mtlx")
    editor.save()
    assert Path("parts/lib.mtlx").read_text() == library.replace("1.00", "0.5")
    assert Path("m.mtlx").read_text() == main
    write("parts/lib.mtlx", library.replace("1,0,0", "0,1,0"))
    shows(editor, GREEN)


def test_a_value_is_found_in_an_include_that_has_a_namespace():
    library = TINTED[: TINTED.index("  <surface_unlit")].replace("colorspace", 'namespace="ns" colorspace')
    write("lib.mtlx", library + "</materialx>")
    main = mtlx('<xi:include href="lib.mtlx" />' + unlit("m", 'nodegraph="ns:pattern" output="out"'))
    assert saved_with(main, "ns:pattern/amount", 0.5).decode() == main
    assert Path("lib.mtlx").read_text() == library.replace("1.00", "0.5") + "</materialx>"


def test_an_inherited_value_is_overridden_and_its_parent_is_left():
    parent = (
        '<constant name="base" type="color3"><input name="value" type="color3" value="1, 0, 0" /></constant>'
    )
    text = mtlx(f'{parent}<constant name="c" type="color3" inherit="base"REST' + unlit("m", 'nodename="c"'))
    saved = saved_with(text.replace("REST", " />"), "c/value", (1, 1, 0))
    assert saved.decode() == text.replace("REST", f">{NEW}</constant>")


def test_a_read_only_file_keeps_its_changes_unsaved():
    session = GraphSession(write("m.mtlx", TINTED))
    session.set_value("amount", 0.5)
    Path("m.mtlx").chmod(0o444)
    with pytest.raises(hm.InputError, match="read-only"):
        session.save("m.mtlx")
    assert session.state == "Not saved" and Path("m.mtlx").read_text() == TINTED


def test_a_file_that_has_changed_is_not_overwritten_without_a_warning():
    session = GraphSession(write("m.mtlx", TINTED))
    session.set_value("amount", 0.5)
    write("m.mtlx", "theirs")
    with pytest.raises(hm.InputError, match="changed on disk"):
        session.save("m.mtlx")
    assert Path("m.mtlx").read_text() == "theirs"
    session.save("m.mtlx")
    assert Path("m.mtlx").read_text() == TINTED.replace("1.00", "0.5")


def test_saving_under_other_names(edit):
    write("t.png", texel(255, 0, 0))
    editor = edit(write("m.mtlx", PHOTO))
    refused = {
        write("taken.mtlx", "mine"): "another name",
        "far/m.mtlx": "another folder",
        "m.txt": "NAME.mtlx",
    }
    for path, words in refused.items():
        with pytest.raises(hm.Error, match=words):
            editor.save(path)
    editor.save("copy.material.json")
    assert hm.validate("copy.material.json").ok and editor._path.value == "m.mtlx"
    editor.save("n.mtlx")
    assert Path("n.mtlx").read_text() == PHOTO
    write("n.mtlx", TINTED.replace("1,0,0", "0,1,0"))
    shows(editor, GREEN)


def test_edits_on_disk_show_and_keep_unsaved_values(edit):
    editor = edit(write("m.mtlx", TINTED))
    editor.material["tint"] = (0, 1, 0)
    shows(editor, GREEN)
    for broken, words in {TINTED[:200]: "m.mtlx:", TINTED.replace('"blue" />', '"bleu" />'): "bleu"}.items():
        write("m.mtlx", broken)
        until(lambda: words in editor._status.value)  # noqa: B023
        shows(editor, GREEN)
    theirs = TINTED.replace("How much", "Strength")
    write("m.mtlx", theirs)
    until(lambda: not editor._status.value)
    editor.save()
    assert Path("m.mtlx").read_text() == theirs.replace("1,0,0", "0,1,0")
    control(editor, "amount").value = 0
    write("m.mtlx", TINTED.replace("1.00", "2"))
    until(lambda: "replaces your change to pattern/amount" in editor._status.value)
    shows(editor, RED)
    editor.undo()
    shows(editor, BLACK)


def test_a_change_that_the_file_cannot_hold_is_taken_back_aloud(edit):
    editor = edit(write("m.mtlx", TINTED))
    editor.material.states["cull_mode"] = "none"
    until(lambda: "states was undone" in editor._status.value)


def test_images_are_followed_and_a_dropped_one_is_saved(edit):
    editor = edit(write("m.mtlx", PHOTO))
    assert "cannot find the texture" in editor._status.value
    write("t.png", texel(255, 0, 0))
    shows(editor, RED)
    write("t.png", texel(0, 255, 0))
    shows(editor, GREEN)
    assert not editor._status.value
    editor._apply_change(
        editor._session.set_texture, "photo", [write("new/blue.png", texel(0, 0, 255)).read_bytes()]
    )
    shows(editor, BLUE)
    editor.save()
    (image,) = Path().glob("m.*.png")
    assert Path("m.mtlx").read_text() == PHOTO.replace("t.png", image.name)
    assert image.read_bytes() == Path("new/blue.png").read_bytes()


def test_one_of_several_materials_is_chosen(edit):
    write("m.mtlx", mtlx(unlit("red", 'value="1, 0, 0"') + unlit("blue", 'value="0, 0, 1"')))
    editor = edit("m.mtlx", name="blue")
    shows(editor, BLUE)
    control(editor, "emission_color").value = "#00ff00"
    for name, color in {"red": RED, "blue": GREEN}.items():
        editor._chooser.parts[0].value = name
        shows(editor, color)
    with pytest.raises(hm.UsageError, match="did you mean 'blue'"):
        hm.edit("m.mtlx", name="blu")


@pytest.mark.parametrize("text", ["", "<materialx", mtlx(""), mtlx(unlit("m", 'nodename="absent"')), None])
def test_a_file_with_nothing_to_draw_is_an_error(text):
    with pytest.raises(hm.InputError, match=r"m\.mtlx"):
        hm.edit("m.mtlx" if text is None else write("m.mtlx", text))


def test_a_material_file_shows_the_graph_in_its_metadata(edit):
    GraphSession(write("m.mtlx", TINTED)).save("out/m.material.json")
    Path("m.mtlx").unlink()
    editor = edit("out/m.material.json")
    pick(editor, "pattern/blue")
    shows(editor, BLUE)
    assert node_row(editor, "value")._control is None
    pick(editor, "pattern/tint")
    node_row(editor, "tint")._control.parts[0].value = "#00ff00"
    shows(editor, GREEN)
    assert editor.material["tint"] == (0, 1, 0)


def test_a_node_of_a_material_file_has_its_images(edit):
    write("t.png", texel(0, 0, 255))
    GraphSession(write("m.mtlx", PHOTO)).save("out/m.material.json")
    editor = edit("out/m.material.json")
    pick(editor, "photo")
    editor._apply_change(
        editor._session.set_texture, "photo", [write("u.png", texel(0, 255, 0)).read_bytes()]
    )
    shows(editor, GREEN)
    assert editor._picker.preview and not editor._status.value


def test_the_diagram_needs_no_materialx_and_survives_damage(edit, monkeypatch):
    GraphSession(write("m.mtlx", TINTED)).save("m.material.json")
    saved = json.loads(Path("m.material.json").read_text())
    graph = saved["metadata"]["materialx"]
    text = graph["document"]
    for damaged in (
        text.replace('interfacename="tint"', 'nodename="blend"'),
        text.replace("</materialx>", ""),
        text.replace("<mix", "<mux").replace("</mix", "</mux"),
    ):
        graph["document"] = damaged
        editor = edit(write("m.material.json", saved))
        pick(editor, "pattern/blend")
        assert editor._picker.preview is None and "fault" not in editor._status.value
        editor.close()
    monkeypatch.setitem(sys.modules, "MaterialX", None)
    editor = edit("m.material.json")
    pick(editor, "pattern/blend")
    assert "horsemat[materialx]" in editor._status.value


def test_a_large_diagram_runs_left_to_right_with_nothing_overlapping(edit):
    graph = edit(write("m.mtlx", tangle(200)))._panel.diagram.graph
    nodes, sizes = graph["nodes"], graph["sizes"]
    assert len(nodes) == 202 and len(graph["wires"]) == 2 * 192 + 2
    spans = {}
    for node in nodes:
        x, y = node["at"]
        spans.setdefault(x, set()).add((y, y + sizes["head"] + sizes["row"] * len(node["inputs"])))
    for wire in graph["wires"]:
        start, end, pitch = (
            nodes[wire["from"]]["at"][0],
            nodes[wire["to"]]["at"][0],
            sizes["width"] + sizes["gap"],
        )
        assert start < end
        for x, y in zip(range(start + pitch, end, pitch), wire["lanes"], strict=True):
            spans[x].add((y, y))
    assert all(a[1] < b[0] for column in spans.values() for a, b in itertools.pairwise(sorted(column)))


@pytest.mark.parametrize("source", ["in/m.mtlx", "in"])
def test_the_window_follows_a_document_and_its_includes(source):
    def middle():
        viewer.poll_files()
        return list(viewer.frame((400, 400)).getpixel((200, 200)))

    def colors(value):
        return mtlx(
            f'<constant name="c" type="color3"><input name="value" type="color3" value="{value}" /></constant>'
        )

    main = mtlx('<xi:include href="lib.mtlx" />' + unlit("a", 'value="0, 0, 1"') + unlit("b", 'nodename="c"'))
    write("in/m.mtlx", main), write("in/lib.mtlx", colors("1, 0, 0"))
    with hm.Watcher() as watcher:
        viewer = Viewer(source, ViewState((), {"tone_map": "none"}), watcher, name="b")
        assert middle() == RED
        write("in/lib.mtlx", colors("0, 1, 0"))
        until(lambda: middle() == GREEN)
        for broken in ("<materialx", main.replace('nodename="c"', 'nodename="d"')):
            write("in/m.mtlx", broken)
            assert middle() == GREEN and "m.mtlx" in viewer._problem
        write("in/m.mtlx", main.replace('nodename="c"', 'value="0, 0, 0"'))
        assert middle() == BLACK and not viewer._problem
        viewer.press("n", -1)
        assert middle() == BLUE


def test_the_window_opens_a_broken_document_and_waits():
    with hm.Watcher() as watcher:
        viewer = Viewer(write("m.mtlx", "<materialx"), ViewState((), {"tone_map": "none"}), watcher)
        assert "m.mtlx" in viewer._problem
        write("m.mtlx", TINTED)
        viewer.poll_files()
        assert viewer.frame((400, 400)).getpixel((200, 200)) == (255, 0, 0) and viewer.title.startswith(
            "paint"
        )


def test_the_window_shows_that_a_displacement_is_left_out():
    def corner(displacement):
        port = f'<input name="displacement" type="float" value="{displacement}" />'
        text = mtlx(f'<UsdPreviewSurface name="s" type="surfaceshader">{port}</UsdPreviewSurface>')
        with hm.Watcher() as watcher:
            viewer = Viewer(write(f"{displacement}.mtlx", text), ViewState((), {}), watcher)
            return viewer.frame((200, 200)).getpixel((1, 1))

    assert corner(1) < corner(0)  # a warning is written on a dark band
