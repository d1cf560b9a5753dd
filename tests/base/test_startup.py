"""What a program pays for before its first image."""

from pathlib import Path

from helpers import document, script, write


def test_the_first_image_imports_no_reader_and_no_slow_module():
    write("a.material.json", document())
    code = """
        import sys
        hm.render(hm.Material("PBR", metallic=1), size=8).save("a.png")
        hm.render(hm.load("a.material.json"), size=8)
        print(*sys.modules)
    """
    slow = {"numpy", "PIL", "hashlib", "horsemat._formats"}
    imported = script(
        code, HORSEMAT_CACHE_DIR="", XDG_CACHE_HOME=str(Path.cwd()), LOCALAPPDATA=str(Path.cwd())
    )
    assert slow & set(imported.split()) == set()
