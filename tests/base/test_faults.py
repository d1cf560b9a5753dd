"""When the machine fails us, nothing is lost or left half-written, and the message names the cause."""

import os
import re
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import horsemat as hm
from helpers import cli, document, mottled, not_on_windows, run, write

pytestmark = pytest.mark.unsanitized

HORSEMAT = f"{sys.executable} -m horsemat"
COMMANDS = ["render in -o out --size 96", "convert in -o out --to glb", "compile PBR -o out --target glsl"]


@pytest.fixture(autouse=True)
def library(in_a_fresh_folder):
    for index, name in enumerate("abc"):
        write(f"in/{name}.png", mottled(200, 100, 50, size=(200, 200), seed=index))
        write(f"in/{name}.material.json", document(albedo=f"{name}.png"))


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


def on_own_disk(shell, folder="out"):
    """Runs a script with a small disk of its own over the folder, which holds the same files before and after."""
    Path(folder).mkdir(exist_ok=True)
    if run("unshare", "-rm", "mount", "-t", "tmpfs", "none", folder).returncode:
        pytest.skip("needs a mount namespace")
    Path(folder).rename("before")
    Path(folder).mkdir()
    mounting = f"mount -t tmpfs -o size=2m none {folder}; cp -a before/. {folder}"
    result = run(
        "unshare", "-rm", "sh", "-c", f"{mounting}; {shell}; status=$?; cp -a {folder} after; exit $status"
    )
    Path("after").replace(folder)
    return result


@pytest.mark.parametrize("command", COMMANDS)
@pytest.mark.parametrize(
    ("fault", "cause"),
    [("cat /dev/zero > out/.filler 2> /dev/null", "No space left"), ("mount -o remount,ro out", "Read-only")],
    ids=["full", "read-only"],
)
def test_a_disk_that_takes_nothing_leaves_the_old_files(command, fault, cause):
    assert cli(*command.split()).returncode == 0
    for name in "abc":
        write(f"in/{name}.material.json", document(albedo=f"{name}.png", metallic=1))
    before, result = contents("out"), on_own_disk(f"{fault}; {HORSEMAT} {command} --force")
    assert result.returncode == 1 and cause in result.stdout
    assert {path: data for path, data in contents("out").items() if path.name != ".filler"} == before


@pytest.mark.parametrize("fault", ["cat /dev/zero > cache/.filler 2> /dev/null", "mount -o remount,ro cache"])
def test_a_cache_that_takes_nothing_changes_nothing(fault):
    result = on_own_disk(f"{fault}; HORSEMAT_CACHE_DIR=cache {HORSEMAT} {COMMANDS[0]}", "cache")
    assert result.returncode == 0 and result.stderr == "" and set(contents("cache")) <= {Path(".filler")}
    assert np.array_equal(hm.Image.open("out/a.png"), hm.render("in/a.material.json", size=96))


def test_a_full_standard_output_is_one_line():
    result = run("sh", "-c", f"{HORSEMAT} validate in --fast --format json > /dev/full")
    assert (result.returncode, result.stderr) == (2, "error: No space left on device\n")


@pytest.mark.parametrize(
    "write_it",
    [
        "hm.Material(metadata='x' * 9000).save('out/a.material.json')",
        "image.save('out/a.png')",
        "hm._native.call('image_save', hm._model.image.image_struct(image), 'out/a.png')",
    ],
    ids=["material", "image", "from C"],
)
@not_on_windows("it has no limit on the size of files")
def test_a_kill_in_the_middle_of_a_write_leaves_the_old_file(write_it):
    """The kernel kills a process as its file passes the limit."""
    before = contents(shutil.copytree("in", "out"))
    limit = "signal.signal(signal.SIGXFSZ, signal.SIG_DFL); resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096))"
    code = f"import resource, signal, horsemat as hm; image = hm.Image.open('in/b.png'); {limit}; {write_it}"
    assert run(sys.executable, "-B", "-c", code).returncode == -signal.SIGXFSZ
    after = contents("out")
    (draft,) = after.keys() - before.keys()
    assert draft.match(".*.hmpart") and len(after.pop(draft)) == 4096 and after == before
    assert hm.validate("out", fast=True).file_count == 3


@pytest.mark.parametrize("lost", ["c.png", "c.material.json"])
@pytest.mark.parametrize("job", [hm.thumbnails, hm.convert])
def test_a_file_that_vanishes_costs_only_its_material(job, lost):
    report = job("in", "out", jobs=1, progress=lambda *_: Path("in", lost).unlink(missing_ok=True))
    assert {error.code for error in report.errors} <= {"missing-texture", "missing-source"}
    assert lost in str(report.errors[0]) and {"a", "b"} <= {path.name[0] for path in report.outputs}


def test_a_texture_that_vanishes_while_it_is_checked_is_named():
    report = hm.validate("in", jobs=1, progress=lambda *_: Path("in/c.png").unlink(missing_ok=True))
    assert [
        ("c.png" in each.message, bool(re.search("No such file|not found|cannot find", each.message)))
        for each in report.errors
    ] == [(True, True)]


@pytest.mark.parametrize("command", COMMANDS)
def test_two_runs_may_share_a_folder(command):
    arguments = [sys.executable, "-m", "horsemat", *command.split()]
    runs = [subprocess.Popen(arguments, stdout=subprocess.DEVNULL) for _ in range(2)]
    assert [each.wait() for each in runs] == [0, 0]
    assert cli(*command.replace("out", "alone").split()).returncode == 0
    assert contents("out") == contents("alone")


@pytest.mark.parametrize("job", [hm.thumbnails, hm.convert, lambda source, _: hm.validate(source)])
def test_loops_of_links_are_named_and_the_rest_is_done(job):
    for name in ("loop", "in/loop.material.json", "in/loop.png"):
        Path(name).symlink_to(Path(name).name)
    Path("in/up").symlink_to(".")
    write("in/d.material.json", document(albedo="loop.png"))
    report = job("in", "out")
    assert report.file_count == 5 and "symbolic links" in str(job("loop", "out"))
    assert {Path(each.file).name for each in report.errors} == {"d.material.json", "loop.material.json"}
    assert "symbolic links" in str(report.errors[-1])


def test_a_loop_where_files_should_go_is_named():
    Path("loop").symlink_to("loop")
    assert "symbolic links" in str(hm.thumbnails("in", "loop/out", size=8).errors[0])
    assert "symbolic links" in str(hm.convert("in", "loop/out").errors[0])
    assert cli(*COMMANDS[0].split(), HORSEMAT_CACHE_DIR="loop/cache").returncode == 0


@pytest.mark.parametrize(
    "save",
    [
        hm.Image.save,
        lambda image, path: hm._native.call("image_save", hm._model.image.image_struct(image), path),
    ],
    ids=["Python", "C"],
)
def test_a_write_goes_through_a_link_and_replaces_no_special_file(save):
    image, long_name = hm.Image.open("in/b.png"), "x" * 250 + ".png"
    Path("link.png").symlink_to("in/a.png")
    os.mkfifo("pipe.png")
    save(image, "link.png"), save(image, long_name)
    with pytest.raises(hm.InputError, match="not a regular file"):
        save(image, "pipe.png")
    assert Path("link.png").is_symlink() and Path("pipe.png").is_fifo()
    assert np.array_equal(hm.Image.open("in/a.png"), hm.Image.open(long_name))


def test_a_read_only_material_is_not_replaced():
    Path("in/a.material.json").chmod(0o444)
    with pytest.raises(hm.InputError, match="read-only"):
        hm.Material().save("in/a.material.json")
