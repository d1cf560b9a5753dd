"""Running Microsoft's and Apple's shader compilers, if they are on PATH."""

from __future__ import annotations

import os
from dataclasses import dataclass
from pathlib import Path

from horsemat._base.errors import InputError

# For each target: the compiler's name, the suffix of its input, and the suffix of its output.
_COMPILERS = {"hlsl": ("dxc", "hlsl", "dxil"), "msl": ("metal", "metal", "metallib")}
_PROFILES = {"vert": "vs_6_0", "frag": "ps_6_0"}
_SECONDS_ALLOWED = 300


@dataclass(frozen=True)
class Tool:
    """A vendor's compiler, with the file suffixes of its input and its output."""

    path: Path
    source_suffix: str
    suffix: str

    def identity(self) -> tuple[str, int]:
        return str(self.path), self.path.stat().st_mtime_ns

    def run(self, stage: str, code: bytes) -> bytes:
        import subprocess
        import tempfile

        with tempfile.TemporaryDirectory() as folder:
            source = Path(folder, f"{stage}.{self.source_suffix}")
            result = Path(folder, f"{stage}.{self.suffix}")
            source.write_bytes(code)
            flags = ["-T", _PROFILES[stage], "-E", "main", "-Fo"] if self.suffix == "dxil" else ["-o"]
            try:
                command = [str(self.path), *flags, str(result), str(source)]
                done = subprocess.run(
                    command, capture_output=True, text=True, errors="replace", timeout=_SECONDS_ALLOWED
                )
                if done.returncode:
                    raise InputError(
                        f"{self.path.name} could not compile the {stage} stage: {(done.stderr or done.stdout).strip()}"
                    )
                return result.read_bytes()
            except (OSError, subprocess.TimeoutExpired) as error:
                raise InputError(f"{self.path.name} failed: {error}") from None


def find_tool(target: str) -> Tool | None:
    """Return the vendor's compiler for a target, or None if the target has none or it is not on PATH."""
    if target not in _COMPILERS:
        return None
    import shutil

    name, source_suffix, suffix = _COMPILERS[target]
    program = f"{name}.exe" if os.name == "nt" else name
    # On Windows, `which` looks for a bare name in the working folder first, and that may be an untrusted download.
    for folder in filter(None, os.get_exec_path()):
        if path := shutil.which(str(Path(folder, program).absolute())):
            return Tool(Path(path), source_suffix, suffix)
    return None
