"""Limits that are checked before USD parses or composes a file, since it would crash or run out of memory first."""

from __future__ import annotations

import re
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from horsemat._base.extras import require_extra
from horsemat._formats.import_context import MAX_BINARY_SIZE, ImportContext

MAX_PRIMS = 1_000_000
_MAX_DEPTH = 256
_ARC_FIELDS = ("references", "payload", "inheritPaths", "specializes", "variantSetNames")

_TEXT_SIGNATURE = b"#usda"
# Comments, paths and strings. An unterminated one also matches, so that no text is scanned twice.
_QUOTED = re.compile(
    rb"#[^\r\n]*|//[^\r\n]*|/\*.*?(?:\*/|\Z)|<[^<>\n]*>|@@@.*?(?:@@@|\Z)|@[^@\n]*@?"
    rb'|"""(?:[^\\]|\\.|\\\Z)*?(?:"""|\Z)|"(?:[^"\\\n]|\\.)*"?'
    rb"|'''(?:[^\\]|\\.|\\\Z)*?(?:'''|\Z)|'(?:[^'\\\n]|\\.)*'?",
    re.DOTALL,
)
_STEPS = bytes.maketrans(b"([{)]}", b"\1\1\1\xff\xff\xff")
_NOT_BRACKETS = bytes(each for each in range(256) if each not in b"([{)]}")


def _check_brackets(text: bytes, context: ImportContext) -> None:
    steps = _QUOTED.sub(b"", text).translate(_STEPS, _NOT_BRACKETS)
    if np.frombuffer(steps, np.int8).cumsum(dtype=np.int32).max(initial=0) > _MAX_DEPTH:
        raise context.error(f"its brackets nest more than {_MAX_DEPTH} deep", code="limit-exceeded")


def _packaged_text_layers(package: Path) -> Iterator[bytes]:
    try:
        with zipfile.ZipFile(package) as archive:
            for member in archive.infolist():
                is_encrypted = member.flag_bits & 1
                if member.compress_type == zipfile.ZIP_STORED and not is_encrypted:
                    with archive.open(member) as file:
                        if file.read(len(_TEXT_SIGNATURE)) == _TEXT_SIGNATURE:
                            yield _TEXT_SIGNATURE + file.read()
    except (OSError, EOFError, zipfile.BadZipFile):  # USD reports a damaged package
        return


def check_nesting(path: Path, context: ImportContext) -> None:
    """Raise if a text layer, or one in a package, nests deeply enough to overflow the stack of USD's parser."""
    head = context.contents(path, MAX_BINARY_SIZE, first=len(_TEXT_SIGNATURE))
    with context.inside(path):
        if head == _TEXT_SIGNATURE:
            _check_brackets(context.contents(limit=MAX_BINARY_SIZE), context)
        elif head.startswith(b"PK"):
            for text in _packaged_text_layers(path):
                _check_brackets(text, context)


def _metadata(specs: tuple[Any, ...], key: str, *, default: bool) -> bool:
    """Return the strongest opinion of a prim's specs on a boolean metadata field."""
    return bool(next((each.GetInfo(key) for each in specs if each.HasInfo(key)), default))


def _has_arcs(specs: tuple[Any, ...]) -> bool:
    return any(each.HasInfo(key) for each in specs for key in _ARC_FIELDS)


class _Size(NamedTuple):
    prims: int
    height: int
    """The number of levels of descendants."""


class _PrimCounter:
    """Counts the prims that a stage would compose. Prims that are made of the same specs are composed only once."""

    def __init__(self, cache: Any, context: ImportContext) -> None:
        self._cache = cache
        self._context = context
        self._sizes: dict[tuple[Any, ...], _Size] = {}

    def load_payloads(self, paths: list[Any]) -> None:
        """Include the payloads of these prims. One request for many prims is much faster than one for each."""
        if with_payloads := [each for each in paths if self._cache.ComputePrimIndex(each)[0].hasAnyPayloads]:
            self._cache.RequestPayloads(with_payloads, [])

    def _check(self, count: int, depth: int) -> None:
        if count > MAX_PRIMS:
            raise self._context.error(f"it has more than {MAX_PRIMS} prims", code="limit-exceeded")
        if depth > _MAX_DEPTH:
            raise self._context.error(f"its prims nest more than {_MAX_DEPTH} deep", code="limit-exceeded")

    def measure(self, path: Any, *, is_in_instance: bool = False) -> _Size:
        """Measure a prim with its descendants. The prims that instances share count only once."""
        self._check(0, path.pathElementCount)
        index = self._cache.ComputePrimIndex(path)[0]
        specs = tuple(index.primStack)
        if known := self._sizes.get(specs):
            return _Size(0, known.height) if is_in_instance else known
        is_active = _metadata(specs, "active", default=True)
        is_instance = _metadata(specs, "instanceable", default=False) and _has_arcs(specs)
        children = list(map(path.AppendChild, index.ComputePrimChildNames()[0])) if is_active else []
        self.load_payloads(children)
        prims, height = 1, 0
        for child in children:
            size = self.measure(child, is_in_instance=is_instance)
            prims += size.prims
            height = max(height, size.height + 1)
            self._check(prims, path.pathElementCount + height)
        self._sizes[specs] = _Size(1 if is_instance else prims, height)
        return _Size(prims, height)


def check_composed_size(root: Any, context: ImportContext, session: Any = None, path: Any = "/") -> None:
    """Raise if the prims under a path would be too many or too deep, once they are composed from these layers."""
    pcp = require_extra("pxr.Pcp")
    layers = pcp.LayerStackIdentifier(root, session) if session else pcp.LayerStackIdentifier(root)
    counter = _PrimCounter(pcp.Cache(layers, "usd"), context)
    path = require_extra("pxr.Sdf").Path(path)
    for prefix in path.GetPrefixes():
        counter.load_payloads([prefix])
    counter.measure(path)
