"""The statements of an OBJ file, gathered into packed arrays."""

from __future__ import annotations

import itertools
from array import array
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from horsemat._formats.import_context import ImportContext
from horsemat._model.image_stats import Array

from .obj_numbers import parse_faces, parse_rows

_MIN_NUMBERS = {"v": 3, "vt": 1, "vn": 3}
_DEFAULTS = {"v": [0.0] * 3 + [-1.0] * 3, "vt": [0.0] * 2, "vn": [0.0] * 3}  # -1 means no colour


def _joined_lines(blocks: Iterable[str]) -> Iterator[list[str]]:
    """Split each block into lines. A continued line is left blank, and its text moves to the next."""
    continued: list[str] = []
    for block in blocks:
        lines = block.removesuffix("\n").split("\n")
        for at, line in enumerate(lines) if continued or "\\" in block else ():
            if line.endswith("\\") and "#" not in line:
                continued.append(line[:-1])
                lines[at] = ""
            elif continued:
                lines[at] = " ".join([*continued, line])
                continued = []
        yield lines


class _SortedLines(NamedTuple):
    rows: dict[str, list[str]]
    """What follows the keyword of each vertex or face statement, by that keyword."""
    line_indices: dict[str, list[int]]
    """The index of each row's line."""
    switches: list[tuple[int, str]]
    """The lines that switch material or smoothing group, each with the number of faces before it."""
    undrawn: list[int]
    """The indices of the lines that hold points, lines, curves or free-form surfaces."""


def _sort_lines(lines: list[str]) -> _SortedLines:
    found = _SortedLines(
        {key: [] for key in (*_MIN_NUMBERS, "f")}, {key: [] for key in (*_MIN_NUMBERS, "f")}, [], []
    )
    rows, line_indices, switches, undrawn = found
    key, text = lines[0].partition(" ")[0], "\n" + "\n".join(lines)
    if key in rows and "#" not in text and len(uniform_rows := text.split(f"\n{key} ")[1:]) == len(lines):
        rows[key] = uniform_rows
        line_indices[key] = list(range(len(lines)))
        return found
    for at, line in enumerate(lines):
        words = (line.partition("#")[0] if "#" in line else line).split(None, 1)
        if words and words[0] in rows:
            rows[words[0]].append(words[1] if len(words) > 1 else "")
            line_indices[words[0]].append(at)
        elif words and words[0] in ("usemtl", "s"):
            switches.append((len(rows["f"]), line))
        elif words and words[0] in ("p", "l", "curv", "surf"):
            undrawn.append(at)
    return found


def _kept_count(key: str, given: int) -> int:
    """Return how many of a statement's numbers are used. A vertex colour counts only if it has all three."""
    return 3 if key == "v" and given < 6 else min(given, len(_DEFAULTS[key]))


