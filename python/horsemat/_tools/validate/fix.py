"""The automatic fixes of `validate --fix`: the letter case and the slashes of paths."""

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

# Matches one character of a JSON string, escaped or not. The first alternative is a surrogate pair.
_CHARACTER = re.compile(r'\\u[dD][89abAB]..\\u....|\\u....|\\.|[^"\\]')


def _replace_string(text: str, pointer: str, replacement: str) -> str:
    """Replace the string at a JSON Pointer. Characters that do not change keep their original escapes."""
    start = find_value(text, pointer)
    if start is None or text[start] != '"':
        return text
    end = json.JSONDecoder().raw_decode(text, start)[1]
    written = _CHARACTER.findall(text, start + 1, end - 1)
    if len(written) != len(replacement):
        return text
    kept = (
        old if json.loads(f'"{old}"') == new else new for old, new in zip(written, replacement, strict=True)
    )
    return text[: start + 1] + "".join(kept) + text[end - 1 :]


def _fix_file(path: Path, repairs: Iterable[Diagnostic]) -> bool:
    text = before = path.read_bytes().decode()
    for each in repairs:
        text = _replace_string(text, each.pointer or "", each.replacement or "")
    if text != before:
        write_atomically(path, text.encode(), is_source=True)
    return text != before


def files_within(files: Iterable[str], sources: Iterable[str]) -> set[str]:
    """Return the absolute paths of the files that may be fixed: those inside the sources that are not links.

    Paths in a linked file are resolved from the link's folder, so a fix for the link may be wrong for its target.
    """
    real_sources = set(map(os.path.realpath, sources))
    return {
        absolute(file)
        for file in files
        if not Path(file).is_symlink() and any(map(Path(os.path.realpath(file)).is_relative_to, real_sources))
    }


def apply_fixes(
    diagnostics: Iterable[Diagnostic], fixable: Container[str], failures: list[Diagnostic]
) -> list[Path]:
    """Fix the files in `fixable`, which holds absolute paths. Return the files that changed."""
    repairs: defaultdict[str, list[Diagnostic]] = defaultdict(list)
    for each in diagnostics:
        if each.replacement and absolute(each.file) in fixable:
            repairs[each.file].append(each)
    fixed = []
    for file, file_repairs in repairs.items():
        try:
            if _fix_file(Path(file), file_repairs):
                fixed.append(Path(file))
        except InputError as error:
            failures.append(diagnostic("write-failed", file, str(error)))
        except (OSError, ValueError) as error:
            failures.append(diagnostic("write-failed", file, f"cannot be fixed: {error}"))
    return fixed
