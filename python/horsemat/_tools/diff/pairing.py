"""Matching the materials of the old version with those of the new one."""

from __future__ import annotations

import functools
import itertools
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from pathlib import Path

from .compare import Pair, compare_versions, differences
from .result import Change
from .version import Version, plain_name


def _grouped(
    versions: Iterable[Version], grouping: Callable[[Version], Hashable]
) -> dict[Hashable, list[Version]]:
    groups = defaultdict(list)
    for each in versions:
        groups[grouping(each)].append(each)
    return groups


def _key_suffix(depth: int, version: Version) -> tuple[str, ...]:
    """Return the last `depth` components of a key, normalised. A file named like its material counts as one."""
    steps = map(plain_name, version.key.split("/"))
    return tuple(step for step, _ in itertools.groupby(steps))[-depth:]


def _own_file_name(version: Version) -> Hashable:
    """Return the name of the file if it holds only this material, or else a value that matches no other."""
    return plain_name(Path(version.entry.file).name.partition(".")[0]) if version.is_alone else version


def _match_across_formats(
    only_old: dict[str, Version], only_new: dict[str, Version]
) -> Iterator[tuple[Version, Version]]:
    """Yield and remove the pairs of materials whose keys differ only because their formats do.

    Keys with the same ending are matched first, longest ending first. Then materials that are alone in files with the
    same name are matched.
    """
    deepest = max((key.count("/") + 1 for key in (*only_old, *only_new)), default=0)
    groupings: list[Callable[[Version], Hashable]] = [
        functools.partial(_key_suffix, depth) for depth in range(deepest, 0, -1)
    ]
    for grouping in [*groupings, _own_file_name]:
        old_groups, new_groups = (_grouped(side.values(), grouping) for side in (only_old, only_new))
        for shared, (new, *others) in new_groups.items():
            old = old_groups.get(shared, [])
            if len(old) == 1 and not others and old[0].container != new.container:
                yield only_old.pop(old[0].key), only_new.pop(new.key)


def _match_renamed(
    only_old: dict[str, Version], only_new: dict[str, Version]
) -> Iterator[tuple[Version, Version]]:
    """Yield and remove the pairs of materials with equal contents, comparing file hashes first and then pixels."""
    for fingerprint in (Version.file_fingerprint, Version.pixel_fingerprint):
        sides = [[each for each in side.values() if each.is_sound] for side in (only_old, only_new)]
        old_groups, new_groups = (_grouped(side, Version.outline) for side in sides)
        for outline in [each for each in new_groups if each in old_groups]:
            candidates = _grouped(
                sorted(old_groups[outline], key=lambda each: each.key, reverse=True), fingerprint
            )
            for new in new_groups[outline]:
                found = candidates.get(fingerprint(new))
                if found and all(each.what == "name" for each in differences(found[-1], new)):
                    yield only_old.pop(found.pop().key), only_new.pop(new.key)


def pair_up(before: Mapping[str, Version], after: Mapping[str, Version]) -> Iterator[Pair]:
    """Yield each change. Materials are matched by key, then by name across formats, and then by contents."""
    only_old = {key: each for key, each in before.items() if key not in after}
    only_new = {key: each for key, each in after.items() if key not in before}
    same_keys = [(before[key], each) for key, each in after.items() if key in before]
    for old, new in [*same_keys, *_match_across_formats(only_old, only_new)]:
        yield from compare_versions(old, new)
    for old, new in _match_renamed(only_old, only_new):
        yield Pair(Change(key=new.key, kind="renamed", old_key=old.key), None, None)
    for new in only_new.values():
        yield Pair(Change(key=new.key, kind="added" if new.is_sound else "broken"), None, new.sound_entry)
    for old in only_old.values():
        yield Pair(Change(key=old.key, kind="removed"), old.sound_entry, None)
