"""What only Windows has: drives, shares, files that are open elsewhere, and its console."""

import csv
import io
import os
import shutil
import subprocess
import sys
import threading
from pathlib import Path

import pytest

import horsemat as hm
from helpers import IS_WINDOWS, archive, cli, codes, document, mottled, run, write
from horsemat._base.folder_lock import locked

pytestmark = pytest.mark.skipif(not IS_WINDOWS, reason="needs Windows")


def folder_named_by(variable, tmp_path):
    if not os.environ.get(variable):
        pytest.skip(f"{variable} names no folder")
    folder = Path(os.environ[variable], f"{tmp_path.name}-{os.urandom(4).hex()}")
    folder.mkdir()
    yield folder
    shutil.rmtree(folder)


@pytest.fixture
def other_drive(tmp_path):
    yield from folder_named_by("HORSEMAT_TEST_DRIVE", tmp_path)


@pytest.fixture
def share(tmp_path):
    yield from folder_named_by("HORSEMAT_TEST_SHARE", tmp_path)


@pytest.mark.parametrize("place", ["other_drive", "share"])
def test_sources_may_be_on_another_drive_than_the_outputs(place, request):
    source = request.getfixturevalue(place) / "下载 é"
    write(source / "rock_color.png", mottled(150, 100, 50))
    assert len(hm.convert(source, "library").outputs) == 2
    assert not hm.convert(source, "library").outputs
    assert len(hm.thumbnails(source, "thumbs", size=8).outputs) == 1
    write(source / "bad.material.json", document(roughnes=1))
    (result,) = hm.validate(source / "bad.material.json").to_sarif()["runs"][0]["results"]
    assert result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"].startswith("file://")
    hm.Material(albedo=source / "rock_color.png").save("saved.material.json")
    assert hm.load("saved.material.json")["albedo"].source.samefile(source / "rock_color.png")


def documents_that_name(image, text):
    """A document of each format that names an image, or a file of text."""
    usd = 'def Material "M" {{\ndef Shader "T" {{\nasset inputs:file = @{}@\n}}\n}}'
    godot = (
        '[gd_resource type="StandardMaterial3D" format=3]\n[ext_resource type="Texture2D" path="{}" id="1"]\n'
    )
    node = f'<image name="i" type="color3"><input name="file" type="filename" value="{image}"/></image>'
    surface = """
        <standard_surface name="s" type="surfaceshader">
            <input name="base_color" type="color3" nodename="i"/>
        </standard_surface>
        <surfacematerial name="m" type="material">
            <input name="surfaceshader" type="surfaceshader" nodename="s"/>
        </surfacematerial>
    """
    return {
        "a.material.json": document(albedo=image),
        "a.matershader": f'Common {{\n#include "{text}"\n}}\nSurface {{ }}',
        "a.mtl": f"newmtl a\nmap_Kd {image}\n",
        "a.usda": "#usda 1.0\n" + usd.format(image),
        "b.usda": f"#usda 1.0\n(subLayers = [@{text}@])\n",
        "a.tres": godot.format(image) + '[resource]\nalbedo_texture = ExtResource("1")\n',
        "a.mtlx": f'<materialx version="1.39">{node}{surface}</materialx>',
    }


def test_a_server_that_a_download_names_is_not_asked(share):
    """The files are absent, so only a refusal that never looked for them can say that they are outside."""
    image, text = ((share / name).as_posix() for name in ("a.png", "a.usda"))
    for name, contents in documents_that_name(image, text).items():
        path = write(f"in-{name}/{name}", contents)
        assert "outside-sources" in codes(hm.validate(path)), name
        assert "outside-sources" not in codes(hm.validate(path, allow=share)), name


def test_a_file_that_is_open_elsewhere_is_waited_for_and_then_named():
    material = hm.Material(roughness=0.25)
    path = write("a.material.json", "old")
    with path.open(), pytest.raises(hm.Error, match="open in another program"):
        material.save(path)
    assert path.read_text() == "old" and list(Path().iterdir()) == [path]
    threading.Timer(0.1, path.open().close).start()
    material.save(path)
    assert hm.load(path)["roughness"] == 0.25


