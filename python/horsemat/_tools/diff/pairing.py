"""Which material of one side is which of the other."""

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
    versions: Iterable[Version], label: Callable[[Version], Hashable]
) -> dict[Hashable, list[Version]]:
    groups = defaultdict(list)
    for each in versions:
        groups[label(each)].append(each)
    return groups


def _ending(depth: int, version: Version) -> tuple[str, ...]:
    """Return the last steps of a key, as plain names. A file with the name of its material adds no step."""
    steps = map(plain_name, version.key.split("/"))
    return tuple(step for step, _ in itertools.groupby(steps))[-depth:]


def _sole_file(version: Version) -> Hashable:
    """Return the name of the file that holds only this material, or else something that equals no other's."""
    return plain_name(Path(version.entry.file).name.partition(".")[0]) if version.is_alone else version


def _match_across_formats(
    gone: dict[str, Version], come: dict[str, Version]
) -> Iterator[tuple[Version, Version]]:
    """Take out the materials that two formats key differently.

    Those whose keys end alike go first, the longest endings before the rest. Then go those that are alone in
    files of the same name.
    """
    deepest = max((key.count("/") + 1 for key in (*gone, *come)), default=0)
    labels: list[Callable[[Version], Hashable]] = [
        functools.partial(_ending, depth) for depth in range(deepest, 0, -1)
    ]
    for label in [*labels, _sole_file]:
        olds, news = (_grouped(side.values(), label) for side in (gone, come))
        for shared, (new, *rivals) in news.items():
            old = olds.get(shared, [])
            if len(old) == 1 and not rivals and old[0].container != new.container:
                yield gone.pop(old[0].key), come.pop(new.key)


def _match_renamed(gone: dict[str, Version], come: dict[str, Version]) -> Iterator[tuple[Version, Version]]:
    """Take out the materials with equal contents: first by their files' bytes, and then by their pixels."""
    for fingerprint in (Version.file_fingerprint, Version.pixel_fingerprint):
        sides = [[each for each in side.values() if each.is_sound] for side in (gone, come)]
        olds, news = (_grouped(side, Version.outline) for side in sides)
        for outline in [each for each in news if each in olds]:
            twins = _grouped(sorted(olds[outline], key=lambda each: each.key, reverse=True), fingerprint)
            for new in news[outline]:
                found = twins.get(fingerprint(new))
                if found and all(each.what == "name" for each in differences(found[-1], new)):
                    yield gone.pop(found.pop().key), come.pop(new.key)


def pair_up(before: Mapping[str, Version], after: Mapping[str, Version]) -> Iterator[Pair]:
    """Match two sides' materials by key, or else by name across formats, or else by contents. Yield each change."""
    gone = {key: each for key, each in before.items() if key not in after}
    come = {key: each for key, each in after.items() if key not in before}
    same_keys = [(before[key], each) for key, each in after.items() if key in before]
    for old, new in [*same_keys, *_match_across_formats(gone, come)]:
        yield from compare_versions(old, new)
    for old, new in _match_renamed(gone, come):
        yield Pair(Change(key=new.key, kind="renamed", old_key=old.key), None, None)
    for new in come.values():
        yield Pair(Change(key=new.key, kind="added" if new.is_sound else "broken"), None, new.sound_entry)
    for old in gone.values():
        yield Pair(Change(key=old.key, kind="removed"), old.sound_entry, None)
