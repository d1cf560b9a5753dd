"""The three-way merge of a material file: what its source gave before, what an artist made of it, and what is new."""

from __future__ import annotations

import json
from collections.abc import Container, Mapping
from typing import Any, NamedTuple, TypeAlias

from horsemat._model.document import Document

Part: TypeAlias = tuple[str, ...]
"""What is merged as a whole, by its keys: one parameter, state, keyword or item of metadata, or any other key."""

Parts: TypeAlias = dict[Part, Any]

_TABLES = ("parameters", "states", "metadata")
_MAX_SHOWN = 160


def parse(contents: bytes) -> Document | None:
    """Read a material file, or return None if it is too broken to merge."""

    def refuse(_constant: str) -> None:
        raise ValueError

    def unrepeated(members: list[tuple[str, Any]]) -> dict[str, Any]:
        if len(dict(members)) < len(members):
            raise ValueError
        return dict(members)

    try:
        document = json.loads(contents, parse_constant=refuse, object_pairs_hook=unrepeated)
    except (ValueError, RecursionError):
        return None
    return document if isinstance(document, dict) else None


def split(document: Document) -> Parts:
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
    return [
        part
        for part in {**first, **second}
        if (part in first, first.get(part)) != (part in second, second.get(part))
    ]


def take(parts: Parts, source: Mapping[Part, Any], chosen: list[Part]) -> Parts:
    """Return `parts`, with the chosen ones as they are in `source`, or absent as they are there."""
    taken = parts | {part: source[part] for part in chosen if part in source}
    return {part: value for part, value in taken.items() if part in source or part not in chosen}


class Merge(NamedTuple):
    merged: Parts
    """The edited document with the source's changes, but for those that conflict."""
    conflicts: list[Part]


def merge(base: Parts, edited: Parts, fresh: Parts, also_edited: Container[Part] = ()) -> Merge:
    """Merge the source's changes into an edited document. `also_edited` are parts whose files were edited."""
    unlike = differences(edited, fresh)
    changed = [part for part in differences(base, fresh) if part in unlike]
    edits = differences(base, edited)
    # A table on one side may be something else on the other.
    conflicts = [
        part
        for part in changed
        if part in also_edited or any(part[: len(each)] == each[: len(part)] for each in edits)
    ]
    return Merge(take(edited, fresh, [part for part in changed if part not in conflicts]), conflicts)


def paths_in(part: Part, value: Any) -> list[str]:
    """List the paths that a part names."""
    if part[0] == "parameters" and isinstance(value, dict) and value.get("type") == "texture":
        value = value.get("value")
    elif part != ("shader",):
        return []
    return [each for each in (value if isinstance(value, list) else [value]) if isinstance(each, str)]


def describe(part: Part, parts: Mapping[Part, Any]) -> str:
    """Word a part's value for a message."""
    if part not in parts:
        return "nothing"
    value = parts[part]
    if part[0] == "parameters" and isinstance(value, dict):
        value = {key: each for key, each in value.items() if key != "type"}
        value = value["value"] if value.keys() == {"value"} else value
    text = json.dumps(value, ensure_ascii=False)
    return text if len(text) <= _MAX_SHOWN else f"{text[:_MAX_SHOWN]}..."
