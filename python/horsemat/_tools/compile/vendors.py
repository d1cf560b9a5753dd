"""Microsoft's and Apple's compilers, where they are on PATH."""

from __future__ import annotations

import os
from dataclasses import dataclass
from pathlib import Path

from horsemat._base.errors import InputError

_PROFILES = {"vert": "vs_6_0", "frag": "ps_6_0"}
_TIME_LIMIT = 300


@dataclass(frozen=True)
class Tool:
    path: Path
    source_suffix: str
    suffix: str

    def identity(self) -> tuple[str, int]:
        return str(self.path), self.path.stat().st_mtime_ns

    def run(self, stage: str, code: bytes) -> bytes:
        import subprocess
        import tempfile

        with tempfile.TemporaryDirectory() as folder:
            source, result = (
                Path(folder, f"{stage}.{self.source_suffix}"),
                Path(folder, f"{stage}.{self.suffix}"),
            )
            source.write_bytes(code)
            flags = ["-T", _PROFILES[stage], "-E", "main", "-Fo"] if self.suffix == "dxil" else ["-o"]
            try:
                command = [str(self.path), *flags, str(result), str(source)]
                done = subprocess.run(
                    command, capture_output=True, text=True, errors="replace", timeout=_TIME_LIMIT
                )
                if done.returncode:
                    raise InputError(
                        f"{self.path.name} refused the {stage} stage: {(done.stderr or done.stdout).strip()}"
                    )
                return result.read_bytes()
            except (OSError, subprocess.TimeoutExpired) as error:
                raise InputError(f"{self.path.name} failed: {error}") from None


def find_tool(target: str) -> Tool | None:
    import shutil

    name, *suffixes = {"hlsl": ("dxc", "hlsl", "dxil"), "msl": ("metal", "metal", "metallib")}.get(
        target, ("",)
    )
    # Each folder is named, since on Windows `which` would first try the working folder, which may be a download.
    program = f"{name}.exe" if os.name == "nt" else name
    found = (
        shutil.which(str(Path(folder, program).absolute()))
        for folder in os.get_exec_path()
        if name and folder
    )
    path = next(filter(None, found), None)
    return Tool(Path(path), *suffixes) if path else None