def test_a_thumbnail_that_is_open_elsewhere_costs_only_itself():
    for name in "ab":
        write(f"in/{name}.material.json", document())
    hm.thumbnails("in", "out", size=8)
    with Path("out/a.png").open():
        report = hm.thumbnails("in", "out", size=9)
    assert codes(report) == ["render-failed"] and report.outputs == (Path("out/b.png"),)


def test_a_folder_is_locked_by_one_run_at_a_time_even_after_a_kill():
    write("out/.hmlock", "left by a run that was killed")
    order = []

    def work():
        with locked(Path("out")):
            order.append("second")

    with locked(Path("out")):
        (second := threading.Thread(target=work)).start()
        second.join(0.2)
        order.append("first")
    second.join()
    assert order == ["first", "second"] and not any(Path("out").iterdir())


@pytest.mark.parametrize("to", ["horsemat", "glb", "mtl"])
def test_materials_with_the_names_of_devices_become_files(to):
    write("in/a.mtl", "newmtl CON\nKd 1 0 0\nnewmtl nul.x\nKd 0 1 0\nnewmtl a:b?.\nKd 0 0 1\n")
    for report in (hm.convert("in", "out", to=to), hm.thumbnails("in", "thumbs", size=8)):
        assert report.ok and len(report.outputs) == 3 and all(path.is_file() for path in report.outputs)


def test_output_to_a_file_is_utf8_with_plain_line_ends():
    write("in/石.material.json", document())
    command = [sys.executable, "-m", "horsemat", "list", "in", "--format", "csv"]
    data = subprocess.run(command, capture_output=True, check=True).stdout
    assert b"\r\r" not in data and list(csv.reader(io.StringIO(data.decode("utf-8-sig"))))[1][0] == "石"
    assert "\\u77f3" in cli("list", "in", PYTHONIOENCODING="cp437").stdout


def test_a_pattern_names_files_as_in_a_unix_shell():
    write("a.material.json", document()), write("b.material.json", document())
    assert "2 files" in cli("validate", "*.material.json").stdout


def test_a_compiler_in_the_working_folder_is_not_run():
    shutil.copy(sys.executable, "dxc.exe")
    assert cli("compile", "Unlit", "-o", "out", "--target", "hlsl").returncode == 0


def test_idle_workers_leave_the_working_folder_free_to_delete():
    for index in range(14):
        write(f"work/in/{index}.material.json", document())
    code = """if True:
        import os, shutil, time, horsemat as hm
        os.chdir("work")
        hm.thumbnails("in", "out", size=8, jobs=2)
        os.chdir("..")
        time.sleep(0.5)
        shutil.rmtree("work")
    """
    run(sys.executable, "-c", code, check=True)
    assert not Path("work").exists()


def test_ctrl_c_stops_a_run_and_its_workers_quietly():
    for index in range(2000):
        write(f"in/{index}.material.json", document(roughness=index / 2000))
    code = """if True:
        import ctypes, glob, sys, threading, time
        from horsemat.__main__ import run
        def press():
            while not glob.glob("out/*.png"):
                time.sleep(0.01)
            ctypes.windll.kernel32.GenerateConsoleCtrlEvent(0, 0)
        ctypes.windll.kernel32.SetConsoleCtrlHandler(None, False)
        threading.Thread(target=press, daemon=True).start()
        sys.argv[1:] = "render in -o out -j 2".split()
        run()
    """
    own_console = subprocess.CREATE_NEW_CONSOLE
    done = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, creationflags=own_console, timeout=120
    )
    assert done.returncode == 130 and b"Traceback" not in done.stderr
    suffixes = [path.suffix for path in Path("out").iterdir()]
    assert set(suffixes) == {".png"} and len(suffixes) < 2000


def test_a_name_in_a_zip_file_cannot_name_a_drive_or_a_device(tmp_path):
    image = write("t.png", mottled(150, 100, 50)).read_bytes()
    escaping = (tmp_path / "escaped_color.png").as_posix()
    path = archive({escaping: image, "nul/rock_color.png": image, "what?/wood_color.png": image})
    assert len(hm.convert(path, "out").materials) == 3 and not Path(escaping).exists()
