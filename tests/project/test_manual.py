"""Every sample in the README and in docs/ is run, and every link leads somewhere."""

import json
import re
import shlex
import shutil
import sys
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner

import horsemat as hm
from helpers import ROOT, document, mottled, run, samples, write
from horsemat._ui.cli import main

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]

# These set up what the tests run in, or are too slow for them. test_packages.py runs the rest.
SET_UP = (
    "make ",
    "pytest ",
    "tools/install-packages.sh",
    "pip install .",
    "apt install",
    "python benchmarks/",
)
IN_TEST_PACKAGES = ("cmake ", "export PKG_CONFIG_PATH", "cc ", "./thumbnail ")


@pytest.fixture(autouse=True)
def files_that_the_samples_name(in_a_fresh_folder, monkeypatch):
    for folder in ("materials", "old", "new"):
        write(f"project/{folder}/plain.material.json", document("Unlit"))
    monkeypatch.chdir("project")
    write("downloads/rock_color.png", mottled(150, 100, 50))
    write("sky.hdr", b"#?RADIANCE\n\n-Y 1 +X 2\n" + b"\x80" * 8)
    shutil.copy(ROOT / "examples/graphs/veined_stone.mtlx", ".")
    shutil.copytree(ROOT / "examples/graphs", "graphs")
    for name in ("my", "rim"):
        shutil.copy(ROOT / "examples/shaders/rim.matershader", f"{name}.matershader")
    write("rules.toml", "max_texture_size = 2048")
    write("chair.usda", '#usda 1.0\ndef Cube "chair" {}\n')
    shutil.copy(hm.convert("old", "glb", to="glb").outputs[0], "chair.glb")


def succeed(*arguments):
    result = CliRunner().invoke(main, arguments, catch_exceptions=False)
    assert result.exit_code == 0, (arguments, result.output)
    return result.stdout


def run_sh(sample):
    for line in sample.splitlines():
        program, *arguments = shlex.split(line.partition(" > ")[0], comments=True)
        if program == "horsemat":
            if "-o" in arguments and (output := arguments[arguments.index("-o") + 1]) != "materials/":
                shutil.rmtree(output, ignore_errors=True)  # each line stands alone
            succeed(*arguments)
        elif program == "git":
            identity = "-c user.name=a -c user.email=a@example.org -c commit.gpgsign=false"
            run(
                "sh",
                "-c",
                f"git init -qb main; git add .; git {identity} commit -qm a; git switch -qc change; {line}",
                check=True,
            )
        else:
            assert line.startswith(SET_UP + IN_TEST_PACKAGES), line


def with_the_misspelling():
    lines = ["{", '  "shader": "PBR",', '  "parameters": {', *[""] * 5]
    write(
        "metals/iron.material.json",
        "\n".join([*lines, '    "roughnes": { "type": "scalar", "value": 0.35 }', "}}"]),
    )
    return hm.validate("metals", fast=True)


def run_json(sample):
    given = json.loads(sample)
    if "diagnostics" in given:
        report = with_the_misspelling().to_dict()
        assert report == given | {"summary": given["summary"] | {"files": 1}}
        return
    for entry in given["parameters"].values():
        if entry["type"] == "texture":
            write(entry["value"], mottled(128, 128, 255))
    assert np.asarray(hm.render(write("a.material.json", sample), size=8)).any()


def run_toml(sample):
    write("materials/horsemat.toml", sample), write("materials/studio.schema.json", {})
    assert "invalid-config" not in str(hm.validate("materials"))


def run_glsl(sample):
    assert hm.validate(write("a.matershader", sample)).ok


def run_make(sample):
    write("Makefile", sample.replace("horsemat ", f"{sys.executable} -m horsemat "))
    run("make", check=True)
    assert run("make", "--question").returncode == 0 and Path("build/rim.frag.spv").exists()


def run_c(sample):
    """It is made of lines from the header, or from an example that test_packages.py runs."""
    sources = [ROOT / "libhorsemat/include/horsemat.h", *(ROOT / "libhorsemat/examples").glob("*.c")]
    code = "".join("".join(path.read_text() for path in sources).replace("HM_API", "").split())
    assert [line for line in sample.splitlines() if "".join(line.split()) not in code] == []


def run_text(sample):
    if "roughnes" in sample:
        assert str(with_the_misspelling().errors[0]) == sample.rstrip()


RUNNERS = {
    "sh": run_sh,
    "json": run_json,
    "toml": run_toml,
    "glsl": run_glsl,
    "make": run_make,
    "c": run_c,
    "": run_text,
}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.relative_to(ROOT).as_posix())
def test_a_pages_samples_run(page):
    names = {}
    for language, sample in samples(page):
        if language == "python":
            exec(sample, names)
        else:
            RUNNERS[language](sample)


def test_every_page_opens_with_an_example():
    for page in PAGES:
        opening = page.read_text("utf-8").partition("\n## ")[0]
        assert re.search(r"```\w", opening), page.name


def test_every_link_leads_somewhere():
    for page in [*PAGES, ROOT / "CHANGELOG.md"]:
        for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
            target = page.parent / (file or page.name)
            assert target.exists(), (page.name, file)
            if anchor:
                headings = re.findall(r"(?m)^#+ (.*)", target.read_text("utf-8"))
                assert anchor in [
                    re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings
                ], anchor
