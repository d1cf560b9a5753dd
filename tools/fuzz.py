"""Fuzzes the readers of users' files under ASan and UBSan: fuzz.py [--minutes N] [TARGET...]

It needs clang with libFuzzer, and Atheris. The seeds are the files that the tests write. Inputs that fail are left in
build/fuzz/found; once one is fixed, it belongs in tests/findings, which `make test` replays.
"""

from __future__ import annotations

import argparse
import hashlib
import os
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from fuzz_seeds import LARGEST_INPUT, seeds_in

ROOT = Path(__file__).resolve().parent.parent
BUILD = Path(os.environ.get("HORSEMAT_FUZZ_DIR") or ROOT / "build/fuzz")

# The program in libhorsemat/fuzz, and the seeds' suffixes.
C_TARGETS = {
    "document": ("document", [".json"]),
    "shader": ("shader", [".matershader"]),
    "png": ("png", [".png"]),
    "jpeg": ("jpeg", []),
    "containers": ("image", [".dds", ".ktx2"]),
    "exr": ("image", [".exr"]),
    "images": ("image", [".jpg", ".bmp", ".tga", ".hdr", ".dat"]),
    "mesh": ("mesh", []),
}
# Those of tests/fuzz_targets.py.
PYTHON_TARGETS = {
    "gltf": [".gltf", ".glb"],
    "gltf-mesh": [".gltf", ".glb"],
    "usd-mesh": [".usda"],
    "obj": [".obj"],
    "mtl": [".mtl"],
    "unity": [".mat"],
    "materialx": [".mtlx"],
    "usd": [".usda"],
    "godot": [".tres", ".tscn"],
    "material": [".material.json"],
    "usdz": [".usdz", ".usda"],
    "zip": [".zip", ".names"],
    "config": [".toml"],
    "codecs": [".tif", ".psd", ".exr", ".ktx2", ".webp", ".avif", ".gif"],
    "records": [],
}
SEEDING_TESTS = [
    "formats",
    "model",
    "sources/test_archives.py",
    "tools/test_convert.py",
    "tools/test_validate.py",
]


def run(*command: object, **environment: str) -> int:
    return subprocess.run(list(map(str, command)), env=os.environ | environment, cwd=ROOT).returncode


def build(target: str) -> Path:
    options = [
        "-DHORSEMAT_SANITIZE=address,undefined,fuzzer-no-link",
        "-DHORSEMAT_TESTS=ON",
        "-DHORSEMAT_COMPILER=OFF",
    ]
    options += ["-DCMAKE_BUILD_TYPE=Debug", "-DCMAKE_C_FLAGS=-O2", f"-DPython_EXECUTABLE={sys.executable}"]
    folder, clang = BUILD / "build", "clang"
    failed = run("cmake", "-B", folder, "-G", "Ninja", "--log-level=WARNING", *options, CC=clang)
    if failed or run("cmake", "--build", folder, "--target", target):
        sys.exit("the build failed")
    return folder / "libhorsemat"


def seeds(suffixes: list[str]) -> Iterator[bytes]:
    written = BUILD / "written"
    if not written.exists():
        tests = (f"tests/{name}" for name in SEEDING_TESTS)
        run(sys.executable, "-m", "pytest", "-n", "auto", f"--basetemp={written}", *tests, HORSEMAT_SHARED="")
    folders = [written, *(ROOT / name for name in ("tests", "examples", "shaders", "python"))]
    return seeds_in(folders, tuple(suffixes))


def fuzz(target: str, minutes: float) -> int:
    corpus, found = BUILD / "corpus" / target, BUILD / "found" / target
    corpus.mkdir(parents=True, exist_ok=True)
    found.mkdir(parents=True, exist_ok=True)
    for seed in seeds(C_TARGETS[target][1] if target in C_TARGETS else PYTHON_TARGETS[target]):
        (corpus / hashlib.sha1(seed).hexdigest()).write_bytes(seed)
    options = [corpus, f"-artifact_prefix={found}/", f"-max_len={LARGEST_INPUT}", "-rss_limit_mb=4096"]
    options += [f"-max_total_time={round(60 * minutes)}", "-print_final_stats=1"]
    options.append("-entropic_scale_per_exec_time=1")  # or a few slow seeds would take most of the time

    if target in C_TARGETS:
        program = f"fuzz_{C_TARGETS[target][0]}"
        return run(build(program) / "fuzz" / program, *options, "-timeout=20")
    import atheris

    runtime = Path(atheris.path())  # libFuzzer looks for the mutator as it starts, so that is preloaded too
    sanitized = {
        "HORSEMAT_LIBRARY": str(build("horsemat") / "libhorsemat.so"),
        "LD_PRELOAD": " ".join(
            map(str, [runtime / "asan_with_fuzzer.so", *runtime.glob("atheris/custom_mutator.*.so")])
        ),
        "ASAN_OPTIONS": "detect_leaks=0:allocator_may_return_null=1:malloc_context_size=0:quarantine_size_mb=16",
    }
    options += ["-timeout=60", "-report_slow_units=60"]  # traced Python under ASan is ten times slower
    status = run(sys.executable, ROOT / "tools/fuzz_python.py", target, found, *options, **sanitized)
    return status or len(list(found.iterdir()))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("targets", nargs="*", help=", ".join([*C_TARGETS, *PYTHON_TARGETS]))
    parser.add_argument("--minutes", type=float, default=10, help="for each")
    given = parser.parse_args()
    failed = [each for each in given.targets or [*C_TARGETS, *PYTHON_TARGETS] if fuzz(each, given.minutes)]
    sys.exit(f"{', '.join(failed)} failed: see {BUILD / 'found'}" if failed else 0)
