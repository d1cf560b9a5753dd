"""Makes seeds for fuzz.py of sample files. A seed is one input, so it takes in the files that its sample refers to."""

from __future__ import annotations

import base64
import contextlib
import json
import os
import re
import struct
from collections.abc import Iterable, Iterator
from pathlib import Path

LARGEST_INPUT = 16384


def _joined(first: bytes, others: Iterable[tuple[str, bytes]]) -> bytes:
    """Join files as tests/fuzz_targets.py splits them."""
    return first + b"".join(b"\n==> %s <==\n%s" % (name.encode(), contents) for name, contents in others)


def _near(path: Path, pattern: str) -> list[Path]:
    """List files in a sample's folder, or in the one above where that looks like a project's."""
    is_in_project = path.parent.name.lower() == "materials"
    return sorted(filter(os.path.isfile, path.parents[is_in_project].rglob(pattern)))[:200]


def _gltf(path: Path, data: bytes) -> bytes:
    """Embed the buffers in the JSON, where fuzz_python.py knows how to change them."""
    binary = b""
    if data.startswith(b"glTF"):
        end = 20 + struct.unpack_from("<I", data, 12)[0]
        data, binary = data[20:end], data[end + 8 :]
    document = json.loads(data)
    for buffer in document["buffers"]:
        if not buffer.get("uri", "").startswith("data:") and "extensions" not in buffer:
            contents = (path.parent / buffer["uri"]).read_bytes() if "uri" in buffer else binary
            buffer["uri"] = f"data:application/octet-stream;base64,{base64.b64encode(contents).decode()}"
    return json.dumps(document).encode()


def _unity(path: Path, data: bytes) -> bytes:
    others = []
    for meta in _near(path, "*.meta"):
        contents, asset = meta.read_bytes(), meta.with_suffix("")
        guid = re.search(rb"guid: (\w{32})", contents)
        if guid and guid[1] in data:
            name = f"asset{len(others)}{asset.suffix}"
            others.append((f"{name}.meta", contents))
            if asset.suffix in (".mat", ".shader", ".shadergraph"):
                others.append((name, asset.read_bytes()))
    return _joined(data, others)


def _godot(path: Path, data: bytes) -> bytes:
    others = [
        (each.name, each.read_bytes()) for each in _near(path, "*.import") if each.stem.encode() in data
    ]
    flat = re.sub(rb'path="(res://)?[^"]*/', rb'path="\1', data)
    return _joined(flat, [*others, ("project.godot", b"")])


def _with_named_files(path: Path, data: bytes) -> bytes:
    names = {each.decode() for each in re.findall(rb"\w+\.(?:glsl|matershader|mtlx|mtl|usda)\b", data)}
    files = (path.with_name(name) for name in sorted(names - {path.name}))
    return _joined(data, [(each.name, each.read_bytes()) for each in files if each.is_file()])


_PREPARERS = {
    **dict.fromkeys([".gltf", ".glb"], _gltf),
    **dict.fromkeys([".tres", ".tscn"], _godot),
    **dict.fromkeys([".mtlx", ".usda", ".obj"], _with_named_files),
    ".mat": _unity,
}


def seeds_in(folders: Iterable[Path], suffixes: tuple[str, ...]) -> Iterator[bytes]:
    for folder in folders:
        for path in folder.rglob("*"):
            if path.name.endswith(suffixes) and os.path.isfile(path) and path.stat().st_size <= LARGEST_INPUT:  # noqa: PTH113
                seed = path.read_bytes()
                with contextlib.suppress(
                    OSError, ValueError, LookupError, TypeError, AttributeError, struct.error
                ):
                    seed = _PREPARERS[path.suffix](path, seed)  # a damaged sample stays as it is
                if len(seed) <= LARGEST_INPUT:
                    yield seed
