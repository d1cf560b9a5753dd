"""Which materials differ, and in what."""

from __future__ import annotations

import contextlib
import hashlib
import json
import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from .._errors import InputError
from .._files import absolute, content_hash, is_folder
from .._library import Entry
from .._material import load_from
from .._resolved import Map, Resolved
from .result import Change, Detail


@dataclass(frozen=True)
class File:
    """A file that a material depends on, with its path under the library's root."""

    path: str
    digest: str


def _digest(path: str, is_text: bool) -> str:
    with contextlib.suppress(OSError, ValueError):
        return (
            hashlib.sha256(Path(path).read_text("utf-8-sig").encode()).hexdigest()
            if is_text
            else content_hash(path)
        )
    return "unreadable"


def _writers(resolved: Resolved, root: str) -> dict[str, str]:
    """The ancestor that gives each thing, or "" where the material gives it itself."""
    writers: dict[str, str] = {}
    for path in [*reversed(resolved.ancestors), ""]:
        with contextlib.suppress(OSError, ValueError):
            document = json.loads(Path(path).read_bytes()) if path else resolved.material._document
            given = [key for key in ("shader", "keywords") if key in document]
            given += [
                f"{group}.{key}" for group in ("parameters", "states") for key in document.get(group, ())
            ]
            writers |= dict.fromkeys(given, path and os.path.relpath(path, root))
    return writers


@dataclass(frozen=True)
class Version:
    """One side's material, as a flat table of all that is not a built-in default. It is empty if that has errors."""

    entry: Entry
    facts: dict[str, Any] = field(default_factory=dict)
    defaults: Mapping[str, Any] = field(default_factory=dict)
    writers: dict[str, str] = field(default_factory=dict)

    @classmethod
    def of(cls, entry: Entry, digests: dict[str, str]) -> Version:
        def file(path: str, is_text: bool = False) -> File:
            digests[path] = digests.get(path) or _digest(path, is_text)
            relative = os.path.relpath(
                path, entry.root
            )  # beyond the root, the way there differs between copies
            return File(f".../{Path(path).name}" if relative.startswith("../") else relative, digests[path])

        try:
            resolved = Resolved(load_from(entry.origin))
        except InputError:
            return cls(entry, {"errors": file(absolute(entry.file), is_text=True).digest})
        own, shader = resolved.material._document, resolved.shader
        facts: dict[str, Any] = {key: own[key] for key in ("name", "metadata") if key in own}
        facts["shader"] = shader.name if resolved.is_built_in else file(str(shader.files[0]), is_text=True)
        facts |= {
            f"include.{path.name}.{n}": file(str(path), True) for n, path in _numbered(shader.files[1:])
        }
        facts["keywords"] = resolved.document["keywords"]
        facts |= {f"states.{key}": value for key, value in resolved.states.items()}
        for name in resolved.document["parameters"] if resolved.is_built_in else resolved.values:
            value = resolved.values[name]
            facts[f"parameters.{name}"] = (
                (tuple(map(file, value.files)), value.options) if isinstance(value, Map) else value
            )
        return cls(entry, facts, shader.parameters, _writers(resolved, entry.root))

    @property
    def is_sound(self) -> bool:
        return "errors" not in self.facts

    def get(self, key: str) -> Any:
        parameter = self.defaults.get(key.removeprefix("parameters.")) if "." in key else None
        default = parameter and parameter.default
        return self.facts.get(key, list(default) if isinstance(default, tuple) else default)

    @property
    def looks(self) -> str:
        """Equal for two that differ only in their files' names."""
        blank = replace(self, facts={"name": self.entry.key.rpartition("/")[2]})
        return repr(
            sorted((key, _contents(value)) for key, value in self.facts.items() if value != blank.get(key))
        )


def _numbered(paths: tuple[Path, ...]) -> Iterator[tuple[int, Path]]:
    """Includes are paired by name, so that moving one changes nothing."""
    names = [path.name for path in paths]
    return ((names[:index].count(path.name), path) for index, path in enumerate(paths))


def _contents(value: Any) -> Any:
    """Without the files' paths."""
    if isinstance(value, tuple):
        return tuple(map(_contents, value))
    return value.digest if isinstance(value, File) else value


def _plain(value: Any) -> Any:
    """As JSON shows it: a file or a texture is its path."""
    if isinstance(value, tuple):
        return value[0][0].path if len(value[0]) == 1 else [each.path for each in value[0]]
    return value.path if isinstance(value, File) else value


def _details(key: str, old: Any, new: Any, writer: str | None) -> Iterator[Detail]:
    what = "include" if key.startswith("include.") else key
    if _plain(old) != _plain(new):
        yield Detail(what=what, old=_plain(old), new=_plain(new), through=writer)
    elif isinstance(old, File) and isinstance(new, File):
        yield Detail(what=what, old=new.path, new=new.path, through=new.path)
    if isinstance(old, tuple) and isinstance(new, tuple):
        edited = [b.path for a, b in zip(old[0], new[0], strict=False) if a.path == b.path and a != b]
        yield from (Detail(what=what, old=path, new=path, through=path) for path in edited)
        changed = [option for option in old[1] if old[1][option] != new[1][option]]
        yield from (
            Detail(what=f"{what}.{option}", old=old[1][option], new=new[1][option], through=writer)
            for option in changed
        )


@dataclass(frozen=True)
class Pair:
    """A change, with the two materials to draw for it. Either may be absent."""

    change: Change
    old: Entry | None
    new: Entry | None


def _compare(key: str, old: Version, new: Version) -> Iterator[Pair]:
    old_key = None if old.entry.key == key else old.entry.key
    if not old.is_sound or not new.is_sound:
        if old.facts != new.facts:
            sides = [each.entry if each.is_sound else None for each in (old, new)]
            yield Pair(Change(key=key, kind="mended" if new.is_sound else "broken", old_key=old_key), *sides)
        return
    details: list[Detail] = []
    for fact in (fact for fact in new.facts | old.facts if old.get(fact) != new.get(fact)):
        # Where a material no longer gives a value itself, the change is its own, whoever gives it now.
        is_inherited = all(each.writers.get(fact) != "" for each in (old, new))
        writer = (new.writers.get(fact) or old.writers.get(fact)) if is_inherited else None
        details += _details(fact, old.get(fact), new.get(fact), writer)
    if details:
        yield Pair(
            Change(key=key, kind="changed", details=tuple(details), old_key=old_key), old.entry, new.entry
        )


def pair_up(before: Mapping[str, Version], after: Mapping[str, Version]) -> Iterator[Pair]:
    firsts = next(iter(before.values())), next(iter(after.values()))
    if not any(is_folder(each.entry.source.path or "") for each in firsts):  # two files, whatever their names
        yield from _compare(firsts[1].entry.key, *firsts)
        return
    gone: dict[str, list[Version]] = {}
    for key in sorted(before.keys() - after.keys(), reverse=True):
        gone.setdefault(before[key].looks, []).append(before[key])
    for key, new in after.items():
        if key in before:
            yield from _compare(key, before[key], new)
        elif not new.is_sound:
            yield Pair(Change(key=key, kind="broken"), None, None)
        elif twins := gone.get(new.looks):
            yield Pair(Change(key=key, kind="renamed", old_key=twins.pop().entry.key), None, None)
        else:
            yield Pair(Change(key=key, kind="added"), None, new.entry)
    for old in (old for versions in gone.values() for old in versions):
        yield Pair(Change(key=old.entry.key, kind="removed"), old.entry if old.is_sound else None, None)
