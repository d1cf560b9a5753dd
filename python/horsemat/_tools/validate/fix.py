"""Repairing what has exactly one right answer."""

from __future__ import annotations

import json
import os
import re
from collections import defaultdict
from collections.abc import Container, Iterable
from pathlib import Path

from horsemat._base.diagnostic import Diagnostic
from horsemat._base.errors import InputError
from horsemat._base.files import absolute, write_atomically
from horsemat._base.location import find_value
from horsemat._report.catalog import diagnostic

# How one character is written in a JSON string. The first kind is a surrogate pair.
_CHARACTER = re.compile(r'\\u[dD][89abAB]..\\u....|\\u....|\\.|[^"\\]')


def _repaired(text: str, pointer: str, right: str) -> str:
    """Replace the string at a pointer. Only letter case and slashes change, and the rest keeps its bytes."""
    start = find_value(text, pointer)
    if start is None or text[start] != '"':
        return text
    end = json.JSONDecoder().raw_decode(text, start)[1]
    written = _CHARACTER.findall(text, start + 1, end - 1)
    if len(written) != len(right):
        return text
    kept = (old if json.loads(f'"{old}"') == new else new for old, new in zip(written, right, strict=True))
    return text[: start + 1] + "".join(kept) + text[end - 1 :]


def _fix_file(path: Path, repairs: Iterable[Diagnostic]) -> bool:
    text = before = path.read_bytes().decode()
    for each in repairs:
        text = _repaired(text, each.pointer or "", each.replacement or "")
    if text != before:
        write_atomically(path, text.encode(), is_source=True)
    return text != before


def files_within(files: Iterable[str], sources: Iterable[str]) -> set[str]:
    """Keep the files that may be fixed: no links, and nothing behind a link that leaves the sources.

    A link's paths are read from its own folder, so what is right for it may be wrong for the file behind it.
    """
    real_sources = set(map(os.path.realpath, sources))
    return {
        absolute(file)
        for file in files
        if not Path(file).is_symlink() and any(map(Path(os.path.realpath(file)).is_relative_to, real_sources))
    }


def apply_fixes(
    diagnostics: Iterable[Diagnostic], own: Container[str], failures: list[Diagnostic]
) -> list[Path]:
    """Repair the files in `own`, which has absolute paths, and return those that changed."""
    repairs: defaultdict[str, list[Diagnostic]] = defaultdict(list)
    for each in diagnostics:
        if each.replacement and absolute(each.file) in own:
            repairs[each.file].append(each)
    fixed = []
    for file, its in repairs.items():
        try:
            if _fix_file(Path(file), its):
                fixed.append(Path(file))
        except InputError as error:
            failures.append(diagnostic("write-failed", file, str(error)))
        except (OSError, ValueError) as error:
            failures.append(diagnostic("write-failed", file, f"cannot be fixed: {error}"))
    return fixed
