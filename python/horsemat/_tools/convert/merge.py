"""The three-way merge of a material file: the source's last version, the user's edits, and its new version."""

from __future__ import annotations

import json
import posixpath
from collections.abc import Container, Mapping
from typing import Any, NamedTuple, TypeAlias

from horsemat._model.document import Document

Part: TypeAlias = tuple[str, ...]
"""The JSON path of one unit of merging: a parameter, a state, a keyword, a metadata item, or a top-level key."""

Parts: TypeAlias = dict[Part, Any]

SHADER: Part = ("shader",)
GRAPH: Part = ("metadata", "materialx")
SHADER_PARTS = [SHADER, GRAPH]
"""A generated shader and the graph that it came from. They are only ever changed together."""

_TABLES = ("parameters", "states", "metadata")
_MAX_SHOWN = 160


def parse(contents: bytes) -> Document | None:
    """Parse a material file. Return None if it is not a strict JSON object, and so cannot be merged."""

    def reject_constant(_constant: str) -> None:
        raise ValueError

    def reject_duplicates(members: list[tuple[str, Any]]) -> dict[str, Any]:
        if len(dict(members)) < len(members):
            raise ValueError
        return dict(members)

    try:
        document = json.loads(contents, parse_constant=reject_constant, object_pairs_hook=reject_duplicates)
    except (ValueError, RecursionError):
        return None
    return document if isinstance(document, dict) else None


def split(document: Document) -> Parts:
    """Flatten a document into its parts."""
    parts: Parts = {}
    for key, value in document.items():
        if key in _TABLES and isinstance(value, dict):
            parts |= {(key, name): each for name, each in value.items()}
        elif key == "keywords" and isinstance(value, list) and all(isinstance(each, str) for each in value):
            parts |= {(key, name): True for name in value}
        else:
            parts[key,] = value
    return parts


def join(parts: Mapping[Part, Any]) -> Document:
    """Build a document from its parts."""
    document: Document = {}
    for (key, *name), value in parts.items():
        if not name:
            document[key] = value
        elif key == "keywords":
            document.setdefault(key, []).append(name[0])
        else:
            document.setdefault(key, {})[name[0]] = value
    return document


def differences(first: Mapping[Part, Any], second: Mapping[Part, Any]) -> list[Part]:
    """List the parts that have different values, or that only one side has."""
    return [
        part
        for part in {**first, **second}
        if (part in first, first.get(part)) != (part in second, second.get(part))
    ]


def take(parts: Parts, source: Mapping[Part, Any], chosen: list[Part]) -> Parts:
    """Return `parts` with each chosen part copied from `source`, or removed if `source` lacks it."""
    taken = parts | {part: source[part] for part in chosen if part in source}
    return {part: value for part, value in taken.items() if part in source or part not in chosen}


class Merge(NamedTuple):
    merged: Parts
    """The edited document with the source's changes applied, except for those that conflict."""
    conflicts: list[Part]


def merge(base: Parts, edited: Parts, fresh: Parts, also_edited: Container[Part] = ()) -> Merge:
    """Merge the source's changes into an edited document.

    `base` is the source's last version, and `fresh` its new one. `also_edited` lists the parts whose texture or
    shader file was edited, which count as edits too.
    """
    differing = differences(edited, fresh)
    changed = [part for part in differences(base, fresh) if part in differing]
    edits = differences(base, edited)
    # Compare by prefix, since a table on one side may have been replaced by a plain value on the other.
    conflicts = [
        part
        for part in changed
        if part in also_edited or any(part[: len(each)] == each[: len(part)] for each in edits)
    ]
    is_shader_in_conflict = (
        SHADER in conflicts or GRAPH in conflicts or (GRAPH in changed and SHADER in edits)
    )
    if is_shader_in_conflict:
        conflicts += [part for part in SHADER_PARTS if part in differing and part not in conflicts]
    return Merge(take(edited, fresh, [part for part in changed if part not in conflicts]), conflicts)


def paths_in(part: Part, value: Any) -> list[str]:
    """List the file paths in a part: those of a texture parameter, or of the shader."""
    if part[0] == "parameters" and isinstance(value, dict) and value.get("type") == "texture":
        value = value.get("value")
    elif part != SHADER:
        return []
    return [each for each in (value if isinstance(value, list) else [value]) if isinstance(each, str)]


def outputs_in(document: str, part: Part, parts: Parts) -> list[str]:
    """List the file paths in a part, relative to the output folder. `document` is relative to that folder too."""
    folder = posixpath.dirname(document)
    return [posixpath.normpath(posixpath.join(folder, each)) for each in paths_in(part, parts.get(part))]


def describe(part: Part, parts: Mapping[Part, Any]) -> str:
    """Format a part's value for a message."""
    if part not in parts:
        return "nothing"
    value = parts[part]
    if part[0] == "parameters" and isinstance(value, dict):
        value = {key: each for key, each in value.items() if key != "type"}
        value = value["value"] if value.keys() == {"value"} else value
    text = json.dumps(value, ensure_ascii=False)
    return text if len(text) <= _MAX_SHOWN else f"{text[:_MAX_SHOWN]}..."
