"""What a program pays for before its first image, and where it keeps its cache."""

from pathlib import Path

import pytest

from helpers import document, script, write
from horsemat._base import cache


def test_the_first_image_imports_no_reader_and_no_slow_module():
    write("a.material.json", document())
    code = """
        import sys
        hm.render(hm.Material("PBR", metallic=1), size=8).save("a.png")
        hm.render(hm.load("a.material.json"), size=8)
        print(*sys.modules)
    """
    slow = {"numpy", "PIL", "hashlib", "tempfile", "platformdirs", "horsemat._formats"}
    imported = script(
        code, HORSEMAT_CACHE_DIR="", XDG_CACHE_HOME=str(Path.cwd()), LOCALAPPDATA=str(Path.cwd())
    )
    assert slow & set(imported.split()) == set()


@pytest.mark.parametrize(
    ("platform", "xdg", "expected"),
    [
        ("linux", "", "/home/a/.cache/horsemat"),
        ("linux", "relative", "/home/a/.cache/horsemat"),
        ("linux", "/xdg", "/xdg/horsemat"),
        ("darwin", "", "/home/a/Library/Caches/horsemat"),
        ("win32", "/xdg", "/local/horsemat/Cache"),
    ],
)
def test_the_cache_is_in_the_systems_usual_folder(platform, xdg, expected, monkeypatch):
    variables = {"HOME": "/home/a", "USERPROFILE": "/home/a", "LOCALAPPDATA": "/local", "XDG_CACHE_HOME": xdg}
    with monkeypatch.context() as patch:
        for name, value in {**variables, "HORSEMAT_CACHE_DIR": ""}.items():
            patch.setenv(name, value)
        patch.setattr("sys.platform", platform)
        folder = cache.cache_folder()
    cache._folder_for.cache_clear()
    assert folder == Path(expected)
