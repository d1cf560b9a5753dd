"""Each code has a folder under fixtures/, whose expected.txt is a transcript of commands and what they print."""

import re
import shlex
import shutil
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from helpers import IS_WINDOWS, ROOT, run
from horsemat._base.files import forward_slashes
from horsemat._report.catalog import code_table
from horsemat._ui.cli import main


def replay(commands):
    lines = []
    for command in commands:
        program, *arguments = shlex.split(command)
        if program == "horsemat":
            result = CliRunner().invoke(main, arguments, catch_exceptions=False)
        else:
            result = (
                run(sys.executable, *arguments)
                if program == "python"
                else run(program, *arguments, check=True)
            )
        lines += [f"$ {command}\n", result.stdout]
    return forward_slashes("".join(lines)).replace(f"{Path.cwd().as_posix()}/", "")


@pytest.mark.parametrize("code", code_table())
def test_a_codes_fixture_gives_its_expected_report(code, monkeypatch):
    if IS_WINDOWS and code == "path-absolute":
        pytest.skip("its fixture names a file under /proc")
    monkeypatch.chdir(shutil.copytree(ROOT / "tests/fixtures" / code, "fixture"))
    expected = Path("expected.txt").read_text("utf-8")
    assert f" {code}: " in expected
    assert replay(re.findall(r"(?m)^\$ (.*)", expected)) == forward_slashes(expected)