class ObjStatements:
    """An OBJ file's vertices and faces.

    `_add_line` defines what is accepted. `_add_block` does the same far faster, for blocks with nothing unusual.
    """

    def __init__(self, context: ImportContext, blocks: Iterable[str]) -> None:
        self._lists = {key: array("d", row) for key, row in _DEFAULTS.items()}
        self.faces: dict[tuple[str, str], dict[int, array[int]]] = defaultdict(
            lambda: defaultdict(lambda: array("i"))
        )
        """Three indices for each corner, by material and smoothing group, and then by the polygon's size."""
        self._material = self._group = ""
        first = 1
        has_undrawn = False
        for lines in _joined_lines(blocks):
            block = _sort_lines(lines)
            if block.undrawn and not has_undrawn:
                has_undrawn = True
                message = "points, lines and free-form surfaces are not drawn"
                context.note("dropped-feature", message, line=first + block.undrawn[0])
            try:
                self._add_block(block)
            except ValueError:
                self._add_lines(context, lines, first)
            first += len(lines)

    def table(self, key: str) -> Array:
        """Return a row for each "v", "vt" or "vn" statement. They count from 1, and row 0 stands for none."""
        return np.frombuffer(self._lists[key]).reshape(-1, len(_DEFAULTS[key]))

    def _count(self, key: str) -> int:
        return len(self._lists[key]) // len(_DEFAULTS[key]) - 1

    def _corner(self, word: str) -> list[int]:
        """Parse a corner's position, UV and normal indices."""
        found: list[int] = []
        for part, count in zip((*word.split("/"), "", ""), map(self._count, _DEFAULTS), strict=False):
            index = int(part or 0) if count or not found else 0
            if abs(index) > count or not (index or found):
                raise ValueError
            found.append(index + count + 1 if index < 0 else index)
        return found

    def _add_line(self, line: str) -> None:
        key, *words = line.partition("#")[0].split() or [""]
        if key in _MIN_NUMBERS:
            numbers = [float(word.replace(",", ".")) for word in words]
            if key != "v" and not abs(sum(numbers)) < 1e30:  # as exporters write for a face with no area
                numbers = [0.0, 0.0, 1.0]
            if len(numbers) < _MIN_NUMBERS[key] or not abs(sum(numbers)) < 1e30:
                raise ValueError
            kept = _kept_count(key, len(numbers))
            self._lists[key].extend(numbers[:kept] + _DEFAULTS[key][kept:])
        elif key == "f" and len(words) > 2:
            for word in words:
                self.faces[self._material, self._group][len(words)].extend(self._corner(word))
        elif key == "usemtl":
            self._material = line.strip()[len(key) :].strip()
        elif key == "s":
            self._group = "" if words[:1] in (["off"], ["0"]) else "".join(words) or "1"

    def _add_lines(self, context: ImportContext, lines: list[str], first: int) -> None:
        for number, line in enumerate(lines, first):
            try:
                self._add_line(line)
            except ValueError:
                message = f'"{line.strip()[:60]}" has a number that is missing, malformed or out of range'
                raise context.error(message, line=number) from None

    def _add_block(self, block: _SortedLines) -> None:
        """Add all the lines, or raise ValueError and add none."""
        rows, line_indices, switches, _ = block
        tables = {key: parse_rows(rows[key], fewest) for key, fewest in _MIN_NUMBERS.items() if rows[key]}
        if rows["f"]:
            corners, sizes = parse_faces(rows["f"])
            self._resolve(corners, sizes, line_indices)
            self._add_faces(corners, sizes, switches)
        for _, line in switches:  # this also applies the switches after the last face
            self._add_line(line)
        for key, given in tables.items():
            table, kept = np.tile(_DEFAULTS[key], (len(given), 1)), _kept_count(key, given.shape[1])
            table[:, :kept] = given[:, :kept]
            self._lists[key].frombytes(table.tobytes())

    def _resolve(self, corners: Array, sizes: Array, line_indices: dict[str, list[int]]) -> None:
        """Check that each index refers to a vertex before its face, and make relative indices absolute."""
        faces = np.array(line_indices["f"])
        for indices, key in zip(corners.T, _MIN_NUMBERS, strict=True):
            counts = (self._count(key) + np.searchsorted(line_indices[key], faces)).repeat(sizes)
            indices *= counts > 0
            if (np.abs(indices) > counts).any() or (key == "v" and not indices.all()):
                raise ValueError
            indices += (indices < 0) * (counts + 1)

    def _add_faces(self, corners: Array, sizes: Array, switches: list[tuple[int, str]]) -> None:
        """Add each run of faces that have the same material, smoothing group and size."""
        before: dict[int, list[str]] = defaultdict(list)
        for face, line in switches:
            before[face].append(line)
        cuts = sorted({0, *before, *(np.flatnonzero(np.diff(sizes)) + 1).tolist(), len(sizes)})
        done = 0
        for start, end in itertools.pairwise(cuts):
            for line in before.get(start, ()):
                self._add_line(line)
            size = int(sizes[start])
            run = corners[done : done + (end - start) * size]
            self.faces[self._material, self._group][size].frombytes(run.tobytes())
            done += len(run)
