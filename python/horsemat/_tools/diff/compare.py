"""Finding the differences between two versions of one material."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from horsemat._sources.entries import Entry

from .result import Change, Detail
from .version import SourceFile, TextureFiles, Version, plain_name

# These options map texels to values. Another format may apply them to the image instead, or pack it differently.
_VALUE_OPTIONS = ("factor", "channel", "invert", "convention", "srgb")


def _is_close(old: Any, new: Any) -> bool:
    """Compare two values, with a tolerance for the rounding of numbers in different formats."""
    if isinstance(old, list) and isinstance(new, list):
        return len(old) == len(new) and all(map(_is_close, old, new))
    if isinstance(old, dict) and isinstance(new, dict):
        return old.keys() == new.keys() and all(_is_close(old[key], new[key]) for key in old)
    if isinstance(old, int | float) and isinstance(new, int | float) and float in (type(old), type(new)):
        return math.isclose(old, new, rel_tol=1e-5, abs_tol=1e-6)
    return bool(old == new)


def _display_value(value: Any) -> Any:
    """Return a value for display. A file or a texture is shown as its path."""
    if isinstance(value, TextureFiles):
        paths = [each.path for each in value.files]
        return paths if len(paths) > 1 else paths[0]
    return value.path if isinstance(value, SourceFile) else value


def _texture_details(
    what: str, old: TextureFiles, new: TextureFiles, through: str | None
) -> Iterator[Detail]:
    options = [name for name, value in old.options.items() if not _is_close(value, new.options[name])]
    has_other_files = old.files != new.files
    if has_other_files or any(name in _VALUE_OPTIONS for name in options):
        from .pixels import same_values

        if same_values(old.binding, new.binding):
            has_other_files = False
            options = [name for name in options if name not in _VALUE_OPTIONS]
    if has_other_files:
        if _display_value(old) != _display_value(new):
            yield Detail(what=what, old=_display_value(old), new=_display_value(new), through=through)
        for before, after in zip(old.files, new.files, strict=False):
            if before.path == after.path and before != after:
                yield Detail(what=what, old=after.path, new=after.path, through=after.path)
    for name in options:
        yield Detail(what=f"{what}.{name}", old=old.options[name], new=new.options[name], through=through)


def _details(key: str, old: Any, new: Any, through: str | None) -> Iterator[Detail]:
    what = "include" if key.startswith("include.") else key
    if isinstance(old, TextureFiles) and isinstance(new, TextureFiles):
        yield from _texture_details(what, old, new, through)
    elif _display_value(old) != _display_value(new):
        yield Detail(what=what, old=_display_value(old), new=_display_value(new), through=through)
    elif isinstance(old, SourceFile) and isinstance(new, SourceFile):
        yield Detail(what=what, old=new.path, new=new.path, through=new.path)


def _is_same_name(old: Version, new: Version) -> bool:
    """Tell whether two names match across formats, which may change their spelling or add a missing name."""
    names = [each.table.get("name") for each in (old, new)]
    return None in names or len({plain_name(str(each)) for each in names}) == 1


def differences(old: Version, new: Version) -> Iterator[Detail]:
    """Yield the differences between two materials that both loaded."""
    for key in new.table | old.table:
        old_value, new_value = old.get(key), new.get(key)
        if old_value == new_value or (key != "metadata" and _is_close(old_value, new_value)):
            continue
        if key == "name" and old.container != new.container and _is_same_name(old, new):
            continue
        # If the material sets the value itself on either side, the change is its own and not an ancestor's.
        before, after = old.written_in(key), new.written_in(key)
        yield from _details(key, old_value, new_value, None if "" in (before, after) else after or before)


@dataclass(frozen=True)
class Pair:
    """A change, with the old and new materials to render for it. Either may be None."""

    change: Change
    old: Entry | None
    new: Entry | None


def compare_versions(old: Version, new: Version) -> Iterator[Pair]:
    """Yield the change between two versions of one material, if there is any."""
    old_key = None if old.key == new.key else old.key
    if not old.is_sound or not new.is_sound:
        if old.table != new.table:
            change = Change(key=new.key, kind="mended" if new.is_sound else "broken", old_key=old_key)
            yield Pair(change, old.sound_entry, new.sound_entry)
    elif details := tuple(differences(old, new)):
        yield Pair(
            Change(key=new.key, kind="changed", details=details, old_key=old_key), old.entry, new.entry
        )
