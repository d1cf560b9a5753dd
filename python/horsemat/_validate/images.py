"""Texture files: whether they decode, and which are spare."""

from __future__ import annotations

import contextlib
import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

import numpy as np

from .._codes import diagnostic
from .._errors import InputError
from .._files import content_hash, files_under, shown
from .._image import SUFFIXES, Image
from .._pixels import Facts, measure
from .._report import Diagnostic
from .._signature import recorded
from .subject import Subject


def examine(path: str) -> Facts | str:
    """What is in an image, or why it cannot be read."""
    try:
        return measure(np.asarray(Image.open(path)))
    except InputError as error:
        return str(error).removeprefix(f"{path}: ")


def check_readable(subject: Subject, failures: Mapping[str, str]) -> Iterator[Diagnostic]:
    for map_ in subject.maps:
        for file in failures.keys() & map_.files:
            code = "lfs-pointer" if "Git LFS" in failures[file] else "unreadable-image"
            yield subject.about(map_, code, f'"{shown(file)}" cannot be used: {failures[file]}', file=file)


def check_layers(subject: Subject, facts: Mapping[str, Facts]) -> Iterator[Diagnostic]:
    for map_ in (each for each in subject.maps if len(each.files) > 1):
        forms = {
            file: f"{each.width} x {each.height}, {8 * each.sample_size} bits"
            for file in map_.files
            if (each := facts.get(file))
        }
        first = next(iter(forms), "")
        for file, form in forms.items():
            if form != forms[first]:
                message = f'"{Path(file).name}" is {form}, but "{Path(first).name}" is {forms[first]}'
                yield subject.about(map_, "layer-mismatch", message, file=file)
        if first and map_.type == "TextureCube" and facts[first].width != facts[first].height:
            yield subject.about(
                map_, "layer-mismatch", f"a cube's faces are square, not {forms[first]}", file=first
            )


def find_unused(roots: Iterable[str], used: Iterable[str], broken: Iterable[Path]) -> Iterator[Diagnostic]:
    """What a `broken` material uses is not known, so any name that one of them mentions counts as used."""
    real = set(map(os.path.realpath, used))
    mentioned = set()
    for path in broken:
        with contextlib.suppress(OSError):
            words = path.read_text("utf-8", "replace").replace("\0", "").lower() if path.is_file() else ""
            mentioned.update(words.translate(str.maketrans("'\\/", '"""')).split('"'))
    mentioned.update(Path(path).name.lower() for path in real if not Path(path).is_file())
    for root in roots:
        for path in files_under(Path(root), SUFFIXES):
            with contextlib.suppress(OSError):
                if os.path.realpath(path) in real or path.name.lower() in mentioned:
                    continue
                if path.is_file() and recorded(str(path)) is None:
                    yield diagnostic("unused-texture", path, "no material uses this image")


def find_duplicates(files: Iterable[str]) -> Iterator[Diagnostic]:
    """Only files of equal size are read. Links to one file are not copies."""
    by_size: defaultdict[int, dict[tuple[int, int], str]] = defaultdict(dict)
    for file in sorted(files):
        with contextlib.suppress(OSError):
            info = Path(file).stat()
            by_size[info.st_size].setdefault((info.st_dev, info.st_ino), file)
    firsts: dict[str, str] = {}
    for file in (file for group in by_size.values() if len(group) > 1 for file in group.values()):
        with contextlib.suppress(InputError):
            if (first := firsts.setdefault(content_hash(file), file)) != file:
                yield diagnostic("duplicate-texture", shown(file), f'this is a copy of "{shown(first)}"')
