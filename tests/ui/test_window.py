import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import PIL.ImageGrab
import pytest

import horsemat as hm
from helpers import cli, document, not_on_windows, run, until, write
from horsemat._ui.view_state import ViewState
from horsemat._ui.window.viewer import Viewer


def unlit(color):
    return document("Unlit", albedo={"type": "color", "value": color})


@pytest.fixture
def display():
    if not (shutil.which("Xvfb") and shutil.which("xdotool")):
        pytest.skip("needs Xvfb and xdotool")
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", "400x400x24", "-noreset"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        yield f":{server.stdout.readline().strip()}"
        server.terminate()


@pytest.mark.unsanitized
def test_the_window_follows_its_file_and_its_keys(display):
    def screen():
        return np.asarray(PIL.ImageGrab.grab(xdisplay=display))

    def wait_for(color):
        until(lambda: screen()[200, 200].tolist() == color)

    def apply_change(*words):
        run("xdotool", *words, check=True, DISPLAY=display)

    write("in/a.material.json", unlit("#ff0000")), write("in/b.material.json", unlit("#0000ff"))
    command = [sys.executable, "-m", "horsemat", "view", "in", "--size", "400", "--tone-map", "none"]
    with subprocess.Popen(command, env=os.environ | {"DISPLAY": display, "WAYLAND_DISPLAY": ""}) as window:
        try:
            wait_for([255, 0, 0])
            top = screen()[:10]
            write("in/a.material.json", "{")
            until(lambda: (screen()[:10] != top).any())
            assert screen()[200, 200].tolist() == [255, 0, 0]
            write("in/a.material.json", unlit("#00ff00"))
            wait_for([0, 255, 0])
            assert (screen()[:10] == top).all()
            apply_change("mousemove", 200, 200, "key", "n")
            wait_for([0, 0, 255])
            apply_change("click", "--repeat", 8, "--delay", 1, 4)
            until(lambda: screen()[20, 20].tolist() == [0, 0, 255])
            apply_change("key", "p", "key", "q")
            assert window.wait(60) == 0 and hm.Image.open("b-1.png").size == (400, 400)
        finally:
            window.kill()


@not_on_windows("it always has a display")
def test_with_no_display_it_points_to_render():
    result = cli("view", write("m.material.json", document()), DISPLAY="", WAYLAND_DISPLAY="")
    assert result.returncode == 2 and "no display" in result.stderr and "horsemat render" in result.stderr


def test_a_dropped_file_opens_even_if_it_is_mended_later():
    def middle():
        viewer.poll_files()
        return viewer.frame((400, 400)).getpixel((200, 200))

    with hm.Watcher() as watcher:
        viewer = Viewer(
            write("a.material.json", unlit("#ff0000")), ViewState((), {"tone_map": "none"}), watcher
        )
        viewer.drop(write("notes.txt", "not a material"))
        assert middle() == (255, 0, 0)
        viewer.drop(write("b.material.json", "{"))
        write("b.material.json", unlit("#00ff00"))
        until(lambda: middle() == (0, 255, 0))
        write("b-1.png", "mine")
        viewer.press("p", 1)
    assert Path("b-1.png").read_text() == "mine" and Path("b-2.png").exists()


def test_a_drag_across_half_the_picture_is_a_quarter_turn():
    look = ViewState((), {"camera": hm.Camera((0, 0, 5))})
    look.move(across=0.5, closer=1)
    assert np.allclose(look.options()["camera"].position, (-4.5, 0, 0))
