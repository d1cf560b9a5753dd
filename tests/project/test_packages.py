"""What users install, used outside the checkout."""

import re
import shutil
import sys
import zipfile
from pathlib import Path

import numpy as np
import pytest

import horsemat as hm
from helpers import ROOT, not_on_windows, run, samples, without_gl, write

pytestmark = [pytest.mark.unsanitized, not_on_windows("it builds the Linux packages")]

HEADER = ROOT / "libhorsemat/include/horsemat.h"
UNOPTIMISED = "None"  # the build type that is quickest to compile
EXAMPLES = ROOT / "libhorsemat/examples"


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    """An install that has been moved, and whose build is gone."""
    folder = tmp_path_factory.mktemp("cmake")
    options = f"-G Ninja -DPython_EXECUTABLE={sys.executable} -DCMAKE_INSTALL_LIBDIR=lib -DHORSEMAT_WERROR=ON"
    options += f" -DCMAKE_BUILD_TYPE={UNOPTIMISED}"
    (sample,) = (text for _, text in samples("docs/guides/installing.md") if "cmake" in text)
    commands = sample[sample.index("cmake") :].replace("-S .", f"-S {ROOT} {options}")
    run(
        "sh",
        "-ec",
        commands.replace("build/c", f"{folder}/build").replace("/opt/horsemat", f"{folder}/first"),
        check=True,
    )
    shutil.rmtree(folder / "build")
    return (folder / "first").rename(folder / "moved")


def assert_draws_brick(*command, **environment):
    run(*command, hm.presets["brick"].path, "brick.png", check=True, **environment)
    assert np.array_equal(hm.Image.open("brick.png"), hm.render(hm.presets["brick"]))
    Path("brick.png").unlink()


@pytest.mark.parametrize(
    ("library", "flag"), [("libhorsemat.so", "--dynamic"), ("libhorsemat.a", "--extern-only")]
)
def test_exactly_the_headers_functions_are_exported(prefix, library, flag):
    listed = run("nm", flag, "--defined-only", prefix / "lib" / library, check=True).stdout
    assert set(re.findall(r" [A-Z] (\w+)", listed)) == set(
        re.findall(r"HM_API [^(#]*\b(hm_\w+)\(", HEADER.read_text())
    )


def test_the_shared_library_has_the_name_that_programs_for_1_0_ask_for(prefix):
    assert (
        "soname: [libhorsemat.so.1]" in run("readelf", "-d", prefix / "lib/libhorsemat.so", check=True).stdout
    )


@pytest.mark.parametrize(
    ("compiler", "language"), [("cc", ["-xc", "-std=c99"]), ("c++", ["-xc++", "-std=c++11"])]
)
def test_the_header_is_c99_and_cpp_with_no_implicit_padding(compiler, language):
    source = write("use.c", '#include "horsemat.h"\n')
    flags = ["-Wall", "-Wextra", "-Wpadded", "-pedantic", "-Werror", "-fsyntax-only", f"-I{HEADER.parent}"]
    assert run(compiler, *language, *flags, source).stderr == ""


def test_the_examples_build_with_cmake(prefix):
    run("cmake", "-S", EXAMPLES, "-B", "build", "-G", "Ninja", f"-DCMAKE_PREFIX_PATH={prefix}", check=True)
    run("cmake", "--build", "build", check=True)
    assert_draws_brick("build/thumbnail")
    assert_draws_brick("build/thumbnail_static")

    frames = re.findall(r"(\d+) draw calls, (\d+) bytes", run("build/crowd", check=True).stdout)
    assert int(frames[0][0]) <= 5 and int(frames[0][1]) > 0 and frames[1][1] == "0"

    hm.Material("Unlit", albedo=(0, 0, 0)).save("black.material.json")
    if shutil.which("xvfb-run"):
        shown = run("xvfb-run", "-a", "build/embedded", "black.material.json", "3", check=True)
        assert shown.stdout == "the middle is 0 0 0\n"


def test_the_example_builds_with_pkg_config(prefix):
    (sample,) = (text for language, text in samples("docs/guides/c.md") if language == "sh")
    shutil.copy(EXAMPLES / "thumbnail.c", "."), shutil.copy(hm.presets["copper"].path, ".")
    commands = sample.replace("/opt/horsemat", str(prefix))
    run("sh", "-ec", commands, check=True)
    assert np.array_equal(hm.Image.open("copper.png"), hm.render(hm.presets["copper"]))


@pytest.mark.slow
def test_a_repaired_wheel_carries_what_it_needs():
    run(
        ROOT / "tools/build-wheel.sh",
        sys.executable,
        "dist",
        check=True,
        SKBUILD_CMAKE_BUILD_TYPE=UNOPTIMISED,
    )
    (wheel,) = Path("dist").iterdir()
    assert "-py3-none-manylinux" in wheel.name
    with zipfile.ZipFile(wheel) as archive:
        names = archive.namelist()
    assert {"horsemat/py.typed", "horsemat/schema/material.schema.json"} <= set(names)
    assert any(name.endswith("/licenses/libcjson-dev.txt") for name in names)
    bundled = re.findall(r"horsemat\.libs/lib([a-zA-Z]+)-", " ".join(names))
    assert bundled and all(name.lower() in (ROOT / "NOTICES.md").read_text().lower() for name in bundled)

    run(sys.executable, "-m", "venv", "env", check=True)
    run("env/bin/pip", "install", wheel, check=True)
    (library,) = Path("env").glob("lib/*/site-packages/horsemat/libhorsemat.so")
    assert re.search(r"libcjson\S* => \S*horsemat\.libs", run("ldd", library, check=True).stdout)
    run("env/bin/horsemat", "demo", "-o", "out", check=True)
    assert np.array_equal(hm.Image.open("out/brick.png"), hm.render(hm.presets["brick"]))
    run("env/bin/horsemat", "compile", "PBR", "-o", "out", "--target", "hlsl", check=True, **without_gl())
    run("env/bin/horsemat", "validate", hm.presets.path, check=True, **without_gl())
