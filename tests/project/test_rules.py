"""The rules that the repository keeps."""

import re
import runpy

from helpers import ROOT

SOURCES = ROOT / "libhorsemat/src"


def test_no_gl_name_appears_outside_its_backend():
    pattern = re.compile(r"\b(GL_(?!BACKEND)[A-Z]|EGL_|GL[a-z]{3,}\b|(gl|egl|glfw)[A-Z])|<glad/e?gl")
    outside = [path for path in SOURCES.rglob("*.[ch]") if path.parent.name != "gl"]
    assert [path.name for path in outside if pattern.search(path.read_text())] == []


def test_nothing_outside_its_folder_names_an_explicit_api_or_asks_which_backend_it_has():
    outside = [path for path in SOURCES.rglob("*.[ch]") if "gpu" not in path.relative_to(SOURCES).parts]
    pattern = re.compile(r"\bvk[A-Z]|gpu/(vulkan|d3d12)|ID3D12|HM_BACKEND_|(\.|->)backend\b")
    assert [path.name for path in outside if pattern.search(path.read_text())] == []


def test_generated_files_have_not_drifted(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "tools")
    for name, text in runpy.run_path(str(ROOT / "tools/generate.py"))["text_files"]().items():
        assert (ROOT / name).read_text("utf-8") == text, f"run `make generate` to update {name}"


def files_with(pattern):
    files = (*SOURCES.rglob("*.[ch]"), *SOURCES.with_name("compiler").glob("*.c"))
    return sorted(path.name for path in files if re.search(pattern, path.read_text("utf-8")))


def test_one_c_file_for_each_system_calls_it():
    pattern = r"<(unistd|pthread|dlfcn|dirent|fcntl|windows|sys/\w+)\.h>|\b(getenv|fopen)\("
    assert files_with(pattern) == ["os_posix.c", "os_windows.c", "wgl_context.c"]


def test_one_header_has_every_compiler_extension():
    pattern = r"__(attribute|builtin|asm|declspec|extension|typeof|int128|restrict|GNUC|x86_64)|(?m:^#pragma (?!once))"
    assert files_with(pattern) == ["compiler.h"]
